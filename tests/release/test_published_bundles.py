"""The bundles that 9e439b8 published keep the figures that it gave for them."""

import csv
import json
import zipfile

import pytest

from harnesses.cli import main
from tests.release.figures import assert_same, of_report, of_summary, of_trials, released
from tests.support.manual import ROOT
from tests.support.runs import compare

STUDIES = ROOT / "docs/studies"
each_bundle = pytest.mark.parametrize("name", ["ablation", "atomic", "errands", "feedback", "starter"])


def path_of(name):
    """Those whose study has been replaced lie beside this file."""
    kept = ROOT / f"tests/release/bundles/{name}.zip"
    return kept if kept.exists() else STUDIES / f"{name}.zip"


def unzipped(name, folder):
    with zipfile.ZipFile(path_of(name)) as archive:
        archive.extractall(folder)
    return folder


@each_bundle
def test_it_is_analyzed_reported_and_exported(name, tmp_path, capsys):
    expected, run = released(name)["summary"], unzipped(name, tmp_path / "run")
    assert main(["analyze", str(path_of(name)), "--json"]) == 0
    assert_same(of_summary(json.loads(capsys.readouterr().out)), expected)
    assert main(["report", str(run)]) == 0
    assert_same(of_report(run), expected)
    assert main(["export", str(run), "--format", "csv", "--out", str(tmp_path / "trials.csv")]) == 0
    rows = list(csv.DictReader((tmp_path / "trials.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [len(rows), sum(float(row["score"]) for row in rows)] == pytest.approx(released(name)["trials_and_points"])


def test_one_is_replayed_scored_again_exported_and_extended(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bundle, expected = STUDIES / "starter.zip", released("starter")["summary"]
    trials = of_trials(unzipped("starter", tmp_path / "stored"))
    assert main(["reproduce", str(bundle), "--out", "run"]) == 0
    assert_same(of_trials(tmp_path / "run"), trials)
    assert main(["score", "--tasks", "starter", "--from", "run", "--out", "again"]) == 0
    assert_same(of_report(tmp_path / "again"), expected)
    for kind in ("atif", "paper", "bundle"):
        assert main(["export", "run", "--format", kind, "--out", kind]) == 0
    assert len(list((tmp_path / "atif").rglob("*.json"))) == len(trials)
    flags = "--config", "stored/study.yaml", "--replay", bundle, "--replay-only", "--harness", "noop"
    done = compare(tmp_path, *flags, out="run")
    assert done.status == 0, done.stderr
    extended = of_trials(done.folder)
    assert_same({name: trial for name, trial in extended.items() if not name.startswith("noop")}, trials)
    assert len(extended) == len(trials) + 8


def test_one_keeps_its_rule_until_it_is_scored_with_another(tmp_path):
    def committee(*flags):
        out = tmp_path / str(len(flags))
        assert (
            main(["score", "--from", str(STUDIES / "errands.zip"), "--only=committee", "--out", str(out), *flags]) == 0
        )
        assert main(["export", str(out), "--format", "csv", "--out", f"{out}.csv"]) == 0
        rows = csv.DictReader(out.with_suffix(".csv").read_text(encoding="utf-8-sig").splitlines())
        (row,) = (each for each in rows if (each["harness"], each["model"]) == ("react", "SmolLM3-3B"))
        return float(row["score"]), row["answer_rule"], row["reason"]

    assert committee()[:2] == (0, "strict")
    assert committee("--answer-rule=given") == (1, "given", 'it ends on "435897 ways"')
