"""Runs one test again and again, with one thing changed each time."""

import re
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

from triton_compat.worker.architectures import CARDS
from triton_compat.worker.explain.evidence import Evidence, Experiment, Kind, name_of
from triton_compat.worker.job import Job, Seat, Variation
from triton_compat.worker.results import FAILURES, Cell, Column, Outcome, Result, worst
from triton_compat.worker.supervisor import Supervisor, say

# One pass may be luck, if the fault is a race.
TRIES = 3
SHAPES = {"num_warps": (1, 2, 4, 8), "num_stages": (1, 3)}


@dataclass(frozen=True)
class Setup:
    kind: Kind
    name: str
    cell: Cell
    variation: Variation = field(default_factory=Variation)


def supervised(job: Job) -> list[Column]:
    """In the order of the seats."""
    supervisor = Supervisor(job)
    columns = {column.cell.id: column for column in supervisor.run()}
    if supervisor.interrupted:
        raise KeyboardInterrupt
    return [columns[seat.cell.id] for seat in job.seats]


class Laboratory:
    def __init__(self, job: Job, suite: str, test: str) -> None:
        self.job = replace(job, suites=tuple(one for one in job.suites if one.name == suite))
        self._test, self._work = test, Path(job.control, "explain")
        self._seats = {seat.cell.id: seat for seat in job.seats}

    def investigate(self, evidence: Evidence) -> Evidence:
        subject = evidence.subject
        pair = list(filter(None, (subject, evidence.nearest_good)))
        setups = [Setup("baseline", f"{name_of(cell)} again", cell) for cell in pair]
        if subject.mode == "gpu":
            setups += [Setup("interpreter", f"the interpreter of {name_of(cell)}", cell) for cell in pair]
            setups += [_memcheck(subject), *(self._variations(subject) if evidence.bad else ())]
        say(f"Making {len(setups)} experiments on {name_of(subject)}")
        made = self._run(setups)
        if any(one.kind == "memcheck" and one.result.outcome is Outcome.MEMORY_FAULT for one in made):
            made += self._run([_memcheck(cell) for cell in evidence.releases if cell != subject])
        return replace(evidence, experiments=made)

    def launches(self, cell: Cell) -> list[Path]:
        """What the baseline recorded: a folder for each launch, in order."""
        return sorted((self._work / cell.id / "baseline").glob("[0-9]*"))

    def triton(self, cell: Cell) -> str:
        return self._seats[cell.id].triton

    def _variations(self, cell: Cell) -> list[Setup]:
        def other_ptxas(tool: Path) -> Variation:
            return Variation(env=dict.fromkeys(("TRITON_PTXAS_PATH", "TRITON_PTXAS_BLACKWELL_PATH"), str(tool)))

        tools = {version: found for version, found in self._ptxas_versions().items() if version != cell.ptxas}
        shapes = ({name: count} for name, counts in SHAPES.items() for count in counts)
        return [
            Setup("optimiser", "ptxas's optimiser off", cell, Variation(env={"DISABLE_PTXAS_OPT": "1"})),
            *(
                Setup("ptxas", f"ptxas {version} (of {its})", cell, other_ptxas(tool))
                for version, (its, tool) in tools.items()
            ),
            Setup("fma", "FMA fusion off", cell, Variation(options={"enable_fp_fusion": False})),
            *(
                Setup("shape", "{}={}".format(*next(iter(shape.items()))), cell, Variation(options={**shape}))
                for shape in shapes
            ),
        ]

    def _ptxas_versions(self) -> dict[str, tuple[str, Path]]:
        found = {}
        for seat in self.job.seats:
            for tool in sorted(Path(seat.triton).glob("triton/backends/nvidia/bin/ptxas*")):
                answer = subprocess.run([tool, "--version"], capture_output=True, text=True).stdout
                if version := re.search(r"V(\d[\d.]+)", answer):
                    found[version[1]] = (seat.cell.triton, tool)
        return found

    def _run(self, setups: list[Setup]) -> list[Experiment]:
        seats = [[self._seat(setup, number) for number in range(_tries(setup))] for setup in setups]
        # First tries first, so that later ones find the kernels compiled.
        queue = tuple(tries[number] for number in range(TRIES) for tries in seats if number < len(tries))
        columns = dict(
            zip(
                (seat.cell.id for seat in queue),
                supervised(replace(self.job, out=str(self._work), seats=queue)),
                strict=True,
            )
        )
        return [
            self._experiment(setup, [self._result(columns[seat.cell.id]) for seat in tries])
            for setup, tries in zip(setups, seats, strict=True)
        ]

    def _folder(self, setup: Setup) -> Path:
        return self._work / setup.cell.id / ("baseline" if setup.kind == "baseline" else re.sub(r"\W", "_", setup.name))

    def _seat(self, setup: Setup, number: int) -> Seat:
        seat, folder = self._seats[setup.cell.id], self._folder(setup)
        checks = ("sanitize",) * (setup.kind == "memcheck")
        cell = replace(seat.cell, id=f"{seat.cell.id}-{folder.name}-{number}", tests=(self._test,), checks=checks)
        if setup.kind == "interpreter":
            cell = replace(cell, mode="cpu", arch=setup.cell.arch if setup.cell.arch in CARDS else "sm_90")
        recorded = number == 0 and setup.kind not in ("interpreter", "memcheck")
        variation = replace(setup.variation, record=str(folder) if recorded else None, capture=setup.kind == "baseline")
        # Not every release has these variables in its cache's keys.
        return Seat(cell, seat.triton, f"{folder}.cache" if variation.env else seat.compile_cache, (), variation)

    def _result(self, column: Column) -> Result:
        own = (result for result in column.results if result.test == self._test)
        return next(own, None) or worst(column.results or [Result("", self._test, Outcome.NOT_RUN, "Not collected.")])

    def _experiment(self, setup: Setup, results: list[Result]) -> Experiment:
        binaries = _binaries(self._folder(setup))
        same = (
            setup.kind != "baseline"
            and bool(binaries)
            and binaries == _binaries(self._work / setup.cell.id / "baseline")
        )
        failed = sum(result.outcome in FAILURES for result in results)
        return Experiment(setup.kind, setup.name, setup.cell, worst(results), failed, len(results), same)


def _memcheck(cell: Cell) -> Setup:
    return Setup("memcheck", f"memcheck on {name_of(cell)}", cell)


def _tries(setup: Setup) -> int:
    return TRIES if setup.kind in ("baseline", "optimiser", "ptxas", "fma") and setup.cell.mode == "gpu" else 1


def _binaries(record: Path) -> set[bytes]:
    return {file.read_bytes() for file in record.glob("*/kernel.cubin")}
