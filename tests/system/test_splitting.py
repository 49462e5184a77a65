"""One suite, split into groups: over processes, over the children of a template, and over shards."""

import pytest

from projects import Project

TWENTY = """
import pytest

@pytest.mark.parametrize("number", range(20))
def test_fills_NAME(number): pass
"""
LIBRARY = """
import os, random
random.seed(0)
CACHE = {}
with open(os.environ["IMPORTS"], "a") as log:
    log.write("x")
"""
FILES = {
    "a": "def test_pollutes(): lib.CACHE['size'] = lib.os.environ['LEFT'] = 'wrong'",
    "b": "def test_is_clean(): assert not lib.CACHE and round(lib.random.random(), 3) == 0.844",
    "c": "def test_dies(): lib.os.abort()\ndef test_after_a_death(): pass",
    "d": "def test_needs_the_first_file(): assert lib.os.environ.get('LEFT')",
}
FINDS_NO_CACHE = "def test_cache_NAME(cache): assert cache.get('left', None) is None; cache.set('left', 1)"
FILES |= {name: FINDS_NO_CACHE.replace("NAME", name) for name in "wxyz"}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("IMPORTS", str(tmp_path / "imports"))
    project = Project(tmp_path / "project").configure(suites={"all": "tests"})
    project.write("lib.py", LIBRARY)
    return project


def add(project, names):
    for name in names:
        project.write(f"tests/test_{name}.py", f"import lib\n{TWENTY.replace('NAME', name)}\n{FILES.get(name, '')}\n")


def test_a_group_starts_clean_and_a_test_that_needs_another_is_named(project):
    add(project, "abd")
    assert project.run("--jobs=2", "--no-confirm").code == 0
    assert set(project.outcomes().values()) == {"interpreted"}
    assert "It needs what they leave behind" in (project.root / "compat-report/summary.md").read_text()


def test_one_job_makes_one_group(project):
    add(project, "ab")
    assert project.run("--jobs=1", "--no-confirm").code == 1
    assert project.outcomes()["test_is_clean"] == "wrong-result"


@pytest.mark.parametrize(("start_up", "imports"), [("", 3), ("log = open(__file__)", 7)])
def test_groups_are_forked_from_a_template_unless_it_holds_an_open_file(project, tmp_path, start_up, imports):
    project.write("lib.py", LIBRARY + start_up)
    add(project, "abwxyz")
    assert project.run("--jobs=2").code == 0
    assert len((tmp_path / "imports").read_text()) == imports


def test_a_death_in_a_templates_child_costs_one_test(project):
    add(project, "cwx")
    project.run("--jobs=2", "--no-confirm")
    failures = {name: result for name, result in project.results().items() if result["outcome"] != "interpreted"}
    assert (list(failures), "SIGABRT" in failures["test_dies"]["message"]) == (["test_dies"], True)


def test_shards_add_up_to_the_whole(project):
    add(project, "ab")
    assert project.run("--shard=1/2", "--jobs=1", "--out=runs/1").code == 0
    assert project.command("check", "runs").code == 3
    assert project.run("--shard=2/2", "--out=runs/2").code == 0
    first, second = (project.outcomes(out=f"runs/{number}") for number in (1, 2))
    assert all({first[test], second[test]} == {"interpreted", "not-run"} for test in first)
    project.command("report", "runs")
    assert project.outcomes() == dict.fromkeys(first, "interpreted")
