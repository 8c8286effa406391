"""What the pictures of a finite world show of one frame: values, a policy and marks, by state."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tdlab.explain.components import learns_values
from tdlab.explain.symbols import NEXT, OLD
from tdlab.solvers.results import Solution, is_largest
from tdlab.ui.session.interaction import Highlights
from tdlab.ui.views.components import (
    StateAction,
    action_of_column,
    estimates_action_values,
    touched_values,
    value_estimates,
)
from tdlab.ui.views.graph.actions import amounts_of
from tdlab.ui.widgets import theme
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.finite_world import FiniteWorld

MOST_MARKS = 60  # of each kind


@dataclass(frozen=True)
class StateValues:
    """One learner's frame, with the exact values that it is compared with."""

    frame: Frame
    world: FiniteWorld
    solution: Solution | None  # None until it is solved
    show_exact: bool  # whether the exact values are the ones on show
    highlights: Highlights
    animation_seconds: float = 0.0  # that a step's animation may take
    marks_step: bool = True  # whether the agent, its move and the update are marked
    # For prediction with linear features: by title, the values that learning may come to.
    linear_solutions: Mapping[str, np.ndarray] = field(default_factory=dict)
    state_distribution: np.ndarray | None = None  # [state]: the weights of their errors

    @property
    def has_estimates(self) -> bool:
        """Whether the method learns values at all, as one that learns only a policy does not."""
        return learns_values(self.frame.config)

    @property
    def by_action(self) -> bool:
        """Whether the values are Q, and not V."""
        return self.has_estimates and estimates_action_values(self.frame.config)

    @cached_property
    def learned(self) -> np.ndarray:
        """[state, action or 1]: the learned values, which are NaN where there is none."""
        if not self.has_estimates:
            return np.full((len(self._allowed), 1), np.nan)
        return self._masked(value_estimates(self.frame))

    @cached_property
    def exact(self) -> np.ndarray | None:
        """The exact values in the shape of the learned ones, or None until they are solved."""
        solution = self.solution
        if solution is None or solution.q.shape != self._allowed.shape:
            return None
        return self._masked(solution.q if self.by_action else solution.v[:, None])

    @property
    def table(self) -> np.ndarray:
        """The values on show: the learned ones, or the exact ones."""
        if not self.show_exact:
            return self.learned
        return np.full_like(self.learned, np.nan) if self.exact is None else self.exact

    @cached_property
    def by_state(self) -> np.ndarray:
        """[state]: the value on show of the state, or of its best action."""
        return best_of(self.table)

    @property
    def value_title(self) -> str:
        """A name for `by_state`."""
        return "Best action's value" if self.learned.shape[1] > 1 else "Value"

    @property
    def amount_title(self) -> str:
        """A name for the policy, if the actions are amounts."""
        amounts = amounts_of(self.world.action_names)
        return self.world.chart_layout.action_title or (amounts and amounts.title) or "Action"

    @property
    def is_greedy(self) -> bool:
        """Whether `policy` is greedy in some values, and not a given or learned distribution."""
        config = self.frame.config
        is_actor = self.frame.action_probabilities is not None
        return (config.learns_q or config.method.greedy_target) and not is_actor

    @cached_property
    def policy(self) -> np.ndarray | None:
        """[state, action]: the probabilities of the policy on show, if there is a choice.

        A greedy policy shares ties. Its row is 0 while all of a state's actions are tied.
        """
        frame = self.frame
        scores = frame.action_scores
        if self._allowed.shape[1] < 2:
            return None
        if frame.action_probabilities is not None:
            return np.nan_to_num(frame.action_probabilities)
        if self.show_exact and self.is_greedy and self.solution and self.exact is not None:
            return _greedy(self.solution.q, self._allowed)
        if scores is None:
            return None
        # A method that evaluates a given policy goes on showing that policy.
        return _greedy(scores, self._allowed) if self.is_greedy else scores * self._allowed

    @property
    def has_preference(self) -> np.ndarray:
        """[state]: whether `policy` has only one action there, or favours some over others."""
        assert self.policy is not None
        counts = np.maximum(self._allowed.sum(axis=1), 1)
        return self.policy.max(axis=1) > np.where(counts > 1, 1 / counts + 1e-9, 0)

    @property
    def is_policy_given(self) -> bool:
        """Whether `policy` is one that the method evaluates, and does not learn."""
        return not self.is_greedy and self.frame.action_probabilities is None

    @cached_property
    def update_marks(self) -> dict[StateAction, str]:
        """The colours of the values that wait for an update, or that this one reads or writes."""
        if not self.marks_step:
            return {}
        config = self.frame.config
        read, written = touched_values(self.frame)
        waiting = self.frame.last_waiting(MOST_MARKS)
        marked: list[tuple[list[StateAction], str]] = [
            ([(state, action_of_column(config, each)) for state, each in waiting], theme.PENDING),
            (read if len(read) <= MOST_MARKS else [], theme.PARTS[NEXT]),  # or all would be marked
            (written, theme.PARTS[OLD]),
        ]
        return {pair: colour for pairs, colour in marked for pair in pairs}

    @cached_property
    def marks(self) -> dict[StateAction, str]:
        """The colours of the greedy path, of `update_marks`, and of a picked value's sources."""
        highlights = self.highlights
        path = [(state[0], None) for state in highlights.greedy_path[:MOST_MARKS]]
        picked = [
            (state[0], action_of_column(self.frame.config, column))
            for state, column in filter(None, [*highlights.chain[:MOST_MARKS], highlights.selected])
        ]
        marks = dict.fromkeys(path, theme.PATH) | self.update_marks
        marks |= dict.fromkeys(picked, theme.CHAIN)
        return {pair: colour for pair, colour in marks.items() if pair[0] < len(self._allowed)}

    @property
    def state_marks(self) -> dict[int, str]:
        """The colours of `marks`, for a picture that has one place for each state."""
        return {state: colour for (state, _), colour in self.marks.items()}

    @property
    def agent(self) -> int | None:
        """The state that the agent is in, if any."""
        return int(self.frame.agent[0]) if self.frame.agent and self.marks_step else None

    @property
    def move(self) -> tuple[int, int, int] | None:
        """The state, action and next state of the transition on show, if any."""
        moved = self.frame.moved
        if moved is None or self.frame.standing_state or not self.marks_step:
            return None
        return int(moved.record.state[0]), moved.record.action, int(moved.record.next_state[0])

    @cached_property
    def _allowed(self) -> np.ndarray:
        return self.world.model.allowed()

    def _masked(self, table: np.ndarray) -> np.ndarray:
        has_value = self._allowed if self.by_action else self.world.model.acting[:, None]
        return np.where(has_value, table, np.nan)


def best_of(table: np.ndarray) -> np.ndarray:
    """Return the largest value of each row, passing over NaN."""
    return np.fmax.reduce(table, axis=1)


def _greedy(scores: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    is_best = is_largest(np.where(allowed, scores, np.nan))
    counts = is_best.sum(axis=1, keepdims=True)
    has_preference = (counts == 1) | (counts < allowed.sum(axis=1, keepdims=True))
    return is_best * has_preference / np.maximum(counts, 1)
