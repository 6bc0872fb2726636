import pytest

from evaluation.diff import align, lined_up
from tests.support.traces import PARTINGS, USUAL, trace


def parting(a, b):
    return next(((pair.step.place[::2], pair.differences()[0]) for pair in align(a, b) if pair.differences()), None)


@pytest.mark.parametrize(("other", "expected"), PARTINGS.values(), ids=PARTINGS)
def test_where_two_traces_part(other, expected):
    assert parting(USUAL, other) == parting(other, USUAL) == expected


def test_ports_and_temporary_paths_are_no_difference():
    a, b = (
        trace([("Read", {"path": f"/tmp/gta-harness-{name}/3/a"}, f"127.0.0.1:{port}")], "Done.")
        for name, port in (("abcdefgh", 4000), ("stuvwxyz", 5000))
    )
    assert parting(a, b) is None


def test_a_long_trace_holds_each_message_once():
    texts, steps = lined_up(trace(*[[("Read", {"page": n}, f"page {n} " * 500)] for n in range(100)], "Done."))
    assert sum("page 7 " in text for text in texts) == 2  # As the tool's result, and as the message that holds it.
    assert sum(len(spans) for step in steps for spans in step.spans.values()) < 3 * len(steps)
