"""Shows one update of the selected value, with links to the updates that it bootstrapped from."""

from functools import partial

from PySide6.QtWidgets import QWidget

from tdlab.config.run_config import RunConfig
from tdlab.debugger.history import MINIBATCH, Cause
from tdlab.debugger.provenance import ProvenanceLink
from tdlab.explain.arithmetic import Printer
from tdlab.explain.formula import FormulaRow
from tdlab.explain.number_format import brief, numeral
from tdlab.explain.symbols import DELTA, RESULT, Span
from tdlab.ui.panels.typeset import FormulaView
from tdlab.ui.panels.update_columns import place_of
from tdlab.ui.session.session import Session
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import button
from tdlab.ui.widgets.labels import escape_mnemonics, label, rule
from tdlab.ui.widgets.layouts import column, fill, row, shrinkable
from tdlab.ui.worker.queries import MAX_SOURCES, ProvenanceAnswer

FONT_SIZE = 14
OVERLAP_DECIMALS = 3


class ProvenanceView(QWidget):
    """An update's formula, and a link for each stored value that its target read."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._origin: ProvenanceAnswer | None = None
        self._update: tuple[int, int] | None = None  # its step, and its index in the step
        self.title = label(style="strong", wrap=True)
        self.formula = FormulaView(margin=0)
        self.go = button("Go there", "Move the run to this update", self._seek_to_update)
        self.links = [
            button(
                "", "Look into the update that wrote this", partial(self._follow_link, i), "link"
            )
            for i in range(MAX_SOURCES)
        ]
        self.unlisted = label(style="caption")
        self.chain = label(wrap=True)
        self.chain.setStyleSheet(f"color: {theme.PARTS[DELTA]}; font-size: 12px")
        heading = row((shrinkable(self.title), 1), self.go)
        self._link_rows = [shrinkable(row(link, None)) for link in self.links]
        fill(
            self,
            column(
                rule(),
                heading,
                self.formula,
                *self._link_rows,
                self.unlisted,
                self.chain,
                spacing=2,
            ),
        )

    def show_origin(self, origin: ProvenanceAnswer | None) -> None:
        self._origin = origin
        self.setVisible(origin is not None)
        if origin is None:
            return
        explanation = origin.explanation
        self._update = (explanation.number, explanation.index) if explanation else None
        if explanation:
            self.title.setText(f"Step {explanation.number:,}: {explanation.subject}")
        else:
            self.title.setText("No update set it")
        self.go.setVisible(explanation is not None)
        self.formula.setVisible(explanation is not None)
        self._show_formula(_shortened(explanation.formula.rows) if explanation else (), "")
        for index, link_row in enumerate(self._link_rows):
            link_row.setVisible(index < len(origin.sources))
        for link, source in zip(self.links, origin.sources, strict=False):
            link.setText(escape_mnemonics(_link_text(source)))
        unlisted = 0
        if explanation and explanation.update:
            unlisted = len(explanation.update.bootstraps()) - len(origin.sources)
        self.unlisted.setText(f"Smaller terms that are not listed: {unlisted:,}")
        self.unlisted.setVisible(unlisted > 0)
        self.chain.setText(_chain_summary(origin))
        self.chain.show()

    def show_overlap(self, cause: Cause | None, config: RunConfig) -> None:
        """With features, work out what an update that was made elsewhere did to this value."""
        self._origin = None
        self.setVisible(cause is not None and cause.is_update)
        if cause is None or not cause.is_update:
            return
        self._update = cause.step, cause.update
        self.title.setText(place_of(cause))
        if cause.source == MINIBATCH:
            self._show_formula((), "All its samples moved the weights together, in one step.")
        else:
            self._show_formula(_overlap_rows(cause), _overlap_remark(config))
        self.go.show()
        self.formula.show()
        for widget in *self._link_rows, self.unlisted, self.chain:
            widget.hide()

    def _show_formula(self, rows: tuple[FormulaRow, ...], remarks: str) -> None:
        if not self._session.playback.playing:
            self.formula.reset_height()
        self.formula.show_rows(rows, remarks, FONT_SIZE)

    def _seek_to_update(self) -> None:
        if self._update:
            step, index = self._update
            self._session.playback.seek(step, update=index)

    def _follow_link(self, index: int) -> None:
        if self._origin:
            link = self._origin.sources[index]
            self._session.interaction.pick(link.value_ref, link.cause)


def _shortened(rows: tuple[FormulaRow, ...]) -> tuple[FormulaRow, ...]:
    """Keep the symbols of the first equation, and only the numbers of the others."""
    shortened = list(rows[:2])
    for symbols, numbers in zip(rows[2::2], rows[3::2], strict=False):
        first, *rest = numbers.right
        if symbols.right[0].text == "← " and first.text == "= ":
            first = symbols.right[0]
        shortened.append(FormulaRow(symbols.left, (first, *rest)))
    return tuple(shortened)


def _overlap_rows(cause: Cause) -> tuple[FormulaRow, FormulaRow]:
    """Return change = α × δ × overlap, in symbols and in numbers."""
    printer = Printer(OVERLAP_DECIMALS)
    product = printer.factor(cause.alpha) * printer.number(cause.error, DELTA)
    product *= printer.number(cause.share)
    symbols = (
        Span(f"= {cause.alpha_symbol} × "),
        Span(cause.error_symbol, DELTA),
        Span(" × overlap"),
    )
    numbers = Span("= "), *product.equated_to(printer.number(cause.change, RESULT))
    return FormulaRow(Span("change"), symbols), FormulaRow(Span(""), numbers)


def _overlap_remark(config: RunConfig) -> str:
    if config.value_function_kind == "network":
        return "The overlap is about the inner product of the two values' gradients."
    other = "the traces" if config.method.traced else "those of the value that was updated"
    return f"The overlap is the inner product of this value's features with {other}."


def _chain_summary(origin: ProvenanceAnswer) -> str:
    count = len([link for link in origin.chain.links if link.cause is not None])
    if count == 0:
        return origin.chain.ending
    noun = "update" if count == 1 else "updates"
    return f"The chain of largest terms has {count:,} {noun}. {origin.chain.ending}"


def _link_text(link: ProvenanceLink) -> str:
    weight = "" if link.weight == 1 else f" (× {brief(link.weight)})"
    origin = f"from step {link.cause.step:,}" if link.cause else "its starting value"
    return f"{link.name} = {numeral(link.value, 3)}{weight}, {origin}"
