"""Open the window, or say why it cannot open."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path


def open_window(paths: list[Path]) -> int:
    """Show the files, or a sample if there are none, until the window is closed."""
    for path in paths:
        path.stat()  # A missing file is named now, and not after the window has loaded.
    if not any(map(find_spec, ["PyQt6", "PyQt5", "PySide6"])):
        raise ValueError(
            "The window needs Qt: install SegMatch with its `pyqt6` extra, or `pip install pyqt6`."
        )
    # Qt aborts the whole process when it finds no display.
    if sys.platform == "linux" and not any(map(os.getenv, ["DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"])):
        raise ValueError("There is no display for the window. The commands in `segmatch --help` need none.")

    from ...panels.launch import launch

    launch(paths)
    return 0
