"""A stranger installs the project in an empty folder, plugs in a harness and reproduces the run, by the docs."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image, ImageDraw

from tests.support.manual import ROOT, blocks, commands
from tests.support.model_server import ModelServer, Say
from tests.support.runs import write

pytestmark = [pytest.mark.real, pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")]

BUILD, FROM_WHEEL, FROM_GIT = (
    line.replace("/path/to/gta-harness", str(ROOT)) for line, _ in commands("docs/install.md")
)
PACKAGE = '[project]\nname = "my-package"\nversion = "1"\n'


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Has nothing but pip. Both installs use it, so that the dependencies are fetched once."""
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    yield folder
    shutil.rmtree(folder)


def reads_the_sign(seen):
    if not seen.results:
        return Say(calls=[("OCR", {"image": "sign.png"})])
    return "16.80" if "2.40" in seen.results[0] else "I cannot read it."


@pytest.mark.parametrize("install", [f"{BUILD} && {FROM_WHEEL}", FROM_GIT], ids=["wheel", "git"])
def test_a_harness_and_a_task_file_from_the_docs_run_against_react(environment, tmp_path, install):
    here = tmp_path / "my études"
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
        "PATH": f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PIP_CONSTRAINT": str(ROOT / "requirements.lock"),
        "PIP_NO_COMPILE": "0",  # To pip, 0 here means "do not compile".
    }

    def shell(command):
        done = subprocess.run(command, shell=True, cwd=here, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def scores(out):
        cells = json.loads((here / out / "summary.json").read_text())["cells"]
        return {cell["harness"]: (cell["tasks"], cell["score"]) for cell in cells}

    here.mkdir()
    shell(f"pip uninstall --yes gta-harness && {install}")
    (installed,) = environment.glob("lib/*/site-packages")
    listing = ["git", "ls-tree", "-r", "--name-only", "HEAD", "evaluation", "harnesses", "mcp_tools", "tasks"]
    shipped = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    assert "evaluation/report/assets/page.html" in shipped
    assert [name for name in shipped if not (installed / name).is_file()] == []

    harness = blocks("README.md", "python")[0]
    write(here / "my_agent.py", harness)
    write(here / "plug-in/my_package/agents.py", harness)
    write(here / "plug-in/pyproject.toml", PACKAGE + blocks("docs/python.md", "toml")[0])
    write(here / "tasks.yaml", blocks("docs/tasks.md", "yaml")[0])
    write(here / "tasks.py", "raise SystemExit('not part of the study')")
    sign = Image.new("RGB", (400, 80), "white")
    ImageDraw.Draw(sign).text((20, 20), "2.40 per hour", "black", font_size=36)
    sign.save(here / "sign.png")
    shell("pip install ./plug-in")
    harnesses = ["react", "my_agent.py:run", "my-agent", "my_package.agents:run"]
    with ModelServer(reads_the_sign) as server:
        shell(f"gta-harness compare --tasks tasks.yaml --harness {' '.join(harnesses)} --model {server.spec()} --out a")
    assert scores("a") == dict.fromkeys(harnesses, (1, 1))
    shell("gta-harness export a --format bundle --out study.zip && rm -r a my_agent.py tasks.yaml sign.png")
    shell("gta-harness reproduce study.zip --out again")
    assert scores("again") == dict.fromkeys(harnesses, (1, 1))
    if install != FROM_GIT:
        # The reference solutions make every kind of deliverable, so they meet every font and library.
        shell("gta-harness compare --tasks workflows --harness reference --out b")
        assert scores("b") == {"reference": (18, 1)}
