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
