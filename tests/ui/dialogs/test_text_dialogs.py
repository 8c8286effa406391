"""Typing episodes, starting values and a policy."""

import pytest
from PySide6.QtWidgets import QLineEdit

from tests.algorithms.test_scripted_episode import ACTION_VALUES, STATE_VALUES
from tests.cli.test_commands import SLIDE
from tests.support.driver import CONTROL
from tests.support.panels import command, play_through, set_up, typing


def test_the_scripted_episode_can_be_entered_in_the_window(app):
    def refused(dialog):
        dialog.editor.setPlainText("0 0 1 1 1 -2 0 0 0 2 1 3 1 0 x")
        dialog.accept()
        assert "line 1" in dialog.error.text()
        typing("0 0 1, 1 1 -2, 0 0 0, 2 1 3, 1 0 -1")(dialog)

    app.answer(
        lambda dialog: dialog.findChild(QLineEdit, "actions").setText("0 1") or refused(dialog)
    )
    app.keys("e", CONTROL)
    command(app, "starting", "0: 0.5 -1\n1: 2 1\n2: -0.5 1.5")
    command(app, "policy", "0: 0.75 0.25\n1: 0.25 0.75\n2: 0.5 0.5")
    # The target policy comes first, since it decides which behaviour policies are offered.
    usual = {"target": "same", "learn": "v", "policy": "fixed", "form": "book", "sigma": 0.5}
    usual |= {"alpha": 0.5, "gamma": 0.9, "lambda_": 0.8, "n": 3, "visits": "every"}
    usual |= {"trace": "accumulating", "decay": "gamma-lambda", "offline": "sequential"}
    for algorithm, options, expected in ACTION_VALUES + STATE_VALUES:
        app.choose("algorithm", algorithm)
        if (algorithm, options, expected) == STATE_VALUES[0]:
            command(app, "starting", "V(0) = 0.5, V(1) = 2, V(2) = -0.5")
        app.keys("r", CONTROL)
        set_up(app, **usual | options)
        values = play_through(app).values
        found = values[:3, 0] if values.shape[1] == 1 else values[(0, 1, 2), (0, 1, 1)]
        assert found == pytest.approx(expected, abs=1e-6), (algorithm, options)


def test_the_slides_episodes_pasted(app):
    frame = command(app, "episodes", SLIDE)
    assert frame.config.settings["alpha"] == "1/N"
    for algorithm, answer in (
        ("mc-control", 0.45),
        ("batch-expected-sarsa", 0.8),
        ("expected-sarsa", 0.48125),
    ):
        app.choose("algorithm", algorithm)
        assert play_through(app).values[0, 1] == pytest.approx(answer)
        assert app.view.canvas.annotations.values["s", "a2"] == f"{answer:.3g}"
