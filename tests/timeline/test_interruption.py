"""Ctrl+C can come at any moment, and must leave the run at a whole step."""

import sys

import numpy as np
import pytest

import tdlab
from tests.support.runs import bits

pytestmark = pytest.mark.usefixtures("interpreted")


def call_until(work, last_call):
    """Raises KeyboardInterrupt as Python does, on entering a function. Returns the calls made."""
    calls = 0

    def on_call(frame, event, argument):
        nonlocal calls
        calls += 1
        # Generators may be entered to be closed, where Python ignores every exception.
        if calls >= last_call and not frame.f_code.co_flags & 0x20:
            raise KeyboardInterrupt

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        work()
    except KeyboardInterrupt:  # contextlib.suppress would itself be interrupted on its way out
        pass
    finally:
        sys.settrace(previous)
    return calls


def prepared(world, algorithm):
    run = tdlab.Run(world, algorithm, seed=2)
    run.advance(steps=6)
    run.change(**({"moves": 8} if world == "cliff" else {"gamma": 0.9}))
    run.advance(steps=6)
    run.seek(3)
    return run


@pytest.mark.parametrize(
    ("world", "algorithm"),
    [("cliff", "sarsa-lambda"), ("frozen-lake", "mc-control"), ("gym:Blackjack-v1", "sarsa")],
)
@pytest.mark.parametrize("deed", ["advance", "seek"])
def test_an_interrupted_run_stands_at_a_step_of_the_undisturbed_one(world, algorithm, deed):
    def work():
        run.advance(steps=20) if deed == "advance" else run.seek(23)

    undisturbed, run = prepared(world, algorithm), prepared(world, algorithm)
    calls = call_until(work, np.inf)
    for last_call in np.random.default_rng(0).integers(1, calls, 25):
        run = prepared(world, algorithm)
        call_until(work, last_call)
        call_until(lambda: run.step, 40)  # a second Ctrl+C, while the first is being mended  # noqa: B023
        assert 3 <= run.step <= 23
        for step in run.step, 30, 2:
            for each in run, undisturbed:
                each.seek(step)
            assert bits(run) == bits(undisturbed)


def test_an_interrupted_drive_leaves_a_run_that_replays(tmp_path):
    calls = call_until(lambda: prepared("cliff", "sarsa").drive("up", "right"), np.inf)
    preparing = call_until(lambda: prepared("cliff", "sarsa"), np.inf)
    for last_call in np.random.default_rng(0).integers(1, calls - preparing, 25):
        run = prepared("cliff", "sarsa")
        call_until(lambda: run.drive("up", "right"), last_call)  # noqa: B023
        step, before = run.step, bits(run)
        run.seek(0)
        run.seek(step)
        assert bits(run) == before
