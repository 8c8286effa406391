"""Editing a lesson beside its page, and the presenter's notes."""

import pytest
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tdlab.ui.dialogs import prompts
from tdlab.ui.slides.lesson_page import LessonPage

LESSON = """tdlab lesson 2
page: One
learner: sarsa
caption: First
notes: Say that ε is {{setting epsilon}}.
stage:
    question: How many?
    answer: {{steps}} steps.

page: Two
caption: Second
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "mine.lesson").write_bytes(LESSON.replace("\n", "\r\n").encode("utf-8-sig"))
    return tmp_path / "mine.lesson"


def editor_of(app, path):
    app.window.file_controller.open(path)
    app.window.commands["edit lesson"].trigger()
    return app.window.editing_controller.editor


def type_at_line_end(editor, line, text):
    editor.source.go_to_line(line)
    editor.source.moveCursor(QTextCursor.MoveOperation.EndOfBlock)
    QTest.keyClicks(editor.source, text)


def answer_questions(monkeypatch, *answers):
    replies = iter(answers)
    monkeypatch.setattr(prompts, "ask", lambda *_: next(replies))


def test_the_page_follows_the_text_and_an_error_names_its_line(app, path):
    editor, state = editor_of(app, path), app.session.lesson_state
    type_at_line_end(editor, 10, " s page.")  # S and the full stop are shortcuts elsewhere.
    app.wait(lambda: state.stage.caption == "Second s page.")
    assert app.window.focusWidget() is editor.source and state.shows_page

    type_at_line_end(editor, 3, r" $\gama$")
    editor.follow_text()
    assert editor.message.text().startswith("mine.lesson, line 4: ")
    assert [mark.cursor.blockNumber() for mark in editor.source.extraSelections()] == [3]
    assert state.stage.caption == "Second s page."


def test_the_preview_shows_the_stage_at_the_cursor(app, path):
    editor, state = editor_of(app, path), app.session.lesson_state

    def stage_at(line):
        editor.source.go_to_line(line)
        editor.follow_text()
        return state.number, state.stage_number

    assert [stage_at(line) for line in (6, 7, 3, 10, 7)] == [(0, 1), (0, 2), (0, 0), (1, 0), (0, 2)]
    assert app.window.focusWidget() is editor.source
    state.advance(-1)
    assert stage_at(7) == (0, 1)  # The cursor has not moved, so the clicker has its way.


def test_the_buttons_above_the_page_have_room_beside_the_editor(app, path):
    text = LESSON.replace("page: One", f"title: {'Long ' * 20}\npage: {'Long ' * 20}")
    path.write_text(text, encoding="utf-8")
    app.window.resize(1366, 720)
    editor_of(app, path)
    page = app.window.findChild(LessonPage)
    app.wait(lambda: page.width() < 900)
    QApplication.processEvents()
    assert page.tools.geometry().right() < page.previous.geometry().left()


def test_pages_are_reordered_by_button_and_by_dragging_and_saved(app, path):
    editor, state = editor_of(app, path), app.session.lesson_state

    def titles():
        return [page.title for page in state.lesson.pages]

    editor.buttons["Move down"].click()
    assert (titles(), state.number) == (["Two", "One"], 1)
    editor.pages.model().moveRow(QModelIndex(), 0, QModelIndex(), 2)
    app.wait(lambda: titles() == ["One", "Two"])
    editor.source.undo()
    QTest.keyClick(editor.source, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    assert path.read_text("utf-8").startswith("tdlab lesson 2\n\npage: Two\ncaption: Second\n\n")


def test_unsaved_edits_survive_the_window_until_they_are_discarded(start, path, monkeypatch):
    first = start()
    type_at_line_end(editor_of(first, path), 3, " draft")
    answer_questions(monkeypatch, None, False)
    assert not first.window.close()
    first.window.shut_down()

    second = start()
    editor = editor_of(second, path)
    assert second.session.lesson_state.stage.caption == "First draft"
    editor.buttons["Done"].click()
    assert second.session.lesson_state.stage.caption == "First"
    assert editor_of(second, path).source.text == LESSON


def test_a_file_that_changed_meanwhile_is_not_overwritten_unasked(app, path, monkeypatch):
    editor = editor_of(app, path)
    type_at_line_end(editor, 3, " mine")
    path.write_text("theirs")
    answer_questions(monkeypatch, True)
    monkeypatch.setattr(prompts, "ask_save_path", lambda *_: path.with_stem("copy"))
    editor.buttons["Save"].click()
    assert path.read_text() == "theirs"
    assert "First mine" in path.with_stem("copy").read_text("utf-8")


def test_leaving_the_lesson_asks_about_its_edits(app, monkeypatch):
    app.window.commands["new lesson"].trigger()
    controller, state = app.window.editing_controller, app.session.lesson_state
    type_at_line_end(controller.editor, 1, "!")
    controller.editor.follow_text()
    answer_questions(monkeypatch, None, False)
    state.open(None)
    app.wait(lambda: state.lesson is not None)
    assert state.lesson.title == "My lesson!"
    state.open(None)
    app.wait(lambda: controller.editor is None)


def test_with_one_screen_the_notes_open_only_on_request(app, path):
    app.window.file_controller.open(path)
    controller = app.window.notes_controller
    app.window.commands["present"].trigger()
    assert controller.notes is None
    app.window.commands["notes"].trigger()
    canvas = controller.notes.canvas
    app.wait(lambda: canvas.texts() == ("Say that ε is 0.1.", "**Next:** How many?"))
    controller.notes.next.click()
    app.wait(lambda: canvas.texts()[0] == "**Answer:** 0 steps.\n\nSay that ε is 0.1.")
    assert not controller.notes.grab().isNull()
    app.session.lesson_state.open(None)
    assert controller.notes is None
