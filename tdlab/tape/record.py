"""The record of one step: its transition, and each update with the terms of its target."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tdlab.tape.tape import (
    AVERAGE_REWARD,
    BEST_ACTION,
    DRIFT,
    MEAN_RETURN,
    NO_ACTION,
    ONGOING,
    ONWARD,
)

State = tuple[Any, ...]  # (number,) in a finite world, coordinates in a continuous one


@dataclass(eq=False, repr=False, slots=True)  # a return can be a chain too long to recurse into
class Term:
    """A value in a target, which adds gamma × share × amount to its branch."""

    role: int  # such as SAMPLED or BEST
    gamma: float
    share: float
    action: int  # the value's column
    amount: float
    onward: "Branch | None" = None  # if the amount is a later return, the branch that made it

    def weight(self, discounted: bool = True) -> float:
        return self.gamma * self.share if discounted else self.share


@dataclass(eq=False, repr=False, slots=True)
class Branch:
    """One transition in a target: its reward, and terms for what follows."""

    share: float  # its weight in the target
    action: int
    reward: float
    next_state: State
    terminated: bool
    terms: list[Term] = field(default_factory=list)
    annotations: dict[int, float] = field(default_factory=dict)  # annotations, such as RATIO

    @property
    def average_reward(self) -> float | None:
        """The R̄ that is subtracted from its reward, if any."""
        return next((term.amount for term in self.terms if term.role == AVERAGE_REWARD), None)

    def chain(self, discounted: bool = True) -> Iterator[tuple[float, "Branch"]]:
        """This branch and those that go on from it, each with its weight in the target."""
        weight = self.share
        branch = self
        while True:
            yield weight, branch
            term = next((term for term in branch.terms if term.role == ONWARD), None)
            if term is None or term.onward is None:
                return
            weight *= term.weight(discounted)
            branch = term.onward


class Addend(NamedTuple):
    """A reward or a value, with its weight in the whole target."""

    weight: float
    amount: float
    branch: Branch
    term: Term | None  # None for the reward

    @property
    def source(self) -> tuple[State, int]:
        """(state, column) of a stored value."""
        assert self.term is not None
        return self.branch.next_state, self.term.action


@dataclass(frozen=True)
class Update:
    """One change of a value toward a target, which is the weighted sum of its branches."""

    state: State
    action: int  # the value's column, which also tells its component
    branches: list[Branch]
    annotations: dict[int, float]  # annotations, such as COUNT
    old: float
    target: float
    alpha: float
    reach: float  # the gain: how far the value moves for each unit of α δ
    new: float
    factors: tuple[float, ...] = ()  # of an increment, whose target is old + their product

    @property
    def delta(self) -> float:
        return self.target - self.old

    @property
    def push(self) -> float:
        """The change of each value for each unit of its eligibility trace, usually α δ."""
        return self.alpha * (self.delta + self.annotations.get(DRIFT, 0.0))

    @property
    def counted(self) -> list[Branch]:
        """The branches, without those that a max over actions passed over."""
        best = self.annotations.get(BEST_ACTION)
        return [branch for branch in self.branches if best in (None, branch.action)]

    def addends(self, discounted: bool = True) -> Iterator[Addend]:
        """The target as a flat sum of weight × amount."""
        for first in self.counted:
            for weight, branch in first.chain(discounted):
                yield Addend(weight, branch.reward, branch, None)
                for term in branch.terms:
                    if term.role != ONWARD and term.share:
                        yield Addend(weight * term.weight(discounted), term.amount, branch, term)

    def bootstraps(self) -> list[Addend]:
        """The addends that are stored values, the largest part of the target first."""
        stored = (
            each
            for each in self.addends()
            if each.term and each.term.role not in (MEAN_RETURN, AVERAGE_REWARD)
        )
        found = [each for each in stored if each.weight]
        return sorted(found, key=lambda each: (-abs(each.weight * each.amount), -abs(each.weight)))


@dataclass
class StepRecord:
    """All that happened in one step."""

    how: int  # the way that `action` was chosen, perhaps in the step before
    chosen_now: bool = False  # the action was selected in this step
    state: State = ()  # none if the step was a backup with no move
    action: int = NO_ACTION
    move: int = NO_ACTION  # in a finite world, the move that the action turned into
    landing: int = 0  # the state that it led to, before any restart
    reward: float = 0.0
    next_state: State = ()
    next_choice: tuple[int, int] | None = None  # A′ and how it was chosen
    ending: int = ONGOING
    updates: list[Update] = field(default_factory=list)
    annotations: dict[int, float] = field(default_factory=dict)  # that belong to no update
