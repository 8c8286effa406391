"""One-step actor-critic: Sutton and Barto, section 13.5.  tdlab --plugin actor_critic.py cliff"""

from typing import NamedTuple

from tdlab.plugin import Agent, Component, Transition, algorithm

CRITIC, ACTOR = 1, 2  # the places of the components below


@algorithm(
    "actor-critic",
    title="Actor-critic",
    target="«R» + γ ‹V(S′)›",
    components=(
        Component("Critic", "V", by_action=False, acts=False),
        Component("Actor", "h", step_size="β", factors=("δ", "∇ln π")),
    ),
    pseudocode=(
        ("loop", "Repeat for each step:"),
        ("choose", "Choose A from S, {policy}"),
        ("act", "Take A; observe R, S′"),
        ("target", "target ← R + γ V(S′)"),
        ("error", "δ ← target − V(S)"),
        ("write", "V(S) ← V(S) + α δ"),
        ("Actor", "For each a:  h(S, a) ← h(S, a) + β δ ∇ln π"),
        ("advance", "S ← S′"),
    ),
    policies=("softmax",),
    defaults={"temperature": 1.0},
    needs_table=True,
)
class ActorCritic(NamedTuple):
    """A critic learns V, and its TD error moves the preferences of a softmax policy."""

    gamma: float
    beta: float

    def learn(self, agent: Agent, t: Transition) -> None:
        critic = agent.component(CRITIC)
        target = critic.reward_of(t)
        if not t.terminated:
            target += critic.sampled_v(t.next_state, self.gamma)
        delta = critic.update_v(t.state, target)

        actor = agent.component(ACTOR)
        agent.compute_policy(t.state)
        for action in range(len(agent.policy.actions)):
            if agent.policy.is_legal(t.state, action):
                indicator = 1.0 if action == t.action else 0.0
                gradient = indicator - agent.policy.probabilities[action]
                actor.increment(t.state, action, self.beta, (delta, gradient))
