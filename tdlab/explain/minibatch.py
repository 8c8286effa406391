"""What is particular to a step whose updates are the samples of a minibatch."""

from tdlab.config.run_config import RunConfig
from tdlab.explain.number_format import is_noise, numeral
from tdlab.tape import tape
from tdlab.tape.record import StepRecord, Update

# The lines of pseudocode that run once, after the last sample, and the parts that they count as.
CLOSING_PARTS = {"descend": "write", "copy": "copy"}


def is_sample(update: Update | None) -> bool:
    """Return whether an update is one sample of a minibatch."""
    return update is not None and tape.SAMPLE_AGE in update.annotations


def age_of(sample: Update) -> int:
    """Return how many steps before this one a sample's transition was made."""
    return int(sample.annotations[tape.SAMPLE_AGE])


def target_age(record: StepRecord) -> int | None:
    """Return how many steps lie between the target network's copy and this step, if it has one."""
    age = record.annotations.get(tape.TARGET_AGE)
    return None if age is None else int(age)


def _steps(count: int) -> str:
    return "1 step" if count == 1 else f"{count:,} steps"


def minibatch_notes(record: StepRecord) -> dict[str, str]:
    """Return what the lines of pseudocode gave, by their parts."""
    notes = {"remember": f"{int(record.annotations[tape.BUFFER_SIZE]):,} stored"}
    if tape.TARGET_COPIED in record.annotations:
        notes["copy"] = "now"
    return notes


def describe_target_network(config: RunConfig, record: StepRecord) -> str:
    """Return a sentence on which network the step's targets come from, and how old that is."""
    age = target_age(record)
    if age is None:
        return "There is no target network, so the targets move with every step."
    left = config.settings["target_period"] - age - 1
    when = f"in {_steps(left)}" if left else "after this step"
    how_old = f"is {_steps(age)} old" if age else "is new"
    return f"The target network Q⁻ {how_old}. The next copy is {when}."


def warm_up_remark(config: RunConfig) -> str:
    """Return the sentence for a step that made no update."""
    return f"No update yet: the first {_steps(config.settings['warm_up'])} only fill the buffer."


def describe_origin(config: RunConfig, step: int, sample: Update) -> str:
    """Return a phrase on which move a sample of this step is."""
    world = config.world
    [branch] = sample.branches
    pair = f"{world.name_state(sample.state)} {world.action_names[sample.action]}"
    next_state = world.name_next_state(branch.next_state, branch.terminated)
    return (
        f"from step {step - age_of(sample):,}: {pair} led to {next_state} "
        f"with reward {numeral(branch.reward)}"
    )


def describe_movement(config: RunConfig, sample: Update, decimals: int) -> str:
    """Say which way a sample's value moves, or return "" if that is too little to show."""
    if is_noise(sample.delta) or numeral(sample.old, decimals) == numeral(sample.new, decimals):
        return ""
    rises = sample.new > sample.old
    side, movement = "above" if sample.delta > 0 else "below", "rises" if rises else "falls"
    if rises == (sample.delta > 0):
        return f"The target is {side} the value, which {movement}."
    causes = ["the other samples"] if config.settings["minibatch"] > 1 else []
    if config.settings["optimiser"] == "adam":
        causes.append("Adam's momentum")
    reason = f", through {' and '.join(causes)}" if causes else ""
    return f"The target is {side} the value, and yet it {movement}{reason}."
