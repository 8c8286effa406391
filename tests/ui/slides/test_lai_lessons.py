"""The claim of each page of Lai's lecture, checked on what the page draws.

The numbers of the studies are those of Sutton and Barto's figures, from an independent program.
"""

import numpy as np
import pytest

from tests.support.slides import lesson_with_seed

SEEDS = pytest.mark.parametrize("seed", [0, 1])


def near(found, expected, margins):
    return bool((abs(np.array(found) - expected) <= margins).all())


def drawn(slides, *place, **options):
    """Show a stage, and require that all of it can be read."""
    screen = slides.show(*place, **options)
    assert screen.faults == []
    return screen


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
        ("driving-home", "add up", "trajectory", ["+10", "−5", "+5", "+3", "43 − 30 = 13"]),
        ("driving-home", "gains", "table", ["no yes yes Monte Carlo yes no no TD yes yes yes"]),
        ("random-walk", "known values", "world", ["0.167", "0.333", "0.5", "0.667", "0.833"]),
        ("windy", "five things", "trajectory", ["S2", "A2", "R3", "S3", "A3", "Q(S2, A2)"]),
        ("cliff", "best next action", "backups", ["(−100) = −101", "(−2) = −3", "max"]),
        ("cliff", "Quiz", "quiz", ["True. It holds", "False. Only", "False. They", "True. The"]),
        # −1 + 0.85 × −2 + 0.05 × (−4 − 100 − 4)
        ("cliff-step-sizes", "averages", "backups", ["−101", "−8.1", "0.85"]),
        ("maximization-bias", "Left or right", "world", ["left −0.1", "right 0"]),
        ("n-step-walk", "whole episode", "backups", ["= 5", "= 6", "= 8", " 9", " 10"]),
        ("n-step-walk", "n-step return", "derivation", ["One step", "Two steps", "The update"]),
        ("n-step-sarsa", "last term", "derivation", ["SARSA", "Expected", "π"]),
        ("n-step-sarsa", "last n actions", None, ["SARSA: 1 changed", "SARSA: 10 changed"]),
        # 1 + 0.9 × (0.25 × 2 + 0.75 × (−2 + 0.9 × (0.25 × −1 + 0.75 × 0.9 × 0.5)))
        ("tree-backup", "not taken", None, ["0.25 × 2", "0.25 × (−1)", "1.5", "0.1532"]),
        ("tree-backup", "level by level", "derivation", ["all actions", "≠"]),
        ("lambda-return", "can be averaged", None, ["0.5 × Gt:t+2", "0.5 × Gt:t+4", "each: 39"]),
        ("lambda-return", "all of them", "chart", ["0.5 0.25 0.125 0.0625 0.0625"]),
        # 30 + 0.5 × (10 − 0.5 × 5 + 0.25 × 5 + 0.125 × 3)
        ("lambda-return", "forward", None, ["0.5 × Gt:t+1", "0.0625 × Gt:t+5", "30 to 34.56"]),
        ("lambda-return", "backward", None, ["1 × δ", "0.125 × δ", "= +3", "ends at 34.56"]),
        ("lambda-return", "Summary", "table", ["One step", "n steps", "The whole episode"]),
    ],
)
def test_a_page_shows_its_exact_point(slides, lesson, page, part, texts):
    shown = drawn(slides, lesson, page).text(part)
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
    screen = drawn(slides, "about-td", "samples like")
    assert shapes(screen, "dp") + shapes(screen, "sampled") == [
        (2, 4, False),
        (6, 0, True),
        (2, 1, False),
    ]
    ladder = shapes(drawn(slides, "n-step-walk", "whole episode"), "backups")
    assert ladder == [*((n, 1, False) for n in (1, 2, 3, 4)), (5, 0, True)]
    *sarsa, monte_carlo, expected = shapes(drawn(slides, "n-step-sarsa", 1), "backups")
    assert sarsa == [(2, 1, False), (4, 1, False), (6, 1, False)]
    assert (monte_carlo[1:], expected) == ((0, True), (6, 2, False))
    four = shapes(drawn(slides, "tree-backup", "Q(σ)"), "backups")
    assert [stored for _, stored, _ in four] == [1, 5, 2, 3]


def test_the_arrows_on_the_way_home(slides):
    before, monte_carlo, outcome = drawn(slides, "driving-home", "the outcome").lines("chart")
    assert list(before) == [30, 40, 35, 40, 43, 43]
    assert list(monte_carlo) == list(outcome) == [43] * 6
    first_step = slides.show("driving-home", "next prediction", 2).lines("chart")[1]
    assert list(first_step) == [40, 40, 35, 40, 43, 43]
    assert list(drawn(slides, "driving-home", "next prediction").lines("chart")[1][:4]) == [
        40,
        35,
        40,
        43,
    ]
    assert slides.move_slider("alpha", 0.5).lines("chart")[1][0] == 35
    assert "+10" not in slides.show("driving-home", "add up", 1).text()


@SEEDS
def test_the_estimates_of_the_random_walk(slides, seed):
    values = drawn(slides, "random-walk", "first walk", seed=seed).numbers("world")
    assert values.count(0.5) == 4 and len({0.45, 0.55} & set(values)) == 1
    errors = []
    for stage in 1, 2, 3:
        true, estimates = drawn(slides, "random-walk", "approach", stage, seed=seed).lines("chart")
        errors.append(np.abs(true - estimates).mean())
    assert errors[0] > errors[1] > errors[2] and errors[2] < 0.1


@SEEDS
def test_td_against_monte_carlo(slides, seed):
    curves = np.array(drawn(slides, "random-walk", "faster", seed=seed).lines("study"))
    monte_carlo, td = curves[:4], curves[4:]
    assert near(td[:, 99], [0.035, 0.055, 0.071], [0.007, 0.01, 0.012])
    assert near(monte_carlo[:, 99], [0.097, 0.081, 0.094, 0.107], [0.01, 0.016, 0.02, 0.022])
    assert near(td[:, 9], [0.175, 0.128, 0.095], [0.002, 0.004, 0.007])
    assert td[:, 24].max() < monte_carlo[:, 24].min()


def test_the_wind(slides):
    blown = drawn(slides, "windy", "off course").figure("world").content.frame()
    assert blown.config.world.cell(blown.agent[0]) == (0, 9)
    screen = drawn(slides, "windy", "way around")
    [curve] = screen.figure("curves").plotted
    first_half = np.interp(4000, curve.x, curve.y)
    assert curve.y[-1] - first_half > 2 * first_half
    path = screen.figure("world").paths[0]
    assert (len(path) - 1, path[-2:]) == (15, [(4, 8), (3, 7)])
    assert slides.show("windy", "Diagonal", 1).figure("world").paths == {}
    assert len(drawn(slides, "windy", "Diagonal").figure("world").paths[0]) - 1 == 7


@SEEDS
def test_the_variants_of_the_wind(slides, seed):
    curves = np.array(drawn(slides, "windy", "gusts", seed=seed).lines("study"))
    assert near(curves[:, -10:].mean(axis=1), [20.4, 11.1, 11.5, 38], [1.5, 1, 1.2, 11])


@SEEDS
def test_the_two_paths_along_the_cliff(slides, seed):
    def steps():
        return [len(path) - 1 for path in screen.figure("world").paths.values()]

    screen = drawn(slides, "cliff", "two paths", seed=seed)
    assert steps() in ([13, 15], [13, 17]) and "Q-learning: 13 steps" in screen.text("world")
    screen = slides.move_slider("epsilon", 0)
    assert steps() == [13, 13]
    assert slides.show("cliff", "earns more", 1, seed=seed).lines("study") == []
    curves = np.array(drawn(slides, "cliff", "earns more", seed=seed).lines("study"))
    assert near(curves[:, -20:].mean(axis=1), [-50, -26.7], [4.5, 4])


@SEEDS
def test_step_sizes_on_the_cliff(slides, seed):
    sarsa, expected = drawn(slides, "cliff-step-sizes", "steady", seed=seed).lines("curves")
    assert np.median(expected[100:]) >= -20 and sarsa[100:].mean() < 2 * expected[100:].mean()
    screen = drawn(slides, "cliff-step-sizes", "every step size", seed=seed)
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
    first, second = drawn(slides, "maximization-bias", "second opinion").lines("chart")
    assert first.argmax() == 0 and first[0] > 0 > second[0]


@SEEDS
def test_double_q_learning_is_not_fooled(slides, seed):
    curves = np.array(drawn(slides, "maximization-bias", "not fooled", seed=seed).lines("study"))
    single, double = 100 * curves[:, [0, 9, 24, 49, 99, 299]]
    assert near(single, [50, 87.2, 93.3, 82.8, 45.9, 11.8], [2.3, 1.5, 1.2, 1.7, 2.3, 1.5])
    assert near(double, [50, 45.2, 23.4, 13.7, 9.1, 6.9], [2.3, 2.3, 1.9, 1.6, 1.3, 1.2])


def test_afterstates(slides):
    places = drawn(slides, "afterstates", "one afterstate").figure("boards").places
    assert sorted(places) == [("#1",), ("#2",), ("afterstate",)]
    screen = drawn(slides, "afterstates", "learned once")
    pairs, shared = screen.numbers("pairs"), screen.numbers("shared")
    assert pairs[0] != pairs[1] and shared[0] == shared[1] != 0.5
    by_move, by_board = drawn(slides, "afterstates", "speeds up").lines("chart")
    assert (by_board[1:] > by_move[1:]).all() and 0.95 < by_board[-1] <= 191 / 192


def test_a_reward_reaches_back_n_steps(slides):
    screen = drawn(slides, "n-step-walk", "reaches back")
    assert [np.count_nonzero(screen.lines(name)) for name in ("one", "more")] == [1, 6]


@SEEDS
def test_a_middling_n_and_a_middling_lambda_do_best(slides, seed):
    by_n = np.array(drawn(slides, "n-step-walk", "middling", seed=seed).lines("study"))
    assert by_n[:, 0] == pytest.approx(0.547723, abs=1e-6)
    # n = 1, 512, 4, 2 and 16, at α = 0.4
    assert near(by_n[:, 7], [0.412, 0.719, 0.263, 0.310, 0.415], [0.003, 0.037, 0.021, 0.01, 0.024])
    assert by_n[2].min() < min(by_n[0].min(), by_n[1].min()) - 0.05
    assert (np.diff(by_n[[0, 3, 2, 4, 1]].argmin(axis=1)) <= 0).all()
    screen = drawn(slides, "lambda-return", "middling", seed=seed)
    steps, mixed = np.array(screen.lines("steps")), np.array(screen.lines("mixed"))
    assert near(mixed[:2, 7], [0.420, 0.261], [0.003, 0.023])
    assert steps.min(axis=1).argmin() == mixed.min(axis=1).argmin() == 1
    assert abs(steps.min() - mixed.min()) < 0.02


def test_the_ends_of_lambda_are_td_and_monte_carlo(slides):
    slides.show("lambda-return", "all of them")
    [weights] = slides.move_slider("lambda", 0).lines("chart")
    assert weights[0] == weights.sum() == 1
    assert list(slides.move_slider("lambda", 1).lines("chart")[0]) == [0, 0, 0, 0, 1]
