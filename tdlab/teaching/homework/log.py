"""Reads the CSV log of a student's program, which has a row for each step."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tdlab.core.errors import InputError
from tdlab.io.disk import read_text
from tdlab.io.episodes.log_columns import ROLES, Assignments
from tdlab.io.episodes.log_table import LogColumns, episode_numbers, read_columns
from tdlab.io.text.lines import Cursor

# A log needs one column of each group.
REQUIRED = (
    ("state",),
    ("action",),
    ("reward",),
    ("next_state",),
    ("terminated", "done"),
    ("value",),
)
MAX_ROWS = 1_000_000
MAX_EXPONENT = 300  # beyond it, a value is taken as the float that it overflows or underflows to
DIGIT_BATCH = 50_000  # how many values have their digits counted at once, which bounds the memory


class LogRow(NamedTuple):
    """One step of a log. States and actions are the student's own labels."""

    line: int
    episode: str
    state: str
    action: str
    reward: float
    next_state: str
    terminated: bool
    truncated: bool
    next_action: str  # "" if it is not logged
    value: Decimal  # just after the update, with the digits that were written


class HomeworkLog(Sequence[LogRow]):
    """A log as columns, each with an entry for every row. A `LogRow` is made on demand."""

    def __init__(self, columns: LogColumns) -> None:
        labels = columns.labels
        self.lines = columns.lines
        self.episodes = episode_numbers(columns)  # counted from 0
        self.states = labels["state"]
        self.actions = labels["action"]
        self.rewards = columns.rewards
        # A row that ends its episode need not name a next state. Its own state then stands in.
        pairs = zip(labels["next_state"], self.states, strict=True)
        self.next_states = [next_state or state for next_state, state in pairs]
        self.next_actions = labels.get("next_action") or [""] * len(self.states)
        self.terminated = columns.terminated
        self.truncated = columns.truncated
        self._episode_labels = labels.get("episode")
        self._value_texts = columns.value_texts

    @cached_property
    def values(self) -> np.ndarray:
        """The logged values, as floats."""
        return np.fromiter(map(float, self._value_texts), float, len(self))

    @property
    def decimals(self) -> np.ndarray:
        """How many decimal places each value is written to: 2 for 0.50, and 4 for 1.5e-3."""
        return self._precision[0]

    @property
    def digits(self) -> np.ndarray:
        """How many significant digits each value is written with: 2 for 0.50, and for 1.5e-3."""
        return self._precision[1]

    @cached_property
    def _precision(self) -> np.ndarray:
        starts = range(0, len(self), DIGIT_BATCH)
        batches = (self._value_texts[start : start + DIGIT_BATCH] for start in starts)
        return np.hstack(list(map(_decimals_and_digits, batches)))

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(*index.indices(len(self)))]
        labels = self._episode_labels
        return LogRow(
            line=int(self.lines[index]),
            episode=labels[index] if labels else str(self.episodes[index]),
            state=self.states[index],
            action=self.actions[index],
            reward=float(self.rewards[index]),
            next_state=self.next_states[index],
            terminated=bool(self.terminated[index]),
            truncated=bool(self.truncated[index]),
            next_action=self.next_actions[index],
            value=_decimal_of(self._value_texts[index].decode()),
        )


def read_rows(path: Path, columns: Assignments = None) -> HomeworkLog:
    """Read a log. `columns` says what the columns hold, where their headings do not."""
    text = read_text(path)
    cursor = Cursor(str(path))
    with cursor.naming_the_line():
        log = read_columns(text, cursor, tuple(ROLES), REQUIRED, columns, MAX_ROWS)
        del text  # it is larger than all the columns
        lacks_next_state = ~np.fromiter(map(bool, log.labels["next_state"]), bool) & ~log.terminated
        if lacks_next_state.any():
            cursor.line = int(log.lines[lacks_next_state.argmax()])
            raise InputError("A move that does not end its episode needs a next_state.")
    return HomeworkLog(log)


def _decimal_of(text: str) -> Decimal:
    is_ordinary = 10.0**-MAX_EXPONENT < abs(float(text)) < 10.0**MAX_EXPONENT
    is_plain_zero = not text.strip("+-0.")
    return Decimal(text) if is_ordinary or is_plain_zero else Decimal(float(text))


def _decimals_and_digits(texts: np.ndarray) -> np.ndarray:
    """Return [2, value]: the decimal places and the significant digits of numbers as bytes."""
    mantissas, _, exponents = np.char.partition(np.char.lower(texts), b"e").T
    point = np.char.find(mantissas, b".")
    places = np.where(point < 0, 0, np.char.str_len(mantissas) - point - 1)
    powers = np.zeros(len(texts))
    has_exponent = exponents != b""
    powers[has_exponent] = exponents[has_exponent].astype(float)
    significant = np.char.lstrip(mantissas, b"+-0.")
    digits = np.char.str_len(significant) - np.char.count(significant, b".")
    return np.array([np.clip(places - powers, -MAX_EXPONENT, MAX_EXPONENT), digits], np.int16)
