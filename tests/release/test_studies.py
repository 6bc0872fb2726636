"""The check behind `make studies` can fail. CI runs the check itself."""

from tests.release import studies
from tests.support.manual import text


def test_a_published_figure_that_is_not_the_bundles_fails(tmp_path, capsys):
    (page := tmp_path / "studies.md").write_text(text(studies.PAGE).replace("95% CI", "90% CI", 1), encoding="utf-8")
    assert studies.main(page) == 1
    assert [line[0] for line in capsys.readouterr().out.splitlines() if "90% CI" in line] == ["-"]


def test_so_does_a_bundle_that_is_not_published(tmp_path, capsys):
    (page := tmp_path / "studies.md").write_text("# Studies\n")
    assert studies.main(page) == 1
    assert "does not show docs/studies/starter.zip" in capsys.readouterr().out


def test_and_a_headline_that_is_not_the_studys(tmp_path, capsys):
    (readme := tmp_path / "README.md").write_text(text("README.md").replace(" 22-51 ", " 32-51 "), encoding="utf-8")
    assert studies.main(readme=readme) == 1
    (fault,) = [line for line in capsys.readouterr().out.splitlines() if "quotes a line" in line]
    assert "32-51" in fault
