"""TD(0) and TD(λ) prediction: Sutton and Barto, sections 6.1 and 12.2."""

from dataclasses import replace
from typing import NamedTuple

from tdlab.algorithms.off_policy_td import OFF_POLICY_TD
from tdlab.algorithms.support import credit, pseudocode
from tdlab.algorithms.support.agent import STATE_VALUE, Agent, Transition
from tdlab.algorithms.support.credit import trace_decay
from tdlab.algorithms.support.rule import update_rule
from tdlab.algorithms.support.spec import TRACE_PARAMETERS, AlgorithmSpec


@update_rule
class TemporalDifference(NamedTuple):
    """TD prediction. Sutton and Barto, equation 6.2, and with traces 12.5 to 12.7."""

    gamma: float
    decay: float  # of the traces, each step; 0 for TD(0)

    def learn(self, agent: Agent, t: Transition) -> None:
        target = agent.reward_of(t)
        if not t.terminated:
            target += agent.sampled_v(t.next_state, self.gamma)
        agent.update_with_traces(t.state, STATE_VALUE, target, self.decay)


_ON_POLICY = AlgorithmSpec(
    rule=lambda settings, model: TemporalDifference(settings["gamma"], trace_decay(settings)),
    target="«R» + γ ‹V(S′)›",
    pseudocode=pseudocode.ONE_STEP,
    defaults={"alpha": 0.05},
    learns_q=False,
    is_prediction=True,
    needs_table=False,
)

TD = replace(
    _ON_POLICY,
    parameters=("target",),
    target_policies=("same", "fixed"),
    variant=lambda settings: OFF_POLICY_TD if settings.get("target") == "fixed" else _ON_POLICY,
)

TD_LAMBDA = replace(
    _ON_POLICY,
    pseudocode=(
        *pseudocode.TD_LAMBDA_UP_TO_THE_ERROR,
        pseudocode.TRACE,
        pseudocode.WRITE,
        pseudocode.ADVANCE,
    ),
    credit=credit.traces,
    parameters=TRACE_PARAMETERS,
    defaults={"alpha": 0.02, "lambda": 0.8},
    traced=True,
)
