"""The Calculator tool, which walks a syntax tree and so runs no code."""

import ast
import math
import operator
import re
import threading
from collections.abc import Callable
from typing import Annotated, Any

from mcp_tools.core.arguments import unfenced
from mcp_tools.core.errors import ToolError
from mcp_tools.core.tool import tool

MAX_DIGITS = 4000
MAX_LENGTH = 10_000

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}

# In some versions of Python, 3.11.7 among them, two threads that parse at once can raise SystemError.
_PARSING = threading.Lock()


# The description gives no example, because a small model copies its numbers into every call.
@tool("Calculator", backend="Python arithmetic", timeout=10, work="light")
def calculator(expression: Annotated[str, "in Python syntax, without units"]) -> str:
    """Evaluate one Python arithmetic expression. Has math functions, min, max, round and sum."""
    if len(expression) > MAX_LENGTH:
        raise ToolError(f"The expression is longer than the limit of {MAX_LENGTH:,} characters.")
    source = unfenced(expression).strip().strip("`").translate(str.maketrans("×÷−", "*/-"))
    try:
        with _PARSING:
            tree = ast.parse(source, mode="eval").body
        # Python would read 1,200 + 5 as the pair (1, 205).
        if isinstance(tree, ast.Tuple) and re.search(r"\d,\d{3}", source):
            raise SyntaxError
        return str(_evaluate(tree))
    except SyntaxError:
        raise ToolError(
            "That is not a Python expression. Use numbers and + - * / ** only, without units, = or commas in numbers."
        ) from None
    except ZeroDivisionError:
        raise ToolError("Division by zero.") from None
    except OverflowError:
        raise ToolError("The result passes the limit of a floating-point number, about 1.8e308.") from None
    except (RecursionError, MemoryError):
        raise ToolError("The expression is nested too deeply. Use sum([...]) for a long sum.") from None
    except (TypeError, ValueError) as error:
        raise ToolError(f"Cannot evaluate that: {error}.") from None


def _evaluate(node: ast.expr) -> Any:
    value = _value(node)
    if isinstance(value, int):
        _check_digits(value.bit_length() * math.log10(2))
    if isinstance(value, float) and math.isinf(value) and isinstance(node, ast.BinOp):
        raise OverflowError
    return value


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(int() | float() | complex() as number):
            return number
        case ast.List(items):
            return [_evaluate(item) for item in items]
        case ast.Tuple(items):
            return tuple(_evaluate(item) for item in items)
        case ast.BinOp(left, ast.Pow(), right):
            return _power(_number(left), _number(right))
        case ast.BinOp(op=ast.BitXor()):
            raise ToolError("Write a power as **, not ^.")
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_number(left), _number(right))
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_number(operand))
        case ast.Compare(left, ops, others) if all(type(op) in _OPERATORS for op in ops):
            sides = [_number(side) for side in (left, *others)]
            return all(_OPERATORS[type(op)](a, b) for op, a, b in zip(ops, sides, sides[1:], strict=False))
        case ast.Call(function, arguments, keywords) if callable(named := _named(function)):
            return named(*map(_evaluate, arguments), **{str(word.arg): _evaluate(word.value) for word in keywords})
        case ast.Name() | ast.Attribute() if not callable(named := _named(node)):
            return named
    raise ToolError(f"{ast.unparse(node)[:80]} is not arithmetic.")


def _number(node: ast.expr) -> Any:
    if isinstance(value := _evaluate(node), list | tuple):
        raise ToolError(f"{ast.unparse(node)[:80]} is a list, not a number. Write numbers without commas.")
    return value


def _named(node: ast.expr) -> Any:
    name = ast.unparse(node).removeprefix("math.")
    if name not in _NAMES:
        raise ToolError(f"Unknown name {name[:80]}. Use numbers, math functions, min, max, round and sum.")
    return _NAMES[name]


def _check_digits(digits: float) -> None:
    if digits > MAX_DIGITS:
        raise ToolError(f"The result would pass the limit of {MAX_DIGITS:,} digits.")


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and isinstance(exponent, int) and abs(base) > 1:
        _check_digits(min(exponent, 10**9) * math.log10(abs(base)))
    return base**exponent


def _perm(n: int, k: int | None = None) -> int:
    k = n if k is None else k
    if 0 < k <= n:
        _check_digits(min(k, 10**9) * (math.log10(n) - 0.44))  # The product is more than (n / e) ** k.
    return math.perm(n, k)


def _sum(*terms: Any) -> Any:
    """Takes a list, or numbers as `min` and `max` do."""
    return sum(*terms) if terms and isinstance(terms[0], list | tuple) else sum(terms)


def _comb(n: int, k: int) -> int:
    if (fewer := min(k, n - k)) > 0:
        _check_digits(min(fewer, 10**9) * (math.log10(n) - math.log10(fewer)))
    return math.comb(n, k)


def _round(number: Any, ndigits: int | None = None) -> Any:
    _check_digits(-(ndigits or 0))
    return round(number, ndigits)


def _product(numbers: Any) -> Any:
    product = 1
    for number in numbers:
        if isinstance(number, list | tuple):
            raise ToolError("prod takes one list of numbers.")
        product *= number
        if isinstance(product, int):
            _check_digits(product.bit_length() * math.log10(2))
    return product


def _lcm(*integers: int) -> int:
    multiple = 1
    for integer in integers:
        multiple = math.lcm(multiple, integer)
        _check_digits(multiple.bit_length() * math.log10(2))
    return multiple


_NAMES: dict[str, Any] = {
    **{name: value for name, value in vars(math).items() if not name.startswith("_") and name != "sumprod"},
    **{function.__name__: function for function in (abs, float, int, len, max, min)},
    "sum": _sum,
    # These can make a huge number from small ones, in one call that nothing could interrupt.
    "comb": _comb,
    "factorial": lambda n: _perm(n),
    "lcm": _lcm,
    "perm": _perm,
    "pow": _power,
    "prod": _product,
    "round": _round,
}
