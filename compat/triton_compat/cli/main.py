"""The entry point. Only `main` turns an error into a message and an exit code."""

import gc
import signal
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from triton_compat.cli.build import build
from triton_compat.cli.bundle import bundle
from triton_compat.cli.check import check
from triton_compat.cli.clean import clean
from triton_compat.cli.diff import diff
from triton_compat.cli.explain import explain
from triton_compat.cli.foreground import pytest
from triton_compat.cli.init import init
from triton_compat.cli.issue import issue
from triton_compat.cli.options import expanded
from triton_compat.cli.plan import plan
from triton_compat.cli.report import report
from triton_compat.cli.run import run
from triton_compat.common.console import complain, say
from triton_compat.core.errors import CompatError
from triton_compat.core.model.verdicts import ExitCode

ALLOCATIONS_BETWEEN_COLLECTIONS = 1_000_000

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (init, plan, build, run, pytest, bundle, report, check, diff, issue, explain, clean):
    app.command()(expanded(command))


def _show_version(asked: bool) -> None:
    if asked:
        say(f"triton-compat {version('triton-compat')}")
        raise typer.Exit


@app.callback()
def _about(
    _: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """Find out on which Triton releases your GPU kernels are right, and why not.

    Exit codes: 0 nothing unexpected, 1 an unexpected failure, 2 bad usage or input, 3 incomplete, 130 interrupted.
    """


def main() -> None:
    # By default, the collector would keep going through the many objects of a large run.
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    # At exit it would also go through all that the imports made, which is an eighth of a short command's time.
    gc.freeze()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        app(prog_name="triton-compat")
    except CompatError as error:
        complain(f"Error: {error}")
        sys.exit(ExitCode.USAGE)
    except OSError as error:
        complain(f"Error: {error.strerror}: {error.filename}" if error.filename else f"Error: {error}")
        sys.exit(ExitCode.USAGE)
