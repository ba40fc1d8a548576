"""The segmentation common to UIUC's training patches shows a car only where the patches hold cars."""

import numpy as np
import pytest

import segmatch_gui as sm
from segmatch_gui.io import read_image

# Model-labelled on the mean of the 550 patches, as (row, column).
ROWS, COLUMNS = np.indices((40, 100))
DOORS, WINDOWS, SKY, ROAD = np.s_[24:30, 36:64], np.s_[15:18, 45:62], np.s_[:7], np.s_[39, 20:80]
HUBS = ((30, 24), (30, 75))


def common_segmentation(data, kind, count):
    paths = sorted((data / "UIUC-cars" / "TrainImages").glob(f"{kind}-*.pgm"))
    assert len(paths) == count
    sigma = np.sqrt(10_000 / 2)
    return sm.greedy_merge(sm.mean_affinity(sm.image_affinity(read_image(p), sigma, 5) for p in paths)).labels


def main_segment(labels, place):
    """The segment that covers most of a place, and the share of the place that it covers."""
    counts = np.bincount(labels[place].ravel())
    return counts.argmax(), counts.max() / counts.sum()


def shows_a_body(labels):
    """Doors, windows, sky and road are four segments, and the doors' is long, low and clear of the border."""
    segments, shares = zip(*(main_segment(labels, p) for p in (DOORS, WINDOWS, SKY, ROAD)), strict=True)
    rows, columns = np.nonzero(labels == segments[0])
    length, height = np.ptp(columns), np.ptp(rows)
    return len(set(segments)) == 4 and min(shares) > 0.9 and 50 < length < 90 and height < 16


def shows_wheels(labels):
    """Small segments fill a disc around each hub, and are rare elsewhere."""
    small = np.bincount(labels.ravel())[labels] < 50
    discs = [np.hypot(ROWS - row, COLUMNS - column) <= 5 for row, column in HUBS]
    return all(small[disc].mean() > 0.8 for disc in discs) and small[~np.any(discs, axis=0)].mean() < 0.1


@pytest.mark.parametrize(("kind", "count", "is_car"), [("pos", 550, True), ("neg", 500, False)])
def test_body_and_wheels_show_for_cars_and_not_for_backgrounds(data, kind, count, is_car):
    labels = common_segmentation(data, kind, count)
    assert (shows_a_body(labels), shows_wheels(labels)) == (is_car, is_car)
