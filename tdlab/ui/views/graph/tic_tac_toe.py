"""Tic-tac-toe boards: the learner's moves with their values, and a game to play against it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from tdlab.core.rounding import format_number
from tdlab.explain.symbols import NEXT, OLD
from tdlab.ui.views.graph.picture import GraphPicture
from tdlab.ui.views.graph.state_values import StateValues
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import button
from tdlab.ui.widgets.colours import Scale, is_dark
from tdlab.ui.widgets.key_cursor import KeyCursor, jump_to_nearest
from tdlab.ui.widgets.labels import CENTRE, label
from tdlab.ui.widgets.layouts import column, fill, row, shrinkable
from tdlab.ui.worker.frame import Frame, Pair
from tdlab.worlds.finite.graph import Graph
from tdlab.worlds.finite.tic_tac_toe import EMPTY, SQUARES, free_squares, played, result_of

SCALE = Scale("signed", 0, 1, "0", "1")
SQUARE_COUNT = 9
# In pixels.
LEAST_WIDTH_FOR_GAME = 400
LARGEST_BOARD = 420
HEADING_HEIGHT = 26
NO_VALUES = np.full(SQUARE_COUNT, np.nan)
RESULT_TEXTS = {"X wins": "The learner wins.", "O wins": "You win.", "draw": "A draw."}


class Board(QWidget):
    """One board, whose free squares show the value of moving there."""

    clicked = Signal(int)  # a square

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.board = EMPTY  # "X", "O" or "." for each square
        self.values = NO_VALUES
        self.outlines: dict[int, str] = {}  # colours, by square
        self.setMinimumSize(90, 90)
        self.setAccessibleName(accessible_name)
        KeyCursor(
            self, jump_to_nearest(lambda: [self.square(i).center() for i in range(SQUARE_COUNT)])
        )

    def show_board(self, board: str, values: np.ndarray, outlines: dict[int, str]) -> None:
        self.board = board
        self.values = values
        self.outlines = outlines
        self.update()

    def square(self, index: int) -> QRectF:
        """Return where a square lies. They are numbered row by row."""
        side = min(self.width() - 6, self.height() - 6, LARGEST_BOARD) / 3
        left = (self.width() - 3 * side) / 2
        down, across = divmod(index, 3)
        return QRectF(left + across * side, 3 + down * side, side, side).adjusted(2, 2, -2, -2)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = SCALE.colours(self.values)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in range(SQUARE_COUNT):
                self._draw_square(painter, index, colours[index])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index in range(SQUARE_COUNT):
            if self.square(index).contains(event.position()):
                self.clicked.emit(index)

    def _draw_square(self, painter: QPainter, index: int, colour: np.ndarray) -> None:
        box = self.square(index)
        outline = self.outlines.get(index)
        painter.setPen(theme.pen(outline, 4) if outline else theme.pen(theme.RULE))
        painter.setBrush(QColor(int(colour)))
        painter.drawRoundedRect(box, 5, 5)

        painter.setPen(theme.WHITE if is_dark(colour) else theme.BLACK)
        if box.height() > 4 * theme.legible(9):
            painter.setFont(theme.text_font(9))
            painter.drawText(box.adjusted(4, 2, 0, 0), Qt.AlignmentFlag.AlignTop, SQUARES[index])
        mark = self.board[index]
        if mark != ".":
            painter.setFont(theme.text_font(int(box.height() * 0.6) + 1, True))
            painter.drawText(box, CENTRE, mark)
        elif not np.isnan(self.values[index]):
            painter.setFont(theme.text_font(int(box.height() * 0.24) + 1, True))
            painter.drawText(box, CENTRE, format_number(self.values[index], ".2f"))


class TicTacToeBoards(GraphPicture):
    """Three boards: S and S′ of the step on show, and the user's game against the learner."""

    fixed_scale = SCALE

    def __init__(self) -> None:
        super().__init__()
        self._graph: Graph | None = None
        self._action_scores: np.ndarray | None = None  # [state, square]
        self._game_is_on = False
        self.before = Board("The board before")
        self.next_state = Board("The board after")
        self.game = Board("Your game")
        self.status = label("The learner is X and moves first.", "caption", wrap=True)
        self.new_game = button("New game", "Play O against the greedy learner", self._start_game)
        self._state_title = label("S: moves' values", "caption")
        self._next_state_title = label(style="caption")
        for heading in self._state_title, self._next_state_title, self.new_game:
            heading.setFixedHeight(HEADING_HEIGHT)

        game_heading = row(None, self.new_game, None)
        self._game_column = column(game_heading, (self.game, 1))
        self._boards = row(
            (column(shrinkable(self._state_title), (self.before, 1)), 1),
            (column(shrinkable(self._next_state_title), (self.next_state, 1)), 1),
            (self._game_column, 1),
            spacing=14,
        )
        fill(self, column(None, (self._boards, 100), self.status, None, margins=(0, 6, 0, 0)))
        self.game.clicked.connect(self._on_game_square_clicked)
        for board in self.before, self.next_state:
            board.clicked.connect(partial(self._on_value_clicked, board))

    def resizeEvent(self, event: QResizeEvent) -> None:
        has_game = self.width() >= LEAST_WIDTH_FOR_GAME
        self._game_column.setVisible(has_game)
        side = min(LARGEST_BOARD, self.width() // (3 if has_game else 2))
        self._boards.setMaximumHeight(side + HEADING_HEIGHT + 6)

    def draw(self, shown: StateValues, scale: Scale) -> None:
        frame, solution, show_exact = shown.frame, shown.solution, shown.show_exact
        selected = shown.highlights.selected
        self._graph = graph = Graph.require(shown.world)
        self._action_scores = solution.q if show_exact and solution else frame.action_scores
        # Otherwise the scores are a given policy's probabilities.
        scores_are_values = show_exact or frame.config.learns_q or frame.config.method.greedy_target
        values = self._action_scores if scores_are_values else None
        read, written = frame.touched
        state, next_state = _states_on_show(frame)

        def show(board: Board, number: int, pairs: list[Pair], colour: str) -> None:
            outlines = {}
            if frame.config.learns_q:
                outlines = {square: colour for each, square in pairs if each == number}
            if selected and selected[0] == (number,):
                outlines[selected[1] % SQUARE_COUNT] = theme.CHAIN
            if graph.nodes[number].terminal:
                board.show_board(_final_board(frame, graph, number), NO_VALUES, outlines)
            else:
                move_values = NO_VALUES if values is None else values[number]
                board.show_board(graph.location_of_number(number), move_values, outlines)

        show(self.before, state, written, theme.PARTS[OLD])
        title = "S′: after O's reply"
        if next_state is None:
            self.next_state.show_board(EMPTY, NO_VALUES, {})
        else:
            show(self.next_state, next_state, read, theme.PARTS[NEXT])
            if graph.nodes[next_state].terminal:
                title = f"S′: {graph.location_of_number(next_state)}"
        self._next_state_title.setText(title)

    def _on_value_clicked(self, board: Board, square: int) -> None:
        state = self._graph.number_of(board.board) if self._graph else None
        if state is not None and square in free_squares(board.board):
            self.clicked.emit(state, square)

    def _start_game(self) -> None:
        self._continue_game(EMPTY)

    def _on_game_square_clicked(self, square: int) -> None:
        if not self._game_is_on:
            self._start_game()
        elif square in free_squares(self.game.board):
            self._continue_game(played(self.game.board, square))

    def _continue_game(self, board: str) -> None:
        """Make the learner's greedy move, unless the game is over. It learns nothing from this."""
        outlines = {}
        if not result_of(board) and self._graph is not None:
            scores = np.zeros(SQUARE_COUNT)
            if self._action_scores is not None:
                scores = np.nan_to_num(self._action_scores[self._graph.number_of(board)])
            square = max(free_squares(board), key=lambda free: scores[free])
            board = played(board, square)
            outlines[square] = theme.PARTS[OLD]
        self.game.show_board(board, NO_VALUES, outlines)
        result = result_of(board)
        self._game_is_on = not result
        self.status.setText(RESULT_TEXTS.get(result, "You are O: click a square."))


def _states_on_show(frame: Frame) -> tuple[int, int | None]:
    """Return S and S′ of the update on show, or else of the transition, or else the start."""
    state = 0
    next_state = None
    if frame.moved:
        state = frame.moved.record.state[0]
        next_state = frame.moved.record.next_state[0]
    read, written = frame.touched
    if written:
        state = written[0][0]
    if read:
        next_state = read[0][0]
    if frame.standing_state:
        next_state = frame.standing_state[0]
    return state, next_state


def _final_board(frame: Frame, graph: Graph, terminal_state: int) -> str:
    """Return the board with which the step on show ended the game, or else the empty one.

    A terminal state says only who won. Of O's winning replies, this takes the first.
    """
    if not frame.moved or frame.moved.record.next_state[0] != terminal_state:
        return EMPTY
    record = frame.moved.record
    after_x = played(graph.location_of_number(record.state[0]), record.action)
    boards = after_x, *(played(after_x, reply) for reply in free_squares(after_x))
    result = graph.location_of_number(terminal_state)
    return next((board for board in boards if result_of(board) == result), EMPTY)
