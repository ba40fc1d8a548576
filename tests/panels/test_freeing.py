"""What has been closed or deleted is freed."""

import gc
import weakref

import numpy as np
import pytest

from segmatch_gui.panels.dock import TABS, Dock


def survivors(user, watched):
    for _ in range(3):  # Qt deletes later, and one round's deletions free the next one's
        user.qtbot.wait(20)
        gc.collect()
    return [name for name, reference in watched.items() if reference() is not None]


def work_in(user, title):
    tab = user.open(title)
    if title == "Segment":
        user.click("Segment")
    elif title == "Merge":
        user.dock.header.form.set(sigma=25)
        user.wait()
        user.click_canvas(20, 20)
    elif title == "Compare":
        user.click("Select all")
        for view in (tab.matrix, tab.people, tab.pair):
            tab.views.setCurrentWidget(view)
            user.wait()
        user.click("Agreement map")
    elif title == "Learn":
        tab.slides.open(0)
    user.hover(10, 10)


def add_layers(viewer, photo):
    viewer.add_image(photo.copy(), name="photo")
    for name, channel in zip("abc", np.moveaxis(photo, -1, 0), strict=True):
        viewer.add_labels(channel // 60 + 1, name=name)
    viewer.layers.selection.active = viewer.layers["photo"]
    viewer.reset_view()


def test_a_closed_dock_is_freed_with_its_tabs(user, viewer, photo):
    add_layers(viewer, photo)
    first, user.dock = user.dock, Dock(viewer, warm=False)
    viewer.window.remove_dock_widget(first)
    viewer.window.add_dock_widget(user.dock, name="SegMatch", add_vertical_stretch=False).show()
    for title in TABS:
        work_in(user, title)
    watched = {title: weakref.ref(tab) for title, tab in user.dock.built_tabs.items()}
    watched |= {name: weakref.ref(getattr(user.dock, name)) for name in ("jobs", "results", "header")}
    watched["dock"] = weakref.ref(user.dock)
    viewer.window.remove_dock_widget(user.dock)
    user.wait()
    user.dock = first
    assert survivors(user, watched) == []


@pytest.mark.parametrize("title", [title for title in TABS if title != "Learn"])
@pytest.mark.parametrize("elsewhere", [False, True], ids=["in front", "behind"])
def test_an_open_dock_lets_go_of_deleted_layers(user, viewer, photo, title, elsewhere):
    add_layers(viewer, photo)
    work_in(user, title)
    if elsewhere:
        user.open("Learn")
    watched = {layer.name: weakref.ref(layer) for layer in viewer.layers}
    viewer.layers.clear()
    user.wait()
    assert survivors(user, watched) == []


def test_a_deleted_edge_layer_or_labeling_is_freed_while_the_rest_stay(user, dock, viewer, photo):
    edges = viewer.add_image(photo[..., 0].copy(), name="edges")
    add_layers(viewer, photo)
    dock.header.edges.layer = edges
    del edges
    work_in(user, "Compare")
    user.open("Learn")
    watched = {name: weakref.ref(viewer.layers[name]) for name in ("edges", "b")}
    for name in watched:
        viewer.layers.remove(name)
    user.wait()
    assert survivors(user, watched) == []
