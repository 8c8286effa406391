"""Every method on every value function, and both gradients."""

import numpy as np
import pytest

import tdlab
from tdlab.algorithms.support.agent import Agent, Transition
from tdlab.core.registry import ALGORITHMS
from tdlab.engine.value_functions import weights_of
from tdlab.tape.tape import Tape
from tdlab.values.features.basis import HEADER
from tdlab.values.features.coordinates import new_state_coordinates
from tdlab.values.linear import new_linear
from tests.support.methods import suitable_run
from tests.support.reading import check_lines

VALUE_FUNCTIONS = {
    "bins": {"values": "table", "bins": 3},
    "rbf": {"values": "rbf", "centres": 4},
    "tiles": {"values": "tiles", "tilings": 3, "tiles": 3},
    "network": {"values": "network", "units": 5, "centres": 3},
    "raw": {"values": "network", "units": 5, "inputs": "raw"},
}
WITH_FEATURES = [  # DQN has a network of its own, and tests of its own
    name for name, entry in ALGORITHMS.items() if not entry.load().needs_table and name != "dqn"
]

pytestmark = pytest.mark.usefixtures("interpreted")


class TwoFeatures:
    """Φ(s) = (1, 0.5) and Φ(s′) = (0.5, 1)."""

    def encoding_length(self):
        return HEADER + 2

    def new_weights(self):
        return np.array([[1.0, 2.0], [3.0, -1.0]])

    def encode(self, encoding):
        encoding[HEADER : HEADER + 2] = 1 - encoding[0] / 2, 0.5 + encoding[0] / 2

    def project(self, encoding, matrix, results):
        results[:] = matrix @ encoding[HEADER : HEADER + 2]

    def add_scaled_features(self, encoding, action, amount, matrix):
        matrix[action] += amount * encoding[HEADER : HEADER + 2]

    def inner_product(self, encoding, other):
        return encoding[HEADER:] @ other[HEADER:]


class Says:
    def __init__(self, action):
        self.scripted_action = lambda: action


@pytest.mark.parametrize(
    ("gradient", "next_action", "weights"),
    [
        ("full", 1, [(0.945, 1.9725), (3.02475, -0.9505)]),
        ("full", 0, [(1.06875, 1.95), (3, -1)]),
        ("semi", 1, [(0.945, 1.9725), (3, -1)]),
        ("semi", 0, [(1.125, 2.0625), (3, -1)]),
    ],
)
def test_exercise_5(gradient, next_action, weights):
    loop = tdlab.Run(
        "mountain-car", "sarsa", actions=2, gamma=0.9, alpha=0.1, gradient=gradient
    ).learner.loop
    value_function = new_linear(TwoFeatures(), new_state_coordinates((2,)), np.array([2]), 2)
    step = Transition(
        value_function.observe([0]), 0, 1.0, value_function.observe([1]), False, False
    )
    loop.rule.learn(
        Agent(value_function, loop.policy, loop.step_sizes, Says(next_action), Tape(), 0), step
    )
    assert value_function.weights == pytest.approx(np.array(weights))


@pytest.mark.parametrize(("gradient", "counts"), [("semi", (400, 400)), ("full", (400, 800))])
def test_the_weights_that_a_rule_updates_are_counted(gradient, counts):
    run = tdlab.Run("mountain-car", "sarsa", centres=20, gradient=gradient)
    run.drive("left", "left", "right")
    found = [run.explain(step).gradient for step in (1, 2)]
    assert [(each.updated, each.weights) for each in found] == [(count, 1200) for count in counts]
    dropped = [span for row in found[1].rows for span in row.right if span.part == "dropped"]
    assert bool(dropped) == (gradient == "semi")


@pytest.mark.parametrize("value_function", VALUE_FUNCTIONS)
@pytest.mark.parametrize("gradient", ["semi", "full"])
@pytest.mark.parametrize(("algorithm", "given"), [("sarsa", {}), ("n-step-sarsa", {"n": 3})])
def test_an_update_follows_the_finite_difference_of_its_loss(
    value_function, gradient, algorithm, given
):
    given = {
        **given,
        **VALUE_FUNCTIONS[value_function],
        "gamma": 0.9,
        "alpha": 0.01,
        "epsilon": 0.7,
        "gradient": gradient,
    }
    run = tdlab.Run("mountain-car", algorithm, force=0.02, **given)
    run.advance(steps=12)
    explanation, after = run.explain(), weights_of(run.learner.loop.value_function).weights.copy()
    update, before = explanation.update, run.timeline.learner_at(11, 0)
    weights, [read] = weights_of(before.loop.value_function).weights, update.bootstraps()
    rewards, n = sum(0.9**k * -1 for k in range(given.get("n", 1))), given.get("n", 1)

    def loss():
        ahead = (
            before.values_at(read.source[0])[read.source[1]] if gradient == "full" else read.amount
        )
        return 0.5 * (rewards + 0.9**n * ahead - before.values_at(update.state)[update.action]) ** 2

    assert loss() == pytest.approx(explanation.gradient.loss)
    slopes, kept = np.zeros_like(weights), weights.copy()
    for index in np.ndindex(weights.shape):
        for sign in 1, -1:
            weights[index] = kept[index] + sign * 1e-6
            slopes[index] += sign * loss() / 2e-6
        weights[index] = kept[index]
    assert (after - kept) / 0.01 == pytest.approx(-slopes, abs=1e-6)
    assert np.count_nonzero(after != kept) <= explanation.gradient.updated


@pytest.mark.parametrize("algorithm", WITH_FEATURES)
@pytest.mark.parametrize("one_hot", [{"bins": 4}, {"values": "rbf", "centres": 4, "width": 0.05}])
def test_one_hot_features_are_a_table(algorithm, one_hot):
    # Under some seeds, rounding breaks a tie in one of the two, and only one Q(λ) cuts its traces.
    given = {"alpha": 0.3, "step_reward": -1, "initial": 0.5, "seed": 1}
    given |= {} if ALGORITHMS[algorithm].load().is_prediction else {"policy": "softmax"}
    given |= {"beta": 0.2} if algorithm in ("actor-critic", "tdc") else {}
    given |= {"visits": "every"} if algorithm == "mc-prediction" else {}
    given |= {"sampling": "ordinary"} if algorithm == "off-policy-mc" else {}
    table, linear = (
        suitable_run("frozen-lake", algorithm, **given, **more) for more in ({}, one_hot)
    )
    for run in table, linear:
        run.advance(steps=150)
    assert linear.config.approximate
    assert linear.values == pytest.approx(table.values, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("algorithm", WITH_FEATURES)
@pytest.mark.parametrize("value_function", ["bins", "rbf", "tiles", "network"])
@pytest.mark.parametrize("world", ["mountain-car", "maze", "track"])
def test_every_method_works_with_every_value_function(world, value_function, algorithm):
    method = ALGORITHMS[algorithm].load()
    if (method.needs_finite_world or method.exploring_starts) and world == "mountain-car":
        with pytest.raises(tdlab.InputError, match="these states are continuous"):
            suitable_run(world, algorithm)
        return
    if method.needs_linear and value_function == "network":
        with pytest.raises(tdlab.InputError, match="not linear"):
            suitable_run(world, algorithm, **VALUE_FUNCTIONS[value_function])
        return
    run = suitable_run(
        world, algorithm, max_steps=9, initial=0.5, **VALUE_FUNCTIONS[value_function]
    )
    run.advance(steps=18)
    for explanation in run.explain(17).updates + run.explain(18).updates:
        check_lines(explanation.formula)
        update, found = explanation.update, run.anatomy(explanation)
        before = run.timeline.learner_mid_step(explanation.number, 0, explanation.update_number - 1)
        assert update.old == pytest.approx(before.values_at(update.state)[update.action], abs=1e-9)
        if method.stores_episodes:  # all targets precede the updates
            before = run.timeline.learner_mid_step(explanation.number, 0, 0)
        for term in update.bootstraps():
            assert term.amount == pytest.approx(
                before.values_at(term.source[0])[term.source[1]], abs=1e-9
            )
        assert sum(w * x for _, w, x in found.terms) + found.rest == pytest.approx(
            update.old, abs=1e-9
        )
        # A network has no gradient in a state where none of its hidden units is active.
        has_gradient = found.forward_pass is None or found.forward_pass.hidden.any()
        assert found.value_changes.any() or abs(update.push) < 1e-12 or not has_gradient


@pytest.mark.parametrize("value_function", VALUE_FUNCTIONS)
@pytest.mark.parametrize("algorithm", ["sarsa-lambda", "double-q"])
def test_the_surface_is_the_values_at_its_points(value_function, algorithm):
    run = tdlab.Run("mountain-car", algorithm, force=0.01, **VALUE_FUNCTIONS[value_function])
    run.advance(steps=80)
    values, (positions, velocities) = (
        run.values,
        (np.linspace(*ends, 41) for ends in run.config.world.box),
    )
    for i, j in np.ndindex(41, 41):
        found = run.learner.values_at((positions[i], velocities[j]))[:3]
        assert np.abs(values[i, j] - found).max() < 1e-9


@pytest.mark.parametrize("value_function", VALUE_FUNCTIONS)
def test_the_last_target_is_the_reward_whatever_the_weights(value_function):
    run = tdlab.Run("mountain-car", "sarsa", initial=500, **VALUE_FUNCTIONS[value_function])
    run.drop((0.49, 0.07))
    run.drive("right")
    assert run.explain().update.target == -1


def test_double_q_keeps_two_networks_apart():
    run = tdlab.Run("mountain-car", "double-q", **VALUE_FUNCTIONS["network"])
    run.advance(steps=30)
    before = run.learner.component_values()
    run.advance(steps=1)
    moved = [
        not np.array_equal(a, b)
        for a, b in zip(before, run.learner.component_values(), strict=True)
    ]
    assert moved == [run.explain().update.action // 3 == table for table in (1, 2)]


def test_generalisation_spills_through_a_wall_and_runs_ahead_on_the_track():
    maze = tdlab.Run("maze", "q-learning", values="rbf", centres=3, step_reward=-1)
    maze.drop((2, 1))
    maze.drive("right")
    assert maze.explain().record.next_state == maze.explain().record.state
    assert maze.value((2, 3), "right") < 0
    track = tdlab.Run("track", "sarsa", states=20, values="rbf")
    track.advance(episodes=1)
    assert track.value("s3", "a1") > 0


@pytest.mark.parametrize(
    ("given", "alpha"),
    [
        ({}, 0.5),
        ({"values": "tiles", "tilings": 16}, 0.5 / 16),
        ({"centres": 20, "width": 1, "normalise": False}, 0.05),
    ],
)
def test_the_default_step_size_follows_the_features(given, alpha):
    """About a sixth of 1 / φ·φ for bumps, and φ·φ is near π if they are one spacing wide."""
    assert tdlab.Run("mountain-car", "sarsa", **given).parameters["alpha"] == alpha


@pytest.mark.parametrize(
    ("world", "given", "words"),
    [
        ("mountain-car", {"centres": 10**6}, "from 2 to 100"),
        ("mountain-car", {"values": "network", "units": 10**9}, "from 1 to 256"),
        ("mountain-car", {"values": "table", "bins": 0}, "from 1 to 500"),
        ("open", {"size": 1000, "values": "tiles"}, "at most 256 cells a side"),
        ("blackjack", {"values": "rbf"}, "Features need a chain"),
    ],
)
def test_sizes_past_the_limit_are_refused(world, given, words):
    with pytest.raises(tdlab.InputError, match=words):
        tdlab.Run(world, "sarsa", **given)
