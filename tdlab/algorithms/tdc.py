"""TD(0) with gradient correction: Sutton and Barto, section 11.7."""

from dataclasses import replace
from typing import NamedTuple

from tdlab.algorithms.off_policy_td import ratio_words
from tdlab.algorithms.support import pseudocode
from tdlab.algorithms.support.agent import STATE_VALUE, Agent, Transition
from tdlab.algorithms.support.credit import Settings
from tdlab.algorithms.support.importance import next_alpha, ratio_to_fixed_policy, update_v_by_ratio
from tdlab.algorithms.support.rule import update_rule
from tdlab.algorithms.support.spec import AlgorithmSpec, Component
from tdlab.core import catalogue

VALUES, EXPECTED_ERROR = 1, 2  # the columns that hold V and D


@update_rule
class Tdc(NamedTuple):
    """Follows the gradient of the projected Bellman error, so it is stable off-policy too.

    With V(s) = w · φ(s), and D(s) = v · φ(s) as an estimate of the expected TD error:

        w ← w + α ρ [δ φ(S) − γ D(S) φ(S′)]
        v ← v + β ρ [δ − D(S)] φ(S)
    """

    gamma: float
    beta: float
    is_off_policy: bool

    def learn(self, agent: Agent, t: Transition) -> None:
        values = agent.from_column(VALUES)
        errors = agent.from_column(EXPECTED_ERROR)
        target = values.reward_of(t)
        rho = ratio_to_fixed_policy(agent, t, self.is_off_policy)
        if not t.terminated:
            target += values.sampled_v(t.next_state, self.gamma)
        alpha = next_alpha(values, t.state, STATE_VALUE)
        delta = update_v_by_ratio(values, t.state, target, alpha, rho)
        expected_delta = errors.v(t.state)
        if not t.terminated:  # the gradient correction
            values.increment(t.next_state, STATE_VALUE, alpha, (rho, self.gamma, -expected_delta))
        errors.increment(t.state, STATE_VALUE, self.beta, (rho, delta - expected_delta))


def _words(settings: Settings, approximate: bool) -> dict[str, str]:
    if approximate:
        correction, estimate = "w ← w − α ρ γ D(S) φ(S′)", "v ← v + β ρ (δ − D(S)) φ(S)"
    else:
        correction, estimate = "V(S′) ← V(S′) − α ρ γ D(S)", "D(S) ← D(S) + β ρ (δ − D(S))"
    return ratio_words(settings, approximate) | {"correction": correction, "estimate": estimate}


def _new_rule(settings: Settings, model: object) -> Tdc:
    return Tdc(settings["gamma"], settings["beta"], settings.get("target") == "fixed")


_BETA = replace(catalogue.BETA, help="The step size of D, the estimate of the expected TD error.")
_CORRECTION = Component(
    "Correction", "V", by_action=False, factors=("ρ", "γ", "(−D(S))"), place="(S′)"
)
_EXPECTED_ERROR = Component(
    "Expected δ",
    "D",
    by_action=False,
    acts=False,
    starts_at_zero=True,
    step_size="β",
    factors=("ρ", "δ − D(S)"),
)
TDC = AlgorithmSpec(
    rule=_new_rule,
    target="«R» + γ ‹V(S′)›",
    pseudocode=(
        *pseudocode.OFF_POLICY_UP_TO_THE_ERROR,
        pseudocode.WRITE,
        (_CORRECTION.name, "{correction}"),
        (_EXPECTED_ERROR.name, "{estimate}"),
        pseudocode.ADVANCE,
    ),
    words=_words,
    credit_depends_on_actions=True,
    parameters=("beta", "target"),
    adapted_parameters={"beta": _BETA},
    defaults={"alpha": 0.05, "beta": 0.1},
    target_policies=("same", "fixed"),
    learns_q=False,
    components=(Component("Values", "V", by_action=False, correction=_CORRECTION), _EXPECTED_ERROR),
    is_prediction=True,
    uses_importance_sampling=True,
    needs_table=False,
    needs_linear=True,
)
