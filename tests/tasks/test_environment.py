import json
import shutil

import pytest

from tasks.errors import InputError
from tasks.load import load_tasks, task_hash
from tasks.server_files import server_files
from tests.support.runs import write

FILES = {
    "shop.py": "import json, db\nfrom lib import prices\nCATALOG = 'catalog.json'  # See checks and runs.\n",
    "db.py": "LOG = 'shop.log'",
    "lib/__init__.py": "",
    "lib/prices.py": "from .tax import RATE",
    "lib/tax.py": "RATE = 2",
    "lib/unused.py": "",
    "catalog.json": "{}",
    "shop.log": "",
    "checks.py": "",
    "runs/a/run.json": "{}",
    "js/main.js": "require('./util'); require('fs')",
    "js/util.js": "",
    "js/__pycache__/stale.pyc": "",
    "app/__main__.py": "import db",
    "seed/.git/HEAD": "main",
    "seed/orders.json": "{}",
}
SHOP = ["catalog.json", "db.py", "lib/__init__.py", "lib/prices.py", "lib/tax.py", "shop.py"]


def load(folder, **keys):
    for name, text in FILES.items():
        if not (folder / name).exists():
            write(folder / name, text)
    (task,) = load_tasks(str(write(folder / "tasks.json", json.dumps({"id": 1, "prompt": "Do.", "answer": 4} | keys))))
    return task


def server(*args, **more):
    return {"servers": {"shop": {"command": "python", "args": args, **more}}}


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        (server("${TASK_DIR}/shop.py"), SHOP),
        (server("-c", "exec python $TASK_DIR/shop.py --quiet"), SHOP),
        (server("shop.py", cwd="${TASK_DIR}"), SHOP),
        (server("-m", "app", env={"PYTHONPATH": "${TASK_DIR}"}), ["app/__main__.py", "db.py"]),
        (server("${TASK_DIR}/js/main.js"), ["js/main.js", "js/util.js"]),
        (server("${TASK_DIR}/js", "--prices=${TASK_DIR}/catalog.json"), ["catalog.json", "js/main.js", "js/util.js"]),
        (server("-m", "installed", "--port", 80, env={"DB": "${STATE_DIR}/orders.json"}), []),
    ],
)
def test_a_server_is_made_of_what_it_names_and_imports(tmp_path, keys, names):
    files = server_files(load(tmp_path / "my tasks", **keys).environment)
    assert [file.relative_to(tmp_path / "my tasks").as_posix() for file in files] == names


@pytest.mark.parametrize(
    ("name", "counts"),
    [("lib/tax.py", True), ("seed/.git/HEAD", True), ("seed/new", True), ("shop.log", False), ("runs/b", False)],
)
def test_the_hash_follows_the_sources_and_the_state_wherever_they_lie(tmp_path, name, counts):
    keys = server("${TASK_DIR}/shop.py") | {"state": "seed/"}
    before = task_hash(load(tmp_path / "a", **keys))
    write(shutil.copytree(tmp_path / "a", tmp_path / "b") / name, "EDITED = 1")
    assert (task_hash(load(tmp_path / "b", **keys)) != before) == counts


def test_each_key_enters_the_hash_unless_it_is_empty(tmp_path):
    variants = [{}, {"user": "Be brief."}, {"metadata": {"a": 1}}, {"state": "seed"}, server("a"), server("b")]
    assert len({task_hash(load(tmp_path, **keys)) for keys in variants}) == len(variants)
    empty = load(tmp_path, servers=None, metadata=None, state=None, user=None)
    assert task_hash(empty) == task_hash(load(tmp_path))


def test_a_clients_config_may_be_pasted_whole(tmp_path):
    task = load(tmp_path, servers={"mcpServers": {"git": {"type": "stdio", "command": "git-server", "env": {"N": 1}}}})
    assert task.environment.servers["git"].env == {"N": "1"}


def checking(**state):
    return {"answer": None, "checkpoints": [{"id": "c", "requirements": "So.", "check": {"state": state}}]}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"state": "sed"}, "state: there is no folder"),
        ({"state": "."}, "state: it holds tasks.json"),
        (server("${TASK_DIR}/shops.py"), "servers: shop: there is no file"),
        (server("shop.py"), r"write \$\{TASK_DIR\}/shop.py"),
        (server(arg=[]), "Did you mean args"),
        ({"servers": {"far": {"url": "http://127.0.0.1:1/mcp"}}}, "use --mcp-server"),
        ({"servers": ["python shop.py"]}, "servers should hold keys and values"),
        (checking(file="orders.json", equals=1), "the task has no state or servers"),
        (checking(file="orders.json") | {"state": "seed"}, "give equals, count or unchanged"),
        (checking(file="../tasks.json", count=1) | {"state": "seed"}, "must lie in the state"),
        (checking(file="order.json", unchanged=True) | {"state": "seed"}, "state lacks it"),
    ],
)
def test_a_mistake_is_named(tmp_path, keys, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, **keys)


def test_a_task_with_a_corpus_or_a_state_has_the_hash_that_stored_runs_hold(tmp_path):
    for name in ("b", "a", "é/z"):
        write(tmp_path / f"p/{name}.txt", name)
    tasks = [
        {"id": "a", "prompt": "ü", "answer": "1", "corpus": "p"},
        {
            "id": "b",
            "prompt": "x",
            "answer": "1",
            "state": "p",
            "user": "hé",
            "metadata": {"z": 1, "a": {"y": 1, "b": 2}},
        },
    ]
    loaded = load_tasks(str(write(tmp_path / "t.json", json.dumps(tasks))))
    assert list(map(task_hash, loaded)) == ["c791a846abc6b414", "4532b8f059056c34"]
