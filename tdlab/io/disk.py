"""Reads and writes whole files, and reports each failure as an `InputError`."""

import codecs
import csv
import io
import os
import shutil
import tempfile
import time
import unicodedata
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from tdlab.core.errors import InputError

LARGEST_FILE = 64 * 2**20  # bytes
HEAD_BYTES = 2**17  # enough for the signs of every format
HUGE_LINE_BYTES = 2**22
ENCODINGS = ("utf-8", "windows-1252", "latin-1")  # in the order tried; the last reads any bytes
RETRY_DELAYS = (0.01, 0.03, 0.1, 0.3)  # seconds
FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")  # these begin a formula in a spreadsheet

# Every file that this process has read, so that a command can refuse to overwrite its inputs.
FILES_READ: set[Path] = set()
_ONLY_FOLDER: ContextVar[Path | None] = ContextVar("only_folder", default=None)


@contextmanager
def confined_to(folder: Path) -> Iterator[None]:
    """Refuse meanwhile to read any file outside a folder, as a lesson must."""
    token = _ONLY_FOLDER.set(folder)
    try:
        yield
    finally:
        _ONLY_FOLDER.reset(token)


def check_inside(path: Path, folder: Path | None = None) -> None:
    """Raise `InputError` unless a path lies in a folder, by default that of `confined_to`."""
    folder = folder or _ONLY_FOLDER.get()
    # Links are followed only afterwards, since even that would open a share on the network.
    for resolve in os.path.abspath, os.path.realpath:
        if folder and not Path(resolve(path)).is_relative_to(resolve(folder)):
            raise InputError(f"{path} lies outside the lesson's folder. Copy it into {folder}.")


def read_text(path: Path) -> str:
    """Return the text of a file in UTF-8, UTF-16 or Windows-1252."""
    return decoded(read_bytes(path), path)


def read_bytes(path: Path, limit: int = 0) -> bytes:
    """Return a file's content, unless it exceeds `limit` bytes (by default, `LARGEST_FILE`)."""
    limit = limit or LARGEST_FILE
    check_inside(path)
    FILES_READ.add(path)
    try:
        with path.open("rb") as file:
            # read() allocates all that it is asked for. A pipe or device does not know its size.
            size = min(limit, path.stat().st_size) if path.is_file() else limit
            content = file.read(size + 1)  # the extra byte shows whether the limit is exceeded
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 2**20:,} MB.")
    return content


def decoded(content: bytes, path: Path) -> str:
    """Return a file's text, with each accented letter in its composed Unicode form (NFC)."""
    return unicodedata.normalize("NFC", decoded_as_written(content, path))


def decoded_as_written(content: bytes, path: Path) -> str:
    """Return a file's text. UTF-16 is known by its byte-order mark. `path` is for messages."""
    if content in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE):
        return ""  # The library takes an empty file for one that it cannot decode.
    from bs4 import UnicodeDammit  # it takes a while to import

    view: Any = memoryview(content)  # so that cutting off a byte-order mark copies nothing
    text = UnicodeDammit(view, user_encodings=ENCODINGS).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as CSV or plain text, in UTF-8.")
    return text


def head_of(content: bytes, path: Path) -> str:
    """Return the first lines of a file's text, at a cost that does not grow with its size."""
    if len(content) <= HEAD_BYTES:
        return decoded(content, path)
    end = content.rfind(b"\n", HEAD_BYTES // 2, HEAD_BYTES)
    end = HEAD_BYTES if end < 0 else end + end % 2  # a character of UTF-16 has two bytes
    return decoded(content[:end], path)


def up_to_huge_line(content: bytes) -> bytes:
    """Return the content up to some megabytes into its first huge line, or nothing without one."""
    start = 0
    while (end := start + HUGE_LINE_BYTES) < len(content):
        line_break = max(content.rfind(b"\n", start, end), content.rfind(b"\r", start, end))
        if line_break < 0:
            return content[: end + end % 2]  # a character of UTF-16 has two bytes
        start = line_break + 1
    return b""


def check_target(path: Path, suffixes: Sequence[str], option: str = "--out") -> None:
    """Check the path of an output file before a long computation, whose result would be lost."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{option} takes a {' or '.join(suffixes)} file, not {path}.")
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Write a CSV file with a byte-order mark, without which spreadsheets garble Greek letters."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(as_text, row) for row in rows)
    write_bytes(path, buffer.getvalue().encode("utf-8-sig"))


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    if isinstance(cell, str) and cell.startswith(FORMULA_PREFIXES):
        return f"'{cell}"
    return cell


def write_text(path: Path, text: str) -> None:
    """Write a UTF-8 file atomically."""
    write_bytes(path, text.encode())


def write_bytes(path: Path, content: bytes) -> None:
    """Write a file atomically: after any failure, the old file is still there, unchanged."""
    target = path.resolve()  # so that a symbolic link is followed, not replaced
    draft = target.parent / f".tdlab-{uuid.uuid4().hex}.tmp"
    try:
        # Renaming over a read-only file would fail on Windows, and ignore the protection elsewhere.
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path}: the file is read-only.")
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            _replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _replace(draft: Path, target: Path) -> None:
    """Rename the draft over the target.

    Windows refuses while any program has either file open. Virus scanners and sync clients open
    each new file for a moment, so a refusal is final only if it lasts.
    """
    for delay in RETRY_DELAYS:
        try:
            draft.replace(target)
            return
        except PermissionError:
            time.sleep(delay)
    try:
        draft.replace(target)
    except PermissionError as error:
        cause = f"{error.strerror}. If another program has the file open, close it there"
        raise PermissionError(error.errno, cause) from None


def for_a_notebook(draw: Callable[[Path], object], width: int) -> tuple[bytes, dict]:
    """Have `draw` save a PNG file, and return it as IPython's `_repr_png_` expects."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "picture.png"
        draw(path)
        return path.read_bytes(), {"width": width}
