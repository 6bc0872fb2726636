import json
import shutil

import pytest

from tasks.errors import InputError, InputWarning
from tasks.load import absolute_source, bundled_suites, load_tasks, read_suite, refuse_doubts, select, task_hash

TASKS = """\
- id: 1.10
  prompt: What does the café charge?
  files: [prix d'été.txt]
  answer: 16.80
- {id: 007, prompt: Is it open?, answer: no}
- {id: 3, prompt: When?, answer: 12:30, tools: OCR}
"""


def write(folder, text, name="tasks.yaml", encoding="utf-8"):
    (folder / "prix d'été.txt").write_text("2.40 an hour")
    (folder / name).write_bytes(text.encode(encoding))
    return str(folder / name)


@pytest.mark.filterwarnings("ignore:.*was read as cp1252")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_task_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    tasks = load_tasks(write(tmp_path, TASKS.replace("\n", line_end), encoding=encoding))
    assert [(task.id, task.answer.whitelist[0][0]) for task in tasks] == [
        ("1.10", "16.80"),
        ("007", "no"),
        ("3", "12:30"),
    ]
    assert tasks[0].request == "What does the café charge?\n\nFiles: prix d'été.txt"
    assert [task.tools for task in tasks] == [None, None, ("OCR",)]


def test_yaml_json_and_json_lines_give_the_same_task(tmp_path):
    entry = '{"id": 1, "prompt": "How much?", "answer": 16.80}'
    texts = {"a.yaml": f"- {entry}", "a.json": f"[{entry}]", "a.jsonl": f"\n{entry}\n\n"}
    assert len({task_hash(*load_tasks(write(tmp_path, text, name))) for name, text in texts.items()}) == 1


def test_anchors_and_merges_are_followed(tmp_path):
    tasks = load_tasks(write(tmp_path, "- &a {id: a, prompt: Hi, answer: 0}\n- {<<: *a, id: b}"))
    assert [(task.id, task.answer.whitelist) for task in tasks] == [("a", (("0",),)), ("b", (("0",),))]


def tree(*nodes):
    return f"- {{id: t, prompt: Hi, checkpoints: [{', '.join(nodes)}]}}"


BOMB = "- &a0 [x, x, x, x]\n" + "".join(f"- &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "should hold a list of tasks"),
        ("- {id: t, promt: Hi, answer: 1}", "task t: unknown key 'promt'. Did you mean prompt?"),
        ("- {prompt: Hi, answer: 1}", "task number 1: id is missing"),
        ("- just words", "task number 1: it should hold keys and values"),
        ("- {id: t, prompt: Hi}", "task t: give exactly one of answer"),
        ("- {id: t, prompt: Hi, answer: ''}", "task t: give exactly one of answer"),
        ("- {id: t, prompt: Hi, answer: [a, b]}", "task t: answer: a list is ambiguous"),
        ("- {id: t, prompt: Hi, answer: {whitelist: []}}", "the whitelist is empty"),
        ("- {id: t, prompt: Hi, answer: {whitelist: [['']]}}", "whitelist: item 1: item 1 is empty"),
        ("- {id: t, prompt: Hi, answer: 1, files: [gone.png]}", "task t: there is no file gone.png"),
        ("- {id: t, prompt: Hi, answer: 1, files: [.]}", "would hand tasks.yaml, and so the answers"),
        ("- {id: t, prompt: Hi, answer: 1, corpus: .}", "a search would find the answers"),
        ("- {id: t, prompt: Hi, answer: 1}\n- {id: t, prompt: Ho, answer: 2}", "an earlier task has the same id"),
        ("- id: t\n  prompt: Hi\n  answer: #ff0000", "takes '#ff0000' for a comment, so answer is empty"),
        ("- id: t\n  answer: 1\n  answer: 2", "line 3: the key 'answer' is given twice"),
        ("- id: t\n  prompt: Say: hi", "line 2, column 14"),
        ("- id:\xa0t\n  prompt:\xa0Hi\n  answer: 1", "no-break space"),
        ("[" * 500, "nested more than 100 levels"),
        (BOMB, "more than 2,000,000 values"),
        (tree("{id: a, requirements: x}", "{id: a, requirements: y}"), "task t: checkpoint a: 2 checkpoints have"),
        (tree("{id: a, requirements: x, weight: -1}"), "task t: checkpoint a: weight should be greater"),
        (tree("{id: a, requirements: x, weight: .nan}"), "task t: checkpoint a: weight should be"),
        (tree("{id: a, requirements: x, weight: 0}"), "task t: the weights of a are all zero"),
        (
            tree("{id: a, requirements: x, sub_tasks: [{id: b, requirements: y, weight: 0}]}"),
            "checkpoint a: the weights",
        ),
        (tree("{id: a, requirements: x, sub_tasks: [{id: b}]}"), "task t: checkpoint b: requirements is missing"),
        (tree("{id: a, requirements: x, check: {}}"), "checkpoint a: check: it checks nothing"),
        (tree("{id: a, requirements: x, check: {txt: hi}}"), "unknown key 'txt'. Did you mean text?"),
        (tree("{id: a, requirements: x, check: {pages: 2}}"), "pages needs a file"),
        (tree("{id: a, requirements: x, check: {python: 'c.py:f'}}"), "checkpoint a: there is no file c.py"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError) as refusal:
        load_tasks(write(tmp_path, text))
    assert str(refusal.value).startswith(str(tmp_path / "tasks.yaml"))
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("a.jsonl", '{"id": 1}\n{"id":', "line 2, column 7: not JSON"), ("a.json", "[" * 10**5, "nested more than")],
    ids=["torn", "deep"],
)
def test_bad_json_is_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        load_tasks(write(tmp_path, text, name))


def test_files_keep_their_relative_paths_and_never_leave_the_workspace(tmp_path):
    for name in ("suite/notes/a.txt", "suite/notes/.hidden", "shared/b.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    [task] = load_tasks(write(tmp_path / "suite", r"- {id: t, prompt: Hi, answer: 1, files: [notes, ..\shared\b.txt]}"))
    assert [file.path for file in task.files] == ["notes/a.txt", "b.txt"]


def test_the_hash_follows_content_and_not_place(tmp_path):
    (first := tmp_path / "first").mkdir()
    (first / "c.py").write_text("def f(file): return True")
    text = tree("{id: a, requirements: x, check: {python: 'c.py:f'}}").replace("Hi,", "Hi, files: prix d'été.txt,")
    hashes = [task_hash(*load_tasks(write(first, text)))]
    moved = shutil.copytree(first, tmp_path / "moved")
    assert task_hash(*load_tasks(str(moved))) == hashes[0]
    for name in ("c.py", "prix d'été.txt"):
        (moved / name).write_text("# edited")
        hashes.append(task_hash(*load_tasks(str(moved))))
    assert len(set(hashes)) == 3


def test_selecting(tmp_path):
    tasks = load_tasks(write(tmp_path, TASKS))
    assert [task.id for task in select(tasks, "3, 1.10")] == ["1.10", "3"]
    assert [task.id for task in select(tasks, [3, "007"], 1)] == ["007"]
    with pytest.raises(InputError, match=r"no task 07\. Did you mean 007"):
        select(tasks, "07")


def test_an_id_may_hold_commas(tmp_path):
    ids = ["Paris, France", "Paris", "a,b,c", "b"]
    tasks = load_tasks(write(tmp_path, json.dumps([{"id": name, "prompt": "Hi", "answer": 1} for name in ids])))
    for only, wanted in {"Paris, France": [0], "Paris, b": [1, 3], "b,a,b,c, Paris, France,": [0, 2, 3]}.items():
        assert select(tasks, only) == select(tasks, [only]) == [tasks[at] for at in wanted]
    assert select(tasks, ids) == tasks
    with pytest.raises(InputError, match="no task Spain"):
        select(tasks, "Paris, Spain")


def test_a_split_is_selected_before_the_limit(tmp_path):
    entries = [{"id": n, "prompt": "Hi", "answer": 1, "split": name} for n, name in enumerate(["dev", "test"] * 2)]
    tasks = load_tasks(write(tmp_path, json.dumps(entries)))
    assert [task.id for task in select(tasks, split="test")] == ["1", "3"]
    assert [task.id for task in select(tasks, limit=1, split="test")] == ["1"]
    with pytest.raises(InputError, match=r"No task is in the split tset\. Did you mean test"):
        select(tasks, split="tset")


def test_a_path_with_commas_takes_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, TASKS, "a, b.yaml", "cp1252")
    assert absolute_source("a, b.yaml,encoding=cp1252") == f"{tmp_path}/a, b.yaml,encoding=cp1252"
    assert len(load_tasks("a, b.yaml,encoding=cp1252")) == 3
    with pytest.raises(InputError, match="takes no option prompt"):
        load_tasks("a, b.yaml,prompt=Frage")


def test_null_and_nan_are_not_given(tmp_path):
    entry = {"id": "t", "prompt": "Hi", "answer": 4}
    keys = ("files", "tools", "cluster", "scenario", "user", "chain", "servers", "metadata", "choices", "split")
    plain = load_tasks(write(tmp_path, json.dumps(entry), "a.jsonl"))
    for empty in (None, float("nan")):
        assert load_tasks(write(tmp_path, json.dumps(entry | dict.fromkeys(keys, empty)), "a.jsonl")) == plain


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", "- id: t\n  prompt: Hi\n  answer: Gate #4", "answer ends at 'Gate'"),
        ("a.yaml", "- id: t\n  prompt: Hi\n  answer: Room # B12", "answer ends at 'Room'"),
        ("a.jsonl", '{"id": "t", "prompt": "Hi", "answer": NaN}', "answer is NaN"),
    ],
)
def test_a_task_in_doubt_is_refused_unless_a_stored_run_has_it(tmp_path, name, text, cause):
    tasks = load_tasks(write(tmp_path, text, name))
    with pytest.raises(InputError, match=cause):
        refuse_doubts(tasks, name, ["another hash"])
    with pytest.warns(InputWarning, match=cause):
        refuse_doubts(tasks, name, [task_hash(tasks[0])])


@pytest.mark.parametrize("answer", ["42 # 6 * 7", "Bern # the capital", "'Gate #4'", "C#"])
def test_a_comment_that_is_meant_leaves_no_doubt(tmp_path, answer):
    assert load_tasks(write(tmp_path, f"- id: t\n  prompt: Hi\n  answer: {answer}"))[0].doubt is None


def test_gta_attachments_may_stand_in_the_first_message(tmp_path):
    asked = {"role": "user", "content": "Hi", "resources": [{"type": "text", "path": "prix d'été.txt"}]}
    entry = {"dialogs": [asked], "sub_tasks": [{"id": "a", "requirements": "So."}]}
    [task] = load_tasks(write(tmp_path, json.dumps({"1": entry}), "end.json"))
    assert [file.path for file in task.files] == ["prix d'été.txt"]


def test_a_mistyped_suite_gets_a_suggestion():
    assert "starter" in bundled_suites()
    with pytest.raises(InputError, match="Did you mean starter"):
        load_tasks("startr")


def test_gta_tasks_that_share_a_prompt_or_a_picture_are_one_cluster(tmp_path):
    def entry(prompt, image):
        (tmp_path / image).write_text(image[0])
        dialogs = [{"role": "user", "content": prompt}]
        return {"dialogs": dialogs, "files": [{"path": image}], "tools": [], "gt_answer": {"whitelist": [["1"]]}}

    entries = [entry("Who?", "a1"), entry("What?", "b1"), entry("who? ", "b2"), entry("When?", "c1"), {"dialogs": 3}]
    (tmp_path / "dataset.json").write_text(json.dumps(dict(enumerate(entries))))
    suite = read_suite(str(tmp_path))
    assert [task.cluster for task in suite.tasks] == ["0", "0", "0", "3"]
    assert "task 4: dialogs should be" in suite.problems[0]


def test_gta_atomic(gta_data):
    tasks = load_tasks(str(gta_data / "gta-atomic"))
    assert len(tasks) == 229
    assert (sum(bool(task.answer) for task in tasks), sum(bool(task.references) for task in tasks)) == (156, 16)
    steps = [step for task in tasks for step in task.chain]
    assert (len(steps), sum(bool(step.tool) for step in steps)) == (770, 557)
    assert len({task.cluster for task in tasks[54:64]}) == len({task.cluster for task in tasks[132:136]}) == 1
