"""The Set-up panel: the world, the method, and the parameters that apply to them."""

import random
import re
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QWidget

from tdlab.algorithms.support.spec import trace_decay
from tdlab.config.compatibility import incompatibility
from tdlab.config.run_config import RunConfig
from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.core.parameter import BY_COUNT, Choice, Number, StepSize
from tdlab.core.plugin_entries import SharedParameter
from tdlab.core.registry import (
    ALGORITHMS,
    FAMILIES,
    PLUGIN_TOPIC,
    WORLDS,
    RegistryEntry,
    worlds_by_topic,
)
from tdlab.core.rounding import format_number
from tdlab.ui.panels.learner_tabs import LearnerTabs
from tdlab.ui.session.document import Document, built_in_document
from tdlab.ui.session.session import Session
from tdlab.ui.widgets.buttons import Disclosure, button, toggle
from tdlab.ui.widgets.fields import ParameterControl
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import box_layout, column, fill, scrolling, shrinkable
from tdlab.ui.widgets.topic_picker import ListEntry, TopicPicker
from tdlab.worlds.finite.finite_world import FiniteWorld, greedy_probabilities

LEARNED = "learned"  # an extra choice of policy: the last greedy policy, as a fixed one
ACTION_SELECTION_PARAMETERS = (
    "policy",
    "target",
    "epsilon",
    "epsilon_schedule",
    "epsilon_decay",
    "temperature",
    "ties",
)
BESIDE_VALUE_FUNCTION = ("values", "bins", "order")


def _listed(topics: dict[str, dict[str, RegistryEntry]]) -> dict[str, list[ListEntry]]:
    return {
        topic: [ListEntry(name, each.title, each.summary, name) for name, each in entries.items()]
        for topic, entries in topics.items()
    }


class SetupPanel(QWidget):
    """Edits the run's configuration. It has a control for every parameter, and hides the unused."""

    commanded = Signal(str)  # the name of a command for the window to run

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.world = TopicPicker("World")
        self.world.picked.connect(self._on_world)
        self.algorithm = TopicPicker("Method", self._why_method_is_unsuited)
        self.algorithm.picked.connect(self._on_algorithm)
        self.objection = label(style="error", wrap=True)  # why a method cannot be chosen
        self.summary = label(style="caption", wrap=True)
        self.help = label(style="caption", wrap=True)
        self.help.setContentsMargins(12, 4, 10, 6)
        self.new_seed = button("New", "Start again with another random seed", self._on_new_seed)
        self.by_count = toggle(
            BY_COUNT, "Make each value the mean of its targets", self._on_by_count
        )
        self.by_state = button(
            "…", "Type or paste them by state", lambda: self.commanded.emit("starting")
        )
        self.policy_button = button(
            "Type the fixed policy…", "", lambda: self.commanded.emit("policy")
        )
        self.factor = label(style="range")  # the decay of traces, γλ
        declared = {**catalogue.LEARNING, **catalogue.OF_WORLDS, "seed": catalogue.SEED}
        self._buttons = {"seed": self.new_seed, "alpha": self.by_count, "initial": self.by_state}
        self.controls = {
            name: ParameterControl(parameter, self._buttons.get(name))
            for name, parameter in declared.items()
        }
        for control in self.controls.values():
            self._connect(control)
        self.learners = LearnerTabs(session)
        self._lay_out()
        session.config_changed.connect(self._show_config)
        session.documents.changed.connect(self._show_worlds)
        session.runs.switched.connect(self.help.clear)
        self._show_worlds()
        self._show_config()

    def _lay_out(self) -> None:
        # The choice of value function moves between these two.
        self._basic_slot = column(spacing=9)
        self._advanced_slot = column(spacing=9)
        basic: list[QWidget] = [self._basic_slot]
        basic += [control for control in self.controls.values() if control.parameter.basic]
        basic.insert(basic.index(self.controls["target"]) + 1, self.policy_button)
        basic.insert(basic.index(self.controls["lambda"]) + 1, self.factor)
        advanced = [
            self._advanced_slot if name == "values" else self.controls[name]
            for name, parameter in catalogue.LEARNING.items()
            if not parameter.basic and name not in BESIDE_VALUE_FUNCTION[1:]
        ]
        rules = [self.controls[name] for name in catalogue.OF_WORLDS if name != "motion"]
        self.more = Disclosure("More parameters", column(*advanced, spacing=9))
        self.rules = Disclosure("World rules", column(*rules, spacing=9))
        self._content = column(
            column(label("World", "caption"), shrinkable(self.world), spacing=3),
            self.controls["motion"],
            column(
                self.learners,
                shrinkable(self.algorithm),
                self.objection,
                self.summary,
                self.learners.links,
                spacing=3,
            ),
            *basic,
            column(self.more, self.rules, spacing=4),
            None,
            margins=(9, 8, 8, 4),
            spacing=10,
        )
        self.scroller = scrolling(self._content)
        fill(self, column((self.scroller, 1), self.help, spacing=0))
        self.setMinimumWidth(196)

    def _connect(self, control: ParameterControl) -> None:
        control.changed.connect(partial(self._on_parameter, control.parameter.name))
        control.help_requested.connect(self.help.setText)

    def _show_worlds(self) -> None:
        current = self.session.document
        topics = _listed(worlds_by_topic())
        for document in self.session.documents:
            if document.modified or document.path or (document is current and not current.built_in):
                title = f"{document.title} •" if document.modified else document.title
                entry = ListEntry(document, title, str(document.path or "Not saved yet."))
                topics.setdefault(PLUGIN_TOPIC, []).append(entry)
        self.world.offer_topics(topics, current.built_in or current)
        self.world.setToolTip(WORLDS[current.built_in].summary if current.built_in else "")

    def scroll_to_parameters(self, hint: str) -> None:
        """Scroll to the numeric parameter whose symbol occurs in `hint`, or else to the first."""
        symbols = re.findall(r"\w+", hint)
        numeric = [
            control
            for control in self.controls.values()
            if isinstance(control.parameter, Number) and control.isVisible()
        ]
        if numeric:
            target = next(
                (each for each in numeric if each.parameter.symbol in symbols), numeric[0]
            )
            box_layout(self._content).activate()
            top = target.mapTo(self._content, QPoint()).y()
            self.scroller.verticalScrollBar().setValue(top - 8)

    def _show_config(self) -> None:
        """Show the controls that apply to the configuration, with its values."""
        config = self.session.config
        self._show_algorithms()
        self.summary.setText(ALGORITHMS[config.algorithm].summary)
        self._place_value_function(config)
        self._add_plugin_controls(config)
        values = self._applicable_values()
        for name, control in self.controls.items():
            parameter = config.parameters.get(name, control.parameter)
            if isinstance(parameter, Choice) and name == "policy" and self._learned_policy_fits():
                options = {**parameter.options, LEARNED: "Greedy, as just learned"}
                parameter = replace(parameter, options=options)
            no_choice = isinstance(parameter, Choice) and len(parameter.options) == 1
            control.setVisible(name in values and not no_choice)
            if name in values:
                control.show_value(parameter, values[name])
        self.more.setVisible(not config.method.is_recorded)
        self.rules.setVisible(any(name in values for name in catalogue.OF_WORLDS))
        self.by_count.setVisible(isinstance(config.parameters.get("alpha"), StepSize))
        self.by_count.setChecked(config.alpha_by_count)
        is_fixed = "fixed" in (values.get("policy"), values.get("target"))
        self.policy_button.setVisible(is_fixed and not config.world.program)
        self.factor.setVisible(config.method.traced)
        decay = format_number(trace_decay(config.settings), ".4g")
        self.factor.setText(f"Traces shrink by {decay} a step")

    def _applicable_values(self) -> dict[str, Any]:
        """Return the values of the parameters that should be shown, by name."""
        config = self.session.config
        document = self.session.document
        values = {**config.settings, "seed": config.seed, **config.world.shown_parameters}
        if config.method.is_recorded:
            return {"gamma": config.gamma}  # for the exact values
        if config.world.program:  # The recording gives the world and the starting values.
            return {name: value for name, value in config.settings.items() if name != "initial"}
        if len(config.world.action_names) == 1:
            for name in ACTION_SELECTION_PARAMETERS:
                values.pop(name, None)
        if document.built_in:
            values |= {**WORLDS[document.built_in].options, **document.options}
        return values

    def _add_plugin_controls(self, config: RunConfig) -> None:
        """Add a control, above the seed's, for each parameter that the catalogue lacks.

        Replace one whose name this method or world uses for something else than the last did.
        """
        layout = box_layout(self._content)
        for name, parameter in {**config.parameters, **config.world.adapted_rules}.items():
            old = self.controls.get(name)
            is_shared = isinstance(catalogue.LEARNING.get(name), SharedParameter)
            is_changed = old and (is_shared or old.parameter.help != parameter.help)
            if old and is_changed and old.parameter != parameter:
                control = self.controls[name] = ParameterControl(parameter, self._buttons.get(name))
                self._connect(control)
                box_layout(old.parentWidget() or self._content).replaceWidget(old, control)
                old.hide()
                old.deleteLater()
            if name not in self.controls:
                control = self.controls[name] = ParameterControl(parameter)
                self._connect(control)
                layout.insertWidget(layout.indexOf(self.controls["seed"]), control)

    def _place_value_function(self, config: RunConfig) -> None:
        """Put the value function and its size at the top, or under More while it is a table."""
        slot = self._basic_slot if config.approximate else self._advanced_slot
        for name in BESIDE_VALUE_FUNCTION:
            if self.controls[name].parent() is not slot:
                box_layout(slot).addWidget(self.controls[name])
        for each in self._basic_slot, self._advanced_slot:
            each.setVisible(each is slot and config.supports_features)

    def _show_algorithms(self) -> None:
        config = self.session.config
        families = FAMILIES
        if config.method.is_recorded:
            families = {"": {config.algorithm: ALGORITHMS[config.algorithm]}}
        self.algorithm.offer_topics(_listed(families), config.algorithm)
        self.objection.hide()

    def _why_method_is_unsuited(self, name: str) -> str:
        reason = incompatibility(name, self.session.config.world)
        return reason and f"Not here: {reason}."

    def _learned_policy_fits(self) -> bool:
        """Whether a prediction method could evaluate the last control run's greedy policy."""
        learned = self.session.last_control_frame
        config = self.session.config
        return (
            learned is not None
            and config.method.is_prediction
            and not config.world.program
            and learned.config.world.view_kind == config.world.view_kind
            and learned.config.world.title == config.world.title
            and learned.config.world.same_layout(config.world)
        )

    def _on_algorithm(self, name: str) -> None:
        try:
            self.session.learners.set_algorithm(name)
        except InputError as error:
            self._show_algorithms()
            self.objection.setText(str(error))
            self.objection.show()

    def _on_by_count(self) -> None:
        self.session.learners.set_parameter("alpha", BY_COUNT if self.by_count.isChecked() else 0.1)

    def _on_world(self, picked: str | Document) -> None:
        current = self.session.document
        if picked not in (current, current.built_in):
            self.session.runs.open(built_in_document(picked) if isinstance(picked, str) else picked)

    def _on_parameter(self, name: str, value: Any) -> None:
        try:
            self._apply_parameter(name, value)
        except InputError as error:  # a field checks its range, but not the configuration
            self._show_config()
            self.controls[name].show_error(str(error))

    def _apply_parameter(self, name: str, value: Any) -> None:
        """Pass a changed value to its owner: the seed, the world or the learner."""
        session = self.session
        world = session.config.world
        if name == "seed":
            session.learners.set_seed(value)
        elif name == "motion":
            session.runs.change_motion(value)
        elif name in world.rules:
            text = f"change of {catalogue.RULES[name].title.lower()}"
            session.editor.edit(text, world.with_changes(**{name: value}), merging=name == "slip")
        elif name in catalogue.WORLD_OPTIONS and session.document.built_in:
            options = {**session.document.options, name: value}
            session.runs.set_options(built_in_document(session.document.built_in, options))
        elif name == "actions" and name in world.shown_parameters:
            session.runs.restart_in("change of actions", world.with_changes(actions=value))
        elif (name, value) == ("policy", LEARNED) and world.is_finite:
            assert (
                session.last_control_frame is not None
                and session.last_control_frame.action_scores is not None
            )
            probabilities = greedy_probabilities(session.last_control_frame.action_scores)
            session.learners.follow_policy(
                FiniteWorld.require(world).entries_of(probabilities, skip=0)
            )
            self._show_config()
        elif name in session.config.parameters:
            session.learners.set_parameter(name, value)

    def _on_new_seed(self) -> None:
        others = (
            seed for seed in random.sample(range(10_000), 2) if seed != self.session.config.seed
        )
        self.session.learners.set_seed(next(others))
