"""The pipelines of numba's passes that compile a kernel and the marked code that it calls."""

import builtins
from typing import Any

import numpy as np
from numba.core import ir
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import FixupArgs
from numba.cpython import builtins as numba_builtins

from tdlab.core import plugins
from tdlab.core.arrays import unsigned
from tdlab.core.compilable import DISJOINT_ARRAYS
from tdlab.jit.libraries import CalleeLibrary, KernelLibrary, has_private_names
from tdlab.jit.references import by_reference, with_private_copy

# These passes serve `with` blocks, nested functions, array expressions and numba's own inlining.
# Built-in code has none of them, but each pass would still analyse every function.
UNNEEDED_PASSES = {
    "with_lifting",
    "inline_closure_likes",
    "make_function_op_code_to_jit_function",
    "inline_inlinables",
    "literal_unroll",
    "nopython_rewrites",
}
# numba implements each of these builtins as a Python function that only calls an intrinsic, and
# compiles that function in full for every combination of types. The names are private to numba.
INTRINSIC_NAMES = {"int": "cast_int", "max": "max_vararg", "min": "min_vararg"}


@register_pass(mutates_CFG=False, analysis_only=False)
class _CallIntrinsics(FunctionPass):
    """Makes calls of `int`, `max` and `min` go straight to their intrinsics, if numba has those.

    It also puts `np.uint32` in the place of `unsigned`.
    """

    _name = "tdlab_call_intrinsics"

    def __init__(self) -> None:  # numba declares it abstract
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            builtin_names = {}  # by the variable that holds the builtin
            for assignment in list(block.find_insts(ir.Assign)):
                value = assignment.value
                if isinstance(value, ir.Global) and value.value is unsigned:
                    assignment.value = ir.Global("uint32", np.uint32, value.loc)
                elif isinstance(value, ir.Global) and value.value is vars(builtins).get(value.name):
                    builtin_names[assignment.target.name] = value.name
                elif isinstance(value, ir.Expr) and value.op == "call":
                    _call_intrinsic(block, assignment, builtin_names.get(value.func.name, ""))
        return True


def _call_intrinsic(block: ir.Block, assignment: ir.Assign, builtin_name: str) -> None:
    """Redirect the call in an assignment, if it is a plain call of a builtin with an intrinsic."""
    intrinsic = getattr(numba_builtins, INTRINSIC_NAMES.get(builtin_name, ""), None)
    call = assignment.value
    argument_count = 1 if builtin_name == "int" else 2
    # In numba 0.62, two of the names belong to functions of another kind.
    is_intrinsic = isinstance(intrinsic, type(by_reference))
    if not is_intrinsic or len(call.args) != argument_count or call.kws or call.vararg:
        return
    call.func = _assign_before(block, assignment, ir.Global(builtin_name, intrinsic, call.loc))
    if argument_count > 1:  # these intrinsics take a tuple
        call.args = [_assign_before(block, assignment, ir.Expr.build_tuple(call.args, call.loc))]


def _assign_before(block: ir.Block, statement: ir.Stmt, value: Any) -> ir.Var:
    """Insert an assignment of a value to a new variable, and return the variable."""
    variable = block.scope.make_temp(statement.loc)
    position = next(index for index, each in enumerate(block.body) if each is statement)
    block.body.insert(position, ir.Assign(value, variable, statement.loc))
    return variable


@register_pass(mutates_CFG=False, analysis_only=False)
class _ConvertArguments(FunctionPass):
    """Makes a function begin as if with `argument = convert(argument)` for each argument."""

    _name = "tdlab_convert_arguments"

    def __init__(self) -> None:  # numba declares it abstract
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        entry = blocks[min(blocks)]
        for assignment in list(entry.find_insts(ir.Assign)):
            if isinstance(assignment.value, ir.Arg):
                convert = ir.Global("convert", state.pipeline.convert_argument, assignment.loc)
                argument = _assign_before(entry, assignment, assignment.value)
                function = _assign_before(entry, assignment, convert)
                assignment.value = ir.Expr.call(function, [argument], (), assignment.loc)
        return True


class _TdlabCompiler(Compiler):
    """numba's usual pipeline, with references to tuples and with a library of another class."""

    library_class: type
    convert_argument: Any  # an intrinsic, for a function that is not inlined

    def define_pipelines(self) -> list:
        state = self.state
        codegen = state.targetctx.codegen()
        if has_private_names(codegen):
            state.library = self.library_class(codegen, state.func_id.func_qualname)
            state.library.enable_object_caching()
        if state.func_id.func in DISJOINT_ARRAYS and hasattr(state.flags, "noalias"):
            state.flags.noalias = True  # private to numba, which uses it for parallel loops
        (pipeline,) = super().define_pipelines()
        if not state.func_id.modname.startswith(plugins.PREFIX):
            pipeline.passes = [
                (compiler_pass, description)
                for compiler_pass, description in pipeline.passes
                if compiler_pass.name() not in UNNEEDED_PASSES
            ]
            pipeline.add_pass_after(_CallIntrinsics, FixupArgs)
        if not state.flags.forceinline:
            pipeline.add_pass_after(_ConvertArguments, FixupArgs)
        pipeline.finalize()
        return [pipeline]


class CalleeCompiler(_TdlabCompiler):
    """The pipeline for marked code, which is only ever linked into kernels."""

    library_class = CalleeLibrary
    convert_argument = with_private_copy


class KernelCompiler(_TdlabCompiler):
    """The pipeline for a function that Python calls."""

    library_class = KernelLibrary
    convert_argument = by_reference
