"""The report in headless Chromium, opened from a file."""

import shutil
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from evaluation.report import traces, write_report
from tests.support.browsing import visit
from tests.support.feedback_run import feedback_run
from tests.support.made_up_runs import cell, in_rounds, manifest_of, random_trials, write_run
from tests.support.sample_run import HOSTILE, HOSTILE_FILE, sample_run

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return sample_run(tmp_path_factory.mktemp("sample"))


def test_filtering_and_opening_trials_side_by_side_with_the_keyboard(page, run, tmp_path):
    shutil.copy(run / "report.html", tmp_path)  # A small report needs nothing beside it.
    visit(page, tmp_path)
    expect(page.locator(".verdict")).to_contain_text("react beats maker by 66 points")
    expect(page.locator("#cost .canvas svg")).to_have_count(2)
    expect(page.locator("#rounds")).to_have_count(0)
    rows = page.locator(".matrix tbody tr")
    expect(rows).to_have_count(8)
    page.get_by_label("Only where harnesses disagree").press("Space")
    expect(rows).to_have_count(7)
    page.get_by_label("Search tasks").fill("11 * 5")
    expect(rows).to_have_count(1)

    rows.get_by_role("button").press("Enter")
    expect(page.locator(".trial")).to_have_count(2)
    react, maker = page.locator(".trial").all()
    expect(react).to_contain_text("✓ Solved")
    expect(react.locator(".timeline > .model")).to_have_count(2)
    expect(react.locator(".timeline > .tool")).to_contain_text("expression: 11 * 5")
    expect(maker).to_contain_text("with arguments that do not fit")
    expect(maker.locator(".timeline > .tool")).to_contain_text("not json")
    assert react.bounding_box()["y"] == maker.bounding_box()["y"]

    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    expect(rows.get_by_role("button")).to_be_focused()
    assert page.errors == []


def test_hostile_text_stays_text_and_an_agents_page_does_not_run(page, run):
    visit(page, run)
    expect(page.locator("h1")).to_contain_text("<b>m")
    expect(page.locator("button.task b").last).to_have_text(HOSTILE)
    page.locator("button.task").last.click()
    maker = page.locator(".trial").last
    expect(maker.locator(".answer")).to_have_text(HOSTILE)
    while (closed := maker.locator("details:not([open]) > summary")).count():
        closed.first.click()

    expect(maker.locator("summary code").first).to_have_text(HOSTILE_FILE)
    expect(maker.locator(".tree")).to_contain_text(f"✗ 0.0{HOSTILE}")
    expect(maker.locator(".timeline > .tool .event b")).to_have_text(HOSTILE)
    expect(maker.frame_locator("iframe").locator("body")).to_have_text("Agent page", use_inner_text=True)
    expect(maker.locator("img")).to_have_count(3)
    assert maker.locator("img").evaluate_all(
        "all => Promise.all(all.map(i => i.decode().then(() => i.naturalWidth)))"
    ) == [120, 9, 120]
    linked = maker.locator("a").evaluate_all("links => links.map(link => link.href.split('/').pop())")
    assert list(map(unquote, linked)) == [HOSTILE_FILE, "chart #1.png"]
    assert page.evaluate("window.pwned") is None
    assert all("sandboxed" in error for error in page.errors)
    assert all(url.startswith(("file:", "data:")) for url in page.urls)


def test_a_feedback_study_shows_its_gains_and_each_rounds_work(page, tmp_path):
    visit(page, feedback_run(tmp_path).folder)
    expect(page.locator("#rounds")).to_contain_text("A second attempt alone (retry) gains 0, and the feedback adds 25")
    expect(page.locator("#rounds .canvas svg")).to_have_count(2)
    expect(page.get_by_label("Gains", exact=True).get_by_role("row", name="retry")).to_contain_text("2 of 62 of 2")
    expect(page.get_by_label("Gains at reveal=0.5").locator("tbody tr")).to_have_count(3)
    expect(page.locator(".verdict", has_text="half")).to_contain_text("on 50% of the leaves")
    assert not {"NaN", "undefined", "null", "false"} & set(page.locator("main").inner_text().split())

    page.locator("button.task").first.click()
    expect(page.get_by_role("article", name="half").get_by_text("hidden from reviews")).to_have_count(2)
    rounds = page.get_by_role("article", name="checkpoint").locator(".rounds > details")
    expect(rounds).to_have_count(3)
    first, second, _ = rounds.all()
    for each in (first, second):
        each.locator("summary").first.click()
    expect(first.frame_locator("iframe").locator("body")).to_contain_text("east: unknown")
    expect(second.frame_locator("iframe").locator("body")).to_contain_text("east: 33")
    expect(second).to_contain_text("✗ Broken: It gives the north total.")
    assert all("sandboxed" in error for error in page.errors)


def test_a_large_run_loads_only_the_traces_that_are_opened(page, tmp_path, monkeypatch):
    monkeypatch.setattr(traces, "INLINE_BYTES", 0)
    write_report(write_run(tmp_path, random_trials(60, ["a", "b", "c"], ["m", "n"], repeats=2)))
    page.set_viewport_size({"width": 375, "height": 700})
    visit(page, tmp_path)
    expect(page.locator(".canvas > svg")).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert len(page.urls) == 1

    page.get_by_role("button", name="Show 20 more").click()
    page.locator("button.task").last.click()
    expect(page.locator(".trial .answer")).to_have_count(3)
    assert len(page.urls) == 2
    assert page.errors == []

    shutil.rmtree(tmp_path / traces.FOLDER)
    page.keyboard.press("Escape")
    page.locator("button.task").first.click()
    expect(page.locator(".trial").first).to_contain_text("could not be loaded")


@pytest.mark.parametrize(
    "trials",
    [
        [],
        cell("a", [None] * 2) + cell("b", [None] * 2),
        [in_rounds("x", "a", [10, 0])],
        cell("a", [0], seconds=1) + cell("a", [0.4], model="n", kind="similarity"),
    ],
)
def test_a_run_with_little_to_show(page, tmp_path, trials):
    write_report(write_run(tmp_path, trials, manifest_of(trials)))
    visit(page, tmp_path)
    expect(page.locator("#settings")).to_be_visible()
    assert not {"NaN", "undefined", "null", "false"} & set(page.locator("main").inner_text().split())
    assert page.errors == []
