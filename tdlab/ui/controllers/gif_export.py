"""Records a range of a run's steps as an animated GIF."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from tdlab.core.catalogue import count
from tdlab.core.errors import InputError
from tdlab.io.disk import write_bytes
from tdlab.ui.session.session import Session
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import CENTRE
from tdlab.ui.widgets.pictures import finish_animations, image_of_widget, wait_for_events

FRAME_COUNT = count("frames", 2, 600)
CAPTION_HEIGHT = 24  # pixels
FRAME_MS = 120
LAST_FRAME_MS = 2000  # The end stays long enough to be seen before the GIF loops.
MAX_PIXELS = 10**9  # of all frames together, at a byte each


def spread_steps(first: int, last: int, frames: int) -> list[int]:
    """Return up to `frames` evenly spaced steps, including the first and the last."""
    if first >= last:
        raise InputError(f"A recording goes forward, and not from step {first:,} to {last:,}.")
    return sorted({first + (last - first) * i // (frames - 1) for i in range(frames)})


def wait_until_drawn(session: Session, widget: QWidget) -> None:
    """Process events until the widget shows the effect of all commands and queries."""
    for _ in range(2):  # Painting a frame can start new queries, and change the layout.
        while not (session.is_idle or session.worker.has_failed):
            wait_for_events()
        widget.grab()
        QApplication.processEvents()


def capture_frames(
    session: Session, widget: QWidget, steps: Sequence[int], scale: float = 1.0
) -> Iterator[Image.Image]:
    """Seek to each step, and yield an image of the widget. The run stays at the last of them."""
    if len(steps) * widget.width() * widget.height() > MAX_PIXELS:
        raise InputError("That is over a billion pixels. Take fewer frames, or a smaller view.")
    size = None
    for step in steps:
        session.playback.seek(step)
        wait_until_drawn(session, widget)
        assert session.frame is not None
        if isinstance(widget, QMainWindow):
            finish_animations(widget)
            image = widget.grab().toImage()
        else:  # A single view does not show the episode and the step.
            image = _with_caption(image_of_widget(widget, scale), session.frame.counts)
        image = image.convertToFormat(QImage.Format.Format_RGBA8888)
        pixels = np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3]
        size = size or (image.width(), image.height())
        yield Image.fromarray(pixels).resize(size).quantize(255, Image.Quantize.FASTOCTREE)


def save_gif(images: Sequence[Image.Image], path: Path) -> None:
    durations = [FRAME_MS] * (len(images) - 1) + [LAST_FRAME_MS]
    buffer = io.BytesIO()
    images[0].save(
        buffer, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0
    )
    write_bytes(path, buffer.getvalue())


def _with_caption(image: QImage, caption: str) -> QImage:
    ratio = image.devicePixelRatio()
    taller = image.copy(0, 0, image.width(), image.height() + int(CAPTION_HEIGHT * ratio))
    strip = QRectF(0, image.height() / ratio, image.width() / ratio, CAPTION_HEIGHT)
    with QPainter(taller) as painter:
        painter.fillRect(strip, theme.PAPER)
        painter.setFont(theme.text_font(13))
        painter.setPen(theme.INK)
        painter.drawText(strip, CENTRE, caption)
    return taller
