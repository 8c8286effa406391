import threading

import pytest
from PySide6.QtWidgets import QApplication

from tdlab.ui import theme
from tdlab.ui.model.compiler import Compiler
from tests.support.driver import Driver

REQUEST = Compiler.request


@pytest.fixture(scope="session")
def themed(qapp):
    theme.install(qapp)


@pytest.fixture
def start(themed, qtbot, tmp_path, monkeypatch):
    """Opens windows that share one home. None may fail, or leave a thread behind."""
    drivers, threads = [], set(threading.enumerate())

    def open_window(source="cliff", compiling=False):
        """Most tests take a few steps, for which a compiler in the background is a waste."""
        monkeypatch.setattr(Compiler, "request", REQUEST if compiling else lambda *_: None)
        drivers.append(Driver(qtbot, source, tmp_path / "home"))
        return drivers[-1]

    yield open_window
    for driver in drivers:
        driver.window.shut_down(unsaved_work=False)
        driver.window.deleteLater()
        assert driver.faults == []
    theme.apply(QApplication.instance(), theme.Look())
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def app(start):
    return start()
