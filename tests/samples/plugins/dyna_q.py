"""Dyna-Q: Sutton and Barto, section 8.2.  tdlab --plugin dyna_q.py maze"""

from typing import NamedTuple

import numpy as np

from tdlab.plugin import Agent, Number, Transition, algorithm

PLANNING = Number(
    name="planning",
    title="Planning steps",
    help="How many remembered moves are learned from again after each real one.",
    default=5,
    low=0,
    high=100,
    whole=True,
)


def empty_model(states: int, actions: int) -> dict[str, np.ndarray]:
    return {
        "places": np.zeros((states, actions), np.int64),  # in `moves`, from 1; 0 if never tried
        "moves": np.zeros((states * actions + 1, 5)),  # S, A, R, S′, and whether S′ is terminal
        "known": np.zeros(1, np.int64),
    }


@algorithm(
    "dyna-q",
    title="Dyna-Q",
    target="«R» + γ ‹max_a Q(S′, a)›",
    parameters=[PLANNING],
    make=empty_model,
    greedy_target=True,
)
class DynaQ(NamedTuple):
    """Q-learning that also replays moves from a model of what it has seen."""

    gamma: float
    planning: int
    places: np.ndarray
    moves: np.ndarray
    known: np.ndarray

    def learn(self, agent: Agent, t: Transition) -> None:
        self.q_update(agent, t)
        if self.places[t.state, t.action] == 0:
            self.known[0] += 1
            self.places[t.state, t.action] = self.known[0]
        move = self.moves[self.places[t.state, t.action]]
        move[0], move[1], move[2], move[3], move[4] = t[:5]
        for _ in range(self.planning):
            move = self.moves[1 + agent.policy.rng.integers(self.known[0])]
            state, action, next_state = int(move[0]), int(move[1]), int(move[3])
            self.q_update(agent, Transition(state, action, move[2], next_state, move[4] > 0, False))

    def q_update(self, agent: Agent, t: Transition) -> None:
        target = agent.reward_of(t)
        if not t.terminated:
            target += agent.max_q(t.next_state, self.gamma)
        agent.update(t.state, t.action, target)

    def forget(self) -> None:
        for place in range(1, self.known[0] + 1):
            self.places[int(self.moves[place, 0]), int(self.moves[place, 1])] = 0
        self.known[0] = 0
