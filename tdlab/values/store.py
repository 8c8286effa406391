"""What an algorithm may ask of any store of values."""

from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from tdlab.core.arrays import aligned_zeros
from tdlab.core.compilable import compilable, compilable_like

Class = TypeVar("Class", bound=type)


class Readable(Protocol):
    def read(self, key: int, action: int) -> float: ...


@compilable
class Lens(NamedTuple):
    """Holds one state's values for an onlooker, who must not touch the store's own arrays."""

    state: np.ndarray
    code: np.ndarray  # room for its features
    values: np.ndarray  # [column]

    def read(self, key: int, action: int) -> float:
        return self.values[action]


def new_lens(store: Any, axes: int, columns: int) -> Lens:
    return Lens(np.zeros(axes), aligned_zeros(store.code_length()), np.zeros(columns))


class Store:
    """Values by state and action. A store of state values has the one action 0.

    A table writes few of these methods; `value_store` gives it the rest as they stand here.
    """

    def assert_width(self) -> None:
        """Lets the compiler find a row without multiplying. A kernel calls it before any loop,
        since the compiler lifts no work out of a loop that may raise."""

    def look(self, state: np.ndarray) -> int:
        """A key for this state. The latest two keys can be read and moved."""
        return state[0]

    def revisit(self, key: int) -> None:
        """So can one older key, after this."""

    def read(self, key: int, action: int) -> float:
        raise NotImplementedError

    def nudge(self, key: int, action: int, amount: float, decay: float) -> float:
        """Move a value by `amount` along its gradient, and return its change per unit of amount.

        A store with traces first multiplies them by `decay`, and moves all that has a trace.
        """
        raise NotImplementedError

    def nudge_pair(
        self, key: int, action: int, amount: float, after: int, chosen: int, factor: float
    ) -> float:
        """Likewise along the gradient of Q(key, action) + factor × Q(after, chosen)."""
        self.nudge(after, chosen, amount * factor, 0.0)
        same = key == after and action == chosen
        return self.nudge(key, action, amount, 0.0) + (factor if same else 0.0)

    def peek(self, lens: Lens) -> None:
        """Fill the lens with the values of its state. This changes nothing in the store."""
        for column in range(len(lens.values)):
            lens.values[column] = self.read(int(lens.state[0]), column)

    def share_in(self, key: int, action: int, lens: Lens, column: int) -> float:
        """How much of the latest nudge, which was for (key, action), went to the lens's value."""
        return 1.0 if key == lens.state[0] and action == column else 0.0

    def drop_traces(self) -> None:
        pass

    def wipe(self, seed: int, run: int) -> None:
        """Return to the state before any learning."""
        raise NotImplementedError

    # The rest is for the interpreter alone.

    def all_values(self) -> np.ndarray:
        """A fresh array for people to look at."""
        raise NotImplementedError

    def all_traces(self) -> np.ndarray | None:
        """Shaped as the values, as the last update used them."""
        return None

    def overwrite(self, lens: Lens, column: int, value: float) -> None:
        raise NotImplementedError

    def state_of(self, key: int) -> tuple:
        return (int(key),)

    def code_length(self) -> int:
        return 0


def value_store(store: Class) -> Class:
    return compilable_like(Store, store)
