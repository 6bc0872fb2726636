from harnesses.storage.sources import keep_sources, without_keys


def test_keys_are_taken_out_of_a_source_and_code_that_uses_them_is_not(monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "invented-key")
    code = b'url = f"https://{user}:{word}@host/v1?api_key={key}"\nheader = "Bearer " + key\n\xff'
    assert without_keys(code) == code
    written = b'KEY = "invented-key"; URL = "https://me:invented-word@host/v1?api_key=invented-query"'
    assert without_keys(written) == b'KEY = "[hidden]"; URL = "https://[hidden]@host/v1?api_key=[hidden]"'


def test_a_harness_that_runs_from_the_runs_own_copy_keeps_it(tmp_path):
    (agent := tmp_path / "sources/mine/agent.py").parent.mkdir(parents=True)
    agent.write_text("the only copy")
    keep_sources(agent.parent, agent.parent, [agent])
    assert agent.read_text() == "the only copy"


def test_a_value_under_a_secret_name_is_not_copied_and_code_stays_as_it_is(tmp_path):
    code = 'login(password=password2, token=args.token_for_step_2)\nSTOP_TOKEN = "END_OF_TEXT"\n'
    code += 'FIELDS = {"password": "pw_col"}\n'
    files = {
        "agent.py": code + 'API_KEY = "{key}"\n',
        "conf.json": '{"user": "zoë", "password": "{password}", "env": {"SHOP_TOKEN":"{key}"}}',
        "conf.yaml": "db:\n  password: {password}\n  max_token: 4096\n",
    }
    for name, text in files.items():
        written = text.replace("{key}", "AbCdEf0123456789XyZ").replace("{password}", "Cfg-Pw-91")
        (tmp_path / name).write_text(written, encoding="utf-8")
    keep_sources(tmp_path / "kept", tmp_path, [tmp_path / name for name in files])
    for name, text in files.items():
        hidden = text.replace("{key}", "[hidden]").replace("{password}", "[hidden]")
        assert (tmp_path / "kept" / name).read_text(encoding="utf-8") == hidden
