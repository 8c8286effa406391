"""A CSV log with a row for each step: episode, state, action, reward."""

import csv
import re

from tdlab.core.errors import InputError, quoted
from tdlab.files import tokens
from tdlab.files.lines import Cursor, Lines
from tdlab.worlds.script import Trial
from tdlab.worlds.trials import NO_CHOICE

NEEDED = ("episode", "state", "reward")
YES = ("1", "true", "yes", "1.0")


def is_log(line: str) -> bool:
    words = set(re.findall(r"[a-z_]+", line.lower()))
    return len(words & {*NEEDED, "action"}) >= 3 and not re.search(r"\d", line)


def read_log(lines: Lines, cursor: Cursor) -> tuple[list[int], list[Trial]]:
    """The line on which each episode ends, and the episodes."""
    cursor.line, heading = lines[0]
    delimiter = max(",;\t| ", key=lambda mark: heading.count(mark) / (9 if mark == " " else 1))

    def cells(line: str) -> list[str]:
        if delimiter in ", " and '"' not in line:  # a cell such as (2, 3) that was not quoted
            line = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", r'"\g<0>"', line)
        try:
            return [
                c.strip()
                for c in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            ]
        except csv.Error as error:
            raise InputError(f"This is not a row of CSV: {error}.") from None

    columns = [re.sub(r"\W+", "_", name.lower()) for name in cells(heading)]
    for name in *NEEDED, "action":
        if columns.count(name) > 1 or (name in NEEDED and name not in columns):
            raise InputError(f"A log needs one column named {name}.")
    steps: dict[str, list[tuple[str, str, float]]] = {}
    last: dict[str, tuple[int, dict[str, str]]] = {}
    for line in cursor.each(lines[1:]):
        found = cells(line)
        if any(found[len(columns) :]) or len(found) <= max(map(columns.index, NEEDED)):
            raise InputError(f"This row has {len(found)} cells, and the heading {len(columns)}.")
        row = dict(zip(columns, found, strict=False))
        if found == cells(heading) if not row["episode"][:1].isdigit() else False:
            continue  # logs that were joined repeat their heading
        if not row["episode"] or not tokens.is_number(row["reward"].translate(tokens.PRIMES)):
            raise InputError(f"Expected an episode and a reward, not {quoted(line)}.")
        if row["episode"] in steps and row["episode"] != next(reversed(steps)):
            raise InputError(f"Episode {row['episode']} goes on here after another has begun.")
        names = (
            _name(row["state"]),
            _name(row.get("action", "")) if "action" in columns else NO_CHOICE,
        )
        steps.setdefault(row["episode"], []).append((*names, tokens.amount_of(row["reward"])))
        last[row["episode"]] = cursor.line, row

    trials = []
    for episode, (cursor.line, row) in last.items():
        flags = {
            name: row[name].lower() in YES for name in ("terminated", "truncated") if name in row
        }
        cut_off = not flags.get("terminated", not flags.get("truncated", False))
        if cut_off and not row.get("next_state"):
            raise InputError("An episode that was cut off needs a next_state to bootstrap from.")
        trials.append(
            Trial(tuple(steps[episode]), _name(row["next_state"]) if cut_off else "", cut_off)
        )
    return [number for number, _ in last.values()], trials


def _name(cell: str) -> str:
    return tokens.checked_name(tokens.name_of(cell))
