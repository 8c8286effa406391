"""A tdlab world as a Gymnasium environment."""

from typing import Any

import numpy as np

from tdlab.core.errors import InputError
from tdlab.core.rng import new_rng
from tdlab.io.resolve import Source, make_config
from tdlab.io.worlds.gym_reader import import_gymnasium
from tdlab.tape.tape import Tape
from tdlab.worlds.env import Env
from tdlab.worlds.finite.model import new_finite_env
from tdlab.worlds.world import World

gym = import_gymnasium()


class WorldEnv(gym.Env):  # type: ignore[name-defined]
    """Samples a world. An action that a state lacks changes nothing, and has a reward of 0."""

    def __init__(self, world: World, max_steps: int) -> None:
        self.world = world
        self.max_steps = max_steps  # or 0 for no time limit
        self.action_names = world.action_names
        self.action_space = gym.spaces.Discrete(len(world.action_names))
        self._steps = 0
        self._total_steps = 0  # of all episodes, by which a world's changes are scheduled
        self._model = world.model_or_none
        self._env: Env
        if self._model is not None:
            self.observation_space = gym.spaces.Discrete(world.state_count)
            # The model is sampled even if the world has recorded episodes, so actions are free.
            self._env = new_finite_env(self._model, new_rng())
        else:
            low, high = np.array(world.box, float).T
            self.observation_space = gym.spaces.Box(low, high, dtype=np.float64)
            self._env = world.make_env(new_rng())

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict]:
        super().reset(seed=seed)
        self._env.rng.reseed(int(self.np_random.integers(2**62)), 0, 0)
        self._env.reset(0)
        self._steps = 0
        return self._observation_and_info()

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict]:
        if not 0 <= action < len(self.action_names):
            raise InputError(
                f"Actions are numbered from 0 to {len(self.action_names) - 1}, not {action}."
            )
        state = self._env.state[0]
        if self._model is not None and not self._model.allowed_in(state)[action]:
            reward = 0.0
            terminated = self._model.terminal[state]
        else:
            reward, terminated = self._env.step(int(action), Tape())
        self._steps += 1
        is_blocked = self._follow_changes()
        truncated = (0 < self.max_steps <= self._steps or is_blocked) and not terminated
        observation, info = self._observation_and_info()
        return observation, float(reward), bool(terminated), truncated, info

    def _follow_changes(self) -> bool:
        """Count a step. Return whether a scheduled change leaves the agent where it cannot act."""
        self._total_steps += 1
        if self._total_steps not in self.world.change_steps:
            return False
        stage, state = self.world.after_step(self._total_steps), self._env.state
        self._model = stage.model_or_none
        self._env = stage.make_env(self._env.rng)
        self._env.state[:] = state
        return not stage.can_act_in(tuple(state.tolist()))

    def _observation_and_info(self) -> tuple[Any, dict]:
        state = self._env.state
        if self._model is not None:
            return int(state[0]), {"action_mask": self._model.allowed_in(state[0]).astype(np.int8)}
        return state.clip(self.observation_space.low, self.observation_space.high), {}


def to_gymnasium(world: Source | World, **parameters: Any) -> WorldEnv:
    """Return a world as an environment. `parameters` are the world's own, and `max_steps`."""
    config = make_config(world, "sarsa", parameters)
    config.check_world()
    if not config.world.modelled:
        raise InputError(f"{config.world.title} is Gymnasium's already; use gymnasium.make.")
    return WorldEnv(config.world, config.max_steps)
