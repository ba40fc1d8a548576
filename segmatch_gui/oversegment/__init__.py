"""Oversegmentation methods under one control: about how many segments.

The package's own `oversegment` name is the function, so reach the rest with
``from segmatch_gui.oversegment import watershed_scales``.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
