"""How credit travels along an episode: as a strip, as a sum of TD errors, or as a filter."""

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from tdlab.engine.events import Lineup
from tdlab.engine.setup import Setup, unsuited
from tdlab.experiments.figures import SWEEP, Figure, Line
from tdlab.explain.naming import titles_of
from tdlab.explain.numerals import MINUS, brief
from tdlab.inquiry.episode import Episode, credit_is_a_bound, credit_of
from tdlab.ui.boxes import column, fill, row, scrolling, yielding
from tdlab.ui.labels import label
from tdlab.ui.model.frame import Frame
from tdlab.ui.model.questions import Question, ThisEpisode
from tdlab.ui.model.session import Session
from tdlab.ui.panel import AskingPanel
from tdlab.ui.panels.strip import NARROWEST, SIDE, StripView
from tdlab.ui.study.figure_view import FigureView
from tdlab.ui.widgets import Segments

STRIP, STACK, CREDIT = "Strip", "G − V", "Credit"
TIPS = {
    STRIP: "Above, the returns that one value looks forward to. Below, where the latest δ goes",
    STACK: "The Monte Carlo error as a sum of TD errors",
    CREDIT: "How much of a reward reaches the steps before it",
}
FEWEST_STEPS, MOST_STEPS = 15, 60


def credit_figure(lineup: Lineup) -> Figure:
    """A lone learner is set beside the rectangular and the exponential filter."""
    setups, titles = list(lineup.setups), titles_of(lineup)
    if len(setups) == 1:
        own, titles = setups[0], [titles[0].removeprefix("1  ")]
        for name, other, symbol in ("n", "n-step-sarsa", "n"), ("lambda", "sarsa-lambda", "λ"):
            if name not in own.settings and not unsuited(other, own.world):
                setups.append(Setup(own.world, other, {"gamma": own.settings["gamma"]}))
                titles.append(f"for comparison, {symbol} = {setups[-1].settings[name]}")
    credits = [credit_of(setup, MOST_STEPS + 1) for setup in setups]
    count = (
        min(MOST_STEPS, max(FEWEST_STEPS, *(setup.settings.get("n", 0) + 2 for setup in setups)))
        + 1
    )
    x, blank = np.arange(count), np.zeros(count, int)
    lines = [
        Line(
            title,
            "before the actions' chances" * credit_is_a_bound(setup),
            x,
            credit[:count],
            blank,
            blank > 0,
            blank,
        )
        for title, setup, credit in zip(titles, setups, credits, strict=True)
    ]
    return Figure(SWEEP, "", "Steps earlier", "Credit", lines, [], (-0.05, 1.05), "")


def words_on(episode: Episode, origin: int, stacked: bool) -> str:
    leg, letter = episode.legs[origin], "Q" if episode.setup.learns_q else "V"
    if not stacked:
        return "Click a state." + " δ is SARSA's." * episode.setup.learns_q
    total, remainder = episode.return_from(origin), episode.remainder_from(origin)
    so_far, terms = " so far" * (not episode.ended), episode.terms_from(origin).sum()
    words = f"G = {brief(total, 4)}{so_far} and {letter} = {brief(leg.value, 4)}: "
    words += f"G {MINUS} {letter} = {brief(total - leg.value, 4)}, Σ γᵏδ = {brief(terms, 4)}"
    return words + (f", and {brief(remainder)} as values moved." if remainder else ".")


class EpisodePanel(AskingPanel):
    kinds, rest = (ThisEpisode,), 0.2

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view, self.words = Segments(TIPS, "toggle", 0), label(style="range", wrap=True)
        self.strip, self.credit, self._pages = StripView(), FigureView(), QStackedWidget()
        self._area = scrolling(self.strip)
        self._pages.addWidget(self._area)
        self._pages.addWidget(self.credit)
        self._pages.setMinimumHeight(90)
        self._origin: int | None = None  # a time in the episode, once one has been clicked
        self._lineup: Lineup | None = None
        heading = row(self.view, (yielding(self.words), 1), margins=(8, 4, 6, 0), spacing=10)
        fill(self, column(heading, (self._pages, 1), spacing=0))
        self.view.picked.connect(self._on_view)
        self.strip.picked.connect(self._on_pick)
        bar = self._area.horizontalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end))

    def questions(self) -> list[Question]:
        return [] if self.view.value == CREDIT else [ThisEpisode()]

    def draw(self, frame: Frame) -> None:
        self.ask()
        if self.view.value == CREDIT and self._lineup is not self.session.lineup:
            self._lineup = self.session.lineup
            self.credit.show_figure(credit_figure(self._lineup))

    def _on_view(self) -> None:
        self._pages.setCurrentIndex(int(self.view.value == CREDIT))
        self.refresh()
        self.show_answers()

    def _on_pick(self, index: int) -> None:
        self._origin = self.strip.episode.first + index if self.strip.episode else None
        self.show_answers()

    def show_answers(self) -> None:
        found, stacked = self.session.answers.get(ThisEpisode), self.view.value == STACK
        if not isinstance(found, Episode):
            self.strip.show_episode(None, 0, stacked)
            self.words.setText(str(found or ""))
            return
        origin = -1 if self._origin is None else self._origin - found.first
        if not 0 <= origin < len(found.legs):
            fitting = (self._area.width() - SIDE) // NARROWEST - 1 - stacked
            self._origin, origin = None, max(0, len(found.legs) - max(1, fitting))
        self.strip.show_episode(found, origin, stacked)
        self.words.setText(words_on(found, origin, stacked))
