"""The names under which a saved run holds each array of a learner.

The names, of arrays and of the fields of records, belong to the file format. They stay as they are
when the engine's classes and fields are renamed; only the attributes on the right change.
"""

from collections.abc import Iterator, Mapping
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
from tdlab.core.errors import InputError
from tdlab.core.paged_copy import PagedCopy
from tdlab.engine.learner import Learner, SavedArrays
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
from tdlab.worlds.gym_history import GymHistory

N_STEP_RULES = (NStepTd, CompoundReturn, NStepSarsa, QSigma)
PLUG_IN = "plug-in"  # the folder for the arrays of a plug-in's rule
GROWING = (  # their length doubles as needed
    "trajectory/steps",
    "model/outcomes",
    "sample model/entries",
    "sample model/links",
    "queue/heap",
    "queue/places",
)
REWARD_SUMS, REWARD_WIDTH = "reward curve/sums", "reward curve/log2 width"  # since version 0.3.0
REPLAY_ROWS = "replay/transitions"  # stored in pages, which checkpoints share
GYM_HISTORY = "environment/history"  # stored as bytes, and left out if there are none

# For each array of records, {field in the file: field in the engine}.
FIELDS: Mapping[str, Mapping[str, str]] = {
    "values/traced weights": {"weight": "weight", "trace": "trace", "credit paid": "mark"},
    "values/table traces": {"credit": "total", "scale": "scale", "count": "used", "age": "age"},
    "values/weights with traces by column": {
        "weight": "weight",
        "trace": "trace",
        "credit paid": "mark",
        "listed": "listed",
    },
    "values/linear traces": {"scale": "scale", "credit": "credit", "age": "age"},
    "trajectory/steps": {
        "state": "state",
        "action": "action",
        "reward": "reward",
        "probability": "probability",
        "target": "target",
        "old value": "old_value",
    },
    "trajectory/times": {"time": "time", "next update": "tau", "terminated": "terminated"},
    "model/outcomes": {
        "next state": "next_state",
        "previous outcome": "previous",
        "count": "count",
        "reward sum": "reward_sum",
        "return sum": "return_sum",
        "terminated": "terminated",
    },
    "model/search": {
        "status": "status",
        "parent": "parent",
        "action": "action",
        "outcome": "outcome",
    },
    "model/sizes": {"outcomes": "outcomes", "pairs": "pairs", "cyclic": "cyclic"},
    "batch/progress": {
        "episodes": "episodes",
        "sweep": "sweep",
        "position": "position",
        "largest change": "largest_change",
        "largest value": "largest_value",
    },
    "iteration/progress": {
        "policy number": "policy_number",
        "improving": "is_improving",
        "sweeps": "sweeps",
        "changed states": "changed_states",
        "largest change": "largest_change",
    },
    "sample model/entries": {
        "state": "state",
        "action": "action",
        "reward": "reward",
        "next state": "next_state",
        "terminated": "terminated",
        "tried at": "tried_at",
    },
    "sample model/counts": {"entries": "entries", "steps": "steps"},
    "sample model/links": {"previous": "previous", "next": "next"},
    "queue/heap": {"priority": "priority", "entry": "entry"},
    "counters": {
        "steps": "steps",
        "episodes": "episodes",
        "episode length": "length",
        "episode start": "episode_start",
        "previous episode start": "previous_episode_start",
        "previous episode length": "last_length",
        "state": "key",
        "next action": "chosen",
        "truncated": "truncated",
        "diverged": "diverged",
        "episode return": "total",
        "previous episode return": "last_total",
    },
    "log/steps": {
        "reward": "reward",
        "old value": "old",
        "td error": "delta",
        "new value": "new",
        "updated state": "key",
        "landing state": "landing",
        "updates": "updates",
        "action": "action",
        "next action": "next",
        "updated action": "column",
        "choice": "how",
        "ending": "ending",
        "moved": "moved",
    },
}
# The plain arrays that a file holds as one record, with the name and type of each entry.
AS_RECORDS = {
    "td errors/open bin": np.dtype(
        [("sum", "f8"), ("absolute sum", "f8")]
        + [(name, "i8") for name in ("updates", "binned updates", "mask")]
    ),
    "log/counters": np.dtype(
        [
            (name, "i8")
            for name in (
                "steps",
                "forgotten steps",
                "choice",
                "moved",
                "updates",
                "has chosen start",
            )
        ]
    ),
}


class Named(NamedTuple):
    name: str
    array: np.ndarray


def named_arrays(learner: Learner) -> dict[str, np.ndarray]:
    """Every array that a step can change, by its name in a file."""
    return dict(_of_learner(learner))


def stored_form(learner: Learner, arrays: SavedArrays) -> dict[str, Any]:
    """A checkpoint's arrays as a file holds them. `learner` is any under the same set-up."""
    names = {id(array): name for name, array in named_arrays(learner).items()}
    stored: dict[str, Any] = {}
    for ours, array in zip(learner.arrays(), arrays, strict=True):
        name = names[id(ours)]
        if isinstance(array, PagedCopy):
            stored[name] = array
        elif name in FIELDS:
            fields = FIELDS[name]
            stored[name] = np.zeros(array.shape, [(f, array.dtype[fields[f]]) for f in fields])
            for theirs, field in fields.items():
                stored[name][theirs] = array[field]
        elif name in AS_RECORDS:
            stored[name] = np.array([tuple(array)], AS_RECORDS[name])
        elif name != GYM_HISTORY:
            stored[name] = array
        elif content := array[0].to_bytes():
            stored[name] = np.frombuffer(content, np.uint8)
    return stored


def engine_form(learner: Learner, stored: Mapping[str, Any]) -> SavedArrays:
    """The other way round, with the names, shapes and types checked but not the numbers."""
    ours = named_arrays(learner)
    # An earlier version's file lacks the arrays of later options, which are empty unless chosen.
    stored = {name: array for name, array in ours.items() if array.size == 0} | dict(stored)
    if GYM_HISTORY in ours:
        stored = {GYM_HISTORY: np.zeros(0, np.uint8), **stored}
    if REWARD_SUMS in ours and REWARD_SUMS not in stored:  # the curve then begins at this step
        empty = {name: np.zeros_like(ours[name]) for name in (REWARD_SUMS, REWARD_WIDTH)}
        stored = {**stored, **empty}
    if differing := set(ours) ^ set(stored):
        raise InputError(f"its {min(differing)} does not belong to this method, or is missing")
    converted = {id(ours[name]): _converted(name, stored[name], ours[name]) for name in ours}
    return [converted[id(array)] for array in learner.arrays()]


def _converted(name: str, stored: Any, like: np.ndarray) -> np.ndarray | PagedCopy:
    if isinstance(stored, PagedCopy):
        fits = (
            page.dtype == like.dtype and page.shape[1:] == like.shape[1:] for page in stored.pages
        )
        if not (stored.pages and all(fits) and stored.shape == like.shape):
            raise InputError(f"its {name} does not fit its replay buffer")
        return stored
    if name == GYM_HISTORY:
        return np.array([GymHistory.from_bytes(stored.tobytes())], object)
    if name in AS_RECORDS:
        if stored.shape != (1,) or not np.can_cast(stored.dtype, AS_RECORDS[name], "equiv"):
            raise InputError(f"its {name} holds another type of numbers")
        return np.array(stored[0].tolist(), like.dtype)
    has_grown = name in GROWING and stored.ndim == 1 and len(stored) > 0
    if stored.shape != like.shape and not has_grown:
        raise InputError(f"its {name} has the shape {stored.shape}, not {like.shape}")
    array = np.zeros(stored.shape, like.dtype)
    try:
        if name in FIELDS:
            for theirs, field in FIELDS[name].items():
                np.copyto(array[field], stored[theirs], casting="equiv")
        else:
            np.copyto(array, stored, casting="equiv")
    except (TypeError, ValueError, IndexError):
        raise InputError(f"its {name} holds another type of numbers") from None
    return array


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
