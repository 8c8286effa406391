"""Shows how far the replay of a saved run has come, and lets the user do without it."""

import time

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QProgressDialog, QWidget

PATIENCE = 0.7  # seconds before it shows


class Replay(QProgressDialog):
    appeared = Signal()
    _progressed = Signal(int)

    def __init__(self, parent: QWidget) -> None:
        words = "Replaying the run, so that you can go back in it…"
        super().__init__(words, "Open its values alone", 0, 101, parent)
        self.setWindowTitle("tdlab")
        self.reset()  # or it would show by itself
        self.setWindowModality(Qt.WindowModality.ApplicationModal)
        self._began, self._wanted, self._told = time.monotonic(), True, -1
        self._progressed.connect(self._on_progress, Qt.ConnectionType.QueuedConnection)
        self.canceled.connect(self._on_cancel)

    def go_on(self, share: float) -> bool:
        """For the thread that replays."""
        if time.monotonic() > self._began + PATIENCE and int(100 * share) != self._told:
            self._told = int(100 * share)
            self._progressed.emit(self._told)
        return self._wanted

    def _on_progress(self, percent: int) -> None:
        if self._wanted and self.isHidden():
            self.show()
            self.appeared.emit()
        if self._wanted:
            self.setValue(percent)

    def _on_cancel(self) -> None:
        self._wanted = False

    def finish(self) -> None:
        self._wanted = False
        self.hide()
        self.deleteLater()
