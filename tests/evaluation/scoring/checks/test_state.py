import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from evaluation.scoring.checks import run_checks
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
