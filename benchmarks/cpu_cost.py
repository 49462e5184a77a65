"""Measures the CPU time of commands that start with no compiled kernel, and how much of it is Triton's own compiling.

    python cpu_cost.py "build --mode cpu" "run --mode cpu"

Run it in the project. The commands run in order, and share one new cache of kernels and bytecode. What is installed is
borrowed from the usual cache, so run `build --no-compile` first.
This file is also the pytest plugin that times the compiler.
"""

import argparse
import json
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

BORROWED = ("torch", "triton", "packages", "index", "slim", "archives")
LOG = "COMPILE_TIME_LOG"


def pytest_configure() -> None:
    triton = sys.modules["triton"]
    triton.compiler.compile = _timed(triton.compiler.compile)
    # Up to 3.6, Triton also compiles a launcher in C for each signature. The function moved in 3.4.
    driver = triton.backends.backends["nvidia"].driver.__init__.__globals__
    names = driver if "_build" in driver else vars(sys.modules["triton.runtime.build"])
    names["_build"] = _timed(names["_build"])


def _timed(function: Callable[..., Any]) -> Callable[..., Any]:
    log = os.open(os.environ[LOG], os.O_WRONLY | os.O_APPEND)

    def timed(*arguments: Any, **options: Any) -> Any:
        began = _cpu_seconds(resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        try:
            return function(*arguments, **options)
        finally:
            os.write(log, f"{_cpu_seconds(resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN) - began}\n".encode())

    return timed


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
    compiling = sum(map(float, log.read_text().split()))
    print(f"{shlex.join(arguments)}: {total:.0f} s of CPU, of which Triton compiled for {compiling:.0f} s")
    if is_a_run:
        describe(json.loads((out / "matrix.json").read_bytes()))


def describe(matrix: dict[str, Any]) -> None:
    for cell in matrix["cells"]:
        outcomes = Counter(result["outcome"] for result in matrix["results"] if result["cell"] == cell["id"])
        hits, misses = cell["cache"] or (0, 0)
        print(f"  {cell['id']}: {dict(outcomes)}, {hits} hits and {misses} misses")


def make_cache(folder: Path) -> None:
    """Makes a cache that has only what is installed or packed in the usual one."""
    from triton_compat.common import cache  # The plugin may be loaded by a worker that lacks this.

    folder.mkdir()
    for kind in BORROWED:
        if (cache.root() / kind).exists():
            (folder / kind).symlink_to(cache.root() / kind)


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
