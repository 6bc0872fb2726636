"""Conversations, through whole runs against a scripted agent and a scripted user. One run serves most of the tests."""

import json
import os
import sys
from types import SimpleNamespace

import pytest

from evaluation.records.folder import read_manifest, read_trials
from harnesses import api
from harnesses.cli import main
from harnesses.storage.bundling import write_bundle
from tasks.conversation import ConversationRules
from tasks.errors import InputError
from tasks.load import load_tasks, task_hash
from tasks.task import Limits, Task
from tests.support.agents import AGENTS as AGENT_PACKAGES
from tests.support.agents import install
from tests.support.model_server import ModelServer, Say
from tests.support.namespaces import isolated
from tests.support.runs import write

POLICY, GREETING, OPENING = "Ask before you work.", "Hi! How can I help?", "Double my number."
QUESTION, NUMBER, RESULT, END = "Which number?", "It is 21.", "That makes 42.", "Thanks. ###DONE###"
TALK = [GREETING, OPENING, QUESTION, NUMBER, RESULT, END]
USER_SAYS = dict(zip(TALK[::2], TALK[1::2], strict=True))

AGENTS = """
from harnesses import Message
from harnesses.builtin import react

async def planner(trial):
    plan = await trial.chat([Message.user(f"Write a plan for: {trial.prompt}")], trial.tools)
    return await react.run(trial.with_prompt(f"{trial.prompt}\\n\\nFollow this: {plan.text}"))

async def parrot(trial):
    return "Pardon?"
"""
PROGRAM = """
import json, os, sys, urllib.request

def post(url, body):
    headers = {"Authorization": "Bearer " + os.environ["MCP_TOKEN"], "Content-Type": "application/json",
               "Accept": "application/json, text/event-stream"}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    text = opener.open(urllib.request.Request(url, json.dumps(body).encode(), headers)).read().decode()
    return json.loads(text[text.index("{"):])

def mcp(method, **params):
    return post(os.environ["MCP_URL"], {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})["result"]

listed = [{"name": "gta__" + tool["name"], "parameters": tool["inputSchema"]} for tool in mcp("tools/list")["tools"]]
tools = [{"type": "function", "function": function} for function in listed]
messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": sys.stdin.read()}]
while True:
    body = {"model": "any", "messages": messages, "tools": tools}
    messages.append(reply := post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)["choices"][0]["message"])
    if not reply.get("tool_calls"):
        sys.exit(print(reply["content"]))
    for call in reply["tool_calls"]:
        name, arguments = call["function"]["name"].removeprefix("gta__"), json.loads(call["function"]["arguments"])
        result = mcp("tools/call", name=name, arguments=arguments)
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result["content"])})
"""
CHECKS = """
import json

def sees(deliverable):
    done = any(call["result"] == "42" for call in deliverable.calls)
    return done and deliverable.finished, json.dumps([deliverable.conversation, deliverable.calls])
"""
TASK = {
    "id": "double",
    "system": POLICY,
    "user": "You have 21.",
    "conversation": {"greeting": GREETING, "user_system": "<scenario>{brief}</scenario>", "endings": "###DONE###"},
    "tools": ["Calculator"],
    "checkpoints": [{"id": "done", "requirements": "It is doubled.", "check": {"python": "checks.py:sees"}}],
}
TALKERS = ["react", "langgraph", "feedback", "planner", "command"]


def agent(seen):
    last = str(seen.messages[-1])
    if "Write a plan" in seen.text or "numbered plan" in last:
        return "SECRET PLAN"
    if seen.results:
        return RESULT
    if NUMBER in seen.text:
        return Say("Let me see.", calls=[(seen.tool_named("Calculator"), {"expression": "21*2"})])
    return QUESTION


def models(seen):
    if seen.body["model"] == "agent":
        return agent(seen)
    if seen.body["model"] == "judge":
        return json.dumps({"analysis": "Seen.", "score": 10})
    return USER_SAYS.get(seen.messages[-1]["content"], "Go on.")


def compare(folder, server, harness, task=TASK, **more):
    write(folder / "checks.py", CHECKS)
    tasks = write(folder / "tasks.json", json.dumps([task]))
    settings = {"model": server.spec(name="agent"), "user": server.spec(name="user"), **more}
    api.compare(tasks=str(tasks), harness=harness, out=folder / "out", quiet=True, **settings)
    return {trial.harness: trial for trial in read_trials(folder / "out")}


def sent(requests, model):
    return [seen for seen in requests if seen.body["model"] == model]


def turns(seen):
    return [(message["role"], message["content"]) for message in seen.messages]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("talk")
    agents = write(folder / "agents.py", AGENTS)
    program = write(folder / "program", f"#!{sys.executable}\n{PROGRAM}")
    program.chmod(0o755)
    harnesses = [
        *("react", "langgraph", "feedback,inner=langgraph,mode=retry,rounds=2,as=feedback", "noop"),
        *(f"{agents}:planner,as=planner", f"{agents}:parrot,as=parrot", f"command,run={program},as=command"),
    ]
    with ModelServer(models) as server:
        trials = compare(folder, server, harnesses, user_turns=3, max_tool_calls=2)
        yield SimpleNamespace(folder=folder, server=server, trials=trials, requests=list(server.requests))


def seen_by_check(run, harness):
    tree = json.loads((run.folder / "out" / run.trials[harness].dir / "checkpoints.json").read_text())
    return json.loads(tree["sub_tasks"][0]["reason"])


@pytest.mark.parametrize("harness", TALKERS)
def test_every_harness_holds_the_conversation_and_a_check_sees_it(run, harness):
    trial = run.trials[harness]
    assert (trial.status, trial.error, trial.score, trial.answer, trial.tool_calls) == ("completed", None, 1, RESULT, 1)
    conversation, calls = seen_by_check(run, harness)
    assert conversation == [{"role": ("assistant", "user")[at % 2], "content": text} for at, text in enumerate(TALK)]
    call = {"name": "Calculator", "arguments": {"expression": "21*2"}, "result": "42", "failed": False}
    assert calls == [call | {"text": "Let me see.", "turn": 4}]


def test_no_call_follows_the_users_last_word(run):
    assert run.trials["react"].model_calls == run.trials["command"].model_calls == 3
    assert not any(END in seen.text for seen in run.requests)


def test_the_agents_model_sees_the_system_text_and_turns_and_never_the_tool(run):
    asked = sent(run.requests, "agent")
    assert all(seen.text.startswith(POLICY) and "AskUser" not in json.dumps(seen.body) for seen in asked)
    assert all([role for role, _ in turns(seen)].count("system") == 1 for seen in asked)
    roles = ["system", "assistant", "user", "assistant", "user", "assistant", "tool"]
    texts = [POLICY, *TALK[:4], "Let me see.", "42"]
    assert list(zip(roles, texts, strict=True)) in map(turns, asked)


def test_langgraph_is_not_told_that_nobody_will_answer(run):
    asked = [seen.text for seen in sent(run.requests, "agent") if "You carry out the user's request" in seen.text]
    assert asked
    assert not any("Nobody will answer" in text for text in asked)


def test_the_users_model_sees_its_own_prompt_and_the_turns_and_no_plan(run):
    asked = sent(run.requests, "user")
    roles = ["system", "user", "assistant", "user", "assistant", "user"]
    assert list(zip(roles, ["<scenario>You have 21.</scenario>", *TALK[:5]], strict=True)) in map(turns, asked)
    assert any("SECRET PLAN" in seen.text for seen in run.requests)
    assert not any("SECRET" in seen.text or "Let me see" in seen.text for seen in asked)


def test_the_limit_on_turns_ends_a_talk_that_goes_nowhere_and_silence_ends_it_at_once(run):
    parrot, noop = run.trials["parrot"], run.trials["noop"]
    assert (parrot.status, parrot.cause, parrot.score) == ("budget", "budget_user_turns", 0)
    assert [each["content"] for each in seen_by_check(run, "parrot")[0][2:]] == ["Pardon?", "Go on."] * 3 + ["Pardon?"]
    assert (noop.status, noop.answer, len(seen_by_check(run, "noop")[0])) == ("completed", "", 2)


def test_a_bundle_replays_with_neither_model(run):
    run.server.play(models)
    write_bundle(run.folder / "out", bundle := run.folder / "run.zip")
    assert main(["reproduce", str(bundle), "--out", str(again := run.folder / "again"), "--sandbox", "none"]) == 0
    assert {trial.harness: (trial.score, trial.status) for trial in read_trials(again)} == {
        name: (trial.score, trial.status) for name, trial in run.trials.items()
    }
    assert not run.server.requests


def test_a_prompt_opens_the_talk_the_judge_reads_it_and_the_same_words_twice_are_two_turns(tmp_path):
    def script(seen):
        if seen.body["model"] == "user":
            return ["One.", "Two.", "###STOP###"][len(seen.messages) // 2 - 2]
        if seen.body["model"] == "judge":
            return models(seen)
        return "And?" if seen.results else Say(calls=[("Calculator", {"expression": "21*2"})])

    judged = [{"id": "kind", "requirements": "It listens."}]
    task = TASK | {"prompt": OPENING, "conversation": True, "checkpoints": judged}
    with ModelServer(script) as server:
        trial = compare(tmp_path, server, ["langgraph"], task, judge=server.spec(name="judge"))["langgraph"]
    assert (trial.score, trial.model_calls, trial.user_usage.calls) == (1, 4, 3)
    assert turns(sent(server.requests, "agent")[-1])[-4:] == [
        *(("assistant", "And?"), ("user", "One."), ("assistant", "And?"), ("user", "Two."))
    ]
    assert all(word in sent(server.requests, "user")[0].text for word in ("You have 21.", "###STOP###", OPENING))
    shown = f'User: {OPENING}\n\nTool call: Calculator {{"expression": "21*2"}}\n\nAssistant: And?\n\nUser: One.'
    assert shown in sent(server.requests, "judge")[0].text


@pytest.mark.parametrize("api", ["anthropic", "responses"])
def test_turns_keep_the_models_reasoning_and_the_opening_names_the_files(tmp_path, api):
    def script(seen):
        said = models(seen)
        return Say(said, thinking="Hmm.") if seen.body["model"] == "agent" and isinstance(said, str) else said

    write(tmp_path / "note.txt", "21")
    with ModelServer(script) as server:
        model = server.spec(api, name="agent")
        assert compare(tmp_path, server, ["react"], TASK | {"files": "note.txt"}, model=model)["react"].score == 1
    last = sent(server.requests, "agent")[-1]
    assert f"{OPENING}\n\nFiles: note.txt\n{QUESTION}\n{NUMBER}" in last.text
    assert "Hmm." in json.dumps(last.messages)


def test_a_review_sees_the_calls_so_far_and_only_the_revised_answer_reaches_the_user(tmp_path):
    def script(seen):
        if seen.body["model"] == "user":
            return models(seen)
        if "Response: 42" in seen.text:
            return f"Final Answer: {RESULT}"
        return "Action: Calculator\nAction Input: 21*2" if "A review" in seen.text else "Final Answer: A guess."

    with ModelServer(script) as server:
        trial = compare(tmp_path, server, ["feedback,inner=react,inner.protocol=text,as=told"])["told"]
    assert (trial.answer, trial.conduct.reviews, trial.score, trial.rounds) == (RESULT, 2, 1, ())
    assert not any("guess" in seen.text for seen in sent(server.requests, "user"))


def talks_offline(folder, programs, name):
    os.environ["PATH"] = str(programs)
    with ModelServer(models) as server:
        return compare(folder, server, [name], model=server.spec(name="agent", context_window=64000)), server.requests


@pytest.mark.real
@pytest.mark.timeout(1200)  # The first one installs the agents.
@pytest.mark.parametrize("name", AGENT_PACKAGES)
def test_a_real_agent_holds_the_conversation(tmp_path, name):
    trials, requests = isolated(talks_offline, tmp_path, install(), name)
    assert (trials[name].score, trials[name].answer, trials[name].model_calls) == (1, RESULT, 3), trials[name].error
    last = sent(requests, "agent")[-1]
    assert last.text.startswith(POLICY)
    assert not any("AskUser" in tool for tool in last.tools)
    assert [text for role, text in turns(last) if role == "assistant"] == [GREETING, QUESTION, "Let me see."]


@pytest.mark.parametrize(("whole_after", "status"), [(2, "completed"), (3, "infra_error")])
def test_a_reply_that_is_empty_or_cut_is_asked_for_again_and_never_delivered(tmp_path, whole_after, status):
    def script(seen):
        asked = sum(each.messages[-1]["content"] == QUESTION for each in server.requests)
        if seen.messages[-1]["content"] == QUESTION and asked <= whole_after:
            return Say("It is 2", truncated=True) if asked % 2 else ""
        return models(seen)

    with ModelServer(script) as server:
        trial = compare(tmp_path, server, ["react"])["react"]
    assert (trial.status, trial.score) == (status, 1 if status == "completed" else None)
    assert not any(("user", "It is 2") in turns(seen) for seen in server.requests)
    assert trial.user_usage.calls == 5 if status == "completed" else "cut off" in trial.error


def test_a_suites_limits_are_the_defaults_and_a_flag_overrides_one(tmp_path, monkeypatch):
    limits = Limits(max_model_calls=100, max_tool_calls=300, user_turns=99)
    task = Task(id="t", cluster="t", prompt="Hi.", tools=(), answer={"whitelist": "hi"}, limits=limits)
    monkeypatch.setattr("harnesses.study.planning.load_tasks", lambda _: [task])
    with ModelServer() as server:
        compare(tmp_path, server, ["noop"], max_tool_calls=7)
    conditions = read_manifest(tmp_path / "out").conditions
    assert (conditions.budget.max_model_calls, conditions.budget.max_tool_calls, conditions.user_turns) == (100, 7, 99)


def loaded(tmp_path, **keys):
    return load_tasks(str(write(tmp_path / "tasks.yaml", json.dumps([{"id": "t", "answer": "a", **keys}]))))[0]


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ({"prompt": "Hi.", "conversation": True}, "needs a user"),
        ({"user": "Hi.", "conversation": False}, "prompt is missing"),
        ({"user": "Hi.", "conversation": "maybe"}, "conversation should be a valid boolean"),
        ({"user": "Hi.", "conversation": {"endings": []}}, "could not end it"),
        ({"user": "Hi.", "conversation": {"greting": "Hi."}}, "greeting"),
    ],
)
def test_a_conversation_that_cannot_be_held_is_refused(tmp_path, keys, fault):
    with pytest.raises(InputError, match=fault):
        loaded(tmp_path, **keys)


def test_the_new_keys_are_in_the_hash_only_when_they_are_used(tmp_path):
    keys = [{}, {"conversation": False}, {"conversation": True}, {"conversation": {"greeting": "Hi."}}, {"system": "x"}]
    tasks = [loaded(tmp_path, prompt="Hi.", user="You.", **more) for more in keys]
    plain, off, *others = map(task_hash, tasks)
    assert (plain, len({plain, *others}), tasks[2].conversation) == (off, 4, ConversationRules())
