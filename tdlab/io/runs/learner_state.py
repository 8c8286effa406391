"""The names under which a saved run holds each array of a learner.

The names belong to the file format. They stay as they are when the engine's classes and fields are
renamed; only the attributes on the right change.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tdlab.algorithms.actor_critic import OneStepActorCritic, TracedActorCritic
from tdlab.algorithms.batch import BatchRule
from tdlab.algorithms.compound_return import CompoundReturn
from tdlab.algorithms.differential_sarsa import DifferentialSarsa
from tdlab.algorithms.dqn import Dqn
from tdlab.algorithms.dyna_q import DynaQ, DynaQPlus
from tdlab.algorithms.dynamic_programming import DynamicProgramming
from tdlab.algorithms.lambda_return import OfflineLambdaReturn
from tdlab.algorithms.monte_carlo import MonteCarlo
from tdlab.algorithms.n_step_sarsa import NStepSarsa
from tdlab.algorithms.n_step_td import NStepTd
from tdlab.algorithms.off_policy_mc import OffPolicyMonteCarlo
from tdlab.algorithms.policy_iteration import PolicyIteration
from tdlab.algorithms.prioritized_sweeping import PrioritizedSweeping
from tdlab.algorithms.q_lambda import WatkinsQLambda
from tdlab.algorithms.q_sigma import QSigma
from tdlab.algorithms.reinforce import Reinforce, ReinforceWithBaseline
from tdlab.algorithms.support.episode_buffer import EpisodeBuffer
from tdlab.algorithms.support.sweep import StateSweep
from tdlab.algorithms.support.trajectory import TrajectoryBuffer
from tdlab.algorithms.true_online_td import TrueOnlineTd
from tdlab.core.arrays import changing_arrays
from tdlab.engine.learner import Learner
from tdlab.engine.reward_curve import RewardCurve
from tdlab.engine.step_log import StepLog
from tdlab.policies.actor_policy import ActorPolicy
from tdlab.policies.masked_policy import MaskedPolicy
from tdlab.policies.schedules import VisitSchedule
from tdlab.values.afterstate_table import AfterstateTable
from tdlab.values.column_traces import LINEAR_WITH_TRACES, ColumnTracedTable
from tdlab.values.components import Components
from tdlab.values.counted_traces import CountedTraces
from tdlab.values.deep.deep_network import DeepNetwork
from tdlab.values.features.coordinates import Coordinates, StateRing
from tdlab.values.features.feature_cache import FeatureCache
from tdlab.values.network import Network
from tdlab.values.table import Table, TracedTable
from tdlab.worlds.finite.recorded_program import ProgramEnv
from tdlab.worlds.finite.scripted_env import ScriptedEnv
from tdlab.worlds.gym_env import GymEnv

N_STEP_RULES = (NStepTd, CompoundReturn, NStepSarsa, QSigma)
PLUG_IN = "plug-in"  # the folder for the arrays of a plug-in's rule
REWARD_SUMS, REWARD_WIDTH = "reward curve/sums", "reward curve/log2 width"  # since version 0.3.0
REPLAY_ROWS = "replay/transitions"  # stored in pages, which checkpoints share
GYM_HISTORY = "environment/history"  # stored as bytes, and left out if there are none


class Named(NamedTuple):
    name: str
    array: np.ndarray


def named_arrays(learner: Learner) -> dict[str, np.ndarray]:
    """Every array that a step can change, by its name in a file."""
    return dict(_of_learner(learner))


def _of_learner(learner: Learner) -> Iterator[Named]:
    loop = learner.loop
    yield from _of_environment(loop.env)
    yield from _of_values(loop.value_function)
    yield Named("policy/epsilon", loop.policy.epsilon.current)
    if isinstance(loop.policy.epsilon, VisitSchedule):
        yield Named("policy/visits", loop.policy.epsilon.visits)
    yield Named("policy/probabilities", loop.policy.probabilities)
    if isinstance(loop.policy, MaskedPolicy):
        yield Named("policy/action masks", loop.policy.legal)
    if isinstance(loop.policy, ActorPolicy):
        yield Named("policy/sampled state", loop.policy.sampled_state)
    yield Named("policy/rng", loop.policy.rng.state)
    yield Named("step size/alpha", loop.step_sizes.alpha.current)
    yield Named("step size/counts", loop.step_sizes.counts)
    yield Named("diverged value", loop.step_sizes.diverged_value)
    yield from _of_rule(loop.rule)
    yield Named("curve/sums", loop.curve.sums)
    yield Named("curve/log2 width", loop.curve.shift)
    if isinstance(loop.reward_curve, RewardCurve):
        yield Named(REWARD_SUMS, loop.reward_curve.bins.sums)
        yield Named(REWARD_WIDTH, loop.reward_curve.bins.shift)
    yield Named("counters", loop.counters)
    yield from _of_log(learner.step_log)


def _of_environment(environment: Any) -> Iterator[Named]:
    if isinstance(environment, ScriptedEnv | ProgramEnv):
        yield Named("environment/script position", environment.cursor)
    if isinstance(environment, GymEnv):
        yield Named("environment/episode", environment.episode)
        yield Named("environment/actions", environment.actions)
        yield Named(GYM_HISTORY, environment.history)
        if len(environment.mask):
            yield Named("environment/action mask", environment.mask)
    yield Named("environment/state", environment.state)
    yield Named("environment/rng", environment.rng.state)


def _of_values(values: Any) -> Iterator[Named]:
    if isinstance(values, Components):
        yield from _of_values(values.inner)
    elif isinstance(values, CountedTraces):  # its counts are those of the step size
        yield from _of_values(values.table)
    elif isinstance(values, AfterstateTable):
        yield from _of_values(values.by_afterstate)
    elif isinstance(values, Table):
        yield Named("values/weights", values.weights)
    elif isinstance(values, TracedTable):
        yield Named("values/traced weights", values.cells)
        yield Named("values/traced pairs", values.traced)
        yield Named("values/table traces", values.scalars)
    elif isinstance(values, ColumnTracedTable):
        yield Named("values/weights with traces by column", values.cells)
        yield Named("values/traced states", values.traced)
        yield Named("values/table traces", values.scalars)
    elif isinstance(values, LINEAR_WITH_TRACES):
        yield from _of_values(values.linear)
        yield Named("values/traces", values.traces)
        yield Named("values/cached trace sums", values.trace_sums)
        yield Named("values/linear traces", values.scalars)
    elif isinstance(values, DeepNetwork):
        yield from _of_coordinates(values.coordinates)
        yield Named("values/weights", values.weights)
        yield Named("values/target weights", values.target_weights)
        yield Named("values/adam means", values.optimiser.means)
        yield Named("values/adam squares", values.optimiser.squares)
        yield Named("values/adam decays", values.optimiser.decays)
        yield Named("values/rng", values.rng.state)
    else:
        yield from _of_feature_cache(values.cache)
        yield Named("values/weights", values.weights)
        if isinstance(values, Network):
            yield Named("values/traces", values.traces)
            yield Named("values/rng", values.rng.state)


def _of_coordinates(coordinates: Coordinates) -> Iterator[Named]:
    if isinstance(coordinates, StateRing):
        yield Named("values/recent states", coordinates.states)
        yield Named("values/newest state", coordinates.newest)


def _of_feature_cache(cache: FeatureCache) -> Iterator[Named]:
    yield from _of_coordinates(cache.coordinates)
    yield Named("values/cached states", cache.keys)
    yield Named("values/cached features", cache.encodings)
    yield Named("values/cached values", cache.values)


def _of_rule(rule: Any) -> Iterator[Named]:
    if isinstance(rule, N_STEP_RULES):
        yield from _of_trajectory(rule.trajectory)
    elif isinstance(rule, MonteCarlo | OfflineLambdaReturn):
        yield from _of_episode(rule.episode)
    elif isinstance(rule, OffPolicyMonteCarlo):
        yield from _of_episode(rule.episode)
        yield Named("importance sampling/total ratios", rule.total_ratios)
        yield Named("importance sampling/visits to go", rule.visits_to_go)
    elif isinstance(rule, BatchRule):
        yield from _of_episode(rule.episode)
        yield Named("model/newest outcomes", rule.empirical_model.newest_outcome)
        yield Named("model/counts", rule.empirical_model.pair_counts)
        yield Named("model/outcomes", rule.empirical_model.outcomes)
        yield Named("model/backup order", rule.empirical_model.backup_order)
        yield Named("model/search", rule.empirical_model.search)
        yield Named("model/sizes", rule.empirical_model.summary)
        yield Named("batch/progress", rule.sweeps.progress)
    elif isinstance(rule, DynamicProgramming):
        yield from _of_sweep(rule.sweep)
        yield Named("sweep/action values", rule.action_values)
    elif isinstance(rule, PolicyIteration):
        yield from _of_sweep(rule.sweep)
        yield Named("iteration/policy", rule.policy)
        yield Named("iteration/action values", rule.action_values)
        yield Named("iteration/progress", rule.progress)
    elif isinstance(rule, WatkinsQLambda):
        yield Named("exploratory action", rule.explored)
    elif isinstance(rule, Reinforce | ReinforceWithBaseline):
        yield from _of_episode(rule.episode)
    elif isinstance(rule, OneStepActorCritic | TracedActorCritic):
        yield Named("policy/discount of updates", rule.discount.current)
    elif isinstance(rule, DifferentialSarsa):
        yield Named("values/average reward", rule.estimate)
    elif isinstance(rule, DynaQ | DynaQPlus | PrioritizedSweeping):
        yield from _of_planning(rule)
    elif isinstance(rule, Dqn):
        yield Named(REPLAY_ROWS, rule.buffer.rows)
        yield Named("replay/count", rule.buffer.added)
    elif isinstance(rule, TrueOnlineTd):
        yield Named("old value", rule.old_value)
    else:  # only plug-ins have further arrays, and a test holds built-in rules to that
        for index, array in enumerate(changing_arrays(rule)):
            yield Named(f"{PLUG_IN}/{index}", array)


def _of_planning(rule: DynaQ | DynaQPlus | PrioritizedSweeping) -> Iterator[Named]:
    yield Named("sample model/entries", rule.model.entries)
    yield Named("sample model/numbers", rule.model.numbers)
    yield Named("sample model/counts", rule.model.counts)
    if isinstance(rule, PrioritizedSweeping):
        yield Named("sample model/first predecessors", rule.predecessors.first)
        yield Named("sample model/links", rule.predecessors.links)
        yield Named("queue/heap", rule.queue.heap)
        yield Named("queue/places", rule.queue.places)
        yield Named("queue/length", rule.queue.length)


def _of_trajectory(trajectory: TrajectoryBuffer) -> Iterator[Named]:
    yield Named("trajectory/steps", trajectory.entries)
    yield Named("trajectory/times", trajectory.times)


def _of_episode(episode: EpisodeBuffer) -> Iterator[Named]:
    yield from _of_trajectory(episode.trajectory)
    yield Named("trajectory/visited", episode.visited)


def _of_log(log: StepLog) -> Iterator[Named]:
    yield Named("log/steps", log.steps)
    yield Named("log/states", log.states)
    yield Named("log/chosen start", log.drop)
    yield Named("visits/low bits", log.totals.low_visits)
    yield Named("visits/high bits", log.totals.high_visits)
    yield Named("td errors/sums", log.totals.errors.sums)
    yield Named("td errors/log2 width", log.totals.errors.shift)
    yield Named("td errors/open bin", log.totals.open_bin)
    yield Named("log/counters", log.tally)


def _of_sweep(sweep: StateSweep) -> Iterator[Named]:
    yield Named("sweep/position", sweep.position)
    yield Named("sweep/old values", sweep.old_values)
