from math import inf

import pytest

from harnesses.cli import main
from harnesses.gateway.providers.local import kernels, server
from harnesses.gateway.providers.local.server import layout_for


@pytest.fixture
def installed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(server, "find_spec", lambda name: True)
    monkeypatch.setattr(kernels, "version", lambda name: "1")


def test_without_a_compiler_the_wheel_is_used(installed, monkeypatch, capsys):
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert (main(["compile"]), kernels.compiled()) == (0, [])
    assert "no C++ compiler" in capsys.readouterr().out


def test_a_build_that_fails_names_the_step_and_leaves_nothing_to_load(installed, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CXX", "true")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert (main(["compile"]), kernels.compiled()) == (2, [])
    assert "pip could not fetch its source" in capsys.readouterr().err
    assert [path.suffix for path in (tmp_path / "gta-harness" / "kernels").iterdir()] in ([], [".lock"])


def test_kernels_are_not_used_with_another_wheel(installed, monkeypatch):
    kernels._folder().mkdir(parents=True)
    assert [path.name for path in kernels.compiled()] == list(kernels.LIBRARIES)
    monkeypatch.setattr(kernels, "version", lambda name: "2")
    assert kernels.compiled() == []


@pytest.mark.real
@pytest.mark.parametrize(("heads", "window", "slots"), [(1, 64, 4), (1, 65, 1), (2, 64, 1), (4, 16, 4), ([1, 1], 1, 1)])
def test_calls_get_slots_while_their_windows_take_at_most_twice_the_weights(tmp_path, heads, window, slots):
    import gguf

    writer = gguf.GGUFWriter(path := tmp_path / "model.gguf", "llama")
    writer.add_block_count(2)
    writer.add_embedding_length(64)
    writer.add_head_count(4)
    writer.add_head_count_kv(heads)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    path.write_bytes(path.read_bytes().ljust(4 * 64 * (4 * 16 * 2) // 2, b"\0"))
    assert layout_for(path, window) == (slots, heads == 4, inf if heads == [1, 1] else 128 / heads)
