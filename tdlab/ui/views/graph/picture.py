"""The base class of the pictures of a finite world's values, such as charts or game boards."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tdlab.ui.views.graph.state_values import StateValues
from tdlab.ui.widgets.colours import Scale


class GraphPicture(QWidget):
    """Shows one learner's values in a form that suits its world."""

    clicked = Signal(int, object)  # a state's number, and an action's or None
    pointer_moved = Signal()

    wanted_extras: tuple[str, ...] = ()  # the optional data that its frames must carry
    fixed_scale: Scale | None = None  # if its colours do not follow the range of the values
    reports_hover = False  # whether it keeps `hovered_state` up to date
    hovered_state: int | None = None

    def draw(self, shown: StateValues, scale: Scale) -> None:
        """Show a frame's values, in the colours of a scale that all learners share."""
        raise NotImplementedError
