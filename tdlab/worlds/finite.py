"""A finite world as one table, read by the sampler and the exact solver alike."""

from typing import NamedTuple

import numpy as np

from tdlab.core.compilable import compilable
from tdlab.core.stream import Stream
from tdlab.core.tape import Tape

# What happens once a move has landed.
CONTINUES, ENDS, RESTARTS = range(3)
OUTCOME = np.dtype([("reward", "f8"), ("to", "u4"), ("fate", "u4")], align=True)


class Model(NamedTuple):
    """An action draws a plain move, and a plain move has one outcome in each state.

    Plain move a is action a with nothing gone astray. Slip and gusts are one distribution that
    all states share, so they add little to the table.
    """

    outcomes: np.ndarray  # [state, plain move] of OUTCOME
    moves: np.ndarray  # [action, k]: the plain moves that the action can turn into
    chances: np.ndarray  # [action, k]
    starts: np.ndarray  # equally likely
    acting: np.ndarray  # [state]: whether an agent can stand here and choose
    terminal: np.ndarray  # [state]


@compilable
class FiniteSampler(NamedTuple):
    outcomes: np.ndarray
    moves: np.ndarray
    chances: np.ndarray
    starts: np.ndarray
    state: np.ndarray  # unsigned, which spares numba's test for a negative index
    luck: Stream

    def begin(self) -> None:
        several = len(self.starts) > 1
        self.state[0] = self.starts[self.luck.below(len(self.starts)) if several else 0]

    def take(self, action: int, tape: Tape) -> tuple[float, bool]:
        move = action
        if self.moves.shape[1] > 1:
            left, drawn = self.luck.draw(), 0
            for k in range(self.moves.shape[1] - 1):
                left -= self.chances[action, k]
                drawn += int(left >= 0.0)
            move = self.moves[action, drawn]
        outcome = self.outcomes[self.state[0], move]
        tape.drew(move, outcome["to"])
        self.state[0] = outcome["to"]
        if outcome["fate"] == RESTARTS:
            self.begin()
        return outcome["reward"], outcome["fate"] == ENDS


def new_sampler(model: Model, luck: Stream) -> FiniteSampler:
    state = np.zeros(1, np.uint32)
    return FiniteSampler(model.outcomes, model.moves, model.chances, model.starts, state, luck)
