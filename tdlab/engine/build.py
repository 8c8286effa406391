"""Builds the episode loop for a configuration. All allocation happens here, none in kernels."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from tdlab.algorithms.support import stepping
from tdlab.algorithms.support.agent import StepSizes
from tdlab.algorithms.support.episode_buffer import LONGEST_STORED_EPISODE
from tdlab.config.divergence import LARGEST_SHOWN_VALUE, expects_huge_values
from tdlab.config.run_config import RunConfig
from tdlab.core.plugins import blaming_plugins
from tdlab.core.rng import new_rng
from tdlab.engine.bins import new_bins
from tdlab.engine.loop import (
    CURVE_BINS,
    DIVERGENCE_FACTOR,
    ENV_STREAM,
    NO_LIMIT,
    EpisodeLoop,
    new_counters,
)
from tdlab.engine.policy_factory import policy_for
from tdlab.engine.recorded_schedules import schedules_for
from tdlab.engine.reward_curve import reward_curve_for
from tdlab.engine.value_functions import key_count, new_value_function
from tdlab.policies.actor_policy import as_actor_policy
from tdlab.policies.masked_policy import with_masks
from tdlab.policies.policy import Policy
from tdlab.policies.schedules import schedule_of
from tdlab.values.counted_traces import CountedTraces
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.finite.model import new_finite_env
from tdlab.worlds.finite.recorded_program import new_program_env
from tdlab.worlds.gym_env import GymEnv
from tdlab.worlds.world import Env


class EpisodeConfig(NamedTuple):
    """What shapes a learner's episodes. Learners that share their experience share this."""

    seed: int
    run: int
    exploring_starts: bool
    step_cap: int


def episode_config_of(leader: RunConfig, sharing: Sequence[RunConfig]) -> EpisodeConfig:
    """For all the learners that take the leader's actions, the leader included."""
    cap = leader.max_steps or NO_LIMIT
    if any(each.method.stores_episodes for each in sharing) and not leader.scripted:
        cap = min(cap, LONGEST_STORED_EPISODE)
    return EpisodeConfig(leader.seed, leader.run, leader.method.exploring_starts, cap)


@blaming_plugins()
def new_loop(config: RunConfig, episodes: EpisodeConfig | None = None) -> EpisodeLoop:
    """A loop at step 0. Without `episodes`, the learner acts for itself."""
    loop = unseeded_loop(config, episodes)
    loop.start_run(config.seed, config.run)
    if episodes:
        loop.env.rng.reseed(episodes.seed, episodes.run, ENV_STREAM)
    if config.approximate:
        loop.value_function.reset_weights(config.seed, config.run)
    return loop


@blaming_plugins()
def unseeded_loop(config: RunConfig, episodes: EpisodeConfig | None = None) -> EpisodeLoop:
    """A loop for a kernel that seeds each run itself, far faster than the interpreter would."""
    model = config.world.model_or_none
    episodes = episodes or episode_config_of(config, [config])
    env: Env
    if config.world.program:
        env = new_program_env(config.world.program, new_rng())
    elif model and episodes.exploring_starts:
        env = new_finite_env(model, new_rng(), True)
    else:
        env = config.world.make_env(new_rng())
    value_function = new_value_function(config)
    step_sizes = _new_step_sizes(config)
    if config.has_counted_traces:
        value_function = CountedTraces(value_function, step_sizes.counts)
    policy = policy_for(config)
    if isinstance(env, GymEnv):
        env.handle.step_cap = episodes.step_cap
        if len(env.mask):
            policy = with_masks(policy, key_count(config.world, value_function))
    if config.method.learns_policy and type(policy) is Policy:
        policy = cast(Policy, as_actor_policy(policy))
    return EpisodeLoop(
        env=env,
        value_function=value_function,
        policy=policy,
        step_sizes=step_sizes,
        rule=config.method.rule({"state_size": len(env.state), **config.settings}, model),
        curve=new_bins(CURVE_BINS, 3),
        counters=new_counters(),
        step_cap=episodes.step_cap,
        exploring_starts=episodes.exploring_starts,
        schedules=schedules_for(config),
        reward_curve=reward_curve_for(config),
    )


def with_room(loop: EpisodeLoop) -> EpisodeLoop:
    """The loop, with its rule's arrays grown if they have no room for another step."""
    rule = stepping.with_room(loop.rule)
    return loop if rule is loop.rule else loop._replace(rule=rule)


def _new_step_sizes(config: RunConfig) -> StepSizes:
    world = config.world
    scale = max(1.0, world.largest_reward, abs(config.initial_value))
    if finite := FiniteWorld.or_none(world):
        starting = (abs(value) for row in finite.starting.values() for value in row.values())
        scale = max([scale, *starting])
        if weights := config.settings.get("initial_weights"):
            scale = max(scale, float(np.abs(finite.feature_matrix() * weights).sum(axis=1).max()))
    if expects_huge_values(config):
        scale = LARGEST_SHOWN_VALUE / DIVERGENCE_FACTOR
    if world.program:  # A program's values are shown however far they stray.
        scale = np.inf
    counted_shape = (0, 0)
    if config.alpha_by_count:
        counted_shape = world.state_count, config.columns * config.column_blocks
    alpha = 1.0 if config.alpha is None else config.alpha
    return StepSizes(
        alpha=schedule_of("alpha", alpha, config.schedule_settings),
        counts=np.zeros(counted_shape, np.int64),
        divergence_bound=DIVERGENCE_FACTOR * scale,
        diverged_value=np.zeros(1),
    )
