"""Files that commit 801d54e wrote must always open whole. Never write these fixtures again."""

from pathlib import Path

import numpy as np
import pytest
from napari.layers import Layer
from skimage import data as samples

from segmatch_gui import io

FIXTURES = Path(__file__).parent / "fixtures"
LABELS = np.arange(12).reshape(3, 4) // 2 + 1
TRIANGLE = np.array([[0, 0], [0, 9], [5, 5]])

# The top, left and score of the two best boxes that each detector found when it was saved.
FOUND = {
    "parts-mean": [(4, 10, 0.50629), (14, -2, 0.17143)],
    "parts-boost": [(4, 10, 0.99933), (18, 7, 0.99912)],
    "parts-svm": [(4, 10, 0.43513), (17, 10, -0.79708)],
    "bayesian-boost": [(4, 10, 0.99917), (22, 12, 0.99906)],
    "smi-mean": [(4, 10, 0.4423), (8, 24, 0.12063)],
    "rand-boost": [(4, 10, 0.99913), (23, 13, 0.99903)],
    "correlation-mean": [(4, 10, 0.67288), (10, -1, 0.5165)],
    "intensity-mi-boost": [(4, 10, 0.99944), (6, 18, 0.99914)],
    "ordinal-mean": [(4, 10, 0.63331), (10, 3, 0.51033)],
    "pca-boost": [(5, 11, 0.99931), (11, -1, 0.33315)],
    "sift-mean": [(4, 11, 0.53182), (16, -2, 0.3019)],
    "shape-context-boost": [(20, 8, 0.99908), (8, 16, 0.99907)],
}


@pytest.mark.parametrize("name", FOUND)
def test_a_released_detector_finds_what_it_found(name):
    detector = io.load_detector(FIXTURES / f"{name}.detector")
    assert [detector.parameters.measure, detector.parameters.classifier] == name.rsplit("-", 1)
    scene = samples.astronaut() if name == "bayesian-boost" else samples.camera()
    boxes = detector.detect(scene[::16, ::16])[:2]
    np.testing.assert_allclose(boxes[:, [0, 1, 4]], FOUND[name], atol=1e-4)
    np.testing.assert_array_equal(boxes[:, 2:4], 10)


def test_released_work_gives_every_type_of_layer():
    layers = [Layer.create(*layer) for layer in io.load_work(FIXTURES / "layers.segmatch").layers]
    grey, pyramid, labels, points, shapes, vectors, surface, tracks = layers
    assert [type(layer).__name__.lower() for layer in layers[2:]] == [layer.name for layer in layers[2:]]

    np.testing.assert_array_equal(grey.data, LABELS / 8)
    np.testing.assert_allclose(grey.data_to_world((1, 0)), (7 + 3**0.5, -2))
    assert (grey.colormap.name, grey.contrast_limits) == ("magma", [0.1, 0.6])
    assert (grey.gamma, grey.opacity, str(grey.units[0])) == (2, 0.4, "micrometer")
    np.testing.assert_equal(list(pyramid.data), [np.full((8, 8, 3), 9), np.full((4, 4, 3), 9)])
    assert pyramid.rgb and not pyramid.visible

    np.testing.assert_array_equal(labels.data, LABELS)
    np.testing.assert_allclose(labels.data_to_world((0, 5)), (4, 9))
    np.testing.assert_array_equal(labels.colormap.map(np.array([1, 2, 5]))[:, :3], np.eye(3))
    assert labels.metadata.items() >= {"path": "a.seg", "worst": np.inf, 3: (1, 2)}.items()

    np.testing.assert_equal((points.data, points.size), (TRIANGLE, [1, 2, 3]))
    assert points.features.to_dict("list") == {"n": [1, 2, 3], "s": ["a", "b", "c"]}
    assert (list(points.text.values), str(points.symbol[0])) == (["a", "b", "c"], "star")
    np.testing.assert_equal((shapes.data, shapes.shape_type), ([TRIANGLE, TRIANGLE[1:]], ["polygon", "line"]))
    assert shapes.edge_color.tolist() == [[1, 0, 0, 1], [0, 0, 1, 1]]
    np.testing.assert_equal((vectors.data, vectors.length), (TRIANGLE[None, :2], 3))
    np.testing.assert_equal(surface.data[:2], (TRIANGLE, [[0, 1, 2]]))
    assert (tracks.data.tolist(), tracks.graph) == ([[1, 0, 2, 2], [1, 1, 3, 3], [2, 2, 4, 4]], {2: [1]})
