"""The Why panel: a value's history, and running until it changes."""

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
    assert "3 updates. It goes back to a final reward of −1" in why.origin.chain.text()
    assert count_colour(app.view.canvas, theme.CHAIN) > 100
    app.click(why.origin.links[0])
    app.answered()
    assert why.name.text() == "Q((2, 10), right)"
    assert app.click(why.origin.go).step == run.chain((2, 9), "right").links[1].cause.step
    assert app.type_in(why.value, "-50").values[34, 1] == -50


def test_until_it_falls_and_until_the_picked_value_changes(app):
    run = api_at(0)
    run.advance(until="falls")
    assert shows(until(app, "falls"), run)
    assert app.window.messages.news.text() == f"Step {run.step}: it falls."
    app.click_at(0.5, 3.85)
    run.advance(until=("changes", (0, 3), "right"))
    assert shows(until(app, "Q((0, 3), right) changes"), run)
