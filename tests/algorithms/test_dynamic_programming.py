"""Sweeps and policy iteration, against printed tables and the exact solver."""

import numpy as np
import pytest

import tdlab
from tdlab import Run
from tdlab.io.worlds.world_reader import parse_world
from tdlab.worlds.finite.graph import Edge, Graph, Node

pytestmark = pytest.mark.usefixtures("interpreted")

CORNERS = parse_world("tdlab world 1\ngamma: 1\nmap:\nG...\n....\n..S.\n...G\n", "figure 4.1")


def random_graph(seed):
    rng = np.random.default_rng(seed)
    names = [f"s{number}" for number in range(6)]
    edges = [
        Edge(state, action, names[to], probability, rng.normal())
        for state in names[:-1]
        for action in "abc"[: rng.integers(1, 4)]
        for to, probability in zip(rng.choice(6, 3), rng.dirichlet(np.ones(3)), strict=True)
    ]
    nodes = [Node(name, start=float(name == "s0"), terminal=name == "s5") for name in names]
    return Graph(title="Random", nodes=tuple(nodes), edges=tuple(edges))


@pytest.mark.parametrize(
    ("in_place", "rows"),
    [
        (
            False,
            [[-1, -1, -1], [-1.75, -2, -2], [-2.4375, -2.9375, -3], [-6.138, -8.3524, -8.9673]],
        ),
        (
            True,
            [
                [-1, -1.25, -1.3125],
                [-1.9375, -2.5469, -2.7305],
                [-2.8242, -3.835, -4.175],
                [-7.8251, -11.1218, -12.2277],
            ],
        ),
    ],
)
def test_the_tables_of_figure_4_1_after_k_sweeps(in_place, rows):
    run = Run(CORNERS, "policy-evaluation", in_place=in_place)
    for sweeps, row in zip((1, 2, 3, 10), rows, strict=True):
        run.advance(episodes=sweeps - run.episodes)
        assert run.values[1:4] == pytest.approx(row, abs=1e-4)


@pytest.mark.parametrize(("in_place", "sweeps"), [(False, 173), (True, 114)])
def test_an_evaluation_ends_with_the_first_sweep_that_changes_less_than_theta(in_place, sweeps):
    run = Run(CORNERS, "policy-iteration", in_place=in_place)
    run.advance(episodes=1)
    assert run.step == 14 * sweeps
    assert run.values[1:4] == pytest.approx([-14, -20, -22], abs=0.01)
    evaluated = run.values

    run.advance(episodes=1)
    assert run.values.tolist() == evaluated.tolist()
    run.advance(episodes=1)
    assert run.values[:8] == pytest.approx([0, -1, -2, -3, -1, -2, -3, -2])


def test_berkeleys_value_iteration_for_k_from_1_to_3():
    run = Run("russell-norvig", "value-iteration", step_reward=0, gamma=0.9)
    tables = [
        {3: 1, 7: -1},
        {3: 1, 7: -1, 2: 0.72},
        {3: 1, 7: -1, 1: 0.5184, 2: 0.7848, 6: 0.4284},
    ]
    for table in tables:
        run.advance(episodes=1)
        nonzero = {state: v for state, v in enumerate(np.nan_to_num(run.values)) if v}
        assert nonzero == pytest.approx(table)


def test_with_two_arrays_a_value_is_traced_to_the_previous_sweep():
    run = Run(CORNERS, "policy-evaluation", in_place=False)
    run.advance(steps=14 + 2)  # (0, 2) reads (0, 1), which this sweep has just set to −1.75
    neighbour = next(link for link in run.sources() if link.value_ref.location == (0, 1))
    assert (neighbour.value, neighbour.cause.step) == (-1, 1)


@pytest.mark.parametrize("seed", range(4))
def test_both_kinds_of_sweep_converge_to_the_linear_solution(seed):
    for in_place in True, False:
        run = Run(random_graph(seed), "policy-evaluation", gamma=0.7, in_place=in_place)
        run.advance(episodes=70)
        assert run.values == pytest.approx(run.reference(), abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_policy_iteration_never_lowers_a_value_and_ends_at_the_optimum(seed):
    world = random_graph(seed)
    run = Run(world, "policy-iteration", gamma=0.7, theta=1e-12)
    run.advance(episodes=1)
    for _ in range(4):
        before = run.values
        run.advance(episodes=2)
        assert (run.values >= before - 1e-9).all()
    assert run.values == pytest.approx(tdlab.solve(world, gamma=0.7).v, abs=1e-9)


def test_an_improvement_is_explained_and_can_be_predicted():
    run = Run(CORNERS, "policy-iteration", theta=1e-7)
    run.advance(episodes=1)
    assert "of the evaluation of π₀" in str(run.explain())
    run.advance(steps=1)
    explanation = run.explain()
    assert explanation.headline.endswith("improve (0, 1)")
    assert "← left" in str(explanation)
    lines = [each.pseudocode[each.current_line].part for each in explanation.lines]
    assert lines == ["look ahead", "improve"]
    assert run.check_answer(-1).right
    assert not run.check_answer(-14).right
    run.advance(episodes=1)
    assert "has changed 14 states" in str(run.explain())
    run.advance(episodes=2)
    assert "π₁ is stable" in str(run.explain())


def test_a_wall_across_the_policys_path_does_not_trap_an_undiscounted_evaluation():
    world = parse_world("tdlab world 1\ngamma: 1\nmap:\nS.G\n...\n", "two rows")
    run = Run(world, "policy-iteration", max_sweeps=50)
    run.advance(episodes=5)
    assert run.value((0, 0)) == -2
    run.paint("wall", (0, 1))
    run.advance(episodes=12)
    assert run.value((0, 0)) == -4


def test_river_swim_learns_to_swim_right_everywhere():
    run = Run("river-swim", "policy-iteration")
    run.advance(episodes=9)
    assert run.values[1:3] == pytest.approx([7214.76, 8839.45], abs=0.01)
    assert set(run.greedy_policy[:, run.actions.index("right")]) == {1}
