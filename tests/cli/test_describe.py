import json

import numpy as np
import pytest
from PIL import Image
from skimage import data as samples

import segmatch_gui as sm
from segmatch_gui.cli import main
from segmatch_gui.describe import describe_scales


@pytest.fixture
def photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    image = samples.chelsea()[::4, ::4]
    Image.fromarray(image).save("in/cat.png")
    return image


def test_npz_and_csv_hold_the_four_scales(photo):
    assert main(["describe", "in/cat.png", "-o", "a.npz"]) == main(["describe", "in", "-o", "a.CSV"]) == 0
    saved, scales = np.load("a.npz"), describe_scales(photo)
    table = np.genfromtxt("a.CSV", delimiter=",", names=True)
    for number, scale in enumerate(scales):
        np.testing.assert_array_equal(saved["vectors"][saved["scales"] == number], scale.vectors)
        np.testing.assert_array_equal(saved["pairs"][saved["scales"] == number], scale.pairs)
    np.testing.assert_array_equal(np.float32([table[name] for name in saved["columns"]]).T, saved["vectors"])
    np.testing.assert_array_equal(table["column_b"], saved["centres"][:, 1, 1])


@pytest.mark.parametrize("labels", ["cat.npy", "."])
def test_a_labeling_of_ones_own(photo, labels):
    own = np.indices(photo.shape[:2]).sum(axis=0) // 40 - 2
    np.save("cat.npy", own)
    assert main(["describe", "in/cat.png", "-o", "a.npz", "--labels", labels, "--variant", "V5"]) == 0
    expected = sm.pair_descriptors(photo, own, variant="V5")
    np.testing.assert_array_equal(np.load("a.npz")["vectors"], expected.vectors)
    np.testing.assert_array_equal(np.load("a.npz")["pairs"], expected.pairs)


def test_a_bad_file_loses_no_other_and_is_retried_alone(photo, tmp_path, capsys):
    (tmp_path / "in/bad.png").write_text("no picture")
    assert main(["describe", "in", "-o", "out", "--json"]) == 1
    assert "bad.png" in json.loads(capsys.readouterr().out)["failures"][0]
    Image.new("L", (9, 9)).save("in/bad.png")
    assert main(["describe", "in", "-o", "out"]) == 0
    assert np.load("out/bad.npz")["vectors"].shape == (0, 28) and len(np.load("out/cat.npz")["vectors"])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("in -o taken.csv", "--overwrite"),
        ("in -o a.xlsx", "must end in .npz or .csv"),
        ("in in/other.png -o a.npz", "output folder"),
        ("in cat.jpg -o out", "same file"),
        ("in -o a.npz --labels x.png --scales 1", "--labels replaces"),
        ("in/dog.png -o a.npz --labels in", "one labeling named dog"),
    ],
)
def test_mistakes_are_named_and_replace_nothing(photo, tmp_path, capsys, words, cause):
    (tmp_path / "taken.csv").write_text("mine")
    assert main(["describe", *words.split()]) == 1
    assert cause in capsys.readouterr().err and (tmp_path / "taken.csv").read_text() == "mine"
