import json
import shlex
from pathlib import Path

import numpy as np
import pytest
import skimage.data
import tifffile

import segmatch_gui as sm
from segmatch_gui import io
from segmatch_gui.affinity.parameters import AffinityParameters
from segmatch_gui.cli import main
from segmatch_gui.merge.parameters import MergeParameters

POINTS = Path(__file__).parents[2] / "sample_data" / "points.csv"
PHOTO, OTHER = skimage.data.chelsea()[90:138, 140:200], skimage.data.coffee()[90:138, 140:200]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    io.write_image("in/my cat.png", PHOTO)
    io.write_image("in/coffee.TIF", OTHER)


def labels_from(*words):
    assert main(["segment", *words, "-o", "out.tif"]) == 0
    return io.read_labelings("out.tif")[0]


def merged(sigmas, init=None, **settings):
    return sm.anneal([sm.image_affinity(PHOTO, sigma, **settings) for sigma in sigmas], init).labels


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", lambda: sm.segment(PHOTO)),
        ("--detail 0.9", lambda: sm.segment(PHOTO, 0.9)),
        ("--method merge", lambda: merged([10])),
        ("--sigma 20 --radius 2 --value-range 0 99", lambda: merged([20], radius=2, value_range=(0, 99))),
        ("--n-segments 20", lambda: sm.oversegment(PHOTO, "watershed", 20)),
        ("--method slic --n-segments 20", lambda: sm.oversegment(PHOTO, "slic", 20)),
    ],
)
def test_each_method_gives_the_library_s_labels(options, expected):
    np.testing.assert_array_equal(labels_from("in/my cat.png", *options.split()), expected())


def test_a_copied_command_anneals_from_a_labeling():
    start = sm.oversegment(PHOTO, n_segments=100)
    io.write_labels("start.png", start)
    settings = AffinityParameters(sigma=32, cue="lab"), MergeParameters(stages=3)
    words = shlex.split(io.command_line("segment", "in/my cat.png", *settings, init="start.png"))
    np.testing.assert_array_equal(labels_from(*words[2:]), merged([2, 8, 32], start, cue="lab"))


def test_a_common_segmentation_merges_the_mean_affinity():
    mean = sm.mean_affinity(sm.image_affinity(image, 30) for image in (OTHER, PHOTO))
    np.testing.assert_array_equal(
        labels_from("in", "--common", "--sigma", "30"), sm.greedy_merge(mean).labels
    )


def test_points_are_clustered():
    assert main(["segment", str(POINTS), "-o", "clusters.csv"]) == 0
    np.testing.assert_array_equal(io.read_points("clusters.csv"), io.read_points(POINTS))
    clusters = np.loadtxt("clusters.csv", delimiter=",", skiprows=1)[:, -1]
    assert sm.smi(clusters, np.repeat([1, 2, 3], 60)).score == pytest.approx(1)


def test_a_folder_goes_on_past_a_bad_file_and_then_redoes_only_that(capsys):
    command = ["segment", "in", "-o", "out", "--format", "seg", "--n-segments", "9", "--json"]
    Path("in/bad.png").write_text("no picture")
    assert main(command) == 1
    report = json.loads(capsys.readouterr().out)
    assert [result["segments"] for result in report["results"]] == [9, 9]
    assert "bad.png" in report["failures"][0]

    io.write_image("in/bad.png", PHOTO, overwrite=True)
    assert main(command) == 0
    assert "Resuming: 2 of 3" in capsys.readouterr().err
    assert Path("out/bad.seg").read_bytes() == Path("out/my cat.seg").read_bytes()
    assert main(command) == 1
    assert "--overwrite" in capsys.readouterr().err


def test_a_resumed_job_does_not_claim_what_another_has_written_since(capsys):
    command = ["segment", "in", "-o", "out", "--json", "--n-segments"]
    Path("in/bad.png").write_text("no picture")
    assert main([*command, "9"]) == 1
    io.write_image("in/bad.png", PHOTO, overwrite=True)
    assert main(["segment", "in/coffee.TIF", "-o", "out", "--n-segments", "4", "--overwrite"]) == 0
    capsys.readouterr()
    assert main([*command, "9"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert [Path(result["output"]).stem for result in report["results"]] == ["bad", "my cat"]
    assert "--overwrite" in report["failures"][0] and io.read_labelings("out/coffee.tif")[0].max() == 4
    assert main([*command, "9", "--overwrite"]) == 0
    assert io.read_labelings("out/coffee.tif")[0].max() == 9


def test_a_last_slash_makes_any_name_a_folder():
    assert main(["segment", "in/coffee.TIF", "-o", "my.results/", "--n-segments", "4"]) == 0
    assert Path("my.results/coffee.tif").is_file()


@pytest.mark.parametrize("count", [4, 5])
def test_every_channel_of_a_microscopes_tiff_counts(count):
    planes = np.zeros((count, 40, 50), np.uint16)
    planes[-1, :, 20:] = 900
    tifffile.imwrite("cells.tif", planes, imagej=True, metadata={"axes": "CYX"})
    for options in (["--n-segments", "2"], ["--sigma", "10"]):
        assert main(["segment", "cells.tif", "-o", "out.tif", "--overwrite", *options]) == 0
        [labels] = io.read_labelings("out.tif")
        assert not set(labels[:, :19].flat) & set(labels[:, 21:].flat)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("in -o out.tif", "need an output folder"),
        ("in/coffee.TIF -o out.jpg", "must end in"),
        ("in/coffee.TIF -o in/coffee.TIF --overwrite", "is an input"),
        ("in/coffee.TIF -o coffee.png", "--overwrite"),
        ("in/coffee.TIF coffee.png -o out", "would both be written"),
        ("in -o out --method slic --sigma 3", "'slic' has no use for --sigma"),
        ("in/coffee.TIF -o coffee.png/out.tif", "coffee.png is not a folder"),
        ("in/coffee.TIF -o out.tif --value-range 9 1", "value range"),
        ("in -o out --value-range 9 1", "value range"),
        ("in -o out --init none.tif", "none.tif: No such file"),
        ("points.csv -o out.csv --cue lab", "no use for --cue"),
        ("stack.tif -o out.tif", "only --method merge"),
        ("in -o out --detail 2", "detail"),
        ("in coffee.png -o out.tif --common", "(48, 60) and (5, 60)"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(capsys, tmp_path, options, cause):
    io.write_image("coffee.png", OTHER[:5])
    tifffile.imwrite("stack.tif", np.zeros((5, 9, 9), np.uint8))
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert main(["segment", *options.split()]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before
