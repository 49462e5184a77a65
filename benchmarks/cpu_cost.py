"""Measures the CPU time of commands that start with no compiled kernel, and what that time goes to.

    python cpu_cost.py "build --mode cpu" "run --mode cpu"

Run it in the project. The commands run in order, and share one new cache of kernels and bytecode. What is installed is
borrowed from the usual cache, so run `build --no-compile` first.
This file is also the pytest plugin that times the parts.
"""

import argparse
import json
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

BORROWED = ("torch", "triton", "packages", "index", "slim", "archives")
LOG = "COMPILE_TIME_LOG"
COMPILER, NATIVE_BUILDS, STARTS = "Triton's compiler", "building binaries for the CPU", "starting pytest"

_spent: dict[str, float] = defaultdict(float)
"""What this process has noted so far."""


def pytest_configure() -> None:
    _log()  # It is opened before a test can be seen to depend on it.
    triton = sys.modules["triton"]
    triton.compiler.compile = _timed(triton.compiler.compile, COMPILER)
    # Up to 3.6, Triton also compiles a launcher in C for each signature. The function moved in 3.4.
    driver = triton.backends.backends["nvidia"].driver.__init__.__globals__
    names = driver if "_build" in driver else vars(sys.modules["triton.runtime.build"])
    names["_build"] = _timed(names["_build"], COMPILER)
    if stages := sys.modules.get("triton_compat.worker.cpu.stages"):  # The first release has no executor.
        stages.Executables.choose = _timed(stages.Executables.choose, NATIVE_BUILDS)


def pytest_collection_finish() -> None:
    _note(STARTS, _cpu_seconds(resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN) - sum(_spent.values()))


def _timed(function: Callable[..., Any], part: str) -> Callable[..., Any]:
    def timed(*arguments: Any, **options: Any) -> Any:
        began = _cpu_seconds(resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        try:
            return function(*arguments, **options)
        finally:
            _note(part, _cpu_seconds(resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN) - began)

    return timed


def _note(part: str, seconds: float) -> None:
    _spent[part] += seconds
    os.write(_log(), f"{json.dumps([part, seconds])}\n".encode())


@cache
def _log() -> int:
    return os.open(os.environ[LOG], os.O_WRONLY | os.O_APPEND)


def _cpu_seconds(*whose: int) -> float:
    return sum(usage.ru_utime + usage.ru_stime for usage in map(resource.getrusage, whose))


def measure(program: list[str], arguments: list[str], work: Path) -> None:
    log, out = work / "compile-times", work / "run"
    log.write_text("")
    variables = {
        LOG: str(log),
        "TRITON_COMPAT_CACHE": str(work / "cache"),
        "PYTEST_PLUGINS": Path(__file__).stem,
        "PYTHONPATH": str(Path(__file__).resolve().parent),
    }
    is_a_run = arguments[0] == "run"
    command = [*program, *arguments, *([f"--out={out}"] if is_a_run else [])]
    before = _cpu_seconds(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=os.environ | variables, stdout=sys.stderr)
    total = _cpu_seconds(resource.RUSAGE_CHILDREN) - before
    print(f"{shlex.join(arguments)}: {total:.0f} s of CPU")
    noted = [json.loads(line) for line in log.read_text().splitlines()]
    for part in (COMPILER, NATIVE_BUILDS, STARTS):
        print(f"  {part}: {sum(seconds for name, seconds in noted if name == part):.0f} s")
    if is_a_run:
        describe(json.loads((out / "matrix.json").read_bytes()))


def describe(matrix: dict[str, Any]) -> None:
    for cell in matrix["cells"]:
        outcomes = Counter(result["outcome"] for result in matrix["results"] if result["cell"] == cell["id"])
        hits, misses = cell["cache"] or (0, 0)
        print(f"  {cell['id']}: {dict(outcomes)}, {hits} hits and {misses} misses")


def make_cache(folder: Path) -> None:
    """Makes a cache that has only what is installed or packed in the usual one."""
    from triton_compat.common.cache import root  # The plugin may be loaded by a worker that lacks this.

    folder.mkdir()
    for kind in BORROWED:
        if (root() / kind).exists():
            (folder / kind).symlink_to(root() / kind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commands", nargs="+", metavar="COMMAND", help="Arguments of triton-compat, as one word.")
    parser.add_argument("--program", default=f"{sys.executable} -m triton_compat", help="Another triton-compat.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        make_cache(Path(work, "cache"))
        for command in options.commands:
            measure(shlex.split(options.program), shlex.split(command), Path(work))


if __name__ == "__main__":
    main()
