"""GPU-host seconds for a bundle's tests: plain pytest, release after release, against the bundle itself.

Run it on the GPU host, with the Python that the bundle would take: python gpu_time.py BUNDLE
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import xml.etree.ElementTree as ET
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from triton_compat.worker.job import Job, Seat


@dataclass(frozen=True)
class Run:
    seconds: float
    outcomes: dict[tuple[str, str, str], str]
    hits: int
    misses: int


def seconds_of(*command: str | Path, cwd: str | None = None, **variables: str) -> float:
    began = time.monotonic()
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode > 1:  # 1 is a failed test, and below 0 a release that aborts
        sys.exit(f"{command} ended with status {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return time.monotonic() - began


def plain_pytest(job: "Job", seat: "Seat", cache: Path) -> float:
    path = os.pathsep.join(filter(None, (seat.triton, job.packages, str(Path(__file__).parent.resolve()))))
    tuning = ["-p", "first_configuration"] * (job.autotune == "first")
    return sum(
        seconds_of(
            *(sys.executable, "-m", "pytest", *tuning, *suite.select, *seat.cell.pytest_args, *suite.paths),
            cwd=job.root,
            **suite.env | {"PYTHONPATH": path, "TRITON_CACHE_DIR": str(cache)},
        )
        for suite in job.suites
    )


def bundled(bundle: Path, work: Path, *options: str) -> Run:
    out = work / "run"
    seconds = seconds_of(sys.executable, bundle, "--cache", work, "--out", out, *options)
    outcomes, caches = {}, []
    for cell in out.glob("cells/*"):
        caches.append(json.loads((cell / "cell.json").read_text())["cache"] or (0, 0))
        for case in ET.parse(cell / "junit.xml").iter("testcase"):
            outcome = next(case.iterfind("*/property[@name='triton-compat.outcome']")).attrib["value"]
            outcomes[cell.name, case.attrib["classname"], case.attrib["name"]] = outcome
    return Run(seconds, outcomes, sum(hits for hits, _ in caches), sum(misses for _, misses in caches))


def drop_compile_caches(job: "Job") -> None:
    for seat in job.seats:
        shutil.rmtree(seat.compile_cache, ignore_errors=True)


def show(name: str, seconds: float, remark: str = "") -> None:
    print(f"{name:52}{seconds:8.1f} s  {remark}", flush=True)


def measure(bundle: Path, work: Path, sample: int | None) -> None:
    sys.path.insert(0, str(bundle))
    from triton_compat.worker.unpacking import Manifest, unpacked

    manifest = Manifest.load(bundle)
    show("Compiling ahead, on the CPU that made the bundle", manifest.compile_seconds)
    began = time.monotonic()
    job = unpacked(manifest, bundle, work)
    show("Unpacking, once for each host", time.monotonic() - began)
    # Whichever side ran first would pay for reading the packages from disk, so this run is compared with nothing.
    show("A first run, which fills the disk's cache", bundled(bundle, work, "--no-confirm").seconds)

    drop_compile_caches(job)
    unpacked(manifest, bundle, work)
    ahead = bundled(bundle, work, "--no-confirm")
    show("triton-compat, compiled ahead", ahead.seconds, f"{ahead.hits} hits, {ahead.misses} misses")
    print(", ".join(f"{count} {outcome}" for outcome, count in Counter(ahead.outcomes.values()).most_common()))
    drop_compile_caches(job)
    for seat in job.seats:
        Path(seat.compile_cache).mkdir(parents=True)  # or the bundle would unpack it again
    cold = bundled(bundle, work, "--no-confirm")
    show("triton-compat, cold", cold.seconds, f"{cold.hits} hits, {cold.misses} misses")
    if differing := sorted(ahead.outcomes.items() ^ cold.outcomes.items()):
        sys.exit(f"Compiling ahead changed outcomes: {differing}")

    seats = job.seats[-sample:] if sample else job.seats
    each = [plain_pytest(job, seat, work / seat.cell.id) for seat in seats]
    spread = f"{min(each):.1f} to {max(each):.1f} s each"
    show(f"Plain pytest, cold, on {len(each)} of {len(job.seats)} releases", sum(each), spread)
    newest = seats[-1]
    alone = bundled(bundle, work, "--no-confirm", "--triton", newest.cell.triton)
    show(f"{newest.cell.triton} alone and warm: triton-compat", alone.seconds)
    show(f"{newest.cell.triton} alone and warm: plain pytest", plain_pytest(job, newest, work / newest.cell.id))

    print(f"{len(ahead.outcomes):,} results on {len(job.seats)} releases, the same cold and compiled ahead.")
    print(f"Compiled ahead, they take {ahead.seconds / (sum(each) / len(each)):.2f} of plain pytest's mean for one.")
    if len(seats) == len(job.seats):
        print(f"The baseline is {sum(each) / ahead.seconds:.1f} times that, and {sum(each) / cold.seconds:.1f} cold.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--sample", type=int, metavar="N", help="run plain pytest on the newest N releases only")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(arguments.bundle.resolve(), Path(folder), arguments.sample)
