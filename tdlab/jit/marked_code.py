"""Lets compiled code call the functions and methods that are marked as compilable."""

import dis
import functools
import inspect
from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import infer_getattr, lower_builtin, register_jitable

from tdlab.core import plugins
from tdlab.core.compilable import MARKED, OUT_OF_LINE
from tdlab.jit import block_code  # noqa: F401 (it registers its operations with numba)
from tdlab.jit.pipelines import CalleeCompiler
from tdlab.jit.references import TupleReference, holds_reference, without_private_copy

# The C wrapper is never used, and would take a fifth of the time of compiling.
COMMON_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
# The options for the marked code that a kernel calls. Inlining doubles the speed. _nrt=False
# removes the reference counts that remain, so marked code may not allocate. That option is private
# to numba, and without it kernels are only slower. Neither option changes a result.
CALLEE_OPTIONS = {
    **COMMON_OPTIONS,
    "forceinline": True,
    "no_cpython_wrapper": True,
    "pipeline_class": CalleeCompiler,
}
if hasattr(cpu_target.options, "_nrt"):
    CALLEE_OPTIONS["_nrt"] = False

_registered: set[Any] = set()


def register_marked(with_plugins: bool = False) -> None:
    """Tell numba about the code that has been marked as compilable since the last call."""
    for code in list(MARKED):
        is_plugin = code.__module__.startswith(plugins.PREFIX)
        if code in _registered or (is_plugin and not with_plugins):
            continue
        _registered.add(code)
        if inspect.isfunction(code):
            register_jitable(**CALLEE_OPTIONS)(code)


class _MarkedMethods(AttributeTemplate):
    """Finds a method in the class of a marked NamedTuple.

    `overload_method` would add a template for each name, and numba sorts all of a type's templates
    at every use of an attribute, which took a fifth of the time of compiling.
    """

    def generic_resolve(self, owner: Any, name: str) -> types.BoundFunction | None:
        method = vars(owner.instance_class).get(name)
        is_public_method = inspect.isfunction(method) and not name.startswith("_")
        if is_public_method and owner.instance_class in _registered:
            template = _empty_call_template if _is_empty(method) else _call_template
            return types.BoundFunction(template(method), owner)
        return None


@infer_getattr
class _MethodsOfTuples(_MarkedMethods):
    key = types.BaseNamedTuple


@infer_getattr
class _MethodsOfReferences(_MarkedMethods):
    key = TupleReference


@functools.cache
def _is_empty(method: Callable[..., Any]) -> bool:
    """Return whether a method does nothing, as many of a tape's observers' do."""

    def instructions(function: Callable[..., Any]) -> list[tuple]:
        return [(each.opname, each.argval) for each in dis.get_instructions(function)]

    return not method.__defaults__ and instructions(method) == instructions(lambda: None)


@functools.cache
def _empty_call_template(method: Callable[..., Any]) -> type[AbstractTemplate]:
    """As `_call_template`, but a call becomes nothing, which spares a run of numba's pipeline."""
    parameters = inspect.signature(method)

    class EmptyCall(AbstractTemplate):
        key = method, "empty method"

        def generic(self, arguments: tuple, keywords: dict) -> Any:
            try:
                bound = parameters.bind(self.this, *arguments, **keywords)
            except TypeError as error:
                raise TypingError(f"{method.__qualname__}: {error}") from None
            return types.none(*bound.args).replace(pysig=parameters).as_method()

    @lower_builtin(EmptyCall.key, types.VarArg(types.Any))
    def generate_nothing(context: Any, _builder: Any, _signature: Any, _values: list) -> Any:
        return context.get_dummy_value()

    return EmptyCall


@functools.cache
def _call_template(method: Callable[..., Any]) -> type[AbstractTemplate]:
    """Return the template that types calls of a method, and register the code for such calls."""
    is_inlined = method not in OUT_OF_LINE
    dispatcher = numba.njit(**{**CALLEE_OPTIONS, "forceinline": is_inlined})(method)
    function = types.Dispatcher(dispatcher)

    class MethodCall(AbstractTemplate):
        key = dispatcher, "method"  # it also keeps the dispatcher alive, as its type does not

        def generic(self, arguments: tuple, keywords: dict) -> Any:
            signature = function.get_call_type(self.context, (self.this, *arguments), keywords)
            if not is_inlined and holds_reference(signature.return_type):
                # The reference would point into the stack of a function that has returned.
                raise TypingError(
                    f"{method.__qualname__} is out of line, so it may not return a NamedTuple "
                    "that it was given."
                )
            return signature.as_method()

    @lower_builtin(MethodCall.key, types.VarArg(types.Any))
    def generate_call(context: Any, builder: Any, signature: Any, values: list) -> Any:
        if not is_inlined:
            typed_values = zip(signature.args, values, strict=True)
            values = [without_private_copy(builder, *each) for each in typed_values]
        return context.get_function(function, signature)(builder, values)

    return MethodCall
