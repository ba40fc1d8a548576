import numpy as np
from napari.utils.colormaps import CyclicLabelColormap
from scipy import ndimage

from segmatch_gui import oversegment
from segmatch_gui.panels import drawing


def test_mean_colours_are_the_means(photo):
    labels = oversegment(photo, n_segments=40)
    means = np.stack([ndimage.mean(photo[..., c], labels, labels) for c in range(3)], axis=-1)
    assert np.abs(drawing.mean_colours(labels, photo)[..., :3] - means).max() <= 0.5 + 1e-9


def test_lines_stand_out_on_black_and_on_white():
    ground = np.uint8([[[0, 0, 0], [255, 255, 255]]])
    lines = drawing.flatten(drawing.lines_over(ground, np.ones((1, 2), bool)), ground)
    assert (np.abs(lines.mean(axis=-1) - ground.mean(axis=-1)) > 120).all()


def test_neighbours_differ_in_napari_and_the_largest_keeps_its_colour(photo):
    labels, before = oversegment(photo, n_segments=300) * 37, drawing.first_hues()
    hues = drawing.separated(before, labels)
    colours = CyclicLabelColormap(colors=np.vstack([np.zeros(4), drawing.palette(hues)])).map(labels)
    for axis in (0, 1):
        differ = np.diff(colours, axis=axis).any(axis=-1)
        np.testing.assert_array_equal(differ, np.diff(labels, axis=axis) != 0)
    largest = drawing.entries_of(np.bincount(labels.ravel()).argmax())
    assert hues[largest] == before[largest]
