"""What an algorithm may ask of any store of values."""

from typing import Protocol

import numpy as np


class Readable(Protocol):
    def read(self, key: int, action: int) -> float: ...


class Store(Readable, Protocol):
    """Values by state and action. A store of state values has the one action 0."""

    def look(self, state: np.ndarray) -> int:
        """A key for this state. The latest two keys are valid."""

    def nudge(self, key: int, action: int, amount: float, decay: float) -> float:
        """Move a value by `amount` along its gradient, and return its change per unit of amount.

        A store with traces first multiplies them by `decay`, and moves all that has a trace.
        """

    def drop_traces(self) -> None: ...

    def wipe(self) -> None:
        """Return to the state before any learning."""

    def all_values(self) -> np.ndarray:
        """A fresh array for people to look at. Looking changes nothing."""
