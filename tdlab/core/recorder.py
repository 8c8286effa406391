"""The tape that remembers one step in full. Only the interpreter runs it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tdlab.core.tape import GOES_ON, NO_ACTION, Tape

State = tuple[Any, ...]  # (number,) in a finite world, coordinates in a continuous one


@dataclass(frozen=True)
class Term:
    """discount × share × amount: one addend of a target. A reward has no role."""

    discount: float
    amount: float
    state: State  # where the reward led, or whose value this is
    role: int | None = None
    share: float = 1.0
    action: int = NO_ACTION


@dataclass(frozen=True)
class Update:
    state: State
    action: int
    terms: tuple[Term, ...]
    old: float
    target: float
    alpha: float
    reach: float
    new: float

    @property
    def delta(self) -> float:
        return self.target - self.old


@dataclass
class StepRecord:
    how: int  # the way that `action` was chosen, perhaps in the step before
    chosen_now: bool = False
    state: State = ()
    action: int = NO_ACTION
    move: int = NO_ACTION
    landing: int = 0
    reward: float = 0.0
    after: State = ()
    next_choice: tuple[int, int] | None = None  # A′ and how it was chosen
    ending: int = GOES_ON
    updates: list[Update] = field(default_factory=list)


class Recorder(Tape):
    record: StepRecord
    _states: dict[int, State]
    _terms: list[Term]

    def __init__(self, watch: Any) -> None:
        self.record = StepRecord(how=watch.last_choice())
        self._states, self._terms = {}, []

    def chose(self, action: int, how: int) -> None:
        super().chose(action, how)
        if self.record.state:
            self.record.next_choice = int(action), how
        else:
            self.record.how, self.record.chosen_now = how, True

    def leave(self, state: np.ndarray, key: int, action: int) -> None:
        super().leave(state, key, action)
        self.record.state = self._states[key] = tuple(state.tolist())
        self.record.action = int(action)

    def drew(self, move: int, landing: int) -> None:
        self.record.move, self.record.landing = int(move), int(landing)

    def arrive(self, state: np.ndarray, key: int, reward: float) -> None:
        super().arrive(state, key, reward)
        self.record.after = self._states[key] = tuple(state.tolist())
        self.record.reward = float(reward)

    def reward_term(self, discount: float, reward: float) -> float:
        self._terms.append(Term(discount, float(reward), self.record.after))
        return super().reward_term(discount, reward)

    def value_term(
        self, role: int, discount: float, share: float, key: int, action: int, value: float
    ) -> float:
        state = self._states[key]
        self._terms.append(Term(discount, float(value), state, role, float(share), int(action)))
        return super().value_term(role, discount, share, key, action, value)

    def wrote(
        self,
        key: int,
        action: int,
        old: float,
        target: float,
        alpha: float,
        reach: float,
        new: float,
    ) -> None:
        super().wrote(key, action, old, target, alpha, reach, new)
        numbers = map(float, (old, target, alpha, reach, new))
        update = Update(self._states[key], int(action), tuple(self._terms), *numbers)
        self.record.updates.append(update)
        self._terms = []

    def close_step(self, ending: int) -> None:
        super().close_step(ending)
        self.record.ending = ending
