"""Checks a learner that was read from a file, before any kernel runs on it.

Kernels do not check their indices. So every stored number that serves as an index, a count or the
bound of a loop must lie where a real run could have left it.
"""

import numpy as np
from numpy.typing import ArrayLike

from tdlab.algorithms.batch import BatchRule
from tdlab.algorithms.dqn import Dqn
from tdlab.algorithms.dyna_q import DynaQ, DynaQPlus
from tdlab.algorithms.dynamic_programming import DynamicProgramming
from tdlab.algorithms.lambda_return import OfflineLambdaReturn
from tdlab.algorithms.monte_carlo import MonteCarlo
from tdlab.algorithms.off_policy_mc import OffPolicyMonteCarlo
from tdlab.algorithms.policy_iteration import PolicyIteration
from tdlab.algorithms.prioritized_sweeping import PrioritizedSweeping
from tdlab.algorithms.reinforce import Reinforce, ReinforceWithBaseline
from tdlab.algorithms.support import replay_buffer
from tdlab.algorithms.support.empirical_model import NONE
from tdlab.algorithms.support.sample_model import SampleModel
from tdlab.algorithms.support.trajectory import TrajectoryBuffer
from tdlab.core.errors import InputError
from tdlab.engine import step_log
from tdlab.engine.bins import Bins
from tdlab.engine.learner import Learner
from tdlab.engine.reward_curve import RewardCurve
from tdlab.engine.run_stats import BIN_MASK, BINNED_COUNT, UPDATE_COUNT
from tdlab.engine.step_log import NOT_CHOSEN
from tdlab.engine.value_functions import key_count, weights_of, without_components
from tdlab.io.runs.learner_state import N_STEP_RULES, named_arrays
from tdlab.policies.masked_policy import MaskedPolicy
from tdlab.policies.schedules import VisitSchedule
from tdlab.tape.tape import AS_LEADER, NO_ACTION, TRUNCATED
from tdlab.values.column_traces import LINEAR_WITH_TRACES, TABLES_WITH_TRACES, ColumnTracedTable
from tdlab.values.deep.deep_network import DeepNetwork
from tdlab.values.features.basis import HEADER
from tdlab.values.features.coordinates import StateRing
from tdlab.values.features.feature_cache import FLAGS, NEWER_SLOT, NO_KEY, OLDER_IS_VALID
from tdlab.values.features.rbf import END, FIRST, Rbf
from tdlab.values.features.tiles import Tiles
from tdlab.values.linear import Linear
from tdlab.values.network import Network
from tdlab.values.table import SMALLEST_SCALE, TracedTable
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.finite.recorded_program import IS_UNDER_WAY, POSITION, ProgramEnv
from tdlab.worlds.finite.scripted_env import ScriptedEnv
from tdlab.worlds.gym_env import ACTION_BLOCK, MOVES, SEED, GymEnv

LARGEST_NUMBER = 1e100  # products of such numbers are finite, so a step cannot make NaN of them
LARGEST_COUNT = 2**60


def check_learner(learner: Learner, fresh: Learner, step: int) -> None:
    """`fresh` has the same set-up and has learned nothing. The message continues a sentence."""
    _check_counters(learner, step)
    if not learner.count("diverged"):  # after that, no kernel runs
        _check_magnitudes(learner, fresh)
    _check_environment(learner)
    if isinstance(learner.loop.policy, MaskedPolicy):  # no action could be drawn from an empty one
        _require(learner.loop.policy.legal.any(axis=1), "action mask")
    _check_values(learner)
    _check_rule(learner)
    _check_log(learner, step)


def _require(condition: ArrayLike, what: str) -> None:
    if not np.all(condition):
        raise InputError(f"its {what} is out of range")


def _require_range(numbers: ArrayLike, low: float, end: float, what: str) -> None:
    """From `low` up to but not including `end`."""
    array = np.asarray(numbers)
    _require((low <= array) & (array < end), what)


def _key_count(learner: Learner) -> int:
    """How many numbers can stand for a state in its value function."""
    return key_count(learner.config.world, learner.loop.value_function)


def _action_count(learner: Learner) -> int:
    return len(learner.config.world.action_names)


def _is_in_an_episode(learner: Learner) -> bool:
    return learner.count("length") > 0 and not learner.loop.rule.is_planning()


def _check_counters(learner: Learner, step: int) -> None:
    _require(learner.count("steps") == step, "step")
    for name in "episode_start", "previous_episode_start", "length", "last_length":
        _require_range(learner.count(name), 0, step + 1, "episode's start or length")
    _check_bins(learner.loop.curve, learner.count("episodes"), "learning curve")
    _require_range(learner.loop.step_sizes.counts, 0, LARGEST_COUNT, "count of visits")
    if isinstance(learner.loop.policy.epsilon, VisitSchedule):
        _require_range(learner.loop.policy.epsilon.visits, 0, LARGEST_COUNT, "count of visits")
    if isinstance(learner.loop.reward_curve, RewardCurve):
        _require_range(learner.loop.reward_curve.bins.shift, 0, 50, "curve of rewards")
    if _is_in_an_episode(learner):
        _require_range(learner.count("key"), 0, _key_count(learner), "state")
        _require_range(learner.count("chosen"), NO_ACTION, _action_count(learner), "next action")


def _check_bins(bins: Bins, items: int, what: str) -> None:
    _require_range(items, 0, LARGEST_COUNT, what)
    _require_range(bins.shift, 0, 50, what)
    used = -(-items // (1 << int(bins.shift[0])))
    _require(used <= len(bins.sums), what)
    _require(bins.sums[:used, 0][:-1] > 0, what)


def _check_magnitudes(learner: Learner, fresh: Learner) -> None:
    """Breaking a tie among NaNs would search past the last action."""
    starting = named_arrays(fresh)
    for name, array in named_arrays(learner).items():
        if not name.startswith(("values/", "environment/", "policy/", "step size/")):
            continue
        for field in array.dtype.names or [...]:
            numbers = array[field]
            if numbers.dtype.kind == "f":
                is_ruled_out = np.isneginf(numbers) & np.isneginf(starting[name][field])
                _require((np.abs(numbers, dtype=float) < LARGEST_NUMBER) | is_ruled_out, name)


def _check_state(learner: Learner, states: np.ndarray, what: str) -> None:
    if learner.config.finite:
        _require_range(states, 0, _key_count(learner), what)
    else:
        _require(np.isfinite(states), what)


def _check_environment(learner: Learner) -> None:
    environment, world = learner.loop.env, learner.config.world
    _check_state(learner, environment.state, "state")
    if isinstance(environment, ProgramEnv):
        _check_place_in_program(learner, environment)
        return
    if isinstance(environment, ScriptedEnv):
        _require_range(environment.cursor, 0, len(environment.lines), "place in the episodes")
    if isinstance(environment, GymEnv):
        _require_range(environment.episode[SEED], 0, 2**31, "episode's seed")
        history = environment.history[0]
        past = [episode.actions for episode in history.episodes_after(None)]
        actions = b"".join([*past, history.earlier_actions, environment.actions.tobytes()])
        _require(np.frombuffer(actions, np.uint8) < _action_count(learner), "episode's action")
    if not _is_in_an_episode(learner):
        return
    if FiniteWorld.or_none(world):
        _require(environment.state[0] == learner.count("key"), "state")
        _require(world.can_act_in(tuple(environment.state)), "state")
    if isinstance(environment, ScriptedEnv):
        _require(not environment.is_truncated(), "place in the episodes")
    if isinstance(environment, GymEnv):
        earlier = len(environment.history[0].earlier_actions)
        _require(earlier % ACTION_BLOCK == 0, "episode's length")
        moves = environment.episode[MOVES] - earlier
        _require_range(moves, 0, ACTION_BLOCK, "episode's length")


def _check_place_in_program(learner: Learner, environment: ProgramEnv) -> None:
    position = environment.cursor[POSITION]
    _require(position == learner.count("steps") <= len(environment.steps), "place in the program")
    if _is_in_an_episode(learner):
        is_under_way = environment.cursor[IS_UNDER_WAY] and not environment.is_truncated()
        _require(is_under_way, "place in the program")
        _require(environment.state[0] == learner.count("key"), "state")


def _check_values(learner: Learner) -> None:
    values = without_components(learner.loop.value_function)
    if isinstance(values, (*TABLES_WITH_TRACES, *LINEAR_WITH_TRACES)):
        _require(values.scalars["scale"] >= SMALLEST_SCALE, "scale of traces")
        _require_range(values.scalars["age"], 0, LARGEST_COUNT, "age of traces")
    if isinstance(values, TracedTable):
        _check_traced_pairs(values)
    if isinstance(values, ColumnTracedTable):
        _check_traced_states(values)
    if isinstance(approximator := weights_of(values), Linear | Network):
        _check_feature_cache(approximator, _key_count(learner))
    if isinstance(values, DeepNetwork):
        _check_deep_network(values, _key_count(learner))


def _check_deep_network(network: DeepNetwork, keys: int) -> None:
    if isinstance(network.coordinates, StateRing):
        _require_range(network.coordinates.newest, 0, keys, "newest state")
    optimiser = network.optimiser
    _require(optimiser.squares >= 0, "optimiser's state")
    _require((optimiser.decays >= 0) & (optimiser.decays <= 1), "optimiser's state")


def _check_traced_pairs(table: TracedTable) -> None:
    """A pair is appended whenever its trace is 0, so the list has room only if none is twice."""
    used = int(table.scalars[0]["used"])
    _require_range(used, 0, len(table.traced) + 1, "count of traces")
    pairs = table.traced[:used]
    _require(pairs < table.cells.shape, "list of traces")
    _require(len(np.unique(pairs, axis=0)) == used, "list of traces")
    _require(table.cells["trace"][pairs[:, 0], pairs[:, 1]] != 0, "list of traces")


def _check_traced_states(table: ColumnTracedTable) -> None:
    """Each column's list must hold just the states that are marked as listed, once each."""
    _require_range(table.scalars["used"], 0, len(table.cells) + 1, "count of traces")
    for column, used in enumerate(table.scalars["used"]):
        listed = np.flatnonzero(table.cells["listed"][:, column])
        _require(np.array_equal(np.sort(table.traced[column, :used]), listed), "list of traces")


def _check_feature_cache(approximator: Linear | Network, keys: int) -> None:
    cache = approximator.cache
    _require_range(cache.keys[:FLAGS], NO_KEY, keys, "cached state")
    _require_range(cache.keys[FLAGS], 0, (NEWER_SLOT | OLDER_IS_VALID) + 1, "cached state")
    if isinstance(cache.coordinates, StateRing):
        _require_range(cache.coordinates.newest, 0, keys, "newest state")
    if not isinstance(approximator, Linear):
        return
    basis = approximator.basis
    if isinstance(basis, Rbf):
        first, end = cache.encodings[:, FIRST], cache.encodings[:, END]
        _require(
            (first >= 0) & (first <= end) & (end <= basis.x_gaussians.centres), "cached feature"
        )
    elif isinstance(basis, Tiles):
        tiles = cache.encodings[:, HEADER : basis.encoding_length()]
        _require_range(tiles, 0, len(approximator.weights), "cached feature")


def _check_rule(learner: Learner) -> None:
    rule = learner.loop.rule
    if isinstance(rule, N_STEP_RULES):
        _check_trajectory(learner, rule.trajectory, rule.n)
    elif isinstance(
        rule,
        MonteCarlo
        | OffPolicyMonteCarlo
        | OfflineLambdaReturn
        | Reinforce
        | ReinforceWithBaseline
        | BatchRule,
    ):
        trajectory = rule.episode.trajectory
        _require(trajectory.tau() == 0, "trajectory's time")
        _check_trajectory(learner, trajectory, len(trajectory.entries))
    elif isinstance(rule, DynamicProgramming | PolicyIteration):
        _require_range(rule.sweep.position, 0, LARGEST_COUNT, "place in the sweep")
    if isinstance(rule, OffPolicyMonteCarlo):
        _require_range(rule.total_ratios, 0, LARGEST_NUMBER, "sum of ratios")
        _require(rule.visits_to_go == 0, "count of visits")
        _require_range(rule.episode.trajectory.entries["probability"], 0, 2, "probability")
    if isinstance(rule, BatchRule):
        _check_batch(rule)
    if isinstance(rule, Dqn):
        _check_replay_buffer(learner, rule.buffer)
    if isinstance(rule, DynaQ | DynaQPlus | PrioritizedSweeping):
        _check_sample_model(rule.model)
    if isinstance(rule, PrioritizedSweeping):
        _check_queue(rule)
        _check_predecessors(rule)


def _check_replay_buffer(learner: Learner, buffer: replay_buffer.ReplayBuffer) -> None:
    what = "replay buffer"
    _require_range(buffer.added, 0, LARGEST_COUNT, what)
    rows = buffer.rows[: buffer.size()]
    _require(np.abs(rows) < LARGEST_NUMBER, what)
    _require_range(rows[:, replay_buffer.ACTION], 0, _action_count(learner), what)
    _check_state(learner, rows[:, replay_buffer.STATES :], what)


def _check_sample_model(model: SampleModel) -> None:
    what = "learned model"
    _require_range(model.size(), 0, len(model.entries) + 1, what)
    _require_range(model.counts["steps"], 0, LARGEST_COUNT, what)
    entries = model.entries[: model.size()]
    states, actions = model.numbers.shape
    _require_range((entries["state"], entries["next_state"]), 0, states, what)
    _require_range(entries["action"], 0, actions, what)
    _require_range(entries["tried_at"], 0, model.counts[0]["steps"] + 1, what)
    _require(np.abs(entries["reward"]) < LARGEST_NUMBER, what)
    numbers = np.full(model.numbers.shape, NONE)
    numbers[entries["state"], entries["action"]] = np.arange(len(entries))
    _require((numbers == model.numbers).all() and (numbers != NONE).sum() == len(entries), what)


def _check_queue(rule: PrioritizedSweeping) -> None:
    queue = rule.queue
    capacity = len(rule.model.entries)
    _require(len(queue.places) == capacity < len(queue.heap), "queue")
    _require_range(queue.length, 0, rule.model.size() + 1, "queue")
    queued = queue.heap["entry"][1 : queue.length[0] + 1]
    _require_range(queued, 0, rule.model.size(), "queue")
    _require(queue.places[queued] == np.arange(1, len(queued) + 1), "queue")
    _require(np.count_nonzero(queue.places) == len(queued), "queue")


def _check_predecessors(rule: PrioritizedSweeping) -> None:
    """Links that agree both ways leave no cycle that a list could run into."""
    what = "list of predecessors"
    size = rule.model.size()
    first, links = rule.predecessors
    _require(len(links) == len(rule.model.entries), what)
    before, after = links["previous"][:size], links["next"][:size]
    _require_range(np.concatenate([first, before, after]), NONE, size, what)
    next_states = rule.model.entries["next_state"][:size]
    for one_way, other_way in (before, after), (after, before):
        linked = np.flatnonzero(one_way != NONE)
        _require(other_way[one_way[linked]] == linked, what)
        _require(next_states[one_way[linked]] == next_states[linked], what)
    heads = np.flatnonzero(before == NONE)
    _require(
        (first[next_states[heads]] == heads).all() and (first != NONE).sum() == len(heads), what
    )


def _check_trajectory(learner: Learner, trajectory: TrajectoryBuffer, longest: int) -> None:
    """Fewer than `longest` steps can be pending."""
    entries = trajectory.entries
    pending = int(trajectory.current_time()) - int(trajectory.tau())
    _require(len(entries).bit_count() == 1, "trajectory's length")
    _require_range(trajectory.tau(), 0, LARGEST_COUNT, "trajectory's time")
    _require_range(pending, 0, longest, "trajectory's time")
    _require_range(entries["state"], 0, _key_count(learner), "trajectory's state")
    _require_range(entries["action"], 0, _action_count(learner), "trajectory's action")


def _check_batch(rule: BatchRule) -> None:
    model = rule.empirical_model
    summary = model.summary[0]
    heads = model.newest_outcome
    _require_range(summary["outcomes"], 0, len(model.outcomes) + 1, "count of outcomes")
    outcomes = model.outcomes[: summary["outcomes"]]
    _require_range(heads, NONE, len(outcomes), "list of outcomes")
    previous = outcomes["previous"]  # always an earlier one, so that no list is a cycle
    _require((previous >= NONE) & (previous < np.arange(len(outcomes))), "list of outcomes")
    _require_range(outcomes["next_state"], 0, len(heads), "outcome's state")
    _require_range(outcomes["count"], 1, LARGEST_COUNT, "count of outcomes")
    _require_range(model.pair_counts, 0, LARGEST_COUNT, "count of outcomes")
    _require(model.pair_counts[heads != NONE] > 0, "count of outcomes")
    _require_range(summary["pairs"], 0, len(model.backup_order) + 1, "count of pairs")
    _require((model.backup_order >= 0) & (model.backup_order < heads.shape), "order of backups")
    _require_range(rule.sweeps.progress["episodes"], 0, LARGEST_COUNT, "count of episodes")
    _require_range(rule.sweeps.sweep_number(), 0, LARGEST_COUNT, "count of sweeps")
    if rule.is_planning():
        _require_range(rule.sweeps.sweep_position(), 0, summary["pairs"], "place in the sweep")


def _check_log(learner: Learner, step: int) -> None:
    log, counters = learner.step_log, learner.step_log.tally
    _require(counters[step_log.LOGGED] == step, "step")
    _require(counters[step_log.HAS_MOVED] == 0 and counters[step_log.UPDATES] == 0, "log of steps")
    _require_range(counters[step_log.FORGOTTEN], 0, step + 1, "log of steps")
    _require_range(counters[step_log.CHOICE], 0, AS_LEADER + 1, "log of steps")
    if counters[step_log.HAS_CHOSEN_START]:
        _check_state(learner, log.drop, "chosen start")
        start = tuple(log.drop.astype(learner.loop.env.state.dtype).tolist())
        _require(
            not learner.config.finite or learner.config.world.can_act_in(start), "chosen start"
        )

    open_bin = log.totals.open_bin
    _check_bins(log.totals.errors, int(open_bin[BINNED_COUNT]), "curve of TD errors")
    width = 1 << int(log.totals.errors.shift[0])
    _require(open_bin[BIN_MASK] == width - 1, "curve of TD errors")
    unbinned = int(open_bin[UPDATE_COUNT]) - int(open_bin[BINNED_COUNT])
    _require_range(unbinned, 0, width, "curve of TD errors")

    _, steps, states = log.recent()
    moves, updates = steps[steps["moved"] != 0], steps[steps["updates"] != 0]
    actions, columns = _action_count(learner), learner.config.columns * learner.config.column_blocks
    _check_state(learner, states[steps["moved"] != 0], "logged state")
    _require_range(moves["action"], 0, actions, "logged action")
    _require((moves["next"] < actions) | (moves["next"] == NOT_CHOSEN), "logged action")
    _require_range(moves["how"], 0, AS_LEADER + 1, "log of steps")
    if learner.config.finite:  # Elsewhere nothing is looked up by a past landing.
        _require_range(moves["landing"], 0, _key_count(learner), "logged state")
    _require_range(steps["ending"], 0, TRUNCATED + 1, "log of steps")
    _require_range(updates["key"], 0, _key_count(learner), "logged state")
    _require_range(updates["column"], 0, columns, "logged action")
