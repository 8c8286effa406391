import os

import pytest
from hypothesis import settings

# The same with and without a display, and no windows in the way of whoever runs the tests.
os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def interpreted(monkeypatch):
    """For short runs of many kinds, where compiling would take nearly all the time."""
    monkeypatch.setattr("tdlab.compiling.kernels.PATIENCE", float("inf"))
