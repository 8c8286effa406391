"""Executes the window's commands on the current run. All of it runs on the worker thread."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tdlab.api.run import Run
from tdlab.core.errors import InputError
from tdlab.debugger import controls
from tdlab.debugger.breakpoints import Condition, RunUntil
from tdlab.debugger.quiz import Verdict
from tdlab.engine.loop import NO_LIMIT
from tdlab.explain.position import EPISODE, LINE, UPDATE
from tdlab.timeline.events import ConfigChange, Event
from tdlab.timeline.future import TimelineFuture
from tdlab.timeline.playhead import SeekTarget
from tdlab.ui.worker import commands
from tdlab.ui.worker.frame_builder import WHOLE_STEP, FrameBuilder
from tdlab.ui.worker.messages import Message
from tdlab.ui.worker.playback_clock import PlaybackClock
from tdlab.ui.worker.query_scheduler import QueryScheduler
from tdlab.ui.worker.run_cache import RunCache


class SeekTask(NamedTuple):
    """A seek that may take long, and so is done in slices. Pausing cancels it."""

    label: str
    slices: Iterator[float]  # each yields the fraction that is done


class Player:
    """The current run and its playback state. `RunWorker` decides when it gets time to work."""

    def __init__(self, publish: Callable[[Message], None]) -> None:
        self.run: Run  # The first command is a `SwitchRun`, which sets it.
        self.frame_builder = FrameBuilder()
        self.query_scheduler = QueryScheduler(publish)
        self.speed: float | None = None  # steps per second; None is full speed
        self.clock: PlaybackClock | None = None  # None while paused
        self.seek_task: SeekTask | None = None
        self.news = ""
        self._publish = publish
        self._run_cache = RunCache()
        self._overwrites = WeakKeyDictionary[commands.OverwriteValue, Event]()

    @property
    def at_full_speed(self) -> bool:
        """Whether the run plays with no speed limit. Any thread may read this."""
        clock = self.clock
        return clock is not None and (self.speed is None or clock.ignores_speed)

    def execute(self, command: commands.Command) -> None:
        match command:
            case commands.Play():
                self._play()
            case commands.RunFast(steps, episodes, until):
                self._run_fast(steps, episodes, until)
            case commands.FinishEpisode():
                self._start(PlaybackClock(self.run, episodes=1, ignores_speed=True, unit=UPDATE))
            case commands.Pause():
                self._pause()
            case commands.MoveBy(forward, unit):
                self._move(forward, unit)
            case commands.Seek(step, episodes, future, update):
                goal = SeekTarget(step, episodes, learner_index=self.run.learner_index)
                self._seek(goal, future, update)
            case commands.ExplainStep(step):
                self._explain_step(step)
            case commands.SetSpeed(speed):
                self._set_speed(speed)
            case commands.SetExtras(names):
                self.frame_builder.extras = names
            case commands.Withhold(withholding):
                self.frame_builder.withholding = withholding
            case commands.SetQuery(kind, query):
                self.query_scheduler.set_query(kind, query)
            case commands.SetModes():
                self._set_modes(command)
            case commands.CheckPrediction():
                self._check_prediction(command)
            case commands.SeekToLastEvent():
                self.run.seek(self.run.timeline.future.events[-1].step)
            case commands.SwitchRun():
                self._switch_run(command)
            case commands.CopyRun(slot, order):
                slot.resume_at = SeekTarget(self.run.step)
                slot.timeline = self.run.timeline.reordered(list(order))
            case _:
                self._release_run()
                self._change_run(command)

    def _change_run(self, command: commands.Command) -> None:
        timeline = self.run.timeline
        learner_index = self.run.learner_index
        match command:
            case commands.FocusLearner(new_index):
                self.run = Run.on(timeline, new_index)
            case commands.ChangeConfig(group_config):
                timeline.apply_event(ConfigChange(self.run.step, group_config))
            case commands.Drive(action):
                controls.drive(timeline, learner_index, action)
            case commands.PlaceAgent(state):
                controls.drop(timeline, learner_index, state)
            case commands.OverwriteValue(value_ref, value):
                controls.overwrite(timeline, learner_index, value_ref, value)
                self._overwrites[command] = timeline.future.events[-1]
            case commands.RevertValue(overwrite):
                timeline.revert_event(self._overwrites.pop(overwrite))
            case _:
                raise TypeError(f"Unknown command: {command!r}")

    def _release_run(self) -> None:
        """Drop whatever depends on the run's present state, before that is changed or replaced."""
        self.seek_task = None
        self.frame_builder.show_latest_step()
        self.query_scheduler.interrupt()

    def _switch_run(self, command: commands.SwitchRun) -> None:
        slot = command.slot
        timeline = self._run_cache.load(slot, command.group_config, command.learner_index)
        self.run = Run.on(timeline, command.learner_index)
        self._run_cache.mark_as_current(slot)
        self._pause()
        self._release_run()
        self.query_scheduler.restart()
        if slot.resume_at is not None:
            self._seek(slot.resume_at)
            slot.resume_at = None

    # Playing

    def _play(self) -> None:
        """Play without end, except that a world's scripted episodes are played once through."""
        scripted = len(self.run.config.world.recorded_episodes)
        episodes = scripted - self.run.episodes % scripted if scripted else NO_LIMIT
        self._start(PlaybackClock(self.run, episodes=episodes))

    def _run_fast(self, steps: int, episodes: int, until: Condition | None) -> None:
        self._pause()
        run_until = RunUntil(self.run.timeline, self.run.learner_index, until) if until else None
        self._start(PlaybackClock(self.run, steps, episodes, run_until, ignores_speed=True))
        if until:
            self.news = f"Running until {until.describe(self.run.config)}…"

    def _start(self, clock: PlaybackClock) -> None:
        self._pause()
        self.clock = clock
        self.frame_builder.cursor = WHOLE_STEP

    def _pause(self) -> None:
        self.clock = None
        self.seek_task = None
        self.frame_builder.earlier_step = None
        self.news = ""

    def _set_speed(self, speed: float | None) -> None:
        if self.clock:
            self.clock.change_speed(self.speed, time.perf_counter())
        self.speed = speed

    def finish_playing(self, clock: PlaybackClock) -> None:
        """Pause because the clock is done, and report the breakpoint if one was hit."""
        self.clock = None
        self.news = ""
        if explanation := self.frame_builder.at_cursor(self.run):
            self.frame_builder.move_cursor(explanation.first(clock.unit))
        run_until = clock.run_until
        if run_until and clock.hit_breakpoint:
            prefix = "Already" if run_until.holds_already else f"Step {self.run.step:,}:"
            self.news = f"{prefix} {run_until.condition.describe(self.run.config)}."

    # Stepping and seeking

    def _move(self, forward: bool, unit: str) -> None:
        self._pause()
        run = self.run
        if unit == LINE and self.frame_builder.predicting:
            unit = UPDATE  # The lines of pseudocode would give the answer away.
        within_step = None
        if current := self.frame_builder.at_cursor(run):
            within_step = current.following(unit) if forward else current.preceding(unit)
        if within_step:
            self.frame_builder.move_cursor(within_step)
        elif unit == EPISODE and forward:
            self._run_fast(NO_LIMIT, 1, None)
        elif unit == EPISODE:
            between_episodes = run.learner.count("episode_start") == run.step
            episodes = max(0, run.episodes - 1) if between_episodes else run.episodes
            self._seek(SeekTarget(episodes=episodes, learner_index=run.learner_index))
        else:
            step = run.step + 1 if forward else max(0, run.step - 1)
            self.seek_task = SeekTask("Going back", self._enter_step(step, forward, unit))

    def _enter_step(self, step: int, forward: bool, unit: str) -> Iterator[float]:
        """Seek to a step, and show its first unit when going forward, or else its last."""
        yield from self._seek_slices(SeekTarget(step))
        if explanation := self.frame_builder.at_cursor(self.run):
            entry = explanation.first(unit) if forward else explanation.last(unit)
            self.frame_builder.move_cursor(entry)

    def _seek(
        self, goal: SeekTarget, future: TimelineFuture | None = None, update: int = -1
    ) -> None:
        self._pause()
        self.seek_task = SeekTask("Seeking", self._seek_slices(goal, future, update))

    def _seek_slices(
        self, goal: SeekTarget, future: TimelineFuture | None = None, update: int = -1
    ) -> Iterator[float]:
        self.frame_builder.show_latest_step()
        self.query_scheduler.interrupt()
        yield from self.run.timeline.iter_seek(goal, future)
        if update >= 0:
            self.frame_builder.move_cursor(self.run.explain().at(update))

    def _explain_step(self, step: int | None) -> None:
        if step is not None and self.frame_builder.is_asking(self.run):
            raise InputError("Answer the question first, or press Show it.")
        self._pause()
        self._release_run()
        if step is None or step >= self.run.step:
            return
        if step > 0:
            self.run.explain(step)  # This raises if that part of the past cannot be replayed.
        self.frame_builder.earlier_step = step

    # Drive and Predict

    def _set_modes(self, command: commands.SetModes) -> None:
        builder = self.frame_builder
        builder.driving = command.driving
        builder.predicting = command.predicting
        if command.current_update_seen and (explanation := builder.at_cursor(self.run)):
            builder.revealed = explanation.number, explanation.update_number

    def _check_prediction(self, command: commands.CheckPrediction) -> None:
        if command.step > self.run.step:
            return  # The run has gone back since the question was asked.
        explanation = self.run.explain(command.step).at(command.update)
        if command.prediction is None:
            verdict = Verdict(True, "")
        else:
            verdict = self.run.check_answer(command.prediction, explanation)
        if verdict.right:
            self.frame_builder.revealed = command.step, command.place
        self._publish(verdict)
