"""The panels that plot the learning curve and the TD error."""

import math

import numpy as np

from tdlab.engine.loop import LENGTH, RETURN, TRUNCATION
from tdlab.engine.run_stats import ERROR_SIZE, SIGNED_ERROR
from tdlab.explain import symbols
from tdlab.ui.panels.curve_panel import CurvePanel, ReferenceLevel
from tdlab.ui.session.session import Session
from tdlab.ui.widgets import theme
from tdlab.ui.worker.frame import Frame

EPISODE_QUANTITIES = {RETURN: "Return", LENGTH: "Length"}
SWEEP_QUANTITIES = {RETURN: "Start value"}
ERROR_QUANTITIES = {ERROR_SIZE: "Size |δ|", SIGNED_ERROR: "Error δ"}
CHANGE_QUANTITIES = {ERROR_SIZE: "Size of change", SIGNED_ERROR: "Change"}


class LearningCurve(CurvePanel):
    """The return or length of each episode, with exact baselines and other futures."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "episode", EPISODE_QUANTITIES, theme.ACCENT)
        self._drawn: tuple = ()

    @property
    def is_empty(self) -> bool:
        """Whether no episode has ended, in any learner or future."""
        timeline = self.session.worker.timeline
        curves = [frame.curve for frame in self.session.frames]
        curves += timeline.background_curves if timeline else []
        return not any(len(curve.ends) for curve in curves)

    def _fingerprint(self, frame: Frame) -> tuple:
        """Return a value that changes whenever the plot would."""
        timeline = self.session.worker.timeline
        futures = (timeline.future.events, len(timeline.background_curves)) if timeline else None
        last_episodes = [each.curve.ends[-1:].tolist() for each in self.session.frames]
        return frame.config, frame.learner_index, last_episodes, futures

    def needs_redraw(self, frame: Frame) -> bool:
        """Whether the plot needs a redraw. Most single steps end no episode."""
        return self._fingerprint(frame) != self._drawn

    def draw(self, frame: Frame) -> None:
        self._drawn = self._fingerprint(frame)
        self._unit = frame.unit
        if frame.config.method.is_model_based:
            self._quantities = SWEEP_QUANTITIES
            self.quantity.offer(SWEEP_QUANTITIES, RETURN)
        else:
            self._quantities = EPISODE_QUANTITIES
            self.quantity.offer(EPISODE_QUANTITIES, self.quantity.value)
        levels = []
        for baseline in self.session.solver.baselines:
            value = baseline.total if self.quantity.value == RETURN else baseline.length
            if math.isfinite(value):
                levels.append(ReferenceLevel(baseline.title, value))
        truncated = np.flatnonzero(frame.curve.means[:, TRUNCATION])
        timeline = self.session.worker.timeline
        futures = [(curve, theme.FAINT) for curve in timeline.background_curves] if timeline else []
        learners = self._other_learners(frame, lambda other: other.curve)
        self.show_series(frame.curve, levels, truncated, futures + learners)

    def go_to(self, number: int) -> None:
        """Seek to the end of an episode, or of the last one that this future has reached."""
        frame = self.session.frame
        timeline = self.session.worker.timeline
        if frame and timeline:
            curve = timeline.background_curves[0] if frame.step < timeline.end else frame.curve
            self.session.playback.seek(episodes=min(number, int(curve.ends.max(initial=0))))


class ErrorCurve(CurvePanel):
    """The TD error of each update, signed or absolute."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "update", ERROR_QUANTITIES, theme.PARTS[symbols.DELTA])
        self.smoothing.show_value(50)

    def draw(self, frame: Frame) -> None:
        # A recorded program shows only how far each value moved.
        self._quantities = (
            CHANGE_QUANTITIES if frame.config.method.is_recorded else ERROR_QUANTITIES
        )
        self.quantity.offer(self._quantities, self.quantity.value)
        learners = []
        if frame.config.world.program is None:
            learners = self._other_learners(frame, lambda other: other.errors)
        self.show_series(frame.errors, [], np.zeros(0, int), learners)

    def go_to(self, number: int) -> None:
        """Seek to an update, which is possible only if each step has made exactly one."""
        frame = self.session.frame
        if frame and frame.errors.ends.max(initial=0) == frame.step:
            self.session.playback.seek(min(number, frame.step))
