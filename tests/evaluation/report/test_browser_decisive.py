"""What `why --fork` found, in the trial viewer."""

import pytest
from playwright.sync_api import expect
from pydantic_core import to_json

from evaluation.records.forks import DECISIVE, FORKS, Decisive, StepTally
from evaluation.report import write_report
from mcp_tools.core.writing import write_whole
from tests.support.browsing import PHONE, visit
from tests.support.made_up_runs import trial, write_run
from tests.support.traces import USUAL, write_trace

pytestmark = pytest.mark.real


def test_the_viewer_marks_the_decisive_step_and_draws_the_curve(page, tmp_path):
    lost = trial("bill", "react", 0, model_calls=2)
    write_run(tmp_path, [lost])
    write_trace(tmp_path, lost, USUAL)
    curve = StepTally(step=1, solved=7, rollouts=8), StepTally(step=2, solved=1, rollouts=10)
    figures = {"step": 1, "before": 7 / 8, "after": 0.1, "rollouts": 18, "calls": 2, "live_calls": 26}
    found = Decisive(**lost.key._asdict(), **figures, shape="step", curve=curve)
    write_whole(tmp_path / FORKS / "react" / DECISIVE, to_json([found]))
    write_report(tmp_path)

    page.set_viewport_size(PHONE)
    visit(page, tmp_path, "#?task=bill")
    expect(page.locator(".search")).to_contain_text("success in 7 of 8 rollouts; kept, in 1 of 10")
    expect(page.locator(".search svg [aria-label=dot] > *")).to_have_count(2)
    assert page.locator(".search").bounding_box()["width"] <= PHONE["width"]
    page.get_by_role("button", name="Go to model call 1").click()
    expect(page.locator(".current .flag.decisive")).to_be_in_viewport()
    expect(page.locator(".flag.decisive")).to_have_count(1)
    assert page.errors == []
