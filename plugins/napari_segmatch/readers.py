"""Open files as the command line reads them."""

from collections.abc import Callable
from typing import Any

import napari

from segmatch_gui import io


def get_reader(path: str | list[str]) -> Callable[[str], list[Any]] | None:
    """The reader for one file. Stacking several is left to napari."""
    return _read if isinstance(path, str) else None


def _read(path: str) -> list[Any]:
    layers = io.read_layers(path)
    if not path.lower().endswith(io.WORK_SUFFIX) or napari.current_viewer() is None:
        return layers
    from segmatch_gui.panels.opening import layer_of

    return list(map(layer_of, layers))
