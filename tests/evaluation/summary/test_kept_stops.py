"""An early stop, and trials that are missing, outlive new scores and the CSV export."""

import json

import numpy as np
import pytest

from evaluation.records.conditions import Analysis
from evaluation.summary.build import keeping_stops, samples_by_cell, summarize
from evaluation.summary.stopping import StoppingHistory
from harnesses.cli import main
from tests.support.made_up_runs import cell, manifest_of, write_run
from tests.support.spoiling import simulated, spoil


def stopped(seed=0, **chances):
    whole = simulated(np.random.default_rng(seed), 120, **chances)
    manifest = manifest_of(whole, analysis=Analysis(stop_early=True, seed=seed + 1))
    samples = list(samples_by_cell(whole, manifest, manifest.analysis).values())
    return [
        each for part in map(StoppingHistory(samples, manifest.analysis).used, samples) for each in part.trials
    ], manifest


def analyzed(folder, capsys, *more):
    table = folder.with_suffix(".csv")
    assert main(["export", str(folder), "--format", "csv", "--out", str(table)]) == 0
    capsys.readouterr()
    status = main(["analyze", str(table), *map(str, more), "--json"])
    printed = capsys.readouterr()
    return status, json.loads(printed.out) if printed.out else printed.err


@pytest.mark.parametrize("seed", range(4))
def test_the_same_scores_give_the_same_summary_with_their_stops_kept(seed):
    trials, manifest = stopped(seed, a=0.9, b=0.55, c=0.5, d=0.1)
    assert summarize(trials, manifest, keeping_stops(trials, manifest)) == summarize(trials, manifest)


@pytest.mark.parametrize(("new", "winner"), [({"a": 1, "b": 0}, "a"), ({"a": 1, "b": 1}, None)])
def test_new_scores_neither_drop_trials_that_ran_nor_await_those_that_were_spared(new, winner):
    trials, manifest = stopped(a=0.7, b=0.35)
    again = [each.model_copy(update={"score": new[each.harness], "grade": None}) for each in trials]
    summary = summarize(again, manifest, keeping_stops(trials, manifest))
    (found,) = summary.comparisons
    assert 48 < 2 * found.tasks == len(trials) == 240 - summary.savings.spared < 240
    assert (found.winner, summary.exit_status) == (winner, 0)
    assert found.stop.looks[-1].level < 0.03


def test_the_csv_of_a_stopped_run_gives_the_runs_own_figures(tmp_path, capsys):
    trials, manifest = stopped(a=0.9, b=0.5, c=0.1)
    own = json.loads(summarize(trials, manifest).model_dump_json())
    status, found = analyzed(write_run(tmp_path / "run", trials, manifest), capsys)
    assert (status, found["savings"]["text"]) == (0, own["savings"]["text"])
    for table, names in {"comparisons": ("winner", "ci", "p", "stop"), "cells": ("score", "ci", "spared")}.items():
        assert [[each[name] for name in names] for each in found[table]] == [
            [each[name] for name in names] for each in own[table]
        ]


def test_a_stopped_runs_csv_is_not_pooled_with_other_scores(tmp_path, capsys):
    (other := tmp_path / "other.csv").write_text("task,harness,model,score\n0,z,m,1\n")
    status, said = analyzed(write_run(tmp_path / "run", *stopped(a=1, b=0)), capsys, other)
    assert (status, "stopped early" in said) == (2, True)


@pytest.mark.parametrize("way", ["missing", "import"])
def test_a_verdict_that_the_run_withholds_is_withheld_from_its_csv(tmp_path, capsys, way):
    whole = cell("a", [1] * 40) + cell("b", [0] * 40)
    trials = spoil(whole, way, [int(each.task) >= 10 for each in whole])
    status, found = analyzed(write_run(tmp_path / "run", trials, manifest_of(whole)), capsys)
    assert (status, found["comparisons"][0]["winner"]) == (1, None)
