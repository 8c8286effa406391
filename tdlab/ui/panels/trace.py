"""The latest steps, a row each. Picking a row shows that update."""

from PySide6.QtCore import QModelIndex

from tdlab.core import tape
from tdlab.explain import formula
from tdlab.explain.numerals import numeral
from tdlab.ui import theme
from tdlab.ui.model.frame import Frame
from tdlab.ui.model.session import Session
from tdlab.ui.panel import Panel
from tdlab.ui.panels.sheet import Entry, Heading, Sheet
from tdlab.ui.widgets import column, fill, label, yielding

EXPLORATORY = (tape.EXPLORED, tape.GREEDY_BY_CHANCE)
ENDINGS = {tape.GOES_ON: "", tape.ENDED: " ■", tape.CAPPED: " □"}


class TracePanel(Panel):
    rest = 0.13

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sheet = Sheet("Recent steps")
        self.sheet.setSelectionMode(Sheet.SelectionMode.NoSelection)
        self.sheet.pressed.connect(self._on_row)
        self.sheet.selectionModel().currentRowChanged.connect(self._on_key)
        key = label("* exploratory    ■ terminal    □ capped    Click a row to see it.", "range")
        fill(self, column(self.sheet, yielding(key), margins=(6, 0, 2, 0), spacing=2))
        self._frame: Frame | None = None

    def _on_row(self, index: QModelIndex) -> None:
        if self._frame is not None and index.isValid():
            self.session.pick(int(self._frame.recent.numbers[index.row()]))

    def _on_key(self, index: QModelIndex, previous: QModelIndex) -> None:
        if previous.isValid():  # not when the table merely gains the focus
            self._on_row(index)

    def draw(self, frame: Frame) -> None:
        moved = self._frame is None or self._frame.step != frame.step
        self._frame, world = frame, frame.setup.world
        letter, parts = "Q" if frame.setup.method.learns_q else "V", theme.PARTS
        states = [world.name_state(tuple(each)) for each in frame.recent.states[-16:, 0]]
        state = "0" * (max(map(len, states), default=6) - 2)
        headings = [
            Heading("step", "0" * len(f"{frame.step:,}")),
            Heading("S", state + "0" * (not frame.setup.tabular)),
            Heading("A", max(world.action_names, key=len) + "*"),
            Heading("R", "−100", parts[formula.REWARD]),
            Heading("S′", state + "00"),
            Heading(f"old {letter}", "−00.00", parts[formula.OLD]),
            Heading("δ", "−00.00", parts[formula.DELTA]),
            Heading(f"new {letter}", "−00.00"),
        ]
        self.sheet.show_rows(headings, len(frame.recent.numbers), _Rows(frame).entry)
        if moved:
            self.sheet.scrollToBottom()


class _Rows:
    def __init__(self, frame: Frame) -> None:
        self._frame, self._made = frame, dict[int, list[Entry]]()

    def entry(self, row: int, column: int) -> Entry:
        if row not in self._made:
            self._made[row] = self._entries(row)
        return self._made[row][column]

    def _entries(self, row: int) -> list[Entry]:
        frame, world = self._frame, self._frame.setup.world
        number, step = frame.recent.numbers[row], frame.recent.steps[row]
        state, after = (world.name_state(tuple(each)) for each in frame.recent.states[row])
        texts = (
            f"{number:,}",
            state,
            world.action_names[step["action"]] + "*" * (step["how"] in EXPLORATORY),
            numeral(step["reward"]),
            after + ENDINGS[step["ending"]],
            *(numeral(step[name]) for name in ("old", "delta", "new")),
        )
        shown = frame.explanation is not None and frame.explanation.number == number
        return [Entry(text, ground=theme.MARK if shown else "") for text in texts]
