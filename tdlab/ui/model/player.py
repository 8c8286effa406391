"""The thread that owns the run. It does what it is told, plays, and hands out frames."""

import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from tdlab.core.errors import Diverged, InputError
from tdlab.engine.machine import NO_LIMIT
from tdlab.run import Run
from tdlab.ui.model.compiler import Compiler
from tdlab.ui.model.frame import Camera, Frame
from tdlab.worlds.graph import Graph

FRAME_TIME = 0.025  # seconds; a slice may run over, and 30 frames a second must still fit
INTERPRETER_TIME = 0.004  # a frame: the interpreter and the window cannot run at the same time
Job = Callable[["Player"], object]


@dataclass(frozen=True)
class Report:
    frame: Frame
    jobs_done: int
    playing: bool
    notice: str  # why the run cannot go on
    compiled: bool


class Player:
    def __init__(
        self, publish: Callable[[Report], None], fail: Callable[[Exception], None]
    ) -> None:
        self.run: Run
        self.camera = Camera()
        self.speed: float | None = None  # steps a second; None is flat out
        self._publish, self._fail = publish, fail
        self._compiler = Compiler(fail)
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._jobs_done = 0
        self._playing = self._stale = self._to_episode_end = self._closing = self._started = False
        self._window_ready = True
        self._last_episode = NO_LIMIT
        self._owed = self._paid_at = self._next_frame = 0.0
        self._notice = ""
        self._thread = threading.Thread(target=self._serve, name="player", daemon=True)
        self._thread.start()

    # These three are for the window's thread; all others run in jobs.
    def post(self, job: Job) -> None:
        self._jobs.put(job)

    def frame_drawn(self) -> None:
        self._window_ready = self._started = True
        self._jobs.put(None)

    def close(self) -> None:
        self._closing = True
        self._jobs.put(None)
        self._thread.join()
        self._compiler.close()

    def play(self, to_episode_end: bool = False) -> None:
        """Written-out episodes are played once through."""
        self.pause()
        self._playing, self._to_episode_end, self.camera.cursor = True, to_episode_end, -1
        world, done = self.run.setup.world, self.run.episodes
        count = 1 if to_episode_end else len(world.trials) if isinstance(world, Graph) else 0
        self._last_episode = (done // count + 1) * count if count else NO_LIMIT
        self._owed, self._paid_at = 1.0, time.perf_counter()

    def pause(self) -> None:
        self._playing, self.camera.picked = False, None

    def let_go(self) -> None:
        """Before the run is changed or replaced."""
        self.camera.picked, self.camera.cursor = None, -1

    def set_speed(self, speed: float | None) -> None:
        self.speed, self._paid_at = speed, time.perf_counter()

    def move(self, steps: int) -> None:
        """A single step goes through a step's updates one at a time."""
        self.pause()
        count = len(self.run.explain().record.updates) if self.run.step and abs(steps) == 1 else 0
        place = (self.camera.cursor if self.camera.cursor >= 0 else count - 1) + steps
        if 0 <= place < count:
            self.camera.cursor = place
        else:
            self.camera.cursor = -1
            self.run.seek(max(0, self.run.step + steps))
            self.camera.cursor = 0 if steps == 1 else -1

    def pick(self, step: int | None) -> None:
        self.pause()
        self.let_go()
        self.camera.picked = step if step is not None and step < self.run.step else None

    def _serve(self) -> None:
        while not self._closing:
            try:
                job = self._jobs.get(timeout=self._idle_time())
            except queue.Empty:
                job = None
            try:
                if job is not None:
                    self._jobs_done, self._stale, self._notice = self._jobs_done + 1, True, ""
                    job(self)
                if self._jobs.empty():
                    self._work()
            except (Diverged, InputError) as error:
                self._playing, self._stale, self._notice = False, True, str(error)
            except Exception as error:
                self._playing, self._stale = False, job is not None
                self._fail(error)

    @property
    def _hurried(self) -> bool:
        return self.speed is None or self._to_episode_end

    @property
    def _compiled(self) -> bool:
        return self.run.timeline.learner.kernel.compiled is not None

    def _idle_time(self) -> float | None:
        if not self._playing:
            return 0.0 if self._stale and self._window_ready else None
        if self._hurried and self._compiled:
            return 0.0
        if not self._window_ready:
            return None
        due = self._next_frame
        if self.speed is not None and not self._hurried and not self._stale:
            due = max(due, self._paid_at + (1 - self._owed) / self.speed)
        return max(0.0, due - time.perf_counter())

    def _work(self) -> None:
        if not self._jobs_done:
            return
        if self._started:  # the first frame must not wait for numba
            learner = self.run.timeline.learner
            self._compiler.request(learner.kernel, learner.arguments())
        now = time.perf_counter()
        frame_due = self._window_ready and (now >= self._next_frame or not self._playing)
        if frame_due:
            self._next_frame = now + FRAME_TIME
        if self._playing and self._hurried and self._compiled:
            self._learn(1 if frame_due else NO_LIMIT, 0.0)
        elif self._playing and frame_due:
            self._learn(self._steps_due(now), FRAME_TIME if self._compiled else INTERPRETER_TIME)
        if frame_due and self._stale:
            self._stale = False
            frame = self.camera.capture(self.run)
            self._window_ready = False
            self._publish(
                Report(frame, self._jobs_done, self._playing, self._notice, self._compiled)
            )

    def _steps_due(self, now: float) -> int:
        if self.speed is None or self._hurried:
            return NO_LIMIT
        self._owed += (now - self._paid_at) * self.speed
        steps, self._owed, self._paid_at = int(self._owed), self._owed % 1, now
        return steps

    def _learn(self, steps: int, seconds: float) -> None:
        """Take up to this many steps. The last is recorded, which spares the frame a replay."""
        if steps == 0:
            return
        timeline, deadline = self.run.timeline, time.perf_counter() + seconds
        last_step, self._stale = timeline.step + steps, True
        while timeline.step < last_step - 1 and timeline.episodes < self._last_episode:
            timeline.run_slice(
                last_step - 1 - timeline.step, self._last_episode - timeline.episodes
            )
            if time.perf_counter() > deadline:
                break
        if timeline.episodes < self._last_episode and (seconds or steps == 1):
            timeline.record_step()
        self._playing = timeline.episodes < self._last_episode
        if not self._playing and self._to_episode_end:
            self.camera.cursor = 0  # so that the updates of the ending can be stepped through
