"""Draws the learning curves of the run on screen."""

import numpy as np
from PySide6.QtGui import QPainter

from tdlab.engine.loop import LENGTH, NO_LIMIT, RETURN
from tdlab.teaching.lessons.figures.curves import CurvesOptions
from tdlab.ui.slides.drawing import chosen_colour
from tdlab.ui.slides.figures.lines import LinesFigure, PlottedLine
from tdlab.ui.slides.plot import SlideAxis, limits_of
from tdlab.ui.worker.frame import Frame

AXIS_LABELS = {
    "return": ("Episode", "Return of an episode"),
    "length": ("Episode", "Steps in an episode"),
    "episodes": ("Time steps", "Episodes finished"),
}
MAX_POINTS = 200  # More episodes are averaged in equal groups.


def _curve_of(frame: Frame, measure: str, last_episode: float) -> tuple[np.ndarray, np.ndarray]:
    ends, means, _ = frame.curve
    if measure == "episodes":
        steps = np.cumsum(means[:, LENGTH] * np.diff(ends, prepend=0))
        return np.array([0, *steps, frame.step]), np.array([0, *ends, max(ends, default=0)])
    values = means[ends <= last_episode, RETURN if measure == "return" else LENGTH]
    ends = ends[: len(values)]
    if len(values) <= MAX_POINTS:
        return ends, values
    starts = np.arange(0, len(values), -(-len(values) // MAX_POINTS))
    counts = np.diff(starts, append=len(values))
    return ends[starts + counts - 1], np.add.reduceat(values, starts) / counts


class CurvesFigure(LinesFigure):
    """Its items are the learners."""

    def paint(self, painter: QPainter) -> None:
        options: CurvesOptions = self.options
        lines = []
        # All learners take as many steps, so a better one has finished more episodes than the page
        # has asked for. Its curve would be longer than the others, and averaged more.
        goal = self.content.stage.moment.goal
        counted = self.content.frame(goal.learner_index)
        is_by_episodes = goal.episodes != NO_LIMIT
        last_episode = max(counted.curve[0], default=0) if counted and is_by_episodes else np.inf
        for position, index in enumerate(options.learner_indices):
            if frame := self.content.frame(index):
                is_named = options.labels or len(options.learner_indices) > 1
                label = (
                    self.label_for(position, self.content.learner_title(index)) if is_named else ""
                )
                curve = _curve_of(frame, options.measure, last_episode)
                colour = chosen_colour(options.colour_indices, position, index)
                lines.append(PlottedLine(index + 1, label, colour, *curve))
        # The axis reaches the page's last stage from the start, so that a curve grows along it.
        goals = [stage.moment.goal for stage in self.content.page.stages]
        ends = [goal.step if options.measure == "episodes" else goal.episodes for goal in goals]
        last = max(
            [
                1,
                *(end for end in ends if end != NO_LIMIT),
                *(x for line in lines for x in line.x[-1:]),
            ]
        )
        x_label, y_label = AXIS_LABELS[options.measure]
        # A curve's first point stands at the end of its first group of episodes.
        group_size = min((int(x) for line in lines for x in line.x[:1]), default=1)
        if group_size > 1:
            x_label += f" (means of {group_size:,})"
        limits = options.limits or limits_of([y for line in lines for y in line.y])
        axes = SlideAxis((0, float(last)), x_label), SlideAxis(limits, y_label)
        self.plot_lines(painter, axes, lines[: self.revealed], [line.label for line in lines])
