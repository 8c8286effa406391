"""The options of a `curves` figure: the learning curves of the run on screen."""

from dataclasses import dataclass

from tdlab.teaching.lessons.figures.page_figure import FigureSource

OPTIONS = ("measure", "learners", "labels", "colours", "limits")
MEASURES = ("return", "length", "episodes")


@dataclass(frozen=True)
class CurvesOptions:
    """Whose curves a `curves` figure shows, and of what."""

    measure: str  # "episodes" is the count of finished episodes against the steps taken
    learner_indices: tuple[int, ...]
    labels: tuple[str, ...]
    colour_indices: tuple[int, ...]
    limits: tuple[float, float] | None

    @property
    def item_count(self) -> int:
        return len(self.learner_indices)


def read(source: FigureSource) -> CurvesOptions:
    measure = source.choice("measure", MEASURES, "return")
    return CurvesOptions(
        measure, source.learner_indices(), source.labels(), source.colour_indices(), source.limits()
    )
