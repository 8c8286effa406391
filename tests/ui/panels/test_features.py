"""The Features panel."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF


@pytest.mark.parametrize("values", ["table", "rbf", "tiles", "network"])
def test_every_value_function_shows_its_update_and_surfaces(start, values):
    app = start("mountain-car")
    app.choose("algorithm", "sarsa-lambda")
    app.choose("values", values)
    frame, features, view = app.go_to(60), app.panel("Features"), app.view
    app.answered()
    before = app.keys(",").values
    app.keys(".")
    app.answered()
    assert features.change.surface.values == pytest.approx(
        (frame.values - before)[..., frame.explanation.update.action]
    )
    assert features.network.isVisible() == (values == "network")
    for overlay in view.overlay.options:
        view.overlay.pick(overlay)
        app.settle()
        view.grab()
    app.click(view.tabs.buttons["Difference"])
    surface = view.learner_grid.in_focus.charts[0].surface
    assert np.array_equal(surface.values, frame.values[..., 2] - frame.values[..., 0])
    assert 0 < surface.tracks.unvisited.sum() < 41 * 41
    [(x, y)] = surface.to_pixels(np.array([(0.5, -0.06)]))
    assert surface.point_under(QPointF(x, y)) == pytest.approx((0.5, -0.06), rel=0.02)
    app.click(view.style_switch.buttons["Slices"])
    assert view.learner_grid.in_focus.slices().lines[0][0].yData.shape == (41,)
