"""The presentation, and stepping it with a remote."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QLabel

from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.controllers.gif_export import wait_until_drawn
from tdlab.ui.widgets import theme
from tests.support.fitting import clipped, nameless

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


def test_in_a_lesson_a_clicker_turns_the_page(app):
    app.session.lesson_state.open(lesson := find_lesson("driving-home"))
    app.keys([Key.Key_F5, Key.Key_PageDown])
    wanted = next((name for name in lesson.pages[1].shown if name != "World"), "Lessons")
    assert (app.session.lesson_state.number, app.window.docks.presentation.chosen) == (
        1,
        wanted,
    )


def test_a_clicker_gives_a_presented_page_s_answers_before_it_turns(app):
    lesson = find_lesson("driving-home")
    number = next(n for n, page in enumerate(lesson.pages) if page.questions)
    app.session.lesson_state.open(lesson, number)
    app.keys([Key.Key_F5])
    cards = app.window.docks.raise_panel("Lessons").cards
    for card in cards:
        assert card.answer.isHidden()
        app.keys([Key.Key_PageDown])
        app.wait(lambda card=card: card.answer.text() not in ("", "Working it out…"))
        assert app.session.lesson_state.page is lesson.pages[number]
    app.keys([Key.Key_PageDown])
    assert app.session.lesson_state.page is not lesson.pages[number]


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


def test_a_lecture_goes_on_into_its_next_lesson_and_the_window_keeps_its_size(app):
    app.window.resize(1280, 688)
    app.session.lesson_state.open(find_lesson("three-targets"), 1)
    app.keys([Key.Key_PageDown])
    assert (app.session.lesson_state.lesson.title, app.session.lesson_state.number) == (
        "Monte Carlo",
        0,
    )
    app.keys([Key.Key_F5])
    learner_grid = app.view.learner_grid
    assert [stage.isVisible() for stage in learner_grid.learner_views] == [True, False]
    app.keys("n")
    assert [stage.isVisible() for stage in learner_grid.learner_views] == [False, True]
    app.keys([Key.Key_Escape])
    app.window.resize(1280, 688)
    app.session.lesson_state.open(None)
    app.settle()
    assert app.window.size().toTuple() == (1280, 688)
    app.wait(lambda: app.window.focusWidget() is app.panel("Lessons").list)
    app.session.lesson_state.open(find_lesson("gradients"))
    assert app.session.lesson_state.neighbour(1) == ""  # the other lecture is another day's
