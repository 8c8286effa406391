"""The panels, and where they lie at first."""

from tdlab.ui.panels.curves import ErrorCurve, LearningCurve
from tdlab.ui.panels.features import FeaturesPanel
from tdlab.ui.panels.others import OthersPanel
from tdlab.ui.panels.setup import SetupPanel
from tdlab.ui.panels.trace import TracePanel
from tdlab.ui.panels.update import UpdatePanel
from tdlab.ui.panels.value_table import ValueTable
from tdlab.ui.panels.why import WhyPanel
from tdlab.ui.panels.world import WorldPanel

PANELS = {
    "Set-up": SetupPanel,
    "World": WorldPanel,
    "Learning curve": LearningCurve,
    "TD error": ErrorCurve,
    "Trace": TracePanel,
    "Table": ValueTable,
    "Update": UpdatePanel,
    "Why": WhyPanel,
    "Other methods": OthersPanel,
    "Features": FeaturesPanel,
}


def _split(direction: str, *parts: tuple[tuple, int]) -> tuple:
    return direction, [part for part, _ in parts], {"sizes": [size for _, size in parts]}


def _tabs(*names: str) -> tuple:
    docks: list[tuple] = [("dock", name, {}) for name in names]
    return docks[0] if len(docks) == 1 else ("tab", docks, {"index": 0})


_BELOW = _split(
    "horizontal", (_tabs("Learning curve", "TD error"), 345), (_tabs("Trace", "Table"), 415)
)
_MIDDLE = _split("vertical", (_tabs("World"), 490), (_BELOW, 320))
_RIGHT = _tabs("Update", "Why", "Other methods", "Features")
LAYOUT = {
    "main": _split("horizontal", (_tabs("Set-up"), 232), (_MIDDLE, 770), (_RIGHT, 410)),
    "float": [],
}
