"""Every command in the docs, as it stands there, on a scripted model and in a network of only loopback."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from harnesses.cli import main
from harnesses.external.lagent import default_environment
from tests.mcp_tools.server.test_user_servers import SERVER
from tests.support.agents import install
from tests.support.manual import PAGES, ROOT, blocks, commands, shows, text
from tests.support.model_server import ModelServer
from tests.support.namespaces import isolated
from tests.support.runs import compare, sums, write
from tests.support.sites import serving

RUN_ELSEWHERE = (
    "make ",  # By CI, but for `make run`: tests/harnesses/cli/test_compare.py has its plan.
    "source .venv/",
    "gta-harness compile",  # It fetches source. By `make test-real`.
    "pip ",  # By test_install.py.
    "npx @modelcontextprotocol/inspector",  # By tests/mcp_tools/server/test_transports.py.
    "gta-harness tools list --mcp-server 'python",  # By tests/mcp_tools/server/test_user_servers.py.
    'export PATH="$(.venv/bin/python -m tests.support.agents)',
    "gta-harness report runs/study --watch",  # It serves until Ctrl-C. By tests/evaluation/report/test_live.py.
    "gta-harness report runs/last-week",  # By tests/harnesses/study/test_joining.py, as is the next.
    "gta-harness analyze runs/last-week",
    "gta-harness score --from docs/studies/",  # By `make studies`, on all the tasks and against what the page shows.
    "python -m tests.benchmarks.",
    "python -m venv ../inspect",
)


def runnable(page):
    return [(line, printed) for line, printed in commands(page) if not line.startswith(RUN_ELSEWHERE)]


def model(seen):
    is_judge = seen.body["model"] == "gpt-6-luna"
    return json.dumps({"score": 8, "analysis": "It is."}) if is_judge else "Thought: I know it.\nFinal Answer: 4"


def lay_out(folder):
    """The files that the docs take the reader to have."""
    (folder / "docs").symlink_to(ROOT / "docs")
    write(folder / "my_agent.py", blocks("README.md", "python")[0])
    write(folder / "my-agent.sh", "#!/bin/sh\necho 4\n").chmod(0o755)
    write(folder / "AGENTS.md", "Be brief.")
    write(folder / "skills/sums/SKILL.md", "---\nname: sums\ndescription: For sums.\n---\nAdd.")
    write(folder / "scores.csv", blocks("docs/statistics.md", "csv")[0])
    write(folder / "tasks.yaml", blocks("docs/tasks.md", "yaml")[0])
    write(folder / "questions.csv", blocks("docs/comparing.md", "csv")[0])
    (folder / "sign.png").write_bytes((ROOT / "tasks/suites/starter/parking.png").read_bytes())
    write(folder / "my_server.py", SERVER)
    write(folder / "servers.json", '{"mcpServers": {"mine": {"command": "python", "args": ["my_server.py"]}}}')
    (folder / "scans").mkdir()
    (folder / "scans/receipt.jpg").write_bytes((ROOT / "tasks/suites/starter/receipt.png").read_bytes())
    for product in ("manus", "kortix"):
        write(folder / product / "0/final.txt", "Done.")
    scoring = {
        "gta-atomic": ("dataset.json", 229, {"gt_answer": {"whitelist": [["4"]], "blacklist": None}}),
        "gta-workflow": ("end.json", 132, {"sub_tasks": [{"id": "done", "requirements": "It is done."}]}),
    }
    for suite, (name, count, rest) in scoring.items():
        entries = {
            n: {"dialogs": [{"role": "user", "content": f"Do {n}"}], "tools": [{"name": "Calculator"}], "files": []}
            | rest
            for n in range(count)
        }
        with zipfile.ZipFile(folder / f"{suite}.zip", "w") as archive:
            archive.writestr(name, json.dumps(entries))


def affordable(line, mirror):
    """One task, no real model and no download from outside."""
    if "--replay-only" in line:
        return line
    line = re.sub(r",threads=\d+", "", line)  # Only a local model has that option.
    if "tasks download" in line:
        return f"{line} --url {mirror}/{line.split()[-1]}.zip"
    if line.startswith("gta-harness audit"):
        return f"{line.replace(' local/', ' openai/')} --limit 1 --leaves 1"
    if re.match(r"gta-harness (compare|score|improve)|python -m harnesses.compare", line):
        needs_model, limit = " score " not in line and "--model" not in line, 12 if " improve " in line else 1
        return f"{line.replace(' local/', ' openai/')} --limit {limit}{' --model openai/gpt-6.2-sol' * needs_model}"
    return line


def follow(page, folder, agents):
    with ModelServer(model) as server, serving(folder) as mirror:
        variables = {
            "PATH": f"{Path(sys.executable).parent}:{agents}",
            "HOME": str(folder),
            "OPENAI_BASE_URL": server.url,
            "OPENAI_API_KEY": "invented-key",
            "ANTHROPIC_BASE_URL": server.origin,
            "ANTHROPIC_API_KEY": "invented-key",
        }
        steps = runnable(page)
        for suite in ("gta-atomic", "gta-workflow"):
            if any(f"--tasks {suite}" in line for line, _ in steps):
                steps.insert(0, (f"gta-harness tasks download {suite}", ""))
        if any("runs/study" in line for line, _ in steps):
            steps.insert(0, ("gta-harness compare --tasks workflows --out runs/study", ""))
        for line, printed in steps:
            command = line if printed else affordable(line, mirror)  # Output that is shown must need no model.
            done = subprocess.run(
                command, shell=True, cwd=folder, env=variables, input="", capture_output=True, text=True
            )
            # The scripted judge gives everything 8, and rightly fails an audit.
            assert done.returncode in (0, int(line.startswith("gta-harness audit"))), (
                f"{command}\n{done.stdout}{done.stderr}"
            )
            assert not printed or shows(printed, done.stdout), f"{command}\n{done.stdout}"
    for trials in folder.glob("runs/*/trials.jsonl"):
        last = {trial["dir"]: trial["status"] for trial in map(json.loads, trials.read_text().splitlines())}
        assert set(last.values()) == {"completed"}, trials


@pytest.mark.real
@pytest.mark.parametrize("page", list(filter(runnable, PAGES)))
def test_the_commands_of_a_page_run_in_their_order(page, tmp_path):
    lay_out(tmp_path)
    agents = install() if "lagent openclaw" in text(page) or page == "docs/setups.md" else tmp_path
    (tmp_path / ".cache/gta-harness").mkdir(parents=True)
    (tmp_path / ".cache/gta-harness/lagent").symlink_to(default_environment())
    isolated(follow, page, tmp_path, agents)


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub("`[^`\n]+`", "", text(page))):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(path), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], target


def test_the_index_lists_every_page():
    assert [page for page in PAGES[1:] if f"({Path(page).name})" not in text("docs/README.md")] == ["docs/README.md"]


def test_the_first_harness_of_the_manual_is_the_example_file():
    assert text("docs/examples/my_agent.py").endswith(blocks("docs/harnesses.md", "python")[0])


def test_the_config_file_and_the_options_example_are_accepted(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    write(tmp_path / "study.yaml", blocks("docs/runs.md", "yaml")[0])
    assert main(["compare", "--config", "study.yaml", "--dry-run"]) == 0
    assert "paper" in capsys.readouterr().out
    write(tmp_path / "my_agent.py", blocks("docs/python.md", "python")[0])
    spec = re.search(r"`(my_agent.py:run,.*?)`", text("docs/python.md"))[1]
    with ModelServer(model) as server:
        arguments = "--tasks", str(sums(tmp_path, 1)), "--harness", spec, "--model", server.spec()
        done = compare(tmp_path, *arguments)
    assert done.trial()["answer"] == "4"
    assert "Be brief." in server.requests[0].text
