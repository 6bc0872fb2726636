"""Finding and converting weights. A converted model is held against Transformers running the original."""

import json
import os
import re
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import psutil
import pytest

from harnesses.cli import main
from harnesses.gateway.model import served
from harnesses.gateway.providers.local import server
from harnesses.gateway.settings import ModelSettings
from tasks.errors import InputError
from tasks.spec import Spec
from tests.support.runs import sums
from tests.support.tiny_llama import tiny_llama

pytestmark = pytest.mark.real

TEXT = "The tea isn't $1234567.80,  she'll say.\n\nNaïve 日本 cafés charge for the total!"
LLAMA_3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "gta-harness" / "models"


@pytest.fixture
def folder(tmp_path):
    tiny_llama(tmp_path / "tiny")
    return tmp_path / "tiny"


@pytest.fixture
def weights():
    from harnesses.gateway.providers.local import weights

    return weights


def serving(name):
    return served(ModelSettings.parse(Spec.parse(f"local/{name},threads=1")))


@pytest.mark.parametrize(
    "kind",
    [
        {"tokenizer": "smollm", "tie_word_embeddings": True},
        {"tokenizer": "gpt-2", "dtype": "float32", "head_dim": 32},
        {"tokenizer": "llama-2", "dtype": "float16"},
        {"tokenizer": "llama-3", "rope_parameters": LLAMA_3_ROPE},
        {"tokenizer": "llama-3", "model_type": "smollm3", "num_hidden_layers": 4, "pad_token_id": 0},
    ],
    ids=lambda kind: kind.get("model_type", kind["tokenizer"]),
)
def test_a_converted_model_gives_the_tokens_and_probabilities_of_the_original(tmp_path, kind):
    import torch

    original, tokenizer = tiny_llama(tmp_path / "tiny", **kind)
    tokens = tokenizer.encode(TEXT).ids
    expected = original(torch.tensor([tokens])).logits[0, -1].log_softmax(0).tolist()
    with serving(f"{tmp_path / 'tiny'},quant=f16") as settings:
        headers = {"authorization": f"Bearer {settings.server_key}"}
        with httpx2.Client(base_url=settings.base_url.removesuffix("/v1"), headers=headers, trust_env=False) as http:
            assert http.post("/tokenize", json={"content": TEXT}).json()["tokens"] == tokens
            body = {"prompt": tokens, "n_predict": 1, "n_probs": 10, "grammar": 'root ::= "a"'}
            likeliest = http.post("/completion", json=body).json()["completion_probabilities"][0]["top_logprobs"]
    assert [token["logprob"] for token in likeliest] == pytest.approx([expected[t["id"]] for t in likeliest], abs=0.05)


def test_it_converts_once_and_again_when_the_weights_change(folder, weights, capsys):
    first = weights.find_gguf(str(folder))
    assert "Converting" in capsys.readouterr().err
    assert (weights.find_gguf(str(folder)), capsys.readouterr().err) == (first, "")
    assert weights.find_gguf(str(folder), quant="Q8_0").stat().st_size > first.stat().st_size
    tiny_llama(folder, dtype="float16")
    assert weights.find_gguf(str(folder)) != first


def test_runs_that_start_together_share_one_conversion(folder, cache):
    code = f"from harnesses.gateway.providers.local.weights import find_gguf; print(find_gguf({str(folder)!r}))"
    runs = [subprocess.Popen([sys.executable, "-c", code], stdout=-1, stderr=-1, text=True) for _ in range(3)]
    paths, logs = zip(*(run.communicate() for run in runs), strict=True)
    assert sum("once" in log for log in logs) == 1
    assert {path.strip() for path in paths} == {str(file) for file in cache.glob("*.gguf")}


def test_a_gguf_file_or_a_folder_that_holds_one_is_run_as_it_is(folder, weights):
    converted = weights.find_gguf(str(folder))
    assert weights.find_gguf(str(converted)) == weights.find_gguf(str(converted.parent)) == converted


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"model_type": "qwen3"}, "architecture is qwen3"),
        ({"model_type": "smollm3", "no_rope_layers": [1, 0]}, "without RoPE"),
        ({"quantization_config": {}}, "already quantised"),
        ({"rope_parameters": {"rope_type": "yarn"}}, "yarn"),
    ],
)
def test_a_model_that_would_convert_wrongly_is_refused(folder, weights, change, said):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(InputError, match=f"{said}.*Name a GGUF"):
        weights.find_gguf(str(folder))


@pytest.mark.parametrize(
    ("kind", "said"), [({"tokenizer": "unknown"}, "tokenizer"), ({"template": None}, "base model")]
)
def test_so_is_an_unknown_tokenizer_or_a_model_without_a_chat_template(tmp_path, weights, kind, said):
    tiny_llama(tmp_path / "tiny", **kind)
    with pytest.raises(InputError, match=said):
        weights.find_gguf(str(tmp_path / "tiny"))


def test_damaged_weights_are_named_and_leave_nothing_cached(folder, weights, cache):
    shard = next(folder.glob("*.safetensors"))
    shard.write_bytes(shard.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        weights.find_gguf(str(folder))
    assert {file.suffix for file in cache.iterdir()} <= {".lock"}


@pytest.mark.parametrize(("name", "said"), [("none.gguf", "no such file"), ("bad.gguf", "could not load.*magic")])
def test_a_missing_or_broken_file_gets_one_line(tmp_path, name, said):
    (tmp_path / "bad.gguf").write_text("<html>Sign in to download</html>")
    with pytest.raises(InputError, match=said) as error, serving(tmp_path / name):
        pass
    assert "\n" not in str(error.value)


def test_the_log_of_a_failed_start_is_read_only_when_it_is_whole(tmp_path, monkeypatch):
    (tmp_path / "bad.gguf").write_text("<html>Sign in to download</html>")
    before, seen = set(psutil.Process().children()), {}

    def read(log):
        log.seek(0)
        seen.update(log=log.read(), writers=set(psutil.Process().children()) - before)

    monkeypatch.setattr(server, "_first_error", read)
    with pytest.raises(InputError), serving(tmp_path / "bad.gguf"):
        pass
    assert not seen["writers"]
    assert b"invalid magic" in seen["log"]
    assert b"Traceback" not in seen["log"]


def test_the_choice_among_the_files_of_a_gguf_repository(weights):
    shards = ["big/m-F16-00001-of-00002.gguf", "big/m-F16-00002-of-00002.gguf"]
    files = ["README.md", "m-IQ4_0.gguf", "m-Q8_0.gguf", "m.q4_k_m.gguf", "m-BF16.gguf", "mmproj-F16.gguf", *shards]
    assert weights.choose_gguf("o/m", files, None) == ["m.q4_k_m.gguf"]
    assert weights.choose_gguf("o/m", files, "q8_0") == ["m-Q8_0.gguf"]
    assert weights.choose_gguf("o/m", files, "f16") == weights.choose_gguf("o/m", files, shards[0]) == shards
    with pytest.raises(InputError, match=r"matches Q4_0.*m-Q8_0\.gguf"):
        weights.choose_gguf("o/m", files, "Q4_0")


class Hub(BaseHTTPRequestHandler):
    """As much of Hugging Face's API as it takes to list and download the repository `owner/model`."""

    COMMIT = "a" * 40
    FILES = {"m-Q8_0.gguf": b"eight", "small/m-Q4_K_M.gguf": b"four"}

    def do_GET(self):
        listing = [{"type": "file", "path": name, "size": len(data), "oid": "0"} for name, data in self.FILES.items()]
        pages = {f"/api/models/owner/model/tree/{at}": json.dumps(listing).encode() for at in ("main", self.COMMIT)}
        pages |= {f"/owner/model/resolve/{self.COMMIT}/{name}": data for name, data in self.FILES.items()}
        pages["/api/models/owner/model/revision/main"] = json.dumps({"id": "owner/model", "sha": self.COMMIT}).encode()
        self.server.asked.append(self.path)
        body = pages.get(self.path.partition("?")[0], b"")
        self.send_response(200 if body else 404)
        self.send_header("x-repo-commit", self.COMMIT)
        self.send_header("etag", sha256(body).hexdigest())
        self.send_header("content-length", len(body))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET  # noqa: N815


def test_one_file_of_a_gguf_repository_is_downloaded_and_the_hub_is_then_not_asked(tmp_path):
    def find(*named):
        code = f"from harnesses.gateway.providers.local.weights import find_gguf; print(find_gguf(*{named!r}), end='')"
        return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=False)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.asked = []
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        other, first = find("owner/model", None, "Q8_0"), find("owner/model")
        hub.asked.clear()
        again, asked = find("owner/model"), list(hub.asked)
        unknown = find("owner/mistyped")
        hub.shutdown()
    assert (other.returncode, first.returncode) == (0, 0), other.stderr + first.stderr
    assert [Path(each.stdout).read_bytes() for each in (other, first)] == [b"eight", b"four"]
    assert (again.stdout, asked) == (first.stdout, [])
    assert re.search("local/owner/mistyped could not be downloaded.*404", unknown.stderr.splitlines()[-1])


def test_the_hash_is_of_every_shard(tmp_path, weights):
    for name, data in {"m[1]-00001-of-00002.gguf": b"a", "m[1]-00002-of-00002.gguf": b"b", "m.gguf": b"c"}.items():
        (tmp_path / name).write_bytes(data)
    assert weights.weights_hash(tmp_path / "m[1]-00001-of-00002.gguf") == sha256(b"ab").hexdigest()
    assert weights.weights_hash(tmp_path / "m.gguf") == sha256(b"c").hexdigest()


def test_a_run_records_its_weights_and_is_neither_extended_nor_replayed_with_others(tmp_path, folder, weights, capsys):
    def run(out, *more):
        model = f"local/{folder},threads=1,max_tokens=2,as=tiny"
        flags = "--tasks", str(sums(tmp_path, 2)), "--harness", "react", "--model", model, "--max-model-calls", "1"
        return main(["compare", *flags, "--out", str(tmp_path / out), *more])

    assert run("first", "--limit", "1") == 0
    recorded = json.loads((tmp_path / "first/run.json").read_text())["weights"]
    assert recorded == {"tiny": sha256(weights.find_gguf(str(folder)).read_bytes()).hexdigest()}
    tiny_llama(folder, dtype="float16")
    assert (run("first"), run("second", "--replay", str(tmp_path / "first"))) == (2, 2)
    assert capsys.readouterr().err.count("tiny has other weights") == 2


@pytest.mark.parametrize(("asked", "told"), [(8192, 512), (300, 300)])
def test_a_replay_tells_a_harness_the_window_that_it_had(tmp_path, folder, weights, asked, told):
    tiny_llama(folder, max_position_embeddings=512)
    (tmp_path / "agent.py").write_text("async def run(trial):\n    return str(trial.model.context_window)\n")

    def answer(out, *more):
        flags = "--tasks", str(sums(tmp_path, 1)), "--harness", f"{tmp_path / 'agent.py'}:run"
        assert main(["compare", *flags, "--out", str(tmp_path / out), *more]) == 0
        return int(json.loads((tmp_path / out / "trials.jsonl").read_text())["answer"])

    assert answer("live", "--model", f"local/{folder},threads=1,context_window={asked}") == told
    assert answer("again", "--replay", str(tmp_path / "live"), "--replay-only") == told
    assert answer("third", "--replay", str(tmp_path / "again"), "--replay-only") == told
