"""Counts the binaries that a suite needs, without compiling them. Tests share binaries, so a sample overstates that.

    python distinct_binaries.py "-c matrix.yaml --triton 3.8.0"

Run it in the project. It was written for Triton 3.8. It uses the survey of `--sample`, in which no kernel runs.
This file is also the pytest plugin that asks Triton which binary each call would take.
"""

import argparse
import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from cpu_cost import make_cache

LOG = "BINARIES_LOG"


def pytest_configure() -> None:
    function_class = sys.modules["triton"].JITFunction
    stock_run = function_class.run
    log = os.open(os.environ[LOG], os.O_WRONLY | os.O_APPEND)
    seen: set[str] = set()

    def run(kernel: Any, /, *arguments: Any, grid: Any, warmup: bool, **options: Any) -> Any:
        *_, bind = kernel.device_caches[0]
        _, specialisation, compiler_options = bind(*arguments, **options)
        binary = f"{kernel.fn.__module__}.{kernel.fn.__name__} {specialisation} {compiler_options}"
        if binary not in seen:
            seen.add(binary)
            os.write(log, f"{hashlib.sha256(binary.encode()).hexdigest()}\n".encode())
        return stock_run(kernel, *arguments, grid=grid, warmup=warmup, **options)

    function_class.run = run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("options", help="Options of `triton-compat bundle`, as one word.")
    options = shlex.split(parser.parse_args().options)
    with tempfile.TemporaryDirectory() as work:
        log, cache = Path(work, "binaries"), Path(work, "cache")
        log.touch()
        make_cache(cache)  # A test that was surveyed before would not run.
        variables = {
            LOG: str(log),
            "TRITON_COMPAT_CACHE": str(cache),
            "PYTEST_PLUGINS": Path(__file__).stem,
            "PYTHONPATH": str(Path(__file__).resolve().parent),
        }
        survey = ["bundle", f"{work}/bundle", "--sample", "--no-compile", *options]
        subprocess.run([sys.executable, "-m", "triton_compat", *survey], env=os.environ | variables, check=True)
        print(f"{len(set(log.read_text().split())):,} distinct binaries")


if __name__ == "__main__":
    main()
