"""The strict rule: an answer must commit. The examples are model-written and model-labelled."""

import pytest

from tasks.answers import passes_corrected, passes_official, passes_strict
from tasks.load import load_tasks
from tasks.task import Whitelist

WORKING = """\
To find the cost, I read the sign with OCR.

1. The first 2 hours cost $3.00 each, so 2 × 3.00 = 6.00.
2. The next 5 hours cost $2.40 each: 5 × 2.40 = 12.00.
3. A discount of $1.20 applies after 6 hours.

"""
RECEIPT = "- Tea: 3.50\n- Cake: 4.20\n- Soup: 6.10\n- Bread: 1.00\n- Water: 2.00\n"

COMMITTED = [
    *(
        ("16.8", WORKING + ending)
        for ending in (
            "So seven hours cost $16.80.",
            "**Answer: $16.80**\n\nLet me know if you want the price for 8, 9 or 10 hours!",
            "### Final Answer\n\n$$\n\\boxed{16.80}\n$$",
            "6.00 + 12.00 - 1.20 + 0 + 0.00 × 7 = 16.80",
            "\\[\n6.00 + 12.00 - 1.20 = 16.80\n\\]\n\nI hope that helps.",
            "The total is $16.80. Note that this assumes all 7 hours fall on a weekday.",
            "You pay **$16.80** for 7 hours (2 at $3.00 and 5 at $2.40, less $1.20).",
            "That comes to 16.80 dollars.\n\nCheck: 16.80 / 7 = 2.40 an hour.",
            "#### 16.8",
        )
    ),
    ("16.8", f"{RECEIPT}- **Total: 16.80**"),
    ("16.8", f"{RECEIPT}\nYou will pay 16.80"),
    ("16.8", "| Item | Price |\n|---|---|\n| a | 1 |\n| b | 2 |\n| c | 3 |\n| d | 4 |\n| e | 6.8 |\n| Total | 16.80 |"),
    ("16.8", f"The bill is $16.80.\n\nHere's the breakdown:\n{RECEIPT}"),
    ("16.8", f"The bill is **$16.80**.\n\n{RECEIPT}"),
    ("16.8", f"The bill comes to $16.80, made up of:\n{RECEIPT}"),
    ("16.8", "Final Answer: The sign says 2.40 for each hour. Seven hours cost 16.80."),
    ("12", "12. That is because 3 boxes hold 4 each."),
    ("12", "12\n\nI counted 5 on the left and 7 on the right."),
    ("12", "The answer is 12. There are 5 on the left and 7 on the right."),
    ("12", "The answer is 13. Wait, I counted one twice. There are 12."),
    ("12", "It is 12, not 13."),
    ("12", "In 2024, 12 people left."),
    ("12", "It is probably about 12."),
    ("12", "2 + 3 = 5\n5 + 7 = 12"),
    ("12", "The total is 12 (3 × 4)."),
    ("12", "先算3乘4。答案是12。"),
    ("27", "There are 3 boxes of 12, which makes 36, and after using 4, then 3, then 2 more we are left with 27."),
    ("47.98", "You should pay $47.98 in total. The burger is $19.99, the salad $12.99 and the wine $15.00."),
    ("64", "So there are 64 squares. (8 × 8)"),
    ("Paris", "After comparing London, Rome and Paris, the cheapest is Paris."),
    ("guitar", "The man is playing a guitar. The room is dim."),
    ("420", "For 3 adults and 2 children over 7 days at $12 each, you pay $420."),
    ("90", "It takes 90 minutes, or 1.5 hours."),
    ("0.5", "The chance is 0.5, or 50%."),
    ("9:30", "The sign lists 8:00, 9:00 and 9:30 for the three banks. The nearest opens at 9:30 AM."),
    (["2", "3"], "Factoring gives (x-2)(x-3) = 0, so x = 2 or x = 3."),
    (["Saturday", "20"], "The warmest day is Saturday. It will be 20 degrees."),
    (["jeans", "sneakers"], "With $100 you can buy:\n- Jeans ($60)\n- Sneakers ($40)"),
    ("London", "The sign names Paris, Rome and Oslo as origins. The photo itself was taken in London, England, UK."),
    ("Tim Cook", "The logo is Apple's. Its CEO is Tim Cook. He followed Steve Jobs in 2011."),
    ("Golden retriever", "The dog is a **Golden Retriever**. The breed comes from Scotland and is friendly."),
    ("yes", "Yes, you can afford it. The two items cost $45, and you have $50."),
    ("blue", "I looked at the middle car. It is blue. Let me know if you need more."),
]
UNCOMMITTED = [
    *(("12", separator.join(map(str, range(101)))) for separator in (" ", ", ", "\n", "\n\n", ". ", "\n- ")),
    *(("12", separator.join(map(str, range(13)))) for separator in (" ", "\n", ".\n", "\n\n")),
    ("12", "The answer is 12 or 13."),
    ("12", "It is either 11 apples or 12 apples."),
    ("12", "It is 12 (or possibly 13)."),
    ("12", "It is 12, though it could be 13."),
    ("12", "The answer is 12. Or maybe 13."),
    ("12", "It might be 13. It might be 12."),
    ("12", "It is 10. It is 11. It is 12."),
    ("12", "Somewhere between 12 and 15."),
    ("12", "About 10-12."),
    ("12", "The candidates are 11, 12, 13."),
    ("12", "12, 13"),
    ("12", "Options:\n1. 11\n2. 12\n3. 13"),
    ("12", "$\\boxed{12}$ or $\\boxed{13}$"),
    ("12", "It is not 12."),
    ("12", "The subtotal is 12. Tax is 1. You pay 13."),
    ("12", "The subtotal is **12**. Tax is 1. So the total is 13."),
    ("12", "12 + 1 = 13"),
    ("12", "With 12 left over, we need $\\boxed{13}$."),
    ("12", "I first thought 12, but it is 13."),
    ("12", "The answer is 12. Wait, I missed one. There are 13."),
    ("12", WORKING + "So seven hours cost $16.80."),
    ("2", RECEIPT),
    ("6.1", f"The receipt says:\n{RECEIPT}"),
    ("8", "(9, 397, 496, 453) Leagues under the Sea\n(800, 397, 838, 448) 8"),
    ("12", "Opened in 1931, the hall has 12 doors. It was rebuilt in 1950. About 400 people work there."),
    ("London", "London or Paris."),
    ("London", "It could be Paris, or maybe London."),
    ("London", "It is London. It could also be Paris."),
    ("London", "Paris, London, Rome"),
    ("London", "London, Paris, Rome, Berlin and Oslo"),
    ("London", "- London\n- Paris\n- Rome"),
    ("London", "It is not London."),
    ("London", "I thought of London at first. The city is Paris."),
    ("London", "DEPARTURES\nParis 9:10\nRome 9:25\nOslo 9:40\nBerlin 9:55\nLondon 10:05"),
    ("London", "London. Paris. Rome. Berlin."),
    ("B", "A B C D"),
    ("14.5", "(9, 8, 90, 20) Risotto 14.5\n(9, 30, 90, 42) Gnocchi (V)\n(9, 50, 90, 62) Soup 6\n(9, 70, 90, 82) Tea 3"),
    ("12", "I can't tell whether it is 12."),
    ("blue", "red, green, blue, yellow"),
    ("yes", "Yes or no."),
    (["2", "3"], "x is 1, 2, 3, 4 or 5"),
]


def short(value):
    return repr(value)[-50:]


@pytest.mark.parametrize(("wanted", "text"), COMMITTED, ids=short)
def test_a_right_answer_passes_however_much_working_it_shows(wanted, text):
    assert passes_strict(text, Whitelist(whitelist=wanted))


@pytest.mark.parametrize(("wanted", "text"), UNCOMMITTED, ids=short)
def test_hedges_lists_and_pasted_text_pass_only_the_corrected_rule(wanted, text):
    answer = Whitelist(whitelist=wanted)
    assert (passes_corrected(text, answer), passes_strict(text, answer)) == (True, False)


def test_gta_s_reference_answers(gta_data):
    tasks = [task for task in load_tasks(str(gta_data / "gta-atomic")) if task.answer]
    failing = [
        [task.id for task in tasks if not rule(task.chain[-1].text, task.answer)]
        for rule in (passes_official, passes_corrected, passes_strict)
    ]
    # Task 40's answer names ten states, and its whitelist three. The other two have no answer.
    assert (len(tasks), len(failing[0]), failing[1:]) == (156, 13, [["115", "211"], ["40", "115", "211"]])
