"""Base classes of the panels that follow the run."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from tdlab.ui.session.session import Session
from tdlab.ui.worker.frame import Frame
from tdlab.ui.worker.queries import Query

LAST_FRAME_DELAY = 110  # milliseconds after which a skipped frame is drawn, if no other has come


class Panel(QWidget):
    """A widget that draws the session's latest frame while it is visible."""

    # The least time between redraws while playing, in seconds. Text cannot be read at 30 a second.
    redraw_interval = 0.0
    # If true, it redraws after the other panels have painted, so that a single step shows at once.
    redraws_last = False
    # If true, it can be read in a strip of about 80 pixels, and so leaves the height to the world.
    fits_a_strip = False
    # Shared by all panels: the step of the frame at which a throttled panel last redrew.
    _last_throttled_step = 0

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._drawn_at = 0.0
        self._refresh_timer = QTimer(self, singleShot=True)
        self._refresh_timer.timeout.connect(self.refresh)
        session.worker.frame_ready.connect(self._on_frame)

    def draw(self, frame: Frame) -> None:
        """Show the frame of the learner in focus."""
        raise NotImplementedError

    @property
    def figure(self) -> QWidget:
        """The part that an exported picture shows."""
        return self

    @property
    def is_empty(self) -> bool:
        """Whether it has nothing to show yet, so that its dock may stay folded."""
        timeline = self.session.worker.timeline
        return timeline is None or timeline.end == 0

    def refresh(self) -> None:
        """Draw the latest frame now, if the panel is visible."""
        self._refresh_timer.stop()
        if self.session.frame is not None and self.isVisible():
            self._drawn_at = time.monotonic()
            self.draw(self.session.frame)

    def needs_redraw(self, frame: Frame) -> bool:
        """Return whether a new frame could change what the panel shows."""
        return True

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _on_frame(self, frame: Frame) -> None:
        if not (self.isVisible() and self.needs_redraw(frame)):
            return
        playing = self.session.playback.playing
        if playing and self.redraw_interval:
            self._refresh_throttled(frame)
        elif self.redraws_last and not playing:
            self._refresh_timer.start(0)
        else:
            self.refresh()

    def _refresh_throttled(self, frame: Frame) -> None:
        """Redraw if it is time. Throttled panels take turns, so that frames cost about the same."""
        time_left = self._drawn_at + self.redraw_interval - time.monotonic()
        if time_left < -self.redraw_interval:  # too late to wait for a turn
            self.refresh()
        elif time_left <= 0 and Panel._last_throttled_step != frame.step:
            Panel._last_throttled_step = frame.step
            self.refresh()
        elif not self._refresh_timer.isActive():
            self._refresh_timer.start(int(1000 * max(time_left, 0)) + LAST_FRAME_DELAY)


class QueryPanel(Panel):
    """A panel that shows the worker's answers to queries, which it makes only while visible."""

    query_types: tuple[
        type, ...
    ] = ()  # the classes of query that it may make, one of each at a time

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        session.queries.answered.connect(self._on_answer)

    def needed_queries(self) -> list[Query]:
        """Return the queries whose answers the panel needs now."""
        raise NotImplementedError

    def show_answers(self) -> None:
        """Show the latest answers, which the session holds."""
        raise NotImplementedError

    def ask(self) -> None:
        """Submit the queries that the panel needs, and withdraw its others."""
        needed = {type(query): query for query in self.needed_queries()} if self.isVisible() else {}
        for query_type in self.query_types:
            self.session.queries.ask(query_type, needed.get(query_type))

    def draw(self, frame: Frame) -> None:
        self.ask()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self.show_answers()

    def hideEvent(self, event: QHideEvent) -> None:
        self.ask()

    def _on_answer(self, query_type: type) -> None:
        if query_type in self.query_types and self.isVisible():
            self.show_answers()
