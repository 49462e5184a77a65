"""Makes text from tests and tools fit to store."""

import re

_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]{1,2000}@")
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_COMMANDS = re.compile(r"^[^\S\n]*::|##\[", re.MULTILINE)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def redacted(text: str) -> str:
    """Without the user name, password or token of any URL."""
    return _CREDENTIALS.sub("****@", text)


def printable(text: str) -> str:
    """With control characters spelled out, since XML cannot hold them and a terminal obeys them."""
    return _NOT_IN_XML.sub(lambda match: ascii(match[0])[1:-1], text)


def for_log(text: str) -> str:
    """Text that neither a terminal nor a CI runner obeys: runners take `::name` and `##[name]` for commands."""
    return _COMMANDS.sub(lambda match: f"{match[0][:-1]} {match[0][-1]}", printable(redacted(text)).replace("\r", "\n"))


def excerpt(text: str, limit: int) -> str:
    """The start and the end of a text, about `limit` characters in all."""
    text = redacted(_COLOURS.sub("", text))
    if len(text) > limit:
        text = f"{text[: limit // 2]}\n[{len(text) - limit:,} characters left out]\n{text[-limit // 2 :]}"
    return printable(text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith(("ch", "ss")) else "s")
