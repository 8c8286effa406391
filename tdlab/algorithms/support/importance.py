"""Importance sampling: the ratio ρ = π(A | S) / b(A | S), and updates that it weights."""

from tdlab.algorithms.support.agent import STATE_VALUE, Agent, Transition
from tdlab.core.compilable import compilable
from tdlab.policies.policy import FIXED, SAME
from tdlab.tape.tape import (
    ALPHA_BEFORE_RATIO,
    BEHAVIOUR_PROBABILITY,
    TARGET_PROBABILITY,
    UPDATE_RATIO,
)


@compilable
def probability_of(agent: Agent, state: int, action: int, policy_kind: int) -> float:
    """The probability of an action under this kind of policy; SAME is the behaviour policy."""
    agent.policy.compute_probabilities(agent.value_function.values_in(state), state, policy_kind)
    return agent.policy.probabilities[action]


@compilable
def ratio_of(agent: Agent, target_probability: float, behaviour_probability: float) -> float:
    """π / b, noted on the transition whose reward has just been taken.

    An action that b never takes, as when the user drives, says nothing about π and gets ρ = 0.
    """
    agent.annotate(TARGET_PROBABILITY, target_probability)
    agent.annotate(BEHAVIOUR_PROBABILITY, behaviour_probability)
    return target_probability / behaviour_probability if behaviour_probability > 0.0 else 0.0


@compilable
def ratio_to_fixed_policy(agent: Agent, t: Transition, is_off_policy: bool) -> float:
    """ρ of a transition for the fixed target policy, or for b itself unless `is_off_policy`."""
    target_probability = probability_of(agent, t.state, t.action, FIXED if is_off_policy else SAME)
    return ratio_of(agent, target_probability, probability_of(agent, t.state, t.action, SAME))


@compilable
def next_alpha(agent: Agent, state: int, action: int) -> float:
    """α for the next update of this value, which is counted."""
    return agent.step_sizes.next_size(state, agent.first_column + action, agent.tape)


@compilable
def update_v_by_ratio(agent: Agent, state: int, target: float, alpha: float, rho: float) -> float:
    """V(s) ← V(s) + α ρ δ, or w ← w + α ρ δ φ(s). Returns δ."""
    agent.annotate(UPDATE_RATIO, rho)
    agent.annotate(ALPHA_BEFORE_RATIO, alpha)
    return agent.update_with_step_size(state, STATE_VALUE, target, 0.0, alpha * rho)
