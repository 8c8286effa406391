"""The interface between the episode loop and an update rule."""

from typing import Any, Self, TypeVar

import numpy as np

from tdlab.algorithms.support.agent import Agent, Transition
from tdlab.algorithms.support.learned_model import LearnedModel
from tdlab.core.compilable import compilable, compilable_like
from tdlab.tape.tape import NO_ACTION
from tdlab.values.value_function import QueryBuffer

RuleClass = TypeVar("RuleClass", bound=type)


class Rule:
    """An update rule is a NamedTuple of parameters and arrays, marked with `update_rule`.

    Most rules write only `learn`, and get the other methods as they stand here.
    """

    def learn(self, agent: Agent, t: Transition) -> int | None:
        """Make the updates for one transition.

        A rule that has selected the next action returns it, and the agent then takes it.
        """

    def is_planning(self) -> bool:
        """Whether the next step is a backup from a model, in which the agent does not move.

        A rule that plans within a real step, as Dyna does, loops in `learn` instead.
        """
        return False

    def plan_step(self, agent: Agent) -> bool:
        """Make one such backup, and return whether it completes the episode."""
        return False

    def episode_score(self, agent: Agent, episode_return: float) -> float:
        """What the learning curve shows for an episode that ended with a backup."""
        return episode_return

    def is_full(self) -> bool:
        """Whether the rule's arrays must grow before the next step."""
        return False

    def forget(self) -> None:
        """Clear the rule's arrays, as they were before any learning. It is called between runs."""

    def rank(self, value_function: Any, query_buffer: QueryBuffer) -> None:
        """Fill the buffer with a score for each action, which is largest for the greedy ones."""
        value_function.evaluate(query_buffer)

    # Only the interpreter calls the methods below, so they may allocate.

    def grown(self) -> Self:
        """A copy of the rule with larger arrays."""
        return self

    def truncate(self, agent: Agent) -> None:
        """Make the pending updates, because an edit or the user has ended the episode."""

    def waiting(self) -> np.ndarray:
        """The (state, action) pairs whose updates are still pending, oldest first."""
        return np.zeros((0, 2), int)

    def average_reward(self) -> np.ndarray | None:
        """The array whose one number is the rule's estimate R̄ of the reward per step, if any."""
        return None

    def learned_model(self) -> LearnedModel | None:
        """A copy of the model that the rule learns and plans with, if it has one."""
        return None

    def replay_rows(self) -> np.ndarray | None:
        """The array of the rule's replay buffer, whose unchanged rows checkpoints share."""
        return None

    def action_scores(self) -> np.ndarray | None:
        """[state, action] scores that define a greedy policy, for a rule that learns no Q."""
        return None


def update_rule(rule: RuleClass) -> RuleClass:
    """Mark a NamedTuple as an update rule, which numba can compile."""
    return compilable_like(Rule, rule)


@compilable
def action_or_none(selected: int | None) -> int:
    """What `learn` returned as an integer, since a variable of a kernel has one type."""
    if selected is None:
        return NO_ACTION
    return int(selected)
