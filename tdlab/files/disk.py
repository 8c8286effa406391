"""Whole files in and out, with failures put in words."""

import os
import shutil
import uuid
from pathlib import Path

from tdlab.core.errors import InputError

LARGEST_FILE = 64 * 2**20  # bytes


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise InputError(f"{path} is larger than the limit of {LARGEST_FILE >> 20} MB.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from None


def write_text(path: Path, text: str) -> None:
    """Either the old file or the whole new one is there, whatever happens meanwhile."""
    target = path.resolve()  # through a link, which must stay one
    draft = target.parent / f".tdlab-{uuid.uuid4().hex}.tmp"
    try:
        try:
            with draft.open("x", encoding="utf-8", newline="") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
