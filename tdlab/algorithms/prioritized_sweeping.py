"""Prioritized sweeping: Sutton and Barto, section 8.4."""

from typing import NamedTuple

from tdlab.algorithms.support import planning, pseudocode
from tdlab.algorithms.support.agent import Agent, Transition
from tdlab.algorithms.support.learned_model import LearnedModel
from tdlab.algorithms.support.planning import planning_rule, q_update
from tdlab.algorithms.support.priority_queue import (
    Predecessors,
    PriorityQueue,
    new_predecessors,
    new_priority_queue,
)
from tdlab.algorithms.support.sample_model import NONE, SampleModel, new_sample_model
from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.tape.tape import PLANNING_UPDATE, PRIORITY, PRIORITY_OF_MOVE


@planning_rule
class PrioritizedSweeping(NamedTuple):
    """Plans backward from the values that have changed most. The box in section 8.4."""

    gamma: float
    planning: int  # n, the most planning updates in one step
    theta: float  # the threshold that a priority must exceed
    model: SampleModel
    predecessors: Predecessors
    queue: PriorityQueue

    def learn(self, agent: Agent, t: Transition) -> None:
        entry = self.remember(t)
        agent.annotate(PRIORITY_OF_MOVE, self.queue_if_above_threshold(agent, entry))
        for i in range(self.planning):
            if self.queue.is_empty():
                break
            agent.annotate(PLANNING_UPDATE, i + 1)
            agent.annotate(PRIORITY, self.queue.top_priority())
            simulated = self.model.transition(self.queue.pop())
            q_update(agent, simulated, self.gamma)
            predecessor = self.predecessors.first[simulated.state]
            while predecessor != NONE:
                self.queue_if_above_threshold(agent, predecessor)
                predecessor = self.predecessors.following(predecessor)

    def queue_if_above_threshold(self, agent: Agent, entry: int) -> float:
        """Return P = |R + γ max_a Q(S′, a) − Q(S, A)|, and queue the entry if that exceeds θ."""
        t = self.model.transition(entry)
        target = t.reward
        if not t.terminated:
            target += self.gamma * agent.q(t.next_state, agent.best_action(t.next_state))
        priority = abs(target - agent.q(t.state, t.action))
        if priority > self.theta:
            self.queue.insert(entry, priority)
        return priority

    def remember(self, t: Transition) -> int:
        """Model(S, A) ← R, S′, which makes the pair a predecessor of S′ alone."""
        if self.model.knows(t.state, t.action):
            entry = self.model.numbers[t.state, t.action]
            self.predecessors.remove(self.model.transition(entry).next_state, entry)
        entry = self.model.remember(t)
        self.predecessors.add(t.next_state, entry)
        return entry

    def forget(self) -> None:
        self.model.clear()
        self.predecessors.clear()
        self.queue.clear()

    def grown(self) -> "PrioritizedSweeping":
        return self._replace(
            model=self.model.grown(),
            predecessors=self.predecessors.grown(),
            queue=self.queue.grown(),
        )

    def learned_model(self) -> LearnedModel:
        return LearnedModel.of(self.model)._replace(queue=self.queue.in_order())


PRIORITIZED_SWEEPING = AlgorithmSpec(
    rule=lambda settings, model: PrioritizedSweeping(
        settings["gamma"],
        settings["planning"],
        float(settings["theta"]),
        new_sample_model(model.state_count, model.action_count),
        new_predecessors(model.state_count),
        new_priority_queue(),
    ),
    target=planning.Q_TARGET,
    pseudocode=(
        pseudocode.LOOP,
        pseudocode.CHOOSE,
        pseudocode.ACT,
        planning.REMEMBER,
        ("queue", "Queue S, A if its abs(δ) > θ"),
        ("when", "Repeat up to n times:"),
        ("recall", "S, A, R, S′ ← first in the queue"),
        ("planned target", "target ← {target}"),
        planning.PLANNED_ERROR,
        planning.PLANNED_WRITE,
        ("predecessors", "Queue each predecessor likewise"),
    ),
    parameters=("planning", "theta"),
    greedy_target=True,
    learns_model=True,
    has_queue=True,
)
