"""Maps of a run that can be shown as layers: expected segment size, and boundary lifetimes."""

from typing import TYPE_CHECKING, Any

import numpy as np
from qtpy.QtWidgets import QHBoxLayout, QWidget

from ..widgets import Check
from .run import Run

if TYPE_CHECKING:
    from .tab import MergeTab

SIZE, LIFETIMES = "expected size", "boundary lifetimes"


def lifetime_map(run: Run) -> np.ndarray:
    """Where on the timeline each boundary vanishes, from 0 to 1; the survivors are 1."""
    steps = np.minimum(run.history.lifetimes(), len(run.history) + 1)
    last = len(run.history)
    return np.where(steps > last, 1, 0.9 * run.curve.scale.place(np.minimum(steps, last))).astype(np.float32)


class Maps(QWidget):
    """Two check boxes, whose layers follow the run while they are ticked."""

    def __init__(self, tab: "MergeTab") -> None:
        super().__init__()
        self._tab = tab
        self.size_check = Check(
            "Expected segment size",
            "A layer of how many neighbours within D each pixel expects in its own segment.",
            self.refresh,
        )
        self.lifetime_check = Check(
            "Boundary lifetimes",
            "A contour map: the longer a boundary lasts, the brighter. Raise the layer's lower contrast "
            "limit to keep only the lasting ones.",
            self.refresh,
        )
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.size_check)
        layout.addWidget(self.lifetime_check)

    def refresh(self) -> None:
        tab = self._tab
        for role, check in ((SIZE, self.size_check), (LIFETIMES, self.lifetime_check)):
            if not check.isChecked():
                tab.cancel(role)
                tab.results.remove(role)
        if self.size_check.isChecked():
            self._show_sizes()
        if self.lifetime_check.isChecked():
            self._show_lifetimes()

    def _show_sizes(self) -> None:
        recipe = self._tab.options.recipe()
        if (picture := recipe.subject.picture) is None:
            return

        def show(sizes: np.ndarray) -> None:
            layer = self._tab.results.show(
                SIZE, picture.pixels, sizes, "image", colormap="viridis", rgb=False
            )
            layer.contrast_limits_range = layer.contrast_limits = 0, float(sizes.max())

        self._tab.run(
            SIZE,
            lambda progress: recipe.affinity(progress=progress).expected_size(progress),
            show,
            title="Summing affinities",
            layers=recipe.layers,
            follow=True,
        )

    def _show_lifetimes(self) -> None:
        run = self._tab.current
        if run is None and not self._tab.busy("merge"):
            self._tab.preview()
        if run is None or not run.finished or (picture := run.recipe.subject.picture) is None:
            return
        look: dict[str, Any] = {"colormap": "magma", "contrast_limits": (0, 1), "rgb": False}
        self._tab.run(
            LIFETIMES,
            lambda _: lifetime_map(run),
            lambda places: self._tab.results.show(LIFETIMES, picture.pixels, places, "image", **look),
            title="Tracing boundaries",
            layers=run.recipe.layers,
        )
