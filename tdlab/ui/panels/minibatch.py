"""The Minibatch panel: the samples of one step of DQN, and how that step changed the values."""

from PySide6.QtWidgets import QProgressBar

from tdlab.debugger.value_change import ValueChange
from tdlab.explain.explanation import Explanation
from tdlab.explain.minibatch import age_of, describe_target_network, target_age, warm_up_remark
from tdlab.explain.number_format import compact, numeral
from tdlab.explain.symbols import DELTA, NEXT, OLD, REWARD
from tdlab.tape.record import Update
from tdlab.ui.panels.value_change import ValueChangeView
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import QueryPanel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, shrinkable
from tdlab.ui.widgets.text_table import ColumnHeader, TableCell, TextTable, text_width
from tdlab.ui.worker.frame import Frame
from tdlab.ui.worker.queries import Query, ValueChangeQuery

# Each column's part of the formula, for its colour, and the order in which a narrow table hides it.
COLUMNS = {
    "step": ("", 0),
    "S": ("", 1),
    "A": ("", 0),
    "R": (REWARD, 0),
    "S′": ("", 3),
    "next value": (NEXT, 2),
    "target": ("", 0),
    "Q(S, A)": (OLD, 0),
    "δ": (DELTA, 0),
    "new": ("", 4),
}
BAR_SIZE = 70, 6  # in pixels


class MinibatchPanel(QueryPanel):
    """Lists a step's samples. Picking one shows its formula in the Update panel."""

    query_types = (ValueChangeQuery,)
    redraw_interval = 0.2
    redraws_last = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TextTable("The minibatch")
        self.table.setToolTip("Click a sample to see its formula, and its place in the world.")
        self.table.setSelectionMode(TextTable.SelectionMode.NoSelection)
        self.table.row_picked.connect(self._on_row)
        self.age_bar = QProgressBar(textVisible=False)
        self.age_bar.setAccessibleName("Age of the target network")
        self.age_bar.setFixedSize(*BAR_SIZE)
        self.summary = label(style="range")
        self.change = ValueChangeView()
        status = row(self.age_bar, (shrinkable(self.summary), 1), spacing=6)
        samples = column((self.table, 1), status, spacing=2)
        fill(self, row((samples, 2), (self.change, 1), margins=(6, 0, 2, 2), spacing=6))
        self._explanation: Explanation | None = None

    def _on_row(self, index: int) -> None:
        if self._explanation is not None:
            self.session.playback.seek(self._explanation.number, update=index)

    def draw(self, frame: Frame) -> None:
        super().draw(frame)
        explanation = frame.explanation if frame.config.method.learns_from_minibatches else None
        previous, self._explanation = self._explanation, explanation
        self._draw_status(explanation)
        rows = _rows_of(explanation) if explanation else []
        headings = [
            ColumnHeader(
                theme.appearance.notation.labels(name),
                max((cells[index] for cells in rows), key=text_width, default=""),
                theme.PARTS.get(part, ""),
                hide_order,
            )
            for index, (name, (part, hide_order)) in enumerate(COLUMNS.items())
        ]
        current = explanation.update_number - 1 if explanation else -1
        scrolled_to = self.table.verticalScrollBar().value()
        self.table.show_rows(
            headings,
            len(rows),
            lambda r, c: TableCell(rows[r][c], "", theme.MARK if r == current else ""),
        )
        self.table.verticalScrollBar().setValue(scrolled_to)
        if rows and (previous is None or previous.update_number != current + 1):
            self.table.scrollTo(self.table.content.index(current, 0))

    def _draw_status(self, explanation: Explanation | None) -> None:
        age = target_age(explanation.record) if explanation else None
        self.age_bar.setVisible(age is not None)
        if explanation is None:
            self.summary.setText("Take a step to see its minibatch.")
            return
        config = explanation.config
        if age is not None:
            self.age_bar.setRange(0, config.settings["target_period"])
            self.age_bar.setValue(age + 1)
        if explanation.update is None:
            self.summary.setText(warm_up_remark(config))
        else:
            self.summary.setText(describe_target_network(config, explanation.record))

    def needed_queries(self) -> list[Query]:
        return [ValueChangeQuery()]

    def show_answers(self) -> None:
        answer = self.session.queries.answers.get(ValueChangeQuery)
        if not isinstance(answer, ValueChange):
            self.change.clear()
            return
        world = answer.explanation.config.world
        assert answer.explanation.update is not None
        action = world.action_names[answer.explanation.update.action]
        self.change.show_change(answer.changes, world, f"This step's ΔQ(s, {action}):")


def _rows_of(explanation: Explanation) -> list[list[str]]:
    """Return each sample's cells. Numbers that the pseudocode has not reached yet are left out."""
    decimals = explanation.at(0).formula.decimals  # the same whichever sample is on show
    current = explanation.update_number - 1
    rows = []
    for index, sample in enumerate(explanation.record.updates):
        is_worked_out = explanation.line is None or index < current
        has_target = is_worked_out or (index == current and explanation.has("target"))
        has_error = is_worked_out or (index == current and explanation.has("error"))
        next_value = next((each.amount for each in sample.bootstraps()), None)
        numbers = [
            next_value if has_target else None,
            sample.target if has_target else None,
            sample.old,
            sample.delta if has_error else None,
            sample.new if explanation.has("write") else None,
        ]
        texts = ["" if number is None else numeral(number, decimals) for number in numbers]
        rows.append([*_transition_cells(explanation, sample), *texts])
    return rows


def _transition_cells(explanation: Explanation, sample: Update) -> list[str]:
    world = explanation.config.world
    [branch] = sample.branches
    return [
        f"{explanation.number - age_of(sample):,}",
        world.name_state(sample.state),
        world.action_names[sample.action],
        compact(branch.reward),
        world.name_next_state(branch.next_state, branch.terminated),
    ]
