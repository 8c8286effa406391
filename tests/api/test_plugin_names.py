"""A plug-in may take the name of a built-in method, world or parameter that is not reserved."""

import pytest

import tdlab
from tdlab.core import catalogue, registry
from tdlab.core.parameter import Switch
from tdlab.core.plugin_entries import RESERVED_NAMES, RESERVED_PARAMETERS

pytestmark = pytest.mark.usefixtures("interpreted")
METHOD = """
from typing import NamedTuple
import numpy as np
from tdlab.plugin import Number, algorithm

OWN = Number(name="{parameter}", title="Mine", help="", default=2.5, low=-3, high=3)

@algorithm("{name}", target="", parameters=[OWN], make=lambda s, a: {{"{array}": np.zeros(1)}})
class Mine(NamedTuple):
    {parameter}: float
    {array}: np.ndarray

    def learn(self, agent, t):
        agent.update(t.state, t.action, self.{parameter})

    def forget(self):
        pass
"""
FREE_METHODS = [name for name in registry.ALGORITHMS if name not in RESERVED_NAMES]
FREE_PARAMETERS = [name for name in catalogue.LEARNING if name not in RESERVED_PARAMETERS]


def load(tmp_path, name="mine", parameter="own", array="memory"):
    path = tmp_path / "mine.py"
    path.write_text(METHOD.format(name=name, parameter=parameter, array=array))
    tdlab.load_plugin(path)


def first_value(run):
    run.drive("up")
    return run.value((3, 0), "up")


def test_it_takes_any_free_name_of_a_method_and_is_listed_once(tmp_path):
    for name in FREE_METHODS:
        load(tmp_path, name)
        assert first_value(tdlab.Run("cliff", name, alpha=1)) == 2.5
        headings = [heading for heading, methods in registry.FAMILIES.items() if name in methods]
        assert headings == [registry.PLUGIN_TOPIC]


@pytest.mark.parametrize("name", ["own", *FREE_PARAMETERS])
def test_its_parameter_has_its_own_range_and_default_and_is_saved(tmp_path, name):
    load(tmp_path, parameter=name)
    assert tdlab.Run("cliff", "mine").parameters[name] == 2.5
    run = tdlab.Run("cliff", "mine", alpha=1, **{name: -1.5})
    assert first_value(run) == -1.5
    run.save(tmp_path / "run.tdlab")
    assert tdlab.load(tmp_path / "run.tdlab").parameters[name] == -1.5
    with pytest.raises(tdlab.InputError, match="must be"):
        tdlab.Run("cliff", "mine", **{name: 4})


@pytest.mark.parametrize("name", ["n0", "epsilon_rate", "alpha_span", "epsilon_schedule"])
def test_a_parameter_named_like_a_schedules_changes_neither_alpha_nor_epsilon(tmp_path, name):
    load(tmp_path, parameter=name)
    run = tdlab.Run("cliff", "mine", alpha=0.5, epsilon=0.3, max_steps=5, **{name: 0.5})
    run.advance(episodes=4)
    assert run.explain().update.alpha == 0.5
    assert run.learner.loop.policy.epsilon.current[0] == 0.3


def test_other_methods_keep_their_meaning_of_a_shared_name(tmp_path):
    catalogue.LEARNING["careful"] = Switch(name="careful", title="", help="", default=False)
    other = tmp_path / "other.py"
    other.write_text(
        METHOD.format(name="other", parameter="careful", array="memory").replace("[OWN]", "[]")
    )
    tdlab.load_plugin(other)
    load(tmp_path, parameter="careful")
    assert tdlab.Run("cliff", "other").parameters["careful"] is False
    for text in "yes", "1":
        tdlab.Run("cliff", "other", careful=text).save(tmp_path / "run.tdlab")
        assert tdlab.load(tmp_path / "run.tdlab").parameters["careful"] is True
    with pytest.raises(tdlab.InputError, match="yes or no"):
        tdlab.Run("cliff", "other", careful=2.5)


def test_an_array_may_have_the_name_of_a_parameter(tmp_path):
    load(tmp_path, array="sigma")
    run = tdlab.Run("cliff", "mine", alpha=1)
    assert "sigma" not in run.parameters
    assert first_value(run) == 2.5


def test_it_takes_the_name_of_a_world(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "from tdlab.plugin import world\n"
        "@world('gridworld')\n"
        "def mine():\n"
        "    yield 'a', 'go', 'b', 1, 7\n"
    )
    tdlab.load_plugin(path)
    assert tdlab.solve("gridworld").start_value == 7
    assert list(registry.worlds_by_topic()[registry.PLUGIN_TOPIC]) == ["gridworld"]


@pytest.mark.parametrize(
    ("names", "message"),
    [({"name": "sarsa"}, "is taken"), ({"parameter": "alpha"}, "tdlab has a parameter alpha")],
)
def test_reserved_names_are_refused(tmp_path, names, message):
    with pytest.raises(tdlab.InputError, match=message):
        load(tmp_path, **names)
