"""Off-policy semi-gradient TD(0), or `td` with a target policy: Sutton and Barto, section 11.1."""

from typing import NamedTuple

from tdlab.algorithms.support import pseudocode
from tdlab.algorithms.support.agent import STATE_VALUE, Agent, Transition
from tdlab.algorithms.support.credit import Settings
from tdlab.algorithms.support.importance import next_alpha, ratio_to_fixed_policy, update_v_by_ratio
from tdlab.algorithms.support.rule import update_rule
from tdlab.algorithms.support.spec import AlgorithmSpec


@update_rule
class OffPolicyTd(NamedTuple):
    """Sutton and Barto, equation 11.2: w ← w + α ρ δ ∇V(S)."""

    gamma: float

    def learn(self, agent: Agent, t: Transition) -> None:
        target = agent.reward_of(t)
        rho = ratio_to_fixed_policy(agent, t, True)
        if not t.terminated:
            target += agent.sampled_v(t.next_state, self.gamma)
        update_v_by_ratio(agent, t.state, target, next_alpha(agent, t.state, STATE_VALUE), rho)


def ratio_words(settings: Settings, approximate: bool) -> dict[str, str]:
    """The words of a box whose updates are weighted by ρ."""
    return {"step_size": "α ρ", "ratio": "π(A|S) / b(A|S)"}


OFF_POLICY_TD = AlgorithmSpec(
    rule=lambda settings, model: OffPolicyTd(settings["gamma"]),
    target="«R» + γ ‹V(S′)›",
    pseudocode=(*pseudocode.OFF_POLICY_UP_TO_THE_ERROR, pseudocode.WRITE, pseudocode.ADVANCE),
    words=ratio_words,
    credit_depends_on_actions=True,
    learns_q=False,
    is_prediction=True,
    uses_importance_sampling=True,
    can_be_unstable=True,
    needs_table=False,
)
