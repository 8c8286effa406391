"""Advances a run at a given speed, up to a step, an episode or a breakpoint."""

import time

from tdlab.api.run import Run
from tdlab.debugger.breakpoints import RunUntil
from tdlab.engine.loop import NO_LIMIT
from tdlab.explain.position import STEP
from tdlab.timeline.learner_group import SLICE_SECONDS, Focus
from tdlab.timeline.stuck import StuckDetector


class PlaybackClock:
    """One stretch of playing, from the command that starts it to the pause that ends it."""

    def __init__(
        self,
        run: Run,
        steps: int = NO_LIMIT,
        episodes: int = NO_LIMIT,
        run_until: RunUntil | None = None,
        ignores_speed: bool = False,
        unit: str = STEP,
    ) -> None:
        self.run_until = run_until
        self.ignores_speed = ignores_speed
        self.unit = unit  # LINE or UPDATE ends on the last step's first line or first update
        self.hit_breakpoint = bool(run_until and run_until.holds_already)
        self.last_tick = time.perf_counter()
        self._run = run
        self._last_step = min(run.step + steps, run.timeline.present.last_step)
        self._last_episode = run.episodes + episodes
        self._steps_owed = 1.0  # at `last_tick`; so the first step is taken at once
        waits_for_episodes = steps == NO_LIMIT and episodes != NO_LIMIT
        self._stuck_detector = StuckDetector() if waits_for_episodes else None

    @property
    def is_done(self) -> bool:
        return (
            self.hit_breakpoint
            or self._run.step >= self._last_step
            or self._run.episodes >= self._last_episode
        )

    def next_step_time(self, speed: float) -> float:
        """Return when the next step is due, by `time.perf_counter`."""
        return self.last_tick + (1 - self._steps_owed) / speed

    def change_speed(self, old_speed: float | None, now: float) -> None:
        """Keep the part of a step that is owed, so that frequent changes never stall the run."""
        if old_speed is not None:
            self._steps_owed = min(1.0, self._steps_owed + (now - self.last_tick) * old_speed)
        self.last_tick = now

    def steps_due(self, speed: float | None, now: float) -> int:
        """Return the number of steps that have fallen due since the last call."""
        if speed is None or self.ignores_speed:
            return NO_LIMIT
        owed = self._steps_owed + (now - self.last_tick) * speed
        self._steps_owed = owed % 1
        self.last_tick = now
        return int(owed)

    def learn(self, steps: int, seconds: float, slice_time: float = SLICE_SECONDS) -> None:
        """Take up to `steps` steps, in slices of `slice_time`, until `seconds` have passed."""
        run = self._run
        deadline = time.perf_counter() + seconds
        last_step = min(run.step + steps, self._last_step)
        # Recording the step before a frame spares that frame a replay.
        records_last_step = self.run_until is None and (seconds > 0 or steps == 1)
        if records_last_step:
            last_step -= 1
        while run.step < last_step and not self.is_done:
            if self._stuck_detector:
                self._stuck_detector.check_playhead(
                    run.timeline.present, run.learner_index, self._last_episode
                )
            steps_left = last_step - run.step
            episodes_left = self._last_episode - run.episodes
            if self.run_until:
                self.hit_breakpoint = self.run_until.run_slice(steps_left, episodes_left)
            else:
                focus = Focus(run.learner_index)
                run.timeline.run_slice(steps_left, episodes_left, focus, slice_time)
            if time.perf_counter() > deadline:
                break
        if records_last_step and not self.is_done:
            run.timeline.record_step()
