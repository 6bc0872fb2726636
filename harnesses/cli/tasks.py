"""`tasks`: list, show, check or download tasks."""

import json
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from textwrap import shorten

from rich import progress
from rich.cells import cell_len, set_cell_size
from rich.console import Console

from evaluation.words import counted, listed
from mcp_tools.core.terminal import plain_console
from tasks import archives
from tasks.answers import AnswerRule, grade_answer, keys_of, passes_corrected, passes_official
from tasks.errors import InputError, InputWarning, suggest
from tasks.load import bundled_suites, download, load_tasks, read_suite, refuse_doubts, select
from tasks.outside import ABOUT, outside_suites
from tasks.task import ASK_USER, Checkpoint, GtaWhitelist, Task


def run(arguments: Namespace) -> int:
    if arguments.action == "download":
        return download_suite(arguments.suite, arguments.url)
    if not (suite := arguments.suite or arguments.tasks):
        if arguments.action != "list":
            raise InputError(f"Name a suite: gta-harness tasks {arguments.action} SUITE{' ID' * ('id' in arguments)}.")
        return list_suites()
    if arguments.action == "show":
        return show_task(suite, arguments.id)
    return list_tasks(suite) if arguments.action == "list" else check_suite(suite)


def list_suites() -> int:
    for name in bundled_suites():
        print(f"{name:14}bundled")
    for name, release in archives.RELEASES.items():
        folder = archives.cached(name)
        print(
            f"{name:14}{release.tasks} tasks, "
            + (f"in {folder}" if folder.exists() else f"after `tasks download {name}`")
        )
    for name, point in outside_suites().items():
        print(f"{name:13} {ABOUT.get(name) or f'from {point.dist.name if point.dist else point.module}'}")
    return 0


def list_tasks(source: str) -> int:
    """Laid out here, since Rich takes a quarter of a minute over a table of 50,000 rows."""
    tasks, console_width = load_tasks(source), plain_console().width
    rows = [(task.id, _scored_by(task), str(len(task.files)), _in_a_line(task)) for task in tasks]
    rows.insert(0, ("id", "scored by", "files", "prompt"))
    ids, kinds = (max(cell_len(row[at]) for row in rows) for at in (0, 1))
    room = max(console_width - ids - kinds - 11, 20)
    for name, kind, files, prompt in rows:
        shown = prompt if cell_len(prompt) <= room else f"{set_cell_size(prompt, room - 1)}…"
        print(f"{set_cell_size(name, ids)}  {kind:{kinds}}  {files:>5}  {shown}")
    print(f"\n{counted(len(tasks), 'task')} in {counted(len({task.cluster for task in tasks}), 'cluster')}")
    return 0


def _in_a_line(task: Task) -> str:
    return " ".join((task.prompt or f"(the user's brief) {task.user}").split())


def _scored_by(task: Task) -> str:
    return counted(len(list(task.leaves())), "checkpoint") if task.checkpoints else task.kind


def show_task(source: str, name: str) -> int:
    [task] = select(load_tasks(source), [name])
    facts = {
        "id": task.id,
        "scenario": task.scenario,
        "split": task.split,
        "cluster": task.cluster if task.cluster != task.id else None,
        "files": ", ".join(file.path for file in task.files),
        "corpus": task.corpus,
        "tools": "all that are available" if task.tools is None else ", ".join(task.tools) or "none",
        "state": task.environment and task.environment.state,
        "servers": task.environment and ", ".join(task.environment.server_names),
        "ends with": task.conversation and ", ".join(task.conversation.endings),
        "metadata": task.metadata and json.dumps(task.metadata, ensure_ascii=False),
        "whitelist": task.answer and _groups(task.answer.whitelist),
        "answer as": task.answer and _kinds(task),
        "blacklist": task.answer and _groups(task.answer.blacklist),
    }
    print("\n".join(f"{key:11}{value}" for key, value in facts.items() if value))
    print(f"\n{task.question or 'The user makes the request.'}")
    sections = {
        "System text": (task.system or "").splitlines(),
        "The user's brief": (task.user or "").splitlines(),
        "Reference texts": list(task.references),
        "Checkpoints": list(_tree(task.checkpoints, "")),
        "Reference chain": [
            shorten(f"{step.tool} {json.dumps(step.arguments, ensure_ascii=False)}" if step.tool else step.text, 200)
            for step in task.chain
        ],
    }
    for title, lines in sections.items():
        if lines:
            print(f"\n{title}", *lines, sep="\n  ")
    refuse_doubts([task], source)
    return 0


def _kinds(task: Task) -> str:
    """How the default rule reads the key, so that a user can see whether to state its kind."""
    if not task.answer or isinstance(task.answer, GtaWhitelist):
        return "words, by the strict rule"
    return ", ".join(key.kind_of(key.aliases[0]) for key in keys_of(task, task.answer))


def _groups(groups: Sequence[Sequence[str]]) -> str:
    return ", ".join(" or ".join(map(repr, aliases)) for aliases in groups)


def _tree(nodes: Sequence[Checkpoint], indent: str) -> Iterator[str]:
    for node in nodes:
        yield f"{indent}{node.id} (weight {node.weight:g}): {node.requirements}"
        if node.check:
            yield f"{indent}  check: {node.check.model_dump_json(exclude_defaults=True)}"
        yield from _tree(node.sub_tasks, f"{indent}  ")


def check_suite(source: str) -> int:
    from evaluation.scoring.checks.untouched import findings

    with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
        suite = read_suite(source)
    found = [(f"task {task.id}: {each.text}", each.is_problem) for task in suite.tasks for each in findings(task)]
    problems = [
        *suite.problems,
        *(f"task {name}: {cause}, so a run leaves it out" for name, cause in suite.left_out.items()),
        *(f"task {task.id}: {fault}" for task in suite.tasks for fault in _faults(task)),
        *(text for text, is_problem in found if is_problem),
    ]
    print(*problems, sep="\n", end="\n" if problems else "")
    if flawed := [task.id for task in suite.tasks if _only_official_rule_fails(task)]:
        names = listed(flawed, 20)
        print(f"note: GTA's own rule, and so AnsAcc, rejects the right answer of {names}; the score does not.")
    for note in (
        *(each.message for each in caught if each.category is InputWarning),
        *_unknown_tools(suite.tasks),
        *(text for text, is_problem in found if not is_problem),
    ):
        print(f"note: {note}")
    total = len(suite.tasks) + len(suite.problems) + len(suite.left_out)
    print(f"{counted(total, 'task')}, {counted(len(problems), 'problem')}")
    return int(bool(problems))


def _faults(task: Task) -> Iterator[str]:
    if task.doubt:
        yield task.doubt
    # GTA's reference answers were written for containment. Without a chain there is only the key, and its blacklist.
    rule: AnswerRule = "given" if task.chain and not isinstance(task.answer, GtaWhitelist) else "corrected"
    if task.answer and not grade_answer(answer := _reference_answer(task), task, rule).passed:
        yield (
            f"its reference answer {shorten(answer, 60)!r} fails its own whitelist"
            if answer
            else "its chain ends with no answer"
        )


def _unknown_tools(tasks: Sequence[Task]) -> Iterator[str]:
    """Notes and not problems, since the user's own server may offer these tools."""
    from mcp_tools.server.catalog import all_tools

    named = {
        name: task.id
        for task in tasks
        for name in (*(task.tools or ()), *(step.tool for step in task.chain))
        if not (task.environment and task.environment.server_names) and not (task.user and name == ASK_USER)
    }
    for name, task in named.items():
        if name and name not in all_tools():
            yield f"task {task}: {name} is no built-in tool, so it needs --mcp-server. {suggest(name, all_tools())}"


def _reference_answer(task: Task) -> str:
    """The chain's last step. Without a chain, an alias from each group of the whitelist."""
    if task.chain:
        return "" if task.chain[-1].tool else task.chain[-1].text
    return "; ".join(aliases[0] for aliases in task.answer.whitelist) if task.answer else ""


def _only_official_rule_fails(task: Task) -> bool:
    answer = _reference_answer(task)
    return bool(task.answer and passes_corrected(answer, task.answer) and not passes_official(answer, task.answer))


def download_suite(name: str, url: str | None) -> int:
    columns = (
        progress.TextColumn(name),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True)) as bar:
        line = bar.add_task(name, total=None)
        count = download(name, url, lambda done, total: bar.update(line, completed=done, total=total))
    print(f"{count} tasks are in {archives.cached(name)}. Use them with --tasks {name}.")
    return 0
