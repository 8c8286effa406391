"""Copies of a large array that changes slowly, which share the parts that they have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tdlab.core.arrays import frozen

PAGE_COUNT = 64  # into which an array's rows are split


@dataclass(frozen=True, eq=False)
class PagedCopy:
    """An immutable copy of an array, in pages of rows. `np.asarray` joins them again."""

    pages: Sequence[np.ndarray]

    @property
    def shape(self) -> tuple[int, ...]:
        return sum(map(len, self.pages)), *self.pages[0].shape[1:]

    @property
    def nbytes(self) -> int:
        """The size of all its pages, whether they are shared or not."""
        return sum(page.nbytes for page in self.pages)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.concatenate(self.pages, dtype=dtype)


def paged_copy(array: np.ndarray, earlier: PagedCopy | None = None) -> PagedCopy:
    """Copy an array. Each page that has not changed since an earlier copy is taken from that."""
    rows = -(-len(array) // PAGE_COUNT)
    old_pages = earlier.pages if earlier and earlier.shape == array.shape else ()
    pages = []
    for number, first in enumerate(range(0, len(array), rows)):
        page = array[first : first + rows]
        is_unchanged = number < len(old_pages) and page.tobytes() == old_pages[number].tobytes()
        pages.append(old_pages[number] if is_unchanged else frozen(page.copy()))
    return PagedCopy(pages)
