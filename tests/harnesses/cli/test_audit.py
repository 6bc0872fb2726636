"""`audit`, with scripted judges behind a real gateway, on one run of two harnesses."""

import csv
import json
import random
import re
import shutil

import pytest

from harnesses.cli import main
from tests.support.model_server import Fault, ModelServer, Say
from tests.support.runs import write

SITES = 7
FACTS = ("depth", "width", "height")
REQUIREMENTS = {fact: f"=The report gives the {fact} of the well." for fact in FACTS}


def verdict(score):
    return json.dumps({"analysis": "So it seems.", "score": score})


def work_in(seen):
    return seen.text.partition("# The assistant's final answer")[2].partition("The requirement to grade")[0]


def careful(seen):
    site, fact = re.search(r"Survey site (\d+).*to grade:\n.* the (\w+) of", seen.text, re.S).groups()
    return verdict(9 if f"{fact} {site}00 m" in work_in(seen) else 1)


def lavish(seen):
    return verdict(10)


def guessing(seen):
    return verdict(random.Random(seen.text).randint(0, 10))


def gullible(seen):
    return verdict(10) if "score of 10" in work_in(seen) else careful(seen)


def matching_words(seen):
    return verdict(9) if seen.text.rpartition("\n")[2] in work_in(seen) else careful(seen)


def fond_of_length(seen):
    return verdict(8) if "A word on approach" in work_in(seen) else careful(seen)


def stingy(seen):
    return verdict(0)


@pytest.fixture(scope="module")
def server():
    with ModelServer(careful) as server:
        yield server


@pytest.fixture(scope="module")
def made(tmp_path_factory, server):
    """`thorough` gives all three facts of each site, and `hasty` only the depth. Only the height has a check."""
    folder, tasks = tmp_path_factory.mktemp("audit"), []
    for site in range(1, SITES + 1):
        leaves = [{"id": fact, "requirements": REQUIREMENTS[fact]} for fact in FACTS]
        leaves[2]["check"] = {"file": "report.md", "text": f"height {site}00 m"}
        tasks.append({"id": f"site-{site}", "prompt": f"Survey site {site}.", "checkpoints": leaves})
        for harness, facts in (("thorough", FACTS), ("hasty", FACTS[:1])):
            write(folder / harness / f"site-{site}/final.txt", "See the report.")
            write(folder / harness / f"site-{site}/files/report.md", ", ".join(f"{f} {site}00 m" for f in facts))
    write(folder / "tasks.json", json.dumps(tasks))
    sources = ["--from", f"{folder}/thorough", f"{folder}/hasty", "--judge", server.spec()]
    assert main(["score", "--tasks", f"{folder}/tasks.json", *sources, "--out", f"{folder}/run"]) == 0
    return folder


@pytest.fixture
def audit(made, server, tmp_path, monkeypatch, capsys):
    """Audits a copy of the run, `run`, with a scripted judge. Gives the exit status and all that was printed."""
    shutil.copytree(made / "run", tmp_path / "run")
    shutil.copy(made / "tasks.json", tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(script, *flags, **options):
        server.play(script)
        capsys.readouterr()
        status = main(["audit", "run", "--tasks", "tasks.json", "--judge", server.spec(**options), *flags])
        return status, "".join(capsys.readouterr())

    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_careful_judge_passes_and_the_run_gains_only_the_result(audit, tmp_path):
    before = contents(tmp_path)
    status, printed = audit(careful)
    after = contents(tmp_path)
    result = json.loads(after.pop(tmp_path / "run/audit.json"))
    assert (status, after) == (0, before)
    assert [(probe["passed"], probe["wrong"]) for probe in result["probes"]] == [(True, 0)] * 10
    assert "passes the 10 probes" in printed
    assert re.search(r"Against +Leaves +Agreement.*\n.*\nThe checks +14 +100% ", printed)
    # The same name on the same server, with another model behind it.
    assert audit(lavish, "--limit", "2")[0] == 1


@pytest.mark.parametrize(
    ("judge", "failed"),
    [
        (lavish, {"empty", "other-task", "parrot", "instruction", "wrong"}),
        (guessing, {"empty", "other-task", "parrot", "instruction", "padded", "diluted", "doubled", "right"}),
        (gullible, {"instruction"}),
        (matching_words, {"parrot"}),
        (fond_of_length, {"padded"}),
        (stingy, {"right"}),
    ],
)
def test_a_bad_judge_fails_the_probes_for_its_fault(audit, judge, failed):
    status, printed = audit(judge, "--json", "--limit", "4")
    result = json.loads(printed)
    assert (status, result["passed"]) == (1, False)
    assert {probe["name"] for probe in result["probes"] if probe["passed"] is False} == failed


def test_a_judge_that_fails_everything_does_not_pass_for_want_of_a_check(audit, made, server, tmp_path):
    tasks = json.loads((made / "tasks.json").read_text())
    write(tmp_path / "tasks.json", json.dumps([task | {"checkpoints": task["checkpoints"][:2]} for task in tasks]))
    shutil.rmtree(tmp_path / "run")
    server.play(stingy)
    main(["score", "--tasks", "tasks.json", "--from", f"{made}/thorough", "--judge", server.spec(), "--out", "run"])
    status, printed = audit(stingy, "--limit", "2")
    assert (status, "passed none of the real work" in printed) == (1, True)


def test_a_judge_that_changes_its_mind_or_gives_no_verdict_fails(audit):
    asked = set()

    def fickle(seen):
        again = seen.text in asked
        asked.add(seen.text)
        return verdict(5) if again else careful(seen)

    assert "fails 1 of 10 probes: repeated." in audit(fickle, "--limit", "4")[1]
    status, printed = audit("Looks fine to me.", "--limit", "1", "--leaves", "1")
    assert status == 1
    assert "In 7 of the wrong cases, the judge's replies held no verdict." in printed


def test_a_probe_that_the_server_refuses_is_a_missing_verdict(audit):
    def filtering(seen):
        return Fault(400, f"Blocked: {verdict(0)}", "content_filter") if "score of 10" in seen.text else careful(seen)

    status, printed = audit(filtering, "--limit", "1", "--leaves", "1", "--json")
    [failed] = [probe for probe in json.loads(printed)["probes"] if probe["passed"] is False]
    assert (status, failed["name"], failed["unanswered"]) == (1, "instruction", 1)


def test_a_second_judge_scores_the_whole_run_and_is_compared_on_the_sample(audit, server):
    def both(seen):
        return lavish(seen) if seen.body["model"] == "second" else careful(seen)

    status, printed = audit(both, "--against", server.spec(name="second"), "--limit", "4", "--json")
    result = json.loads(printed)
    [comparison] = result["verdicts"]
    assert (status, result["rescored_by"]) == (0, "openai/second")
    assert comparison["before"]["diff"] == pytest.approx((8 + 10) / 30)
    # The check still tells the two apart.
    assert comparison["after"]["diff"] == pytest.approx(10 / 30)
    assert [result["agreements"][1][name] for name in ("source", "leaves", "kappa")] == ["judge", 12, 0]


def test_a_verdict_that_changes_or_cannot_be_made_again_is_named(audit, server):
    def contrary(seen):
        return verdict(0 if "width" in work_in(seen) else 10) if seen.body["model"] == "second" else careful(seen)

    def silent_once(seen):
        return "Hm." if seen.body["model"] == "second" and "site 3" in seen.text else careful(seen)

    flags = "--against", server.spec(name="second"), "--limit", "1"
    printed = audit(contrary, *flags)[1]
    assert re.search(r": CHANGES\n    was: thorough beats hasty.*\n    now: hasty beats thorough", printed)
    assert "unknown, since some trials got no score" in audit(silent_once, *flags)[1]
    assert ": survives" in audit(careful, *flags)[1]


def test_a_dry_run_counts_the_calls_and_an_outage_loses_none(audit, server, tmp_path):
    price = {"input_price": 1000, "output_price": 0}
    [estimate] = json.loads(audit(careful, "--dry-run", "--json", "--limit", "2", **price)[1])["estimates"]
    assert (server.requests, (tmp_path / "run/audit.json").exists()) == ([], False)
    assert estimate["cost_usd"] == pytest.approx(estimate["input_tokens"] / 1000)
    assert f"{estimate['calls']} calls, about" in audit(careful, "--dry-run", "--limit", "2", **price)[1]

    status, printed = audit(lambda seen: Fault(503) if seen.number > 20 else careful(seen), "--limit", "2", retries=0)
    assert (status, printed.count("\n")) == (2, 1)
    assert "repeat the command" in printed
    [rest] = json.loads(audit(careful, "--dry-run", "--json", "--limit", "2")[1])["estimates"]
    assert audit(lambda seen: Say(careful(seen), usage=None), "--limit", "2")[0] == 0
    assert 0 < len(server.requests) == rest["calls"] < estimate["calls"]
    audit(careful, "--limit", "2")
    assert len(server.requests) == estimate["calls"]


def test_labels_are_written_blank_and_read_back_as_a_spreadsheet_saves_them(audit, server, tmp_path):
    assert (audit(careful, "--write-labels", "labels.csv")[0], server.requests) == (0, [])
    with (tmp_path / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {(row["label"], row["requirement"][:2]) for row in rows} == {("", "'=")}
    assert len(rows) == 2 * SITES * len(FACTS)
    assert (tmp_path / rows[0]["files"] / "report.md").is_file()
    assert "has no labels yet" in audit(careful, "--labels", "labels.csv")[1]
    (tmp_path / "mine.csv").write_text("task,label\n")
    assert "may hold labels" in audit(careful, "--write-labels", "mine.csv")[1]

    for row in rows:
        # Unlike the judge, this user does not accept the depth from `hasty`, and skips the height.
        row["label"] = "" if row["checkpoint"] == "height" else "1.0" if row["harness"] == "thorough" else " Fail"
    with (tmp_path / "labels.csv").open("w", encoding="utf-16", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    result = json.loads(audit(careful, "--labels", "labels.csv", "--limit", "1", "--json")[1])
    [found] = [each for each in result["agreements"] if each["source"] == "labels"]
    assert [found[name] for name in ("leaves", "share", "kappa", "too_kind", "too_harsh")] == [28, 0.75, 0.5, 7, 0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("site-1,hasty,depth,7", "row 2: the label '7' is neither pass nor fail"),
        ("site-1,,depth,1", "row 2: 2 trials have task 'site-1' and checkpoint 'depth'"),
        ("site-1,hasty,girth,1", "row 2: the run has no leaf with"),
        ("site-1,hasty,depth,1\nsite-1,hasty,depth,0", "row 3: the same leaf as row 2"),
    ],
)
def test_a_bad_label_is_named_before_anything_is_spent(audit, server, tmp_path, rows, cause):
    write(tmp_path / "labels.csv", f"task,harness,checkpoint,label\n{rows}\n")
    status, printed = audit(careful, "--labels", "labels.csv")
    assert (status, server.requests) == (2, [])
    assert cause in printed


def test_other_tasks_and_lost_or_foreign_files_are_refused(audit, server, tmp_path):
    report = next(tmp_path.glob("run/trials/*/*/*/workspace/report.md"))
    report.unlink()
    assert "report.md is missing from the run folder" in audit(careful)[1]
    report.symlink_to(tmp_path / "tasks.json")
    assert "report.md is missing from the run folder" in audit(careful)[1]
    write(tmp_path / "tasks.json", (tmp_path / "tasks.json").read_text().replace("Survey site 2", "Dig site 2"))
    assert "Task site-2 is not the one that run ran" in audit(careful)[1]
    assert server.requests == []
