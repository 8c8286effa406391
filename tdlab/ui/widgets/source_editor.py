"""A text editor for tdlab's files, with line numbers, indentation and a marked error."""

import re

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from tdlab.ui.widgets import theme
from tdlab.ui.widgets.keyboard import ENTER_KEYS

INDENT = "    "
GUTTER_WIDTH = 44


class FieldHighlighter(QSyntaxHighlighter):
    """Colours the names of fields, the titles of pages, formulas, facts and comments."""

    def highlightBlock(self, text: str) -> None:
        styles = (
            (r"^\s*[a-z][a-z ]{0,20}:", theme.ACCENT, False),
            (r"\$[^$]+\$", theme.PARTS["delta"], False),
            (r"\{\{[^{}]*\}\}", theme.PARTS["reward"], False),
            (r"^page:.*", theme.INK, True),
            (r"^(//|#).*", theme.MUTED, False),
        )
        for pattern, colour, is_bold in styles:
            style = QTextCharFormat()
            style.setForeground(QColor(colour))
            style.setFontWeight(QFont.Weight.Bold if is_bold else QFont.Weight.Normal)
            for match in re.finditer(pattern, text):
                self.setFormat(match.start(), len(match[0]), style)


class LineNumbers(QWidget):
    """The gutter of a `SourceEditor`."""

    def __init__(self, editor: "SourceEditor") -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        editor = self._editor
        block = editor.firstVisibleBlock()
        with QPainter(self) as painter:
            painter.setFont(editor.font())
            painter.setPen(theme.FAINT)
            while block.isValid():
                box = editor.blockBoundingGeometry(block).translated(editor.contentOffset())
                if box.top() > self.height():
                    break
                box.setLeft(0)
                box.setWidth(GUTTER_WIDTH - 6)
                painter.drawText(box, Qt.AlignmentFlag.AlignRight, str(block.blockNumber() + 1))
                block = block.next()


class SourceEditor(QPlainTextEdit):
    """Tab and Shift+Tab indent, and Enter keeps the indentation. Lines are counted from 0."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setPlainText(text)
        self.setViewportMargins(GUTTER_WIDTH, 0, 0, 0)
        self._highlighter = FieldHighlighter(self.document())
        self._gutter = LineNumbers(self)
        self.updateRequest.connect(lambda: self._gutter.update())

    @property
    def text(self) -> str:
        """The text. Unlike `toPlainText`, it keeps non-breaking spaces."""
        return re.sub("[\u2028\u2029]", "\n", self.document().toRawText())

    @property
    def line(self) -> int:
        return self.textCursor().blockNumber()

    def go_to_line(self, line: int) -> None:
        block = self.document().findBlockByNumber(min(line, self.blockCount() - 1))
        self.setTextCursor(QTextCursor(block))
        self.verticalScrollBar().setValue(block.firstLineNumber())

    def replace_text(self, text: str) -> None:
        """Replace all of the text, as one edit that Undo takes back."""
        cursor = self.textCursor()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)

    def mark_error(self, line: int | None) -> None:
        marks = []
        if line is not None:
            mark = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(self.document().findBlockByNumber(line))
            mark.format.setBackground(QColor(theme.ALARM_TINT))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
        self.setExtraSelections(marks)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        inner = self.contentsRect()
        self._gutter.setGeometry(QRect(inner.left(), inner.top(), GUTTER_WIDTH, inner.height()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            self._indent_selection(deeper=event.key() == Qt.Key.Key_Tab)
        elif event.key() in ENTER_KEYS:
            cursor = self.textCursor()
            before = cursor.block().text()[: cursor.positionInBlock()]
            indent = before.removesuffix(before.lstrip())
            self.insertPlainText("\n" + indent + (INDENT if before.endswith(":") else ""))
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)

    def _indent_selection(self, deeper: bool) -> None:
        selection = self.textCursor()
        block = self.document().findBlock(selection.selectionStart())
        last = self.document().findBlock(selection.selectionEnd() - selection.hasSelection())
        selection.beginEditBlock()
        for _ in range(last.blockNumber() - block.blockNumber() + 1):
            cursor = QTextCursor(block)
            if deeper:
                cursor.insertText(INDENT)
            else:
                for _ in range(min(len(INDENT), len(block.text()) - len(block.text().lstrip()))):
                    cursor.deleteChar()
            block = block.next()
        selection.endEditBlock()
