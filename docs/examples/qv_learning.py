"""A plug-in method that learns two functions: tdlab --plugin qv_learning.py cliff"""

from typing import NamedTuple

from tdlab.plugin import Agent, Component, Transition, algorithm

Q, V = 1, 2  # the places of the components below


@algorithm(
    "qv-learning",
    title="QV-learning",
    target="«R» + γ ‹V(S′)›",
    components=(
        Component("Action values", "Q"),
        Component("State values", "V", by_action=False, acts=False),
    ),
)
class QvLearning(NamedTuple):
    """V learns by TD(0), and Q learns from the same target, which needs no next action."""

    gamma: float

    def learn(self, agent: Agent, t: Transition) -> None:
        agent.component(Q).update(t.state, t.action, self.target(agent, t))
        agent.component(V).update_v(t.state, self.target(agent, t))

    def target(self, agent: Agent, t: Transition) -> float:
        target = agent.reward_of(t)
        if not t.terminated:
            target += agent.component(V).sampled_v(t.next_state, self.gamma)
        return target
