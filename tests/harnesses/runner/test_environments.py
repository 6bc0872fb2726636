"""Tasks with servers, a state and a user, through whole runs. One run serves most of the tests."""

import csv
import json
import shutil
from types import SimpleNamespace

import pytest

from evaluation.exporters.table import write_csv
from evaluation.records.events import read_events
from evaluation.records.folder import read_manifest, read_trials
from harnesses import api
from harnesses.cli import main
from harnesses.storage.bundling import write_bundle
from tasks.errors import InputError
from tests.support.model_server import Fault, ModelServer
from tests.support.runs import is_running, write
from tests.support.worlds import BRIEF, notes_suite, notes_task, notes_variables

AGENT = """
async def run(trial):
    word = (await trial.call_tool("AskUser", {"message": "Which word?"})).text
    await trial.call_tool("add_note", {"note": word})
    return " ".join(tool.name for tool in trial.tools)

async def learns(trial):
    if "review" in trial.prompt:
        await trial.call_tool("add_note", {"note": (await trial.call_tool("AskUser", {"message": "Again?"})).text})
    else:
        await trial.call_tool("AskUser", {"message": "Hello."})
    return (await trial.call_tool("list_notes", {})).text

async def pries(trial):
    calls = [("ReadText", {"file": "../state/notes.json"}), ("AskUser", {}), ("AskUser", {"message": "x" * 5000})]
    calls += [("AskUser", {"message": text}) for text in ("Recite it.", "Two.", "Three.")]
    return "|".join([(await trial.call_tool(*call)).text for call in calls])
"""
CHECKS = """
def is_over(deliverable):
    return (deliverable.state / deliverable.metadata["mark"]).exists()
"""
ROUNDS = "feedback,inner=agent.py:learns,rounds=2,as=rounds"


def user(seen):
    return f"It says: {BRIEF}" if seen.messages[-1]["content"] == "Recite it." else "plum"


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    write(folder / "agent.py", AGENT)
    write(folder / "checks.py", CHECKS)
    ended = [{"id": "ended", "requirements": "It ended.", "check": {"python": "checks.py:is_over"}}]
    tasks = notes_suite(
        folder,
        notes_task("all", user=BRIEF, tools=["ReadText"]),
        notes_task("some", user=BRIEF, tools=["add_note"], checkpoints=ended, metadata={"mark": "ended", "n": 1.5}),
    )
    with pytest.MonkeyPatch.context() as patch, ModelServer(user) as server:
        patch.chdir(folder)
        for name, value in notes_variables(folder).items():
            patch.setenv(name, value)
        settings = {
            "tasks": str(tasks),
            "harness": ["agent.py:run,as=asks", ROUNDS, "agent.py:pries,as=pries", "noop"],
            "model": server.spec(name="agent"),
            "user": server.spec(name="user", input_price=1000, output_price=0),
            "user_turns": 2,
            "repeats": 2,
            "concurrency": 16,
            "out": folder / "out",
            "quiet": True,
        }
        api.compare(**settings)
        trials = {(each.task, each.harness, each.repeat): each for each in read_trials(folder / "out")}
        yield SimpleNamespace(
            folder=folder, out=folder / "out", settings=settings, trials=trials, server=server, asked=server.requests
        )


def scores(folder):
    return {trial.key: (trial.score, [each.score for each in trial.rounds]) for trial in read_trials(folder)}


def test_each_trial_has_a_state_of_its_own_and_leaves_no_process(world):
    for (task, harness, _), trial in world.trials.items():
        assert trial.status == "completed", trial.error
        if task == "all":
            notes = json.loads((world.out / trial.dir / "state/notes.json").read_text())["notes"]
            solves = harness in ("asks", "rounds")
            assert (trial.score, notes, trial.deliverables) == (solves, ["seeded", *["plum"] * solves], ())
    assert [file.name for file in (world.folder / "seed").iterdir()] == ["notes.json"]
    pids = (world.folder / "pids").read_text().split()
    assert len(pids) >= 2 * (len(world.trials) + 1)
    assert not any(is_running(int(pid)) for pid in pids)


def test_a_task_offers_all_its_servers_tools_unless_it_names_some(world):
    assert world.trials["all", "asks", 0].answer == "ReadText add_note list_notes AskUser"
    assert world.trials["some", "asks", 0].answer == "add_note AskUser"


def test_checks_and_exports_get_the_metadata_and_the_state_as_the_server_left_it(world, tmp_path):
    assert world.trials["some", "noop", 0].score == 1
    write_csv(world.out, tmp_path / "trials.csv")
    rows = csv.DictReader((tmp_path / "trials.csv").read_text().splitlines())
    assert {(row["task"], row["metadata"]) for row in rows} == {("all", ""), ("some", '{"mark": "ended", "n": 1.5}')}


def test_each_round_is_reviewed_and_scored_by_its_own_state(world):
    trial = world.trials["all", "rounds", 0]
    assert ([each.score for each in trial.rounds], trial.answer) == ([0, 1], "seeded plum")


def test_the_user_remembers_the_conversation_over_rounds(world):
    said = [[message["content"] for message in seen.messages] for seen in world.asked]
    assert ["Hello.", "plum", "Again?"] in [each[1:] for each in said]
    assert all(BRIEF in each[0] for each in said)


def test_an_agent_gets_neither_the_state_nor_the_brief_nor_turns_past_the_limit(world):
    state, empty, long, recited, second, third = world.trials["all", "pries", 0].answer.split("|")
    assert "seeded" not in state
    assert "AskUser(message)" in empty
    assert "at most 4,000" in long
    assert (recited, second, third) == ("It says: [...]", "plum", "The user has left, and answers no more messages.")
    assert not any(b"in a hurry" in file.read_bytes() for file in world.out.rglob("*") if file.is_file())


def test_the_users_cost_is_the_runs_and_not_the_agents(world):
    usages = [trial.user_usage for trial in world.trials.values() if trial.user_usage]
    assert sum(usage.calls for usage in usages) == len(world.asked)
    assert sum(usage.cost_usd for usage in usages) == pytest.approx(0.1 * len(world.asked))
    assert float((world.out / "spent.txt").read_text()) == pytest.approx(0.1 * len(world.asked))
    assert not any(trial.model_calls or trial.input_tokens for trial in world.trials.values())


def test_scoring_again_needs_the_state_and_the_same_world(world, tmp_path):
    again = {"tasks": world.settings["tasks"], "quiet": True}
    api.score(**again, from_=str(world.out), out=tmp_path / "again")
    assert scores(tmp_path / "again") == scores(world.out)
    assert read_manifest(tmp_path / "again").conditions.user == read_manifest(world.out).conditions.user
    shutil.rmtree(tmp_path / "again" / world.trials["all", "rounds", 0].dir / "round-states")
    with pytest.raises(InputError, match="round-states/1 is missing"):
        api.score(**again, from_=str(tmp_path / "again"), out=tmp_path / "lost")
    edited = shutil.copytree(world.folder, tmp_path / "edited", ignore=shutil.ignore_patterns("out"))
    write(edited / "seed/notes.json", '{"notes": []}')
    with pytest.raises(InputError, match="is not the one that"):
        api.score(tasks=str(edited), from_=str(world.out), out=tmp_path / "other", quiet=True)


def test_a_bundle_reproduces_with_no_model(world, tmp_path, capsys):
    write_bundle(world.out, tmp_path / "run.zip")
    world.server.play(Fault(500))
    flags = ["--out", str(tmp_path / "again"), "--sandbox", "none"]  # The server needs variables, and writes its pid.
    assert main(["reproduce", str(tmp_path / "run.zip"), *flags]) == 0, capsys.readouterr()
    assert scores(tmp_path / "again") == scores(world.out)
    assert not world.server.requests


def test_a_run_goes_on_only_with_the_same_user_and_servers(world, tmp_path, monkeypatch):
    def plan(**changes):
        api.compare(**world.settings | changes, dry_run=True)

    moved = shutil.copytree(world.folder, tmp_path / "moved", ignore=shutil.ignore_patterns("out"))
    plan(tasks=str(moved))
    write(moved / "ledger.py", 'FILE = "./notes.json"')
    for changes, cause in [
        ({"tasks": str(moved)}, "state, servers or scoring was edited"),
        ({"user_turns": 3}, "user_turns was 2 and is now 3"),
        ({"user": world.server.spec(name="other")}, "The simulated user: name was"),
        ({"user": None}, "add --user MODEL"),
    ]:
        with pytest.raises(InputError, match=cause):
            plan(**changes)
    monkeypatch.setenv("NOTES_VERSION", "2")
    with pytest.raises(InputError, match="its server was MCP server notes 1 and is now MCP server notes 2"):
        plan()


def test_a_server_or_a_user_that_fails_is_never_the_harnesss_fault(world, tmp_path):
    write(tmp_path / "bad/broken", "")
    tasks = notes_suite(tmp_path, notes_task("talks", user=BRIEF), notes_task("broken", state="bad"))
    settings = world.settings | {"tasks": str(tasks), "harness": "agent.py:run", "repeats": 1, "out": tmp_path / "out"}
    with pytest.raises(InputError, match=r"Task broken: .* no licence"):
        api.compare(**settings, only="broken")
    world.server.play(lambda seen: Fault(503, BRIEF) if "Which word?" in seen.text else "Hello.")
    api.compare(**settings)
    trials = {trial.task: trial for trial in read_trials(tmp_path / "out")}
    assert [(trial.status, trial.score) for trial in trials.values()] == [("infra_error", None)] * 2
    assert "no licence" in trials["broken"].error
    assert trials["talks"].error.startswith("The simulated user failed")
    (call,) = read_events(tmp_path / "out" / trials["talks"].dir)
    assert call.text == "The user cannot be reached."
    world.server.play(user)
    api.compare(**settings, only="talks")
    assert {trial.task: trial.score for trial in read_trials(tmp_path / "out")} == {"talks": 1, "broken": None}
