"""The settings that each test of a dry run left for later tests, such as a variable that steers the compiler.

The file lies beside the compiled kernels, and travels with them. A process that takes over only some of the tests makes
these settings, so it launches the same builds as one process would.
"""

import json
from pathlib import Path

from triton_compat.core import atomic
from triton_compat.core.jobs import Seat
from triton_compat.core.resume.inputs import Settings


def read(seat: Seat, suite: str) -> dict[str, Settings]:
    try:
        by_test = json.loads(_file(seat, suite).read_bytes())
    except FileNotFoundError:
        return {}
    return {test: tuple(settings.items()) for test, settings in by_test.items()}


def add(seat: Seat, suite: str, test: str, settings: Settings) -> None:
    by_test = {name: dict(left) for name, left in (read(seat, suite) | {test: settings}).items()}
    atomic.replace_file(_file(seat, suite), json.dumps(by_test).encode())


def _file(seat: Seat, suite: str) -> Path:
    return Path(seat.compile_cache, f"settings-{atomic.digest([suite, dict(seat.cell.env)])}.json")
