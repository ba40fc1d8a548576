import json

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from segmatch_gui import describe
from segmatch_gui.cli import main


@pytest.fixture
def folder(tmp_path):
    """Two classes of streaks, each with one grey image among the coloured ones."""
    rng = np.random.default_rng(0)
    for name, blur in {"level": (1, 4, 0), "upright": (4, 1, 0)}.items():
        (tmp_path / name).mkdir()
        for number in range(9):
            streaks = ndimage.gaussian_filter(rng.normal(128, 250, (48, 48, 3)), blur).clip(0, 255)
            image = Image.fromarray(streaks.astype(np.uint8))
            (image if number else image.convert("L")).save(tmp_path / name / f"{number}.png")
    return tmp_path


@pytest.fixture
def classify(folder, capsys):
    def run(*words, status=0):
        assert main(["classify", str(folder), "--json", "--codebook", "2x4", *words]) == status
        return json.loads(capsys.readouterr().out or "null")

    return run


@pytest.fixture
def described(monkeypatch):
    """One entry for each image that is described anew."""
    calls, original = [], describe.image_features
    monkeypatch.setattr(describe, "image_features", lambda *given: calls.append(1) or original(*given))
    return calls


@pytest.mark.parametrize(
    "words", ["", "--descriptor opponent-sift", "--kernel pyramid --classifier svm", "--no-texture --folds 3"]
)
def test_streaks_are_told_apart(classify, words):
    result = classify(*words.split())
    assert result["map"] == 1 and result["train_images"] == 12
    assert result["scored_images"] == (12 if "folds" in words else 6)


def test_swapped_validation_labels_score_badly(folder, classify):
    for number in (1, 4, 7):
        level, upright = (folder / name / f"{number}.png" for name in ("level", "upright"))
        first, second = level.read_bytes(), upright.read_bytes()
        level.write_bytes(second), upright.write_bytes(first)
    assert classify()["map"] == 0.5


def test_fusion_adds_up_the_values(classify):
    pairs, sift, fused = (
        classify(),
        classify("--descriptor", "dense-sift"),
        classify("--fuse-with", "dense-sift"),
    )
    assert sift["values_per_image"] == 4 * 128
    assert fused["values_per_image"] == pairs["values_per_image"] + 4 * 128
    assert fused["descriptor"] == "pairs+dense-sift" and fused["map"] == 1


def test_an_interrupted_run_resumes_and_then_clears_its_cache(classify, described, monkeypatch, job_cache):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(describe, "class_scores", interrupt)
        classify(status=130)
    assert len(described) == 18
    resumed = classify()
    assert len(described) == 18 and not list(job_cache.rglob("*.zip"))
    assert classify() == resumed


def test_kept_descriptors_serve_only_the_same_settings_and_files(folder, classify, described):
    classify("--keep")
    classify("--keep", "--classifier", "svm")
    assert len(described) == 18
    Image.open(folder / "level/2.png").rotate(180).save(folder / "level/2.png")
    classify("--keep")
    assert len(described) == 19
    classify("--keep", "--orientations", "8")
    assert len(described) == 19 + 18


def test_bad_and_flat_images_do_not_stop_the_rest(folder, classify):
    (folder / "level/2.png").write_text("no picture")
    Image.new("RGB", (8, 8)).save(folder / "level/3.png")
    result = classify(status=1)
    assert result["failed"] == [str(folder / "level/2.png")] and result["train_images"] == 11
    assert result["map"] == 1
