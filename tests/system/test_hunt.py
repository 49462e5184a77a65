"""`--hunt` in cpu mode, on faults that are planted in the compiler."""

import ast
import re
import shutil
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from projects import NEWEST, Project, expectations


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("hunt") / "a b")
    project.done = project.configure("hunted", triton=[NEWEST]).run("--hunt")
    return project


def findings_of(project, name):
    return [finding for finding in project.matrix()["findings"] if finding["test"].endswith(f"::{name}")]


@pytest.mark.parametrize("name", expectations("hunted"))
def test_each_test_keeps_its_outcome_and_has_its_finding(project, name):
    outcome, words = expectations("hunted")[name]
    result, messages = project.results()[name], [finding["message"] for finding in findings_of(project, name)]
    assert (result["outcome"], result.get("doubt")) == (outcome, None)
    assert result["hunted"]["launches"] > 0
    assert [words in message for message in messages] == ([True] if words else [])


def test_a_miscompile_fails_the_run(project):
    assert project.done.code == 1, project.done.text


def test_the_hunt_goes_on_after_a_neighbour_has_killed_its_process(project):
    hunted = project.results()["test_a_neighbour_kills_the_compiler"]["hunted"]
    assert (hunted["launches"], hunted["dropped"]) == (1, 1)
    assert hunted["neighbours"] >= 2


def test_a_resumed_run_keeps_findings_and_counts(project, tmp_path):
    moved = Project(tmp_path / "moved")
    shutil.copytree(project.root, moved.root, dirs_exist_ok=True)
    moved.write("hunted.py", (moved.root / "hunted.py").read_text() + "# A comment.\n")
    done = moved.run("--hunt", "--resume")
    assert done.code == 1, done.text
    now, before = moved.results(), project.results()
    assert {name: now[name]["hunted"] for name in now} == {name: before[name]["hunted"] for name in before}
    assert "kept" in now["test_wrong_only_with_a_large_tile"]
    assert "kept" in now["test_a_neighbour_kills_the_compiler"]
    (finding,) = findings_of(moved, "test_wrong_only_with_a_large_tile")
    assert (moved.root / "compat-report" / finding["script"]).is_file()


def test_a_script_has_the_wrong_build_and_nothing_of_ours(project):
    (finding,) = findings_of(project, "test_wrong_only_with_a_large_tile")
    script = (project.root / "compat-report" / finding["script"]).read_text()
    ast.parse(script)
    assert "BLOCK=128" in script
    assert "triton_compat" not in script


def test_a_neighbours_script_holds_its_repeated_tensors_once(project, tmp_path):
    (finding,) = findings_of(project, "test_wrong_only_with_a_large_tile")
    user = Project(tmp_path / "user")
    shutil.copytree((project.root / "compat-report" / finding["script"]).parent, user.root, dirs_exist_ok=True)
    one_padded_tensor = 64 * 64 * 4
    assert sum(file.stat().st_size for file in user.root.glob("*.pt")) < one_padded_tensor
    user.configure(suites={"download": {"script": "repro.py"}}).run()
    assert [(one["outcome"], one["launches"]) for one in user.results().values()] == [("interpreted", 1)]


def test_a_number_that_shapes_no_tile_is_left_alone(project):
    hunted = project.results()["test_a_loop_that_reads_its_own_stores_has_its_stages_pinned"]["hunted"]
    other_warps = 3
    assert 0 < hunted["neighbours"] + hunted["dropped"] <= other_warps


@pytest.mark.parametrize(
    ("name", "reached_by"),
    [
        ("test_wrong_only_with_later_data", "test"),
        ("test_wrong_only_in_a_declared_configuration", "configuration"),
        ("test_wrong_only_with_a_large_tile", "hunt"),
    ],
)
def test_a_finding_says_who_reaches_its_build(project, name, reached_by):
    assert [finding["reached_by"] for finding in findings_of(project, name)] == [reached_by]


def test_only_changes_that_were_seen_to_avoid_the_fault_are_advised(project):
    (avoidable,) = findings_of(project, "test_wrong_only_with_two_warps")
    (unavoidable,) = findings_of(project, "test_wrong_only_with_later_data")
    assert [remedy["line"] for remedy in avoidable["remedies"]] == ["num_warps=4"]
    assert unavoidable["remedies"] == []
    assert "Launch this build with: num_warps=4" in project.done.text


def test_the_line_that_drops_a_configuration_keeps_the_others(project):
    (finding,) = findings_of(project, "test_wrong_only_in_a_declared_configuration")
    (remedy,) = finding["remedies"]
    declared = [{"BLOCK": block, "num_warps": 4, "num_ctas": 1, "num_stages": 3} for block in (16, 256)]
    names = {"configs": [SimpleNamespace(all_kwargs=settings.copy) for settings in declared]}
    exec(remedy["line"], names)
    assert [config.all_kwargs()["BLOCK"] for config in names["configs"]] == [16]


def test_a_finding_without_a_script_says_why(project):
    (finding,) = findings_of(project, "test_its_script_cannot_be_written")
    assert (finding["script"], finding["why_no_script"][:17]) == (None, "writing it failed")


def test_a_served_page_gives_one_download_with_all_that_the_script_loads(project, browser, tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=project.root / "compat-report")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, browser.new_page() as page:
        Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/index.html")
        page.locator("#broken").get_by_role("link", name="shift with num_warps=2").click()
        expect(page.locator("#detail .finding > p").first).to_have_text("A test launches it.")
        assert page.locator("#remedy-0-0").inner_text() == "num_warps=4"
        with page.expect_download() as download:
            page.locator("#detail").get_by_role("link", name="Download a standalone script").click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
        server.shutdown()
    with zipfile.ZipFile(tmp_path / "repro.zip") as archive:
        loaded = set(re.findall(r'"(\w+\.pt)"', archive.read("repro.py").decode()))
        assert loaded == {"inputs.pt", "expected.pt"}
        assert loaded < set(archive.namelist())
    # Here the compiler has no planted fault, so the script is right.
    user = Project(tmp_path / "user")
    user.write("start.py", f"import runpy\nrunpy.run_path({str(tmp_path / 'repro.zip')!r}, run_name='__main__')\n")
    user.configure(suites={"download": {"script": "start.py"}}).run()
    assert [(one["outcome"], one["launches"]) for one in user.results().values()] == [("interpreted", 1)]
