"""Opening, leaving and saving a lesson's pages."""

import pytest

import tdlab
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.timeline.playhead import SeekTarget
from tdlab.ui.session.document import built_in_document
from tests.support.driver import saving_to


def trigger(button, text):
    button.menu().aboutToShow.emit()
    next(each for each in button.menu().actions() if each.text().startswith(text)).trigger()


def test_the_start_card_leads_to_a_lesson_once(start):
    app = start()
    layout = app.window.docks.area.saved_layout()
    app.click(app.window.start_card.buttons["Take the first lesson"])
    assert app.session.lesson_state.page.title == "One value from its neighbours"
    app.window.commands["next page"].trigger()
    app.window.commands["previous page"].trigger()
    values = app.answered().values.tobytes()
    app.session.learners.set_parameter("gamma", 0.5)
    app.keys(".")
    app.click(app.panel("Lessons").restore)
    assert app.answered().values.tobytes() == values
    app.click(app.panel("Lessons").back)
    assert app.window.docks.area.saved_layout().count("Lessons") == layout.count("Lessons") == 1
    assert app.window.docks.cards["Learning curve"].isVisible()
    app.window.shut_down()
    assert start().window.start_card.isHidden()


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


@pytest.mark.parametrize("button", ["restore", "next"])
def test_undo_brings_experiments_back(app, button):
    app.session.lesson_state.open(find_lesson("slow-flow"))
    app.settle()
    app.session.learners.set_parameter("alpha", 0.37)
    before = app.keys("e")
    step, values = before.step, before.values.copy()
    assert app.click(getattr(app.panel("Lessons"), button)).config.settings["alpha"] != 0.37
    app.window.commands["undo"].trigger()
    after = app.settle()
    assert (after.step, after.config.settings["alpha"]) == (step, 0.37)
    assert after.values.tobytes() == values.tobytes()
