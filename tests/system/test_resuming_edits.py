"""After any edit, a resumed run equals a fresh one. EDITS=30 in the environment makes the seeded test a long one."""

import os
import random
import shutil
from dataclasses import dataclass

import pytest

from projects import OLDEST, SUITES, Project, execute

EDITS = int(os.environ.get("EDITS", "0"))
OPTIONS = ("--engine=venv", "--jobs=1", *(() if EDITS else ("--no-confirm",)))
STATE, READING, KERNELS = "tests/test_state.py", "tests/test_reading.py", "tests/test_kernels.py"


@dataclass(frozen=True)
class Edit:
    """Making it a second time undoes it."""

    file: str
    old: str | None
    """It is None for a new file."""
    new: str
    touches: str | None
    """The only tests that may run again, without `test_`. It is None if all may."""

    def toggle(self, project):
        path = project.root / self.file
        if self.old is None:
            path.unlink() if path.exists() else path.write_text(self.new)
            return
        text = path.read_text()
        before, after = (self.new, self.old) if self.new in text else (self.old, self.new)
        assert text.count(before) == 1
        path.write_text(text.replace(before, after))


BASKET, OPTION = "fills_the_basket finds_the_basket", "leaks_an_option finds_the_option"
ORDER = "leaks_the_order leaks_it_again finds_the_order"
NARROW = {
    "kernel": Edit("lib/kernels.py", ") * tl.load(at)", ") + tl.load(at)", "square launcher"),
    "helper": Edit("lib/helpers.py", "value * 2", "value * 3", "double double_once_compiled"),
    "passed helper": Edit("lib/helpers.py", "return -value", "return value - 1", "passed_function"),
    "configuration": Edit("lib/kernels.py", '"VALUE": 7', '"VALUE": 8', "tuned"),
    "pruning": Edit("lib/helpers.py", "return 0", "return 1", "pruned"),
    "kernel's constant": Edit("lib/constants.py", "constexpr(1)", "constexpr(2)", "shift"),
    "derived constant": Edit("lib/constants.py", "BASE = 2", "BASE = 5", "derived_constant"),
    "new constant": Edit("lib/constants.py", "\nLENGTHS", "\nLEGACY = True\nLENGTHS", "absent_constant"),
    "parameters": Edit("lib/constants.py", "[8, 16]", "[8, 32]", "length"),
    "launcher": Edit("lib/launchers.py", "range(2)", "range(3)", "launcher"),
    "data": Edit("data/limit.txt", "5", "6", "data"),
    "fixture": Edit("conftest.py", "return 32", "return 64", "width"),
    "shared fixture": Edit("conftest.py", '["nut"]', '["screw"]', "sets_up_the_stock shares_the_stock"),
    "cached helper": Edit("lib/launchers.py", "return 4", "return 8", "fills_the_cache reads_the_cache"),
    "patch in a cache": Edit(STATE, '"TILE", 64', '"TILE", 32', "patches_the_tile gets_the_patched_tile"),
    "dictionary": Edit("lib/launchers.py", "return 3", "return 2", "fills_the_dictionary reads_the_dictionary"),
    "changed fixture": Edit(STATE, 'append("bolt")', 'append("nail")', BASKET),
    "leaked variable": Edit(STATE, 'OUT"] = "rows"', 'OUT"] = "tiles"', "leaks_a_variable finds_the_variable"),
    "leak that is repeated": Edit(STATE, "update(ORDER=", "update(OTHER=", ORDER),
    "reader of an option": Edit(STATE, '== "fast"', '== "exact"', OPTION),
    "new leak": Edit(
        STATE, 'assert "TILING" not in os.environ', 'os.environ["TILING"] = "on"', "leaks_nothing expects_no_leak"
    ),
    "leaked module": Edit(STATE, "helpers)[0]", "helpers)[1]", "chooses_a_backend finds_the_backend"),
    "changed parameter": Edit(STATE, "case.get(", "case.pop(", "takes_the_case shares_the_case"),
    "thread's own": Edit(STATE, "split = 2", "split = 4", "sets_the_context finds_the_context"),
    "new file of tests": Edit("tests/test_added.py", None, "def test_added():\n    assert False\n", "added"),
    "override": Edit(
        READING, "    width = 8\n", "    width = 8\n\n    def test_inherited(self):\n        assert 0\n", "inherited"
    ),
    "new test": Edit(READING, "def test_data", "def test_new():\n    assert False\n\n\ndef test_data", "new"),
}
# These would hide the effect of another edit that is made at the same time.
ALONE = {
    "late import": Edit("lib/late.py", "LIMIT = 10", "LIMIT = 11", None),
    "conftest": Edit("conftest.py", '= "high"', '= "low"', None),
    "new module": Edit("accelerator.py", None, "", None),
    "broken import": Edit("lib/helpers.py", "import triton\n", "import triton\nfrom lib import absent\n", None),
    "deleted leak": Edit(STATE, "def test_leaks_an_option", "def once_leaked_an_option", None),
    "deleted launch": Edit(KERNELS, "def test_shift", "def once_shifted", None),
    "reader of a variable": Edit(STATE, 'OUT") == "rows"', 'OUT") != "rows"', "finds_the_variable"),
}


def verdicts(project, out):
    """All in a run that must not depend on whether it was resumed."""
    matrix = project.matrix(out)
    fields = ("test", "outcome", "launches", "kernels", "flaky", "hunted")
    results = [[result.get(field) for field in fields] for result in matrix["results"]]
    return results, matrix["findings"], matrix["coverage"], [cell["problem"] for cell in matrix["cells"]]


def ran(project):
    results = project.results().items()
    return {name.removeprefix("test_").partition("[")[0] for name, result in results if "kept" not in result}


@pytest.fixture(scope="module")
def main_branch(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("edited") / "main")
    shutil.copytree(SUITES / "edited", project.root, dirs_exist_ok=True)
    project.configure(suites={"edited": "tests"})
    done = project.run(*OPTIONS, "--out=run")
    assert done.code == 0, done.text
    assert project.command("report", "run").code == 0
    return project


@pytest.fixture
def checkout(main_branch, project):
    """It lies at another path, and has the report of the main branch, as a pull request does in CI."""
    shutil.copytree(main_branch.root, project.root, dirs_exist_ok=True, copy_function=shutil.copy)
    return project


def assert_resumes_as_fresh(project, edits):
    before = verdicts(project, "compat-report")
    for edit in edits:
        edit.toggle(project)
    resumed, fresh = project.run(*OPTIONS, "--resume"), project.run(*OPTIONS, "--out=fresh")
    assert verdicts(project, "compat-report") == verdicts(project, "fresh"), resumed.text
    assert resumed.code == fresh.code
    if all(edit.touches for edit in edits):
        assert ran(project) <= {test for edit in edits for test in edit.touches.split()}, resumed.text
    return verdicts(project, "fresh") != before


def test_comments_touch_nothing(checkout):
    for file in checkout.root.rglob("*.py"):
        file.write_text("# A comment.\n\n" + file.read_text().replace(":\n", ":  # Another.\n"))
    done = checkout.run(*OPTIONS, "--resume")
    assert (done.code, ran(checkout), "Running" in done.err) == (0, set(), False)
    count = len(checkout.results())
    assert f"Kept {count} of {count} results" in done.text
    (square,) = [kernel for kernel in checkout.matrix()["coverage"] if kernel["kernel"] == "square"]
    assert (square["launched"], square["line"]) == (True, 10)


@pytest.mark.parametrize(("asker", "runs_again"), [("plugins/labels.py", False), ("project/conftest.py", True)])
def test_asking_git_puts_results_in_doubt_only_if_the_project_does_it(tmp_path, asker, runs_again):
    project = Project(tmp_path / "project").configure(suites={"all": "test_one.py"})
    project.write("test_one.py", "def test_one(): pass\n")
    project.write("../plugins/labels.py", "")
    project.write(f"../{asker}", "import subprocess\nsubprocess.run(['git', '--version'])\n")
    with_the_plugin = {"PYTEST_PLUGINS": "labels", "PYTHONPATH": str(tmp_path / "plugins")}
    project.run(*OPTIONS, **with_the_plugin)
    project.write("test_one.py", "def test_one(): pass  # A comment.\n")
    done = project.run(*OPTIONS, "--resume", **with_the_plugin)
    assert ("in doubt" in done.err, "Kept 1 of 1" in done.text) == (runs_again, not runs_again), done.text


def test_edits_that_each_touch_other_tests(checkout):
    assert assert_resumes_as_fresh(checkout, NARROW.values())


def test_shards_start_from_the_whole_run_and_add_up(checkout):
    NARROW["kernel"].toggle(checkout)
    for shard in "12":
        shutil.copytree(checkout.root / "compat-report", checkout.root / shard)
        checkout.run(*OPTIONS, "--resume", f"--shard={shard}/2", f"--out={shard}")
    shutil.rmtree(checkout.root / "compat-report")
    assert checkout.command("report", "1", "2").code == 0
    assert ran(checkout) == {"square", "launcher"}
    assert {name for name, outcome in checkout.outcomes().items() if outcome != "interpreted"} == {
        "test_square",
        "test_launcher",
    }


def test_a_new_bundle_resumes_the_run_of_the_last(checkout, torch_python, tmp_path):
    def run_a_bundle(name):
        # Packing a release takes minutes, and the other tests of bundles pack this one.
        assert checkout.command("bundle", tmp_path / name, "--mode=cpu", "--no-compile", f"--triton={OLDEST}").code == 0
        options = ("--resume", "--no-confirm", "--jobs=1", "--out=on-the-host", f"--cache={tmp_path / 'cache'}")
        without_what_it_lacks = ("--", "-k", "not test_passed_function")  # It takes no function as a constexpr.
        return execute(torch_python, tmp_path / name, *options, *without_what_it_lacks, cwd=checkout.root)

    assert run_a_bundle("first").code == 0
    NARROW["kernel's constant"].toggle(checkout)
    done = run_a_bundle("second")
    assert (done.code, "Kept 42 of 43 results" in done.text) == (1, True), done.text
    checkout.command("report", "on-the-host")
    assert (ran(checkout), checkout.outcomes()["test_shift"]) == ({"shift"}, "wrong-result")


@pytest.mark.skipif(not EDITS, reason="EDITS is not set")
def test_seeded_edits(checkout):
    """Each edit is made once, on top of the others, before any is undone."""
    chance, edits, names = random.Random(int(os.environ.get("SEED", "0"))), NARROW | ALONE, []
    while len(names) < EDITS:
        names += chance.sample(sorted(edits), len(edits))
    for name in names[:EDITS]:
        # No test runs while a module is broken, so that edit is undone at once.
        for _ in range(2 if name == "broken import" else 1):
            changed = assert_resumes_as_fresh(checkout, [edits[name]])
            print(f"{name}: {len(ran(checkout))} tests ran, and the verdicts {'changed' if changed else 'did not'}")
