import json
import os
import re

import pytest

from harnesses.gateway.settings import ModelSettings
from mcp_tools.core import secrets
from mcp_tools.core.secrets import Secrets, guard_passwords, hide_passwords
from tasks.spec import Spec


@pytest.fixture(autouse=True)
def none_known(monkeypatch):
    monkeypatch.setattr(secrets, "passwords", set())


@pytest.mark.parametrize(
    "line",
    [
        "serve.py --password <pw> --port 80",
        "serve.py --db-password=<a,b> --port 80",
        "serve.py --password '<two words>' -v",
        'sh -c "serve.py --api-key <invented-key> --password <pw>"',
        "serve.py -p <Zq7invented4Xw9Lm2>",
        "env PGPASSWORD=<1234> GITHUB_TOKEN=<ghp_invented> serve.py",
        "remote --header 'Authorization: Bearer <invented-1>' --header X-Api-Key:<invented-2>",
        'serve.py --config \'{"password": "<pw>", "port": 80}\'',
        "serve.py postgres://<me:pw>@db/shop",
        "https://host/mcp?api_key=<abc>&page=2",
        "mine.py:run,password=<a,,b>,tries=2,inner.accessToken=<invented-3>",
        "command,run=agent --password <pw>,as=mine",
        "mine.py:run,max_tokens=300,sort_key=due_date,pass=2,eos_token=</end_of_turn>,ask_password=true",
        "openai/m,key_env=MY_SECOND_PROVIDER_KEY_2,base_url=http://127.0.0.1:8000/v1",
        "serve.py --no-password --token-file secrets/token-2024-prod.txt -p 8080",
    ],
)
def test_a_command_line_loses_its_passwords_and_nothing_else(line):
    parts = re.split(r"<(?!/)(.*?)>", line)
    hidden = "".join("[hidden]" if at % 2 else part for at, part in enumerate(parts))
    assert hide_passwords("".join(parts)) == hidden
    assert hide_passwords(hidden) == hidden


def test_options_lose_their_passwords_at_any_depth():
    options = {"password": 1234, "inner": {"api_key": "invented-1", "args": ["--token", "invented-2", "-v"]}, "n": 3}
    hidden = {"password": "[hidden]", "inner": {"api_key": "[hidden]", "args": ["--token", "[hidden]", "-v"]}, "n": 3}
    assert hide_passwords(options) == hidden


def test_a_key_in_a_models_extra_fields_is_sent_and_not_recorded():
    model = ModelSettings.parse(Spec.parse("openai/m,extra.api_key=invented-1,extra.top_k=5"))
    assert model.extra == {"api_key": "invented-1", "top_k": 5}
    assert model.entry().settings["extra"] == {"api_key": "[hidden]", "top_k": 5}
    assert model.label == "openai/m,extra.api_key=[hidden],extra.top_k=5"


def test_a_password_is_hidden_in_each_of_its_spellings():
    guard_passwords("serve.py --password 'in\"vented/1'")
    text = f'in"vented/1 in%22vented%2F1 {json.dumps(json.dumps("in" + chr(34) + "vented/1"))}'
    assert Secrets().hide(text) == '[hidden] [hidden] "\\"[hidden]\\""'


def test_ordinary_text_stays_whatever_the_environment_calls_it(monkeypatch, tmp_path):
    values = {"DB_PASSWORD": "postgres", "MAX_TOKENS": "10000000", "KEY_COLUMN": "customer_id", "SSH_KEY": tmp_path}
    for name, value in values.items():
        monkeypatch.setenv(name, str(value))
    text = " ".join(map(str, values.values()))
    assert Secrets().hide(text) == text


def test_a_key_is_learnt_from_a_result_unless_the_agent_was_told_it():
    known = Secrets()
    result = "sk-invented-0123456789 /a?api_key=told0123456789abc /b?page_token=0123456789abcdef task-0123456789abcdefg"
    known.learn(result, told="Use told0123456789abc.")
    assert known.hide(result) == result.replace("sk-invented-0123456789", "[hidden]")


def test_a_file_keeps_its_length_and_another_name_of_it_is_untouched(tmp_path):
    guard_passwords({"password": "invented-12"})
    (tmp_path / "mine").write_bytes(b"\xff invented-12 \0")
    os.link(tmp_path / "mine", tmp_path / "made")
    (tmp_path / "empty").touch()
    Secrets().hide_in_files([tmp_path / "made", tmp_path / "empty"])
    assert (tmp_path / "made").read_bytes() == b"\xff [hidden]*** \0"
    assert b"invented-12" in (tmp_path / "mine").read_bytes()
