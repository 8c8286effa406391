"""A reference finds one value of one component, also after the world has been edited."""

from dataclasses import replace

import pytest

import tdlab
from tdlab.algorithms.support.spec import Component
from tdlab.config.run_config import RunConfig
from tdlab.config.value_ref import ValueRef, parse_value_ref
from tdlab.core import registry
from tdlab.engine.learner import Learner
from tests.support.worlds import grid

CRITIC = Component("Critic", "V", by_action=False, acts=False)
ACTOR = Component("Actor", "h")


@pytest.fixture
def actor_critic(monkeypatch):
    """Double Q's entry in the registry, with the declarations of an actor-critic."""
    spec = registry.ALGORITHMS["double-q"].load()
    spec = replace(spec, components=(CRITIC, ACTOR), policies=("softmax",))
    monkeypatch.setattr(RunConfig, "_declared_method", spec)
    return RunConfig(grid("S..G"), "double-q")


@pytest.mark.parametrize("table", [2, "2", "Q₂", "Q_2"])
def test_a_table_is_given_by_number_name_or_symbol(table):
    config = RunConfig(grid("S..G"), "double-q")
    assert parse_value_ref(config, (0, 1), "up", table).name_in(config) == "Q₂((0, 1), up)"


@pytest.mark.parametrize(
    ("algorithm", "message"), [("sarsa", "name no table"), ("double-q", r"1 \(Q₁\) or 2 \(Q₂\)")]
)
def test_an_unknown_table_is_refused(algorithm, message):
    with pytest.raises(tdlab.InputError, match=message):
        parse_value_ref(RunConfig(grid("S..G"), algorithm), (0, 1), "up", 3)


def test_a_component_of_state_values_has_no_action(actor_critic):
    critic = parse_value_ref(actor_critic, (0, 1), table="critic")
    assert critic == ValueRef((0, 1), "", 1) == parse_value_ref(actor_critic, (0, 1))
    assert critic.name_in(actor_critic) == "V((0, 1))"
    assert ValueRef.at(actor_critic, *critic.find_in(actor_critic)) == critic
    assert ValueRef((0, 1), "up").name_in(actor_critic) == "h((0, 1), up)"
    with pytest.raises(tdlab.InputError, match="Critic learns state values"):
        parse_value_ref(actor_critic, (0, 1), "up", 1)


def test_a_method_can_restrict_its_policies(actor_critic):
    assert list(actor_critic.parameters["policy"].options) == [actor_critic.policy] == ["softmax"]


def test_each_component_keeps_its_values_when_the_world_grows(actor_critic):
    values = {ValueRef((0, 1), "", 1): 3.0, ValueRef((0, 1), "left", 2): 5.0}
    learner = Learner(actor_critic)
    for value_ref, value in values.items():
        learner.overwrite(value_ref, value)
    learner.change(actor_critic.with_world(grid("S....G").with_changes(moves=8)), None)
    assert {value_ref: learner.value_of(value_ref) for value_ref in values} == values
