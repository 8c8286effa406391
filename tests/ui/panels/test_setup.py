"""The Set-up panel: methods, parameters and side-by-side learners."""

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tdlab.core.registry import ALGORITHMS, FAMILIES, WORLDS
from tests.support.driver import CONTROL, LEFT
from tests.support.panels import api_at, set_up, shows


def rows_of(picker):
    return [picker.popup.list.item(row).text().strip() for row in range(picker.popup.list.count())]


def test_every_world_and_method_is_found_by_its_name_and_its_title(app):
    panel = app.panel("Set-up")
    for picker, entries in (panel.world, WORLDS), (panel.algorithm, ALGORITHMS):
        picker.showPopup()
        for name, entry in entries.items():
            for typed in name, entry.title.upper():
                picker.popup.search.setText(typed)
                found = picker.popup.list.currentItem().text().strip()
                assert found == entry.title
        picker.hidePopup()


def test_a_search_narrows_the_list_and_keys_and_clicks_choose(app):
    picker = app.panel("Set-up").world
    search, listed = picker.popup.search, picker.popup.list
    picker.showPopup()
    assert rows_of(picker)[:2] == ["Gridworlds", "Cliff walking"]
    QTest.keyClicks(search, "dealer hit")
    assert rows_of(picker)[:2] == ["Games", "Blackjack"]
    QTest.keyClicks(search, "zz")
    QTest.keyClick(search, Qt.Key.Key_Return)
    assert rows_of(picker) == [] and picker.popup.isVisible()
    QTest.keyClick(search, Qt.Key.Key_Escape)
    assert app.settle().config.world.title == "Cliff walking" and not picker.popup.isVisible()
    picker.showPopup()
    for key in Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Return:  # Up stops short of the heading.
        QTest.keyClick(search, key)
    assert app.session.document.built_in == "windy"
    picker.showPopup()
    QTest.mouseClick(listed.viewport(), LEFT, pos=listed.visualItemRect(listed.item(3)).center())
    assert app.session.document.built_in == "maze"


def test_methods_are_grouped_and_one_that_does_not_suit_says_why(start):
    app = start("mountain-car")
    panel = app.panel("Set-up")
    panel.algorithm.showPopup()
    texts = rows_of(panel.algorithm)
    assert len(texts) == len(ALGORITHMS) + len(FAMILIES)
    assert texts.index("MC prediction") == texts.index("Monte Carlo") + 1
    panel.algorithm.popup.search.setText("value iter")
    assert panel.algorithm.popup.summary.text().startswith("Not here:")
    panel.algorithm.hidePopup()
    assert app.choose("algorithm", "value-iteration").config.algorithm == "q-learning"
    assert "continuous" in panel.objection.text()
    assert panel.algorithm.currentText() == "Q-learning"


def test_the_panel_shows_the_decay_of_traces(app):
    app.choose("algorithm", "td-lambda")
    set_up(app, gamma=0.9, lambda_=0.8)
    assert "0.72 a step" in app.panel("Set-up").factor.text()
    set_up(app, decay="lambda")
    assert "0.8 a step" in app.panel("Set-up").factor.text()


def test_evaluating_the_learned_policy_and_painted_arrows(app):
    app.session.playback.seek(15_000)
    app.settle()
    app.choose("algorithm", "policy-evaluation")
    assert app.choose("policy", "learned").config.settings["policy"] == "fixed"
    assert app.solved().solution.start_value == -13
    app.take("Brush", "Arrow")
    app.drag((3, 0), (0, 0), (0, 11), (3, 11))
    assert app.solved().solution.start_value == -17
    app.session.playback.seek(37 * 20)
    assert app.settle().values[36, 0] == -17


def test_duplicate_change_one_thing_and_feed_it(app):
    app.go_to(100)
    app.keys("d", CONTROL)
    app.type_in(app.panel("Set-up").controls["alpha"].editor, "0.1")
    app.go_to(400)
    first, second = app.session.frames
    assert shows(first, api_at(400))
    assert not shows(second, api_at(400))
    learner_grid = app.view.learner_grid
    assert learner_grid.headers[1].text() == "2  Q-learning, α = 0.1"
    assert (
        learner_grid.learner_views[0].scene.layer.scale
        == learner_grid.learner_views[1].scene.layer.scale
    )
    app.choose("algorithm", "sarsa")
    app.panel("Set-up").learners.leader.pick(0)
    app.go_to(400)
    assert np.array_equal(*(frame.recent.states for frame in app.session.frames))
    assert app.click(learner_grid.headers[0]).config.algorithm == "q-learning"
    assert app.click(app.panel("Set-up").learners.remove).config.algorithm == "sarsa"


def test_a_control_that_a_method_adapts_keeps_its_button(app):
    panel = app.panel("Set-up")
    for algorithm in "reinforce", "sarsa":
        app.choose("algorithm", algorithm)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert app.click(panel.by_count).config.alpha_by_count


def test_the_goal_has_the_range_that_suits_the_world(start):
    app = start("gambler")
    assert app.panel("Set-up").controls["goal"].parameter.span == "2 to 128"
