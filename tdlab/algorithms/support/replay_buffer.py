"""The latest transitions, from which minibatches are drawn."""

from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support.agent import Agent, Transition
from tdlab.core.compilable import compilable

ACTION, REWARD, TERMINATED, STATES = range(4)  # the columns of a row; the last is where S begins


@compilable
class ReplayBuffer(NamedTuple):
    """A ring buffer, in which each new transition takes the place of the oldest."""

    rows: np.ndarray  # [slot, column]
    state_size: int
    added: np.ndarray  # one number: how many transitions have ever been added

    def size(self) -> int:
        return min(int(self.added[0]), len(self.rows))

    def add(self, agent: Agent, t: Transition) -> None:
        row = self.rows[self.added[0] % len(self.rows)]
        row[ACTION] = t.action
        row[REWARD] = t.reward
        row[TERMINATED] = 1.0 if t.terminated else 0.0
        agent.store_state(t.state, row[self.state_columns()])
        agent.store_state(t.next_state, row[self.next_state_columns()])
        self.added[0] += 1

    def slot_of(self, age: int) -> int:
        """Return the slot of the transition that was added so many steps before the latest."""
        return (self.added[0] - 1 - age) % len(self.rows)

    def age_in(self, slot: int) -> int:
        """The inverse of `slot_of`."""
        return (self.added[0] - 1 - slot) % len(self.rows)

    def state_columns(self) -> slice:
        return slice(STATES, STATES + self.state_size)

    def next_state_columns(self) -> slice:
        return slice(STATES + self.state_size, STATES + 2 * self.state_size)

    def transition(self, agent: Agent, row: np.ndarray) -> Transition:
        """Return the transition in a row. Its keys are valid until the next one is fetched."""
        terminated = row[TERMINATED] != 0.0
        return Transition(
            agent.load_state(row[self.state_columns()], 0),
            int(row[ACTION]),
            row[REWARD],
            agent.load_state(row[self.next_state_columns()], 1),
            terminated,
            terminated,
        )


def new_replay_buffer(capacity: int, state_size: int) -> ReplayBuffer:
    rows = np.zeros((capacity, STATES + 2 * state_size))
    return ReplayBuffer(rows, state_size, np.zeros(1, np.int64))
