"""Solver, Plot and Prover."""

import pytest
from PIL import Image

from mcp_tools.sandbox.confinement import Confinement
from tests.support.tools import connect

SANDBOX = "none" if Confinement().unavailable() else "auto"
ROOTS = "from sympy import solve, symbols\ndef solution():\n    x = symbols('x')\n    return solve(x**2 - 4, x)"
BARS = (
    "import matplotlib.pyplot as plt\ndef solution():\n    fig, ax = plt.subplots()\n    ax.bar(0, 1, color='#00f')\n"
)


@pytest.mark.parametrize(
    ("command", "result"),
    [
        (ROOTS, "[-2, 2]"),
        (f"Here it is:\n```python\n{ROOTS}\n```\nIt gives:\n```\nx is 2\n```", "[-2, 2]"),
        ("    def solution():\n        return 'é'", "é"),
        ('def solution():\n    return """\n```\nx\n```"""', "\n```\nx\n```"),
        ("def solution():\n    print('working')\n    return 0", "0"),
        ("if __name__ == '__main__':\n    print(6 * 7)", "42"),
        ("def solution(): pass", "None"),
    ],
)
async def test_solver(tmp_path, command, result):
    async with connect(tmp_path, sandbox=SANDBOX) as tools:
        assert await tools.text("Solver", command=command) == result


async def test_solver_points_at_the_line_that_failed(tmp_path):
    async with connect(tmp_path, sandbox=SANDBOX) as tools:
        failure = await tools.error("Solver", command="def solution():\n    print('so far')\n    return {}['k']")
        assert failure == "KeyError: 'k'\nLine 3: return {}['k']\nIt printed: so far"
        assert "Line 1: def solution(:" in await tools.error("Solver", command="def solution(:")
        assert "Define solution()" in await tools.error("Solver", command="x = 1")


async def test_solver_without_a_sandbox_says_so_and_reads_outside(tmp_path):
    (tmp_path / "outside.txt").write_text("seen")
    (tmp_path / "in").mkdir()
    async with connect(tmp_path / "in", sandbox="none") as tools:
        assert tools.toolbox.backends["Solver"].endswith("no sandbox")
        assert await tools.text("Solver", command="print(open('../outside.txt').read())") == "seen"


@pytest.mark.parametrize("ending", ["return fig", "return ax", "return plt", "plt.show()", "plt.close(); return fig"])
async def test_plot_saves_what_was_drawn(tmp_path, ending):
    async with connect(tmp_path, sandbox=SANDBOX) as tools:
        picture = Image.open(await tools.file("Plot", command=f"{BARS}    {ending}")).convert("RGB")
    assert picture.getpixel((picture.width // 2, picture.height // 2)) == (0, 0, 255)


async def test_plot_formats_and_failures(tmp_path):
    async with connect(tmp_path, sandbox=SANDBOX) as tools:
        assert "<svg" in (await tools.file("Plot", command=BARS, filename="chart.svg")).read_text()
        assert "show as boxes" in await tools.text(
            "Plot", command=f"{BARS}    ax.set_title('你好 $x$')", filename="chart.svg"
        )
        assert "Nothing was drawn" in await tools.error("Plot", command="def solution(): return 1")
    assert [path.name for path in tmp_path.iterdir()] == ["chart.svg"]


@pytest.mark.parametrize(
    ("theorem", "result"),
    [
        ("(set-logic ALL) (declare-const x Int) ; a square :)\n(assert (>= (* x x) 0)) (check-sat)", "proved"),
        ("```smt2\n(declare-const |a b| Bool)\n(assert (or |a b| (not |a b|)))\n```", "proved"),
        ('(assert (= (str.len "a"")") 3))', "proved"),
        ("(declare-const x Int) (assert (>= (* x x) 0)) (assert (not (= x 7)))", "counterexample: x = 7"),
        ("(assert (= 1 2))", "counterexample: the claim is false as it stands"),
    ],
)
async def test_prover(tmp_path, theorem, result):
    async with connect(tmp_path) as tools:
        assert await tools.text("Prover", theorem=theorem) == result


@pytest.mark.parametrize(
    ("theorem", "cause"),
    [
        ("(assert y)", "unknown constant y"),
        ("(assert true", "not closed"),
        ("x + 1 > x", "unexpected x"),
        ("(declare-const x Int)", "no (assert"),
        ('(include "other.smt2")', "not (include"),
    ],
)
async def test_prover_refusals(tmp_path, theorem, cause):
    async with connect(tmp_path) as tools:
        assert cause in await tools.error("Prover", theorem=theorem)
