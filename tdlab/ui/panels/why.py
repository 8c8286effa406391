"""The Why panel: the history of the selected value, and where each update's terms came from."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QMenu, QWidget

from tdlab.config.run_config import RunConfig
from tdlab.config.value_ref import ValueRef
from tdlab.core import catalogue
from tdlab.core.rounding import format_number
from tdlab.debugger.breakpoints import Condition
from tdlab.debugger.history import FIRST_LOCATED, Cause, History
from tdlab.engine.watchpoint import ENTRY
from tdlab.explain.event_labels import EventMark
from tdlab.explain.number_format import is_noise, numeral
from tdlab.ui.panels.provenance import ProvenanceView
from tdlab.ui.panels.update_columns import (
    UpdateColumn,
    columns_for,
    is_moved_by_others,
    place_lines,
)
from tdlab.ui.panels.value_curve import ValueCurve
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import QueryPanel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import Picker, add_item, button, menu_button, toggle
from tdlab.ui.widgets.fields import NumberField
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, scrolling, shrinkable
from tdlab.ui.widgets.text_table import ROW_HEIGHT, TableCell, TextTable
from tdlab.ui.worker.queries import HistoryQuery, ProvenanceQuery, Query

PLACEHOLDER = "Click a value in the world or in the table, to see the updates that made it."
SUM_DECIMALS = 3
MOST_VISIBLE_ROWS = 120


class ValueField(NumberField):
    """Shows a learned value, and lets the user overwrite it."""

    def text_of(self, value: Any) -> str:
        return numeral(value, 4)


class WhyPanel(QueryPanel):
    """Plots the selected value over time, lists its updates, and explains one of them."""

    query_types = HistoryQuery, ProvenanceQuery

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._interaction = session.interaction
        self._entries = np.zeros(0, ENTRY)  # the updates in the table
        self._rows_per_update = 1
        self._leading: tuple[tuple[str, bytes], Cause] | None = None  # the first row, with its key
        self._marked: tuple[int, int] | None = None  # the step and index of the explained update
        self.name = label(style="strong", wrap=True)
        self.value = ValueField(catalogue.VALUE, " ", width=92)
        self.action = Picker("Action")
        self.component = Picker("Component")
        for picker in self.action, self.component:
            picker.setObjectName("small")
            picker.has_default = False  # it follows the selected value
        self.until = menu_button("Until", "Run flat out until…", self._fill_menu)
        self.curve = ValueCurve(session)
        self.curve.setMinimumHeight(96)
        self.table = TextTable("Its updates")
        self.table.setSelectionMode(TextTable.SelectionMode.NoSelection)
        self.table.setMinimumHeight(5 * ROW_HEIGHT + 4)
        self.unfold = toggle("Show more", "Also list the smaller updates", self.show_answers)
        self.sum = label(style="caption", wrap=True)
        self.origin = ProvenanceView(session)
        self.count = label(style="range", wrap=True)
        self.latest_change = label(style="caption", wrap=True)
        self.message = label(PLACEHOLDER, "caption", wrap=True)
        close = button("×", "Deselect this value", lambda: self._interaction.pick(None), "toggle")
        self._content = column(
            row((shrinkable(self.name), 1), self.value, close),
            row(self.action, self.component, None, self.until),
            (self.curve, 2),
            self.latest_change,
            row((shrinkable(self.count), 1), self.unfold),
            (self.table, 5),
            self.sum,
            self.origin,
            spacing=3,
        )
        page = column(self.message, (self._content, 1), QWidget(), margins=(12, 8, 8, 4))
        fill(self, scrolling(page))
        self.action.picked.connect(self._on_action)
        self.component.picked.connect(self._on_component)
        self.value.entered.connect(self._interaction.overwrite)
        self.table.row_picked.connect(self._on_row)
        self.table.verticalScrollBar().valueChanged.connect(self._span_visible_rows)
        self._interaction.changed.connect(self._on_selection)

    def needed_queries(self) -> list[Query]:
        value_ref = self._interaction.value_ref
        if value_ref is None:
            return []
        # With features, no one update wrote a value.
        if self.session.config.approximate or self._history() is None:
            return [HistoryQuery(value_ref)]
        return [HistoryQuery(value_ref), ProvenanceQuery(value_ref, self._selected_cause())]

    def _on_action(self, action: str) -> None:
        if value_ref := self._interaction.value_ref:
            self._interaction.pick(value_ref._replace(action=action))

    def _on_component(self, block: int) -> None:
        """Select the same state in another component, with the same action if it has actions."""
        value_ref = self._interaction.value_ref
        if value_ref is None:
            return
        config = self.session.config
        for action in value_ref.action, "", *config.world.action_names:
            candidate = value_ref._replace(component=block, action=action)
            if candidate.find_in(config):
                self._interaction.pick(candidate)
                return

    def _fill_menu(self, menu: QMenu) -> None:
        config = self.session.config
        for name in "changes", "enters":
            condition = Condition(name, self._interaction.value_ref)
            run_until = partial(self.session.playback.run_fast, until=condition)
            add_item(menu, condition.describe(config), run_until, condition.why_not(config))

    def _on_selection(self) -> None:
        self.ask()
        self.show_answers()

    def _on_row(self, row_index: int) -> None:
        if (history := self._history()) is not None:
            cause = history.cause_at(self._entries[row_index // self._rows_per_update])
            self._interaction.pick(self._interaction.value_ref, cause)

    def show_answers(self) -> None:
        value_ref = self._interaction.value_ref
        answer = self.session.queries.answers.get(HistoryQuery) if value_ref else None
        self._content.setVisible(isinstance(answer, History))
        self.message.setVisible(not isinstance(answer, History))
        self.message.setText(str(answer) if isinstance(answer, Exception) else PLACEHOLDER)
        if not (value_ref and isinstance(answer, History)):
            return
        self._show_pickers(value_ref)
        self._show_history(answer, value_ref)
        cause = self._selected_cause()
        if self.session.config.approximate:
            self.origin.show_overlap(cause, self.session.config)
        else:
            self.ask()  # the history decides which update to explain
            origin = self.session.queries.answer(ProvenanceQuery)
            self.origin.show_origin(origin)
            cause = origin.chain.links[0].cause if origin else cause
        self._marked = (cause.step, cause.update) if cause else None

    def _show_pickers(self, value_ref: ValueRef) -> None:
        config = self.session.config
        actions = {
            name: name
            for name in config.world.action_names
            if value_ref._replace(action=name).find_in(config)
        }
        self.action.setVisible(value_ref.action in actions and len(actions) > 1)
        if value_ref.action in actions:
            self.action.offer(actions, value_ref.action)
        titles = _block_titles(config)
        block = _block_shown_for(value_ref, config)
        self.component.setVisible(len(titles) > 1)
        if block in titles:
            self.component.offer(titles, block)

    def _show_history(self, history: History, value_ref: ValueRef) -> None:
        config = self.session.config
        self.name.setText(history.name)
        self.value.show_value(history.value)
        important = self._important_entries(history)
        if not self.unfold.isChecked():
            self._entries = important
        else:
            self._entries = history.largest_entries if config.approximate else history.entries[::-1]
        kind = "largest" if config.approximate else "latest" if self.unfold.isChecked() else "main"
        self.count.setText(_count_text(history, len(self._entries), kind))
        changes = self.session.changes_so_far
        self.latest_change.setVisible(bool(changes) and history.searched == 1)
        if changes:
            self.latest_change.setText(_change_text(history, changes[-1]))
        self.unfold.setVisible(len(important) < history.total)
        self.sum.setText(_sum_text(history, self._entries))
        self.sum.setVisible(history.searched == 1 and len(self._entries) > 0)
        self.curve.show_history(history, self._selected_cause(), changes)

        columns = columns_for(config, history.future.end, _block_shown_for(value_ref, config))
        self._rows_per_update = 1
        if is_moved_by_others(config):
            first_causes = map(history.cause_at, self._entries[:FIRST_LOCATED])
            self._rows_per_update += max(map(len, map(place_lines, first_causes)), default=1)
        rows = len(self._entries) * self._rows_per_update
        cell = partial(self._cell, history, self._entries, columns, self._rows_per_update)
        self.table.show_rows([each.heading for each in columns], rows, cell)
        self._span_visible_rows()

    def _important_entries(self, history: History) -> np.ndarray:
        """Return the updates to lead with. The one on show, or a picked one, is among them."""
        if self.session.config.approximate:
            return history.largest_entries[:FIRST_LOCATED]
        also = [self._interaction.cause.step] if self._interaction.cause else []
        frame = self.session.frame
        if frame and len(history) and not is_noise(history[-1].change):
            also.append(frame.step)
        return history.important_entries(also)

    def _history(self) -> History | None:
        """Return the history of the selected value, if it has come."""
        history = self.session.queries.answer(HistoryQuery)
        value_ref, config = self._interaction.value_ref, self.session.config
        if history is None or value_ref is None or value_ref.find_in(config) is None:
            return None
        return history if history.name == value_ref.name_in(config) else None

    def _selected_cause(self) -> Cause | None:
        """Return the update that the user picked, or else the first of those that mattered."""
        history = self._history()
        if self._interaction.cause or history is None:
            return self._interaction.cause
        important = self._important_entries(history)
        if len(important) == 0:
            return None
        # A cause may hold NaN, so only the very same object makes an equal query.
        key = history.name, important[0].tobytes()
        if self._leading is None or self._leading[0] != key or self.session.config.approximate:
            self._leading = key, history.cause_at(important[0])
        return self._leading[1]

    def _span_visible_rows(self) -> None:
        """Let each line that names an update's place run across the table."""
        table = self.table
        table.clearSpans()
        first = max(0, table.rowAt(0))
        for row_index in range(first, min(first + MOST_VISIBLE_ROWS, table.content.rows)):
            if (row_index + 1) % self._rows_per_update:
                table.setSpan(row_index, 0, 1, len(table.content.headings))

    def _cell(
        self,
        history: History,
        entries: np.ndarray,
        columns: list[UpdateColumn],
        rows_per_update: int,
        row_index: int,
        column_index: int,
    ) -> TableCell:
        index, line = divmod(row_index, rows_per_update)
        cause = history.cause_at(entries[index])
        is_selected = self._marked == (cause.step, cause.update)
        background = theme.MARK if is_selected else ""
        if line < rows_per_update - 1:
            is_last = line == rows_per_update - 2  # It takes all that remains.
            lines = place_lines(cause)[line : None if is_last else line + 1]
            text = " ".join(lines) if column_index == 0 else ""
            return TableCell(text, theme.MUTED, background, at_left=True)
        return TableCell(columns[column_index].text_of(cause), background=background)


def _acting_blocks(config: RunConfig) -> list[int]:
    return [block for block, component in enumerate(config.components, 1) if component.acts]


def _block_titles(config: RunConfig) -> dict[int, str]:
    """Name the components, after their mean (block 0) if the policy acts on several."""
    titles = {block: component.name for block, component in enumerate(config.components, 1)}
    if len(_acting_blocks(config)) == 1:
        return titles
    return {0: "Q" if config.learns_q else "V", **titles}


def _block_shown_for(value_ref: ValueRef, config: RunConfig) -> int:
    """Return a value's block. If the policy acts on one component, block 0 is that component."""
    acting = _acting_blocks(config)
    return acting[0] if value_ref.component == 0 and len(acting) == 1 else value_ref.component


def _count_text(history: History, listed: int, kind: str) -> str:
    if history.searched < 1:
        return f"Searching the past, {format_number(min(history.searched, 0.99), '.0%')}"
    if history.total == 0:
        return "It has had no update."
    noun = "update" if history.total == 1 else "updates"
    if listed == 0:
        return f"{history.total:,} {noun}, which changed nothing"
    if listed == history.total:
        return f"{history.total:,} {noun}"
    return f"{listed:,} {kind} {'update' if listed == 1 else 'updates'} of {history.total:,}"


def _change_text(history: History, mark: EventMark) -> str:
    """Name a change of the world or of a parameter, with the value as it was at that step."""
    text = f"Step {mark.step:,}: {mark.label}."
    if len(history) < history.total:  # The updates of that time may not be listed.
        return text
    later = history.entries[history.entries["step"] > mark.step]
    if len(later) == 0:
        return f"{text} No update has come since."
    return f"{text} The value was {numeral(float(later[0]['old']), SUM_DECIMALS)}."


def _sum_text(history: History, listed: np.ndarray) -> str:
    """Add the value up from its start, the changes that are listed, and the others."""
    shown = float(np.sum(listed["new"] - listed["old"]))
    start = numeral(history.value - history.total_change, SUM_DECIMALS)
    text = f"It began at {start}. These updates add {numeral(shown, SUM_DECIMALS)}"
    if len(listed) < history.total:
        text += f", and the others {numeral(history.total_change - shown, SUM_DECIMALS)}"
    return f"{text}."
