"""The terminal. Text from users and tools is never read as markup."""

from rich.console import Console

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def progress(text: str) -> None:
    err.print(text, style="dim")
