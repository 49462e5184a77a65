"""Tells whether a cell was asked for only some of its suites' tests."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from triton_compat.core.model.cells import SAMPLE, Cell, Column
from triton_compat.core.model.results import Outcome, Reason, Result, TestId

# These options of pytest and its common plugins choose no tests. Any other may, and so counts as a choice.
_FLAGS = re.compile(
    r"-[vqslx]+|--(verbose|quiet|exitfirst|(no-)?showlocals|full-trace|no-header|no-summary|disable-(pytest-)?warnings"
    r"|strict(-markers|-config)?|cache-clear|force-sugar|no-cov(-on-fail)?|cov-(branch|append|reset))"
)
_OPTIONS_WITH_A_VALUE = re.compile(
    r"-[Wrn]|--(color|code-highlight|tb|capture|show-capture|verbosity|durations(-min)?|maxfail|pythonwarnings|basetemp"
    r"|junit-?xml|junit-prefix|log-[a-z-]+|import-mode|assert|timeout|numprocesses|dist|html"
    r"|cov(-report|-config|-fail-under|-context)?)"
)
_ONLY_CHOOSING = ("-k", "-m", "--deselect", "--ignore", "--ignore-glob")
_PLUGIN_TURNED_OFF = re.compile(r"(-p)?no:.+")
# Without one of these plugins, pytest collects fewer tests.
_COLLECTORS = ("no:python", "no:unittest", "no:doctest")


def chooses_tests(arguments: Iterable[str]) -> bool:
    """Whether these arguments of pytest may leave out tests."""
    value_may_follow = False
    for argument in arguments:
        is_option = argument.startswith("-")
        name = argument.partition("=")[0] if argument.startswith("--") else argument[:2]
        if value_may_follow and not is_option:
            value_may_follow = False
        elif _OPTIONS_WITH_A_VALUE.fullmatch(name):
            value_may_follow = argument == name
        elif argument == "-p" or _FLAGS.fullmatch(argument) or _turns_off_a_harmless_plugin(argument):
            value_may_follow = False
        else:
            return True
    return False


def _turns_off_a_harmless_plugin(argument: str) -> bool:
    return bool(_PLUGIN_TURNED_OFF.fullmatch(argument)) and not argument.endswith(_COLLECTORS)


def by_addopts(column: Column) -> bool:
    """Whether the PYTEST_ADDOPTS that a cell ran with may have left out tests."""
    try:
        return chooses_tests(shlex.split(column.measured.addopts or ""))
    except ValueError:
        return True


def is_a_sample(column: Column) -> bool:
    """Whether a cell's tests were chosen by --sample. Joined with a whole run, it has no choice of tests left."""
    return SAMPLE in column.cell.checks and bool(column.cell.tests)


def is_selective(column: Column) -> bool:
    """Whether --test, pytest's arguments or PYTEST_ADDOPTS may have left out tests of a cell's suites."""
    return bool(column.cell.tests) or chooses_tests(column.cell.pytest_args) or by_addopts(column)


def includes(column: Column, other: Column) -> bool:
    """Whether a cell was asked for all the tests that another was, in the suites that both have."""
    return not is_selective(column) or _selection(column) == _selection(other)


def _selection(column: Column) -> tuple[object, ...]:
    return (column.cell.tests, column.cell.pytest_args, by_addopts(column) and column.measured.addopts)


def joined(columns: Sequence[Column]) -> tuple[Cell, str | None]:
    """Returns the newest cell, which is the last, as one that was asked for all that these were, with its addopts."""
    whole = [column for column in columns if not is_selective(column)]
    covered = {result.suite for column in whole for result in column.results if _was_measured(result)}
    narrowed = [column for column in columns if is_selective(column) and not covered.issuperset(column.cell.suites)]
    choosing = narrowed or whole or columns
    tests = dict.fromkeys(test for column in choosing for test in column.cell.tests)
    by_arguments = [column for column in choosing if chooses_tests(column.cell.pytest_args)] or choosing
    by_variable = [column for column in choosing if by_addopts(column)] or choosing
    cell = replace(columns[-1].cell, tests=tuple(tests), pytest_args=by_arguments[-1].cell.pytest_args)
    return cell, by_variable[-1].measured.addopts


def _was_measured(result: Result) -> bool:
    return result.outcome is not Outcome.NOT_RUN or result.reason is Reason.OUT_OF_DATE


def without_paths(arguments: Sequence[str], folder: Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Takes the files, folders and test ids out of pytest's arguments, and returns them as names for --test.

    They start at `folder`. pytest would add them to each suite's own paths. What may be an option's value stays.
    """
    rest, names = [], []
    for before, argument in zip(("", *arguments), arguments, strict=False):
        may_be_a_value = before.startswith("-") and "=" not in before and not _FLAGS.fullmatch(before)
        file = TestId(argument).file
        path = folder / file
        if may_be_a_value or argument.startswith("-") or not path.exists():
            rest.append(argument)
        elif path.is_dir():
            names.append(os.path.relpath(path / "*", folder))
        else:
            names.append(os.path.relpath(path, folder) + argument.removeprefix(file))
    return tuple(rest), tuple(names)


def without_choices(arguments: Iterable[str]) -> tuple[str, ...]:
    """Leaves out the arguments of pytest that do nothing but choose tests."""
    rest = []
    remaining = iter(arguments)
    for argument in remaining:
        name = argument.partition("=")[0] if argument.startswith("--") else argument[:2]
        if name not in _ONLY_CHOOSING:
            rest.append(argument)
        elif argument == name:
            next(remaining, None)
    return tuple(rest)
