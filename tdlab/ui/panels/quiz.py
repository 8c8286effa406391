"""Asks for the new value while its result is hidden."""

from PySide6.QtWidgets import QWidget

from tdlab.inquiry.predict import ANSWER, Verdict, why_no_question
from tdlab.ui import theme
from tdlab.ui.fields import Field
from tdlab.ui.model.frame import Frame
from tdlab.ui.model.hands import PREDICT
from tdlab.ui.model.session import Session
from tdlab.ui.panels.typeset import MARGIN
from tdlab.ui.widgets import button, column, fill, label, row


class Quiz(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._hands, self._about = session.hands, tuple[int, ...]()
        self.answer, self.verdict = Field(ANSWER, "?", width=96), label(wrap=True)
        self.give_up = button(
            "Show it", "Give up, and see the result", lambda: self._hands.answer(None)
        )
        self._asking = row(label("Your new value", "strong"), self.answer, self.give_up, None)
        fill(self, column(self._asking, self.verdict, margins=(MARGIN, 0, MARGIN, 8), spacing=4))
        self.answer.entered.connect(self._on_entered)
        self.answer.refused.connect(lambda words: self._on_judged(Verdict(False, words)))
        self._hands.judged.connect(self._on_judged)
        self.hide()

    def _on_entered(self, value: float | None) -> None:
        if value is not None:
            self._hands.answer(value)

    def _on_judged(self, verdict: Verdict) -> None:
        self._say(verdict.words, theme.PARTS["reward"] if verdict.right else theme.ALARM)

    def _say(self, words: str, ink: str) -> None:
        self.verdict.setText(words)
        self.verdict.setStyleSheet(f"color: {ink}")

    def draw(self, frame: Frame) -> None:
        told, on = frame.explanation, PREDICT in self._hands.modes
        self.setVisible(on)
        self._asking.setVisible(bool(told and told.asking))
        about = (on, id(frame.setup), *((told.number, told.place) if told else ()))
        if about != self._about:
            self._about = about
            self.answer.show_value(None)
            waiting = "" if told and told.asking else "Step on for a question."
            self._say(why_no_question(frame.setup) or waiting, theme.MUTED)
