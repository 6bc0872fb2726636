"""A task's files are kept once, and no trial can change another's."""

import io
import os

import pytest

from evaluation.records.trial import TrialKey
from harnesses.storage import archive, workspace
from harnesses.storage.run_folder import RunFolder
from tasks.task import TaskFile

CONTENT = b"large " * 100_000


@pytest.fixture
def files(tmp_path):
    (tmp_path / "source").write_bytes(CONTENT)
    return [TaskFile(path="in/data.bin", source=tmp_path / "source")]


def trial(folder, files):
    workspace.fill(folder / "workspace", files)
    workspace.snapshot(folder / "workspace", folder / "rounds/1")
    return folder


def test_unchanged_inputs_are_one_file_and_a_changed_one_is_its_own(tmp_path, files):
    run = RunFolder(tmp_path / "out")
    first = run.path / run.keep(TrialKey("t", "a", "m", 0), trial(tmp_path / "a", files), files)
    writer, reader = trial(tmp_path / "b", files), trial(tmp_path / "c", files)
    with (writer / "workspace/in/data.bin").open("r+b") as opened:
        opened.write(b"small")
    assert (reader / "workspace/in/data.bin").read_bytes() == files[0].source.read_bytes() == CONTENT
    second = run.path / run.keep(TrialKey("t", "b", "m", 0), writer, files)
    same = [first / "workspace/in/data.bin", first / "rounds/1/in/data.bin", second / "rounds/1/in/data.bin"]
    assert len({path.stat().st_ino for path in same}) == 1
    assert (same[0].read_bytes(), same[0].stat().st_mode & 0o222) == (CONTENT, 0)
    assert not same[0].samefile(files[0].source)
    assert workspace.deliverables(first / "workspace", files) == ()
    assert workspace.deliverables(second / "workspace", files) == ("in/data.bin",)


def test_an_edit_to_a_kept_input_does_not_reach_the_trials_of_a_resumed_run(tmp_path, files):
    def keep(name):
        run = RunFolder(tmp_path / "out")
        kept = run.keep(TrialKey("t", name, "m", 0), trial(tmp_path / name, files), files)
        return run.path / kept / "workspace/in/data.bin"

    edited = keep("a")
    edited.chmod(0o644)
    edited.write_text("edited")
    assert keep("b").read_bytes() == CONTENT


def test_a_parcel_holds_the_work_and_only_names_the_inputs(tmp_path, files):
    here = trial(tmp_path / "here", files)
    (here / "workspace/empty").mkdir()
    (here / "workspace/run.sh").touch(0o755)
    (here / "workspace/out").symlink_to(tmp_path / "source")
    packed = io.BytesIO()
    archive.pack(here, files, packed)
    assert packed.tell() < len(CONTENT) / 10
    (here / "workspace/linked").hardlink_to(here / "workspace/in/data.bin")
    archive.pack(here, files, packed := io.BytesIO())
    archive.unpack(io.BytesIO(packed.getvalue()), files, there := tmp_path / "there")
    assert sorted(path.name for path in (there / "workspace").iterdir()) == ["empty", "in", "linked", "run.sh"]
    for name in ("workspace/in/data.bin", "rounds/1/in/data.bin", "workspace/linked"):
        assert (there / name).read_bytes() == CONTENT
    assert os.access(there / "workspace/run.sh", os.X_OK)


def test_names_that_are_not_text_are_mended_in_folders_too(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    try:
        folder.mkdir()
    except OSError:
        pytest.skip("this file system refuses such names")
    (folder / os.fsdecode(b"\xff.txt")).touch()
    workspace.seal(tmp_path)
    assert workspace.deliverables(tmp_path, ()) == ("caf\ufffd/\ufffd.txt",)
