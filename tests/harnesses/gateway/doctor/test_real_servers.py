"""`doctor` and a small comparison, against two servers that are not ours."""

import subprocess
import sys

import pytest

from tests.support.namespaces import isolated
from tests.support.real_servers import WITH_TOOLS, findings, install, llama_server, ollama, small_model
from tests.support.runs import compare, sums

pytestmark = pytest.mark.real

WINDOW = 900
"""Smaller than Ollama's default only so that a CPU reads it quickly."""
SHORT_REPLIES = "temperature=0,max_tokens=24"
HARNESSES = ["react", "react,protocol=text", "langgraph"]


def doctor(model):
    done = subprocess.run(
        [sys.executable, "-m", "harnesses", "doctor", "--model", model], capture_output=True, text=True
    )
    print(done.stdout, done.stderr)
    return done.returncode, findings(done.stdout)


def spoilt(found):
    return {name: text for name, (mark, text) in found.items() if mark == "SPOILS"}


def check_comparison(folder, model):
    """Whatever so small a model scores, every trial must end by its own doing, with a score and its counts."""
    arguments = "--tasks", sums(folder, 1), "--harness", *HARNESSES, "--max-model-calls", 2, "--concurrency", 1
    done = compare(folder, *arguments, "--model", model)
    print(done.stdout)
    assert done.status == 0, done.stderr
    assert len(done.trials) == len(HARNESSES)
    for trial in done.trials:
        assert trial["status"] in ("completed", "budget"), trial
        assert trial["score"] is not None
        assert trial["input_tokens"] > trial["output_tokens"] > 0


def on_ollama(programs, weights, folder):
    limits = f"PARAMETER num_ctx {WINDOW}\nPARAMETER num_thread 1\n"
    with ollama(programs, weights, folder, small=WITH_TOOLS + limits) as url:
        model = f"openai/small,base_url={url},{SHORT_REPLIES}"
        status, found = doctor(model)
        assert (status, list(spoilt(found))) == (1, ["window"]), found
        assert "cuts prompts silently" in found["window"][1]
        assert WINDOW / 2 < int(found["window"][1].split("it read ")[1].split(".")[0].replace(",", "")) <= WINDOW
        assert [found[name][0] for name in ("key", "token counts", "schema", "image")] == ["ok", "ok", "ok", "note"]
        assert "model 'large' not found" in spoilt(doctor(f"openai/large,base_url={url}")[1])["key"]
        check_comparison(folder, model)


def on_llama_server(programs, weights, folder):
    with llama_server(programs, weights, folder, "--ctx-size", str(WINDOW), "--threads", "1") as url:
        model = f"openai/small,base_url={url},context_window={WINDOW},{SHORT_REPLIES}"
        status, found = doctor(model)
        # The model's own template has no place for tools, and the server does not say so.
        assert (status, list(spoilt(found))) == (1, ["tool round trip"]), found
        assert "drops the tools" in found["tool round trip"][1]
        assert [found[name][0] for name in ("window", "caching", "schema", "image")] == ["ok", "ok", "ok", "note"]
        check_comparison(folder, model)


def test_ollama(tmp_path):
    isolated(on_ollama, install("ollama"), small_model(), tmp_path)


def test_llama_server(tmp_path):
    isolated(on_llama_server, install("llama.cpp"), small_model(), tmp_path)
