"""Tests of the files that `report` writes, of history, and of what GitHub is sent."""

import json
import shutil
import xml.etree.ElementTree as ET

import jsonschema
import pytest

from made_up import column, placeholder, result, run
from projects import REPOSITORY
from triton_compat.core.model.cells import Known
from triton_compat.core.store import junit_xml
from triton_compat.report import github
from triton_compat.report.badge import GREEN
from triton_compat.runs import history

FROZEN = REPOSITORY / "tests/frozen"


def matrix_in(folder):
    return json.loads((folder / "compat-report/matrix.json").read_text())


def test_the_stored_gpu_run_renders_and_fits_the_schema(cli, tmp_path):
    done = cli("report", REPOSITORY / "docs/gpu-run")
    assert done.code == 0
    assert 'Every suite works on "triton>=3.0.0,<=3.7.0,!=3.3.0,!=3.3.1,!=3.5.0,!=3.5.1,!=3.6.0"' in done.out
    schema = json.loads((tmp_path / "compat-report/matrix.schema.json").read_text())
    jsonschema.validate(matrix_in(tmp_path), schema)


def test_the_shipped_known_entries_explain_every_failure_of_the_stored_run(cli, tmp_path):
    done = cli("report", REPOSITORY / "docs/gpu-run", "-c", REPOSITORY / "matrix.yaml")
    assert "Stale" not in done.out
    assert {result["control"] for result in matrix_in(tmp_path)["results"] if "control" in result} == {"caught"}
    assert cli("check").code == 0


@pytest.mark.parametrize("version", sorted(folder.name for folder in FROZEN.glob("[0-9]*")))
def test_what_a_release_stored_opens_whole(cli, tmp_path, version):
    shutil.copytree(FROZEN / version, tmp_path, dirs_exist_ok=True)
    assert cli("report", "run", "--history=history", "-c", "matrix.yaml").code == 0
    then, now = json.loads((tmp_path / "matrix.json").read_text()), matrix_in(tmp_path)
    for section in ("cells", "suites", "results"):
        for old, new in zip(then[section], now[section], strict=True):
            assert old.items() <= new.items()


@pytest.mark.parametrize(
    ("other", "green"),
    [
        (column("3.5.0", result("a")), True),
        (column("3.5.0", result("a", "interpreted"), mode="cpu"), False),
        (column("3.5.0", result("a", "not-run")), False),
        (column("3.5.0", result("a"), tests=("a",)), False),
        (column("3.5.0", result("a", "error", known="yes")), False),
    ],
)
def test_badge(cli, tmp_path, other, green):
    cli("report", run(tmp_path / "run", column("3.4.0", result("a")), other))
    colours = [element.get("fill") for element in ET.parse(tmp_path / "compat-report/badge.svg").iter()]
    assert (GREEN in colours) == green


def test_a_known_entry_that_passed_is_stale(cli, tmp_path):
    done = cli("report", run(tmp_path / "run", column("3.4.0", result("a"), known=(Known(("*",), "long ago"),))))
    assert "Stale: * (long ago)" in done.out


def test_history_shows_changes_across_a_lost_run_and_is_bounded(cli, tmp_path, monkeypatch):
    def report(day, first, second):
        run(tmp_path / "run", column("3.4.0", result("a", first), result("b", second), started=f"2026-01-0{day}"))
        return cli("report", "run", "--history=history").out

    monkeypatch.setattr(history, "KEPT_RUNS", 3)
    for day in (1, 2):
        report(day, "passed", "error")
    report(3, "not-run", "not-run")
    for _ in range(2):
        assert "last run: 1 broke, 1 fixed\n  broke on 3.4.0: test_file.py::a\n" in report(4, "crashed", "passed")
    assert len(list((tmp_path / "history").iterdir())) == 3


def test_an_import_that_equals_an_older_one_is_a_new_run(cli, tmp_path):
    for ending in ("<failure/>", "", "<failure/>", "<failure/>"):
        (tmp_path / "in.xml").write_text(f'<testsuite><testcase name="a">{ending}</testcase></testsuite>')
        done = cli("report", "--junit=triton=3.5.1:in.xml", "--history=history")
    assert "1 broke" in done.out
    assert len(list((tmp_path / "history").iterdir())) == 3


def test_a_run_at_out_is_not_dropped_from_the_folder_around_it(cli, tmp_path):
    run(tmp_path / "compat-report", column("3.4.0", result("a", "error")))
    run(tmp_path / "other", column("3.5.0", result("a")))
    assert "would be lost" in cli("report", ".").err
    assert cli("report", ".", "compat-report").code == 0
    assert len(matrix_in(tmp_path)["cells"]) == 2


def test_results_that_lost_their_record_do_not_vanish(cli, tmp_path):
    run(tmp_path / "run", column("3.4.0", result("a")), column("3.5.0", result("a", "error")))
    (tmp_path / "run/cells/triton-3.5.0-gpu/cell.json").unlink()
    assert "has results, but no cell.json" in cli("check", "run").err


def test_damaged_results_are_kept_when_rendered_in_place(cli, tmp_path):
    folder = run(tmp_path / "compat-report", column("3.4.0", result("a")))
    results = next(folder.rglob("junit.xml"))
    damaged = results.read_text()[:-20]
    results.write_text(damaged)
    assert [cli("report").code for _ in range(2)] == [0, 0]
    assert results.with_name("log.txt").read_text() == damaged


def test_out_never_takes_over_what_is_not_ours(cli, tmp_path):
    run(tmp_path / "run", column("3.4.0", result("a")))
    theirs = tmp_path / "cells/neuron/cell.json"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("{}")
    (tmp_path / "index.html").write_text("mine")
    assert "is not a run" in cli("report", "run", "--out=.").err
    (tmp_path / "index.html").unlink()
    assert [cli("report", "run", "--out=.").code for _ in range(2)] == [0, 0]
    assert theirs.read_text() == "{}"


@pytest.mark.parametrize(
    ("file", "content", "code", "complaint"),
    [
        ("junit.xml", "<testsu", 0, "Its results cannot be read"),
        ("cell.json", "{", 2, "is not a cell's record"),
        ("cell.json", '{"schema": 99}', 2, "a newer triton-compat"),
    ],
)
def test_a_damaged_run(cli, tmp_path, file, content, code, complaint):
    folder = run(tmp_path / "run", column("3.4.0", result("a")))
    next(folder.rglob(file)).write_text(content)
    done = cli("report", "run")
    assert done.code == code
    assert complaint in done.text


def test_a_cell_that_lost_results_is_incomplete(cli, tmp_path):
    folder = shutil.copytree(REPOSITORY / "docs/gpu-run/cells/triton-3.5.1-gpu", tmp_path / "run/cells/one")
    document = ET.parse(folder / "junit.xml")
    failing = document.find("testsuite[@name='split_reduce']")
    document.getroot().remove(failing)
    document.write(folder / "junit.xml")
    done = cli("check", "run", "--declared===3.5.1")
    assert done.code == 3
    assert f"lacks {len(failing)} of the 84 results" in done.text


def test_a_lost_import_error_is_noticed_though_it_was_never_collected(cli, tmp_path):
    run(tmp_path / "run", column("3.4.0", result("a"), result("import", "error", "other"), collected=1))
    next(tmp_path.rglob("junit.xml")).write_bytes(junit_xml.render([result("a")]))
    assert "lacks 1 of the 2 results" in cli("report", "run").text


def test_github_gets_text_within_its_limits(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    message = "\r::stop-commands::x ##[group] | <img> 100%" + "x" * 9000
    failures = [result("a\n::add-mask::b", "error", f"::suite {at}", message=message) for at in range(500)]
    done = cli("report", run(tmp_path / "run", column("3.4.0", *failures)))
    commands = [line for line in done.text.splitlines() if line.lstrip().startswith("::")]
    assert len(commands) == github.ANNOTATIONS_FOR_EACH_LEVEL
    assert all(line.startswith("::error title=") and len(line) < 4096 for line in commands)
    assert not any("##[" in line for line in done.text.splitlines() if line not in commands)
    summary = (tmp_path / "summary").read_text()
    assert len(summary) < github.SUMMARY_LIMIT
    assert "` ::stop-commands::x ##[group] \\| <img>" in summary


def test_a_suite_that_never_started_is_not_counted_as_a_test(cli, tmp_path):
    done = cli("report", run(tmp_path / "run", placeholder("3.4.0")))
    assert "0 tests on 1 Triton release" in done.text
