"""The questions that the fronts ask of the exact solver."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from tdlab.core.stream import new_stream
from tdlab.engine import kernels
from tdlab.engine.setup import Setup
from tdlab.exact.aims import Kind
from tdlab.exact.bellman import Bellman
from tdlab.exact.reach import survey
from tdlab.exact.results import Landmark, Solution, Survey
from tdlab.policies.policy import fill_chances, new_policy
from tdlab.values.table import Table
from tdlab.worlds.grid import Grid


def solve(setup: Setup, kind: Kind, learned: np.ndarray | None = None) -> Solution:
    """The current policy is the one that follows from the learned action values."""
    world, settings = setup.world, setup.settings
    assert isinstance(world, Grid)
    if kind != "current":
        return _optimum(world, settings["gamma"], settings["epsilon"] if kind != "optimal" else 0)
    return Bellman(world.model).evaluate(_chances(setup, world, learned), settings["gamma"])


def landmarks(setup: Setup) -> list[Landmark]:
    world, settings = setup.world, setup.settings
    assert isinstance(world, Grid)
    bellman, policies = Bellman(world.model), {}
    for title, epsilon in ("optimal", 0), ("best ε-greedy", settings.get("epsilon") or None):
        if epsilon is not None:
            best = _optimum(world, settings["gamma"], epsilon).best
            policies[title] = bellman.epsilon_greedy(best, epsilon)
    if settings["policy"] == "uniform":
        policies["uniform"] = _chances(setup, world, None)
    return [Landmark(title, *bellman.episode(policy)) for title, policy in policies.items()]


def assess(
    setup: Setup, kind: Kind, learned: np.ndarray | None, values_only: bool
) -> Iterator[tuple[str, Survey | Solution | list[Landmark]]]:
    """All that the window shows of a world, the quickest first."""
    assert isinstance(setup.world, Grid)
    if not values_only:
        yield "survey", survey(setup.world)
    yield "solution", solve(setup, kind, learned)
    if not values_only and len(setup.world.model.starts):
        yield "landmarks", landmarks(setup)


@lru_cache(maxsize=2)
def _optimum(world: Grid, gamma: float, epsilon: float) -> Solution:
    return Bellman(world.model).optimise(gamma, epsilon)


def _chances(setup: Setup, world: Grid, learned: np.ndarray | None) -> np.ndarray:
    actions = len(world.action_names)
    chances = np.full((world.tiles.size, actions), 1 / actions)
    if setup.settings["policy"] != "uniform":
        assert learned is not None
        policy, store = new_policy(actions, setup.settings, new_stream()), np.nan_to_num(learned)
        kernels.call(fill_chances, policy, Table(store, 0.0), chances, heavy=store.size > 1e5)
    return chances
