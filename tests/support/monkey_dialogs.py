"""Answers the window's dialogs at random, for the monkey."""

from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QMessageBox,
    QProgressDialog,
)

from tdlab.ui.panels.study.form import StudyForm
from tdlab.ui.widgets.text_dialog import TextDialog
from tests.support.driver import saving_to

TYPED = ["0", "1", "0,5", "3", "7", "-2", "1/N", "x", "", "1,0", "5x6", "s1", "G1"]
PASTED = ["A 0 B 1", "s a 1 t b 0\ns b 2", "SFF\nFHF\nFFG", "(0, 0): 1", "nonsense <b>", ""]
SEEK_TICKS = 200  # ticks of 5 ms, after which it cancels a seek


def type_in(field, rng):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, rng.choice(TYPED))


class DialogAnswerer:
    """Fills in or cancels each modal dialog. It keeps its files in `folder`."""

    def __init__(self, app, rng, folder):
        self.app = app
        self.rng = rng
        self.folder = folder
        self._dialogs_in_hand = set()
        self._waited = 0
        self.timer = QTimer(app.window, interval=5)
        self.timer.timeout.connect(self._on_timer)
        self.timer.start()

    def _on_timer(self):
        """Each answer gets a timer of its own, since it may open a further dialog."""
        dialog, session = QApplication.activeModalWidget(), self.app.session
        self._waited = self._waited + 1 if session.worker.progress else 0
        if self._waited > SEEK_TICKS:  # as for an episode that never ends
            session.playback.pause()
        if (
            dialog
            and not isinstance(dialog, QProgressDialog)
            and dialog not in self._dialogs_in_hand
        ):
            self._dialogs_in_hand.add(dialog)
            QTimer.singleShot(0, dialog, lambda: self._answer(dialog))

    def _answer(self, dialog):
        try:
            if isinstance(dialog, QMessageBox):
                assert "went wrong" not in dialog.text(), dialog.detailedText()
                if self.rng.random() < 0.75:
                    self.rng.choice(dialog.buttons()).click()
            elif self.rng.random() < 0.75:
                self._fill_in(dialog)
        finally:
            if dialog.isVisible():
                dialog.reject()
            self._dialogs_in_hand.discard(dialog)

    def _fill_in(self, dialog):
        rng = self.rng
        if isinstance(dialog, QFileDialog):
            if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
                saving_to(self.folder / f"{rng.getrandbits(40)}")(dialog)
            elif files := sorted(self.folder.glob("*.*")):
                saving_to(rng.choice(files))(dialog)
            return
        if isinstance(dialog, StudyForm):
            dialog.runs.setText("2")
            dialog.episodes.setText("3")
        elif isinstance(dialog, TextDialog) and rng.random() < 0.6:
            dialog.editor.setPlainText(rng.choice(PASTED))
        elif not isinstance(dialog, QInputDialog):
            for field in dialog.findChildren(QLineEdit):
                type_in(field, rng)
        dialog.accept()
