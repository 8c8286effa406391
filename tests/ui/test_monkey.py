"""Seeded random use of the window. The fixture fails on any exception or Qt warning."""

import os
import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QGraphicsView,
    QLineEdit,
    QSlider,
    QTableView,
)

from tdlab.core.registry import FAMILIES
from tdlab.lessons.reading import find_lesson
from tdlab.ui.car.surface import Surface
from tdlab.ui.gallery import Nameplate
from tdlab.ui.scrubber import Scrubber
from tdlab.ui.widgets import Picker
from tests.support.driver import LEFT, RIGHT

ACTIONS = int(os.environ.get("TDLAB_MONKEY", 250))
TYPED = ["0", "1", "0,5", "3", "7", "-2", "1/N", "x", "", "1,0", "5x6", "s1", "G1"]
DRIVING = [Qt.Key.Key_Up, Qt.Key.Key_Right, Qt.Key.Key_Left, Qt.Key.Key_Down, Qt.Key.Key_1]
COMMANDS = ["play", "step", "step", "back", "back", "end", "reset", "undo", "undo", "redo", "graph"]
COMMANDS += ["drive", "predict", "greedy", "duplicate", "copy", "latex"]
QUICK_LESSONS = ["n-step-or-traces", "driving-home", "tree-backup", "gradients", "ten-episodes"]


def pick_from(menu, chance):
    menu.aboutToShow.emit()
    if items := [each for each in menu.actions() if each.text() and not each.text().endswith("…")]:
        chance.choice(items).trigger()


def act(app, chance):
    def any_of(kind):
        found = [each for each in app.window.findChildren(kind) if each.isVisible()]
        return chance.choice(found) if found else None

    def somewhere(widget):
        return QPoint(chance.randrange(1, widget.width()), chance.randrange(1, widget.height()))

    roll = chance.random()
    if roll < 0.008:
        lesson = find_lesson(chance.choice(QUICK_LESSONS))
        quick = [number for number, page in enumerate(lesson.pages) if not page.study]
        app.session.course.open(lesson, chance.choice(quick))
    elif roll < 0.012:
        app.window.filing.open(
            chance.choice(["gym:CartPole-v1", "gym:Blackjack-v1", "gym:FrozenLake-v1"])
        )
    elif roll < 0.25:
        app.window.commands[chance.choice(COMMANDS)].trigger()
    elif roll < 0.42 and (key := any_of(QAbstractButton)) and not key.text().endswith("…"):
        pick_from(key.menu(), chance) if getattr(key, "menu", bool)() else key.click()
    elif 0.42 <= roll < 0.56:
        if (picker := any_of(Picker)) and picker.options:
            picker.pick(chance.choice([each for each in picker.options if each not in FAMILIES]))
    elif 0.56 <= roll < 0.64 and (field := any_of(QLineEdit)):
        app.type_in(field, chance.choice(TYPED))
    elif 0.64 <= roll < 0.68 and (slider := any_of(QSlider)):
        slider.setValue(chance.randint(0, slider.maximum()))
    elif 0.68 <= roll < 0.72 and (table := any_of(QTableView)):
        QTest.mouseClick(table.viewport(), LEFT, pos=somewhere(table.viewport()))
    elif 0.72 <= roll < 0.75:
        QTest.mouseClick(
            chance.choice(list(app.window.cards.values())).label, LEFT, pos=QPoint(5, 5)
        )
    elif 0.75 <= roll < 0.79:
        QTest.keyClick(app.window, chance.choice(DRIVING))
    elif 0.79 <= roll < 0.85:
        widget = (
            any_of(chance.choice([Scrubber, QGraphicsView, Surface, Nameplate]))
            or app.window.time_bar
        )
        QTest.mouseClick(getattr(widget, "viewport", lambda: widget)(), LEFT, pos=somewhere(widget))
    elif (canvas := getattr(app.view, "canvas", None)) and canvas.isVisible():
        spots, button = [somewhere(canvas) for _ in range(2)], chance.choice([LEFT, LEFT, RIGHT])
        spots[1] = chance.choice(spots)
        if (
            (drawn := getattr(canvas, "layout_now", None))
            and drawn.centres
            and chance.random() < 0.7
        ):
            places = [*drawn.centres.values(), *drawn.dots.values()]
            spots = [chance.choice(places).toPoint() for _ in range(2)]
        QTest.mousePress(canvas, button, pos=spots[0])
        QTest.mouseMove(canvas, spots[1])
        QTest.mouseRelease(canvas, button, pos=spots[1])
        if chance.random() < 0.15:
            QTest.keyClick(canvas, Qt.Key.Key_Delete)


@pytest.mark.parametrize("seed", range(3))
def test_random_use(app, seed):
    app.window.start_card.hide()  # it leads to a dialog
    chance = random.Random(seed)
    for _ in range(ACTIONS):
        act(app, chance)
        app.settle() if chance.random() < 0.6 else QApplication.processEvents()
        for fault in app.faults:
            raise fault
    app.session.pause()
    assert app.settle().setup is app.session.setup
