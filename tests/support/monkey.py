"""Seeded random use of the window: every menu, dialog, tool, dock and world, in mid-run too."""

import random
import re
from collections import Counter, defaultdict

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QGraphicsProxyWidget,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QSlider,
    QTableView,
    QWidget,
)

from tdlab.config.compatibility import incompatibility
from tdlab.core.notices import collecting_notices
from tdlab.core.registry import ALGORITHMS, WORLDS
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.panels.episode_strip import StripView
from tdlab.ui.session.opening import opened
from tdlab.ui.views.continuous.axis_chart import AxisChart
from tdlab.ui.views.continuous.surface import Surface
from tdlab.ui.views.graph.picture import GraphPicture
from tdlab.ui.views.learner_grid import LearnerHeader
from tdlab.ui.widgets.buttons import Picker, accepts_tab_focus
from tdlab.ui.widgets.scrubber import Scrubber
from tdlab.worlds.continuous.continuous_grid import ContinuousGrid
from tests.support.driver import LEFT, PLAIN, RIGHT
from tests.support.monkey_dialogs import PASTED, TYPED, DialogAnswerer, type_in

Key = Qt.Key
KEYS = [Key.Key_Up, Key.Key_Right, Key.Key_Left, Key.Key_Down, Key.Key_1, Key.Key_Delete]
COMMON_COMMANDS = ["play", "step", "step", "back", "back", "end", "reset", "undo", "undo", "redo"]
QUICK_LESSONS = ["n-step-or-traces", "driving-home", "tree-backup", "gradients", "ten-episodes"]
PAGE_KEYS = [*[Key.Key_Right] * 5, Key.Key_Left, Key.Key_Space, Key.Key_B, Key.Key_Tab]
CLICKED = [Scrubber, QGraphicsView, Surface, LearnerHeader, AxisChart, GraphPicture, StripView]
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
        self.reached = defaultdict(Counter)  # by kind: after how many actions each was on show
        self._dialogs = DialogAnswerer(app, self.rng, folder)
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
            self.hover: 4,
            self.lesson: 1.2,
            self.world: 2,
            self.method: 3,
            self.save_and_reopen: 1,
            self.map_world: 1.2,
            self.environment: 0.4,
        }

    def act(self):
        weights = dict(self._weights)
        if self.app.session.lesson_state.shows_page:
            weights |= {self.page: 60, self.page_mode: 8}
        if (editor := self.window.editing_controller.editor) and editor.isVisible():
            weights[self.edit_lesson] = 60
        [action] = self.rng.choices(list(weights), list(weights.values()))
        action()
        if self.rng.random() < 0.6:
            self.app.settle()
        else:
            QApplication.processEvents()
        self.app.wait(lambda: QApplication.activeModalWidget() is None)
        for fault in self.app.faults:
            raise fault
        self._note_what_is_shown()

    def _note_what_is_shown(self):
        session, reached = self.app.session, self.reached
        state = session.lesson_state
        if session.frame and session.frame.step and not state.shows_page:
            reached["methods"][session.config.algorithm] += 1
            reached["worlds"][session.document.built_in or "others"] += 1
        cards = self.window.docks.cards
        reached["panels"].update(name for name in cards if cards[name].is_content_visible)
        if state.shows_page:
            reached["lessons"][state.lesson.title] += 1
        modes = {
            "later stage": state.shows_page and state.stage_number,
            "full screen": self.window.theme_controller.is_full_screen,
            "lesson editor": self.window.editing_controller.editor,
            "continuous motion": isinstance(session.config.world, ContinuousGrid),
        }
        reached["modes"].update(name for name, is_on in modes.items() if is_on)

    def _least_reached(self, kind, names):
        return min(names, key=lambda name: self.reached[kind][name] + 3 * self.rng.random())

    def stop(self):
        self._dialogs.timer.stop()
        self.app.session.playback.pause()

    @property
    def _page_view(self):
        return self.window.theme_controller.lesson_page.view

    def _random_widget(self, kind):
        shown = self.window.docks.presentation
        root = shown.content if shown else self.window
        widgets = root.findChildren(kind)
        if self.app.session.lesson_state.shows_page:  # A slide's widgets have no parent.
            for item in self._page_view.slide.items():
                if isinstance(item, QGraphicsProxyWidget):
                    widgets += item.widget().findChildren(kind)
        visible = [each for each in widgets if each.isVisible()]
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
            type_in(field, self.rng)
            QTest.keyClick(field, Key.Key_Return)

    def slide(self):
        if slider := self._random_widget(QSlider):
            slider.setValue(self.rng.randint(0, slider.maximum()))

    def table(self):
        if table := self._random_widget(QTableView):
            QTest.mouseClick(table.viewport(), LEFT, pos=self._random_point(table.viewport()))

    def dock(self):
        offered = self.window.docks.offered_panels()
        name = self.rng.choice([self.rng.choice(offered), self._least_reached("panels", offered)])
        card = self.window.docks.cards[name]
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
        if widget := self._random_widget(self.rng.choice(CLICKED)):
            target = getattr(widget, "viewport", lambda: widget)()
            QTest.mouseClick(target, LEFT, pos=self._random_point(widget))

    def hover(self):
        if widget := self._random_widget(self.rng.choice([*CLICKED, QWidget])):
            target = widget.viewport() if isinstance(widget, QGraphicsView) else widget
            QTest.mouseMove(target, self._random_point(target))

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
        names = lessons() if self.compiling else QUICK_LESSONS
        by_title = {lessons()[name].title: name for name in names}
        lesson = find_lesson(by_title[self._least_reached("lessons", by_title)])
        pages = [n for n, page in enumerate(lesson.pages) if self.compiling or not page.study]
        self.app.session.lesson_state.open(lesson, self.rng.choice(pages))

    def page(self):
        view = self._page_view
        if self.rng.random() < 0.7:
            QTest.keyClick(view, self.rng.choice(PAGE_KEYS))
        else:
            button = self.rng.choice([LEFT, LEFT, RIGHT])
            QTest.mouseClick(view.viewport(), button, pos=self._random_point(view.viewport()))

    def page_mode(self):
        name = self.rng.choice(["present", "present", "edit lesson", "edit lesson", "notes"])
        self.window.commands[name].trigger()

    def edit_lesson(self):
        """Delete, repeat or change a line of the lesson, or undo. Most errors are taken back."""
        editor, rng = self.window.editing_controller.editor, self.rng
        lines = editor.source.text.split("\n")
        number = rng.randrange(len(lines))
        line = lines[number]
        changed = re.sub(r"\d+", lambda _: rng.choice(TYPED), line, count=1)
        lines[number : number + 1] = rng.choice([[], [line, line], [changed], [rng.choice(lines)]])
        editor.source.replace_text("\n".join(lines))
        editor.source.go_to_line(min(number, len(lines) - 1))
        editor.follow_text()
        if editor.message.text() and rng.random() < 0.9:
            editor.source.undo()

    def world(self):
        self.window.file_controller.open(self._least_reached("worlds", WORLDS))
        self._take_steps()

    def method(self):
        world = self.app.session.config.world
        suited = [name for name in ALGORITHMS if not incompatibility(name, world)]
        picker = self.window.docks.cards["Set-up"].content.algorithm
        if picker.isVisible() and set(suited) <= set(picker.options):
            picker.pick(self._least_reached("methods", suited))
            self._take_steps()

    def _take_steps(self):
        """Most panels are empty at step 0."""
        steps = self.rng.choice([1, 30, 300, 1500] if self.compiling else [1, 3, 10])
        self.app.session.playback.seek(steps)

    def save_and_reopen(self):
        """A saved run must open again, at the same step and with the same method."""
        session, path = self.app.session, self.folder / "reopened.tdlab"
        session.playback.pause()
        saved = self.app.settle()
        if session.lesson_state.shows_page:
            return
        self.window.file_controller.save_run_to(path)
        with collecting_notices():
            self.window.file_controller.show(opened(path))
        frame = self.app.settle()
        assert (frame.step, frame.config.algorithm) == (saved.step, saved.config.algorithm)
        self.reached["reopened methods"][frame.config.algorithm] += 1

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


def items_of(menu):
    """Yield the enabled items of a menu and of its submenus."""
    if isinstance(menu, QMenu):
        menu.aboutToShow.emit()
    for item in menu.actions():
        submenu = next((m for m in menu.findChildren(QMenu) if m.menuAction() is item), None)
        if item.text() and item.isEnabled():
            yield from items_of(submenu) if submenu else [item]
