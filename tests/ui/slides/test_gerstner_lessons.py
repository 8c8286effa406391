"""What each page of Gerstner's lessons claims is on the screen."""

import re
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from tdlab.teaching.lessons.handout import question_picture
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.app.handout import words_of_page
from tdlab.ui.views.continuous.plane import PlaneView
from tests.support.slides import numbers_in

NAMES = [name for name, entry in lessons().items() if entry.lecture.startswith("Gerstner")]


def unspaced(text):
    return "".join(text.split())


def test_they_open_in_his_notation():
    assert {find_lesson(name).notation for name in NAMES} == {"gerstner"}


@pytest.mark.parametrize(
    ("name", "title", "part", "words"),
    [
        ("policies", "is about", "text", "Bellman equation"),
        ("policies", "adds chance", "world", "80%, +1"),
        ("policies", "adds chance", "words", "0.2 × (−2) = 0.4"),
        ("bellman", "next return", "derivation", "= ⟨rt + γQ(s′, a′)⟩"),
        ("bellman", "consistent", "words", "0.942 + 0.1 × 0.9 × 0.635 = 0.942"),
        ("bellman", "consistent", "world", "0.94"),
        ("bellman", "maximum", "derivation", "γ max a′ Q(s′, a′)"),
        ("sarsa", "step by step", "world", "−3.2"),
        ("sarsa", "TD error", "derivation", "0.5 × (−3) = −1.5"),
        ("sarsa", "How to read", None, "the next action a′"),
        ("sarsa", "notations", "table", "Rt+1, or R in pseudocode"),
        ("three-targets", "one term", "backups", "max"),
        ("three-targets", "one term", "greedy", "looks best Off-policy"),
        ("bootstrapping", "weighted mean", "words", "3.6."),  # 0.85 × 4 + 0.05 × (1 + 3 + 0)
        ("bootstrapping", "equation for", "derivation", "+ γV(s′)]"),
        ("bootstrapping", "TD(0) learns", "world", "−2.8"),
        ("bootstrapping", "Every TD", None, "a mean of estimates"),
        ("monte-carlo", "does not bootstrap", None, "an estimate"),
        ("monte-carlo", "does not bootstrap", "backups", "−1 + 1 × (−2) = −3"),
        ("monte-carlo", "does not bootstrap", "backups", "−1 + (−1) + (−1) + (−1) = −4"),
        ("monte-carlo", "recurs", "words", "First-visit: 10. Every-visit: 8.5"),
        ("ten-episodes", "Three ways", "table", "3 Batch Expected SARSA"),
        ("ten-episodes", "two of the ten", "episodes", "9 s a2 r = 0.2 s′ a4 r = 0.5"),
        ("ten-episodes", "two of the ten", "world", "0.45"),
        ("ten-episodes", "uses eight", "derivation", "0.5 × 1 + 0.5 × 0.2 = 0.8"),
        ("ten-episodes", "Online", "table", "0.125"),
        ("ten-episodes", "Online", "words", "0.48125"),
        ("batch", "same data", "words", "Monte Carlo says 0, the only return from A. TD says 0.75"),
        ("batch", "same data", "td", "0 or +1"),
        ("batch", "Summary", "table", "those, and all through s′, a′"),
        ("slow-flow", "Finer cells", "words", "In episodes 20 and 40."),
        ("n-step-or-traces", "updates all", "derivation", "ΔQ(s, a) = η δt e(s, a)"),
        ("n-step-or-traces", "waits", "derivation", "= rt + γrt+1 + γ2 Q(st+2, at+2)"),
        ("n-step-or-traces", "From SARSA", "backups", "3-step Expected"),
        ("n-step-or-traces", "state values", "backups", "3-step TD"),
        ("n-step-or-traces", "three learners", "words", "1, 10-step SARSA changes 10, and"),
        ("n-step-or-traces", "three learners", "words", "SARSA(λ) changes all 17"),
        ("n-step-or-traces", "updates all", "trajectory", "0.512 × δ"),
        ("table-to-rbf", "not scale", "table", "infinitely many"),
        ("table-to-rbf", "A network", "network", "Hidden units"),
        ("policies", "The goal", "network", "the move to make"),
        ("gradients", "to a loss", "derivation", "rt + γQ(s′, a′ | w) target − Q(s, a | w)]2"),
        ("gradients", "target fixed", "derivation", "Δw = η δt ∇Q(s, a)"),
        ("gradients", "Exercise 6", "derivation", "γ2 rt+2 + γ3 Q(st+3, at+3) − Q(st, at)"),
        ("summary", "targets", "table", "Q, off-policy"),
    ],
)
def test_a_page_ends_with_its_result(slides, name, title, part, words):
    assert unspaced(words) in unspaced(slides.show(name, title).text(part))


@pytest.mark.parametrize(
    ("name", "title", "answers"),
    [
        ("bootstrapping", "Quiz", "TTTTFT"),
        ("monte-carlo", "Quiz", "FFTF"),
        ("slow-flow", "Quiz", "TF"),
        ("n-step-or-traces", "Quiz: eligibility", "TTTTT"),
        ("n-step-or-traces", "Quiz: 3-step", "FTFT"),
        ("n-step-or-traces", "Quiz: the same", "FTF"),
    ],
)
def test_a_quiz_shows_its_answers_only_at_the_end(slides, name, title, answers):
    def verdicts(stage):
        words = slides.show(name, title, stage).text("quiz").split()
        return "".join(word[0] for word in words if word in ("True.", "False."))

    assert (verdicts(1), verdicts(-1)) == ("", answers)


def test_policies_and_discounts(slides):
    slides.show("policies", "A policy gives")
    assert slides.read().lines("chart")[0] == approx([0.05, 0.85, 0.05, 0.05])
    assert slides.move_slider("epsilon", 1).lines("chart")[0] == approx([0.25] * 4)
    weights = np.exp([1, 4, 3, 0])
    assert slides.show("policies", "Softmax").lines("chart")[0] == approx(weights / weights.sum())
    assert slides.show("policies", "discounts").lines("chart")[0] == approx(0.8 ** np.arange(10))


def test_samples_approach_the_solution(slides):
    solution, learned = slides.show("bellman", "Samples").lines("chart")
    assert solution == approx(np.arange(1, 6) / 6) and learned == approx(solution, abs=0.12)


def test_the_three_targets_differ_and_only_one_depends_on_epsilon(slides):
    assert -3.16 not in slides.show("three-targets", "One move", 2).numbers()
    assert {-6.4, -3.16, -2.8} <= set(slides.show("three-targets", "One move").numbers("backups"))
    assert {-6.4, -4.6, -2.8} <= set(slides.move_slider("epsilon", 1).numbers("backups"))


def test_the_greedy_policy_takes_one_action(slides):
    assert slides.show("bellman", "maximum").lines("chart")[0] == approx([0, 1, 0, 0])


def test_the_new_value_lies_halfway_to_the_target(slides):
    old, target, arrows = slides.show("sarsa", "TD error").lines("chart")
    assert old == approx(-2.5) and target == approx(-1 + 0.9 * -5) and arrows == approx([-5.5, -4])


@pytest.mark.parametrize(
    ("name", "answers"),
    [("sarsa", {-3.2, -6.4}), ("slow-flow", {0.75, 0.225}), ("ten-episodes", {0.45, 0.48125})],
)
def test_no_page_of_a_handout_shows_the_answer_of_another(slides, name, answers):
    lesson = find_lesson(name)
    pictures = replace(lesson, pages=tuple(map(question_picture, lesson.pages)))
    for number in range(len(lesson.pages)):
        asked, _ = words_of_page(slides.renderer, lesson, number)
        printed = slides.show(pictures, number + 1).numbers() + numbers_in(" ".join(asked))
        assert not answers & set(printed)


def test_the_state_value_falls_from_the_best_value_to_the_plain_mean(slides):
    assert slides.show("bootstrapping", "weighted mean").lines("values")[1] == approx(3.6)
    assert slides.move_slider("epsilon", 0).lines("values")[1] == approx(4)
    assert slides.move_slider("epsilon", 1).lines("values")[1] == approx(2)


def test_the_next_values_are_learned_after_the_first_online_update(slides):
    good, poor = slides.show("ten-episodes", "Online").lines("chart")
    assert good == approx([0, 0] + [1] * 8) and poor == approx([0] * 7 + [0.125, 0.125, 0.2])


def test_the_backup_of_a_state_value_branches_over_actions_and_then_outcomes(slides):
    [tree] = slides.show("bootstrapping", "equation for").figure("backups").trees
    assert [len(action.children) for action in tree.children] == [2, 2]


def test_only_q_learning_values_the_greedy_path(slides):
    [exploring], [greedy] = slides.show("three-targets", "off-policy").lines("chart")
    assert exploring < -20 and greedy == approx(-13, abs=0.01)


def test_monte_carlo_changes_nothing_until_the_end(slides):
    def values(stage):
        return sorted(slides.show("monte-carlo", "waits", stage).numbers("world"))

    assert (values(2), values(3)) == ([0, 0, 0, 1, 2, 4], [1, 2, 3, 4, 4, 4])  # with the rewards


def test_monte_carlo_needs_exploration(slides):
    screen = slides.show("monte-carlo", "Exploring starts")
    assert screen.numbers("greedy").count(0) == 44  # 11 states, with 4 actions each
    assert 0 not in screen.numbers("exploring")
    first = slides.show("monte-carlo", "itself explores", 1).numbers("world")
    assert {0.66, 0.73, 0.81, 0.9} <= set(first)
    assert 0 < slides.show("monte-carlo", "itself explores").numbers("words")[0] < 0.81


def test_batch_td_beats_its_rivals(slides):
    curves = slides.show("ten-episodes", "the vote").lines("study")
    online, monte_carlo, batch = (curve[29] for curve in curves)
    assert batch < online < monte_carlo
    td, mc = slides.show("batch", "smaller error").lines("study")
    assert td[0] == approx(mc[0]) and (td[2:] < mc[2:]).all()
    points = [9, 24, 49, 99]
    assert (abs(td[points] - [0.122, 0.075, 0.053, 0.037]) <= [0.03, 0.019, 0.013, 0.009]).all()
    assert (abs(mc[points] - [0.176, 0.113, 0.08, 0.056]) <= [0.035, 0.023, 0.017, 0.012]).all()


def test_the_true_values_of_the_walk_are_hidden_until_the_answer(slides):
    assert 0.833 not in slides.show("batch", "known values", 2).numbers()
    assert {0.167, 0.333, 0.5, 0.667, 0.833} <= set(slides.show("batch", "known values").numbers())


def test_one_step_sarsa_reaches_one_more_state_in_each_episode(slides):
    text = slides.show("slow-flow", "move back").text("table")
    columns = np.reshape(numbers_in(re.sub(r"Q\(.*?\)", "", text)), (5, 4))  # drawn one by one
    assert np.count_nonzero(columns[1:], axis=0).tolist() == [1, 2, 3, 4]


def test_traces_decay_and_scale_the_update(slides):
    screen = slides.show("n-step-or-traces", "remembers")
    assert {0.33, 0.41, 0.51, 0.64, 0.8, 1} <= set(screen.numbers("traces"))
    assert {0.16, 0.2, 0.26, 0.32, 0.4, 0.5} <= set(screen.numbers("values"))
    assert set(slides.move_slider("lambda", 0).numbers("values")) == {0, 0.5, 1}  # 1 is the reward


def test_three_step_sarsa_updates_late_and_catches_up_at_the_end(slides):
    def learned(stage):
        numbers = slides.show("n-step-or-traces", "steps late", stage).numbers("world")
        return sorted(each for each in numbers if each < 0)

    assert [learned(stage) for stage in (1, 2, 3)] == [[], [-3], [-3, -3, -3, -2, -1]]


def test_traces_and_basis_functions_both_reach_beyond_the_last_state(slides):
    screen = slides.show("summary", "Two ways")
    (table, traced), (_, smooth) = screen.lines("time"), screen.lines("space")
    assert table == approx([0] * 20 + [0.5])
    assert traced == approx(0.5 * 0.85 ** np.arange(20, -1, -1))
    assert np.count_nonzero(smooth > 0.05) >= 5


def test_credit_is_a_rectangle_or_an_exponential(slides):
    screen = slides.show("n-step-or-traces", "Two ways")
    [window], [trace] = screen.lines("window"), screen.lines("trace")
    assert window == approx([0] * 11 + [1] * 6) and trace == approx(0.8 ** np.arange(16, -1, -1))


def test_scaled_methods_learn_alike_at_every_cell_size(slides):
    screen = slides.show("n-step-or-traces", "cell size")
    for figure, first_episode in ("steps", 5), ("traces", 1):
        curves = np.array(screen.lines(figure))
        assert ((curves > 0).argmax(axis=1) + 1 == first_episode).all()
        assert np.ptp(curves, axis=0).max() < 0.1


@pytest.mark.parametrize(("title", "count"), [("Quiz: 3-step", 3), ("Quiz: the same", 5)])
def test_the_thirteen_steps_raise_the_values_before_the_reward(slides, title, count):
    shown = [each for each in slides.show("n-step-or-traces", title).numbers("world") if each]
    assert sorted(shown) == approx([*0.95 ** np.arange(count)[::-1], 1], abs=0.006)


def test_basis_functions_sum_to_the_value_and_generalize(slides):
    total, *terms = slides.show("table-to-rbf", "smooth value").lines("sum")
    assert total == approx(np.sum(terms, axis=0)) and total.min() > 0
    table, smooth = slides.show("table-to-rbf", "neighbours").lines("chart")
    assert np.count_nonzero(table) == 1 and np.count_nonzero(smooth > 0.05) >= 5


def test_the_car(slides):
    screen = slides.show("table-to-rbf", "Bins", 2)
    assert "18 entries" in screen.text("words")
    planes = screen.figure("world").findChildren(PlaneView)
    assert planes and all(plane.tracks.unvisited is None for plane in planes)
    assert 80 < slides.show("table-to-rbf", "surface").numbers("words")[-1] < 200
    boxes, table, bumps, network = slides.show("table-to-rbf", "speeds").lines("study")
    assert boxes[-10:].mean() > 500 > table[-10:].mean() and network[-1] < 250
    assert bumps[9] < table[9] / 2
    semi, full = slides.show("gradients", "learns better").lines("study")
    assert semi[-1] < 200 and full.min() == 1000


def test_the_full_gradient_also_moves_the_weights_of_the_next_value(slides):
    here, there = (np.exp(-((np.arange(1, 8) - state) ** 2) / (2 * 0.7**2)) for state in (3, 5))
    screen = slides.show("gradients", "action differs")
    assert np.array(screen.lines("semi")) == approx(np.array([0.1 * here, 0 * there]), abs=1e-6)
    assert np.array(screen.lines("full")) == approx(np.array([0.1 * here, -0.09 * there]), abs=1e-6)
    screen = slides.show("gradients", "is the same")
    assert screen.lines("full")[0] == approx(0.1 * (here - 0.9 * there), abs=1e-6)


def test_the_opening_pictures_agree_with_their_formulas(slides):
    # Traces give the state k steps before the goal α (γλ)ᵏ of its reward.
    shown = slides.show("policies", "is about").numbers("world")
    for value in 0.5 * 0.81 ** np.arange(5):
        assert min(abs(np.array(shown) - value)) < 0.006

    first, later = slides.show("bellman", "next return").lines("chart")
    assert [first[0], *later[1:]] == approx(0.8 ** np.arange(7), abs=0.001)

    [loss] = slides.show("gradients", "to a loss").lines("chart")
    assert loss == approx(np.linspace(-1, 1, 9) ** 2 / 2)

    of_value, of_target = slides.show("gradients", "target fixed").lines("chart")
    assert (np.argmax(of_value), np.argmax(of_target)) == (2, 4)  # w₃ at s, and w₅ at s′
