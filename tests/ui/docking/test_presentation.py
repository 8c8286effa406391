"""The presentation, and stepping it with a remote."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QLabel

from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.controllers.gif_export import wait_until_drawn
from tdlab.ui.widgets import theme
from tests.support.fitting import clipped, nameless
from tests.support.slides import FORMAT_1_LESSONS

Key = Qt.Key


def test_a_presentation_is_large_and_a_clicker_steps_it(app):
    app.keys([Key.Key_F5])
    shown = app.window.docks.presentation
    assert app.window.isFullScreen()
    assert [name for name, card in app.window.docks.cards.items() if card.is_content_visible] == [
        "World",
        "Update",
    ]
    assert app.keys([Key.Key_PageDown] * 3 + [Key.Key_PageUp]).step == 2
    zoom = shown.transform().m11()
    texts = [
        each for kind in (QLabel, QAbstractButton) for each in shown.content.findChildren(kind)
    ]
    sizes = [each.font().pixelSize() for each in texts if each.isVisible()]
    assert min(*sizes, theme.text_font(8).pixelSize(), theme.math_font(8).pixelSize()) * zoom >= 24
    assert theme.plot_pen(theme.INK).widthF() == zoom >= 2
    app.keys([Key.Key_Escape])
    assert not app.window.isFullScreen()
    assert (app.window.docks.world.isVisible(), app.frame.step) == (True, 2)
    assert app.window.docks.world.window() is app.window
    assert app.view.trail.isVisible() and app.view.numbers.isVisible()


@pytest.mark.parametrize("presenting", [False, True])
@pytest.mark.parametrize("world", ["cliff", "mountain-car", "driving-home", "tic-tac-toe"])
def test_nothing_is_cut_off_at_720_lines_and_all_has_a_name(start, world, presenting):
    app = start(world)
    app.go_to(30)
    app.window.theme_controller.present(presenting)
    app.settle()
    app.window.showNormal()
    app.settle()
    app.window.resize(1280, height := 720 if presenting else 688)
    app.session.interaction.click(app.settle().shown.record.state)
    for name in app.window.docks.offered_panels():
        app.window.docks.raise_panel(name)
        app.answered()
        wait_until_drawn(app.session, app.window)
        root = app.window.docks.presentation.content if presenting else app.window
        assert (clipped(root), nameless(root)) == ([], []), name
        assert app.window.size().toTuple() == (1280, height), name


def test_a_presented_sandbox_shows_one_learner_at_a_time(app):
    app.session.lesson_state.open(find_lesson(FORMAT_1_LESSONS / "03-monte-carlo.lesson"))
    app.keys([Key.Key_F5, "s"])
    learner_grid = app.view.learner_grid
    assert [view.isVisible() for view in learner_grid.learner_views] == [True, False]
    app.keys("n")
    assert [view.isVisible() for view in learner_grid.learner_views] == [False, True]
    app.keys([Key.Key_PageDown])
    assert app.window.isFullScreen() and app.slide.content.page.title
