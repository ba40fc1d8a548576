import json

import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage import data as samples

from segmatch_gui.cli import main
from segmatch_gui.io import read_boxes

SCENE = samples.camera()[::8, ::8]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pictures = {"head": SCENE[6:26, 18:38], "grass": SCENE[40:60, :20], "a": SCENE, "b": SCENE[:, 5:]}
    for name, picture in pictures.items():
        Image.fromarray(picture).save(f"{name}.png")
    (tmp_path / "true.csv").write_text("image,top,left,height,width\na.png,6,18,20,20\nb.png,6,13,20,20\n")


def answer(capsys, command, status=0):
    capsys.readouterr()
    assert main(["detect", *command.split(), "--json"]) == status
    return json.loads(capsys.readouterr().out)


def test_train_run_and_score(capsys):
    assert answer(capsys, "train head.png --negatives grass.png -o h.detector")["classifier"] == "svm"
    assert main(["detect", "train", "head.png", "-o", "h.detector"]) == 1
    answer(capsys, "run h.detector a.png b.png -o boxes.csv")
    np.testing.assert_allclose(read_boxes("boxes.csv")["b.png"][0], (6, 13, 20, 20), atol=1)
    assert answer(capsys, "score h.detector a.png b.png --truth true.csv")["equal_error_recall"] == 1


def test_the_objects_of_a_bad_image_count_as_missed(capsys, tmp_path):
    answer(capsys, "train head.png -o h.detector")
    (tmp_path / "b.png").write_text("no picture")
    scores = answer(capsys, "score h.detector a.png b.png --truth true.csv", status=1)
    assert scores["equal_error_recall"] == 0.5 and list(scores["failures"]) == ["b.png"]


def test_segmenters_are_ranked(capsys):
    rows = answer(capsys, "rank head.png --images a.png b.png --truth true.csv --segmenters slic watershed")
    assert {row["segmenter"] for row in rows} == {"slic", "watershed"}
    assert rows[0]["equal_error_recall"] >= max(0.5, rows[1]["equal_error_recall"])


def test_an_object_that_shows_only_in_a_fourth_channel_is_found(capsys):
    planes = np.stack([np.zeros_like(SCENE)] * 3 + [SCENE])
    for name, part in {"head.tif": planes[:, 6:26, 18:38], "scene.tif": planes}.items():
        tifffile.imwrite(name, part, imagej=True, metadata={"axes": "CYX"})
    answer(capsys, "train head.tif -o h.detector")
    best = answer(capsys, "run h.detector scene.tif")["boxes"][0]
    np.testing.assert_allclose([best["top"], best["left"]], (6, 18), atol=1)
