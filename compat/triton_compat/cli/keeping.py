"""The commands that set a project up, and tidy after it."""

from typing import Annotated

from rich.filesize import decimal
from typer import Argument, Option

from triton_compat import cleaning, starting, store
from triton_compat.cli.options import DEFAULT_CONFIG, Config
from triton_compat.console import say


def init(
    config: Config = DEFAULT_CONFIG,
    example: Annotated[bool, Option("--example", help="Write the built-in suites too.")] = False,
) -> None:
    """Write a matrix.yaml for the project in its folder."""
    say(starting.write_example(config) if example else starting.write(config))
    say("Next: triton-compat run" + f" -c {config}" * (config != DEFAULT_CONFIG))


def clean(
    kinds: Annotated[list[str] | None, Argument(metavar="[KIND]...", help="Only these, such as compiled.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show, and free nothing.")] = False,
) -> None:
    """Show and free what is cached."""
    say(f"In {store.root()}:")
    total = 0
    for held in cleaning.survey(kinds or [], free=not dry_run):
        say(f"  {held.kind:9} {held.count:4} {decimal(held.size):>9}  {cleaning.KINDS[held.kind]}")
        total += held.size
    say(f"{decimal(total)} {'would be freed' if dry_run else 'freed'}. uv keeps its own downloads: `uv cache clean`.")
