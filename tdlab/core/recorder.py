"""The tape that remembers one step in full. Only the interpreter runs it."""

from typing import Any

import numpy as np

from tdlab.core.record import Branch, State, StepRecord, Term, Update
from tdlab.core.tape import ONWARD, RATIO, SIGMA, TIMES_SEEN, Tape


class Recorder(Tape):
    record: StepRecord

    def __init__(self, watch: Any) -> None:
        self.record = StepRecord(how=watch.last_choice())
        self._states: dict[int, State] = {}
        self._open: list[Branch] = []
        self._kept: dict[int, list[Branch]] = {}
        self._latest: Branch | None = None

    def _state(self, key: int) -> State:
        return self._states.get(key, (int(key),))  # a table's key is the state's number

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

    def branch(self, share: float, action: int, reward: float, after: int, ended: bool) -> float:
        move = float(share), int(action), float(reward), self._state(after), bool(ended)
        self._open.append(Branch(*move))
        return super().branch(share, action, reward, after, ended)

    def value_term(self, role: int, gamma: float, share: float, action: int, value: float) -> float:
        onward = self._latest if role == ONWARD else None
        self._open[-1].terms.append(
            Term(role, gamma, float(share), int(action), float(value), onward)
        )
        return super().value_term(role, gamma, share, action, value)

    def aside(self, kind: int, number: float) -> None:
        owner = self._open[-1] if kind in (RATIO, SIGMA, TIMES_SEEN) else self.record
        owner.asides[kind] = float(number)

    def keep(self, place: int) -> None:
        self._kept[place], self._latest, self._open = self._open, self._open[0], []

    def recall(self, place: int) -> None:
        self._open = self._kept[place]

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
        record, numbers = self.record, map(float, (old, target, alpha, reach, new))
        record.updates.append(
            Update(self._state(key), int(action), self._open, record.asides, *numbers)
        )
        self._open, record.asides = [], {}

    def close_step(self, ending: int) -> None:
        super().close_step(ending)
        self.record.ending = ending
