"""The outside agents at their pinned versions, and runs of them in a network namespace that has only loopback.

`python -m tests.support.agents` installs them, and prints the folder to put on PATH.
"""

import subprocess
import sys

from filelock import FileLock

from harnesses.external import claude_code, codex, lagent, openclaw, opencode
from tests.support.model_server import ModelServer
from tests.support.namespaces import isolated
from tests.support.npm import npm_install
from tests.support.runs import compare

NODE = "node@24.21.0"
AGENTS = {
    "openclaw": openclaw.OPENCLAW,
    "claude-code": claude_code.CLAUDE_CODE,
    "codex": codex.CODEX,
    "opencode": opencode.OPENCODE,
}


def install():
    """The folder of the four programs. Lagent goes where its wrapper looks, by the command that the wrapper gives."""
    environment = lagent.default_environment()
    environment.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(environment.with_suffix(".lock")):
        if not list(environment.glob("lib/*/site-packages/lagent-*.dist-info")):
            subprocess.run(lagent.install_command(environment), shell=True, check=True, stdout=sys.stderr)
    return npm_install(*(agent.package for agent in AGENTS.values()), node=NODE)


def offline_compare(cwd, programs, script, api, *arguments, **model_options):
    """Returns the finished run and the requests that the scripted model saw. `script` must be importable.

    PATH is the folder of the pinned programs alone, so no other copy of an agent can be found.
    """
    return isolated(_compare, cwd, programs, script, api, arguments, model_options)


def _compare(cwd, programs, script, api, arguments, model_options):
    with ModelServer(script) as server:
        run = compare(cwd, *arguments, "--model", server.spec(api, **model_options), env={"PATH": str(programs)})
    return run, server.requests


if __name__ == "__main__":
    print(install())
