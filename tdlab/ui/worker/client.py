"""The window's side of the worker thread: commands go out, and messages come back as signals."""

from concurrent.futures import Future

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from tdlab.debugger.quiz import Verdict
from tdlab.preparation.compile_queue import CompileQueue
from tdlab.ui.worker.commands import Command, Pause, SetExtras
from tdlab.ui.worker.frame import Frame, TimelineSnapshot
from tdlab.ui.worker.gc_scheduler import GcScheduler
from tdlab.ui.worker.messages import Answer, Message, Progress, WorkerReport
from tdlab.ui.worker.requests import Request, Result
from tdlab.ui.worker.run_worker import RunWorker


class WorkerClient(QObject):
    """Starts the worker thread, and holds what it last reported. For the main thread only."""

    report_received = Signal(object)  # the WorkerReport, just before `frame_ready`
    frame_ready = Signal(object)  # the Frame of the learner in focus
    playing_changed = Signal()
    progressed = Signal()
    answer_received = Signal(object)  # an Answer
    verdict_received = Signal(object)  # a Verdict on the user's prediction
    failed = Signal(object)  # an unexpected exception, from any thread
    _message_sent = Signal(object)

    def __init__(self, compile_queue: CompileQueue) -> None:
        super().__init__()
        self.frame: Frame | None = None  # of the learner in focus
        self.frames: list[Frame] = []
        self.timeline: TimelineSnapshot | None = None
        self.progress: Progress | None = None  # of a long seek
        self.playing = False
        # These five are as in `WorkerReport`.
        self.compiled = False
        self.compiling = False
        self.notice = ""
        self.news = ""
        self.queries_pending = False
        self.has_failed = False  # since the last command, whose frame may therefore never come
        self._closed = False
        self._commands_sent = 0
        self._commands_done = 0
        self._extras: frozenset[str] = frozenset()
        self._extras_by_view: dict[QWidget, tuple[str, ...]] = {}
        self._message_sent.connect(self._on_message, Qt.ConnectionType.QueuedConnection)
        self.failed.connect(self._on_failure)
        self._gc_scheduler = GcScheduler(self)
        self._worker = RunWorker(
            self._message_sent.emit, self.failed.emit, self._gc_scheduler, compile_queue
        )

    @property
    def settled(self) -> bool:
        """Whether the latest frame shows the effect of every command that was sent."""
        return self._commands_done == self._commands_sent

    def is_at_full_speed(self) -> bool:
        """Return whether the run is using a whole core. Any thread may call this."""
        return self._worker.at_full_speed

    def send(self, command: Command) -> None:
        self._commands_sent += 1
        self.has_failed = False
        self._worker.send(command)
        if command.playing is not None:
            self._set_playing(command.playing)

    def submit(self, request: Request[Result]) -> Future[Result]:
        """Have the run read once the commands sent so far have been executed."""
        return self._worker.submit(request)

    def request_extras(self, view: QWidget, *names: str) -> None:
        """Choose the optional arrays that frames hold for a view. A page may show several views."""
        others = self._extras_by_view.items()
        self._extras_by_view = {
            other: wanted for other, wanted in others if isValid(other) and other.isVisible()
        } | {view: names}
        extras = frozenset(name for wanted in self._extras_by_view.values() for name in wanted)
        if extras != self._extras:
            self._extras = extras
            self.send(SetExtras(extras))

    def recover(self) -> None:
        """Pause after an error, which may have kept a frame from being acknowledged."""
        self._worker.frame_drawn()
        self.send(Pause())

    def stop(self) -> None:
        """End the worker thread, and ignore the messages that are still queued."""
        self._closed = True
        self._worker.close()

    def restore_garbage_collection(self) -> None:
        """Hand collection back to Python. Call this once no other thread is running."""
        self._gc_scheduler.close()

    def _on_failure(self) -> None:
        self.has_failed = True

    def _set_playing(self, playing: bool) -> None:
        if playing != self.playing:
            self.playing = playing
            self.playing_changed.emit()

    def _on_message(self, message: Message) -> None:
        if self._closed:
            return
        if isinstance(message, Answer):
            self.queries_pending = message.queries_pending
            self.answer_received.emit(message)
        elif isinstance(message, Verdict):
            self.verdict_received.emit(message)
        elif isinstance(message, Progress):
            self.progress = message
            self.progressed.emit()
        else:
            self._on_report(message)

    def _on_report(self, report: WorkerReport) -> None:
        self.queries_pending = report.queries_pending
        if self.progress:
            self.progress = None
            self.progressed.emit()
        QTimer.singleShot(0, self, self._worker.frame_drawn)  # This fires after the paint events.
        self.frames = report.frames
        self.frame = report.frames[report.learner_index]
        self.timeline = report.timeline
        self._commands_done = report.commands_done
        self.compiled = report.compiled
        self.compiling = report.compiling
        self.notice = report.notice
        self.news = report.news
        if self.settled:
            self._set_playing(report.playing)
        self.report_received.emit(report)
        self.frame_ready.emit(self.frame)
