"""Draws the `network` figure."""

from itertools import pairwise, product

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from tdlab.ui.slides.figure import LABEL_SIZE, SlideFigure
from tdlab.ui.slides.figures.fitting import text_height
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.rich_text import draw_text

LARGEST_SPACING = 64  # pixels between two units of a layer
LABEL_GAP = 10


class NetworkFigure(SlideFigure):
    """Columns of units. Learned weights have the accent colour, and fixed ones are grey."""

    def paint(self, painter: QPainter) -> None:
        layers = self.options.layers
        labels = [self.content.fill(layer.label) for layer in layers]
        width = self.width() / len(layers)
        label_height = max(text_height(label, LABEL_SIZE, width) for label in labels)
        height = self.height() - label_height - LABEL_GAP
        spacing = min(LARGEST_SPACING, height / max(layer.unit_count for layer in layers))
        columns = [
            [
                QPointF((index + 0.5) * width, height / 2 + (unit - (count - 1) / 2) * spacing)
                for unit in range(count)
            ]
            for index, (count, _, _) in enumerate(layers)
        ]
        for layer, (sources, targets) in zip(layers[1:], pairwise(columns), strict=True):
            painter.setPen(theme.pen(theme.ACCENT if layer.is_learned else theme.FAINT, 1.6))
            for source, target in product(sources, targets):
                painter.drawLine(source, target)
        painter.setPen(theme.pen(theme.INK, 2.2))
        painter.setBrush(theme.brush(theme.PAPER))
        for index, (units, label) in enumerate(zip(columns, labels, strict=True)):
            for unit in units:
                painter.drawEllipse(unit, 0.3 * spacing, 0.3 * spacing)
            box = QRectF(index * width, height + LABEL_GAP, width, label_height)
            draw_text(painter, box, label, LABEL_SIZE, None, Qt.AlignmentFlag.AlignHCenter)
            margin = 0.3 * spacing
            extent = QRectF(units[0], units[-1]).adjusted(-margin, -margin, margin, margin)
            self.places[(f"#{index + 1}",)] = extent
