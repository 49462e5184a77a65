"""Tests the ways through the page's grid, in real Chromium: links, search, the keyboard and Back."""

import re

import pytest
from playwright.sync_api import expect

from browsing import PHONE, leaves
from made_up import column, result

FEW_LIVE = "splits128-live2-head128-bf16-warps2"
# This says whether the middle of an element can be seen, and is not off screen or under the names or the heading.
IS_UNCOVERED = """node => {
  const box = node.getBoundingClientRect();
  return node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""


@pytest.fixture
def small(publish):
    shared = [result("steady"), result("hopeless", "error", message="always")]
    publish(
        column("3.10.0", *shared, result("fickle"), started="2026-01-01"), column("3.9.0", *shared, result("fickle"))
    )
    return publish(
        column("3.10.0", *shared, result("fickle", "wrong-result")), column("3.9.0", *shared, result("fickle"))
    )


def chip(page, release):
    return page.locator(".suites > li", has_text="split_reduce").locator(".release", has_text=release)


def focused_column(page):
    return page.evaluate("document.activeElement.closest('td, th').cellIndex")


def test_each_filter_has_a_url_and_columns_are_in_version_order(visit, small):
    page = visit(small)
    expect(page.locator("#grid thead th")).to_have_text(["Test", "3.9.0GPU", "3.10.0GPU"])
    for label, count in (("Failing", 2), ("Differs between", 1), ("Changed since", 1)):
        page.get_by_label(label).check()
        page.reload()
        expect(page.get_by_label(label)).to_be_checked()
        expect(page.locator("#count")).to_have_text(f"{count} of 3 tests")
        page.go_back()
        expect(page.locator("#count")).to_have_text("3 tests")


def test_on_a_phone_a_chip_brings_its_column_into_view_each_time(visit, gpu_report):
    page = visit(gpu_report, **PHONE)
    for release in ("3.5.1", "3.5.1", "3.9.0", "3.0.0"):
        page.evaluate("document.getElementById('scroller').scrollLeft = 100")
        chip(page, release).tap()
        expect(page.locator("#grid .chosen")).to_contain_text(release)
        assert page.locator("#grid .chosen").evaluate(IS_UNCOVERED)
        assert page.locator("#grid :focus").evaluate(IS_UNCOVERED)


def test_the_focus_follows_a_chip_and_keeps_its_column_through_groups(visit, gpu_report):
    page = visit(gpu_report)
    chip(page, "3.5.1").press("Enter")
    expect(page.locator(":focus")).to_have_accessible_name(
        "memory-fault, known: Triton 3.5.1, torch 2.11.0, gpu, sm_90"
    )
    start = focused_column(page)
    for key in ("ArrowUp", "ArrowUp", "ArrowUp", "ArrowDown", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
        assert focused_column(page) == start
    page.keyboard.press("Enter")
    expect(page.locator("#detail")).to_contain_text("Triton 3.5.1")


def test_the_focus_keeps_its_column_where_a_test_has_no_result(visit, publish):
    page = visit(publish(column("3.4.0", *map(result, "abc")), column("3.5.0", *map(result, "ac"))))
    page.locator("#grid .leaf").first.locator(".mark").last.focus()
    for _ in range(2):
        page.keyboard.press("ArrowDown")
        assert focused_column(page) == 2
    expect(page.locator("#grid .leaf").last.locator(".mark").last).to_be_focused()


def test_the_last_show_more_hands_the_focus_to_the_first_new_row(visit, publish):
    page = visit(publish(column("3.4.0", *(result(f"test_{number}") for number in range(160)))))
    shown = page.locator("#grid tbody tr").count()
    page.get_by_role("button", name="Show more").press("Enter")
    expect(page.locator("#more")).to_be_hidden()
    expect(page.locator("#grid tbody tr").nth(shown).locator("th")).to_be_focused()


def test_keyboard_alone_opens_and_closes_a_result(visit, small):
    page = visit(small)
    page.keyboard.press("/")
    page.keyboard.type("always")
    while not page.evaluate("document.activeElement.closest('#grid') !== null"):
        page.keyboard.press("Tab")
    for key in ("ArrowDown", "End", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#detail")).to_contain_text("Triton 3.10.0")
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()
    expect(page.locator(":focus")).to_have_accessible_name("error: Triton 3.10.0, gpu, sm_90")


def test_a_groups_mark_leads_to_the_results_that_it_counts(visit, gpu_report):
    page = visit(gpu_report)
    for group, release in (("test_merge", "3.5.1"), ("split_reduce", "3.6.0")):
        page.locator("#grid tbody tr", has_text=group).first.locator(".mark", has_text="! 3").last.click()
        expect(page.locator("#count")).to_have_text("3 of 84 tests")
        expect(page.locator("#grid .leaf :focus")).to_have_class("mark known")
        expect(page.locator("#grid .chosen")).to_contain_text(release)
        page.go_back()
        expect(page.locator("#count")).to_have_text("84 tests")


def test_back_after_close_does_not_open_the_result_again(visit, small):
    page = visit(small)
    page.get_by_label("Failing").check()
    for opener in ("#grid .leaf .failure", ".causes a"):
        page.locator(opener).first.click()
        page.get_by_role("button", name="Close").click()
        expect(page.locator("#grid .leaf :focus")).to_have_class("mark failure")
    page.go_back()
    expect(page.locator("#count")).to_have_text("2 of 3 tests")
    expect(page.locator("#detail")).to_be_hidden()
    page.go_back()
    expect(page.locator("#count")).to_have_text("3 tests")
    expect(page.locator("#detail")).to_be_hidden()


def test_one_click_leads_from_a_cause_to_its_command(visit, gpu_report):
    page = visit(gpu_report)
    page.locator(".causes a", has_text="mask is written inline").click()
    expect(page.locator("#detail")).to_contain_text("Invalid __global__ read")
    expect(page.locator("#command")).to_contain_text("triton-compat run --triton=3.5.0")


def test_a_link_to_a_cause_outlasts_publishing_again(visit, publish):
    shared = result("shared", "error", message="3 elements are off")
    page = visit(publish(column("3.4.0", shared, result("other"))))
    page.locator(".causes a").click()
    others = [result(f"other{number}", "crashed", message="It crashed.") for number in range(2)]
    publish(column("3.4.0", *others, result("shared", "error", message="7 elements are off")))
    page.reload()
    expect(page.locator(".causes a").first).to_have_text("It crashed.")
    assert leaves(page) == ["shared"]
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile(r"#cause=\w+$"))
    publish(column("3.4.0", *others))
    page.reload()
    expect(page.locator("#empty")).to_contain_text("This run no longer has the cause")


def test_search_finds_names_before_messages_and_puts_spellings_side_by_side(visit, gpu_report):
    page = visit(gpu_report)
    page.keyboard.press("/")
    page.keyboard.type("merge live2-")
    assert leaves(page) == [f"{FEW_LIVE}-{spelling}" for spelling in ("advanced", "inline", "materialized")]
    page.get_by_role("searchbox").fill("merge advanced")
    assert {name.rpartition("-")[2] for name in leaves(page)} == {"advanced"}
    page.get_by_role("button", name="Show 5 more tests with these words").click()
    assert {name.rpartition("-")[2] for name in leaves(page)} == {"advanced", "inline", "materialized"}


def test_search_knows_releases_and_the_words_of_the_legend(visit, publish):
    page = visit(
        publish(
            column("3.5.0", result("a", "compiled"), result("b", "interpreted"), mode="cpu"),
            column("3.5.1", result("a", "interpreted"), result("b", "compiled"), mode="cpu"),
            column("3.6.0", result("a", "interpreted"), result("b", "interpreted"), mode="cpu"),
        )
    )
    for query, names, releases in (
        ("unchecked", ["a", "b"], ["3.5.0", "3.5.1", "3.6.0"]),
        ("3.5.1", ["a", "b"], ["3.5.1"]),
        ("3.5", ["a", "b"], ["3.5.0", "3.5.1"]),
        ("3.5.1 unchecked", ["b"], ["3.5.1"]),
    ):
        page.get_by_role("searchbox").fill(query)
        assert leaves(page) == names
        expect(page.locator("#grid thead th")).to_contain_text(["Test", *releases])
        expect(page.locator("#grid thead th")).to_have_count(1 + len(releases))


def test_no_filter_is_hidden_and_an_empty_grid_says_why(visit, gpu_report):
    page = visit(gpu_report)
    chip(page, "3.5.1").click()
    expect(page.locator("#scopes button")).to_have_text(["suite split_reduce", "Triton 3.5.1"])
    page.locator("#scopes button").last.click()
    expect(page.locator("#count")).to_have_text("13 of 84 tests")
    page.get_by_role("searchbox").fill("test_rotate")
    expect(page.locator("#scopes button")).to_have_count(0)
    expect(page.locator("#empty")).to_contain_text("No test matches “test_rotate” with these filters.")
    page.get_by_role("button", name="Search all tests").click()
    expect(page.locator("#grid .depth-0").first).to_contain_text("rope")
