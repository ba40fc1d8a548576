"""A history as plain values and arrays, for saving."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from ..common.limits import check_pixel_count
from .history import History, Stage
from .replay import Forest


def history_record(history: History) -> dict[str, Any]:
    """The history as nested dictionaries, tuples, numbers and arrays."""
    arrays = {name: getattr(history, name) for name in ("initial", "pairs", "sizes", "entropies")}
    return {"shape": history.shape, **arrays, "stages": tuple(map(asdict, history.stages))}


def history_from_record(record: dict[str, Any]) -> History:
    """The inverse of `history_record`. Kernels trust a history's ids, so all are checked here."""
    try:
        shape = TypeAdapter(tuple[int, ...]).validate_python(record["shape"])
        stages = TypeAdapter(tuple[Stage, ...]).validate_python(record["stages"])
        history = History(**{**record, "shape": shape, "stages": stages}, forest=Forest())
        check_pixel_count(shape, "Its image")
        _check_arrays(history)
        _check_merges(history)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"The merge history is damaged: {error}") from None
    return history


def _check_arrays(history: History) -> None:
    rows = (len(history), 2)
    expected: dict[str, tuple[type, tuple[int, ...]]]
    expected = {"pairs": (np.int32, rows), "sizes": (np.int32, rows), "entropies": (np.float64, rows)}
    if history.initial is not None:
        expected["initial"] = (np.int32, history.shape)
    for name, (dtype, shape) in expected.items():
        array = getattr(history, name)
        if not isinstance(array, np.ndarray) or (array.dtype, array.shape) != (dtype, shape):
            raise ValueError(f"{name} is not a {dtype.__name__} array of shape {shape}.")
    starts = [stage.start for stage in history.stages]
    if starts[:1] != [0] or starts != sorted(starts) or starts[-1] > len(history):
        raise ValueError(f"its stages start at {starts}, in a run of {len(history)} merges.")


def _check_merges(history: History) -> None:
    pixels, pairs = math.prod(history.shape), history.pairs
    starting = np.arange(1, pixels + 1) if history.initial is None else history.initial.reshape(-1)
    for ids in (starting, pairs):
        if ids.size and not (1 <= ids.min() <= ids.max() <= pixels and (starting[ids - 1] == ids).all()):
            raise ValueError("it names a segment that does not exist.")
    absorbed_at = Forest().links(pairs, pixels)[:, 1]
    steps = np.arange(1, len(pairs) + 1)
    if (absorbed_at[pairs[:, 1]] != steps).any() or (absorbed_at[pairs[:, 0]] <= steps).any():
        raise ValueError("it merges a segment that is already absorbed.")
