import pytest

import tdlab
from tdlab.config.value_ref import ValueRef
from tdlab.core.registry import ALGORITHMS
from tdlab.debugger.history import histories
from tdlab.debugger.scan import Moment
from tdlab.engine.value_functions import weights_of
from tdlab.timeline import playhead
from tdlab.values.value_function import new_query_buffer
from tdlab.worlds.finite.grid_editing import resized
from tests.support.methods import suitable_run
from tests.support.runs import compiled_run


@pytest.fixture(autouse=True)
def many_intervals(interpreted, monkeypatch):
    monkeypatch.setattr(playhead, "CHECKPOINT_EVERY", 0.001)


@pytest.mark.parametrize("algorithm", [name for name in ALGORITHMS if name != "dqn"])
def test_the_listed_updates_sum_to_the_change(algorithm):
    world, state = ("tic-tac-toe", 0) if algorithm == "afterstate-td" else ("frozen-lake", 0)
    run = suitable_run(world, algorithm, initial=0.25, gamma=0.9)
    run.seek(1)
    spot, seen = (state, run.explain().record.action) if run.config.learns_q else (state,), {}
    run.seek(0)
    for step in range(1, 301):
        before = run.value(*spot)
        run.seek(step)
        if run.value(*spot) != before:
            seen[step] = run.value(*spot)
    history = run.history(*spot)
    assert seen.items() <= {cause.step: cause.new for cause in history}.items() != set()
    assert history.start == 0.25
    assert sum(cause.change for cause in history) == pytest.approx(
        run.value(*spot) - 0.25, abs=1e-9
    )
    if algorithm != "true-online-td":  # which also corrects for drift
        by_the_rule = sum(cause.alpha * cause.error * cause.share for cause in history)
        assert by_the_rule == pytest.approx(run.value(*spot) - 0.25, abs=1e-9)


def test_a_long_history_keeps_its_newest_and_all_of_its_curve():
    run = compiled_run("cliff", "sarsa-lambda")
    run.advance(steps=300_000)
    whole, value = run.history((3, 0), "up"), run.value((3, 0), "up")
    assert sum(whole.entries["new"] - whole.entries["old"]) == pytest.approx(value, abs=1e-9)
    *_, short = histories(
        run.timeline, 0, ValueRef((3, 0), "up"), Moment(run.step), value, max_listed=50
    )
    assert (short[:], short.total) == (whole[-50:], len(whole))
    assert short.curve[0][0] < 3000


def test_a_value_is_followed_through_a_resize():
    run = tdlab.Run("cliff", "q-learning")
    run.advance(steps=200)
    earlier = run.history((2, 0), "up")[:]
    run.adopt(run.config.with_world(resized(run.config.world, (5, 9))))
    run.advance(steps=100)
    assert run.history((2, 0), "up")[: len(earlier)] == earlier != []


def test_with_features_the_largest_moves_are_listed():
    run, point, moves = (
        tdlab.Run("mountain-car", "sarsa", values="tiles"),
        ((-0.5, 0.0), "left"),
        [],
    )
    for step in range(1, 200):
        before = run.value(*point)
        run.seek(step)
        moves.append((-abs(run.value(*point) - before), step))
    largest = run.history(*point).largest[:5]
    assert [abs(each.change) for each in largest] == pytest.approx(
        [-m for m, _ in sorted(moves)[:5]]
    )
    with pytest.raises(tdlab.InputError, match="With features"):
        run.chain(*point)


def test_with_features_a_change_names_its_state_and_its_share_is_the_inner_product():
    run = tdlab.Run("mountain-car", "sarsa", values="rbf")
    run.advance(steps=25)
    history = run.history((-0.5, 0.0), "coast")
    linear = weights_of(run.learner.loop.value_function)

    def features(state, column):
        buffer = new_query_buffer(linear, 2, linear.column_count())
        buffer.state[:] = state
        return linear.gradient_at(buffer, column).ravel().copy()

    assert history.total_change == pytest.approx(history.value)
    assert history.largest
    for cause in history.largest:
        update = run.timeline.recorded(cause.step, 0).record.updates[cause.update]
        assert cause.source == f"Q({run.config.world.name_state(update.state)}, coast)"
        overlap = features(update.state, update.action) @ features((-0.5, 0.0), 1)
        assert cause.share == pytest.approx(overlap)
