"""Sets the session's run up as the open page says, and gathers what the page shows."""

import time
from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject, QTimer, Signal

from tdlab.config.reference_values import GRID_APPROXIMATION
from tdlab.engine.loop import NO_LIMIT
from tdlab.experiments.results import Results
from tdlab.experiments.study import Study
from tdlab.experiments.study_file import study_lines
from tdlab.teaching.lessons.controls import PageButton
from tdlab.teaching.lessons.facts import Fact
from tdlab.teaching.lessons.lesson import Page, Stage
from tdlab.teaching.lessons.moments import PageMoment
from tdlab.timeline.future import TimelineFuture
from tdlab.timeline.playhead import SeekTarget
from tdlab.ui.session.document import document_of
from tdlab.ui.session.session import Session
from tdlab.ui.slides.content import SlideContent
from tdlab.ui.worker import commands
from tdlab.ui.worker.frame import Frame
from tdlab.ui.worker.slide_queries import FigureReading, PageFactsQuery, SlideAnswer, SlideQuery
from tdlab.ui.worker.withholding import Withholding

FRAME_MS = 30
StudyResults = Callable[[Study], Results]


def open_page_run(session: Session, page: Page, moment: PageMoment) -> TimelineFuture:
    """Make a page's run the session's, and seek to a moment. Return the run's first future."""
    timeline = page.timeline()
    future = timeline.future
    document = document_of(page.group_config.world, page.source, page.options)
    newest_world = future.latest_config.world
    if newest_world is not document.world:  # The page edits its world during the run.
        document = document_of(newest_world, newest_world, {})
    session.runs.open_timeline("turn of the page", document, timeline, moment.goal)
    if moment.update:
        session.playback.seek(moment.goal.step, update=moment.update - 1)
    return future


def _step_fact(stage: Stage) -> Fact:
    """Return the fact that says at which step a played stretch ends."""
    return Fact("steps", 0, (), stage.moment)


class SlideDirector(QObject):
    """Follows `session.lesson_state`, until it is closed."""

    changed = Signal()  # `content` has changed
    run_replaced = Signal()  # by the user, so the page no longer describes it

    def __init__(
        self, parent: QObject, session: Session, study_results: StudyResults | None = None
    ) -> None:
        """`study_results` runs a study at once, in place of the session's background threads."""
        super().__init__(parent)
        self.animates = True  # or else a played stretch is a jump
        self._session = session
        self._study_results = study_results
        self._page: Page | None = None
        self._stage_number = 0
        self._study: Study | None = None
        self._awaited_future: TimelineFuture | None = None  # until the new run's first frame
        self._is_switching = False
        self._is_run_outdated = False  # by a slider
        self._frames: list[Frame] = []
        self._live = SlideAnswer({}, {})
        self._page_facts: dict[Fact, object] = {}
        self._stretch_start: tuple[float, int] | None = None  # the time and the step
        self._stretch_timer = QTimer(self, interval=FRAME_MS)
        self._stretch_timer.timeout.connect(self._play_on)
        session.worker.frame_ready.connect(self._on_frame)
        session.worker.progressed.connect(self._on_progress)
        session.queries.answered.connect(self._on_answer)
        session.studies.changed.connect(self.changed)
        session.runs.switched.connect(self._on_run_switched)

    @property
    def content(self) -> SlideContent | None:
        if self._page is None:
            return None
        facts = {**self._live.facts, **self._page_facts}
        stage = self._page.stages[self._stage_number]
        readings = self._live.readings
        return SlideContent(self._page, stage, self._frames, facts, readings, self._results())

    @property
    def is_settled(self) -> bool:
        """Whether the content is final: the run has arrived, and all has been computed."""
        session = self._session
        is_moving = self._stretch_timer.isActive() or self._is_run_outdated
        is_computing = session.worker.progress or session.queries.pending or session.studies.busy
        # Only a panel that shows a continuous world's reference values asks the solver for them.
        is_solving = (
            session.solver.reference_choice == GRID_APPROXIMATION and not session.solver.settled
        )
        return session.worker.settled and not (is_moving or is_computing or is_solving)

    def _results(self) -> Results | None:
        studies = self._session.studies
        if self._study and self._study_results:
            return self._study_results(self._study)
        return studies.results if self._study and studies.study is self._study else None

    def open_page(self) -> None:
        """Set the open page up from the start, at its current stage."""
        state = self._session.lesson_state
        self.close()
        self._page = state.page
        self._stage_number = state.stage_number
        self._frames = []
        self._live = SlideAnswer({}, {})
        self._study = state.page.study if state.page else None
        if self._study and not self._study_results:
            self.start_study()
        self._open_run()

    def start_study(self) -> None:
        """Run the page's study, unless the page before had the same."""
        studies = self._session.studies
        if self._study:
            if studies.study and study_lines(studies.study) == study_lines(self._study):
                self._study = studies.study
            studies.start(self._study)

    def follow_sliders(self) -> None:
        """Run the page again with its new parameters, as soon as the worker is free."""
        self._page = self._session.lesson_state.page
        self._is_run_outdated = True
        if self._session.worker.settled or self._session.worker.progress:
            self._open_run()

    def follow_stage(self) -> None:
        """Take the run to the current stage. A click forward plays a stretch, and others jump."""
        assert self._page is not None
        earlier = self._page.stages[self._stage_number]
        number = self._session.lesson_state.stage_number
        is_forward = number == self._stage_number + 1
        self._stage_number = number
        self._stretch_timer.stop()
        stage = self._page.stages[number]
        if self._page.has_run:
            self._withhold(stage)
            self._session.learners.focus(stage.moment.goal.learner_index)
            animates = self.animates and not self._session.playback.motion.is_reduced
            has_arrived = not self._session.worker.progress  # at the start of the stretch
            if stage.seconds and is_forward and animates and has_arrived:
                self._seek(earlier.moment)
                self._stretch_start = None
                self._stretch_timer.start()
            else:
                self._seek(stage.moment)
            if stage.value_ref != earlier.value_ref:
                self._session.interaction.pick(stage.value_ref)
        self.changed.emit()

    def ask_for(self, readings: Iterable[FigureReading]) -> None:
        """Have these readings, and the stage's facts, follow the run on screen."""
        content = self.content
        query = None
        if content and content.page.has_run:
            facts = [each for each in content.stage.facts if not each.is_about_study]
            live_facts = tuple(fact for fact in facts if fact.moment is None)
            query = SlideQuery(live_facts, tuple(readings))
        self._session.queries.ask(SlideQuery, query)

    def press(self, button: PageButton) -> None:
        """Do what one of the page's buttons says."""
        playback = self._session.playback
        self._stretch_timer.stop()
        if button.stretch:
            playback.run_fast(button.stretch.step, button.stretch.episodes)
        elif button.action == "episode":
            playback.run_fast(episodes=1)
        elif button.action == "play":
            playback.toggle()
        elif button.action == "restart":
            playback.seek(0)
        else:
            playback.move(forward=button.action == "step")

    def close(self) -> None:
        """Leave the run to the user, with nothing withheld."""
        self._stretch_timer.stop()
        if self._page is not None:
            self._session.worker.send(commands.Withhold(None))
            self._session.queries.ask(SlideQuery, None)
            self._session.queries.ask(PageFactsQuery, None)
        self._page = None

    def _open_run(self) -> None:
        page = self._page
        session = self._session
        self._is_run_outdated = False
        self._page_facts = {}
        self._stretch_timer.stop()
        if page is None or not page.has_run:
            session.playback.pause()
            return
        stage = page.stages[self._stage_number]
        self._withhold(stage)
        self._is_switching = True
        self._awaited_future = open_page_run(session, page, stage.moment)
        self._is_switching = False
        session.interaction.pick(stage.value_ref)
        facts = [fact for each in page.stages for fact in each.facts if fact.moment]
        facts += [_step_fact(each) for each in page.stages if each.seconds]
        query = PageFactsQuery(page, tuple(dict.fromkeys(facts))) if facts else None
        session.queries.ask(PageFactsQuery, query)

    def _withhold(self, stage: Stage) -> None:
        hidden = stage.hidden
        withholds_update = stage.moment.is_before_update or bool(hidden.updates)
        withholding = Withholding(stage.moment.goal, withholds_update, hidden.values)
        self._session.worker.send(commands.Withhold(withholding))

    def _seek(self, moment: PageMoment) -> None:
        goal: SeekTarget = moment.goal
        self._session.playback.seek(goal.step, goal.episodes, update=moment.update - 1)

    def _play_on(self) -> None:
        """Seek as far into the stretch as the time that has passed."""
        assert self._page is not None
        stage = self._page.stages[self._stage_number]
        goal_step = stage.moment.goal.step
        last = goal_step if goal_step != NO_LIMIT else self._page_facts.get(_step_fact(stage))
        if last is None or not (self._frames and self._session.worker.settled):
            return
        if self._stretch_start is None:
            self._stretch_start = time.monotonic(), self._frames[0].step
        started_at, first = self._stretch_start
        fraction = (time.monotonic() - started_at) / stage.seconds
        if fraction >= 1 or not isinstance(last, int) or last <= first:
            self._stretch_timer.stop()
            self._seek(stage.moment)
            return
        step = first + 1 + int(fraction * (last - first))
        if step != self._frames[0].step:
            self._session.playback.seek(step)

    def _on_frame(self) -> None:
        worker = self._session.worker
        if self._page is None or not self._page.has_run or worker.timeline is None:
            return
        if self._is_run_outdated and worker.settled:
            self._take_frames()
            self._open_run()
        elif worker.settled or self._session.playback.playing or not self._frames:
            self._take_frames()

    def _take_frames(self) -> None:
        worker = self._session.worker
        if worker.timeline and self._awaited_future in (None, worker.timeline.future):
            self._awaited_future = None
            self._frames = worker.frames
            self.changed.emit()

    def _on_progress(self) -> None:
        if self._session.worker.progress:  # The words must not keep another moment's numbers.
            self._live = self._live._replace(facts={})
        self.changed.emit()

    def _on_answer(self, kind: type) -> None:
        answer = self._session.queries.answer(kind)
        if self._page is None or not isinstance(answer, SlideAnswer):
            return
        if kind is PageFactsQuery:
            self._page_facts = answer.facts
            self._session.queries.ask(PageFactsQuery, None)
        else:
            self._live = answer
        self.changed.emit()

    def _on_run_switched(self) -> None:
        if self._page is not None and not self._is_switching:
            self.close()
            self.run_replaced.emit()
