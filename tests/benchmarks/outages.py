"""How often a real lead keeps its verdict when 1% of the trials are lost: `python -m tests.benchmarks.outages`."""

from tests.support.spoiling import verdicts_kept

if __name__ == "__main__":
    had, kept = verdicts_kept(1000)
    print(f"Of {had} runs with a verdict, {kept} keep it ({kept / had:.1%}).")
