import json

import pytest

from tests.support.model_server import Fault, ModelServer
from tests.support.runs import compare, write


@pytest.mark.parametrize("dead", [Fault(503), "I have no opinion."], ids=["down", "mute"])
def test_a_dead_judge_is_found_after_a_few_trials_and_their_work_is_kept(tmp_path, dead):
    tasks = [
        {"id": n, "prompt": f"Task {n}", "tools": [], "checkpoints": [{"id": "c", "requirements": "Good."}]}
        for n in range(20)
    ]
    write(tmp_path / "tasks.json", json.dumps(tasks))
    with ModelServer("Done.") as agent, ModelServer(dead) as judge:
        flags = ["--tasks", "tasks.json", "--harness", "react", "--model", agent.spec(), "--concurrency", 20]
        flags += ["--judge", judge.spec(name="judge", retries=1)]
        stopped = compare(tmp_path, *flags)
        assert (stopped.status, len(agent.requests)) == (2, 4), stopped.stderr
        assert "judge" in stopped.stderr.splitlines()[-1]
        judge.play('{"score": 8, "analysis": "Good."}')
        assert [trial["score"] for trial in compare(tmp_path, *flags).trials] == [0.8] * 20
    assert len(agent.requests) == 20
