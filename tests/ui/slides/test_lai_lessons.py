"""The claim of each page of Lai's lecture, checked on what the page draws.

The numbers of the studies are those of Sutton and Barto's figures, from an independent program.
"""

import numpy as np
import pytest

from tdlab.ui.widgets import theme
from tests.support.slides import lesson_with_seed

SEEDS = pytest.mark.parametrize("seed", [0, 1])


def near(found, expected, margins):
    return bool((abs(np.array(found) - expected) <= margins).all())


@pytest.mark.parametrize(
    ("lesson", "page", "part", "texts"),
    [
        ("about-td", "covers", "text", ["Prediction", "Control", "λ-return"]),
        ("about-td", "a guess", "formula", ["(−3) = −4", "−4 − (−8) = 4", "0.5 × 4 = −6"]),
        ("about-td", "two targets", "table", ["at the episode's end", "one step later"]),
        ("about-td", "sum of TD errors", "derivation", ["The TD error", "At the end"]),
        (
            "driving-home",
            "How long",
            "table",
            ["5 15 10 10 3", "30 35 15 10 3 0", "30 40 35 40 43"],
        ),
        ("driving-home", "add up", "trajectory", ["+10", "−5", "+5", "+3"]),
        ("driving-home", "add up", "derivation", ["43 − 30 = 13", "10 − 5 + 5 + 3 + 0 = 13"]),
        ("driving-home", "gains", "table", ["no yes yes Monte Carlo yes no no TD yes yes yes"]),
        ("random-walk", "known values", "world", ["0.167", "0.333", "0.5", "0.667", "0.833"]),
        ("windy", "state, action", "trajectory", ["S2", "A2", "R3", "S3", "A3", "Q(S2, A2)"]),
        ("cliff", "best next action", "backups", ["(−100) = −101", "(−2) = −3", "max"]),
        ("cliff", "is off-policy", "table", ["the same, so on-policy", "greedy, so off-policy"]),
        ("cliff", "Quiz", "quiz", ["True. It holds", "False. Only", "False. They", "True. The"]),
        # −1 + 0.85 × −2 + 0.05 × (−4 − 100 − 4)
        ("cliff-step-sizes", "averages", "backups", ["−101", "−8.1", "0.85"]),
        ("cliff-step-sizes", "expected value", "derivation", ["max", "greedy: Q-learning"]),
        ("maximization-bias", "Left or right", "world", ["left −0.1", "right 0"]),
        ("n-step-walk", "whole episode", "backups", ["= 5", "= 6", "= 8", " 9", " 10"]),
        ("n-step-walk", "n-step return", "derivation", ["One step", "Two steps", "The update"]),
        ("n-step-sarsa", "last term", "derivation", ["SARSA", "Expected", "π"]),
        ("n-step-sarsa", "How far back", None, ["one-step SARSA: 1 ", "10-step SARSA: 10"]),
        # 1 + 0.9 × (0.25 × 2 + 0.75 × (−2 + 0.9 × (0.25 × −1 + 0.75 × 0.9 × 0.5)))
        ("tree-backup", "leaves up", "backups", ["0.25 × 2", "0.25 × (−1)", "1.5"]),
        ("tree-backup", "leaves up", "derivation", ["0.45", "−1.921", "0.153"]),
        ("tree-backup", "not taken", "backups", ["not taken", "the return below it", "last level"]),
        ("tree-backup", "Q(σ)", None, ["σ = 1 σ = 0 σ = 1 σ = 0"]),
        ("tree-backup", "level by level", "derivation", ["all actions", "≠"]),
        ("lambda-return", "can be averaged", None, ["0.5 × Gt:t+2", "0.5 × Gt:t+4", "each: 39"]),
        ("lambda-return", "every length", "backups", ["40", "35", "43", "(1 − λ) λ3"]),
        ("lambda-return", "weights fall", "chart", ["0.5 0.25 0.125 0.0625 0.0625"]),
        # 30 + 0.5 × (10 − 0.5 × 5 + 0.25 × 5 + 0.125 × 3)
        ("lambda-return", "forward", None, ["0.5 × Gt:t+1", "0.0625 × Gt:t+5", "= 34.56"]),
        ("lambda-return", "backward", None, ["1 × δ", "0.125 × δ", "= +3", "ends at 34.56"]),
        ("lambda-return", "backward", "derivation", ["10 − 5", "= 34.56"]),
        ("lambda-return", "Summary", "table", ["One step", "n steps", "The whole episode"]),
    ],
)
def test_a_page_shows_its_exact_point(slides, lesson, page, part, texts):
    shown = slides.show(lesson, page).text(part)
    assert [text for text in texts if text not in shown] == [], shown


def shapes(screen, figure):
    """Return (levels, stored values, whether the episode ends) for each backup diagram."""

    def nodes(node, level=0):
        yield level, node
        for child in node.children:
            yield from nodes(child, level + 1)

    return [
        (
            max(level for level, _ in nodes(tree)),
            sum(node.part == "next" for _, node in nodes(tree)),
            any(node.shape == "terminal" for _, node in nodes(tree)),
        )
        for tree in screen.figure(figure).trees
    ]


def test_the_backup_diagrams_differ_as_their_pages_say(slides):
    screen = slides.show("about-td", "samples like")
    assert shapes(screen, "dp") + shapes(screen, "sampled") == [
        (2, 4, False),
        (6, 0, True),
        (2, 1, False),
    ]
    ladder = shapes(slides.show("n-step-walk", "whole episode"), "backups")
    assert ladder == [*((n, 1, False) for n in (1, 2, 3, 4)), (5, 0, True)]
    *sarsa, monte_carlo, expected = shapes(slides.show("n-step-sarsa", 1), "backups")
    assert sarsa == [(2, 1, False), (4, 1, False), (6, 1, False)]
    assert (monte_carlo[1:], expected) == ((0, True), (6, 2, False))
    four = shapes(slides.show("tree-backup", "Q(σ)"), "backups")
    assert [stored for _, stored, _ in four] == [1, 5, 2, 3]


def test_the_arithmetic_on_the_pages_is_that_of_the_methods(slides):
    def target(screen, figure):
        return screen.figure(figure).content.explanation(0).update.target

    screen = slides.show("tree-backup", "leaves up")
    assert screen.numbers("derivation")[-1] == round(target(screen, "backups"), 3)
    by_hand = slides.show("lambda-return", "every length").numbers("words")[-1]
    assert by_hand == target(slides.show("lambda-return", "weights fall"), "chart")


def test_the_arrows_on_the_way_home(slides):
    before, monte_carlo, outcome = slides.show("driving-home", "the outcome").lines("chart")
    assert list(before) == [30, 40, 35, 40, 43, 43]
    assert list(monte_carlo) == list(outcome) == [43] * 6
    first_step = slides.show("driving-home", "on the way", 2).lines("chart")[1]
    assert list(first_step) == [40, 40, 35, 40, 43, 43]
    assert list(slides.show("driving-home", "on the way").lines("chart")[1][:4]) == [
        40,
        35,
        40,
        43,
    ]
    assert slides.move_slider("alpha", 0.5).lines("chart")[1][0] == 35
    assert "+10" not in slides.show("driving-home", "add up", 1).text()


@SEEDS
def test_the_estimates_of_the_random_walk(slides, seed):
    values = slides.show("random-walk", "first walk", seed=seed).numbers("world")
    assert values.count(0.5) == 4 and len({0.45, 0.55} & set(values)) == 1
    errors = []
    for stage in 1, 2, 3:
        true, estimates = slides.show("random-walk", "approach", stage, seed=seed).lines("chart")
        errors.append(np.abs(true - estimates).mean())
    assert errors[0] > errors[1] > errors[2] and errors[2] < 0.1


@SEEDS
def test_td_against_monte_carlo(slides, seed):
    curves = np.array(slides.show("random-walk", "faster", seed=seed).lines("study"))
    monte_carlo, td = curves[:4], curves[4:]
    assert near(td[:, 99], [0.035, 0.055, 0.071], [0.007, 0.01, 0.012])
    assert near(monte_carlo[:, 99], [0.097, 0.081, 0.094, 0.107], [0.01, 0.016, 0.02, 0.022])
    assert near(td[:, 9], [0.175, 0.128, 0.095], [0.002, 0.004, 0.007])
    assert td[:, 24].max() < monte_carlo[:, 24].min()
    assert (td[:, 29:].max(axis=0) < monte_carlo[:, 29:].min(axis=0)).all()


def test_the_wind(slides):
    blown = slides.show("windy", "crosswind").figure("world").content.frame()
    assert blown.config.world.cell(blown.agent[0]) == (0, 9)
    screen = slides.show("windy", "way around")
    [curve] = screen.figure("curves").plotted
    first_half = np.interp(4000, curve.x, curve.y)
    assert curve.y[-1] - first_half > 2 * first_half
    path = screen.figure("world").paths[0]
    assert (len(path) - 1, path[-2:]) == (15, [(4, 8), (3, 7)])
    by_four_moves = slides.show("windy", "diagonal", 1).figure("world")
    assert by_four_moves.paths == {} and by_four_moves.content.frame().step == 15
    assert len(slides.show("windy", "diagonal").figure("world").paths[0]) - 1 == 7


@SEEDS
def test_the_variants_of_the_wind(slides, seed):
    curves = np.array(slides.show("windy", "gusts", seed=seed).lines("study"))
    assert near(curves[:, -10:].mean(axis=1), [20.4, 11.1, 11.5, 38], [1.5, 1, 1.2, 11])


@SEEDS
def test_the_two_paths_along_the_cliff(slides, seed):
    def steps():
        return [len(path) - 1 for path in screen.figure("world").paths.values()]

    screen = slides.show("cliff", "two paths", seed=seed)
    assert steps() in ([13, 15], [13, 17]) and "Q-learning: 13 steps" in screen.text("world")
    screen = slides.move_slider("epsilon", 0)
    assert steps() == [13, 13]
    assert slides.show("cliff", "earns more", 1, seed=seed).lines("study") == []
    curves = np.array(slides.show("cliff", "earns more", seed=seed).lines("study"))
    assert near(curves[:, -20:].mean(axis=1), [-50, -26.7], [4.5, 4])


@SEEDS
def test_step_sizes_on_the_cliff(slides, seed):
    screen = slides.show("cliff-step-sizes", "steady", seed=seed)
    sarsa, expected = screen.lines("curves")
    colours = [line.colour for line in screen.figure("curves").plotted]
    assert colours == list(theme.LEARNERS[1:3])  # The first is Q-learning's, as on the cliff.
    assert len(sarsa) == len(expected) == 200 and "means of 2" in screen.text("curves")
    assert np.median(expected[100:]) >= -20 and sarsa[100:].mean() < 2 * expected[100:].mean()
    screen = slides.show("cliff-step-sizes", "every step size", seed=seed)
    early, late = np.array(screen.lines("early")), np.array(screen.lines("late"))
    published = [[-139.4, -71.1, -72.0], [-150.3, -80.2, -75.1], [-134.2, -56.3, -44.2]]
    assert near(early[:, [0, 4, 9]], published, [[2, 2.1, 3.3], [2.7, 2.2, 2.3], [2, 1, 0.9]])
    assert near(late[0, [0, 4, 6, 8]], [-22, -27, -38.8, -85], [0.5, 0.9, 2.5, 9])
    assert near(late[1:, [0, 9]], [[-50.8, -51], [-20.9, -20.7]], [[1], [0.3]])
    assert late[0, 9] < -500 and {*early.argmax(axis=0), *late.argmax(axis=0)} == {2}
    full = lesson_with_seed("cliff-step-sizes", 0).pages[-1].study.at_full_size
    assert {(arm.runs, arm.duration) for arm in full.arms} == {(50_000, 100), (10, 100_000)}


def test_an_estimate_is_above_zero_and_a_second_table_disagrees(slides):
    slides.show("maximization-bias", "too high")
    for seed in range(10):  # all that the slider offers
        screen = slides.move_slider("seed", seed)
        estimates, true = screen.lines("chart")
        assert estimates.max() > 0 and true == pytest.approx([-0.1] * 10)
        assert screen.numbers("words")[0] > 0  # what going left looks worth
    first, second, _ = slides.show("maximization-bias", "second opinion").lines("chart")
    assert first.argmax() == 0 and first[0] > 0 > second[0]


@SEEDS
def test_double_q_learning_is_not_fooled(slides, seed):
    curves = np.array(slides.show("maximization-bias", "not fooled", seed=seed).lines("study"))
    single, double = 100 * curves[:, [0, 9, 24, 49, 99, 299]]
    assert near(single, [50, 87.2, 93.3, 82.8, 45.9, 11.8], [2.3, 1.5, 1.2, 1.7, 2.3, 1.5])
    assert near(double, [50, 45.2, 23.4, 13.7, 9.1, 6.9], [2.3, 2.3, 1.9, 1.6, 1.3, 1.2])


def test_afterstates(slides):
    places = slides.show("afterstates", "one afterstate").figure("boards").places
    assert sorted(places) == [("#1",), ("#2",), ("afterstate",)]
    screen = slides.show("afterstates", "one game")
    # Half of the way from 0.5 to the 1 of a winning move.
    assert (screen.numbers("pairs"), screen.numbers("shared")) == ([0.75, 0.5], [0.75, 0.75])
    by_move, by_board = slides.show("afterstates", "teach more").lines("chart")
    assert (by_board > 2.5 * by_move).all()
    by_move, by_board, best = slides.show("afterstates", "learn to win").lines("chart")
    for wins in by_move, by_board:
        assert wins[0] < 0.9 and 0.97 < wins[-1] <= 191 / 192 == pytest.approx(best[0], abs=1e-4)


def test_a_reward_reaches_back_n_steps(slides):
    screen = slides.show("n-step-walk", "reaches back")
    assert [np.count_nonzero(screen.lines(name)) for name in ("one", "more")] == [1, 4]
    # Two states come twice in the last eight steps, and so move twice: 0.4 + 0.4 × 0.6.
    [estimates] = slides.move_slider("n", 8).lines("more")
    assert estimates[estimates != 0] == pytest.approx([0.64, 0.64, 0.4, 0.4, 0.4, 0.4])


@SEEDS
def test_an_intermediate_n_and_an_intermediate_lambda_do_best(slides, seed):
    by_n = np.array(slides.show("n-step-walk", "intermediate", seed=seed).lines("study"))
    assert by_n[:, 0] == pytest.approx(0.547723, abs=1e-6)
    # n = 1, 512, 4, 2 and 16, at α = 0.4
    assert near(by_n[:, 7], [0.412, 0.719, 0.263, 0.310, 0.415], [0.003, 0.037, 0.021, 0.01, 0.024])
    assert by_n[2].min() < min(by_n[0].min(), by_n[1].min()) - 0.05
    assert (np.diff(by_n[[0, 3, 2, 4, 1]].argmin(axis=1)) <= 0).all()
    screen = slides.show("lambda-return", "best λ", seed=seed)
    steps, mixed = np.array(screen.lines("steps")), np.array(screen.lines("mixed"))
    assert near(mixed[:2, 7], [0.420, 0.261], [0.003, 0.023])
    assert steps.min(axis=1).argmin() == mixed.min(axis=1).argmin() == 1
    assert abs(steps.min() - mixed.min()) < 0.02


def test_the_ends_of_lambda_are_td_and_monte_carlo(slides):
    slides.show("lambda-return", "weights fall")
    [weights] = slides.move_slider("lambda", 0).lines("chart")
    assert weights[0] == weights.sum() == 1
    assert list(slides.move_slider("lambda", 1).lines("chart")[0]) == [0, 0, 0, 0, 1]
