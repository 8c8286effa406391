"""The box in which the user predicts an update's result."""

from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from tdlab.debugger.quiz import ANSWER, Verdict, why_no_question
from tdlab.explain.sweeps import is_improvement
from tdlab.ui.panels.typeset import MARGIN
from tdlab.ui.session.interaction import PREDICT
from tdlab.ui.session.session import Session
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import button
from tdlab.ui.widgets.fields import NumberField
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row
from tdlab.ui.worker.frame import Frame


class QuizBox(QWidget):
    """Asks for the new value while Predict hides it, and shows the verdict."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._interaction = session.interaction
        self._question_key: tuple = ()  # changes whenever the question does
        self.answer = NumberField(ANSWER, "?", width=96)
        self.verdict = label(wrap=True)
        self.give_up = button(
            "Show it", "Give up, and see the result", lambda: self._interaction.answer(None)
        )
        self._prompt = label(style="strong")
        self._answer_row = row(self._prompt, self.answer, self.give_up, None)
        fill(
            self, column(self._answer_row, self.verdict, margins=(MARGIN, 0, MARGIN, 8), spacing=4)
        )
        self.answer.entered.connect(self._on_entered)
        self.answer.rejected.connect(lambda reason: self._on_verdict(Verdict(False, reason)))
        self._interaction.verdict_received.connect(self._on_verdict)
        self._just_answered_right = False  # so that the frame with the result keeps the verdict
        self._digit_shortcuts = [
            QShortcut(QKeySequence(key), self, partial(self._begin_answer, key))
            for key in "-0123456789"
        ]
        self.hide()

    def _begin_answer(self, key: str) -> None:
        """Move typing into the field, where "." is a decimal point and not Step's shortcut."""
        self.answer.setFocus()
        self.answer.selectAll()
        self.answer.insert(key)

    def _on_entered(self, value: float | None) -> None:
        if value is not None:
            self._interaction.answer(value)

    def _on_verdict(self, verdict: Verdict) -> None:
        self._just_answered_right = verdict.right
        self._show_verdict(verdict.message, theme.PARTS["reward"] if verdict.right else theme.ALARM)

    def _show_verdict(self, text: str, colour: str) -> None:
        self.verdict.setText(theme.appearance.notation.prose(text))
        style = f"color: {colour}"
        if self.verdict.styleSheet() != style:  # setting it lays the panel out again
            self.verdict.setStyleSheet(style)

    def draw(self, frame: Frame) -> None:
        explanation = frame.explanation
        enabled = PREDICT in self._interaction.modes
        asking = bool(explanation and explanation.asking)
        self.setVisible(enabled)
        self._answer_row.setVisible(asking)
        improves = explanation is not None and is_improvement(explanation.update)
        self._prompt.setText("Best action's value" if improves else "Your new value")
        position = (explanation.number, explanation.update_number) if explanation else None
        question_key = enabled, id(frame.config), position, asking
        if question_key != self._question_key:
            self._question_key = question_key
            self.answer.show_value(None)
            if not self._just_answered_right:
                hint = "" if asking else "Step on for a question."
                self._show_verdict(why_no_question(frame.config) or hint, theme.MUTED)
            self._just_answered_right = False
        for shortcut in self._digit_shortcuts:
            shortcut.setEnabled(asking)
