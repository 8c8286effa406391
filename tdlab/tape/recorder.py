"""The tape that remembers one step in full. Only the interpreter runs it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Self

import numpy as np

from tdlab.tape.record import Branch, State, StepRecord, Term, Update
from tdlab.tape.tape import (
    BEHAVIOUR_PROBABILITY,
    BONUS,
    GREEDY,
    ONWARD,
    RATIO,
    SIGMA,
    TARGET_PROBABILITY,
    TIMES_SEEN,
    Tape,
)

BRANCH_ANNOTATIONS = (RATIO, SIGMA, TIMES_SEEN, TARGET_PROBABILITY, BEHAVIOUR_PROBABILITY, BONUS)


class Recorder(Tape):
    """Builds a `StepRecord` from the notes of one step, and passes them on as any tape does."""

    record: StepRecord
    on_update: Callable[[], None]  # is called after each update
    _state_of: Callable[[int], State]
    _open_branches: list[Branch]  # of the target that is being built
    _kept_returns: dict[int, list[Branch]]  # by time
    _latest_return: Branch | None
    _factors: tuple[float, ...]

    @classmethod
    def around(cls, tape: Tape, state_of: Callable[[int], State], how: int = GREEDY) -> Self:
        """A recorder with this tape's observers.

        `state_of` turns a value function's key into a state. `how` says how the step's action was
        selected, in case the step before has done that.
        """
        self = cls(*tape)
        self.record = StepRecord(how)
        self.on_update = lambda: None
        self._state_of = state_of
        self._open_branches = []
        self._kept_returns = {}
        self._latest_return = None
        self._factors = ()
        return self

    def on_action(self, action: int, how: int) -> None:
        super().on_action(action, how)
        if self.record.state:  # the agent has moved, so this is A′
            self.record.next_choice = int(action), how
        else:
            self.record.how = how
            self.record.chosen_now = True

    def on_departure(self, state: np.ndarray, key: int, action: int) -> None:
        super().on_departure(state, key, action)
        self.record.state = tuple(state.tolist())
        self.record.action = int(action)

    def on_outcome(self, move: int, landing: int) -> None:
        super().on_outcome(move, landing)
        self.record.move = int(move)
        self.record.landing = int(landing)

    def on_arrival(self, state: np.ndarray, key: int, reward: float) -> None:
        super().on_arrival(state, key, reward)
        self.record.next_state = tuple(state.tolist())
        self.record.reward = float(reward)

    def on_step_end(self, ending: int) -> None:
        super().on_step_end(ending)
        self.record.ending = ending

    def is_recording(self) -> bool:
        return True

    def branch(
        self, share: float, action: int, reward: float, next_state: int, terminated: bool
    ) -> float:
        state = self._state_of(next_state)
        branch = Branch(float(share), int(action), float(reward), state, bool(terminated))
        self._open_branches.append(branch)
        return super().branch(share, action, reward, next_state, terminated)

    def value_term(self, role: int, gamma: float, share: float, action: int, value: float) -> float:
        onward = self._latest_return if role == ONWARD else None
        term = Term(role, gamma, float(share), int(action), float(value), onward)
        if not self._open_branches:
            raise ValueError("A target must begin with agent.reward_of(t).")
        self._open_branches[-1].terms.append(term)
        return super().value_term(role, gamma, share, action, value)

    def annotate(self, kind: int, number: float) -> None:
        owner = self._open_branches[-1] if kind in BRANCH_ANNOTATIONS else self.record
        owner.annotations[kind] = float(number)

    def note_factors(self, factors: tuple[float, ...]) -> None:
        self._factors = tuple(map(float, factors))

    def keep(self, time: int) -> None:
        self._kept_returns[time] = self._open_branches
        self._latest_return = self._open_branches[0]
        self._open_branches = []

    def recall(self, time: int) -> None:
        self._open_branches = self._kept_returns[time]

    def scale_target(self, factor: float, target: float) -> float:
        # These are copies, since an earlier step's return goes on with the unscaled branch.
        self._open_branches = [
            replace(branch, share=float(factor * branch.share)) for branch in self._open_branches
        ]
        return super().scale_target(factor, target)

    def on_write(
        self,
        key: int,
        action: int,
        old: float,
        target: float,
        alpha: float,
        gain: float,
        new: float,
    ) -> None:
        if self._factors:
            super().incremented(key, action, old, target, alpha, gain, new)
        else:
            super().on_write(key, action, old, target, alpha, gain, new)
        update = Update(
            state=self._state_of(key),
            action=int(action),
            branches=self._open_branches,
            annotations=self.record.annotations,
            old=float(old),
            target=float(target),
            alpha=float(alpha),
            reach=float(gain),
            new=float(new),
            factors=self._factors,
        )
        self.record.updates.append(update)
        self.record.annotations = {}
        self._open_branches = []
        self._factors = ()
        self.on_update()

    incremented = on_write
