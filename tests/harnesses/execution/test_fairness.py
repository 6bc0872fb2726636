"""The quick form of the fairness benchmark. It has no time limit, so nothing in it depends on speed."""

from tests.benchmarks.fairness import Condition, Workload, endings, run


def test_a_harness_ends_alike_under_two_labels_alone_and_in_a_crowd():
    workload = Workload(tasks=3, tool_seconds=0.002, reply_seconds=0.002)
    expected = {
        ("t0", "react"): (1, "completed", "answered"),
        ("t0", "own"): (1, "completed", "answered"),
        ("t1", "react"): (0, "completed", "answered"),
        ("t1", "own"): (0, "completed", "answered"),
        ("t2", "react"): (1, "completed", "forced_answer"),
        ("t2", "own"): (0, "budget", "budget_model_calls"),
    }
    for condition in (Condition(1), Condition(64, hog=True, jitter=True)):
        trials = run(workload, condition)
        assert endings(trials, "a") == endings(trials, "b") == expected
