"""Draws the `picture` figure."""

from functools import cached_property

from PySide6.QtCore import QBuffer, QByteArray, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter

from tdlab.core.errors import InputError
from tdlab.teaching.lessons.figures.picture import PictureOptions, picture_bytes
from tdlab.teaching.lessons.markup import as_markup
from tdlab.ui.slides.figure import SlideFigure
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.rich_text import draw_text

LONGEST_SIDE = 2560  # pixels; a larger picture is scaled down once, so that it is quick to draw


class PictureFigure(SlideFigure):
    """A picture, as large as fits without changing its shape."""

    options: PictureOptions

    @cached_property
    def _image_or_error(self) -> QImage | str:
        self.setAccessibleName(self.options.description)
        buffer = QBuffer()
        try:
            buffer.setData(QByteArray(picture_bytes(self.options.path)))
        except InputError as error:  # The file has changed since the lesson was read.
            return str(error)
        reader = QImageReader(buffer)
        reader.setAutoTransform(True)  # Cameras store a photograph's orientation beside it.
        size = reader.size()
        if max(size.width(), size.height()) > LONGEST_SIDE:
            keep = Qt.AspectRatioMode.KeepAspectRatio
            reader.setScaledSize(size.scaled(LONGEST_SIDE, LONGEST_SIDE, keep))
        image = reader.read()
        return f"{self.options.path.name} is damaged. Save it again." if image.isNull() else image

    def paint(self, painter: QPainter) -> None:
        image = self._image_or_error
        room = QRectF(self.rect())
        if isinstance(image, str):
            draw_text(
                painter, room, as_markup(image), 22, theme.ALARM, Qt.AlignmentFlag.AlignCenter
            )
            return
        box = QRectF(room)
        box.setSize(QSizeF(image.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(room.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(box, image)
