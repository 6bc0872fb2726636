import asyncio
import json
import threading
import time

import pytest

from harnesses.cli import main
from harnesses.gateway.call import ProviderDown
from harnesses.gateway.model import Model
from harnesses.gateway.rate_limits import ConcurrencyWindow, RateLimits, RatePacer, RunCost
from tests.support.gateway import HELLO, settings
from tests.support.model_server import Fault, ModelServer
from tests.support.runs import calculating, compare, write


async def drive(window, capacity, calls, at_once=64):
    """Calls a provider that refuses those beyond its capacity. Returns how many it held as each call arrived."""
    held, loads, left = 0, [], iter(range(calls))

    async def lane():
        nonlocal held
        for number in left:
            await window.enter()
            loads.append(held)
            refused = held >= capacity
            held += not refused
            for _ in range(1 if refused else 20 + number * 7 % 41):
                await asyncio.sleep(0)
            held -= not refused
            window.learn(throttled=refused)
            window.release()

    await asyncio.gather(*(lane() for _ in range(at_once)))
    return loads


async def test_a_window_settles_near_what_the_provider_takes_and_recovers():
    window = ConcurrencyWindow()
    loads = (await drive(window, capacity=10, calls=2000))[500:]
    assert sum(load >= 10 for load in loads) < 0.1 * len(loads)
    assert sum(loads) > 6 * len(loads)
    assert max(await drive(window, capacity=1000, calls=2000)) > 55


async def test_a_waiter_that_is_cancelled_keeps_no_place():
    window = ConcurrencyWindow(1)
    await window.enter()
    early, late = asyncio.create_task(window.enter()), asyncio.create_task(window.enter())
    await asyncio.sleep(0)
    early.cancel()
    window.release()
    late.cancel()  # Admitted, and not yet awake.
    await asyncio.gather(early, late, return_exceptions=True)
    await asyncio.wait_for(window.enter(), 60)
    assert (early.cancelled(), late.cancelled()) == (True, True)


@pytest.mark.parametrize(
    ("limit", "calls"), [({"rpm": 30}, 300), ({"tpm": 60_000}, 300), ({"rpm": 6, "tpm": 60_000}, 60)]
)
def test_ten_minutes_hold_as_many_calls_as_the_limits_allow(limit, calls):
    """Calls take 20 s, and have 1,000 and 3,000 tokens in turn."""
    now, ends, started = 0, [], 0
    pace = RatePacer(lambda: now)
    vars(pace).update(limit)
    for tick in range(6000):
        now = tick / 10
        while ends and ends[0][0] <= now:
            pace.end(ends.pop(0)[1], throttled=False)
        while not pace.wait():
            pace.start()
            ends.append((now + 20, 3000 if started % 2 else 1000))
            started += 1
    assert 0.93 * calls <= started <= 1.01 * calls


def test_labels_of_one_model_share_its_lowest_limit():
    limits = RateLimits()
    gate = limits.gate(settings("openai/a,rpm=100"))
    assert limits.gate(settings("openai/a,temperature=1,rpm=500,tpm=9")) is gate
    assert (gate.pace.rpm, gate.pace.tpm) == (100, 9)
    assert limits.gate(settings("openai/b")).pace.rpm > 100
    assert settings("openai/a,rpm=100").entry() == settings("openai/a").entry()


async def test_a_provider_that_takes_two_calls_at_once_loses_none():
    places = threading.Semaphore(2)

    def script(_):
        if not places.acquire(blocking=False):
            return Fault(429)
        time.sleep(0.02)
        places.release()
        return "Hi."

    with ModelServer(script) as server:
        chosen = settings(server.spec(retries=3, backoff=0.01))
        model = Model(chosen, RateLimits().gate(chosen))
        replies = await asyncio.gather(*(model.complete(HELLO) for _ in range(24)))
        await model.aclose()
    assert {reply.message.text for reply in replies} == {"Hi."}


def test_the_cost_limit_counts_the_judge_stops_the_run_and_lets_it_go_on(tmp_path):
    rubric = [{"id": "c", "requirements": "It is right."}]
    tasks = [{"id": n, "prompt": f"Compute {n} * 2", "tools": ["Calculator"], "checkpoints": rubric} for n in range(8)]
    write(tmp_path / "tasks.json", json.dumps(tasks))
    with ModelServer(calculating) as agent, ModelServer('{"analysis": "Fine.", "score": 10}') as judge:
        # A call costs $1, and a trial has two of the agent's and one of the judge's.
        price = {"input_price": 10_000, "output_price": 0}
        flags = ["--tasks", "tasks.json", "--harness", "react", "--concurrency", 2]
        flags += ["--model", agent.spec(rpm=6000, tpm=10**7, **price), "--judge", judge.spec(**price)]
        run = compare(tmp_path, *flags, "--max-run-cost", 11)
        assert run.status == 1, run.stderr
        assert (len(agent.requests), len(judge.requests)) == (8, 3)
        assert "spent $11.00" in run.stdout
        assert sorted(str(trial["score"]) for trial in run.trials) == ["1.0", "1.0", "1.0", "None"]
        assert run.json("summary.json")["cells"][0]["unscored"] == 1
        again = ["compare", *map(str, flags), "--tasks", str(tmp_path / "tasks.json"), "--out", str(run.folder)]
        assert main([*again, "--max-run-cost", "11"]) == 1
        assert (len(agent.requests), len(judge.requests)) == (8, 3)
        run = compare(tmp_path, *flags, "--max-run-cost", 24)
        assert (run.status, len(agent.requests), len(judge.requests)) == (0, 16, 8)
    assert float((run.folder / "spent.txt").read_text()) == 24


async def test_a_call_that_waits_for_its_turn_is_refused_once_the_money_is_spent():
    limits = RateLimits(RunCost(limit=1))
    gate = limits.gate(settings("openai/a,rpm=1"))
    await gate.enter()
    waiting = asyncio.create_task(gate.enter())
    await asyncio.sleep(0.01)
    assert not waiting.done()
    limits.run_cost.spend(1)
    with pytest.raises(ProviderDown, match="--max-run-cost"):
        await waiting


def test_a_cost_limit_needs_the_price_of_the_judge(capsys):
    models = ["--model", "openai/gpt-5", "--judge", "openai/j,base_url=http://127.0.0.1:1/v1"]
    assert main(["compare", *models, "--harness", "react", "--max-run-cost", "1", "--dry-run"]) == 2
    assert "the price of openai/j is not known" in capsys.readouterr().err
