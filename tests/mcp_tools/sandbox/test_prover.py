import subprocess
import sys

CUBES = """
from mcp_tools.sandbox.jobs import prover
import time
prover._THINKING_SECONDS = time.process_time() + 0.3
print(prover.run('''(declare-const x Int) (declare-const y Int) (declare-const z Int)
    (assert (not (= (+ (* x x x) (* y y y) (* z z z)) 33)))''').decode())
"""


def test_a_hard_theorem_is_given_up_when_its_processor_time_is_spent():
    assert subprocess.check_output([sys.executable, "-c", CUBES], text=True) == "unknown: timeout\n"
