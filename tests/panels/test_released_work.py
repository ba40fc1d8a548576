"""Work that the window of commit 801d54e saved must always open whole. Never write these fixtures again."""

from pathlib import Path

import numpy as np
import pytest
from skimage import data as samples

from segmatch_gui import io

FIXTURES = Path(__file__).parents[1] / "io" / "fixtures"


@pytest.fixture
def reopen(user, dock, viewer):
    def reopen(name):
        path = FIXTURES / f"{name}.segmatch"
        viewer.open(path, plugin="segmatch-gui")
        user.wait()
        assert not dock.status.is_error, user.status
        for data, attributes, kind in io.load_work(path).layers:
            if kind == "labels" or "segmatch" not in attributes["metadata"]:
                np.testing.assert_array_equal(viewer.layers[attributes["name"]].data, data)
        return dock.current_tab

    return reopen


def summary(run):
    return len(run.history), pytest.approx(run.history.score, abs=1e-12)


def test_an_edited_run_and_the_other_tabs(reopen, user, dock, viewer):
    merge = reopen("tabs")
    np.testing.assert_array_equal(dock.image.data, samples.chelsea()[::25, ::27])
    assert (dock.settings.sigma, dock.settings.radius, dock.settings.cue) == (20, 3, "lab")
    assert (summary(merge.current), merge.frame.step) == ((106, 0.49416101005673685), 100)
    [edit] = merge.current.edits
    assert (edit.step, edit.pair, edit.forced) == (101, ((8, 11), (7, 11)), False)
    user.click("Undo")
    assert (len(merge.current.history), merge.current.edits) == (107, ())

    settings = dock.tab("Segment").segmenter.settings
    assert (settings.method, settings.n_segments) == ("slic", 6)
    assert [layer.name for layer in dock.tab("Compare").layers] == ["halves", "bands"]
    describing = dock.tab("Describe").settings
    assert (describing.value.pair.orientations, describing.labelings.layer.name) == (10, "bands")


def test_a_volume_with_edges_a_range_and_a_start(reopen, dock):
    run = reopen("volume").current
    assert (run.history.shape, summary(run)) == ((4, 6, 8), (76, 0.41342603972136865))
    assert (dock.header.scope, dock.header.edges.layer.name, dock.value_range) == ("3D", "edges", (10, 200))
    assert run.history.segment_count(0) == 96


def test_layers_merged_together(reopen):
    run = reopen("together").current
    assert summary(run) == (62, 0.399423634970445)
    assert [layer.name for layer in run.recipe.layers] == ["cat", "stairs"]


def test_clustered_points(reopen, viewer):
    assert summary(reopen("points").current) == (21, 0.5702033225038227)
    assert viewer.layers["blobs clusters"].features["cluster"].value_counts().tolist() == [8, 8, 8]


def test_a_detector_with_its_exemplar_and_a_wrong_box(reopen):
    tab = reopen("detect")
    assert (tab.detector.parameters.classifier, len(tab.recipe.boxes)) == ("svm", 2)
    expected = [[2, 1, 16, 16, 0.643], [3, 20, 16, 16, -0.625]]
    np.testing.assert_allclose(tab.found.boxes, expected, atol=1e-3)
