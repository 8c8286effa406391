"""The Model panel: a table of the model that a method has learned and plans with."""

import numpy as np

from tdlab.algorithms.support.learned_model import LearnedModel
from tdlab.explain.number_format import compact
from tdlab.explain.planning import is_planned
from tdlab.explain.symbols import REWARD
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, shrinkable
from tdlab.ui.widgets.text_table import ColumnHeader, TableCell, TextTable, text_width
from tdlab.ui.worker.frame import Frame

MEASURED_ROWS = 50  # the columns are sized from the first so many
TITLES = {"τ": "steps ago", "bonus": "bonus κ√τ"}


class ModelTable(Panel):
    """Lists the model's entries: the queued ones first, or else the one tried last."""

    redraw_interval = 0.2
    redraws_last = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TextTable("The learned model")
        self.table.setSelectionMode(TextTable.SelectionMode.NoSelection)
        self.summary = label(style="range")
        parts = (self.table, 1), shrinkable(self.summary)
        fill(self, column(*parts, margins=(6, 0, 2, 0), spacing=2))

    def draw(self, frame: Frame) -> None:
        model = frame.learned_model
        if model is None:
            self.table.show_rows([], 0, lambda row, index: TableCell(""))
            is_too_large = frame.config.method.learns_model
            self.summary.setText("This model is too large to show." if is_too_large else "")
            return
        rows = _ModelRows(frame, model)
        measured = [rows.texts(row) for row in range(min(len(rows), MEASURED_ROWS))]
        headings = [
            ColumnHeader(
                TITLES.get(name) or theme.appearance.notation.labels(name),
                max((texts[name] for texts in measured), key=text_width, default=""),
                theme.PARTS[REWARD] if name == "R" else "",
            )
            for name in rows.columns
        ]
        self.table.show_rows(headings, len(rows), rows.cell)
        self.summary.setText(rows.summary)


class _ModelRows:
    """The cells of the table for one frame."""

    def __init__(self, frame: Frame, model: LearnedModel) -> None:
        self._world = world = frame.config.world
        self._model = model
        self._priorities = model.priorities
        entries = model.entries
        self._order = np.lexsort((-entries["tried_at"], -np.nan_to_num(self._priorities)))
        if model.queue is not None:
            self._order[: len(model.queue)] = model.queue["entry"]
        self._is_outdated = np.zeros(len(entries), bool)
        if world.modelled and not world.is_scripted:
            self._is_outdated = model.is_outdated(world.model)
        update = frame.shown.update if frame.shown else None
        self._planned = (update.state[0], update.action) if update and is_planned(update) else None
        self.columns = ["S", "A", "R", "S′", "τ"]
        if model.bonuses is not None:
            self.columns.append("bonus")
        if model.queue is not None:
            self.columns.append("priority")

    def __len__(self) -> int:
        return len(self._order)

    @property
    def summary(self) -> str:
        model = self._model
        parts = [f"Pairs tried: {np.count_nonzero(model.entries['tried_at']):,}"]
        if model.queue is not None:
            parts.append(f"in the queue: {len(model.queue):,}")
        if outdated := np.count_nonzero(self._is_outdated):
            parts.append(f"no longer true, in red: {outdated:,}")
        return "; ".join(parts)

    def texts(self, row: int) -> dict[str, str]:
        model, world = self._model, self._world
        number = self._order[row]
        entry = model.entries[number]
        priority = self._priorities[number]
        return {
            "S": world.name_state((int(entry["state"]),)),
            "A": world.action_names[entry["action"]],
            "R": compact(entry["reward"]),
            "S′": world.name_next_state((int(entry["next_state"]),), bool(entry["terminated"])),
            "τ": f"{model.steps - entry['tried_at']:,}" if entry["tried_at"] else "never",
            "bonus": "" if model.bonuses is None else compact(model.bonuses[number]),
            "priority": "" if np.isnan(priority) else compact(priority),
        }

    def cell(self, row: int, index: int) -> TableCell:
        number = self._order[row]
        entry = self._model.entries[number]
        ink = "" if entry["tried_at"] else theme.MUTED
        is_planned_now = (entry["state"], entry["action"]) == self._planned
        return TableCell(
            self.texts(row)[self.columns[index]],
            theme.ALARM if self._is_outdated[number] else ink,
            theme.MARK if is_planned_now else "",
        )
