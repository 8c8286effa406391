"""The user's own features, as a matrix with a row for each state."""

from typing import Any, NamedTuple

import numpy as np

from tdlab.core.arrays import frozen, unsigned
from tdlab.values.features.basis import HEADER
from tdlab.values.features.dense import dense_basis


@dense_basis
class FeatureMatrix(NamedTuple):
    """A `Basis` that looks φ up. A state's point is its number, and not a place in a cube."""

    rows: np.ndarray  # [state, feature]
    size: int
    columns: int

    def encode(self, encoding: np.ndarray) -> None:
        state = unsigned(encoding[0])
        for feature in range(self.size):
            encoding[HEADER + feature] = self.rows[state, feature]

    # The methods below are never compiled.

    def encoding_length(self) -> int:
        return HEADER + self.size

    def project_on_grid(self, weights: np.ndarray, plot_grid: tuple[int, ...]) -> np.ndarray:
        return (self.rows @ weights).reshape(plot_grid)

    def name_feature(self, index: tuple[int, ...]) -> str:
        return f"feature {index[0] + 1}"


def new_feature_matrix(rows: np.ndarray, columns: int) -> Any:
    return FeatureMatrix(frozen(np.array(rows, float, order="C")), rows.shape[1], columns)
