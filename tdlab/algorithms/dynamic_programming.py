"""Policy evaluation and value iteration: Sutton and Barto, sections 4.1 and 4.4.

A step is one state's backup, and an episode is one sweep over the states.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tdlab.algorithms.support import pseudocode
from tdlab.algorithms.support.agent import STATE_VALUE, Agent
from tdlab.algorithms.support.credit import Settings
from tdlab.algorithms.support.rule import update_rule
from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.algorithms.support.sweep import StateSweep, new_sweep, sweep_words
from tdlab.tape.tape import BEST_ACTION
from tdlab.values.value_function import QueryBuffer
from tdlab.worlds.finite.model import Model


@update_rule
class DynamicProgramming(NamedTuple):
    """Sutton and Barto, equation 4.5; or, if it `maximises`, equation 4.10."""

    maximises: bool
    sweep: StateSweep
    action_values: np.ndarray  # [state, action], as of the state's latest backup

    def is_planning(self) -> bool:
        return True

    def plan_step(self, agent: Agent) -> bool:
        state = self.sweep.begin_backup(agent)
        agent.compute_policy(state)
        probabilities = agent.policy.probabilities
        target = -math.inf if self.maximises else 0.0
        best_action = 0
        for action in range(len(probabilities)):
            if probabilities[action] > 0.0:
                weight = 1.0 if self.maximises else probabilities[action]
                value = self.sweep.expected_return(agent, state, action, weight)
                self.action_values[state, action] = value
                if not self.maximises:
                    target += weight * value
                elif value > target:
                    target = value
                    best_action = action
        if self.maximises:
            agent.annotate(BEST_ACTION, best_action)
        agent.assign(state, STATE_VALUE, target)
        return self.sweep.end_backup()

    def episode_score(self, agent: Agent, episode_return: float) -> float:
        return self.sweep.start_value(agent)

    def rank(self, value_function: Any, query_buffer: QueryBuffer) -> None:
        for action in range(self.action_values.shape[1]):
            value = self.action_values[int(query_buffer.state[0]), action]
            query_buffer.values[action] = -math.inf if math.isnan(value) else value

    def forget(self) -> None:
        self.sweep.position[0] = 0

    def action_scores(self) -> np.ndarray | None:
        return self.action_values.copy() if self.maximises else None


def _new_rule(settings: Settings, model: Model, maximises: bool) -> DynamicProgramming:
    action_values = np.full((model.state_count, model.action_count), np.nan)
    return DynamicProgramming(maximises, new_sweep(settings, model), action_values)


POLICY_EVALUATION = AlgorithmSpec(
    rule=lambda settings, model: _new_rule(settings, model, maximises=False),
    target="Σ_a π(a|S) Σ_s′ p («r» + γ ‹{read}(s′)›)",
    final="Σ_a π(a|S) Σ_s′ p «r»",
    pseudocode=(("loop", "{sweep}; for each S:"), pseudocode.TARGET, pseudocode.WRITE),
    words=sweep_words,
    episode_name="sweep",
    parameters=("in_place",),
    learns_q=False,
    is_prediction=True,
    has_no_step_size=True,
    is_model_based=True,
)

VALUE_ITERATION = replace(
    POLICY_EVALUATION,
    rule=lambda settings, model: _new_rule(settings, model, maximises=True),
    target="max_a Σ_s′ p («r» + γ ‹{read}(s′)›)",
    final="max_a Σ_s′ p «r»",
    is_prediction=False,
    greedy_target=True,
)
