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
