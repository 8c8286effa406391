"""The options of a `study` figure: the curves or the sweep of the page's study."""

from dataclasses import dataclass

from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.experiments.figures import HEAT, view_called
from tdlab.experiments.study import MAX_ARMS
from tdlab.teaching.lessons.figures.page_figure import FigureSource, checked_markup, split_label

OPTIONS = ("view", "lines", "labels", "colours", "dashed", "limits", "x label", "y label", "level")


@dataclass(frozen=True)
class StudyOptions:
    """Which lines of a study a figure shows, and how it labels them."""

    view: str
    line_indices: tuple[int, ...]  # in the order in which they are revealed; empty for all
    labels: tuple[str, ...]
    colour_indices: tuple[int, ...]
    dashed: tuple[int, ...]  # indices of the study's lines
    limits: tuple[float, float] | None
    x_label: str
    y_label: str
    levels: tuple[tuple[float, str], ...]  # horizontal lines, each with its label
    item_count: int


def read(source: FigureSource) -> StudyOptions:
    study = source.study
    if study is None:
        raise InputError("This figure shows a study, and the page has none.")
    view = source.parsed("view", lambda text: view_called(study, text), view_called(study, None))
    if view == HEAT:
        raise InputError("For a heat map, write “figure: panel Study / Heat map”.")
    levels = []
    for field in source.all("level"):
        with field.blamed():
            number, label = split_label(field.prose)
            levels.append((catalogue.VALUE.parse(number), checked_markup(label)))
    line_indices = source.indices("lines", min(len(study.arms), MAX_ARMS))
    return StudyOptions(
        view,
        line_indices,
        source.labels(),
        source.colour_indices(),
        source.indices("dashed", len(study.arms)),
        source.limits(),
        source.markup("x label"),
        source.markup("y label"),
        tuple(levels),
        len(line_indices or study.arms),
    )
