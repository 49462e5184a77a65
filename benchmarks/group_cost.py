"""Measures what groups cost: many trivial tests of a large package beside plain pytest, and two cores beside one.

    python group_cost.py

It makes up both projects, and runs them in cpu mode. The two sides take turns, so that a change in the
machine's speed meets both. Each figure is the median of three runs, after one that warms all caches.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from triton_compat.envs import installs
from triton_compat.planning.index import package_index
from triton_compat.planning.plan import Triton

RELEASE = "3.9.0"
RUN = [sys.executable, "-m", "triton_compat", "run", "--mode=cpu", "--engine=venv"]
MODULE = "import torch\nimport triton\n\nTABLE = {'size': NUMBER}\n\ndef size():\n    return TABLE['size']\n"
TRIVIAL = """import pytest
import package

@pytest.mark.parametrize("case", range(COUNT))
def test_size(case):
    assert package.module_NUMBER.size() == NUMBER
"""
LAUNCHING = """import pytest, torch, triton, triton.language as tl

@triton.jit
def add(data, size, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(data + at, tl.load(data + at, at < size) + NUMBER, at < size)

@pytest.mark.parametrize("case", range(20))
def test_add(case):
    data = torch.zeros(4_000_000 + case, device="cuda")
    add[(triton.cdiv(len(data), 1024),)](data, len(data), 1024)
    assert (data == NUMBER).all()
"""


def write_project(root: Path, test_file: str, files: int, modules: int = 0) -> Path:
    (root / "tests").mkdir(parents=True)
    (root / "package").mkdir()
    (root / "matrix.yaml").write_text(f"triton: {RELEASE}\nsuites: {{all: tests}}\n")
    (root / "package/__init__.py").write_text("".join(f"from . import module_{n}\n" for n in range(modules)))
    for number in range(modules):
        (root / f"package/module_{number}.py").write_text(MODULE.replace("NUMBER", str(number)))
    for number in range(files):
        (root / f"tests/test_{number}.py").write_text(test_file.replace("NUMBER", str(number)))
    return root


def seconds(command: list[str], project: Path) -> float:
    began = time.monotonic()
    subprocess.run(command, cwd=project, check=True, capture_output=True)
    return time.monotonic() - began


def warm_seconds(project: Path, *commands: list[str]) -> list[float]:
    _cold, *rounds = ([seconds(command, project) for command in commands] for _ in range(4))
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def plain_pytest(bytecode: Path) -> list[str]:
    python = "{}.{}".format(*sys.version_info)
    interpreter = installs.torch_environment(package_index.newest_torch(python), python)
    triton = installs.triton_folder(Triton(RELEASE, f"triton=={RELEASE}"), python)
    variables = [f"PYTHONPATH={triton}", f"PYTHONPYCACHEPREFIX={bytecode}", "PYTHONDONTWRITEBYTECODE="]
    return ["env", *variables, str(interpreter), "-m", "pytest", "-q"]


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        for files in (50, 250):
            test_file = TRIVIAL.replace("COUNT", str(5_000 // files))
            project = write_project(Path(work, str(files)), test_file, files, modules=2_000)
            plain, ours = warm_seconds(project, plain_pytest(Path(work, "bytecode")), RUN)
            print(f"5,000 tests in {files} files: pytest {plain:.1f} s, we {ours:.1f} s, {ours / plain:.2f} times")
        project = write_project(Path(work, "launching"), LAUNCHING, files=40)
        one, two = warm_seconds(project, ["taskset", "-c", "0", *RUN], ["taskset", "-c", "0,1", *RUN])
        print(f"800 launching tests in 40 files: one core {one:.1f} s, two {two:.1f} s, {one / two:.2f} times faster")


if __name__ == "__main__":
    main()
