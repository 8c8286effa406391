"""What is particular to the steps of methods that plan with a learned model."""

from collections.abc import Iterator

from tdlab.config.run_config import RunConfig
from tdlab.explain.number_format import brief, numeral
from tdlab.tape import tape
from tdlab.tape.record import StepRecord, Update

# A planning update's lines of pseudocode, and the parts of an ordinary update that they count as.
PLANNING_PARTS = {
    "recall": "recall",
    "planned target": "target",
    "planned error": "error",
    "planned write": "write",
    "predecessors": "predecessors",
}
BOOKKEEPING_PARTS = ("remember", "assume", "predecessors")  # they change no value


def is_planned(update: Update | None) -> bool:
    """Return whether an update is from simulated experience, and not from the step's own move."""
    return update is not None and tape.PLANNING_UPDATE in update.annotations


def planned_updates(record: StepRecord) -> list[Update]:
    return list(filter(is_planned, record.updates))


def planning_title(record: StepRecord, update: Update) -> str:
    """Return a phrase such as "planning update 2 of 5"."""
    number = int(update.annotations[tape.PLANNING_UPDATE])
    return f"planning update {number:,} of {len(planned_updates(record)):,}"


def priority_of_move(record: StepRecord) -> float | None:
    """Return the |δ| of the step's real transition, if the method has a queue."""
    notes = record.updates[0].annotations if record.updates else record.annotations
    return notes.get(tape.PRIORITY_OF_MOVE)


def planning_notes(config: RunConfig, record: StepRecord, update: Update | None) -> dict[str, str]:
    """Return what the lines of pseudocode gave, by their parts."""
    notes = {}
    if (priority := priority_of_move(record)) is not None:
        is_queued = priority > config.settings["theta"]
        notes["queue"] = f"{brief(priority)}: {'queued' if is_queued else 'no'}"
    if update is not None and is_planned(update):
        world = config.world
        notes["recall"] = f"{world.name_state(update.state)} {world.action_names[update.action]}"
    return notes


def planning_remarks(config: RunConfig, record: StepRecord, update: Update | None) -> Iterator[str]:
    """Yield sentences on where an update's experience comes from, or on why there is none."""
    if update is None:
        if not config.settings["planning"]:
            yield "With no planning steps, nothing is ever updated."
        else:
            yield "The move's |δ| is not above θ, and the queue is empty, so nothing is updated."
        return
    if not is_planned(update):
        count = len(record.updates) - 1
        if count == 0:
            following = ""
        elif count == 1:
            following = " One planning update follows."
        else:
            following = f" {count:,} planning updates follow."
        yield f"This update is from the real move.{following}"
        return
    world = config.world
    branch = update.branches[0]
    bonus = branch.annotations.get(tape.BONUS)
    pair = f"{world.name_state(update.state)} {world.action_names[update.action]}"
    next_state = world.name_next_state(branch.next_state, branch.terminated)
    reward = numeral(branch.reward - (bonus or 0.0))
    title = planning_title(record, update).capitalize()
    yield f"{title}: the model says that {pair} leads to {next_state} with reward {reward}."
    if bonus is not None:
        tau = int(update.annotations[tape.STEPS_SINCE_TRIED])
        kappa = config.parameters["kappa"].format(config.settings["kappa"])
        yield f"Its bonus is κ√τ = {kappa} × √{tau:,} = {brief(bonus)}."
    if tape.PRIORITY in update.annotations:
        priority = brief(update.annotations[tape.PRIORITY])
        yield f"It was first in the queue, with priority {priority}."
