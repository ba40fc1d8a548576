import numpy as np
import pytest
from qtpy.QtCore import QPoint, Qt
from skimage import data

import segmatch_gui as sm
from segmatch_gui.panels.merge.scale import Scale


def test_run_draws_ever_coarser_states_and_ends_at_the_result(
    user, merge, played, viewer, photo, same_segments
):
    viewer.add_image(photo)
    counts = []
    merge.results.changed.connect(
        lambda layer: layer.data.ndim == 2 and counts.append(len(np.unique(layer.data)))
    )
    user.wait()
    assert len(viewer.layers) == 1
    user.click("Run", wait=False)
    played()
    history = sm.greedy_merge(sm.image_affinity(photo))
    assert same_segments(merge.view.layer.data, history.labels)
    assert len(counts) > 1 and counts == sorted(counts, reverse=True)
    assert merge.inspector.summary.text() == f"{history.segment_count():,} segments, S = {history.score:.4f}"
    assert merge.timeline.plot.score_curve.getData()[1][-1] == 1


def test_sliders_preview_coarsely_and_the_newest_wins(user, merge, played, dock, viewer, same_segments):
    image = data.chelsea()[:200, :200]
    viewer.add_image(image)
    user.wait()
    for position in (60, 90, 120):
        dock.header.form.sliders["sigma"].setValue(position)
        user.wait(lambda: merge.view.shown)
    played()
    assert same_segments(merge.view.layer.data, sm.greedy_merge(sm.image_affinity(image, 15.8)).labels)
    assert len(viewer.layers) == 3


def test_reset_step_pause_and_stop(user, merged, played, photo):
    user.click("Reset")
    assert len(np.unique(merged.view.layer.data)) == photo[..., 0].size
    user.click("Step")
    user.click("Step")
    assert len(np.unique(merged.view.layer.data)) == photo[..., 0].size - 2
    merged.timeline.speed.setValue(0.05)
    for button in ("Pause", "Stop"):
        before = merged.timeline.step
        user.click("Run", wait=False)
        user.wait(lambda before=before: merged.timeline.step > before)
        user.click(button)
        assert merged.timeline.direction == 0
        assert before < merged.frame.step == merged.timeline.step < merged.timeline.last


def test_a_stopped_run_goes_on_to_the_same_end(user, merge, played, viewer, photo):
    viewer.add_image(photo)
    user.wait()
    user.click("Run", wait=False)
    user.click("Stop")
    user.click("Run", wait=False)
    played()
    assert merge.frame.step == len(sm.greedy_merge(sm.image_affinity(photo)))


def test_the_timeline_by_mouse_and_keyboard(user, merged, played, qtbot, same_segments):
    timeline, history = merged.timeline, merged.current.history
    middle = QPoint(round(timeline.head.x_of(0.5)), 40)
    qtbot.mouseClick(timeline.head, Qt.MouseButton.LeftButton, pos=middle)
    step = timeline.step
    assert timeline.scale.place(step) == pytest.approx(0.5, abs=0.01)
    for key, expected in ((Qt.Key.Key_Right, step + 1), (Qt.Key.Key_Left, step), (Qt.Key.Key_Home, 0)):
        qtbot.keyClick(timeline.head, key)
        user.wait()
        assert same_segments(merged.view.layer.data, history.labels_at(expected))
    qtbot.keyClick(timeline.head, Qt.Key.Key_End)
    user.click(timeline.back_button, wait=False)
    played()
    assert merged.frame.step == 0


@pytest.mark.parametrize("total", [0, 1, 7, 150_000])
def test_the_scale_reaches_every_step(total):
    scale, steps = Scale(total), np.arange(total + 1)
    np.testing.assert_array_equal(scale.step(scale.place(steps)), steps)


def test_annealing_from_an_oversegmentation(user, merge, played, viewer, photo, same_segments):
    viewer.add_image(photo)
    segment = user.open("Segment")
    segment.methods.setCurrentText("Watershed")
    user.wait()
    user.click("Merge from these segments", wait=False)
    merge.options.merging.set(stages=3, first_sigma=2.5)
    played()
    expected = sm.anneal([sm.image_affinity(photo, s) for s in (2.5, 5, 10)], sm.oversegment(photo)).labels
    assert same_segments(merge.view.layer.data, expected)
    assert same_segments(user.run_copied(merge.copy_button)["labels"], expected)
    assert [mark.label.format for mark in merge.timeline.plot.marks] == ["σ 2.5", "σ 5", "σ 10"]


@pytest.mark.parametrize("victim", ["photo", "photo merged", "photo overlay"])
def test_deleting_a_layer_in_mid_run_stops_it(user, merged, viewer, victim):
    merged.timeline.speed.setValue(0.01)
    user.click("Run", wait=False)
    viewer.layers.remove(victim)
    user.wait()
    assert merged.timeline.direction == 0
    assert len(viewer.layers) == 2


def test_another_image_gets_no_result_until_asked(user, merged, viewer, photo):
    viewer.add_image(photo[:50], name="other")
    user.wait()
    assert merged.current is None and len(viewer.layers) == 4


def test_maps(user, merged, viewer, photo):
    merged.options_fold.set_open()
    user.click("Expected segment size")
    expected = sm.image_affinity(photo, 20).expected_size()
    np.testing.assert_allclose(viewer.layers["photo expected size"].data, expected, rtol=1e-5)
    user.click("Boundary lifetimes")
    survivors, labels = viewer.layers["photo boundary lifetimes"].data == 1, merged.view.layer.data
    boundaries = (labels[:-1, :-1] != labels[1:, :-1]) | (labels[:-1, :-1] != labels[:-1, 1:])
    np.testing.assert_array_equal(survivors[:-1, :-1], boundaries)


def test_a_sweep_cell_is_adopted(user, merged, played, dock, photo):
    merged.sweep_fold.set_open()
    user.click("Sweep")
    assert len(merged.sweep.cells) == 12 and user.fits()
    cell = merged.sweep.cells[0, 2]
    user.click(cell)
    played()
    assert (dock.settings.sigma, dock.settings.radius) == (40, 2.5)
    assert cell.text().startswith(f"{merged.current.history.score:.3f}")


@pytest.mark.parametrize("scope", ["Each slice", "3D", "As channels"])
def test_stacks(user, merge, played, dock, viewer, photo, scope, same_segments):
    stack = np.moveaxis(photo[:30, :40], -1, 0)
    viewer.add_image(stack, rgb=False, scale=(2, 1, 1))
    dock.header.scopes.setCurrentText(scope)
    user.wait()
    user.click("Run", wait=False)
    played()
    found = merge.view.layer.data
    if scope == "Each slice":
        assert all(map(same_segments, found, (sm.greedy_merge(sm.image_affinity(s)).labels for s in stack)))
        return
    volume = sm.image_affinity(stack, spacing=(2, 1, 1))
    affinity = volume if scope == "3D" else sm.image_affinity(photo[:30, :40], channels=True)
    assert same_segments(found, sm.greedy_merge(affinity).labels)
    assert same_segments(found, user.run_copied(merge.copy_button)["labels"])
