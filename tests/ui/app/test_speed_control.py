"""The speed that starts slow and rises, and the setting for reduced motion."""

import numpy as np
import pytest

import tdlab
from tdlab.core.registry import WORLDS
from tdlab.io.resolve import built_in
from tdlab.ui.app import speed_control
from tdlab.ui.session.default_speed import default_speed
from tdlab.ui.worker.playback_clock import PlaybackClock


@pytest.mark.parametrize("name", WORLDS)
def test_the_default_speed_starts_slow_and_never_falls(name):
    world = built_in(name)
    speeds = np.array([default_speed(world, seconds) for seconds in np.arange(0, 10, 0.1)])
    assert speeds[:10].max() == 2 and (np.diff(speeds) >= 0).all()
    assert world.is_brief or speeds.sum() * 0.1 > 30_000


def test_it_rises_until_the_user_sets_one_and_starts_slow_in_each_run(app, monkeypatch):
    monkeypatch.setattr(speed_control, "default_speed", lambda world, seconds: 2 + 300 * seconds)
    control, automatic = app.window.toolbar.speed_control, app.window.commands["automatic speed"]
    assert control.speed == 2
    app.keys(" ")
    app.wait(lambda: control.speed >= 60 and app.frame.step > 5)
    app.keys(" ")
    app.choose("world", "maze")
    assert (control.speed, automatic.isChecked()) == (2, True)
    control.slider.setValue(speed_control.SPEEDS.index(30))
    app.choose("world", "cliff")
    app.keys(" ")
    app.wait(lambda: app.frame.step > 12)
    app.keys(" ")
    assert (control.speed, automatic.isChecked()) == (30, False)
    automatic.trigger()
    assert control.speed == 2


def test_frequent_changes_of_speed_do_not_stall_the_run():
    clock = PlaybackClock(tdlab.Run("cliff", "sarsa"))
    start = clock.last_tick
    assert clock.steps_due(2, start) == 1
    for tenths in range(1, 5):
        clock.change_speed(2, start + tenths / 10)
    assert clock.steps_due(2, start + 0.55) == 1


def test_motion_ends_at_high_speed_and_with_the_remembered_setting(start):
    app = start()
    motion = app.session.playback.motion
    assert motion.step_seconds(playing=True) > 0
    app.window.toolbar.speed.setValue(99)
    assert motion.step_seconds(playing=True) == 0 < app.session.playback.animation_seconds
    app.window.commands["reduce motion"].trigger()
    assert app.session.playback.animation_seconds == 0
    app.window.close()
    assert start().session.playback.animation_seconds == 0
