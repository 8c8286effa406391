"""REINFORCE and actor-critic: worked examples, identities, and the book's experiments."""

import itertools
import math

import numpy as np
import pytest

import tdlab
from tdlab.io.worlds.world_reader import parse_world
from tdlab.solvers.bellman import Bellman
from tests.support.reading import check_lines
from tests.support.runs import bits, compiled_run
from tests.support.scripted import scripted_run

TWO_ACTIONS = [(0, 0, 1.0), (0, 1, 2.0)]  # in one state: a earns 1, then b earns 2 and ends
THREE_STATES = [(0, 0, 1.0), (1, 1, -2.0), (0, 1, 0.5), (2, 0, 3.0), (1, 0, -1.0)]


def softmax(preferences):
    weights = np.exp(preferences - np.nanmax(preferences))
    return np.nan_to_num(weights) / np.nansum(weights)


def updates_of(run, steps):
    run.advance(steps=steps)
    return [update for step in range(1, steps + 1) for update in run.explain(step).record.updates]


def increments(updates, states=3, actions=2):
    """The sum of the actor's increments for each unit of α, with the step size of no account."""
    total = np.zeros((states, actions))
    for update in updates:
        if update.factors:
            total[update.state[0], update.action % actions] += update.delta
    return total


@pytest.mark.usefixtures("interpreted")
class TestWorkedExamples:
    def test_reinforce(self):
        run = scripted_run("reinforce", [TWO_ACTIONS], [[0, 0]], alpha=0.5, gamma=0.9)
        first_action = [each.new for each in updates_of(run, 2)[::2]]
        assert first_action == pytest.approx([0.7, -0.0219654997027], abs=1e-12)

    @pytest.mark.parametrize(
        ("decay", "values", "preferences"),
        [(0, [0.5, 1.25], [0.25, -0.170160048561]), (0.8, [0.5, 1.79], [0.25, 0.0998399514387])],
    )
    def test_actor_critic(self, decay, values, preferences):
        given = {"alpha": 0.5, "beta": 0.5, "gamma": 0.9, "lambda_": decay}
        updates = updates_of(scripted_run("actor-critic", [TWO_ACTIONS], [[0, 0]], **given), 2)
        critic, first_action = updates[::3], updates[1::3]
        assert [each.delta for each in critic] == pytest.approx([1.0, 1.5])
        assert [each.new for each in critic] == pytest.approx(values)
        assert [each.new for each in first_action] == pytest.approx(preferences, abs=1e-12)

    @pytest.mark.parametrize("decay", [0, 0.8])
    def test_one_delta_moves_the_critic_and_every_preference(self, decay):
        run = tdlab.Run("cliff", "actor-critic", lambda_=decay)
        run.advance(steps=7)
        critic, *actor = run.explain().updates
        assert "β δ" in str(critic.formula.rows[-2])
        assert len(actor) == 4
        for each in actor:
            assert critic.update.delta in each.update.factors
            assert ("rises" in each.remarks[-1]) == (each.update.new > each.update.old)
            check_lines(each.formula)

    def test_without_a_baseline_a_capped_return_does_not_bootstrap(self):
        run = tdlab.Run("open", "reinforce", baseline=False, max_steps=4, initial=5, alpha=0.01)
        run.advance(episodes=1)
        first = run.explain().at(0)
        assert first.update.factors[1] == -4
        assert "bootstraps" not in " ".join(first.remarks)


def naive_actor_critic(run, steps, features):
    """The book's box with traces, on the run's own transitions, with dense arrays."""
    alpha, beta, gamma, decay = (run.parameters[n] for n in ("alpha", "beta", "gamma", "lambda"))
    allowed = run.config.world.model.allowed()
    w, theta = np.zeros(features.shape[1]), np.zeros((features.shape[1], allowed.shape[1]))
    z, e, discount = 0 * w, 0 * theta, 1.0
    for step in range(1, steps + 1):
        run.seek(step)
        record = run.explain().record
        x, later = features[record.state[0]], features[record.next_state[0]]
        delta = record.reward + (record.ending != 1) * gamma * w @ later - w @ x
        gradient = -softmax(np.where(allowed[record.state[0]], x @ theta, np.nan))
        gradient[record.action] += 1
        z = gamma * decay * z + x
        e = gamma * decay * e + discount * np.outer(x, gradient)
        w, theta, discount = w + beta * delta * z, theta + alpha * delta * e, gamma * discount
        if record.ending:
            z, e, discount = 0 * w, 0 * theta, 1.0
    return features @ w, features @ theta


@pytest.mark.usefixtures("interpreted")
@pytest.mark.parametrize("decay", [0, 0.3, 1])
@pytest.mark.parametrize("uses_features", [False, True])
@pytest.mark.parametrize("world", ["frozen-lake", "maximization-bias"])
def test_actor_critic_is_the_books_box(world, uses_features, decay):
    states = tdlab.Run(world, "sarsa").config.world.state_count
    features = np.random.default_rng(1).random((states, 3)) if uses_features else np.eye(states)
    features[tdlab.Run(world, "sarsa").config.world.model.terminal] = 0
    given = {"features": features} if uses_features else {}
    given |= {"step_reward": -1, "max_steps": 15} if world == "frozen-lake" else {}
    run = tdlab.Run(world, "actor-critic", alpha=0.1, beta=0.05, gamma=0.9, lambda_=decay, **given)
    values, preferences = naive_actor_critic(run, 120, features)
    allowed = run.config.world.model.allowed()
    assert run.values[allowed] == pytest.approx(preferences[allowed], abs=1e-9)
    acting = np.flatnonzero(allowed.any(axis=1))
    assert [run.value(int(state)) for state in acting] == pytest.approx(values[acting], abs=1e-9)


@pytest.mark.usefixtures("interpreted")
class TestIdentities:
    @pytest.mark.parametrize("baseline", [None, [3.0, -1.5]])
    def test_the_expected_update_of_reinforce_is_the_gradient(self, baseline):
        world = parse_world(
            "tdlab world 1\nstates:\nA start\nB\nend terminal\ntransitions:\n"
            "A a -> B, reward 1\nA b -> B, reward -1\nB a -> end, reward 4\nB b -> end, reward 0.5",
            "test",
        )
        preferences, gamma = np.array([[0.3, -0.2], [-1.0, 0.4]]), 0.9

        def start_value(h):
            policy = np.array([softmax(h[0]), softmax(h[1]), [0, 0]])
            return Bellman(world.model).evaluate(policy, gamma).start_value

        expected = np.zeros((2, 2))
        for actions in itertools.product(range(2), repeat=2):
            frozen = {"baseline": True, "beta": 0} if baseline else {}
            run = tdlab.Run(world, "reinforce", alpha=0, gamma=gamma, **frozen)
            for (state, action), value in np.ndenumerate(preferences):
                run.set_value(state, action, to=value)
            for state, value in enumerate(baseline or ()):
                run.set_value(state, to=value, table="baseline")
            run.drive(*actions)
            probability = math.prod(
                softmax(h)[a] for h, a in zip(preferences, actions, strict=True)
            )
            expected += probability * increments(run.explain().record.updates, states=2)
        for index in np.ndindex(2, 2):
            shift = np.zeros((2, 2))
            shift[index] = 1e-5
            slope = (start_value(preferences + shift) - start_value(preferences - shift)) / 2e-5
            assert expected[index] == pytest.approx(slope, abs=1e-6)

    def test_frozen_actor_critic_with_full_traces_sums_to_reinforce_with_a_baseline(self):
        frozen = {"beta": 0, "gamma": 0.9, "baseline": True}
        start = [0.5, -1.0, 2.0]
        reinforce = scripted_run("reinforce", [THREE_STATES], start, alpha=0, **frozen)
        expected = increments(updates_of(reinforce, 5))
        run = scripted_run("actor-critic", [THREE_STATES], start, alpha=0, lambda_=1, **frozen)
        summed = np.zeros((3, 2))
        for step in range(1, 6):
            run.seek(step)
            summed += run.explain().record.updates[0].delta * run.learner.traces()[:3]
        assert np.abs(expected).min() > 0.01
        assert summed == pytest.approx(expected, abs=1e-9)

    @pytest.mark.parametrize(
        ("algorithm", "given"),
        [
            ("reinforce", {}),
            ("reinforce", {"baseline": True}),
            ("actor-critic", {}),
            ("actor-critic", {"lambda_": 0.9}),
        ],
    )
    def test_a_states_preferences_keep_their_sum(self, algorithm, given):
        run = tdlab.Run("frozen-lake", algorithm, step_reward=-1, alpha=0.1, **given)
        run.advance(steps=200)
        assert np.nanmax(np.abs(run.values)) > 0.05
        assert np.nansum(run.values, axis=1) == pytest.approx(0, abs=1e-9)


@pytest.mark.usefixtures("interpreted")
class TestSetUp:
    def test_the_corridors_states_look_alike_and_its_values_are_the_books(self):
        run = tdlab.Run("short-corridor", "reinforce")
        assert run.action_probabilities[:3] == pytest.approx(np.tile([0.95, 0.05], (3, 1)))
        run.advance(episodes=2)
        assert np.ptp(run.action_probabilities[:3], axis=0).tolist() == [0, 0]
        bellman = Bellman(run.config.world.model)
        for right, value in (0.05, -82.1052631579), (2 - math.sqrt(2), -11.6568542495):
            policy = np.tile([1 - right, right], (4, 1))
            assert bellman.evaluate(policy, 1.0).start_value == pytest.approx(value, abs=1e-9)

    @pytest.mark.parametrize("given", [{}, {"values": "tiles"}, {"bins": 2}])
    def test_the_initial_policy_holds_in_every_state(self, given):
        run = tdlab.Run("open", "actor-critic", size=3, initial_policy="0.1 0.2 0.3 0.4", **given)
        assert run.action_probabilities[:8] == pytest.approx(np.tile([0.1, 0.2, 0.3, 0.4], (8, 1)))

    @pytest.mark.parametrize("policy", ["0.5,0.5", "1,0,0,0", "0.3,0.3,0.3,0.3", "left"])
    def test_a_wrong_initial_policy_is_refused(self, policy):
        with pytest.raises(tdlab.InputError, match="sum to 1, one for each action"):
            tdlab.Run("cliff", "reinforce", initial_policy=policy)

    def test_only_an_actors_step_size_may_exceed_1(self, tmp_path):
        run = tdlab.Run("maze", "actor-critic", alpha=2, lambda_=0.5)
        run.advance(steps=30)
        run.save(tmp_path / "a.tdlab")
        assert bits(tdlab.load(tmp_path / "a.tdlab")) == bits(run)
        with pytest.raises(tdlab.InputError, match="from 0 to 1,"):
            tdlab.Run("maze", "sarsa", alpha=2)

    @pytest.mark.parametrize("given", [{}, {"values": "tiles"}])
    def test_traces_can_be_switched_on_during_a_run(self, given):
        run = tdlab.Run("cliff", "actor-critic", **given)
        run.advance(steps=40)
        before = run.values, run.value((3, 0))
        run.change(lambda_=0.8)
        assert run.values == pytest.approx(before[0], nan_ok=True)
        assert run.value((3, 0)) == pytest.approx(before[1])
        run.advance(steps=5)
        assert any("e_h" in line.text for line in run.explain().pseudocode)


@pytest.mark.parametrize(
    ("alpha", "beta", "early", "late"),
    [
        (2**-12, 0, -35.6, -11.8),
        (2**-13, 0, -47.5, -12.3),
        (2**-14, 0, -59.3, -14.8),
        (2**-9, 2**-6, -19.1, -11.9),
    ],
)
def test_the_learning_curves_of_the_corridor(alpha, beta, early, late):
    """Figures 13.1 and 13.2, with 25 runs for 100, and so twice the tolerance."""
    returns = []
    for number in range(25):
        given = {"baseline": True, "alpha": alpha, "beta": beta}
        run = compiled_run("short-corridor", "reinforce", run=number, **given)
        run.advance(episodes=1000)
        returns.append((run.returns[:100].mean(), run.returns[900:].mean()))
    medians = np.median(returns, axis=0)
    assert medians[0] == pytest.approx(early, abs=6)
    assert medians[1] == pytest.approx(late, abs=1.6)


@pytest.mark.parametrize(
    ("world", "decay", "alpha", "beta", "longest"),
    [
        ("cliff", 0, 0.1, 0.1, 18),
        ("cliff", 0.8, 0.01, 0.1, 22),
        ("maze", 0, 2, 0.2, 18),
        ("maze", 0.8, 2, 0.2, 18),
    ],
)
def test_actor_critic_finds_a_short_path(world, decay, alpha, beta, longest):
    for seed in range(5):
        run = compiled_run(world, "actor-critic", seed=seed, lambda_=decay, alpha=alpha, beta=beta)
        run.advance(episodes=1000)
        costs = -run.returns if world == "cliff" else run.lengths
        assert costs[900:].mean() < longest


def test_small_steps_learn_the_maze_only_without_the_factor_of_the_discount():
    def late_length(discounted):
        run = compiled_run("maze", "actor-critic", alpha=0.1, beta=0.1, discounted=discounted)
        run.advance(episodes=1000)
        return run.lengths[900:].mean()

    assert late_length(True) == pytest.approx(500, rel=0.25)
    assert late_length(False) == pytest.approx(19, abs=2)
