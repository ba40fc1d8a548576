import pytest

from segmatch_gui.io import read_image_set


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def truths(split):
    return {path.name: truth.tolist() for path, truth in split.items()}


@pytest.fixture
def lists(tmp_path):
    """The list folder of a VOC set, one of whose classes is called train."""
    touch(
        tmp_path / "VOC2008", "JPEGImages/a.jpg", "JPEGImages/b.JPG", "JPEGImages/c.jpg", "ImageSets/Main/x"
    )
    folder = tmp_path / "VOC2008/ImageSets/Main"
    texts = {"train": "a\nb", "val": "c", "cat_train": "b  1\na -1", "cat_val": "c  0"}
    for name, text in (texts | {"train_train": "a 1\nb 0", "train_val": "c 1"}).items():
        (folder / f"{name}.txt").write_text(text)
    return folder


def test_voc_from_its_folder_or_the_one_above(lists):
    (lists / "train.txt").write_bytes(b"\xef\xbb\xbfa \r\n\r\nb\r\n")
    for root in lists.parents[1], lists.parents[2]:
        images = read_image_set(root)
        assert images.classes == ["cat", "train"]
        assert truths(images.train) == {"a.jpg": [-1, 1], "b.JPG": [1, 0]}
        assert truths(images.val) == {"c.jpg": [0, 1]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a 1\nb", "Line 2"),
        ("a 2", "Line 1"),
        ("a 1", "no line for 1 .* b"),
        ("a 1\na -1", "second"),
        ("\n", "no"),
    ],
)
def test_a_bad_voc_list_is_named(lists, text, cause):
    (lists / "cat_train.txt").write_text(text)
    with pytest.raises(ValueError, match=f"cat_train.txt.*{cause}"):
        read_image_set(lists.parents[1])


def test_an_image_in_both_splits_is_refused(lists):
    for name in ("", "cat_", "train_"):
        (lists / f"{name}val.txt").write_text((lists / f"{name}train.txt").read_text())
    with pytest.raises(ValueError, match="both training and validation"):
        read_image_set(lists.parents[1])


def test_unsplit_class_folders_hold_out_every_third_image(tmp_path):
    touch(tmp_path, *(f"train/{n}.png" for n in range(1, 6)), "bus/x.png", "bus/y.png", "__MACOSX/z.png")
    images = read_image_set(tmp_path)
    assert images.classes == ["bus", "train"] and len(images.train) == 4
    assert truths(images.val) == {"y.png": [1, -1], "2.png": [-1, 1], "5.png": [-1, 1]}


def test_split_class_folders_in_any_case(tmp_path):
    touch(tmp_path, "Train/Cat/a.png", "Train/dog/b.png", "VALID/DOG/c.png", "test/cat/d.png")
    images = read_image_set(tmp_path)
    assert images.classes == ["Cat", "dog"] and truths(images.val) == {"c.png": [-1, 1]}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (["a.png"], "not a data set"),
        (["cat/a.png", "dog/b.png"], "needs two images"),
        (["train/cat/a.png", "train/dog/b.png"], "no val folder"),
        (["train/cat/a.png", "train/dog/b.png", "val/cow/c.png"], "cow: This class has no folder"),
    ],
)
def test_other_layouts_are_explained(tmp_path, files, cause):
    touch(tmp_path, *files)
    with pytest.raises(ValueError, match=cause):
        read_image_set(tmp_path)


def test_the_real_voc_2008(data):
    images = read_image_set(data / "VOC2008")
    assert (len(images.classes), len(images.train)) == (20, 2111)
