"""A method's box, with what each line did in one step."""

from dataclasses import dataclass

from tdlab.core import tape
from tdlab.core.record import StepRecord, Update
from tdlab.engine.setup import Setup
from tdlab.explain.numerals import numeral
from tdlab.explain.wording import words_for

HOW_CHOSEN = {
    tape.GREEDY: "greedy",
    tape.TIED: "greedy, tied",
    tape.EXPLORED: "exploratory",
    tape.GREEDY_BY_CHANCE: "explored; greedy",
    tape.UNIFORM: "at random",
    tape.BY_RULE: "by the policy",
    tape.AS_WRITTEN: "as written",
    tape.AS_A_START: "exploring start",
    tape.BY_HAND: "by you",
    tape.AS_LED: "as the leader did",
}
HEADINGS = ("loop", "when", "then")
OF_THE_UPDATE = ("target", "error", "trace", "write", "then", "sweep")


@dataclass(frozen=True)
class Line:
    part: str
    text: str
    indent: int
    note: str = ""
    skipped: bool = False  # in this step
    current: bool = False


def pseudocode_of(
    setup: Setup,
    record: StepRecord | None = None,
    update: Update | None = None,
    current: int = 0,
    reached: int | None = None,
) -> list[Line]:
    """Without a record, the box before the first step. Lines beyond `reached` have no notes yet."""
    words, lines, indent = words_for(setup, update), list[Line](), 0
    notes = _notes(setup, record) if record and record.state else {}
    for number, (part, text) in enumerate(setup.method.pseudocode):
        skipped = record is not None and is_skipped(part, record, update)
        note = "" if skipped or (reached is not None and number > reached) else notes.get(part, "")
        indent = {"then": 0, "advance": 1}.get(part, indent)
        plain = text.format(**words).translate(str.maketrans("", "", "«»‹›"))
        lines.append(Line(part, plain, indent, note, skipped, number == current))
        indent += part in HEADINGS
    return lines


def choice_words(setup: Setup, action: int, how: int) -> str:
    names = setup.world.action_names
    return f"{names[action]} ({HOW_CHOSEN[how]})" if len(names) > 1 else names[action]


def is_skipped(part: str, record: StepRecord, update: Update | None) -> bool:
    if part in OF_THE_UPDATE:
        return update is None or (part == "sweep" and not update.asides.get(tape.SWEEP))
    skips = {
        "act": not record.state,
        "choose": not record.chosen_now,
        "choose next": record.next_choice is None,
        "advance": record.ending != tape.GOES_ON,
    }
    return skips.get(part, False)


def _notes(setup: Setup, record: StepRecord) -> dict[str, str]:
    notes = {
        "choose": choice_words(setup, record.action, record.how),
        "act": f"{numeral(record.reward)}, {setup.world.name_state(record.after)}",
    }
    if record.next_choice:
        notes["choose next"] = choice_words(setup, *record.next_choice)
    return notes
