"""The Update panel: one update's pseudocode, arithmetic and backup diagram."""

from dataclasses import replace

from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from tdlab.config.run_config import RunConfig
from tdlab.explain.explanation import Explanation
from tdlab.explain.formula import symbolic_formula
from tdlab.explain.notation import BOOK
from tdlab.explain.pseudocode import pseudocode_of
from tdlab.ui.panels.diagram import DiagramView
from tdlab.ui.panels.mixture import MixtureView
from tdlab.ui.panels.program_comparison import ProgramComparison
from tdlab.ui.panels.quiz import QuizBox
from tdlab.ui.panels.typeset import MARGIN, FormulaView, PseudocodeView
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import add_item, button, menu_button
from tdlab.ui.widgets.labels import LEFT, label, rule
from tdlab.ui.widgets.layouts import box_layout, column, fill, row, scrolling
from tdlab.ui.worker.frame import Frame

# The heights and the width, in pixels, at which the font size changes.
TALL_PANEL = 720
SHORT_PANEL = 600
SHORT_PRESENTED_PANEL = 440
NARROW_PANEL = 360
BEFORE_THE_FIRST_STEP = "Press  .  or Step to see an update with its numbers, or Space to play."


def copy_update(session: Session, as_latex: bool) -> None:
    """Copy the update that is shown to the clipboard, in the user's notation."""
    explanation = session.frame.explanation if session.frame else None
    if explanation:
        one_update = explanation.at(explanation.update_number - 1, explanation.line)
        one_update = replace(one_update, notation=theme.appearance.notation)
        QGuiApplication.clipboard().setText(one_update.latex if as_latex else str(one_update))


def _remarks(frame: Frame, explanation: Explanation | None) -> str:
    """Return the sentences that go under the formula."""
    if explanation is None:
        remarks = BEFORE_THE_FIRST_STEP
    elif theme.appearance.notation is BOOK:  # a copy would lose what the explanation has cached
        remarks = " ".join(explanation.remarks)
    else:
        remarks = " ".join(replace(explanation, notation=theme.appearance.notation).remarks)
    if explanation and explanation is frame.previous_step:
        remarks = f"This is step {explanation.number:,}, which your key completed. {remarks}"
    if len(frame.waiting):
        where = ", marked in yellow" if frame.config.finite else ""
        remarks += f" Waiting for an update: {len(frame.waiting):,}{where}."
    return remarks.strip()


class UpdatePanel(Panel):
    """Explains the latest update, or the one that was selected in the trace."""

    redraw_interval = 0.09

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.headline = label(style="strong", wrap=True)
        self.headline.setAlignment(LEFT)
        self.mixture = MixtureView()
        self.quiz = QuizBox(session)
        self._pseudocode_toggled = False  # the user has reversed whether it is shown
        self.options = menu_button("", "Copy the update, or hide the pseudocode", self._fill_menu)
        self.latest = button(
            "×", "Show the latest step again", lambda: session.playback.explain_step(None)
        )
        self.pseudocode = PseudocodeView()
        self.formula = FormulaView()
        self.diagram = DiagramView("" if theme.appearance.presenting else "Backup diagram")
        self.gradient = FormulaView()
        heading = row((self.headline, 1), self.latest, self.options, margins=(MARGIN, 4, 6, 0))
        self._gradient_part = column(rule(), self.gradient, spacing=0)
        self.comparison = ProgramComparison()
        formulas = self.formula, self.comparison, self.quiz, self._gradient_part, self.mixture
        self._diagram_part = column(rule(), (self.diagram, 1), spacing=0)
        parts = heading, self.pseudocode, rule(), *formulas, (self._diagram_part, 1)
        self._content = column(*parts, spacing=0)
        box_layout(self._content).addStretch(0)  # It takes the room while there is no diagram.
        fill(self, scrolling(self._content))
        self.setMinimumWidth(260 if theme.appearance.presenting else 300)
        self._laid_out_for: tuple = ()
        session.playback.playing_changed.connect(self._on_playing_changed)

    @property
    def figure(self) -> QWidget:
        return self._content

    def _fill_menu(self, menu: QMenu) -> None:
        add_item(menu, "Copy as text", lambda: copy_update(self.session, False))
        add_item(menu, "Copy as LaTeX", lambda: copy_update(self.session, True))
        add_item(
            menu,
            f"{'Show' if self.pseudocode.isHidden() else 'Hide'} the pseudocode",
            self._toggle_pseudocode,
        )

    def _on_playing_changed(self) -> None:
        """After a run, give back the size of type that its longest numbers took away."""
        if not self.session.playback.playing:
            self._laid_out_for = ()
            self.refresh()

    def _toggle_pseudocode(self) -> None:
        self._pseudocode_toggled = not self._pseudocode_toggled
        self.refresh()

    def draw(self, frame: Frame) -> None:
        explanation = frame.explanation
        config = frame.config
        size = self._font_size(config)
        layout_key = (
            config.algorithm,
            config.world,
            config.value_function_kind,
            self.width(),
            size,
            explanation is None,
        )
        if layout_key != self._laid_out_for:
            self._laid_out_for = layout_key
            self._reset_heights()
        self.latest.setVisible(
            explanation is not None and explanation.number != frame.step and not explanation.asking
        )
        self.headline.setText(explanation.headline if explanation else "Before the first step")
        if self.isVisible():
            needed = self.headline.heightForWidth(self.headline.width())
            self.headline.setMinimumHeight(max(self.headline.minimumHeight(), needed))
        self.pseudocode.show_lines(
            explanation.pseudocode if explanation else pseudocode_of(config), size
        )
        # In a short presentation, the numbers get the room.
        shown_by_default = not theme.appearance.presenting or self.height() >= SHORT_PRESENTED_PANEL
        shown_by_default &= not config.method.is_recorded  # Its steps are not known.
        self.pseudocode.setVisible(shown_by_default != self._pseudocode_toggled)
        self._draw_update(frame, frame.previous_step or explanation, size)
        self.quiz.draw(frame)

    def _reset_heights(self) -> None:
        """Shrink the parts, which otherwise only grow so that they do not jump during a run."""
        self.headline.setMinimumHeight(26)
        self.formula.reset_height()
        self.gradient.reset_height()
        self.diagram.setMinimumHeight(120)

    def _font_size(self, config: RunConfig) -> int:
        if theme.appearance.presenting:
            is_short = self.height() < SHORT_PRESENTED_PANEL
            return theme.SMALLEST_PRESENTED if is_short else theme.SMALLEST_PRESENTED + 1
        if self.height() < SHORT_PANEL:
            return 13
        if self.width() < NARROW_PANEL:
            return 14
        has_long_formula = config.method.has_delayed_updates or config.approximate
        return 17 if self.height() >= TALL_PANEL and not has_long_formula else 15

    def _draw_update(self, frame: Frame, explanation: Explanation | None, size: int) -> None:
        rows = explanation.formula.rows if explanation else symbolic_formula(frame.config)
        formula_size = size + (1 if theme.appearance.presenting else 2)
        self.formula.show_rows(rows, _remarks(frame, explanation), formula_size)
        is_recorded = frame.config.method.is_recorded
        self.comparison.setVisible(is_recorded)
        self._diagram_part.setVisible(not is_recorded)
        if is_recorded:
            self.comparison.draw(frame, self.session.frames, formula_size)
        self._gradient_part.setVisible(frame.config.approximate and explanation is not None)
        if explanation and explanation.gradient:
            self.gradient.show_rows(
                explanation.gradient.rows, explanation.gradient.summary, size + 1
            )
        else:
            self.gradient.show_rows((), "", size + 1)
        self.mixture.setVisible(frame.config.method.mixes_returns)
        self.mixture.show_weights(explanation.mixture if explanation else [])
        if explanation and explanation.update:
            placeholder = "The target's line will draw the diagram."
        else:
            placeholder = "The next update will draw its diagram."
        self.diagram.show_tree(explanation.diagram if explanation else None, placeholder)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()
