"""Reads and writes the `name: value` fields of studies, lessons and saved runs.

A field's value continues on the lines below it that are indented further. Those lines may be
prose, a block of text, or nested fields.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from textwrap import dedent, indent
from typing import NamedTuple

from tdlab.core.errors import InputError, quoted
from tdlab.core.notices import report_skipped
from tdlab.io.text.lines import PADDING, has_more_lines_than
from tdlab.io.text.table import report_lines

VERSION = 1
MAX_LINES = 2_000_000
MAX_EXAMINED = 1000  # lines above the heading, or of one value, that are searched for stray fields
COMMENT_PREFIXES = ("//", "#", "```")
FIELD = re.compile(r"\s*([^\W\d][\w -]{0,40}?)\s*[:=\t]\s*(.*)")
# Group 1 is text in quotes. Group 2 is a cell or point, a word in brackets, or a bare word.
WORD = re.compile(r'["“]([^"”]*)["”]|(\([-−\d.\s]+[,;][^()]*\)|\([^()]*\)(?!\S)|\S+)')
# Matches key=value. The groups are the key, a quoted value and a bare value.
PAIR = re.compile(r'[\s,;]*([^\W\d][\w-]*)\s*=\s*(?:["“]([^"”]*)["”]|(\S+))')


class TextField(NamedTuple):
    """One `name: value` line, with the indented lines that continue it."""

    name: str  # in lower case, with single spaces
    value: str  # the rest of the first line
    more: list[str]  # the continuation lines
    line: int  # the number of the first line, from 1
    source: str  # the file's name, for messages

    @property
    def block(self) -> str:
        """The whole value, with its line breaks and without the common indentation."""
        continuation_text = dedent("\n".join(self.more))
        return f"{self.value}\n{continuation_text}".strip("\n")

    @property
    def prose(self) -> str:
        """The whole value, with each paragraph on one line. Empty lines separate paragraphs."""
        paragraphs = re.split(r"\n\s*\n", self.block)
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)

    @property
    def inner(self) -> list["TextField"]:
        """The continuation lines, parsed as nested fields."""
        return fields_of(self.more, self.source, self.line + 1)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Prefix an `InputError` with this field's file and line, unless a nested field has."""
        try:
            yield
        except InputError as error:
            if str(error).startswith(f"{self.source}, line "):
                raise
            raise error.about(f"{self.source}, line {self.line}") from None


def heading(kind: str, version: int = VERSION) -> str:
    """Return the line that begins a file of this kind, such as "tdlab study 1"."""
    return f"tdlab {kind} {version}"


def kind_of(text: str) -> str:
    """Return the kind of file that the first heading declares, such as "lesson", or ""."""
    match = re.search(r"^\W*tdlab\s+([a-z]+)\s+\d", text[:10_000], re.I | re.M)
    return match[1].lower() if match else ""


def check_field_count(text: str, source: str, name: str, limit: int) -> None:
    """Refuse a text that plainly has too many fields of one name, before it is parsed."""
    if text.count(f"\n{name}:") > limit:
        raise InputError(f"{source} has more than the limit of {limit:,} {name}s.")


def _version_in(line: str, kind: str) -> int | None:
    match = re.fullmatch(rf"tdlab\s+{kind}\s+(\d{{1,9}})", line.strip(PADDING), re.I)
    return int(match[1]) if match else None


def version_of(text: str, kind: str) -> int | None:
    """Return the version that a file's heading declares, if it has a heading of this kind."""
    versions = (_version_in(line, kind) for line in text.splitlines())
    return next((version for version in versions if version is not None), None)


def read_fields(
    text: str, source: str, kind: str, names: Collection[str], newest: int = VERSION
) -> list[TextField]:
    """Return the fields below a file's heading. `names` are those that this kind of file has."""
    if has_more_lines_than(text, MAX_LINES):
        raise InputError(f"{source} has more than the limit of {MAX_LINES:,} lines.")
    lines = text.splitlines()
    for number, line in enumerate(lines, 1):
        if (version := _version_in(line, kind)) is not None:
            if not 1 <= version <= newest:
                raise InputError(f"{source} is in version {version}, which needs a newer tdlab.")
            _check_caption(lines[: number - 1], source, kind, names)
            return fields_of(lines[number:], source, number + 1)
    raise InputError(f"{source} is not a {kind}: it lacks the line “{heading(kind, newest)}”.")


def _check_caption(lines: list[str], source: str, kind: str, names: Collection[str]) -> None:
    """Report the lines above a file's heading. A field among them is an error."""
    if len(lines) > MAX_EXAMINED:
        raise InputError(f"{source} must begin with the line “{heading(kind)}”.")
    captions = []
    for number, line in enumerate(lines, 1):
        if _begins_field(line, names):
            raise InputError(
                f"{source}, line {number}: {quoted(line.strip())} stands above the line "
                f"“{heading(kind)}”. Move it below that line, or delete it."
            )
        if line.strip(PADDING) and not line.lstrip().startswith(COMMENT_PREFIXES):
            captions.append(number)
    report_lines(source, captions, f"a caption above '{heading(kind)}'")


def _name_of(match: re.Match[str]) -> str:
    return re.sub(r"[\s_]+", " ", match[1].lower())


def _begins_field(line: str, names: Collection[str]) -> bool:
    """Return whether a line is a field with one of these names, or nearly so."""
    match = FIELD.fullmatch(line)
    if match is None:
        return False
    name = re.sub(r"^sweep .*", "sweep", _name_of(match))
    return bool(get_close_matches(name, names, n=1, cutoff=0.85))


def report_indented_fields(fields: Sequence[TextField], names: Collection[str]) -> None:
    """Report each line that looks like a field, but is indented and so continues a value."""
    for field in fields:
        if field.value and field.name != "world":  # A world's own lines may have any name.
            for number, line in enumerate(field.more[:MAX_EXAMINED], field.line + 1):
                if _begins_field(line, names):
                    reason = f"it is indented, and was read as part of the {field.name} above"
                    report_skipped(field.source, f"line {number} as a field of its own", reason)


def fields_of(lines: list[str], source: str, first_number: int) -> list[TextField]:
    """Group lines into fields. `first_number` is the number of the first line in its file."""
    fields: list[TextField] = []
    field_indent = 0
    for number, line in enumerate(lines, first_number):
        line = line.rstrip() if line.strip(PADDING) else ""
        content = line.lstrip()
        line_indent = len(line.removesuffix(content).expandtabs(4))
        # One extra space is taken for a slip, so a continuation needs at least two.
        if fields and line_indent > field_indent + 1:
            fields[-1].more.append(" " * line_indent + content)
        elif not line or content.startswith(COMMENT_PREFIXES):
            if fields:
                fields[-1].more.append("")  # so that nested fields keep their line numbers
        elif match := FIELD.fullmatch(line):
            fields.append(TextField(_name_of(match), match[2], [], number, source))
            field_indent = line_indent
        else:
            raise InputError(
                f"{source}, line {number}: Expected name: value, not {quoted(content)}."
            )
    return fields


def once_each(fields: list[TextField], repeatable: tuple[str, ...] = ()) -> None:
    """Raise `InputError` if two fields have the same name, unless it is `repeatable`."""
    seen: set[str] = set()
    for field in fields:
        with field.blamed():
            if field.name in seen and field.name not in repeatable:
                raise InputError(f"{field.name} is given twice.")
        seen.add(field.name)


def field_text(name: str, value: object) -> str:
    """Write a field, indenting every line of its value but the first."""
    first, *rest = str(value).splitlines() or [""]
    return "\n".join([f"{name}: {first}".rstrip(), *(indent(line, "    ") for line in rest)])


def words_of(text: str) -> list[str]:
    """Split text at spaces, except within quotes or brackets. The quotes are removed."""
    return [in_quotes or bare for in_quotes, bare in WORD.findall(text)]


def word_text(word: object) -> str:
    """Write a word, in quotes if it could otherwise be split or joined to its neighbour."""
    is_plain = re.fullmatch(r"[^\s(]\S*|\([^()]*\)", str(word))
    return str(word) if is_plain else f'"{word}"'


def name_and_pairs(text: str) -> tuple[str, dict[str, str]]:
    """Split text such as `sarsa alpha=0.5 n=4` into its first word and its key=value pairs."""
    name, rest = [*text.split(None, 1), "", ""][:2]
    pairs: dict[str, str] = {}
    position = 0
    while match := PAIR.match(rest, position):
        key, in_quotes, bare = match.groups("")
        if key.lower() in pairs:
            raise InputError(f"{key} is given twice.")
        pairs[key.lower()] = in_quotes or bare.rstrip(",;")
        position = match.end()
    unread = rest[position:]
    if unread.strip(PADDING):
        raise InputError(f"Expected name=value after {name}, not {quoted(unread.strip())}.")
    return name.rstrip(",;"), pairs


def pairs_text(name: str, pairs: Mapping[str, object]) -> str:
    """Write a name followed by key=value pairs, such as `sarsa alpha=0.5 n=4`."""
    return " ".join([name, *(f"{key}={word_text(value)}" for key, value in pairs.items())])
