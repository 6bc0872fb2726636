"""An outage is nobody's score."""

import pytest

from tests.support.model_server import Fault, ModelServer, Say
from tests.support.runs import calculating, compare, sums, write

SWALLOWS = """
from harnesses import Message

async def run(trial):
    try:
        return (await trial.chat([Message.user(trial.prompt)])).text
    except Exception:
        return "no idea"
"""


def test_outages_are_unscored_even_when_swallowed_and_are_done_again_on_resume(tmp_path):
    write(tmp_path / "mine.py", SWALLOWS)
    with ModelServer(lambda seen: "22" if seen.text.endswith("11 * 2") else Fault(503)) as server:
        arguments = ["--tasks", sums(tmp_path, 10), "--harness", "mine.py:run", "--model", server.spec(retries=1)]
        run = compare(tmp_path, *arguments)
        assert run.status == 1
        assert sorted((t["status"], t["score"]) for t in run.trials) == [("completed", 1), *[("infra_error", None)] * 9]
        assert run.json("summary.json")["cells"][0]["unscored"] == 9
        server.play("33")
        run = compare(tmp_path, *arguments)
        assert (run.status, len(server.requests)) == (0, 9)
        assert sum(trial["score"] for trial in run.trials) == 2


def test_what_one_call_can_meet(tmp_path):
    def script(seen):
        if "11 * 2" in seen.text and sum("11 * 2" in other.text for other in server.requests) == 1:
            return Fault(429, headers={"retry-after": 4})
        if "11 * 3" in seen.text:
            return Fault.overflow()
        return Say("44", usage=None) if "11 * 4" in seen.text else calculating(seen)

    with ModelServer(script) as server:
        model = server.spec(input_price=1, output_price=1)
        limits = ["--timeout", 3.5, "--max-total-tokens", 10_000]
        run = compare(tmp_path, "--tasks", sums(tmp_path, 3), "--harness", "react", "--model", model, *limits)
    waited, overflowed, unmetered = (run.trial(task=f"t{n}") for n in range(3))
    assert (waited["status"], waited["score"], waited["model_calls"]) == ("completed", 1, 2)
    assert (overflowed["status"], overflowed["model_calls"]) == ("harness_error", 1)
    assert overflowed["error"].startswith("ContextOverflow")
    assert (unmetered["score"], unmetered["unmetered_calls"], unmetered["cost_usd"]) == (1, 1, None)


GOES_ON = """
from harnesses import Message

async def run(trial):
    while True:
        await trial.chat([Message.user("word " * 800)])
"""


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        (["--max-total-tokens", 2500], "budget_tokens"),
        (["--max-cost", 0.025], "budget_cost"),
        (["--max-run-cost", 0.025], "outage"),
    ],
)
def test_limits_hold_on_an_estimate_when_the_server_sends_no_counts(tmp_path, limit, cause):
    write(tmp_path / "mine.py", GOES_ON)
    with ModelServer(Say("Yes.", usage=None)) as server:
        model = server.spec(input_price=10, output_price=10)
        run = compare(tmp_path, "--tasks", sums(tmp_path, 1), "--harness", "mine.py:run", "--model", model, *limit)
    trial = run.trial()
    assert (len(server.requests), trial["cause"], trial["cost_usd"], trial["input_tokens"]) == (3, cause, None, 0)


def test_a_wrong_key_stops_the_run_with_one_line_and_is_never_written(tmp_path):
    key = "invented-secret-value"
    with ModelServer(Fault(401, f"Incorrect API key provided: {key}")) as server:
        model = server.spec(key_env="MINE")
        run = compare(
            tmp_path, "--tasks", sums(tmp_path, 200), "--harness", "react", "--model", model, env={"MINE": key}
        )
    assert run.status == 2
    assert len(run.stderr.splitlines()) == 1
    assert "Incorrect API key" in run.stderr
    assert len(server.requests) <= 8
    assert not run.lines
    assert key not in run.stderr + "".join(path.read_text() for path in run.folder.rglob("*") if path.is_file())
