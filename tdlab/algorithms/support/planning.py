"""What the methods that plan with a learned model share."""

from typing import Any

from tdlab.algorithms.support.agent import Agent, Transition
from tdlab.algorithms.support.rule import RuleClass, update_rule
from tdlab.algorithms.support.sample_model import SampleModel
from tdlab.core.compilable import compilable, compilable_like

Q_TARGET = "«R» + γ ‹max_a Q(S′, a)›"
REMEMBER = ("remember", "Model(S, A) ← R, S′")
PLANNED_ERROR = ("planned error", "δ ← target − {value}")
PLANNED_WRITE = ("planned write", "{write}")


@compilable
def q_update(agent: Agent, t: Transition, gamma: float) -> None:
    """Q(S, A) ← Q(S, A) + α [R + γ max_a Q(S′, a) − Q(S, A)]"""
    q_update_with_reward(agent, t, agent.reward_of(t), gamma)


@compilable
def q_update_with_reward(agent: Agent, t: Transition, reward: float, gamma: float) -> None:
    """As `q_update`, for a reward that the caller has already noted on the tape."""
    target = reward
    if not t.terminated:
        target += agent.max_q(t.next_state, gamma)
    agent.update(t.state, t.action, target)


@compilable
def has_no_masks_or_counts(agent: Agent) -> bool:
    """Whether every action is legal everywhere, and α does not depend on counts."""
    return len(agent.policy.legal) == 0 and len(agent.step_sizes.counts) == 0


class _PlanningDefaults:
    """The methods of a rule whose only arrays are those of its `model`."""

    model: SampleModel

    def is_full(self) -> bool:
        return self.model.is_full()

    def forget(self) -> None:
        self.model.clear()

    def grown(self: Any) -> Any:
        return self._replace(model=self.model.grown())


def planning_rule(rule: RuleClass) -> RuleClass:
    """Mark a NamedTuple with a field `model` as an update rule."""
    return update_rule(compilable_like(_PlanningDefaults, rule))
