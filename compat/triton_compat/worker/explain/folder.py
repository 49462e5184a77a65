"""The folder that `explain` writes. It is also a run, of the one test on every release."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from triton_compat.worker.explain.conclusion import Conclusion, history
from triton_compat.worker.explain.evidence import Evidence, Experiment, name_of
from triton_compat.worker.folders import replace_file
from triton_compat.worker.results import SCHEMA, Cell, Outcome
from triton_compat.worker.text import for_log
from triton_compat.worker.verdict import ExitCode

DEFAULT_OUT = Path("compat-explain")
TEXT, RECORD = "explanation.md", "explanation.json"
SCRIPT, INPUTS, EXPECTED, CODE = "repro.py", "inputs.pt", "expected.pt", "code"
STAGES = ("ttir", "ttgir", "llir", "ptx")
ENVIRONMENT = ("triton", "torch", "python", "gpu", "arch", "driver", "ptxas", "wheel_hash")


def clear(out: Path) -> None:
    """Of the last explanation."""
    ours = [out / name for name in (TEXT, SCRIPT, INPUTS, EXPECTED, CODE) if (out / name).exists()]
    if ours and not (out / RECORD).exists():
        raise OSError(f"{out} has {ours[0].name}, but is not an explanation. Choose another --out.")
    for path in ours:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    refuse(out, "The experiments did not finish.", ExitCode.INCOMPLETE)


def refuse(out: Path, reason: str, code: ExitCode) -> None:
    _save(out, reason + "\n", {"exit_status": code})


def write(out: Path, evidence: Evidence, conclusion: Conclusion, differences: list[str]) -> None:
    pair = list(filter(None, (evidence.subject, evidence.nearest_good)))
    outcomes = {result.outcome for result in evidence.releases.values()}
    record = {
        "exit_status": ExitCode.INCOMPLETE if Outcome.NOT_RUN in outcomes else ExitCode.OK,
        "test": evidence.test,
        "cause": conclusion.cause,
        "because": conclusion.because,
        "releases": {name_of(cell): result.outcome for cell, result in evidence.releases.items()},
        "experiments": {made.name: _seen(made) for made in evidence.experiments},
        "script": evidence.script,
        "environment": [{name: getattr(cell, name) for name in ENVIRONMENT} for cell in pair],
    }
    _save(out, "\n".join(_lines(evidence, conclusion, pair, differences)) + "\n", record)


def show(out: Path) -> ExitCode:
    print(for_log(f"\n{(out / TEXT).read_text('utf-8')}"))
    return ExitCode(json.loads((out / RECORD).read_bytes())["exit_status"])


def _save(out: Path, text: str, record: dict[str, Any]) -> None:
    replace_file(out / RECORD, json.dumps({"schema": SCHEMA, **record}, indent=1).encode())
    replace_file(out / TEXT, text.encode())


def _lines(evidence: Evidence, conclusion: Conclusion, pair: list[Cell], differences: list[str]) -> Iterator[str]:
    yield f"# Cause: {conclusion.cause}\n\n{conclusion.because}\n\n{_indented(evidence.test)}\n\n{history(evidence)}\n"
    yield f"## Experiments on {name_of(evidence.subject)}\n"
    width = max(len(made.name) for made in evidence.experiments)
    yield from (f"    {made.name:{width}}  {_seen(made)}" for made in evidence.experiments)
    results = [evidence.releases[evidence.subject], *(made.result for made in evidence.experiments if made.failed)]
    if message := next(filter(None, (result.message for result in results)), None):
        yield f"\n## The failure\n\n{_indented(message)}"
    yield f"\n## For an upstream report\n\n{evidence.script}"
    if differences:
        yield f"From the good release to the bad one: {', '.join(differences[: 2 * len(STAGES)])}"
    yield ""
    for cell in pair:
        yield "    " + ", ".join(f"{name} {value}" for name in ENVIRONMENT[:-1] if (value := getattr(cell, name)))


def _seen(made: Experiment) -> str:
    if made.same_binary:
        return "no test: it gave the same binary"
    outcome, message = made.result.outcome, made.result.message.strip().partition("\n")[0]
    count = f" in {made.failed or made.tries} of {made.tries} tries" * (made.tries > 1)
    return f"{outcome}{count}" + f" ({message[:200]})" * (
        outcome in (Outcome.NOT_RUN, Outcome.COMPILED, Outcome.SKIPPED)
    )


def _indented(text: str) -> str:
    """In Markdown, nothing in an indented block is markup."""
    return "\n".join(f"    {line}" for line in text.strip().splitlines())
