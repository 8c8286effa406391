import threading

import pytest

from tdlab.ui import theme
from tests.support.driver import Driver


@pytest.fixture(scope="session")
def themed(qapp):
    theme.apply(qapp)


@pytest.fixture
def start(themed, qtbot, tmp_path):
    """Opens windows that share one home. None may fail, or leave a thread behind."""
    drivers, threads = [], set(threading.enumerate())

    def open_window(source="cliff"):
        drivers.append(Driver(qtbot, source, tmp_path / "home"))
        return drivers[-1]

    yield open_window
    for driver in drivers:
        driver.window.shut_down(unsaved_work=False)
        driver.window.deleteLater()
        assert driver.faults == []
    assert set(threading.enumerate()) <= threads


@pytest.fixture
def app(start):
    return start()
