"""A built-in harness that behaves otherwise must declare a new revision, or old and new trials would be mixed."""

import ast
import hashlib
import inspect
import json
import re
from types import SimpleNamespace

import pytest

from evaluation.records import upgrade
from harnesses import ContextOverflow, Finding, Message, Text
from harnesses.external import hosted, lagent_driver, program
from harnesses.loading.bind import bind
from harnesses.loading.find import BUILT_IN
from harnesses.loading.revisions import REVISIONS
from harnesses.testing import call, try_harness
from mcp_tools.sandbox.programs import NotStarted
from tasks.spec import Spec
from tasks.task import Step
from tests.support.hosted_services import KEY, Kortix, Manus
from tests.support.runs import write

BEHAVIOUR = {
    ("react", 1): "b1b298566267",
    ("langgraph", 1): "5f463560ccfd",
    ("feedback", 1): "d85e7d1b71d9",
    ("reference", 1): "0a9d8bb82454",
    ("noop", 1): "b209f1a53b55",
    ("echo", 1): "f8615f80c4d6",
    ("command", 1): "795aa5fd6284",
    ("openclaw", 1): "de5db364f177",
    ("claude-code", 1): "f06767785110",
    ("claude-code", 2): "c4e5a35e7e7a",
    ("codex", 1): "5c96226612d3",
    ("opencode", 1): "6dc8b68df1a5",
    ("lagent", 1): "230b6f6d45e3",
    ("manus", 1): "649bf2b1dc13",
    ("kortix", 1): "8b252dcca8fb",
}
"""A digest of what each revision asks for. Add a line with a new revision, and change none."""

FORMAT_1 = {
    "react": "f051b6532085ce33",
    "langgraph": "22aba34a1a695726",
    "feedback": "81dfe38c6d3f6ba7",
    "reference": "9a7e9ab2acbcb066",
    "noop": "9a7e9ab2acbcb066",
    "echo": "9a7e9ab2acbcb066",
    "openclaw": "6a8516195462d79c",
    "claude-code": "1684d5c6546dfc31",
    "codex": "d7ca285db3b37800",
    "opencode": "f9cf2439ac31846c",
    "lagent": "c6d28b21e93ca51b",
    "manus": "6936495c2ebeb09f",
    "kortix": "20f419581d6f3fbd",
    "feedback,inner=langgraph": "e34193402ada64ca",
    "feedback,inner=agent.py:run": "8e8469476e60e835",
    "command,run=agent.py": "eaed11686b74a50b",
    "feedback,inner=command,inner.run=agent.py": "b3dccbbd2caf0a85",
    "harnesses.builtin.react:run": "f051b6532085ce33",
}

SUM, READ = call("Calculator", expression="6*7"), call("ReadText", file="in.txt")
WRITE, WRONG = call("CsvFileGenerator", filename="out.csv", data_str="[[1]]"), call("Calculator", expression="(")
PLAN = json.dumps({"steps": [{"tool": name, "goal": "it"} for name in ("ReadText", "Calculator", "Calculator")]})
STEPS = [json.dumps({"arguments": json.loads(each.arguments)}) for each in (READ, WRONG, SUM, SUM, WRITE)]
ACTION = 'Action: Calculator\nAction Input: {"expression": "6*7"}\nResponse: 1'
CUT = Message("assistant", (Text("It"),), truncated=True)
OWN_REVIEW = ['{"requirements": ["It is 42."]}', '{"verdicts": [{"reason": "No.", "met": false}]}']
CONVERSATIONS = {
    "react": [
        ("", [[SUM, READ], WRONG, SUM, "42"], 4),
        (",protocol=text", [ACTION, "Hm.", ACTION, "Final Answer: 42"], 4),
    ],
    "langgraph": [
        ("", [["Plan", READ], ContextOverflow("long"), SUM, SUM, CUT, WRITE, "42", "42"], 12),
        ("", [WRONG, WRONG, WRONG, PLAN, *STEPS], 8),
        (",style=guided", [PLAN, *STEPS], 9),
    ],
    "feedback": [
        *((f",mode={mode}", [WRITE, "41"], 9) for mode in ("retry", "coarse", "checkpoint")),
        (",mode=self,rounds=2,turns=2", [WRITE, "41", *OWN_REVIEW], 9),
    ],
    **{name: [("", [], 1)] for name in ("noop", "echo", "reference")},
}


def conversation(name, options, replies, calls):
    replies = iter(replies)
    tried = try_harness(
        name + options,
        lambda _: next(replies, "42"),
        prompt="Read in.txt, and write 6*7 to out.csv.",
        files={"in.txt": "six\nseven"},
        tools=["Calculator", "ReadText", "CsvFileGenerator"],
        reviews=[[Finding("a", "It is 42.", "It is not.")]],
        max_model_calls=calls,
    )
    asked = [
        [
            [
                (
                    each.role,
                    each.text,
                    [c.arguments for c in each.tool_calls],
                    [getattr(p, "text", "") for p in each.parts],
                )
                for each in request.messages
            ],
            [tool.name for tool in request.tools],
            request.tool_choice,
            request.stop,
            request.schema,
        ]
        for request in tried.requests
    ]
    return [asked, tried.calls, tried.answer]


def launches(name, folder, monkeypatch):
    """What each variant would start, less what differs from trial to trial."""
    fake = write(folder / "env/bin/python", "#!/bin/sh\necho 1.0\n")
    fake.chmod(0o755)
    started = []

    async def refuse(launch, *_, **__):
        variables = {key: value for key, value in launch.environment.items() if key != "PATH"}
        started.append([launch.command[1:], variables, launch.stdin, {str(k): v for k, v in launch.files.items()}])
        raise NotStarted

    monkeypatch.setattr(program, "supervised", refuse)
    variants = {"command": [f"run={fake}"], "lagent": [f"environment={folder / 'env'}"]}
    for options in variants.get(name, [f"program={fake},tools={tools}" for tools in ("mcp", "native")]):
        try_harness(f"{name},{options},sandbox=none", [], tools=["Calculator"], context_window=32_000)
    text = json.dumps(started).replace(lagent_driver.__file__, "DRIVER")
    text = re.sub(r"/[\w/.-]*gta-harness-\w+(/agent-\w+)?|(?<=127.0.0.1:)\d+|sk-trial-\w+", "", text)
    # Lagent's requests are written by a script that runs in its own environment.
    nodes = ast.walk(ast.parse(inspect.getsource(lagent_driver))) if name == "lagent" else ()
    return [text, sorted(repr(node.value) for node in nodes if isinstance(node, ast.Constant))]


def requests_to_service(name, monkeypatch):
    sent, send = [], hosted.Service.call

    async def recorded(self, method, path, **request):
        sent.append(
            re.sub(r"[0-9a-f-]{16,}|\d+", "", json.dumps([method, path, request.get("json"), request.get("params")]))
        )
        return await send(self, method, path, **request)

    monkeypatch.setattr(hosted.Service, "call", recorded)
    with {"manus": Manus, "kortix": Kortix}[name]() as service:
        monkeypatch.setenv(f"{name.upper()}_BASE_URL", service.origin + "/v1" * (name == "kortix"))
        monkeypatch.setenv(f"{name.upper()}_API_KEY", KEY)
        monkeypatch.setenv("KORTIX_PROJECT_ID", "p1")
        answer = try_harness(name, [], prompt="works now", files={"in.txt": "a"}, tools=[]).answer
    return [list(dict.fromkeys(sent)), answer]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_revision_asks_for_what_it_always_did(name, tmp_path, monkeypatch):
    chain = Step(tool="Calculator", arguments={"expression": "6*7"}, text="42"), Step(text="It is 42.")
    monkeypatch.setattr("harnesses.builtin.baselines.control", lambda _: SimpleNamespace(reference=chain))
    if name in CONVERSATIONS:
        behaviour = [conversation(name, *each) for each in CONVERSATIONS[name]]
    else:
        behaviour = (
            requests_to_service(name, monkeypatch)
            if name in ("manus", "kortix")
            else launches(name, tmp_path, monkeypatch)
        )
    digest = hashlib.sha256(json.dumps(behaviour).encode()).hexdigest()[:12]
    assert digest == BEHAVIOUR.get((name, REVISIONS[name])), f"raise the revision of {name}: it now asks {behaviour}"


@pytest.mark.parametrize(("spec", "released"), FORMAT_1.items())
def test_format_1_s_hash_stands_for_revision_1_and_for_no_later_one(spec, released, tmp_path, monkeypatch):
    write(tmp_path / "agent.py", "async def run(trial):\n    return 'mine'\n")
    for revision in (1, 2):
        for name in REVISIONS:
            monkeypatch.setitem(REVISIONS, name, revision)
        assert upgrade._source_hash(bind(Spec.parse(spec), tmp_path).sources()).startswith(released) == (revision == 1)
