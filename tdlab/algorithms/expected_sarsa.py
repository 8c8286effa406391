"""Expected SARSA: Sutton and Barto, section 6.6. It updates before it chooses the next action."""

from typing import NamedTuple

from tdlab.algorithms.method import CHOOSE_THEN_LEARN, Method, Step, move_toward
from tdlab.core.compilable import compilable
from tdlab.core.tape import AVERAGED, NO_ACTION, Tape
from tdlab.policies.policy import Policy
from tdlab.values.store import Store


@compilable
class ExpectedSarsa(NamedTuple):
    alpha: float
    gamma: float
    greedy_target: bool

    def learn(self, step: Step, store: Store, policy: Policy, tape: Tape) -> tuple[float, int]:
        target = tape.reward_term(1.0, step.reward)
        if not step.ended:
            policy.weigh(store, step.after, self.greedy_target)
            for action in range(len(policy.actions)):
                chance, value = policy.chances[action], store.read(step.after, action)
                target += tape.value_term(AVERAGED, self.gamma, chance, step.after, action, value)
        return move_toward(target, store, step.key, step.action, self.alpha, 0.0, tape), NO_ACTION


EXPECTED_SARSA = Method(
    rule=lambda given: ExpectedSarsa(given["alpha"], given["gamma"], given["target"] == "greedy"),
    bootstrap="Σ_a π(a|S′) Q(S′, a)",
    pseudocode=CHOOSE_THEN_LEARN,
    parameters=("target",),
)
