"""The command line. Only `main` turns an error into a message and an exit code."""

import gc
import signal
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from triton_compat.cli import deciding, keeping, reading, running
from triton_compat.cli.options import expanded
from triton_compat.console import complain, say
from triton_compat.errors import CompatError
from triton_compat.worker.verdict import ExitCode

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    *(keeping.init, running.plan, running.build, running.run, running.bundle, reading.report),
    *(deciding.check, deciding.diff, running.explain, keeping.clean),
):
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
    gc.set_threshold(1_000_000)  # or the collector keeps going through the many objects of a large run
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
