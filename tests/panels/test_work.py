import numpy as np
import pytest

from segmatch_gui import io
from segmatch_gui.panels.launch import open_files


@pytest.fixture
def saved(user, dock, viewer, photo, tmp_path):
    """A file that holds an edited run, in the middle of its timeline."""
    viewer.add_image(photo, scale=(2, 2))
    merge = user.open("Merge")
    dock.header.form.set(sigma=20, cue="lab")
    user.wait()
    merge.timeline.seek(merge.timeline.last - 5)
    user.wait()
    user.click("Forbid", wait=False)
    user.wait(lambda: merge.current and merge.current.finished)
    merge.timeline.seek(5000, lit=False)
    user.wait()
    user.click("Keep")
    user.answer(tmp_path / "my work.segmatch")
    user.click("Save work")
    return tmp_path / "my work.segmatch"


def test_reopened_work_is_as_it_was_and_goes_on(user, dock, viewer, saved):
    merge = dock.tab("Merge")
    arrays, run = {layer.name: layer.data.copy() for layer in viewer.layers}, merge.current
    viewer.layers.clear()
    dock.header.form.set(sigma=3, cue="intensity")
    user.open("Segment")
    viewer.open(saved, plugin="segmatch-gui")
    user.wait()
    assert dock.current_tab is merge and (dock.settings.sigma, dock.settings.cue) == (20, "lab")
    np.testing.assert_equal({layer.name: layer.data for layer in viewer.layers}, arrays)
    np.testing.assert_array_equal(merge.current.history.entropies, run.history.entropies)
    assert merge.current is not run and (merge.current.edits, merge.frame.step) == (run.edits, 5000)
    user.click("Step")
    user.click("Undo")
    assert merge.current.edits == ()
    assert len(viewer.layers) == len(arrays)


def test_a_damaged_history_is_refused_and_the_layers_open(user, dock, viewer, saved):
    work = io.load_work(saved)
    history = work.state["tabs"]["Merge"]["current"][0][0]["history"]
    history["pairs"] = history["pairs"] + np.int32(10**6)
    io.save_work(saved, work, overwrite=True)
    viewer.layers.clear()
    open_files(dock, [saved])
    user.wait()
    assert "damaged" in user.status
    assert len(viewer.layers) == 4


@pytest.mark.parametrize("shape", [(40, 50, 3), (5, 40, 50, 3)])
def test_a_hidden_colour_layer_is_dropped_on_a_3d_view(user, viewer, tmp_path, shape):
    colours = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    hidden = colours, {"name": "hidden", "rgb": True, "visible": False}, "image"
    viewer.add_image(np.zeros((5, 40, 50)))
    user.wait()
    user.answer(tmp_path / "a.segmatch")
    user.click("Save work")
    io.save_work(tmp_path / "b.segmatch", io.Work([hidden], io.load_work(tmp_path / "a.segmatch").state))
    viewer.dims.ndisplay = 3
    [layer] = viewer.open(tmp_path / "b.segmatch", plugin="segmatch-gui")
    user.wait()
    assert (layer.visible, viewer.dims.ndisplay) == (False, 3)
    layer.visible = True
    assert viewer.screenshot(flash=False)[..., :3].std() > 20


def test_two_files_of_work_open_together(user, dock, viewer, photo, tmp_path):
    for name in "ab":
        viewer.add_image(photo, name=name)
        user.wait()
        user.answer(tmp_path / f"{name}.segmatch")
        user.click("Save work")
        viewer.layers.clear()
    open_files(dock, sorted(tmp_path.iterdir()))
    user.wait()
    assert not dock.status.is_error, user.status
    assert dock.image.name == "b"
