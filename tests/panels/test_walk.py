"""A seeded random walk through the window. SEGMATCH_WALK sets its length, SEGMATCH_WALK_SEED its seed."""

import ctypes
import gc
import os
import platform
import random
import threading
import weakref
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
from napari.layers import Labels
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QApplication, QCheckBox, QComboBox, QPushButton, QSlider, QTabWidget

from segmatch_gui.affinity import Affinity
from segmatch_gui.common.threads import HELPER_NAME
from segmatch_gui.panels.dock import Dock
from segmatch_gui.panels.jobs import Jobs, Request
from segmatch_gui.panels.launch import open_files
from segmatch_gui.panels.picture import Picture
from segmatch_gui.panels.pixels import Pixels
from segmatch_gui.panels.selection import select_only
from segmatch_gui.panels.tab import Tab
from segmatch_gui.panels.widgets import MenuButton

ACTIONS = int(os.environ.get("SEGMATCH_WALK", 80))
MOST_LAYERS = 9
ROUND = 250  # actions, after which the layers are deleted, the dock is closed, and what is left is counted
SETTLING_ROUNDS = 8  # by then the modules and kernels have loaded
MOST_GROWTH = 25e6  # allocated bytes after that
MOST_KEPT_LAYERS = 4  # napari holds on to the last few
HOLDERS = (Dock, Tab, Jobs, Request, Picture, Pixels, Affinity)


class Walker:
    """Does what an impatient user might, without waiting for results."""

    def __init__(self, user, photo, file):
        self.file = file
        self.user, self.viewer, self.photo = user, user.viewer, photo[:40, :56]
        self.random = random.Random(int(os.environ.get("SEGMATCH_WALK_SEED", 0)))
        self.layers_seen = weakref.WeakSet()
        weights = {
            self.press: 8,
            self.slide: 3,
            self.pick: 3,
            self.switch_tab: 3,
            self.point: 2,
            self.select: 2,
            self.look: 2,
        }
        weights |= dict.fromkeys((self.add, self.delete, self.paint, self.scrub, self.linger, self.menu), 1.5)
        weights |= dict.fromkeys((self.rename, self.reorder, self.cancel, self.change_view), 0.7)
        self._weights = weights | {self.reopen: 0.3, self.save_and_open: 0.15}

    def act(self):
        (action,) = self.random.choices(list(self._weights), list(self._weights.values()))
        if not self.viewer.layers or len(self.viewer.layers) > MOST_LAYERS:
            action = self.delete if self.viewer.layers else self.add
        with suppress(Nothing):
            action()
        QApplication.processEvents()
        self.layers_seen.update(self.viewer.layers)

    def any(self, things):
        things = list(things)
        if not things:
            raise Nothing
        return self.random.choice(things)

    def control(self, *kinds):
        found = (widget for kind in kinds for widget in self.user.dock.findChildren(kind))
        return self.any(w for w in found if w.isVisible() and w.isEnabled())

    def press(self):
        button = self.control(QPushButton, QCheckBox)
        if not (isinstance(button, QPushButton) and button.menu()):
            button.click()

    def menu(self):
        self.any(self.control(MenuButton).entries.values()).trigger()

    def slide(self):
        slider = self.control(QSlider)
        slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def pick(self):
        box = self.control(QComboBox)
        box.setCurrentIndex(self.any(range(box.count())))

    def switch_tab(self):
        tabs = self.control(QTabWidget)
        tabs.setCurrentIndex(self.any([*range(tabs.count()), 1, 1, 2]) % tabs.count())

    def point(self):
        canvas, place = self.user.point_at((self.random.uniform(-5, 45), self.random.uniform(-5, 60)))
        self.user.qtbot.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=place)

    def look(self):
        camera = self.viewer.scene.camera
        camera.center = self.random.uniform(-5, 45), self.random.uniform(-5, 60)
        camera.zoom = 2 ** self.random.uniform(-2, 7)

    def scrub(self):
        timeline = self.user.dock.open_tab("Merge").timeline
        timeline.seek(timeline.scale.step(self.random.random()))

    def select(self):
        count = self.random.randint(1, min(4, len(self.viewer.layers)))
        select_only(self.viewer, self.random.sample(list(self.viewer.layers), count))

    def add(self):
        photo, viewer = self.photo, self.viewer
        makers = [
            lambda: viewer.add_image(photo),
            lambda: viewer.add_image(photo[..., 0] / 3.0, translate=(0, self.any([0, 0, 7]))),
            lambda: viewer.add_image(np.moveaxis(photo, -1, 0), rgb=False),
            lambda: viewer.add_image(np.zeros((1, 9))),
            lambda: viewer.add_labels(photo[..., 1] // 50),
            lambda: viewer.add_labels(photo[..., 2] // 70),
            lambda: viewer.add_points(photo[::4, ::4, :2].reshape(-1, 2) / 5, size=1),
        ]
        self.any(makers)()

    def delete(self):
        self.viewer.layers.remove(self.any(self.viewer.layers))

    def rename(self):
        self.any(self.viewer.layers).name = self.any(["<b>x</b>", "=1", "it's {0}", "图"])

    def reorder(self):
        self.viewer.layers.move(self.any(range(len(self.viewer.layers))), 0)

    def paint(self):
        layer = self.any(layer for layer in self.viewer.layers if isinstance(layer, Labels) and layer.visible)
        layer.paint([self.any(range(side)) for side in layer.data.shape], self.any(range(4)))

    def change_view(self):
        dims = self.viewer.dims
        dims.ndisplay = self.any([2, 2, 3])
        dims.set_current_step(0, self.any(range(3)))

    def cancel(self):
        self.user.dock.status.cancel()

    def linger(self):
        self.user.qtbot.wait(60)

    def save_and_open(self):
        self.user.answer(self.file)
        self.user.dock.save_work()
        self.user.answer(None)
        self.user.wait(lambda: not self.user.dock.jobs.busy(("save", self.file)))
        self.viewer.layers.clear()
        open_files(self.user.dock, [self.file])
        QApplication.processEvents()
        assert self.viewer.layers and "damaged" not in self.user.status, self.user.status

    def reopen(self):
        self.close()
        self.open()

    def open(self):
        self.user.dock = Dock(self.viewer, warm=False)
        self.viewer.window.add_dock_widget(self.user.dock, name="SegMatch", add_vertical_stretch=False).show()

    def close(self):
        self.viewer.window.remove_dock_widget(self.user.dock)
        self.user.wait()


class Nothing(Exception):
    """There is nothing to do the action on."""


def allocated_bytes():
    """What glibc has handed out. Resident memory is no measure: it also counts what its arenas hold free."""

    class Info(ctypes.Structure):
        _fields_ = (("fields", ctypes.c_size_t * 10),)

    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Info
    _, _, _, _, mapped, _, _, in_arenas, _, _ = mallinfo().fields
    return mapped + in_arenas


def own_threads():
    """Threads other than the helpers, which are kept for the next job."""
    return sum(not thread.name.startswith(HELPER_NAME) for thread in threading.enumerate())


def census(user):
    """How many widgets are alive, and how many objects of each class that holds work."""
    for _ in range(3):
        user.qtbot.wait(50)
        gc.collect()
    kinds = Counter(map(type, gc.get_objects()))
    counts = {kind.__name__: count for kind, count in kinds.items() if issubclass(kind, HOLDERS)}
    return Counter({**counts, "widgets": len(QApplication.allWidgets())})


@pytest.mark.parametrize("large", [False, True], ids=["small pictures", "drawn as large ones"])
def test_a_random_walk_leaves_no_exception_worker_or_garbage(
    user, viewer, photo, tmp_path, monkeypatch, large
):
    if large:
        monkeypatch.setattr("segmatch_gui.panels.depiction.LARGE_PIXELS", 1000)
    user.answer(None)
    threads, first_dock = own_threads(), user.dock
    walker = Walker(user, photo, tmp_path / "walk.segmatch")
    walker.close()
    at_rest, allocated = census(user), []
    for start in range(0, ACTIONS, ROUND):
        walker.open()
        for _ in range(min(ROUND, ACTIONS - start)):
            walker.act()
        viewer.layers.clear()
        user.wait()
        walker.close()
        user.dock = first_dock
        user.wait(lambda: own_threads() <= threads + 1)  # napari starts one for its status bar
        assert census(user) - at_rest == {}
        assert len(walker.layers_seen) <= MOST_KEPT_LAYERS
        if ACTIONS > SETTLING_ROUNDS * ROUND and platform.libc_ver()[0] == "glibc":
            allocated.append(allocated_bytes())
    if allocated:
        print("Allocated MB:", [round(size / 1e6) for size in allocated])
        assert allocated[-1] - allocated[SETTLING_ROUNDS - 1] < MOST_GROWTH
