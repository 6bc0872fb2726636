"""Links, the reader's place, and what the viewer sets side by side, in headless Chromium."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from evaluation.report import write_report
from harnesses.progress.live_server import listening
from tests.support.browsing import visit
from tests.support.made_up_runs import trial, write_run
from tests.support.runs import write
from tests.support.traces import ADD, READ, USUAL, trace, write_trace

pytestmark = pytest.mark.real

HARNESSES = "loop", "planner", "third"
APART = {("t1", "planner", "n", 1), ("t7", "third", "m", 1)}
PAGE = """<!doctype html><link rel=stylesheet href="css/a style.css"><h1>Sales</h1><img src="./logo.png?v=1">
<a href="other.html">More</a> <a href="#end" target="_self">Down</a><img src="../../secret.png">
<p style="height:3000px"></p><p id="end">End</p>"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("places")
    keys = [(f"t{n}", harness, model, r) for n in range(30) for harness in HARNESSES for model in "mn" for r in (0, 1)]
    trials = [trial(*key[:2], float(key not in APART), *key[2:], answer=f"{key[2]} {key[3]}") for key in keys]
    trials[0] = trials[0].model_copy(update={"deliverables": ("site/index.html",)})
    site = folder / trials[0].dir / "workspace" / "site"
    write(site / "index.html", PAGE)
    write(site / "css" / "a style.css", "h1 { color: rgb(1, 2, 3); background: url(../logo.png) }")
    for path in (site / "logo.png", site.parents[1] / "secret.png"):
        Image.new("RGB", (33, 20)).save(path)
    write_trace(folder, trials[0], USUAL)
    write_trace(folder, trials[4], trace("A plan.", [READ], [(ADD[0], {"expression": "7"}, "7")], "7", system="Plan."))
    write_report(write_run(folder, trials))
    return folder


def column(page, harness):
    return page.get_by_role("article", name=f"{harness} on")


def test_a_link_gives_the_same_columns_and_another_model_keeps_the_choices(page, browser, run):
    visit(page, run, "#?task=t2")
    column(page, "planner").get_by_label("Repeat").select_option(index=1)
    expect(page.locator(".answer")).to_have_text(["m 0", "m 1", "m 0"])
    page.get_by_label("Against", exact=True).select_option("third")
    page.locator(".tabs").get_by_role("button", name="loop").click()
    fresh = browser.new_page()
    fresh.goto(page.url)
    for each in (page, fresh):
        expect(each.locator(".answer")).to_have_text(["m 0", "m 1", "m 0"])
        each.locator("dialog").get_by_label("Model").select_option("n")
        expect(each.locator(".answer")).to_have_text(["n 0", "n 1", "n 0"])
        expect(each.get_by_label("Against", exact=True)).to_have_value("third")
    fresh.close()
    expect(page.get_by_role("alert")).to_be_hidden()
    for address, said in {
        "t2&repeat=7": "of this task, repeat 7",
        "t2&harness=gone&on=m": "of this task by gone on m",
        "t99": "of such a task",
    }.items():
        visit(page, run, f"#?task={address}")
        expect(page.get_by_role("alert")).to_have_text(f"This run has no trial {said}.")
    assert page.errors == []


@pytest.mark.parametrize(("label", "shown"), [("Repeat", "0 ✓"), ("Model", "m")])
def test_a_choice_that_a_click_overtakes_does_not_stay_on_other_trials(page, run, label, shown):
    visit(page, run, "#?task=t2")
    choice = page.locator("dialog").get_by_label(label).first
    choice.evaluate("""select => {
        select.selectedIndex = 1;
        select.dispatchEvent(new Event("change"));
        document.querySelector(".tabs button").click();
    }""")
    expect(choice).to_have_value(shown)
    expect(page.locator(".answer")).to_have_text(["m 0"] * 3)


def test_a_disagreement_opens_on_its_model_and_repeat(page, run):
    visit(page, run, "#tasks?disagree=1")
    page.locator("button.task").first.click()
    expect(page.locator(".answer")).to_have_text(["n 1"] * 3)
    expect(page.locator(".focused")).to_contain_text(re.compile("planner.*Not solved"))
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".answer")).to_have_text(["m 1"] * 3)
    expect(page.locator(".focused")).to_contain_text(re.compile("third.*Not solved"))


def test_the_keyboard_opens_a_cell_and_comes_back_to_it(page, run):
    visit(page, run, "#tasks")
    page.locator("#task-t25 button").focus()
    for key in ("Tab", "Tab"):
        page.keyboard.press(key)
    scrolled = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(page.locator(".focused")).to_have_attribute("aria-label", "planner on m")
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("link", name="t25, planner on m")).to_be_focused()
    assert page.evaluate("scrollY") == scrolled


def test_a_planners_calls_stand_level_with_a_loops(page, run):
    visit(page, run, "#?task=t0")
    expect(page.locator(".timeline > .tool")).to_have_count(4)
    loop, planner = (column(page, each).locator(".timeline > .tool") for each in HARNESSES[:2])
    assert [each.bounding_box()["y"] for each in loop.all()] == [each.bounding_box()["y"] for each in planner.all()]
    said = "Its prompts differ from those of loop. First acts differently at tool call 3.1: the call differs."
    expect(column(page, "planner").locator(".parts")).to_have_text(said)


def test_a_served_page_has_its_own_files_and_stays_confined(page, run):
    page.context.set_offline(False)
    with listening(0) as serve:
        page.goto(f"{serve(run)}#?task=t0")
        frame = page.frame_locator(".trial iframe")
        expect(frame.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
        expect(frame.locator("h1")).to_have_css("background-image", re.compile("data:image/png"))
        expect(frame.locator("img")).to_have_count(2)
        for image, width in zip(frame.locator("img").all(), (33, 0), strict=True):
            expect(image).to_have_js_property("complete", True)
            expect(image).to_have_js_property("naturalWidth", width)
        for link in frame.get_by_role("link").all():
            link.click()
        expect(frame.locator("h1")).to_have_text("Sales")

        (enlarge := page.get_by_role("button", name="Enlarge")).click()
        expect(page.locator(".enlarged iframe")).to_be_focused()
        page.keyboard.press("End")
        expect(page.frame_locator(".enlarged iframe").locator("#end")).to_be_in_viewport()
        page.go_back()
        expect(page.locator("dialog")).to_have_count(1)
        expect(enlarge).to_be_focused()
        enlarge.press("Enter")
        page.locator(".enlarged").get_by_role("button", name="Close").press("Enter")
        expect(page.locator("dialog")).to_have_count(1)
        page.wait_for_function("() => !history.state.enlarged")
        page.get_by_role("button", name="Close").click()
        expect(page.locator("dialog")).to_have_count(0)
        assert len(page.context.pages) == 1


def test_an_input_has_a_preview_and_a_review_gives_the_checkpoints_text(page, rich):
    visit(page, rich, "#?task=parking")
    page.get_by_text("Preview prices.xlsx").click()
    expect(page.locator(".request .source")).to_contain_text(re.compile("drawn by|As the tools read it"))
    visit(page, rich, "#?task=page-0")
    expect(column(page, "reviewed").locator(".timeline > .review").first).to_contain_text("It gives the south total.")
