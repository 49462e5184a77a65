"""Reads JUnit XML: the worker's own, and anyone else's."""

import math
import xml.etree.ElementTree as ET
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from junitparser import Error, Failure, JUnitXml, JUnitXmlError, Skipped, SystemErr, SystemOut, TestCase
from pydantic import FiniteFloat, TypeAdapter

from triton_compat.errors import CompatError
from triton_compat.worker.folders import PROPERTY
from triton_compat.worker.results import FAILURES, MESSAGE_LIMIT, OUTPUT_LIMIT, Kernel, Outcome, Result, worst
from triton_compat.worker.text import excerpt, printable

MAX_BYTES = 500_000_000
OUTCOMES = {str(outcome): outcome for outcome in Outcome}
_KERNELS = TypeAdapter(list[tuple[str, int, int, int, tuple[FiniteFloat, ...]]])
_FLAKY = TypeAdapter(tuple[int, int])


@dataclass(frozen=True)
class Report:
    results: tuple[Result, ...]
    interrupted: bool


def read(path: Path, suite: str | None = None) -> Report:
    """`suite` replaces the names in the file."""
    if path.stat().st_size > MAX_BYTES:
        raise CompatError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes for a JUnit file.")
    attempts: dict[tuple[str, str], list[Result]] = defaultdict(list)
    interrupted = False
    try:
        # Always the standard parser: lxml, which junitparser prefers, refuses long output.
        root = ET.parse(path).getroot()
        _adopt_strays(root)
        for testsuite in JUnitXml.fromroot(root):  # type: ignore[arg-type]
            name = suite or printable(testsuite.name or "tests")
            for case in testsuite:
                if case.name:
                    result = _result(name, case)
                    attempts[name, result.test].append(result)
                else:  # what pytest writes for the test that was running at Ctrl-C
                    interrupted = True
    except (SyntaxError, LookupError, ValueError) as error:
        raise CompatError(f"{path} is unreadable: {error}. Was it cut short, or is it not JUnit XML?") from None
    except JUnitXmlError:
        raise CompatError(f"{path} is unreadable: it is XML, but its root is no <testsuites> or <testsuite>.") from None
    except RecursionError:
        raise CompatError(f"{path} is unreadable: its suites are nested hundreds deep.") from None
    # A failure with a teardown error is two elements, and pytest's reruns leave bare ones before the last.
    return Report(tuple(found[0] if len(found) == 1 else worst(found) for found in attempts.values()), interrupted)


def _adopt_strays(root: ET.Element) -> None:
    """junitparser passes over a test outside any suite, and a suite's own failure."""
    if root.tag == "testsuites":
        ET.SubElement(root, "testsuite").extend(root.findall("testcase"))
    for suite in list(root.iter("testsuite")):
        if endings := [child for child in suite if child.tag in ("error", "failure")]:
            ET.SubElement(suite, "testcase", name=suite.get("name") or "tests").extend(endings)


def _result(suite: str, case: TestCase) -> Result:
    element = case._elem
    marks = {
        name.removeprefix(PROPERTY): entry.get("value", "")
        for entry in element.iter("property")
        if (name := entry.get("name", "")).startswith(PROPERTY)
    }
    children = list(case)
    endings = [child for kind in (Error, Failure, Skipped) for child in children if isinstance(child, kind)]
    ending = endings[0] if endings else None
    outcome = OUTCOMES[marks["outcome"]] if "outcome" in marks else _foreign_outcome(element, ending)
    message = (ending.message or ending.text or "").strip() if ending is not None else ""
    printed = [child for child in children if isinstance(child, SystemOut | SystemErr)]
    output = "\n".join(child.text for child in (*endings, *printed) if child.text) if outcome in FAILURES else ""
    if "outcome" not in marks:  # the worker has cut its own to size
        message, output = excerpt(message, MESSAGE_LIMIT), excerpt(output, OUTPUT_LIMIT)
    owner = case.classname or element.get("file")
    return Result(
        suite=suite,
        test=printable(f"{owner}::{case.name}" if owner else case.name or ""),
        outcome=outcome,
        message=message,
        output=output,
        seconds=_seconds(element.get("time", "")),
        launches=int(marks["launches"]) if "launches" in marks else None,
        known=(message or "xfail") if ending is not None and ending.type == "pytest.xfail" else marks.get("known"),
        control=tuple(OUTCOMES[name] for name in marks.get("control", "").split()),
        note=marks.get("note", ""),
        kernels=_kernels(marks["kernels"]) if "kernels" in marks else (),
        flaky=_FLAKY.validate_python(marks["flaky"].split("/")) if "flaky" in marks else None,
    )


@lru_cache(maxsize=4096)
def _kernels(text: str) -> tuple[Kernel, ...]:
    return tuple(Kernel(*fields) for fields in _KERNELS.validate_json(text))


def _foreign_outcome(element: ET.Element, ending: object) -> Outcome:
    for kind, outcome in ((Error, Outcome.ERROR), (Failure, Outcome.WRONG_RESULT), (Skipped, Outcome.SKIPPED)):
        if isinstance(ending, kind):
            return outcome
    # gtest and CTest say it in attributes, which junitparser would take for a pass.
    said = {element.get(attribute, "").lower() for attribute in ("status", "result")}
    if said & {"notrun", "disabled", "skipped", "suppressed"}:
        return Outcome.SKIPPED
    return Outcome.WRONG_RESULT if said & {"fail", "failed", "failure", "error"} else Outcome.PASSED


def _seconds(text: str) -> float:
    """A comma beside a point separates thousands. Alone, it is a decimal comma."""
    try:
        seconds = float(text.replace(",", "" if "." in text else "."))
    except ValueError:
        return 0.0
    return seconds if math.isfinite(seconds) else 0.0
