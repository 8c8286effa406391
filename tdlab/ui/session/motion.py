"""Whether views may animate: the user's setting, and the speed at which the run plays."""

from PySide6.QtCore import QObject, Signal

FASTEST_ANIMATED_SPEED = 8  # steps per second; the eye cannot follow a quicker move
STEP_SECONDS = 0.35  # of a step that is taken by hand, and the longest that any step is animated


class Motion(QObject):
    """Tells views how long the animation of one step may take."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.is_reduced = False
        self.speed: float | None = None  # steps per second; None is full speed

    def set_reduced(self, is_reduced: bool) -> None:
        self.is_reduced = is_reduced
        self.changed.emit()

    def step_seconds(self, playing: bool) -> float:
        """Return the time for animating one step, or 0 if views should jump to its end."""
        if self.is_reduced:
            return 0.0
        if not playing:
            return STEP_SECONDS
        if self.speed is None or self.speed > FASTEST_ANIMATED_SPEED:
            return 0.0
        return min(STEP_SECONDS, 1 / self.speed)
