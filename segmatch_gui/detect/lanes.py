"""The innermost loop of the window scan, in vector instructions.

numba's vectoriser does not keep a tile of sums in registers, so this one loop is given to LLVM directly.
It names no processor: on x86 it becomes `pmaddwd`, which does twice the work of a float multiply-add.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from ..common.jit import intrinsic

LANES = 8  # exemplars in one vector
TILE = 8  # windows whose sums stay in registers

_INT32 = ir.IntType(32)
_SUMS = ir.VectorType(_INT32, LANES)


@intrinsic
def tile_products(_: Any, exemplars: Any, scene: Any, starts: Any, shift: Any, sums: Any) -> Any:
    """sums[w, e] = exemplars[:, e] · scene[starts[w] + shift :][:K]; each int32 holds two int16 factors.

    The arrays are contiguous: `exemplars` (K, LANES), `scene` flat, `starts` (TILE,) of int64,
    and `sums` (TILE, LANES).
    """
    return types.void(exemplars, scene, starts, types.int64, sums), _build


def _build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    exemplars, scene, starts, sums = (
        context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 1, 2, 4)
    )
    depth = builder.extract_value(exemplars.shape, 0)
    shifted = builder.gep(scene.data, [arguments[3]])
    rows = [builder.gep(shifted, [builder.load(_at(builder, starts.data, w))]) for w in range(TILE)]
    totals = [cgutils.alloca_once_value(builder, _SUMS(None)) for _ in rows]
    vectors = builder.bitcast(exemplars.data, _SUMS.as_pointer())
    with cgutils.for_range(builder, depth) as loop:
        lanes = builder.load(builder.gep(vectors, [loop.index]), align=4)
        for row, total in zip(rows, totals, strict=True):
            pair = builder.insert_element(
                _SUMS(None), builder.load(builder.gep(row, [loop.index])), _INT32(0)
            )
            products = _pair_products(builder, lanes, _pick(builder, pair, [0] * LANES))
            builder.store(builder.add(builder.load(total), products), total)
    out = builder.bitcast(sums.data, _SUMS.as_pointer())
    for window, total in enumerate(totals):
        builder.store(builder.load(total), _at(builder, out, window), align=4)


def _pair_products(builder: Any, first: Any, second: Any) -> Any:
    """In each lane, the product of the low halves plus the product of the high halves."""
    halves, widened = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(_INT32, 2 * LANES)
    products = builder.mul(
        *(builder.sext(builder.bitcast(side, halves), widened) for side in (first, second))
    )
    return builder.add(*(_pick(builder, products, list(range(half, 2 * LANES, 2))) for half in (0, 1)))


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _SUMS(lanes))


def _at(builder: Any, pointer: Any, index: int) -> Any:
    return builder.gep(pointer, [_INT32(index)])
