"""The report's sections, and what can be taken out of them, in headless Chromium."""

import csv
from io import StringIO
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from evaluation.report import write_report
from tests.support.browsing import saved, table_as, visit
from tests.support.latex import ODD_LABEL, compiled
from tests.support.made_up_runs import random_trials, read_summary, write_run
from tests.support.made_up_study import made_up_study
from tests.support.rich_run import LONG_LABEL

pytestmark = pytest.mark.real


def rows_of(page, label):
    return list(csv.DictReader(StringIO(table_as(page, label, "CSV"))))


def test_tables_are_saved_whole_with_the_summarys_figures(page, rich):
    visit(page, rich)
    scores = {(row["Harness"], row["Model"]): float(row["Score"]) for row in rows_of(page, "Scores")}
    expected = {(cell["harness"], cell["model"]): 100 * cell["score"] for cell in read_summary(rich)["cells"]}
    assert scores == pytest.approx(expected, abs=0.051)
    assert len(rows_of(page, "Tasks against harnesses")) == 44
    page.get_by_label("Search tasks").fill("car park")
    assert [row["Task"] for row in rows_of(page, "Tasks against harnesses")] == ["parking"]
    assert "| strong | careful\\_planner,with=notes | 2.3 |" in table_as(page, "Scores", "Markdown")
    levels = {row["Difference level (%)"] for row in rows_of(page, "Paired differences")}
    assert levels == {"95", "97.5", "98.33333333"}
    assert [row["Rank group"] for row in rows_of(page, "Scores")[:3]] == ["1", "2", "1"]


def test_saved_tables_keep_a_label_as_text(page, tmp_path):
    write_report(write_run(tmp_path, random_trials(6, [ODD_LABEL, "b"], ["[m]", "n"])))
    visit(page, tmp_path)
    assert rows_of(page, "Scores")[0]["Harness"] == f"'{ODD_LABEL}"
    tables = [saved(page, button) for button in page.get_by_role("button", name="LaTeX").all()]
    assert len(tables) >= 6
    assert "Overfull" not in compiled(tmp_path, *tables)


def test_a_saved_chart_needs_nothing_from_the_page_also_in_the_dark(page, rich):
    page.emulate_media(color_scheme="dark")
    visit(page, rich)
    page.get_by_label("Measure").select_option("Seconds")
    charts = [saved(page, button) for button in page.get_by_role("button", name="SVG").all()]
    assert len(charts) == 8
    assert not any(word in chart for chart in charts for word in ("var(", "currentColor", "light-dark"))
    by_model, by_cost = map(ElementTree.fromstring, charts[5:7])
    assert {"react", LONG_LABEL, "reviewed", "Seconds for a trial →"} <= set(by_cost.itertext())
    lines = by_model.find(".//*[@aria-label='line']")
    assert [line.get("stroke") for line in lines] == ["rgb(42, 111, 214)", "rgb(217, 98, 15)", "rgb(12, 145, 114)"]


def test_printing_cuts_no_table(page, rich):
    page.set_viewport_size({"width": 700, "height": 1000})
    visit(page, rich)
    page.emulate_media(media="print")
    page.pdf()
    assert (
        page.locator("table").evaluate_all("all => Math.max(...all.map(t => t.getBoundingClientRect().right))") <= 700
    )
    expect(page.locator(".matrix tbody tr")).to_have_count(44)


def test_the_theme_is_kept_metrics_are_explained_and_rounds_link_to_trials(page, rich):
    visit(page, rich)
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    for name in read_summary(rich)["cells"][0]["metrics"]:
        expect(page.locator("#metrics .footnote")).to_contain_text(f"{name}: ")
    page.locator("#rounds").get_by_role("link", name="page-1").first.click()
    expect(page.locator(".trial.focused .rounds > details")).to_have_count(2)
    assert page.errors == []


def test_a_count_of_a_pattern_leads_to_its_trials(page, tmp_path):
    count = write_report(made_up_study(tmp_path)).patterns[0]
    visit(page, tmp_path)
    row = page.locator("#why tbody tr").first
    expect(row).to_contain_text("Overflowed its context")
    row.get_by_role("link", name=f"{count.lost} of {count.all_lost}", exact=True).click()
    lost = {each.task for each in count.sightings if each.outcome == "lost"}
    expect(page.locator("#tasks [role=status]")).to_contain_text(f"{len(lost)} of")
    assert set(page.locator("button.task b").all_inner_texts()) <= lost
    page.locator("button.task").first.click()
    expect(page.locator(".focused .patterns")).to_contain_text("Overflowed its context")
    assert page.errors == []


def test_costs_the_stop_the_ablation_and_the_audit(page, tmp_path):
    summary = write_report(made_up_study(tmp_path))
    visit(page, tmp_path)
    first = summary.comparisons[0]
    expect(page.locator(".gate")).to_have_text(summary.gate.text)
    expect(page.locator("#verdicts")).to_contain_text("fails 1 of 2 probes: boast")
    expect(page.locator("#verdicts table, #verdicts figure")).to_have_count(0)
    expect(page.locator("#variance")).to_contain_text(summary.spread.text)
    expect(page.locator("#cost")).to_contain_text(first.cost.text)
    expect(page.locator("#stopping")).to_contain_text(summary.savings.text)
    expect(page.locator("#stopping .canvas [aria-label=dot] path")).to_have_count(len(first.stop.looks))
    findings = [part.finding for ablation in summary.ablations for part in ablation.parts]
    assert [row["Finding"] for row in rows_of(page, "Parts of whole")] == findings
    expect(page.get_by_label("Verdicts under another judge")).to_contain_text("changes")
    assert not {"NaN", "undefined", "null", "false"} & set(page.locator("main").inner_text().split())
    page.get_by_text("Boast: 1 wrong verdict").click()
    page.locator("#audit a").click()
    expect(page.locator(".trial.focused")).to_have_attribute("aria-label", "whole on small")
    assert page.errors == []
