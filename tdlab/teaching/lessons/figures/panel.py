"""The options of a `panel` figure: one of the window's panels, enlarged and without its tools."""

from dataclasses import dataclass

from tdlab.core.errors import InputError, unknown
from tdlab.core.panels import SHOWABLE, STUDY, WORLD
from tdlab.core.parameter import Number
from tdlab.teaching.lessons.figures.page_figure import FigureSource

OPTIONS = ("zoom", "learner")
TAKES_ARGUMENT = True
ZOOM = Number(name="zoom", title="", help="", default=1.5, low=0.5, high=4)


@dataclass(frozen=True)
class PanelOptions:
    """Which panel a figure shows, and how."""

    panel: str
    switches: tuple[str, ...]
    zoom: float
    learner_index: int | None  # the only learner to show; None shows what the sandbox would


def read(source: FigureSource) -> PanelOptions:
    panel, switches = parse_panel(source.argument)
    if panel == STUDY and source.study is None:
        raise InputError("This page shows the study, but has none.")
    if panel != WORLD and source.get("learner"):
        raise InputError(f"{panel} shows the learner in focus. Choose it with “focus: 2”.")
    zoom = source.parsed("zoom", ZOOM.parse, ZOOM.default)
    return PanelOptions(panel, tuple(switches), zoom, None if panel == STUDY else source.learner())


def switches_in(text: str) -> list[str]:
    """Split text such as "World / Traces / Numbers" into a panel's name and its switches."""
    return [" ".join(part.split()) for part in text.split("/") if part.strip()]


def parse_panel(text: str) -> tuple[str, list[str]]:
    """Parse text such as "World / Numbers" into a registered panel's title and its switches."""
    name, *switches = switches_in(text) or [""]
    for panel in SHOWABLE:
        if panel.lower() == name.lower():
            return panel, switches
    raise unknown("panel", name, SHOWABLE)
