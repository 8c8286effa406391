import numpy as np
import pytest
from PySide6.QtCore import QPointF

from tdlab.engine.bins import Series
from tdlab.engine.loop import LENGTH, RETURN
from tdlab.experiments.figures import SWEEP, Figure, FigureLine
from tdlab.ui.panels.curves import AUTOMATIC
from tdlab.ui.panels.study.figure_view import FigureView
from tdlab.ui.widgets import theme
from tests.support.driver import count_colour
from tests.support.text_layout import drawn_texts, text_faults


def labels_of(view):
    return [label.text for label in view.line_labels.labels]


def test_the_curve_is_drawn_with_both_landmarks_and_marks_caps(app):
    app.session.learners.set_parameter("max_steps", 60)
    app.session.playback.seek(4000)
    app.solved()
    curve = app.panel("Learning curve")
    assert labels_of(curve)[:3] == ["mean of 10", "optimal −13", "best ε-greedy −20.7"]
    assert count_colour(curve.plot, theme.ACCENT) > 100
    assert len(curve.truncated_markers.data) > 0
    app.click(curve.more)
    app.type_in(curve.low, "-70")
    assert curve.raw.yData.min() == -70
    assert len(curve.clipped.data) > 0
    app.type_in(curve.smoothing, "25")
    assert labels_of(curve)[0] == "mean of 25"
    assert labels_of(curve)[-2:] == ["× truncated", "▾ off the scale"]


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("values", [[1e300] * 9, [1e-310, 0, 2e-310], [0.0] * 9, [-5, 0, 1e-12, 7]])
def test_extreme_curves_still_draw(app, values, log):
    curve = app.panel("TD error")
    curve.log.setChecked(log)
    means = np.column_stack([values, values]).astype(float)
    curve.show_series(Series(np.arange(1, len(values) + 1), means, 1), [], np.zeros(0, int), [])
    assert count_colour(curve.plot, theme.PARTS["delta"]) > 10


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("values", [[np.inf] * 3, [1, np.inf, 2, 3], [1, -np.inf, 2, 3]])
def test_a_curve_that_reaches_infinity_still_draws(app, values, log):
    curve = app.panel("TD error")
    curve.log.setChecked(log)
    means = np.column_stack([values, values]).astype(float)
    curve.show_series(Series(np.arange(1, len(values) + 1), means, 1), [], np.zeros(0, int), [])
    assert np.isfinite(curve.plot.getViewBox().viewRange()).all()
    assert count_colour(curve.plot, theme.PARTS["delta"]) > 10


def test_equal_returns_give_way_to_lengths_until_the_user_chooses(start):
    app = start("maze")
    app.go_to(3000)
    app.solved()
    curve = app.panel("Learning curve")
    assert curve.shown_column == LENGTH and "optimal 14" in labels_of(curve)
    curve.quantity.pick(RETURN)
    assert set(curve.raw.yData) == {1}
    curve.quantity.pick(AUTOMATIC)
    app.choose("world", "cliff")
    app.go_to(1000)
    assert curve.shown_column == RETURN and not curve.log.isChecked()


@pytest.mark.parametrize("size", [(900, 600), (420, 300)])
def test_a_figure_names_every_line_clear_of_all_data(themed, size):
    x = np.linspace(0, 1, 21)
    zeros = np.zeros(len(x), int)
    # The steeper lines leave the plot at its top, and the last two end together.
    heights = [(x * slope - 0.5) ** 2 for slope in (8, 4, 2)] + [x / 4, x**2 / 4]
    lines = [
        FigureLine(f"line{i}", "", x, y, zeros, zeros > 0, zeros) for i, y in enumerate(heights)
    ]
    view = FigureView()
    view.resize(*size)
    view.show_figure(Figure(SWEEP, "", "α", "Error", lines, [], (0, 1), ""))
    view.show()
    view.grab()
    assert text_faults(view) == []
    names = [each for each in drawn_texts(view.plot) if each.text.startswith("line")]
    assert sorted(each.text for each in names) == [line.label for line in lines]
    fine = np.linspace(0, 1, 400)
    points = [(a, b) for y in heights for a, b in zip(fine, np.interp(fine, x, y), strict=True)]
    pixels = [view.plot.getViewBox().mapViewToScene(QPointF(*point)) for point in points]
    assert not any(each.box.contains(pixel) for each in names for pixel in pixels)
