import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from evaluation.scoring.checks import run_checks
from evaluation.scoring.checks.untouched import findings
from evaluation.scoring.work import Work
from tasks.load import load_tasks
from tests.support.runs import write

ORDERS = {"17": {"status": "open", "total": 0.3, "tags": ["gift"], "note": None}, "18": {"status": "open", "id": "18"}}


@pytest.fixture
def mark(tmp_path):
    """Order 17 is cancelled. The database has that only in its journal, as when its server was killed."""
    write(tmp_path / "seed/shop.json", json.dumps({"orders": ORDERS}))
    with closing(sqlite3.connect(tmp_path / "seed/shop.db")) as seed:
        seed.executescript("create table orders(id, status); insert into orders values (17, 'open'), (18, 'open')")
    live = shutil.copytree(tmp_path / "seed", tmp_path / "live")
    with closing(sqlite3.connect(live / "shop.db")) as database:
        database.executescript("pragma journal_mode = wal; update orders set status = 'cancelled' where id = 17")
        state = shutil.copytree(live, tmp_path / "state")
    changed = ORDERS | {"17": ORDERS["17"] | {"status": "cancelled", "total": 0.1 + 0.2}}
    write(state / "shop.json", json.dumps({"orders": changed}))
    write(state / "log.jsonl", '{"who": {"name": "Ada"}}\n\n{"who": {"name": "Bo"}}')
    write(state / "torn.json", '{"orders": ')

    def mark(check, state=state):
        leaf = f"{{id: c, requirements: So., check: {{state: {check}}}}}"
        (task,) = load_tasks(
            str(write(tmp_path / "t.yaml", f"{{id: t, prompt: Do., state: seed, checkpoints: {leaf}}}"))
        )
        return run_checks(task, Work("", tmp_path / "workspace", state=state))["c"]

    return mark


CASES = {
    10: [
        "file: shop.json, at: orders.17.status, equals: cancelled",
        "file: shop.json, at: orders.17.total, equals: 0.30",
        "file: shop.json, at: orders.17.note, equals: null",
        "file: shop.json, at: [orders, 18, id], equals: 18",
        "file: shop.json, at: orders.17.tags.-1, equals: gift",
        "file: shop.json, at: orders.19, count: 0",
        "file: shop.json, at: orders, where: {status: cancelled, tags: gift}, count: 1",
        "file: shop.json, at: orders.18, unchanged: true",
        "file: shop.json, unchanged: true, ignore: [orders.17.status, orders.17.total]",
        "file: log.jsonl, where: {who.name: Bo}, count: 1",
        "file: shop.db, sql: select status from orders where id = 17, equals: cancelled",
        "file: shop.db, sql: select id from orders, equals: [17, 18]",
        "file: shop.db, sql: select * from orders where id = 18, equals: [18, open], unchanged: true",
        "file: shop.db, sql: select * from orders, equals: [[17, cancelled], [18, open]]",
        "file: shop.db, sql: select * from orders where id = 19, equals: []",
    ],
    0: [
        "file: shop.json, at: orders.18.status, equals: cancelled",
        "file: shop.json, at: orders.18.note, equals: null",
        "file: shop.json, at: orders.17.total, equals: 0.31",
        "file: shop.json, at: orders, where: {status: cancelled}, count: {min: 2}",
        "file: shop.json, unchanged: true, ignore: orders.18",
        "file: gone.json, count: 0",
        "file: torn.json, count: 1",
        "file: torn.json, sql: select * from orders, count: 0",
        "file: shop.db, sql: select status from orders, equals: cancelled",
        "file: shop.db, sql: select * from orders, unchanged: true",
        "file: shop.db, sql: select * from cancelled, count: 0",
    ],
    None: [
        "file: shop.db, sql: selec 1, count: 1",
        "file: shop.db, sql: delete from orders, count: 0",
        "file: shop.db, at: orders, count: 0",
        "file: shop.json, at: order, unchanged: true",
    ],
}


@pytest.mark.parametrize(("check", "score"), [(check, score) for score, checks in CASES.items() for check in checks])
def test_a_check_holds_or_fails_and_a_faulty_one_is_no_zero(mark, check, score):
    found = mark(f"{{{check}}}")
    assert found.score == score, found.reason
    assert score is None or "cancelled" not in found.reason


def test_checking_leaves_the_state_as_it_was(mark, tmp_path):
    before = {file: file.read_bytes() for file in (tmp_path / "state").iterdir()}
    assert mark("[{file: shop.db, sql: select * from orders, count: 2}, {file: log.jsonl, count: 3}]").score == 0
    assert {file: file.read_bytes() for file in (tmp_path / "state").iterdir()} == before


def test_work_whose_state_is_not_at_hand_is_unscored(mark, tmp_path):
    assert [mark("{file: shop.json, count: 1}", state).score for state in (None, tmp_path / "lost")] == [None, None]


def task_with(folder, *checks):
    leaves = ", ".join(f"{{id: c{n}, requirements: So., check: {{state: {c}}}}}" for n, c in enumerate(checks))
    (task,) = load_tasks(str(write(folder / "t.yaml", f"{{id: t, prompt: Do., state: seed, checkpoints: [{leaves}]}}")))
    return task


def scores(folder, before, after, *checks, finished=True):
    """A state is a JSON value, or the rows of the table `t`."""
    for name, content in (("seed", before), ("state", after)):
        write(folder / name / "s.json", json.dumps(content))
        if "s.db" in checks[0]:
            with closing(sqlite3.connect(folder / name / "s.db")) as database, database:
                database.execute("create table t(a, b)")
                database.executemany("insert into t values (?, ?)", content)
    work = Work("", folder / "workspace", state=folder / "state", finished=finished)
    return [mark.score for mark in run_checks(task_with(folder, *checks), work).values()]


@pytest.mark.parametrize(
    ("query", "wanted", "score"),
    [
        ("select * from t", "unchanged: true", 10),
        ("select a from t", "equals: [x, x, y]", 10),
        ("select a from t", "equals: [x, y, y]", 0),
        ("select b from t", "equals: [1, 0.3, 2]", 10),
        ("select * from t where a = 'y'", "equals: [2, y]", 0),
        ("select a from t ORDER  BY a desc", "equals: [x, x, y]", 0),
        ("select a from t order by (a)", "equals: [x, x, y]", 10),
        ("select a from (select * from t order by a desc limit 3)", "equals: [x, x, y]", 10),
        ("select a from t where a <> 'order by' -- order by a", "equals: [x, x, y]", 10),
        ("select a from t order by rowid", "unchanged: true", 0),
    ],
)
def test_rows_have_no_order_unless_the_query_gives_one(tmp_path, query, wanted, score):
    before, after = [("x", 1), ("x", 0.3), ("y", 2)], [("y", 2.0), ("x", 0.1 + 0.2), ("x", "1.00")]
    assert scores(tmp_path, before, after, f'{{file: s.db, sql: "{query}", {wanted}}}') == [score]


def test_a_json_list_has_an_order_and_the_entries_that_where_keeps_have_none(tmp_path):
    before = [{"n": 1, "who": "Ada"}, {"n": 2, "who": "Ada"}]
    checks = ("{file: s.json, unchanged: true}", "{file: s.json, where: {who: Ada}, unchanged: true}")
    assert scores(tmp_path, before, before[::-1], *checks) == [0, 10]


@pytest.mark.parametrize(
    ("found", "wanted", "score"),
    [
        *(("130.00", "130", 10), ("7.50", "7.5", 10), (130, '"130.00"', 10), ("-0.10", "-0.1", 10), (1, "true", 10)),
        *(("130.01", "130", 0), ("007", "7", 0), ("1e3", "1000", 0), ("1.1", '"1.10"', 0), ("1", "true", 0)),
        ("12345678901234567", "12345678901234568", 0),
    ],
)
def test_equal_amounts_are_equal_and_codes_are_no_amounts(tmp_path, found, wanted, score):
    checks = (f"{{file: s.json, at: 0.v, equals: {wanted}}}", f"{{file: s.json, where: {{v: {wanted}}}, count: 1}}")
    assert scores(tmp_path, [], [{"v": found}], *checks) == [score, score]


@pytest.mark.parametrize(
    ("ignore", "score"),
    [
        ("[orders.seen, orders.lines.at, users.*.seen]", 10),
        ("[orders.*.seen, orders.*.lines.0.at, users.ada]", 10),
        ("[orders.0.seen, orders.lines.at, users]", 0),
        ("[orders.seen, users]", 0),
    ],
)
def test_ignore_reaches_into_lists(tmp_path, ignore, score):
    def shop(time, fee):
        orders = [{"id": n, "seen": time, "lines": [{"at": time}]} for n in (1, 2)]
        return {"orders": orders, "users": {"ada": {"seen": time}}, "fee": fee}

    check = f"{{file: s.json, unchanged: true, ignore: {ignore}}}"
    assert scores(tmp_path, shop("9:00", "7.5"), shop("9:05", "7.50"), check) == [score]


@pytest.mark.parametrize(
    ("status", "finished", "earned"), [("open", True, [0, 10]), ("open", False, [0, 0]), ("done", False, [10, 10])]
)
def test_an_unfinished_trial_earns_nothing_for_leaving_the_state_alone(tmp_path, status, finished, earned):
    checks = ("{file: s.json, at: a, equals: done}", "{file: s.json, at: b, unchanged: true}")
    assert scores(tmp_path, {"a": "open", "b": 1}, {"a": status, "b": 1}, *checks, finished=finished) == earned


@pytest.mark.parametrize(
    ("check", "said", "is_problem"),
    [
        ("file: shop.json, at: ordres, where: {id: 18}, unchanged: true", "ordres selects nothing. Did you", True),
        ("file: shop.json, at: orders, where: {staus: open}, unchanged: true", "no entry has the field staus", True),
        ("file: shop.json, at: orders, where: {status: opne}, unchanged: true", "no entry fits", False),
        ("file: shop.json, at: orders.17.state, equals: cancelled", "orders.17.state selects nothing", False),
        ("file: shop.json, unchanged: true, ignore: orders.status", "ignore: orders.status selects nothing", False),
        ("file: shop.json, at: orders, count: 2", "passes with no work", False),
        ("file: shop.db, sql: select * from order_s, count: 1", "no such table: order_s", False),
        ("file: shop.db, sql: select * from orders where id = 1, unchanged: true", "selects no rows", False),
        ("file: shop.db, sql: selec 1, count: 1", "syntax error", True),
        ("file: shop.jsn, count: 1", "shop.jsn, before any work: it is missing", False),
    ],
)
def test_slips_are_found_on_the_untouched_state(mark, tmp_path, check, said, is_problem):
    found = list(findings(task_with(tmp_path, f"{{{check}}}")))
    assert [each.is_problem for each in found if said in each.text] == [is_problem], found


def test_a_faulty_check_is_found_behind_one_that_fails(mark, tmp_path):
    checks = "[{file: shop.json, at: orders.17.status, equals: cancelled}, {file: shop.db, sql: selec 1, count: 1}]"
    assert [each.is_problem for each in findings(task_with(tmp_path, checks))] == [True]


def test_sound_checks_have_no_findings():
    assert [found for task in load_tasks("docs/examples/shop") for found in findings(task)] == []
