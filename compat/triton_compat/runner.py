"""Carries out a plan: builds each environment while the ones before it run."""

import tempfile
from collections import defaultdict, deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path

from triton_compat import compile_cache, runs
from triton_compat.console import complain, progress
from triton_compat.engines.base import Engine, Environment, Worker
from triton_compat.engines.images import Images
from triton_compat.engines.local import Current, Venv
from triton_compat.errors import BuildError
from triton_compat.plan import Plan, PlannedCell
from triton_compat.sources import Sources
from triton_compat.worker import folders
from triton_compat.worker.job import Job, Seat
from triton_compat.worker.locks import Lease
from triton_compat.worker.results import MESSAGE_LIMIT, Cell, Column
from triton_compat.worker.text import excerpt

NOT_STARTED = "The cell never started, or its results did not arrive."
SECONDS_TO_STOP = 10


@dataclass(frozen=True)
class Options:
    jobs: int
    base_image: str | None = None
    network: bool = False


def engine_for(plan: Plan, sources: Sources, options: Options) -> Engine:
    if plan.setting.engine == "docker":
        return Images(plan, sources, options.base_image, options.network)
    return Current(plan) if plan.setting.engine == "current" else Venv(plan)


def announce(cells: Iterable[PlannedCell], out: Path) -> None:
    """Writes every cell as `not-run`, so that one which never reports cannot go missing."""
    for planned in cells:
        folders.write_column(out, folders.unstarted(planned.cell, NOT_STARTED))


class Runner:
    def __init__(self, plan: Plan, options: Options) -> None:
        self._plan, self._options = plan, options
        self._sources = Sources.of(plan)
        self._engine = engine_for(plan, self._sources, options)
        self._workers: set[Worker] = set()

    def build(self) -> bool:
        """Whether every environment could be made."""
        return all([isinstance(self._build(planned), Environment) for planned in self._plan.cells])  # noqa: C419

    def run(self, out: Path) -> None:
        """When it is interrupted, the workers save what they have and stop before it raises."""
        folders.clear(out)
        announce(self._plan.cells, out)
        groups = defaultdict(list)
        for planned in self._plan.cells:
            groups[self._engine.group(planned)].append(planned)
        started: list[Future[None]] = []
        with (
            tempfile.TemporaryDirectory(prefix="triton-compat-", ignore_cleanup_errors=True) as control,
            ThreadPoolExecutor(self._options.jobs) as pool,
        ):
            lease = Lease(Path(control))
            lease.take()
            try:
                for group in groups.values():
                    if built := self._build_group(group, out):
                        started.append(pool.submit(self._work, built, out, Path(control)))
                for future in started:
                    future.result()
            finally:
                lease.release()
                pool.shutdown(wait=False, cancel_futures=True)
                wait([future for future in started if not future.cancelled()], SECONDS_TO_STOP)
                for worker in list(self._workers):
                    worker.kill()

    def _build(self, planned: PlannedCell) -> Environment | BuildError:
        try:
            return self._engine.build(planned)
        except (BuildError, OSError) as error:
            complain(f"{planned.cell.id}: {excerpt(str(error), MESSAGE_LIMIT)}")
            return BuildError(str(error))

    def _build_group(self, group: list[PlannedCell], out: Path) -> dict[Cell, Environment]:
        built = {}
        for planned in group:
            environment = self._build(planned)
            if isinstance(environment, Environment):
                built[planned.cell] = environment
            else:
                self._abandon(planned.cell, out, f"The environment could not be built. {environment}")
        return built

    def _work(self, built: dict[Cell, Environment], out: Path, control: Path) -> None:
        plan, shared = self._plan, next(iter(built.values()))
        seats = tuple(
            Seat(cell, environment.triton, str(compile_cache.folder(plan, self._sources, environment.triton_key)))
            for cell, environment in built.items()
        )
        job = Job(
            root=str(plan.root),
            out=str(out.resolve()),
            seats=seats,
            suites=plan.suites,
            timeout=plan.matrix.timeout,
            jobs=self._options.jobs,
            control=str(control),
            autotune=plan.matrix.autotune,
            packages=str(shared.packages) if shared.packages else None,
            needs=shared.needs,
        )
        job_file = control / f"{seats[0].cell.id}.job"
        job.save(job_file)
        last_words = self._follow(shared, job, job_file)
        for cell in built:
            self._account_for(cell, out, last_words)

    def _follow(self, environment: Environment, job: Job, job_file: Path) -> str:
        progress(f"Running {', '.join(seat.cell.id for seat in job.seats)}")
        lines: deque[str] = deque(maxlen=20)
        try:
            with self._engine.start(environment, job, job_file) as worker:
                self._workers.add(worker)
                for line in worker.lines():
                    lines.append(excerpt(line.rstrip(), 1000))
                    progress(lines[-1])
                self._workers.discard(worker)
        except (BuildError, OSError) as error:
            complain(str(error))
            lines.append(str(error))
        return "\n".join(lines)

    def _account_for(self, planned: Cell, out: Path, last_words: str) -> None:
        column = runs.read_cell(folders.cell_folder(out, planned))
        reason = f"The worker ended before the cell was done. {last_words}".strip()
        if column.cell.state == "planned":
            self._abandon(planned, out, reason)
        elif column.cell.state == "running":
            folders.write_column(out, Column(replace(column.cell, state="finished", problem=reason), column.results))

    def _abandon(self, cell: Cell, out: Path, reason: str) -> None:
        folders.write_column(out, folders.unstarted(replace(cell, state="finished"), excerpt(reason, MESSAGE_LIMIT)))
