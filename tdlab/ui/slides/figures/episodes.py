"""Draws the `episodes` figure."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from tdlab.explain.symbols import REWARD
from tdlab.teaching.lessons.figures.episodes import EpisodesOptions
from tdlab.teaching.lessons.formatting import format_float
from tdlab.ui.slides.figure import SlideFigure
from tdlab.ui.slides.figures.fitting import draw_band, item_box, largest_fitting
from tdlab.ui.widgets import theme
from tdlab.worlds.finite.scripted_env import RecordedEpisode

LARGEST_FONT = 28
# These are fractions of the font size.
NUMBER_WIDTH = 1.9
SMALLEST_ROW, LARGEST_ROW = 1.55, 2.4
STATE_HEIGHT = 1.3
ARROW_LENGTH = 1.3
CENTRE = Qt.AlignmentFlag.AlignCenter


class PlacedEpisodes(NamedTuple):
    """The box of each episode, at one font size."""

    size: int
    boxes: list[QRectF]
    fits: bool


class EpisodesFigure(SlideFigure):
    """Numbered episodes as chains: a state, its action, an arrow, the reward, the next state.

    A terminal state is a grey square, as in a backup diagram.
    """

    options: EpisodesOptions

    def placed(self) -> PlacedEpisodes:
        return largest_fitting(self._lay_out, LARGEST_FONT)

    def _lay_out(self, size: int) -> PlacedEpisodes:
        episodes = self.options.episodes
        width = (NUMBER_WIDTH + 0.6) * size + max(
            sum(_width(text, kind, size) for text, kind in self._links(each)) for each in episodes
        )
        column_count = ceil(len(episodes) / max(1, self.height() // (SMALLEST_ROW * size)))
        row_count = ceil(len(episodes) / column_count)
        height = min(LARGEST_ROW * size, self.height() / row_count)
        left = max(0.0, (self.width() - column_count * width) / 2)
        top = (self.height() - row_count * height) / 2
        boxes = [
            QRectF(
                left + index // row_count * width, top + index % row_count * height, width, height
            )
            for index in range(len(episodes))
        ]
        return PlacedEpisodes(size, boxes, column_count * width <= self.width())

    def _links(self, episode: RecordedEpisode) -> list[tuple[str, str]]:
        """Return the text and the kind of each link in an episode's chain."""
        actions = {action for each in self.options.episodes for _, action, _ in each.steps}
        links = []
        for state, action, reward in episode.steps:
            links.append((state.replace("'", "′"), "state"))
            if len(actions) > 1:
                links.append((action, "action"))
            links += [("", "arrow"), (f"r = {format_float(reward)}", "reward")]
        return [*links, (episode.end, "state") if episode.cut_off else ("", "terminal")]

    def paint(self, painter: QPainter) -> None:
        size, boxes, _ = self.placed()
        for index, box in enumerate(boxes[: self.revealed]):
            if index + 1 in self.options.highlights:
                draw_band(painter, box.adjusted(0, 1, 0, -1), theme.MARK)
            painter.setFont(theme.text_font(round(0.85 * size)))
            painter.setPen(theme.MUTED)
            number_box = QRectF(box.left(), box.top(), (NUMBER_WIDTH - 0.4) * size, box.height())
            alignment = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(number_box, alignment, str(index + 1))
            left = box.left() + NUMBER_WIDTH * size
            for text, kind in self._links(self.options.episodes[index]):
                width = _width(text, kind, size)
                _draw_link(painter, QRectF(left, box.top(), width, box.height()), text, kind, size)
                left += width

    def anchor(self, words: Sequence[str]) -> QRectF | None:
        return item_box(words, self.placed().boxes)


def _width(text: str, kind: str, size: int) -> float:
    if kind == "arrow":
        return ARROW_LENGTH * size
    advance = QFontMetricsF(theme.text_font(size)).horizontalAdvance(text)
    return max(advance + 0.5 * size, STATE_HEIGHT * size)


def _draw_link(painter: QPainter, box: QRectF, text: str, kind: str, size: int) -> None:
    middle = box.center()
    painter.setPen(theme.pen(theme.MUTED, 1.8))
    if kind == "arrow":
        tip = QPointF(box.right() - 0.1 * size, middle.y())
        painter.drawLine(QPointF(box.left() + 0.15 * size, middle.y()), tip)
        for side in -1, 1:
            painter.drawLine(tip + QPointF(-0.28 * size, 0.18 * size * side), tip)
    elif kind == "terminal":
        painter.setBrush(theme.brush(theme.FAINT))
        painter.drawRect(
            QRectF(box.left() + 0.1 * size, middle.y() - 0.35 * size, 0.7 * size, 0.7 * size)
        )
    elif kind == "state":
        radius = STATE_HEIGHT * size / 2
        painter.setBrush(theme.brush(theme.PAPER))
        painter.drawRoundedRect(
            QRectF(box.left(), middle.y() - radius, box.width(), 2 * radius), radius, radius
        )
    painter.setFont(theme.text_font(size))
    painter.setPen(theme.PARTS[REWARD] if kind == "reward" else theme.INK)
    painter.drawText(box, CENTRE, text)
