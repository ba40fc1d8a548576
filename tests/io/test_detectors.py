from pathlib import Path

import numpy as np
import pytest
from skimage import data as samples

import segmatch_gui as sm
from segmatch_gui.io import load_detector, read_truth, save_detector, write_archive
from segmatch_gui.io.detectors import detector_state

SCENE = samples.camera()[::8, ::8]


def trained(classifier):
    return sm.train_detector([SCENE[8:24, 20:36]], [SCENE[40:56, :16]], classifier=classifier)


@pytest.mark.parametrize("classifier", ["mean", "boost", "svm"])
def test_a_saved_detector_finds_the_same(classifier, tmp_path):
    detector = trained(classifier)
    save_detector(tmp_path / "a.detector", detector)
    np.testing.assert_array_equal(
        load_detector(tmp_path / "a.detector").detect(SCENE), detector.detect(SCENE)
    )
    with pytest.raises(FileExistsError):
        save_detector(tmp_path / "a.detector", detector)


@pytest.mark.parametrize("name", ["template", "exemplars", "weights", "constants"])
def test_an_array_of_the_wrong_shape_is_refused(name, tmp_path):
    state = detector_state(trained("svm"))
    state["classifier"] = {**state["classifier"], name: state["classifier"][name][1:]}
    write_archive(tmp_path / "a.detector", state, "segmatch detector")
    with pytest.raises(ValueError, match="damaged"):
        load_detector(tmp_path / "a.detector")


def test_uiuc_locations_as_people_save_them(tmp_path):
    (tmp_path / "t.txt").write_bytes("\ufeffCars\r\n0: (48, -6) (1,2,50)\r\n\r\n1:\r\n".encode())
    truth = read_truth(tmp_path / "t.txt")
    boxes = list(truth.of_all([Path("TEST-0.PGM"), Path("test-1.pgm")]).values())
    assert boxes[0].tolist() == [[48, -6, 40, 100], [1, 2, 20, 50]] and boxes[1].shape == (0, 4)
    with pytest.raises(ValueError, match="none of the images"):
        truth.of_all([Path("other.png")])


@pytest.mark.parametrize("text", ["0: (1,2)\n1: (3,", "0: (1,2)\n0: (3,4)", "0: (1,2)\n1: (3 4,5)"])
def test_a_bad_uiuc_line_is_named(text, tmp_path):
    (tmp_path / "t.txt").write_text(text)
    with pytest.raises(ValueError, match="Line 2"):
        read_truth(tmp_path / "t.txt")


def test_true_boxes_go_to_one_image_only(tmp_path):
    (tmp_path / "t.csv").write_text("image,top,left,height,width\nday1/a.png,1,2,3,4\nb,1,2,3,4\n")
    truth = read_truth(tmp_path / "t.csv")
    found = truth.of_all([Path("day2/a.png"), Path("day1/a.png"), Path("day1/a.jpg")])
    assert list(map(len, found.values())) == [0, 1, 0]
    with pytest.raises(ValueError, match="could be"):
        truth.of_all([Path("day1/b.png"), Path("day2/b.png")])


def test_names_match_however_their_accents_and_spaces_are_encoded(tmp_path):
    text = "image,top,left,height,width\ncaf\u00e9\u00a01.png,1,2,3,4\nb.png,1,2,3,4\n"
    (tmp_path / "t.csv").write_text(text, "utf-8")
    found = read_truth(tmp_path / "t.csv").of_all([Path("cafe\u0301 1.png"), Path("b.png")])
    assert list(map(len, found.values())) == [1, 1]


def test_a_number_in_a_name_is_no_suffix(tmp_path):
    (tmp_path / "t.csv").write_text("image,top,left,height,width\nscan.1,1,2,3,4\n")
    found = read_truth(tmp_path / "t.csv").of_all([Path("scan.1.png"), Path("scan.2.png")])
    assert list(map(len, found.values())) == [1, 0]
