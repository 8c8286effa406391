"""`core.arrays.read_ahead` as the processor's own instruction."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload

from tdlab.core.arrays import read_ahead

READING, KEPT_CLOSE, DATA = 0, 3, 1  # the arguments of llvm.prefetch


@intrinsic
def _prefetch(_: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        array, word = context.make_array(table)(context, builder, given[0]), ir.IntType(32)
        index = [context.cast(builder, given[1], row, numba.intp), cgutils.intp_t(0)]
        first = cgutils.get_item_pointer(context, builder, table, array, index)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"),
            [builder.bitcast(first, cgutils.voidptr_t), *map(word, (READING, KEPT_CLOSE, DATA))],
        )

    return numba.void(table, row), emit


def register(options: dict[str, Any]) -> None:
    @overload(read_ahead, jit_options=options, strict=False)
    def choose(table: Any, row: Any) -> Any:
        return lambda table, row: _prefetch(table, row)
