"""The Table panel: the learned values as numbers, marking those that an update read and wrote."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLocale, QModelIndex, Qt
from PySide6.QtGui import QColor, QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QLabel

from tdlab.config.run_config import RunConfig
from tdlab.config.value_ref import ValueRef
from tdlab.core.rounding import format_number
from tdlab.explain.explanation import Explanation
from tdlab.explain.number_format import numeral
from tdlab.explain.symbols import NEXT, OLD
from tdlab.io.disk import as_text
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import button
from tdlab.ui.widgets.colours import SteadyScale, scale_between, value_scale
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row
from tdlab.ui.widgets.text_table import ColumnHeader, TableCell, TextTable
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.world import StateListing, World

# The marks that a cell can have.
WRITTEN = OLD
READ = NEXT
WAITING = "waiting"
# Columns are sized from a sample of the rows.
MEASURED_TITLES = 200
MEASURED_VALUES = 2000


class _Column(NamedTuple):
    """A column of the table: one action of one value function, or its state values."""

    title: str
    value_column: int  # its number in the value function, which updates and `ValueRef` use


def _columns_for(config: RunConfig) -> list[_Column]:
    """Return the columns of each component in turn, or of the method's only value function."""
    actions = list(enumerate(config.world.action_names))
    if not config.components:
        if config.learns_q:
            return [_Column(name, action) for action, name in actions]
        return [_Column("V", 0)]
    columns = []
    for block, component in enumerate(config.components, 1):
        first = block * config.columns
        if component.by_action:
            columns += [
                _Column(f"{component.name} {name}", first + action) for action, name in actions
            ]
        else:
            columns.append(_Column(component.name, first))
    return columns


def _values_in(frame: Frame) -> np.ndarray:
    """Return the values as [state, table column]."""
    values = np.concatenate(frame.components, axis=-1) if frame.components else frame.values
    return values.reshape(-1, values.shape[-1])


def mark_colours(mark: str) -> tuple[str, str]:
    """Return the text and background colours of a marked cell."""
    if mark == WAITING:
        return theme.INK, theme.MARK
    return theme.PARTS[mark], theme.faded(theme.PARTS[mark], 0.16).name(QColor.NameFormat.HexArgb)


class ValueTable(Panel):
    """A row for each state, or for each plotted point of a continuous world."""

    redraw_interval = 0.15
    redraws_last = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._scale = scale_between(-1, 1)
        self._steady_scale = SteadyScale()
        self.table = TextTable("Learned values")
        self.table.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        self.table.clicked.connect(self._on_cell)
        self.table.activated.connect(self._on_cell)
        self.copy_button = button("Copy", "Copy the whole table, for a spreadsheet", self.copy)
        shortcut = QShortcut(QKeySequence.StandardKey.Copy, self.table)
        shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        shortcut.activated.connect(self._copy_selection)
        self._waiting_swatch = _swatch("waiting", WAITING)
        self._legend = row(_swatch("written", WRITTEN), _swatch("read", READ), self._waiting_swatch)
        footer = row(self._legend, None, self.copy_button, margins=(4, 0, 6, 0))
        fill(self, column(self.table, footer, margins=(6, 0, 2, 0), spacing=2))
        self._world: World | None = None
        self._states = StateListing([], np.zeros(0, int), np.zeros((0, 2)))
        self._columns: list[_Column] = []
        self._values: np.ndarray = np.zeros((0, 0))
        self._is_waiting: np.ndarray | None = None  # [state, action]
        self._marks: dict[tuple[int, int], str] = {}  # by state and value column
        self._scrolled_to: tuple[int, int] | None = None  # (step, update)

    def _on_cell(self, index: QModelIndex) -> None:
        """Select the clicked value, unless a modifier shows that rows are being selected."""
        config = self.session.config
        modifiers = QGuiApplication.keyboardModifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if config.world is not self._world or modifiers:
            return
        if config.finite:
            state = (int(self._states.indices[index.row()]),)
        else:
            state = tuple(self._states.labels[index.row()])
        value_ref = ValueRef.at(config, state, self._columns[index.column()].value_column)
        if value_ref.find_in(config):
            self.session.interaction.pick(value_ref)

    def draw(self, frame: Frame) -> None:
        config = frame.config
        if config.world is not self._world:
            self._list_states(config.world)
        self._columns = _columns_for(config)
        self._values = _values_in(frame)
        marks_waiting = config.method.has_delayed_updates and config.finite
        self._is_waiting = frame.is_waiting if marks_waiting else None
        self._legend.setVisible(config.finite)
        self._waiting_swatch.setVisible(marks_waiting)
        explanation = frame.shown if config.finite else None
        self._marks = _marks_for(explanation)
        sample = self._values[self._states.indices[:MEASURED_VALUES]]
        largest = np.fmax.reduce(np.abs(sample), None, initial=10)
        self._scale = self._steady_scale.follow(value_scale(sample), id(config.world))
        widest = "−" + "0" * len(format_number(largest, ".3f")[:12])
        headings = [ColumnHeader(each.title, widest) for each in self._columns]
        self.table.show_rows(headings, len(self._states.indices), self._cell)
        if explanation and not self.session.playback.playing:
            self._scroll_to_update(explanation)

    def _list_states(self, world: World) -> None:
        self._world = world
        self._states = world.list_states()
        count = len(self._states.indices)
        titles = map(self._row_title, range(0, count, count // MEASURED_TITLES + 1))
        self.table.title_rows(self._row_title, max(titles, key=len, default="") + "0")

    def _scroll_to_update(self, explanation: Explanation) -> None:
        """Bring a new update's written value into view, and if possible the first that it read."""
        update = explanation.number, explanation.index
        if not explanation.written or update == self._scrolled_to:
            return
        self._scrolled_to = update
        value_columns = [each.value_column for each in self._columns]
        for state, value_column in *explanation.reads[:1], explanation.written:
            if value_column in value_columns:
                row_index = int(np.searchsorted(self._states.indices, state[0]))
                index = self.table.content.index(row_index, value_columns.index(value_column))
                self.table.scrollTo(index)

    def _row_title(self, row_index: int) -> str:
        # A slice, because Qt may ask for a row of the previous world until its model is reset.
        labels = self._states.labels[row_index : row_index + 1].ravel().tolist()
        parts = [each if isinstance(each, str) else numeral(each, 4) for each in labels]
        return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"

    def _cell(self, row_index: int, column_index: int) -> TableCell:
        state = int(self._states.indices[row_index])
        value = self._values[state, column_index]
        text = "" if np.isnan(value) else numeral(value, 3)
        value_column = self._columns[column_index].value_column
        mark = self._marks.get((state, value_column))
        waiting = self._is_waiting
        if mark is None and waiting is not None and waiting[state, value_column % waiting.shape[1]]:
            mark = WAITING
        if mark:
            return TableCell(text, *mark_colours(mark), bold=True)
        return TableCell(text, background=self._scale.wash(float(value)))

    def _copy_selection(self) -> None:
        selection = self.table.selectionModel().selection()
        ranges = map(selection.at, range(selection.count()))
        self.copy(sorted({r for each in ranges for r in range(each.top(), each.bottom() + 1)}))

    def copy(self, row_indices: Iterable[int] = ()) -> None:
        """Copy some rows, or by default all, as tab-separated text with every digit."""
        rows = list(row_indices) or slice(None)
        labels = self._states.labels[rows].tolist()
        values = self._values[self._states.indices[rows]].tolist()
        lines = [self._states.headings + [each.title for each in self._columns]]
        lines += [state + numbers for state, numbers in zip(labels, values, strict=True)]
        decimal_point = QLocale().decimalPoint()  # the one that local spreadsheets expect
        text = "".join(
            "\t".join(_spreadsheet_text(item, decimal_point) for item in line) + "\n"
            for line in lines
        )
        QGuiApplication.clipboard().setText(text)


def _marks_for(explanation: Explanation | None) -> dict[tuple[int, int], str]:
    if explanation is None or not explanation.written:
        return {}
    marks = {(state[0], value_column): READ for state, value_column in explanation.reads}
    state, value_column = explanation.written
    marks[state[0], value_column] = WRITTEN
    return marks


def _spreadsheet_text(item: str | float, decimal_point: str) -> str:
    if isinstance(item, str):
        return str(as_text(item))
    return "" if math.isnan(item) else repr(item).replace(".", decimal_point)


def _swatch(text: str, mark: str) -> QLabel:
    colour, background = mark_colours(mark)
    swatch = label(text)
    swatch.setStyleSheet(f"color: {colour}; background: {background}; padding: 2px 7px")
    return swatch
