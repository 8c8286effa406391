import numpy as np

from tdlab.worlds.finite.tiles import Tile
from tests.support.driver import CONTROL, RIGHT


def world(app):
    return app.frame.config.world


def test_undo_covers_edits_and_changes_of_world_and_method(app):
    learned = app.play(50)
    app.drag((3, 2), (3, 4), button=RIGHT)
    edited = world(app)
    assert np.count_nonzero(edited.tiles == Tile.CLIFF) == 7
    app.choose("algorithm", "td")
    app.choose("world", "mountain-car")
    frame = app.keys("zz", CONTROL)
    assert (frame.config.algorithm, frame.step, world(app)) == ("q-learning", learned.step, edited)
    assert np.array_equal(app.keys("z", CONTROL).values, learned.values, equal_nan=True)
    assert app.window.windowTitle() == "Cliff walking — tdlab"
    assert app.keys("yyy", CONTROL).config.world.title == "Mountain car"


def test_a_change_in_the_past_loses_no_edit_for_good(app):
    app.keys("...")
    edited = app.drag((3, 2), button=RIGHT).config.world
    app.keys(",")
    app.type_in(app.panel("Set-up").controls["alpha"].editor, "0.2")
    assert app.keys("..").config.world is not edited
    assert [each.world for each in app.session.documents if each.has_edits] == [edited]
    assert app.keys("z", CONTROL).config.world is edited


def test_undo_from_before_an_edit_takes_that_edit_back(app):
    app.keys(".")
    first = app.drag((3, 2), button=RIGHT).config.world
    app.keys("..")
    app.drag((3, 5), button=RIGHT)
    app.keys(",,,")
    assert "before some of your edits" in app.window.messages.notice.text()
    frame = app.keys("z", CONTROL)
    assert (frame.step, frame.config.world) == (3, first)
