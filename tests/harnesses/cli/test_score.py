import json
from pathlib import Path

import pytest

from evaluation.records.folder import read_manifest, read_trials
from harnesses.cli import main
from tasks.load import load_tasks
from tests.support.model_server import Fault, ModelServer
from tests.support.runs import compare, write

TASKS = """
- id: note
  prompt: Write out/note.md.
  checkpoints:
    - {id: file, requirements: It gives the total., check: {file: out/note.md, number: {value: 900, label: total}}}
    - {id: tone, requirements: It is polite.}
- {id: sum, prompt: Add 2 and 2., answer: 4}
"""


def verdict(score):
    return json.dumps({"score": score, "analysis": "As seen."})


@pytest.fixture
def judge():
    with ModelServer(verdict(6)) as server:
        yield server


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("tasks.yaml"), TASKS)
    for product, total, answer in (("manus", 900, "4"), ("kortix", 800, "5")):
        write(Path(product, "note/final.txt"), "Done.")
        write(Path(product, "note/files/out/note.md"), f"Total: {total}")
        Path(product, "sum").mkdir()
        Path(product, "sum/final.txt").write_text(answer, encoding="utf-16")


def score(*sources, judge=None, out="out", tasks="tasks.yaml"):
    flags = ["--judge", judge.spec(input_price=1000, output_price=0)] if judge else []
    return main(["score", "--tasks", str(tasks), "--from", *map(str, sources), "--out", out, *flags])


def scores(out="out"):
    return {(trial.harness, trial.task): trial.score for trial in read_trials(Path(out))}


def summary(out="out"):
    return json.loads(Path(out, "summary.json").read_text())


def test_two_products_are_compared_in_one_folder_as_uncontrolled(judge):
    assert score("manus", judge=judge) == score("kortix", "manus", judge=judge) == 0
    assert scores() == {("manus", "note"): 0.8, ("manus", "sum"): 1, ("kortix", "note"): 0.3, ("kortix", "sum"): 0}
    assert len(judge.requests) == 2
    assert not any(name in json.dumps(seen.body) for seen in judge.requests for name in ("manus", "kortix"))
    assert not any(entry.controlled for entry in read_manifest(Path("out")).harnesses.values())
    assert abs(summary()["comparisons"][0]["diff"]) == pytest.approx(0.75)
    assert [cell["judge_cost_usd"] for cell in summary()["cells"]] == pytest.approx([0.1, 0.1])


def test_a_threshold_moves_both_success_rates_and_is_not_mixed_with_another(judge, capsys):
    command = ["score", "--tasks", "tasks.yaml", "--judge", judge.spec(), "--out", "out", "--from"]
    assert main([*command, "kortix", "--threshold", "2.5"]) == 0
    assert {"Root SR": 100, "Leaf SR": 50}.items() <= summary()["cells"][0]["metrics"].items()
    assert "passes above 2.5" in capsys.readouterr().out
    assert main([*command, "manus", "--threshold", "7"]) == 2
    assert main([*command, "manus"]) == 0
    assert "passes above 2.5" in capsys.readouterr().out


def test_a_missing_task_is_reported_and_is_no_zero(judge, capsys):
    Path("manus/sum").rename("manus/other")
    assert score("manus", judge=judge) == 1
    printed = capsys.readouterr().out
    assert "missing, and counted in no score: sum" in printed
    assert "passed over: other" in printed
    assert summary()["cells"][0]["score"] == 0.8


def test_files_that_are_not_where_they_belong_are_pointed_out(judge, capsys):
    Path("manus/note/final.txt").rename("manus/note/final.md")
    score("manus,model=a/b", "kortix,model=a/b", judge=judge)
    assert {harness for harness, _ in scores()} == {"manus", "kortix"}
    assert capsys.readouterr().out.splitlines()[1:4] == [
        "  no final.txt, so the answer is empty: note",
        "  files outside files/, which are not scored: note",
        "kortix: result folders, with 2 of 2 tasks",
    ]


def test_an_unscored_trial_is_judged_again_on_resume(judge):
    judge.play("I would say 9.")
    assert score("manus", judge=judge) == 1
    assert scores() == {("manus", "note"): None, ("manus", "sum"): 1}
    judge.play(verdict(10))
    assert score("manus", judge=judge) == 0
    [note] = [trial for trial in read_trials(Path("out")) if trial.task == "note"]
    assert (note.score, note.status, note.judge_usage.calls) == (1, "completed", 4)


def test_what_cannot_be_scored_is_refused_in_one_line(judge, capsys):
    def refusal(*sources, **options):
        capsys.readouterr()
        assert score(*sources, **options) == 2
        [line] = capsys.readouterr().err.splitlines()
        return line

    assert "add --judge" in refusal("manus")
    assert "is not a run folder" in refusal("tasks.yaml")
    assert "Two sources hold" in refusal("manus,as=x", "kortix,as=x", judge=judge)
    assert "other tasks" in refusal("manus", tasks="starter")
    assert not Path("out").exists()
    assert not judge.requests
    score("manus", judge=judge)
    next(Path("out").rglob("note.md")).unlink()
    assert "note.md is missing" in refusal("out", judge=judge, out="other")
    assert "holds another result of manus" in refusal("kortix,as=manus", judge=judge)
    Path("kortix/note/files/link.md").symlink_to(Path("tasks.yaml").resolve())
    assert "link out of its folder" in refusal("kortix", judge=judge)
    judge.play(Fault(401, "wrong key"))
    assert refusal("manus", judge=judge, out="other").startswith("error:")


def test_a_live_run_resumes_its_judging_and_is_scored_again_by_another_judge(tmp_path, judge):
    write(
        Path("agent.py"),
        f"""
        async def run(trial):
            open({str(tmp_path / "ran.log")!r}, "a").write("x")
            (trial.workspace / "out").mkdir()
            (trial.workspace / "out/note.md").write_text("Total: 900")
            return (await trial.call_tool("Calculator", {{"expression": "2+2"}})).text
        """,
    )
    arguments = [
        "--tasks",
        "tasks.yaml",
        "--harness",
        "feedback,inner=agent.py:run,rounds=2,max-model-calls=1,as=mine",
        "--model",
        judge.spec(),
        "--judge",
        judge.spec(name="first"),
    ]
    judge.play("No verdict.")
    assert compare(tmp_path, *arguments, out="live").status == 1
    judge.play(verdict(6))
    assert compare(tmp_path, *arguments, out="live").status == 0
    assert Path("ran.log").read_text() == "xx"
    judge.play(verdict(2))
    assert score("live", judge=judge) == 0
    assert sorted(each.score for trial in read_trials(Path("out")) for each in trial.rounds) == [0.6, 1]
    assert (scores("live"), scores()) == (
        {("mine", "note"): 0.8, ("mine", "sum"): 1},
        {("mine", "note"): 0.6, ("mine", "sum"): 1},
    )
    assert [(trial.tool_calls, trial.judge_usage.calls) for trial in read_trials(Path("out")) if trial.judge_usage] == [
        (1, 1)
    ]
    assert read_manifest(Path("out")).harnesses["mine"].controlled
    assert score("manus", judge=judge) == score("manus,model=openai/scripted", judge=judge, out="later") == 0
    assert score(Path("live").rename("moved"), judge=judge, out="later") == 0
    assert {read_manifest(Path(out)).scoring.reviewer.name for out in ("out", "later")} == {"openai/first"}
    write(Path("mended.yaml"), TASKS.replace("answer: 4", "answer: 5"))
    write(Path("other.yaml"), TASKS.replace("2 and 2", "2 and 3"))
    assert [score("moved", judge=judge, tasks=f"{name}.yaml", out=name) for name in ("mended", "other")] == [0, 2]
    assert scores("mended")["mine", "sum"] == 0


def test_an_exported_eval_pack_holds_what_gta_reads_and_scores_the_same(judge, capsys):
    score("manus", judge=judge)
    assert main(["export", "out", "--format", "eval-pack", "--out", "pack.json"]) == 0
    [entry] = json.loads(Path("pack.json").read_text())["tasks"]
    assert (entry["task_id"], entry["origin_prompt"]) == (1, ["Write out/note.md."])
    assert entry["assistant_outputs"] == [[{"role": "assistant", "content": "Done."}]]
    assert entry["full_tree"][1] == {"id": "tone", "requirements": "It is polite.", "weight": 1}
    assert [Path(file).read_text() for file in entry["attached_files"]] == ["Total: 900"]
    score("pack.json", judge=judge, out="again")
    assert scores("again") == {("pack", "note"): 0.8}
    assert "another prompt" not in capsys.readouterr().out
    write(Path("reworded.yaml"), TASKS.replace("Write out", "Draft out"))
    score("pack.json", judge=judge, tasks="reworded.yaml", out="reworded")
    assert "made for another prompt than the task's: note" in capsys.readouterr().out
    write(Path("atomic.yaml"), "- {id: note, prompt: Which note?, answer: C}")
    assert score("pack.json", tasks="atomic.yaml", out="atomic") == 2
    score("kortix", judge=judge)
    assert main(["export", "out", "--format", "eval-pack", "--out", "packs"]) == 0
    assert len(list(Path("packs").iterdir())) == 2


def test_trials_share_one_copy_of_a_task_s_files(judge):
    write(Path("sales.csv"), "North,900")
    write(Path("tasks.yaml"), TASKS.replace("  checkpoints:", "  files: [sales.csv]\n  checkpoints:"))
    score("manus", "kortix", judge=judge)
    one, other = Path("out/trials").rglob("sales.csv")
    assert one.samefile(other)


def test_a_pack_s_paths_may_start_at_a_folder_above_it(judge):
    outputs = [[{"role": "assistant", "content": "Done."}]]
    entry = {"task_id": "note", "assistant_outputs": outputs, "attached_files": ["results/note.md"]}
    write(Path("gta/packs/p.json"), json.dumps({"schema_version": 1, "tasks": [entry]}))
    assert score("gta/packs/p.json", judge=judge) == 2
    write(Path("gta/results/note.md"), "With kind regards")
    score("gta/packs/p.json", judge=judge)
    assert "With kind regards" in judge.requests[0].text


def test_opencompass_predictions_are_told_apart_and_their_paths_made_relative():
    def call(tool, image):
        return {"role": "assistant", "tool_calls": [{"function": {"name": tool, "arguments": {"image": image}}}]}

    write(Path("image/a.jpg"), "never opened")
    answer = {"role": "assistant", "content": "12"}
    dialogs = [{"role": "user", "content": "How much?"}, call("OCR", "image/a.jpg"), answer]
    task = {"dialogs": dialogs, "files": [{"path": "image/a.jpg"}], "gt_answer": {"whitelist": [["12"]]}}
    write(Path("dataset.json"), json.dumps({"0": task}))
    made = call("OCR", "/home/someone/data/image/a.jpg")
    entries = {
        "step": {"prediction": [made, answer]},
        "ends_on_a_call": {"prediction": [[answer, made]]},
        "shard": {"prediction": [[answer]], "gold": [[call("Plot", "")]]},
    }
    for name, entry in entries.items():
        write(Path(f"{name}.json"), json.dumps({"0": entry}))
    assert [score(f"{name}.json", tasks="dataset.json", out=name) for name in entries] == [0, 0, 2]
    assert summary("step")["cells"][0]["metrics"]["ArgAcc"] == 100
    assert summary("ends_on_a_call")["cells"][0]["metrics"] == {
        "AnsAcc": 0,
        "AnsAcc-corrected": 0,
        "AnsAcc-strict": 0,
        "P-F1": 100,
    }
    assert score("step.json", "ends_on_a_call.json", tasks="dataset.json") == 2
    for name in ("step", "ends_on_a_call"):
        assert score(name, tasks="dataset.json", out=f"{name}-again") == 0
        assert summary(f"{name}-again")["cells"][0]["metrics"] == summary(name)["cells"][0]["metrics"]


@pytest.mark.real
@pytest.mark.parametrize("mode", ["end_to_end", "step_by_step"])
def test_atomic_figures_equal_the_official_evaluator_s(gta_data, mode):
    expected = json.loads((gta_data / "atomic-parity/expected.json").read_text())[mode]
    assert score(gta_data / f"atomic-parity/{mode}.json", tasks=gta_data / "gta-atomic") == 0
    metrics = summary()["cells"][0]["metrics"]
    assert {name: metrics[name] for name in expected} == pytest.approx(expected, abs=0.005)


@pytest.mark.real
def test_workflow_figures_equal_the_official_evaluator_s(gta_data, judge):
    sample = gta_data / "gta-workflow-sample"
    judged, tasks = json.loads((sample / "judged.json").read_text()), load_tasks(str(sample))

    def replay(seen):
        [task] = [task for task in tasks if task.prompt in seen.text]
        [leaf] = [leaf for leaf in task.leaves() if seen.text.endswith(f"\n{leaf.requirements}")]
        return verdict(judged[task.id]["leaves"][leaf.id])

    judge.play(replay)
    assert score(sample / "results", judge=judge, tasks=sample) == 0
    roots = {task: 10 * root for (_, task), root in scores().items()}
    assert roots == pytest.approx({task: entry["root"] for task, entry in judged.items()}, abs=1e-6)
    metrics = summary()["cells"][0]["metrics"]
    assert metrics == pytest.approx({"Root Score": 3.212, "Root SR": 8.33, "Leaf SR": 25.62}, abs=0.005)
    assert len(judge.requests) == 121


@pytest.mark.parametrize(
    "attached", ["link.txt", "linked/pay.txt", "received/link.txt", "../private/pay.txt", "{}/private/pay.txt", ".env"]
)
def test_a_pack_does_not_lead_out_of_its_folder(judge, tmp_path, capsys, attached):
    write(Path(".env"), "private")
    entry = {"task_id": "note", "assistant_outputs": [], "attached_files": [attached.format(tmp_path)]}
    write(Path("received/p.json"), json.dumps({"tasks": [entry]}))
    Path("received/link.txt").symlink_to(write(tmp_path / "private/pay.txt", "private"))
    Path("received/linked").symlink_to(tmp_path / "private")
    assert score("received/p.json", judge=judge) == 2
    assert "leads out of the pack's folder" in " ".join(capsys.readouterr().err.split())
    assert not judge.requests
