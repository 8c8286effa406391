"""The Other methods panel: the targets that other methods would have used for the same step."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QMenu, QWidget

from tdlab.core.registry import FAMILIES
from tdlab.debugger.comparable_methods import Candidate, presets_for, why_not
from tdlab.debugger.compare_targets import Target
from tdlab.explain.diagram import diagram_of, without_numbers
from tdlab.explain.number_format import brief, numeral
from tdlab.ui.panels.diagram import DiagramView
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import QueryPanel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import Picker, add_item, button, menu_button, toggle
from tdlab.ui.widgets.labels import CENTRE, label
from tdlab.ui.widgets.layouts import column, fill, row, scrolling, shrinkable
from tdlab.ui.worker.frame import Frame
from tdlab.ui.worker.queries import OtherTargetsQuery, Query

DECIMALS = 2
# In pixels.
LEAF_WIDTH = 36
MIN_CARD_WIDTH = 120
MIN_CARD_WIDTH_WITH_NUMBERS = 150


class MethodCard(QWidget):
    """One method's backup diagram and target."""

    def __init__(self, remove: Callable[[], None]) -> None:
        super().__init__()
        self.title = label(style="strong", wrap=True)
        self.diagram = DiagramView("", least_stretch=0 if theme.appearance.presenting else 6)
        self.words = label(wrap=True)
        self.words.setAlignment(CENTRE)
        heading = row(
            (shrinkable(self.title), 1),
            button("×", "Take this one away", remove, "toggle"),
            margins=(8, 0, 0, 0),
        )
        fill(self, column(heading, (self.diagram, 1), shrinkable(self.words), spacing=0))

    def show_targets(
        self, targets: list[Target], numbers: bool, hidden: bool, decimals: int
    ) -> None:
        """List a method's possible targets, one for each A′, and draw the likeliest.

        While the user is asked to predict an update, the targets are `hidden`.
        """
        likeliest = max(targets, key=lambda target: target.probability)
        self.title.setText(likeliest.title.partition(", if ")[0])
        explanation = likeliest.explanation
        tree = None
        if explanation and explanation.update:
            tree = diagram_of(explanation.update, explanation.config, decimals)
            if not numbers:
                tree = without_numbers(tree)
        self.diagram.setMinimumHeight(60)
        self.diagram.show_tree(tree, "")
        lines = [
            _target_text(target, "?" if hidden else numeral(target.target, decimals))
            for target in targets
        ]
        self.words.setText(likeliest.why_not or "\n".join(lines if numbers else ()))


def _target_text(target: Target, number: str) -> str:
    if condition := target.title.partition(", if ")[2]:
        return f"{condition} ({brief(100 * target.probability)}%): {number}"
    return f"target = {number}"


def _min_card_width(target: Target) -> int:
    """Return the width that the numbers under the widest fan of a target's diagram need."""
    width = MIN_CARD_WIDTH_WITH_NUMBERS
    update = target.explanation.update if target.explanation else None
    if update is None or not update.branches:  # an increment has none
        return width
    branches = [branch for _, branch in update.branches[0].chain()]
    for branch in branches:
        if len(branch.terms) > 1:
            trunk = 0 if branch is branches[-1] else 2 * LEAF_WIDTH
            width = max(width, len(branch.terms) * LEAF_WIDTH + trunk)
    return width


def _caption(step: int, groups: list[list[Target]]) -> str:
    caption = f"For the move of step {step:,}, from the values before the update."
    explanations = (target.explanation for targets in groups for target in targets)
    if any(each and each.config.method.has_delayed_updates for each in explanations):
        caption += " Longer returns use the moves that this run makes next."
    return caption


class OthersPanel(QueryPanel):
    """A grid of cards, one for each method that the user compares."""

    query_types = (OtherTargetsQuery,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cards: list[MethodCard] = []
        self.preset = Picker("Family")
        self.preset.setObjectName("small")
        self.candidates: list[Candidate] = []
        # Those in the combo box, which may be for an older configuration than the session's.
        self._presets: dict[str, list[Candidate]] = {}
        self.add = menu_button("Add", "Another method", self._fill_menu)
        self.numbers = toggle(
            "Numbers", "Without them, the textbook's diagrams", self.show_answers, True
        )
        self.caption = label(style="caption", wrap=True)
        board = QWidget()
        self._grid = QGridLayout(board)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._content = column(row(self.caption, margins=(12, 0, 8, 0)), board, None, spacing=4)
        switches = row(None, self.add, self.numbers)
        heading = column(shrinkable(self.preset), switches, margins=(10, 8, 8, 0), spacing=2)
        fill(self, column(heading, (scrolling(self._content), 1)))
        self.preset.picked.connect(lambda name: self._set_candidates(self._presets[name]))

    @property
    def figure(self) -> QWidget:
        return self._content

    def needed_queries(self) -> list[Query]:
        return [OtherTargetsQuery(tuple(self.candidates))]

    def draw(self, frame: Frame) -> None:
        self._presets = presets_for(frame.config)
        if list(self._presets) != list(self.preset.options):
            first = next(iter(self._presets))
            self.preset.offer({name: name for name in self._presets}, first)
            self.candidates = self._presets[first]
        self.ask()

    def _set_candidates(self, candidates: list[Candidate]) -> None:
        self.candidates = candidates
        self.ask()

    def _fill_menu(self, menu: QMenu) -> None:
        for methods in FAMILIES.values():
            for candidate in map(Candidate, methods):
                reason = why_not(candidate, self.session.config)
                act = partial(self._set_candidates, [*self.candidates, candidate])
                add_item(menu, candidate.title, act, reason and f"Not here: {reason}.")
            menu.addSeparator()

    def _remove(self, index: int) -> None:
        self._set_candidates(self.candidates[:index] + self.candidates[index + 1 :])

    def show_answers(self) -> None:
        answer = self.session.queries.answers.get(OtherTargetsQuery)
        step, groups = answer if isinstance(answer, tuple) else (0, [])
        self.caption.setText(_caption(step, groups) if step else str(answer or ""))
        numbers = self.numbers.isChecked()
        card_width = MIN_CARD_WIDTH
        if numbers and groups:
            card_width = max(_min_card_width(targets[0]) for targets in groups)
        columns = max(1, min(len(groups), (self.width() - 12) // card_width))
        self._arrange_cards(len(groups), columns)
        explanation = self.session.frame.explanation if self.session.frame else None
        hidden = bool(explanation and explanation.asking)
        decimals = DECIMALS
        if explanation and (hidden or columns == 1):
            decimals = explanation.formula.decimals
        for card, targets in zip(self.cards, groups, strict=False):
            card.show_targets(targets, numbers, hidden, decimals)

    def _arrange_cards(self, count: int, columns: int) -> None:
        while len(self.cards) < count:
            self.cards.append(MethodCard(partial(self._remove, len(self.cards))))
        for index, card in enumerate(self.cards):
            self._grid.addWidget(card, *divmod(index, columns))
            self._grid.setColumnStretch(index, 1 if index < columns else 0)
            card.setVisible(index < count)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_answers()
