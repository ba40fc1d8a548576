"""See and measure image structure. Names load on first use, and none loads Qt or napari."""

import lazy_loader

# `oversegment` names both a subpackage and its function. Importing the subpackage first means that
# no later import can bind it over the function.
from .oversegment import oversegment

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ += ["oversegment"]
