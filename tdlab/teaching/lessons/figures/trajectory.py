"""The options of a `trajectory` figure: the episode on screen, laid out along time."""

from dataclasses import dataclass

from tdlab.core import catalogue
from tdlab.teaching.lessons.figures.page_figure import FigureSource

OPTIONS = ("learner", "steps", "view", "symbols")
VIEWS = ("plain", "errors", "forward", "backward", "quintuple")
STEPS = catalogue.count("steps", 1, 10)


@dataclass(frozen=True)
class TrajectoryOptions:
    """Whose episode a `trajectory` figure shows, and what it draws over it."""

    learner_index: int | None  # None for the learner in focus
    steps: int  # that it has room for. Of a longer episode, it shows the latest.
    view: str
    symbols: bool  # S, A and R with their times, in place of names and numbers


def read(source: FigureSource) -> TrajectoryOptions:
    return TrajectoryOptions(
        source.learner(),
        source.parsed("steps", lambda text: int(STEPS.parse(text)), 5),
        source.choice("view", VIEWS, "plain"),
        source.switch("symbols", False),
    )
