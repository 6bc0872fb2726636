import os
import threading

import pytest

from mcp_tools.core.writing import drafting, write_whole


def write(out, content, ledger=None):
    with drafting(out, ledger) as draft:
        for name, text in content.items() if isinstance(content, dict) else [("", content)]:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text)


def held(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


def test_a_file_of_our_own_is_replaced_and_no_draft_stays(tmp_path):
    write_whole(tmp_path / "new/a", b"old")
    write_whole(tmp_path / "new/a", "half \ud83d")
    with pytest.raises(IsADirectoryError):
        write_whole(tmp_path / "new", "text")
    assert held(tmp_path) == {"new": False, "new/a": "half ?"}


def test_an_interrupted_draft_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), drafting(tmp_path / "deep/out") as draft:  # noqa: PT012
        draft.write_text("half")
        raise KeyboardInterrupt
    assert held(tmp_path) == {}


def test_a_file_is_replaced_only_when_nothing_is_lost(tmp_path):
    out, ledger = tmp_path / "out.csv", tmp_path / "ledger"
    out.touch(0o600)
    write(out, "first")
    write(out, "first", ledger)
    write(out, "second", ledger)
    assert (out.read_text(), out.stat().st_mode & 0o777) == ("second", 0o600)
    with pytest.raises(FileExistsError):
        write(out, "from another source", tmp_path / "other")
    out.write_text("second, with my notes")
    with pytest.raises(FileExistsError, match=r"out\.csv"):
        write(out, "third", ledger)
    assert out.read_text() == "second, with my notes"


@pytest.mark.parametrize("name", ["mine", "mine/below"])
def test_one_file_in_the_way_keeps_a_whole_folder_as_it_was(tmp_path, name):
    out, ledger = tmp_path / "out", tmp_path / "ledger"
    write(out, {"a": "1"}, ledger)
    (out / "mine").write_text("notes")
    write(out, {"a": "2", "b/c": "2"}, ledger)
    with pytest.raises(OSError, match="mine"):
        write(out, {"a": "3", name: "3"}, ledger)
    assert held(out) == {"a": "2", "b": False, "b/c": "2", "mine": "notes"}


def test_a_link_and_a_pipe_are_written_through(tmp_path):
    (tmp_path / "link").symlink_to("real")
    write(tmp_path / "link", "text")
    assert (tmp_path / "real").read_text() == "text"
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=write, args=(pipe, "text")).start()
    assert pipe.read_text() == "text"
