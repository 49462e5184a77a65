"""The options that commands share."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from typer import Argument, Option

from triton_compat.core.choosing import narrowing
from triton_compat.core.errors import CompatError
from triton_compat.envs.engines import by_name
from triton_compat.envs.engines.interface import Engine
from triton_compat.planning import mode_and_engine
from triton_compat.planning.mode_and_engine import EngineName, Setting
from triton_compat.planning.plan import Plan
from triton_compat.planning.selection import Selection
from triton_compat.project import versions

T = TypeVar("T")

DEFAULT_CONFIG = Path("matrix.yaml")
Config = Annotated[Path, Option("-c", "--config", metavar="FILE", help="The matrix.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder for the run and its report.")]
Suites = Annotated[list[str] | None, Option("--suite", metavar="NAME", help="Only this suite. Repeatable.")]
PytestArgs = Annotated[list[str] | None, Argument(metavar="[-- PYTEST_ARGS]", show_default=False)]
KnownFrom = Annotated[
    Path | None, Option("-c", "--config", metavar="FILE", help="Take `known` from this matrix, not from the run.")
]
Shard = Annotated[str | None, Option(metavar="I/N", help="Only this part of each cell's tests, such as 2/4.")]
CompileAhead = Annotated[bool, Option("--compile/--no-compile", help="Compile the kernels ahead, with no GPU.")]
Mode = Annotated[Literal["auto", "gpu", "cpu"], Option(help="auto: gpu if there is one.")]


@dataclass(frozen=True)
class Which:
    """The options that say what to test."""

    config: Config = DEFAULT_CONFIG
    triton: Annotated[
        list[str] | None,
        Option(metavar="RELEASES", help="Such as 3.5.1,3.6.0, or '>=3.4', or all, or a wheel's path or URL."),
    ] = None
    torch: Annotated[str | None, Option(metavar="VERSION", help="One torch for all cells, or paired.")] = None
    python: Annotated[str | None, Option(metavar="VERSION", help="The cells' Python, such as 3.12.")] = None
    arch: Annotated[
        list[str] | None, Option(metavar="CARDS", help="The cards to check, such as sm_80,H100,MI300X.")
    ] = None
    suite: Suites = None
    cell: Annotated[list[str] | None, Option(metavar="ID", help="Only this cell of `plan`. Repeatable.")] = None
    test: Annotated[list[str] | None, Option(metavar="ID", help="Only this test; * is a wildcard. Repeatable.")] = None

    def selection(self, pytest_args: list[str] | None = None) -> Selection:
        arguments, named_by_path = narrowing.without_paths(pytest_args or (), Path())
        tritons = []
        for text in self.triton or ():
            tritons += parsed("triton", versions.triton_choices, text)
        return Selection(
            config=self.config,
            triton=tuple(tritons),
            torch=parsed("torch", versions.torch, self.torch) if self.torch else None,
            python=parsed("python", versions.python, self.python) if self.python else None,
            arch=tuple(parsed("arch", versions.arch, text) for text in _split(self.arch or ())),
            suites=tuple(self.suite or ()),
            cells=tuple(_split(self.cell or ())),
            tests=(*(self.test or ()), *named_by_path),
            pytest_args=arguments,
        )


@dataclass(frozen=True)
class Where:
    """The options that say what to test it in."""

    mode: Mode = "auto"
    engine: Annotated[
        Literal["auto", "docker", "venv", "current"],
        Option(help="auto: docker in gpu mode if it can pass the GPU, else venv."),
    ] = "auto"
    base_image: Annotated[str | None, Option(metavar="IMAGE", help="For Docker; python:3.x-bookworm if unset.")] = None
    network: Annotated[bool, Option("--network", help="Let tests in Docker reach the network.")] = False
    jobs: Annotated[int | None, Option(min=1, metavar="N", help="Processes at once; one a core if unset.")] = None

    def setting(self, one_torch: bool = False, cards: tuple[str, ...] = ()) -> Setting:
        docker_answers = partial(by_name.docker_answers, self.base_image)
        return mode_and_engine.choose(self.mode, self.engine, docker_answers, one_torch, cards)

    def open_engine(self, name: EngineName, plan: Plan) -> Engine:
        return by_name.open_engine(name, plan, self.base_image, self.network)


Hunt = Annotated[bool, Option("--hunt", help="Also look for miscompiles that the tests do not assert or reach.")]


@dataclass(frozen=True)
class Checks:
    """The options that say how hard to look."""

    confirm: Annotated[bool, Option(help="Repeat each failure in a fresh process, to see if it is flaky.")] = True
    hunt: Hunt = False
    vary: Annotated[bool, Option("--vary", help="Also run passing tests with other sizes, layouts and scales.")] = False
    sample: Annotated[bool, Option("--sample", help="Only a few cheap tests, which still launch every kernel.")] = False
    sanitize: Annotated[bool, Option("--sanitize", help="Also run each test under compute-sanitizer.")] = False
    time: Annotated[bool, Option("--time", help="Also time each launch, with the GPU to itself.")] = False

    def applied(self, selection: Selection) -> Selection:
        """Returns the selection with these checks. Times can only be compared beside one torch."""
        checks = tuple(name for name, asked in vars(self).items() if asked)
        return replace(selection, checks=checks, comparing=self.time)


def parsed(option: str, parse: Callable[[str], T], text: str) -> T:
    """Parses an option's value, and names the option if the value is bad."""
    try:
        return parse(text)
    except ValueError as error:
        raise CompatError(f"--{option}: {error}.") from None


def _split(values: Iterable[str]) -> list[str]:
    """Splits the values of a repeatable option at their commas."""
    parts = [part.strip() for part in ",".join(values).split(",")]
    return [part for part in parts if part]


def expanded(command: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a command so that typer sees each field of its dataclass parameters as an option of its own."""
    groups: dict[str, Any] = {}
    options: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            options += inspect.signature(groups[name]).parameters.values()
        else:
            options.append(parameter)

    @wraps(command)
    def call(**values: Any) -> Any:
        gathered = {}
        for name, group in groups.items():
            gathered[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        return command(**values, **gathered)

    signature = inspect.Signature([option.replace(kind=option.KEYWORD_ONLY) for option in options])
    call.__signature__ = signature  # type: ignore[attr-defined]
    call.__annotations__ = {option.name: option.annotation for option in options}
    return call
