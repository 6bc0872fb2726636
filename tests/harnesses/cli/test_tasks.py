import json
import re
import zipfile

import pytest

from harnesses.cli import main
from tasks.errors import InputError, InputWarning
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
    archive(tmp_path / "empty.zip", 0)
    archive(tmp_path / "escapes.zip", 132, **{"../escaped.txt": "out"})
    archive(tmp_path / "inflates.zip", 132, zeros=bytes(70 * 2**20))
    (tmp_path / "page.zip").write_text("<html>Sign in</html>")
    assert download(f"{site}/whole.zip") == 0
    causes = {
        "empty": "none of GTA",
        "escapes": "unsafe",
        "inflates": "limit",
        "page": "not a readable",
        "absent": "404",
    }
    for name, cause in causes.items():
        assert download(f"{site}/{name}.zip") == 2
        assert cause in capsys.readouterr().err.splitlines()[-1]
    tasks = load_tasks("gta-workflow")
    assert (len(tasks), tasks[-1].id, tasks[0].files[0].source.read_text()) == (132, "262", "Notes")
    assert not list(tmp_path.rglob("escaped.txt"))


def test_a_download_with_another_number_of_tasks_is_kept(tmp_path, site, capsys, recwarn):
    archive(tmp_path / "longer.zip", 133)
    assert download(f"{site}/longer.zip") == 0
    out, err = capsys.readouterr()
    assert "133 tasks are in" in out
    assert "holds 133 tasks and the paper counts 132" in err + "".join(str(each.message) for each in recwarn)
    assert len(load_tasks("gta-workflow")) == 133
    assert main(["tasks", "download", "gta-atomic", "--url", f"{site}/longer.zip"]) == 2


def test_a_task_of_gta_that_lacks_a_file_is_left_out(tmp_path, capsys):
    entry = {"dialogs": [{"role": "user", "content": "Hi"}], "gt_answer": {"whitelist": [["1"]]}}
    lost = entry | {"files": [{"path": "gone.png"}]}
    (file := tmp_path / "dataset.json").write_text(json.dumps({"0": entry, "1": lost}))
    with pytest.warns(InputWarning, match=r"Task 1 of .* is left out: there is no file gone\.png"):
        assert [task.id for task in load_tasks(str(file))] == ["0"]
    assert main(["tasks", "check", str(file)]) == 1
    assert "task 1: there is no file gone.png" in capsys.readouterr().out
    file.write_text(json.dumps({"1": lost}))
    with pytest.raises(InputError, match=r"Every task of .* lacks a file"):
        load_tasks(str(file))


def test_check_says_where_a_hash_cuts_text(tmp_path, capsys):
    (tmp_path / "tasks.yaml").write_text("""\
- id: café  #1 of the set
  prompt: Which gate is on ticket #2 of the pile?
  answer: Gate # 4
- id: b
  prompt: What does the # key do?
  answer:
    whitelist:
      - red #ff0000
- id: meant
  prompt: "Is C# on ticket #2?" #checked
  #tools: [OCR]
  answer: 16.80 # seven hours
- id: block
  prompt: |
    Ticket #2
  answer: C#  # the language
""")
    assert main(["tasks", "check", str(tmp_path)]) == 1
    out = capsys.readouterr().out
    assert re.findall(r"(line \d): YAML takes", out) == ["line 2", "line 3", "line 5", "line 8"]
    assert "YAML takes '# 4' for a comment, so answer ends at 'Gate'" in out
    assert "4 tasks, 2 problems" in out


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
    assert "19, 67, 69, 71, 72, 83, 94, 170, 171, 198 and 206;" in note
