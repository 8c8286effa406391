"""The bar that shows where the run stands in its timeline, and moves it elsewhere."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QProgressBar

from tdlab.core import catalogue
from tdlab.timeline.future import TimelineFuture
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.widgets.buttons import Picker, button
from tdlab.ui.widgets.fields import NumberField
from tdlab.ui.widgets.labels import LEFT, label
from tdlab.ui.widgets.layouts import column, fill, row
from tdlab.ui.widgets.scrubber import Scrubber
from tdlab.ui.worker.frame import Frame

PROGRESS_RANGE = 1000
FUTURES_WIDTH = 86  # pixels


class CountField(NumberField):
    """Shows a running count, which the user can type over."""

    def __init__(self, name: str, minimum: int, width: int, tooltip: str) -> None:
        super().__init__(replace(catalogue.count(name, minimum), help=tooltip), width=width)
        self.setObjectName("count")
        self.setAlignment(LEFT)

    def text_of(self, value: object) -> str:
        return f"{value:,}"

    def show_count(self, value: int) -> None:
        """Update the count, unless the user has selected it in order to type another."""
        if value != self.value and not (self.hasFocus() and self.hasSelectedText()):
            self.show_value(value)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.selectAll()


class TimeBar(Panel):
    """Holds the scrubber, the futures and the two counts. The window places `progress`."""

    redraw_interval = 0.05

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scrubber = Scrubber()
        self.futures = Picker("Futures")
        self.futures.setObjectName("small")
        self.futures.setToolTip(
            "A change in the past starts a new future. Pick one to return to it."
        )
        self.futures.setFixedWidth(FUTURES_WIDTH)
        self.futures.hide()
        self.episode = CountField("episode", 1, 72, "Type one to go to its end.")
        self.step = CountField("step", 0, 92, "Type one to go there.")
        self._episode_label = label("Episode", "range")
        self._progress_label = label(style="caption")
        self._progress_bar = QProgressBar(maximum=PROGRESS_RANGE)
        self._progress_bar.setFixedWidth(120)
        self.cancel = button("Cancel", "Stay where the run is", session.playback.pause)
        self.progress = row(self._progress_label, self._progress_bar, self.cancel)
        self.progress.hide()
        content = row(
            (self.scrubber, 1),
            self.futures,
            column(self._episode_label, self.episode, spacing=0),
            column(label("Step", "range"), self.step, spacing=0),
            margins=(4, 0, 0, 0),
        )
        fill(self, content)
        self.scrubber.moved.connect(self._seek_step)
        self.step.entered.connect(self._seek_step)
        self.episode.entered.connect(self._seek_episode)
        self.futures.picked.connect(self._on_future_picked)
        session.worker.progressed.connect(self._show_progress)

    def draw(self, frame: Frame) -> None:
        timeline = self.session.worker.timeline
        assert timeline is not None
        self.scrubber.show_time(frame.step, timeline.end, timeline.marks)
        self._episode_label.setText(frame.unit.title())
        self.episode.show_count(frame.episode)
        self.step.show_count(frame.step)
        self.futures.setVisible(len(timeline.futures) > 1)
        numbered = list(enumerate(timeline.futures, 1))
        self.futures.offer({each: f"Future {number}" for number, each in numbered}, timeline.future)
        for number, future in numbered[1:]:
            origin = f"From step {future.forked_at:,}"
            self.futures.setItemData(number - 1, origin, Qt.ItemDataRole.ToolTipRole)

    def _seek_step(self, step: int) -> None:
        self.session.playback.seek(step)

    def _seek_episode(self, episode: int) -> None:
        self.session.playback.seek(episodes=episode)

    def _on_future_picked(self, future: TimelineFuture) -> None:
        timeline = self.session.worker.timeline
        if timeline and future is not timeline.future:
            self.session.runs.return_to(future)

    def _show_progress(self) -> None:
        progress = self.session.worker.progress
        self.progress.setVisible(progress is not None)
        if progress:
            self._progress_label.setText(f"{progress.label}…")
            self._progress_bar.setValue(int(PROGRESS_RANGE * progress.fraction))
