"""Turns the operations of `core.blocks` into LLVM's vector instructions.

A block is an array of vectors, one for each row, which LLVM keeps in registers. Its own vectoriser
does not keep the sums of a matrix product there, and makes code that is several times slower.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, models, register_model, type_callable

from tdlab.core import blocks

ROWS = blocks.ROW_MULTIPLE
FLOAT = ir.FloatType()
FLOAT_BYTES = 4
INDEX = ir.IntType(32)
ARITHMETIC = {
    operator.add: "fadd",
    operator.sub: "fsub",
    operator.mul: "fmul",
    operator.truediv: "fdiv",
}

# A block takes eight registers, with AVX-512 as with AVX. That leaves enough for the operands.
_, _, _FEATURES = cpu_target.target_context.codegen().magic_tuple()
COLUMNS = blocks.COLUMN_MULTIPLE if "+avx512f" in _FEATURES else blocks.COLUMN_MULTIPLE // 2
ROW = ir.VectorType(FLOAT, COLUMNS)


class BlockType(types.Type):
    """numba's type of a block."""


BLOCK = BlockType("Block")


@register_model(BlockType)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, block_type: BlockType) -> None:
        super().__init__(manager, block_type, ir.ArrayType(ROW, ROWS))


def _operation(function: Callable, result: types.Type, *parameters: Any) -> Callable:
    """Return a decorator for the code generator of a function with these classes of parameters."""

    def result_type(*given: types.Type) -> types.Type | None:
        fits = len(given) == len(parameters) and all(map(isinstance, given, parameters))
        matrices = [each for each in given if isinstance(each, types.Array)]
        are_float32 = all(each.dtype == types.float32 and each.ndim == 2 for each in matrices)
        return result if fits and are_float32 else None

    # numba binds the arguments to the parameters of the function that it is given.
    typers = {
        1: lambda a: result_type(a),
        2: lambda a, b: result_type(a, b),
        3: lambda a, b, c: result_type(a, b, c),
        4: lambda a, b, c, d: result_type(a, b, c, d),
    }
    type_callable(function)(lambda _context: typers[len(parameters)])
    return lower_builtin(function, *parameters)


def _rows_of(builder: Any, block: Any) -> list:
    return cgutils.unpack_tuple(builder, block, ROWS)


def _row_by_row(builder: Any, generate: Callable, arguments: list) -> Any:
    """Generate the same instructions for each row of some blocks."""
    rows = [_rows_of(builder, block) for block in arguments]
    return cgutils.pack_array(builder, list(map(generate, *rows)))


def _shuffle(builder: Any, first: Any, second: Any, indices: list[int]) -> Any:
    """Generate a vector of chosen elements of two others."""
    mask = ir.Constant(ir.VectorType(INDEX, len(indices)), indices)
    return builder.shuffle_vector(first, second, mask)


def _broadcast(builder: Any, number: Any) -> Any:
    vector = builder.insert_element(ir.Constant(ROW, ir.Undefined), number, INDEX(0))
    return _shuffle(builder, vector, vector, [0] * COLUMNS)


def _address(
    context: Any, builder: Any, signature: Any, arguments: list, down: int, across: int = 0
) -> Any:
    """Generate a pointer to an element, at an offset from the arguments (matrix, row, column)."""
    matrix_type = signature.args[0]
    matrix = context.make_array(matrix_type)(context, builder, arguments[0])
    indices = []
    for position, offset in (1, down), (2, across):
        index = context.cast(builder, arguments[position], signature.args[position], types.intp)
        indices.append(builder.add(index, index.type(offset)))
    return cgutils.get_item_pointer(context, builder, matrix_type, matrix, indices)


def _load_vector(context: Any, builder: Any, signature: Any, arguments: list, down: int) -> Any:
    if signature.args[0].layout != "C":
        raise TypeError("A block can be loaded only from a matrix whose rows are contiguous.")
    address = _address(context, builder, signature, arguments, down)
    return builder.load(builder.bitcast(address, ROW.as_pointer()), align=FLOAT_BYTES)


def _store_vector(builder: Any, vector: Any, address: Any) -> None:
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=FLOAT_BYTES)


PLACE = types.Array, types.Integer, types.Integer  # a matrix, a row and a column


@_operation(blocks.block_shape, types.UniTuple(types.intp, 2), types.Array)
def _block_shape(context: Any, builder: Any, _signature: Any, _arguments: list) -> Any:
    sides = [context.get_constant(types.intp, side) for side in (ROWS, COLUMNS)]
    return cgutils.pack_array(builder, sides)


@_operation(blocks.load_block, BLOCK, *PLACE)
def _load_block(context: Any, builder: Any, signature: Any, arguments: list) -> Any:
    rows = [_load_vector(context, builder, signature, arguments, row) for row in range(ROWS)]
    return cgutils.pack_array(builder, rows)


@_operation(blocks.load_row, BLOCK, *PLACE)
def _load_row(context: Any, builder: Any, signature: Any, arguments: list) -> Any:
    row = _load_vector(context, builder, signature, arguments, 0)
    return cgutils.pack_array(builder, [row] * ROWS)


@_operation(blocks.load_column, BLOCK, *PLACE)
def _load_column(context: Any, builder: Any, signature: Any, arguments: list) -> Any:
    addresses = [_address(context, builder, signature, arguments, row) for row in range(ROWS)]
    rows = [_broadcast(builder, builder.load(address)) for address in addresses]
    return cgutils.pack_array(builder, rows)


@_operation(blocks.store_block, types.none, *PLACE, BlockType)
def _store_block(context: Any, builder: Any, signature: Any, arguments: list) -> Any:
    rows = _rows_of(builder, arguments[-1])
    layout = signature.args[0].layout
    if layout == "C":
        for down, row in enumerate(rows):
            _store_vector(builder, row, _address(context, builder, signature, arguments, down))
    elif layout == "F":  # a transposed matrix, in which each column of the block is contiguous
        both = list(range(2 * COLUMNS))
        halves = _shuffle(builder, *rows[:2], both), _shuffle(builder, *rows[2:], both)  # type: ignore[call-arg]
        for across in range(COLUMNS):
            column = _shuffle(builder, *halves, list(range(across, ROWS * COLUMNS, COLUMNS)))
            address = _address(context, builder, signature, arguments, 0, across)
            _store_vector(builder, column, address)
    else:
        raise TypeError("A block can be stored only in a contiguous matrix, or its transpose.")
    return context.get_dummy_value()


@_operation(blocks.filled_with, BLOCK, types.Float)
def _filled_with(context: Any, builder: Any, signature: Any, arguments: list) -> Any:
    number = context.cast(builder, arguments[0], signature.args[0], types.float32)
    return cgutils.pack_array(builder, [_broadcast(builder, number)] * ROWS)


@_operation(blocks.where_above, BLOCK, BlockType, BlockType, BlockType)
def _where_above(_context: Any, builder: Any, _signature: Any, arguments: list) -> Any:
    def select(row: Any, tested: Any, bound: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", tested, bound), row, ROW(None))

    return _row_by_row(builder, select, arguments)


def _define_arithmetic(function: Callable, instruction: str) -> None:
    @_operation(function, BLOCK, BlockType, BlockType)
    def generate(_context: Any, builder: Any, _signature: Any, arguments: list) -> Any:
        return _row_by_row(builder, getattr(builder, instruction), arguments)


def _define_by_intrinsic(function: Callable, name: str) -> None:
    @_operation(function, BLOCK, BlockType)
    def generate(_context: Any, builder: Any, _signature: Any, arguments: list) -> Any:
        intrinsic = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ROW, [ROW]), f"llvm.{name}.v{COLUMNS}f32"
        )
        return _row_by_row(builder, lambda row: builder.call(intrinsic, [row]), arguments)


for _function, _instruction in ARITHMETIC.items():
    _define_arithmetic(_function, _instruction)
_define_by_intrinsic(abs, "fabs")
_define_by_intrinsic(blocks.square_root, "sqrt")
