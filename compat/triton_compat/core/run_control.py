"""The steps that the host and a bundle both take around a run: announce or resume it, lease it, close and judge it."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

from triton_compat.core.choosing import groups, narrowing, sharding
from triton_compat.core.model import owed, verdicts
from triton_compat.core.model.cells import SAMPLE, Cell, Column, Policy, Sibling, Status, without_results
from triton_compat.core.model.jobs import SharedRun, default_processes
from triton_compat.core.model.results import MESSAGE_LIMIT, WHOLE_SUITE, Reason
from triton_compat.core.model.verdicts import ExitCode
from triton_compat.core.resume import recording, review
from triton_compat.core.resume.project import Project, Setting
from triton_compat.core.resume.review import Earlier
from triton_compat.core.safe_text import counted, excerpt, first_few
from triton_compat.core.store import previous_run, run_folder
from triton_compat.core.system.locks import Lease

NOT_STARTED = "The cell never started, or its results did not arrive."
MOST_CHANGES = 5
MOST_FILES = 3


class Run:
    """A run's folder from start to end: `announce` or `resume`, `take_up` each cell, `close`, and `judge`."""

    def __init__(self, out: Path, planned: dict[Cell, Policy], say: Callable[[str], None]) -> None:
        self.out = out
        self._planned, self._say = planned, say
        self._began = datetime.now(timezone.utc).isoformat(timespec="seconds")
        self._roster = tuple(map(Sibling.of, planned))
        self._earlier: dict[str, Column] = {}
        self._added_to: dict[str, Column] = {}
        """The earlier cells that had more than this run asks of them."""
        self._as_asked: list[Column] = []
        self._keeps_a_failure = False

    def announce(self) -> None:
        """Replaces the run in the folder. Each cell is written as `not-run`, so that none can go missing."""
        previous_run.set_aside(self.out)
        if measured := run_folder.count_started(self.out):
            self._say(f"Replacing the run in {self.out}, which has results of {counted(measured, 'cell')}")
        run_folder.clear(self.out)
        for cell in self._planned:
            run_folder.write_column(self.out, self._placeholder(cell))

    def resume(self, project: Project) -> None:
        """Joins this run to the one in the folder. A cell that it asks about is unfinished until it is taken up."""
        previous_run.set_aside(self.out)
        self._earlier = {column.cell.id: column for column in run_folder.readable_columns(self.out)}
        stored = [column for column in self._earlier.values() if column.cell.mode != "imported"]
        siblings = [sibling for column in stored for sibling in (*column.policy.roster, Sibling.of(column.cell))]
        self._roster = tuple({sibling.id: sibling for sibling in (*siblings, *self._roster)}.values())

        run_folder.clear_report(self.out)
        for cell in self._planned:
            if earlier := self._earlier.get(cell.id):
                status = replace(earlier.status, state="running", planned=self._began)
                run_folder.write_record(self.out, replace(earlier, status=status))
            else:
                run_folder.write_column(self.out, self._placeholder(cell))
        asked = {cell.id for cell in self._planned}
        for column in (review.of_an_unasked_cell(column, project) for column in stored if column.cell.id not in asked):
            if column.status.reason is Reason.OUT_OF_DATE:
                self._say(f"{column.cell.id} is kept, but is out of date")
            run_folder.write_record(self.out, replace(column, policy=self._with_roster(column.policy)))

    def take_up(self, cell: Cell, now: Setting) -> Earlier | None:
        """Returns what a cell's worker takes over from the earlier run, or None if no work is left for it."""
        column, policy = self._earlier.get(cell.id), self.policy(cell)
        if column is None:
            return Earlier()
        earlier = review.of_a_cell(column, cell, now, policy.suites_left_out)
        if not earlier.is_replaced or any(result.suite not in cell.suites for result in earlier.results):
            self._added_to[cell.id] = replace(column, results=earlier.results)
        for change, results in list(earlier.changes.items())[:MOST_CHANGES]:
            files = first_few(list(groups.files_of(result.test for result in results)), MOST_FILES)
            self._say(f"{cell.id} cannot keep {counted(len(results), 'result')} of {files}: {change}")
        for check, count in review.findings_not_sought(earlier, cell).items():
            self._say(
                f"{cell.id} drops {counted(count, 'finding')} whose tests run again. To look again, add --{check}"
            )
        status = Status("running", planned=self._began)
        if earlier.answers:
            others = _left_to_others(column, cell, policy)
            status = replace(column.status, planned=self._began, left_to_others=others, problem=None, reason=None)
        # Results that no longer hold are marked at once, in case the worker never reports.
        measured = recording.with_shares(earlier.measured, earlier.results, now)
        run_folder.write_column(self.out, Column(cell, earlier.results, policy, measured, status))
        return None if earlier.answers else earlier

    def close(self) -> None:
        """Makes each cell describe all that it holds, and notes its gaps. It is for an interrupted run too."""
        asked = {cell.id: cell for cell in self._planned}
        stored = list(run_folder.readable_columns(self.out, with_inputs=False))
        shown = verdicts.all_marked([sharding.own_part(column) for column in stored])
        self._keeps_a_failure = verdicts.exit_code(shown) is ExitCode.FAILED
        self._as_asked = [_narrowed_to(asked[column.cell.id], column) for column in shown if column.cell.id in asked]
        described = [_widened(column, self._added_to.get(column.cell.id)) for column in stored]
        for before, after in zip(stored, owed.with_gaps_noted(described), strict=True):
            if after != before:
                run_folder.write_record(self.out, after)

    def give_way_if_empty(self, project: Callable[[], Project]) -> bool:
        """Once it is closed, a run with no result replaces nothing. Returns whether the previous one is back."""
        if not previous_run.restore_unless_replaced(self.out):
            return False
        self._say(f"No test ran, so the run that was in {self.out} stays")
        now = project()
        for stored in run_folder.readable_columns(self.out):
            if (column := review.of_an_unasked_cell(stored, now)) != stored:
                run_folder.write_record(self.out, column)
                run_folder.clear_report(self.out)
        return True

    def judge(self) -> ExitCode:
        """Returns the exit code for what this run was asked. A sample stands for all the tests, the kept ones too."""
        code = verdicts.exit_code(self._as_asked)
        if self._keeps_a_failure and any(SAMPLE in cell.checks for cell in self._planned):
            return ExitCode.FAILED
        if self._keeps_a_failure and code is not ExitCode.FAILED:
            self._say("The report's failures are kept from an earlier run. Nothing that this run was asked has failed")
        unmatched = self._unmatched_names()
        for name in unmatched:
            self._say(f"Nothing matches --test {name}")
        is_short = unmatched or len(self._as_asked) < len(self._planned)
        return ExitCode.INCOMPLETE if is_short and code is ExitCode.OK else code

    @property
    def columns_as_asked(self) -> list[Column]:
        """Once it is closed, the cells that it was asked about, with only the results that it was asked for."""
        return self._as_asked

    def policy(self, cell: Cell) -> Policy:
        """Returns what a cell is judged by, with the roster of this run."""
        return self._with_roster(sharding.balanced(self._planned[cell], self._earlier.get(cell.id)))

    def _with_roster(self, policy: Policy) -> Policy:
        members = {sibling.id for sibling in self._roster}
        left_out = tuple(name for name in policy.cells_left_out if name not in members)
        return replace(policy, roster=self._roster, cells_left_out=left_out)

    def _placeholder(self, cell: Cell) -> Column:
        column = Column(cell, (), self.policy(cell), status=Status(planned=self._began))
        return without_results(column, NOT_STARTED)

    def _unmatched_names(self) -> list[str]:
        """Returns the names in --test that no cell has a test for, unless a suite that did not run may have one."""
        tests = [result.test for column in self._as_asked for result in column.results]
        if WHOLE_SUITE in tests or any(column.status.problem for column in self._as_asked):
            return []
        names = dict.fromkeys(name for cell in self._planned for name in cell.tests)
        return [name for name in names if not verdicts.asked_for(tests, [name])]


def _left_to_others(column: Column, cell: Cell, policy: Policy) -> tuple[tuple[str, str], ...]:
    """Returns each suite and file that belongs to another shard, as a worker would have split them."""
    left = []
    for turn, suite in enumerate(cell.suites):
        tests = [result.test for result in column.results if result.suite == suite and result.test.is_a_test]
        left += [(suite, file) for file in sharding.files_of_others(tests, policy, turn)]
    return tuple(sorted(left))


def _narrowed_to(cell: Cell, column: Column) -> Column:
    """Returns the column with only the results that this cell was asked for."""
    current = [one for one in column.results if one.suite in cell.suites and one.reason is not Reason.OUT_OF_DATE]
    # If pytest collected no test, its arguments matched none of those that were kept.
    asked = set(verdicts.asked_for([result.test for result in current], cell.tests) if column.status.collected else ())
    results = [result for result in current if result.test in asked or not result.test.is_a_test]
    return replace(column, cell=cell, results=tuple(results))


def _widened(column: Column, earlier: Column | None) -> Column:
    """Makes a resumed column describe all that it holds, as a merge of the two would."""
    if earlier is None:
        return column
    cell, addopts = narrowing.joined([earlier, column])
    present = {*column.cell.suites, *(result.suite for result in column.results)}
    suites = tuple(suite for suite in dict.fromkeys(earlier.cell.suites + column.cell.suites) if suite in present)
    left_out = tuple(suite for suite in column.policy.suites_left_out if suite not in suites)
    return replace(
        column,
        cell=replace(cell, suites=suites),
        policy=replace(column.policy, suites_left_out=left_out),
        measured=replace(column.measured, addopts=addopts),
        status=replace(column.status, collected=sum(result.test != WHOLE_SUITE for result in column.results)),
    )


@contextmanager
def leased(out: Path, jobs: int | None, cells: int) -> Iterator[tuple[SharedRun, Lease]]:
    """Opens a run for workers. They stop when the lease is released, which at the latest is when this process dies."""
    with tempfile.TemporaryDirectory(prefix="triton-compat-", ignore_cleanup_errors=True) as control:
        lease = Lease(Path(control))
        lease.take()
        try:
            yield SharedRun(str(out.resolve()), control, jobs or default_processes(), cells, splits=jobs != 1), lease
        finally:
            lease.close()


def close_unfinished(out: Path, cells: Sequence[Cell], reason: str) -> None:
    """Records why these cells got no further, except for those that their worker finished."""
    reason = excerpt(reason, MESSAGE_LIMIT)
    for cell in cells:
        folder = run_folder.cell_folder(out, cell)
        if run_folder.state_of(folder / run_folder.RECORD) == "finished":
            continue
        column = run_folder.read_column(folder)
        if column.status.state == "planned":
            column = without_results(column, reason)
        status = replace(column.status, state="finished", problem=reason, reason=None)
        run_folder.write_column(out, replace(column, status=status))
