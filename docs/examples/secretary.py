"""A plug-in world from a list of transitions: tdlab --plugin secretary.py solve secretary"""

from collections.abc import Iterator

from tdlab.plugin import world

CANDIDATES = 10
DONE = CANDIDATES + 1  # a state with no transitions of its own is terminal


@world("secretary", title="The secretary problem", picture="chain", gamma=1, alpha=0.01)
def secretary() -> Iterator[tuple]:
    """Candidates come in random order, and hiring the best of all pays 1. None can be recalled."""
    for k in range(1, CANDIDATES + 1):  # in state k, candidate k is the best so far
        is_best_of_all = k / CANDIDATES
        yield k, "hire", DONE, is_best_of_all, 1
        yield k, "hire", DONE, 1 - is_best_of_all, 0
        yield k, "pass", DONE, is_best_of_all, 0
        for later in range(k + 1, CANDIDATES + 1):  # the next one to be the best so far
            yield k, "pass", later, k / (later * (later - 1)), 0
