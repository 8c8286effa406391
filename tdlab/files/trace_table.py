"""Steps and their updates as CSV."""

from collections.abc import Iterator, Sequence

from tdlab.core import tape
from tdlab.engine.playhead import Recorded
from tdlab.engine.spot import Spot
from tdlab.explain.pseudocode import HOW_CHOSEN

HEADING = (
    *("step", "episode", "state", "action", "chosen", "reward", "next_state", "ending"),
    *("updated", "old", "target", "delta", "alpha", "new"),
)
ENDINGS = {tape.GOES_ON: "", tape.ENDED: "terminal", tape.CAPPED: "cut off"}


def trace_rows(recorded: Recorded, episode: int) -> Iterator[Sequence[object]]:
    """A row for each update, or one for a step that makes none."""
    number, setup, record = recorded
    world, move = setup.world, [""] * 6
    if record.state:
        state, after = (
            world.name_state(s) if setup.finite else str(s) for s in (record.state, record.after)
        )
        action, how = world.action_names[record.action], HOW_CHOSEN[record.how]
        move = [state, action, how, record.reward, after, ENDINGS[record.ending]]  # type: ignore[list-item]
    for u in record.updates:
        name = Spot.at(setup, u.state, u.action).name_in(setup)
        yield number, episode, *move, name, u.old, u.target, u.delta, u.alpha, u.new
    if not record.updates:
        yield number, episode, *move, *[""] * 6
