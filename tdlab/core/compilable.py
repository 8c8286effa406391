"""Marks the code that both the interpreter and numba run, without importing numba.

docs/architecture.md lists the rules that keep the two bit for bit the same.
"""

from typing import Any, TypeVar

Code = TypeVar("Code")
MARKED: list[Any] = []


def compilable(code: Code) -> Code:
    """Let kernels call this function, or the methods of this NamedTuple class."""
    MARKED.append(code)
    return code
