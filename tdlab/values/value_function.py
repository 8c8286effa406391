"""The interface that every value function offers to rules, policies and observers."""

from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from tdlab.core.arrays import aligned_zeros
from tdlab.core.compilable import compilable, compilable_like

Class = TypeVar("Class", bound=type)


class Readable(Protocol):
    """The part of a value function that a policy needs."""

    def read(self, key: int, action: int) -> float: ...


class Traced(Protocol):
    """What a table or a linear function with traces adds for true online TD(λ)."""

    def update_along_traces(
        self, key: int, action: int, amount: float, decay: float, kept: float
    ) -> float:
        """Update as `apply_update` does, but keep only the share `kept` of the visited trace.

        1 gives accumulating traces, and 1 − α gives Dutch traces.
        """

    def update_without_traces(self, key: int, action: int, amount: float) -> float:
        """Update one value as if there were no traces, and return the gain."""


class ColumnTraced(Protocol):
    """What a value function adds for an actor with traces. See `column_traces`."""

    def update_column(
        self, key: int, action: int, amount: float, decay: float, gradient: float
    ) -> float:
        """Decay one column's traces, add `gradient` times the features, and update along them."""


@compilable
class QueryBuffer(NamedTuple):
    """Scratch arrays in which an observer evaluates a state without changing the run."""

    state: np.ndarray
    encoding: np.ndarray  # room for the state's features
    values: np.ndarray  # [column]

    def read(self, key: int, action: int) -> float:
        return self.values[action]


class ValueFunction:
    """Learned values by state and action. A state-value function has the single action 0.

    A state is passed as an integer, its *key*. In a finite world the key is the state's number,
    and is valid for ever. In a continuous world it is a row of a short ring of recent states. A
    rule that needs a state for longer keeps it with `save_state`, and gets a new key from
    `restore_state`. Every valid key can be read or updated at any time.

    Implementations are NamedTuples, which cannot inherit. `value_function_class` copies into them
    the methods that they leave out. These defaults suit a table.
    """

    def assert_width(self) -> None:
        """Assert the number of columns, so that the compiler can find a row without multiplying.

        A kernel calls this before its loops, since no work is hoisted from a loop that may raise.
        """

    def observe(self, state: np.ndarray) -> int:
        """Return a key for the state that the environment has just reached."""
        return state[0]

    def save_state(self, key: int, row: np.ndarray) -> None:
        """Copy a state into `row`, which has the length `World.state_size`."""
        row[0] = key

    def restore_state(self, row: np.ndarray, spare: int) -> int:
        """Return a key for a saved state, and leave the current transition's keys valid.

        `spare` is 0 or 1, so that a rule can hold a transition's two states at once. The key is
        valid until the same spare is used again or the environment takes a step.
        """
        return int(row[0])

    def read(self, key: int, action: int) -> float:
        """Return Q(state, action), or V(state) for the action 0."""
        raise NotImplementedError

    def values_in(self, key: int) -> Readable:
        """Return a reader for one state's values, which is valid until the next call on `self`.

        A policy reads them many times. This way an approximator consults its cache only once.
        """
        return self

    def read_updated(self, key: int, action: int) -> float:
        """Return the value that was just updated. This spares `read`'s recomputing of features."""
        return self.read(key, action)

    def apply_update(self, key: int, action: int, amount: float, decay: float) -> float:
        """Add `amount` times a value's gradient to the weights.

        With traces, multiply them by `decay`, add the gradient to them, and add `amount` times the
        traces to the weights. Return the *gain*: the value's change per unit of `amount`.
        """
        raise NotImplementedError

    def apply_residual_update(
        self, key: int, action: int, amount: float, next_key: int, next_action: int, factor: float
    ) -> float:
        """Update along the gradient of Q(S, A) + factor × Q(S′, A′), and return the gain."""
        self.apply_update(next_key, next_action, amount * factor, 0.0)
        is_same_value = key == next_key and action == next_action
        return self.apply_update(key, action, amount, 0.0) + (factor if is_same_value else 0.0)

    def evaluate(self, query_buffer: QueryBuffer) -> None:
        """Write the values of the buffer's state into the buffer, and change nothing else."""
        for column in range(len(query_buffer.values)):
            query_buffer.values[column] = self.read(int(query_buffer.state[0]), column)

    def update_share(self, key: int, action: int, query_buffer: QueryBuffer, column: int) -> float:
        """Return the share of the last update, of (key, action), that reached the buffer's value.

        Approximators return 0, and an observer compares their values before and after instead.
        """
        return 1.0 if key == query_buffer.state[0] and action == column else 0.0

    def clear_traces(self) -> None:
        """Set all eligibility traces to 0."""

    def reset_weights(self, seed: int, run: int) -> None:
        """Restore the initial weights. Random ones are drawn for this seed and run."""
        raise NotImplementedError

    # The methods below are never compiled.

    def all_values(self) -> np.ndarray:
        """Return a new array [state, action], or [plot point along each axis, action]."""
        raise NotImplementedError

    def all_traces(self) -> np.ndarray | None:
        """Return the traces that the last update used, shaped as the values, if there are any."""
        return None

    def overwrite(self, query_buffer: QueryBuffer, column: int, value: float) -> None:
        """Change the weights so that the buffer's state has this value."""
        raise NotImplementedError

    def state_of(self, key: int) -> tuple:
        """Return the state that a key stands for."""
        return (int(key),)

    def encoding_length(self) -> int:
        """Return the room that a `QueryBuffer` needs for a state's features."""
        return 0


def value_function_class(implementation: Class) -> Class:
    """Mark a NamedTuple as compilable, and give it the default methods of `ValueFunction`."""
    return compilable_like(ValueFunction, implementation)


class _Encoder(Protocol):
    def encoding_length(self) -> int: ...


def new_query_buffer(value_function: _Encoder, axes: int, columns: int) -> QueryBuffer:
    return QueryBuffer(
        np.zeros(axes), aligned_zeros(value_function.encoding_length()), np.zeros(columns)
    )
