"""The world, the method, and the parameters that apply to them."""

import random
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from tdlab.core import catalogue
from tdlab.core.parameter import Choice
from tdlab.core.registry import ALGORITHMS, WORLDS
from tdlab.ui.fields import Control
from tdlab.ui.model.document import Document, built_in_document
from tdlab.ui.model.session import Session
from tdlab.ui.widgets import Disclosure, Picker, button, column, fill, label, scrolling, yielding
from tdlab.worlds.grid import Grid

WORLD_PARAMETERS = {**catalogue.WORLD_OPTIONS, **catalogue.GRID_RULES}


class SetupPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.world, self.algorithm = Picker("World"), Picker("Algorithm")
        self.world.picked.connect(self._on_world)
        self.algorithm.picked.connect(session.set_algorithm)
        self.summary, self.help = (label(style="caption", wrap=True) for _ in range(2))
        self.help.setContentsMargins(12, 4, 10, 6)
        self.new_seed = button("New seed", "Start again with other luck", self._on_new_seed)
        declared = {**catalogue.LEARNING, **WORLD_PARAMETERS}
        self.controls = {name: Control(parameter) for name, parameter in declared.items()}
        self.controls["seed"] = Control(catalogue.SEED, beside=self.new_seed)
        for name, control in self.controls.items():
            control.changed.connect(partial(self._on_parameter, name))
            control.noticed.connect(self.help.setText)

        basic = [each for each in self.controls.values() if each.parameter.basic]
        further = [self.controls[name] for name, p in catalogue.LEARNING.items() if not p.basic]
        rules = [self.controls[name] for name in WORLD_PARAMETERS]
        self.more = Disclosure("More parameters", column(*further, spacing=9))
        self.rules = Disclosure("World rules", column(*rules, spacing=9))
        content = column(
            column(label("World", "caption"), yielding(self.world), spacing=3),
            column(
                label("Algorithm", "caption"), yielding(self.algorithm), self.summary, spacing=3
            ),
            *basic,
            column(self.more, self.rules, spacing=4),
            None,
            margins=(11, 10, 11, 4),
            spacing=10,
        )
        self.scroller = scrolling(content)
        fill(self, column((self.scroller, 1), self.help, spacing=0))
        self.setMinimumWidth(226)
        session.setup_changed.connect(self._show_setup)
        session.documents_changed.connect(self._show_worlds)
        self._show_worlds()
        self._show_setup()

    def _show_worlds(self) -> None:
        current = self.session.document
        worlds: dict[str | Document, str] = {name: entry.title for name, entry in WORLDS.items()}
        for document in self.session.documents:
            if document is current or document.modified or document.path:
                worlds[document] = document.title + " •" * document.modified
        self.world.offer(worlds, current.built_in or current)
        self.world.setToolTip(WORLDS[current.built_in].summary if current.built_in else "")

    def _show_setup(self) -> None:
        setup, document = self.session.setup, self.session.document
        titles = {name: entry.title for name, entry in ALGORITHMS.items()}
        self.algorithm.offer(titles, setup.algorithm)
        self.summary.setText(ALGORITHMS[setup.algorithm].summary)
        values = {**setup.settings, "seed": setup.seed}
        if isinstance(setup.world, Grid):
            values.update(setup.world.rules)
            if not setup.world.wind.any():
                del values["gusts"]
        for name in WORLDS[document.built_in].options if document.built_in else ():
            values[name] = document.options.get(name, WORLD_PARAMETERS[name].default)
        for name, control in self.controls.items():
            parameter = setup.parameters.get(name, control.parameter)
            no_choice = isinstance(parameter, Choice) and len(parameter.options) == 1
            control.setVisible(name in values and not no_choice)
            if name in values:
                control.show_value(parameter, values[name])

    def _on_world(self, picked: str | Document) -> None:
        current = self.session.document
        if picked not in (current, current.built_in):
            self.session.open(built_in_document(picked) if isinstance(picked, str) else picked)

    def _on_parameter(self, name: str, value: Any) -> None:
        session, world = self.session, self.session.setup.world
        if name == "seed":
            session.set_seed(value)
        elif name in catalogue.GRID_RULES and isinstance(world, Grid):
            text = f"change of {catalogue.GRID_RULES[name].title.lower()}"
            session.edit(text, world.with_changes(**{name: value}), merging=name == "slip")
        elif name in catalogue.WORLD_OPTIONS and session.document.built_in:
            options = {**session.document.options, name: value}
            session.set_options(built_in_document(session.document.built_in, options))
        elif name in session.setup.parameters:
            session.set_parameter(name, value)

    def _on_new_seed(self) -> None:
        others = (
            seed for seed in random.sample(range(10_000), 2) if seed != self.session.setup.seed
        )
        self.session.set_seed(next(others))
