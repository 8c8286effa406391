"""What the bases share whose features are all active in every state."""

from typing import Any, TypeVar

import numpy as np

from tdlab.core.compilable import compilable_like
from tdlab.values.features.basis import HEADER
from tdlab.values.vectors import dot

BasisClass = TypeVar("BasisClass", bound=type)


class DenseBasis:
    """A `Basis` marked with `dense_basis` has the fields below, and gets these methods.

    Weights are [action, feature]. After its header, an encoding holds φ itself.
    """

    size: int  # the number of features
    columns: int

    def project(self, encoding: np.ndarray, matrix: np.ndarray, results: np.ndarray) -> None:
        for action in range(len(results)):
            results[action] = dot(encoding[HEADER:], matrix[action], self.size)

    def add_scaled_features(
        self, encoding: np.ndarray, action: int, amount: float, matrix: np.ndarray
    ) -> None:
        for feature in range(self.size):
            matrix[action, feature] += amount * encoding[HEADER + feature]

    def inner_product(self, encoding: np.ndarray, other: np.ndarray) -> float:
        return dot(encoding[HEADER:], other[HEADER:], self.size)

    def clear_active_traces(
        self,
        encodings: np.ndarray,
        slot: int,
        action: int,
        credit: float,
        weights: np.ndarray,
        traces: np.ndarray,
        trace_sums: np.ndarray,
    ) -> None:
        """Do nothing, since replacing traces need binary features."""

    # The methods below are never compiled.

    def new_weights(self) -> np.ndarray:
        return np.zeros((self.columns, self.size))

    def of_action(self, matrix: np.ndarray, action: int) -> np.ndarray:
        return matrix[action]

    def support(self, encoding: np.ndarray) -> np.ndarray:
        return encoding[HEADER : HEADER + self.size] != 0

    def extents(self) -> np.ndarray:
        """Return no rows, since these features have no place of their own."""
        return np.zeros((0, 1, 2))


def dense_basis(basis: BasisClass) -> Any:
    """Mark a NamedTuple as a compilable basis that has the methods of `DenseBasis`."""
    return compilable_like(DenseBasis, basis)
