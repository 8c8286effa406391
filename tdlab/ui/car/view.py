"""Mountain car: the valley, the greedy actions with the car's path, and the value surfaces."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

from tdlab.ui.car.plane import Plane
from tdlab.ui.car.scene import ACTION_COLOURS, Valley
from tdlab.ui.car.surface import Eye, Surface
from tdlab.ui.colours import NO_VALUE, Scale, argb, value_scale
from tdlab.ui.model.frame import Frame
from tdlab.ui.model.session import Session
from tdlab.ui.widgets import ColourBar, Segments, column, fill, label, row

COST, ALL, SOLID = "Cost-to-go", "All", "3-D"
PALE = {"left": "#f3c99f", "coast": "#e2e5eb", "right": "#a9c8f0"}
TABS = {
    COST: "Minus the best action's value: the steps that the car thinks are left",
    **{f"Q {name}": f"The value of the action {name}" for name in ACTION_COLOURS},
    ALL: "Every surface at once",
}


class Chart(QStackedWidget):
    """One quantity, as a surface or as a heat map."""

    def __init__(self, eye: Eye) -> None:
        super().__init__()
        self.surface, self.heat, self._heat_title = Surface(eye), Plane(), label(style="range")
        self.addWidget(self.surface)
        self.addWidget(column(self._heat_title, (self.heat, 1), spacing=0))

    def show_values(self, values: np.ndarray, scale: Scale, title: str, solid: bool) -> None:
        self.setCurrentIndex(0 if solid else 1)
        if solid:
            self.surface.show_values(values, scale, title)
        else:
            self._heat_title.setText(title)
            self.heat.show_colours(scale.colours(values))


class CarView(QWidget):
    commanded = Signal(str)
    wants = ""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.eye = session, Eye()
        self.tabs = Segments(TABS, "tab", spacing=0)
        self.header = row(self.tabs, None)
        self.style_switch = Segments(
            {SOLID: "Drag to rotate", "Heat map": "From above"}, "toggle", 0
        )
        self.valley, self.plane, self.colour_bar = Valley(), Plane(), ColourBar()
        self.cost_bar = ColourBar()
        self._keys = {name: label(name, "range") for name in PALE}
        for name, key in self._keys.items():
            key.setStyleSheet(f"background: {PALE[name]}; padding: 1px 5px; color: black")
        self._plane_title = label(style="range")
        key_row = row(self._plane_title, *self._keys.values(), None, spacing=3)
        self._left = column((self.valley, 2), key_row, (self.plane, 4), spacing=3)
        self.charts: list[Chart] = []
        self._board = QGridLayout(board := QWidget())
        self._board.setContentsMargins(0, 0, 0, 0)
        right = column(
            (board, 1), row((self.colour_bar, 1), (self.cost_bar, 1), self.style_switch), spacing=0
        )
        fill(self, row((self._left, 4), (right, 5), margins=(8, 6, 8, 0)))
        self.tabs.picked.connect(self._redraw)
        self.style_switch.picked.connect(self._redraw)

    def _redraw(self) -> None:
        if (frame := self._session.frame) is not None and not frame.setup.tabular:
            self.draw(frame)

    def draw(self, frame: Frame) -> None:
        names = frame.setup.world.action_names if frame.setup.learns_q else ()
        for name in ACTION_COLOURS:
            self.tabs.offer(f"Q {name}", name in names)
            self._keys[name].setVisible(name in names)
        self.tabs.offer(ALL, bool(names))
        self._left.setVisible(self.tabs.value != ALL)
        self._draw_car(frame, names)
        self._draw_charts(frame, names)

    def _draw_car(self, frame: Frame, names: tuple[str, ...]) -> None:
        values, told, episode = frame.values, frame.shown, frame.trail
        colours = np.full(values.shape[:2], argb(NO_VALUE), np.uint32)
        if names:
            pale = np.array([argb(PALE[name]) for name in names], np.uint32)
            colours = np.where(np.ptp(values, axis=2) > 0, pale[values.argmax(axis=2)], colours)
        self._plane_title.setText("Path, and greedy action:" if names else "Path")
        self.plane.show_colours(colours)
        move = np.array([told.record.state, told.record.after] if told else np.zeros((0, 2)))
        self.plane.show_path(np.concatenate([episode[:1, 0], episode[:, 1]]), move)
        if told:
            action = frame.setup.world.action_names[told.record.action]
            self.valley.show_car(told.record.after[0], action)
        else:
            self.valley.show_car(-0.5, "coast")

    def _draw_charts(self, frame: Frame, names: tuple[str, ...]) -> None:
        cost, of_q = 0.0 - frame.values.max(axis=2), value_scale(frame.values, clip=False)
        shown = {f"Q {name}": (frame.values[..., i], of_q) for i, name in enumerate(names)}
        shown[COST] = cost, value_scale(cost, clip=False)
        if self.tabs.value != ALL:
            shown = {self.tabs.value: shown[self.tabs.value]}
        while len(self.charts) < len(shown):
            self.charts.append(Chart(self.eye))
            self.charts[-1].surface.turned.connect(self.update)
            self._board.addWidget(self.charts[-1], *divmod(len(self.charts) - 1, 2))
        for index, chart in enumerate(self.charts):
            chart.setVisible(index < len(shown))
        for chart, (title, (values, scale)) in zip(self.charts, shown.items(), strict=False):
            chart.show_values(values, scale, title, self.style_switch.value == SOLID)
        self.colour_bar.show_scale(of_q, "Q")
        self.colour_bar.setVisible(self.tabs.value != COST)
        self.cost_bar.show_scale(shown[COST][1] if COST in shown else None, "cost")
        self.cost_bar.setVisible(COST in shown)
