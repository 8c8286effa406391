"""The Trace panel: a table of the latest steps. Selecting a row explains that step."""

from tdlab.config.run_config import RunConfig
from tdlab.config.value_ref import subscripted
from tdlab.explain.components import (
    acts_on_values,
    component_of,
    incremented_component,
    is_action_value,
)
from tdlab.explain.number_format import compact
from tdlab.explain.symbols import DELTA, OLD, REWARD
from tdlab.tape import tape
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import CENTRE, label
from tdlab.ui.widgets.layouts import column, fill, shrinkable
from tdlab.ui.widgets.text_table import ROW_HEIGHT, ColumnHeader, TableCell, TextTable, text_width
from tdlab.ui.worker.frame import Frame

EXPLORATORY = (tape.EXPLORED, tape.GREEDY_BY_CHANCE)
ENDING_MARKS = {tape.ONGOING: "", tape.TERMINATED: " ■", tape.TRUNCATED: " □"}
KEY = "* exploratory    ■ terminal    □ truncated"
MIN_MEASURED_ROWS = 24  # the columns are sized from the latest rows
HIDE_ORDER = {"old": 4, "S′": 3, "step": 2, "A": 1}


class TracePanel(Panel):
    """Lists the recent steps, with the latest at the bottom."""

    redraw_interval = 0.13
    redraws_last = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TextTable("Recent steps")
        self.table.setSelectionMode(TextTable.SelectionMode.NoSelection)
        self.table.row_picked.connect(self._on_row)
        self.table.setToolTip("Click a row to see that update")
        self.key = label(style="range")
        self._placeholder = label("Press Step or Play. Each step adds a row here.", "caption", True)
        self._placeholder.setAlignment(CENTRE)
        parts = (self.table, 1), (self._placeholder, 1), shrinkable(self.key)
        fill(self, column(*parts, margins=(6, 0, 2, 0), spacing=2))
        self._frame: Frame | None = None
        self._widest: dict[str, str] = {}  # by column; they only widen, so that they do not jitter

    def _on_row(self, row: int) -> None:
        if self._frame is not None:
            self.session.playback.explain_step(int(self._frame.recent.numbers[row]))

    def draw(self, frame: Frame) -> None:
        previous = self._frame
        self._frame = frame
        if previous is None or previous.config.world is not frame.config.world or not frame.step:
            self._widest = dict.fromkeys(("old", "δ", "new"), "−00.00")
        rows = _Rows(frame)
        self._placeholder.setVisible(not len(rows))
        self.table.setVisible(bool(len(rows)))
        self.key.setText(KEY if len(rows) and "S" in rows.columns else "")
        self._measure(rows)
        headings = [self._heading(name, frame.config) for name in rows.columns]
        self.table.show_rows(headings, len(rows), lambda row, index: rows.cells(row)[index])
        if previous is None or previous.step != frame.step:
            self.table.scrollToBottom()

    def _measure(self, rows: "_Rows") -> None:
        """Widen the columns to hold the latest rows, and any action that the others name."""
        measured = max(MIN_MEASURED_ROWS, self.table.height() // ROW_HEIGHT)
        for row in range(max(0, len(rows) - measured), len(rows)):
            for name, cell in zip(rows.columns, rows.cells(row), strict=True):
                self._widen(name, cell.text)
        for text in rows.action_texts():
            self._widen("A", text)

    def _widen(self, name: str, text: str) -> None:
        self._widest[name] = max(self._widest.get(name, ""), text, key=text_width)

    def _heading(self, name: str, config: RunConfig) -> ColumnHeader:
        if name in ("old", "new") and acts_on_values(config):
            title = f"{name} {'Q' if config.learns_q else 'V'}"
        else:
            title = theme.appearance.notation.labels(name)
        colours = {"R": theme.PARTS[REWARD], "old": theme.PARTS[OLD], "δ": theme.PARTS[DELTA]}
        widest = self._widest.get(name, "")
        return ColumnHeader(title, widest, colours.get(name, theme.INK), HIDE_ORDER.get(name, 0))


def _columns_for(config: RunConfig) -> list[str]:
    method = config.method
    columns = ["step"]
    if not method.is_model_based:
        has_choice = len(config.world.action_names) > 1
        columns += ["S", "A", "R", "S′"] if has_choice else ["S", "R", "S′"]
    if method.learns_from_minibatches:  # Its many updates have a panel of their own.
        return columns
    if method.is_recorded:  # The recording has no TD errors.
        return [*columns, "updated", "old", "new"]
    # Name the updated value wherever it is not simply that of the step's S and A.
    is_delayed = method.has_delayed_updates and config.finite
    if method.is_model_based or method.learns_model or is_delayed or not acts_on_values(config):
        columns.append("updated")
    return [*columns, "old", "δ", "new"]


def _value_name(config: RunConfig, state: int, value_column: int) -> str:
    """Name a value by its component, state and action, as far as it has them."""
    parts = []
    if component := component_of(config, value_column):
        parts.append(subscripted(component.symbol))
    if config.finite:
        parts.append(config.world.name_state((state,)))
    if is_action_value(config, value_column):
        parts.append(config.world.action_names[value_column % config.columns])
    return " ".join(parts)


class _Rows:
    """The cells of a frame's recent steps. Each row is formatted when it is first needed."""

    def __init__(self, frame: Frame) -> None:
        self.columns = _columns_for(frame.config)
        self._frame = frame
        self._cache: dict[int, list[TableCell]] = {}

    def __len__(self) -> int:
        return len(self._frame.recent.numbers)

    def cells(self, row: int) -> list[TableCell]:
        if row not in self._cache:
            explanation = self._frame.explanation
            number = self._frame.recent.numbers[row]
            is_explained = explanation is not None and explanation.number == number
            background = theme.MARK if is_explained else ""
            texts = {
                "step": f"{number:,}",
                **self._transition_texts(row),
                **self._update_texts(row),
            }
            self._cache[row] = [
                TableCell(texts.get(name, ""), background=background) for name in self.columns
            ]
        return self._cache[row]

    def action_texts(self) -> list[str]:
        """Return the distinct texts of the action column, without formatting every row."""
        steps = self._frame.recent.steps
        moves = steps[steps["moved"] != 0]
        distinct = set(zip(moves["action"].tolist(), moves["how"].tolist(), strict=True))
        return [self._action_text(action, how) for action, how in distinct]

    def _action_text(self, action: int, how_chosen: int) -> str:
        name = self._frame.config.world.action_names[action]
        return f"{name}*" if how_chosen in EXPLORATORY else name

    def _transition_texts(self, row: int) -> dict[str, str]:
        step = self._frame.recent.steps[row]
        if not step["moved"]:
            return {}
        world = self._frame.config.world
        state, next_state = self._frame.recent.states[row].tolist()
        next_name = world.name_next_state(tuple(next_state), step["ending"] == tape.TERMINATED)
        return {
            "S": world.name_state(tuple(state)),
            "A": self._action_text(step["action"], step["how"]),
            "R": compact(step["reward"]),
            "S′": next_name + ENDING_MARKS[step["ending"]],
        }

    def _update_texts(self, row: int) -> dict[str, str]:
        """Describe the step's update. Of several, the log keeps only one."""
        step = self._frame.recent.steps[row]
        config = self._frame.config
        if not step["updates"]:
            return {}
        if step["updates"] > 1 and acts_on_values(config):
            return {"updated": f"{step['updates']:,} values"}
        value_column = int(step["column"])
        texts = {"old": compact(step["old"]), "new": compact(step["new"])}
        if incremented_component(config, value_column) is None:  # an increment has no TD error
            texts["δ"] = compact(step["delta"])
        if "updated" in self.columns:
            texts["updated"] = _value_name(config, int(step["key"]), value_column)
        return texts
