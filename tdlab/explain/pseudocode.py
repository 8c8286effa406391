"""A method's box, with what each line did in one step."""

from dataclasses import dataclass

from tdlab.core import tape
from tdlab.core.recorder import StepRecord
from tdlab.engine.setup import Setup
from tdlab.explain.formula import value_symbol
from tdlab.explain.numerals import numeral

HOW_CHOSEN = {
    tape.GREEDY: "greedy",
    tape.TIED: "greedy, from a tie",
    tape.EXPLORED: "exploratory",
    tape.GREEDY_BY_CHANCE: "exploratory, yet greedy",
    tape.UNIFORM: "at random",
}
POLICIES = {"epsilon-greedy": "ε-greedy in Q", "softmax": "softmax of Q", "uniform": "uniformly"}


@dataclass(frozen=True)
class Line:
    text: str
    indent: int
    note: str = ""
    skipped: bool = False  # in this step
    current: bool = False


def pseudocode_of(setup: Setup, record: StepRecord | None = None) -> list[Line]:
    """Without a record, the box as it stands before the first step."""
    words, lines, indent = _words(setup), list[Line](), 0
    notes = _notes(setup, record) if record else {}
    for part, text in setup.method.pseudocode:
        current = part == "write" if record else not lines
        skipped = record is not None and _skipped(part, record)
        note = "" if skipped else notes.get(part, "")
        lines.append(Line(text.format(**words), indent, note, skipped, current))
        indent += part == "loop"
    return lines


def choice_words(setup: Setup, action: int, how: int) -> str:
    return f"{setup.world.action_names[action]} ({HOW_CHOSEN[how]})"


def _words(setup: Setup) -> dict[str, str]:
    value, settings, traced = value_symbol(setup), setup.settings, setup.method.traced
    if setup.tabular:
        visit = "e(S, A) ← 1" if settings.get("trace") == "replacing" else "e(S, A) += 1"
        write = "Q ← Q + α δ e, for all pairs" if traced else f"{value} ← {value} + α δ"
    else:
        visit = "e += φ(S, A)"
        write = "w ← w + α δ e" if traced else f"w ← w + α δ φ{value[1:]}"
    return {
        "value": value,
        "target": f"R + γ {setup.method.bootstrap}",
        "policy": POLICIES[settings["policy"]],
        "decay": "λ" if settings.get("decay") == "lambda" else "γλ",
        "visit": visit,
        "write": write,
    }


def _skipped(part: str, record: StepRecord) -> bool:
    if part == "choose":
        return not record.chosen_now
    if part == "choose next":
        return record.next_choice is None
    return part == "advance" and record.ending != tape.GOES_ON


def _notes(setup: Setup, record: StepRecord) -> dict[str, str]:
    notes = {
        "choose": choice_words(setup, record.action, record.how),
        "act": f"{numeral(record.reward)}, {setup.world.name_state(record.after)}",
    }
    if record.next_choice:
        notes["choose next"] = choice_words(setup, *record.next_choice)
    return notes
