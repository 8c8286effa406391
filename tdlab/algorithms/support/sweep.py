"""A sweep over the states of a known model, which all of dynamic programming shares."""

from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support.agent import Agent
from tdlab.algorithms.support.credit import Settings
from tdlab.core.arrays import frozen
from tdlab.core.compilable import compilable
from tdlab.tape.tape import STEPS_INTO_SWEEP
from tdlab.worlds.finite.model import RESTARTS, TERMINATES, Model


@compilable
class StateSweep(NamedTuple):
    """The order of the backups, and the expected returns from which they are made."""

    gamma: float
    model: Model
    states: np.ndarray  # the non-terminal ones, in the order of a sweep
    position: np.ndarray  # the index among those of the next backup
    old_values: np.ndarray  # [state]: V as the sweep began; empty if the sweep is in place

    def begin_backup(self, agent: Agent) -> int:
        """Return the state whose turn it is."""
        if len(self.old_values):
            agent.annotate(STEPS_INTO_SWEEP, self.position[0])
            if self.position[0] == 0:
                for state in range(len(self.old_values)):
                    self.old_values[state] = agent.v(state)
        # An edit of the world can shorten the list of states in mid-sweep.
        return self.states[min(self.position[0], len(self.states) - 1)]

    def end_backup(self) -> bool:
        """Move on to the next state, and return whether the sweep is complete."""
        is_last = self.position[0] + 1 >= len(self.states)
        self.position[0] = 0 if is_last else self.position[0] + 1
        return is_last

    def expected_return(self, agent: Agent, state: int, action: int, weight: float) -> float:
        """Σ p(s′, r | s, a) [r + γ V(s′)].

        `weight` is the action's share of the whole target, for the tape. A fall from a cliff has
        one outcome for each start.
        """
        model = self.model
        row = min(state, len(model.probabilities) - 1)  # a grid has one row for all states
        total = 0.0
        for k in range(model.moves.shape[1]):
            if model.probabilities[row, action, k] == 0.0:
                continue
            outcome = model.outcomes[state, model.moves[action, k]]
            restarts = outcome["kind"] == RESTARTS
            terminated = outcome["kind"] == TERMINATES
            for start in range(len(model.starts) if restarts else 1):
                probability = model.probabilities[row, action, k]
                probability *= model.start_probabilities[start] if restarts else 1.0
                next_state = model.starts[start] if restarts else outcome["to"]
                value = agent.outcome_reward(
                    weight * probability, action, outcome["reward"], next_state, terminated
                )
                if not terminated:
                    value += self.discounted_value(agent, next_state)
                total += probability * value
        return total

    def discounted_value(self, agent: Agent, state: int) -> float:
        """γ V(s), from the previous sweep if there are two arrays."""
        if len(self.old_values):
            return agent.earlier_v(self.old_values[state], self.gamma)
        return agent.sampled_v(state, self.gamma)

    def start_value(self, agent: Agent) -> float:
        """The expected value of the starting state, which a learning curve shows for a sweep."""
        model = self.model
        total = 0.0
        for start in range(len(model.starts)):
            total += model.start_probabilities[start] * agent.v(model.starts[start])
        return total


def new_sweep(settings: Settings, model: Model) -> StateSweep:
    """Return a sweep that is about to begin."""
    return StateSweep(
        gamma=settings["gamma"],
        model=model,
        states=frozen(np.flatnonzero(model.acting)),
        position=np.zeros(1, np.int64),
        old_values=np.zeros(0 if settings["in_place"] else model.state_count),
    )


def sweep_words(settings: Settings, approximate: bool) -> dict[str, str]:
    """Name the array from which a backup reads."""
    if settings["in_place"]:
        return {"read": "V", "sweep": "Sweep again and again"}
    return {"read": "V_old", "sweep": "In each sweep, V_old ← V"}
