"""A tdlab world as a Gymnasium environment."""

from typing import Any

import numpy as np

from tdlab.core.errors import InputError
from tdlab.core.stream import new_stream
from tdlab.core.tape import Tape
from tdlab.files.gym_reader import gymnasium
from tdlab.files.library import Source, make_setup
from tdlab.worlds.finite import new_sampler
from tdlab.worlds.tabular import Tabular
from tdlab.worlds.world import World

gym = gymnasium()


class WorldEnv(gym.Env):  # type: ignore[name-defined]
    """An action that a state does not have changes nothing, and pays nothing."""

    def __init__(self, world: World, max_steps: int) -> None:
        self.world, self.max_steps, self._steps = world, max_steps, 0
        self.action_names = world.action_names
        self.action_space = gym.spaces.Discrete(len(world.action_names))
        self._model = world.model if isinstance(world, Tabular) else None
        if self._model:
            self.observation_space = gym.spaces.Discrete(len(self._model.acting))
            self._sampler: Any = new_sampler(self._model, new_stream())
        else:
            self.observation_space = gym.spaces.Box(*np.array(world.box).T, dtype=np.float64)  # type: ignore[attr-defined]
            self._sampler = world.sampler(new_stream())

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict]:
        super().reset(seed=seed)
        self._sampler.luck.sow(int(self.np_random.integers(2**62)), 0, 0)
        self._sampler.begin(0)
        self._steps = 0
        return self._observed()

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict]:
        if not 0 <= action < len(self.action_names):
            raise InputError(
                f"Actions are numbered from 0 to {len(self.action_names) - 1}, not {action}."
            )
        state = self._sampler.state[0]
        if self._model and not self._model.allowed_in(state)[action]:
            reward, ended = 0.0, self._model.terminal[state]
        else:
            reward, ended = self._sampler.take(int(action), Tape())
        self._steps += 1
        seen, info = self._observed()
        return (
            seen,
            float(reward),
            bool(ended),
            0 < self.max_steps <= self._steps and not ended,
            info,
        )

    def _observed(self) -> tuple[Any, dict]:
        state, space = self._sampler.state, self.observation_space
        if self._model:
            return int(state[0]), {"action_mask": self._model.allowed_in(state[0]).astype(np.int8)}
        return state.clip(space.low, space.high), {}


def to_gymnasium(world: Source | World, **parameters: Any) -> WorldEnv:
    """Takes the world's own parameters, and `max_steps`."""
    setup = make_setup(world, "sarsa", parameters)
    setup.check_world()
    if not setup.world.modelled:
        raise InputError(f"{setup.world.title} is Gymnasium's already; use gymnasium.make.")
    return WorldEnv(setup.world, setup.settings.get("max_steps", 0))
