"""Lays out one view for each learner, side by side, each under a header with its name."""

import math
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from tdlab.explain.learner_titles import titles_of
from tdlab.ui.session.session import Session
from tdlab.ui.views.program_captions import program_captions
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import Label, label, plain_tooltip
from tdlab.ui.widgets.layouts import column, shrinkable
from tdlab.ui.worker.frame import Frame

LearnerViewT = TypeVar("LearnerViewT", bound=QWidget)

HEADER_ALLOWANCE = 40  # pixels of each row's height that are not the learner's view


class LearnerHeader(Label):
    """A learner's title in its colour. A click gives that learner the focus."""

    elide = Qt.TextElideMode.ElideMiddle  # the title's end is what tells it from the others

    def __init__(self, session: Session, learner_index: int) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._session = session
        self._learner_index = learner_index
        self._others_hidden = False
        self.setObjectName("nameplate")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_title(self, title: str, in_focus: bool, others_hidden: bool) -> None:
        """Show the title. While the other learners are hidden, a click moves on to the next."""
        self._others_hidden = others_hidden
        if others_hidden:
            title += "   ›"
        colour = theme.LEARNERS[self._learner_index]
        style = f"color: {theme.PAPER}; background: {colour}" if in_focus else f"color: {colour}"
        style_sheet = f"#nameplate {{ {style} }}"
        if style_sheet != self.styleSheet():  # setting one is slow, even if it is the same
            self.setStyleSheet(style_sheet)
        self.setText(theme.appearance.notation.prose(title))
        self.setToolTip(plain_tooltip(f"{title}\nClick, or press N, to look at another learner"))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._learner_index + 1 if self._others_hidden else self._learner_index
        self._session.learners.focus(index % len(self._session.group_config.configs))


class _Arrangement(NamedTuple):
    learner_count: int
    columns: int
    only: int | None = None  # the one learner on show, if the others are hidden


class LearnerGrid(QWidget, Generic[LearnerViewT]):
    """A grid of learners' views, which `make_view` builds from a learner's index when needed."""

    def __init__(self, session: Session, make_view: Callable[[int], LearnerViewT]) -> None:
        super().__init__()
        self._session = session
        self._make_view = make_view
        self._layout = QGridLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self.only_learner: int | None = None  # the one to show, if a lesson's page asks for that
        # These only grow. The widgets of a learner that has been removed are hidden.
        self.learner_views: list[LearnerViewT] = []
        self.headers: list[LearnerHeader] = []
        self.captions: list[Label] = []
        self._cells: list[QWidget] = []
        self._arrangement = _Arrangement(learner_count=1, columns=1)
        self._lay_out()

    @property
    def in_focus(self) -> LearnerViewT:
        """The view of the learner that the other panels follow."""
        return self.learner_views[
            min(self._session.learner_index, self._arrangement.learner_count - 1)
        ]

    def under_mouse(self) -> tuple[LearnerViewT, Frame | None]:
        """Return the view under the mouse, or else the one in focus, with its latest frame."""
        for view, frame in zip(self.learner_views, self._session.frames, strict=False):
            if view.underMouse():
                return view, frame
        return self.in_focus, self._session.frame

    def arrange(self, aspect: float, min_width: int = 0) -> list[tuple[LearnerViewT, Frame]]:
        """Lay out the learners' views, and return each with its latest frame.

        The number of columns is that which makes views of this aspect (width / height) largest.
        In a presentation, if they would be narrower than `min_width`, only the one in focus shows.
        """
        frames = self._session.frames
        focus = self._session.frame
        count = len(frames)

        def view_height(columns: int) -> float:
            rows = math.ceil(count / columns)
            return min(self.width() / columns / aspect, self.height() / rows - HEADER_ALLOWANCE)

        most_columns = max(
            2, self.width() // max(1, self.learner_views[0].minimumSizeHint().width())
        )
        columns = max(range(1, min(count, most_columns) + 1), key=view_height)
        cramped = (
            theme.appearance.presenting and count > 1 and view_height(columns) * aspect < min_width
        )
        if self.only_learner is not None and self.only_learner < count:
            arrangement = _Arrangement(count, columns=1, only=self.only_learner)
            cramped = False
        elif cramped and focus:
            arrangement = _Arrangement(count, columns=1, only=focus.learner_index)
        else:
            arrangement = _Arrangement(count, columns)
        if arrangement != self._arrangement:
            self._arrangement = arrangement
            self._lay_out()

        timeline = self._session.worker.timeline
        if count > 1 and timeline and focus:
            for index, title in enumerate(titles_of(timeline.group_config)):
                self.headers[index].show_title(title, index == focus.learner_index, cramped)
        for caption, text in zip(self.captions, program_captions(frames), strict=False):
            caption.setText(text)
            caption.setVisible(bool(text))
        return list(zip(self.learner_views, frames, strict=False))

    def _lay_out(self) -> None:
        count, columns, only = self._arrangement
        for index in range(len(self.learner_views), count):
            view = self._make_view(index)
            header = LearnerHeader(self._session, index)
            self.learner_views.append(view)
            self.headers.append(header)
            caption = label()
            caption.setContentsMargins(8, 2, 0, 2)
            caption.hide()
            self.captions.append(caption)
            self._cells.append(
                column(shrinkable(header), shrinkable(caption), (view, 1), spacing=0)
            )

        # More learners must not widen the window.
        policy = QSizePolicy.Policy.Ignored if count > 1 else QSizePolicy.Policy.Preferred
        for index, cell in enumerate(self._cells):
            self._layout.addWidget(cell, *divmod(index, columns))
            cell.setVisible(index < count and only in (None, index))
            cell.setSizePolicy(policy, policy)
            self.headers[index].setVisible(count > 1)
        for index in range(len(self._cells)):
            row_is_used = index * columns < count and only in (None, index)
            self._layout.setColumnStretch(index, 1 if index < columns else 0)
            self._layout.setRowStretch(index, 1 if row_is_used else 0)
        self._layout.activate()
