"""Makes a group's inputs from what its processes were seen to use."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from triton_compat.core.model.cells import Measurement
from triton_compat.core.model.coverage import JitFunction
from triton_compat.core.model.results import Result
from triton_compat.core.resume.inputs import ALL_VARIABLES, INSTALLED, Function, Inputs, Module
from triton_compat.core.resume.outlines import Outline
from triton_compat.core.resume.project import Setting
from triton_compat.core.system import fingerprints

_READING_DOCSTRINGS = frozenset({"__doc__", "getdoc"})
# Python tells nobody when annotations are read.
_READING_ANNOTATIONS = frozenset({"__annotations__", "get_type_hints", "singledispatch", "singledispatchmethod"})


@dataclass
class Usage:
    """What some processes used of the project. Each path is as `Inputs` has it."""

    imported: set[str] = field(default_factory=set)
    loaded: set[str] = field(default_factory=set)
    """The modules whose import has ended without an error."""
    heads: set[tuple[str, int]] = field(default_factory=set)
    """A line of each function whose signature was looked at."""
    lines: set[tuple[str, int]] = field(default_factory=set)
    """A line of each function that was run, compiled or read."""
    names: set[str] = field(default_factory=set)
    """The global names and the attributes that those functions spell out."""
    variables: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    read_back: set[str] = field(default_factory=set)
    """Those of the written files that it went on to read, such as a golden file that was missing."""
    measured: Measurement = field(default_factory=Measurement)
    is_partial: bool = False
    """Whether more may have been used unseen, as in a child process or before a crash."""
    had_a_type_error: bool = False
    """A call with the wrong arguments never starts its function, so any signature may have been the cause."""

    def add(self, other: "Usage") -> None:
        for name in ("imported", "heads", "lines", "names", "variables", "written", "read_back"):
            getattr(self, name).update(getattr(other, name))
        self.measured = self.measured.updated(other.measured)
        self.is_partial |= other.is_partial
        self.had_a_type_error |= other.had_a_type_error


def inputs_of(
    usage: Usage, setting: Setting, suite: str, subject: str, checks: Iterable[str], listing: Inputs | None
) -> Inputs:
    paths = {*usage.imported, *(path for path, _ in usage.lines)} & setting.project.files.keys()
    outlines = {path: outline for path in paths if (outline := setting.outline(path))}
    names = usage.names.union(*(outline.names for outline in outlines.values()))
    reads_docstrings = not names.isdisjoint(_READING_DOCSTRINGS)
    modules = frozenset(_module(path, outline, reads_docstrings) for path, outline in outlines.items())
    ran, looked_at = _positions(usage.lines, outlines), _positions(usage.heads, outlines)
    looked_at.update(_with_heads_within_reach(usage, outlines, names))
    functions = frozenset(_function(path, outlines[path], at, (path, at) in ran) for path, at in ran | looked_at)
    variables = usage.variables | {ALL_VARIABLES} if usage.is_partial else usage.variables
    # A file with no outline counts as text.
    files_read = {*usage.measured.files_read, *((path, setting.project.files[path]) for path in paths - set(outlines))}
    left_behind = (path for path in usage.read_back if setting.file(path).is_file())
    files_read.update((path, fingerprints.of(str(setting.file(path)))) for path in left_behind)
    return Inputs(
        subject,
        setting.surroundings[suite],
        frozenset(checks),
        setting.others(with_test_files=listing is None),
        modules,
        functions,
        all_python=setting.all_python if usage.is_partial else "",
        files_read=frozenset(files_read),
        variables=frozenset((name, setting.variables.get(name, fingerprints.MISSING)) for name in variables),
        written=frozenset(usage.written),
        coverage=frozenset(
            replace(function, line=_lines_of_namesakes(function, setting).index(function.line))
            for function in usage.measured.coverage
        ),
        deprecations=frozenset(usage.measured.deprecations),
        listing=listing,
    )


def _with_heads_within_reach(usage: Usage, outlines: dict[str, Outline], names: set[str]) -> Iterator[tuple[str, int]]:
    """A signature or a kernel's configurations can be used with no sign, by any code that can name the function."""
    takes_all = usage.had_a_type_error or not names.isdisjoint(_READING_ANNOTATIONS)
    for path, outline in outlines.items():
        for position, part in enumerate(outline.functions):
            if takes_all or part.name in (names if part.is_a_kernel else usage.names):
                yield path, position


@cache
def _module(path: str, outline: Outline, with_docstrings: bool) -> Module:
    return Module(path, outline.text, outline.top_level, outline.heads, outline.docstrings if with_docstrings else "")


@cache
def _function(path: str, outline: Outline, position: int, with_body: bool) -> Function:
    part = outline.functions[position]
    return Function(path, position, part.head, part.body if with_body else "")


def _positions(lines: set[tuple[str, int]], outlines: dict[str, Outline]) -> set[tuple[str, int]]:
    """Returns the path and the position of each function that holds one of these lines."""
    found: set[tuple[str, int]] = set()
    for path, line in lines:
        parts = outlines[path].functions if path in outlines else []
        found.update((path, position) for position, part in enumerate(parts) if line in part.lines)
    return found


def with_shares(measured: Measurement, results: Iterable[Result], setting: Setting) -> Measurement:
    """Adds what is known of the project, and what the kept groups saw, so that a cell's is as in a fresh run."""
    project = setting.project
    groups = {result.inputs for result in results if result.kept and result.inputs}
    kept = [inputs for group in groups for inputs in (group, group.listing) if inputs]
    files_read = {entry for inputs in kept for entry in inputs.files_read if not entry[0].startswith(INSTALLED)}
    covered = _at_their_lines({function for inputs in kept for function in inputs.coverage}, setting)
    shares = Measurement(
        inputs=project.digest,
        sources=project.sources,
        commit=project.commit,
        files_read=tuple(files_read),
        coverage=(*project.jit_functions, *covered),
        deprecations=tuple(text for inputs in kept for text in inputs.deprecations),
    )
    return measured.updated(shares)


def _at_their_lines(functions: Iterable[JitFunction], setting: Setting) -> Iterator[JitFunction]:
    for function in functions:
        for line in _lines_of_namesakes(function, setting)[function.line :][:1]:
            yield replace(function, line=line)


def _lines_of_namesakes(function: JitFunction, setting: Setting) -> list[int]:
    kernels = setting.project.jit_functions
    return [kernel.line for kernel in kernels if (kernel.file, kernel.name) == (function.file, function.name)]
