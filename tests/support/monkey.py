"""Seeded random use of the window: every menu, dialog, tool, dock and world, in mid-run too."""

import random
from collections import Counter

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QGraphicsView,
    QInputDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QProgressDialog,
    QSlider,
    QTableView,
)

from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.panels.study.form import StudyForm
from tdlab.ui.views.continuous.surface import Surface
from tdlab.ui.views.learner_grid import LearnerHeader
from tdlab.ui.widgets.buttons import Picker, accepts_tab_focus
from tdlab.ui.widgets.scrubber import Scrubber
from tdlab.ui.widgets.text_dialog import TextDialog
from tests.support.driver import LEFT, PLAIN, RIGHT, saving_to

Key = Qt.Key
TYPED = ["0", "1", "0,5", "3", "7", "-2", "1/N", "x", "", "1,0", "5x6", "s1", "G1"]
PASTED = ["A 0 B 1", "s a 1 t b 0\ns b 2", "SFF\nFHF\nFFG", "(0, 0): 1", "nonsense <b>", ""]
KEYS = [Key.Key_Up, Key.Key_Right, Key.Key_Left, Key.Key_Down, Key.Key_1, Key.Key_Delete]
COMMON_COMMANDS = ["play", "step", "step", "back", "back", "end", "reset", "undo", "undo", "redo"]
QUICK_LESSONS = ["n-step-or-traces", "driving-home", "tree-backup", "gradients", "ten-episodes"]
SEEK_TICKS = 200  # ticks of 5 ms, after which it cancels a seek
CONTROL_TASKS = ["lander", "cart-pole", "acrobot"]
ENVIRONMENTS = ["gym:CartPole-v1", "gym:Blackjack-v1", "gym:FrozenLake-v1"]


class Monkey:
    """Takes one random action in each `act`, and answers any dialog that this opens."""

    def __init__(self, app, seed, folder, compiling=False):
        """Unless it is `compiling`, it keeps away from what would take the interpreter long."""
        self.app = app
        self.window = app.window
        self.folder = folder
        self.rng = random.Random(seed)
        self.compiling = compiling
        self.chosen = Counter()  # how often each menu item has been chosen
        self._dialogs_in_hand = set()
        self._waited = 0
        self._timer = QTimer(app.window, interval=5)
        self._timer.timeout.connect(self._on_timer)
        self._timer.start()
        self._weights = {
            self.command: 18,
            self.menu: 9,
            self.press: 16,
            self.pick: 13,
            self.type: 7,
            self.slide: 4,
            self.table: 4,
            self.dock: 3,
            self.keys: 6,
            self.point: 6,
            self.draw: 13,
            self.lesson: 0.8,
            self.control_task: 0.8,
            self.map_world: 1.2,
            self.environment: 0.4,
        }

    def act(self):
        [action] = self.rng.choices(list(self._weights), list(self._weights.values()))
        action()
        if self.rng.random() < 0.6:
            self.app.settle()
        else:
            QApplication.processEvents()
        self.app.wait(lambda: QApplication.activeModalWidget() is None)
        for fault in self.app.faults:
            raise fault

    def stop(self):
        self._timer.stop()
        self.app.session.playback.pause()

    def _random_widget(self, kind):
        shown = self.window.docks.presentation
        root = shown.content if shown else self.window
        visible = [each for each in root.findChildren(kind) if each.isVisible()]
        return self.rng.choice(visible) if visible else None

    def _random_point(self, widget):
        return QPoint(*(self.rng.randrange(max(1, side)) for side in widget.size().toTuple()))

    def command(self):
        self.window.commands[self.rng.choice(COMMON_COMMANDS)].trigger()

    def menu(self):
        if self.window.theme_controller.is_full_screen:
            self.window.commands["present"].trigger()
        elif self.app.session.lesson_state.shows_page:
            self.window.commands[self.rng.choice(["next page", "sandbox"])].trigger()
        else:
            self._choose_in(self.window.menuBar())

    def _choose_in(self, menu):
        """Trigger an item, preferring those that have been chosen least."""
        items = [each for each in items_of(menu) if each is not self.window.commands["quit"]]
        if items:
            item = min(items, key=lambda each: self.chosen[each.text()] + 3 * self.rng.random())
            self.chosen[item.text()] += 1
            QApplication.clipboard().setText(self.rng.choice(PASTED))
            item.trigger()

    def press(self):
        key = self._random_widget(QAbstractButton)
        if key and not key.text().startswith("Full size"):
            if hasattr(key, "menu") and key.menu():
                self._choose_in(key.menu())
            else:
                key.click()

    def pick(self):
        if (picker := self._random_widget(Picker)) and picker.options:
            picker.pick(self.rng.choice(list(picker.options)))

    def type(self):
        if field := self._random_widget(QLineEdit):
            self._type_in(field)
            QTest.keyClick(field, Key.Key_Return)

    def _type_in(self, field):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, self.rng.choice(TYPED))

    def slide(self):
        if slider := self._random_widget(QSlider):
            slider.setValue(self.rng.randint(0, slider.maximum()))

    def table(self):
        if table := self._random_widget(QTableView):
            QTest.mouseClick(table.viewport(), LEFT, pos=self._random_point(table.viewport()))

    def dock(self):
        card = self.window.docks.cards[self.rng.choice(self.window.docks.offered_panels())]
        if self.app.session.lesson_state.shows_page:
            self.window.commands["sandbox"].trigger()
        elif self.window.docks.presentation:
            self.window.docks.focus_panel(card.name())
        elif self.rng.random() < 0.1:
            QTest.mouseDClick(card.label, LEFT, pos=QPoint(5, 5))
        else:
            QTest.mouseClick(card.label, LEFT, pos=QPoint(5, 5))

    def keys(self):
        canvas = getattr(self.app.view, "canvas", None)
        target = canvas if canvas and accepts_tab_focus(canvas) else self.window
        for _ in range(3):
            key, shift = (
                self.rng.choice([*KEYS, Key.Key_Return]),
                Qt.KeyboardModifier.ShiftModifier,
            )
            QTest.keyClick(target, key, self.rng.choice([PLAIN, PLAIN, shift]))

    def point(self):
        if widget := self._random_widget(
            self.rng.choice([Scrubber, QGraphicsView, Surface, LearnerHeader])
        ):
            target = getattr(widget, "viewport", lambda: widget)()
            QTest.mouseClick(target, LEFT, pos=self._random_point(widget))

    def draw(self):
        canvas, rng = getattr(self.app.view, "canvas", None), self.rng
        if not (canvas and canvas.isVisible()):
            return
        points, button = (
            [self._random_point(canvas) for _ in range(2)],
            rng.choice([LEFT, LEFT, RIGHT]),
        )
        points[1] = rng.choice(points)
        drawn = getattr(canvas, "graph_geometry", None)
        if drawn and drawn.centres and rng.random() < 0.7:
            places = [*drawn.centres.values(), *drawn.dots.values()]
            points = [rng.choice(places).toPoint() for _ in range(2)]
        if hasattr(canvas, "zoom") and rng.random() < 0.1:
            canvas.zoom(rng.choice([0, 0.5, 3]))
        QTest.mousePress(canvas, button, pos=points[0])
        QTest.mouseMove(canvas, points[1])
        QTest.mouseRelease(canvas, button, pos=points[1])

    def lesson(self):
        lesson = find_lesson(self.rng.choice(list(lessons()) if self.compiling else QUICK_LESSONS))
        pages = [n for n, page in enumerate(lesson.pages) if self.compiling or not page.study]
        self.app.session.lesson_state.open(lesson, self.rng.choice(pages))

    def control_task(self):
        """Their lists of axes, the cut and the optimal curve are then there to pick and press."""
        self.window.file_controller.open(self.rng.choice(CONTROL_TASKS))

    def map_world(self):
        """Open the puddle world, or change a grid's motion, and take up the drawing tools."""
        motion = self.window.docks.cards["Set-up"].content.controls["motion"].editor
        if motion.isVisible():
            motion.pick(self.rng.choice(["continuous", "continuous", "cells"]))
        else:
            self.window.file_controller.open("puddle")
        self.window.docks.world.start_editing()

    def environment(self):
        self.window.file_controller.open(self.rng.choice(ENVIRONMENTS))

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
                self._type_in(field)
        dialog.accept()


def items_of(menu):
    """Yield the enabled items of a menu and of its submenus."""
    if isinstance(menu, QMenu):
        menu.aboutToShow.emit()
    for item in menu.actions():
        submenu = next((m for m in menu.findChildren(QMenu) if m.menuAction() is item), None)
        if item.text() and item.isEnabled():
            yield from items_of(submenu) if submenu else [item]
