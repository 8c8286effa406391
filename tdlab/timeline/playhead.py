"""Moves learners along a future: forward by learning, and backward by checkpoint and replay."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tdlab.config.divergence import divergence_error, divergence_message
from tdlab.config.run_config import RunConfig
from tdlab.core.clock import work_clock
from tdlab.core.errors import Diverged, InputError
from tdlab.core.plugins import PluginFailed
from tdlab.engine.loop import NO_LIMIT
from tdlab.tape.record import StepRecord
from tdlab.timeline.checkpoints import Checkpoint, Checkpoints
from tdlab.timeline.events import Event, ForceAction
from tdlab.timeline.future import TimelineFuture, TimelinePoint
from tdlab.timeline.learner_group import SLICE_SECONDS, Focus, LearnerGroup
from tdlab.timeline.saved_past import Interval, SavedPast

CHECKPOINT_EVERY = 0.004  # seconds of learning; this bounds the replay needed for one step back
WORK_PER_COPY = 20  # with large tables, learning takes at least this many times as long as copying
# A long seek takes a checkpoint this many steps before its target, since users often go back next.
STEPS_BEFORE_TARGET = 8192
DEFAULT_FOCUS = Focus()


class RecordedStep(NamedTuple):
    """The full record of one learner's step, with the configuration under which it was taken."""

    number: int  # of the step, from 1
    config: RunConfig
    record: StepRecord


class SeekTarget(NamedTuple):
    """Where a seek ends: at this step, or once one learner has finished this many episodes."""

    step: int = NO_LIMIT
    episodes: int = NO_LIMIT
    learner_index: int = 0


class Playhead:
    """A group of learners at one point of a future, which can be moved to any other point."""

    def __init__(
        self,
        future: TimelineFuture,
        checkpoints: Checkpoints,
        saved_past: SavedPast | None = None,
        start: Checkpoint | None = None,
        saves: bool = True,
    ) -> None:
        """Begin at `start`, or else at step 0. If `saves` is true, take checkpoints on the way."""
        self.future = future
        self.is_present = False  # only the present extends its future
        self.on_event: Callable[[Event], None] = lambda event: None  # called after each event
        self._checkpoints = checkpoints
        self._saves_checkpoints = saves
        self._saved_past = saved_past or SavedPast()
        # Ctrl+C or an error can interrupt any call. These three tell `recover` what is left to do.
        self._is_consistent = False  # false in the middle of a step or of an event
        self._can_reuse_learners = False  # false while their arrays may be changing shape
        self._last_consistent_step = 0
        self._events_applied: int = 1
        self._last_event: Event = future.events[0]
        self._seconds_since_checkpoint = 0.0
        self._seconds_per_checkpoint = 0.0
        self.rewind(start)
        self.apply_due_events()

    @property
    def step(self) -> int:
        return self.learner_group.step

    @property
    def point(self) -> TimelinePoint:
        """The point of the timeline at which the learners are."""
        return TimelinePoint(self.step, self._events_applied, self._last_event)

    @property
    def divergence(self) -> str:
        """The message that explains why a learner's values have diverged, or "" if none have."""
        learners = self.learner_group.learners
        for index, learner in enumerate(learners):
            if learner.count("diverged"):
                # The parameters of the last step are to blame, not any that were set since.
                config = self.future.group_config_at(self.step - 1).configs[index]
                message = divergence_message(config, self.step)
                return f"Learner {index + 1}: {message}" if len(learners) > 1 else message
        return ""

    def check_can_continue(self) -> None:
        """Raise an error if the values have diverged, or if the world is not valid."""
        if self.divergence:
            learners = self.learner_group.learners
            diverged = next(learner for learner in learners if learner.count("diverged"))
            raise divergence_error(diverged.config, self.divergence)
        self.learner_group.group_config.configs[0].check_world()

    @property
    def last_step(self) -> int:
        """The step at which a recorded program ends, or NO_LIMIT in any other run."""
        program = self.learner_group.group_config.world.program
        return len(program.steps) if program else NO_LIMIT

    def check_can_step(self) -> None:
        """As `check_can_continue`, and also raise an error at the end of a recorded program."""
        self.check_can_continue()
        if self.step >= self.last_step:
            raise InputError(f"The recording ends at step {self.last_step:,}.")

    @property
    def _next_event(self) -> Event | None:
        events = self.future.events
        return events[self._events_applied] if self._events_applied < len(events) else None

    def _count_as_applied(self, event: Event) -> None:
        self._events_applied += 1
        self._last_event = event

    def run_slice(
        self,
        steps: int,
        episodes: int = NO_LIMIT,
        focus: Focus = DEFAULT_FOCUS,
        seconds: float = SLICE_SECONDS,
    ) -> None:
        """Learn for about `seconds`, up to these steps or episodes, or up to the next event.

        If a saved past must be verified first, the time goes into that, and no step is taken.
        """
        if next(self.iter_verify(), None) is not None:
            return
        next_event = self._next_event
        if next_event and next_event.step == self.step:  # a ForceAction; the others are applied
            self.record_step(focus)
            return
        self.check_can_step()
        steps = min(steps, self.last_step - self.step)
        if next_event:
            steps = min(steps, next_event.step - self.step)
        for interval in self._saved_past.between(self.future, self.step, self.step + steps):
            steps = min(steps, interval.first_step - self.step)
        start_time = time.perf_counter()
        self._is_consistent = False
        self.learner_group.run_slice(steps, episodes, focus, seconds)
        if self.learner_group.is_in_sync:
            self.apply_due_events(time.perf_counter() - start_time)
        else:
            self.go_to(self.step)

    def record_step(self, focus: Focus = DEFAULT_FOCUS) -> list[RecordedStep]:
        """Take one step in the interpreter, and return each learner's record of it."""
        for _ in self.iter_verify():
            pass
        self.check_can_step()
        start_time = time.perf_counter()
        configs = [learner.config for learner in self.learner_group.learners]
        event = self._next_event
        forced = event if isinstance(event, ForceAction) and event.step == self.step else None
        self._is_consistent = False
        records = self.learner_group.record_step(forced, focus)
        if forced:
            self._count_as_applied(forced)
        self.apply_due_events(time.perf_counter() - start_time)
        return [
            RecordedStep(self.step, config, record)
            for config, record in zip(configs, records, strict=True)
        ]

    def apply_due_events(self, seconds: float = 0.0) -> None:
        """Apply the events that are due, and take a checkpoint if enough work has gone unsaved.

        `seconds` is the time that it took to learn up to here.
        """
        start_time = time.perf_counter()
        step = self.step
        while (event := self._next_event) and event.moment <= step:
            self._is_consistent = False
            self._can_reuse_learners = False
            self.learner_group.apply(event)
            self._can_reuse_learners = True
            self._count_as_applied(event)
            self.on_event(event)
        if self.is_present:
            self.future.end = max(self.future.end, step)
        self._last_consistent_step = step
        self._is_consistent = True
        self._seconds_since_checkpoint += seconds + time.perf_counter() - start_time
        period = max(CHECKPOINT_EVERY, WORK_PER_COPY * self._seconds_per_checkpoint)
        if self._saves_checkpoints and self._seconds_since_checkpoint > period:
            self.save()

    def checkpoint(self) -> Checkpoint:
        """Return a copy of the learners' current state."""
        group = self.learner_group
        return Checkpoint(
            self.point, group.group_config, group.episode_counts(), group.copy_arrays()
        )

    def save(self) -> None:
        """Add a checkpoint of the current state to the run's checkpoints."""
        start_time = work_clock()
        self._checkpoints.add(self.checkpoint(), self.future)
        self._seconds_per_checkpoint = work_clock() - start_time
        self._seconds_since_checkpoint = 0.0

    def rewind(self, checkpoint: Checkpoint | None) -> None:
        """Restore a checkpoint, or with None the start. The caller then applies due events."""
        could_reuse_learners = self._can_reuse_learners
        self._is_consistent = False
        self._can_reuse_learners = False
        if checkpoint:
            if not could_reuse_learners:
                self.learner_group = LearnerGroup(checkpoint.group_config)
            self.learner_group.restore(checkpoint.group_config, checkpoint.arrays)
            self._events_applied = checkpoint.point.applied
            self._last_event = checkpoint.point.last
        else:
            self._events_applied = 1
            self._last_event = self.future.events[0]
            self.learner_group = LearnerGroup(self.future.initial_config)
        self._can_reuse_learners = True
        self._seconds_since_checkpoint = 0.0

    def switch_future(self, future: TimelineFuture, events: tuple[Event, ...]) -> None:
        """Move to a future, and replace that future's events with these.

        If they differ from the past so far, the playhead is inconsistent until it seeks or
        recovers.
        """
        self._is_consistent = False
        future.events = events
        self.future = future
        if future.descends_from(self.point):
            self.apply_due_events()

    def recover(self) -> None:
        """If Ctrl+C or an error has interrupted a step, replay up to the last complete one."""
        if self._is_consistent:
            return
        step = self._last_consistent_step
        try:
            self.go_to(step)
        except BaseException:
            self._is_consistent = False
            self._last_consistent_step = step
            raise

    def iter_verify(self) -> Iterator[float]:
        """Verify that the next step replays as the saved run took it, and yield the progress.

        Raises `NotReplayable` if it does not. Most runs have nothing to verify.
        """
        while interval := self._saved_past.ahead_of(self.future, self.step):
            if interval.has_failed:
                raise interval.not_replayable()
            interval.replay = interval.replay or self._replay(interval)
            progress = next(interval.replay, None)
            if progress is None:  # the replay has finished, or Ctrl+C has interrupted it
                interval.replay = None
            else:
                yield progress

    def _replay(self, interval: Interval) -> Iterator[float]:
        """Replay an interval on another playhead, and compare its end with what was saved."""
        future = TimelineFuture(interval.events, end=interval.end.step)
        # These are kept apart until they are known to belong to the saved past.
        unverified = Checkpoints([interval.start] if interval.start else [])
        playhead = Playhead(future, unverified, start=interval.start)
        try:
            yield from playhead.iter_seek(SeekTarget(interval.end.step))
            interval.has_failed = not interval.is_matched_by(playhead.learner_group.learners)
        except PluginFailed as error:
            interval.has_failed = True
            interval.failure_message = str(error)
        except (Diverged, InputError):
            interval.has_failed = True
        if not interval.has_failed:
            for checkpoint in unverified:
                self._checkpoints.add(checkpoint, future)
            self._saved_past.intervals.remove(interval)

    def _latest_checkpoint_before(self, target: SeekTarget) -> Checkpoint | None:
        def is_before(checkpoint: Checkpoint) -> bool:
            episodes = checkpoint.episodes[target.learner_index]
            return checkpoint.step <= target.step and episodes < target.episodes

        return self._checkpoints.latest(self.future, is_before)

    def _episodes(self, target: SeekTarget) -> int:
        """Return the number of episodes finished by the learner that the target counts."""
        return self.learner_group.learners[target.learner_index].count("episodes")

    def is_on_the_way(self, target: SeekTarget) -> bool:
        """Whether the target is reached sooner from here than from any checkpoint."""
        if not (self._is_consistent and self.future.passes_through(self.point)):
            return False
        checkpoint = self._latest_checkpoint_before(target)
        checkpoint_step = checkpoint.step if checkpoint else 0
        is_between = checkpoint_step <= self.step <= target.step
        return is_between and self._episodes(target) < target.episodes

    def iter_seek(self, target: SeekTarget) -> Iterator[float]:
        """Move to the target, and yield the progress from 0 to 1 between slices of work."""
        if not self.is_on_the_way(target):
            self.rewind(self._latest_checkpoint_before(target))
            self.apply_due_events()
        first_step = self.step
        first_episode = self._episodes(target)
        checkpoint_step = 0
        if self._saves_checkpoints and target.step - self.step > 4 * STEPS_BEFORE_TARGET:
            checkpoint_step = target.step - STEPS_BEFORE_TARGET
        while self.step < target.step and self._episodes(target) < target.episodes:
            yield from self.iter_verify()
            yield max(
                (self.step - first_step) / (target.step - first_step),
                (self._episodes(target) - first_episode) / (target.episodes - first_episode),
            )
            stop = checkpoint_step if self.step < checkpoint_step else target.step
            episodes_left = target.episodes - self._episodes(target)
            self.run_slice(stop - self.step, episodes_left, Focus(target.learner_index))
            if self.step == checkpoint_step:
                self.save()

    def go_to(self, step: int) -> None:
        """Move to a step in one call."""
        for _ in self.iter_seek(SeekTarget(step)):
            pass
