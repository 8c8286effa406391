"""A map of the greedy action at each point of the plane, with a legend above it."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from tdlab.ui.views.charts.action_colours import REGION_COLOURS, colours_for
from tdlab.ui.views.continuous.colouring import action_colours
from tdlab.ui.views.continuous.plane import PlaneView
from tdlab.ui.views.continuous.quantities import has_smooth_values
from tdlab.ui.views.continuous.section import Section
from tdlab.ui.views.continuous.tracks import Tracks
from tdlab.ui.views.overlays import draw_overlay
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import box_layout, column, fill, row, shrinkable
from tdlab.ui.worker.frame import Frame

LEGEND_HEIGHT = 30  # pixels


class GreedyMap(QWidget):
    """Colours the plane by greedy action. For state values it shows the agent's path alone."""

    def __init__(self, plane: PlaneView) -> None:
        super().__init__()
        self.plane = plane
        self._title = label(style="range")
        self._legend = row(self._title, None, spacing=3)
        self._keys: list[QLabel] = []
        self._actions: tuple[str, ...] | None = None
        fill(self, column(shrinkable(self._legend), (self.plane, 1), spacing=3))

    def draw(self, frame: Frame, section: Section, tracks: Tracks, overlay: str) -> None:
        """Show a frame, with one of the kinds of overlay in `overlays`."""
        actions = frame.config.world.action_names if frame.config.learns_q else ()
        if actions != self._actions:
            self._show_legend(actions, colours_for(len(actions), REGION_COLOURS))

        colours = action_colours(section.cut(frame.values), has_smooth_values(frame.config))
        self.plane.overlay = partial(draw_overlay, kind=overlay, frame=frame)
        self.plane.show_colours(section.axes, colours, tracks)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setMaximumHeight(self.width() + LEGEND_HEIGHT)  # which keeps the map about square

    def _show_legend(self, actions: tuple[str, ...], colours: list[str]) -> None:
        self._actions = actions
        self._legend.setToolTip("The greedy action at each point" if actions else "")
        self._title.setText("" if actions else "Path")
        while len(self._keys) < len(actions):
            self._keys.append(label(style="range"))
            box_layout(self._legend).insertWidget(len(self._keys), self._keys[-1])
        for index, key in enumerate(self._keys):
            key.setVisible(index < len(actions))
        for key, action, colour in zip(self._keys, actions, colours, strict=False):
            key.setText(action)
            key.setStyleSheet(f"background: {colour}; padding: 1px 5px; color: black")
