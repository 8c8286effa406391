"""The Weights panel: each weight over time, and switches for the parts of the deadly triad."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from tdlab.config.deadly_triad import Triad, triad_of, with_triad
from tdlab.config.run_config import RunConfig
from tdlab.debugger.weight_history import WeightHistory
from tdlab.explain.number_format import brief
from tdlab.solvers.results import value_error
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import QueryPanel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import CheckBox
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, shrinkable
from tdlab.ui.widgets.line_labels import LineLabel, LineLabels
from tdlab.ui.widgets.plots import new_plot, on_click
from tdlab.ui.worker.frame import Frame
from tdlab.ui.worker.queries import Query, WeightHistoryQuery

MOST_LINES = 24  # Of more weights, those that have moved furthest are drawn.
LARGEST_ON_LINEAR_AXIS = 1e5
LABEL_HEIGHT = 10  # pixels
MOST_NAMES_IN_A_LABEL = 6
SWITCHES = {  # in the order of `Triad`
    "Features": "Off: a table, with one value for each state",
    "Bootstrapping": "Off: Monte Carlo returns as targets",
    "Off-policy": "Off: learn the values of the behaviour policy itself",
}
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class WeightsPanel(QueryPanel):
    """Plots the weights of a linear function against the step. A click seeks there."""

    query_types = (WeightHistoryQuery,)
    redraw_interval = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = new_plot("Step", "Weight")
        self.lines: list[pg.PlotCurveItem] = []
        self.labels = LineLabels(self.plot, 12)
        self.caption = label(style="caption")
        self.switches = [CheckBox(title) for title in SWITCHES]
        for switch, tooltip in zip(self.switches, SWITCHES.values(), strict=True):
            switch.setToolTip(tooltip)
            switch.clicked.connect(self._on_switch)
        self._triad = row(label("Deadly triad:", "caption"), *self.switches, spacing=10)
        on_click(self.plot, lambda x, y: session.playback.seek(min(self._end, max(0, round(x)))))
        top = row((shrinkable(self.caption), 1), self._triad, margins=(10, 2, 10, 0))
        fill(self, column(top, (self.plot, 1), spacing=0))
        self._end = 0
        session.solver.changed.connect(self.refresh)
        self.plot.getViewBox().sigResized.connect(self.show_answers)

    @property
    def figure(self) -> QWidget:
        return self.plot

    @property
    def is_empty(self) -> bool:
        return super().is_empty and triad_of(self.session.config) is None

    def needed_queries(self) -> list[Query]:
        return [WeightHistoryQuery()]

    def draw(self, frame: Frame) -> None:
        super().draw(frame)
        triad = triad_of(frame.config)
        self._triad.setVisible(triad is not None)
        for switch, is_on in zip(self.switches, triad or (), strict=False):
            switch.setChecked(is_on)
        self._show_caption()

    def show_answers(self) -> None:
        history = self.session.queries.answer(WeightHistoryQuery)
        frame = self.session.frame
        self._show_caption()
        if history is None or frame is None:
            self._show_lines(np.zeros(0), np.zeros((0, 0)))
            self.labels.show_labels([])
        else:
            self._show_history(history, frame.config)

    def _show_caption(self) -> None:
        """Show √VE beside the least that is possible, or why there are no weights to plot."""
        answer = self.session.queries.answers.get(WeightHistoryQuery)
        frame, limits = self.session.frame, self.session.solver.linear_limits
        parts = [str(answer)] if isinstance(answer, Exception) else []
        if frame and limits and len(frame.values) == len(limits.distribution):
            error = value_error(frame.values[:, 0], limits.true_values, limits.distribution)
            parts += [f"√VE {brief(error)}", f"best fit {brief(limits.best_fit.error)}"]
            if limits.td_fixed_point:
                parts.append(f"TD fixed point {brief(limits.td_fixed_point.error)}")
        if isinstance(answer, WeightHistory) and answer.weights[0].size > MOST_LINES:
            parts.append(f"the {MOST_LINES} of {answer.weights[0].size:,} that have moved most")
        self.caption.setText("  ·  ".join(parts))

    def _show_history(self, history: WeightHistory, config: RunConfig) -> None:
        weights = np.nan_to_num(history.weights.reshape(len(history.steps), -1))
        moved = np.abs(weights[-1] - weights[0])
        shown = np.sort(np.argsort(-moved, kind="stable")[:MOST_LINES])
        heights = weights[:, shown]
        is_logarithmic = np.abs(heights).max(initial=0) > LARGEST_ON_LINEAR_AXIS
        if is_logarithmic:
            heights = np.sign(heights) * np.log10(1 + np.abs(heights))
        low, high = heights.min(initial=0), heights.max(initial=0)
        margin = 0.08 * (high - low) or 0.5
        axis = self.plot.getAxis("left")
        axis.set_title("Weight" if config.approximate else "Value")
        axis.setTicks([_power_ticks(low, high)] if is_logarithmic else None)

        self._end = int(history.steps[-1])
        x_range = 0, max(10, self._end)
        self.plot.setRange(xRange=x_range, yRange=(low - margin, high + margin), padding=0)
        self._show_lines(history.steps, heights)
        names = [_name_of(index, history, config) for index in shown.tolist()]
        gap = LABEL_HEIGHT * (high - low + 2 * margin) / max(1.0, self.plot.getViewBox().height())
        labels = []
        for group in _groups_within(heights[-1], gap):
            colour = _colour_of(group[0]) if len(group) == 1 else theme.MUTED
            text = _joined([names[line] for line in group])
            labels.append(LineLabel(text, colour, x_range[1:], [heights[-1, group].mean()]))
        self.labels.show_labels(labels)

    def _show_lines(self, steps: np.ndarray, heights: np.ndarray) -> None:
        while len(self.lines) < heights.shape[1]:
            pen = theme.plot_pen(_colour_of(len(self.lines)), 1.6)
            self.lines.append(pg.PlotCurveItem(pen=pen, antialias=True))
            self.lines[-1].setSegmentedLineMode("on")
            self.plot.addItem(self.lines[-1])
        for index, line in enumerate(self.lines):
            line.setVisible(index < heights.shape[1])
            if index < heights.shape[1]:
                line.setData(steps, heights[:, index])

    def _on_switch(self) -> None:
        triad = Triad(*(switch.isChecked() for switch in self.switches))
        config = with_triad(self.session.config, triad)
        self.session.learners.set_up_like("change of the deadly triad", config)


def _colour_of(line: int) -> str:
    colours = *theme.LEARNERS, *(shades[3] for shades in theme.HUES.values())
    return colours[line % len(colours)]


def _name_of(index: int, history: WeightHistory, config: RunConfig) -> str:
    """Name the weight at this index among the flattened weights of one sample."""
    world = config.world
    feature, *action = np.unravel_index(index, history.weights.shape[1:])
    name = f"w{feature + 1}".translate(SUBSCRIPTS)
    if not config.approximate:
        states = np.flatnonzero(world.model.acting)
        name = world.name_state((states[min(int(feature), len(states) - 1)],))
        name = name if action else f"V({name})"
    return " ".join([name, *(world.action_names[each % config.columns] for each in action)])


def _groups_within(heights: np.ndarray, gap: float) -> list[list[int]]:
    """Group the lines whose labels would overlap."""
    groups: list[list[int]] = []
    for line in np.argsort(heights, kind="stable").tolist():
        if groups and heights[line] - heights[groups[-1]].mean() < gap:
            groups[-1].append(line)
        else:
            groups.append([line])
    return [sorted(group) for group in groups]


def _joined(names: list[str]) -> str:
    if len(names) <= MOST_NAMES_IN_A_LABEL:
        return ", ".join(names)
    return f"{names[0]} and {len(names) - 1} more"


def _power_ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Return ticks at powers of ten, for an axis of signed logarithms."""
    spacing = int((high - low) // 4) + 1
    ticks = [(0.0, "0")]
    for power in range(spacing, int(max(high, -low)) + 1, spacing):
        text = "10" + str(power).translate(SUPERSCRIPTS)
        ticks += [(power, text), (-power, f"−{text}")]
    return ticks
