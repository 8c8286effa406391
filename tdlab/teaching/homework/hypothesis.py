"""A guess at what a program does: a method, its parameters, and any mistakes.

The methods are declared here as data, for testing many steps at once. Tests tie them to the rules
in `tdlab.algorithms`, by checking runs of those rules.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tdlab.core.registry import ALGORITHMS
from tdlab.teaching.homework.history import TableHistory
from tdlab.teaching.homework.schedules import Clock, FittedSchedule


class Family(Enum):
    """Which values a step updates, and when."""

    ONE_STEP = auto()
    TRACES = auto()
    N_STEP = auto()
    MONTE_CARLO = auto()


@dataclass
class Lookahead:
    """What the targets of some updates can see. Every array has an entry for each update."""

    history: TableHistory
    when: np.ndarray  # the step after which the update is made
    last: np.ndarray  # the last step in the target, which leads to S′
    tables: np.ndarray | int = 0  # the table that learns, if there are two
    masked: bool = False  # a maximum leaves out the actions that S′ does not allow
    reads_late: bool = False  # S′ has already had all its updates of this step

    @cached_property
    def next_row(self) -> np.ndarray:
        """[update, action]: Q(S′, ·)"""
        return self.next_row_of(self.tables)

    @property
    def other_next_row(self) -> np.ndarray:
        """Q(S′, ·) in the table that does not learn."""
        return self.next_row_of(1 - self.tables)

    @property
    def row(self) -> np.ndarray:
        """Q(S, ·)"""
        return self.history.rows(self.when, self.history.recording.states[self.last], self.tables)

    @property
    def action(self) -> np.ndarray:
        return self.history.recording.actions[self.last]

    @property
    def next_action(self) -> np.ndarray:
        """A′, or a negative number where the episode ends before it is taken."""
        return self.history.next_actions[self.last]

    def next_row_of(self, tables: np.ndarray | int) -> np.ndarray:
        states = self.history.recording.next_states[self.last]
        return self.history.rows(self.when + self.reads_late, states, tables)

    def maximum(self) -> np.ndarray:
        return self.next_row.max(axis=1, where=self._allowed, initial=-np.inf)

    def mean(self) -> np.ndarray:
        allowed = np.broadcast_to(self._allowed, self.next_row.shape)
        return self.next_row.sum(axis=1, where=allowed) / allowed.sum(axis=1)

    @property
    def _allowed(self) -> Any:
        recording = self.history.recording
        if not self.masked or recording.allowed is None:
            return True
        return recording.allowed[recording.next_states[self.last]]


# Returns the value of S′ for each update, or [update, option] if it could be one of several.
NextValue = Callable[[Lookahead], np.ndarray]


def value_of(rows: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """Return each row's value of its action. Where that is unknown, every action is an option."""
    values = np.take_along_axis(rows, actions[:, None] % rows.shape[1], axis=1)
    return np.where(actions[:, None] < 0, rows, values) if (actions < 0).any() else values


def value_of_best(selecting: np.ndarray, evaluating: np.ndarray) -> np.ndarray:
    """Return one table's value of the other's best action. Each of tied actions is an option."""
    is_best = selecting == selecting.max(axis=1, keepdims=True)
    return np.where(is_best, evaluating, value_of(evaluating, selecting.argmax(axis=1)))


def sampled(ahead: Lookahead) -> np.ndarray:
    return value_of(ahead.next_row, ahead.next_action)


def double(ahead: Lookahead) -> np.ndarray:
    return value_of_best(ahead.next_row, ahead.other_next_row)


def td_update(q: Any, r: Any, gamma: Any, v: Any, alpha: Any) -> Any:
    """Return the new value. Over n steps, r is the discounted sum of rewards, and gamma is γⁿ."""
    return q + alpha * (r + gamma * v - q)


class TabularMethod(NamedTuple):
    """A method that can be recognised from its updates."""

    name: str  # in the registry
    family: Family
    next_value: NextValue
    by_action: bool = True
    is_expected: bool = False  # its next value is (1 − ε) × the maximum + ε × the mean
    tables: int = 1

    @property
    def title(self) -> str:
        return ALGORITHMS[self.name].title.partition(",")[0]


# Of methods that fit equally well, the first is named.
METHODS = (
    TabularMethod("q-learning", Family.ONE_STEP, Lookahead.maximum),
    TabularMethod("sarsa", Family.ONE_STEP, sampled),
    TabularMethod("expected-sarsa", Family.ONE_STEP, Lookahead.maximum, is_expected=True),
    TabularMethod("td", Family.ONE_STEP, Lookahead.maximum, by_action=False),
    TabularMethod("double-q", Family.ONE_STEP, double, tables=2),
    TabularMethod("mc-control", Family.MONTE_CARLO, sampled),
    TabularMethod("mc-prediction", Family.MONTE_CARLO, Lookahead.maximum, by_action=False),
    TabularMethod("n-step-sarsa", Family.N_STEP, sampled),
    TabularMethod("n-step-expected-sarsa", Family.N_STEP, Lookahead.maximum, is_expected=True),
    TabularMethod("n-step-td", Family.N_STEP, Lookahead.maximum, by_action=False),
    TabularMethod("sarsa-lambda", Family.TRACES, sampled),
    TabularMethod("q-lambda", Family.TRACES, Lookahead.maximum),
    TabularMethod("td-lambda", Family.TRACES, Lookahead.maximum, by_action=False),
)

ByStep = Callable[[TableHistory, np.ndarray], np.ndarray]
BOOTSTRAPPING = Family.ONE_STEP, Family.TRACES, Family.N_STEP


@dataclass(frozen=True, eq=False)
class Mistake:
    """A common mistake, as the parts of an update that it replaces."""

    description: str
    families: tuple[Family, ...] = BOOTSTRAPPING
    applies: Callable[[TabularMethod], bool] = lambda method: True
    next_value: NextValue | None = None
    formula: Callable[..., Any] | None = None  # in place of `td_update`
    state: ByStep | None = None  # whose value is updated
    action: ByStep | None = None
    reward: ByStep | None = None
    terminated: ByStep | None = None  # where the target has no next value
    skipped: ByStep | None = None  # where no update is made
    # Whether a change of another cell belongs to the mistake, from the step and that cell.
    also_changes: Callable[[TableHistory, np.ndarray, np.ndarray], np.ndarray] | None = None
    is_vague: bool = False  # it also fits what other mistakes do, so it is named last of all


@dataclass(frozen=True, eq=False)
class ProgramHypothesis:
    """All that is needed to predict a program's updates from its transitions."""

    method: TabularMethod
    mistakes: tuple[Mistake, ...] = ()
    alpha: FittedSchedule = field(default_factory=lambda: FittedSchedule(0.5))
    gamma: float = 1.0
    epsilon: FittedSchedule = field(default_factory=lambda: FittedSchedule(0.0))
    lambda_: float = 0.0
    n: int = 1
    trace: str = "accumulating"
    visits: str = "every"

    # Ways of writing a method that are all correct
    is_late: bool = False  # an update waits until A′ has been taken
    is_deferred: bool = False  # one-step updates wait for the end of the episode
    is_backward: bool = False  # an episode's updates go from its last step to its first
    is_masked: bool = False
    bootstraps_cut_returns: bool = False  # Monte Carlo, in a truncated episode
    clears_other_actions: bool = False  # a replacing trace sets the state's other traces to 0
    cuts_on_ties: bool = False  # Q(λ) counts only the first of tied actions as greedy
    cuts_after_update: bool = False  # Q(λ) judges A′ by the updated values
    # (reward, terminated, what the program learns from in its place)
    reward_changes: tuple[tuple[float, bool, float], ...] = ()

    def with_field(self, name: str, value: Any) -> "ProgramHypothesis":
        return replace(self, **{name: value})

    def replaced(self, part: str) -> Any:
        """Return what a mistake puts in place of this part of the update, or None."""
        return next(filter(None, (getattr(each, part) for each in self.mistakes)), None)

    @property
    def uses_epsilon(self) -> bool:
        return self.method.is_expected and not self.replaced("next_value")

    def times(
        self, clock: Clock | None, history: TableHistory, when: np.ndarray, origins: np.ndarray
    ) -> np.ndarray:
        """Return a clock's time for updates that follow the steps `when`, of those `origins`."""
        if clock is Clock.EPISODE:
            return history.recording.episodes[when]
        if clock is Clock.STEP_IN_EPISODE:
            return when - history.episode_start(when)
        if clock in (Clock.STEP, Clock.OWN_COUNT, None):
            return when
        by_state, in_evaluation = clock is Clock.STATE_VISIT, clock is not Clock.LEARNING_VISIT
        return history.visit_counts(by_state, self.visits == "first", in_evaluation)[origins]
