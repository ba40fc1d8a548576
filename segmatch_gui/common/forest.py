"""Find what each of many joined things has become part of."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from .jit import borrowing_kernel, intrinsic, kernel

_JOINS_AHEAD = 256  # enough to hide the wait for memory


@borrowing_kernel
def find_root(parents: np.ndarray, node: int) -> int:
    """The root of `node` in a union-find forest, halving the path on the way."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


def roots_after(absorbed: np.ndarray, kept: np.ndarray, count: int) -> np.ndarray:
    """The root of each of `count` nodes, once each `absorbed` root in turn has joined its `kept` root."""
    roots = np.arange(count, dtype=np.int32)
    inherit(absorbed, kept, roots)
    return roots


@kernel
def inherit(absorbed: np.ndarray, kept: np.ndarray, values: np.ndarray) -> None:
    """Give each node the value of the root that it has after these joins. `values` is contiguous."""
    # Backwards, the kept side's final root is already known.
    for index in range(len(absorbed) - 1, -1, -1):
        _prefetch(values, kept[np.uint32(max(index - _JOINS_AHEAD, 0))])
        values[np.uint32(absorbed[index])] = values[np.uint32(kept[index])]


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache, and do not wait for it."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        for_writing, nearest_cache, of_data = map(ir.IntType(32), (1, 3, 1))
        words = [address, for_writing, nearest_cache, of_data]
        kind = ir.FunctionType(ir.VoidType(), [word.type for word in words])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), words)

    return types.void(array, types.int64), build
