"""`analyze` on the logs of Inspect and the jobs of Harbor."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from harnesses.cli import main
from tests.support.namespaces import isolated

PACKAGES = ("inspect-ai==0.3.298", "harbor==0.26.0")


@pytest.fixture
def analyze(capsys):
    def analyze(*arguments):
        status = main(["analyze", *map(str, arguments), "--json"])
        out, error = capsys.readouterr()
        return status, json.loads(out) if out else error

    return analyze


def scores(summary):
    return {cell["harness"]: cell["score"] for cell in summary["cells"]}


def their_python():
    """Of an environment that has both packages. Harbor needs Python 3.12. Installs once on a machine."""
    folder = user_cache_path("gta-harness") / "-".join(PACKAGES).replace("==", "-")
    folder.mkdir(parents=True, exist_ok=True)
    python, uv = folder / "venv/bin/python", [sys.executable, "-m", "uv"]
    with FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            base = sys.executable if sys.version_info >= (3, 12) else folder / "python/bin/python"
            if not Path(base).exists():
                if not shutil.which("micromamba"):
                    pytest.skip("neither Python 3.12 nor micromamba is installed")
                where = ["--root-prefix", folder / "conda", "--prefix", folder / "python", "--override-channels"]
                subprocess.run(["micromamba", "create", "-qy", *where, "-c", "conda-forge", "python=3.12"], check=True)
            subprocess.run([*uv, "venv", "-q", "--clear", "--python", base, folder / "venv"], check=True)
            subprocess.run([*uv, "pip", "install", "-q", "--python", python, *PACKAGES], check=True)
            (folder / "installed").touch()
    return python


def make(python, script, folder):
    quiet = {"HARBOR_TELEMETRY": "0", "DO_NOT_TRACK": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    command = [python, "-I", Path(__file__).parent / "made_by" / script, folder]
    subprocess.run(command, cwd=folder, env={"PATH": "/usr/bin:/bin", "HOME": str(folder), **quiet}, check=True)


@pytest.mark.real
def test_logs_that_inspect_wrote(tmp_path, analyze):
    isolated(make, their_python(), "inspect_logs.py", tmp_path)
    status, summary = analyze(tmp_path / "pair")
    assert (status, scores(summary)) == (0, {"knows,calls=2,up_to=9": 0.9, "knows,calls=1,up_to=2": 0.2})
    (found,) = summary["comparisons"]
    assert (found["tasks"], found["p"], found["cost"]["ratio"]) == (10, 2 / 2**7, 2)
    assert (summary["cells"][0]["trials"], summary["cells"][0]["spend"]["tokens"]) == (20, 200)
    assert analyze(*sorted((tmp_path / "pair").iterdir()))[1] == summary
    status, summary = analyze(tmp_path / "outage", "--scorer", "match")
    assert (status, scores(summary), summary["cells"][0]["unscored"]) == (1, {"knows": 1}, 2)


@pytest.mark.real
def test_jobs_that_harbor_wrote(tmp_path, analyze):
    isolated(make, their_python(), "harbor_jobs.py", tmp_path)
    status, summary = analyze(tmp_path / "jobs/pair")
    assert (status, scores(summary)) == (0, {"knows,up_to=9": 0.9, "knows,up_to=2": 0.2})
    (found,) = summary["comparisons"]
    assert (found["tasks"], found["winner"], found["cost"]["cheaper"]) == (10, "knows,up_to=9", "knows,up_to=2")
    assert summary["cells"][0]["spend"]["tokens"] == 100
    status, summary = analyze(tmp_path / "jobs", tmp_path / "jobs/pair")
    assert (status, sorted((cell["trials"], cell["unscored"]) for cell in summary["cells"])) == (
        1,
        [(10, 0), (10, 0), (10, 1)],
    )


def write_log(path, solver, values, task="sums", question="Add", status="success", **spec):
    samples = [
        {"id": n, "epoch": 1, "input": f"{question} {n}", "target": "", "scores": {"s": {"value": value}}}
        for n, value in enumerate(values)
    ]
    plan = {"steps": [{"solver": solver, "params": {}}]}
    spec = {"task": task, "model": "m", "created": path.name, **spec}
    path.write_text(json.dumps({"status": status, "eval": spec, "plan": plan, "samples": samples}))


@pytest.mark.parametrize(("other", "paired"), [({"task": "sums_with_tools"}, 2), ({"question": "Subtract"}, 0)])
def test_samples_are_paired_only_when_they_are_the_same_questions(tmp_path, analyze, other, paired):
    write_log(tmp_path / "1.json", "a", "CP")
    write_log(tmp_path / "2.json", "b", [False, "0.5"], **other)
    _, summary = analyze(tmp_path)
    assert (scores(summary), summary["comparisons"][0]["tasks"]) == ({"a": 0.75, "b": 0.25}, paired)


def test_a_retry_replaces_its_log_and_samples_never_reached_are_unscored(tmp_path, analyze):
    write_log(tmp_path / "1.json", "a", "C", task_id="x", status="cancelled", dataset={"sample_ids": [0, 1]})
    assert analyze(tmp_path)[1]["cells"][0]["unscored"] == 1
    write_log(tmp_path / "2.json", "a", "CI", task_id="x")
    status, summary = analyze(tmp_path)
    assert (status, summary["cells"][0]["trials"]) == (0, 2)


def test_models_with_other_sampling_are_not_pooled(tmp_path, analyze):
    write_log(tmp_path / "1.json", "a", "C", model_generate_config={"temperature": 0, "max_connections": 4})
    write_log(tmp_path / "2.json", "a", "I", model_generate_config={"temperature": 1})
    assert [cell["model"] for cell in analyze(tmp_path)[1]["cells"]] == ["m,temperature=0", "m,temperature=1"]


def test_a_reward_that_harbor_calls_void_is_unscored(tmp_path, analyze):
    result = {"agent_info": {"name": "a"}, "verifier_result": {"rewards": {"style": 1, "reward": 0}}}
    trials = [result | {"task_name": "x"}, result | {"task_name": "y", "reward_valid": False}]
    (tmp_path / "result.json").write_text(json.dumps({"n_total_trials": 3, "trial_results": trials}))
    status, summary = analyze(tmp_path)
    assert (status, scores(summary), summary["cells"][0]["unscored"]) == (1, {"a": 0}, 1)
    assert "no result for 1 trial" in summary["notes"][0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.eval", "not a zip", "cannot be read as a log of Inspect"),
        ("a.json", "[]", "neither a log of Inspect nor a job of Harbor"),
        ("a.json", '{"eval": {}, "samples": [{}]}', "not laid out as Inspect writes"),
        ("a.json", '{"eval": {}}', "holds no samples"),
        ("result.json", '{"agent_info": 3}', "not laid out as Harbor writes"),
        ("run.json", "{}", "is a run folder"),
    ],
)
def test_what_cannot_be_read_is_named_in_one_line(tmp_path, analyze, name, content, message):
    (tmp_path / name).write_text(content)
    status, error = analyze(tmp_path)
    assert (status, error.count("\n"), message in error) == (2, 1, True)


@pytest.mark.parametrize(
    ("value", "flags", "message"),
    [("B", (), "is not a number"), (7, (), "--max-score"), (1, ("--scorer", "t"), "Its scorers: s")],
)
def test_a_score_that_cannot_be_used_is_never_taken_for_zero(tmp_path, analyze, value, flags, message):
    write_log(tmp_path / "1.json", "a", [value])
    assert message in analyze(tmp_path, *flags)[1]
