"""A finite world's transition table, and the environment that samples it.

The exact solvers read the same table, so they solve the very world that the agent meets.
"""

from typing import NamedTuple

import numpy as np

from tdlab.core.arrays import frozen
from tdlab.core.compilable import compilable
from tdlab.core.rng import Rng
from tdlab.tape.tape import NO_ACTION, Tape

# The kinds of outcome. After RESTARTS, as on a cliff, the episode goes on from a starting state.
CONTINUES, TERMINATES, RESTARTS = range(3)
# "to" is the state where a move lands, which is the next state unless the outcome restarts.
OUTCOME = np.dtype([("reward", "f8"), ("to", "u4"), ("kind", "u4")], align=True)
LONGEST_SCAN = 16  # Among more outcomes, bisection narrows the search for a sampled one.


class Model(NamedTuple):
    """The dynamics p(s′, r | s, a), in two stages.

    An action leads at random to one of a few *moves*, and a move has one outcome in each state.
    On a grid, a move is a direction and a gust, whose probabilities all states share, so slip and
    gusts add little to the table. In a graph, each branch of each action is a move of its own.
    """

    outcomes: np.ndarray  # [state, move] of OUTCOME
    deviations: np.ndarray  # [state, move]: the reward's standard deviation; no rows if all are 0
    moves: np.ndarray  # [action, k]: the moves that the action can lead to
    probabilities: np.ndarray  # [state, action, k] of those moves; one row if all states share it
    starts: np.ndarray  # the states in which episodes begin
    start_probabilities: np.ndarray
    legal: np.ndarray  # [state, action]; no rows if every action is legal everywhere
    acting: np.ndarray  # [state]: whether an agent can be here and choose an action
    terminal: np.ndarray  # [state]
    # [state, move]: the next state, or the first start after a restart. Each step waits for this
    # read, so it is a compact table apart from `outcomes`.
    next_states: np.ndarray

    @property
    def state_count(self) -> int:
        return len(self.acting)

    @property
    def action_count(self) -> int:
        return len(self.moves)

    def allowed_in(self, state: int) -> np.ndarray:
        """Return, for each action, whether it can be taken in this state."""
        if len(self.legal):
            return self.legal[state] & self.acting[state]
        return np.full(len(self.moves), self.acting[state])

    def allowed(self) -> np.ndarray:
        """Return [state, action]: whether the action can be taken in the state."""
        acting = np.broadcast_to(self.acting[:, None], (len(self.acting), len(self.moves)))
        return self.legal & acting if len(self.legal) else acting


def new_model(*, outcomes: np.ndarray, starts: np.ndarray, **other_fields: np.ndarray) -> Model:
    """Return a read-only model, given all its fields but `next_states`."""
    first_start = starts[0] if len(starts) else np.uint32(0)
    next_states = np.where(outcomes["kind"] == RESTARTS, first_start, outcomes["to"])
    model = Model(outcomes=outcomes, starts=starts, next_states=next_states, **other_fields)
    return Model(*(frozen(np.ascontiguousarray(array)) for array in model))


@compilable
class StateDistribution(NamedTuple):
    """A probability distribution over some states."""

    states: np.ndarray
    cumulative: np.ndarray  # their cumulative probabilities

    def draw_state(self, rng: Rng) -> int:
        """Sample a state by bisection. If there is only one, no random number is used."""
        low, high = 0, len(self.states) - 1
        uniform = rng.random() if high else 0.0
        while low < high:
            middle = (low + high) // 2
            if uniform >= self.cumulative[middle]:
                low = middle + 1
            else:
                high = middle
        return self.states[low]


@compilable
class FiniteEnv(NamedTuple):
    """Samples a `Model`, whose fields of the same names it shares."""

    outcomes: np.ndarray
    next_states: np.ndarray
    deviations: np.ndarray
    moves: np.ndarray
    cumulative: np.ndarray  # the model's probabilities, summed along their last axis
    start_distribution: StateDistribution
    restart_distribution: StateDistribution  # differs only with exploring starts
    state: np.ndarray  # unsigned, which spares numba's test for a negative index
    rng: Rng

    def reset(self, episode: int) -> None:
        self.state[0] = self.start_distribution.draw_state(self.rng)

    def step(self, action: int, tape: Tape) -> tuple[float, bool]:
        state = self.state[0]
        move = action
        if self.moves.shape[1] > 1:
            uniform = self.rng.random()
            row = min(state, len(self.cumulative) - 1)
            k, end = 0, self.moves.shape[1] - 1
            while end - k > LONGEST_SCAN:
                middle = (k + end) >> 1
                is_beyond = uniform >= self.cumulative[row, action, middle]
                k, end = (middle + 1, end) if is_beyond else (k, middle)
            for i in range(k, end):
                k += int(uniform >= self.cumulative[row, action, i])  # no branch to mispredict
            move = self.moves[action, k]
        noise = 0.0
        if len(self.deviations) and self.deviations[state, move] > 0.0:
            noise = self.deviations[state, move] * self.rng.normal()
        outcome = self.outcomes[state, move]
        tape.on_outcome(move, outcome["to"])
        self.state[0] = self.next_states[state, move]
        if len(self.restart_distribution.states) > 1 and outcome["kind"] == RESTARTS:
            self.state[0] = self.restart_distribution.draw_state(self.rng)
        return outcome["reward"] + noise, outcome["kind"] == TERMINATES

    def scripted_action(self) -> int:
        return NO_ACTION

    def is_truncated(self) -> bool:
        return False


def _cumulative(weights: np.ndarray) -> np.ndarray:
    """Return cumulative probabilities that end at exactly 1, so that no draw falls beyond them."""
    sums = weights.cumsum(axis=-1)
    return frozen(sums / np.maximum(sums[..., -1:], 1e-300))


def new_finite_env(model: Model, rng: Rng, anywhere: bool = False) -> FiniteEnv:
    """Return an environment. With `anywhere`, episodes begin in any state: exploring starts."""
    restarts = StateDistribution(model.starts, _cumulative(model.start_probabilities))
    starts = restarts
    if anywhere:
        states = frozen(np.flatnonzero(model.acting).astype(np.uint32))
        starts = StateDistribution(states, _cumulative(np.ones(len(states))))
    return FiniteEnv(
        outcomes=model.outcomes,
        next_states=model.next_states,
        deviations=model.deviations,
        moves=model.moves,
        cumulative=_cumulative(model.probabilities),
        start_distribution=starts,
        restart_distribution=restarts,
        state=np.zeros(1, np.uint32),
        rng=rng,
    )
