import re
from decimal import Decimal

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tasks.answers import passes_corrected, passes_official
from tasks.task import Whitelist

numbers = st.decimals(-(10**7), 10**7, places=2).filter(bool)
words = st.text("abcdefghij", min_size=1, max_size=6)
sentences = st.lists(words, max_size=8).map(" ".join)


def only(alias):
    return Whitelist(whitelist=[[alias]])


@pytest.mark.parametrize(
    ("alias", "text", "official", "corrected"),
    [
        ("4", "It is 4.", True, True),
        ("4", "4.5", True, False),
        ("4", "0.4", True, False),
        ("4", "-4", True, False),
        ("4", "x=−4", True, False),
        ("4", "pages 3-4", True, True),
        ("4", "- 4 apples", True, True),
        ("4", "Q4 or 4th", False, False),
        ("4", "4.5kg", True, False),
        ("500 g", "1,500 g", True, False),
        ("gate 4", "gate 4.5", True, False),
        ("gate 4", "gate 4, 100 m on", True, True),
        ("4", "2,4,6", True, True),
        ("30", "at 9:30", True, False),
        ("697", "2,697", True, False),
        ("-2", "-2", False, True),
        ("-2", "5-2", True, False),
        ("-2", "-$2", False, True),
        ("10.5", "10.50", False, True),
        ("0.5", ".5", False, True),
        ("$2697", "$2,697.00", False, True),
        ("$2697", "2697 dollars", False, True),
        ("$2697", "2697 cats", False, False),
        ("50%", "50%", False, True),
        ("50%", "150%", False, False),
        ("50%", "50 men", False, False),
        ("007", "7", False, False),
        ("48 million", "1.48 million", True, False),
        ("Tim Cook", "TIM COOK's", True, True),
        ("48 million", "48\u202fmillion", False, True),
        ("C++", "in C++.", False, True),
    ],
)
def test_where_the_rules_agree_and_differ(alias, text, official, corrected):
    assert (passes_official(text, only(alias)), passes_corrected(text, only(alias))) == (official, corrected)


@given(numbers, st.sampled_from(["{:f}", "{:,f}", "{:.4f}"]), sentences, sentences)
def test_a_number_matches_itself_in_any_format(number, form, before, after):
    assert passes_corrected(f"{before} {form.format(number)} {after}", only(f"{number.normalize():f}"))


@given(numbers, numbers, st.sampled_from(["{:f}", "{:,f}"]))
def test_a_number_matches_no_other(number, other, form):
    for wrong in (other, -number, number * 10, number + Decimal("0.001"), number + 1000):
        if wrong != number:
            assert not passes_corrected(f"It is {form.format(wrong)}.", only(f"{number.normalize():f}"))


@given(st.text(min_size=1))
def test_an_alias_passes_its_own_whitelist(alias):
    assume(alias.strip() == alias)
    assert passes_corrected(alias, only(alias))


@given(st.lists(st.lists(words, min_size=1), min_size=1, max_size=3), st.lists(words, max_size=2), sentences)
def test_on_plain_words_both_rules_are_set_membership(whitelist, blacklist, text):
    said = set(re.findall(r"\w+", text))
    expected = all(said & set(group) for group in whitelist) and not said & set(blacklist)
    answer = Whitelist(whitelist=whitelist, blacklist=blacklist)
    assert passes_official(text.upper(), answer) == passes_corrected(text.upper(), answer) == expected
