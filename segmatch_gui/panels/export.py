"""Write a segmentation to a file: as labels, or as the picture that is on screen."""

from collections.abc import Callable, Mapping
from pathlib import Path

from .. import io
from ..common.progress import Progress
from .dialogs import ask_to_save
from .segments import SegmentsView
from .tab import Tab
from .widgets import Action, MenuButton

LABEL_FILTERS = "TIFF (*.tif);;PNG (*.png);;BSDS runs (*.seg);;MATLAB (*.mat)"
CSV_FILTER = "Table (*.csv)"


def export(tab: Tab, name: str, filters: str, write: Callable[[Path, Progress], object]) -> None:
    """Ask for a file, suggesting `name`, and `write` it in the background. `write` may replace the file."""
    if path := ask_to_save(tab, "Export", name, filters):
        tab.run(
            f"export {path}",
            lambda progress: write(path, progress),
            lambda _: tab.say(f"Wrote {path.name}."),
            title=f"Writing {path.name}",
            vital=True,
        )


def export_labels(tab: Tab, view: SegmentsView) -> None:
    """Export the labeling on screen, numbered from 1."""
    from ..common.numbering import relabel

    if (shown := view.shown) is not None:
        name = f"{shown.picture.pixels.name} {view.role}.tif"
        export(
            tab,
            name,
            LABEL_FILTERS,
            lambda path, _: io.write_labels(path, relabel(shown.labeling.whole()), overwrite=True),
        )


def export_picture(tab: Tab, view: SegmentsView) -> None:
    """Export the picture with its overlay. A small picture is magnified."""
    if (shown := view.shown) is not None:
        style, hues, plane = view.style, view.hues, shown.picture.pixels.plane_on_screen(tab.viewer.dims)
        name = f"{shown.picture.pixels.name} {view.role} picture.png"
        export(
            tab,
            name,
            "PNG (*.png)",
            lambda path, _: io.write_image(path, shown.flattened(style, hues)[plane], overwrite=True),
        )


def export_button(tab: Tab, view: SegmentsView, more: Mapping[str, Action] | None = None) -> MenuButton:
    """The Export menu. Entries in `more` are added, or take the place of those with the same text."""
    actions: dict[str, Action] = {
        "Labels…": lambda: export_labels(tab, view),
        "This picture…": lambda: export_picture(tab, view),
    }
    return MenuButton("Export", "Write the result to a file.", {**actions, **(more or {})})
