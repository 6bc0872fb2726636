"""A trial that the server or the set-up spoiled is no loss, and a fault that lasts stops the run."""

from evaluation.records.trial import TrialKey
from evaluation.summary.spoilage import Spoilage
from harnesses.runner.lasting_fault import IN_A_ROW, LastingFault
from tests.support.made_up_runs import trial
from tests.support.model_server import ModelServer
from tests.support.runs import calculating, compare, sums, write

AGENTS = """
async def sound(trial):
    return str(eval(trial.prompt.removeprefix("Compute")))

async def lacking(trial):
    import later_installed
    return await sound(trial)
"""
FLAGS = ["--model", "openai/uncalled,base_url=http://127.0.0.1:1/v1", "--harness"]
FLAGS += ["agents.py:sound,as=sound", "agents.py:lacking,as=lacking"]


def test_a_failed_import_stops_a_large_run_and_the_same_command_mends_it(tmp_path):
    write(tmp_path / "agents.py", AGENTS)
    flags, env = ["--tasks", sums(tmp_path, 60), *FLAGS], {"PYTHONPATH": str(tmp_path / "site-packages")}
    run = compare(tmp_path, *flags, env=env)
    assert (run.status, len(run.trials) < 40) == (1, True), run
    assert {each["score"] for each in run.trials if each["harness"] == "lacking"} == {None}
    assert "No more trials start" in run.stderr
    assert "Verdict withheld on sound and lacking" in run.stdout
    assert "later_installed" in run.json("summary.json")["comparisons"][0]["withheld"]

    write(tmp_path / "site-packages/later_installed.py", "")
    run = compare(tmp_path, *flags, env=env)
    assert (run.status, [each["score"] for each in run.trials]) == (0, [1] * 120), run
    assert "!" not in run.stdout + run.stderr


def test_a_small_run_on_a_server_with_no_parser_runs_whole_and_again_once_it_has_one(tmp_path):
    with ModelServer('<tool_call>\n{"name": "Calculator", "arguments": {}}\n</tool_call>') as server:
        flags = ["--tasks", sums(tmp_path, 14), "--harness", "react", "--model", server.spec()]
        run = compare(tmp_path, *flags)
        assert (run.status, [each["score"] for each in run.trials]) == (1, [None] * 14), run
        assert "--tool-call-parser" in run.stdout

        # As after a kill, or in a run of the first release, the spoiled trials still have their scores.
        lines = (run.folder / "trials.jsonl").read_text().splitlines(keepends=True)
        (run.folder / "trials.jsonl").write_text("".join(lines[:14]))
        server.play(calculating)
        run = compare(tmp_path, *flags)
        assert (run.status, [each["score"] for each in run.trials]) == (0, [1] * 14), run


def test_neither_scattered_faults_nor_those_of_an_earlier_command_stop_a_run():
    lost = [trial(task, "a", None, error="503") for task in range(3 * IN_A_ROW)]
    rule = LastingFault(Spoilage(), {each.key for each in lost[:IN_A_ROW]}, trials=500)
    for each in [*lost[: 2 * IN_A_ROW - 1], trial("sound", "a", 0), *lost[2 * IN_A_ROW + 1 :]]:
        rule.add(each)
        assert rule.decide(TrialKey("next", "a", "m", 0)) == "run"
