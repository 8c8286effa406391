"""Finds and moves the pages in a lesson's text. This works even while the text has errors."""

from typing import NamedTuple

from tdlab.io.text.fields import COMMENT_PREFIXES, FIELD


class PageSpan(NamedTuple):
    """The lines of one page, counted from 0, with the comments just above it."""

    title: str
    start: int
    end: int  # the line after its last


def page_spans(text: str) -> list[PageSpan]:
    """Return the pages of a lesson's text, in order."""
    lines = text.split("\n")
    starts, titles = [], []
    field_indent = None
    for number, line in enumerate(lines):
        content = line.lstrip()
        indent = len(line.removesuffix(content).expandtabs(4))
        continues_a_field = field_indent is not None and indent > field_indent + 1
        match = None if continues_a_field else FIELD.fullmatch(line)
        if match:
            field_indent = indent
            if match[1].lower() == "page":
                while number and lines[number - 1].startswith(COMMENT_PREFIXES):
                    number -= 1
                starts.append(number)
                titles.append(match[2].strip())
    return list(map(PageSpan, titles, starts, [*starts[1:], len(lines)]))


def page_at(text: str, line: int) -> int:
    """Return the index of the page that has a line. The lines above all pages count as page 0."""
    return max(0, sum(span.start <= line for span in page_spans(text)) - 1)


def with_page_moved(text: str, index: int, new_index: int) -> str:
    """Return the text with one page at another place."""
    header, pages = _split(text)
    pages.insert(new_index, pages.pop(index))
    return _joined(header, pages)


def with_page_added(text: str, index: int, page: str) -> str:
    """Return the text with one more page, which gets this index."""
    header, pages = _split(text)
    pages.insert(index, page)
    return _joined(header, pages)


def without_page(text: str, index: int) -> str:
    header, pages = _split(text)
    del pages[index]
    return _joined(header, pages)


def _split(text: str) -> tuple[str, list[str]]:
    """Return the text above the first page, and that of each page."""
    lines = text.split("\n")
    spans = page_spans(text)
    header = lines[: spans[0].start] if spans else lines
    return "\n".join(header), ["\n".join(lines[span.start : span.end]) for span in spans]


def _joined(header: str, pages: list[str]) -> str:
    return "\n\n".join(part.rstrip() for part in (header, *pages)) + "\n"
