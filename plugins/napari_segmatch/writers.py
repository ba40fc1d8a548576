"""Save Labels layers. napari's dialog has already asked before a file is replaced."""

from typing import Any

import numpy as np

from segmatch_gui import io
from segmatch_gui.io.work import LayerData


def write_labeling(path: str, data: Any, attributes: dict[str, Any]) -> list[str]:
    """Write one layer in the format of the path's suffix."""
    return write_labelings(path, [(data, attributes, "labels")])


def write_labelings(path: str, layers: list[LayerData]) -> list[str]:
    """Write the layers at their full resolution."""
    labelings = [
        np.asarray(data[0] if attributes.get("multiscale") else data) for data, attributes, _ in layers
    ]
    io.write_labels(path, labelings, overwrite=True)
    return [path]
