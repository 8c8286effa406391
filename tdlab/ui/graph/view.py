"""A graph world: its drawing and editor, and whichever picture suits it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from tdlab.core.errors import InputError
from tdlab.engine.aims import aims_of
from tdlab.explain.numerals import numeral
from tdlab.files.tokens import checked_name
from tdlab.ui import theme
from tdlab.ui.graph.blackjack import BlackjackCharts
from tdlab.ui.graph.canvas import ARROWS, INSPECT, STATES, TOOLS, GraphCanvas
from tdlab.ui.graph.charts import ChainChart, JourneyChart
from tdlab.ui.graph.drawing import numbers_of
from tdlab.ui.graph.inspector import Inspector
from tdlab.ui.graph.tic_tac_toe import TicTacToeBoards
from tdlab.ui.grid.layers import EXACT, LEARNED, TIPS
from tdlab.ui.model.frame import Frame
from tdlab.ui.model.session import Session
from tdlab.ui.widgets import ColourBar, Picker, Segments, button, column, fill, label, row, yielding
from tdlab.worlds import graph_editing as edits
from tdlab.worlds.graph import Graph

PICTURES: dict[str, Callable[[], Any]] = {
    "chain": ChainChart,
    "journey": JourneyChart,
    "blackjack": BlackjackCharts,
    "tic-tac-toe": TicTacToeBoards,
}
MOST_DRAWN, MOST_ABOVE_A_CHART, MOST_ARROWS = 80, 41, 600  # states, states, arrows


class GraphView(QWidget):
    commanded = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.layers = Segments({name: TIPS[name] for name in (LEARNED, EXACT)}, "tab", spacing=0)
        self.header = row(self.layers, None)
        self.tools, self.canvas, self.inspector = Segments(TOOLS), GraphCanvas(session), Inspector()
        self.episodes = button(
            "Episodes…",
            "Change the episodes",
            lambda: self.commanded.emit("edit episodes"),
            "toggle",
        )
        new = button("New…", "Start a new graph", lambda: self.commanded.emit("graph"), "toggle")
        self.aim, self.readout, self.colour_bar = Picker("Exact values"), label(), ColourBar()
        self.aim.setObjectName("small")
        self.pictures: dict[str, Any] = {}
        self._stack, self._complaint = QStackedWidget(), ""
        self._too_many = label(
            "There are too many states or arrows to draw. The Table has them all.", "caption"
        )
        self._top = row(self.tools, None, self.episodes, new)
        self._drawing = row((self.canvas, 1), self.inspector)
        footer = row((yielding(self.readout), 2), (self.colour_bar, 1), self.aim)
        footer.setFixedHeight(28)
        parts = self._top, (self._drawing, 2), (self._too_many, 1), (self._stack, 4), footer
        fill(self, column(*parts, margins=(10, 7, 8, 0), spacing=2))
        for changed in self.layers.picked, self.canvas.selected_changed:
            changed.connect(self._redraw)
        for source in self.canvas, self.inspector:
            source.edited.connect(self._on_edit)
        self.tools.picked.connect(lambda: self.canvas.take(self.tools.value))
        self.inspector.renamed.connect(self._on_rename)
        self.canvas.pointed.connect(self._show_readout)
        self.aim.picked.connect(session.exact.choose)
        self._picture: Any = None

    @property
    def wants(self) -> str:
        return self._picture.wants if self._picture else ""

    def _on_edit(self, text: str, change: Callable[[Graph], Graph]) -> None:
        graph, self._complaint = self._session.setup.world, ""
        assert isinstance(graph, Graph)
        try:
            graph = change(graph)
            self._session.edit(text, graph)
        except InputError as error:
            self._complaint = str(error)
        self.inspector.show_state(graph, self.canvas.selected, anew=True)
        self._show_readout()

    def _on_rename(self, typed: str) -> None:
        def change(graph: Graph) -> Graph:
            renamed = edits.renamed(graph, self.canvas.selected or "", checked_name(typed))
            self.canvas.selected = checked_name(typed)
            return renamed

        self._on_edit("new name", change)

    def _redraw(self) -> None:
        if (frame := self._session.frame) is not None and isinstance(frame.setup.world, Graph):
            self.draw(frame)

    def draw(self, frame: Frame) -> None:
        graph, exact = frame.setup.world, self._session.exact
        assert isinstance(graph, Graph)
        drawable = (
            graph.editable and len(graph.nodes) <= MOST_DRAWN and len(graph.edges) <= MOST_ARROWS
        )
        self.tools.offer(ARROWS, drawable and not graph.trials)
        self.tools.offer(STATES, drawable)
        editing, wants_exact = self.tools.value != INSPECT, self.layers.value == EXACT
        charted = bool(graph.picture) and not editing and bool(graph.model.acting.any())
        drawn = drawable and not (charted and len(graph.nodes) > MOST_ABOVE_A_CHART)
        shown = {
            self._top: graph.editable,
            self._drawing: drawn,
            self._stack: charted,
            self.aim: wants_exact,
        }
        shown |= {self.inspector: editing and not graph.trials, self.episodes: bool(graph.trials)}
        self._picture = self._picture_for(graph.picture) if charted else None
        shown |= {
            self._too_many: not (drawn or charted),
            self.colour_bar: hasattr(self._picture, "scale"),
        }
        for widget, visible in shown.items():
            widget.setVisible(visible)
        if exact.aim is not None:
            self.aim.offer({aim.kind: aim.title for aim in aims_of(frame.setup)}, exact.aim.kind)
        if self._picture:
            self._picture.draw(frame, exact.solution, wants_exact)
            self.colour_bar.show_scale(getattr(self._picture, "scale", None), "value")
        if drawn:
            self.canvas.numbers = numbers_of(
                frame, self._exact(frame) if wants_exact else frame.values
            )
            self.canvas.update()
        if editing and isinstance(newest := self._session.setup.world, Graph):
            self.inspector.show_state(newest, self.canvas.selected)
        self._show_readout()

    def _exact(self, frame: Frame) -> np.ndarray | None:
        solution = self._session.exact.solution
        return solution and (solution.q if frame.setup.learns_q else solution.v[:, None])  # type: ignore[return-value]

    def _picture_for(self, name: str) -> Any:
        if name not in self.pictures:
            self._stack.addWidget(self.pictures.setdefault(name, picture := PICTURES[name]()))
            if hasattr(picture, "pointed"):
                picture.pointed.connect(self._show_readout)
        self._stack.setCurrentWidget(self.pictures[name])
        return self.pictures[name]

    def _show_readout(self) -> None:
        frame, text = self._session.frame, TOOLS[self.tools.value]
        if frame is None or not isinstance(graph := frame.setup.world, Graph):
            return
        under, state = self.canvas.under, getattr(self._picture, "under", None)
        if under is not None and self._drawing.isVisible():
            state = graph.number_of(under if isinstance(under, str) else under[0])
        if state is not None and graph.model.acting[state]:
            text = self._values_at(
                frame, graph, state, under[1] if isinstance(under, tuple) else None
            )
        elif not self._drawing.isVisible() and not hasattr(self._picture, "under"):
            text = ""
        self.readout.setText(self._complaint or text)
        if self.readout.styleSheet() != (sheet := f"color: {theme.ALARM}" * bool(self._complaint)):
            self.readout.setStyleSheet(sheet)
        self.readout.setEnabled(state is not None or bool(self._complaint))

    def _values_at(self, frame: Frame, graph: Graph, state: int, action: str | None) -> str:
        exact, parts = self._exact(frame), [graph.key_of(state)]
        for index, name in enumerate(graph.action_names if frame.setup.learns_q else [""]):
            if not np.isnan(learned := frame.values[state, index]) and (
                not name or action in (None, name)
            ):
                known = "solving…" if exact is None else numeral(exact[state, index], 3)
                parts.append(f"{name} {numeral(learned, 3)} (exact {known})".strip())
        return "     ".join(parts)
