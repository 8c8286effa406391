"""Where the title, the figures and the words of a page stand, in the pixels of a slide."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF

from tdlab.teaching.lessons.figures.page_figure import BELOW, NEW_ROW, PageFigure

WIDTH, HEIGHT = 1280, 720
SLIDE = QRectF(0, 0, WIDTH, HEIGHT)
MARGIN = 48
TITLE = QRectF(MARGIN, 20, WIDTH - 2 * MARGIN - 100, 64)
FIGURES_TOP = 94
COLUMN_GAP = 32
ROW_GAP = 14
PANEL_ZOOM = 1.5  # The appearance while a page is on show: panels then leave out their tools.
HEADING_HEIGHT = 40  # of a figure's own title


def figure_area(band_height: float) -> QRectF:
    """Return the room between the title and a band of words of this height."""
    return QRectF(MARGIN, FIGURES_TOP, WIDTH - 2 * MARGIN, HEIGHT - band_height - FIGURES_TOP - 14)


def callout_area(band_height: float) -> QRectF:
    """Return the figures' room with the margin into which callouts may reach."""
    return figure_area(band_height).adjusted(-24, -8, 24, 10)


def _divided(start: float, length: float, shares: list[float], gap: float) -> list[tuple[int, int]]:
    """Return the start and the length of each share, in whole pixels."""
    unit = (length - gap * (len(shares) - 1)) / sum(shares)
    spans = []
    for share in shares:
        spans.append((round(start), round(share * unit)))
        start += share * unit + gap
    return spans


def figure_boxes(figures: Sequence[PageFigure], area: QRectF) -> dict[str, QRectF]:
    """Divide an area into rows, each row into columns, and each column among its figures."""
    rows: list[list[list[PageFigure]]] = []
    for figure in figures:
        if not rows or figure.place == NEW_ROW:
            rows.append([[figure]])
        elif figure.place == BELOW:
            rows[-1][-1].append(figure)
        else:
            rows[-1].append([figure])
    if not rows:
        return {}
    boxes = {}
    row_shares = [sum(figure.height for figure in row[0]) for row in rows]
    row_spans = _divided(area.top(), area.height(), row_shares, ROW_GAP)
    for row, (row_top, row_height) in zip(rows, row_spans, strict=True):
        widths = [column[0].width for column in row]
        column_spans = _divided(area.left(), area.width(), widths, COLUMN_GAP)
        for column, (left, width) in zip(row, column_spans, strict=True):
            spans = _divided(row_top, row_height, [figure.height for figure in column], ROW_GAP)
            for figure, (top, height) in zip(column, spans, strict=True):
                boxes[figure.name] = QRectF(left, top, width, height)
    return boxes
