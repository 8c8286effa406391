"""The panels that plot the learning curve and the TD error."""

import math
from itertools import chain, repeat

import numpy as np
from PySide6.QtCore import QSignalBlocker

from tdlab.engine.bins import Series
from tdlab.engine.loop import LENGTH, RETURN, TRUNCATION
from tdlab.engine.reward_curve import REWARD
from tdlab.engine.run_stats import ERROR_SIZE, SIGNED_ERROR
from tdlab.explain import symbols
from tdlab.explain.event_labels import EDIT
from tdlab.ui.panels.curve_panel import ComparedSeries, CurvePanel, ReferenceLevel
from tdlab.ui.session.session import Session
from tdlab.ui.widgets import theme
from tdlab.ui.worker.frame import Frame

AUTOMATIC = -1  # the return, or the length if all returns are the same
EPISODE_QUANTITIES = {AUTOMATIC: "Auto", RETURN: "Return", LENGTH: "Length"}
ENOUGH_EQUAL_RETURNS = 5  # to show lengths, unless the exact return is the same too
SWEEP_QUANTITIES = {RETURN: "Start value"}
STEP_QUANTITIES = {REWARD: "Reward per step"}
ERROR_QUANTITIES = {ERROR_SIZE: "Size |δ|", SIGNED_ERROR: "Error δ"}
CHANGE_QUANTITIES = {ERROR_SIZE: "Size of change", SIGNED_ERROR: "Change"}


class LearningCurve(CurvePanel):
    """The return or length of each episode, with exact baselines and other futures.

    A task that never ends has the reward per step instead, beside the exact gains.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session, "episode", EPISODE_QUANTITIES, theme.ACCENT)
        self._drawn: tuple = ()
        self._automatic_column = RETURN
        self.quantity.setToolTip("Auto shows the return, or the length if all returns are equal")

    @property
    def shown_column(self) -> int:
        chosen = super().shown_column
        return self._automatic_column if chosen == AUTOMATIC else chosen

    @property
    def is_empty(self) -> bool:
        """Whether there is no point to draw, in any learner or future."""
        curves = [*map(_curve_of, self.session.frames), *self._all_curves()]
        return not any(len(curve.ends) for curve in curves)

    def _all_curves(self) -> list[Series]:
        timeline = self.session.worker.timeline
        futures = timeline.background_curves if timeline else []
        return [frame.curve for frame in self.session.frames] + futures

    def _fingerprint(self, frame: Frame) -> tuple:
        """Return a value that changes whenever the plot would."""
        timeline = self.session.worker.timeline
        futures = (timeline.future.events, len(timeline.background_curves)) if timeline else None
        last_episodes = [_curve_of(each).ends[-1:].tolist() for each in self.session.frames]
        return frame.config, frame.learner_index, last_episodes, futures

    def needs_redraw(self, frame: Frame) -> bool:
        """Whether the plot needs a redraw. Most single steps end no episode."""
        return self._fingerprint(frame) != self._drawn

    def draw(self, frame: Frame) -> None:
        self._drawn = self._fingerprint(frame)
        if frame.reward_curve is not None:
            self._draw_reward_per_step(frame)
            return
        self._unit = frame.unit
        is_model_based = frame.config.method.is_model_based
        self._offer(SWEEP_QUANTITIES if is_model_based else EPISODE_QUANTITIES)
        self._choose_automatically()
        levels = []
        for baseline in self.session.solver.baselines:
            value = baseline.total if self.shown_column == RETURN else baseline.length
            if math.isfinite(value):
                levels.append(ReferenceLevel(baseline.title, value))
        truncated = np.flatnonzero(frame.curve.means[:, TRUNCATION])
        if frame.config.world.rewards_survival:  # There the cap is a success, and needs no warning.
            truncated = truncated[:0]
        timeline = self.session.worker.timeline
        curves = timeline.background_curves if timeline else []
        titles = ["later" if timeline and frame.step < timeline.end else "", "other future"]
        futures = [
            ComparedSeries(curve, theme.FAINT, title)
            for curve, title in zip(curves, chain(titles, repeat("")), strict=False)
        ]
        learners = self._other_learners(frame, lambda other: other.curve)
        edits = _episodes_by(frame.curve, self._edit_steps())
        self.show_series(frame.curve, levels, truncated, learners + futures, edits)

    def _edit_steps(self) -> list[int]:
        return [mark.step for mark in self.session.changes_so_far if mark.kind == EDIT]

    def _offer(self, quantities: dict[int, str]) -> None:
        if quantities is not self._quantities:  # The same column then means something else.
            self._quantities = quantities
            self.quantity.offer(quantities, next(iter(quantities)))

    def _automatic_window(self, count: int) -> int:
        """Sweeps have no noise to average out."""
        return 1 if self._quantities is SWEEP_QUANTITIES else super()._automatic_window(count)

    def _range_of(self, values: np.ndarray) -> tuple[float, float]:
        """The first sweeps are no outliers."""
        if self._quantities is SWEEP_QUANTITIES:
            return values.min(initial=math.inf), values.max(initial=-math.inf)
        return super()._range_of(values)

    def _choose_automatically(self) -> None:
        """Lengths fall by orders of magnitude as the agent learns, so they get a log axis."""
        is_automatic = self.quantity.value == AUTOMATIC
        column = LENGTH if is_automatic and self._only_lengths_differ() else RETURN
        if column != self._automatic_column:
            self._automatic_column = column
            with QSignalBlocker(self.log):
                self.log.setChecked(column == LENGTH)

    def _only_lengths_differ(self) -> bool:
        """Whether every episode, of all learners and futures, has had the same return."""
        episodes = np.concatenate([curve.means for curve in self._all_curves()])
        returns = episodes[:, RETURN]
        if not len(returns) or not np.allclose(returns, returns[0], rtol=1e-12, atol=0):
            return False
        exact = [baseline.total for baseline in self.session.solver.baselines]
        if exact and np.allclose(exact, returns[0]):
            return True
        return len(returns) >= ENOUGH_EQUAL_RETURNS and bool(np.ptp(episodes[:, LENGTH]))

    def _draw_reward_per_step(self, frame: Frame) -> None:
        self._unit = "step"
        self._offer(STEP_QUANTITIES)
        self._choose_automatically()
        levels = [ReferenceLevel(each.title, each.total) for each in self.session.solver.baselines]
        learners = self._other_learners(frame, _curve_of)
        self.show_series(_curve_of(frame), levels, np.zeros(0, int), learners, self._edit_steps())

    def go_to(self, number: int) -> None:
        """Seek to the end of an episode, or of the last one that this future has reached."""
        frame = self.session.frame
        timeline = self.session.worker.timeline
        if frame and timeline and frame.reward_curve is not None:  # the number is a step's
            self.session.playback.seek(min(number, timeline.end))
        elif frame and timeline:
            curve = timeline.background_curves[0] if frame.step < timeline.end else frame.curve
            self.session.playback.seek(episodes=min(number, int(curve.ends.max(initial=0))))


def _episodes_by(curve: Series, steps: list[int]) -> list[float]:
    """Return how many of a curve's episodes had passed by each of some steps."""
    steps_by_bin = np.cumsum(curve.means[:, LENGTH] * np.diff(curve.ends, prepend=0))
    return np.interp(steps, np.append(0, steps_by_bin), np.append(0, curve.ends)).tolist()


def _curve_of(frame: Frame) -> Series:
    return frame.curve if frame.reward_curve is None else frame.reward_curve


class ErrorCurve(CurvePanel):
    """The TD error of each update, signed or absolute."""

    least_window = 50

    def __init__(self, session: Session) -> None:
        super().__init__(session, "update", ERROR_QUANTITIES, theme.PARTS[symbols.DELTA])

    def draw(self, frame: Frame) -> None:
        # A recorded program shows only how far each value moved.
        self._quantities = (
            CHANGE_QUANTITIES if frame.config.method.is_recorded else ERROR_QUANTITIES
        )
        self.quantity.offer(self._quantities, self.quantity.value)
        learners: list[ComparedSeries] = []
        if frame.config.world.program is None:
            learners = self._other_learners(frame, lambda other: other.errors)
        self.show_series(frame.errors, [], np.zeros(0, int), learners)

    def go_to(self, number: int) -> None:
        """Seek to an update, which is possible only if each step has made exactly one."""
        frame = self.session.frame
        if frame and frame.errors.ends.max(initial=0) == frame.step:
            self.session.playback.seek(min(number, frame.step))
