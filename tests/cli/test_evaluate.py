import csv
import json
import shutil

import numpy as np
import pytest
import scipy.io
from PIL import Image

import segmatch_gui as sm
from segmatch_gui.cli import main

# Recall and precision at each level, from bench/data/test_1/eval_bdry_thr.txt of the BSDS500 benchmark.
OFFICIAL_BOUNDARIES = [
    (0.602446, 0.848564),
    (0.443306, 0.926853),
    (0.383239, 0.967481),
    (0.380289, 0.985903),
    (0.274038, 0.995841),
]


def save_cell(path, **cells):
    for name, items in cells.items():
        cells[name] = np.empty(len(items), object)
        cells[name][:] = items
    scipy.io.savemat(path, cells)


@pytest.fixture
def dataset(tmp_path):
    """Three striped images with two labelings each, and a perfect result for each first labeling."""
    for folder in ("images/val", "groundTruth/val", "groundTruth/train", "results"):
        (tmp_path / folder).mkdir(parents=True)
    for name, width in zip("abc", (10, 15, 8), strict=True):
        labels = np.tile(np.arange(30, dtype=np.uint8) // width + 1, (20, 1))
        noise = np.random.default_rng(width).integers(0, 9, labels.shape, np.uint8)
        Image.fromarray(labels * 50 + noise).save(tmp_path / f"images/val/{name}.png")
        Image.fromarray(labels).save(tmp_path / f"results/{name}.png")
        people = [{"Segmentation": labels}, {"Segmentation": np.minimum(labels, 2)}]
        save_cell(tmp_path / f"groundTruth/val/{name}.mat", groundTruth=people)
    return tmp_path


@pytest.fixture
def evaluate(capsys):
    def run(*words, status=0):
        assert main(["evaluate", *map(str, words)]) == status
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in words else printed.out, printed.err

    return run


@pytest.mark.parametrize("kind", ["segs", "ucm2"])
def test_official_outputs_are_reproduced(data, evaluate, kind):
    bench = data / "BSDS-bench"
    summary, _ = evaluate(bench, "--results", bench / kind, "--thresholds", 5, "--json")
    ods, ois, curve = summary["ods"], summary["ois"], summary["curve"]

    def optima(name):
        return [ods[name]["setting"], ods[name]["score"], ois[name]]

    ours = {
        "cover": [*optima("covering"), summary["best_covering"]],
        "RI_VOI": optima("rand_index") + optima("variation_of_information"),
        "cover_th": [[point["setting"], point["covering"]] for point in curve],
        "RI_VOI_thr": [[p["setting"], p["rand_index"], p["variation_of_information"]] for p in curve],
        "cover_img": [
            [number, image["covering"]["setting"], image["covering"]["score"], image["reverse_covering"]]
            for number, image in enumerate(summary["images"].values(), 1)
        ],
    }
    for name, values in ours.items():
        np.testing.assert_allclose(values, np.loadtxt(bench / f"expected-{kind}/eval_{name}.txt"), atol=1e-5)
    boundaries = [(point["boundary_recall"], point["boundary_precision"]) for point in curve]
    np.testing.assert_allclose(boundaries, OFFICIAL_BOUNDARIES, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "segment"),
    [
        (["--settings", 0.7], lambda image: sm.segment(image, detail=0.7)),
        (["--method", "slic", "--settings", 4], lambda image: sm.oversegment(image, "slic", 4)),
        (
            ["--method", "merge", "--settings", 4, "--radius", 2],
            lambda image: sm.greedy_merge(sm.image_affinity(image, sigma=4, radius=2)).labels,
        ),
    ],
)
def test_a_method_scores_as_it_does_in_python(dataset, evaluate, options, segment):
    [point] = evaluate(dataset, *options, "--json")[0]["curve"]
    coverings = [
        sm.region_scores(
            segment(sm.read_image(dataset / f"images/val/{name}.png")),
            sm.read_labelings(dataset / f"groundTruth/val/{name}.mat"),
        ).covering
        for name in "abc"
    ]
    assert point["covering"] == pytest.approx(np.mean(coverings))
    assert point["seconds"] > 0


def test_tables_and_curves_are_written_and_never_replaced_unasked(dataset, evaluate):
    table, curves = dataset / "scores.csv", dataset / "curves.PNG"
    words = [dataset, "--method", "watershed", "--settings", 4, 3, 2, "--csv", table, "--curves", curves]
    printed, _ = evaluate(*words, "--per-image")
    assert all(word in printed for word in ("ODS", "OIS", "people", "seconds an image", "Images scored: 3."))
    rows = csv.DictReader(table.read_text().splitlines())
    assert {row["image"]: row["boundary F at"] for row in rows} == {"a": "3", "b": "2", "c": "4"}
    assert Image.open(curves).format == "PNG"
    assert "--overwrite" in evaluate(*words, status=1)[1]
    assert "Images scored: 2." in evaluate(*words, "--overwrite", "--every", 2)[0]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "b.mat: There is no result of this name"),
        (lambda path: path.write_bytes(b"broken"), "b.png: "),
        (lambda path: Image.open(path).rotate(90, expand=True).save(path), "(30, 20) and (20, 30)"),
        (lambda path: shutil.copy(path, path.with_suffix(".tif")), "b.tif has the same name"),
        (
            lambda path: (save_cell(path.with_suffix(".mat"), segs=[np.ones((20, 30))] * 2), path.unlink()),
            "b.mat: Its 2 levels are not the 1",
        ),
        (
            lambda path: (
                scipy.io.savemat(path.with_suffix(".mat"), {"ucm2": np.ones((20, 30))}),
                path.unlink(),
            ),
            "b.mat: ucm2 has 2H + 1 rows",
        ),
        (
            lambda path: (
                scipy.io.savemat(path.with_suffix(".mat"), {"ucm2": np.eye(41, 61) * 255}),
                path.unlink(),
            ),
            "b.mat: ucm2 runs from 0 to 1; got 0 to 255",
        ),
    ],
)
def test_a_bad_result_is_named_and_the_rest_are_scored(dataset, evaluate, spoil, cause):
    spoil(dataset / "results/b.png")
    summary, errors = evaluate(dataset, "--results", dataset / "results", "--json", status=1)
    [skipped] = summary["skipped"].values()
    assert cause in skipped
    assert cause in errors
    assert list(summary["images"]) == ["a", "c"]


def test_names_match_in_any_case_and_a_stray_result_is_named(dataset, evaluate):
    (dataset / "groundTruth").rename(dataset / "GROUNDTRUTH")
    (dataset / "results/a.png").rename(dataset / "results/A.PNG")
    shutil.copy(dataset / "results/b.png", dataset / "results/stray.png")
    summary, errors = evaluate(dataset, "--results", dataset / "results", "--json", status=1)
    assert summary["scored"] == 3
    assert "stray.png: There is no reference" in errors


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--split", "test"], "no folder test in it. Its folders are: train, val"),
        (["--results", "nowhere"], "nowhere: There is no such folder"),
        (["--method", "slic", "--settings", 2.5], "n_segments = 2.5"),
        (["--method", "merge", "--settings", 0], "sigma = 0"),
        (["--settings", 2], "detail"),
        (["--method", "slic", "--radius", 2], "--radius applies only to --method merge"),
        (["--results", ".", "--settings", 1], "--settings applies to a method"),
        (["--results", ".", "--thresholds", 0], "--thresholds runs from 1"),
        (["--every", 0], "--every is at least 1"),
        (["--curves", "curves.txt"], "must end in"),
    ],
)
def test_bad_options_name_their_cause(dataset, evaluate, options, cause):
    assert cause in evaluate(dataset, *options, status=1)[1]
