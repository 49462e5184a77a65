"""Tests what races and miscompiles do to verdicts, `check`, `diff`, history, merging and each form of the report."""

import json
from collections import defaultdict
from dataclasses import replace

import pytest

from made_up import column, result, run
from projects import REPOSITORY
from triton_compat.analysis import gate
from triton_compat.core.model import verdicts
from triton_compat.core.model.cells import Known
from triton_compat.core.model.results import Finding, Hunted, Kernel, Outcome, Tuned
from triton_compat.core.resume import review
from triton_compat.report import badge, markdown, since_last_run
from triton_compat.report.answer import Answer
from triton_compat.report.html import page
from triton_compat.runs import history, merging

WRONG = Finding("miscompile", "merge", "ptxas gets 128 splits wrong.\nThe details.")
RACING = Finding("race", "count", "Two programs store to one address.\nThe details.")
HUNT = Hunted(launches=2, neighbours=5, dropped=1)
PLAIN = result("a")
SOUND = result("a", hunted=HUNT)
MISCOMPILED = result("a", hunted=HUNT, findings=(WRONG,))
RACY = result("a", findings=(RACING,))
EXTENT = "The hunt checked 4 launches and 10 neighbouring builds in 2 of 2 results, and left out 2 more"


def answer_of(*columns):
    return Answer([verdicts.marked(one) for one in merging.merge(columns)])


def known(*outcome):
    return (Known(("*::a",), "Reported", outcome=outcome),)


def test_a_race_is_a_warning_that_only_strict_fails_on(cli, tmp_path, monkeypatch):
    other = result("b", findings=(replace(RACING, message="Two programs store to one address.\nOther details."),))
    control = result("c", "wrong-result", control=(Outcome.WRONG_RESULT,), findings=(replace(RACING, kernel="own"),))
    columns = [column(release, RACY, other, control) for release in ("3.4.0", "3.5.0")]
    warning = "Race on 3.4.0, 3.5.0: test_file.py::a, test_file.py::b. count: Two programs store to one address."
    answer = answer_of(*columns)
    assert answer.warnings == [warning]
    assert warning in markdown.render(answer)
    assert "count: Two programs store to one address.</a>" in page.render(answer)
    run(tmp_path / "run", *columns)
    assert [cli("check", "run", *flags).code for flags in ([], ["--strict"])] == [0, 1]
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    assert f"::warning title=triton-compat::{warning}" in cli("report", "run").out


def test_a_miscompile_acts_as_a_failure_of_its_own_kernel():
    kernels = (Kernel("merge", 1, 0, 0), Kernel("other", 1, 0, 0))
    good, bad = replace(SOUND, kernels=kernels), replace(MISCOMPILED, kernels=kernels)
    answer = answer_of(column("3.4.0", good), column("3.5.0", bad), column("3.5.1", bad), column("3.6.0", good))
    assert verdicts.exit_code(answer.columns) == 1
    assert "!=3.5.0,!=3.5.1" in answer.overall.specifier
    assert badge.GREEN not in badge.render(answer)
    (cause,) = answer.causes
    assert (cause.outcome, cause.summary) == ("miscompile", "merge: ptxas gets 128 splits wrong.")
    assert cause.releases() == "3.5.0, 3.5.1"
    judgement = gate.judge(answer.columns, (), ">=3.4", strict=False)
    assert judgement.exit_code == 1
    assert {kernel.name: kernel.standings["3.5.0"] for kernel in judgement.kernels} == {
        "suite: merge": "fails",
        "suite: other": "works",
    }


@pytest.mark.parametrize(
    ("outcome", "one", "code", "is_stale"),
    [
        (["miscompile"], MISCOMPILED, 0, False),
        ([], MISCOMPILED, 0, False),
        ([Outcome.WRONG_RESULT], MISCOMPILED, 1, True),
        (["miscompile"], replace(MISCOMPILED, outcome=Outcome.WRONG_RESULT), 1, False),
        ([Outcome.WRONG_RESULT], replace(MISCOMPILED, outcome=Outcome.WRONG_RESULT), 1, False),
        (["miscompile"], PLAIN, 0, False),
        (["miscompile"], result("a", hunted=Hunted(0, 0, 3)), 0, False),
        (["miscompile"], SOUND, 0, True),
        ([], PLAIN, 0, True),
    ],
)
def test_known_covers_a_miscompile(outcome, one, code, is_stale):
    answer = answer_of(column("3.5.0", one, known=known(*outcome)))
    assert verdicts.exit_code(answer.columns) == code
    assert any(warning.startswith("Stale") for warning in answer.warnings) == is_stale
    assert (answer.overall.standings["3.5.0"] == "fails") == bool(one.findings)


@pytest.mark.parametrize(
    ("one", "checks", "status"),
    [
        (MISCOMPILED, ("hunt",), "caught"),
        (SOUND, ("hunt",), "missed"),
        (PLAIN, ("hunt",), "missed"),
        (RACY, ("hunt",), "missed"),
        (PLAIN, (), "not-checked"),
        (result("a", "skipped"), ("hunt",), "not-checked"),
    ],
)
def test_a_control_that_only_the_hunt_can_catch(cli, tmp_path, one, checks, status):
    run(
        tmp_path / "run",
        column("3.5.0", replace(one, control=("miscompile",)), replace(SOUND, test="b"), checks=checks),
    )
    cli("report", "run", "--out=out")
    matrix = json.loads((tmp_path / "out/matrix.json").read_text())
    assert matrix["results"][0]["control"] == status
    assert matrix["suites"][0]["releases"] == {"3.5.0": "works"}
    assert cli("check", "run", "--strict").code == (status == "missed")


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        (SOUND, MISCOMPILED, 1, "Broke: 1\n  miscompile on 3.5.0: merge"),
        (PLAIN, MISCOMPILED, 1, "New: 1\n  miscompile"),
        (result("b"), MISCOMPILED, 1, "New: 1\n  miscompile"),
        (MISCOMPILED, replace(MISCOMPILED, findings=(replace(WRONG, message="Other words."),)), 0, "No outcome"),
        (MISCOMPILED, replace(MISCOMPILED, findings=(WRONG, replace(WRONG, kernel="more"))), 1, "more: ptxas"),
        (MISCOMPILED, SOUND, 0, "Fixed: 1\n  miscompile"),
        (MISCOMPILED, PLAIN, 3, "may still stand"),
        (replace(MISCOMPILED, outcome=Outcome.WRONG_RESULT), MISCOMPILED, 0, "Changed: 1"),
        (PLAIN, RACY, 0, "New: 1\n  race on 3.5.0: count"),
        (RACY, PLAIN, 0, "may still stand"),
        (replace(MISCOMPILED, control=("miscompile",)), replace(SOUND, control=("miscompile",)), 1, "caught to missed"),
    ],
)
def test_diff(cli, tmp_path, old, new, code, words):
    run(tmp_path / "old", column("3.5.0", old))
    run(tmp_path / "new", column("3.5.0", new))
    done = cli("diff", "old", "new")
    assert done.code == code
    assert words in done.out


def test_history_remembers_a_miscompile_past_a_run_with_no_hunt(tmp_path):
    seen = []
    for day, one in enumerate([SOUND, MISCOMPILED, MISCOMPILED, PLAIN, SOUND], start=1):
        columns = [column("3.5.0", one, started=f"2026-01-0{day}")]
        past = history.record(tmp_path, columns)
        news = since_last_run.news(Answer(columns, past))
        seen.append(news.in_words() if news else "")
    assert seen == ["", "1 broke", "", "1 changed", "1 fixed"]
    assert [one.unexpected for one in past.runs] == [0, 1, 1, 0, 0]


@pytest.mark.parametrize("newer", [PLAIN, SOUND, RACY, result("a", "not-run"), result("a", "error")])
def test_merging_keeps_every_finding(newer):
    columns = [column("3.5.0", MISCOMPILED, started="1", checks=("hunt",)), column("3.5.0", newer, started="2")]
    merged = merging.merge(columns)
    assert set(merged[0].results[0].findings) == {WRONG, *newer.findings}
    assert merging.merge(columns[::-1]) == merged
    assert merging.merge([*columns, *merged])[0].results == merged[0].results


def test_a_control_in_a_part_that_was_not_hunted_is_not_missed():
    control = result("b", control=("miscompile",))
    answer = answer_of(column("3.5.0", control, started="1"), column("3.5.0", SOUND, started="2", checks=("hunt",)))
    assert answer.controls() == "1 not checked"
    assert "in 1 of 1 result" in answer.hunt


def test_a_finding_that_is_out_of_date_stays_until_its_test_runs_again():
    kept = review.out_of_date(MISCOMPILED)
    assert (kept.outcome, kept.findings, kept.hunted) == ("not-run", (WRONG,), None)


def with_a_script(folder, name, script="cells/triton-3.5.0-gpu/findings/merge/repro.py", **fields):
    finding = replace(WRONG, message=name, script=script)
    run(folder, column("3.5.0", result(name, findings=(finding,)), **fields))
    files = folder / "cells/triton-3.5.0-gpu/findings/merge"
    files.mkdir(parents=True)
    for file in ("repro.py", "tensors.pt"):
        (files / file).write_text(name)


def test_scripts_travel_with_their_cells_even_if_their_names_clash(cli, tmp_path):
    with_a_script(tmp_path / "runs/1", "a")
    with_a_script(tmp_path / "runs/2", "b")
    with_a_script(tmp_path / "runs/3", "c", arch="sm_100")
    for sources in (["runs"], [], ["runs", "out"]):
        assert cli("report", *sources, "--out=out").code == 0
        found = json.loads((tmp_path / "out/matrix.json").read_text())["findings"]
        assert len(found) == 3
        for finding in found:
            script = tmp_path / "out" / finding["script"]
            assert finding["script"].startswith(f"cells/{finding['cell']}/findings/")
            assert script.read_text() == script.with_name("tensors.pt").read_text() == finding["message"]
    run(tmp_path / "sound", column("3.5.0", SOUND))
    assert cli("report", "sound", "--out=out").code == 0
    assert not list((tmp_path / "out").rglob("*findings*"))


@pytest.mark.parametrize("script", ["cells/x/findings/lost.py", "cells/x/findings/../cell.json", "elsewhere.py"])
def test_a_script_that_is_not_in_its_cell_is_dropped_and_its_finding_stays(cli, tmp_path, script):
    with_a_script(tmp_path / "run", "a", script)
    cli("report", "run", "--out=out")
    (finding,) = json.loads((tmp_path / "out/matrix.json").read_text())["findings"]
    assert finding["script"] is None


def test_every_form_tells_of_the_hunt_and_its_findings(cli, tmp_path):
    run(tmp_path / "run", column("3.4.0", replace(SOUND, ir="ttgir")), column("3.5.0", MISCOMPILED))
    (tmp_path / "m.yaml").write_text(
        "triton: 3.5.0\nsuites: {suite: .}\nknown: {tests: '*', reason: Reported, outcome: miscompile}"
    )
    texts = [cli("report", "run", "--out=out", "-c", "m.yaml").out, cli("check", "out").out]
    texts += [(tmp_path / "out" / name).read_text() for name in ("index.html", "summary.md")]
    for text in texts:
        assert EXTENT in " ".join(text.split())
        assert "merge: Reported" in text
    matrix = json.loads((tmp_path / "out/matrix.json").read_text())
    assert matrix["results"][0]["ir"] == "ttgir"
    assert matrix["results"][1]["outcome"] == "passed"
    assert matrix["results"][1]["hunted"] == {"launches": 2, "neighbours": 5, "dropped": 1}
    place = {"cell": "triton-3.5.0-gpu", "suite": "suite", "test": "test_file.py::a", "kernel": "merge"}
    what = {"kind": "miscompile", "message": WRONG.message, "known": "Reported", "script": None}
    assert matrix["findings"] == [place | what]
    assert not answer_of(column("3.4.0", PLAIN)).hunt


def test_the_stored_hunt_shows_its_findings_and_catches_its_control(cli, tmp_path):
    assert cli("report", REPOSITORY / "docs/gpu-run", "--out", tmp_path / "hunt").code == 0
    findings = json.loads((tmp_path / "hunt/matrix.json").read_text())["findings"]
    with_a_script = defaultdict(list)
    for finding in findings:
        if finding["script"]:
            with_a_script[finding["kernel"]].append(finding["cell"].split("-")[1])
    assert len(with_a_script.pop("add_partial_sums")) == 13
    assert with_a_script == {"_merge": ["3.5.0", "3.5.1", "3.6.0"], "_project_and_rotate": ["3.7.1", "3.8.0", "3.9.0"]}


def test_a_hunt_that_checked_no_launch_is_incomplete(cli, tmp_path):
    run(tmp_path / "run", column("3.5.0", replace(PLAIN, hunted=Hunted(0, 0, 3)), checks=("hunt",)))
    done = cli("check", "run", "--strict")
    assert (done.code, "could check no launch" in done.out) == (3, True)


@pytest.mark.parametrize(("mode", "outcome", "code"), [("gpu", "passed", 3), ("cpu", "interpreted", 0)])
def test_strict_wants_every_configuration_only_of_a_gpu(cli, tmp_path, mode, outcome, code):
    run(tmp_path / "run", column("3.5.0", result("a", outcome, tuned=(Tuned("fill", 3, 1),)), mode=mode))
    assert (cli("check", "run").code, cli("check", "run", "--strict").code) == (0, code)


def test_a_known_failure_hides_no_other_when_runs_are_merged(cli, tmp_path):
    known = (Known(("*",), "It does not compile.", outcome=(Outcome.COMPILE_ERROR,)),)
    for outcome in ("compile-error", "wrong-result"):
        run(tmp_path / "runs" / outcome, column("3.5.0", result("a", outcome), known=known))
    assert cli("check", "runs").code == 1
