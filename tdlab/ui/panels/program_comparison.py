"""The part of the Update panel that sets a correct update beside a student's recorded one."""

from PySide6.QtWidgets import QWidget

from tdlab.core.registry import ALGORITHMS
from tdlab.ui.panels.typeset import MARGIN, FormulaView
from tdlab.ui.widgets.labels import label, rule
from tdlab.ui.widgets.layouts import column, fill, row
from tdlab.ui.worker.frame import Frame


class ProgramComparison(QWidget):
    """Shows what the check found at this step, and another learner's update for the same move."""

    def __init__(self) -> None:
        super().__init__()
        self.diagnosis = label(style="notice", wrap=True)
        self.heading = label(style="strong", wrap=True)
        self.formula = FormulaView()
        margins = MARGIN, 4, MARGIN, 4
        self._diagnosis_part = row(self.diagnosis, margins=margins)
        self._update_part = column(
            rule(), row(self.heading, margins=margins), self.formula, spacing=0
        )
        fill(self, column(self._diagnosis_part, self._update_part, spacing=0))

    def draw(self, frame: Frame, frames: list[Frame], font_size: int) -> None:
        """`frame` is the program's, and `frames` are those of all learners."""
        diagnosis = frame.explanation.diagnosis if frame.explanation else ""
        self.diagnosis.setText(diagnosis)
        self._diagnosis_part.setVisible(bool(diagnosis))
        other = next((each for each in frames if not each.config.method.is_recorded), None)
        explanation = other.explanation if other else None
        self._update_part.setVisible(explanation is not None)
        if other is None or explanation is None:
            return
        title = ALGORITHMS[other.config.algorithm].title
        self.heading.setText(f"Learner {other.learner_index + 1}, {title}, from its own table")
        self.formula.show_rows(explanation.formula.rows, " ".join(explanation.remarks), font_size)
