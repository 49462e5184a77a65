"""Bundles, made for cpu mode so that they run here, and of the oldest release since it packs quickest."""

import shutil
import sys

import pytest

from projects import OLDEST, Project, execute


@pytest.fixture(scope="module")
def bundled(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("bundle") / "projé")
    project.configure("simple", triton=OLDEST, install=["packaging"])
    project.write(".env", "TOKEN=hunter2")
    done = project.command("bundle", "../the bundle", "--mode=cpu")
    assert done.code == 0, done.text
    return project


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """The host's, which has nothing from the machine that bundled."""
    return tmp_path_factory.mktemp("host-cache")


@pytest.fixture
def host(bundled, project, torch_python, cache):
    """Runs a copy of the bundle, away from the project."""
    shutil.copytree(bundled.root.parent / "the bundle", project.root / "bundle")
    return lambda *arguments: execute(torch_python, "bundle", "--cache", cache, *arguments, cwd=project.root)


def test_runs_elsewhere_on_what_was_compiled_ahead(host, project):
    assert host("--out=run").code == 0
    assert project.command("report", "run").code == 0
    assert project.outcomes() == {"test_copy": "interpreted"}
    assert project.matrix()["cells"][0]["cache"] == [1, 0]


def test_a_path_among_pytests_arguments_chooses_tests(host, project):
    test = project.root / "bundle/project/simple.py"
    test.write_text(f"{test.read_text()}\ndef test_other():\n    pass\n")
    assert host("--out=run", "--", "simple.py::test_other").code == 0
    project.command("report", "run")
    assert set(project.outcomes()) == {"test_other"}


def test_an_edit_on_the_host_is_compiled_afresh(host, project):
    kernels = project.root / "bundle/project/kernels.py"
    kernels.write_text(kernels.read_text().replace("+ shift, mask=at < count)", "+ shift, mask=at < count) + 1"))
    done = host("--no-confirm")
    assert done.code == 1
    assert "compiled afresh" in done.text


def test_resumes_until_the_project_is_edited(host, project, tmp_path):
    runs = tmp_path / "runs"
    test = project.root / "bundle/project/simple.py"
    test.write_text(f"{test.read_text()}    with open({str(runs)!r}, 'a') as runs: runs.write('.')\n")
    assert host().code == 0
    one_run = runs.read_text()

    assert host("--resume").code == 0
    assert runs.read_text() == one_run
    assert project.command("report", "compat-report", "--out=merged").code == 0
    assert project.outcomes(out="merged") == {"test_copy": "interpreted"}

    test.write_text(f"{test.read_text()}    assert False\n")
    done = host("--resume", "--no-confirm")
    assert done.code == 1
    assert "cannot keep" in done.err
    assert len(runs.read_text()) > len(one_run)


def test_bundling_again_does_no_work_and_carries_no_hidden_file(bundled):
    done = bundled.command("bundle", "../the bundle", "--mode=cpu")
    assert (done.code, done.err) == (0, "")
    assert not list((bundled.root.parent / "the bundle").rglob(".env"))


NEEDS_IGNORED_FILES = """
import pathlib, time, pytest
import _version

@pytest.mark.parametrize("case", sorted(pathlib.Path("golden").glob("*.txt")), ids=str)
def test_golden(case):
    assert case.read_text() == "right"

def test_slow():
    if pathlib.Path(".slow").exists() and pathlib.Path(".slow").read_text():
        time.sleep(60)
"""


def test_carries_what_git_ignores_and_says_what_is_missing(project, torch_python, cache):
    project.configure(triton=OLDEST, timeout=1, suites={"golden": "test_golden.py"})
    files = {".gitignore": "golden/\n_version.py", "_version.py": "", "golden/a.txt": "wrong", ".slow": "yes"}
    for name, text in (files | {"test_golden.py": NEEDS_IGNORED_FILES}).items():
        project.write(name, text)
    done = project.command("bundle", "../bundle", "--mode=cpu", "--vary")
    assert "cannot travel: .slow" in done.err
    assert "could judge no variation" not in done.err
    assert "test_golden.py::test_slow (timed-out" in done.out.splitlines()[-1]

    project.write("golden/b.txt", "right")
    assert "test_slow (timed-out" in project.command("build", "--mode=cpu").out.splitlines()[-1]
    done = execute(torch_python, "../bundle", "--cache", cache, "--no-confirm", cwd=project.root)
    assert (done.code, "1 wrong-result" in done.text) == (1, True)


def test_names_what_its_host_lacks(project, torch_python, cache):
    (project.root / "more.txt").write_text("six-ways \\\n  >=1\n", "utf-16", newline="\r\n")  # as PowerShell saves it
    project.configure("simple", triton=OLDEST, install=["einops", "-r more.txt"])
    assert project.command("bundle", "bundle", "--no-compile").code == 0
    done = execute(torch_python, "bundle", "--cache", cache, cwd=project.root)
    assert done.code == 3
    assert "lacks what the suites need: einops, six-ways>=1" in done.text


def test_says_why_its_host_cannot_use_the_gpu(project, torch_python, cache):
    assert project.configure("simple", triton=OLDEST).command("bundle", "bundle", "--no-compile").code == 0
    done = execute(torch_python, "bundle", "--cache", cache, cwd=project.root, CUDA_VISIBLE_DEVICES="")
    assert done.code == 3
    assert "cannot use the GPU" in done.text


def test_refuses_another_python(host, project):
    script = "import runpy, sys; sys.version_info = (3, 9); runpy.run_path('bundle', run_name='__main__')"
    done = execute(sys.executable, "-c", script, cwd=project.root)
    assert done.code == 2
    assert "this is Python 3.9" in done.err


def test_refuses_a_damaged_archive(host, project):
    (archive,) = (project.root / "bundle/triton").iterdir()
    archive.write_bytes(archive.read_bytes()[:100_000])
    done = host("--cache=other")
    assert done.code == 2
    assert "is damaged" in done.err


def test_never_overwrites_another_folder(bundled):
    done = bundled.command("bundle", ".")
    assert done.code == 2
    assert "is not a bundle" in done.err
