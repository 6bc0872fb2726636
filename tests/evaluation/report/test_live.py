"""What `--watch` serves, and to whom."""

import json
import socket
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from evaluation.records.conditions import Analysis
from evaluation.report.live import earned_so_far
from evaluation.summary.build import summarize
from harnesses.cli import main
from harnesses.progress.live_server import listening
from harnesses.storage.run_folder import RunFolder
from tests.support.made_up_runs import cell, manifest_of, write_run
from tests.support.runs import write

TRIALS = cell("a", [1] * 60) + cell("b", [0] * 60)


def get(address, **headers):
    try:
        with build_opener(ProxyHandler({})).open(Request(address, headers=headers)) as reply:
            return reply.status, reply.read().decode()
    except HTTPError as error:
        with error:
            return error.code, error.read().decode()


@pytest.fixture
def address(tmp_path, monkeypatch):
    monkeypatch.setattr("harnesses.progress.live_server.LAST_WORD_SECONDS", 0)
    with listening(0) as serve:
        yield serve(write_run(tmp_path / "run", TRIALS[:100], manifest_of(TRIALS)))


def test_another_writers_folder_is_followed_and_left_as_it_is(address, tmp_path):
    with RunFolder.locked(run := tmp_path / "run") as folder:
        news, data = json.loads(get(f"{address}live/news?now")[1])
        assert (news["stage"], news["done"], news["asked"], len(data["trials"])) == ("running", 100, 120, 100)
        assert "No verdict yet" in json.dumps(data)
        assert json.loads(get(f"{address}live/news?now&version={news['version']}")[1])[1] is None
        folder.append(TRIALS[100])
        with (run / "trials.jsonl").open("a") as lines:
            lines.write('{"task": "half a li')
    news, data = json.loads(get(f"{address}live/news?now")[1])
    assert (news["stage"], news["done"]) == ("stopped", 101)
    assert "beats" not in json.dumps(data)
    assert {path.name for path in run.iterdir()} <= {"run.json", "trials.jsonl", ".lock", "in-flight"}


def test_only_the_trials_files_are_served_and_only_to_the_page(address, tmp_path):
    place = f"{TRIALS[0].dir}/workspace"
    made = write(tmp_path / "run" / place / "made.txt", "made")
    made.with_name("link.txt").symlink_to(write(tmp_path / "outside.txt", "outside"))
    write(tmp_path / "run" / "report.html", "The expected answers")
    made.with_name("report.txt").symlink_to(tmp_path / "run" / "run.json")
    assert get(f"{address}{place}/made.txt") == (200, "made")
    outside = "../outside.txt", "%2e%2e/outside.txt", str(tmp_path / "outside.txt"), f"{place}/link.txt"
    for path in (*outside, "run.json", f"{place}/report.txt", "live/trial/100", "%00"):
        assert get(address + path)[0] == 404, path
    assert "The expected answers" not in get(f"{address}report.html")[1]
    for headers in ({"Host": "site.test"}, {"Origin": "http://site.test"}, {"Sec-Fetch-Site": "same-site"}):
        assert get(address, **headers)[0] == get(f"{address}live/trial/0", **headers)[0] == 403


def test_a_verdict_is_shown_early_only_where_the_stop_rule_gave_it():
    def winners(trials, **analysis):
        manifest = manifest_of(TRIALS + cell("c", [0] * 60), analysis=Analysis(**analysis))
        return [each.winner for each in earned_so_far(summarize(trials, manifest), manifest).comparisons]

    begun = TRIALS + cell("c", [0] * 59)
    assert winners(begun) == winners(TRIALS, stop_early=True) == []
    assert winners(begun, stop_early=True) == ["a", "a", None]


def test_a_port_that_is_taken_is_named(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["report", str(write_run(tmp_path, TRIALS)), "--watch", port := str(taken.getsockname()[1])]) == 2
    assert f"cannot listen on port {port}: Address already in use" in capsys.readouterr().err
