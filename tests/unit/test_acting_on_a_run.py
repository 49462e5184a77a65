"""What the answer says of who reaches a wrong build, which kernel fails, and what has changed."""

from dataclasses import replace

import pytest

from made_up import column, result, run
from projects import REPOSITORY
from triton_compat.analysis import causes
from triton_compat.analysis.support import Standing
from triton_compat.core.model import variations, verdicts
from triton_compat.core.model.cells import Known
from triton_compat.core.model.results import Finding, Hunted, Kernel, Varied
from triton_compat.report import since_last_run
from triton_compat.report.answer import Answer
from triton_compat.report.html import page_kernels
from triton_compat.runs import history, loading, merging

FIRST_FORMAT = REPOSITORY / "tests/frozen/on-a-gpu"
WRONG = Finding("miscompile", "merge", "merge with SPLITS=128 is miscompiled.", build="b128", reached_by="hunt")


def hunted(name, *findings, **fields):
    return result(name, hunted=Hunted(1, 1, 0), findings=findings, **fields)


def first_stored(*runs):
    return Answer(verdicts.all_marked(merging.merge(one for name in runs for one in loading.read(FIRST_FORMAT / name))))


def test_a_test_that_launches_a_wrong_build_shows_it_and_makes_it_reached():
    tests = hunted("small", WRONG), hunted("large", launched_builds=("b128",)), hunted("other", launched_builds=("b2",))
    (marked,) = verdicts.all_marked([column("3.5.0", *tests)])
    assert [[finding.reached_by for finding in one.findings] for one in marked.results] == [["test"], ["test"], []]


@pytest.mark.parametrize(
    ("next_release", "advised"),
    [
        (hunted("a", sound_builds=("b128",)), "3.6.0"),
        (hunted("a", sound_builds=("b2",)), "3.3.1"),
        (hunted("other", sound_builds=("b128",)), "3.3.1"),
        (hunted("a", sound_builds=("b128",), outcome="error"), "3.3.1"),
    ],
)
def test_the_nearest_release_is_advised_only_where_the_same_launch_was_right(next_release, advised):
    columns = [
        column("3.3.1", hunted("a", sound_builds=("b128",))),
        column("3.4.0", result("a")),
        column("3.5.0", hunted("a", WRONG)),
        column("3.6.0", next_release),
    ]
    (finding,) = verdicts.all_marked(columns)[2].results[0].findings
    assert [remedy.line for remedy in finding.remedies] == [f'pip install "triton=={advised}"']


def test_a_known_miscompile_names_each_of_its_builds():
    builds = [replace(WRONG, message=f"merge with SPLITS={splits} is miscompiled.") for splits in (32, 64, 128)]
    known = (Known(tests=("*",), reason="Reported."),)
    (cause,) = causes.of(verdicts.all_marked([column("3.5.0", hunted("a", *builds), known=known)]))
    assert (cause.summary, cause.builds) == ("merge: Reported.", [finding.message for finding in builds])


def test_a_stored_hunt_says_first_who_reaches_each_build():
    found = [one for cell in first_stored("hunt").columns for test in cell.results for one in test.findings]
    assert {one.reached_by for one in found if one.kind == "miscompile"} == {"test", "hunt"}
    assert not any("The test launches" in one.message for one in found)


def test_a_compile_error_counts_only_against_its_own_kernel():
    answer = Answer(loading.load(REPOSITORY / "docs/gpu-run"))
    rows = {row.name: row.support for row in page_kernels.collect(answer, []).launched}
    assert rows["_attend_split"].standings["3.3.0"] is Standing.FAILS
    assert rows["_merge"].standings["3.3.0"] is Standing.WORKS


def test_a_hunt_of_one_suite_takes_nothing_from_a_whole_run_under_memcheck():
    whole, both = first_stored("run"), first_stored("run", "hunt")
    assert (both.overall.specifier, both.subject) == (whole.overall.specifier, whole.subject)
    view = page_kernels.collect(both, [])
    assert not {function.name for function in view.never_launched} & {row.name for row in view.launched}
    assert "left out 0" not in both.hunt


def test_wrong_numbers_from_different_kernels_are_different_causes():
    names = ["add", "mul", "mul", "sum"]
    failures = [
        result(f"t{number}", "wrong-result", message="Not close!", kernels=(Kernel(name, 1, 0, 0),))
        for number, name in enumerate(names)
    ]
    assert [cause.blame for cause in causes.of([column("3.5.0", *failures)])] == ["In mul.", "In add.", "In sum."]


def news_after(folder, *runs):
    for day, columns in enumerate(runs, start=10):
        dated = [replace(one, status=replace(one.status, started=f"2027-01-{day}")) for one in columns]
        answer = Answer(dated, history.record(folder, dated))
    return since_last_run.news(answer).in_words()


def test_a_failing_cell_that_was_absent_is_back_with_its_failure(tmp_path):
    good, bad = column("3.4.0", result("a")), column("3.5.0", result("a", "error"))
    assert news_after(tmp_path, [good, bad], [good], [good, bad]) == "1 returning failure, 1 cell back"


def test_what_a_narrowed_run_was_not_asked_for_is_not_gone(tmp_path):
    whole = [column(release, result("a"), result("b", "error")) for release in ("3.4.0", "3.5.0")]
    narrowed = column("3.4.0", result("a"), tests=("a",), cells_left_out=(whole[1].cell.id,))
    assert news_after(tmp_path, whole, [narrowed]) == "3 results not asked for"


def test_new_failures_are_counted_in_the_plural(tmp_path):
    after = column("3.4.0", result("a"), result("b", "error"), result("c", "error"))
    assert news_after(tmp_path, [column("3.4.0", result("a"))], [after]) == "2 new failures"


def test_imported_results_have_the_same_range_everywhere(cli, tmp_path):
    (tmp_path / "j.xml").write_text('<testsuite><testcase classname="a" name="b"/></testsuite>')
    cli("report", "--junit=triton=3.4.0:j.xml", "--junit=triton=3.5.1:j.xml", "--out=site")
    specifier = ">=3.4.0,<=3.5.1,!=3.5.0"
    assert specifier in (tmp_path / "site/summary.md").read_text()
    assert "!=3.5.0" in (tmp_path / "site/index.html").read_text()
    assert specifier in cli("check", "site").out


def test_the_newest_format_opens_whole(tmp_path):
    columns = loading.read(REPOSITORY / "tests/frozen/findings-and-remedies")
    results = [one for cell in columns for one in cell.results]
    found = [finding for one in results for finding in one.findings]
    assert {"input", "size-limit", "miscompile"} <= {finding.kind for finding in found}
    assert any(finding.remedies and finding.reached_by and finding.build for finding in found)
    assert all(any(getattr(one, field) for one in results) for field in ("varied", "tuned", "sound_builds"))
    again = loading.read(run(tmp_path, *columns))
    assert [one.varied for cell in again for one in cell.results] == [one.varied for one in results]


def test_a_refused_variation_that_holds_on_another_release_counts_as_wrong():
    only_here, everywhere = (Finding("input", "dot", "It does not compile.", variation=one) for one in ("D=8", "D=3"))
    old = column("3.4.0", result("a", varied=Varied(refused=2, not_compiled=(only_here, everywhere))))
    new = column("3.5.0", result("a", varied=Varied(held=("D=8",), refused=1, not_compiled=(everywhere,))))
    marked = verdicts.all_marked([old, new])
    assert [one.results[0].findings for one in marked] == [(only_here,), ()]
    assert "Tried 4 variations: 1 held, 1 went wrong, 2 were refused" in variations.extent(marked)
    assert verdicts.all_marked(marked) == marked
