"""Opening, leaving and saving a lesson's pages."""

from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import tdlab
from tdlab.explain.notation import GERSTNER
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.reading import find_lesson, parse_lesson
from tdlab.timeline.playhead import SeekTarget
from tdlab.ui.session.document import built_in_document
from tdlab.ui.widgets import theme
from tests.support.driver import pixels, saving_to

Key = Qt.Key
LESSON = """tdlab lesson 2
title: Mine
notation: gerstner
world: cliff
learner: sarsa alpha=0.5
path: up right right

page: One
at: 1 step
figure: world
slider: alpha 0.25, 0.5, 1
show: World
show: Update
caption: It is worth {{value start up}}.
stage:
    play: 3 steps in 0.2 seconds
    question: And the next?
    answer: {{value (2, 1) right}}

page: Two
caption: The end.
"""


def open_mine(app):
    app.session.lesson_state.open(parse_lesson(LESSON, "mine.lesson", Path()))
    return app.window.theme_controller.lesson_page


def test_the_start_card_leads_to_a_lesson_once(start):
    app = start()
    layout = app.window.docks.area.saved_layout()
    app.click(app.window.start_card.buttons["Take the first lesson"])
    assert app.session.lesson_state.lesson.title == next(iter(lessons().values())).title
    app.keys("s")
    app.click(app.panel("Lessons").back)
    assert app.window.docks.area.saved_layout().count("Lessons") == layout.count("Lessons") == 1
    assert app.window.docks.cards["Update"].isVisible()
    app.window.shut_down()
    assert start().window.start_card.isHidden()


@pytest.mark.parametrize(
    "keys",
    [
        (Key.Key_PageDown, Key.Key_PageUp),
        (Key.Key_Right, Key.Key_Left),
        (Key.Key_Space, Key.Key_Backspace),
    ],
)
def test_a_clicker_goes_through_every_stage_and_back(app, keys):
    open_mine(app)
    forward = [
        (1, ("It is worth −0.5.", "", "")),
        (3, ("It is worth −0.5.", "And the next?", "")),
        (3, ("It is worth −0.5.", "And the next?", "−0.5")),
        (0, ("The end.", "", "")),
    ]
    seen = [(app.slide.content.frames[0].step, app.slide.content.words)]
    for key in [keys[0]] * 3 + [keys[1]] * 3:
        app.keys([key])
        seen.append((app.slide.content.frames[0].step, app.slide.content.words))
    assert seen == forward + forward[-2::-1]


def test_words_and_world_show_before_a_long_run_has_arrived(app, monkeypatch):
    text = LESSON.replace("at: 1 step", "at: 1000000000 steps")
    lesson = parse_lesson(text, "mine.lesson", Path())
    learner = lesson.pages[0].timeline().learners[0]
    for kernel in learner.kernel, learner.fast_kernel:
        monkeypatch.setattr(kernel, "compiled", None)
    app.session.lesson_state.open(lesson)
    slide = app.window.theme_controller.lesson_page.view.slide
    assert slide.content.words[0] == "It is worth …."
    app.wait(lambda: slide.content.frames and slide.status.startswith("Seeking"))
    assert slide.content.words[0] == "It is worth …."
    app.keys([Key.Key_PageDown])
    assert app.slide.content.frames[0].step == 3


def test_full_screen_keeps_the_page_and_its_words(app):
    page = open_mine(app)
    app.keys([Key.Key_PageDown, Key.Key_F5])
    assert app.window.isFullScreen() and not page.bar.isVisible()
    assert app.slide.content.words[1] == "And the next?"
    app.keys([Key.Key_Escape])
    assert page.bar.isVisible() and not app.window.isFullScreen()


def test_in_full_screen_the_mouse_goes_on_and_back_except_near_a_control(app):
    view = open_mine(app).view
    state = app.session.lesson_state

    def click(point, button=Qt.MouseButton.LeftButton):
        QTest.mouseClick(view.viewport(), button, pos=view.mapFromScene(point))
        return state.stage_number

    figure = app.slide.boxes["world"].center()
    assert click(figure) == 0
    app.keys([Key.Key_F5])
    assert [click(figure), click(figure), click(figure, Qt.MouseButton.RightButton)] == [1, 2, 1]
    assert click(app.slide.controls.pos() - QPoint(5, 0)) == 1


def test_a_clicker_blanks_the_screen_and_leaves_the_run_alone(app):
    view = open_mine(app).view
    app.keys([Key.Key_F5])
    app.keys([Key.Key_Period])
    assert not pixels(view.viewport()).any()
    app.keys([Key.Key_Period])
    assert pixels(view.viewport()).mean() > 128
    assert (app.slide.content.frames[0].step, app.session.lesson_state.stage_number) == (1, 0)


def test_after_tab_the_arrow_keys_move_a_slider(app):
    open_mine(app)
    app.keys([Key.Key_Tab, Key.Key_Right])
    assert app.slide.content.words == ("It is worth −1.", "", "")


def test_one_click_leads_to_the_sandbox_and_one_back(app):
    page = open_mine(app)
    app.keys([Key.Key_PageDown])
    hidden = app.slide.content.frames[0].values[25, 1]
    frame = app.click(page.sandbox)
    assert np.isnan(hidden) and (frame.step, frame.values[25, 1]) == (3, -0.5)
    assert app.window.docks.cards["Update"].is_content_visible
    app.session.learners.set_parameter("alpha", 0.37)
    experiment = app.keys("..")
    app.click(app.panel("Lessons").to_page)
    assert (app.slide.content.frames[0].step, app.slide.content.words[1]) == (3, "And the next?")
    app.window.commands["undo"].trigger()
    app.wait(lambda: app.session.lesson_state.in_sandbox)
    after = app.settle()
    assert (after.step, after.config.settings["alpha"]) == (5, 0.37)
    assert after.values.tobytes() == experiment.values.tobytes()


def test_a_lesson_has_its_own_notation_until_it_is_closed(app):
    page = open_mine(app)
    assert theme.appearance.notation is GERSTNER and app.window.commands["notation"].isChecked()
    app.click(page.back)
    assert (
        theme.appearance == theme.Appearance() and not app.window.commands["notation"].isChecked()
    )
    app.wait(lambda: app.window.focusWidget() is app.panel("Lessons").list)


def test_a_lecture_goes_on_into_its_next_lesson_and_the_window_keeps_its_size(app):
    app.window.resize(1280, 688)
    first, second, *_ = lessons()
    state = app.session.lesson_state
    lesson = find_lesson(first)
    state.open(lesson, len(lesson.pages) - 1, -1)
    app.keys([Key.Key_PageDown])
    assert (state.lesson.title, state.number) == (lessons()[second].title, 0)
    app.keys([Key.Key_PageUp])
    assert (state.lesson.title, state.number) == (lesson.title, len(lesson.pages) - 1)
    assert state.stage is state.page.stages[-1]
    assert app.window.size().toTuple() == (1280, 688)
    state.open(find_lesson("driving-home"))
    lecture = lessons()["driving-home"].lecture
    while name := state.neighbour(-1):  # It stops, since the other lecture is another day's.
        assert lessons()[name].lecture == lecture
        state.open(find_lesson(name))


@pytest.mark.parametrize("world", ["cliff", "mountain-car", "ten-episodes", "blackjack"])
def test_a_saved_page_opens_as_it_was(start, tmp_path, world):
    app, path = start(world), tmp_path / "mine.lesson"
    session = app.session
    session.learners.set_algorithm("sarsa")
    session.learners.duplicate()
    session.learners.set_parameter("alpha", 0.3)
    app.go_to(20)
    session.learners.set_parameter("gamma", 0.8)
    session.interaction.click(app.settle().explanation.record.state)
    session.interaction.overwrite(0.125)
    if world == "cliff":
        app.take("Brush", "Wall")
        app.drag((0, 5))
    if world != "ten-episodes":
        app.keys("d")
        session.interaction.click(app.frame.explanation.record.state)
        session.interaction.drive(1)
        app.keys("d")
    app.go_to(40)
    app.panel("Episode").view.buttons["Credit"].click()
    app.answered()
    before = [frame.values.tobytes() for frame in session.frames]

    def write(dialog):
        dialog.editor.setPlainText("page: no page\n\n  <b>world</b>: {this}")
        app.answer(saving_to(path))
        dialog.accept()

    for _ in range(2):
        app.answer(write)
        app.window.commands["page"].trigger()
    assert [page.stages[0].caption for page in find_lesson(path).pages] == [
        "page: no page\n\n<b>world</b>: {this}"
    ] * 2
    other = start()
    other.window.file_controller.open(path)
    other.session.lesson_state.show_sandbox(True)
    other.answered()
    assert [frame.values.tobytes() for frame in other.session.frames] == before
    assert other.window.docks.cards["Episode"].content.view.value == "Credit"
    assert (other.session.learner_index, other.session.interaction.value_ref) == (
        1,
        session.interaction.value_ref,
    )


def test_a_page_that_takes_long_shows_its_own_world_meanwhile(app, monkeypatch):
    app.click_at(2.5, 3.5)
    assert app.session.queries.answers
    run = tdlab.Run("windy", "sarsa")
    for kernel in run.learner.kernel, run.learner.fast_kernel:
        monkeypatch.setattr(kernel, "compiled", None)
    app.session.runs.open_timeline(
        "page", built_in_document("windy"), run.timeline, SeekTarget(10**9)
    )
    assert not app.session.queries.answers
    app.wait(lambda: app.session.worker.progress)
    assert (app.frame.config.world.title, app.session.worker.settled) == (
        run.config.world.title,
        False,
    )
    app.session.playback.pause()
    assert app.settle().step > 0
