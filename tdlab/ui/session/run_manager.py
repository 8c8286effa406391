"""Holds the current run, and switches to other runs in a way that Undo can take back."""

import uuid
from dataclasses import dataclass, field, replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from tdlab.config.compatibility import DEFAULT_ALGORITHM, algorithm_for
from tdlab.config.run_config import RunConfig
from tdlab.core.notices import collecting_notices
from tdlab.timeline.events import GroupConfig
from tdlab.timeline.future import TimelineFuture
from tdlab.timeline.playhead import SeekTarget
from tdlab.timeline.timeline import Timeline
from tdlab.ui.session.document import Document
from tdlab.ui.session.document_list import DocumentList
from tdlab.ui.session.playback import Playback
from tdlab.ui.session.undo_command import UndoCommand
from tdlab.ui.worker import commands
from tdlab.ui.worker.client import WorkerClient
from tdlab.ui.worker.messages import WorkerReport
from tdlab.ui.worker.query_client import QueryClient
from tdlab.ui.worker.run_cache import RunSlot
from tdlab.worlds.continuous.continuous_grid import with_motion
from tdlab.worlds.world import Suggestions, World

WORLD_WIDE_PARAMETERS = "gamma", "max_steps"  # saved with a world for every method


@dataclass(eq=False)
class RunContext:
    """What the main thread knows of one run."""

    document: Document
    group_config: GroupConfig  # at the step on screen
    newest: GroupConfig  # with every change, including those at later steps
    learner_index: int = 0  # of the learner in focus
    slot: RunSlot = field(default_factory=RunSlot)
    key: str = field(default_factory=lambda: uuid.uuid4().hex)  # names the run's autosave file

    @classmethod
    def of_timeline(
        cls, document: Document, timeline: Timeline, learner_index: int
    ) -> "RunContext":
        """Wrap an existing run, which from now on only the worker thread may touch."""
        newest = timeline.future.latest_config
        return cls(document, timeline.group_config, newest, learner_index, RunSlot(timeline))

    @property
    def config(self) -> RunConfig:
        """The configuration of the learner in focus, at the step on screen."""
        return self.group_config.configs[self.learner_index]

    @property
    def newest_config(self) -> RunConfig:
        """The configuration of the learner in focus, with every change."""
        return self.newest.configs[self.learner_index]


class RunManager(QObject):
    """Starts another run whenever a change cannot keep what has been learned.

    The `undo_text` of a method names the change in the Edit menu, as in "Undo change of seed".
    """

    config_changed = Signal()
    switched = Signal()  # to another run

    def __init__(
        self,
        first: RunContext,
        worker: WorkerClient,
        queries: QueryClient,
        playback: Playback,
        documents: DocumentList,
        undo_stack: QUndoStack,
    ) -> None:
        super().__init__()
        self.current = first
        self._worker = worker
        self._queries = queries
        self._playback = playback
        self._documents = documents
        self._undo_stack = undo_stack
        self.config_changed.connect(self._compare_with_saved_parameters)
        worker.report_received.connect(self._follow_config)
        self._activate(first)

    def change_config(self, group_config: GroupConfig) -> None:
        """Change the current run from the step on screen onward, keeping what it has learned."""
        self.current.group_config = group_config
        self.current.newest = group_config
        self._worker.send(commands.ChangeConfig(group_config))
        self.config_changed.emit()

    def reset(self) -> None:
        """Start the same configuration again from step 0, unless nothing has happened yet."""
        timeline = self._worker.timeline
        is_untouched = (
            timeline is not None
            and timeline.end == 0
            and len(timeline.futures) == 1
            and len(timeline.future.events) == 1
        )
        if self._playback.playing or not (self._worker.settled and is_untouched):
            self.start("reset", self.current.document, self.current.newest)

    def open(self, document: Document) -> None:
        """Start a run in another world, with that world's parameters and perhaps its method."""
        self._remember_parameters()
        if document.suggested is not None:
            document.world = document.world.with_changes(suggested=document.suggested)
        self.start("change of world", document, self._learners_for(document.world))

    def change_motion(self, motion: str) -> None:
        """Start a run in the same grid with another motion, and with parameters that suit that."""
        old_world = self.current.newest.world
        with collecting_notices():  # The message bar says what the motion does not use.
            world = with_motion(old_world, motion)
        if world is not old_world:
            self.restart_in("change of motion", world, self._learners_for(world))

    def _learners_for(self, world: World) -> GroupConfig:
        """Return the current learners in another world, with its parameters and fitting methods."""
        group_config = self.current.newest
        is_alone = len(group_config.configs) == 1
        configs = []
        for config in group_config.configs:
            # A method that came with the last world, such as a planner, stays behind with it.
            came_with_world = is_alone and config.algorithm == config.world.method
            current = DEFAULT_ALGORITHM if came_with_world else config.algorithm
            algorithm = algorithm_for(world, current, is_alone)
            configs.append(replace(config, world=world, overrides={}, algorithm=algorithm))
        return replace(group_config, configs=tuple(configs))

    def open_timeline(
        self, undo_text: str, document: Document, timeline: Timeline, goal: SeekTarget
    ) -> None:
        """Switch to a run from a file, a lesson or a study, and seek to the goal."""
        self._remember_parameters()
        self.switch_to(undo_text, RunContext.of_timeline(document, timeline, goal.learner_index))
        self._playback.seek(goal.step, goal.episodes)

    def set_options(self, document: Document) -> None:
        """Start a run in the same built-in world with other options, under the same parameters."""
        self.start("change of world", document, self.current.newest.with_world(document.world))

    def restart_in(self, undo_text: str, world: World, learners: GroupConfig | None = None) -> None:
        """Make an edit that needs a new run, such as a change of the starting values."""
        document = self._documents.editable(self.current.document)
        self.start(undo_text, document, (learners or self.current.newest).with_world(world))

    def restart_with_new_code(self) -> None:
        """Start again because a plug-in that this run uses has been reloaded."""
        document = self.current.document
        self.start("change of code", document, self.current.newest.with_world(document.world))

    def start(self, undo_text: str, document: Document, group_config: GroupConfig) -> None:
        """Start a new run from step 0. An invalid configuration raises InputError."""
        group_config.check()
        context = RunContext(document, group_config, group_config, self.current.learner_index)
        self.switch_to(undo_text, context)

    def switch_to(self, undo_text: str, context: RunContext) -> None:
        """Make a run the current one, and put the way back on the undo stack."""
        previous = self.current
        document = context.document
        old_world = document.world
        new_world = context.newest.world

        def activate(run: RunContext, world: World) -> None:
            if type(world) is not type(document.world):  # Its parameters were for another motion.
                document.suggested = None
            document.world = world
            self._activate(run)

        redo = partial(activate, context, new_world)
        undo = partial(activate, previous, old_world)
        self._undo_stack.push(UndoCommand(undo_text, redo, undo))

    def return_to(self, future: TimelineFuture) -> None:
        """Go to the end of another future. The world of the one that is left stays listed."""
        timeline = self._worker.timeline
        if not (self._worker.settled and timeline and future in timeline.futures):
            return  # It was offered for a run that has just been left or changed.
        context = self.current
        if future.latest_config.world is not context.newest.world:
            self._documents.keep_version(context.document, context.newest.world)
            context.document = self._documents.editable(context.document)
            context.document.world = future.latest_config.world
            self._documents.add(context.document)
        context.newest = future.latest_config
        self._playback.seek(future.end, future=future)

    def parameters_to_save(self, document: Document) -> Suggestions:
        """Return the parameters that a world should open with: those it was last used with."""
        suggested = dict(document.suggested or document.world.suggested)
        if document is not self.current.document:
            return suggested
        config = self.current.newest_config
        chosen = {
            name: value for name, value in config.overrides.items() if name in config.settings
        }
        if chosen and config.approximate:
            chosen["values"] = config.value_function_kind
        shared = {name: value for name, value in chosen.items() if name in WORLD_WIDE_PARAMETERS}
        suggested[""] = {**suggested.get("", {}), **shared}  # The empty key is for every method.
        suggested[config.algorithm] = {**suggested.get(config.algorithm, {}), **chosen}
        return suggested

    def _remember_parameters(self) -> None:
        """Keep the parameters with the user's own world, for when they come back to it."""
        document = self.current.document
        if not document.built_in:
            document.suggested = self.parameters_to_save(document)

    def _activate(self, context: RunContext) -> None:
        self.current = context
        self._worker.send(commands.SwitchRun(context.slot, context.newest, context.learner_index))
        self._queries.clear_answers()
        self._documents.add(context.document)
        self.config_changed.emit()
        self.switched.emit()

    def _compare_with_saved_parameters(self) -> None:
        self.current.document.compare_parameters(self.current.newest_config)

    def _follow_config(self, report: WorkerReport) -> None:
        """Take up the configuration at the new step, if playing or seeking crossed a change."""
        group_config = report.timeline.group_config
        if self._worker.settled and group_config is not self.current.group_config:
            self.current.group_config = group_config
            self.config_changed.emit()
