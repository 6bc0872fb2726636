"""Ollama and llama.cpp's `llama-server` from conda-forge, serving a small model, for `real` tests.

Call `install` and `small_model` first, since they download. Start a server inside `namespaces.isolated`.
"""

import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, build_opener

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

VERSIONS = {"ollama": "0.24.0", "llama.cpp": "9222"}
_START_SECONDS = 120

# The model's own template has no place for tools. This one is ChatML, with calls and results in tags.
WITH_TOOLS = '''TEMPLATE """{{ if .Tools }}<|im_start|>system
Tools:{{ range .Tools }}
{{ .Function }}{{ end }}
To use one, write <tool_call>{"name": NAME, "arguments": OBJECT}</tool_call><|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ range .ToolCalls }}<tool_call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}\
</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
'''


def install(package):
    """The folder of its programs, in the build for CPUs. Installs once on a machine."""
    micromamba = shutil.which("micromamba")
    if not micromamba:
        pytest.skip("micromamba is not installed")
    conda = user_cache_path("gta-harness") / "conda"
    folder = conda / f"{package}-{VERSIONS[package]}"
    conda.mkdir(parents=True, exist_ok=True)
    with FileLock(conda / "lock"):
        if not (folder / "installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            where = ["--root-prefix", conda / "root", "--prefix", folder, "--override-channels", "-c", "conda-forge"]
            wanted = f"{package}={VERSIONS[package]}=cpu*"
            result = subprocess.run([micromamba, "create", "--yes", *where, wanted], capture_output=True, text=True)
            assert result.returncode == 0, result.stdout + result.stderr
            (folder / "installed").touch()
    return folder / "bin"


def small_model():
    from harnesses.gateway.providers.local.weights import find_gguf  # Needs the `local` extra, which `make test` lacks.

    return find_gguf("HuggingFaceTB/SmolLM2-135M-Instruct", quant="Q8_0")


@contextmanager
def ollama(programs, weights, home, **modelfiles):
    """Yields its base URL. Each keyword is a model's name, with what its Modelfile says after the weights."""
    origin = "http://127.0.0.1:11434"
    environment = {"PATH": os.defpath, "HOME": str(home), "OLLAMA_HOST": origin, "OLLAMA_NO_CLOUD": "1"}
    with _running([programs / "ollama", "serve"], environment, origin, home / "ollama.log"):
        for name, lines in modelfiles.items():
            (home / "Modelfile").write_text(f"FROM {weights}\n{lines}")
            create = [programs / "ollama", "create", name]
            result = subprocess.run(create, cwd=home, env=environment, capture_output=True, text=True)
            assert result.returncode == 0, result.stderr
        yield f"{origin}/v1"


@contextmanager
def llama_server(programs, weights, home, *options):
    """Yields its base URL."""
    origin = "http://127.0.0.1:8080"
    command = [programs / "llama-server", "--model", weights, "--port", "8080", "--offline", *options]
    with _running(command, {"PATH": os.defpath, "HOME": str(home)}, f"{origin}/health", home / "llama-server.log"):
        yield f"{origin}/v1"


@contextmanager
def _running(command, environment, ready_url, log):
    with log.open("w") as output, subprocess.Popen(command, env=environment, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _answers(ready_url):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield
        finally:
            server.terminate()


def _answers(url):
    with suppress(OSError), build_opener(ProxyHandler({})).open(url, timeout=5):
        return True
    return False


def findings(printed):
    """From what `doctor` printed: the mark of each probe, and its text with its remedy."""
    lines = re.findall(r"^(ok|note|SPOILS) +(.+?)  +(.*(?:\n +->.*)?)", printed, re.MULTILINE)
    return {name: (mark, " ".join(text.split())) for mark, name, text in lines}
