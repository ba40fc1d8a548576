"""Save the window's layers and state in one file, and restore them."""

import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from napari.layers import Labels, Layer

from .. import io
from .jobs import Request
from .picture import Picture
from .pixels import Pixels, pixels_of

if TYPE_CHECKING:
    from .dock import Dock

LAYER_ID = "segmatch id"
TAG = "segmatch type"


def save(dock: "Dock", path: Path) -> None:
    """Write everything to `path`, in the background. A tab's state may hold layers, pixels and pictures."""
    dock.overlay.widen()
    state = {
        "tabs": {title: tab.saved_state() for title, tab in dock.built_tabs.items()},  # may write to layers
        "header": dock.header.saved_state(),
        "results": dock.results.saved_state(),
        "point": [float(coordinate) for coordinate in dock.viewer.dims.point],
        "tab": dock.pages.tabText(dock.pages.currentIndex()),
    }
    dock.results.arrivals.finish()
    ids, layers = {layer: uuid.uuid4().hex for layer in dock.viewer.layers}, []
    for layer in dock.viewer.layers:
        data, attributes, kind = layer.as_layer_data_tuple()
        attributes["metadata"] = {**layer.metadata, LAYER_ID: ids[layer]}
        changes_in_place = isinstance(layer, Labels) or dock.results.owns(layer)
        layers.append((data.copy() if changes_in_place and hasattr(data, "copy") else data, attributes, kind))
    dock.overlay.follow_camera()
    work = io.Work(layers, _mapped(state, lambda value: _stored(value, ids)))
    request = Request(
        lambda progress: io.save_work(path, work, overwrite=True, progress=progress),
        lambda _: dock.status.say(f"Saved {path.name}."),
        title="Saving",
        vital=True,
    )
    dock.jobs.submit(("save", path), request)


def restore(dock: "Dock", saved: dict[str, Any]) -> None:
    """Bring back the state of work whose layers have just been opened."""
    # Other files' layers keep their ids for their own turn. Of one file opened twice, the later layers win.
    layers = {layer.metadata[LAYER_ID]: layer for layer in dock.viewer.layers if LAYER_ID in layer.metadata}
    try:
        state = _mapped(saved, lambda value: _revived(value, layers, dock))
        if len(state["point"]) == dock.viewer.dims.ndim:
            dock.viewer.dims.point = state["point"]
        dock.header.restore(state["header"])
        dock.results.restore(state["results"])
        for title, tab_state in state["tabs"].items():
            if tab_state and title in dock.titles:
                dock.tab(title).restore(tab_state)
        dock.pages.setCurrentIndex(dock.titles.index(state["tab"]))
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise ValueError(f"The layers were opened, but the saved settings are damaged: {error}") from error


def _mapped(value: Any, convert: Callable[[Any], Any]) -> Any:
    """Nested lists, tuples and dicts with `convert` applied to everything, innermost first."""
    if isinstance(value, dict):
        value = {key: _mapped(item, convert) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        items = [_mapped(item, convert) for item in value]
        value = items if isinstance(value, list) else tuple(items)
    return convert(value)


def _stored(value: Any, ids: dict[Layer, str]) -> Any:
    if isinstance(value, Layer):
        return {TAG: "layer", "id": ids[value]} if value in ids else None
    if isinstance(value, Pixels):
        window = [(indices.start, indices.stop, indices.step) for indices in value.window]
        fields = {name: getattr(value, name) for name in ("axes", "across", "channel_axis", "see_through")}
        layer = _stored(value.layer, ids)
        return layer and {TAG: "pixels", "layer": layer, "level": value.level, "window": window, **fields}
    if isinstance(value, Picture):
        pixels, edges = _stored(value.pixels, ids), _stored(value.edges, ids)
        return pixels and {TAG: "picture", "pixels": pixels, "range": value.value_range, "edges": edges}
    return value


def _revived(value: Any, layers: dict[str, Layer], dock: "Dock") -> Any:
    if not isinstance(value, dict) or TAG not in value:
        return value
    kind = value.pop(TAG)
    if kind == "layer":
        return layers[value["id"]]
    if kind == "pixels":
        whole = pixels_of(value.pop("layer"), dock.viewer.dims, level=value.pop("level"))
        window = tuple(range(*limits) for limits in value.pop("window"))
        return replace(whole, window=window, **value)
    pixels, edges = value["pixels"], value["edges"]
    revision = dock.revision(pixels.layer), edges and dock.revision(edges.layer)
    return Picture(pixels, value["range"], edges, revision)
