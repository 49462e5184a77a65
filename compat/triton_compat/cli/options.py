"""The options that commands share."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, is_dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from typer import Argument, Option

from triton_compat import spelling
from triton_compat.errors import CompatError
from triton_compat.plan import Selection

T = TypeVar("T")

DEFAULT_CONFIG = Path("matrix.yaml")
Config = Annotated[Path, Option("-c", "--config", metavar="FILE", help="The matrix.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder for the run and its report.")]
Suites = Annotated[list[str] | None, Option("--suite", metavar="NAME", help="Only this suite. Repeatable.")]
PytestArgs = Annotated[list[str] | None, Argument(metavar="[-- PYTEST_ARGS]", show_default=False)]
KnownFrom = Annotated[
    Path | None, Option("-c", "--config", metavar="FILE", help="Take `known` from this matrix, not from the run.")
]
CompileAhead = Annotated[bool, Option("--compile/--no-compile", help="Compile the kernels ahead, with no GPU.")]
Mode = Annotated[Literal["auto", "gpu", "cpu"], Option(help="auto: gpu if there is one.")]


@dataclass(frozen=True)
class Which:
    """What to test."""

    config: Config = DEFAULT_CONFIG
    triton: Annotated[
        list[str] | None,
        Option(metavar="RELEASES", help="Such as 3.5.1,3.6.0, or '>=3.4', or all, or a wheel's path or URL."),
    ] = None
    torch: Annotated[str | None, Option(metavar="VERSION", help="One torch for all cells, or paired.")] = None
    python: Annotated[str | None, Option(metavar="VERSION", help="The cells' Python, such as 3.12.")] = None
    arch: Annotated[list[str] | None, Option(metavar="SM", help="What to compile for, such as sm_80,sm_90.")] = None
    suite: Suites = None
    cell: Annotated[list[str] | None, Option(metavar="ID", help="Only this cell of `plan`. Repeatable.")] = None
    test: Annotated[list[str] | None, Option(metavar="ID", help="Only this test; * is a wildcard. Repeatable.")] = None

    def selection(self, pytest_args: list[str] | None = None) -> Selection:
        return Selection(
            config=self.config,
            triton=tuple(one for text in self.triton or () for one in parsed("triton", spelling.triton_choices, text)),
            torch=self.torch and parsed("torch", spelling.torch, self.torch),
            python=self.python and parsed("python", spelling.python, self.python),
            arch=tuple(parsed("arch", spelling.arch, text) for text in _split(self.arch or ())),
            suites=tuple(self.suite or ()),
            cells=tuple(_split(self.cell or ())),
            tests=tuple(self.test or ()),
            pytest_args=tuple(pytest_args or ()),
        )


@dataclass(frozen=True)
class Where:
    """What to test it in."""

    mode: Mode = "auto"
    engine: Annotated[
        Literal["auto", "docker", "venv", "current"],
        Option(help="auto: docker in gpu mode if an engine answers, else venv."),
    ] = "auto"
    base_image: Annotated[str | None, Option(metavar="IMAGE", help="For Docker; python:3.x-bookworm if unset.")] = None
    network: Annotated[bool, Option("--network", help="Let tests in Docker reach the network.")] = False
    jobs: Annotated[int | None, Option(min=1, metavar="N", help="Test processes at once; one a core if unset.")] = None


@dataclass(frozen=True)
class Checks:
    """How hard to look."""

    confirm: Annotated[bool, Option(help="Repeat each failure in a fresh process, to see if it is flaky.")] = True
    sanitize: Annotated[bool, Option("--sanitize", help="Also run each test under compute-sanitizer.")] = False
    time: Annotated[bool, Option("--time", help="Also time each launch, with the GPU to itself.")] = False

    def applied(self, selection: Selection) -> Selection:
        return replace(selection, checks=tuple(name for name, on in vars(self).items() if on), comparing=self.time)


def parsed(option: str, parse: Callable[[str], T], text: str) -> T:
    try:
        return parse(text)
    except ValueError as error:
        raise CompatError(f"--{option}: {error}.") from None


def _split(values: Iterable[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def expanded(command: Callable[..., Any]) -> Callable[..., Any]:
    """Shows typer the fields of a command's dataclass parameters, each as an option of its own."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: given.annotation for name, given in own.items() if is_dataclass(given.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def call(**values: Any) -> Any:
        built = {name: group(**{field: values.pop(field) for field in fields[name]}) for name, group in groups.items()}
        return command(**values, **built)

    flat = [field for name, given in own.items() for field in fields.get(name, {name: given}).values()]
    call.__signature__ = inspect.Signature([field.replace(kind=field.KEYWORD_ONLY) for field in flat])  # type: ignore[attr-defined]
    call.__annotations__ = {field.name: field.annotation for field in flat}
    return call
