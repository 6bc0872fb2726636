from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.scoring.checkpoints import Mark, scored_tree
from tasks.task import Task

weights = st.sampled_from([0.1, 0.3, 1, 2, 3, 7.7])
scores = st.integers(0, 100).map(lambda tenths: tenths / 10)
nodes = st.recursive(
    st.tuples(weights, scores), lambda inner: st.tuples(weights, st.lists(inner, min_size=1, max_size=3)), max_leaves=6
)
forests = st.lists(nodes, min_size=1, max_size=4)


def root(forest, change=lambda number, score: score):
    """A node is a weight with a score or with children. `change` is given the number of each leaf."""
    marks, ids = {}, count()

    def node(weight, below):
        made = {"id": str(next(ids)), "requirements": "Met.", "weight": weight}
        if isinstance(below, list):
            return made | {"sub_tasks": [node(*child) for child in below]}
        marks[made["id"]] = Mark(change(len(marks), below), "")
        return made

    return scored_tree(Task(id="t", prompt="Do.", cluster="t", checkpoints=[node(*top) for top in forest]), marks).score


def shares(forest, share=1.0):
    total = sum(weight for weight, _ in forest)
    for weight, below in forest:
        part = share * weight / total
        yield from shares(below, part) if isinstance(below, list) else [(part, below)]


@given(forests)
def test_the_root_is_each_leaf_times_the_shares_on_its_path(forest):
    assert root(forest) == pytest.approx(sum(share * score for share, score in shares(forest)))


@given(forests, scores)
def test_equal_leaves_give_exactly_that_root_so_a_tie_never_passes(forest, score):
    assert root(forest, lambda *_: score) == score


@given(forests, weights)
def test_order_and_extra_levels_change_nothing(forest, weight):
    assert root(forest) == root(forest[::-1]) == root([(weight, [(1, forest)])])


@given(forests)
def test_a_better_leaf_never_lowers_the_root(forest):
    assert root(forest) <= root(forest, lambda number, score: score if number else 10) <= 10


@given(forests)
def test_an_unscored_leaf_leaves_the_root_unscored(forest):
    assert root(forest, lambda number, score: score if number else None) is None


def test_a_leaf_of_no_weight_does_not_count():
    assert root([(0, 0.0), (1, 8.0), (3, 4.0)]) == 5
