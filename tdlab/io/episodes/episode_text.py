"""Reads written-out episodes, such as `s a2 0.2 s' a4 0.5`, or without actions `A 0 B 1`.

The text need not say how its steps are spelled. Every syntax is tried on the whole text, and text
that reads in two ways is refused, unless docs/data.md says which of them it means.
"""

import math
import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from tdlab.core.errors import InputError, quoted
from tdlab.io.episodes.passages import SAMPLE_LENGTH, SAMPLE_LINES, Layout, has_headings, layout_of
from tdlab.io.episodes.paths import PathWorld
from tdlab.io.episodes.preferences import (
    check_unambiguous,
    chosen_reading,
    note_single_steps,
    note_unfinished_paths,
)
from tdlab.io.episodes.splitting import split_fields
from tdlab.io.episodes.syntax import (
    FLAGGED_ORDERS,
    FLAGS,
    ORDERS,
    PATH_ORDERS,
    EpisodeReading,
    Syntax,
    SyntaxParser,
)
from tdlab.io.text import table, tokens
from tdlab.io.text.lines import Cursor, numbered
from tdlab.worlds.finite.recorded_episodes import NO_CHOICE, nonterminal_states
from tdlab.worlds.finite.scripted_env import RecordedEpisode

MAX_STEPS = 2_000_000
OPENING_LENGTH = 1_500_000  # characters
MARKED_FIRST_REWARD = re.compile(r"^\S+(\s+\S+)?[\s,]+r\s*=\s*[-−+]?\d", re.IGNORECASE)
JOINED_REWARD = re.compile(r"[^\W\d][-−+]\d")  # as in A+3
MARKED_ACTION = re.compile(r"\baction ?[=:]", re.IGNORECASE)
SPACE_IN_FIELD = re.compile(r"[^\s,;][^\S\t]+[^\s,;]")


class Known(NamedTuple):
    """What the user has said about the episodes, apart from their text."""

    has_actions: bool | None = None
    action_names: Sequence[str] = ()  # those that every state offers
    path_world: PathWorld | None = None

    def action_named(self, word: str) -> str:
        """Return the action that a word stands for, or raise `InputError` if it is not listed."""
        if not self.action_names or word in self.action_names:
            return word
        action = self.path_world.names.action(word) if self.path_world else None
        if action is None:
            raise InputError(
                f"{quoted(word)} is not one of the actions: {', '.join(self.action_names)}."
            )
        return action

    def is_state(self, word: str) -> bool:
        return self.path_world is not None and self.path_world.names.state(word) is not None


class _Failure(NamedTuple):
    """The error that one syntax ran into."""

    fit: float  # how well the syntax suits the first lines
    progress: float  # the line that it reached, or infinity if it parsed them all
    line: int
    message: str


def read_text_episodes(text: str, cursor: Cursor, known: Known) -> list[RecordedEpisode]:
    """Return the episodes of a text. Terminal states that it does not name are left unnamed."""
    check_estimated_steps(text, cursor, known)
    if len(text) > 3 * OPENING_LENGTH:
        _check_opening(text, cursor, known)
    layout = layout_of(numbered(text), cursor, known.is_state)
    if not layout.passages:
        raise InputError("There are no episodes. Write one a line, such as: A 0 B 1")
    readings, failures = _try_each_syntax(layout, cursor, known)
    if not readings:
        raise _likeliest_error(failures, layout, cursor, known)
    reading = chosen_reading(readings, layout, cursor.source)
    if sum(len(episode.steps) for episode in reading.episodes) > MAX_STEPS:
        raise InputError(f"There are more than the limit of {MAX_STEPS:,} steps.")
    check_unambiguous(reading, layout, cursor, bool(known.has_actions))
    layout.report_skipped(cursor.source)
    note_single_steps(reading, layout, cursor.source)
    if reading.syntax.order in PATH_ORDERS or reading.syntax.order in FLAGGED_ORDERS:
        note_unfinished_paths(reading, layout, cursor.source)
    return reading.episodes


def _try_each_syntax(
    layout: Layout, cursor: Cursor, known: Known
) -> tuple[list[EpisodeReading], list[_Failure]]:
    readings = []
    failures = []
    for syntax in _syntaxes(layout, known):
        is_parsed = False
        try:
            parser = SyntaxParser(syntax, known.action_named, known.path_world)
            reading = parser.read(layout, cursor)
            if syntax.order == "snr" and not (
                reading.links or layout.order or known.has_actions is False
            ):
                continue  # Unless its lines join up, `A left 1` has an action, and no next state.
            is_parsed = True
            _validate(reading, cursor, known)
        except InputError as error:
            progress = math.inf if is_parsed else cursor.line
            # Whatever fits "snr" fits "sar" as well, which is far more usual.
            fit = _fit_of(layout, syntax, known) - (0.01 if syntax.order == "snr" else 0)
            failures.append(_Failure(fit, progress, cursor.line, str(error)))
        else:
            readings.append(reading)
    split_fields.cache_clear()
    cursor.line = 0
    return readings, failures


def _syntaxes(layout: Layout, known: Known) -> list[Syntax]:
    """Return the syntaxes that the text could be in."""
    texts = [passage.text for passage in layout.passages]
    has_actions = known.has_actions
    if NO_CHOICE in known.action_names and all(
        MARKED_FIRST_REWARD.search(tokens.masked(text)) for text in texts
    ):
        # The writer omits this action if no other is taken. The r= marks show whether it did.
        has_actions = None
    if (
        has_actions is None
        and texts
        and MARKED_ACTION.search(tokens.masked(texts[0][:SAMPLE_LENGTH]))
    ):
        has_actions = True
    orders = [order for order in ORDERS if has_actions in (None, "a" in order)]
    if known.path_world:
        orders += PATH_ORDERS
    if texts and has_actions is not False and _has_flags(texts[0]):
        orders = list(FLAGGED_ORDERS)
    if layout.order:
        if layout.order not in ORDERS:
            raise InputError("A step gives its state first, and then its action if it has one.")
        orders = [layout.order]
    may_have_decimal_commas = any(re.search(r"\d,\d", text) for text in texts)
    may_have_spaced_names = any(map(SPACE_IN_FIELD.search, texts))
    options = product({False, may_have_spaced_names}, {False, may_have_decimal_commas}, orders)
    return [Syntax(order, decimal_commas, spaced) for spaced, decimal_commas, order in options]


def _has_flags(text: str) -> bool:
    """Return whether every fifth field is True or False, as in (s, a, r, s', done)."""
    if not re.search("true|false", text[:SAMPLE_LENGTH], re.IGNORECASE):
        return False
    for spaced_names in False, True:
        fields = split_fields(text, False, spaced_names)
        if len(fields) % 5 == 0 and all(field.lower() in FLAGS for field in fields[4::5]):
            return True
    return False


def _fit_of(layout: Layout, syntax: Syntax, known: Known) -> float:
    """Return from −1 to 1 how often the first lines have a number where a reward should be."""
    scores = []
    for passage in layout.passages[:SAMPLE_LINES]:
        order, decimal_commas, spaced_names = syntax
        fields = split_fields(passage.text[:SAMPLE_LENGTH], decimal_commas, spaced_names)
        if "r" in order:
            rewards = fields[order.index("r") :: len(order)][:3]
            hits = sum(tokens.is_number(reward.removeprefix("=")) for reward in rewards)
            scores.append(2 * hits / len(rewards) - 1 if rewards else -1)
        else:
            # A path has no rewards, but its second field shows whether it has actions.
            has_action = (
                known.path_world and len(fields) > 1 and known.path_world.names.action(fields[1])
            )
            scores.append(0.5 if bool(has_action) == syntax.has_actions else 0)
    return sum(scores) / max(len(scores), 1)


def check_estimated_steps(text: str, cursor: Cursor, known: Known) -> None:
    """Refuse a text with too many steps, judging by its first lines and its count of words."""
    if len(text) < 2 * MAX_STEPS:
        return
    sample = table.opening_lines(text, 10 * SAMPLE_LINES)
    if has_headings(sample[-1:]):
        sample.pop()
    layout = layout_of(sample, cursor, known.is_state)
    syntax = max(_syntaxes(layout, known), key=lambda each: _fit_of(layout, each, known))
    steps = sum(
        len(split_fields(passage.text, *syntax[1:])) // len(syntax.order)
        for passage in layout.passages
    )
    sample_words = sum(_count_words(line) for _, line in sample)
    words = 0
    for chunk in table.chunks_of(text):
        count = _count_words(chunk)
        if count == 1 and len(chunk.strip()) > table.MAX_LINE_LENGTH:
            tokens.checked_name(chunk)  # which refuses so long a name
        words += count
        if words * steps > MAX_STEPS * sample_words * 1.001:
            raise InputError(f"There are more than the limit of {MAX_STEPS:,} steps.")


def _count_words(text: str) -> int:
    for separator in ",;>→":
        text = text.replace(separator, " ")
    return len(text.split())


def _check_opening(text: str, cursor: Cursor, known: Known) -> None:
    """Find an error near the top of a long text, such as too many states, before reading it all."""
    lines = numbered(text[:OPENING_LENGTH])[:-1]  # The last line may be incomplete.
    if has_headings(lines[-1:]):
        lines.pop()
    layout = layout_of(lines, cursor, known.is_state)
    if layout.passages:
        readings, failures = _try_each_syntax(layout, cursor, known)
        if not readings and max(each.progress for each in failures) < layout.passages[-1].line:
            raise _likeliest_error(failures, layout, cursor, known)


def _validate(reading: EpisodeReading, cursor: Cursor, known: Known) -> None:
    """Raise `InputError` if an episode ends in a nonterminal state, or with an unknown action."""
    if "n" in reading.syntax.order and known.has_actions is None:
        _check_actions_are_alike(reading, cursor)
    nonterminals = nonterminal_states(reading.episodes)
    pairs_seen = set()
    if not known.action_names and any(episode.next_action for episode in reading.episodes):
        pairs_seen = {step[:2] for episode in reading.episodes for step in episode.steps}
    for line, episode in zip(reading.last_lines, reading.episodes, strict=True):
        cursor.line = line
        if not episode.cut_off and episode.end in nonterminals:
            raise InputError(
                f"{quoted(episode.end)} is not terminal. Add its reward, or ... if it was cut off."
            )
        if (
            pairs_seen
            and episode.next_action
            and (episode.end, episode.next_action) not in pairs_seen
        ):
            raise InputError(
                f"{quoted(episode.next_action)} is never taken in {episode.end}; "
                "list it in actions=."
            )


def _check_actions_are_alike(reading: EpisodeReading, cursor: Cursor) -> None:
    """Refuse actions that are partly numbers: `A 0 B 1` above `A x B 1` has a mistyped reward."""
    lines: dict[str, int] = {}  # on which each action first appears
    for line, episode in zip(reading.last_lines, reading.episodes, strict=True):
        for _, action, _ in episode.steps:
            lines.setdefault(action, line)
    words = [action for action in lines if not tokens.is_number(action)]
    if 0 < len(words) < len(lines):
        cursor.line = lines[words[0]]
        raise InputError(f"Expected a number, as on other lines, not {quoted(words[0])}.")


def _likeliest_error(
    failures: list[_Failure], layout: Layout, cursor: Cursor, known: Known
) -> InputError:
    """Return the error of the syntax that the text is closest to, and point at its line."""
    failure = max(failures, key=lambda failure: (failure.fit, failure.progress))
    cursor.line = failure.line
    first, *others = layout.passages[:SAMPLE_LINES]
    if re.match(r"""\s*\[?\s*\{\s*["']\w+["']\s*:""", first.text):
        return InputError("Steps in dictionaries or JSON are not read. Save them as CSV.")
    hint = ""
    if JOINED_REWARD.search(first.text[:SAMPLE_LENGTH]) and failure.fit <= -1:
        hint = " Put a space before each reward, or for paths without rewards give world=."
    elif failure.fit <= -1 and known.path_world is None:
        hint = " If these are paths without rewards, name their world with world=."
    elif others and failure.line == first.line and not first.begins_episode:
        hint = " If this line is a title, begin it with #."
    return InputError(failure.message + hint)
