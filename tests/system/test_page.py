"""Tests what the page says, and how it looks, in real Chromium."""

import shlex
from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe
from packaging.requirements import Requirement
from playwright.sync_api import expect

from browsing import PHONE, copied, leaves
from made_up import PUBLISHED, column, result, run
from projects import execute
from triton_compat.core.model.coverage import JitFunction
from triton_compat.core.model.results import Finding, Hunted, Kernel, Origin

HOSTILE = "x[</script><img src=x onerror='document.title=1'>&\"#%$(id)]"
SCRIPT = "cells/triton-3.5.0-gpu/findings/merge #1.py"
MERGE, COUNT = Kernel("merge", 32, 0, 0, (10.0, 10.0, 10.0)), Kernel("count", 16, 0, 0)
COVERAGE = (
    JitFunction("ops.py", 3, "merge", True, ("SPLITS=2", "SPLITS=128"), ("bf16",), (2,)),
    JitFunction("ops.py", 30, "unused"),
)


@pytest.fixture
def eventful(cli, tmp_path, publish):
    """The report of a second run, which has a finding of each kind, a named cell and all sections."""
    wrong = Finding("miscompile", "merge", f"128 splits are wrong.\n{HOSTILE}", SCRIPT)
    race = Finding("race", "count", "Two programs store to one address.")
    deprecation = Finding("deprecation", "count", "`tl.where` of integers is deprecated.")
    sound = [result("miscompiled", kernels=(MERGE,)), result("racy", kernels=(COUNT,)), result("old", kernels=(COUNT,))]
    found = [
        replace(sound[0], findings=(wrong,), ir="ttgir", hunted=Hunted(2, 5, 1)),
        replace(sound[1], findings=(race,)),
        replace(sound[2], findings=(deprecation,)),
    ]
    slow = replace(sound[0], kernels=(replace(MERGE, microseconds=(20.0, 20.0, 20.0)),))
    publish(column("3.4.0", *sound, result("deleted", "error"), started="2026-01-01T09:00"))
    folder = run(
        tmp_path / "second",
        column("3.4.0", *sound, coverage=COVERAGE),
        column("3.5.0", *found, deprecations=("An option of the cell is deprecated.",)),
        column("3.5.0", slow, *sound[1:], name="fusion-off"),
    )
    (folder / SCRIPT).parent.mkdir()
    (folder / SCRIPT).write_text("")
    assert cli("report", folder, "--history=history", "--out=site").code == 0
    return tmp_path / "site"


def test_the_answer_comes_first_even_without_javascript(visit, gpu_report):
    page = visit(gpu_report, java_script_enabled=False)
    expect(page.locator(".verdict")).to_have_text("Every suite works on 3.0.0 to 3.2.0, 3.4.0, 3.7.0.")
    expect(page.locator("#specifier")).to_be_in_viewport()
    expect(page.locator("#specifier")).to_contain_text("!=3.5.0,!=3.5.1,!=3.6.0")


def test_the_one_specifier_admits_no_failing_release_and_survives_a_shell(visit, publish, tmp_path):
    def cell(triton, failing=None):
        return column(triton, *(result("a", "error" if suite == failing else "passed", suite) for suite in "xy"))

    site = publish(cell("3.4.0"), cell("3.5.0", failing="x"), cell("3.5.1", failing="y"), cell("3.6.0"))
    page = visit(site)
    text = copied(page, "#answer")
    (tmp_path / "shell").mkdir()
    pasted = execute("sh", "-c", f"echo {text}", cwd=tmp_path / "shell").out
    assert list(Requirement(pasted.strip()).specifier.filter(PUBLISHED)) == ["3.4.0", "3.6.0"]
    assert list((tmp_path / "shell").iterdir()) == []
    assert page.locator("main").text_content().count(">=3.4.0") == 1
    assert text in (site / "summary.md").read_text()


def test_a_sample_says_so_in_its_answer(visit, publish):
    results = [result("a"), result("b", "skipped")]
    page = visit(publish(column("3.4.0", *results, tests=("a", "b"), checks=("sample",), coverage=COVERAGE)))
    expect(page.locator(".verdict")).to_have_text("This sample of the tests works on 3.4.0.")
    for ground in ("a sample of 2 tests", "reached 1 of 2 kernels", "1 test skipped", "Nothing was hunted"):
        expect(page.locator(".grounds .short", has_text=ground)).to_be_in_viewport()


def test_a_kept_result_names_its_commit_and_date(visit, publish):
    site = publish(column("3.4.0", result("a", kept=Origin("1a2b3c4d5e6f", "2026-01-02T03:04:05+00:00")), result("b")))
    sentence = "Kept 1 of 2 results, from 1a2b3c4d5e6f of 2026-01-02."
    assert sentence in (site / "summary.md").read_text()
    page = visit(site, "#q=kept")
    expect(page.locator("#kept-ground")).to_contain_text(sentence)
    page.locator("#grid .leaf .mark").click()
    expect(page.locator("#detail")).to_contain_text("Kept from commit 1a2b3c4d5e6f of 2026-01-02")


def test_a_suite_that_never_ran_on_a_release_is_not_run(visit, publish):
    idle = result("b", suite="idle", launches=0)
    page = visit(publish(column("3.4.0", result("a", suite="absent"), idle), column("3.5.0", idle)))
    for suite, words in (("absent", "not run"), ("idle", "launched no kernel")):
        chips = page.locator(".suites > li", has=page.get_by_role("heading", name=suite)).locator(".release")
        expect(chips.last).to_have_attribute("title", words)


def test_the_sections_are_in_the_order_of_the_questions(visit, eventful):
    titles = ["Which Triton can I use?", "Since the last run", "What is broken", "All results", "By kernel", "History"]
    page = visit(eventful)
    expect(page.locator("main h2")).to_have_text(titles)
    page.get_by_role("navigation").get_by_role("link", name="Kernels").click()
    expect(page.locator("#kernels-title")).to_be_focused()
    expect(page.locator("#kernels-title")).to_be_in_viewport()


def test_a_miscompile_is_never_green_and_leads_to_its_script(visit, eventful):
    page = visit(eventful)
    expect(page.locator("#hunt-ground")).to_contain_text("2 launches and 5 neighbouring builds in 1 of 9 results")
    cause = page.locator(".causes li", has_text="merge: 128 splits are wrong.")
    expect(cause).to_contain_text("1 test of suite, with 1 passing all the same")
    cause.get_by_role("link").first.click()
    expect(page.locator("#detail .mark")).to_have_class("mark failure")
    for text in ("passed, miscompile", HOSTILE, "ttgir", "1 left out", "--hunt"):
        expect(page.locator("#detail")).to_contain_text(text)
    download = (eventful / SCRIPT).with_name("repro.zip")
    for link in (page.get_by_role("link", name="Download a standalone script"), cause.locator("a").last):
        assert link.evaluate("link => link.href") == download.as_uri()
    assert download.exists()


def test_each_warning_is_shown_once_among_what_is_broken(visit, eventful):
    page = visit(eventful)
    expect(page.locator(".causes .tag")).to_have_text(["miscompile", "race", "deprecation", "deprecation"])
    expect(page.locator(".causes li", has_text="An option of the cell")).to_contain_text("a kernel · on 3.5.0")
    expect(page.locator(".causes li", has_text="of integers")).to_contain_text("on 3.5.0 · in count")
    expect(page.locator("#answer")).not_to_contain_text("deprecated")
    marks = page.locator("#grid .leaf td:nth-of-type(2) .mark")
    expect(marks).to_have_class(["mark failure", "mark gpu deprecated", "mark race"])


def test_a_named_cell_has_a_column_and_a_chip_of_its_own(visit, eventful):
    page = visit(eventful)
    expect(page.locator("#specifier")).to_have_text('"triton==3.4.0"')
    page.get_by_role("link", name="3.5.0 (fusion-off) : works").click()
    expect(page.locator("#grid .chosen")).to_contain_text("3.5.0fusion-off")
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#command")).to_contain_text("--cell=triton-3.5.0-fusion-off-gpu")


def test_the_view_by_kernel(visit, eventful):
    page = visit(eventful)
    expect(page.locator("#never-launched li")).to_have_text(["unused ops.py:30"])
    expect(page.locator(".kernel .name")).to_have_text(["merge miscompile slower", "count race deprecation"])
    merge = page.locator(".kernel").first
    merge.locator("summary").click()
    for text in ("fails on 3.5.0", "SPLITS2, 128", "bf16", "128 splits are wrong", "32 registers"):
        expect(merge).to_contain_text(text)
    expect(merge.locator("tr", has_text="fusion-off")).to_contain_text("20, slower")
    merge.get_by_role("link", name="Its tests").click()
    assert leaves(page) == ["miscompiled"]


def test_a_kernels_registers_span_all_its_launches(visit, gpu_report):
    merge = visit(gpu_report).locator("[data-kernel=_merge]")
    expect(merge.locator(".registers")).to_have_text("21 to 255 registers")
    merge.locator("summary").click()
    expect(merge.locator("optgroup option")).to_have_count(33)
    expect(merge.locator("optgroup[label^=Failing] option")).to_have_count(13)
    merge.locator("select").select_option(label="test_merge[splits128-live2-head128-bf16-warps2-inline]")
    expect(merge.locator("tr", has_text="3.5.1").locator("td").first).to_have_text("32")


def test_the_stored_run_shows_a_miscompile_behind_a_passing_test_with_its_download(visit, gpu_report):
    page = visit(gpu_report)
    cause = page.locator(".causes li", has_text="a tile of 128 splits")
    expect(cause).to_contain_text("1 test of split_reduce, with 1 passing all the same")
    cause.get_by_role("link").first.click()
    expect(page.locator("#detail")).to_contain_text("num_warps=4")
    assert (gpu_report / page.get_by_role("link", name="Download a standalone script").get_attribute("href")).is_file()


def test_a_cause_with_several_builds_folds_them_and_says_what_avoids_each(visit, gpu_report):
    cause = visit(gpu_report).locator(".causes li", has_text="the pipelined dot")
    build = cause.locator("p", has_text="SPELLING=inline, MASK_TABLE=True, num_warps=8")
    expect(build).to_be_hidden()
    cause.locator("summary").click()
    expect(build.locator("code").filter(visible=True)).to_have_text(["num_warps=4", "num_stages=1"])


def test_hostile_text_stays_text(visit, publish):
    finding = Finding("deprecation", HOSTILE, f"`{HOSTILE}`")
    kernels = (replace(COUNT, name=HOSTILE),)
    publish(column("3.4.0", result(HOSTILE, suite=HOSTILE), result(f"gone{HOSTILE}"), started="2026-01-01"))
    hostile = result(HOSTILE, "error", HOSTILE, message=HOSTILE, output=HOSTILE, kernels=kernels, findings=(finding,))
    coverage = (JitFunction(HOSTILE, 1, HOSTILE),)
    page = visit(publish(column("3.4.0", hostile, deprecations=(HOSTILE,), coverage=coverage)))
    page.locator(".kernel summary").click()
    expect(page.locator(".kernel option").last).to_have_text(HOSTILE)
    page.locator("#changes a").first.click()
    page.reload()
    expect(page.locator("#detail-title")).to_have_text(f"test_file.py::{HOSTILE}")
    assert f"--test=test_file.py::{HOSTILE}" in shlex.split(page.locator("#command").inner_text())
    assert (page.title(), page.locator("img").count()) == ("Triton compatibility", 0)


def test_no_two_kinds_of_evidence_share_a_sign(visit, cli, tmp_path):
    on_a_cpu = [result("a", "interpreted"), result("b", "compiled"), result("c", "not-run")]
    on_a_gpu = [result("a"), result("b", "error"), result("c", "error", known="yes")]
    run(tmp_path / "mixed", column("3.4.0", *on_a_cpu, mode="cpu"), column("3.5.0", *on_a_gpu))
    (tmp_path / "mixed.xml").write_text("<testsuite><testcase name='a'/></testsuite>")
    cli("report", "mixed", "--junit=triton=3.6.0:mixed.xml", "--out=kinds")
    page = visit(tmp_path / "kinds")
    assert len(set(page.locator("#legend .mark").all_inner_texts())) == 7
    expect(page.locator("#answer")).to_contain_text("A CPU cannot prove")
    expect(page.locator("#cpu-ground")).to_contain_text("with the numbers unchecked: 1 of 7 results")


def test_backticks_in_a_reason_are_shown_as_code(visit, gpu_report):
    page = visit(gpu_report)
    cause = page.locator(".causes a", has_text="unpacking a tuple")
    cause.click()
    for place in (cause, page.locator("#detail p")):
        expect(place.locator("code")).to_have_text('peak, mass = -float("inf"), 0.0')


def test_no_release_wraps_alone_and_no_label_runs_into_another(visit, gpu_report):
    page = visit(gpu_report)
    page.locator("[data-kernel=_merge] summary").click()
    page.locator(".usage table").wait_for()
    for width, lengths in ((1280, [13]), (900, [7, 6]), (390, [5, 5, 3])):
        page.set_viewport_size({"width": width, "height": 800})
        chips = page.locator(".releases").first.locator(".release")
        tops = chips.evaluate_all("chips => chips.map(chip => chip.getBoundingClientRect().top)")
        assert [tops.count(top) for top in sorted(set(tops))] == lengths
        labels = page.locator(".release, .usage :is(th, td)")
        assert not labels.evaluate_all("labels => labels.some(label => label.scrollWidth > label.clientWidth)")


@pytest.mark.parametrize("settings", [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}])
def test_axe_finds_nothing_serious_and_nothing_scrolls_sideways(visit, eventful, settings):
    page = visit(eventful, "#suite=suite&triton=3.5.0", **settings)
    page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    page.locator(".usage table").first.wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    violations = Axe().run(page).response["violations"]
    page.locator(".causes a").first.click()
    violations += Axe().run(page).response["violations"]
    serious = [violation for violation in violations if violation["impact"] in ("serious", "critical")]
    assert [(violation["id"], violation["nodes"][0]) for violation in serious] == []
