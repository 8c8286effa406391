"""The panels, and where they lie at first."""

from collections.abc import Collection

from tdlab.ui.lessons.panel import LessonPanel
from tdlab.ui.panels.bellman import BellmanPanel
from tdlab.ui.panels.curves import ErrorCurve, LearningCurve
from tdlab.ui.panels.episode import EpisodePanel
from tdlab.ui.panels.features import FeaturesPanel
from tdlab.ui.panels.others import OthersPanel
from tdlab.ui.panels.setup import SetupPanel
from tdlab.ui.panels.trace import TracePanel
from tdlab.ui.panels.update import UpdatePanel
from tdlab.ui.panels.value_table import ValueTable
from tdlab.ui.panels.why import WhyPanel
from tdlab.ui.panels.world import WorldPanel
from tdlab.ui.study.panel import StudyPanel

PANELS = {
    "Set-up": SetupPanel,
    "Lessons": LessonPanel,
    "World": WorldPanel,
    "Study": StudyPanel,
    "Learning curve": LearningCurve,
    "TD error": ErrorCurve,
    "Episode": EpisodePanel,
    "Trace": TracePanel,
    "Table": ValueTable,
    "Bellman": BellmanPanel,
    "Update": UpdatePanel,
    "Why": WhyPanel,
    "Other methods": OthersPanel,
    "Features": FeaturesPanel,
}
VIEWS = [name for name in PANELS if name not in ("Set-up", "Lessons", "Study")]  # of one run
BESIDE = ("Update", "Why", "Other methods", "Features")
BELOW = ("Learning curve", "TD error", "Episode", "Trace", "Table", "Bellman")


def _split(direction: str, *parts: tuple[tuple, int]) -> tuple:
    return direction, [part for part, _ in parts], {"sizes": [size for _, size in parts]}


def _tabs(*names: str) -> tuple:
    docks: list[tuple] = [("dock", name, {}) for name in names]
    return docks[0] if len(docks) == 1 else ("tab", docks, {"index": 0})


_ABOVE = _tabs("World", "Study")
_BELOW = _split("horizontal", (_tabs(*BELOW[:3]), 345), (_tabs(*BELOW[3:]), 415))
_MIDDLE = _split("vertical", (_ABOVE, 490), (_BELOW, 320))
LAYOUT = {
    "main": _split(
        "horizontal", (_tabs("Set-up", "Lessons"), 232), (_MIDDLE, 770), (_tabs(*BESIDE), 410)
    ),
    "float": [],
}


def lesson_layout(shown: Collection[str]) -> dict:
    """The room goes to the panels that the page names."""
    left = _split("vertical", (_tabs("Lessons"), 580), (_tabs("Set-up"), 230))
    beside = bool(set(shown) & set(BESIDE))
    middle = _split("vertical", (_ABOVE, 480), (_tabs(*BELOW, *BESIDE * (not beside)), 330))
    columns = (left, 330), (middle, 1080 - 430 * beside), *[(_tabs(*BESIDE), 430)] * beside
    return {"main": _split("horizontal", *columns), "float": []}
