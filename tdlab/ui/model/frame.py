"""One moment of a run, copied so that views can draw it while the run goes on."""

from dataclasses import dataclass, replace

import numpy as np

from tdlab.engine.bins import Series
from tdlab.engine.setup import Setup
from tdlab.engine.watch import Recent
from tdlab.explain.explanation import Explanation
from tdlab.run import Run
from tdlab.worlds.graph import Graph

# What is gathered only while some view wants it, because its cost grows with the world.
TRACES, VISITS, STEP_CHANGES, EPISODE_CHANGES = "traces", "visits", "step", "episode"
Pair = tuple[int, int]  # state, action


@dataclass(frozen=True)
class Frame:
    setup: Setup
    step: int
    episode: int  # the one that the latest step belongs to, from 1
    episode_began: int  # after this many steps
    values: np.ndarray  # with a last axis for the action, of length 1 for state values
    twins: list[np.ndarray]  # Double Q's two tables
    ranking: np.ndarray | None  # [state, action]: largest for the actions that the agent favours
    waiting: list[Pair]  # for their update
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

    @property
    def trail(self) -> np.ndarray:
        """[move, (S, S′), axis] of the episode on show, up to the step on show."""
        told, recent = self.shown, self.recent
        count = int(np.searchsorted(recent.numbers, told.number, "right")) if told else 0
        steps = recent.steps[:count]
        breaks = np.flatnonzero((steps["ending"][:-1] != 0) | (steps["moved"][:-1] == 0))
        first = breaks[-1] + 1 if len(breaks) else 0
        if told and told.number > self.episode_began:
            first = max(first, count - (told.number - self.episode_began))
        return recent.states[first:count][steps["moved"][first:] != 0]

    @property
    def touched(self) -> tuple[list[Pair], list[Pair]]:
        """The values of a table that the update on show read, and the one that it wrote."""
        told, actions = self.shown, len(self.setup.world.action_names)
        if told is None or told.written is None:
            return [], []
        read, written = (
            [(s[0], a % actions) for s, a in part] for part in (told.reads, [told.written])
        )
        return read, written


class Camera:
    def __init__(self) -> None:
        self.wanted: str = ""
        self.picked: int | None = None
        self.cursor = -1  # the update on show, among the latest step's; −1 is the last
        self._episode_start: tuple[object, np.ndarray] | None = None

    def capture(self, run: Run) -> Frame:
        told = replace(run.explain(self.picked), index=self.cursor) if run.step else None
        learner = run.timeline.learner
        values, waiting = learner.values(), learner.machine.rule.waiting()
        if told and self.cursor >= 0:  # the run has made them all, so take the later ones back
            later = told.record.updates[self.cursor + 1 :]
            for update in reversed(later):
                values[update.state[0], update.action] = update.old
            waiting = [(update.state[0], update.action) for update in later] + waiting
        between = learner.count("began") == run.step
        began = learner.count("last_began" if between else "began")
        extra = self._extra(run, told, values, began) if run.setup.tabular else None
        learner = run.timeline.learner  # a look at the past may have rebuilt it
        return Frame(
            setup=run.setup,
            step=run.step,
            episode=max(1, run.episodes + (not between)),
            episode_began=began,
            values=values,
            twins=learner.twins(),
            ranking=learner.ranking(values),
            waiting=waiting,
            extras={} if extra is None else {self.wanted: extra},
            recent=learner.watch.recent(),
            curve=learner.curve(),
            errors=learner.watch.error_series(),
            explanation=told,
            divergence=run.timeline.divergence,
        )

    def _extra(
        self, run: Run, told: Explanation | None, values: np.ndarray, began: int
    ) -> np.ndarray | None:
        if self.wanted == TRACES:
            return run.timeline.learner.traces()
        if self.wanted == VISITS:
            return run.timeline.learner.watch.visits.copy()
        if self.wanted == STEP_CHANGES:
            return _step_changes(run, told, np.zeros_like(values))
        if self.wanted != EPISODE_CHANGES:
            return None
        key = run.timeline.changes[-1], began
        if self._episode_start is None or self._episode_start[0] != key:
            with run.timeline.visit(began) as past:
                self._episode_start = key, past.values()
        then = self._episode_start[1]
        return np.nan_to_num(values - then) if values.shape == then.shape else np.zeros_like(values)


def _step_changes(run: Run, told: Explanation | None, changes: np.ndarray) -> np.ndarray:
    """By the rule, as α δ e, which is not 0 even where it is too small to show in the value."""
    if told is None or told.number not in run.timeline.learner.watch.recent().numbers:
        return changes
    traces = run.timeline.learner.traces()
    if traces is not None and told.number != run.step:
        with run.timeline.visit(told.number) as past:
            traces = past.traces()
    for update in told.record.updates[: told.place]:
        cell = update.state[0], update.action % changes.shape[1]
        if traces is not None:
            changes = update.push * traces
            changes[cell] = update.new - update.old or changes[cell]
        elif (
            isinstance(world := told.setup.world, Graph)
            and told.setup.method.store == "afterstates"
        ):
            changes[world.afterstates == world.afterstates[cell]] = update.push  # type: ignore[index]
        else:
            changes[cell] += update.push
    return changes
