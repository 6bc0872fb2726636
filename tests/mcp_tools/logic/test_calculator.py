import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_tools.logic.calculator import calculator
from tests.support.tools import connect


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("479.99 * 4", "1919.96"),
        ("round(75 / 59 * 100)", "127"),
        ("round(2 / 3, ndigits=2)", "0.67"),
        ("math.sqrt(16) + sqrt(9) + floor(pi)", "10.0"),
        ("sum(1, 2, sum(3, 4))", "10"),
        ("sum([1, 2, 3]) + max(1, 5) - min([4, 2])", "9"),
        ("factorial(5) + comb(5, 2) + perm(5, 2) + lcm(4, 6) + prod([2, 3]) + pow(2, 3)", "176"),
        ("2 ** -1", "0.5"),
        ("1 < 2 <= 2", "True"),
        ("6 × 7 − 2", "40"),
        ("```python\n1 + 1\n```", "2"),
        (" 7 // 2\n", "3"),
        (12, "12"),
    ],
)
async def test_values(tmp_path, expression, value):
    async with connect(tmp_path) as tools:
        assert await tools.text("Calculator", expression=expression) == value


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("9**9**9", "limit of 4,000 digits"),
        ("pow(9, 10**400)", "limit of 4,000 digits"),
        ("factorial(10**8)", "limit of 4,000 digits"),
        ("comb(10**9, 10**8)", "limit of 4,000 digits"),
        ("round(5, -10**9)", "limit of 4,000 digits"),
        ("10**3000 * 10**3000", "limit of 4,000 digits"),
        ("1e308 * 10", "limit of a floating-point number"),
        ("[0] * 10**10", "is a list"),
        ("prod([[0], 10**10])", "one list of numbers"),
        ("1" + "+1" * 4000, "nested too deeply"),
        ("1 / 0", "Division by zero"),
        ("sqrt(-1)", "Cannot evaluate"),
        ("2 ^ 3", "**"),
        ("1,200 + 5", "commas in numbers"),
        ("$5 + $6", "without units"),
        ("", "not a Python expression"),
        ("x + 1", "Unknown name x"),
        ("__import__('os').getcwd()", "Unknown name"),
        ("(1).__class__", "Unknown name"),
        ("'a' * 3", "not arithmetic"),
    ],
    ids=lambda value: value[:24],
)
async def test_refusals_name_the_cause(tmp_path, expression, cause):
    async with connect(tmp_path) as tools:
        assert cause in await tools.error("Calculator", expression=expression)


EXPRESSIONS = st.recursive(
    st.integers(-99, 99).map(str) | st.floats(-99, 99).map(repr),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner),
    max_leaves=8,
)


@given(EXPRESSIONS)
def test_it_agrees_with_python(expression):
    assert calculator.function(expression) == str(eval(expression))
