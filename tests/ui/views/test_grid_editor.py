import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF

from tdlab.io.resolve import built_in
from tdlab.ui.views.grid.raster import TILE_COLOURS
from tdlab.worlds.finite.tiles import Tile
from tests.support.driver import CONTROL, RIGHT, pixels, saving_to


def world(app):
    return app.frame.config.world


def fill_form(**texts):
    def reply(form):
        for name, text in texts.items():
            form.controls[name].editor.selectAll()
            form.controls[name].editor.insert(text)
            form.controls[name].editor.editingFinished.emit()
        form.accept()

    return reply


def test_paint_play_step_back_save_and_reopen(start, tmp_path):
    app, path = start(), tmp_path / "ma falaise é.world"
    app.take("Line", "Wall")
    app.drag((0, 5), (1, 5))
    app.take("Brush", "Reward")
    app.type_in(app.view.palette_bar.reward, "-2,5")
    app.drag((0, 8))
    app.take("Box", "Wind")
    app.view.palette_bar.wind_direction.pick("left")
    app.type_in(app.view.palette_bar.wind_strength, "2")
    app.drag((0, 1), (1, 2))
    app.take("Brush", "Thin wall")
    app.drag((1, 9.4))
    app.type_in(app.panel("Set-up").controls["gamma"].editor, "0.9")
    drawn = world(app)
    assert np.argwhere(drawn.tiles == Tile.WALL).tolist() == [[0, 5], [1, 5]]
    assert (drawn.amounts[0, 8], drawn.edges[1, 9]) == (-2.5, 1)
    assert drawn.wind[:2, 1:3].tolist() == [[[0, -2]] * 2] * 2
    assert not built_in("cliff").has(Tile.WALL)
    assert app.window.windowTitle() == "Cliff walking (copy) • — tdlab"

    app.play(100)
    learned = app.keys(".,")
    app.answer(saving_to(path.with_suffix("")))
    app.keys("s", CONTROL)
    assert app.window.windowTitle() == "ma falaise é — tdlab"
    assert app.window.close()

    again = start()
    again.window.file_controller.open(*again.window.recent_files.paths())
    assert again.settle().config.world.plays_like(drawn)
    again.session.playback.seek(learned.step)
    assert np.array_equal(again.settle().values, learned.values, equal_nan=True)


def test_a_wall_on_the_agent_in_mid_run_and_back_across_it(app):
    while world(app).cell((frame := app.keys(".")).explanation.record.next_state[0]) != (2, 1):
        pass
    app.take("Brush", "Wall")
    walled = app.drag((2, 1))
    assert np.array_equal(walled.values[:25], frame.values[:25])
    assert walled.step == frame.step
    after = app.keys(".")
    assert after.explanation.record.state == (36,)
    assert not app.keys(",,").config.world.has(Tile.WALL)
    assert np.array_equal(app.keys("..").values, after.values, equal_nan=True)
    assert world(app).has(Tile.WALL)


def test_painting_does_not_pause(app):
    app.take("Fill", "Hole")
    app.keys(" ")
    step = app.drag((3, 4)).step
    app.wait(lambda: app.frame.step > step + 5)
    assert np.count_nonzero(world(app).tiles == Tile.HOLE) == 10


def test_no_start_and_no_way_are_said_in_place(app):
    notice = app.window.messages.notice
    app.keys("..")
    app.drag((3, 0), button=RIGHT)
    app.solved()
    assert "no start" in notice.text()
    assert app.keys(". ").step == 2
    app.take("Brush", "Start")
    app.drag((0, 0))
    app.take("Line", "Wall")
    app.drag((0, 3), (3, 3))
    app.solved()
    assert "no goal that can be reached" in notice.text()
    assert app.keys(".").step == 3
    app.drag((1, 3), button=RIGHT)
    app.solved()
    assert not notice.isVisible()


def test_new_resize_and_maze(app):
    app.answer(fill_form(size="3x5"))
    assert app.keys("n", CONTROL).config.world.shape == (3, 5)
    app.answer(fill_form(size="6 x 7"))
    app.window.commands["resize"].trigger()
    assert app.settle().config.world.tiles[2, 4] == Tile.GOAL
    app.answer(fill_form(size="9", seed="4"))
    app.keys("g", CONTROL)
    assert (world(app).shape, world(app).title) == ((9, 9), "Maze 4")
    assert app.solved().reachability.shortest_path >= 16


def test_a_click_paints_the_cell_under_it_after_zoom_and_pan(start):
    app = start("open")
    canvas = app.view.canvas
    canvas.zoom(3, QPointF(app.spot(20, 20)))
    before = app.spot(20, 20)
    app.drag((20, 20), (19, 19))
    assert (app.spot(21, 21) - before).manhattanLength() <= 3
    app.take("Brush", "Hole")
    app.drag((21, 19))
    assert np.argwhere(world(app).tiles == Tile.HOLE).tolist() == [[21, 19]]
    assert canvas.rect().contains(app.spot(21, 19) + QPoint(1, 1))


def test_zoom_keeps_the_point_under_the_pointer(start):
    canvas = start("open").view.canvas
    spot = canvas.viewport.corner(3.5, 2.5)
    for _ in range(8):
        canvas.zoom(1.2, spot)
    assert canvas.pointer == pytest.approx((3.5, 2.5), abs=0.01)


def test_a_click_paints_the_pixels_under_it(app):
    canvas = app.view.canvas
    ratio = canvas.devicePixelRatioF()
    assert ratio == float(os.environ.get("QT_SCALE_FACTOR", 1))
    app.take("Brush", "Wall")
    app.drag((1.3, 9.3))  # at (1.8, 9.8), near the cell's corner
    assert np.argwhere(world(app).tiles == Tile.WALL).tolist() == [[1, 9]]
    wall = list(bytes.fromhex(TILE_COLOURS[Tile.WALL][1:]))
    drawn, spots = pixels(canvas), [app.spot(*at) * ratio for at in ((1.8, 9.8), (2.2, 10.2))]
    assert [drawn[at.y(), at.x()].tolist() == wall for at in spots] == [True, False]


@pytest.mark.parametrize("scale", ["1.5", "2"])
def test_and_so_it_does_on_a_dense_screen(scale):
    """Qt reads the scale once, as it starts."""
    test = f"{__file__}::{test_a_click_paints_the_pixels_under_it.__name__}"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-n0", "-p", "no:cacheprovider", test],
        env={**os.environ, "QT_SCALE_FACTOR": scale},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout
