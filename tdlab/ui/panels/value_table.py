"""The learned values as numbers, with those that the update read and wrote marked."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut

from tdlab.explain import formula
from tdlab.explain.numerals import numeral
from tdlab.ui import theme
from tdlab.ui.model.frame import Frame
from tdlab.ui.model.session import Session
from tdlab.ui.panel import Panel
from tdlab.ui.panels.sheet import Entry, Heading, Sheet
from tdlab.ui.widgets import button, column, fill, label, row
from tdlab.worlds.grid import Grid
from tdlab.worlds.mountain_car import MountainCar
from tdlab.worlds.tiles import can_stand

READ, WRITTEN = (theme.PARTS[formula.NEXT], "#fdeada"), (theme.PARTS[formula.OLD], "#dcebfc")


class ValueTable(Panel):
    rest = 0.15

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sheet = Sheet("Learned values")
        self.sheet.setSelectionBehavior(Sheet.SelectionBehavior.SelectRows)
        self.copy_button = button("Copy", "Copy the whole table, for a spreadsheet", self.copy)
        shortcut = QShortcut(QKeySequence.StandardKey.Copy, self.sheet)
        shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        shortcut.activated.connect(self._copy_selection)
        self._key = row(*(_swatch(*pair) for pair in (("written", WRITTEN), ("read", READ))))
        footer = row(self._key, None, self.copy_button, margins=(4, 0, 6, 0))
        fill(self, column(self.sheet, footer, margins=(6, 0, 2, 0), spacing=2))
        self._world: object = None
        self._states, self._places = np.zeros(0, int), np.zeros((0, 2))
        self._values, self._names = np.zeros((0, 0)), list[str]()
        self._marks: dict[tuple[int, int], tuple[str, str]] = {}
        self._shown_step = 0

    def _list_states(self, frame: Frame) -> None:
        world = self._world = frame.setup.world
        if isinstance(world, Grid):
            self._states = np.flatnonzero(can_stand(world.tiles))
            self._places = np.column_stack(np.divmod(self._states, world.shape[1]))
        elif isinstance(world, MountainCar):
            sizes = zip(world.box, frame.values.shape, strict=False)
            axes = np.meshgrid(*(np.linspace(*ends, n) for ends, n in sizes), indexing="ij")
            self._places = np.column_stack([axis.ravel() for axis in axes]).round(10)
            self._states = np.arange(len(self._places))

    def draw(self, frame: Frame) -> None:
        setup, told = frame.setup, frame.shown if frame.setup.tabular else None
        if setup.world is not self._world:
            self._list_states(frame)
        self._values = frame.values.reshape(-1, frame.values.shape[-1])
        axes = ["row", "column"] if setup.tabular else ["position", "velocity"]
        self._names = axes + (list(setup.world.action_names) if setup.method.learns_q else ["V"])
        self._marks = {(state[0], action): READ for state, action in told.reads} if told else {}
        if told:
            self._marks[told.update.state[0], told.update.action] = WRITTEN
        self._key.setVisible(setup.tabular)
        headings = [Heading(name, "" if name in axes else "−000.000") for name in self._names]
        self.sheet.show_rows(headings, len(self._states), self._entry)
        if told and told.number != self._shown_step and not self.session.playing:
            self._shown_step = told.number
            for state in told.record.after[0], told.update.state[0]:
                place = int(np.searchsorted(self._states, state))
                self.sheet.scrollTo(self.sheet.content.index(place, 0))

    def _entry(self, place: int, column: int) -> Entry:
        if column < 2:
            return Entry(numeral(self._places[place, column], 4), theme.MUTED)
        cell = int(self._states[place]), column - 2
        text, mark = numeral(self._values[cell], 3), self._marks.get(cell)
        return Entry(text, *mark, bold=True) if mark else Entry(text)

    def _copy_selection(self) -> None:
        selection = self.sheet.selectionModel().selection()
        parts = map(selection.at, range(selection.count()))
        self.copy(sorted({r for part in parts for r in range(part.top(), part.bottom() + 1)}))

    def copy(self, places: Iterable[int] = ()) -> None:
        """Every digit, with the decimal mark that this computer's spreadsheets expect."""
        rows = list(places) or slice(None)
        table = zip(
            self._places[rows].tolist(), self._values[self._states[rows]].tolist(), strict=True
        )
        body = "\n".join("\t".join(map(repr, place + values)) for place, values in table)
        text = "\t".join(self._names) + "\n" + body.replace(".", QLocale().decimalPoint()) + "\n"
        QGuiApplication.clipboard().setText(text)


def _swatch(text: str, colours: tuple[str, str]) -> object:
    made = label(text)
    made.setStyleSheet(f"color: {colours[0]}; background: {colours[1]}; padding: 2px 7px")
    return made
