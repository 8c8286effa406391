"""TD(0) prediction: Sutton and Barto, section 6.1."""

from typing import NamedTuple

from tdlab.algorithms.method import CHOOSE_THEN_LEARN, Method, Step, move_toward
from tdlab.core.compilable import compilable
from tdlab.core.tape import NO_ACTION, SAMPLED, Tape
from tdlab.policies.policy import Policy
from tdlab.values.store import Store


@compilable
class TemporalDifference(NamedTuple):
    alpha: float
    gamma: float

    def learn(self, step: Step, store: Store, policy: Policy, tape: Tape) -> tuple[float, int]:
        target = tape.reward_term(1.0, step.reward)
        if not step.ended:
            value = store.read(step.after, 0)
            target += tape.value_term(SAMPLED, self.gamma, 1.0, step.after, 0, value)
        return move_toward(target, store, step.key, 0, self.alpha, 0.0, tape), NO_ACTION


TD = Method(
    rule=lambda settings: TemporalDifference(settings["alpha"], settings["gamma"]),
    bootstrap="V(S′)",
    pseudocode=CHOOSE_THEN_LEARN,
    # Undiscounted, a random walker's values run to many thousands and take millions of steps.
    defaults={"alpha": 0.05, "gamma": 0.9},
    learns_q=False,
)
