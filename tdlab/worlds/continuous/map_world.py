"""The base class of worlds in which a point takes noisy steps across a map."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tdlab.core import catalogue
from tdlab.core.arrays import frozen
from tdlab.tape.record import State
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.finite.tiles import DIRECTIONS, can_stand


@dataclass(frozen=True, eq=False, kw_only=True)
class MapWorld(ContinuousWorld):
    """A state is a place (x, y), with x to the right and y upward. Each action is a direction."""

    step_length: float = catalogue.STEP_LENGTH.default
    step_noise: float = catalogue.STEP_NOISE.default  # as a fraction of the step's length

    axes = ("x", "y")
    view_kind = "map"
    plot_grid = (61, 61)

    @property
    def rules(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in catalogue.STEP_RULES}

    @property
    def directions(self) -> np.ndarray:
        """[action, (x, y)]: how many steps each action moves along each axis."""
        moves = (DIRECTIONS[name] for name in self.action_names)
        return frozen(np.array([(right, -down) for down, right in moves], float))

    def tiles_at(self, points: ArrayLike) -> np.ndarray:
        """Return the `Tile` at each of [..., (x, y)]."""
        raise NotImplementedError

    def can_act_in(self, state: State) -> bool:
        return bool(can_stand(self.tiles_at(state)))

    def nonterminal_points(self) -> np.ndarray:
        return can_stand(self.tiles_at(self.points()))

    @property
    def longest_step(self) -> float:
        """A distance along an axis that practically no step exceeds. A jump may be longer."""
        return self.step_length * (1 + 5 * self.step_noise)
