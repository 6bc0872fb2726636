import pytest

from tests.support.media import endpoint, save_flag
from tests.support.model_server import Fault, ModelServer, Say
from tests.support.tools import connect

AT_ONCE = {"retry-after": "0"}


async def describe(workspace, *replies, options=""):
    save_flag(workspace / "a.png")
    with ModelServer(*replies) as server:
        async with connect(workspace, vision=endpoint(server) + options) as tools:
            return await tools.call("ImageDescription", image="a.png"), server.requests


async def test_passing_faults_are_retried(tmp_path):
    faults = Fault(hang_up=True), Fault(429, headers=AT_ONCE), Fault(503, headers=AT_ONCE)
    outcome, requests = await describe(tmp_path, *faults, "A flag.")
    assert (outcome.text, len(requests)) == ("A flag.", 4)


@pytest.mark.parametrize(
    ("reply", "attempts"),
    [
        (Fault(500, headers=AT_ONCE), 4),
        (Fault(404), 1),
        (Fault(200, body=b"<html>"), 1),
        (Fault(200, body={"choices": []}), 1),
        (Say(None), 1),
        (Say("<think>Hm.</think> "), 1),
    ],
)
async def test_a_lasting_fault_is_the_backends(tmp_path, reply, attempts):
    outcome, requests = await describe(tmp_path, reply)
    assert (outcome.error, len(requests)) == ("backend", attempts)
    assert outcome.text.startswith("openai/eyes ")


async def test_another_server_gets_only_the_key_named_for_it(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    monkeypatch.setenv("EYES_KEY", "for-eyes")
    _, [keyless] = await describe(tmp_path, "A flag.")
    outcome, [keyed] = await describe(tmp_path, Fault(401, "Wrong key for-eyes"), options=",key_env=EYES_KEY")
    assert "for-openai" not in str(keyless.headers)
    assert keyed.headers["authorization"] == "Bearer for-eyes"
    assert "Wrong key [key]" in outcome.text
