import re
from decimal import Decimal

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tasks.answers import passes_corrected, passes_official, passes_strict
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


@pytest.mark.parametrize(
    ("alias", "right", "wrong"),
    [
        ("7250", [r"$\boxed{7{,}250}$", r"\(7\,250\)", "7\u202f250", "7 250", r"7,\!250", "７２５０"], ["17{,}250"]),
        ("250", ["100，250"], [r"$\boxed{7{,}250}$", r"\(7\,250\)", "7\u2009250"]),
        ("0.5", [r"\frac{1}{2}", r"$\dfrac12$", "½", "1/2", "5/10"], ["1/2/2024", "-½", "3½", "11/2"]),
        ("3.5", ["3½", r"3\frac{1}{2}", "3 1/2", "7/2"], ["31/2"]),
        ("3/4", ["¾", r"\boxed{\frac{3}{4}}", "0.75"], ["13/4", "3/40"]),
        ("2", ["2kg", "2m²", "2pm", "2*3", "**2**", "_2_"], ["½", "1/2", "2/3", "x²", "H₂O", "2nd", "2D", "√2", "2x"]),
        ("8", ["8/10", "8¹", "8[^1]"], ["~~8~~ 9", "8e3"]),
        ("34", [], ["3*4", "3**4", "3⁴"]),
        ("1500000", [r"1.5 \times 10^{6}", "1.5×10⁶", "1.5e6", "1.5 million"], ["1.5 × 10⁻⁶"]),
        ("10", ["10"], ["10⁶"]),
        ("-5", ["\u20115", "−5", "–5 °C", r"$-5^\circ$C", "气温是-5度"], ["5"]),
        ("5", ["3–5"], ["\u20115", "气温是-5度"]),
        ("$12", [r"$\$12$", r"\$12.00", "USD 12", "US$12", "from $10 to $12"], ["$12$ cats", "€12"]),
        ("25%", [r"$25\%$", "25\u00a0%", "25％"], ["25"]),
        ("24GB", ["24 GB", r"24\,\text{GB}", "**24** GB"], ["124 GB", "24 GBit"]),
        ("500 g", ["500g"], ["1,500g", "500 gb"]),
        ("5:30", ["5:30PM"], ["15:30"]),
        ("14:00-16:30", ["14:00–16:30", "14:00 - 16:30"], ["14:00-16:00"]),
        (r"-\sqrt{2}", ["−√2", r"$-\sqrt{2}$", "-sqrt(2)"], ["√2", "-√21"]),
        ("x=5", ["$x = 5$"], ["x = 50"]),
        ("Miller's Lane", ["Miller’s *Lane*", r"\text{Miller's Lane}"], ["Miller Lane"]),
        ("Wi-Fi", ["Wi\u2011Fi", "wi fi"], ["Wi-Fire"]),
        ("café", ["Cafe\u0301", "cafe"], ["cafés"]),
        ("Intel", ["Intel™", "`Intel`", "是Intel的"], ["Intelligent"]),
        ("A*", ["Use A* here"], ["Use a map"]),
        ("北京", ["首都是北京。"], ["南京"]),
        ("서울", ["수도는 서울입니다"], []),
        ("64", ["答案是64。", "คำตอบคือ64ครับ"], ["答案是640。"]),
    ],
)
def test_answers_as_models_write_them(alias, right, wrong):
    assert [text for text in right + wrong if passes_corrected(text, only(alias))] == right
    assert {text for text in right if not passes_strict(text, only(alias))} <= {"100，250", "3–5"}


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
    assert passes_strict(alias, only(alias))


@given(st.lists(st.lists(words, min_size=1), min_size=1, max_size=3), st.lists(words, max_size=2), sentences)
def test_on_plain_words_both_rules_are_set_membership(whitelist, blacklist, text):
    said = set(re.findall(r"\w+", text))
    expected = all(said & set(group) for group in whitelist) and not said & set(blacklist)
    answer = Whitelist(whitelist=whitelist, blacklist=blacklist)
    assert passes_official(text.upper(), answer) == passes_corrected(text.upper(), answer) == expected
