import json
import zipfile

import pytest

from harnesses.cli import main
from tasks.errors import InputError
from tasks.load import load_tasks
from tests.support.sites import serving


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def site(tmp_path):
    with serving(tmp_path) as url:
        yield url


def archive(path, count, **others):
    def entry(number):
        tree = [{"id": "cp1", "requirements": "It is done.", "note": "Fields that GTA does not read are passed over."}]
        return {
            "dialogs": [{"role": "user", "content": f"Do {number}"}],
            "files": [{"path": "a.md"}],
            "sub_tasks": tree,
        }

    members = {"any/name/end.json": json.dumps({2 * n: entry(n) for n in range(count)}), "any/name/a.md": "Notes"}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in (members | others).items():
            zipped.writestr(name, content)
    return path


def download(url):
    return main(["tasks", "download", "gta-workflow", "--url", url])


def test_a_downloaded_suite_works_by_name_and_outlives_a_bad_download(tmp_path, site, capsys):
    with pytest.raises(InputError, match="tasks download gta-workflow"):
        load_tasks("gta-workflow")
    archive(tmp_path / "whole.zip", 132)
    archive(tmp_path / "short.zip", 131)
    archive(tmp_path / "escapes.zip", 132, **{"../escaped.txt": "out"})
    archive(tmp_path / "inflates.zip", 132, zeros=bytes(70 * 2**20))
    (tmp_path / "page.zip").write_text("<html>Sign in</html>")
    assert download(f"{site}/whole.zip") == 0
    causes = {"short": "131 tasks", "escapes": "unsafe", "inflates": "limit", "page": "not a readable", "absent": "404"}
    for name, cause in causes.items():
        assert download(f"{site}/{name}.zip") == 2
        assert cause in capsys.readouterr().err.splitlines()[-1]
    tasks = load_tasks("gta-workflow")
    assert (len(tasks), tasks[-1].id, tasks[0].files[0].source.read_text()) == (132, "262", "Notes")
    assert not list(tmp_path.rglob("escaped.txt"))


def test_a_zip_file_can_be_listed_and_shown(tmp_path, capsys):
    path = str(archive(tmp_path / "mine.zip", 3))
    assert main(["tasks", "list", path]) == 0
    assert "3 tasks in 1 cluster" in capsys.readouterr().out
    assert main(["tasks", "show", path, "4"]) == 0
    assert "Do 2\n\nCheckpoints\n  cp1 (weight 1): It is done." in capsys.readouterr().out


def test_check_lists_every_problem(tmp_path, capsys):
    (tmp_path / "c.py").write_text("")
    (tmp_path / "tasks.yaml").write_text("""
- {id: fine, prompt: Hi, answer: 1, tools: [Calcultor], chain: [{tool: Solver, text: 1}, {text: 1}]}
- {id: talk, prompt: Hi, answer: 1, chain: [{text: 1}, {text: 1}]}
- {id: lost, prompt: Hi, answer: 1, files: [gone.png]}
- {id: tree, prompt: Hi, checkpoints: [{id: a, requirements: x, weight: -1}]}
- {id: self, prompt: Hi, answer: {whitelist: [red wine], blacklist: [wine]}}
- {id: code, prompt: Hi, checkpoints: [{id: a, requirements: x, check: {python: "c.py:absent"}}]}
""")
    assert main(["tasks", "check", str(tmp_path)]) == 1
    *problems, note, total = capsys.readouterr().out.splitlines()
    assert [line.partition("task ")[2][:4] for line in problems] == ["talk", "lost", "tree", "self", "code"]
    assert "Calcultor is no built-in tool" in note
    assert total == "6 tasks, 5 problems"
    assert main(["tasks", "check", "starter"]) == 0


def test_check_finds_the_known_flaws_of_gta_atomic(gta_data, capsys):
    assert main(["tasks", "check", str(gta_data / "gta-atomic")]) == 1
    first, second, note, _ = capsys.readouterr().out.splitlines()
    assert (first[:8], second[:8]) == ("task 115", "task 211")
    assert "19, 67, 69, 71, 72, 83, 94, 170, 171, 198, 206;" in note
