import csv
from pathlib import Path

import numpy as np

from segmatch_gui import io


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    rows = [["=1+1", -1.5], [Path("@cat.png"), np.int64(-2)], [" +é,\n", np.float64(0.25)], ["plain", None]]
    io.write_csv(tmp_path / "a.csv", ["-name", "score"], rows)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        found = list(csv.reader(file))
    assert found == [
        ["'-name", "score"],
        ["'=1+1", "-1.5"],
        ["'@cat.png", "-2"],
        ["' +é,\n", "0.25"],
        ["plain", ""],
    ]


def test_a_marked_name_reads_back_as_it_was(tmp_path):
    names = ["=a.png", "'b.png", "#1.png"]
    io.write_csv(
        tmp_path / "a.csv",
        ["image", "top", "left", "height", "width"],
        [[name, 1, 2, 3, 4] for name in names],
    )
    assert list(io.read_boxes(tmp_path / "a.csv")) == names
