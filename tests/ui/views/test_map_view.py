"""A grid with continuous motion and the puddle world are shown and edited as maps."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from tdlab.core.puddles import Puddle
from tdlab.ui.panels.messages import MessageBar
from tdlab.ui.views.continuous.map_view import MapView
from tdlab.ui.views.continuous.policy_field import PolicyField
from tdlab.ui.views.grid.view import GridView
from tdlab.worlds.finite.tiles import RIGHT_EDGE, Tile
from tests.support.driver import CONTROL, LEFT, RIGHT, pixels

Key = Qt.Key


@pytest.fixture
def maze(start):
    app = start("maze")
    app.choose("motion", "continuous")
    return app


def spot(app, x, y):
    canvas = app.view.canvas
    return QPointF(*canvas.tracks.terrain.to_pixels(canvas.viewport, np.array([x, y]))).toPoint()


def drag(app, *points, button=LEFT):
    canvas = app.view.canvas
    QTest.mousePress(canvas, button, pos=spot(app, *points[0]))
    for point in points[1:]:
        QTest.mouseMove(canvas, spot(app, *point))
    QTest.mouseRelease(canvas, button, pos=spot(app, *points[-1]))
    return app.settle()


def test_one_control_changes_the_motion_and_undo_brings_the_run_back(start):
    app = start("maze")
    app.choose("algorithm", "dyna-q")
    before = app.go_to(20)
    frame = app.choose("motion", "continuous")
    assert isinstance(app.view, MapView)
    assert (frame.step, frame.config.algorithm, frame.config.gamma) == (0, "sarsa", 0.95)
    assert app.view.canvas.tracks.step.tolist() == [[0.5, 3.5]]
    frame = app.keys("z", CONTROL)
    assert isinstance(app.view, GridView)
    assert (frame.step, frame.config) == (20, before.config)
    app.choose("world", "puddle")
    assert not app.panel("Set-up").controls["motion"].isVisible()


def test_the_grid_tools_edit_it_in_mid_run_and_keep_the_values(maze):
    values = maze.go_to(30).values
    maze.take("Line", "Wall")
    frame = maze.drag((0, 4), (2, 4))
    assert (frame.config.world.grid.tiles[:3, 4] == Tile.WALL).all()
    assert frame.step == 30
    assert np.array_equal(frame.values, values)
    wall, floor = (pixels(maze.view.canvas)[maze.spot(1.3, x).toTuple()[::-1]] for x in (4.5, 5.02))
    assert np.abs(wall - floor).sum() > 60
    maze.take("Brush", "Thin wall")
    assert drag(maze, (4.0, 0.5)).config.world.grid.edges[5, 3] == RIGHT_EDGE
    assert not maze.keys("z", CONTROL).config.world.grid.edges.any()
    assert not maze.keys("z", CONTROL).config.world.is_wall((4.5, 4.5))


def test_keys_drive_the_point_and_a_click_places_it(maze):
    maze.window.commands["drive"].trigger()
    drag(maze, (4.5, 4.5))
    record = maze.keys([Key.Key_Up]).explanation.record
    assert record.state == pytest.approx((4.5, 4.5), abs=0.02)
    assert record.next_state == pytest.approx((4.5, 5.0), abs=0.3)


def test_a_missing_start_is_named(maze):
    maze.take("Brush", "Floor")
    maze.drag((2, 0))
    maze.keys(".")
    assert maze.frame.step == 0
    assert "paint one with Start" in maze.window.findChild(MessageBar).notice.text()
    maze.take("Brush", "Start")
    maze.drag((5, 0))
    assert maze.keys(".").explanation.record.state == (0.5, 0.5)


def test_the_surface_has_the_values_and_the_walls(maze):
    maze.click(maze.view.style_switch.buttons["3-D"])
    frame = maze.go_to(30)
    surface = maze.view.learner_grid.in_focus.charts[0].surface
    assert np.array_equal(surface.values, frame.values.max(axis=2))
    wall, floor = surface.colours[28, 60], surface.colours[50, 60]  # at x = 2.5 and 4.5, y = 3.6
    assert wall != floor == surface.colours[60, 60]


def test_arrows_point_where_the_policy_goes():
    directions = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)], float)
    scores = np.zeros((3, 3, 4))
    scores[0, :, 1] = 1
    scores[2, :, 2] = scores[2, :, 3] = 1
    points = np.array([(0.1, 0.5), (0.5, 0.5), (1, 0.5)])
    vectors = PolicyField(scores).vectors_at(points, directions)
    assert vectors.tolist() == [[1, 0], [0, 0], [-0.5, -0.5]]
    actor = PolicyField(np.tile([0.7, 0.1, 0.1, 0.1], (3, 3, 1)), are_probabilities=True)
    assert actor.vectors_at(points[:1], directions) == pytest.approx(np.array([[0, 0.6]]))


def test_puddles_are_added_dragged_and_removed_with_undo(start):
    app = start("puddle")
    values = app.go_to(30).values
    first, second = app.session.config.world.puddles
    app.window.docks.world.toggle_editing()
    app.settle()

    def newest(*points, button=LEFT):
        return drag(app, *points, button=button).config.world.puddles[-1]

    def near(*numbers):
        return pytest.approx(Puddle(*numbers), abs=0.008)

    assert newest((0.7, 0.2), (0.85, 0.2)) == near(0.7, 0.2, 0.85, 0.2, 0.1)
    assert newest((0.77, 0.22), (0.77, 0.52)) == near(0.7, 0.5, 0.85, 0.5, 0.1)
    assert newest((0.85, 0.5), (0.7, 0.8)) == near(0.7, 0.5, 0.7, 0.8, 0.1)
    assert newest((0.795, 0.65), (0.845, 0.65)) == near(0.7, 0.5, 0.7, 0.8, 0.15)
    assert newest((0.75, 0.65), (1.3, 0.65)) == near(1, 0.5, 1, 0.8, 0.15)
    assert newest((0.95, 0.6), button=RIGHT) == second
    assert (app.frame.step, app.frame.config.world.puddles) == (30, (first, second))
    assert np.array_equal(app.frame.values, values)
    assert app.keys("z", CONTROL).config.world.puddles[-1] == near(1, 0.5, 1, 0.8, 0.15)
    assert app.keys("zzzzz", CONTROL).config.world.puddles == (first, second)


def test_the_error_map_follows_an_edit(maze):
    def optimal_start_value():
        reference = maze.solved().reference
        maze.settle()
        return reference[maze.frame.config.world.nearest_point((0.5, 3.5))].max()

    maze.click(maze.view.tabs.buttons["Error"])
    far = optimal_start_value()
    before = maze.view.canvas.colours
    maze.take("Brush", "Goal")
    maze.drag((2, 1))
    assert optimal_start_value() > 9 > 0.3 > far
    assert not np.array_equal(maze.view.canvas.colours, before)
