"""The widget that shows one learner's grid, and handles zooming, panning, painting and clicks."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from tdlab.ui.session.interaction import DRIVE
from tdlab.ui.session.session import Session
from tdlab.ui.views.components import clicked_column
from tdlab.ui.views.grid.palette import PaletteBar
from tdlab.ui.views.grid.renderer import GridRenderer
from tdlab.ui.views.grid.scene import GridScene
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.views.step_animation import StepAnimation
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.key_cursor import KeyCursor
from tdlab.worlds.finite.grid import Cell, Grid
from tdlab.worlds.finite.grid_editing import TilePaint
from tdlab.worlds.finite.scheduled_changes import with_edited_stage
from tdlab.worlds.finite.strokes import BRUSH, Point, Stroke
from tdlab.worlds.finite.tiles import DIRECTIONS, EXIT_ACTION, Tile

Button = Qt.MouseButton

ZOOM_PER_NOTCH = 1.2  # of the mouse wheel
SHORTEST_DRAG = 5  # pixels; a press and a release closer together are a click


class GridCanvas(QWidget):
    """Shows a `GridScene`, and turns mouse events into edits of the grid and picks of values."""

    viewport_changed = Signal()
    pointer_moved = Signal()

    def __init__(
        self,
        session: Session,
        latest_world: Callable[[], Grid | None],
        palette: PaletteBar,
        learner_index: int,
    ) -> None:
        super().__init__(mouseTracking=True)
        self._session = session
        self._latest_world = latest_world
        self._palette = palette
        self._learner_index = learner_index
        self._renderer = GridRenderer()
        self.animation = StepAnimation(self)
        self.viewport = Viewport.fitting((1, 1), (100, 100))
        self.scene: GridScene | None = None
        self.pointer: Point | None = None  # the fractional (row, column) under the mouse
        self._is_fitted = True  # the whole grid shows, and follows the widget's size
        self._stroke: Stroke | None = None  # while painting
        self._pan_position: QPointF | None = None  # the mouse's last position, while panning
        self._press_position: QPointF | None = None  # of a press that may become a click
        self.setMinimumSize(160, 80)
        KeyCursor(self, self._move_key_cursor, erases=True)
        self.setAccessibleName("The grid")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def lay_out(self, shape: tuple[int, int]) -> None:
        """Adapt the viewport to the widget's size and a grid's shape. A new shape is fitted."""
        size = self.width(), self.height()
        if shape != self.viewport.shape:
            self._is_fitted = True
            self.pointer = None
        if self._is_fitted:
            self.viewport = Viewport.fitting(shape, size)
        else:
            self.viewport = replace(self.viewport, widget_size=size).panned(0, 0)

    def show_scene(self, scene: GridScene) -> None:
        self.scene = scene
        self.animation.follow(scene.frame.shown, self._session.playback.animation_seconds)
        self.update()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom about a pixel, or about the centre. A factor of 0 fits the whole grid."""
        old = self.viewport
        self.viewport = old.zoomed(factor, about or old.area.center())
        self._is_fitted = (
            self.viewport.cell_size <= Viewport.fitting(old.shape, old.widget_size).cell_size
        )
        self.lay_out(old.shape)
        if about is not None:
            self._set_pointer(about)
        self.viewport_changed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.PAPER)
            if self.scene is not None:
                world = self._world_to_draw(self.scene)
                progress = self.animation.progress
                self._renderer.paint(painter, self.viewport, world, self.scene, progress)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.lay_out(self.viewport.shape)
        self.viewport_changed.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = event.angleDelta().y() / 120
        self.zoom(ZOOM_PER_NOTCH**notches, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        world = self._editable_world()
        if self._stroke is not None or world is None:
            return
        position = event.position()
        palette = self._palette
        erasing = event.button() == Button.RightButton and world.program is None
        if event.button() == Button.MiddleButton or not (palette.is_painting or erasing):
            self._pan_position = position
            self._press_position = position if event.button() == Button.LeftButton else None
        elif self.viewport.visible_rect.contains(position):
            point = self.viewport.point_at(position)
            if palette.is_painting:
                self._stroke = Stroke(world, palette.tools.value, palette.paint, erasing, point)
            else:  # the right button erases even with Inspect
                self._stroke = Stroke(world, BRUSH, TilePaint(Tile.FLOOR), erasing, point)
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        clicks_act = self._palette.is_painting or self._is_driving
        if event.button() == Button.LeftButton and not clicks_act:
            self.zoom(0)
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._pan_position is not None and not self._is_fitted:
            moved = position - self._pan_position
            self._pan_position = position
            self.viewport = self.viewport.panned(moved.x(), moved.y())
            self.update()
        self._set_pointer(position)
        if self._stroke is not None:
            self._stroke.reach(self.viewport.point_at(position))
            self.update()
        self.pointer_moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        stroke = self._stroke
        pressed = self._press_position
        self._stroke = None
        self._pan_position = None
        self._press_position = None
        if stroke is not None and stroke.before is self._latest_world():
            grid = Grid.require(self._session.config.world)
            step = (0, *grid.change_steps)[grid.stages.index(stroke.before)]
            self._session.editor.edit("painting", with_edited_stage(grid, step, stroke.result))
        if pressed is not None and (event.position() - pressed).manhattanLength() < SHORTEST_DRAG:
            self._set_pointer(pressed)
            self._on_click()
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.pointer_moved.emit()

    @property
    def _is_driving(self) -> bool:
        return DRIVE in self._session.interaction.modes

    def _world_to_draw(self, scene: GridScene) -> Grid:
        """Return the grid with the newest edits, unless the scene's values no longer fit it."""
        newest = self._stroke.result if self._stroke else self._latest_world()
        shown = scene.world
        if newest and newest.shape == shown.shape and newest.action_names == shown.action_names:
            return newest
        return shown

    def _editable_world(self) -> Grid | None:
        """Return the grid on screen, or None if it is out of date and must not be acted on."""
        if self.scene is None:
            return None
        world = self._world_to_draw(self.scene)
        return world if world is self._latest_world() else None

    def _set_pointer(self, position: QPointF) -> None:
        # The right and bottom borders belong to no cell.
        inside = self.viewport.visible_rect.adjusted(0, 0, -0.5, -0.5).contains(position)
        self.pointer = self.viewport.point_at(position) if inside else None

    def _move_key_cursor(self, position: QPointF, direction: QPointF) -> QPointF:
        """Return the same spot in the neighbouring cell, and pan to keep that in sight."""
        viewport = self.viewport
        y, x = viewport.point_at(position)
        row, down = divmod(y, 1)
        column, right = divmod(x, 1)
        if direction.isNull():  # the cursor has just appeared: start on the upper facet
            down, right = 0.25, 0.5
        last_cell = np.subtract(viewport.shape, 1)
        row, column = np.clip((row + direction.y(), column + direction.x()), 0, last_cell)
        target = viewport.corner(row + down, column + right)
        if not (self._is_fitted or viewport.visible_rect.contains(target)):
            self.viewport = viewport.panned(position.x() - target.x(), position.y() - target.y())
            self.update()
        return self.viewport.corner(row + down, column + right)

    def _on_click(self) -> None:
        """Drive the agent to the clicked cell if that is possible, or else pick its value."""
        scene = self.scene
        pointer = self.pointer
        world = self._editable_world()
        if scene is None or pointer is None or world is None:
            return
        self._session.learners.focus(self._learner_index)
        cell = int(pointer[0]), int(pointer[1])
        if self._is_driving and scene.frame.agent:
            action = _action_between(world, world.cell(scene.frame.agent[0]), cell)
            if action is not None:
                self._session.interaction.drive(action)
                return
        state = (cell[0] * world.shape[1] + cell[1],)
        column = clicked_column(scene.frame.config, scene.geometry.action_at(world, *pointer))
        self._session.interaction.click(state, column)


def _action_between(world: Grid, start: Cell, end: Cell) -> int | None:
    """Return the action that moves from one cell to another, if there is one."""
    if world.exit_cells[start]:
        return world.action_names.index(EXIT_ACTION) if end == start else None
    offset = end[0] - start[0], end[1] - start[1]
    offsets = [DIRECTIONS.get(name) for name in world.action_names]
    return offsets.index(offset) if offset in offsets else None
