"""tau2-bench, with NVIDIA's build in an environment of its own standing in for the makers' clone."""

import json
import shutil

import pytest

from tasks.errors import InputError
from tasks.load import load_tasks
from tests.support.agents import install
from tests.support.model_server import ModelServer, Say
from tests.support.namespaces import isolated
from tests.support.published import batches, play, published, stand_in, tau2_data, trajectories
from tests.support.runs import compare

pytestmark = pytest.mark.real

OPENING = "Please cancel my order."
ASSERTION = "The agent apologises."


@pytest.fixture(scope="module")
def python():
    return stand_in()


@pytest.fixture(scope="module")
def source(python, tmp_path_factory):
    """The stand-in's own retail data, with two tasks that cancel one order. The second also has an assertion."""
    [own] = python.parents[1].glob("lib/*/site-packages/tau2/data")
    data = shutil.copytree(own, tmp_path_factory.mktemp("tau2") / "data", ignore=shutil.ignore_patterns("telecom"))
    retail = data / "tau2/domains/retail"
    orders = json.loads((retail / "db.json").read_text())["orders"]
    order = next(name for name in orders if orders[name]["status"] == "pending")
    action = {"action_id": "a", "name": "cancel_pending_order", "arguments": arguments(order)}
    plain = {"actions": [action], "communicate_info": ["cancelled"]}
    judged = {"actions": [action], "nl_assertions": [ASSERTION], "reward_basis": ["DB", "NL_ASSERTION"]}
    tasks = [
        {"id": name, "user_scenario": {"instructions": f"Your order is {order}."}, "evaluation_criteria": criteria}
        for name, criteria in {"plain": plain, "judged": judged}.items()
    ]
    (retail / "tasks.json").write_text(json.dumps(tasks))
    splits = {"train": ["plain"], "test": ["judged"], "base": ["plain", "judged"]}
    (retail / "split_tasks.json").write_text(json.dumps(splits))
    return f"tau2,domain=retail,python={python},data={data}"


def arguments(order):
    return {"order_id": order, "reason": "no longer needed"}


def script(seen):
    model, order = seen.body["model"], seen.text.rpartition("#W")[2][:7]
    if model == "user":
        return ("###STOP###" if "cancelled" in seen.text else f"It is #W{order}.") if "Which" in seen.text else OPENING
    if model == "judge":
        verdict = {"expectedOutcome": ASSERTION, "reasoning": "", "metExpectation": "Sorry" in seen.text}
        return json.dumps({"results": [verdict] if "Reply again" in seen.text else []})
    if any('"cancelled"' in result.replace("\\", "") for result in seen.results):
        return "Sorry, it is cancelled." if model == "polite" else "It is cancelled."
    if "It is #W" not in seen.text + "".join(seen.results):
        return "Which order?"
    return Say(calls=[(seen.tool_named("cancel_pending_order"), arguments(f"#W{order}"))])


def converse(folder, models, flags, path=None):
    with ModelServer(script) as server:
        others = ["--user", server.spec(name="user"), "--judge", server.spec(name="judge")]
        compared = [server.spec(name=name, context_window=64000) for name in models]
        run = compare(folder, *flags, *others, "--model", *compared, env=path and {"PATH": path})
    return run, server.requests


def test_the_suite_brings_its_tasks_prompts_limits_and_splits(python):
    tasks = load_tasks(f"tau2,domain=airline,python={python}")
    assert (len(tasks), sum(task.split == "test" for task in tasks)) == (50, 20)
    assert len(load_tasks(f"tau2,domain=airline,split=train,python={python}")) == 30
    first = tasks[0]
    assert (first.id, first.prompt, first.limits.max_model_calls) == ("0", "", 99)
    assert "<policy>\n# Airline Agent Policy" in first.system
    assert first.conversation.instructions(first.user).endswith(f"<scenario>\n{first.user}\n</scenario>")
    assert not any(task.checkpoints[0].check.judged for task in tasks)
    with pytest.raises(InputError, match=r"no split tset\. Did you mean test"):
        load_tasks(f"tau2,domain=airline,split=tset,python={python}")


def test_built_in_harnesses_and_an_outside_agent_finish_a_task(source, tmp_path):
    flags = ["--tasks", source, "--only", "plain", "--harness", "react", "langgraph", "codex", "noop"]
    run, _ = isolated(converse, tmp_path, ["agent"], flags, str(install()))
    scores = {trial["harness"]: (trial["status"], trial["score"]) for trial in run.trials}
    assert scores == dict.fromkeys(["react", "langgraph", "codex"], ("completed", 1)) | {"noop": ("completed", 0)}, run


def test_the_runs_judge_decides_the_assertions_with_the_suites_prompt_and_is_replayed(source, tmp_path):
    flags = ["--tasks", f"{source},split=test", "--harness", "react"]
    run, requests = isolated(converse, tmp_path, ["polite", "curt"], flags)
    assert {trial["model"]: trial["score"] for trial in run.trials} == {"openai/polite": 1, "openai/curt": 0}, run
    asked = [seen for seen in requests if seen.body["model"] == "judge"]
    assert len(asked) == 4  # A reply that leaves the assertion out is no verdict.
    assert "metExpectation" in asked[0].messages[0]["content"]
    places = [asked[0].text.index(text) for text in (f"user: {OPENING}", "user: It is", "tool: {", "cancelled.")]
    assert places == sorted(places)
    assert not any(ASSERTION in seen.text for seen in requests if seen not in asked)
    again = compare(tmp_path, *flags, "--replay", "out", "--replay-only", out="again")
    assert sorted(trial["score"] for trial in again.trials) == [0, 1], again


def test_published_trajectories_earn_their_rewards(python, gta_data, tmp_path):
    source = f"tau2,domain=airline,python={python},data={tau2_data(gta_data, tmp_path / 'data', current=False)}"
    records = [each for each in published(gta_data, "tau2") if (each["run"], each["domain"]) == ("aide", "airline")]
    batch = isolated(played, batches(trajectories(records[::4], lambda _: source))[0], tmp_path / "out")
    assert [(each.score, each.faults) for each in batch] == [(each.record["reward"], []) for each in batch]
    assert {each.score for each in batch} == {0, 1}
    assert not any(each.reworded for each in batch)
    prompts = json.loads((gta_data / "tau2-bench/prompts.json").read_text())
    policy = (gta_data / "tau2-bench/data/tau2/domains/airline/policy.md").read_text()
    assert batch[0].task.system == prompts["agent_system"].replace("{domain_policy}", policy)


def played(batch, out):
    play(batch, out)
    return batch
