"""The loader's thread, while another session is compiling the same kernel."""

import threading
from unittest.mock import MagicMock

from tdlab.ui.worker.kernel_loader import KernelLoader


class KernelBeingCompiled:
    def __init__(self):
        self.compiled = None
        self.has_ended = False
        self.was_looked_at = threading.Event()
        self.was_loaded = threading.Event()

    @property
    def is_compiling(self):
        self.was_looked_at.set()
        return not self.has_ended

    def load(self, *_):
        self.was_loaded.set()


def waiting_loader():
    kernel, loader = KernelBeingCompiled(), KernelLoader(MagicMock(), MagicMock(), MagicMock())
    loader.request(kernel, ())
    assert kernel.was_looked_at.wait(30)
    return kernel, loader


def test_closing_does_not_wait_for_another_session():
    kernel, loader = waiting_loader()
    loader.close()
    assert not kernel.was_loaded.is_set()  # `load` would have waited for the compiler


def test_it_loads_the_kernel_if_the_other_session_gives_up():
    kernel, loader = waiting_loader()
    kernel.has_ended = True
    assert kernel.was_loaded.wait(30)
    loader.close()
