"""A dialog for text that must parse before it is accepted."""

import re
from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QFontDatabase, QTextCursor
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from tdlab.core.errors import InputError
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import box_layout, column, fill, row


class TextDialog(QDialog):
    """A text editor that stays open until `parse` accepts its text, or it is cancelled."""

    def __init__(
        self, parent: QWidget, title: str, note: str, text: str, parse: Callable[[str], Any]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._parse = parse
        self.parsed: Any = None
        self.editor = QPlainTextEdit(text)
        self.error = label(style="error", wrap=True)
        self.extra = row()
        self.editor.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.editor.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        parts = label(note, "caption", wrap=True), (self.editor, 1), self.extra, self.error, buttons
        fill(self, column(*parts, margins=(16, 14, 16, 14), spacing=8))
        self.resize(580, 460)

    def add(self, widget: QWidget) -> None:
        """Add a widget under the editor."""
        box_layout(self.extra).addWidget(widget)

    def accept(self) -> None:
        try:
            self.parsed = self._parse(self.editor.toPlainText())
        except InputError as error:
            self.error.setText(str(error))
            if line := re.search(r", line (\d+):", str(error)):
                cursor = QTextCursor(self.editor.document().findBlockByNumber(int(line[1]) - 1))
                cursor.select(QTextCursor.SelectionType.LineUnderCursor)
                self.editor.setTextCursor(cursor)
            self.editor.setFocus()
        else:
            super().accept()

    def answer(self) -> Any:
        """Run the dialog. Return what `parse` returned, or None if it was cancelled."""
        self.exec()
        self.deleteLater()
        return self.parsed
