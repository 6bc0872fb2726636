"""`manus` and `kortix` against servers on loopback."""

import json
import os

import pytest

from harnesses.loading.bind import bind
from tasks.errors import InputError
from tasks.spec import Spec
from tests.support.hosted_services import KEY, Kortix, Manus
from tests.support.runs import compare, write

BOTH = ["manus", "kortix"]
INPUTS = {"a/in.txt": "small", "b/in.txt": "large " * 40_000}


def run_on(folder, manus, kortix, modes, *arguments, key=KEY):
    for name, text in INPUTS.items():
        write(folder / name, text)
    shared = {"files": list(INPUTS), "tools": ["Calculator"], "answer": "22"}
    write(folder / "tasks.json", json.dumps([{"id": mode, "prompt": f"{mode} now", **shared} for mode in modes]))
    environment = {
        "MANUS_BASE_URL": manus.origin,
        "KORTIX_BASE_URL": f"{kortix.origin}/v1",
        "KORTIX_PROJECT_ID": "p1",
        "XDG_CACHE_HOME": str(folder / "cache"),
        **dict.fromkeys(["MANUS_API_KEY", "KORTIX_API_KEY"], key),
    }
    arguments = ["--tasks", "tasks.json", "--model", "openai/unused", "--harness", *BOTH, *arguments]
    return compare(folder, *arguments, env=os.environ | environment)


@pytest.fixture(scope="module")
def services():
    with Manus() as manus, Kortix() as kortix:
        yield {"manus": manus, "kortix": kortix}


@pytest.fixture(scope="module")
def run(services, tmp_path_factory):
    modes = ["works", "asks", "fails", "down", "garbled"]
    finished = run_on(tmp_path_factory.mktemp("hosted"), *services.values(), modes, "--concurrency", 10)
    assert finished.status == 1, finished.stderr
    return finished


@pytest.mark.parametrize("name", BOTH)
def test_files_go_up_and_the_answer_and_deliverables_come_back(run, name):
    trial = run.trial(harness=name, task="works")
    assert (trial["status"], trial["answer"], trial["score"], trial["cost_usd"]) == ("completed", "It is 22", 1, None)
    assert trial["deliverables"] == ["up-a_in.txt", "up-b_in.txt"]
    delivered = [(run.folder / trial["dir"] / "workspace" / path).read_text() for path in trial["deliverables"]]
    assert delivered == [text.upper() for text in INPUTS.values()]
    assert run.json("run.json")["harnesses"][name]["controlled"] is False


@pytest.mark.parametrize("name", BOTH)
@pytest.mark.parametrize(
    ("mode", "status", "score", "error"),
    [
        ("fails", "harness_error", 0, "It crashed."),
        ("down", "infra_error", None, "status 503"),
        ("garbled", "infra_error", None, "not understood"),
    ],
)
def test_a_fault_is_charged_to_whoever_caused_it(run, name, mode, status, score, error):
    trial = run.trial(harness=name, task=mode)
    assert (trial["status"], trial["score"], trial["answer"]) == (status, score, "")
    assert error in trial["error"]


def test_nothing_is_left_running(run, services):
    assert {work.mode for work in services["manus"].work if work.stopped} == {"asks", "down", "garbled"}
    assert [work.stopped for work in services["kortix"].work] == [True] * 5


def test_manus_is_told_the_names_of_its_attachments(run, services):
    assert "a/in.txt is attached as a_in.txt." in services["manus"].of("works").prompt


def test_the_key_goes_to_the_api_alone(run, services):
    signed = [headers for path, headers in services["manus"].requests if path.startswith("/storage/")]
    assert signed
    assert KEY not in str(signed)
    assert not any(KEY.encode() in path.read_bytes() for path in run.folder.rglob("*") if path.is_file())


def test_at_the_time_limit_the_task_is_stopped_and_its_files_are_kept(tmp_path):
    with Manus() as manus, Kortix() as kortix:
        run = run_on(tmp_path, manus, kortix, ["hangs"], "--timeout", 1)
    for name, service in zip(BOTH, (manus, kortix), strict=True):
        trial = run.trial(harness=name)
        assert (trial["status"], trial["answer"], len(trial["deliverables"])) == ("budget", "", 2)
        assert service.of("hangs").stopped


def test_a_wrong_key_stops_the_run(tmp_path):
    with Manus() as manus, Kortix() as kortix:
        run = run_on(tmp_path, manus, kortix, ["works", "asks"], "--concurrency", 1, key="not-the-right-key")
    assert (run.status, len(manus.requests + kortix.requests), run.trials) == (2, 1, [])
    assert "Check MANUS_API_KEY" in run.stderr


@pytest.mark.parametrize("name", BOTH)
def test_a_missing_key_is_named_before_the_run(tmp_path, name):
    with pytest.raises(InputError, match=f"{name.upper()}_API_KEY"):
        bind(Spec.parse(name), tmp_path).traits()
