"""What all methods share: the step they learn from, the update, and their description."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from tdlab.core.compilable import compilable
from tdlab.core.tape import Tape
from tdlab.policies.policy import Policy
from tdlab.values.store import Store

Settings = Mapping[str, Any]


class Step(NamedTuple):
    """S, A, R, S′, with the states as the store's keys. A step cap does not count as ended."""

    key: int
    action: int
    reward: float
    after: int
    ended: bool


class Rule(Protocol):
    def learn(self, step: Step, store: Store, policy: Policy, tape: Tape) -> tuple[float, int]:
        """Make this step's update. Return the new value, and A′ if the rule chose it."""


@compilable
def move_toward(
    target: float, store: Store, key: int, action: int, alpha: float, decay: float, tape: Tape
) -> float:
    """value ← value + α δ, passed back along traces if there are any. Returns the new value."""
    old = store.read(key, action)
    reach = store.nudge(key, action, alpha * (target - old), decay)
    new = store.read(key, action)
    tape.wrote(key, action, old, target, alpha, reach, new)
    return new


@dataclass(frozen=True)
class Method:
    """A named use of a rule.

    Pseudocode lines are (part of the step, text). In their text, {value}, {target}, {policy},
    {decay}, {visit} and {write} stand for what depends on the set-up.
    """

    rule: Callable[[Settings], Rule]
    bootstrap: str  # the symbols that follow "R + γ" in the target
    pseudocode: tuple[tuple[str, str], ...]
    parameters: tuple[str, ...] = ()  # beyond those that every method has
    defaults: Settings = field(default_factory=dict)
    learns_q: bool = True
    greedy_target: bool = False

    @property
    def traced(self) -> bool:
        return "lambda" in self.parameters


# The box of each method that chooses its action at the start of a step.
CHOOSE_THEN_LEARN = (
    ("loop", "Repeat for each step:"),
    ("choose", "Choose A from S, {policy}"),
    ("act", "Take A; observe R, S′"),
    ("target", "target ← {target}"),
    ("error", "δ ← target − {value}"),
    ("write", "{write}"),
    ("advance", "S ← S′"),
)
