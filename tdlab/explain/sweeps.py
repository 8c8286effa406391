"""What is particular to the steps of dynamic programming: phases, improvements and two arrays."""

from collections.abc import Iterator

from tdlab.config.run_config import RunConfig
from tdlab.config.value_ref import subscripted
from tdlab.tape import tape
from tdlab.tape.record import Update

# An improvement's lines of pseudocode, and the parts of an ordinary update that they count as.
IMPROVEMENT_PARTS = {"look ahead": "target", "improve": "write"}
BEST_BACKUP = "max_a Σ_s′ p («r» + γ ‹{read}(s′)›)"


def is_improvement(update: Update | None) -> bool:
    """Return whether this is a step of policy improvement, which changes π and no value."""
    return update is not None and tape.POLICY_CHANGED in update.annotations


def backup_verb(update: Update) -> str:
    """Return what a step does to its state, for the headline."""
    if is_improvement(update):
        return "improve"
    return "evaluate" if tape.EVALUATION_SWEEP in update.annotations else "back up"


def improved_action(update: Update, config: RunConfig) -> str:
    """Return what an improvement makes of π(S), as the right side of its formula."""
    greedy_actions = int(update.annotations[tape.POLICY_CHANGED])
    if not greedy_actions:
        return "unchanged: it was greedy already"
    name = config.world.action_names[int(update.annotations[tape.BEST_ACTION])]
    return name if greedy_actions == 1 else f"{name}, and {greedy_actions - 1} more in a tie"


def sweep_remarks(update: Update) -> Iterator[str]:
    """Yield sentences on the phase of policy iteration, and on where the values were read."""
    notes = update.annotations
    policy = subscripted(f"π_{int(notes.get(tape.POLICY_NUMBER, 0))}")
    if tape.EVALUATION_SWEEP in notes:
        yield f"This is sweep {int(notes[tape.EVALUATION_SWEEP]):,} of the evaluation of {policy}."
    if not is_improvement(update):
        if tape.STEPS_INTO_SWEEP in notes:
            yield "It reads the values as they were when this sweep began."
    elif tape.POLICY_CHANGES not in notes:
        yield f"This is the improvement of {policy}, which changes actions and no values."
    elif changes := int(notes[tape.POLICY_CHANGES]):
        states = "1 state" if changes == 1 else f"{changes:,} states"
        yield f"The improvement of {policy} has changed {states}, so evaluation begins again."
    else:
        yield f"No state has changed, so {policy} is stable: it is greedy in its own values."
