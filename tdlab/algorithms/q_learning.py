"""Q-learning: Sutton and Barto, section 6.5."""

from typing import NamedTuple

from tdlab.algorithms.method import CHOOSE_THEN_LEARN, Method, Step, move_toward
from tdlab.core.compilable import compilable
from tdlab.core.tape import BEST, NO_ACTION, PASSED_OVER, Tape
from tdlab.policies.policy import Policy
from tdlab.values.store import Store


@compilable
class QLearning(NamedTuple):
    alpha: float
    gamma: float

    def learn(self, step: Step, store: Store, policy: Policy, tape: Tape) -> tuple[float, int]:
        target = tape.reward_term(1.0, step.reward)
        if not step.ended:
            greedy, top, _ = policy.best(store, step.after)
            target += tape.value_term(BEST, self.gamma, 1.0, step.after, greedy, top)
            for action in range(len(policy.actions)):
                if action != greedy:
                    value = store.read(step.after, action)
                    tape.value_term(PASSED_OVER, self.gamma, 0.0, step.after, action, value)
        return move_toward(target, store, step.key, step.action, self.alpha, 0.0, tape), NO_ACTION


Q_LEARNING = Method(
    rule=lambda settings: QLearning(settings["alpha"], settings["gamma"]),
    bootstrap="max_a Q(S′, a)",
    pseudocode=CHOOSE_THEN_LEARN,
    greedy_target=True,
)
