"""`analyze` on the logs of Inspect and the jobs of Harbor."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from evaluation.importers.scores import read_scores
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


@pytest.fixture(scope="module")
def inspect_logs(tmp_path_factory):
    isolated(make, their_python(), "inspect_logs.py", folder := tmp_path_factory.mktemp("inspect"))
    return folder


@pytest.fixture(scope="module")
def harbor_jobs(tmp_path_factory):
    isolated(make, their_python(), "harbor_jobs.py", folder := tmp_path_factory.mktemp("harbor"))
    return folder


@pytest.mark.real
def test_logs_that_inspect_wrote(inspect_logs, analyze):
    status, summary = analyze(inspect_logs / "pair")
    assert (status, scores(summary)) == (0, {"knows,calls=2,up_to=9": 0.9, "knows,calls=1,up_to=2": 0.2})
    (found,) = summary["comparisons"]
    assert (found["tasks"], found["p"], found["cost"]["ratio"]) == (10, 2 / 2**7, 2)
    assert (summary["cells"][0]["trials"], summary["cells"][0]["spend"]["tokens"]) == (20, 200)
    assert analyze(*sorted((inspect_logs / "pair").iterdir()))[1] == summary
    status, summary = analyze(inspect_logs / "outage", "--scorer", "match")
    assert (status, scores(summary), summary["cells"][0]["unscored"]) == (1, {"knows": 1}, 2)


@pytest.mark.real
@pytest.mark.parametrize(
    ("name", "tokens"),
    [
        *((name, 100) for name in ("headline", "headline_part", "rescored", "retried", "shards", "versions", "roles")),
        *((name, 100) for name in ("graded_by_itself", "graded_by_name", "graded_by_role")),
        *((name, 300) for name in ("max", "pass_at", "several")),
    ],
)
def test_each_score_is_the_one_that_inspect_reports_and_the_spend_is_the_agents(inspect_logs, analyze, name, tokens):
    reported = json.loads((inspect_logs / "reported.json").read_text())[name]
    cells = analyze(inspect_logs / name)[1]["cells"]
    assert sorted(cell["score"] for cell in cells) == pytest.approx(sorted(reported))
    assert {(cell["trials"], cell["unscored"], cell["spend"]["tokens"]) for cell in cells} == {(10, 0, tokens)}


@pytest.mark.real
def test_what_was_done_to_a_log_of_inspect_afterwards_counts(inspect_logs, analyze):
    for name, expected in {"invalidated": (6 / 8, 10, 2), "late_shard": (0.7, 10, 0)}.items():
        (cell,) = analyze(inspect_logs / name)[1]["cells"]
        assert (cell["score"], cell["trials"], cell["unscored"]) == expected


@pytest.mark.real
def test_logs_of_inspect_that_are_not_of_one_thing(inspect_logs, analyze):
    assert analyze(inspect_logs / "versions")[1]["comparisons"][0]["tasks"] == 0
    assert set(scores(analyze(inspect_logs / "limits")[1])) == {"knows,up_to=3,token_limit=150", "knows,up_to=8"}
    assert len({trial.task for trial in read_scores([inspect_logs / "long_opening"])[0]}) == 20
    assert "reports worst = 0, which is not the mean" in analyze(inspect_logs / "worst")[1]
    assert scores(analyze(inspect_logs / "worst", "--scorer", "includes")[1]) == {"knows": 0.7}
    assert "The scores are Inspect's accuracy" in analyze(inspect_logs / "worst_first")[1]["notes"][0]


@pytest.mark.real
@pytest.mark.parametrize(("name", "job"), [("timeout", "slow"), ("regrade", "regraded")])
def test_each_score_is_the_one_that_harbor_reports(harbor_jobs, analyze, name, job):
    (reported,) = json.loads((harbor_jobs / name / job / "result.json").read_text())["stats"]["evals"].values()
    (cell,) = analyze(harbor_jobs / name)[1]["cells"]
    assert (cell["harness"], cell["score"], cell["trials"]) == ("knows", reported["metrics"][0]["mean"], 10)
    assert cell["spend"]["seconds"] > 0


@pytest.mark.real
def test_harbors_time_outs_and_checksums(harbor_jobs, analyze):
    ended = {trial.task: (trial.status, trial.cause) for trial in read_scores([harbor_jobs / "timeout"])[0]}
    assert (ended["word8"], ended["word9"]) == (("budget", "budget_time"), ("completed", None))
    summary = analyze(harbor_jobs / "versions")[1]
    assert sorted((cell["score"], cell["trials"]) for cell in summary["cells"]) == [(0.4, 10), (0.4, 10), (0.9, 10)]
    assert sorted(each["tasks"] for each in summary["comparisons"]) == [0, 0, 10]


@pytest.mark.real
def test_jobs_that_harbor_wrote(harbor_jobs, analyze):
    status, summary = analyze(harbor_jobs / "jobs/pair")
    assert (status, scores(summary)) == (0, {"knows,up_to=9": 0.9, "knows,up_to=2": 0.2})
    (found,) = summary["comparisons"]
    assert (found["tasks"], found["winner"], found["cost"]["cheaper"]) == (10, "knows,up_to=9", "knows,up_to=2")
    assert summary["cells"][0]["spend"]["tokens"] == 100
    status, summary = analyze(harbor_jobs / "jobs", harbor_jobs / "jobs/pair")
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


def test_the_last_scoring_counts_even_in_a_copy_that_lost_its_times(tmp_path, analyze):
    for age, (name, values) in enumerate(
        {"a": "II", "a-scored": "CI", "a-scored-2": "CI", "a-scored-10": "CC"}.items()
    ):
        write_log(tmp_path / f"{name}.json", "a", values, task_id="x", created="2026-11-02T09:00:00+00:00")
        os.utime(tmp_path / f"{name}.json", (1000 - age, 1000 - age))
    assert scores(analyze(tmp_path)[1]) == {"a": 1}


@pytest.mark.parametrize(
    ("first", "second", "labels"),
    [
        ({"task_version": 1}, {"task_version": 2}, ["a,task_version=1", "a,task_version=2"]),
        ({"model_roles": {"grader": {"model": "x"}}}, {}, ["a,grader=x", "a"]),
        ({"scorers": [{"name": "s", "options": {"k": 1}}]}, {}, ['a,scorer_args={"k": 1}', "a"]),
        ({"task_args": {"hints": True}}, {}, ["a,hints=true", "a"]),
        ({"model_args": {"api_key": "one"}}, {"model_args": {"api_key": "two"}}, ["a"]),
    ],
)
def test_only_the_same_setup_is_pooled(tmp_path, analyze, first, second, labels):
    write_log(tmp_path / "1.json", "a", "CC", **first)
    write_log(tmp_path / "2.json", "a", "II", **second)
    assert [cell["harness"] for cell in analyze(tmp_path)[1]["cells"]] == labels


def write_job(folder, agent, *trials):
    """A trial is its task, its rewards and any other fields."""
    folder.mkdir(exist_ok=True)
    results = [
        {"agent_info": {"name": agent}, "task_name": task, "verifier_result": {"rewards": rewards}, **fields}
        for task, rewards, fields in trials
    ]
    (folder / "result.json").write_text(json.dumps({"trial_results": results}))


def test_only_the_tasks_whose_checksums_agree_are_paired(tmp_path, analyze):
    for agent in "ab":
        sums = {"x": "same", "y": "same", "z": agent}
        write_job(tmp_path / agent, agent, *((task, {"reward": 1}, {"task_checksum": sums[task]}) for task in sums))
    summary = analyze(tmp_path)[1]
    assert (scores(summary), summary["comparisons"][0]["tasks"]) == ({"a": 1, "b": 1}, 2)
    assert "1 task differ in task_checksum" in summary["notes"][0]


def test_a_limit_that_one_agent_had_is_in_its_label_and_no_key_is(tmp_path, analyze):
    for job, (agent, multiplier) in enumerate([("a", 1), ("b", 4), ("b", 4)]):
        config = {"timeout_multiplier": multiplier, "agent": {"env": {"API_KEY": f"k{job}"}}}
        write_job(tmp_path / str(job), agent, ("x", {"reward": 1}, {"config": config}))
    assert set(scores(analyze(tmp_path)[1])) == {"a,timeout_multiplier=1", "b,timeout_multiplier=4"}


def test_the_last_of_several_regrades_counts_and_a_copied_job_counts_once(tmp_path, analyze):
    def regrade(name, source, day):
        return {"id": name, "finished_at": f"2026-11-0{day}", "config": {"source_trial": {"trial_id": source}}}

    write_job(tmp_path / "1", "a", ("x", {"reward": 0}, {"id": "first"}), ("y", {"reward": 0}, {"id": "other"}))
    shutil.copytree(tmp_path / "1", tmp_path / "1 copy")
    write_job(tmp_path / "2", "a", ("x", {"reward": 1}, regrade("last", "second", 4)))
    write_job(tmp_path / "3", "a", ("x", {"reward": 0.2}, regrade("second", "first", 2)))
    write_job(tmp_path / "4", "a", ("x", {"reward": 0.4}, regrade("third", "first", 3)))
    (cell,) = analyze(tmp_path)[1]["cells"]
    assert (cell["score"], cell["trials"]) == (0.5, 2)


def test_a_reward_that_a_trial_lacks_is_zero_as_in_harbor(tmp_path, analyze):
    write_job(tmp_path, "a", ("x", {"reward": 1, "style": 1}, {}), ("y", {"style": 1}, {}))
    assert scores(analyze(tmp_path)[1]) == {"a": 0.5}


def test_harbors_mean_is_given_where_its_tasks_weigh_unequally(tmp_path, analyze):
    write_job(tmp_path, "a", *((task, {"reward": int(task == "x")}, {}) for task in "xxxy"))
    summary = analyze(tmp_path)[1]
    assert (scores(summary), "Harbor's mean, of attempts, is 0.75" in summary["notes"][0]) == ({"a": 0.5}, True)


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
        ("run.json", "{}", "run.json is damaged"),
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
