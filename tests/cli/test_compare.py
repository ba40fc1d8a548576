import csv
import json
from dataclasses import asdict

import numpy as np
import pytest
import skimage.data

import segmatch_gui as sm
from segmatch_gui import io
from segmatch_gui.cli import main

PHOTO = skimage.data.chelsea()[100:124, 100:130]
ROWS, COLUMNS = np.indices(PHOTO.shape[:2])
PEOPLE = [ROWS // 8 + 1, (ROWS + COLUMNS) // 20 + 1]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    io.write_image("photo.png", PHOTO)
    io.write_labels("people.mat", PEOPLE)
    io.write_labels("=columns.seg", COLUMNS // 7)


def compare(capsys, *words, status=0):
    assert main(["compare", *words, "--json"]) == status
    return {(pair.pop("a"), pair.pop("b")): pair for pair in json.loads(capsys.readouterr().out)["pairs"]}


def test_every_pair_has_the_library_s_scores(capsys):
    pairs = compare(capsys, "photo.png", "people.mat", "--sigma", "20", "--radius", "3", "--variance")
    assert list(pairs) == [
        ("photo.png", "people.mat#1"),
        ("photo.png", "people.mat#2"),
        ("people.mat#1", "people.mat#2"),
    ]
    assert pairs["people.mat#1", "people.mat#2"]["smi"] == pytest.approx(asdict(sm.smi(*PEOPLE)))
    f, g = sm.image_affinity(PHOTO, 20, 3), sm.label_affinity(PEOPLE[1], 3)
    mixed = pairs["photo.png", "people.mat#2"]
    assert "smi" not in mixed
    assert mixed["bayesian"]["score"] == pytest.approx(sm.bayesian_similarity(f, g, variance=True).score)
    assert mixed["rand"] == pytest.approx(sm.probabilistic_rand(f, g))


@pytest.mark.parametrize(
    "words", [["=columns.seg", "--against", "people.mat"], ["=columns.seg", "people.mat"]]
)
def test_entropies_belong_to_their_sides(capsys, words):
    scores = compare(capsys, *words, "--measure", "smi")["=columns.seg", "people.mat#2"]
    assert scores == {"smi": pytest.approx(asdict(sm.smi(COLUMNS // 7, PEOPLE[1])))}


def test_a_file_against_itself(capsys):
    assert (
        compare(capsys, "=columns.seg", "=columns.seg")["=columns.seg", "=columns.seg"]["smi"]["score"] == 1
    )


def test_a_label_is_ignored(capsys):
    [scores] = compare(capsys, "people.mat", "--ignore", "2").values()
    assert scores["smi"]["score"] == pytest.approx(sm.smi(*PEOPLE, ignore=2).score)


def test_the_matrix_of_a_folder_spans_several_tasks(tmp_path):
    labelings = [(ROWS + shift * COLUMNS // 9) // 6 for shift in range(20)]
    for number, labels in enumerate(labelings):
        io.write_labels(f"many/{number}.png", labels)
    assert main(["compare", "=columns.seg", "many", "--measure", "smi", "-o", "matrix.csv"]) == 0
    header, *rows = csv.reader((tmp_path / "matrix.csv").read_text().splitlines())
    assert header[:2] == ["smi", "'=columns.seg"] and [row[0] for row in rows] == header[1:]
    expected = [[sm.smi(a, b).score for b in labelings] for a in labelings]
    np.testing.assert_allclose(np.array([row[2:] for row in rows[1:]], float), expected, atol=1e-12)


def test_bad_and_misshapen_files_do_not_lose_the_rest(capsys, tmp_path):
    (tmp_path / "bad.seg").write_text("width 3")
    io.write_labels("small.tif", ROWS[:5])
    np.save("nan.npy", np.where(ROWS, 0.5, np.nan))
    assert len(compare(capsys, "bad.seg", "small.tif", "nan.npy", "people.mat", status=1)) == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["photo.png"], "at least two"),
        (["photo.png", "gone.png"], "gone.png: No such file"),
        (["photo.png", "small.tif"], "shape (24, 30) and small.tif has shape (5, 30)"),
        (["photo.png", "people.mat", "--measure", "smi"], "photo.png looks like an image"),
        (["photo.png", "people.mat", "--sigma", "0"], "sigma"),
        (["photo.png", "nan.npy"], "NaN"),
        (["people.mat", "-o", "photo.png"], "--overwrite"),
    ],
)
def test_bad_input_is_named(capsys, words, cause):
    io.write_labels("small.tif", ROWS[:5])
    np.save("nan.npy", np.where(ROWS, 0.5, np.nan))
    assert main(["compare", *words]) == 1
    assert cause in capsys.readouterr().err
