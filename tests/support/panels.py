"""Steps that the tests of several panels take."""

import numpy as np

import tdlab


def api_at(step, algorithm="q-learning", world="cliff"):
    run = tdlab.Run(world, algorithm)
    run.seek(step)
    return run


def shows(frame, run):
    return frame.step == run.step and np.array_equal(frame.values, run.values, equal_nan=True)


def until(app, words):
    menu = app.window.toolbar.until.menu()
    menu.aboutToShow.emit()
    [item] = [each for each in menu.actions() if words in each.text()]
    assert item.isEnabled()
    item.trigger()
    app.wait(lambda: not app.session.playback.playing)
    return app.settle()


def step_by(app, unit):
    menu = app.window.toolbar.unit.menu()
    menu.aboutToShow.emit()
    [item] = [each for each in menu.actions() if each.text() == f"Step by {unit}"]
    item.trigger()


def typing(text):
    def reply(dialog):
        dialog.editor.setPlainText(text)
        dialog.accept()
        assert not dialog.isVisible(), dialog.error.text()

    return reply


def command(app, name, text):
    app.answer(typing(text))
    app.window.commands[name].trigger()
    return app.settle()


def set_up(app, **values):
    """Through the panel's own controls; those that do not apply are passed over."""
    panel = app.panel("Set-up")
    panel.more.heading.setChecked(True)
    for name, value in values.items():
        control = panel.controls[name.rstrip("_")]
        if control.isVisible() and hasattr(control.editor, "pick"):
            app.choose(name, value)
        elif control.isVisible():
            app.type_in(control.editor, str(value))


def play_through(app):
    app.window.toolbar.speed.setValue(99)
    app.keys(" ")
    app.wait(lambda: not app.session.playback.playing)
    return app.settle()
