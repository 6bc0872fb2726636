"""The checks behind `make studies` can fail. CI runs the checks themselves."""

import zipfile

from tests.release import studies
from tests.support.manual import ROOT, shows, text


def test_a_figure_a_finding_a_picture_or_a_headline_that_is_not_the_bundles_fails(tmp_path):
    section = text(studies.PAGE).split("\n## ")[1].replace("by 21 points (", "by 22 points (")
    section = section.replace("scores 21", "scores 23").replace("errands.svg", "starter.svg")
    (page := tmp_path / "studies.md").write_text(section, encoding="utf-8")
    (readme := tmp_path / "README.md").write_text("```text\nreact wins by 99\n```\n")
    faults = studies.misprints(page, readme)
    assert f"{page} does not show docs/studies/starter.zip." in faults
    assert [line[0] for line in faults if "by 22 points" in line] == ["-"]
    assert faults[-3].startswith("The output does not show 23")
    assert faults[-2] == "studies/starter.svg is not the bundle's."
    assert faults[-1].endswith("does not show: react wins by 99")


def test_so_does_a_bundle_that_is_not_published(tmp_path):
    (page := tmp_path / "studies.md").write_text(
        "```console\n$ gta-harness analyze docs/studies/starter.zip\n...\n```\n"
    )
    assert {f"{page} does not show {bundle}." for bundle in studies.BUNDLES} <= set(studies.misprints(page))


def test_an_excerpt_holds_only_printed_lines_in_their_order_and_marks_each_gap():
    printed = "scores\nreact 14.6 63s\nlanggraph 35.4 63s\nverdict"
    assert shows("...\nreact 14.6 ...\n...\nverdict", printed)
    for wrong in ("...\nreact 14 ...\n...", "...\nverdict\n...\nscores", "scores\nverdict", "...\nreact 14.6\n..."):
        assert not shows(wrong, printed)


def test_and_a_stored_score_that_the_replies_do_not_give(tmp_path):
    with (
        zipfile.ZipFile(ROOT / "docs/studies/starter.zip") as sound,
        zipfile.ZipFile(tmp_path / "b.zip", "w") as forged,
    ):
        for name in sound.namelist():
            content = sound.read(name)
            forged.writestr(name, content.replace(b'"score":0.0', b'"score":1.0', name == "trials.jsonl"))
    (fault,) = studies.replay_faults(str(tmp_path / "b.zip"))
    assert "has 1 in the bundle, and here 0" in fault


def test_a_bundle_whose_data_is_absent_is_not_called_reproduced(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("GTA_DATA", raising=False)
    assert studies.replay_faults("docs/studies/atomic.zip") == []
    assert "only its stored scores are checked" in capsys.readouterr().out
