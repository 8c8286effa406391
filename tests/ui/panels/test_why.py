"""The Why panel: a value's history, and running until it changes."""

import re

import pytest

from tdlab.explain.number_format import parse_numeral
from tdlab.ui.widgets import theme
from tdlab.ui.worker.queries import HistoryQuery
from tests.support.driver import count_colour
from tests.support.panels import api_at, shows, until


def test_a_click_asks_why_and_links_lead_back(app):
    app.go_to(4000)
    app.click_at(2.5, 9.85)
    why, run = app.window.docks.cards["Why"].content, api_at(4000)
    assert why.isVisible()
    assert app.session.queries.answer(HistoryQuery)[:] == run.history((2, 9), "right")[:]
    app.click(why.unfold)
    why.table.row_picked.emit(0)
    app.answered()
    assert "3 updates. It goes back to a final reward of −1" in why.origin.chain.text()
    assert count_colour(app.view.canvas, theme.CHAIN) > 100
    app.click(why.origin.links[0])
    app.answered()
    assert why.name.text() == "Q((2, 10), right)"
    assert app.click(why.origin.go).step == run.chain((2, 9), "right").links[1].cause.step
    assert app.type_in(why.value, "-50").values[34, 1] == -50
    app.click_at(2.5, 10.85)
    assert why.origin.chain.text().endswith("a value that you typed.")


def rows_of(table):
    model = table.content
    columns = range(model.columnCount())
    return [[model.entry(row, column).text for column in columns] for row in range(model.rows)]


def test_it_leads_with_the_updates_that_mattered_and_shows_the_whole_formula(app):
    app.window.resize(1280, 720)
    app.go_to(4000)
    app.click_at(2.5, 9.85)
    why, history = app.panel("Why"), api_at(4000).history((2, 9), "right")
    assert history[-1].change == 0
    largest = max(abs(cause.change) for cause in history)
    steps = [f"{cause.step:,}" for cause in history[::-1] if abs(cause.change) >= largest / 20]
    assert [row[0] for row in rows_of(why.table)] == steps
    assert why.count.text() == f"{len(steps)} main updates of {len(history)}"
    assert why.origin.title.text().startswith(f"Step {steps[0]}: ")
    assert len(why.origin.formula.rows) == 4
    for part in why.origin.formula, why.origin.chain:
        assert part.visibleRegion().boundingRect().height() == part.height() > 14
    app.click(why.unfold)
    assert why.table.content.rows == len(history)


def test_its_tab_ends_drawing_and_it_names_the_edit_that_changed_a_value(app):
    before = app.go_to(600).values[24, 1]
    app.take("Brush", "Wall")
    app.drag((2, 1))
    app.go_to(900)
    why = app.panel("Why")
    assert not app.view.is_editing
    app.settle()
    app.click_at(2.5, 0.85)
    said = re.fullmatch(r"Step 600: World edited\. The value was (.*)\.", why.latest_change.text())
    assert float(parse_numeral(said[1])) == pytest.approx(before, abs=5e-4)
    assert why.curve.change_lines.positions == [600]
    app.go_to(500)
    app.answered()
    assert not why.latest_change.isVisible()


def test_with_features_each_row_has_a_place_and_an_overlap_that_give_its_change(start):
    app = start("mountain-car")
    app.go_to(30)
    app.session.interaction.click((-0.5, 0.0), 1)
    app.answered()
    why = app.panel("Why")
    rows = rows_of(why.table)
    assert rows
    for (place, *_), numbers in zip(rows[::2], rows[1::2], strict=True):
        assert re.fullmatch(r"Step \d+: \(−0\.\d+, −?0\.\d+\), coast", place)
        alpha, error, overlap, change = (float(parse_numeral(text)) for text in numbers)
        assert alpha * error * overlap == pytest.approx(change, rel=0.02)
    assert app.click(why.origin.go).step == int(rows[0][0].split()[1].rstrip(":"))


def test_until_it_falls_and_until_the_picked_value_changes(app):
    run = api_at(0)
    run.advance(until="falls")
    assert shows(until(app, "falls"), run)
    assert app.window.messages.news.text() == f"Step {run.step}: it falls."
    app.click_at(0.5, 3.85)
    run.advance(until=("changes", (0, 3), "right"))
    assert shows(until(app, "Q((0, 3), right) changes"), run)
