"""One moment of a run, copied so that views can draw it while the run goes on."""

from dataclasses import dataclass

import numpy as np

from tdlab.engine.assembly import divergence_message
from tdlab.engine.bins import Series
from tdlab.engine.setup import Setup
from tdlab.engine.watch import Recent
from tdlab.explain.explanation import Explanation
from tdlab.run import Run

# What is gathered only while some view wants it, because its cost grows with the world.
TRACES, VISITS, STEP_CHANGES, EPISODE_CHANGES = "traces", "visits", "step", "episode"


@dataclass(frozen=True)
class Frame:
    setup: Setup
    step: int
    episode: int  # the one that the latest step belongs to, from 1
    episode_length: int  # so far
    values: np.ndarray  # with a last axis for the action, of length 1 for state values
    extras: dict[str, np.ndarray]
    recent: Recent
    curve: Series
    errors: Series
    explanation: Explanation | None  # of the latest step, or of one picked from the trace
    divergence: str  # in words, if the values have diverged

    @property
    def shown(self) -> Explanation | None:
        """The explanation, if its states and actions still mean the same."""
        told = self.explanation
        return told if told and told.number in self.recent.numbers else None


class Camera:
    def __init__(self) -> None:
        self.wanted: str = ""
        self.picked: int | None = None
        self._episode_start: tuple[object, np.ndarray] | None = None

    def capture(self, run: Run) -> Frame:
        explanation = run.explain(self.picked) if run.step else None
        extra = self._extra(run, explanation)
        learner = run.timeline.learner
        length = learner.count("length")
        return Frame(
            setup=run.setup,
            step=run.step,
            episode=max(1, run.episodes + (length > 0)),
            episode_length=_episode_length(run),
            values=learner.values(),
            extras={} if extra is None else {self.wanted: extra},
            recent=learner.watch.recent(),
            curve=learner.curve(),
            errors=learner.watch.error_series(),
            explanation=explanation,
            divergence=divergence_message(run.setup, run.step) if learner.count("diverged") else "",
        )

    def _extra(self, run: Run, explanation: Explanation | None) -> np.ndarray | None:
        if not run.setup.tabular:
            return None
        if self.wanted == TRACES:
            return run.timeline.learner.traces()
        if self.wanted == VISITS:
            return run.timeline.learner.watch.visits.copy()
        if self.wanted == STEP_CHANGES:
            return _step_changes(run, explanation)
        return self._episode_changes(run) if self.wanted == EPISODE_CHANGES else None

    def _episode_changes(self, run: Run) -> np.ndarray:
        timeline, first = run.timeline, run.step - _episode_length(run)
        key = timeline.changes[-1], first
        if self._episode_start is None or self._episode_start[0] != key:
            with timeline.visit(first) as past:
                self._episode_start = key, past.values()
        now, then = timeline.learner.values(), self._episode_start[1]
        return np.nan_to_num(now - then) if now.shape == then.shape else np.zeros_like(now)


def _episode_length(run: Run) -> int:
    learner = run.timeline.learner
    return learner.count("length") or learner.count("last_length")


def _step_changes(run: Run, told: Explanation | None) -> np.ndarray:
    """α δ e, which is not 0 even where it is too small to show in the stored value."""
    reach = np.zeros_like(run.timeline.learner.values())
    if told is None or told.number not in run.timeline.learner.watch.recent().numbers:
        return reach
    update, traces = told.update, run.timeline.learner.traces()
    if traces is not None and told.number != run.step:
        with run.timeline.visit(told.number) as past:
            traces = past.traces()
    reach[update.state[0], update.action] = 1.0
    return update.alpha * update.delta * (reach if traces is None else traces)
