"""The main window, which creates and connects the session, the controllers and the widgets."""

from pathlib import Path

import platformdirs
from PySide6.QtCore import QByteArray, QSettings, QSize, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QMainWindow,
    QMenuBar,
    QMessageBox,
    QSizePolicy,
    QStackedWidget,
    QWidget,
)

from tdlab.explain.notation import GERSTNER
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.app.commands import install_menus
from tdlab.ui.app.menus import declare_menus, update_actions
from tdlab.ui.app.start_card import StartCard
from tdlab.ui.app.time_bar import TimeBar
from tdlab.ui.app.toolbar import Toolbar
from tdlab.ui.app.typing_guard import TypingGuard
from tdlab.ui.controllers.autosave import Autosave
from tdlab.ui.controllers.export_controller import ExportController
from tdlab.ui.controllers.file_controller import FileController
from tdlab.ui.controllers.homework_controller import HomeworkController
from tdlab.ui.controllers.import_controller import ImportController
from tdlab.ui.controllers.lesson_controller import LessonController
from tdlab.ui.controllers.lesson_editing import LessonEditingController
from tdlab.ui.controllers.notes_controller import NotesController
from tdlab.ui.controllers.plugin_controller import PluginController
from tdlab.ui.controllers.recent_files import RecentFiles
from tdlab.ui.controllers.theme_controller import ThemeController
from tdlab.ui.controllers.world_controller import WorldController
from tdlab.ui.dialogs import prompts
from tdlab.ui.docking.dock_manager import DockManager
from tdlab.ui.panels.messages import MessageBar
from tdlab.ui.session.appearance import AppearanceSettings
from tdlab.ui.session.document import Document, built_in_document
from tdlab.ui.session.session import Session
from tdlab.ui.widgets.docks import GAP
from tdlab.ui.widgets.layouts import column, row, shrinkable

DEFAULT_SIZE = QSize(1440, 900)
MIN_DOCK_AREA = QSize(1000, 440)
TITLE_BAR = QSize(0, 32)  # an estimate, since its size is not known until the window is shown
# The keys of settings.
COMPILE_AHEAD = "compile-ahead"
REDUCE_MOTION = "reduce-motion"
LAYOUT = "layout-2"  # The number rises when the default changes so much that saved ones should go.


class Window(QMainWindow):
    """Owns all the parts, none of which knows this class."""

    closed = Signal()

    def __init__(self, document: Document, home: Path | None = None) -> None:
        """`home` is the folder for the settings and for the work that is saved automatically."""
        super().__init__()
        home = home or platformdirs.user_state_path("tdlab", appauthor=False)
        self._closed = False
        self.settings = QSettings(str(home / "settings.ini"), QSettings.Format.IniFormat)
        self.session = Session(document)
        self.appearance = AppearanceSettings(self, self.settings)
        self.appearance.apply()  # Widgets take their colours when they are created.
        self.docks = DockManager(self, self.session, self.trigger_command)
        self.pages = QStackedWidget()  # The first holds the docks, and a second any slide.
        self._menu_bar = QMenuBar(self)
        self._create_controllers(home)
        self._create_commands()
        self._create_widgets()
        self._restore_geometry()
        self.docks.restore_layout(self.settings.value(LAYOUT))
        self._connect_signals()
        self._update_title_and_actions()
        self.setAcceptDrops(True)
        self.setFocus()

    def menuBar(self) -> QMenuBar:
        """Return the menu bar, which shares its row with the messages."""
        return self._menu_bar

    def _create_controllers(self, home: Path) -> None:
        session = self.session
        docks = self.docks
        self.recent_files = RecentFiles(self.settings)
        self.theme_controller = ThemeController(
            self, self.pages, session, docks, self.appearance, self.trigger_command
        )
        self.plugin_controller = PluginController(self, session, self.recent_files)
        self.file_controller = FileController(
            self,
            session,
            self.recent_files,
            load_plugin=self.plugin_controller.load,
            on_map_imported=lambda: docks.world.offer_missing_tiles(),
        )
        self.autosave = Autosave(self, session, self.file_controller, home / "recovery")
        self.lesson_controller = LessonController(
            self, session, docks, self.theme_controller, self.trigger_command
        )
        self.editing_controller = LessonEditingController(
            self, session, self.theme_controller, self.recent_files, home / "lesson-drafts"
        )
        self.notes_controller = NotesController(self, session, self.theme_controller)
        self.import_controller = ImportController(self, self.file_controller)
        self.export_controller = ExportController(self, session, docks)
        self.homework_controller = HomeworkController(self, session, self.recent_files)
        self.world_controller = WorldController(
            self, session, start_drawing=lambda: docks.world.start_editing()
        )

    def _create_commands(self) -> None:
        self.commands = install_menus(self, declare_menus(self, self))
        self.commands["compile ahead"].setChecked(self.settings.value(COMPILE_AHEAD) != "no")
        self.commands["reduce motion"].setChecked(self.settings.value(REDUCE_MOTION) == "yes")
        self.session.playback.motion.set_reduced(self.commands["reduce motion"].isChecked())
        self.commands["play"].setAutoRepeat(False)
        self.commands["quit"].setMenuRole(QAction.MenuRole.QuitRole)
        TypingGuard(self)

    def _create_widgets(self) -> None:
        self.time_bar = TimeBar(self.session)
        self.toolbar = Toolbar(self.session, self.commands, self.time_bar)
        self.messages = MessageBar(self.session)
        suggestions = {
            "Take the first lesson": self._open_first_lesson,
            "Draw a maze": self.world_controller.new_grid,
            "Watch mountain car": self._watch_mountain_car,
        }
        self.start_card = StartCard(self.settings, suggestions)
        dock_frame = column(self.docks.area, margins=(GAP,) * 4)
        dock_frame.setObjectName("desk")
        # Without a set minimum, docks that are being moved would widen the window for good.
        dock_frame.setMinimumSize(MIN_DOCK_AREA)
        self.pages.addWidget(column(self._top_row(), self.toolbar, (dock_frame, 1), spacing=0))
        self.setCentralWidget(self.pages)

    def _top_row(self) -> QWidget:
        """Return the menus and, in the room that they leave, all that comes and goes."""
        self._menu_bar.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        passing = shrinkable(row((self.messages, 1), self.time_bar.progress, self.start_card))
        top_row = row(self._menu_bar, (passing, 1), margins=(0, 2, 6, 0), spacing=12)
        top_row.setFixedHeight(self.messages.height() + 2)
        return top_row

    def _restore_geometry(self) -> None:
        geometry = self.settings.value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize((self.screen().availableSize() - TITLE_BAR).boundedTo(DEFAULT_SIZE))

    def _connect_signals(self) -> None:
        session = self.session
        session.lesson_state.turned.connect(self.start_card.put_away)
        for signal in self.messages.changed, session.worker.progressed:
            signal.connect(self._make_room_for_messages)
        automatic_speed = self.commands["automatic speed"]
        automatic_speed.setChecked(True)
        self.toolbar.speed_control.automatic_changed.connect(automatic_speed.setChecked)
        session.runs.switched.connect(self._make_room_for_a_program)
        session.worker.failed.connect(self.show_unexpected_error)
        for signal in (
            session.documents.changed,
            session.config_changed,
            session.undo_stack.indexChanged,
            session.lesson_state.turned,
            session.interaction.changed,
            self.pages.currentChanged,
        ):
            signal.connect(self._update_title_and_actions)

    def trigger_command(self, name: str) -> None:
        """Run a command as if the user had chosen it from its menu."""
        self.commands[name].trigger()

    def focus_step_field(self) -> None:
        self.time_bar.step.setFocus()
        self.time_bar.step.selectAll()

    def start_compiling_ahead(self) -> None:
        """Compile likely kernels in the background from now on, if the user's setting allows it."""
        self.session.preparation.set_compiles_ahead(self.commands["compile ahead"].isChecked())

    def toggle_compiling_ahead(self) -> None:
        """Keep and follow the setting that the user has just changed in the menu."""
        is_on = self.commands["compile ahead"].isChecked()
        self.settings.setValue(COMPILE_AHEAD, "yes" if is_on else "no")
        self.session.preparation.set_compiles_ahead(is_on)

    def toggle_automatic_speed(self) -> None:
        self.toolbar.speed_control.set_automatic(self.commands["automatic speed"].isChecked())

    def toggle_reduced_motion(self) -> None:
        """Keep and follow the setting that the user has just changed in the menu."""
        is_on = self.commands["reduce motion"].isChecked()
        self.settings.setValue(REDUCE_MOTION, "yes" if is_on else "no")
        self.session.playback.motion.set_reduced(is_on)

    def show_unexpected_error(self, error: BaseException) -> None:
        """Pause, and report a bug. Further errors are ignored while a message box is open."""
        if not any(box.isVisible() for box in self.findChildren(QMessageBox)):
            self.session.worker.recover()
            prompts.show_internal_error(self, error)

    def _make_room_for_messages(self) -> None:
        is_seeking = self.session.worker.progress is not None
        self.start_card.give_way(is_seeking or not self.messages.is_blank)

    def _make_room_for_a_program(self) -> None:
        """A student who opens their own program needs its updates, and no other suggestion."""
        if self.session.config.world.program:
            self.start_card.put_away()
            self.docks.raise_panel("Update")

    def _open_first_lesson(self) -> None:
        first_name = next(iter(lessons()))
        self.session.lesson_state.open(find_lesson(first_name))

    def _watch_mountain_car(self) -> None:
        self.session.runs.open(built_in_document("mountain-car"))
        self.session.playback.play()

    def _update_title_and_actions(self) -> None:
        document = self.session.document
        modified_mark = " •" if document.modified else ""
        state = self.session.lesson_state
        title = state.lesson.title if state.lesson and state.shows_page else document.title
        self.setWindowTitle(f"{title}{modified_mark} — tdlab")
        self.commands["notation"].setChecked(self.appearance.resolve().notation is GERSTNER)
        update_actions(self.commands, self.session, self.docks.presentation is not None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        is_from_outside = event.source() is None
        event.setAccepted(is_from_outside and (data.hasUrls() or data.hasText()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.import_controller.open_mime_data(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        may_close = self.editing_controller.finish()
        discarded = self.file_controller.save_before_closing() if may_close else None
        if discarded is None:
            event.ignore()
            return
        for document in discarded:
            self.autosave.discard_edits(document)
        self.shut_down()

    def shut_down(self) -> None:
        """Close without asking anything. The worlds and the run come back at the next start."""
        if self._closed:
            return
        self._closed = True
        self.editing_controller.back_up()
        self.notes_controller.close_notes()
        self.theme_controller.present(False)  # The geometry to save is the windowed one.
        self.theme_controller.close_lesson_page()
        self.settings.setValue("geometry", self.saveGeometry())
        layout = self.lesson_controller.user_layout or self.docks.area.saved_layout()
        self.settings.setValue(LAYOUT, layout)
        self.settings.sync()
        self.docks.area.show_floating(False)
        self.hide()
        self.session.undo_stack.indexChanged.disconnect()
        self.plugin_controller.close()
        self.autosave.close()
        self.session.close()
        self.closed.emit()
