import pytest

from evaluation.diff import align
from tests.support.traces import PARTINGS, USUAL, trace


def parting(a, b):
    return next(((pair.place, pair.differences[0]) for pair in align(a, b) if pair.differences), None)


@pytest.mark.parametrize(("other", "expected"), PARTINGS.values(), ids=PARTINGS)
def test_where_two_traces_part(other, expected):
    assert parting(USUAL, other) == parting(other, USUAL) == expected


def test_ports_and_temporary_paths_are_no_difference():
    a, b = (
        trace([("Read", {"path": f"/tmp/gta-harness-{name}/3/a"}, f"127.0.0.1:{port}")], "Done.")
        for name, port in (("abcdefgh", 4000), ("stuvwxyz", 5000))
    )
    assert parting(a, b) is None
