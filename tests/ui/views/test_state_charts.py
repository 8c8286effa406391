"""The charts and maps of finite worlds that are no grids."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tdlab.ui.views.charts.ticks import round_range, round_ticks, spaced_indices
from tdlab.ui.views.graph.actions import amounts_of
from tdlab.ui.views.graph.row_policy import TIE_COLOUR
from tdlab.ui.views.graph.state_maps import POLICY_MAP
from tests.support.driver import LEFT, count_colour
from tests.support.text_layout import drawn_texts, text_faults


def picture_of(app):
    return app.view.learner_grid.in_focus.picture


def picked_state(app):
    return app.session.interaction.highlights(app.answered()).selected[0][0]


def test_the_gamblers_tied_stakes_are_shown_and_named(start):
    app = start("gambler")
    app.click(app.view.layers.buttons["Exact"])
    app.solved()
    chart = picture_of(app)
    assert np.count_nonzero((chart.shown.policy > 0).sum(axis=1) > 1) == 72
    assert count_colour(chart, TIE_COLOUR) > 72
    assert {"Capital", "Stake"} <= {each.text for each in drawn_texts(chart)}
    QTest.mouseClick(chart, LEFT, pos=QPoint(round(chart.axis.x_of(51)), 100))
    assert picked_state(app) == 51
    tied = [chart.shown.world.action_names[stake - 1] for stake in (1, 49)]
    assert f"tied: {', '.join(tied)}" in app.view.readout.text()
    chart.resize(600, 180)  # as on a slide
    areas = chart.areas(chart.shown)
    assert areas.policy.height() > 60
    assert areas.strip.height() == 0


def test_a_click_on_a_map_picks_the_state_with_those_coordinates(start):
    app = start("access-control")
    world = app.go_to(50).config.world
    maps = picture_of(app)
    box = maps.map_layout(maps.shown).maps[POLICY_MAP][0]
    QTest.mouseClick(maps, LEFT, pos=box.topRight().toPoint() + QPoint(-3, 3))
    assert world.location_of_number(picked_state(app)) == "10 free pays 8"


def write_chain(path, count):
    states = [f"s{i}{' start' * (i == 0)}{' terminal' * (i == count)}" for i in range(count + 1)]
    moves = [
        f"s{i} {action} -> s{to}, reward -1"
        for i in range(count)
        for action, to in (("on", i + 1), ("back", max(i - 1, 0)))
    ]
    path.write_text("\n".join(["tdlab world 1", "states:", *states, "transitions:", *moves]))
    return path


def test_a_graph_too_large_to_draw_is_charted_over_its_states(start, tmp_path):
    app = start(write_chain(tmp_path / "long.world", 2000))
    frame = app.go_to(300)
    app.solved()
    learned, exact = picture_of(app).lines
    assert learned.heights.tolist() == frame.values[:-1].max(axis=1).tolist()
    assert exact.heights[-1] == pytest.approx(-1)
    assert {"s0", "s1000", "on", "back"} <= {each.text for each in drawn_texts(app.view)}
    assert text_faults(app.view) == []
    assert not app.view.other_form.isVisible()


def test_a_crowded_graph_opens_as_charts_and_can_be_drawn(start, tmp_path):
    app = start(write_chain(tmp_path / "medium.world", 40))
    assert not app.view.canvas.isVisible()
    assert app.view.other_form.text() == "Graph"
    app.click(app.view.other_form)
    assert app.view.canvas.isVisible()
    assert text_faults(app.view) == []


def test_an_actors_probabilities_are_written_at_its_actions(start):
    app = start("short-corridor")
    app.choose("algorithm", "reinforce")
    frame = app.go_to(400)
    note = app.view.canvas.annotations.notes["first", "right"]
    assert float(note.removeprefix("π ")) == round(frame.action_probabilities[0, 1], 2)


@pytest.mark.parametrize(
    ("names", "title", "first"),
    [
        ([f"stake {n}" for n in range(1, 51)], "Stake", 1),
        ([f"{n:+}" for n in range(-5, 6)], "", -5),
        ([f"a{n}" for n in range(10)], None, None),
        ([*map(str, range(9)), "pass"], None, None),
        (["1", "2"], None, None),
    ],
)
def test_actions_are_amounts_only_if_many_and_all_numbered(names, title, first):
    amounts = amounts_of(tuple(names))
    assert (amounts and (amounts.title, amounts.numbers[0])) == (first and (title, first))


def test_ticks_are_round_and_have_room():
    assert round_ticks(-1.2, 0.6, 4) == pytest.approx([-1, -0.5, 0, 0.5])
    assert round_range(np.array([421.4, np.nan, 637.0])) == (400, 650)
    capitals = [str(n) for n in range(1, 100)]
    shown = [capitals[index] for index in spaced_indices(capitals, pitch=1.5, room=20)]
    assert shown == ["1", "20", "40", "60", "80", "99"]
