"""Themes, colours and notation."""

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel

from tdlab.explain.symbols import Span
from tdlab.ui.panels.study.figure_view import save_figure
from tdlab.ui.views.charts.action_colours import LINE_COLOURS, REGION_COLOURS
from tdlab.ui.widgets import mathtext, theme
from tests.support.driver import count_colour, pixels
from tests.support.eyes import closest, contrast

PARTS = "reward", "next", "old", "delta"


def turn_the_system(monkeypatch, dark):
    monkeypatch.setattr("tdlab.ui.session.appearance.system_is_dark", lambda: dark)
    QGuiApplication.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Unknown)


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_colours_differ_to_every_eye_and_text_can_be_read(colours):
    parts = [colours["PARTS"][name] for name in PARTS]
    marks = [*parts[1:3], theme.WAITING, theme.CHAIN, theme.PATH]
    plane = [*REGION_COLOURS[:3], theme.LIGHT["BLANK"]]
    for together in parts, colours["LEARNERS"], marks, LINE_COLOURS[:3], plane:
        assert closest(together)[0] >= 20, closest(together)
    for ink in *parts, *colours["LEARNERS"], *map(colours.get, ("INK", "MUTED", "ACCENT", "ALARM")):
        assert contrast(ink, colours["PAPER"]) >= 4.4, ink


def test_the_theme_follows_the_system_unless_one_is_chosen(start, monkeypatch):
    app = start()
    app.go_to(40)
    app.click(app.view.layers.buttons["Visits"])
    turn_the_system(monkeypatch, dark=True)
    assert (app.settle().step, app.view.layers.value) == (40, "Visits")
    for name in app.window.docks.offered_panels():
        panel = app.panel(name)
        app.answered()
        assert count_colour(panel, theme.DARK["PAPER"]) > panel.width() * panel.height() / 3, name
    app.window.appearance.set_theme("Light")
    assert pixels(app.window.toolbar).mean() > 200
    app.window.close()
    assert pixels(start().window.toolbar).mean() > 200


def test_a_figure_is_for_paper_in_any_theme(app, tmp_path):
    app.window.appearance.set_theme("Dark")
    app.go_to(2)
    app.click(app.panel("Episode").view.buttons["Credit"])
    save_figure(app.panel("Episode").credit.shown, path := tmp_path / "f.png", (400, 300))
    assert Image.open(path).convert("L").resize((1, 1)).getpixel((0, 0)) > 235
    assert theme.appearance.dark


def test_the_notation_changes_symbols_and_is_remembered(start):
    app = start()
    before = app.go_to(40).values
    app.window.commands["notation"].trigger()
    assert app.settle().values.tobytes() == before.tobytes()
    assert "ΔQ(s, a) = η [r_t + γ max_a′" in app.panel("Update").formula.accessibleName()
    assert "Step size η" in [each.text() for each in app.panel("Set-up").findChildren(QLabel)]
    app.window.commands["latex"].trigger()
    assert r"\eta" in QGuiApplication.clipboard().text()
    app.window.close()
    assert start().window.commands["notation"].isChecked()


@pytest.mark.parametrize("joint", [(" + ",), (" × ",), (",", " ")])
def test_a_long_formula_breaks_into_lines_that_fit(themed, joint):
    spans = [Span(text) for _ in range(9) for text in (*joint, "0.123")][len(joint) :]
    lines = mathtext.wrapped(spans, 16, 150)
    assert max(mathtext.width(line, 16) for line in lines) <= 150
    assert [span for line in lines for span in line if span != mathtext.INDENT] == spans


@pytest.mark.parametrize("world", ["cliff", "random-walk"])
def test_a_change_of_theme_neither_starts_nor_ends_drawing(start, world):
    app = start(world)
    for name, is_drawing in ("Dark", False), ("Light", True):
        app.window.appearance.set_theme(name)
        app.settle()
        assert app.view.is_editing == is_drawing
        app.window.docks.world.toggle_editing()
