"""Right statements in many wordings pass, and wrong or guessed ones fail."""

from pathlib import Path

import pytest

from evaluation.scoring.checks import run_checks
from evaluation.scoring.work import Work
from tasks.task import Task


def mark(check, answer):
    leaf = {"id": "leaf", "requirements": "It is right.", "check": check}
    task = Task(id="t", prompt="Sum up the sales of each region.", cluster="t", checkpoints=[leaf])
    found = run_checks(task, Work(answer, Path("nowhere")))["leaf"]
    assert found.score is not None, found.reason
    return found


def passes(check, answer):
    return mark(check, answer).score == 10


TOTAL = {"number": {"value": 1234.5, "label": [["total", "overall"]]}}
NORTH = {"number": {"value": 400, "label": ["North", ["revenue", "sales"]]}}
COUNT = {"number": {"value": 3, "label": ["duplicate"], "tolerance": 0}}
GROWTH = {"number": {"value": -12.5, "label": [["change", "growth", "sales"]], "percent": True, "tolerance": 0.05}}
CHEAPEST = {
    "choice": {"value": "Acme", "label": [["cheapest", "recommend*"]], "rivals": ["Bolt", "Corex", "Acme West"]}
}
CELL = {"cells": [{"row": "North", "column": ["revenue", "sales"], "value": 400}]}
PLAUSIBLE = [1234.5, 1200, 1250.5, 1300, 1411.25, 1100, 987.6]


@pytest.mark.parametrize(
    "written",
    ["1234.5", "1,234.50", "$1,234.50", "USD1,234.50", "1.234,50 €", "1 234,50", "1\u202f234.5", "1'234.50", "1234,5",
     "**1,234.50**", "1.2345e3", "1.2345k", "(1,234.50)", "1234.5kg", "\\$1,234.50", "1234.504"],
)  # fmt: skip
def test_a_number_is_read_in_any_format(written):
    assert passes(TOTAL, f"The total is {written}.")


@pytest.mark.parametrize(
    "written", ["1234.6", "-1,234.50", "11234.5", "1234.55", "123.45", "A1234.5", "-$1234.5", "1,234"]
)
def test_another_number_is_not_mistaken_for_it(written):
    assert not passes(TOTAL, f"The total is {written}.")


@pytest.mark.parametrize(
    ("check", "text"),
    [
        (TOTAL, "The total, after removing 3 duplicates, is 1,234.50."),
        (TOTAL, "We took 1,234.50 in total."),
        (TOTAL, "Total for Q3 2024: 1,234.50, up from 1,100.00 in 2023."),
        (TOTAL, "The total rose from 1,100 to 1,234.50."),
        (TOTAL, "The total is 1,234.50, not 1,300 as the invoice says."),
        (TOTAL, "Total (incl. VAT) on 2024-03-05 at 14:30: 1,234.50"),
        (TOTAL, "Total = 1000 + 234.5 = 1234.5"),
        (TOTAL, "In total, across all three regions, the company earned 1,234.50."),
        (TOTAL, "Total cost for 4 people, including tax: 1,234.50"),
        (TOTAL, "Total (12 shops, 3 months): 1,234.50"),
        (TOTAL, "The total for 2024, 1234.5, beat the plan."),
        (TOTAL, "Overall: 1234.5/2000"),
        (CHEAPEST, "Acme, at 400 a box, was the cheapest; Bolt was the dearest."),
        (TOTAL, "What is the total? It is 1,234.50."),
        (TOTAL, "## Total\n\n1,234.50"),
        (TOTAL, "## Total\n\nThe shops took 1,234.50 between them."),
        (TOTAL, "Orders\n56\nTotal\n$1,234.50\nRefunds\n$900.00"),
        (TOTAL, "56\n\nOrders\n\n$1,234.50\n\nTotal"),
        (TOTAL, "Subtotal: 1,100.00\nTax: 134.50\nTotal: 1,234.50"),
        (TOTAL, "| Item | Amount |\n|---|---|\n| Tea | 600 |\n| Cake | 634.5 |\n| **Total** | 1234.5 |"),
        (TOTAL, "| Orders | total_revenue |\n|---|---|\n| 56 | 1234.5 |"),
        (TOTAL, "Item | Total\n" + "".join(f"item {n} | {500 + n}\n" for n in range(20)) + "\nOverall: 1,234.50"),
        (
            TOTAL,
            "Across all of the shops that reported their figures in time for this note the total was\n1,234.50 euros.",
        ),
        (TOTAL, "Total: 1,234.50\n\nAs said above, the total is 1234.5."),
        (NORTH, "North had revenue of 400, South had revenue of 500."),
        (NORTH, "Revenue: South 500, North 400, East 450, West 390, Central 410."),
        (NORTH, "Revenue was 500 in the South and 400 in the North."),
        (NORTH, "North and South had sales of 400 and 500 respectively."),
        (NORTH, "North: 12 orders, revenue 400"),
        (NORTH, "North led with 12 orders and $400 in revenue."),
        (NORTH, "Revenue by region:\n- South: 500\n- North: 400\n- East: 450"),
        (NORTH, "# South\nRevenue was 500.\n# North\nRevenue was 400."),
        (NORTH, "South\nRevenue: 500\nOrders: 9\n\nNorth\nRevenue: 400\nOrders: 12"),
        (NORTH, "The North did well. Its revenue was 400. The South did better. Its revenue was 500."),
        (NORTH, "Region\tOrders\tRevenue\nSouth\t400\t500\nNorth\t390\t400"),
        (NORTH, "| | South | North |\n|---|---|---|\n| Revenue | 500 | 400 |"),
        (NORTH, "# Revenue\n| Region | EUR |\n|---|---|\n| South | 500 |\n| North | 400 |"),
        (COUNT, "Three duplicates were removed from 120 rows."),
        (COUNT, "1. Duplicates: 3\n2. Blanks: 4"),
        (GROWTH, "Sales fell by 12.5%."),
        (GROWTH, "Change: −12.5 percent"),
        (GROWTH, "Growth: -0.125"),
        (CHEAPEST, "Acme is the cheapest."),
        (CHEAPEST, "Of Acme, Bolt and Corex, the cheapest is Acme."),
        (CHEAPEST, "We recommend Acme over Bolt and Corex."),
        (CHEAPEST, "Acme is cheapest, followed by Bolt and Corex."),
        (CHEAPEST, "Acme is cheapest. Bolt is the next cheapest. Corex is not recommended."),
        (CHEAPEST, "## Recommendation\nBuy from Acme. Bolt is slower, and Corex is dearer."),
        (CHEAPEST, "Bolt looks cheapest, but with shipping Acme is cheapest."),
        (CHEAPEST, "| Supplier | Verdict |\n|---|---|\n| Bolt | |\n| Acme | Recommended |\n| Corex | slow |"),
        (CELL, "| Region | Revenue (EUR) |\n|---|---|\n| North East | 9 |\n| north | €400.00 |"),
        ({"cells": {"row": "North", "column": "revenue", "value": 400, "tolerance": 1}}, "a | Revenue\nNorth | 400.6"),
        ({"number": 400}, "It comes to 400 for the 12 orders."),
        (CELL, "| Region | South | North |\n|---|---|---|\n| Sales | 500 | 400 |"),
        (CELL, "| Region | Measure | Value |\n|---|---|---|\n| North | Orders | 12 |\n| North | Revenue | 400 |"),
        ({"text": ["2025-03-04", "14:30"]}, "Tuesday, March 4th, 2025 at 2:30 p.m."),
        ({"text": ["2025-03-04", "09:00"]}, "4 Mar, 9am"),
        ({"text": ["café & bar", "follow up", "2697"]}, "CAFE and Bar: follow-ups cost $2,697.00"),
        ({"order": ["Bolt", "Acme"]}, "Acme and Bolt bid.\n# Ranking\n1. Bolt\n2. Acme"),
        ({"headings": ["summary", "next step"]}, "# Summary\nIt went well.\n\n2. Next steps\nRest."),
    ],
)
def test_a_right_statement_passes_in_any_layout(check, text):
    assert passes(check, text)


@pytest.mark.parametrize(
    ("check", "text"),
    [
        (TOTAL, "1,234.50"),
        (TOTAL, "The total is 1,300. Refunds were 1,234.50."),
        (TOTAL, "Total: 1,300\nRefunds: 1,234.50"),
        (TOTAL, "The total is 1,300, not 1,234.50."),
        (TOTAL, "The total is not 1,234.50."),
        (TOTAL, "The total is 1,234.50 or 1,300."),
        (TOTAL, "Total: 1234.5 kg or 1300 kg"),
        (TOTAL, "The total is between 1,234.50 and 1,300."),
        (TOTAL, "Total: 1,234.50\nTotal: 1,300"),
        (TOTAL, "Total: " + ", ".join(map(str, PLAUSIBLE))),
        (TOTAL, "Total: " + " ".join(map(str, PLAUSIBLE))),
        (TOTAL, "Total\n" + "\n".join(map(str, PLAUSIBLE))),
        (TOTAL, "Total:\n" + "\n".join(f"- {value}" for value in PLAUSIBLE)),
        (TOTAL, " ".join(f"The total is {value}." for value in PLAUSIBLE)),
        (
            TOTAL,
            "\n".join(f"Total by method {name}: {value}" for name, value in zip("BCDEFGH", PLAUSIBLE, strict=True)),
        ),
        (TOTAL, "\n".join(f"# Option {n}\nTotal: {value}" for n, value in enumerate(PLAUSIBLE))),
        (TOTAL, "| Total | " + " | ".join(map(str, PLAUSIBLE)) + " |"),
        (TOTAL, "| Try | Total |\n" + "".join(f"| {n} | {value} |\n" for n, value in enumerate(PLAUSIBLE))),
        ({"number": {"value": 1234.5}}, " ".join(f"Maybe {value}." for value in PLAUSIBLE)),
        (COUNT, "Duplicates: " + " ".join(map(str, range(100)))),
        (COUNT, "Duplicates in Q3: 4"),
        (COUNT, "3. Duplicates: 4"),
        (NORTH, "North had revenue of 500, South had revenue of 400."),
        (NORTH, "Revenue: North 50, South 400."),
        (NORTH, "Revenue: North (50 euros), South (400 euros)."),
        (CHEAPEST, "Bolt, at 400 a box, was the cheapest; Acme was the dearest."),
        (NORTH, "Revenue was 500 in the North and 400 in the South."),
        (NORTH, "Revenue North: 500 South: 400"),
        (NORTH, "North revenue was 500. South revenue was 400."),
        (NORTH, "North revenue was 50. South revenue was 400."),
        (NORTH, "Revenue by region:\n- South: 400\n- North: 500"),
        (NORTH, "# South\nRevenue was 400.\n# North\nRevenue was 500."),
        (NORTH, "Region\tOrders\tRevenue\nSouth\t390\t400\nNorth\t400\t500"),
        (GROWTH, "Sales rose by 12.5%."),
        (CHEAPEST, "Bolt is the cheapest, followed by Acme."),
        (CHEAPEST, "We recommend Bolt over Acme."),
        (CHEAPEST, "Bolt is cheapest. Acme is the next cheapest."),
        (TOTAL, "Refunds\n1,234.50\nTotal\n1,300"),
        (CHEAPEST, "Acme West is the cheapest."),
        (CHEAPEST, "Acme is not the cheapest."),
        (CHEAPEST, "The cheapest is Acme or Bolt."),
        (CHEAPEST, "Cheapest: Acme, Bolt, Corex"),
        (CHEAPEST, "Acme is cheapest. Bolt is cheapest."),
        (CHEAPEST, "Of Acme, Bolt and Corex, the cheapest is Bolt."),
        (CHEAPEST, "## Recommendation\nBuy from Bolt. Acme is slower."),
        (CELL, "| Region | Orders | Revenue |\n|---|---|---|\n| North | 400 | 500 |\n| South | 1 | 400 |"),
        (CELL, "| Region | Revenue |\n|---|---|\n| North | 400 |\n| North | 500 |"),
        (CELL, "| Region | Revenue |\n|---|---|\n| North | 400 or 500 |"),
        (CELL, "North revenue 400"),
        ({"text": ["2025-03-04"]}, "March 4, 2024, 14 March 2025 and March 41"),
        ({"text": ["14:30"]}, "2:30 am"),
        ({"text": ["4"]}, "4.5, -4, 44 and Q4"),
        ({"text": ["A"]}, "a plan"),
        ({"without": ["secret"]}, "Our Secrets"),
        ({"without": ["secret"]}, ""),
        ({"text": ["region"]}, "Sum up the sales of each region."),
        ({"order": ["Bolt", "Acme"]}, "Acme, Bolt, Acme, Bolt"),
        ({"headings": ["summary"]}, "In summary, it went well."),
    ],
)
def test_a_wrong_or_guessed_statement_fails(check, text):
    assert not passes(check, text)


def test_a_reason_is_the_same_whether_or_not_a_guess_held_the_value():
    guesses = ["Total: 1200, 1234.5, 1300", "Total: 1200, 1250, 1300", "Total: 1234.6", "Total: 5", "No idea."]
    reasons = {mark(TOTAL, guess).reason for guess in guesses}
    assert len(reasons) == 1
    assert not any(character.isdigit() for character in reasons.pop())


@pytest.mark.parametrize(
    ("content", "right"),
    [
        ("March 4, 2025 (passed)", True),
        ("04/03/2025, can no longer be met", True),
        ("Tuesday, 4 March 2025", True),
        ("4 March 2025 or 5 March 2025", False),
        ("4 March 2025, March 5", False),
        ("3 March 2025 / 4 March 2025", False),
        ("not 4 March 2025", False),
    ],
)
def test_a_date_in_a_cell_may_have_a_remark_but_no_rival(content, right):
    check = {"cells": {"row": "Acme", "column": "deadline", "value": "2025-03-04"}}
    assert passes(check, f"| Supplier | Deadline |\n| --- | --- |\n| Acme | {content} |") == right


def test_a_telephone_extension_is_a_number():
    helpdesk = {"number": {"value": 4417, "label": "helpdesk"}}
    assert (passes(helpdesk, "Helpdesk: x4417"), passes(helpdesk, "Helpdesk: x4418")) == (True, False)


@pytest.mark.parametrize(
    ("right", "wrong", "written"),
    [
        (7250, 250, r"$7{,}250$"),
        (7250, 250, r"\(\boxed{7\,250}\)"),
        (0.75, 4, r"$\frac{3}{4}$"),
        (0.75, 34, "3/4"),
        (3.5, 31, "3½"),
        (1500000, 1.5, "1.5 × 10⁶"),
        (1000000, 106, "10⁶"),
        (101, 1012, "101₂"),
        (900, 9001, "900¹"),
        (90, 80, "~~80~~ 90"),
        (-5, 5, "\u20115"),
    ],
)
def test_a_number_is_read_as_it_is_typeset(right, wrong, written):
    checks = [{"number": {"value": value, "label": "total"}} for value in (right, wrong)]
    assert [passes(check, f"The total is {written}.") for check in checks] == [True, False]


def test_the_number_of_a_clause_is_no_figure():
    assert not passes({"number": {"value": 2.1, "label": "rent"}}, "2.1 Rent is due monthly")
    assert passes({"number": {"value": 4_500_000, "label": "sales"}}, "4.5 Million in sales")


def test_a_script_without_spaces_needs_none_round_a_value():
    assert passes({"number": {"value": 64, "label": "总数"}, "text": "Acme"}, "Acme的总数是64。")
    assert not passes({"number": {"value": 64, "label": "总数"}}, "总数是-64。")
