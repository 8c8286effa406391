"""Puts together the parts that a window works with. Panels and views get this one object."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoStack

from tdlab.api.run import Run
from tdlab.config.compatibility import DEFAULT_ALGORITHM, algorithm_for
from tdlab.config.run_config import RunConfig
from tdlab.explain.event_labels import EDIT, PARAMETER, EventMark
from tdlab.preparation.compile_queue import CompileQueue
from tdlab.timeline.events import GroupConfig
from tdlab.ui.session.document import Document
from tdlab.ui.session.document_list import DocumentList
from tdlab.ui.session.interaction import InteractionController
from tdlab.ui.session.learners import LearnerEditor
from tdlab.ui.session.lesson_state import LessonState
from tdlab.ui.session.playback import Playback
from tdlab.ui.session.preparation import Preparation
from tdlab.ui.session.run_manager import RunContext, RunManager
from tdlab.ui.session.world_editor import WorldEditor
from tdlab.ui.worker.client import WorkerClient
from tdlab.ui.worker.frame import Frame
from tdlab.ui.worker.messages import WorkerReport
from tdlab.ui.worker.query_client import QueryClient
from tdlab.ui.worker.solver_client import SolverClient
from tdlab.ui.worker.study_runner import StudyRunner

UNDO_LIMIT = 500


class Session(QObject):
    """Owns one part for each job, and has read-only shortcuts to the state that most views need.

    `config` changes as soon as the user acts. `frame` follows when the worker thread has caught
    up, so for a moment `frame.config` may be an older one.
    """

    def __init__(
        self, document: Document, algorithm: str = DEFAULT_ALGORITHM, run: Run | None = None
    ) -> None:
        """Start a new run in the document's world, or else take `run` over."""
        super().__init__()
        self.undo_stack = QUndoStack(self, undoLimit=UNDO_LIMIT)
        self._compile_queue = CompileQueue()
        self.worker = WorkerClient(self._compile_queue)
        self.queries = QueryClient(self.worker)
        self.playback = Playback(self.worker)
        self.solver = SolverClient(self.worker.failed.emit)
        self.studies = StudyRunner(
            self._compile_queue, self.worker.failed.emit, self.worker.is_at_full_speed
        )
        self.lesson_state = LessonState()
        self.documents = DocumentList()
        self.runs = RunManager(
            _first_run(document, algorithm, run),
            self.worker,
            self.queries,
            self.playback,
            self.documents,
            self.undo_stack,
        )
        self.editor = WorldEditor(self.runs, self.documents, self.worker, self.undo_stack)
        self.learners = LearnerEditor(self.runs, self.editor, self.worker)
        self.interaction = InteractionController(
            self.runs, self.editor, self.worker, self.queries, self.undo_stack
        )
        self.preparation = Preparation(
            self._compile_queue, self.runs, self.lesson_state, self.worker.failed.emit
        )
        self.config_changed = self.runs.config_changed
        # The latest frame of a control method, whose greedy policy can then be evaluated.
        self.last_control_frame: Frame | None = None
        self.worker.report_received.connect(self._on_report)

    @property
    def document(self) -> Document:
        return self.runs.current.document

    @property
    def group_config(self) -> GroupConfig:
        """The configuration of all learners, at the step on screen."""
        return self.runs.current.group_config

    @property
    def learner_index(self) -> int:
        """The index of the learner in focus."""
        return self.runs.current.learner_index

    @property
    def config(self) -> RunConfig:
        """The configuration of the learner in focus, at the step on screen."""
        return self.runs.current.config

    @property
    def frame(self) -> Frame | None:
        """The latest frame of the learner in focus."""
        return self.worker.frame

    @property
    def frames(self) -> list[Frame]:
        """The latest frame of each learner."""
        return self.worker.frames

    @property
    def changes_so_far(self) -> list[EventMark]:
        """The changes of the world and of parameters between the first step and the one on show."""
        timeline, frame = self.worker.timeline, self.frame
        if timeline is None or frame is None:
            return []
        changes = (mark for mark in timeline.marks if mark.kind in (EDIT, PARAMETER))
        return [mark for mark in changes if 0 < mark.step <= frame.step]

    @property
    def is_idle(self) -> bool:
        """Whether every command has been shown, every query answered and the world solved."""
        return self.worker.settled and self.solver.settled and not self.queries.pending

    def close(self) -> None:
        """End all threads and child processes."""
        self._compile_queue.close()
        self.preparation.close()
        self.worker.stop()
        self.solver.close()
        self.studies.close()
        self.worker.restore_garbage_collection()

    def _on_report(self, report: WorkerReport) -> None:
        frame = report.frames[report.learner_index]
        if frame.step and frame.config.finite and not frame.config.method.is_prediction:
            self.last_control_frame = frame
        self.solver.follow(frame)
        if self.playback.playing:
            self.solver.yield_to_playback()


def _first_run(document: Document, algorithm: str, run: Run | None) -> RunContext:
    if run:
        return RunContext.of_timeline(document, run.timeline, run.learner_index)
    config = RunConfig(document.world, algorithm_for(document.world, algorithm))
    group_config = GroupConfig((config,))
    return RunContext(document, group_config, group_config)
