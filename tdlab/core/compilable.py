"""Marks the code that both the interpreter and numba run, without importing numba.

docs/architecture.md lists the rules that keep the two bit for bit the same.
"""

import inspect
from typing import Any, TypeVar

Code = TypeVar("Code")
MARKED: list[Any] = []


def compilable(code: Code) -> Code:
    """Let kernels call this function, or the methods of this NamedTuple class."""
    MARKED.append(code)
    return code


def compilable_like(usual: type, code: Code) -> Code:
    """A NamedTuple cannot inherit, so the methods of `usual` that it leaves out are copied in."""
    for name, method in vars(usual).items():
        if inspect.isfunction(method) and not name.startswith("_") and name not in vars(code):
            setattr(code, name, method)
    return compilable(code)
