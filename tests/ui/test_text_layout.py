"""No text is clipped, elided or drawn over other text, in any world, view or panel."""

from itertools import zip_longest

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QLabel, QToolButton, QWidget

from tdlab.config.value_ref import ValueRef
from tdlab.core.panels import BELOW, BESIDE, LESSONS, SETUP, WORLD, panels_at
from tdlab.core.registry import worlds_by_topic
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import scrolling
from tdlab.ui.widgets.pictures import finish_animations
from tests.support.text_layout import drawn_texts, text_faults

SIZES = (1280, 720), (1366, 768), (1920, 1080)
STEPS = 120


class Painted(QWidget):
    def __init__(self, paint):
        super().__init__()
        self._paint = paint
        self.resize(200, 100)
        self.show()

    def paintEvent(self, event):
        with QPainter(self) as painter:
            self._paint(painter)


def turned(painter):
    painter.drawText(10, 50, "across the middle")
    painter.rotate(-90)
    painter.drawText(-80, 40, "upward")


@pytest.mark.parametrize(
    ("paint", "fault"),
    [
        (lambda p: (p.drawText(10, 30, "one"), p.drawText(10, 60, "two")), None),
        (lambda p: (p.drawText(10, 30, "halo"), p.drawText(11, 31, "halo")), None),
        (lambda p: p.drawText(10, 30, "Open…"), None),
        (lambda p: (p.drawText(10, 30, "one"), p.drawText(20, 33, "two")), "overlaps"),
        (turned, "overlaps"),
        (lambda p: p.drawText(185, 30, "over the edge"), "clipped"),
        (lambda p: p.drawText(10, 4, "Top"), "clipped"),
        (lambda p: p.drawText(QRect(0, 0, 20, 30), 0, "too wide for its box"), "clipped"),
        (
            lambda p: p.drawText(
                10, 30, p.fontMetrics().elidedText("far too long", Qt.TextElideMode.ElideRight, 40)
            ),
            "elided",
        ),
    ],
)
def test_the_checker_sees_painted_text(themed, paint, fault):
    widget = Painted(paint)
    assert [fault in each for each in text_faults(widget)] == ([True] if fault else [])


def test_the_checker_sees_labels_and_excuses_only_scrolling(themed):
    holder = Painted(lambda painter: painter.drawText(10, 20, "underneath"))
    for child, top in (QLabel("<b>rich</b>"), 5), (label("a sentence that cannot fit"), 60):
        child.setParent(holder)
        child.setGeometry(10, top, 50, 20)
        child.show()
    elided, overlap = text_faults(holder)
    assert "elided" in elided and "'rich'" in overlap and "'underneath'" in overlap
    area = scrolling(QLabel("line\n" * 40))
    area.resize(100, 100)
    area.show()
    assert text_faults(area) == [] and 3 < len(drawn_texts(area)) < 10


def lasting_faults(widget):
    """Layouts and redraws follow one another by posted events, so a first look may be too early."""
    for _ in range(3):
        for _ in range(2):
            QApplication.processEvents()
        finish_animations(widget)
        if not (faults := text_faults(widget)):
            break
    return faults


def faults_in_every_view(app):
    """Yield (place, fault). The groups of tabs turn together, so that few layouts are needed."""
    docks = app.window.docks
    tabs = [tab for tab in app.view.header.findChildren(QToolButton, "tab") if tab.isVisible()]
    offered = docks.offered_panels()
    groups = [[SETUP], *([x for x in panels_at(area) if x in offered] for area in (BELOW, BESIDE))]
    for tab, *names in zip_longest(tabs, *groups):
        shown = {name: docks.cards[name].group for name in names if name}
        for name in shown:
            docks.raise_panel(name)
        if tab:
            tab.click()
            shown[f"{WORLD}/{tab.text()}"] = docks.cards[WORLD].group
        app.answered()
        for place, group in shown.items():
            yield from ((place, fault) for fault in lasting_faults(group))
    for bar in app.window.toolbar, app.window.messages:
        yield from (("Toolbar", fault) for fault in lasting_faults(bar))


def test_the_list_of_lessons_is_whole(app):
    panel = app.panel(LESSONS)
    for size in SIZES:
        app.window.resize(*size)
        assert lasting_faults(panel) == []


@pytest.mark.parametrize("topic", worlds_by_topic())
def test_no_text_is_clipped_or_overlaps(app, topic):
    found = {}
    app.window.setUpdatesEnabled(False)  # The checker renders each widget itself.
    for world in worlds_by_topic()[topic]:
        app.choose("world", world)
        app.session.playback.seek(STEPS)
        app.solved()
        if written := app.frame.explanation.written:  # for Why and Bellman to show
            app.session.interaction.pick(ValueRef.at(app.frame.config, *written))
        for width, height in SIZES:
            app.window.resize(width, height)
            for place, fault in faults_in_every_view(app):
                found.setdefault(f"{world}, {place}: {fault}", []).append(width)
            assert app.window.size().toTuple() == (width, height)
    assert not found, "\n".join(f"{fault} at {widths}" for fault, widths in found.items())
