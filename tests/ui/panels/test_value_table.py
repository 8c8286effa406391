"""The Table panel."""

import numpy as np
from PySide6.QtGui import QColor

from tdlab.ui.panels.value_table import WAITING, mark_colours
from tdlab.ui.widgets import theme
from tests.support.driver import count_colour


def test_double_q_shows_both_tables(app):
    app.choose("algorithm", "double-q")
    app.session.playback.seek(300)
    explanation, table = app.settle().explanation, app.panel("Table")
    assert [each.text for each in table.table.content.headings][::4] == ["Q₁ up", "Q₂ up"]
    [(state, column)] = explanation.reads
    assert table.table.content.entry(state[0], column - 4).ink == theme.PARTS["next"]
    assert column // 4 + explanation.update.action // 4 == 3
    app.click(app.view.layers.buttons["Q₂"])
    assert np.array_equal(
        app.view.canvas.scene.layer.numbers, app.frame.components[1], equal_nan=True
    )


def test_the_table_marks_every_step_of_a_long_episode_as_waiting(start):
    app = start("open")
    app.choose("algorithm", "mc-prediction")
    frame = app.go_to(900)
    met = set(frame.recent.states[:, 0, 0].astype(int).tolist())
    assert len(frame.waiting) == 900
    assert set(frame.is_waiting.nonzero()[0].tolist()) == met
    assert count_colour(app.panel("Table").table, mark_colours(WAITING)[1]) > 500


def test_cells_are_tinted_by_the_scale_of_values(app):
    app.go_to(30)
    table = app.panel("Table").table.content
    cells = [table.entry(row, column) for row in range(table.rows) for column in range(4)]
    tints = {cell.text: QColor(cell.background) for cell in cells if not cell.bold}
    assert tints["0"].alpha() == 0
    assert tints["−0.5"].alpha() > 0 and tints["−0.5"].red() > tints["−0.5"].blue()
