"""What the facts about states share: finding the one that is named, and listing them all."""

import numpy as np

from tdlab.tape.record import State
from tdlab.teaching.lessons.formatting import Numbers
from tdlab.worlds.world import World


def parse_state_words(world: World, words: list[str]) -> State:
    """Return the state that a fact's arguments name."""
    return world.parse_state(world.location_from_text(" ".join(words)))


def list_by_state(world: World, numbers: np.ndarray, limit: int | None = None) -> Numbers:
    """List the number of each state in which an action is taken, or of the first `limit`."""
    states = [state for state in range(len(numbers)) if world.can_act_in((state,))][:limit]
    return Numbers(numbers[states].tolist(), [world.name_state((state,)) for state in states])
