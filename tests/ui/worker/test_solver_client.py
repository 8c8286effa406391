"""Solving for exact values in the background."""

from tdlab.ui.session.document import built_in_document


def test_solving_can_be_cancelled_and_taken_up_again(app):
    exact, key = app.session.solver, app.window.messages.solving
    app.session.runs.open(built_in_document("open", {"size": (300, 300)}))
    app.wait(lambda: app.session.worker.settled and exact._busy)
    exact.cancel()
    assert app.solved().solution is None and key.text() == "Solve for exact values"
    app.click(key)
    assert app.solved().solution.start_value == -598
    assert key.isHidden()
