"""What each mode tells the agent, seen from the model's side of the door."""

import json
import re
from itertools import count

import pytest

from evaluation.records.reveal import revealed
from harnesses.builtin.feedback import COARSE
from harnesses.builtin.react import LAST_TURN
from tests.support.model_server import Fault, ModelServer, Say
from tests.support.runs import compare, sums, write

SECRETS = {"north": 7311, "south": 7322, "east": 7333, "west": 7344}
SHOWN = revealed("report", SECRETS, 0.5)
TASKS = [
    {
        "id": "report",
        "prompt": "Write report.html.",
        "tools": ["HtmlFileGenerator"],
        "checkpoints": [
            {
                "id": name,
                "requirements": f"It gives the {name} total.",
                "check": {"file": "report.html", "number": {"label": name, "value": value}},
            }
            for name, value in SECRETS.items()
        ],
    },
    {"id": "plain", "prompt": "Name the code.", "tools": ["Calculator"], "answer": "7355"},
]
MODES = {
    "none": "mode=retry,rounds=1",
    "retry": "mode=retry",
    "coarse": "mode=coarse",
    "checkpoint": "mode=checkpoint",
    "terse": "mode=checkpoint,reasons=false",
    "half": "mode=checkpoint,reveal=0.5",
    "self": "mode=self",
    "tight": "mode=retry,max-model-calls=5",
}

PEEKS = """
from harnesses import uses_review

@uses_review
async def run(trial):
    return ",".join(finding.id for finding in await trial.review("", reveal=0.5))
"""

draws = count()


def agent(seen):
    """It gets right what it is told is wrong. Each first attempt differs, as a sampled one would."""
    if '"requirements"' in seen.text:
        return json.dumps({"requirements": ["It mentions the north total."]})
    if '"verdicts"' in seen.text:
        return json.dumps({"verdicts": [{"reason": "Own reason.", "met": "north: 7311" in seen.text}]})
    if "Name the code" in seen.text:
        return "7355" if "The final answer is right" in seen.text else f"guess{next(draws)}"
    if seen.results:
        return f"draft{next(draws)}"
    lines = [f"<p>{name}: {value if f'{name} total' in seen.text else 1}</p>" for name, value in SECRETS.items()]
    return Say(calls=[("HtmlFileGenerator", {"filename": "report.html", "html_code": "\n".join(lines)})])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("feedback")
    write(folder / "tasks.json", json.dumps(TASKS))
    write(folder / "peeks.py", PEEKS)
    harnesses = [f"feedback,{options},as={label}" for label, options in MODES.items()]
    with ModelServer(agent) as server:
        arguments = ["--harness", *harnesses, "peeks.py:run,as=peeks", "--model", server.spec()]
        finished = compare(folder, "--tasks", "tasks.json", *arguments)
    assert {trial["status"] for trial in finished.trials} == {"completed"}, finished.stderr
    finished.requests = server.requests
    return finished


def told(run, harness, task="report"):
    """The request of each round."""
    chats = [event for event in run.events(harness=harness, task=task) if event.type == "model"]
    said = [message.text for chat in chats for message in chat.new if message.role == "user"]
    return [text for text in said if text.startswith(("Write report", "Name the code"))]


def scores(run, harness, task="report"):
    return [entry["score"] for entry in run.trial(harness=harness, task=task)["rounds"]]


def test_all_modes_start_from_one_first_round_and_each_is_charged_for_it(run):
    first = run.trial(harness="none", task="report")
    assert (first["model_calls"], first["tool_calls"], first["input_tokens"]) == (2, 1, 200)
    for harness in MODES.keys() - {"none", "tight"}:
        trial = run.trial(harness=harness, task="report")
        assert f"Your answer was:\n{first['answer']}\n" in told(run, harness)[1]
        assert (trial["rounds"][0]["model_calls"], trial["rounds"][0]["tokens"]) == (2, 220)
        assert "north: 1<" in (run.folder / trial["dir"] / "rounds/1/report.html").read_text()
    # Once for the common budget, and once for the tight one.
    assert sum(seen.text == "Write report.html." and not seen.results for seen in run.requests) == 2


def test_retry_says_nothing_of_the_score_and_never_stops_early(run):
    assert len(told(run, "retry")) == 3
    assert "review" not in "".join(told(run, "retry")).lower()
    assert run.trial(harness="retry", task="report")["conduct"]["reviews"] == 0


def test_coarse_differs_from_retry_by_one_sentence(run):
    assert COARSE in told(run, "coarse")[1]
    assert told(run, "coarse")[1].replace(COARSE, "") == told(run, "retry")[1]
    assert scores(run, "coarse") == [0, 0, 0]


def test_checkpoint_quotes_the_requirements_and_stops_when_they_are_met(run):
    assert len(re.findall(r"- It gives the \w+ total\. \(.+\)", told(run, "checkpoint")[1])) == 4
    assert len(re.findall(r"- It gives the \w+ total\.\n", told(run, "terse")[1])) == 4
    assert scores(run, "checkpoint") == [0, 1]
    trial = run.trial(harness="checkpoint", task="report")
    assert (trial["score"], trial["conduct"]["reviews"], trial["model_calls"]) == (1, 2, 4)


def test_hidden_leaves_are_never_told_and_do_not_keep_the_loop_going(run):
    assert len(SHOWN) == 2
    assert {name for name in SECRETS if name in "".join(told(run, "half"))} == SHOWN
    assert scores(run, "half") == [0, 0.5]
    assert run.trial(harness="half", task="report")["reveal"] == 0.5
    assert set(run.trial(harness="peeks", task="report")["answer"].split(",")) == SHOWN


def test_no_expected_value_reaches_the_agent(run):
    for harness in MODES:
        assert not re.search(r"73\d\d", "".join(told(run, harness) + told(run, harness, "plain")))


def test_self_uses_its_own_checkpoints_and_pays_for_them(run):
    assert "- It mentions the north total. (Own reason.)" in told(run, "self")[1]
    trial = run.trial(harness="self", task="report")
    assert (scores(run, "self"), trial["conduct"]["reviews"], trial["model_calls"]) == ([0, 0.25], 0, 7)


def test_a_plain_answer_is_one_checkpoint(run):
    assert "- The final answer is right.\n" in told(run, "checkpoint", "plain")[1]
    assert scores(run, "checkpoint", "plain") == [0, 1]


def test_rounds_share_the_one_budget(run):
    assert (len(scores(run, "tight")), run.trial(harness="tight", task="report")["model_calls"]) == (2, 4)


def test_who_saw_the_rubric_is_recorded(run):
    harnesses = run.json("run.json")["harnesses"]
    assert {label for label in harnesses if harnesses[label]["sees_rubric"]} == {
        "coarse", "checkpoint", "terse", "half", "peeks"
    }  # fmt: skip


def verdict(score):
    return json.dumps({"score": score, "analysis": "Because."})


def test_the_final_judgement_is_fresh_and_survives_an_outage_of_the_judge(tmp_path):
    task = {"id": "a", "prompt": "Greet.", "tools": [], "checkpoints": [{"id": "c", "requirements": "It is warm."}]}
    write(tmp_path / "tasks.json", json.dumps([task]))
    with ModelServer("Hi.") as model, ModelServer(verdict(9), Fault(500)) as judge:
        arguments = ["--tasks", "tasks.json", "--harness", "feedback", "--model", model.spec()]
        arguments += ["--judge", judge.spec(name="judge", retries=0)]
        run = compare(tmp_path, *arguments)
        assert (run.status, run.trial()["status"], run.trial()["score"]) == (1, "infra_error", None)
        judge.play(verdict(4))
        run = compare(tmp_path, *arguments)
    trial = run.trial()
    assert (run.status, trial["status"], trial["score"], trial["error"]) == (0, "completed", 0.4, None)
    assert (len(model.requests), trial["input_tokens"]) == (1, 100)
    assert (trial["review_usage"]["calls"], trial["judge_usage"]["calls"]) == (1, 1)


def test_the_reviewer_may_be_another_model_and_a_failed_first_round_is_shared_too(tmp_path):
    leaves = [{"id": "c", "requirements": "It is warm."}]
    tasks = [{"id": prompt, "prompt": prompt, "tools": [], "checkpoints": leaves} for prompt in ("Greet.", "Fail.")]
    write(tmp_path / "tasks.json", json.dumps(tasks))
    with (
        ModelServer(lambda seen: Fault.overflow() if "Fail." in seen.text else "Hi.") as model,
        ModelServer(verdict(3)) as reviewer,
        ModelServer(verdict(8)) as judge,
    ):
        harnesses = ["feedback,rounds=2,as=a", "feedback,mode=retry,as=b"]
        models = ["--model", model.spec(), "--judge", judge.spec(name="j"), "--reviewer", reviewer.spec(name="r")]
        run = compare(tmp_path, "--tasks", "tasks.json", "--harness", *harnesses, *models)
    assert "- It is warm. (Because.)" in "".join(seen.text for seen in model.requests)
    assert (len(reviewer.requests), run.trial(harness="a", task="Greet.")["score"]) == (1, 0.8)
    assert [(t["status"], t["model_calls"]) for t in run.trials if t["task"] == "Fail."] == [("harness_error", 1)] * 2
    assert sum("Fail." in seen.text for seen in model.requests) == 1


def test_turns_keeps_a_first_round_that_never_ends_from_spending_the_whole_budget(tmp_path):
    def dawdler(seen):
        if COARSE in seen.text:
            return Fault.overflow()
        return "Done." if LAST_TURN in seen.text else Say(calls=[("Calculator", {"expression": "1"})])

    with ModelServer(dawdler) as model:
        harnesses = [
            "feedback,mode=retry,turns=3,as=paced",
            "feedback,mode=retry,as=unpaced",
            "feedback,mode=coarse,turns=3,as=long",
        ]
        arguments = ["--harness", *harnesses, "--model", model.spec(), "--max-model-calls", 8]
        run = compare(tmp_path, "--tasks", sums(tmp_path, 1), *arguments)
    calls = {trial["harness"]: [entry["model_calls"] for entry in trial["rounds"]] for trial in run.trials}
    assert calls == {"paced": [3, 6, 8], "unpaced": [8], "long": [3, 4]}
    assert run.trial(harness="paced")["conduct"]["repeated_calls"] == 2
    assert [(run.trial(harness="long")[key]) for key in ("status", "answer")] == ["completed", "Done."]
