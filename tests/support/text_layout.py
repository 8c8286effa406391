"""Finds text that is clipped, elided or drawn over other text, whoever paints it.

Every widget is rendered to a paint engine that draws nothing, and only notes where each piece of
text would land. So labels, plots and custom painting are all checked alike. Text that is drawn
into a pixmap beforehand, or as a path, is not seen.
"""

from functools import cache
from typing import NamedTuple
from unittest.mock import patch

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import (
    QFont,
    QFontMetrics,
    QFontMetricsF,
    QPaintDevice,
    QPaintEngine,
    QPolygonF,
    QRegion,
    QTransform,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QGraphicsView,
    QSplitterHandle,
    QWidget,
)

TOLERANCE = 1.0  # pixels of ink that may be cut off or shared
HALO = 3.0  # pixels within which the same text, drawn again, is its own outline or shadow
ELLIPSIS = "…"


class DrawnText(NamedTuple):
    """One run of text, with its ink's outline in the coordinates of the widget being checked."""

    text: str
    outline: QPolygonF
    box: QRectF  # around the outline
    widget: QWidget
    fault: str  # "clipped", "elided" or ""


def text_faults(root):
    """Return a sentence for each fault in the text that a visible widget shows."""
    texts = drawn_texts(root)
    faults = [f"{_name(each)} is {each.fault}" for each in texts if each.fault]
    faults += [f"{_name(first)} overlaps {_name(second)}" for first, second in _overlaps(texts)]
    return list(dict.fromkeys(faults))


def drawn_texts(root):
    """Return all the text that a visible widget and its children draw."""
    device = RecordingDevice(root)
    elided = set()
    texts = []
    with _noting_elisions(QFontMetrics, elided), _noting_elisions(QFontMetricsF, elided):
        for widget in filter(_may_draw_text, _visible_widgets(root)):
            device.engine.runs.clear()
            QWidget.render(widget, device, QPoint(), QRegion(), QWidget.RenderFlag(0))
            if device.engine.runs:
                texts += _placed(device.engine.runs, widget, root, elided)
    return texts


def _visible_widgets(widget):
    yield widget
    for child in widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
        if child.isVisible() and not child.isWindow():
            yield from _visible_widgets(child)


def _may_draw_text(widget):
    if type(widget) is QWidget:  # a mere container, unless a scroll area paints on it
        return isinstance(widget.parentWidget(), QAbstractScrollArea)
    return not isinstance(widget, QAbstractSlider | QSplitterHandle)


def _noting_elisions(metrics_class, elided):
    original = metrics_class.elidedText

    def elided_text(metrics, text, *arguments):
        result = original(metrics, text, *arguments)
        if result != text:
            elided.add(result)
        return result

    return patch.object(metrics_class, "elidedText", elided_text)


def _placed(runs, widget, root, elided):
    """Yield a widget's runs of text, except for those that are scrolled out of sight."""
    offset = widget.mapTo(root, QPoint()).toPointF()
    room, scrolls_across, scrolls_down = _room_of(widget, root)
    for text, outline, clip in runs:
        outline = outline.translated(offset)
        box = outline.boundingRect()
        shown = room if clip is None else room & clip.translated(offset)
        cut_across = box.left() < shown.left() or box.right() > shown.right()
        cut_down = box.top() < shown.top() or box.bottom() > shown.bottom()
        if (cut_across and scrolls_across) or (cut_down and scrolls_down):
            continue
        if cut_across or cut_down:
            fault = "clipped"
        else:
            fault = "elided" if ELLIPSIS in text and _is_elided(text, widget, elided) else ""
        yield DrawnText(text, outline, box, widget, fault)


def _is_elided(text, widget, elided):
    """Tell an elision from an ellipsis that is meant, as in "Open…"."""
    if isinstance(widget, QAbstractButton):
        return text not in widget.text().replace("&", "")
    return isinstance(widget.parentWidget(), QAbstractItemView) or any(text in x for x in elided)


def _room_of(widget, root):
    """Return the part of a widget that its ancestors show, and in which directions it scrolls."""
    room = QRectF(root.rect())
    across = down = False
    while widget is not root:
        room &= QRectF(widget.mapTo(root, QPoint()), widget.size())
        widget = widget.parentWidget()
        if isinstance(widget, QAbstractScrollArea) and not isinstance(widget, QGraphicsView):
            across |= widget.horizontalScrollBar().maximum() > 0
            down |= widget.verticalScrollBar().maximum() > 0
    return room, across, down


def _overlaps(texts):
    """Yield the pairs of texts that share ink, sweeping from top to bottom."""
    texts = sorted(texts, key=lambda each: each.box.top())
    for index, first in enumerate(texts):
        bottom = first.box.bottom()
        for second in texts[index + 1 :]:
            if second.box.top() >= bottom:
                break
            if not (first.box.intersects(second.box) and first.outline.intersects(second.outline)):
                continue
            distance = (first.box.center() - second.box.center()).manhattanLength()
            if first.text != second.text or distance > HALO:
                yield first, second


def _name(drawn):
    widget = drawn.widget.parentWidget() if type(drawn.widget) is QWidget else drawn.widget
    return f"{drawn.text.strip()!r} in {type(widget).__name__}"


@cache
def ink_of(font_description, text):
    """Return the box of a text's ink around its origin, less the tolerance."""
    font = QFont()
    font.fromString(font_description)
    metrics = QFontMetricsF(font)
    ink = metrics.tightBoundingRect(text.strip())
    ink.translate(metrics.horizontalAdvance(text[: len(text) - len(text.lstrip())]), 0)
    ink.setLeft(max(ink.left(), 0))  # An italic letter may lean over its neighbours.
    ink.setRight(min(ink.right(), metrics.horizontalAdvance(text)))
    across = min(TOLERANCE, ink.width() / 3)
    down = min(TOLERANCE, ink.height() / 3)
    return ink.adjusted(across, down, -across, -down)


class RecordingEngine(QPaintEngine):
    """Keeps (text, outline, clip rectangle or None) for each run of text, and ignores all else."""

    def __init__(self):
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.runs = []

    def drawTextItem(self, origin, item):
        text = item.text()
        painter = self.painter()
        if not text.strip() or painter.pen().color().alpha() == 0:
            return
        transform = painter.combinedTransform()
        ink = ink_of(item.font().toString(), text).translated(origin)
        clip = transform.mapRect(painter.clipBoundingRect()) if painter.hasClipping() else None
        self.runs.append((text, QTransform.map(transform, QPolygonF(ink)), clip))

    def type(self):
        return QPaintEngine.Type.User

    def _ignore(self, *arguments):
        return True

    begin = end = _ignore

    def _draw_nothing(self, *arguments):
        pass

    updateState = drawPath = drawPolygon = drawRects = drawLines = drawPoints = _draw_nothing
    drawEllipse = drawPixmap = drawTiledPixmap = drawImage = _draw_nothing


class RecordingDevice(QPaintDevice):
    """A paint device with the size and resolution of a widget."""

    def __init__(self, like):
        super().__init__()
        self.engine = RecordingEngine()
        metric = QPaintDevice.PaintDeviceMetric
        self._metrics = {
            metric.PdmWidth: like.width(),
            metric.PdmHeight: like.height(),
            metric.PdmDpiX: like.logicalDpiX(),
            metric.PdmDpiY: like.logicalDpiY(),
            metric.PdmPhysicalDpiX: like.physicalDpiX(),
            metric.PdmPhysicalDpiY: like.physicalDpiY(),
            metric.PdmDepth: 32,
            metric.PdmDevicePixelRatio: 1,
            metric.PdmDevicePixelRatioScaled: int(QPaintDevice.devicePixelRatioFScale()),
        }

    def paintEngine(self):
        return self.engine

    def metric(self, metric):
        return self._metrics.get(metric, 0)
