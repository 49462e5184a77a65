"""What only a real GPU shows. They use the torch that is installed."""

import shutil

import pytest

from projects import assert_as_documented, expectations

pytestmark = pytest.mark.skipif(not shutil.which("nvidia-smi"), reason="needs a GPU")
ON_THE_GPU = ("run", "--mode=gpu", "--engine=current")


def test_a_fault_or_a_hang_costs_no_other_result(project):
    releases = ["3.1.0", "3.9.0"]
    done = project.configure("gpu_faults", triton=releases, timeout=3).command(*ON_THE_GPU)
    assert done.code == 1, done.text
    for triton in releases:
        for name in expectations("gpu_faults"):
            assert_as_documented(project.results(triton), "gpu_faults", name)


@pytest.mark.skipif(not shutil.which("compute-sanitizer"), reason="needs compute-sanitizer")
def test_sanitize_names_the_line_of_an_over_read(project):
    project.configure("gpu_faults").command(*ON_THE_GPU, "--sanitize", "--", "-k", "just_past or after_the_fault")
    assert project.outcomes() == {"test_after_the_fault": "passed", "test_reads_just_past_the_end": "memory-fault"}
    assert "kernels.py:9" in project.results()["test_reads_just_past_the_end"]["message"]


def test_autotune_all_names_the_wrong_configuration(project):
    project.configure("tuned", autotune="all").command(*ON_THE_GPU)
    assert project.outcomes() == {"test_last_is_wrong": "wrong-result", "test_first_does_not_fit": "passed"}
    assert "BLOCK: 32" in project.results()["test_last_is_wrong"]["message"]


def test_autotune_timed_and_time(project):
    project.configure("tuned", autotune="timed").command(*ON_THE_GPU, "--time", "--test=test_first_does_not_fit")
    (result,) = project.results().values()
    assert result["outcome"] == "passed"
    assert all(len(kernel["microseconds"]) == 5 for kernel in result["kernels"])
    assert result["kernels"]
