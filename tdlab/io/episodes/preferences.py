"""Chooses among the readings of written-out episodes, and points out where it could be wrong."""

import re
from collections.abc import Callable
from itertools import islice

from tdlab.core.errors import InputError, quoted
from tdlab.core.notices import report_note
from tdlab.io.episodes.passages import SAMPLE_LENGTH, SAMPLE_LINES, Layout
from tdlab.io.episodes.splitting import REWARD_MARK, split_fields
from tdlab.io.episodes.syntax import FLAGGED_ORDERS, EpisodeReading, Syntax
from tdlab.io.text import table, tokens
from tdlab.io.text.lines import Cursor
from tdlab.worlds.finite.recorded_episodes import nonterminal_states
from tdlab.worlds.finite.scripted_env import RecordedEpisode

NO_ACTIONS = "none"  # as the value of actions=, says that the episodes have none
SEEN_ACTIONS = "seen"  # as the value of actions=, gives each state the actions taken in it
ARROW = re.compile(r"rightarrow|[-=]>|[→⟶⇒➔]")
PART_NAMES = {"s": "state", "a": "action", "r": "reward", "n": "next state", "d": "done"}
REPEAT_COUNT = re.compile(r"\(?(?:[x×] ?\d+|\d+ ?(?:[x×]|times))\)?", re.IGNORECASE)


def chosen_reading(readings: list[EpisodeReading], layout: Layout, source: str) -> EpisodeReading:
    """Return the reading that the text means, or raise `InputError` if it could mean two."""
    has_arrows = any(ARROW.search(passage.text) for passage in layout.passages[:SAMPLE_LINES])
    most_links = max(reading.links for reading in readings)
    preferences: list[Callable[[EpisodeReading], bool]] = [
        lambda reading: layout.has_headings and reading.links > 0,
        lambda reading: reading.syntax.order in FLAGGED_ORDERS and reading.links == most_links,
        lambda reading: not any(map(_ends_like_a_reward, reading.episodes)),
        lambda reading: "n" not in reading.syntax.order or _shows_next_states(reading, layout),
        # What stands between two commas is one name. Arrows often follow a state and its action.
        lambda reading: reading.syntax.spaced_names != has_arrows,
    ]
    preferred = readings
    for is_preferred in preferences:
        preferred = list(filter(is_preferred, preferred)) or preferred
    reading = preferred[0]
    for other in preferred[1:]:
        if other.episodes != reading.episodes:
            raise _ambiguity_error(reading.syntax, other.syntax)
    spaced_names = reading.syntax.spaced_names
    for other in readings:
        is_rival = other.links or reading.links or other.syntax.spaced_names != spaced_names
        if is_rival and other.syntax.has_actions != reading.syntax.has_actions:
            option = SEEN_ACTIONS if other.syntax.has_actions else NO_ACTIONS
            first_state = quoted(reading.episodes[0].steps[0][0])
            report_note(
                f"{source}: each step is read as {_parts_of(reading.syntax)}, and the first state "
                f"is {first_state}. For {_parts_of(other.syntax)}, say actions={option}."
            )
            break
    return reading


def _ends_like_a_reward(episode: RecordedEpisode) -> bool:
    """Return whether the last state is a number of a kind that the first state is not."""
    is_like_first = episode.end.isdigit() and episode.steps[0][0].isdigit()
    return tokens.is_number(episode.end) and not is_like_first


def _shows_next_states(reading: EpisodeReading, layout: Layout) -> bool:
    """Return whether a reading with next states stands up to one without, such as `A 0 B 1`."""
    state, action, _ = reading.episodes[0].steps[0]
    if tokens.is_number(state):
        return reading.links > 0 or layout.has_headings
    return reading.links > 0 and not tokens.is_number(action)


def _parts_of(syntax: Syntax) -> str:
    return f"“{', '.join(PART_NAMES[letter] for letter in syntax.order)}”"


def _ambiguity_error(first: Syntax, second: Syntax) -> InputError:
    options = f"actions={SEEN_ACTIONS} or actions={NO_ACTIONS}"
    if first.decimal_commas != second.decimal_commas:
        return InputError(
            "These episodes read in more than one way. Write decimals with a point and r= "
            f"before each reward, or say {options}."
        )
    if first.has_actions != second.has_actions:
        return InputError(
            "These episodes read both with and without actions. "
            f"Say {options}, or write r= before each reward."
        )
    return InputError(
        f"Each step reads both as {_parts_of(first)} and as {_parts_of(second)}. "
        "Write r= before each reward, or name the parts in that way in a first line."
    )


def check_unambiguous(
    reading: EpisodeReading, layout: Layout, cursor: Cursor, knows_actions: bool
) -> None:
    """Refuse a line that reads as an episode, but may well mean something else.

    Marking the rewards with r=, as tdlab does when it saves episodes, says that it is one.
    """
    first, *others = reading.episodes
    order, decimal_commas, spaced_names = reading.syntax
    texts = {passage.line: passage.text for passage in layout.passages}

    def refuse(line: int, problem: str) -> None:
        if not REWARD_MARK.search(texts[line]):
            cursor.line = line
            raise InputError(f"{problem} Otherwise write r= before each reward in this line.")

    state, action, _ = first.steps[0]
    if others and len(first.steps) == 1 and not (first.end or layout.passages[0].begins_episode):
        longest = max(len(name) for name in nonterminal_states(others))
        if state.isalpha() and len(state) > max(longest, 2):  # as in "Homework 3"
            refuse(layout.passages[0].line, "If this line is a title, begin it with #.")
    for line, episode in zip(reading.last_lines, reading.episodes, strict=True):
        if REPEAT_COUNT.fullmatch(episode.end) and not REPEAT_COUNT.match(episode.steps[0][0]):
            refuse(
                line, f"If {quoted(episode.end)} counts repeats, write the episode out each time."
            )
    may_be_sign = action in ("+", "-", "–") and not knows_actions
    for line in islice(texts, SAMPLE_LINES):
        text = tokens.masked(texts[line][:SAMPLE_LENGTH])
        if may_be_sign and re.search(r"\s[-+] +\d", text.translate(tokens.PRIMES)):
            refuse(line, "If a + or - is the sign of a reward, remove the space after it.")
        parts = text.strip(" ;").split(";")
        lengths = (len(split_fields(part, decimal_commas, spaced_names)) for part in parts)
        if len(parts) > 1 and max(lengths) >= 2 * len(order):
            refuse(line, "If the semicolons divide episodes, give each a line of its own.")


def note_single_steps(reading: EpisodeReading, layout: Layout, source: str) -> None:
    """Point out lines that are each read as a whole episode, but may be the steps of one."""
    episodes = reading.episodes
    if any(len(each.steps) > 1 or each.end for each in episodes) or "d" in reading.syntax.order:
        return
    if len(nonterminal_states(episodes)) > 1 and not layout.passages[-1].begins_episode:
        report_note(
            f"{source}: each line is read as an episode of one step. If the lines are steps, "
            "put a heading such as “Episode 1” above each episode."
        )


def note_unfinished_paths(reading: EpisodeReading, layout: Layout, source: str) -> None:
    """Say which paths stop short of a terminal state, if their text does not say so itself."""
    has_dots = {each.line for each in layout.passages if re.search(r"\.\.\.|…", each.text)}
    pairs = zip(reading.last_lines, reading.episodes, strict=True)
    lines = [str(line) for line, episode in pairs if episode.cut_off and line not in has_dots]
    if lines:
        report_note(
            f"{source}: a path that does not reach a terminal state counts as cut off, "
            f"as on line {table.listed(lines)}."
        )
