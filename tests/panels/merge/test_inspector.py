import numpy as np
import pytest
from qtpy.QtCore import QPointF, Qt
from scipy import ndimage

import segmatch_gui as sm
from segmatch_gui.panels.drawing import MAGENTA


def fresh(photo, labels):
    return sm.bayesian_similarity(sm.image_affinity(photo, 20), sm.label_affinity(labels))


def shown_changes(tab):
    words = tab.inspector.numbers.text().split()
    return [float(words[index]) for index in (2, 5, 7)]


def changes_between(before, after):
    return [getattr(after, name) - getattr(before, name) for name in ("entropy_b", "joint_entropy", "score")]


def lit_sides(tab):
    ids, kept, absorbed = tab.frame.lit
    return ids.whole() == kept, ids.whole() == absorbed


def click_boundary(user, tab, survives):
    """Click a boundary between two sizeable segments, and give the pixels on its left and right."""
    ids, final = tab.frame.ids.whole(), tab.current.history.labels
    is_large = np.bincount(ids.ravel())[ids] > 30
    wanted = (np.diff(ids) != 0) & ((np.diff(final) != 0) == survives) & is_large[:, 1:] & is_large[:, :-1]
    row, column = np.argwhere(wanted[10:])[0] + (10, 0)
    user.click_canvas(row, column + 0.5)
    return (row, column), (row, column + 1)


def test_a_step_lights_its_two_segments_and_its_numbers_are_true(user, merged, viewer, photo):
    history = merged.current.history
    step = int(history.sizes[:, 1].argmax()) + 1
    merged.timeline.steps.setValue(step)
    user.wait()
    before, after = history.labels_at(step - 1), history.labels_at(step)
    kept, absorbed = lit_sides(merged)
    assert len(np.unique(after[kept | absorbed])) == 1 and len(np.unique(before[kept | absorbed])) == 2
    assert f"{kept.sum():,} and {absorbed.sum():,} pixels" in merged.inspector.sentence.text()
    assert (
        np.abs(viewer.layers["photo overlay"].data[::4, ::4][absorbed][:, :3] - np.array(MAGENTA)).max() < 55
    )
    expected = changes_between(fresh(photo, before), fresh(photo, after))
    assert shown_changes(merged) == pytest.approx(expected, rel=0.01, abs=1e-6)


def test_a_surviving_boundary_tells_its_cost_and_can_be_forced(user, merged, played, photo, same_segments):
    labels = merged.view.layer.data.copy()
    left, right = click_boundary(user, merged, survives=True)
    assert "survives" in merged.inspector.sentence.text()
    joined = np.where(labels == labels[left], labels[right], labels)
    expected = changes_between(fresh(photo, labels), fresh(photo, joined))
    assert shown_changes(merged) == pytest.approx(expected, rel=0.01, abs=1e-6)
    user.click("Force", wait=False)
    played()
    assert merged.view.layer.data[left] == merged.view.layer.data[right]
    assert same_segments(user.run_copied(merged.copy_button)["labels"], merged.view.layer.data)
    user.click("Undo")
    np.testing.assert_array_equal(merged.view.layer.data, labels)


def test_a_vanishing_boundary_tells_when_and_can_be_forbidden(user, merged, played, dock, same_segments):
    history = merged.current.history
    merged.timeline.seek(len(history) - 300)
    user.wait()
    left, right = click_boundary(user, merged, survives=False)
    user.click("Go there")
    before, after = (history.labels_at(merged.timeline.step + back) for back in (-1, 0))
    assert before[left] != before[right] and after[left] == after[right]
    user.click("Forbid", wait=False)
    played()
    ((first, second),) = merged.current.edits[0].apart
    edited = merged.view.layer.data.copy()
    assert edited[first] != edited[second]
    assert same_segments(user.run_copied(merged.copy_button)["labels"], edited)

    dock.header.form.set(sigma=5)
    played()
    user.click("Undo")
    assert dock.settings.sigma == 20
    np.testing.assert_array_equal(merged.view.layer.data, edited)


def test_a_segment_shows_its_tree_and_any_step_can_be_reached(user, merged, qtbot):
    ids = merged.frame.ids.whole()
    inside = ids == np.bincount(ids.ravel()).argmax()
    user.click_canvas(
        *np.unravel_index(ndimage.distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1].argmax(), ids.shape)
    )
    view = merged.inspector.tree
    assert view.isVisible() and len(view.tree.steps) == inside.sum() - 1
    node = view.nodes.points()[0]
    place = view.plot.mapFromScene(view.plot.getViewBox().mapViewToScene(QPointF(node.pos())))
    qtbot.mouseClick(view.plot.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.wait()
    assert merged.frame.step == node.data()
    user.click("Earlier")
    assert merged.frame.step == view.tree.steps[view.tree.steps < node.data()].max()
    assert inside[np.logical_or(*lit_sides(merged))].all()


@pytest.mark.parametrize("by_button", [True, False])
def test_painting_then_going_on(user, merged, played, viewer, photo, by_button, same_segments):
    before = merged.view.layer.data.copy()
    if by_button:
        user.click("Paint")
    else:
        user.select(merged.view.layer)
    painted = viewer.layers.selection.active
    painted.paint((30, 40), 99_999)
    strokes = painted.data.copy()
    user.wait()
    user.click("Go on", wait=False)
    played()
    assert same_segments(
        merged.view.layer.data, sm.greedy_merge(sm.image_affinity(photo, 20), strokes).labels
    )
    user.click("Undo")
    np.testing.assert_array_equal(merged.view.layer.data, before)
    np.testing.assert_array_equal(painted.data, strokes)
