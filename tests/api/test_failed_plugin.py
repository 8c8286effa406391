"""A saved run opens although its plug-in, written for version 0.2.0, no longer loads."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

import tdlab
from tdlab.cli.main import _load_plugins
from tdlab.core import plugins
from tdlab.ui.worker.commands import SetExtras
from tests.io.test_runs_from_elsewhere import RELEASED, events_of, summary
from tests.support.runs import bits
from tests.ui.conftest import app, start, themed  # noqa: F401

pytestmark = pytest.mark.usefixtures("interpreted")
UPGRADED = Path(__file__).parents[1] / "samples/plugins/dyna_q.py"
SAMPLE = RELEASED / "dyna-q.tdlab"
# Version 0.2.0 saved the sample, and gave these results for it.
OPENED = [130, 15, "7a60c0fcb64d81db"]
EVENTS = [[0, 150], [100, 130]], [[100, "parameter"]]
AT_STEP_250 = [250, 23, "db71ea78854c16c7"]
AT_STEP_70 = [70, 11, "23aca5e9c7e81402"]


@pytest.fixture
def failed_plugin(tmp_path):
    path = shutil.copy(RELEASED / "dyna_q.py.txt", tmp_path / "dyna_q.py")
    with pytest.raises(tdlab.InputError, match=r"upgrade step in the changelog for 0\.3\.0"):
        tdlab.load_plugin(path)
    return path


def open_with_stand_in(path=SAMPLE):
    with pytest.warns(UserWarning, match=r"(?s)did not load: dyna_q.py, line 7.*upgrade step"):
        return tdlab.load(path)


def test_it_opens_with_its_values_curves_marks_and_futures(failed_plugin):
    for run in open_with_stand_in(), open_with_stand_in():
        assert (summary(run), events_of(run)) == (OPENED, EVENTS)
        assert np.array_equal(run.values, np.load(SAMPLE)["0/values"], equal_nan=True)
        assert run.parameters["planning"] == 3


def test_a_step_is_refused_with_the_reason_and_changes_nothing(failed_plugin):
    run = open_with_stand_in()
    before = bits(run)
    with pytest.raises(tdlab.InputError, match=r"(?s)^This run cannot take.*upgrade step"):
        run.advance(steps=5)
    with pytest.raises(tdlab.InputError, match="upgrade step"):
        run.seek(70)
    assert (bits(run), events_of(run)) == (before, EVENTS)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("is_same_file", [False, True])
def test_once_upgraded_it_opens_whole_and_goes_on_to_the_same_bits(failed_plugin, is_same_file):
    open_with_stand_in()
    tdlab.load_plugin(shutil.copy(UPGRADED, failed_plugin) if is_same_file else UPGRADED)
    assert not plugins.FAILED
    run = tdlab.load(SAMPLE)
    assert (summary(run), events_of(run)) == (OPENED, EVENTS)
    run.advance(steps=120)
    assert summary(run) == AT_STEP_250
    run.seek(70)
    assert summary(run) == AT_STEP_70


def test_a_copy_saved_under_the_stand_in_keeps_its_values_and_needs_the_plugin(
    failed_plugin, tmp_path
):
    open_with_stand_in().save(copy := tmp_path / "copy.tdlab")
    assert summary(open_with_stand_in(copy)) == OPENED
    tdlab.load_plugin(UPGRADED)
    assert summary(tdlab.load(copy)) == OPENED


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_failed_reload_leaves_the_working_version_in_use(tmp_path):
    tdlab.load_plugin(path := shutil.copy(UPGRADED, tmp_path / "dyna_q.py"))
    path.write_text("def (")
    with pytest.raises(tdlab.InputError):
        tdlab.load_plugin(path)
    run = tdlab.load(SAMPLE)
    run.advance(steps=120)
    assert summary(run) == AT_STEP_250


def test_a_plugin_that_was_not_asked_for_is_not_run(tmp_path):
    (tmp_path / "dyna_q.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(plugins.NeedsCode, match="still opens with its values and curves"):
        tdlab.load(shutil.copy(SAMPLE, tmp_path))
    assert not (tmp_path / "ran").exists()


def test_other_files_that_need_it_give_the_reason(failed_plugin):
    with pytest.raises(plugins.PluginFailed, match="upgrade step"):
        plugins.require("dyna_q.py")


def test_the_command_line_goes_on_only_for_a_saved_run(failed_plugin):
    assert _load_plugins(["--plugin", str(failed_plugin), str(SAMPLE)]) == [str(SAMPLE)]
    with pytest.raises(tdlab.InputError, match="upgrade step"):
        _load_plugins(["--plugin", str(failed_plugin), "maze"])


def test_the_window_opens_it_after_the_plugin_fails(app, tmp_path):  # noqa: F811
    shutil.copy(RELEASED / "dyna_q.py.txt", tmp_path / "dyna_q.py")
    app.answer("Run it", lambda dialog: dialog.accept(), lambda dialog: dialog.accept())
    app.window.file_controller.open(Path(shutil.copy(SAMPLE, tmp_path)))
    frame = app.answered()
    assert (frame.step, frame.config.algorithm) == (130, "dyna-q")
    assert np.array_equal(frame.values, np.load(SAMPLE)["0/values"], equal_nan=True)
    app.wait(lambda: QApplication.activeModalWidget() is None)  # the last message does not block
    app.keys(".")
    assert app.settle().step == 130
    assert "upgrade step" in app.session.worker.notice
    app.session.worker.send(SetExtras(frozenset()))  # as a panel does when it is hidden
    app.answered()
    assert "upgrade step" in app.session.worker.notice
