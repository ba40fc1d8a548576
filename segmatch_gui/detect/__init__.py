"""Find objects by their structure: compare windows with exemplars, classify them, and score the result."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
