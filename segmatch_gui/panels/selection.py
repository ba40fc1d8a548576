"""Change the list of layers without changing which are selected, which would put the user's brush down."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from napari.components import ViewerModel
from napari.layers import Layer


def select_only(viewer: ViewerModel, layers: Iterable[Layer]) -> None:
    """Make these the selected layers."""
    viewer.layers.selection.clear()
    viewer.layers.selection.update(layers)


@contextmanager
def selection_kept(viewer: ViewerModel) -> Iterator[None]:
    """Undo what moving or removing a layer does to the selection, unless none of it is left."""
    selection = viewer.layers.selection
    before = list(selection)
    yield
    remaining = [layer for layer in before if layer in viewer.layers]
    if remaining and set(remaining) != set(selection):
        select_only(viewer, remaining)


@contextmanager
def selection_untouched(viewer: ViewerModel) -> Iterator[None]:
    """For adding a layer. Nobody hears that napari selects it, which spares two swaps of the controls."""
    before = list(viewer.layers.selection)
    with viewer.layers.selection.events.blocker_all():
        try:
            yield
        finally:
            select_only(viewer, before)
