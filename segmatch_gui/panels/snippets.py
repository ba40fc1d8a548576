"""Spell results as Python calls and as commands. Names and paths are always quoted."""

from typing import Any

from .pixels import Pixels

HEADER = "import segmatch_gui as sm\n"


def call(function: str, *arguments: str, **keywords: Any) -> str:
    """A call with `arguments` as code and `keywords` as values; those that are None are left out.

    >>> call("sm.image_affinity", "image", sigma=10.0, cue="lab", spacing=None)
    "sm.image_affinity(image, sigma=10.0, cue='lab')"
    """
    named = [f"{name}={value!r}" for name, value in keywords.items() if value is not None]
    return f"{function}({', '.join([*arguments, *named])})"


def data_code(pixels: Pixels) -> str:
    """An expression for `pixels.read()` in napari's console."""
    code = f"viewer.layers[{pixels.layer.name!r}].data"
    if pixels.layer.multiscale:
        code += f"[{pixels.level}]"
    parts = []
    for axis, indices in enumerate(pixels.window):
        if axis not in pixels.axes and axis != pixels.channel_axis:
            parts.append(str(indices.start))
        elif indices == range(pixels.source.shape[axis]):
            parts.append(":")
        else:
            parts.append(f"{indices.start}:{indices.stop}" + f":{indices.step}" * (indices.step > 1))
    if set(parts) != {":"}:
        code += f"[{', '.join(parts)}]"
    if pixels.channel_axis is not None:
        kept = sorted([*pixels.axes, pixels.channel_axis])
        code += f".transpose{tuple(map(kept.index, (*pixels.axes, pixels.channel_axis)))}"
    return code


def file_of(pixels: Pixels) -> str:
    """The file that a layer was opened from, for a command."""
    path = pixels.layer.metadata.get("path") or pixels.layer.source.path
    if not path:
        raise ValueError(f"“{pixels.name}” was not opened from a file. Save it first, or copy as Python.")
    if pixels.shape != tuple(pixels.layer.level_shapes[0]):
        raise ValueError("A command works on a whole file. For a slice or a region, copy as Python.")
    return str(path)
