"""What each page of the lesson on policy gradients claims is on its screen."""

import numpy as np
import pytest

from tdlab.solvers.bellman import Bellman

LESSON = "policy-gradients"


def test_no_deterministic_policy_gets_through_the_corridor(slides):
    assert "Neither" in slides.show(LESSON, "look alike").text("words")
    bellman = Bellman(slides.renderer.scene.content.frames[0].config.world.model)
    for always in np.eye(2):
        assert bellman.evaluate(np.tile(always, (4, 1)), 1.0).start_value == -np.inf


def test_the_best_probability_lies_between_the_ends(slides):
    [values] = slides.show(LESSON, "can be random").lines("chart")
    assert (values.argmax() + 1) / 20 == 0.6
    assert values[[0, 11, -1]] == pytest.approx([-82.1, -11.7, -44.2], abs=0.05)


@pytest.mark.parametrize(("stage", "difference"), [(1, 0), (2, 1), (3, 1)])
def test_the_probabilities_are_the_softmax_of_the_preferences(slides, stage, difference):
    screen = slides.show(LESSON, "Preferences", stage)
    [(left, right)], [policy] = screen.lines("preferences"), screen.lines("policy")
    assert right - left == difference
    weights = np.exp([left, right])
    assert policy == pytest.approx(weights / weights.sum(), abs=0.005)


def test_the_updates_follow_the_theorem(slides):
    assert "action taken" not in slides.show(LESSON, "Climb", stage=1).text("derivation")
    assert "every other action" in slides.show(LESSON, "Climb").text("derivation")


def test_the_detour_becomes_likelier_only_at_the_end(slides):
    assert slides.show(LESSON, "One episode", stage=2).lines("chart")[0].tolist() == [0.25] * 4
    up, *others = slides.show(LESSON, "One episode").lines("chart")[0]
    assert up > 0.25 > max(others)


def test_the_baseline_learns_sooner(slides):
    screen = slides.show(LESSON, "A baseline")
    plain, with_baseline = screen.lines("study")[:2]
    assert with_baseline[4] > -15 > -30 > plain[4]
    assert np.mean(plain[-5:]) > -14


def test_the_same_error_is_in_the_critics_update_and_the_actors(slides):
    def policy():
        return slides.renderer.scene.content.frames[0].action_probabilities[0]

    asked = slides.show(LESSON, "One TD error", stage=1)
    assert (asked.numbers("critic"), asked.text("derivation")) == ([-4, -1], "")
    assert slides.show(LESSON, "One TD error", stage=3).numbers("critic") == [-3, -1]
    assert policy().tolist() == [0.25] * 4
    updates = slides.show(LESSON, "One TD error").text("derivation").replace(" ", "")
    assert all(each in updates for each in ("(−4)=2", "βδ=0.5×2", "0.5×2×0.75", "−0.5×2×0.25"))
    weights = np.exp([-0.25, 0.75, -0.25, -0.25])
    assert policy() == pytest.approx(weights / weights.sum())


def test_the_policy_becomes_sure_and_avoids_most_of_the_edge(slides):
    def policy_at(stage):
        slides.show(LESSON, "sharpens", stage)
        return slides.renderer.scene.content.frames[0].action_probabilities

    early, late = policy_at(1), policy_at(2)
    path = [36]
    while path[-1] != 47 and len(path) < 30:
        path.append(path[-1] + (-12, 1, 12, -1)[late[path[-1]].argmax()])
    assert path[-1] == 47
    assert late[path[:-1]].max(axis=1).mean() > 0.95 > 0.7 > early[path[:-1]].max(axis=1).mean()
    assert len(set(path) & set(range(25, 35))) < 5


def test_the_summary_adds_one_method_at_a_time(slides):
    texts = [slides.show(LESSON, "From REINFORCE", stage).text("table") for stage in (2, 3)]
    assert ["Actor-critic" in text for text in texts] == [False, True]
