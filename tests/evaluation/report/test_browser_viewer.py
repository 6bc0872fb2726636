"""The viewer of a task's trials, in headless Chromium."""

import re
import shlex
import shutil

import pytest
from playwright.sync_api import expect

from evaluation.records.events import ToolEvent, TurnEvent
from evaluation.records.folder import read_trials
from evaluation.report import write_report
from mcp_tools.documents.render import installed
from tests.support.browsing import PHONE, visit
from tests.support.made_up_runs import trial, write_run
from tests.support.rich_run import LONG_LABEL, SECRET
from tests.support.runs import compare
from tests.support.traces import PARTINGS, USUAL, trace, write_trace

pytestmark = pytest.mark.real


def column(page, harness):
    return page.get_by_role("article", name=f"{harness} on")


def test_the_address_holds_filters_task_trial_and_step_and_back_closes_the_viewer(page, browser, rich):
    visit(page, rich)
    page.get_by_label("Search tasks").fill("car park")
    page.locator("#tasks").get_by_label("Model").select_option("weak")
    page.locator(".matrix tbody td").last.click()
    column(page, "reviewed").get_by_label("Repeat").press("ArrowDown")
    expect(page).to_have_url(re.compile("repeat=1"))
    expect(column(page, "reviewed").locator("option[selected]")).to_have_text("1 ✗")  # It has been drawn again.
    expect(column(page, "reviewed").get_by_label("Repeat")).to_be_focused()
    column(page, "reviewed").get_by_role("button", name="3.1", exact=True).click()
    expect(page.locator(".current")).to_have_count(1)

    other = browser.new_page()
    other.goto(page.url)
    page.reload()
    for each in (page, other):
        expect(each.get_by_role("article", name="reviewed on weak").locator(".current .number")).to_have_text("3.1")
        expect(each.locator(".current")).to_be_in_viewport()
        expect(column(each, "reviewed").get_by_label("Repeat")).to_have_value("1 ✗")
        each.go_back()
        expect(each.locator("dialog")).to_have_count(0)
        expect(each.get_by_label("Search tasks")).to_have_value("car park")
        expect(each.locator(".matrix tbody td")).to_have_count(3)
    other.close()
    page.go_forward()
    expect(page.locator("dialog h2")).to_have_text("Task parking")
    assert page.errors == []


def test_a_failed_trial_names_its_patterns_and_its_steps_stand_level(page, rich):
    visit(page, rich, "#?task=parking&step=3.1")
    react, reviewed = column(page, "react"), column(page, "reviewed")
    expect(page.locator(".expected")).to_contain_text(f"Expected answer: {SECRET}")
    expect(page.locator(".inputs a")).to_have_text(["prices.xlsx", "sign.png"])
    expect(react.locator("header")).to_contain_text("Not solved")
    expect(react.locator(".patterns")).to_contain_text("Never read an input file (prices.xlsx, sign.png)")
    expect(react.locator(".patterns")).to_contain_text("Repeated a call, and got the same result, at model call")
    expect(react).to_contain_text(re.compile(r"Graded by the given rule: .*14"))
    expect(react).not_to_contain_text(re.compile("Wrong answer|Tool errors"))
    expect(react.locator(".flag")).to_have_text(["✗ failed", "repeats 2.1"])
    expect(react.locator("header")).to_be_in_viewport()
    assert page.locator(".content").evaluate("content => content.scrollTop") > 400
    assert len({each.locator("[data-step='3.1']").bounding_box()["y"] for each in (react, reviewed)}) == 1
    column(page, LONG_LABEL).get_by_text("First difference from").click()
    expect(column(page, LONG_LABEL).locator(".diff").first).to_contain_text("+ Answer at once.")
    expect(reviewed.locator(".parts")).to_contain_text("model call 5: react does not make it")


def test_the_offered_command_runs_that_trial_again(page, rich, tmp_path):
    visit(page, rich, "#?task=parking")
    step = column(page, LONG_LABEL).locator("[data-step='1']")
    step.get_by_text("Fork or debug from here").click()
    expect(step.locator(".command")).to_have_count(2)
    fork, debug = map(shlex.split, step.locator(".command").all_inner_texts())
    assert fork[-6:] == ["--replay", str(rich), "--only", "parking", "--fork-at", "1"]
    assert debug == [*fork[:-2], "--debug"]
    again = compare(rich.parent, *debug[2:], out=tmp_path / "again")
    assert [(each["harness"], each["model"], each["replayed_calls"]) for each in again.trials] == [
        (LONG_LABEL, "strong", 1)
    ], again.stderr


def test_a_conversation_reads_as_one_on_a_phone(page, tmp_path):
    events = [
        TurnEvent(at=0, agent="", user="Cancel <b>it</b>."),
        ToolEvent(at=1, seconds=1, name="cancel", arguments={"order": 7}, text="No such order.", error="failed"),
        TurnEvent(at=2, agent="Which one? " + "x" * 300, user=None),
    ]
    write_trace(tmp_path, record := trial("talk", "react", 0), events)
    write_report(write_run(tmp_path, [record]))
    page.set_viewport_size(PHONE)
    visit(page, tmp_path, "#?task=talk")
    said = page.locator(".conversation > *")
    expect(said).to_contain_text(["UserCancel <b>it</b>.", "cancel ✗ failed", "AgentWhich one?", "did not answer"])
    said.nth(1).click()
    expect(said.nth(1)).to_contain_text("No such order.")
    assert page.locator("dialog .content").evaluate("each => each.scrollWidth <= each.clientWidth")
    assert not page.errors


def test_the_page_finds_the_same_partings_as_the_diff_command(page, tmp_path):
    records = []
    for name, (events, _) in {**PARTINGS, "replayed": (trace("16.8", replayed=True), None)}.items():
        records += [trial(name, "usual", 1), trial(name, "other", 0)]
        write_trace(tmp_path, records[-2], USUAL)
        write_trace(tmp_path, records[-1], events)
    write_report(write_run(tmp_path, records))
    visit(page, tmp_path, "#?task=same")
    for name, (_, expected) in PARTINGS.items():
        expect(page.locator("dialog h2")).to_have_text(f"Task {name}")
        said = "Every call is the same"
        if expected == ((1, 0), "request"):
            said = "Its prompts differ from those of usual, but not its tool calls or last reply."
        elif expected:
            (number, position), aspect = expected
            place = f"tool call {number}.{position}" if position else f"model call {number}"
            said = f"Parts from usual at {place}: {'usual does not' if name == 'longer' else f'the {aspect}'}"
        expect(page.locator(".parts")).to_contain_text(said)
        page.get_by_role("button", name="Next").click()
    expect(page.locator(".flag")).to_have_text(["replayed"])


def test_a_workbook_is_shown_as_it_is_drawn_and_can_be_enlarged(page, rich):
    if "libreoffice" not in installed():
        pytest.skip("LibreOffice is not installed")
    found = page.locator(".trial", has=page.locator(".source"))
    # A build has time to draw only the first of the four workbooks for certain.
    first = next(each for each in read_trials(rich) if "sales.xlsx" in each.deliverables)
    visit(page, rich, f"#?task=sales&harness={LONG_LABEL}&on={first.model}&repeat={first.repeat}")
    expect(found.locator(".source")).to_have_text("1 page, drawn by LibreOffice, as for the judge.")
    found.get_by_text("As the tools read it").click()
    expect(found).to_contain_text("Total,,,441.5")
    found.locator("button.picture").click()
    expect(page.locator(".enlarged img")).to_be_visible()
    assert page.locator(".enlarged img").bounding_box()["width"] > 1000
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(1)


def test_sent_alone_it_has_no_broken_image_and_no_dead_link(page, rich, tmp_path):
    shutil.copy(rich / "report.html", tmp_path)
    visit(page, tmp_path, "#?task=parking")
    assert page.locator(".given img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 480
    expect(page.locator(".inputs")).to_contain_text("prices.xlsx")
    expect(page.locator("dialog a")).to_have_count(0)
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".source")).to_be_visible()
    expect(page.locator("dialog a")).to_have_count(0)


def test_the_keyboard_scrolls_and_next_keeps_its_focus_at_the_end(page, rich):
    visit(page, rich, "#tasks?search=report.html")
    page.locator("button.task").first.press("Enter")
    expect(page.locator(".timeline")).to_have_count(3)
    page.keyboard.press("PageDown")
    expect(page.locator(".request")).not_to_be_in_viewport()
    (following := page.get_by_role("button", name="Next")).press("Enter")
    expect(page.locator("dialog h2")).to_have_text("Task page-1")
    expect(following).to_be_disabled()
    expect(following).to_be_focused()


def test_on_a_phone_a_tap_opens_that_trial_and_nothing_is_hidden_without_a_hint(page, rich):
    page.set_viewport_size(PHONE)
    visit(page, rich)
    page.get_by_role("button", name="Sections").click()
    page.get_by_role("link", name="Tasks").click()
    expect(page.locator("#tasks .hint")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    (scores := page.locator("#scores .scroller")).evaluate("box => box.scrollBy(300, 0)")
    assert scores.evaluate("box => box.scrollLeft") > 200
    assert scores.get_by_role("rowheader", name="reviewed").first.bounding_box()["x"] > 0
    broken = """labels => labels.flatMap(label => [...label.childNodes]).filter(word => {
        const range = new Range();
        range.selectNode(word);
        return range.getClientRects().length > 1;
    }).map(word => word.textContent)"""
    assert page.locator(".harness > span").evaluate_all(broken) == []

    page.locator(".matrix tr", has=page.get_by_text("t1", exact=True)).locator("td").nth(1).click()
    shown = page.locator(".trial:visible")
    expect(shown).to_have_attribute("aria-label", f"{LONG_LABEL} on strong")
    expect(shown.locator("header")).to_contain_text("✗ Not solved")
    page.locator(".tabs").get_by_role("button", name="reviewed").click()
    expect(shown.locator("header")).to_contain_text("✓ Solved")
