from mcp_tools.core.paths import files_inside, is_file_inside, is_inside


def test_links_count_by_where_they_lead(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for file in (folder / "a", tmp_path / "inside"):
        file.touch()
    for name, target in {"near": "a", "far": "../inside", "up": "..", "loop": "loop", "../alias": "in"}.items():
        (folder / name).symlink_to(target)
    assert files_inside(folder) == [folder / "a", folder / "near"]
    assert is_file_inside(folder / "near", tmp_path / "alias")
    assert is_inside(folder / "absent", folder)
    for name in ("far", "up/inside", "../inside", "loop", ".", "x" * 300, "\0"):
        assert not is_file_inside(folder / name, folder)
