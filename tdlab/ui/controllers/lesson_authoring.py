"""Saves the current run and panels as a page of a lesson."""

from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from tdlab.core.errors import InputError
from tdlab.core.panels import SHOWABLE, STUDY
from tdlab.teaching.lessons.index import SUFFIX
from tdlab.teaching.lessons.writing import add_page, page_text, version_for
from tdlab.ui.dialogs import prompts
from tdlab.ui.docking.dock_manager import DockManager
from tdlab.ui.session.document import source_of
from tdlab.ui.session.session import Session
from tdlab.ui.widgets.panel_state import switches_of
from tdlab.ui.widgets.text_dialog import TextDialog

NOTE = (
    "The page's caption. The page will open this run at this step, and show the first three of the "
    "panels that are open. If you choose a lesson that exists, the page is added to it."
)
# The one-line fields of a page, by their names in a lesson file.
FIELD_LABELS = {
    "page": "Title",
    "question": "Question",
    "answer": "Answer",
}


def save_as_page(parent: QWidget, session: Session, docks: DockManager, folder: Path) -> None:
    """Ask for the page's texts and for a lesson file, at first in `folder`, and add the page."""
    session.playback.pause()
    editors = {name: QLineEdit() for name in FIELD_LABELS}
    editors["page"].setText(session.document.title)
    editors["answer"].setPlaceholderText(
        "may hold such as {{value (3, 0) up}}, which the engine fills in"
    )

    def write(text: str) -> bool:
        typed = {name: editor.text() for name, editor in editors.items()}
        if typed["answer"].strip() and not typed["question"].strip():
            raise InputError("An answer needs a question.")
        proposed = folder / f"lesson{SUFFIX}"
        path = prompts.ask_save_path(
            dialog, "Add to a lesson", proposed, f"Lessons (*{SUFFIX})", adding=True
        )
        if path is None:
            raise InputError("Choose a file to keep the page in.")
        texts = {"page": typed["page"], "caption": text, **typed}  # in the order of the file
        add_page(path, _current_page(session, docks, texts, version_for(path)))
        return True

    dialog = TextDialog(parent, "Save as a lesson page", NOTE, "", write)
    form = QWidget()
    layout = QFormLayout(form)
    layout.setContentsMargins(0, 0, 0, 0)
    for name, editor in editors.items():
        layout.addRow(FIELD_LABELS[name], editor)
    dialog.add(form)
    dialog.answer()


def _current_page(session: Session, docks: DockManager, texts: dict[str, str], version: int) -> str:
    """Return the text of a page that opens the current run, step and panels."""
    assert session.worker.timeline is not None and session.frame is not None
    future = session.worker.timeline.future
    initial = future.initial_config
    learner_index = session.learner_index
    cards = docks.cards
    shown = {
        name: switches_of(cards[name].content)
        for name in SHOWABLE
        if cards[name].is_content_visible
    }
    study = session.studies.study if STUDY in shown else None
    if not study:
        shown.pop(STUDY, None)
    value_ref = session.interaction.value_ref
    if value_ref and not value_ref.is_learned_in(initial.configs[learner_index]):
        value_ref = None
    source = source_of(session.document, initial.world)
    return page_text(
        texts,
        source,
        future.events,
        session.frame.step,
        learner_index,
        shown,
        value_ref,
        study,
        version,
    )
