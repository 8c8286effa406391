"""Expected SARSA: Sutton and Barto, section 6.6. It updates before it chooses the next action."""

from typing import NamedTuple

from tdlab.algorithms.agent import Agent, Step
from tdlab.algorithms.method import ONE_STEP, Method, update_rule
from tdlab.core.tape import NO_ACTION, Tape
from tdlab.policies.policy import KINDS


@update_rule
class ExpectedSarsa(NamedTuple):
    gamma: float
    target_policy: int

    def learn(self, step: Step, agent: Agent, tape: Tape) -> int:
        target = tape.branch(1.0, step.action, step.reward, step.after, step.ended)
        if not step.ended:
            target = agent.plus_expected(target, step.after, self.target_policy, self.gamma, tape)
        agent.move_toward(target, step.key, step.action, 0.0, tape)
        return NO_ACTION


EXPECTED_SARSA = Method(
    rule=lambda settings, _: ExpectedSarsa(settings["gamma"], KINDS[settings["target"]]),
    target="«R» + γ ‹Σ_a π(a|S′) Q(S′, a)›",
    pseudocode=ONE_STEP,
    parameters=("target",),
    needs_table=False,
)
