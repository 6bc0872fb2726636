import shlex

import pytest

from mcp_tools.server.user.address import Address
from mcp_tools.server.user.sources import source_hashes
from tests.support.runs import write

FILES = {"shop.py": "", "plain": "", "lib/shop/__main__.py": "", "bin/serve": "#!/bin/sh\n", "db.json": "", "db": ""}


def hashes(folder, command):
    program, *arguments = shlex.split(command)
    env = {"PATH": f"{folder}/bin:/usr/bin", "PYTHONPATH": "lib"}
    return source_hashes(Address(command=program, args=arguments, cwd=str(folder), env=env))


def lay_out(folder, ending=""):
    for name, text in FILES.items():
        write(folder / name, text + ending).chmod(0o755)
    return folder


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("python3.12 -u shop.py db.json db", ["shop.py"]),
        ("python plain db", ["plain"]),
        ("python -m shop", ["shop.py"]),
        ("python -m lib.shop", ["__main__.py"]),
        ("serve --plugin=shop.py --data db.json", ["serve", "shop.py"]),
        ("./bin/serve", ["serve"]),
        ("uv --directory lib/shop run __main__.py", ["__main__.py"]),
        ("sh -c 'exec python shop.py db'", ["shop.py"]),
        (f"npx -y a-package {'x' * 5000}", []),
    ],
)
def test_code_is_hashed_wherever_it_lies_and_data_is_not(tmp_path, command, names):
    found = hashes(lay_out(tmp_path / "a"), command)
    assert [entry.split()[0] for entry in found] == names
    assert hashes(lay_out(tmp_path / "b"), command) == found
    assert not set(hashes(lay_out(tmp_path / "a", "edited"), command)) & set(found)
