"""SARSA and SARSA(λ): Sutton and Barto, sections 6.4 and 12.7."""

from typing import NamedTuple

from tdlab.algorithms.method import Method, Settings, Step, move_toward
from tdlab.core.compilable import compilable
from tdlab.core.tape import NO_ACTION, SAMPLED, Tape
from tdlab.policies.policy import Policy
from tdlab.values.store import Store


@compilable
class Sarsa(NamedTuple):
    alpha: float
    gamma: float
    decay: float  # of the traces, each step

    def learn(self, step: Step, store: Store, policy: Policy, tape: Tape) -> tuple[float, int]:
        target, chosen = tape.reward_term(1.0, step.reward), NO_ACTION
        if not step.ended:
            chosen = policy.act(store, step.after, tape)
            value = store.read(step.after, chosen)
            target += tape.value_term(SAMPLED, self.gamma, 1.0, step.after, chosen, value)
        new = move_toward(target, store, step.key, step.action, self.alpha, self.decay, tape)
        return new, chosen


def _with_traces(settings: Settings) -> Sarsa:
    factor = settings["gamma"] if settings["decay"] == "gamma-lambda" else 1.0
    return Sarsa(settings["alpha"], settings["gamma"], factor * settings["lambda"])


_UP_TO_THE_ERROR = (
    ("loop", "Repeat for each step:"),
    ("act", "Take A; observe R, S′"),
    ("choose next", "Choose A′ from S′, {policy}"),
    ("target", "target ← {target}"),
    ("error", "δ ← target − {value}"),
)
_WRITE_AND_GO_ON = (("write", "{write}"), ("advance", "S ← S′;  A ← A′"))

SARSA = Method(
    rule=lambda settings: Sarsa(settings["alpha"], settings["gamma"], 0.0),
    bootstrap="Q(S′, A′)",
    pseudocode=(
        ("choose", "At the start, choose A, {policy}"),
        *_UP_TO_THE_ERROR,
        *_WRITE_AND_GO_ON,
    ),
)

SARSA_LAMBDA = Method(
    rule=_with_traces,
    bootstrap="Q(S′, A′)",
    pseudocode=(
        ("choose", "At the start, e ← 0; choose A"),
        *_UP_TO_THE_ERROR,
        ("trace", "e ← {decay} e;  {visit}"),
        *_WRITE_AND_GO_ON,
    ),
    parameters=("lambda", "trace", "decay"),
    defaults={"alpha": 0.1},  # traces multiply the step size
)
