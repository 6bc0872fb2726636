"""`command` with small programs that behave well and badly."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from harnesses.loading.bind import bind
from mcp_tools.sandbox.confinement import Confinement
from mcp_tools.sandbox.programs import KEPT_BYTES
from tasks.errors import InputError
from tasks.spec import Spec
from tests.support.load import measures_waits, one_core, spin
from tests.support.model_server import ModelServer
from tests.support.runs import command, compare, sums, write

pytestmark = pytest.mark.skipif(bool(Confinement(tcp_ports=(1,)).unavailable()), reason="no confinement here")

# One child stays in the process group, one starts a session, and one does so after its parent is gone.
CHILDREN = "sleep {mark} & setsid sleep {mark} & (setsid sh -c 'sleep {mark} & sleep {mark}' &) ; sleep 0.1"

SHELL = {
    "crashes": "echo 22; echo made > half.txt; echo 'it broke' >&2; exit 3",
    "segfaults": "echo 22; kill -SEGV $$",
    "idle": "",
    "argues": 'printf "[%s]" "$@"',
    "litters": f"{CHILDREN}; echo 22",
    "hangs": f"trap '' TERM; {CHILDREN}; sleep {{mark}}",
    "overspends": f"echo thinking; {CHILDREN}; while :; do {{agent}} </dev/null >/dev/null; done",
    "floods": "head -c 5000000 /dev/zero | tr '\\0' x >&2; echo 22",
    "tells": 'echo "token $MCP_TOKEN" >&2; ls -A ~ | wc -l; touch ~/state "$TMPDIR/state"; cat',
}

PYTHON = """
    import json, os, socket, sys, urllib.request

    def post(url, body):
        headers = {"authorization": "Bearer " + os.environ["MCP_TOKEN"], "content-type": "application/json"}
        request = urllib.request.Request(url, json.dumps(body).encode(), headers | {"accept": "*/*"})
        return urllib.request.urlopen(request).read().decode()

    def can(action, *arguments):
        try:
            action(*arguments)
        except OSError:
            return False
        return True

    messages = [{"role": "user", "content": sys.stdin.read() or "?"}]
    reply = post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", {"model": "x", "messages": messages})
    call = {"name": "Calculator", "arguments": {"expression": json.loads(reply)["choices"][0]["message"]["content"]}}
    result = post(os.environ["MCP_URL"], {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    print(json.dumps({
        "result": json.loads(result.partition("data:")[2])["result"]["content"][0]["text"],
        "environment": sorted(os.environ),
        "model": os.environ["MODEL"],
        "reads": [name for name in ("tasks.json", "out/run.json", "notes/a.txt") if can(open, FOLDER + name)],
        "writes": [name for name in ("new.txt", "notes/a.txt") if can(open, FOLDER + name, "a")],
        "sees the trace": can(open, "../events.jsonl"),
        "connects": can(socket.create_connection, ("127.0.0.1", PORT)),
    }))
"""


def program(path, text, interpreter="/bin/sh"):
    write(path, text)
    path.write_text(f"#!{interpreter}\n{path.read_text()}\n")
    path.chmod(0o755)
    return path


def new_mark():
    """A time to sleep for by which this test's processes are known."""
    return f"300.{secrets.randbelow(10**12)}"


def sleepers(mark):
    return [process for process in psutil.process_iter(["cmdline"]) if process.info["cmdline"] == ["sleep", mark]]


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, mark = tmp_path_factory.mktemp("command"), new_mark()
    for name, text in SHELL.items():
        program(folder / name, text.format(mark=mark, agent=folder / "agent.py"))
    write(folder / "notes" / "a.txt", "notes")
    options = {
        "hangs": ",timeout=1",
        "argues": ",args=--turns,,5,,two words",
        "overspends": f",max-model-calls=1,allow=agent.py,,{sys.prefix},,{sys.base_prefix}",
    }
    harnesses = [f"command,run={name},as={name}{options.get(name, '')}" for name in SHELL]
    harnesses += [
        "command,run=agent.py,as=python",
        "command,run=agent.py,allow=notes,network=true,real_name=true,as=allowed",
        "command,run=agent.py,sandbox=none,as=unconfined",
        "feedback,inner=command,inner.run=tells,mode=retry,rounds=2,as=rounds",
    ]
    with ModelServer("11 * 2") as server, socket.create_server(("127.0.0.1", 0)) as other:
        text = PYTHON.replace("FOLDER", repr(f"{folder}/")).replace("PORT", str(other.getsockname()[1]))
        program(folder / "agent.py", text, f"{sys.executable} -S")
        arguments = ["--tasks", sums(folder, 1), "--model", server.spec(), "--concurrency", 3]
        finished = compare(folder, *arguments, "--harness", *harnesses, env=os.environ | {"MY_API_KEY": "private"})
    assert finished.status == 0, finished.stderr
    finished.mark = mark
    return finished


def output(run, harness):
    return {path.name: path.read_text() for path in (run.folder / run.trial(harness=harness)["dir"]).glob("output/*")}


def test_a_program_solves_a_task_through_both_doors(run):
    trial = run.trial(harness="python")
    assert json.loads(trial["answer"])["result"] == "22"
    assert (trial["status"], trial["model_calls"], trial["tool_calls"]) == ("completed", 1, 1)


def test_it_gets_its_arguments_as_written(run):
    assert run.trial(harness="argues")["answer"] == "[--turns][5][two words]"


@measures_waits
def test_a_program_is_not_charged_for_its_neighbours(tmp_path):
    program(tmp_path / "spins", f"{spin(0.4)}; print(22)", f"{sys.executable} -S")
    arguments = ["--tasks", sums(tmp_path, 1), "--harness", "command,run=spins", "--timeout", 1, "--repeats", 5]
    with ModelServer("unused") as server, one_core():
        crowded = compare(tmp_path, *arguments, "--model", server.spec(), "--concurrency", 5)
    assert [(trial["status"], trial["score"]) for trial in crowded.lines] == [("completed", 1)] * 5
    assert min(trial["seconds"] for trial in crowded.lines) > 0.2


def test_it_gets_only_the_documented_environment(run):
    doors = "MCP_URL MCP_TOKEN OPENAI_BASE_URL OPENAI_API_KEY ANTHROPIC_BASE_URL ANTHROPIC_API_KEY MODEL"
    found = json.loads(run.trial(harness="python")["answer"])["environment"]
    assert found == sorted(f"{doors} PATH HOME TMPDIR LANG".split())


@pytest.mark.parametrize(
    ("harness", "reads", "writes", "connects", "model"),
    [
        ("python", [], [], False, "model"),
        ("allowed", ["notes/a.txt"], [], True, "scripted"),
        ("unconfined", ["tasks.json", "out/run.json", "notes/a.txt"], ["new.txt", "notes/a.txt"], True, "model"),
    ],
)
def test_it_reaches_only_what_the_user_allows(run, harness, reads, writes, connects, model):
    found = json.loads(run.trial(harness=harness)["answer"])
    assert (found["reads"], found["writes"], found["connects"], found["model"]) == (reads, writes, connects, model)
    assert found["sees the trace"] == (harness == "unconfined")


@pytest.mark.parametrize(
    ("harness", "status", "answer", "error"),
    [
        ("crashes", "harness_error", "", "exit status 3: it broke"),
        ("segfaults", "harness_error", "", "signal 11"),
        ("idle", "completed", "", None),
        ("litters", "completed", "22", None),
        ("hangs", "budget", "", "1 second"),
        ("overspends", "budget", "", "1 model call is"),
    ],
)
def test_each_ending_has_its_status(run, harness, status, answer, error):
    trial = run.trial(harness=harness)
    assert (trial["status"], trial["answer"], trial["score"]) == (status, answer, int(answer == "22"))
    assert error in trial["error"] if error else trial["error"] is None


def test_no_process_is_left(run):
    assert output(run, "litters")["1-stderr.txt"] == ""  # So the children did start.
    assert sleepers(run.mark) == []


def test_files_and_output_survive_a_bad_ending(run):
    assert run.trial(harness="crashes")["deliverables"] == ["half.txt"]
    assert output(run, "overspends")["1-stdout.txt"] == "thinking\n"


def test_output_is_cut_and_says_so(run):
    notice, kept = output(run, "floods")["1-stderr.txt"].split("\n")
    assert (notice, len(kept)) == (f"[The first {5_000_000 - KEPT_BYTES:,} bytes are left out.]", KEPT_BYTES)
    assert run.trial(harness="floods")["score"] == 1


def test_every_round_has_a_new_home_and_keeps_its_output_without_the_token(run):
    kept = output(run, "rounds")
    assert kept["1-stdout.txt"] == "0\nCompute 11 * 2"
    assert kept["2-stdout.txt"].startswith("0\nCompute 11 * 2\n\nYou have worked on this once already")
    assert kept["1-stderr.txt"] == kept["2-stderr.txt"] == "token [hidden]\n"
    assert run.trial(harness="rounds")["deliverables"] == []


def test_no_process_outlives_a_run_that_is_killed(tmp_path):
    mark = new_mark()
    program(tmp_path / "agent", SHELL["hangs"].format(mark=mark))
    with ModelServer() as server:
        arguments = ["--tasks", sums(tmp_path, 1), "--model", server.spec(), "--harness", "command,run=agent"]
        environment = os.environ | {"TMPDIR": str(tmp_path)}
        with subprocess.Popen(command(*arguments), cwd=tmp_path, env=environment, stdout=subprocess.DEVNULL) as main:
            try:
                eventually(lambda: len(sleepers(mark)) == 5)
                assert list(tmp_path.glob("*/agent-*/home"))
            finally:
                workers = psutil.Process(main.pid).children()
                psutil.Process(main.pid).suspend()  # So that neither of the two can clear up after the other.
                for process in (*workers, main):
                    process.kill()
    eventually(lambda: not sleepers(mark) and not list(tmp_path.glob("*/agent-*")))


@pytest.mark.parametrize(
    ("content", "mode", "options", "complaint"),
    [
        (None, 0, "", "There is no program at"),
        (b"#!/bin/sh\n", 0o644, "", "chmod"),
        (b"echo hello\n", 0o755, "", "start it with a line such as #!/bin/sh"),
        (b"\xef\xbb\xbf#!/bin/sh\n", 0o755, "", "start it with a line such as #!/bin/sh"),
        (b"#!/bin/sh\r\necho hello\r\n", 0o755, "", "Windows line endings"),
        (b"#!/usr/bin/env -S no-such-language -x\n", 0o755, "", "run by no-such-language, which is not installed"),
        (b"#!/bin/sh\n", 0o755, ",allow=nowhere", "nowhere, which does not exist"),
    ],
)
def test_a_program_that_could_not_start_is_named_before_the_run(tmp_path, content, mode, options, complaint):
    if content:
        Path(tmp_path, "agent").write_bytes(content)
        Path(tmp_path, "agent").chmod(mode)
    with pytest.raises(InputError, match=complaint):
        bind(Spec.parse(f"command,run=agent{options}"), tmp_path).traits()
