"""Open files as the command line reads them."""

from collections.abc import Callable

from segmatch_gui import io
from segmatch_gui.io.work import LayerData


def get_reader(path: str | list[str]) -> Callable[[str], list[LayerData]] | None:
    """The reader for one file. Stacking several is left to napari."""
    return io.read_layers if isinstance(path, str) else None
