"""What the experiments support. Where they do not single out one cause, it is undetermined."""

from dataclasses import dataclass
from itertools import groupby

from triton_compat.worker.explain.evidence import RIGHT, Evidence, Experiment, name_of
from triton_compat.worker.results import FAILURES, Cell, Outcome

UNDETERMINED = "undetermined"
BEFORE_ANY_LAUNCH = (Outcome.COMPILE_ERROR, Outcome.OUT_OF_RESOURCES)


@dataclass(frozen=True)
class Conclusion:
    cause: str
    because: str


def history(evidence: Evidence) -> str:
    """Such as: Good on 3.4.0. Bad from 3.5.0 (3.5.0, 3.5.1: wrong-result). Right again on 3.6.0."""
    sentences, was_good, was_bad = [], False, False
    for outcome, members in groupby(evidence.releases, lambda cell: evidence.releases[cell].outcome):
        names = list(map(name_of, members))
        listed = ", ".join(names)
        if outcome in RIGHT:
            again = "Right again" if was_good else "Right"
            sentences.append(f"{again} from {names[0]} ({listed}: {outcome})." if was_bad else f"Good on {listed}.")
            was_good, was_bad = True, False
        elif outcome in FAILURES:
            sentences.append(
                f"Bad from {names[0]} ({listed}: {outcome})." if was_good else f"Bad on {listed} ({outcome})."
            )
            was_bad = True
        else:
            sentences.append(f"Not measured on {listed} ({outcome}).")
    return " ".join(sentences)


def draw(evidence: Evidence) -> Conclusion:
    return _in_the_source(evidence) or _not_repeatable(evidence) or _before_the_gpu(evidence) or _on_the_gpu(evidence)


def _interpreted(evidence: Evidence, cell: Cell | None) -> Outcome | None:
    if cell and cell.mode == "cpu":
        return evidence.releases[cell].outcome
    return next((made.result.outcome for made in evidence.of_kind("interpreter") if made.cell == cell), None)


def _in_the_source(evidence: Evidence) -> Conclusion | None:
    """The interpreter runs the kernel's source, with no compiler."""
    here, there = _interpreted(evidence, evidence.subject), _interpreted(evidence, evidence.nearest_good)
    checked = [made for made in evidence.of_kind("memcheck") if made.result.outcome in (*RIGHT, Outcome.MEMORY_FAULT)]
    faults = [made for made in checked if made.result.outcome is Outcome.MEMORY_FAULT]
    agreement = f" Memcheck finds a fault on {len(faults)} of {len(checked)} releases." if faults else ""
    if here is Outcome.MEMORY_FAULT and there not in RIGHT:
        why = "Its source goes out of bounds in the interpreter, which uses no compiler, so no release is to blame."
        return Conclusion("the kernel", why + agreement)
    if faults and len(faults) == len(checked) > 1 and here not in RIGHT:
        return Conclusion("the kernel", f"No release is to blame.{agreement}")
    if faults and not evidence.bad:
        return Conclusion(UNDETERMINED, f"The test passes, and the interpreter's result is {here}.{agreement}")
    if here in (Outcome.WRONG_RESULT, Outcome.MEMORY_FAULT) and there in RIGHT:
        why = "The interpreter uses no GPU compiler, and it too is wrong on the bad release and right on the good one."
        return Conclusion("Triton's language", f"{why} A `tl` function means something else on the two.")
    if here is Outcome.WRONG_RESULT and not evidence.good:
        return Conclusion("the kernel or its test", "No release is right, and neither is the interpreter.")
    return None


def _not_repeatable(evidence: Evidence) -> Conclusion | None:
    if not evidence.bad:
        if not evidence.good:
            return Conclusion(UNDETERMINED, "Its numbers were not checked on any release.")
        if not any(made.result.outcome in FAILURES for made in evidence.experiments):
            on_cpu = " A CPU cannot show a miscompile: run this on a GPU." * (evidence.subject.mode == "cpu")
            return Conclusion(UNDETERMINED, f"It failed nowhere, beside torch {evidence.subject.torch}.{on_cpu}")
        return Conclusion(UNDETERMINED, "It passed on every release, and then failed in an experiment.")
    steady = all(
        made.failed == (made.tries if made.cell in evidence.bad else 0) for made in evidence.of_kind("baseline")
    )
    if not steady or evidence.releases[evidence.subject].flaky:
        return Conclusion(UNDETERMINED, "The failure comes and goes, as a race does, so a pass proves nothing.")
    return None


def _before_the_gpu(evidence: Evidence) -> Conclusion | None:
    failure = evidence.releases[evidence.subject]
    compiler_died = failure.outcome in (Outcome.CRASHED, Outcome.TIMED_OUT) and "while compiling" in failure.message
    in_the_compiler = failure.outcome in BEFORE_ANY_LAUNCH or compiler_died
    if in_the_compiler and not evidence.good:
        return Conclusion(UNDETERMINED, "No release can build this launch. Start from the compiler's message.")
    if in_the_compiler and not _cures(evidence, "optimiser", "ptxas"):
        return Conclusion("Triton's compiler", "One release builds this launch and another does not, beside one torch.")
    if failure.outcome is Outcome.ERROR and evidence.good:
        return Conclusion("a change in Triton", "The exception depends on the release, and on nothing else tried.")
    if evidence.subject.mode == "cpu":
        return Conclusion(UNDETERMINED, "The other experiments need a GPU.")
    return None


def _on_the_gpu(evidence: Evidence) -> Conclusion:
    unoptimised, others = _cures(evidence, "optimiser"), _cures(evidence, "ptxas")
    if unoptimised and others:
        cured_by = " or ".join(made.name for made in others)
        return Conclusion("ptxas's optimiser", f"The same kernel is right with the optimiser off, and with {cured_by}.")
    if unoptimised or others:
        lead = f"It is right with {(unoptimised or others)[0].name}, which points at ptxas."
        return Conclusion(UNDETERMINED, f"{lead} No second experiment agrees, and other code can also hide a race.")
    if _cures(evidence, "fma") and not _cures(evidence, "shape"):
        return Conclusion("FMA fusion", "Only turning it off helps. It changes rounding, so check the tolerance.")
    cleared = all(any(made.still_fails for made in evidence.of_kind(kind)) for kind in ("optimiser", "ptxas"))
    if evidence.good and cleared and _interpreted(evidence, evidence.subject) is Outcome.INTERPRETED:
        why = "The source is right in the interpreter and on another release, and stays wrong however it is assembled."
        return Conclusion("Triton's compiler", why)
    return Conclusion(UNDETERMINED, "No experiment singles out one cause.")


def _cures(evidence: Evidence, *kinds: str) -> list[Experiment]:
    return [made for made in evidence.experiments if made.kind in kinds and made.cures]
