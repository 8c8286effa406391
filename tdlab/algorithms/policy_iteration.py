"""Policy iteration: Sutton and Barto, section 4.3.

A step is one state's backup. An episode is one phase: a whole evaluation, or an improvement.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tdlab.algorithms.dynamic_programming import POLICY_EVALUATION
from tdlab.algorithms.support import pseudocode
from tdlab.algorithms.support.agent import STATE_VALUE, Agent
from tdlab.algorithms.support.credit import Settings
from tdlab.algorithms.support.rule import update_rule
from tdlab.algorithms.support.sweep import StateSweep, new_sweep
from tdlab.core.arrays import records
from tdlab.tape.tape import (
    BEST_ACTION,
    EVALUATION_SWEEP,
    POLICY_CHANGED,
    POLICY_CHANGES,
    POLICY_NUMBER,
)
from tdlab.values.value_function import QueryBuffer
from tdlab.worlds.finite.model import Model

# Action values this close, relative to their size, are tied. A policy that switched for less could
# follow rounding errors back and forth for ever.
TIE_TOLERANCE = 1e-9
PROBABILITY_TOLERANCE = 1e-9  # for the rounding error in a sum of probabilities


@update_rule
class PolicyIteration(NamedTuple):
    """Evaluates a policy until its values settle, then makes it greedy, and so on in turn."""

    theta: float  # An evaluation ends with a sweep in which every change is smaller.
    max_sweeps: int  # of one evaluation, which never settles if γ = 1 and the policy loops
    sweep: StateSweep
    policy: np.ndarray  # [state, action]: π(a | s)
    action_values: np.ndarray  # [action], of the state that is being improved
    progress: np.ndarray  # one record; see `_new_rule`

    def is_planning(self) -> bool:
        return True

    def plan_step(self, agent: Agent) -> bool:
        progress = self.progress[0]
        state = self.sweep.begin_backup(agent)
        self.adopt_first_policy(agent, state)
        agent.annotate(POLICY_NUMBER, progress["policy_number"])
        if progress["is_improving"]:
            self.improve(agent, state)
        else:
            self.evaluate_state(agent, state)
        return self.sweep.end_backup() and self.end_sweep()

    def evaluate_state(self, agent: Agent, state: int) -> None:
        """V(s) ← Σ_a π(a | s) Σ p(s′, r | s, a) [r + γ V(s′)]"""
        progress = self.progress[0]
        target = 0.0
        for action in range(self.policy.shape[1]):
            probability = self.policy[state, action]
            if probability > 0.0:
                target += probability * self.sweep.expected_return(
                    agent, state, action, probability
                )
        progress["largest_change"] = max(progress["largest_change"], abs(target - agent.v(state)))
        agent.annotate(EVALUATION_SWEEP, progress["sweeps"] + 1)
        agent.assign(state, STATE_VALUE, target)

    def improve(self, agent: Agent, state: int) -> None:
        """π(s) ← argmax_a Σ p(s′, r | s, a) [r + γ V(s′)], shared equally among tied actions."""
        values = self.action_values
        best_action = 0
        for action in range(len(values)):
            values[action] = -math.inf
            if agent.policy.is_legal(state, action):
                values[action] = self.sweep.expected_return(agent, state, action, 1.0)
            if values[action] > values[best_action]:
                best_action = action
        tie_threshold = values[best_action] - TIE_TOLERANCE * abs(values[best_action])

        greedy_actions = 0
        policy_changes = False
        for action in range(len(values)):
            if values[action] >= tie_threshold:
                greedy_actions += 1
            elif self.policy[state, action] > 0.0:
                policy_changes = True
        if policy_changes:
            self.progress[0]["changed_states"] += 1
            for action in range(len(values)):
                is_greedy = values[action] >= tie_threshold
                self.policy[state, action] = 1.0 / greedy_actions if is_greedy else 0.0

        agent.annotate(BEST_ACTION, best_action)
        agent.annotate(POLICY_CHANGED, greedy_actions if policy_changes else 0)
        if self.sweep.position[0] + 1 >= len(self.sweep.states):
            agent.annotate(POLICY_CHANGES, self.progress[0]["changed_states"])
        agent.look_ahead(state, values[best_action])

    def end_sweep(self) -> bool:
        """Go on to the other phase if this one is complete, and return whether it is."""
        progress = self.progress[0]
        progress["sweeps"] += 1
        has_settled = progress["largest_change"] < self.theta
        progress["largest_change"] = 0.0
        if not (progress["is_improving"] or has_settled or progress["sweeps"] >= self.max_sweeps):
            return False
        if progress["changed_states"]:
            progress["policy_number"] += 1
        progress["is_improving"] = 1 - progress["is_improving"]
        progress["sweeps"] = 0
        progress["changed_states"] = 0
        return True

    def adopt_first_policy(self, agent: Agent, state: int) -> None:
        """Copy the user's policy into a state that has none yet, or has lost its action."""
        total = 0.0
        for action in range(self.policy.shape[1]):
            if agent.policy.is_legal(state, action):
                total += self.policy[state, action]
        if total < 1.0 - PROBABILITY_TOLERANCE or self.progress[0]["policy_number"] == 0:
            agent.compute_policy(state)
            for action in range(self.policy.shape[1]):
                self.policy[state, action] = agent.policy.probabilities[action]

    def episode_score(self, agent: Agent, episode_return: float) -> float:
        return self.sweep.start_value(agent)

    def rank(self, value_function: Any, query_buffer: QueryBuffer) -> None:
        for action in range(self.policy.shape[1]):
            query_buffer.values[action] = self.policy[int(query_buffer.state[0]), action]

    def forget(self) -> None:
        self.sweep.position[0] = 0
        progress = self.progress[0]
        progress["policy_number"] = 0
        progress["is_improving"] = 0
        progress["sweeps"] = 0
        progress["changed_states"] = 0
        progress["largest_change"] = 0.0

    def action_scores(self) -> np.ndarray | None:
        return np.where(self.policy.any(axis=1, keepdims=True), self.policy, np.nan)


def _new_rule(settings: Settings, model: Model) -> PolicyIteration:
    return PolicyIteration(
        theta=settings["theta"],
        max_sweeps=settings["max_sweeps"],
        sweep=new_sweep(settings, model),
        policy=np.zeros((model.state_count, model.action_count)),
        action_values=np.zeros(model.action_count),
        progress=records(
            1,
            policy_number="i8",  # how many improvements have changed the policy
            is_improving="i8",
            sweeps="i8",  # that this phase has completed
            changed_states="i8",  # in this improvement
            largest_change="f8",  # Δ, in this sweep
        ),
    )


POLICY_ITERATION = replace(
    POLICY_EVALUATION,
    rule=_new_rule,
    pseudocode=(
        ("loop", "Evaluation: sweep until Δ < θ; for each S:"),
        pseudocode.TARGET,
        pseudocode.WRITE,
        ("then", "Improvement: sweep once; for each S:"),
        ("look ahead", "best ← max_a Σ_s′ p (r + γ {read}(s′))"),
        ("improve", "π(S) ← the action that gives it"),
    ),
    episode_name="phase",
    parameters=("in_place", "theta", "max_sweeps"),
    policies=("uniform", "fixed"),
    is_prediction=False,
    greedy_target=True,
)
