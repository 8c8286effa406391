"""One learner in a graph world: the drawing, and whichever picture suits it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from tdlab.exact.results import Solution
from tdlab.ui.boxes import column, fill
from tdlab.ui.graph.blackjack import BlackjackCharts
from tdlab.ui.graph.canvas import GraphCanvas
from tdlab.ui.graph.charts import ChainChart, JourneyChart
from tdlab.ui.graph.drawing import numbers_of
from tdlab.ui.graph.tic_tac_toe import TicTacToeBoards
from tdlab.ui.labels import label
from tdlab.ui.model.frame import Frame
from tdlab.ui.model.hands import DRIVE
from tdlab.ui.model.session import Session
from tdlab.worlds.graph import Graph, Pair

PICTURES: dict[str, Callable[[], Any]] = {
    "chain": ChainChart,
    "journey": JourneyChart,
    "blackjack": BlackjackCharts,
    "tic-tac-toe": TicTacToeBoards,
}
TOO_MANY = "There are too many states or arrows to draw. The Table has them all."


def exact_table(frame: Frame, solution: Solution | None) -> np.ndarray | None:
    if solution is None:
        return None
    return solution.q if frame.setup.learns_q else solution.v[:, None]


class GraphStage(QWidget):
    pointed = Signal()

    def __init__(self, session: Session, who: int) -> None:
        super().__init__()
        self._session, self._who = session, who
        self.canvas, self._stack, self._too_many = (
            GraphCanvas(session),
            QStackedWidget(),
            label(TOO_MANY, "caption"),
        )
        self.pictures: dict[str, Any] = {}
        self.picture: Any = None
        fill(self, column((self.canvas, 2), (self._too_many, 1), (self._stack, 4), spacing=2))
        self.canvas.pointed.connect(self.pointed)
        self.canvas.clicked.connect(self._on_place)

    def _on_place(self, place: str | Pair) -> None:
        graph = self._session.setup.world
        name, action = (place, None) if isinstance(place, str) else place
        if isinstance(graph, Graph) and (state := graph.number_of(name)) is not None:
            self._on_value(state, graph.action_names.index(action) if action else None)

    def _on_value(self, state: int, action: int | None) -> None:
        session = self._session
        if (
            self._who >= len(session.frames)
            or session.frames[self._who].setup.world is not session.setup.world
        ):
            return
        session.focus(self._who)
        if (
            DRIVE in session.hands.modes
            and action is not None
            and session.frames[self._who].agent == (state,)
        ):
            session.hands.drive(action)
        else:
            session.hands.click((state,), action)

    def draw(self, frame: Frame, drawn: bool, charted: bool, exact: bool) -> None:
        graph, solution = frame.setup.world, self._session.exact.solution
        assert isinstance(graph, Graph)
        self.canvas.setVisible(drawn)
        self._stack.setVisible(charted)
        self._too_many.setVisible(not (drawn or charted))
        self.picture, signs = (
            self._picture_for(graph.picture) if charted else None,
            self._session.hands.signs(frame),
        )
        if self.picture:
            self.picture.draw(frame, solution, exact, signs)
        if drawn:
            table = exact_table(frame, solution) if exact else frame.values
            self.canvas.numbers = numbers_of(frame, table, signs)
            self.canvas.update()

    def _picture_for(self, name: str) -> Any:
        if name not in self.pictures:
            self._stack.addWidget(self.pictures.setdefault(name, picture := PICTURES[name]()))
            picture.clicked.connect(self._on_value)
            if hasattr(picture, "pointed"):
                picture.pointed.connect(self.pointed)
        self._stack.setCurrentWidget(self.pictures[name])
        return self.pictures[name]
