import json
import os

import pytest

from mcp_tools.core.errors import SettingsError
from mcp_tools.server.user.address import given_addresses
from tests.support.runs import write

VS_CODE = """
{
  // A comment, with a "quote".
  "inputs": [{"type": "promptString", "id": "region", "default": "north"}],
  "servers": {
    /* And
       another. */
    "shop": {
      "type": "stdio",
      "command": "${userHome}${/}bin/shop",
      "args": ["${workspaceFolder}/data", "${workspaceFolderBasename}", "http://a/b//c,]", "${input:region}",],
      "env": {"PORT": 8080, "DEBUG": true, "UNSET": null, "TOKEN": "${env:DEPOT}", "BOTH": "own"},
      "envFile": "${workspaceFolder}/.env",
    },
    "old": {"command": "${env:NOT_SET}", "disabled": true},
  },
}
"""


@pytest.fixture(autouse=True)
def depot(monkeypatch):
    monkeypatch.setenv("DEPOT", "north-7")
    monkeypatch.setenv("EMPTY", "")


def address_of(tmp_path, **entry):
    [(_, address)] = given_addresses([str(write(tmp_path / "a.json", json.dumps({"mcpServers": {"a": entry}})))])
    return address


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_vs_code_is_read_as_the_editor_reads_it(tmp_path, encoding):
    write(tmp_path / ".env", "\ufeff# Keys\nexport KEY='a b' # why\r\nBOTH=file\n")
    (path := write(tmp_path / ".vscode/mcp.json", "")).write_bytes(VS_CODE.replace("\n", "\r\n").encode(encoding))
    [(label, address)] = given_addresses([str(path)])
    assert (label, address.command, address.cwd) == ("shop", os.path.expanduser("~/bin/shop"), str(tmp_path))  # noqa: PTH111
    assert address.args == [f"{tmp_path}/data", tmp_path.name, "http://a/b//c,]", "north"]
    assert address.env == {"PORT": "8080", "DEBUG": "true", "TOKEN": "north-7", "KEY": "a b", "BOTH": "own"}


@pytest.mark.parametrize(
    "form", ["${DEPOT}", "${env:DEPOT}", "${DEPOT:-south}", "${NOT_SET:-north-7}", "${EMPTY:-north-7}"]
)
def test_a_variable_is_filled_in_everywhere(tmp_path, form):
    program = address_of(tmp_path, command=form, args=[form], cwd=form, env={"A": form})
    remote = address_of(tmp_path, url=form, headers={"A": form})
    assert {program.command, *program.args, program.cwd, program.env["A"], remote.url, remote.headers["A"]} == {
        "north-7"
    }


def test_a_script_keeps_its_own_variables_and_a_value_is_filled_in_once(tmp_path, monkeypatch):
    monkeypatch.setenv("ODD", "a${DEPOT}")
    address = address_of(tmp_path, command="sh", args=["-c", "x=1; echo ${x} $DEPOT"], env={"A": "$ODD", "B": "pa$s"})
    assert (address.args[1], address.env) == ("x=1; echo ${x} $DEPOT", {"A": "a${DEPOT}", "B": "pa$s"})


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"env": {"A": "${NOT_SET}"}}, "a: the variable NOT_SET is not set"),
        ({"args": ["${env:NOT_SET}"]}, "the variable NOT_SET is not set"),
        ({"env": {"A": "${input:api-key}"}}, r"only an editor can fill in \$\{input:api-key\}"),
        ({"envFile": "missing.env"}, "missing.env"),
        ({"type": "ws"}, "type: Input should be"),
        ({"env": []}, "env: Input should be"),
    ],
)
def test_what_cannot_be_filled_in_is_refused_by_name(tmp_path, entry, cause):
    with pytest.raises(SettingsError, match=cause):
        address_of(tmp_path, command="shop", **entry)
