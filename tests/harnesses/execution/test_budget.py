import pytest

from evaluation.messages import Usage
from evaluation.records.conditions import Budget
from harnesses.execution.budget import BudgetMeter


@pytest.mark.parametrize(
    ("ends", "turns"), [([400], 50), ([400, 800], 50), ([400, 410, 420], 50), ([100, 200, 300], 9)]
)
def test_time_lowers_the_turns_by_the_typical_one_and_only_after_three(ends, turns):
    meter = BudgetMeter(Budget(timeout=1000))
    for at in ends:
        meter.charge(Usage(calls=1), at)
    assert meter.remaining().turns == turns
