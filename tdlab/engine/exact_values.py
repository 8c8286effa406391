"""Solves a run's world exactly: its true values, expected returns, and whether episodes end.

Importing this module imports scipy, which is slow, so most callers import it on first use.
"""

import contextlib
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from tdlab.config.divergence import ENDLESS_EPISODE_ADVICE, continuing_message
from tdlab.config.reference_values import ReferenceKind, reference_choices
from tdlab.config.run_config import RunConfig
from tdlab.core.errors import InputError
from tdlab.engine.linear_limits import linear_limits, why_no_limits
from tdlab.engine.loop import NO_LIMIT
from tdlab.engine.optimal_policy import optimal_solution
from tdlab.engine.policy_factory import policy_for, probability_arguments
from tdlab.jit import kernels
from tdlab.policies.policy import fill_probabilities
from tdlab.solvers import average_reward
from tdlab.solvers.bellman import Bellman
from tdlab.solvers.continuous_reference import reference_values
from tdlab.solvers.grid_reference import grid_reference_values
from tdlab.solvers.linear_prediction import reward_process, state_distribution
from tdlab.solvers.reachability import survey
from tdlab.solvers.results import Baseline, LinearLimits, Reachability, Solution
from tdlab.worlds.continuous.continuous_grid import ContinuousGrid
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.finite.finite_world import FiniteWorld

ROUNDING_ERROR = 1e-12  # of an expected return, relative to the largest reward
MIN_SIZE_TO_COMPILE = 1e5  # a smaller table of probabilities is filled sooner by the interpreter


def solve(
    config: RunConfig, kind: ReferenceKind, learned: np.ndarray | None = None, episodes: int = 0
) -> Solution:
    """Return the exact values of one kind of policy in a finite world.

    The "current" policy follows from the `learned` action values, with ε decayed over `episodes`.
    """
    config.check_modelled("it has no exact values")
    world = FiniteWorld.require(config.world)
    if config.method.maximises_average_reward:
        return _differential_solution(config, kind, learned, episodes)
    if kind == "optimal":
        return optimal_solution(world, config.gamma, 0)
    if kind == "epsilon-greedy":
        return optimal_solution(world, config.gamma, config.final_epsilon)
    if kind == "fixed":
        action_probs = world.fixed_probabilities()
    else:
        action_probs = _behaviour_probs(config, learned, episodes)
    return Bellman(world.model).evaluate(action_probs, config.gamma)


def _differential_solution(
    config: RunConfig, kind: ReferenceKind, learned: np.ndarray | None, episodes: int
) -> Solution:
    """Return differential values, shifted so that their mean is that of the `learned` ones."""
    bellman = Bellman(config.world.model)
    if kind == "current":
        action_probs = _behaviour_probs(config, learned, episodes)
    else:
        epsilon = config.final_epsilon if kind == "epsilon-greedy" else 0.0
        action_probs = average_reward.best_policy(bellman, epsilon)
    return average_reward.differential_solution(bellman, action_probs, learned)


def exact_gains(config: RunConfig) -> dict[str, float]:
    """Return the reward per step of a few policies in a continuing task, by title."""
    bellman = Bellman(config.world.model)
    policies = {"optimal": average_reward.best_policy(bellman, 0.0)}
    if config.final_epsilon:
        policies["best ε-greedy"] = average_reward.best_policy(bellman, config.final_epsilon)
    if config.policy == "uniform" or config.policy == "fixed":
        policies[config.policy] = _behaviour_probs(config)
    return {title: average_reward.gain_of(bellman, each) for title, each in policies.items()}


def true_values(config: RunConfig, learned: np.ndarray, episodes: int) -> np.ndarray:
    """Return the values that the method converges to: action values if it learns those."""
    if not config.finite:
        q = _approximate_optimal_q(config)
        return q if config.learns_q else q.max(axis=-1)
    states = config.world.state_count
    if config.world.table_without_starts is not None:
        config = config.with_known_table()
        learned = np.pad(learned, ((0, config.world.state_count - states), (0, 0)))
    solution = solve(config, reference_choices(config)[0].kind, learned, episodes)
    return (solution.q if config.learns_q else solution.v)[:states]


@lru_cache(maxsize=2)
def limits_of(config: RunConfig) -> LinearLimits:
    """Return the best fit and the TD fixed point of a run of linear prediction."""
    if reason := why_no_limits(config):
        raise InputError(f"This run has no best fit or TD fixed point, because {reason}.")
    config.check_world()
    target = _behaviour_probs(config)
    if config.target_policy == "fixed":
        target = FiniteWorld.require(config.world).fixed_probabilities()
    return linear_limits(config, visit_shares(config), target)


def visit_shares(config: RunConfig) -> np.ndarray:
    """Return μ: the share of its steps that a run of prediction takes in each state."""
    process = reward_process(Bellman(config.world.model), _behaviour_probs(config))
    return state_distribution(process, config.max_steps)


def _approximate_optimal_q(config: RunConfig) -> np.ndarray:
    """Return an approximation of q* at the plotted points of a continuous world."""
    config.check_modelled("it has no exact values")
    if not config.world.has_reference_values:
        raise InputError(f"{config.world.title} has no reference values to compare with.")
    if config.method.maximises_average_reward:
        raise InputError("With continuous states, differential values have no reference values.")
    return _reference_values(ContinuousWorld.require(config.world), config.gamma).copy()


@lru_cache(maxsize=2)  # A lesson's page asks again at every moment.
def _reference_values(world: ContinuousWorld, gamma: float) -> np.ndarray:
    if grid := ContinuousGrid.or_none(world):
        return grid_reference_values(grid, gamma)
    return reference_values(world, gamma)


def curve_baselines(config: RunConfig) -> list[Baseline]:
    """Return the expected return and length of a few policies, to draw beside learning curves."""
    world = FiniteWorld.require(config.world)
    method = config.method
    if config.is_continuing:
        return [Baseline(title, gain, np.nan) for title, gain in exact_gains(config).items()]
    if method.exploring_starts or config.scripted:
        return []  # their episodes do not start as the world's do
    if method.is_model_based:
        solution = solve(config, "current" if method.is_prediction else "optimal")
        return [Baseline("exact", solution.start_value, np.nan)]
    bellman = Bellman(world.model)
    baselines = []
    for title, action_probs in _baseline_policies(config, world, bellman).items():
        expected_return, expected_length = bellman.episode(action_probs)
        if abs(expected_return) < ROUNDING_ERROR * world.largest_reward:
            expected_return = 0.0
        baselines.append(Baseline(title, expected_return, expected_length))
    return baselines


def _baseline_policies(
    config: RunConfig, world: FiniteWorld, bellman: Bellman
) -> dict[str, np.ndarray]:
    """Return the action probabilities of the policies worth a baseline, by title."""
    if len(world.action_names) <= 1:
        return {"expected": world.fixed_probabilities()}

    def best_policy(epsilon: float) -> np.ndarray:
        return bellman.epsilon_greedy(optimal_solution(world, config.gamma, epsilon).best, epsilon)

    policies = {"optimal": best_policy(0)}
    if config.epsilon:
        policies["best ε-greedy"] = best_policy(config.epsilon)
    if config.policy == "uniform" or config.policy == "fixed":
        policies[config.policy] = _behaviour_probs(config)
    return policies


def assess(
    config: RunConfig,
    kind: ReferenceKind,
    learned: np.ndarray | None,
    episodes: int,
    values_only: bool,
) -> Iterator[tuple[str, Reachability | Solution | list[Baseline] | LinearLimits | np.ndarray]]:
    """Yield (name, result) for each exact result that the window shows, the quickest first."""
    if not config.finite:
        yield "reference", _approximate_optimal_q(config)
        return
    world = FiniteWorld.require(config.world)
    if not values_only:
        yield "survey", survey(world)
    yield "solution", solve(config, kind, learned, episodes)
    if not values_only and not world.validation_error:
        yield "landmarks", curve_baselines(config)
        if not why_no_limits(config):
            with contextlib.suppress(InputError):  # The true values may be infinite.
                yield "linear limits", limits_of(config)


def check_episodes_end(config: RunConfig) -> None:
    """Raise `InputError` if an episode might never end, so that episodes cannot be counted."""
    config = config.after_step(NO_LIMIT)  # A scheduled change may free the agent.
    method = config.method
    is_truncated = config.max_steps > 0 or method.stores_episodes or not config.world.modelled
    if is_truncated or method.is_model_based or config.scripted:
        return
    if config.is_continuing:
        raise InputError(continuing_message(config))
    if config.finite:
        problem = _finite_termination_problem(config)
    else:
        problem = ContinuousWorld.require(config.world).termination_problem
    if problem:
        raise InputError(
            f"{config.world.title} {problem}, so an episode may never end. {ENDLESS_EPISODE_ADVICE}"
        )


def _finite_termination_problem(config: RunConfig) -> str:
    """Return why an episode may never end, as a phrase that follows the world's title, or ""."""
    world = FiniteWorld.require(config.world)
    model = world.model
    if config.policy in ("fixed", "optimal"):
        subject = "its policy"
        possible_actions = _behaviour_probs(config)
    else:
        subject = "the agent"
        possible_actions = model.allowed()
    if not Bellman(model).can_trap(possible_actions, model.starts):
        return ""
    return survey(world).problem or f"lets {subject} reach states from which it cannot finish"


@lru_cache(maxsize=2)
def can_end(world: FiniteWorld) -> np.ndarray:
    """Return for each state whether any sequence of actions can end the episode from there."""
    bellman = Bellman(world.model)
    return bellman.can_end(bellman.chain(world.model.allowed()))


def expected_visits(
    config: RunConfig, learned: np.ndarray, episodes: int, start: int, state: int
) -> float:
    """Return how often an episode that goes on from `start` visits `state`, if learning stops."""
    action_probs = _behaviour_probs(config, learned, episodes)
    return float(Bellman(config.world.model).expected_visits(action_probs, state)[start])


def _behaviour_probs(
    config: RunConfig, learned: np.ndarray | None = None, episodes: int = 0
) -> np.ndarray:
    """Return the behaviour policy's action probabilities, indexed by [state, action].

    `learned` and `episodes` are needed only if the policy depends on the values.
    """
    policy = policy_for(config)
    if config.policy in ("fixed", "optimal"):
        return policy.fixed
    legal = config.world.model.allowed()
    if config.policy == "uniform":
        return legal / np.maximum(legal.sum(axis=1, keepdims=True), 1)
    assert learned is not None
    policy.epsilon.follow(episodes, episodes)  # an episode has at least one step
    *inputs, action_probs = probability_arguments(policy, learned, legal)
    is_large = action_probs.size > MIN_SIZE_TO_COMPILE
    kernels.call(fill_probabilities, *inputs, action_probs, heavy=is_large)
    return action_probs
