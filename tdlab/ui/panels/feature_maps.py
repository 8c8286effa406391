"""Pictures of what is active for one state: features in the plane, or a network's units."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tdlab.debugger.weight_update import WeightUpdate
from tdlab.explain.components import weight_column
from tdlab.explain.explanation import Explanation
from tdlab.explain.number_format import brief
from tdlab.explain.symbols import OLD
from tdlab.ui.views.overlays import MOST_DRAWN_FEATURES, box_between
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import scale_between
from tdlab.ui.widgets.fitted_text import draw_fitted_text
from tdlab.ui.widgets.labels import CENTRE, LEFT, RIGHT

MIN_ACTIVATION = 0.01  # relative to the most active feature; a weaker one is not drawn
MAX_CONNECTIONS = 90
SIGNS = scale_between(-1, 1)  # for the hues of positive and negative numbers


class FeatureMap(QWidget):
    """The active features of one state, drawn where they lie in the state space.

    A tile is drawn as a rectangle, and a radial basis function as a dot at its centre.
    """

    def __init__(self, title: str, colour: str) -> None:
        super().__init__()
        self.extents = np.zeros((0, 2, 2))  # [feature, axis, (low, high)], from 0 to 1
        self.features = np.zeros(0)
        self._title = title
        self._colour = colour
        self._y_points_up = True  # in a grid, the axes are (row, column) instead
        self._caption = ""
        self.setMinimumSize(100, 150)

    def show_features(self, weight_update: WeightUpdate, index: int) -> None:
        """Show the features of S (`index` 0), or of the state that the target reads (1)."""
        assert weight_update.basis is not None  # only a network has none
        world = weight_update.explanation.config.world
        self.extents = weight_update.basis.extents()
        self._y_points_up = not world.is_finite
        if index < len(weight_update.active):
            self.features = weight_update.active[index].ravel()
            finite_axes = ("Column", "Row") if self.extents.shape[1] > 1 else ("State",)
            self._caption = " × ".join(world.axes or finite_axes).lower()
        else:
            self.features = np.zeros(len(self.extents))
            self._caption = "terminal, so none"
        self.update()

    def _to_pixels(self, points: np.ndarray) -> np.ndarray:
        if points.shape[1] == 1:
            points = np.column_stack([points, np.full(len(points), 0.5)])
        else:
            points = np.abs(points - (0, 1)) if self._y_points_up else points[:, ::-1]
        return (8, 26) + points * (self.width() - 16, self.height() - 48)

    def paintEvent(self, event: QPaintEvent) -> None:
        low, high = (self._to_pixels(self.extents[..., end]) for end in range(2))
        strengths = self.features / (self.features.max(initial=0) or 1)
        tiled = (low != high).any()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.text_font(12))
            painter.setPen(self._colour)
            painter.drawText(QRectF(2, 0, self.width(), 18), LEFT, self._title)
            painter.setFont(theme.text_font(11))
            painter.setPen(theme.MUTED)
            painter.drawText(QRectF(0, self.height() - 16, self.width(), 16), CENTRE, self._caption)
            painter.setPen(theme.pen(theme.RULE))
            painter.drawRect(QRectF(8, 26, self.width() - 16, self.height() - 48))
            painter.setPen(theme.pen(theme.FAINT, 1.6))
            if not tiled and len(low) <= MOST_DRAWN_FEATURES:
                painter.drawPoints([QPointF(x, y) for x, y in low.tolist()])
            active = np.flatnonzero(strengths > MIN_ACTIVATION)[:MOST_DRAWN_FEATURES]
            radius = min(8.0, max(2.0, 0.5 * self.height() / max(1, len(low)) ** 0.5))
            for index in active:
                if tiled:
                    painter.setPen(theme.pen(self._colour, 0.7))
                    painter.setBrush(theme.faded(self._colour, 1 / len(active) ** 0.8))
                    painter.drawRect(box_between(low[index], high[index]))
                else:
                    dot_radius = radius * (0.3 + 0.7 * strengths[index] ** 0.5)
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(theme.faded(self._colour, 0.15 + strengths[index]))
                    painter.drawEllipse(QPointF(*low[index]), dot_radius, dot_radius)


class NetworkDiagram(QWidget):
    """A network's units, shaded by activation, and the weights that an update changed most.

    The inputs are at the top, and the outputs at the bottom.
    """

    def __init__(self) -> None:
        super().__init__()
        self.weight_update: WeightUpdate | None = None
        self.setMinimumSize(200, 220)

    def show_signals(self, weight_update: WeightUpdate) -> None:
        self.weight_update = weight_update
        self.update()

    def _layer_positions(self, count: int, y: float) -> list[QPointF]:
        return [QPointF(6 + (self.width() - 12) * (i + 0.5) / count, y) for i in range(count)]

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.weight_update is None or self.weight_update.forward_pass is None:
            return
        forward_pass = self.weight_update.forward_pass
        inputs = self._layer_positions(len(forward_pass.inputs), 26)
        hidden = self._layer_positions(len(forward_pass.hidden), self.height() / 2 - 8)
        outputs = self._layer_positions(len(forward_pass.outputs), self.height() - 58)
        sizes = np.abs(forward_pass.changes)  # [input or output, hidden unit]
        changed_count = int(np.count_nonzero(sizes))
        largest = np.argsort(-sizes, axis=None)[: min(MAX_CONNECTIONS, changed_count)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, unit in zip(*np.unravel_index(largest[::-1], sizes.shape), strict=True):
                colour = SIGNS.colour(0.7 * np.sign(forward_pass.changes[row, unit])).name()
                painter.setPen(
                    theme.pen(theme.faded(colour, 0.15 + sizes[row, unit] / sizes.max()))
                )
                painter.drawLine(QLineF([*inputs, *outputs][row], hidden[unit]))
            self._draw_layer(painter, inputs, forward_pass.inputs)
            self._draw_layer(painter, hidden, forward_pass.hidden)
            self._draw_outputs(
                painter, outputs, forward_pass.outputs, self.weight_update.explanation
            )
            self._draw_captions(painter, len(largest), changed_count)

    def _draw_layer(
        self, painter: QPainter, points: list[QPointF], activations: np.ndarray
    ) -> None:
        radius = min(6.0, 0.42 * self.width() / len(points))
        fractions = activations / (np.abs(activations).max() or 1)
        painter.setPen(theme.pen(theme.MUTED, 0.6))
        for point, colour in zip(points, SIGNS.colours(fractions).tolist(), strict=True):
            painter.setBrush(QColor.fromRgba(colour))
            painter.drawEllipse(point, radius, radius)

    def _draw_outputs(
        self, painter: QPainter, points: list[QPointF], values: np.ndarray, explanation: Explanation
    ) -> None:
        """Draw the output units with their values, and highlight the updated one."""
        assert explanation.update is not None
        config = explanation.config
        updated = weight_column(config, explanation.update.action)
        width = self.width() / len(points)
        painter.setFont(theme.text_font(11))
        for index, (point, value) in enumerate(zip(points, values, strict=True)):
            colour = theme.PARTS[OLD] if index == updated else theme.MUTED
            painter.setPen(colour)
            painter.setBrush(QColor(colour))
            painter.drawEllipse(point, 5, 5)
            name = config.world.action_names[index % config.columns] if config.learns_q else "V"
            box = QRectF(point.x() - width / 2, point.y() + 7, width, 28)
            painter.drawText(box, CENTRE, f"{name}\n{brief(value)}")

    def _draw_captions(self, painter: QPainter, drawn_count: int, changed_count: int) -> None:
        painter.setPen(theme.MUTED)
        painter.drawText(QRectF(4, 0, self.width(), 16), LEFT, "Inputs at S, axis by axis")
        painter.drawText(QRectF(0, 0, self.width() - 4, 16), RIGHT, "bias")
        if changed_count:
            text = f"The {drawn_count} largest of {changed_count:,} changes: teal rose, red fell"
            draw_fitted_text(
                painter, QRectF(4, self.height() - 17, self.width() - 4, 16), LEFT, text, 11
            )
