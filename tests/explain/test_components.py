"""A method with a critic of state values and an actor that learns by increments."""

from pathlib import Path

import pytest

import tdlab
from tdlab.debugger.bellman_equation import equation_of
from tdlab.debugger.episode import episode_at
from tdlab.debugger.tasks import finish
from tdlab.explain.diagram import ACTION, STATE
from tdlab.explain.position import LINE
from tests.support.reading import check_lines

ACTOR_CRITIC = Path(__file__).parents[1] / "samples/plugins/actor_critic.py"
ABOVE_START = (24,)
ACTOR = 2


@pytest.fixture
def run(interpreted):
    """One step up from the start, with δ = −1 and all four actions equally likely."""
    tdlab.load_plugin(ACTOR_CRITIC)
    run = tdlab.Run("cliff", "actor-critic", policy="softmax", alpha=0.5, beta=0.2, gamma=0.9)
    run.drive("up")
    return run


def rows(explanation):
    return [str(row).strip() for row in explanation.formula.rows]


def test_the_critic_is_explained_as_a_state_value(run):
    critic = run.explain().at(0)
    assert rows(critic)[::2] == ["target = R + γ V(S′)", "δ = target − V(S)", "V(S) ← V(S) + α δ"]
    assert critic.subject == "(3, 0)"
    [action] = critic.diagram.children
    [next_state] = action.children
    assert [node.shape for node in (critic.diagram, action, next_state)] == [STATE, ACTION, STATE]
    assert not next_state.children


def test_an_increment_is_a_product_of_its_factors(run):
    actor = run.explain().at(1)
    assert rows(actor) == ["h(S, a) ← h(S, a) + β δ ∇ln π", "= 0 + 0.2 × (−1) × 0.75 = −0.15"]
    assert [node.name for node in actor.diagram.children] == ["δ = −1", "∇ln π = 0.75"]
    assert actor.remarks[-1] == "The increment is negative, so the value falls."
    assert r"\beta \delta \nabla \ln \pi" in actor.latex
    assert actor.reads == []


def test_each_update_stops_on_its_own_lines(run):
    explanation = run.explain()
    parts = [(each.index, each.pseudocode[each.line].part) for each in explanation.lines]
    assert parts == [
        *((0, part) for part in ("choose", "act", "target", "error", "write")),
        *((index, "Actor") for index in (1, 2, 3, 4)),
        (4, "advance"),
    ]
    stepped = [explanation.first(LINE)]
    while following := stepped[-1].following(LINE):
        stepped.append(following)
    assert stepped == explanation.lines


def test_the_question_on_an_increment_hides_only_its_result(run):
    actor = run.explain().at(1)
    question = actor.question()
    assert (rows(question)[1], question.remarks, question.updates_written) == (
        "= ?",
        ["β = 0.2."],
        1,
    )
    assert run.check_answer(-0.15, actor).right
    assert "without β" in str(run.check_answer(-0.75, actor))
    assert "without ∇ln π" in str(run.check_answer(-0.2, actor))
    assert "Not yet" in str(run.check_answer(-0.17, actor))


def test_later_updates_add_up_as_printed(run):
    run.advance(steps=30)
    for step in range(20, 31):
        for explanation in run.explain(step).updates:
            check_lines(explanation.formula)


def test_history_and_chain_name_the_factors(run):
    [cause] = run.history((3, 0), "up", table=ACTOR)
    assert str(cause).endswith("δ × ∇ln π −0.75, β 0.2: 0 → −0.15")
    ending = run.chain((3, 0), "up", table=ACTOR).ending
    assert "an increment with δ = −1 and ∇ln π = 0.75" in ending


def test_a_critics_value_has_a_history_and_a_chain(run):
    run.drive("down")
    [cause] = run.history((2, 0))
    assert (cause.source, cause.target) == ("V((2, 0))", pytest.approx(-1.45))
    chain = run.chain((2, 0))
    assert [link.value for link in chain.links] == pytest.approx([-0.725, -0.5, 0])
    assert all(link.name.startswith("V(") for link in chain.links)


def test_the_bellman_equation_and_the_episode_read_the_critic(run):
    equation = equation_of(run.learner, ABOVE_START, column=0)
    assert not equation.by_action
    assert equation.sides == pytest.approx((0, -1 + 0.9 * 0.25 * -0.5))  # down leads to the start
    run.drive("down")
    assert finish(episode_at(run.timeline, 0, run.step)).errors == pytest.approx([-1, -1.45])


def test_preferences_are_not_offered_to_other_methods_as_values(run):
    assert all("acts on preferences" in target.why_not for target in run.other_targets())
