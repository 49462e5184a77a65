"""Finds the launch that shows the fault alone, and how its code differs between the good and the bad release."""

import difflib
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from triton_compat.worker.explain.evidence import Evidence, name_of
from triton_compat.worker.explain.experiments import Laboratory
from triton_compat.worker.explain.folder import CODE, EXPECTED, INPUTS, SCRIPT, STAGES
from triton_compat.worker.process import COMPILE_LIMIT
from triton_compat.worker.results import FAILURES, Cell

# Source locations and debug sections, which differ on every line and mean nothing.
_NOISE = re.compile(
    r" ?loc\(.*\)|^#loc.*\n|, !dbg !\d+|^!\d+ = .*\n|^\s*\.(loc|file)\b.*\n|^\s*\.section\s+\.debug(?s:.*)",
    re.MULTILINE,
)


def make(laboratory: Laboratory, evidence: Evidence, out: Path) -> str:
    """Copies a script into `out`, and says what it was seen to do."""
    bad, good = evidence.subject, evidence.nearest_good
    results = [*evidence.releases.values(), *(made.result for made in evidence.experiments)]
    complaints = "\n".join(result.message for result in results if result.outcome in FAILURES)
    launches = laboratory.launches(good or bad)
    if not launches or not any(result.outcome in FAILURES for result in results):
        return "There is no script, since no launch failed."
    written = [launch for launch in launches if (launch / SCRIPT).exists()]
    if not written:
        reason = next((file.read_text() for file in launches[-1].glob("unwritable")), "saving its tensors failed")
        return f"There is no script, since {reason}."
    if good and bad.mode == "gpu":
        with ThreadPoolExecutor(laboratory.job.jobs) as pool:
            runs = [[pool.submit(_passes, laboratory, launch, cell) for cell in (bad, good)] for launch in written]
        for launch, (on_bad, on_good) in zip(written, runs, strict=True):
            if on_good.result() and not on_bad.result():
                _copy(launch, out, SCRIPT, INPUTS, EXPECTED)
                seen = f"it fails on {name_of(bad)} and passes on {name_of(good)}"
                return f"{SCRIPT} is launch {launch.name}. It was run alone: {seen}."
    named = next((launch for launch in written if launch.name.partition("-")[2] in complaints), written[-1])
    _copy(named, out, SCRIPT, INPUTS, *[EXPECTED] * bool(good))
    if good and bad.mode == "gpu":
        return f"No launch shows the fault alone. {SCRIPT} is launch {named.name}, as a start."
    advice = "It has no good release to compare with. To see a bad access, run it under compute-sanitizer."
    return f"{SCRIPT} is launch {named.name}, and was not run. {advice * (not good)}".strip()


def differences(laboratory: Laboratory, evidence: Evidence, out: Path) -> list[str]:
    """Writes each kernel's code on both releases, with the differences. Returns the names of those."""
    cells = list(filter(None, (evidence.nearest_good, evidence.subject)))
    codes: dict[str, dict[Cell, str]] = {}
    for cell in cells:
        for launch in laboratory.launches(cell):
            for file in (file for stage in STAGES for file in launch.glob(f"kernel.{stage}")):
                codes.setdefault(launch.name + file.suffix, {})[cell] = _NOISE.sub("", file.read_text())
    written, seen = [], set()
    for name, code in codes.items():
        if (texts := tuple(code.values())) in seen:
            continue
        seen.add(texts)
        (out / CODE).mkdir(exist_ok=True)
        files = [f"{cell.id}-{name}" for cell in code]
        for file_name, text in zip(files, texts, strict=True):
            (out / CODE / file_name).write_text(text)
        if len(texts) == 2 and texts[0] != texts[1]:
            lines = difflib.unified_diff(texts[0].splitlines(True), texts[1].splitlines(True), files[0], files[1])
            (out / CODE / f"{name}.diff").write_text("".join(lines))
            written.append(f"{CODE}/{name}.diff")
    return written


def _passes(laboratory: Laboratory, launch: Path, cell: Cell) -> bool:
    """In a Python that has nothing of ours."""
    settings = {"PYTHONPATH": laboratory.triton(cell), "TRITON_CACHE_DIR": str(launch / f"{cell.id}.cache")}
    command = [sys.executable, str(launch / SCRIPT)]
    try:
        return (
            subprocess.run(command, env=os.environ | settings, capture_output=True, timeout=COMPILE_LIMIT).returncode
            == 0
        )
    except subprocess.TimeoutExpired:
        return False


def _copy(launch: Path, out: Path, *names: str) -> None:
    for name in names:
        if (launch / name).exists():
            shutil.copy(launch / name, out)
