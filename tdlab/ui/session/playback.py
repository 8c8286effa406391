"""The commands that move the current run through time."""

from tdlab.debugger.breakpoints import Condition
from tdlab.engine.loop import NO_LIMIT
from tdlab.explain.position import UPDATE
from tdlab.timeline.future import TimelineFuture
from tdlab.ui.session.motion import Motion
from tdlab.ui.worker import commands
from tdlab.ui.worker.client import WorkerClient


class Playback:
    """Plays, pauses, steps and seeks. Every method returns at once, and a frame follows."""

    def __init__(self, worker: WorkerClient) -> None:
        self.unit = UPDATE  # how far `move` goes
        self.playing_changed = worker.playing_changed
        self.motion = Motion()
        self._worker = worker

    @property
    def playing(self) -> bool:
        return self._worker.playing

    @property
    def animation_seconds(self) -> float:
        """The time that a view may take to animate one step. If it is 0, nothing may glide."""
        return self.motion.step_seconds(self.playing)

    def play(self) -> None:
        self._worker.send(commands.Play())

    def pause(self) -> None:
        self._worker.send(commands.Pause())

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.play()

    def run_fast(
        self, steps: int = NO_LIMIT, episodes: int = NO_LIMIT, until: Condition | None = None
    ) -> None:
        """Learn at full speed for so many more steps or episodes, or up to a breakpoint."""
        self._worker.send(commands.RunFast(steps, episodes, until))

    def finish_episode(self) -> None:
        """Run to the first update of the episode's last step. The rest can be stepped through."""
        self._worker.send(commands.FinishEpisode())

    def move(self, forward: bool) -> None:
        """Go forward or back by one `unit`."""
        self._worker.send(commands.MoveBy(forward, self.unit))

    def seek(
        self,
        step: int = NO_LIMIT,
        episodes: int = NO_LIMIT,
        future: TimelineFuture | None = None,
        update: int = -1,
    ) -> None:
        """Go to a step or to the end of an episode, and optionally to one update of that step."""
        self._worker.send(commands.Seek(step, episodes, future, update))

    def explain_step(self, step: int | None) -> None:
        """Explain an earlier step without moving the run. None returns to the latest step."""
        self._worker.send(commands.ExplainStep(step))

    def set_speed(self, speed: float | None) -> None:
        """Set the steps per second. None is full speed."""
        self.motion.speed = speed
        self._worker.send(commands.SetSpeed(speed))
