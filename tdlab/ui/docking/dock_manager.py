"""Creates the panels in their docks, arranges them, and brings them to the front."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication, QWidget

from tdlab.config.deadly_triad import triad_of
from tdlab.core.panels import PANELS, STUDY, WORLD
from tdlab.ui.docking.default_layouts import default_layout, lesson_layout
from tdlab.ui.docking.group_sizer import GroupSizer
from tdlab.ui.docking.presentation import Presentation
from tdlab.ui.panels.world import WorldPanel
from tdlab.ui.session.session import Session
from tdlab.ui.widgets.buttons import accepts_tab_focus
from tdlab.ui.widgets.docks import DockCard, DockCardArea


class DockManager(QObject):
    """Holds a dock for each panel, by name. A panel is built when it is first needed."""

    def __init__(
        self, parent: QObject, session: Session, trigger_command: Callable[[str], None]
    ) -> None:
        """Panels can run the window's commands by name, through `trigger_command`."""
        super().__init__(parent)
        self._session = session
        self._trigger_command = trigger_command
        self.presentation: Presentation | None = None  # while it shows the panels
        self.area = DockCardArea()
        self.cards = {name: DockCard(name, partial(self._build_panel, name)) for name in PANELS}
        for name, card in self.cards.items():
            self.area.addDock(card)
            card.maximise_clicked.connect(partial(self.toggle_maximised, name))
        self._sizer = GroupSizer(self, session, self.area, self.cards)
        self.area.changed.connect(self._on_tabs_changed)
        self._was_why_in_front = False
        session.runs.switched.connect(self._uncover_world)
        session.runs.switched.connect(self._show_triad)
        session.interaction.value_selected.connect(self._on_value_picked)
        session.studies.started.connect(self._on_study_started)
        session.studies.opened.connect(self._on_study_run_opened)
        session.config_changed.connect(self._update_tabs)

    @property
    def world(self) -> WorldPanel:
        return self.cards[WORLD].content

    def offered_panels(self) -> list[str]:
        """Return the names of the panels whose tabs apply to the current run."""
        return [name for name, card in self.cards.items() if not card.label.isHidden()]

    def focused_panel(self) -> str | None:
        """Return the name of the dock that has the keyboard focus, if any has."""
        focus = QApplication.focusWidget()
        for name in self.offered_panels():
            card = self.cards[name]
            if focus and (card.isAncestorOf(focus) or card.controls.isAncestorOf(focus)):
                return name
        return None

    def raise_panel(self, name: str) -> Any:
        """Bring a panel to the front, and return it. Its class is the one that `PANELS` names."""
        if self._is_covered(name):
            self.unmaximise()
        self.cards[name].raise_tab()
        self._sizer.update()
        if self.presentation:
            self.presentation.choose(name)
        return self.cards[name].content

    def maximise(self, name: str) -> None:
        """Fill the window with a panel and the tabs of its group."""
        self.raise_panel(name)
        self.area.maximise(self.cards[name])
        self._sizer.update()

    def unmaximise(self) -> None:
        self.area.unmaximise()
        self._sizer.update()

    def toggle_maximised(self, name: str | None = None) -> None:
        """Maximise a panel, by default the one with the focus, or else show all panels again."""
        name = name or self.focused_panel() or WORLD
        window = self.cards[name].window()
        if window is not self.area.window():  # It floats.
            window.setWindowState(window.windowState() ^ Qt.WindowState.WindowMaximized)
        elif self.area.maximised:
            self.unmaximise()
        else:
            self.maximise(name)

    def _is_covered(self, name: str) -> bool:
        """Whether a panel is hidden because one outside its group fills the window."""
        maximised = self.area.maximised
        card = self.cards[name]
        if maximised is None or card.window() is not maximised.window():
            return False
        return (card.group or card) is not (maximised.group or maximised)

    def focus_panel(self, name: str) -> None:
        """Bring a panel to the front, and give its first control the keyboard focus."""
        panel = self.raise_panel(name)
        controls = (widget for widget in panel.findChildren(QWidget) if accepts_tab_focus(widget))
        next(controls, panel).setFocus(Qt.FocusReason.TabFocusReason)

    def focus_next_panel(self, direction: int) -> None:
        """Move the focus to the next panel for a direction of 1, or to the previous for −1."""
        names = self.offered_panels()
        current = self.focused_panel()
        if self.presentation:  # It always shows the world, so only the other panel changes.
            current = self.presentation.chosen
            names = [name for name in names if name != WORLD]
        if current in names:
            index = (names.index(current) + direction) % len(names)
        else:
            index = 0 if direction > 0 else -1
        self.focus_panel(names[index])

    def arrange(self, layout: dict) -> None:
        self.area.arrange(layout)
        self._sizer.favour_the_world()
        self._update_tabs()

    def restore_layout(self, saved: object) -> None:
        """Apply a layout from the settings, or the default if that one is missing or damaged."""
        self.area.restore(saved, default_layout())
        self._sizer.favour_the_world()
        self._update_tabs()

    def reset_layout(self) -> None:
        page = self._session.lesson_state.page
        self.arrange(lesson_layout(page.shown) if page else default_layout())

    def _build_panel(self, name: str) -> QWidget:
        panel = PANELS[name].load()(self._session)
        panel.setAccessibleName(name)
        if hasattr(panel, "commanded"):
            panel.commanded.connect(self._on_commanded)
        if name == WORLD:
            panel.editing_changed.connect(self._sizer.schedule)
        return panel

    def _on_commanded(self, command: str) -> None:
        self._trigger_command(command)

    def _update_tabs(self) -> None:
        config = self._session.config
        has_minibatches = config.method.learns_from_minibatches
        self.cards["Features"].offer(config.approximate and not has_minibatches)
        self.cards["Minibatch"].offer(has_minibatches)
        is_linear = config.approximate and config.value_function_kind != "network"
        self.cards["Weights"].offer(is_linear or triad_of(config) is not None)
        self.cards["Model"].offer(config.method.learns_model)
        for name in "Episode", "Other methods":  # A planner makes no moves.
            self.cards[name].offer(not config.method.is_model_based)
        self.cards[STUDY].offer(self._session.studies.study is not None)

    def _on_tabs_changed(self) -> None:
        """Why asks for a click on a value, which would paint on it while the tools are out."""
        is_in_front = self.cards["Why"].isVisible()
        if is_in_front and not self._was_why_in_front:
            self.world.stop_editing()
        self._was_why_in_front = is_in_front

    def _uncover_world(self) -> None:
        if self.cards[STUDY].is_content_visible and not self.cards[WORLD].is_content_visible:
            self.raise_panel(WORLD)

    def _show_triad(self) -> None:
        """Where the weights are the lesson, bring them up in place of an empty learning curve."""
        if triad_of(self._session.config) and self.cards["Learning curve"].is_content_visible:
            self.raise_panel("Weights")

    def _on_value_picked(self) -> None:
        if self._is_covered(WORLD):  # Selecting in a table must not take its room away.
            return
        if not self.cards["Bellman"].is_content_visible:  # That panel shows the selected value too.
            self.raise_panel("Why")

    def _on_study_started(self) -> None:
        self.raise_panel(STUDY)

    def _on_study_run_opened(self) -> None:
        self.raise_panel("Learning curve")
        self.raise_panel(WORLD)
