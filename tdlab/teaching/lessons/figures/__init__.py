"""The kinds of figure that a page can hold.

A kind has a module here that reads its options, without Qt, and a widget in `ui.slides.figures`.
The module has `OPTIONS`, the names of its lines, and `read(source)`, which takes a `FigureSource`
and returns the options. These may have an `item_count`, if stages can reveal the figure in parts.
"""

from importlib import import_module
from pkgutil import resolve_name
from typing import Any, NamedTuple


class FigureKind(NamedTuple):
    """Where a kind of figure is read and drawn. Each is imported only when a page needs it."""

    module: str  # within this package
    widget: str  # module:class within tdlab.ui.slides.figures

    def reader(self) -> Any:
        return import_module(f"{__name__}.{self.module}")

    def widget_class(self) -> Any:
        return resolve_name(f"tdlab.ui.slides.figures.{self.widget}")


FIGURE_KINDS = {
    "world": FigureKind("world", "world:WorldFigure"),
    "backups": FigureKind("backups", "backups:BackupsFigure"),
    "formula": FigureKind("formula", "formula:FormulaFigure"),
    "chart": FigureKind("chart", "chart:ChartFigure"),
    "curves": FigureKind("curves", "curves:CurvesFigure"),
    "study": FigureKind("study", "study:StudyFigure"),
    "trajectory": FigureKind("trajectory", "trajectory:TrajectoryFigure"),
    "boards": FigureKind("boards", "boards:BoardsFigure"),
    "panel": FigureKind("panel", "panel:PanelFigure"),
    "text": FigureKind("text", "text:TextFigure"),
    "derivation": FigureKind("derivation", "derivation:DerivationFigure"),
    "table": FigureKind("table", "table:TableFigure"),
    "episodes": FigureKind("episodes", "episodes:EpisodesFigure"),
    "picture": FigureKind("picture", "picture:PictureFigure"),
    "network": FigureKind("network", "network:NetworkFigure"),
    "quiz": FigureKind("quiz", "quiz:QuizFigure"),
}
