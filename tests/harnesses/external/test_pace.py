import subprocess
import sys
import time

import pytest

from harnesses.external import hosted, pace
from harnesses.external.manus import LIMITS
from tests.support.hosted_services import KEY, Manus

BOOKER = """
from harnesses.external.pace import Limit, book
print(*(book("http://127.0.0.1/poll", Limit({0.requests}, {0.seconds})) for _ in range(150)))
"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def test_the_polls_of_all_workers_stay_under_100_in_any_minute():
    program = [sys.executable, "-c", BOOKER.format(LIMITS["/v2/task.detail"])]
    workers = [subprocess.Popen(program, stdout=subprocess.PIPE) for _ in range(2)]
    turns = [float(turn) for worker in workers for turn in worker.communicate()[0].split()]
    assert len(turns) == 300
    assert max(sum(first <= turn <= first + 60 for turn in turns) for first in turns) == 96


async def test_a_retry_waits_for_its_turn_too(monkeypatch):
    with Manus() as manus:
        monkeypatch.setenv("MANUS_API_KEY", KEY)
        service = hosted.Service(
            "Manus", manus.origin, "x-manus-api-key", limits={"/v2/task.create": pace.Limit(1, 0.5)}
        )
        began = time.time()
        await service.call("POST", "/v2/task.create", json={"message": {"content": [{"text": "works"}]}})
        await service.aclose()
    assert len(manus.requests) == 2
    assert time.time() - began >= 0.5
