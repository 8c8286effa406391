"""One moment of a run, copied so that views can draw it while the run goes on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdlab.algorithms.support.learned_model import LearnedModel
from tdlab.config.run_config import RunConfig
from tdlab.debugger.weight_update import Overlay
from tdlab.engine.bins import Series
from tdlab.engine.step_log import RecentSteps
from tdlab.explain.components import action_probabilities
from tdlab.explain.event_labels import EventMark
from tdlab.explain.explanation import Explanation
from tdlab.tape.record import State
from tdlab.timeline.events import GroupConfig
from tdlab.timeline.future import TimelineFuture

# The optional parts of a frame. Each is gathered only while a view has requested it.
TRACES = "traces"  # the eligibility traces
VISITS = "visits"  # the visit counts
STEP_CHANGES = "step"  # the change of each value in the step on screen
EPISODE_CHANGES = "episode"  # the change of each value since the episode began
WEIGHTS = "weights"  # `Frame.overlay`

Pair = tuple[int, int]  # state, action


@dataclass(frozen=True)
class Frame:
    """All that the views show of one learner."""

    learner_index: int
    config: RunConfig
    step: int
    episode: int  # the one that the latest step belongs to, counted from 1
    episode_start: int  # the number of steps before that episode
    values: np.ndarray  # The last axis is the action, and has length 1 for state values.
    components: list[np.ndarray]  # the values of each of the method's named components, if any
    # [state, action]: largest for the actions that the agent prefers.
    action_scores: np.ndarray | None
    # [step, (state, action)]: the steps whose delayed updates are still to come.
    waiting: np.ndarray
    extras: dict[str, np.ndarray]  # the optional arrays, by the names above
    overlay: Overlay | None  # the features and weights, for drawing over the world
    recent: RecentSteps
    curve: Series  # the learning curve
    reward_curve: Series | None  # the reward per step, if the task is a continuing one
    errors: Series  # the TD errors
    explanation: Explanation | None  # of the latest step, or of an earlier one that the user chose
    shown: Explanation | None  # the same, unless an edit has since renumbered states or actions
    previous_step: Explanation | None  # the previous step, while this one waits for the driver's A′
    standing_state: State | None  # the agent's state, if it is not where the explained step left it
    drivable_actions: list[int]  # the actions that a driver may take next
    divergence: str  # a message, if the values have diverged
    learned_model: LearnedModel | None = None  # if the method has one, and it is not too large

    @property
    def agent(self) -> State | None:
        """The state in which to draw the agent, if there is one."""
        explanation = self.shown
        if self.standing_state or explanation is None or not explanation.record.state:
            return self.standing_state
        return explanation.record.next_state if explanation.has("act") else explanation.record.state

    @property
    def unit(self) -> str:
        """What `episode` counts. Dynamic programming has sweeps in place of episodes."""
        return self.config.method.episode_name

    @property
    def counts(self) -> str:
        """A caption such as "Episode 3, step 120"."""
        if self.config.is_continuing and self.episode == 1:
            return f"Step {self.step:,}"
        return f"{self.unit.title()} {self.episode:,}, step {self.step:,}"

    def last_waiting(self, count: int) -> list[Pair]:
        """Return the latest state-action pairs whose updates are still to come."""
        return [(state, action) for state, action in self.waiting[-count:].tolist()]

    @cached_property
    def is_waiting(self) -> np.ndarray:
        """A mask over `values` of those with an update to come; all False in a continuous world."""
        mask = np.zeros_like(self.values, bool)
        if self.config.finite:
            mask[self.waiting[:, 0], self.waiting[:, 1] % mask.shape[-1]] = True
        return mask

    @cached_property
    def action_probabilities(self) -> np.ndarray | None:
        """An actor's π(a | s), shaped as `values`. It is None for a method that acts on values."""
        return action_probabilities(self.config, self.values)

    def best_action(self, state: State) -> int:
        """Return the first action with the largest value in a state."""
        values = self.values[self.config.world.value_index(state)]
        return int(np.nan_to_num(values, nan=-np.inf).argmax())

    @property
    def moved(self) -> Explanation | None:
        """The step on screen, but only once the cursor has passed its transition."""
        explanation = self.shown
        if explanation and explanation.record.state and explanation.has("act"):
            return explanation
        return None

    @property
    def trail(self) -> np.ndarray:
        """The episode's transitions up to the step on screen, as [transition, (S, S′), axis]."""
        explanation = self.shown
        recent = self.recent
        if explanation is None:
            return recent.states[:0]
        end = int(np.searchsorted(recent.numbers, explanation.number))
        earlier = recent.steps[:end]
        breaks = np.flatnonzero((earlier["ending"] != 0) | (earlier["moved"] == 0))
        start = breaks[-1] + 1 if len(breaks) else 0
        if explanation.number > self.episode_start:
            start = max(start, end + 1 - (explanation.number - self.episode_start))
        if not self.moved:
            return recent.states[start:end].copy()
        record = explanation.record
        return np.concatenate([recent.states[start:end], [[record.state, record.next_state]]])

    @property
    def touched(self) -> tuple[list[Pair], list[Pair]]:
        """The table entries that the update on screen read, and the one that it updates."""
        explanation = self.shown
        if explanation is None or explanation.written is None or not explanation.has("choose"):
            return [], []
        action_count = len(self.config.world.action_names)
        read = [(state[0], column % action_count) for state, column in explanation.reads]
        state, column = explanation.written
        return read, [(state[0], column % action_count)]


@dataclass(frozen=True)
class TimelineSnapshot:
    """What the window shows of the timeline: its length, its events and its other futures."""

    group_config: GroupConfig  # at the current step
    future: TimelineFuture  # the current one
    end: int  # its last step
    marks: list[EventMark]  # its events, for the scrubber
    futures: list[TimelineFuture]
    # Background curves: this future's up to its end, then those of others.
    background_curves: list[Series]
