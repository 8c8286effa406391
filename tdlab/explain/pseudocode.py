"""A method's pseudocode, annotated with what each line did in one step.

Each line has a part, which ties it to a moment of the step:

    loop, when, then                    headings, which indent the lines below them
    choose, act, choose next, advance   the transition
    target, error, trace, write, sweep  an update toward a target
    look ahead, improve                 the improvement of a policy
    average                             the update of R̄ that goes with it
    ratio, total                        its importance-sampling ratio, and the sum of such ratios
    remember, assume, queue             what a real transition does to a model or a buffer
    recall, planned target, …           a planning update, as `explain.planning` lists them
    descend, copy                       after a minibatch: its one write, and the target network
    the name of a component             an increment of that component
"""

from dataclasses import dataclass

from tdlab.config.run_config import RunConfig
from tdlab.explain.components import increment_of
from tdlab.explain.minibatch import minibatch_notes
from tdlab.explain.number_format import numeral
from tdlab.explain.planning import PLANNING_PARTS, is_planned, planning_notes
from tdlab.explain.sweeps import IMPROVEMENT_PARTS, is_improvement
from tdlab.explain.symbols import template_symbols, without_markers
from tdlab.tape import tape
from tdlab.tape.record import StepRecord, Update

HOW_CHOSEN = {
    tape.GREEDY: "greedy",
    tape.TIED: "greedy, tied",
    tape.EXPLORED: "exploratory",
    tape.GREEDY_BY_CHANCE: "greedy by chance",
    tape.UNIFORM: "at random",
    tape.BY_FIXED_POLICY: "by the policy",
    tape.AS_RECORDED: "as written",
    tape.AS_EXPLORING_START: "exploring start",
    tape.BY_USER: "by you",
    tape.AS_LEADER: "as the leader did",
}
HEADING_PARTS = ("loop", "when", "then")
UPDATE_PARTS = ("ratio", "total", "target", "error", "average", "trace", "write", "then", "sweep")
FIXED_INDENTS = {"then": 0, "descend": 1, "advance": 1}  # these close the blocks above them


@dataclass(frozen=True)
class PseudocodeLine:
    """One line as it is shown."""

    part: str
    text: str
    indent: int
    note: str = ""  # what it gave, such as the action that was chosen
    skipped: bool = False  # it did not run in this step
    current: bool = False


def pseudocode_of(
    config: RunConfig,
    record: StepRecord | None = None,
    update: Update | None = None,
    current: int = 0,
    reached: int | None = None,
) -> list[PseudocodeLine]:
    """Return the lines for one update of a step, or without a record as they are before any step.

    Line `current` is highlighted. Lines after `reached` have not run yet, so they have no notes.
    """
    # The templates are about the update toward a target, even while an increment is shown.
    is_increment = update is not None and increment_of(config, update) is not None
    symbols = template_symbols(config, None if is_increment or is_planned(update) else update)
    notes = _notes(config, record) if record and record.state else {}
    if record and config.method.learns_model:
        notes |= planning_notes(config, record, update)
    if record and config.method.learns_from_minibatches:
        notes |= minibatch_notes(record)
    lines = []
    indent = 0
    for number, (part, template) in enumerate(config.method.pseudocode):
        skipped = record is not None and is_skipped(part, config, record, update)
        has_run = not skipped and (reached is None or number <= reached)
        note = notes.get(part, "") if has_run else ""
        indent = FIXED_INDENTS.get(part, indent)
        text = without_markers(template.format(**symbols))
        lines.append(PseudocodeLine(part, text, indent, note, skipped, number == current))
        if part in HEADING_PARTS:
            indent += 1
    return lines


def describe_choice(config: RunConfig, action: int, how: int) -> str:
    """Name an action and, if there was a choice, how it was chosen."""
    names = config.world.action_names
    if len(names) == 1 or (config.world.program and how == tape.AS_RECORDED):
        return names[action]
    return f"{names[action]} ({HOW_CHOSEN[how]})"


def increment_parts(config: RunConfig) -> list[str]:
    """Return the parts of the lines that make increments."""
    increments = (component.correction or component for component in config.components)
    return [component.name for component in increments if component.factors]


def is_skipped(part: str, config: RunConfig, record: StepRecord, update: Update | None) -> bool:
    """Return whether the lines of this part did not run in a step."""
    if part in PLANNING_PARTS:
        return not is_planned(update)
    if part in IMPROVEMENT_PARTS:
        return not is_improvement(update)
    if part in ("target", "write") and is_improvement(update):
        return True
    if part == "sweep":
        return update is None or not update.annotations.get(tape.SWEEP)
    if part == "copy":
        return tape.TARGET_COPIED not in record.annotations
    if part in (*UPDATE_PARTS, "descend") or part in increment_parts(config):
        return update is None
    if part == "act":
        return not record.state
    if part == "choose":
        return not record.chosen_now
    if part == "choose next":
        return record.next_choice is None
    if part == "advance":
        return record.ending != tape.ONGOING
    return False


def _notes(config: RunConfig, record: StepRecord) -> dict[str, str]:
    next_state = config.world.name_next_state(record.next_state, record.ending == tape.TERMINATED)
    notes = {
        "choose": describe_choice(config, record.action, record.how),
        "act": f"{numeral(record.reward)}, {next_state}",
    }
    if record.next_choice:
        notes["choose next"] = describe_choice(config, *record.next_choice)
    return notes
