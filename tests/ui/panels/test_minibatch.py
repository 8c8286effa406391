"""The Minibatch panel, and its samples on the world."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tdlab.explain.minibatch import age_of
from tdlab.ui.widgets import theme
from tests.support.driver import count_colour


def row_texts(table, row):
    headings = table.content.headings
    return {each.text: table.content.entry(row, i).text for i, each in enumerate(headings)}


@pytest.mark.parametrize("world", ["maze", "mountain-car"])
def test_a_step_shows_its_samples_and_any_ones_formula(app, world):
    app.choose("world", world)
    assert not app.window.docks.cards["Minibatch"].label.isVisible()
    app.choose("algorithm", "dqn")
    assert not app.window.docks.cards["Features"].label.isVisible()
    assert count_colour(app.view, theme.PLANNED) == 0
    app.go_to(11)
    before = app.frame.values
    panel = app.panel("Minibatch")
    app.click(app.window.toolbar.buttons["step"])
    assert app.answered().step == 12  # One press takes a whole minibatch.
    assert count_colour(app.view, theme.PLANNED) > 10  # The car's first states nearly coincide.

    table = panel.table
    place = table.visualRect(table.content.index(2, 0)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    frame = app.answered()
    sample = frame.explanation.record.updates[2]
    assert app.panel("Update").headline.text().startswith("Step 12, sample 3 of 32")
    assert table.content.rows == 32
    texts = row_texts(table, 2)
    assert texts["step"] == str(12 - age_of(sample))
    numbers = [float(texts[name].replace("−", "-")) for name in ("target", "Q(S, A)", "δ", "new")]
    assert numbers == pytest.approx([sample.target, sample.old, sample.delta, sample.new], abs=5e-3)
    assert "is 11 steps old. The next copy is in 88 steps" in panel.summary.text()
    change = (frame.values - before)[..., sample.action].reshape(panel.change.surface.values.shape)
    is_known = np.isfinite(change) & (change != 0)  # not at walls or at the goal
    assert panel.change.surface.values[is_known] == pytest.approx(change[is_known])
    assert not app.faults


def test_why_lists_what_each_minibatch_did_to_a_value(app):
    app.choose("world", "maze")
    app.choose("algorithm", "dqn")
    app.go_to(6)
    why = app.panel("Why")
    app.click_at(4.2, 1.5)
    app.wait(lambda: why.table.content.rows == 6)
    rows = [row_texts(why.table, row) for row in range(6)]
    assert list(rows[0]) == ["step", "old", "change", "new"]
    assert sorted(row["step"] for row in rows) == list("123456")
    assert why.origin.title.text() == f"Step {rows[0]['step']}: minibatch"
    assert not app.faults
