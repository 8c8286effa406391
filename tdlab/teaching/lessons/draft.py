"""A lesson that is being edited, and the copy of its unsaved text that survives a crash."""

import hashlib
import os
from pathlib import Path

from tdlab.core.errors import InputError
from tdlab.io.disk import read_text, write_text
from tdlab.teaching.lessons.index import FOLDER
from tdlab.teaching.lessons.lesson import Lesson
from tdlab.teaching.lessons.reading import parse_lesson


class LessonDraft:
    """Knows where a lesson's text comes from, and where its unsaved edits are kept."""

    def __init__(self, text: str, path: Path | None, backups: Path) -> None:
        """`path` is None for a new or a built-in lesson. `backups` is a folder of tdlab's own."""
        self.path = path
        self._backups = backups
        self.saved_text = _with_plain_line_ends(text)

    @classmethod
    def of_file(cls, path: Path, backups: Path) -> "LessonDraft":
        return cls(read_text(path), path.absolute(), backups)

    @property
    def name(self) -> str:
        return self.path.name if self.path else "Unsaved lesson"

    @property
    def _backup_path(self) -> Path:
        identity = os.fsencode(self.path.resolve()) if self.path else self.saved_text.encode()
        return self._backups / f"{hashlib.sha256(identity).hexdigest()[:20]}.lesson"

    def parse(self, text: str) -> Lesson:
        if self.path is None:
            return parse_lesson(text, self.name, Path(str(FOLDER)))
        return parse_lesson(text, self.name, self.path.parent, self.path)

    def is_modified(self, text: str) -> bool:
        return _with_plain_line_ends(text) != self.saved_text

    def recovered_text(self) -> str | None:
        """Return the edits that an earlier editor of this lesson neither saved nor discarded."""
        if not self._backup_path.is_file():
            return None
        text = read_text(self._backup_path)
        return text if self.is_modified(text) else None

    def back_up(self, text: str) -> None:
        if not self.is_modified(text):
            self.discard_backup()
            return
        try:
            self._backups.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write {self._backups}: {error.strerror}.") from None
        write_text(self._backup_path, text)

    def discard_backup(self) -> None:
        if self._backup_path.is_file():
            self._backup_path.unlink()

    def has_changed_on_disk(self) -> bool:
        """Return whether another program has changed the file since it was read or saved."""
        if self.path is None or not self.path.exists():
            return False
        try:
            return self.is_modified(read_text(self.path))
        except InputError:
            return True

    def save(self, text: str, path: Path) -> None:
        """Write the text, even if it has errors, since unfinished work is worth keeping."""
        write_text(path, text)
        self.discard_backup()  # of the file that it was before
        self.path = path.absolute()
        self.saved_text = _with_plain_line_ends(text)
        self.discard_backup()  # of the file that it has replaced


def _with_plain_line_ends(text: str) -> str:
    return "".join(f"{line}\n" for line in text.splitlines())
