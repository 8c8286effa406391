"""The dock that holds whichever view suits the world."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from tdlab.ui.car.view import CarView
from tdlab.ui.grid.view import GridView
from tdlab.ui.model.frame import Frame
from tdlab.ui.model.session import Session
from tdlab.ui.panel import Panel
from tdlab.ui.widgets import column, fill, label, row
from tdlab.worlds.grid import Grid
from tdlab.worlds.mountain_car import MountainCar

VIEWS: dict[type, type[GridView | CarView]] = {Grid: GridView, MountainCar: CarView}


class WorldPanel(Panel):
    commanded = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.header: QWidget = row(spacing=0)
        self.notice = label(style="notice", wrap=True)
        self._pages = QStackedWidget()
        self._views: dict[type, GridView | CarView] = {}
        fill(self, column((self._pages, 1), self.notice, spacing=0))
        self.notice.hide()
        self._turn_to(type(session.setup.world))
        session.exact.changed.connect(self.refresh)

    def _turn_to(self, kind: type) -> None:
        if kind not in self._views:
            view = self._views[kind] = VIEWS[kind](self.session)
            self._pages.addWidget(view)
            self.header.layout().addWidget(view.header)  # type: ignore[union-attr]
            if isinstance(view, GridView):
                view.palette_bar.commanded.connect(self.commanded)
        self.view = self._views[kind]
        self._pages.setCurrentWidget(self.view)
        for other in self._views.values():
            other.header.setVisible(other is self.view)

    def draw(self, frame: Frame) -> None:
        if self._views.get(type(frame.setup.world)) is not self.view:
            self._turn_to(type(frame.setup.world))
        self.view.draw(frame)
        self.notice.setText(self._trouble(frame))
        self.notice.setVisible(bool(self.notice.text()))

    def _trouble(self, frame: Frame) -> str:
        if frame.divergence:
            return f"{frame.divergence} Reset recovers, and Back shows how it came about."
        survey = self.session.exact.survey
        if survey and survey.problem:
            return f"This world {survey.problem}. Pick Brush to mend it."
        return self.session.notice

    def zoom(self, factor: float) -> None:
        """A factor of 0 fits the whole grid."""
        if isinstance(self.view, GridView):
            self.view.canvas.zoom(factor)

    def take_up_brush(self) -> None:
        self._turn_to(Grid)
        assert isinstance(self.view, GridView)
        self.view.palette_bar.tools.buttons["Brush"].click()
