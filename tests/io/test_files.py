import pytest

from segmatch_gui import io


def test_a_folder_lists_its_images_in_natural_order_and_any_case(tmp_path):
    for name in ["b10.PNG", "b2.jpg", "A 图.Tiff", "._b2.jpg", "notes.txt"]:
        (tmp_path / name).touch()
    (tmp_path / "folder.png").mkdir()
    assert [path.name for path in io.list_images(tmp_path)] == ["A 图.Tiff", "b2.jpg", "b10.PNG"]
    with pytest.raises(ValueError, match="holds no"):
        io.list_images([tmp_path / "folder.png"])


def test_an_existing_file_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    path.chmod(0o600)
    mode = path.stat().st_mode
    with pytest.raises(FileExistsError), io.new_file(path):
        pass
    assert path.read_text() == "old"
    with io.new_file(path, overwrite=True) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode) == ("new", mode)


def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path):
    path = tmp_path / "result.txt"
    with pytest.raises(FileExistsError), io.new_file(path) as draft:
        draft.write_text("ours")
        path.write_text("theirs")
    assert path.read_text() == "theirs"
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), io.new_file(path, overwrite=True) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]
