"""Studies, from the form to the figure and back to a single run."""

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

import tdlab
from tdlab.experiments.study import MethodEntry, Study
from tdlab.ui.panels.study.figure_view import FigureView
from tdlab.ui.panels.study.form import StudyForm, study_from
from tdlab.ui.panels.study.line_styles import line_styles
from tests.support.driver import LEFT, count_colour, saving_to


def trigger(button, text):
    button.menu().aboutToShow.emit()
    next(each for each in button.menu().actions() if each.text().startswith(text)).trigger()


def test_from_the_set_up_to_a_figure_and_back_to_a_run(app, tmp_path):
    def fill_in(form):
        assert form.methods.item(1).text() != "SARSA"
        form.methods.findItems("SARSA", Qt.MatchFlag.MatchExactly)[0].setCheckState(
            Qt.CheckState.Checked
        )
        for (picker, values), name in zip(form.sweeps, ("alpha", "slip"), strict=True):
            picker.pick(name)
            values.setText("0.1, 0.2")
        form.runs.setText("x")
        form.accept()
        assert "runs must be" in form.error.text()
        form.runs.setText("4")
        form.accept()

    app.session.learners.set_parameter("epsilon", 0.2)
    app.answer(fill_in)
    app.window.commands["compare"].trigger()
    app.wait(lambda: app.session.studies.complete)
    sweep = {"alpha": [0.1, 0.2], "slip": [0.1, 0.2]}
    expected = tdlab.compare("cliff", ["q-learning", "sarsa"], sweep=sweep, runs=4, epsilon=0.2)
    assert (app.session.studies.results.scores == expected.scores).all()
    panel = app.window.docks.cards["Study"].content
    assert panel.isVisible()
    styles = line_styles(panel.figure.shown.lines)
    assert [len({each.hue for each in styles}), len({each.ink for each in styles})] == [2, 4]
    assert all(count_colour(panel.figure.plot, each.ink) > 30 for each in styles)
    trigger(panel.export, "Copy the caption")
    assert QGuiApplication.clipboard().text() == expected.caption

    def reword(dialog):
        dialog.findChild(QLineEdit, "title").setText("Mine")
        dialog.editor.setPlainText("a\nb\nc\nthe last")
        dialog.accept()

    app.answer(reword, saving_to(tmp_path / "f.svg"))
    trigger(panel.export, "Figure")
    assert all(
        words in (tmp_path / "f.svg").read_text("utf-8") for words in (">Mine<", ">the last<")
    )
    app.click(panel.view.buttons["Heat map"])
    QTest.mouseClick(panel.figure.plot.viewport(), LEFT, pos=app.spot_in(panel.figure.plot, 0, 3))
    app.wait(lambda: app.session.worker.settled and app.frame.episode == 500)
    config, tally = app.session.config, expected.aggregates[5]
    assert (config.algorithm, config.settings["alpha"], config.world.slip) == ("sarsa", 0.1, 0.2)
    assert app.frame.curve.means[:, 0].mean() == pytest.approx(tally.scores[config.run])
    assert app.window.docks.cards["World"].isVisible()


def test_cancelling_keeps_the_runs_so_far(app):
    studies = app.session.studies
    studies.start(Study("cliff", (MethodEntry("sarsa"),), runs=1_000_000))
    app.wait(lambda: studies.results and studies.results.share)
    app.click((panel := app.panel("Study")).cancel)
    assert not studies.busy and "Cancelled at" in panel.status.text()
    assert panel.figure.shown.lines[0].y[-1] > -100


def test_the_drawn_share_is_the_mean_of_the_single_runs(themed, qtbot, interpreted, monkeypatch):
    monkeypatch.setattr("tdlab.jit.kernels.Kernel.load", lambda *_: None)
    world, methods = "maximization-bias", ["q-learning", "double-q"]
    results = tdlab.compare(world, methods, measure="share of left in A", runs=5, episodes=12)
    qtbot.addWidget(view := FigureView())
    view.show_figure(results.figure())
    curves = [each for each in view.plot.getPlotItem().items if isinstance(each, pg.PlotCurveItem)]
    for method, curve in zip(methods, curves, strict=True):
        runs = [tdlab.Run(world, method, run=number) for number in range(5)]
        for run in runs:
            run.advance(episodes=12)
        left = np.mean([run.lengths - 1 for run in runs], axis=0)  # going left takes a second step
        assert curve.xData.tolist() == list(range(1, 13))
        assert curve.yData == pytest.approx(left)


@pytest.mark.parametrize("x", [10, 80], ids=["box", "name"])
def test_a_click_ticks_and_unticks_a_method(app, x):
    (form := StudyForm(app.window, study_from(app.session), "")).show()
    seen = []
    for row in 0, 0, 1, 2, 1:
        spot = QPoint(x, form.methods.visualItemRect(item := form.methods.item(row)).center().y())
        QTest.mouseClick(form.methods.viewport(), LEFT, pos=spot)
        seen.append(item.checkState() == Qt.CheckState.Checked)
    assert seen == [False, True, True, True, False]
    form.reject()


def test_another_world_comes_up_in_front_of_a_study(app):
    app.window.docks.raise_panel("Study")
    app.window.file_controller.open("maze")
    assert app.window.docks.cards["World"].is_content_visible
