"""Solves a finite world exactly, for `tdlab.solve` and for the command of that name."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.core import catalogue
from tdlab.core.errors import InputError, unknown
from tdlab.core.notices import report_note
from tdlab.core.rounding import format_number
from tdlab.engine import exact_values
from tdlab.io.resolve import Source, claim_parameters, make_config, parameter_name
from tdlab.solvers import average_reward
from tdlab.solvers.bellman import Bellman
from tdlab.solvers.reachability import survey
from tdlab.solvers.results import Reachability, Solution
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.finite.grid import Grid

ACCEPTED_PARAMETERS = (
    "gamma",
    "epsilon",
    "legend",
    "step",
    "motion",
    *catalogue.GRID_RULES,
    *catalogue.GAME_RULES,
    *catalogue.WORLD_OPTIONS,
)


class ValuesByState(dict[str, Any]):
    """A dict by the name of a state, in which a state that is named 3 is also found as [3]."""

    def __missing__(self, state: object) -> Any:
        if isinstance(state, str):
            raise KeyError(state)
        return self[str(state)]


@dataclass(frozen=True, repr=False)
class SolvedWorld:
    """A world's best policy and its exact values.

    `values`, `policy` and `best_actions` are laid out as `tdlab solve --json` gives them: for a
    grid as lists by row and column, and otherwise as a dict by state. `v`, `q` and `is_best` are
    arrays by number.
    """

    world: FiniteWorld
    gamma: float
    epsilon: float  # with which the policy explores
    solution: Solution
    reachability: Reachability
    knows_starts: bool  # if not, nothing can be said about the start

    @property
    def start_value(self) -> float | None:
        """The expected value of the starting state, or None if its distribution is unknown."""
        return float(self.solution.start_value) if self.knows_starts else None

    @cached_property
    def gain(self) -> float | None:
        """The largest reward per step in the long run, whatever γ is; None if episodes end."""
        if not self.world.is_continuing:
            return None
        bellman = Bellman(self.world.model)
        return average_reward.gain_of(bellman, average_reward.best_policy(bellman, self.epsilon))

    @property
    def shortest_path(self) -> int | None:
        """The fewest moves from a start to the end, if there is a way."""
        return self.reachability.shortest_path if self.knows_starts else None

    @property
    def never_ends(self) -> bool:
        """Whether the best policy can go on for ever from some start."""
        return bool(self.solution.never_ends[self.world.model.starts].any())

    @property
    def values(self) -> Any:
        """Each state's value. It is None on a wall, and where it has no bound."""
        values = self.solution.v.astype(object)
        values[~np.isfinite(self.solution.v)] = None
        return self._laid_out(values)

    @property
    def policy(self) -> Any:
        """The name of a best action in each state, or None where no action is taken."""
        policy = np.array(self.world.action_names, object)[self.solution.best]
        policy[~self.world.model.acting] = None
        return self._laid_out(policy)

    @property
    def best_actions(self) -> Any:
        """A list of all the best actions in each state, which has several where they tie."""
        names = np.array(self.world.action_names, object)
        listed = np.full(self.world.state_count, None, object)
        for state in np.flatnonzero(self.world.model.acting):
            listed[state] = names[self.is_best[state]].tolist()
        return self._laid_out(listed)

    @cached_property
    def is_best(self) -> np.ndarray:
        """[state, action]: whether the action is among the best."""
        return self.solution.is_greedy & self.world.model.allowed()

    @property
    def v(self) -> np.ndarray:
        """The values as [state], with rows as in `Run.values`."""
        return self.solution.v.copy()  # the solver keeps the original

    @property
    def q(self) -> np.ndarray:
        """The action values as [state, action], shaped as `Run.values`."""
        return self.solution.q.copy()

    def _laid_out(self, by_number: np.ndarray) -> Any:
        if grid := Grid.or_none(self.world):
            return by_number.reshape(grid.shape).tolist()
        states = np.flatnonzero(self.world.model.acting).tolist()
        return ValuesByState(
            {self.world.name_state((state,)): by_number[state] for state in states}
        )

    def __repr__(self) -> str:
        value = (
            format_number(self.start_value, ".6g") if self.start_value is not None else "unknown"
        )
        gamma = format_number(self.gamma, ".6g")
        return f"<{self.world.title} solved with gamma={gamma}: {value} at the start>"


def solve(world: Source, **parameters: Any) -> SolvedWorld:
    """Return a finite world's optimal policy and values; with `epsilon`, the best ε-greedy ones.

    >>> solve("cliff", gamma=1).start_value
    -13.0
    """
    return solve_config(config_to_solve(world, parameters))


def config_to_solve(source: Source, parameters: Mapping[str, Any]) -> RunConfig:
    """Validate the arguments of `solve`, and return a configuration that has those values."""
    parameters = dict(parameters)
    source = claim_parameters(source, parameters)
    for name in parameters:
        if parameter_name(name) not in ACCEPTED_PARAMETERS:
            raise unknown("parameter of solve", name, ACCEPTED_PARAMETERS)
    step = parameters.pop("step", None)
    # The values that SARSA converges to are those of the best ε-greedy policy.
    config = make_config(
        source, "sarsa", {**parameters, "policy": "epsilon-greedy", "epsilon_decay": 0}
    )
    if step is None and config.world.change_steps:
        first = config.world.change_steps[0]
        report_note(
            f"{config.world.title} is solved as it begins. "
            f"Give step={first} to solve it after its first change."
        )
    config = config.after_step(int(catalogue.count("step").parse(step or 0)))
    config.with_known_table().check_modelled("it cannot be solved")
    if not config.world.is_finite:
        raise InputError(
            f"{config.world.title} has continuous states; only finite worlds can be solved."
        )
    epsilon = config.overrides.get("epsilon", 0.0)
    return config.with_settings({"epsilon": epsilon})


def solve_config(config: RunConfig) -> SolvedWorld:
    """Solve the world of a configuration from `config_to_solve`."""
    knows_starts = config.world.modelled
    if not knows_starts:
        report_note(f"{config.world.title} has no exact start value. {config.world.why_no_model}")
    config = config.with_known_table()
    config.check_world()
    world = FiniteWorld.require(config.world)
    solution = exact_values.solve(config, "epsilon-greedy")
    return SolvedWorld(world, config.gamma, config.epsilon, solution, survey(world), knows_starts)
