"""What differs between two runs, or between two columns."""

from collections.abc import Sequence
from dataclasses import dataclass

from triton_compat.analysis import changes
from triton_compat.analysis.changes import Change
from triton_compat.worker import verdict
from triton_compat.worker.results import Cell, Column, Result

Pair = tuple[Column | None, Column | None]


@dataclass(frozen=True)
class Difference:
    change: Change
    old: tuple[Cell, Result] | None
    new: tuple[Cell, Result] | None

    @property
    def alarming(self) -> bool:
        return bool(self.new and verdict.unexpected(*self.new) and not (self.old and verdict.unexpected(*self.old)))


def paired(old: Sequence[Column], new: Sequence[Column]) -> list[Pair]:
    if len(old) == len(new) == 1:
        return [(old[0], new[0])]
    before, after = ({column.cell.id: column for column in side} for side in (old, new))
    return [(before.get(name), after.get(name)) for name in before | after]


def between(pairs: Sequence[Pair]) -> list[Difference]:
    found = []
    for pair in pairs:
        before, after = (
            {(result.suite, result.test): (column.cell, result) for result in column.results} if column else {}
            for column in pair
        )
        for test in before | after:
            old, new = before.get(test), after.get(test)
            if change := changes.between(old[1].outcome if old else None, new[1].outcome if new else None):
                found.append(Difference(_qualified(change, old, new), old, new))
    return found


def _qualified(change: Change, old: tuple[Cell, Result] | None, new: tuple[Cell, Result] | None) -> Change:
    """A control holds a fault on purpose, and a CPU cannot show that a GPU's fault is gone."""
    if old and new and (new[1].control or (change is Change.FIXED and new[0].mode == "cpu" != old[0].mode)):
        return Change.CHANGED
    return change
