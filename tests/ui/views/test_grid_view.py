import numpy as np
import pytest
from PySide6.QtCore import Qt

from tdlab.config.value_ref import ValueRef
from tdlab.io.resolve import built_in
from tdlab.ui.views.grid.raster import TILE_COLOURS
from tdlab.ui.widgets import theme
from tdlab.worlds.finite.tiles import Tile
from tests.support.driver import count_colour, pixels


def show_layer(app, name):
    app.click(app.view.layers.buttons[name])
    app.solved()
    return app.view.canvas.scene.layer


@pytest.fixture
def walled(start, tmp_path):
    (path := tmp_path / "walled.world").write_text("tdlab world 1\nmap:\nS...G\n.#C..")
    return start(path)


def test_hovering_gives_learned_and_exact_values(app):
    app.solved()
    app.point_at(2.5, 3.9)
    assert app.view.readout.text().split("     ") == ["(2, 3) right", "learned 0", "exact −9"]


def test_exact_values_are_named_and_follow_the_method(app):
    assert np.nanmax(show_layer(app, "Exact").numbers[36]) == pytest.approx(-13)
    assert app.view.reference_picker.currentText().startswith("q*")
    app.choose("algorithm", "sarsa")
    exact = show_layer(app, "Exact").numbers
    assert "best ε-greedy" in app.view.reference_picker.currentText()
    assert 0.9 * exact[36].max() + 0.1 * exact[36].mean() == pytest.approx(-20.7077, abs=1e-4)
    app.play(50)
    assert np.array_equal(
        show_layer(app, "Error").numbers, app.frame.values - exact, equal_nan=True
    )
    app.choose("policy", "softmax")
    first = show_layer(app, "Exact").numbers
    assert "current policy" in app.view.reference_picker.currentText()
    app.play(50)
    assert show_layer(app, "Exact").numbers[36, 0] != first[36, 0]


def test_changes_show_however_little(app):
    app.choose("world", "maze")
    app.choose("algorithm", "sarsa-lambda")
    app.keys("e")
    app.wait(lambda: not app.session.playback.playing)
    traced, visited = show_layer(app, "Traces").numbers > 0, show_layer(app, "Visits").numbers
    assert visited.sum() == app.frame.step
    for span in "step", "episode":
        app.view.change_span.pick(span)
        layer = show_layer(app, "Changes")
        assert np.array_equal(layer.numbers > 0, traced)
        assert layer.numbers[traced].min() < 1e-5
        assert layer.shade(layer.numbers)[traced].min() >= 0.25


def test_eight_moves_show_as_a_block(app):
    app.session.editor.edit("moves", built_in("cliff").with_changes(moves=8, stay=True))
    app.solved()
    for spot, name in ((1.1, 4.9), "up-right"), ((1.5, 4.5), "stay"), ((1.9, 4.5), "down"):
        app.point_at(*spot)
        assert app.view.readout.text().startswith(f"(1, 4) {name} ")


def test_walls_and_cliffs_get_no_arrow_and_no_error(walled):
    def inside(row, column):
        first, last = walled.spot(row + 0.2, column + 0.2), walled.spot(row + 0.8, column + 0.8)
        return pixels(walled.view.canvas)[first.y() : last.y(), first.x() : last.x()].tolist()

    assert np.isnan(show_layer(walled, "Error").numbers[6:8]).all()
    show_layer(walled, "Exact")
    cells = (0, 2), (1, 1), (1, 2)
    with_arrows = [inside(*cell) for cell in cells]
    walled.click(walled.view.arrows)
    changed = [inside(*cell) != was for cell, was in zip(cells, with_arrows, strict=True)]
    assert changed == [True, False, False]


def test_zeros_walls_and_a_lone_peak_are_drawn(walled):
    canvas, highest = walled.view.canvas, theme.HUES["teal"][-1]
    area = canvas.viewport.cell_size**2
    assert count_colour(canvas, theme.ZERO) > 4 * area
    assert count_colour(canvas, TILE_COLOURS[Tile.WALL]) > area / 2
    assert count_colour(canvas, highest) == 0
    walled.session.interaction.click((2,), 0)
    walled.session.interaction.overwrite(5.0)
    walled.answered()
    assert (canvas.scene.layer.scale.low, canvas.scene.layer.scale.high) == (-5, 5)
    assert area / 16 < count_colour(canvas, highest) <= area / 4


def test_a_critic_has_one_value_a_cell_and_is_compared_with_exact_values(start):
    app = start()
    app.choose("algorithm", "actor-critic")
    actor, critic = app.go_to(50).components
    assert np.array_equal(show_layer(app, "Actor").numbers, actor, equal_nan=True)
    for name in "Critic", "Learned":
        assert np.array_equal(show_layer(app, name).numbers, critic, equal_nan=True)
    exact = show_layer(app, "Exact").numbers
    assert np.array_equal(show_layer(app, "Error").numbers, critic - exact, equal_nan=True)
    app.click_at(2.5, 0.5)
    assert app.session.interaction.value_ref == ValueRef.at(app.frame.config, (24,), 8)


def test_an_exit_shows_one_value_and_any_arrow_key_takes_it(start, tmp_path):
    (path := tmp_path / "exit.world").write_text(
        "tdlab world 1\nexits: action\ngoal pays: 8\nmap:\nSG"
    )
    app = start(path)
    app.keys(["d", Qt.Key.Key_Right])
    frame = app.keys([Qt.Key.Key_Left])
    assert frame.values[1, 4] == 4
    assert "exit (by you), to end with reward 8" in str(frame.explanation)
    app.solved()
    app.point_at(0.5, 1.9)
    readout = app.view.readout.text().split("     ")
    assert readout == ["(0, 1) exit", "learned 4", "exact 8", "reward 8 on exit"]
    app.click(app.view.value_kind.buttons["V"])
    assert app.view.canvas.scene.layer.numbers.ravel().tolist() == [0, 4]


def test_a_lakes_triangles_and_keys_follow_its_order_of_actions(start):
    app = start("frozen-lake")
    geometry, world = app.view.canvas.scene.geometry, app.view.canvas.scene.world
    points = (0.5, 0.1), (0.9, 0.5), (0.5, 0.9), (0.1, 0.5)  # left, below, right, above
    assert [geometry.action_at(world, *point) for point in points] == [0, 1, 2, 3]
    assert app.keys(["d", Qt.Key.Key_Right]).explanation.record.action == 2
