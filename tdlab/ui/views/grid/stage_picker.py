"""The editor's controls for scheduled changes: which stage is drawn on, and when each begins."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QToolTip, QWidget

from tdlab.core.errors import InputError
from tdlab.ui.session.session import Session
from tdlab.ui.widgets.buttons import Picker, add_item, menu_button
from tdlab.ui.widgets.fields import NumberField
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import fill, row
from tdlab.worlds.continuous.continuous_grid import grid_of, with_grid
from tdlab.worlds.finite import scheduled_changes
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.finite.scheduled_changes import CHANGE_STEP

STEPS_AHEAD = 1000  # of the last change or of the present, where a new change is put


class StagePicker(QWidget):
    """Chooses the stage of a changing grid that is drawn on, and edits the schedule."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._chosen_step: int | None = None
        self.stages = Picker("The time that you draw for")
        self.stages.setObjectName("small")
        self.stages.setToolTip("What you draw holds from this time on")
        self.stages.picked.connect(self._choose)
        self.menu = menu_button("Schedule", "Change the world at a given step", self._fill_menu)
        self.step_field = NumberField(CHANGE_STEP, width=60)
        self.step_field.entered.connect(self._move)
        self.step_field.rejected.connect(self._show_error)
        self._timing = row(label("after step", "caption"), self.step_field, spacing=4)
        fill(self, row(self.menu, self.stages, self._timing, spacing=4))

    @property
    def step(self) -> int:
        """A step of the stage on show: the chosen one, or else the run's."""
        if self._chosen_step is not None:
            return self._chosen_step
        return self._session.frame.step if self._session.frame else 0

    def follow_run(self) -> None:
        self._chosen_step = None

    def show_stages(self, grid: Grid) -> None:
        titles = {0: "From the start"}
        titles |= {step: f"Change {number}" for number, step in enumerate(grid.change_steps, 1)}
        self.stages.offer(titles, list(titles)[grid.stage_index(self.step)])
        self.stages.setVisible(bool(grid.changes))
        self._timing.setVisible(bool(self.stages.value))
        if self.stages.value:
            self.step_field.show_value(self.stages.value)

    def _choose(self, step: int) -> None:
        self._chosen_step = step
        self.changed.emit()

    def _fill_menu(self, menu: QMenu) -> None:
        why_not = "" if self.stages.value else "First choose a change in the list."
        add_item(menu, "Add a change at a later step", self._add)
        add_item(menu, "Remove this change", self._remove, why_not)

    @property
    def _grid(self) -> Grid:
        grid = grid_of(self._session.config.world)
        assert grid is not None
        return grid

    def _add(self) -> None:
        step = (max([self.step, *self._grid.change_steps]) // STEPS_AHEAD + 1) * STEPS_AHEAD
        self._edit("adding a change", step, scheduled_changes.with_change_after)
        self.step_field.setFocus()
        self.step_field.selectAll()

    def _move(self, step: int) -> None:
        def moved(grid: Grid, step: int) -> Grid:
            return scheduled_changes.with_moved_change(grid, self.stages.value, step)

        self._edit("moving a change", step, moved)

    def _remove(self) -> None:
        self._edit("removing a change", self.stages.value, scheduled_changes.without_change)

    def _edit(self, undo_text: str, step: int, edit: Callable[[Grid, int], Grid]) -> None:
        """Edit the schedule at a step, and show the stage that is then in force there."""
        try:
            edited = with_grid(self._session.config.world, edit(self._grid, step))
            self._session.editor.edit(undo_text, edited)
        except InputError as error:
            self._show_error(str(error))
        else:
            self._choose(step)

    def _show_error(self, message: str) -> None:
        QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), message, self)
        self.changed.emit()
