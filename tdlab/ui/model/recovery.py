"""Keeps unsaved worlds on disk while the app runs, so that a crash loses no edits."""

import contextlib
import shutil
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QLockFile

from tdlab.core.errors import InputError
from tdlab.files.disk import write_text
from tdlab.files.library import read_world
from tdlab.files.world_format import SUFFIX
from tdlab.files.world_writer import world_text
from tdlab.ui.model.document import Document
from tdlab.worlds.world import World

ORIGIN = "unsaved edits of "


class Recovery:
    """Each window has a folder, locked while it lives. An unlocked folder was left by a crash."""

    def __init__(self, root: Path) -> None:
        self._root, self._folder = root, root / uuid.uuid4().hex
        self._lock = _lock_on(self._folder)
        self._wanted: dict[str, tuple[str, Path | None, World]] = {}
        self._written: dict[str, tuple[str, Path | None, World]] = {}
        self._adopted: list[tuple[Path, QLockFile]] = []
        self._thread = ThreadPoolExecutor(1, "recovery")

    def keep(self, documents: list[Document]) -> None:
        self._wanted = {
            document.key: (document.title, document.path, document.world)
            for document in documents
            if document.modified
        }
        self._thread.submit(self._write)

    def _write(self) -> None:
        wanted = self._wanted
        with contextlib.suppress(OSError, InputError):  # a full disk must not stop the editing
            if wanted and not self._lock.isLocked():
                self._root.mkdir(parents=True, exist_ok=True)
                self._lock.tryLock(0)
                self._folder.mkdir(exist_ok=True)
            for key, (title, path, world) in wanted.items():
                if self._written.get(key) != wanted[key]:
                    notes = f"{ORIGIN}{path or ''}", *world.notes
                    text = world_text(world.with_changes(title=title, notes=notes))
                    write_text(self._folder / f"{key}{SUFFIX}", text)
                    self._written[key] = wanted[key]
            for key in set(self._written) - set(wanted):
                (self._folder / f"{key}{SUFFIX}").unlink()
                del self._written[key]

    def orphans(self) -> list[Document]:
        """What crashed windows left. It stays on disk until `forget_orphans`."""
        found = []
        for folder in sorted(self._root.glob("*/")):
            if folder != self._folder and (lock := _lock_on(folder)).tryLock(0):
                self._adopted.append((folder, lock))
                for path in folder.glob(f"*{SUFFIX}"):
                    with contextlib.suppress(InputError):
                        world = read_world(path)
                        origin = "".join(world.notes[:1]).removeprefix(ORIGIN.strip()).strip()
                        world = world.with_changes(notes=world.notes[1:])
                        found.append(
                            Document(world.title, world, None, Path(origin) if origin else None)
                        )
        return found

    def forget_orphans(self) -> None:
        self._thread.submit(self._remove_adopted)  # after any copy that is still being written

    def _remove_adopted(self) -> None:
        if self._written == self._wanted:
            for folder, _ in self._adopted:
                shutil.rmtree(folder, ignore_errors=True)

    def close(self, unsaved_work: bool) -> None:
        self._thread.shutdown()
        if not unsaved_work:
            shutil.rmtree(self._folder, ignore_errors=True)
        for lock in self._lock, *(lock for _, lock in self._adopted):
            lock.unlock()


def _lock_on(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process has gone
    return lock
