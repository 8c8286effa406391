"""The list of the window's panels.

It is here and not in `ui` because lessons name panels, and are read and checked without Qt. A
panel's class is imported only when the window loads it.
"""

from pkgutil import resolve_name
from typing import Any, NamedTuple

# The areas of the window's default layout. BESIDE is the column on the right.
LEFT, MIDDLE, BELOW, BESIDE = range(4)

# The titles of the panels that other code refers to.
SETUP, LESSONS, WORLD, STUDY = "Set-up", "Lessons", "World", "Study"


class PanelEntry(NamedTuple):
    """Where a panel is docked by default, and where its class is defined."""

    area: int
    source: str  # module:class within tdlab.ui; the class takes the session as its argument

    def load(self) -> Any:
        """Import and return the panel's class."""
        return resolve_name(f"tdlab.ui.{self.source}")


PANELS = {
    SETUP: PanelEntry(LEFT, "panels.setup:SetupPanel"),
    LESSONS: PanelEntry(LEFT, "panels.lesson_panel:LessonPanel"),
    WORLD: PanelEntry(MIDDLE, "panels.world:WorldPanel"),
    STUDY: PanelEntry(MIDDLE, "panels.study.panel:StudyPanel"),
    "Learning curve": PanelEntry(BELOW, "panels.curves:LearningCurve"),
    "TD error": PanelEntry(BELOW, "panels.curves:ErrorCurve"),
    "Weights": PanelEntry(BELOW, "panels.weights:WeightsPanel"),
    "Episode": PanelEntry(BELOW, "panels.episode:EpisodePanel"),
    "Trace": PanelEntry(BELOW, "panels.trace:TracePanel"),
    "Table": PanelEntry(BELOW, "panels.value_table:ValueTable"),
    "Model": PanelEntry(BELOW, "panels.model_table:ModelTable"),
    "Minibatch": PanelEntry(BELOW, "panels.minibatch:MinibatchPanel"),
    "Bellman": PanelEntry(BELOW, "panels.bellman:BellmanPanel"),
    "Update": PanelEntry(BESIDE, "panels.update:UpdatePanel"),
    "Why": PanelEntry(BESIDE, "panels.why:WhyPanel"),
    "Other methods": PanelEntry(BESIDE, "panels.others:OthersPanel"),
    "Features": PanelEntry(BESIDE, "panels.features:FeaturesPanel"),
}


def panels_at(*areas: int) -> list[str]:
    """Return the titles of the panels that are docked in these areas by default."""
    return [name for name, entry in PANELS.items() if entry.area in areas]


SHOWABLE = panels_at(MIDDLE, BELOW, BESIDE)  # those that a lesson can show
VIEWS = [name for name in SHOWABLE if name != STUDY]  # those that show a single run
