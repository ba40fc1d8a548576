"""The chance that two nearby pixels share a segment, from images, labelings, points and means."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
