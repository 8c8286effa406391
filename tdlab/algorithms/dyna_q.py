"""Dyna-Q and Dyna-Q+: Sutton and Barto, sections 8.2 and 8.3."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support import planning, pseudocode
from tdlab.algorithms.support.agent import Agent, Transition
from tdlab.algorithms.support.learned_model import LearnedModel
from tdlab.algorithms.support.planning import (
    has_no_masks_or_counts,
    planning_rule,
    q_update,
    q_update_with_reward,
)
from tdlab.algorithms.support.sample_model import SampleModel, new_sample_model
from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.core.rng import integer_below, next_word
from tdlab.tape.tape import PLANNING_UPDATE, STEPS_SINCE_TRIED


@planning_rule
class DynaQ(NamedTuple):
    """Q-learning that also learns from a model of its past steps. The box in section 8.2."""

    gamma: float
    planning: int  # n, the number of planning updates in each step
    model: SampleModel

    def learn(self, agent: Agent, t: Transition) -> None:
        q_update(agent, t, self.gamma)  # direct reinforcement learning
        self.model.remember(t)  # model learning
        if self.planning == 0:
            return
        # Both branches are the same on purpose. The compiler makes a copy of the loop for each, and
        # drops from the first the checks that the condition has already answered.
        if has_no_masks_or_counts(agent):
            self.plan(agent)
        else:
            self.plan(agent)

    def plan(self, agent: Agent) -> None:
        """Make n updates, each from the model's outcome for a random pair that has been tried."""
        pairs_tried = self.model.size()
        random_bits = agent.policy.rng.word()
        for i in range(self.planning):
            agent.annotate(PLANNING_UPDATE, i + 1)
            random_bits = next_word(random_bits)
            entry = integer_below(pairs_tried, random_bits)
            q_update(agent, self.model.transition(entry), self.gamma)

    def learned_model(self) -> LearnedModel:
        return LearnedModel.of(self.model)


@planning_rule
class DynaQPlus(NamedTuple):
    """Dyna-Q whose planning adds κ√τ to the reward of a pair that is untried for τ steps."""

    gamma: float
    planning: int  # n, the number of planning updates in each step
    kappa: float
    model: SampleModel

    def learn(self, agent: Agent, t: Transition) -> None:
        q_update(agent, t, self.gamma)
        self.model.remember(t)
        # Planning may also consider the state's untried actions, as staying put with no reward.
        for action in range(len(agent.policy.actions)):
            if agent.policy.is_legal(t.state, action) and not self.model.knows(t.state, action):
                self.model.store(Transition(t.state, action, 0.0, t.state, False, False), 0)
        if self.planning == 0:
            return
        random_bits = agent.policy.rng.word()
        for i in range(self.planning):
            agent.annotate(PLANNING_UPDATE, i + 1)
            random_bits = next_word(random_bits)
            entry = integer_below(self.model.size(), random_bits)  # a random pair, tried or not
            simulated = self.model.transition(entry)
            tau = self.model.steps_since_tried(entry)
            agent.annotate(STEPS_SINCE_TRIED, tau)
            reward = agent.reward_with_bonus(simulated, self.kappa * math.sqrt(tau))
            q_update_with_reward(agent, simulated, reward, self.gamma)

    def learned_model(self) -> LearnedModel:
        model = LearnedModel.of(self.model)
        return model._replace(bonuses=self.kappa * np.sqrt(model.steps_since_tried))


def _box(planned_target: str, *after_remembering: pseudocode.Line) -> tuple[pseudocode.Line, ...]:
    return (
        pseudocode.LOOP,
        pseudocode.CHOOSE,
        pseudocode.ACT,
        pseudocode.TARGET,
        pseudocode.ERROR,
        pseudocode.WRITE,
        planning.REMEMBER,
        *after_remembering,
        ("when", "Repeat n times:"),
        ("recall", "S, A, R, S′ ← a random entry of Model"),
        ("planned target", f"target ← {planned_target}"),
        planning.PLANNED_ERROR,
        planning.PLANNED_WRITE,
    )


DYNA_Q = AlgorithmSpec(
    rule=lambda settings, model: DynaQ(
        settings["gamma"],
        settings["planning"],
        new_sample_model(model.state_count, model.action_count),
    ),
    target=planning.Q_TARGET,
    pseudocode=_box(planning.Q_TARGET),
    parameters=("planning",),
    defaults={"alpha": 0.1},
    greedy_target=True,
    has_random_updates=True,
    learns_model=True,
)

_TARGET_WITH_BONUS = "«R» + «κ√τ» + γ ‹max_a Q(S′, a)›"
DYNA_Q_PLUS = replace(
    DYNA_Q,
    rule=lambda settings, model: DynaQPlus(
        settings["gamma"],
        settings["planning"],
        float(settings["kappa"]),
        new_sample_model(model.state_count, model.action_count),
    ),
    planned_targets=(_TARGET_WITH_BONUS, "«R» + «κ√τ»"),
    pseudocode=_box(_TARGET_WITH_BONUS, ("assume", "Model(S, a) ← 0, S for each untried a")),
    parameters=("planning", "kappa"),
    has_bonus=True,
)
