"""`--watch`, followed in headless Chromium."""

import re
import subprocess
import threading

import pytest
from playwright.sync_api import expect

from tests.support.model_server import ModelServer
from tests.support.runs import calculating, command, sums, write

pytestmark = pytest.mark.real

TASKS = 14
HASTY = """
from harnesses import Message


async def run(trial):
    return (await trial.chat([Message.user("Guess.")])).text
"""


def test_a_run_is_followed_from_its_first_trial_to_its_verdict(page, tmp_path):
    may_answer = threading.Semaphore(0)

    def model(seen):
        if seen.results:
            assert may_answer.acquire(timeout=120)
        return "No idea." if "Guess" in seen.text else calculating(seen)

    write(tmp_path / "hasty.py", HASTY)
    with ModelServer(model) as server:
        arguments = "--tasks", sums(tmp_path, TASKS), "--harness", "react", "hasty.py:run,as=hasty", "--concurrency", 1
        words = command(*arguments, "--model", server.spec(input_price=1, output_price=1), "--watch")
        with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
            try:
                address = next(found[0] for line in process.stdout if (found := re.search(r"http://127\S+/$", line)))
                follow(page, address, may_answer)
            finally:
                may_answer.release(TASKS)
            assert "react beats hasty" in process.communicate()[0]
    assert process.returncode == 0
    assert not (tmp_path / "out" / "in-flight").exists()


def follow(page, address, may_answer):
    page.context.set_offline(False)
    page.goto(address)
    page.evaluate("window.neverReloaded = true")
    status, first = page.locator("#live [role=status]"), page.locator(".in-flight").first
    first.get_by_text("on t0").click()
    expect(status).to_contain_text("Running · 0 of 28 trials · 1 in flight")
    expect(first.locator(".tool")).to_contain_text("expression: 11 * 2")

    may_answer.release(10)
    expect(page.locator(".matrix tbody tr")).to_have_count(10)
    expect(status).to_contain_text(re.compile(r"20 of 28 trials.*\$0\.\d+ spent"))
    expect(first.get_by_role("link")).to_contain_text("Solved")
    expect(page.get_by_label("Scores", exact=True).get_by_role("row", name="react")).to_contain_text("100")
    # Ten wins in ten would be a verdict, had the run been planned to end here.
    expect(page.locator("#verdicts")).to_contain_text("No verdict yet")
    assert "beats" not in page.locator("main").inner_text()

    page.get_by_label("Measure").select_option("Seconds")
    (row := page.locator("#task-t3 button")).focus()
    place = row.bounding_box()["y"]
    may_answer.release()
    expect(page.locator(".matrix tbody tr")).not_to_have_count(10)
    expect(row).to_be_focused()
    expect(page.get_by_label("Measure")).to_have_value("Seconds")
    assert row.bounding_box()["y"] == pytest.approx(place, abs=2)

    row.press("Enter")
    expect(page.locator(".trial .answer")).to_have_text(["It is 55", "No idea."])
    may_answer.release(TASKS)
    expect(page.locator("#verdicts")).to_contain_text("react beats hasty by 100 points")
    expect(status).to_contain_text("Ended · 28 of 28 trials")
    expect(page.locator("dialog h2")).to_have_text("Task t3")
    expect(status).to_contain_text("no longer served")
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".trial .answer")).to_have_text(["It is 66", "No idea."])
    assert page.evaluate("window.neverReloaded")
    assert page.errors == []
