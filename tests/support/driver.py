"""Uses the real window by mouse and keys."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QImage, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

from tdlab.ui.app.window import Window
from tdlab.ui.session.opening import opened

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
CONTROL, PLAIN = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.NoModifier


class Driver:
    """Opens a window. Most methods act as a user would, wait, and return the new frame."""

    def __init__(self, qtbot, source, home):
        self.qtbot = qtbot
        self.window = Window(opened(str(source)), home)
        self.session = self.window.session
        self.faults = []  # unexpected errors
        self.session.worker.failed.connect(self.faults.append)
        self.window.resize(1440, 900)
        self.window.show()
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        self.settle()

    def wait(self, condition):
        """As qtbot.waitUntil, whose pauses of 10 ms would add minutes to the tests."""
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline, "The window did not get there."
            self.qtbot.wait(2)

    def settle(self):
        """Wait until the frame shows every command so far."""
        self.wait(lambda: self.session.worker.settled)
        QApplication.processEvents()
        return self.session.frame

    def answered(self):
        """Wait until every query has been answered."""
        self.settle()
        self.wait(lambda: self.session.worker.settled and not self.session.queries.pending)
        return self.settle()

    def go_to(self, step):
        return self.type_in(self.window.time_bar.step, str(step))

    def click_at(self, row, column):
        QTest.mouseClick(self.view.canvas, LEFT, pos=self.spot(row, column))
        return self.answered()

    def point_at(self, row, column):
        """QTest.mouseMove would move the screen's cursor, over whichever window is on top."""
        canvas, spot = self.view.canvas, QPointF(self.spot(row, column))
        no_button = Qt.MouseButton.NoButton
        event = QMouseEvent(
            QEvent.Type.MouseMove, spot, canvas.mapToGlobal(spot), no_button, no_button, PLAIN
        )
        QApplication.sendEvent(canvas, event)

    def spot_in(self, plot, x, y):
        """Return the pixel at a plot's data coordinates."""
        return plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, y)))

    def solved(self):
        """Wait for the exact values, and return the solver client."""
        self.settle()
        self.wait(lambda: self.session.solver.settled)
        return self.session.solver

    def panel(self, name):
        card = self.window.docks.cards[name]
        if not card.isVisible():
            QTest.mouseClick(card.label, LEFT)
        return card.content

    @property
    def view(self):
        return self.window.docks.world.view

    @property
    def slide(self):
        """The scene of the open lesson's page, once all that it shows has been computed."""
        slide = self.window.theme_controller.lesson_page.view.slide
        self.wait(lambda: slide.director.is_settled)
        return slide

    @property
    def frame(self):
        return self.session.frame

    def keys(self, text, modifier=PLAIN):
        if QApplication.activeWindow() is None:  # after a dialog; a desktop would do this
            self.window.activateWindow()
            self.wait(self.window.isActiveWindow)
        for key in text:
            QTest.keyClick(QApplication.focusWidget() or self.window, key, modifier)
        return self.settle()

    def click(self, widget):
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT)
        return self.settle()

    def type_in(self, field, text):
        field.setFocus()
        field.selectAll()
        return self.keys([*text, Qt.Key.Key_Return])

    def choose(self, name, value):
        config = self.panel("Set-up")
        (getattr(config, name, None) or config.controls[name].editor).pick(value)
        return self.settle()

    def play(self, steps):
        goal = self.frame.step + steps
        self.window.toolbar.speed.setValue(12)
        self.keys(" ")
        self.wait(lambda: self.frame.step >= goal)
        return self.keys(" ")

    def spot(self, row, column):
        """Return the pixel at grid coordinates. A cell's centre is at half-integers."""
        return self.view.canvas.viewport.corner(row, column).toPoint()

    def take(self, tool, paint):
        """Select a drawing tool and a paint."""
        if not self.view.is_editing:
            self.window.docks.world.toggle_editing()
        self.click(self.view.palette_bar.tools.buttons[tool])
        self.click(self.view.palette_bar.paints.buttons[paint])

    def drag(self, *cells, button=LEFT):
        canvas, spots = self.view.canvas, [self.spot(r + 0.5, c + 0.5) for r, c in cells]
        QTest.mousePress(canvas, button, pos=spots[0])
        for spot in spots[1:]:
            QTest.mouseMove(canvas, spot)
        QTest.mouseRelease(canvas, button, pos=spots[-1])
        return self.settle()

    def answer(self, *replies):
        """Queue a reply for each coming dialog: a button's text, or a function of the dialog."""

        def reply():
            dialog = QApplication.activeModalWidget()
            if dialog is None:
                QTimer.singleShot(10, reply)
                return
            if replies[1:]:
                QTimer.singleShot(30, lambda: self.answer(*replies[1:]))
            try:
                if callable(replies[0]):
                    replies[0](dialog)
                else:
                    [key] = [b for b in dialog.findChildren(QPushButton) if b.text() == replies[0]]
                    key.click()
            except BaseException:
                dialog.reject()  # or the test would wait for ever
                raise

        QTimer.singleShot(0, reply)


def saving_to(path):
    """Return a reply that chooses a path in a file dialog."""

    def reply(dialog):
        (field := dialog.findChild(QLineEdit, "fileNameEdit")).setText(str(path))
        field.completer().popup().hide()
        dialog.accept()

    return reply


def pixels(widget):
    """Return a screenshot as [y, x, (red, green, blue)]."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)


def shades(widget):
    """Return the number of grey levels in a screenshot."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    return np.count_nonzero(np.bincount(np.array(image.constBits())))


def count_colour(widget, colour):
    wanted = [int(colour[i : i + 2], 16) for i in (1, 3, 5)]
    return np.count_nonzero(np.abs(pixels(widget) - wanted).max(axis=2) < 12)
