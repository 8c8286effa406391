"""The continuous view's controls that depend on the world's axes and actions."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tdlab.io.worlds.gym_reader import bounds_text, with_bounds
from tdlab.ui.session.session import Session
from tdlab.ui.views.continuous.quantities import BEST_ACTION
from tdlab.ui.views.variable_segments import VariableSegments
from tdlab.ui.widgets.buttons import Picker, button
from tdlab.ui.widgets.layouts import fill, row
from tdlab.ui.widgets.text_dialog import TextDialog
from tdlab.worlds.gym import GymBoxWorld
from tdlab.worlds.world import World

BEST = "best"
ALL_ACTIONS = "all"
TIPS = {BEST: "One chart, coloured by the best action", ALL_ACTIONS: "A chart for each action"}
MOST_SIDE_BY_SIDE = 4  # actions; of more, one at a time is chosen from a list
AT_START = "Cut at the start"
AT_AGENT = "Cut at the agent"
CUT_HELP = "Where the other axes are held. A cut at the agent changes with every move."
BOUNDS_HELP = "Low and high for each axis, in order. States beyond them count as at the bound."


class ActionChooser(QWidget):
    """Chooses the action whose values are charted: the best, a given one, or all of a few."""

    picked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._actions: tuple[str, ...] = ()
        self.segments = VariableSegments(TIPS, "toggle")
        self.picker = Picker("Action")
        self.picker.setObjectName("small")
        self.picker.hide()
        fill(self, row(self.segments, self.picker))
        self.segments.picked.connect(self.picked)
        self.picker.picked.connect(lambda _: self.picked.emit())

    @property
    def value(self) -> int | None:
        """The chosen action, which may be `BEST_ACTION`, or None for all."""
        if len(self._actions) > MOST_SIDE_BY_SIDE:
            return self.picker.value
        name = self.segments.value
        if name in self._actions:
            return self._actions.index(name)
        return BEST_ACTION if name == BEST else None

    def offer(self, actions: tuple[str, ...]) -> None:
        """Offer a world's actions."""
        if actions == self._actions:
            return
        self._actions = actions
        are_many = len(actions) > MOST_SIDE_BY_SIDE
        self.segments.setVisible(not are_many)
        self.picker.setVisible(are_many)
        if are_many:
            self.picker.offer({BEST_ACTION: BEST} | dict(enumerate(actions)), BEST_ACTION)
        else:
            self.segments.offer_only(TIPS | dict.fromkeys(actions, ""))


class AxesBar(QWidget):
    """Chooses two of a world's axes if it has more, and edits a Gymnasium box's bounds."""

    picked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.pickers = Picker("First axis"), Picker("Second axis")
        self.cut = Picker("Cut", {AT_START: AT_START, AT_AGENT: AT_AGENT})
        self.cut.setToolTip(CUT_HELP)
        for picker in *self.pickers, self.cut:
            picker.setObjectName("small")
            picker.picked.connect(partial(self._on_picked, picker))
        self._chosen = 0, 0
        self.bounds = button("Bounds…", BOUNDS_HELP, self._ask_for_bounds, "toggle")
        self._choice = row(*self.pickers, self.cut)
        self._row = row(self._choice, None, self.bounds, margins=(2, 1, 0, 4))
        fill(self, self._row)

    @property
    def value(self) -> tuple[int, int]:
        """The indices of the chosen axes."""
        first, second = self.pickers
        return first.value, second.value

    @property
    def follows_agent(self) -> bool:
        """Whether the other axes are held where the agent is, and not where it starts."""
        return self.cut.isHidden() or self.cut.value == AT_AGENT

    def offer(self, world: World) -> None:
        """Offer a world's axes. The bar takes no room if there is nothing to choose."""
        axis_count = len(world.axes)
        for picker, letter, default in zip(self.pickers, "xy", world.plotted_axes, strict=True):
            # Saved switches go by their text, and take a list's first entry for its default.
            order = [*range(default, axis_count), *range(default)]
            options = {axis: f"{letter}: {world.axes[axis]}" for axis in order}
            if picker.options != options:
                picker.offer(options, default)
        self._chosen = self.value
        has_choice = axis_count > 2
        self.cut.setVisible(has_choice and world.modelled)  # Otherwise its start is unknown.
        has_bounds = GymBoxWorld.or_none(world) is not None
        self._choice.setVisible(has_choice)
        self.bounds.setVisible(has_bounds)
        self._row.setVisible(has_choice or has_bounds)

    def _on_picked(self, picker: Picker, value: object) -> None:
        """If both lists now name one axis, give the other list the axis that this one had."""
        first, second = self.value
        if first == second and picker in self.pickers:
            index = self.pickers.index(picker)
            other = self.pickers[1 - index]
            other.offer(other.options, self._chosen[index])
        self._chosen = self.value
        self.picked.emit()

    def _ask_for_bounds(self) -> None:
        world = GymBoxWorld.or_none(self._session.config.world)
        if world is None:  # another world has been opened, and the view has yet to change
            return
        text = bounds_text(world).replace(",", "\n")
        dialog = TextDialog(
            self, "Bounds", BOUNDS_HELP, text, lambda typed: with_bounds(world, typed)
        )
        if bounded := dialog.answer():
            self._session.runs.restart_in("change of bounds", bounded)
