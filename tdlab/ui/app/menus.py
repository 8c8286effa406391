"""Declares every command once, in its menu, and says when each one is enabled."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Protocol

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from tdlab.api.run import USUAL_TRACE
from tdlab.core.panels import VIEWS
from tdlab.timeline.events import MAX_LEARNERS
from tdlab.ui.app.commands import SEPARATOR, MenuCommand, MenuItem, Submenu
from tdlab.ui.app.handout import ask_to_write_handout
from tdlab.ui.app.until_menu import fill_until_menu
from tdlab.ui.controllers.autosave import Autosave
from tdlab.ui.controllers.export_controller import ExportController
from tdlab.ui.controllers.file_controller import FileController
from tdlab.ui.controllers.homework_controller import HomeworkController
from tdlab.ui.controllers.import_controller import ImportController
from tdlab.ui.controllers.lesson_authoring import save_as_page
from tdlab.ui.controllers.lesson_controller import LessonController
from tdlab.ui.controllers.lesson_editing import LessonEditingController
from tdlab.ui.controllers.notes_controller import NotesController
from tdlab.ui.controllers.plugin_controller import PluginController
from tdlab.ui.controllers.recent_files import RecentFiles
from tdlab.ui.controllers.theme_controller import ThemeController
from tdlab.ui.controllers.world_controller import WorldController
from tdlab.ui.dialogs.shortcuts import show_shortcuts
from tdlab.ui.dialogs.text_dialogs import (
    type_features,
    type_policy,
    type_starting_values,
    write_episodes,
)
from tdlab.ui.docking.dock_manager import DockManager
from tdlab.ui.docking.keyboard import ask_to_move_panel, scale_focused_panel
from tdlab.ui.panels.study.form import ask_for_study
from tdlab.ui.panels.update import copy_update
from tdlab.ui.session.appearance import THEMES, AppearanceSettings
from tdlab.ui.session.interaction import DRIVE, GREEDY, PREDICT
from tdlab.ui.session.session import Session
from tdlab.ui.views.world_view import FIT_WHOLE_WORLD
from tdlab.ui.widgets.buttons import add_item
from tdlab.ui.widgets.keymap import with_shortcut
from tdlab.worlds.continuous.continuous_grid import grid_of

MODES = {  # the title and the tooltip of each
    DRIVE: ("&Drive", "Move the agent yourself, and let it learn from that"),
    PREDICT: ("Pred&ict", "Hide each result, and work it out yourself"),
    GREEDY: ("&Test greedy", "Show the greedy path and its return; the run is not touched"),
}


class CommandTargets(Protocol):
    """The objects that handle the commands."""

    session: Session
    appearance: AppearanceSettings
    docks: DockManager
    recent_files: RecentFiles
    autosave: Autosave
    export_controller: ExportController
    file_controller: FileController
    homework_controller: HomeworkController
    import_controller: ImportController
    lesson_controller: LessonController
    editing_controller: LessonEditingController
    notes_controller: NotesController
    plugin_controller: PluginController
    theme_controller: ThemeController
    world_controller: WorldController

    def focus_step_field(self) -> None: ...

    def toggle_compiling_ahead(self) -> None: ...

    def toggle_reduced_motion(self) -> None: ...

    def toggle_automatic_speed(self) -> None: ...


def declare_menus(window: QMainWindow, targets: CommandTargets) -> dict[str, list[MenuItem]]:
    """Return the items of each menu. `window` is the parent of their dialogs."""
    return {
        "&File": _file_menu(window, targets),
        "&Edit": _edit_menu(window, targets),
        "&Run": _run_menu(window, targets),
        "&View": _view_menu(window, targets),
        "&Lesson": _lesson_menu(window, targets),
        "&Help": [MenuCommand("help", "&Keys and mouse", lambda: show_shortcuts(window))],
    }


def update_actions(actions: Mapping[str, QAction], session: Session, presenting: bool) -> None:
    """Enable the commands that apply at the moment, and name what Undo and Redo would do."""
    config = session.config
    undo_stack = session.undo_stack
    has_pages = presenting or session.lesson_state.lesson is not None
    is_editable = config.world.program is None
    conditions = {
        ("duplicate",): session.learners.count < MAX_LEARNERS,
        ("resize",): grid_of(config.world) is not None and is_editable,
        ("compare",): is_editable,
        # These need the sandbox's tools.
        ("tool",): is_editable and not session.lesson_state.shows_page,
        (DRIVE, PREDICT, "go to"): not session.lesson_state.shows_page,
        ("map",): config.world.view_kind == "grid",
        ("zoom in", "zoom out", "fit"): config.world.view_kind in ("grid", "map"),
        ("starting", "policy", "features"): config.world.is_finite and is_editable,
        ("edit episodes",): bool(config.world.recorded_episodes),
        ("move", "maximise", "larger", "smaller"): not (
            presenting or session.lesson_state.shows_page
        ),
        # In Drive, the page keys move the agent.
        ("next page", "previous page"): has_pages and DRIVE not in session.interaction.modes,
        ("sandbox", "edit lesson", "handout", "notes"): session.lesson_state.lesson is not None,
        ("undo",): undo_stack.canUndo(),
        ("redo",): undo_stack.canRedo(),
    }
    for names, enabled in conditions.items():
        for name in names:
            actions[name].setEnabled(enabled)
    actions["undo"].setText(f"&Undo {undo_stack.undoText()}")
    actions["redo"].setText(f"&Redo {undo_stack.redoText()}")


def _file_menu(window: QWidget, targets: CommandTargets) -> list[MenuItem]:
    session = targets.session
    worlds = targets.world_controller
    files = targets.file_controller
    exports = targets.export_controller
    homework = targets.homework_controller
    open_environment = targets.import_controller.ask_for_environment

    def list_recent_files(menu: QMenu) -> None:
        for path in targets.recent_files.paths():
            add_item(menu, str(path), partial(files.open, path))

    def list_earlier_windows(menu: QMenu) -> None:
        for summary in targets.autosave.earlier_windows():
            when = time.strftime("%d %b, %H:%M", time.localtime(summary.modified_at))
            reopen = partial(targets.autosave.reopen, summary.folder)
            add_item(menu, f"{summary.description} ({when})", reopen)

    def list_views(menu: QMenu) -> None:
        for name in VIEWS:
            add_item(menu, f"{name}…", partial(exports.export_picture, name))

    return [
        MenuCommand("new", "&New grid…", worlds.new_grid),
        MenuCommand("maze", "Generate a &maze…", worlds.new_maze),
        MenuCommand("graph", "New &graph", worlds.new_graph),
        MenuCommand(
            "episodes",
            "Write out &episodes…",
            lambda: write_episodes(window, session, as_new_world=True),
        ),
        MenuCommand("open", "&Open…", files.choose_and_open),
        Submenu("Open &recent", list_recent_files),
        Submenu("Reopen an earlier window's wor&k", list_earlier_windows),
        MenuCommand("gym", "Open a G&ymnasium environment…", open_environment),
        MenuCommand("plugin", "Load a pl&ug-in…", targets.plugin_controller.choose_and_load),
        SEPARATOR,
        MenuCommand("save", "&Save the world", files.save),
        MenuCommand("save as", "Save the world &as…", lambda: files.save(choose_path=True)),
        MenuCommand("save run", "Sa&ve the run…", files.save_run),
        SEPARATOR,
        MenuCommand("check", "C&heck my homework…", homework.check_log),
        MenuCommand("worksheet", "Set home&work…", homework.write_worksheet),
        SEPARATOR,
        Submenu("E&xport a view", list_views),
        MenuCommand("gif", "Record a G&IF…", exports.export_gif),
        MenuCommand("values", "Export the learne&d values…", lambda: exports.export_data("values")),
        MenuCommand("curves", "Export the &curves…", lambda: exports.export_data("curves")),
        MenuCommand(
            "trace",
            f"Export a &trace of the last {USUAL_TRACE:,} steps…",
            lambda: exports.export_data("trace"),
        ),
        MenuCommand("map", "Export the ma&p…", exports.export_map),
        SEPARATOR,
        MenuCommand("quit", "&Quit", window.close),
    ]


def _edit_menu(window: QWidget, targets: CommandTargets) -> list[MenuItem]:
    session = targets.session
    return [
        MenuCommand("undo", "&Undo", session.undo_stack.undo),
        MenuCommand("redo", "&Redo", session.undo_stack.redo),
        SEPARATOR,
        MenuCommand("paste", "P&aste a map", targets.import_controller.paste),
        MenuCommand("copy", "&Copy the update", lambda: copy_update(session, as_latex=False)),
        MenuCommand(
            "latex", "Copy the update as &LaTeX", lambda: copy_update(session, as_latex=True)
        ),
        SEPARATOR,
        MenuCommand("tool", "&Drawing tools", lambda: targets.docks.world.toggle_editing()),
        MenuCommand("resize", "Re&size the grid…", targets.world_controller.resize_grid),
        MenuCommand("starting", "Starting &values…", lambda: type_starting_values(window, session)),
        MenuCommand("policy", "Fixed &policy…", lambda: type_policy(window, session)),
        MenuCommand("features", "&Feature matrix…", lambda: type_features(window, session)),
        MenuCommand("edit episodes", "&Episodes…", lambda: write_episodes(window, session, False)),
    ]


def _run_menu(window: QWidget, targets: CommandTargets) -> list[MenuItem]:
    session = targets.session
    playback = session.playback

    def toggle_mode(mode: str) -> None:
        turns_on = mode not in session.interaction.modes
        session.interaction.set_mode(mode, turns_on)
        if turns_on and mode == PREDICT:
            targets.docks.raise_panel("Update")

    mode_commands = [
        MenuCommand(
            mode, title, partial(toggle_mode, mode), with_shortcut(tooltip, mode), checkable=True
        )
        for mode, (title, tooltip) in MODES.items()
    ]
    return [
        MenuCommand("play", "&Play or pause", playback.toggle),
        MenuCommand(
            "step",
            "&Step",
            lambda: playback.move(forward=True),
            "Go on by one line, update, step or episode",
        ),
        MenuCommand("back", "&Back", lambda: playback.move(forward=False), "Go back as far"),
        MenuCommand("end", "To the &end of the episode", playback.finish_episode),
        Submenu("Run &until", lambda menu: fill_until_menu(menu, window, session)),
        MenuCommand("go to", "&Go to step…", targets.focus_step_field),
        MenuCommand(
            "automatic speed",
            "&Automatic speed",
            targets.toggle_automatic_speed,
            "Start each run slowly, and speed up as it plays",
            checkable=True,
        ),
        SEPARATOR,
        *mode_commands,
        MenuCommand("duplicate", "Duplicate the &learner", session.learners.duplicate),
        MenuCommand("learner", "&Next learner", session.learners.focus_next),
        MenuCommand(
            "compare",
            "&Compare over many runs…",
            lambda: ask_for_study(window, session),
            "Curves with confidence bands, and sweeps of parameters",
        ),
        MenuCommand(
            "compile ahead",
            "Compile a&head when idle",
            targets.toggle_compiling_ahead,
            "Get lessons and methods ready in the background. Turn this off to save a battery",
            checkable=True,
        ),
        SEPARATOR,
        MenuCommand(
            "reset",
            "&Reset",
            session.runs.reset,
            "Start again with the same world, parameters and seed. Undo brings the run back",
        ),
    ]


def _view_menu(window: QWidget, targets: CommandTargets) -> list[MenuItem]:
    docks = targets.docks
    appearance = targets.appearance
    lessons = targets.lesson_controller

    def list_panels(menu: QMenu) -> None:
        for name in docks.offered_panels():
            add_item(menu, name, partial(docks.focus_panel, name))

    def list_themes(menu: QMenu) -> None:
        for name in THEMES:
            item = add_item(menu, name, partial(appearance.set_theme, name))
            item.setText(f"&{name}")
            item.setCheckable(True)
            item.setChecked(name == appearance.theme_name)

    return [
        MenuCommand("zoom in", "Zoom &in", lambda: docks.world.zoom(1.25)),
        MenuCommand("zoom out", "Zoom &out", lambda: docks.world.zoom(0.8)),
        MenuCommand("fit", "&Fit the grid", lambda: docks.world.zoom(FIT_WHOLE_WORLD)),
        SEPARATOR,
        Submenu("&Panels", list_panels),
        MenuCommand("next panel", "N&ext panel", lambda: docks.focus_next_panel(1)),
        MenuCommand("last panel", "Pre&vious panel", lambda: docks.focus_next_panel(-1)),
        MenuCommand("move", "&Move a panel…", lambda: ask_to_move_panel(window, docks)),
        MenuCommand("maximise", "Fill the &window, or return", docks.toggle_maximised),
        MenuCommand("larger", "Enlarge t&he panel", lambda: scale_focused_panel(docks, 1.25)),
        MenuCommand("smaller", "Shrin&k the panel", lambda: scale_focused_panel(docks, 0.8)),
        MenuCommand("layout", "Reset &layout", docks.reset_layout),
        SEPARATOR,
        MenuCommand("lessons", "Le&ssons", lessons.show_list),
        MenuCommand("sandbox", "Page or sand&box", lessons.toggle_sandbox),
        MenuCommand("next page", "&Next page or step", lambda: lessons.advance(1)),
        MenuCommand("previous page", "P&revious page or step", lambda: lessons.advance(-1)),
        MenuCommand("present", "Present&ation", targets.theme_controller.toggle_presentation),
        SEPARATOR,
        Submenu("&Theme", list_themes),
        MenuCommand(
            "reduce motion",
            "Re&duce motion",
            targets.toggle_reduced_motion,
            "Show each step at once, with nothing gliding",
            checkable=True,
        ),
        MenuCommand(
            "notation",
            "&Gerstner's notation",
            appearance.toggle_notation,
            "η, rₜ and π(s, a) in place of the book's α, R and π(a | s)",
            checkable=True,
        ),
    ]


def _lesson_menu(window: QWidget, targets: CommandTargets) -> list[MenuItem]:
    session = targets.session
    editing = targets.editing_controller

    def save_page() -> None:
        save_as_page(window, session, targets.docks, targets.recent_files.folder())

    return [
        MenuCommand("notes", "&Presenter notes", targets.notes_controller.toggle_notes),
        MenuCommand("handout", "Write a &handout…", lambda: ask_to_write_handout(window, session)),
        SEPARATOR,
        MenuCommand("edit lesson", "&Edit this lesson", editing.edit_open_lesson),
        MenuCommand("edit lesson file", "Edit a lesson &file…", editing.choose_and_edit),
        MenuCommand("new lesson", "&New lesson", editing.edit_new_lesson),
        MenuCommand("page", "&Save the run as a lesson page…", save_page),
    ]
