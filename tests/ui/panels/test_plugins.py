"""The panels with a plug-in's world, and with a plug-in's method that has two components."""

from pathlib import Path

import pytest
from PySide6.QtCore import Qt

import tdlab

EXAMPLES = Path(__file__).parents[3] / "docs" / "examples"


def headings(panel):
    return [heading.text for heading in panel.table.content.headings]


@pytest.fixture
def actor_critic(start):
    tdlab.load_plugin(Path(__file__).parents[2] / "samples/plugins/actor_critic.py")
    app = start()
    app.choose("algorithm", "actor-critic")
    app.go_to(40)
    return app


def test_the_table_has_one_column_for_a_critic_and_the_trace_names_a_component(actor_critic):
    table = actor_critic.panel("Table")
    assert headings(table) == ["Critic", "Actor up", "Actor right", "Actor down", "Actor left"]
    trace = actor_critic.panel("Trace")
    updated = trace.table.content.entry(39, headings(trace).index("updated")).text
    assert updated.split()[0] in ("V", "h")


def test_why_goes_from_the_critic_to_the_actor_and_back(actor_critic):
    app = actor_critic
    table = app.panel("Table").table
    table.activated.emit(table.content.index(36, 0))
    why = app.panel("Why")
    app.answered()
    assert list(why.component.options.values()) == ["Critic", "Actor"]
    assert (why.name.text(), why.action.isVisible()) == ("V((3, 0))", False)
    assert headings(why) == ["step", "target", "δ", "α", "change", "new"]
    why.component.pick(2)
    app.answered()
    assert (why.name.text(), why.action.isVisible()) == ("h((3, 0), up)", True)
    assert headings(why) == ["step", "δ ∇ln π", "β", "change", "new"]
    why.component.pick(1)
    app.answered()
    assert why.name.text() == "V((3, 0))"


def test_a_continuous_world_is_chosen_shown_and_driven(start):
    tdlab.load_plugin(EXAMPLES / "puddle_world.py")
    app = start()
    assert app.choose("world", "puddle-world").config.world.title == "Puddle world"
    assert app.panel("Set-up").controls["values"].isVisible()
    assert app.view.isVisible()
    record = app.keys(["d", Qt.Key.Key_Right]).explanation.record
    assert record.action == 1
    drive_bar = app.panel("World").drive_bar
    assert [button.text() for button in drive_bar.buttons] == [
        "↑ up",
        "→ right",
        "↓ down",
        "← left",
    ]
    assert app.click(drive_bar.buttons[0]).step == 2
