"""A world is an unchanging description, from which the engine gets a sampler."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from tdlab.core.record import State, StepRecord
from tdlab.core.stream import Stream
from tdlab.core.tape import Tape

ANY_METHOD = ""
# Parameters under which a world learns well, by algorithm name or under ANY_METHOD.
Suggestions = Mapping[str, Mapping[str, Any]]


class Sampler(Protocol):
    @property
    def state(self) -> np.ndarray: ...

    @property
    def luck(self) -> Stream: ...

    def begin(self, episode: int) -> None:
        """Put a starting state in `state`."""

    def take(self, action: int, tape: Tape) -> tuple[float, bool]:
        """Change `state`; return the reward, and whether the episode has ended."""

    def dictated(self) -> int:
        """The action that written-out episodes take next, or NO_ACTION."""

    def breaks_off(self) -> bool:
        """Whether a written-out episode stops here, short of a terminal state."""


class World(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def action_names(self) -> tuple[str, ...]: ...

    @property
    def suggested(self) -> Suggestions: ...

    @property
    def largest_reward(self) -> float: ...

    @property
    def obstacle(self) -> str:
        """What keeps any step from being taken, in words that follow the title; or ""."""

    def sampler(self, luck: Stream) -> Sampler: ...

    def name_state(self, state: State) -> str: ...

    def narrate(self, record: StepRecord) -> list[str]:
        """Sentences on whatever made this move turn out other than planned."""
