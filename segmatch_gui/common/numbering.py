"""Number the distinct values of an array, at a cost that follows its size and never its largest value."""

import numpy as np

from .jit import kernel

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def number_segments(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number a `checked_labels` array from 0, in order of first appearance.

    Returns the int32 numbers, shaped like `labels`, and the flat index of each segment's first pixel.

    >>> number_segments(np.array([7, 7, -2, 7, 0]))
    (array([0, 0, 1, 0, 2], dtype=int32), array([0, 2, 4], dtype=int32))
    """
    # One unsigned, read-only type for each width keeps the compiled versions few.
    values = labels.reshape(-1).view(f"u{labels.itemsize}")
    values.flags.writeable = False
    numbers = np.empty(labels.shape, np.int32)
    return numbers, _number(values, numbers.reshape(-1))


def relabel(labels: np.ndarray) -> np.ndarray:
    """The same segments as int32 labels 1, 2, ..., in order of first appearance."""
    numbers, _ = number_segments(labels)
    numbers += 1
    return numbers


@kernel
def _number(values: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    firsts = np.empty(len(values), np.int32)
    bits, count, done = 10, 0, 0
    while done < len(values):
        table = np.full(1 << bits, -1, np.int32)
        for number in range(count):
            table[_slot(table, bits, values, firsts, values[firsts[number]])] = number
        count, done = _fill(table, bits, values, firsts, numbers, count, done)
        bits += 3
    return firsts[:count].copy()


@kernel
def _fill(
    table: np.ndarray,
    bits: int,
    values: np.ndarray,
    firsts: np.ndarray,
    numbers: np.ndarray,
    count: int,
    start: int,
) -> tuple[int, int]:
    """Number values from `start` on, until the hash table is half full."""
    number = -1
    for index in range(start, len(values)):
        if index == start or values[index] != values[index - 1]:
            slot = _slot(table, bits, values, firsts, values[index])
            if table[slot] < 0:
                if 2 * count > len(table):
                    return count, index
                table[slot], firsts[count] = count, index
                count += 1
            number = table[slot]
        numbers[index] = number
    return count, len(values)


@kernel
def _slot(table: np.ndarray, bits: int, values: np.ndarray, firsts: np.ndarray, value: int) -> int:
    slot = np.int64((np.uint64(value) * _GOLDEN_RATIO) >> np.uint64(64 - bits))
    while table[slot] >= 0 and values[firsts[table[slot]]] != value:
        slot = (slot + 1) & (len(table) - 1)
    return slot  # type: ignore[return-value]
