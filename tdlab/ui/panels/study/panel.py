"""The Study panel: a study's figure and progress, and the menus that change or export it."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QMenu, QProgressBar, QWidget

from tdlab.core.rounding import format_number
from tdlab.experiments import figures
from tdlab.experiments.study import Study
from tdlab.timeline.events import GroupConfig
from tdlab.timeline.playhead import SeekTarget
from tdlab.timeline.timeline import Timeline
from tdlab.ui.panels.study import exporting
from tdlab.ui.panels.study.figure_view import FigureView
from tdlab.ui.panels.study.form import ask_for_study, edit_as_text
from tdlab.ui.session.document import document_of
from tdlab.ui.session.session import Session
from tdlab.ui.widgets.buttons import SegmentedControl, add_item, button, menu_button
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, shrinkable

VIEW_TOOLTIPS = {
    figures.SWEEP.capitalize(): "Each setting's score against the first parameter",
    figures.HEAT.capitalize(): "The scores over both parameters",
    figures.CURVES.capitalize(): "The course of learning; of many settings, the best",
}
HINT = "Click a curve or point to open one of its runs."
FRAME_INTERVAL = 40  # milliseconds


def _duration_text(seconds: float) -> str:
    if seconds < 100:
        return f"{format_number(max(1, seconds), '.0f')} s"
    return f"{format_number(seconds / 60, ',.0f')} min"


class StudyPanel(QWidget):
    """Shows the current study, and redraws its figure as results arrive."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._studies = session.studies
        self._study: Study | None = None
        self.figure = FigureView()
        self.view = SegmentedControl(VIEW_TOOLTIPS, "toggle", 0)
        self.status = label(style="caption", wrap=True)
        self.progress = QProgressBar()
        self.progress.setFixedSize(110, 8)
        self.cancel = button("Cancel", "Stop, and keep the runs so far", self._studies.cancel)
        self.full = button("", "Run it again with all the runs", self._run_in_full)
        self.change = menu_button("Change", "Other methods, sweeps or runs", self._fill_change_menu)
        self.export = menu_button(
            "Export", "The figure, its data or the study", self._fill_export_menu
        )
        parts = self.progress, self.cancel, self.full, self.change, self.export
        heading = row(self.view, (shrinkable(self.status), 1), *parts, margins=(10, 6, 8, 0))
        fill(self, column(heading, (self.figure, 1), spacing=0))
        self._redraw_timer = QTimer(self, singleShot=True)
        self._redraw_timer.timeout.connect(self.refresh)
        self._studies.changed.connect(self._on_change)
        session.worker.frame_ready.connect(self._on_frame)
        self.view.picked.connect(self.refresh)
        self.figure.picked.connect(self._open_run)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _on_change(self) -> None:
        """Redraw partial results just after the run's next frame, so as not to delay it."""
        if self._studies.busy and self._studies.results:
            self._redraw_timer.start(FRAME_INTERVAL)
        else:
            self.refresh()

    def _on_frame(self) -> None:
        if self._redraw_timer.isActive():
            self._redraw_timer.start(0)

    def refresh(self) -> None:
        studies = self._studies
        study = studies.study
        results = studies.results
        if study is not self._study:
            self._study = study
            views = figures.views_of(study) if study else []
            for name, tab in self.view.buttons.items():
                tab.setVisible(len(views) > 1 and name.lower() in views)
                tab.setChecked(name.lower() == views[0])
        done = results.share if results else 0.0
        self.progress.setRange(0, 1000 if done else 0)  # an empty range shows a busy indicator
        self.progress.setValue(int(1000 * done))
        full_study = study.at_full_size if study and studies.complete else None
        if full_study:
            self.full.setText(f"Full size, about {_duration_text(studies.seconds_for(full_study))}")
        self.progress.setVisible(bool(studies.busy))
        self.cancel.setVisible(bool(studies.busy))
        self.view.setVisible(study is not None)
        self.full.setVisible(full_study is not None)
        self.export.setVisible(done > 0)
        self.status.setText(self._status_text(done))
        self.figure.setVisible(results is not None)
        if results and self.isVisible():
            self.figure.show_figure(results.figure(self.view.value))

    def _status_text(self, done: float) -> str:
        if self._studies.error_message:
            return self._studies.error_message
        percent = format_number(done, ".0%")
        if self._studies.is_compiling:
            return f"{percent}, compiling…" if done else "Compiling, which is needed only once…"
        if self._studies.busy:
            return percent
        if done == 1:
            return HINT
        return f"Cancelled at {percent}." if self._study else "No study yet."

    def _run_in_full(self) -> None:
        if self._study and (larger := self._study.at_full_size):
            self._studies.start(larger)

    def _fill_change_menu(self, menu: QMenu) -> None:
        add_item(
            menu,
            "Methods, sweeps and runs…",
            lambda: ask_for_study(self, self._session, self._study),
        )
        if study := self._study:
            add_item(menu, "As text…", lambda: edit_as_text(self, self._session, study))
            add_item(
                menu,
                "Another seed",
                lambda: self._studies.start(replace(study, seed=study.seed + 1)),
            )

    def _fill_export_menu(self, menu: QMenu) -> None:
        if results := self._studies.results:
            view = self.view.value
            add_item(menu, "Figure…", lambda: exporting.ask_for_figure(self, results.figure(view)))
            add_item(menu, "Data as CSV…", lambda: exporting.ask_for_data(self, results, view))
            add_item(menu, "Study file…", lambda: exporting.ask_for_study_file(self, results.study))
            add_item(
                menu,
                "Copy the caption",
                lambda: QGuiApplication.clipboard().setText(results.caption),
            )

    def _open_run(self, arm_index: int) -> None:
        """Open a representative run of one of the study's arms in the debugger."""
        results = self._studies.results
        if results is None:
            return
        aggregate = results.aggregates[arm_index]
        config = replace(aggregate.arm.config, run=aggregate.representative_run())
        document = self._session.document
        if document.world is not config.world:
            document = document_of(config.world, results.study.world, aggregate.arm.options)
        goal = SeekTarget(int(aggregate.steps[config.run])) if aggregate.runs else SeekTarget(0)
        self._session.runs.open_timeline(
            "opening of a study's run", document, Timeline(GroupConfig((config,))), goal
        )
        self._studies.opened.emit()
