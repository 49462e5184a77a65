"""How often `--time` flags one release against itself, and how often it flags a fifth more work.

Run it on a GPU, with a Python that has torch, Triton and pytest: PYTHONPATH=compat python benchmarks/timing_noise.py
"""

import tempfile
from importlib import metadata
from itertools import pairwise
from pathlib import Path
from statistics import median

from triton_compat.analysis.trends import slower
from triton_compat.worker.job import Job, Seat, Suite, default_jobs
from triton_compat.worker.locks import Lease
from triton_compat.worker.results import Cell
from triton_compat.worker.supervisor import Supervisor

COMPARISONS = 20


def rounds_in_each_cell(work: str) -> list[dict[str, tuple[float, ...]]]:
    triton = metadata.distribution("triton")
    cells = (Cell(f"cell-{number}", triton.version, "gpu", checks=("time",)) for number in range(COMPARISONS + 1))
    seats = tuple(Seat(cell, str(triton.locate_file("")), f"{work}/cache") for cell in cells)
    job = Job(
        str(Path(__file__).parent.resolve()), work, seats, (Suite("work", ("timing",)),), 60, default_jobs(), work
    )
    Lease(Path(work)).take()
    return [
        {result.test.partition("::")[2]: result.kernels[0].microseconds for result in column.results}
        for column in Supervisor(job).run()
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measured = rounds_in_each_cell(folder)
    for test in ("test_bound_by_memory", "test_bound_by_arithmetic"):
        for work in (100, 120):
            pairs = [(old[f"{test}[100]"], new[f"{test}[{work}]"]) for old, new in pairwise(measured)]
            before, after = (median(map(median, side)) for side in zip(*pairs, strict=True))
            flagged = sum(slower(*pair) for pair in pairs)
            print(f"{test}, {work}% of the work: {before:.1f} to {after:.1f} µs, flagged {flagged} of {len(pairs)}")
