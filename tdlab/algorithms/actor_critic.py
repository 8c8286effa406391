"""Actor-critic, in one step and with eligibility traces: Sutton and Barto, section 13.5."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support import actor as actors
from tdlab.algorithms.support import credit, pseudocode
from tdlab.algorithms.support.actor import ACTOR, CRITIC, log_policy_gradient, next_discount
from tdlab.algorithms.support.agent import STATE_VALUE, Agent, Transition
from tdlab.algorithms.support.credit import Settings, trace_decay
from tdlab.algorithms.support.rule import update_rule
from tdlab.algorithms.support.spec import AlgorithmSpec, Component
from tdlab.core.compilable import compilable
from tdlab.tape.record import Update
from tdlab.worlds.finite.model import Model


@compilable
class EpisodeDiscount(NamedTuple):
    """The book's I, which is γᵗ at time t of an episode and weights the actor's update."""

    factor: float  # γ, or 1 if all steps are to count alike
    current: np.ndarray  # one number

    def advance(self, episode_is_over: bool) -> None:
        self.current[0] = 1.0 if episode_is_over else next_discount(self.current[0], self.factor)

    def reset(self) -> None:
        self.current[0] = 1.0


@update_rule
class OneStepActorCritic(NamedTuple):
    """A critic learns V by TD(0), and its TD error δ also moves the actor's preferences."""

    gamma: float
    beta: float
    discount: EpisodeDiscount

    def learn(self, agent: Agent, t: Transition) -> None:
        actor, critic = agent.component(ACTOR), agent.component(CRITIC)
        target = critic.reward_of(t)
        if not t.terminated:
            target += critic.sampled_v(t.next_state, self.gamma)
        delta = critic.update_with_step_size(t.state, STATE_VALUE, target, 0.0, self.beta)

        actor.recall_policy(t.state)
        alpha, discount = actor.alpha(), self.discount.current[0]
        for action in range(len(actor.policy.actions)):
            if actor.policy.is_legal(t.state, action):
                gradient = log_policy_gradient(actor, action, t.action)
                actor.increment(t.state, action, alpha, (discount, delta, gradient))
        self.discount.advance(t.done)

    def forget(self) -> None:
        self.discount.reset()

    def truncate(self, agent: Agent) -> None:
        self.forget()


@update_rule
class TracedActorCritic(NamedTuple):
    """Each δ also reaches the earlier steps, along the critic's traces and the actor's."""

    gamma: float
    beta: float
    decay: float  # of both kinds of traces, each step
    discount: EpisodeDiscount

    def learn(self, agent: Agent, t: Transition) -> None:
        actor, critic = agent.component(ACTOR), agent.component(CRITIC)
        target = critic.reward_of(t)
        if not t.terminated:
            target += critic.sampled_v(t.next_state, self.gamma)
        delta = critic.update_with_step_size(t.state, STATE_VALUE, target, self.decay, self.beta)

        actor.recall_policy(t.state)
        alpha, discount = actor.alpha(), self.discount.current[0]
        for action in range(len(actor.policy.actions)):
            # An action that this state lacks may still have traces in other states.
            if not actor.policy.is_legal(t.state, action):
                actor.follow_traces(t.state, action, alpha * delta, self.decay)
        for action in range(len(actor.policy.actions)):
            if actor.policy.is_legal(t.state, action):
                gradient = discount * log_policy_gradient(actor, action, t.action)
                actor.increment_with_traces(t.state, action, alpha, delta, self.decay, gradient)
        self.discount.advance(t.done)

    def forget(self) -> None:
        self.discount.reset()

    def truncate(self, agent: Agent) -> None:
        self.forget()


def _new_rule(settings: Settings, model: Model | None) -> OneStepActorCritic | TracedActorCritic:
    discount = EpisodeDiscount(actors.discount_factor(settings), np.ones(1))
    if settings["lambda"] == 0:
        return OneStepActorCritic(settings["gamma"], settings["beta"], discount)
    return TracedActorCritic(settings["gamma"], settings["beta"], trace_decay(settings), discount)


def _remark(settings: Settings, update: Update) -> str:
    if not update.factors:
        return "This one δ moves the critic now, and the actor next."
    remark = f"δ is the critic's. {actors.gradient_remark(settings, update)}"
    return f"{remark} I times that joins the decayed trace." if settings["lambda"] else remark


def _traced_words(settings: Settings, approximate: bool) -> dict[str, str]:
    return {**actors.actor_words(settings, approximate), "actor": "θ" if approximate else "h"}


_CRITIC = Component("Critic", "V", by_action=False, acts=False, step_size="β")
_UP_TO_THE_ERROR = (pseudocode.CHOOSE, pseudocode.ACT, pseudocode.TARGET, pseudocode.ERROR)
_ADVANCE = ("advance", "I ← {next_discount};  S ← S′")

ACTOR_CRITIC: AlgorithmSpec = AlgorithmSpec(
    rule=_new_rule,
    target="«R» + γ ‹V(S′)›",
    pseudocode=(
        ("loop", "From I = 1, repeat for each step:"),
        *_UP_TO_THE_ERROR,
        pseudocode.WRITE,
        ("Actor", "{actor} += α I δ ∇ln π(A|S)"),
        _ADVANCE,
    ),
    words=actors.actor_words,
    remark=_remark,
    parameters=("beta", "lambda", *actors.PARAMETERS),
    defaults={"alpha": 0.1, "beta": 0.1, "lambda": 0.0, "max_steps": 1000},
    policies=("softmax",),
    adapted_parameters=actors.ADAPTED_PARAMETERS,
    variant=lambda settings: ACTOR_CRITIC_WITH_TRACES if settings["lambda"] else ACTOR_CRITIC,
    components=(Component("Actor", "h", factors=("I", "δ", "∇ln π")), _CRITIC),
    learns_policy=True,
    needs_table=False,
    needs_linear=True,
)

ACTOR_CRITIC_WITH_TRACES: AlgorithmSpec = replace(
    ACTOR_CRITIC,
    pseudocode=(
        ("loop", "From I = 1, e = 0, for each step:"),
        *_UP_TO_THE_ERROR,
        pseudocode.TRACE,
        pseudocode.WRITE,
        ("Actor", "e_h ← γλ e_h + I ∇ln π(A|S)"),
        ("Actor", "{actor} ← {actor} + α δ e_h"),
        _ADVANCE,
    ),
    words=_traced_words,
    credit=credit.traces,
    components=(Component("Actor", "h", factors=("δ",)), _CRITIC),
    traced=True,
)
