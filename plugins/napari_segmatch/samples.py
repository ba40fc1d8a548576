"""The entries of File > Open Sample."""

from functools import partial

from napari.utils.notifications import show_info

from segmatch_gui.io.samples import BSDS_CREDIT, bsds_layers, sample_layers
from segmatch_gui.io.work import LayerData

chelsea = partial(sample_layers, "chelsea")
coffee = partial(sample_layers, "coffee")
astronaut = partial(sample_layers, "astronaut")
camera = partial(sample_layers, "camera")
scene = partial(sample_layers, "scene")


def bsds() -> list[LayerData]:
    """Download the BSDS sample, and show its credit and terms."""
    layers = bsds_layers()
    show_info(BSDS_CREDIT)
    return layers
