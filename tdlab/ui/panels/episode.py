"""The Episode panel: how credit for a reward travels back along an episode."""

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from tdlab.config.compatibility import incompatibility
from tdlab.config.run_config import RunConfig
from tdlab.debugger.episode import EpisodeTrace, credit_of
from tdlab.experiments.figures import SWEEP, Figure, FigureLine
from tdlab.explain.learner_titles import titles_of
from tdlab.explain.number_format import MINUS, brief
from tdlab.timeline.events import GroupConfig
from tdlab.ui.panels.episode_strip import LEFT_MARGIN, StripView, value_symbol
from tdlab.ui.panels.study.figure_view import FigureView
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import QueryPanel
from tdlab.ui.widgets.buttons import SegmentedControl
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, scrolling, shrinkable
from tdlab.ui.worker.frame import Frame
from tdlab.ui.worker.queries import EpisodeQuery, Query

STRIP = "Strip"
STACK = "G − V"
CREDIT = "Credit"
VIEW_TOOLTIPS = {
    STRIP: "Above, the returns that one value looks forward to. Below, where the latest δ goes",
    STACK: "The Monte Carlo error as a sum of TD errors",
    CREDIT: "How much of a reward reaches the steps before it",
}
# The range of the credit figure's x axis.
MIN_LAG = 15
MAX_LAG = 60
# (parameter, method, symbol) of the methods that a single learner's credit is compared with.
COMPARISONS = (("n", "n-step-sarsa", "n"), ("lambda", "sarsa-lambda", "λ"))


def credit_figure(group_config: GroupConfig) -> Figure:
    """Plot each learner's credit against the lag. A single one is compared with n-step and λ."""
    configs = list(group_config.configs)
    titles = titles_of(group_config)
    if len(configs) == 1:
        own = configs[0]
        titles = [titles[0].removeprefix("1  ")]
        for parameter, algorithm, symbol in COMPARISONS:
            if parameter not in own.settings and not incompatibility(algorithm, own.world):
                other = RunConfig(own.world, algorithm, {"gamma": own.gamma})
                configs.append(other)
                titles.append(f"for comparison, {symbol} = {other.settings[parameter]}")
    largest_n = max(config.settings.get("n", 0) for config in configs)
    count = min(MAX_LAG, max(MIN_LAG, largest_n + 2)) + 1
    lines = [
        FigureLine(
            label=title,
            note="before the actions' probabilities"
            if config.method.credit_depends_on_actions
            else "",
            x=np.arange(count),
            y=credit_of(config, count),
            margin=np.zeros(count, int),
            failed=np.zeros(count, bool),
            arms=np.zeros(count, int),
        )
        for title, config in zip(titles, configs, strict=True)
    ]
    return Figure(SWEEP, "", "Steps earlier", "Credit", lines, [], (-0.05, 1.05), "")


def _caption(episode: EpisodeTrace, origin: int, stacked: bool) -> str:
    symbol = value_symbol(episode)
    if not stacked:
        return "Click a state. δ is SARSA's." if episode.by_action else "Click a state."
    value = episode.transitions[origin].value
    total = episode.return_from(origin)
    error_sum = episode.terms_from(origin).sum()
    remainder = episode.remainder_from(origin)
    so_far = "" if episode.terminated else " so far"
    ending = f", and {brief(remainder)} as values moved." if remainder else "."
    return (
        f"G = {brief(total, 4)}{so_far} and {symbol} = {brief(value, 4)}: "
        f"G {MINUS} {symbol} = {brief(total - value, 4)}, Σ γᵏδ = {brief(error_sum, 4)}{ending}"
    )


class EpisodePanel(QueryPanel):
    """Shows the current episode as a strip or a sum of TD errors, or the methods' credit."""

    query_types = (EpisodeQuery,)
    redraw_interval = 0.2

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view = SegmentedControl(VIEW_TOOLTIPS, "toggle", 0)
        self.caption = label(style="range", wrap=True)
        self.strip = StripView()
        self.credit = FigureView()
        self._pages = QStackedWidget()
        self._area = scrolling(self.strip)
        self._pages.addWidget(self._area)
        self._pages.addWidget(self.credit)
        self._pages.setMinimumHeight(90)
        self._origin: int | None = None  # a time in the episode, once one has been clicked
        self._group_config: GroupConfig | None = None
        heading = row(self.view, (shrinkable(self.caption), 1), margins=(8, 4, 6, 0), spacing=10)
        fill(self, column(heading, (self._pages, 1), spacing=0))
        self.view.picked.connect(self._on_view)
        self.strip.picked.connect(self._on_pick)
        bar = self._area.horizontalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end))

    def needed_queries(self) -> list[Query]:
        return [] if self.view.value == CREDIT else [EpisodeQuery()]

    def draw(self, frame: Frame) -> None:
        self.ask()
        if self.view.value == CREDIT and self._group_config is not self.session.group_config:
            self._group_config = self.session.group_config
            self.credit.show_figure(credit_figure(self._group_config))

    def _on_view(self) -> None:
        self._pages.setCurrentWidget(self.credit if self.view.value == CREDIT else self._area)
        self.refresh()
        self.show_answers()

    def _on_pick(self, index: int) -> None:
        self._origin = self.strip.episode.first + index if self.strip.episode else None
        self.show_answers()

    def show_answers(self) -> None:
        answer = self.session.queries.answers.get(EpisodeQuery)
        stacked = self.view.value == STACK
        if not isinstance(answer, EpisodeTrace):
            self.strip.show_episode(None, 0, stacked)
            self.caption.setText(str(answer or ""))
            return
        origin = -1 if self._origin is None else self._origin - answer.first
        if not 0 <= origin < len(answer.transitions):
            # By default, select the earliest state that is in view.
            self._origin = None
            self.strip.show_episode(answer, 0, stacked)  # The names decide the pitch.
            columns_in_view = (self._area.width() - LEFT_MARGIN) // self.strip.least_pitch
            steps_in_view = columns_in_view - (2 if stacked else 1)
            origin = max(0, len(answer.transitions) - max(1, steps_in_view))
        self.strip.show_episode(answer, origin, stacked)
        self.caption.setText(_caption(answer, origin, stacked))
