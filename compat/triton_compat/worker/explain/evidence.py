"""What `explain` has seen."""

from dataclasses import dataclass, field
from typing import Literal

from triton_compat.worker.results import FAILURES, Cell, Outcome, Result

Kind = Literal["baseline", "interpreter", "memcheck", "optimiser", "ptxas", "fma", "shape"]
RIGHT = (Outcome.PASSED, Outcome.INTERPRETED)


@dataclass(frozen=True)
class Experiment:
    kind: Kind
    name: str
    cell: Cell
    result: Result
    """The worst of its tries."""
    failed: int = 0
    tries: int = 1
    same_binary: bool = False
    """It compiled to what the baseline did, so it tested nothing."""

    @property
    def cures(self) -> bool:
        return self.result.outcome is Outcome.PASSED and not self.same_binary

    @property
    def still_fails(self) -> bool:
        return self.result.outcome in FAILURES and not self.same_binary


@dataclass(frozen=True)
class Evidence:
    test: str
    releases: dict[Cell, Result]
    """As given to the job, oldest first."""
    experiments: list[Experiment] = field(default_factory=list)
    script: str = ""
    """What became of the standalone script."""

    @property
    def bad(self) -> list[Cell]:
        return [cell for cell, result in self.releases.items() if result.outcome in FAILURES]

    @property
    def good(self) -> list[Cell]:
        return [cell for cell, result in self.releases.items() if result.outcome in RIGHT]

    @property
    def subject(self) -> Cell:
        """Where the experiments are made: the newest bad release, since that is the one that upstream can use."""
        return (self.bad or self.good or list(self.releases))[-1]

    @property
    def nearest_good(self) -> Cell | None:
        order = list(self.releases)
        others = self.good if self.bad else []
        return min(others, key=lambda cell: abs(order.index(cell) - order.index(self.subject) - 0.1), default=None)

    def of_kind(self, kind: Kind, cell: Cell | None = None) -> list[Experiment]:
        return [made for made in self.experiments if made.kind == kind and cell in (None, made.cell)]


def name_of(cell: Cell) -> str:
    details = [part for part in (cell.origin, cell.arch if cell.mode == "cpu" else None) if part]
    return cell.triton + (f" ({', '.join(details)})" if details else "")
