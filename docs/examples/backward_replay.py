"""A plug-in method with arrays of its own: tdlab --plugin backward_replay.py maze"""

from typing import NamedTuple

import numpy as np

from tdlab.plugin import Agent, Number, Transition, algorithm

CAPACITY = 1000
REPLAYED = Number(
    name="replayed",
    title="Steps replayed",
    help="How many of an episode's last moves are learned from again when it ends.",
    default=100,
    low=0,
    high=CAPACITY,
    whole=True,
)


def empty_memory(states: int, actions: int) -> dict[str, np.ndarray]:
    return {
        "moves": np.zeros((CAPACITY, 4)),  # a ring of S, A, R, S′
        "length": np.zeros(1, np.int64),  # of the episode so far
    }


@algorithm(
    "backward-replay",
    title="Backward replay",
    target="«R» + γ ‹max_a Q(S′, a)›",
    parameters=[REPLAYED],
    make=empty_memory,
    greedy_target=True,
)
class BackwardReplay(NamedTuple):
    """Q-learning that replays each episode from its end, so that a reward flows far back."""

    gamma: float
    replayed: int
    moves: np.ndarray
    length: np.ndarray

    def learn(self, agent: Agent, t: Transition) -> None:
        self.q_update(agent, t)
        if not t.done:
            move = self.moves[self.length[0] % CAPACITY]
            move[0], move[1], move[2], move[3] = t[:4]
            self.length[0] += 1
            return
        for age in range(1, min(self.replayed, self.length[0]) + 1):
            move = self.moves[(self.length[0] - age) % CAPACITY]
            state, action, next_state = int(move[0]), int(move[1]), int(move[3])
            self.q_update(agent, Transition(state, action, move[2], next_state, False, False))
        self.forget()

    def q_update(self, agent: Agent, t: Transition) -> None:
        target = agent.reward_of(t)
        if not t.terminated:
            target += agent.max_q(t.next_state, self.gamma)
        agent.update(t.state, t.action, target)

    def forget(self) -> None:
        self.length[0] = 0
