"""Find the neighbours of a pixel that lie in a given segment, which is the merger's innermost loop."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from ..affinity.neighbourhood import SPAN, SPANS_A_WORD, Graph
from ..affinity.weights import pack, step_range
from ..common.jit import inline_kernel, intrinsic


@inline_kernel
def list_neighbours_in(
    label: np.ndarray, graph: Graph, pixel: int, segment: int, out: np.ndarray, count: int
) -> int:
    """Pack the pairs from `pixel` into `segment` after the first `count` of `out`; return the new count."""
    if len(graph.starts):
        for j in range(*step_range(graph, pixel)):
            out[count] = pack(pixel, j)
            count += label[pixel + graph.steps[j]] == segment
    for word in range(len(graph.span_masks)):
        bits = np.uint64(0)
        for span in range(SPANS_A_WORD):
            bits |= _equal_bits(label, pixel + graph.spans[word, span], segment) << np.uint64(SPAN * span)
        bits &= graph.span_masks[word]
        while bits:
            out[np.uint64(count)] = pack(pixel, graph.span_steps[word, _lowest_bit(bits)])
            count += 1
            bits &= bits - np.uint64(1)
    return count


@intrinsic
def _equal_bits(_: Any, values: Any, start: Any, wanted: Any) -> Any:
    """Bit i is whether values[start + i] == wanted, for SPAN int32s. numba would compare them one by one."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), SPAN)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        run = builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer()), align=4)
        one = builder.insert_element(vector(None), arguments[2], ir.IntType(32)(0))
        equal = builder.icmp_signed("==", run, builder.shuffle_vector(one, one, vector([0] * SPAN)))
        return builder.zext(builder.bitcast(equal, ir.IntType(SPAN)), ir.IntType(64))

    return types.uint64(values, types.int64, types.int32), build


@intrinsic
def _lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return types.uint64(types.uint64), lambda _, builder, __, words: builder.cttz(words[0], ir.IntType(1)(1))
