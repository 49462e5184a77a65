"""The dry runs before the tests: one for all releases when compiling ahead, and the survey for a sample."""

from collections import Counter

import pytest

from projects import NEWEST, OLDEST, Project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("ahead") / "project")
    # Without a choice of fusion, 3.9 gives a warning, which `check --strict` puts before a sample.
    suite = {"paths": "ahead.py", "env": {"RUNS": str(project.root.parent / "runs"), "TRITON_DEFAULT_FP_FUSION": "1"}}
    return project.configure("ahead", triton=[OLDEST, NEWEST], suites={"ahead": suite})


def bodies_run(project):
    runs = project.root.parent / "runs"
    counts = Counter(runs.read_text().split())
    runs.unlink()
    return counts


def test_releases_share_one_dry_run_and_miss_no_kernel(project):
    assert project.command("build", "--mode=cpu").out.endswith("2 cells ready\n")
    assert bodies_run(project) == {"tuned": 6, "copy": 4, "new": 1, "none": 1, "local": 2}

    assert project.run().code == 0
    # The two misses are the configuration that cannot be compiled, which each of two tunings tries.
    assert [cell["cache"] for cell in project.matrix()["cells"]] == [[8, 2], [9, 2]]
    bodies_run(project)


def test_a_sample_has_each_kernel_dtype_and_flag_and_says_what_it_is(project):
    done = project.run("--sample", f"--triton={NEWEST}")
    assert done.code == 0
    assert set(project.outcomes()) == {
        *("test_tuned[0-False-65]", "test_tuned[1-True-65]"),
        *("test_copy[32-dtype0]", "test_copy[32-dtype1]"),
        "test_local_kernel",
    }
    assert "a sample of 5 tests" in done.text
    assert "a sample of 5 tests" in (project.root / "compat-report/summary.md").read_text()
    assert project.command("check", "--strict").code == 3
    bodies_run(project)

    project.write("kernels.py", (project.root / "kernels.py").read_text() + "UNUSED = 1\n")
    assert project.run("--sample", f"--triton={NEWEST}").code == 0
    assert bodies_run(project) == {"tuned": 2, "copy": 2, "local": 1}


LEAVES = """
import os

def test_leaves(monkeypatch):
    os.environ["TRITON_F32_DEFAULT"] = "ieee"
    monkeypatch.setenv("UNDONE", "1")

def test_is_cut_short():
    os.environ["CUT_SHORT"] = "1"
    raise RuntimeError
"""
FINDS = """
import os, torch, triton, triton.language as tl

def test_finds():
    @triton.jit
    def local(target):  # Each release has to run this test itself.
        tl.store(target, 1)

    local[(1,)](torch.zeros(1, device="cuda"))
    with open(os.environ["RUNS"], "a") as runs:
        print("+".join(sorted({"TRITON_F32_DEFAULT", "UNDONE", "CUT_SHORT"} & set(os.environ))) or "none", file=runs)
"""


def test_a_variable_that_a_dry_run_leaves_reaches_other_releases_and_later_shards(tmp_path):
    suite = {"paths": "tests", "env": {"RUNS": str(tmp_path / "runs")}}
    project = Project(tmp_path / "project").configure(triton=[OLDEST, NEWEST], suites={"all": suite})
    project.write("tests/test_a.py", LEAVES)
    project.write("tests/test_b.py", FINDS)
    project.command("build", "--mode=cpu", "--torch=2.4.1")
    assert bodies_run(project) == {"CUT_SHORT+TRITON_F32_DEFAULT": 2}

    project.run("--torch=2.4.1", f"--triton={OLDEST}", "--shard=2/2")
    assert bodies_run(project) == {"TRITON_F32_DEFAULT": 1}
    assert project.matrix()["cells"][0]["cache"] == [1, 0]

    project.run("--torch=2.4.1", f"--triton={OLDEST}", "--test=test_finds")
    assert bodies_run(project) == {"none": 1}
