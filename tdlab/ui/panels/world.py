"""The World panel: the view that suits the world, with the Draw button and the drive bar."""

import math

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from tdlab.ui.panels.drive_bar import DriveBar
from tdlab.ui.panels.messages import MessageBar
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.views.registry import view_class_for
from tdlab.ui.views.world_view import WorldView
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import SegmentedControl, button
from tdlab.ui.widgets.keymap import with_shortcut
from tdlab.ui.widgets.layouts import box_layout, column, fill, hidden_when_presenting, row
from tdlab.ui.worker.frame import Frame
from tdlab.ui.worker.queries import GreedyPathQuery, ProvenanceQuery
from tdlab.worlds.continuous.continuous_grid import grid_of
from tdlab.worlds.world import World

GRID_SURROUND = 130  # pixels of height for the title, the drawing tools and the line of text


class WorldPanel(Panel):
    """Holds a view for each kind of world that has been opened, and shows the current one."""

    commanded = Signal(str)  # the name of a command for the window to run
    editing_changed = Signal()  # The drawing tools have been shown or put away.

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        tooltip = with_shortcut("Show the drawing tools, or put them away", "tool")
        self.draw_button = button("Draw", tooltip, self.toggle_editing, "draw")
        self.draw_button.setCheckable(True)
        self.draw_button.setIcon(theme.icon("draw"))
        self.draw_button.setIconSize(QSize(13, 13))
        self.draw_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._view_headers = row(spacing=0)
        self.header: QWidget = row(
            (self._view_headers, 1), hidden_when_presenting(row(self.draw_button))
        )
        self._pages = QStackedWidget()
        self._views: dict[type[WorldView], WorldView] = {}
        self.drive_bar = DriveBar(session)
        content = column((self._pages, 1), self.drive_bar, spacing=0)
        if theme.appearance.presenting:  # The window's own messages are out of sight.
            box_layout(content).addWidget(MessageBar(session))
        fill(self, content)
        self._switch_view(session.config.world)
        for changed in session.solver.changed, session.interaction.changed:
            changed.connect(self.refresh)
        session.queries.answered.connect(self._on_answer)

    @property
    def figure(self) -> QWidget:
        return self.view.figure

    def _on_answer(self, kind: type) -> None:
        if kind in (GreedyPathQuery, ProvenanceQuery) and not self.session.playback.playing:
            self.refresh()

    def _switch_view(self, world: World) -> None:
        view_class = view_class_for(world)
        if view_class not in self._views:
            view = self._views[view_class] = view_class(self.session)
            self._pages.addWidget(view)
            box_layout(self._view_headers).addWidget(view.header)
            view.commanded.connect(self.commanded)
            for tools in view.findChildren(SegmentedControl):
                tools.picked.connect(self._show_draw_button)
            view.editing_changed.connect(self._show_draw_button)
        self.view = self._views[view_class]
        self._pages.setCurrentWidget(self.view)
        for view in self._views.values():
            view.header.setVisible(view is self.view)
            # A stack is as large as its largest page, unless the hidden ones are ignored.
            policy = (
                QSizePolicy.Policy.Preferred if view is self.view else QSizePolicy.Policy.Ignored
            )
            view.setSizePolicy(policy, policy)

    def draw(self, frame: Frame) -> None:
        if view_class_for(frame.config.world) is not type(self.view):
            self._switch_view(frame.config.world)
        self.view.draw(frame)
        self.session.worker.request_extras(self.view, *self.view.wanted_extras)
        self.drive_bar.draw(frame)
        self._show_draw_button()

    def _show_draw_button(self) -> None:
        self.draw_button.setVisible(self.view.can_edit)
        self.draw_button.setChecked(self.view.is_editing)
        text = "Done" if self.view.is_editing else "Draw"
        if text != self.draw_button.text():
            self.draw_button.setText(text)
            self.editing_changed.emit()

    def useful_height(self, width: int) -> float:
        """Return the height beyond which the world would get no larger at this width."""
        grid = grid_of(self.session.config.world)
        if grid is None or self.session.learners.count > 1:
            return math.inf
        rows, columns = grid.shape
        return width * rows / columns + GRID_SURROUND

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh_timer.start(0)  # how learners and labels are arranged depends on the room

    def zoom(self, factor: float) -> None:
        """Zoom the view, if it can be zoomed. A factor of 0 fits the whole world."""
        self.view.zoom(factor)

    def offer_missing_tiles(self) -> None:
        """Select the tool that adds a start or a goal, if the world lacks one."""
        self._switch_view(self.session.config.world)  # its first frame may not have come yet
        self.view.offer_missing_tiles()
        self._show_draw_button()

    def toggle_editing(self) -> None:
        """Switch between inspecting and drawing."""
        if not self.session.config.world.program:
            self.view.toggle_editing()
        self._show_draw_button()

    def stop_editing(self) -> None:
        """Put the drawing tools away, so that a click selects a value."""
        if self.view.is_editing:
            self.toggle_editing()

    def start_editing(self) -> None:
        """Select the main drawing tool, if the world can be edited."""
        self._switch_view(self.session.config.world)  # its first frame may not have come yet
        self.view.start_editing()
        self._show_draw_button()
