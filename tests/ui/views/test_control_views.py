"""The scenes, cuts and switching curves of the lander, cart-pole and the acrobot."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from scipy.interpolate import RegularGridInterpolator

from tdlab.io.resolve import built_in
from tdlab.ui.views.continuous.controls import AT_AGENT
from tdlab.ui.views.continuous.section import Section
from tests.support.driver import pixels
from tests.support.text_layout import drawn_texts

Key = Qt.Key


def texts(widget):
    return [each.text for each in drawn_texts(widget)]


@pytest.mark.parametrize(
    ("name", "keys", "actions"),
    [
        ("lander", [Key.Key_Down, Key.Key_Up], ["coast", "burn"]),
        ("cart-pole", [Key.Key_Left, Key.Key_Right], ["left", "right"]),
        ("acrobot", [Key.Key_Left, Key.Key_Down, Key.Key_Right], ["left", "coast", "right"]),
    ],
)
def test_arrow_keys_drive_it_and_the_scene_follows(start, name, keys, actions):
    app = start(name)
    app.keys("d")
    scene, pictures = app.view.scene, set()
    for key, action in zip(keys, actions, strict=True):
        frame = app.keys([key])
        assert (scene.state, scene.action) == (frame.agent, action)
        pictures.add(pixels(scene).tobytes())
    assert scene.isVisible()
    assert len(pictures) == len(keys)


def test_a_driver_is_told_how_the_episode_ended(start):
    app = start("lander")
    app.keys("d")
    for velocity, outcome in (-0.5, "Landed"), (-3, "Crashed"):
        app.view.learner_grid.in_focus.charts[0].heat_map.clicked.emit((0.02, velocity))
        app.settle()
        app.keys([Key.Key_Down])
        assert outcome in texts(app.view.scene)


def test_any_two_axes_are_cut_at_the_start_or_at_the_agent(start):
    app = start("cart-pole")
    app.keys("d")
    frame, bar = app.keys([Key.Key_Right] * 6), app.view.axes_bar
    surface = app.view.learner_grid.in_focus.charts[0].surface
    values = frame.values.max(axis=-1)
    assert [name for name, _ in surface.axes] == ["Angle", "Angular velocity"]
    assert np.array_equal(surface.values, values[5, 5])
    assert "Cut at Position 0, Velocity 0." in app.view.readout.text()

    bar.cut.pick(AT_AGENT)
    position, velocity, angle, _ = frame.config.world.nearest_point(frame.agent)
    assert velocity != 5
    assert np.array_equal(surface.values, values[position, velocity])
    bar.pickers[0].pick(3)  # the axis that the other list has, so the two change places
    assert bar.value == (3, 2)
    bar.pickers[1].pick(0)
    assert np.array_equal(surface.values, values[:, velocity, angle].T)


def test_a_path_is_not_drawn_across_the_map_where_an_angle_wraps():
    path = np.array([(3.0, 9.0), (3.1, -9.0), (-3.1, 9.0), (-3.0, -9.0)])
    assert Section(built_in("acrobot"), (0, 2), None).last_wrap(path) == 2
    assert Section(built_in("acrobot"), (3, 2), None).last_wrap(path) == 0


def test_the_lander_opens_on_its_switching_curves_and_the_next_world_has_none(start):
    app = start("lander")
    view = app.view
    app.solved()
    frame = app.go_to(150)
    chart = view.learner_grid.in_focus.charts[0]
    assert {"coast", "burn", "learned", "optimal"} <= set(texts(chart))
    # The learned curve is where the two actions have the same value.
    on_curve = chart.heat_map.tracks.learned_curve.reshape(-1, 2)
    gaps = np.diff(frame.values)[..., 0]
    interpolated = RegularGridInterpolator(
        [np.linspace(*ends, 41) for ends in frame.config.world.box], gaps
    )
    assert len(on_curve) > 10
    assert interpolated(on_curve) == pytest.approx(0, abs=1e-9)
    altitudes, velocities = chart.heat_map.tracks.optimal_curve.reshape(-1, 2).T
    assert velocities[np.isclose(altitudes, 4)] == pytest.approx(-3.5, abs=0.25)

    app.click(view.optimal)
    assert "optimal" not in texts(chart)
    app.choose("world", "cart-pole")
    assert app.solved().reference_choice is None  # Four axes have no reference values.
    assert (view.tabs.value, view.optimal.isVisible()) == ("Value", False)


def test_a_click_before_a_new_world_is_drawn_uses_its_axes(start):
    app = start("cart-pole")
    app.view.axes_bar.pickers[1].pick(3)
    earlier = app.frame.config.world
    app.window.file_controller.open("lander")
    app.settle()
    app.view.axes_bar.offer(earlier)  # as it stands until the next drawing
    app.view.axes_bar.pickers[1].setCurrentIndex(3)
    app.view._on_click(0, (1.0, 0.0), None)
    assert sorted(app.view.axes_bar.value) == [0, 1]
