"""A read-only table of text, whose cells are formatted only when they are on screen."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import ActivateOnEnter
from tdlab.ui.widgets.labels import RIGHT

# In pixels.
ROW_HEIGHT = 22
BASELINE = 15
PADDING = 5
MOST_EXTRA_WIDTH = 140  # of a column, or a lone number would lie far from its row's title
WIDEST_ROW_TITLE = 380
HIGHLIGHTED = (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus).value


Index = QModelIndex | QPersistentModelIndex


class TableCell(NamedTuple):
    """The text and style of a cell. An empty colour means the default."""

    text: str
    ink: str = ""  # the colour of the text
    background: str = ""
    bold: bool = False
    at_left: bool = False


class ColumnHeader(NamedTuple):
    """The title and width of a column."""

    text: str
    widest: str  # a sample of the widest text in the column
    ink: str = ""  # the colour of the title
    hide_order: int = 0  # in a narrow table the highest is hidden first, and 0 never


class _Model(QAbstractTableModel):
    """A model that gets each cell from a function."""

    def __init__(self) -> None:
        super().__init__()
        self.rows = 0
        self.headings: Sequence[ColumnHeader] = ()
        self.entry: Callable[[int, int], TableCell] = lambda row, column: TableCell("")
        self.row_title: Callable[[int], str] = lambda row: ""

    def rowCount(self, parent: Index | None = None) -> int:
        return self.rows

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        wanted = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)
        return self.entry(index.row(), index.column()).text if wanted else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return self.row_title(section) if role == Qt.ItemDataRole.DisplayRole else None
        if role == Qt.ItemDataRole.ForegroundRole:
            return QColor(self.headings[section].ink or theme.INK)
        return self.headings[section].text if role == Qt.ItemDataRole.DisplayRole else None


class _CellDelegate(QStyledItemDelegate):
    """Paints a cell with one call into Python, where Qt's own delegate would make seven."""

    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry = self._model.entry(index.row(), index.column())
        box = option.rect
        selected = option.state.value & HIGHLIGHTED
        if entry.background or selected:
            painter.fillRect(box, entry.background or theme.TINT)
        painter.setFont(theme.text_font(12, entry.bold))
        painter.setPen(theme.pen(entry.ink or theme.INK))
        text, width = _elided(entry.text, entry.bold, box.width())
        left = box.left() + 2 if entry.at_left else box.right() - PADDING - width
        painter.drawText(left, box.top() + BASELINE, text)


@theme.cached(2048)
def text_width(text: str) -> int:
    """Return the width of a cell's text, in pixels."""
    return QFontMetrics(theme.text_font(12)).horizontalAdvance(text)


@theme.cached(2048)
def _elided(text: str, bold: bool, available: int) -> tuple[str, int]:
    """Return text elided to the available width, and its width."""
    metrics = QFontMetrics(theme.text_font(12, bold))
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, available)
    return text, metrics.horizontalAdvance(text)


class TextTable(QTableView):
    """A table of right-aligned text that hides its least important columns when narrow."""

    row_picked = Signal(int)  # by mouse or keys

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        ActivateOnEnter(self)
        self.content = _Model()
        self.setModel(self.content)
        self.setItemDelegate(_CellDelegate(self.content))
        self.setAccessibleName(name)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        rows = self.verticalHeader()
        rows.hide()
        rows.setObjectName("rows")
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setMinimumSectionSize(ROW_HEIGHT)
        rows.setDefaultSectionSize(ROW_HEIGHT)
        columns = self.horizontalHeader()
        columns.setDefaultAlignment(RIGHT)
        columns.setMinimumSectionSize(20)
        columns.setHighlightSections(False)
        self.pressed.connect(lambda index: self.row_picked.emit(index.row()))
        self.selectionModel().currentRowChanged.connect(self._on_row_changed)

    def sizeHint(self) -> QSize:
        return QSize(200, 5 * ROW_HEIGHT)

    def keyboardSearch(self, search: str) -> None:
        """Do not search by typed characters. They stay commands, so a run can be stepped here."""

    def _on_row_changed(self, index: QModelIndex, previous: QModelIndex) -> None:
        if index.isValid() and previous.isValid():  # not when the table merely gains the focus
            self.row_picked.emit(index.row())

    def show_rows(
        self, headings: Sequence[ColumnHeader], rows: int, entry: Callable[[int, int], TableCell]
    ) -> None:
        """Show `rows` rows, calling `entry(row, column)` for each cell that is painted."""
        content = self.content
        reshaped = (headings, rows) != (content.headings, content.rows)
        if reshaped:
            content.beginResetModel()
        content.headings = headings
        content.rows = rows
        content.entry = entry
        if reshaped:
            content.endResetModel()
            self._size_columns()
        self.viewport().update()

    def title_rows(self, title: Callable[[int], str], widest: str) -> None:
        """Give each row a title, which stays in view when the columns scroll."""
        self.content.row_title = title
        rows = self.verticalHeader()
        rows.setFixedWidth(
            min(WIDEST_ROW_TITLE, QFontMetrics(theme.text_font(12)).horizontalAdvance(widest) + 14)
        )
        rows.show()
        rows.viewport().update()

    def _size_columns(self) -> None:
        """Hide columns until the rest fit, and share any spare width among those."""
        metrics = QFontMetrics(theme.text_font(12))
        widths = [
            max(metrics.horizontalAdvance(each.widest), metrics.horizontalAdvance(each.text) + 4)
            + PADDING
            + 2
            for each in self.content.headings
        ]
        available = self.viewport().width()
        kept = dict(enumerate(widths))
        for index in sorted(kept, key=lambda each: -self.content.headings[each].hide_order):
            if sum(kept.values()) > available and self.content.headings[index].hide_order:
                del kept[index]
        extra = max(0, available - sum(kept.values())) // max(1, len(kept))
        extra = min(extra, MOST_EXTRA_WIDTH)
        for index, width in enumerate(widths):
            self.setColumnHidden(index, index not in kept)
            self.setColumnWidth(index, width + extra)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._size_columns()
