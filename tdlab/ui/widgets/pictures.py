"""Saves widgets as PNG, SVG or PDF files."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QAbstractAnimation, QBuffer, QCoreApplication, QMarginsF, QPoint, QSizeF
from PySide6.QtGui import (
    QImage,
    QPageSize,
    QPaintDevice,
    QPaintEngine,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractButton, QComboBox, QScrollBar, QWidget

from tdlab.core.errors import InputError
from tdlab.io.disk import write_bytes
from tdlab.ui.widgets import theme

SUFFIXES = (".png", ".svg", ".pdf")
FILTERS = "PNG (*.png);;SVG (*.svg);;PDF (*.pdf)"
PIXEL_RATIO = 2  # pixels of an exported image for each logical pixel of the window


def check_suffix(path: Path) -> None:
    """Raise an InputError unless the path names a format that a picture can have."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"A picture is written as {', '.join(SUFFIXES)}; not as {path.name}.")


def wait_for_events() -> None:
    """Let other threads work for a moment, and then process the events that they have sent.

    With a time limit, Qt's `processEvents` never waits, and a loop of it would take a whole core.
    """
    time.sleep(0.001)
    QCoreApplication.processEvents()


def finish_animations(widget: QWidget) -> None:
    """Bring a widget's animations to their ends, so that a picture catches nothing on its way."""
    for animation in widget.findChildren(QAbstractAnimation):
        if animation.state() == QAbstractAnimation.State.Running:
            animation.setCurrentTime(animation.duration())


def _paint(widget: QWidget, device: QPaintDevice) -> None:
    finish_animations(widget)
    with _without_controls(widget), QPainter(device) as painter:
        painter.fillRect(widget.rect(), theme.PAPER)
        # A plot has a `render` of its own, with other arguments.
        QWidget.render(widget, painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)


def image_of_widget(widget: QWidget, pixel_ratio: float = PIXEL_RATIO) -> QImage:
    """Render a widget, without its controls, to an image."""
    image = QImage(widget.size() * pixel_ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(pixel_ratio)
    _paint(widget, image)
    return image


def save_picture(widget: QWidget, path: Path) -> None:
    """Save a widget, without its controls, in the format that the path's suffix names."""
    check_suffix(path)
    buffer = open_buffer()
    if path.suffix.lower() == ".png":
        # PySide's stubs ask for the format as bytes, but it accepts only a string.
        image_of_widget(widget).save(buffer, "PNG")  # type: ignore[call-overload]
    elif path.suffix.lower() == ".pdf":
        _write_pdf(widget, buffer)
    else:
        _write_svg(widget, buffer)
    write_bytes(path, bytes(buffer.data().data()))


def open_buffer() -> QBuffer:
    """Return a buffer for Qt to write into, so that the file itself can be written atomically."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def _write_pdf(widget: QWidget, buffer: QBuffer) -> None:
    writer = QPdfWriter(buffer)
    dpi = widget.logicalDpiX()
    inches = QSizeF(widget.size()) / dpi
    exact = QPageSize.SizeMatchPolicy.ExactMatch
    writer.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exact))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(dpi)
    _paint(widget, writer)


def _write_svg(widget: QWidget, buffer: QBuffer) -> None:
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version does not clip
    generator.setOutputDevice(buffer)
    generator.setSize(widget.size())
    generator.setViewBox(widget.rect())
    generator.setResolution(widget.logicalDpiX())
    _paint(widget, generator)


@contextmanager
def _without_controls(widget: QWidget) -> Iterator[None]:
    """Hide a widget's buttons, combo boxes and scroll bars without moving the rest."""
    controls: list[QWidget] = [
        control
        for kind in (QAbstractButton, QComboBox, QScrollBar)
        for control in widget.findChildren(kind)
        if control.isVisible() and control.objectName() != "link"
    ]
    policies = [control.sizePolicy() for control in controls]
    for control in controls:
        retaining = control.sizePolicy()
        retaining.setRetainSizeWhenHidden(True)
        control.setSizePolicy(retaining)
        control.hide()
    try:
        yield
    finally:
        for control, policy in zip(controls, policies, strict=True):
            control.show()
            control.setSizePolicy(policy)


def pixel_ratio_of(painter: QPainter) -> float:
    """Return the device pixels for each logical pixel, to size an image that is to be drawn."""
    if painter.paintEngine().type() in (QPaintEngine.Type.SVG, QPaintEngine.Type.Pdf):
        return PIXEL_RATIO
    return painter.deviceTransform().m11()
