import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tdlab.config.value_ref import ValueRef
from tdlab.ui.views.continuous.quantities import BEST_ACTION
from tdlab.ui.views.continuous.tracks import RECENT_STEPS
from tests.support import environments  # noqa: F401
from tests.support.driver import LEFT, pixels, shades
from tests.support.text_layout import drawn_texts


def test_surfaces_show_the_values_and_turn(start):
    app = start("mountain-car")
    app.session.playback.seek(300)
    frame, surface = app.settle(), app.view.learner_grid.in_focus.charts[0].surface
    assert np.array_equal(surface.values, -frame.values.max(axis=2))
    assert app.view.scene.position == frame.explanation.record.next_state[0]
    before = pixels(surface)
    QTest.mousePress(surface, LEFT, pos=QPoint(50, 50))
    QTest.mouseMove(surface, QPoint(150, 70))
    QTest.mouseRelease(surface, LEFT)
    assert not np.array_equal(pixels(surface), before)
    app.click(app.view.tabs.buttons["Q"])
    app.click(app.view.action.segments.buttons["right"])
    assert np.array_equal(surface.values, frame.values[..., 2])
    app.click(app.view.style_switch.buttons["Heat map"])
    assert app.view.learner_grid.in_focus.charts[0].heat_map.isVisible()
    assert not surface.isVisible()


def tabs(app):
    return [name for name, tab in app.view.tabs.buttons.items() if tab.isVisible()]


def test_a_plugin_world_shows_by_its_own_axes_and_actions(load_example, start):
    load_example("puddle_world.py")
    app = start("mountain-car")
    view = app.view
    assert tabs(app) == ["Cost-to-go", "Q", "Difference", "Reference", "Error"]
    app.choose("world", "puddle-world")
    frame, surface = app.go_to(80), view.learner_grid.in_focus.charts[0].surface
    assert app.view is view
    assert view.scene is None
    assert tabs(app) == ["Value", "Q", "Reference", "Error"]
    assert surface.axes == view.plane.axes == (("X", (0, 1)), ("Y", (0, 1)))
    assert np.array_equal(surface.values, frame.values.max(axis=2))
    app.click(view.tabs.buttons["Q"])
    app.click(view.action.segments.buttons["down"])
    surface.clicked.emit((0.25, 0.5))
    assert app.session.interaction.value_ref == ValueRef.at(frame.config, (0.25, 0.5), 2)
    app.choose("world", "mountain-car")
    assert (view.tabs.value, view.action.value) == ("Q", BEST_ACTION)
    app.click(view.tabs.buttons["Cost-to-go"])
    assert view.scene.isVisible()


@pytest.mark.parametrize("name", ["CartPole-v1", "Blackjack-v1"])
def test_further_axes_are_held_where_the_agent_is(start, name):
    app = start(f"gym:{name}")
    frame, view = app.go_to(60), app.view
    world, surface = frame.config.world, view.learner_grid.in_focus.charts[0].surface
    view.axes_bar.pickers[1].pick(1)
    values = frame.values.reshape(*world.projection_shape, -1).max(axis=-1)
    held = world.nearest_point(frame.agent)[2:]
    assert np.array_equal(surface.values, values[:, :, *held])
    assert f"Cut at {world.axes[2]}" in view.readout.text()
    assert view.axes_bar.bounds.isVisible() == (name == "CartPole-v1")

    surface.pointer_moved.emit(tuple(surface.tracks.step[-1]))
    assert world.action_names[1] in view.readout.text()
    surface.clicked.emit(tuple(surface.tracks.step[-1]))
    picked = app.session.interaction.highlights(app.answered()).selected[0]
    assert world.nearest_point(picked) == world.nearest_point(frame.agent)
    for style in view.style_switch.buttons.values():
        app.click(style)
        assert shades(view) > 20


def test_each_component_has_a_tab(start):
    app = start("mountain-car")
    app.choose("algorithm", "double-q")
    frame = app.go_to(30)
    app.click(app.view.tabs.buttons["Q₂"])
    app.click(app.view.action.segments.buttons["all"])
    surface = app.view.learner_grid.in_focus.charts[2].surface
    assert surface.title == "Q₂ right"
    assert np.array_equal(surface.values, frame.components[1][..., 2])
    app.choose("algorithm", "sarsa")
    assert app.view.tabs.value == "Cost-to-go"


def test_the_actions_share_one_surface_that_fills_the_view(start):
    app = start("mountain-car")
    frame = app.go_to(150)
    app.click(app.view.tabs.buttons["Q"])
    surface = app.view.learner_grid.in_focus.charts[0].surface
    assert np.array_equal(surface.values, frame.values.max(axis=2))
    assert [entry.text for entry in surface.key] == ["left", "coast", "right"]
    assert surface.width() > 0.95 * app.view.width()
    assert len(surface.tracks.path) == RECENT_STEPS + 1
    assert tuple(surface.tracks.path[-1]) == frame.agent


def test_a_single_axis_is_drawn_once(start):
    app = start("gym:Hall-v0")
    frame, view = app.go_to(60), app.view
    app.click(view.tabs.buttons["Q"])
    chart = view.learner_grid.in_focus.axis_chart()
    heights = np.column_stack([line.heights for line in chart.lines])
    assert np.array_equal(heights, frame.values)
    [axis_name] = frame.config.world.axes
    assert [each.text for each in drawn_texts(view)].count(axis_name) == 1
    QTest.mouseClick(chart, LEFT, pos=QPoint(55, 100))
    assert app.session.interaction.highlights(app.answered()).selected[0] == (0,)
