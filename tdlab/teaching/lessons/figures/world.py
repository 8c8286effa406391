"""The options of a `world` figure: a world drawn large, with values and marks on it."""

import re
from dataclasses import dataclass

from tdlab.core.errors import InputError
from tdlab.io.text.fields import words_of
from tdlab.teaching.lessons.figures.page_figure import FigureSource, one_of
from tdlab.worlds.finite.grid import Cell, Grid
from tdlab.worlds.world import World

OPTIONS = ("learner", "learners", "labels", "cells", "values", "numbers", "marks")
VALUES = ("action", "state", "changes", "traces", "exact", "model", "bonus", "queue", "none")
MARKS = (
    "agent",
    "move",
    "update",
    "trail",
    "arrows",
    "greedy",
    "rewards",
    "planning",
    "features",
    "none",
)


@dataclass(frozen=True)
class WorldOptions:
    """What a `world` figure shows."""

    learner_index: int | None  # whose values and moves; None for the learner in focus
    path_learners: tuple[int, ...]  # whose greedy paths
    labels: tuple[str, ...]  # of those paths
    cells: tuple[Cell, Cell] | None  # the first and last that are shown, of a grid
    values: str  # one of `VALUES`; empty for those that the method learns
    numbers: bool
    marks: frozenset[str]

    @property
    def item_count(self) -> int:
        return len(self.path_learners)


def read(source: FigureSource) -> WorldOptions:
    world = source.group_config.world
    return WorldOptions(
        source.learner(),
        source.learner_indices(),
        source.labels(),
        source.parsed("cells", lambda text: _parse_cells(text, world), None),
        source.choice("values", VALUES, ""),
        source.switch("numbers", True),
        source.parsed("marks", _parse_marks, frozenset(["agent"])),
    )


def _parse_marks(text: str) -> frozenset[str]:
    return frozenset(one_of("mark", word, MARKS) for word in re.findall(r"[^\s,]+", text))


def _parse_cells(text: str, world: World) -> tuple[Cell, Cell]:
    grid = Grid.or_none(world)
    words = words_of(text)
    if grid is None or len(words) != 3 or words[1].lower() != "to":
        raise InputError("cells names two corners of a grid, as in “(1, 0) to (2, 3)”.")
    corners = [grid.cell(grid.parse_state(grid.location_from_text(each))[0]) for each in words[::2]]
    rows, columns = zip(*corners, strict=True)
    return (min(rows), min(columns)), (max(rows), max(columns))
