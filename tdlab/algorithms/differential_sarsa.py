"""Differential SARSA, for tasks that never end: Sutton and Barto, section 10.3."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support import pseudocode
from tdlab.algorithms.support.agent import Agent, Transition
from tdlab.algorithms.support.rule import update_rule
from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.core import catalogue


@update_rule
class DifferentialSarsa(NamedTuple):
    """SARSA with no discount, on rewards less their average R̄: equations 10.10 and 10.12."""

    beta: float
    estimate: np.ndarray  # one number: R̄

    def learn(self, agent: Agent, t: Transition) -> int:
        next_action = agent.select_action(t.next_state)
        target = agent.reward_of(t) + agent.less_average_reward(self.estimate[0])
        target += agent.sampled_q(t.next_state, next_action, 1.0)
        delta = agent.update(t.state, t.action, target)
        self.estimate[0] += self.beta * delta
        return next_action

    def forget(self) -> None:
        self.estimate[0] = 0.0

    def average_reward(self) -> np.ndarray:
        return self.estimate


DIFFERENTIAL_SARSA = AlgorithmSpec(
    rule=lambda settings, model: DifferentialSarsa(settings["beta"], np.zeros(1)),
    target="«R» − R̄ + ‹Q(S′, A′)›",
    pseudocode=(
        pseudocode.CHOOSE_FIRST,
        *pseudocode.SARSA_UP_TO_THE_ERROR,
        ("average", "R̄ ← R̄ + β δ"),
        pseudocode.WRITE,
        pseudocode.ADVANCE_BOTH,
    ),
    parameters=("beta",),
    defaults={"alpha": 0.1, "beta": 0.01},
    adapted_parameters={
        "beta": replace(
            catalogue.BETA,
            title="Step size of R̄",
            help="How far each TD error moves the estimate of the average reward.",
        )
    },
    maximises_average_reward=True,
    needs_table=False,
)
