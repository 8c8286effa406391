"""One learner at one moment: its episode loop, its step log, and how it takes a change."""

from typing import cast

import numpy as np

from tdlab.algorithms.support.agent import Agent
from tdlab.config.run_config import RunConfig
from tdlab.config.value_ref import ValueRef
from tdlab.core.arrays import as_bytes, changing_arrays, with_arrays
from tdlab.core.errors import InputError
from tdlab.core.paged_copy import PagedCopy, paged_copy
from tdlab.core.plugins import blaming_plugins
from tdlab.engine.action_override import ActionOverride, new_action_override
from tdlab.engine.bins import Series
from tdlab.engine.build import EpisodeConfig, new_loop, unseeded_loop, with_room
from tdlab.engine.loop import NO_LIMIT, EpisodeLoop, run_loop, steps_ahead
from tdlab.engine.remap import carry_over, same_value_function
from tdlab.engine.reward_curve import reward_series
from tdlab.engine.stages import valid_steps
from tdlab.engine.step_log import HAS_CHOSEN_START, LOGGED, RECENT_STEPS, new_step_log
from tdlab.engine.value_functions import copy_weights, put_weights
from tdlab.engine.watchpoint import NOTHING, Watchpoint, new_watchpoint
from tdlab.jit.kernels import kernel_for
from tdlab.policies.masked_policy import MaskedPolicy
from tdlab.tape.record import State
from tdlab.tape.recorder import Recorder
from tdlab.tape.tape import NO_ACTION, Tape
from tdlab.values.components import Components
from tdlab.values.value_function import QueryBuffer, new_query_buffer
from tdlab.worlds.env import Env
from tdlab.worlds.gym_env import GymEnv

SavedArrays = list[np.ndarray | PagedCopy]  # copies of a learner's writable arrays

NO_OVERRIDE = new_action_override()
# One more than the log holds, because a step's entry has a choice that the step before it made.
LOGGED_STEPS = RECENT_STEPS + 1
FAST_KERNEL_PAYS_OFF = 200_000_000  # steps, after which it has been worth compiling


class Learner:
    """An episode loop with the two kernels that can run it.

    `kernel` logs every step. Only the latest steps can be looked at, so `fast_kernel`, which keeps
    running totals alone and is faster, takes all but the last steps of a long stretch.
    """

    def __init__(self, config: RunConfig, episode_config: EpisodeConfig | None = None) -> None:
        """`episode_config` is the leader's, if learners share their experience."""
        self._steps_for_fast_kernel = 0
        self._replay_copy: PagedCopy | None = None  # the latest that was made or restored
        # It has the world's scheduled changes, whereas `config` has the stage that is in force.
        self.scheduled_config = config
        self._build(config.after_step(0), episode_config)

    def _build(self, config: RunConfig, episode_config: EpisodeConfig | None) -> None:
        self.config = config
        self.episode_config = episode_config
        self.loop = new_loop(config, episode_config)
        self.step_log = new_step_log(config.world)
        self._idle_watchpoint = new_watchpoint(NOTHING, self.query_buffer())
        self._find_kernels()

    def _find_kernels(self) -> None:
        self.kernel = kernel_for(run_loop, self.arguments())
        self.fast_kernel = kernel_for(run_loop, self.fast_kernel_arguments())

    def arguments(self) -> tuple:
        """Arguments of the types for which `kernel` is compiled."""
        return self.loop, self.tape(), 0, 0

    def fast_kernel_arguments(self) -> tuple:
        """Arguments of the types for which `fast_kernel` is compiled."""
        return self.loop, Tape(self.step_log.totals), 0, 0

    @property
    def can_use_fast_kernel(self) -> bool:
        """Whether a second kernel is worth having. Beside features, logging costs very little."""
        return not (self.config.approximate or self.kernel.runs_external_code)

    def tape(
        self, action_override: ActionOverride = NO_OVERRIDE, watchpoint: Watchpoint | None = None
    ) -> Tape:
        return Tape(self.step_log, action_override, watchpoint or self._idle_watchpoint)

    def _agent(self, tape: Tape) -> Agent:
        loop = self.loop
        return Agent(loop.value_function, loop.policy, loop.step_sizes, loop.env, tape, 0)

    # Where it stands

    def count(self, name: str) -> int:
        """One of the loop's counters, which `new_counters` lists."""
        return int(self.loop.counters[0][name])

    @property
    def state(self) -> State | None:
        """The state in which the next action is taken, unless a start is still to be sampled."""
        state = self.loop.env.state
        if self.count("length"):
            return tuple(state.tolist())
        if self.step_log.tally[HAS_CHOSEN_START]:
            return tuple(self.step_log.drop.astype(state.dtype).tolist())
        return None

    def next_state(self) -> State:
        """As `state`, but between episodes it is the start that the next one will sample."""
        return self.state or tuple(self._next_episode().state.tolist())

    def _next_episode(self) -> Env:
        """A copy of the environment, at the start of the next episode."""
        env = with_arrays(self.loop.env, map(np.copy, changing_arrays(self.loop.env)))
        env.reset(self.count("episodes"))
        return env

    def legal_actions(self) -> list[int]:
        """The actions that can be taken in `next_state`."""
        if not isinstance(self.loop.policy, MaskedPolicy):
            return self.config.world.legal_actions(self.next_state())
        env = self.loop.env if self.state else self._next_episode()
        return np.flatnonzero(cast(GymEnv, env).mask).tolist()

    @property
    def has_chosen(self) -> bool:
        """Whether the next action has already been selected."""
        return self.count("length") > 0 and self.count("chosen") != NO_ACTION

    @property
    def is_logged(self) -> bool:
        """Whether the log has the latest step. It has not if the fast kernel met a divergence."""
        return self.step_log.tally[LOGGED] == self.count("steps")

    # Learning

    def run(self, tape: Tape, steps: int, episodes: int = NO_LIMIT) -> None:
        """Learn up to either limit, unless the values diverge or a breakpoint is hit."""
        last_step = self.count("steps") + steps
        last_episode = self.count("episodes") + episodes
        while steps > 0 and episodes > 0:
            self.loop = with_room(self.loop)
            step = self.count("steps")
            steps = min(steps, valid_steps(self.scheduled_config.world, step)[1] - step)
            if self._uses_fast_kernel(tape, steps, episodes):
                totals_only = Tape(self.step_log.totals)
                taken = self.fast_kernel(self.loop, totals_only, steps - LOGGED_STEPS, episodes)
                if not self.count("diverged"):
                    self.step_log.tally[LOGGED] += taken
            else:
                self.kernel(self.loop, tape, steps, episodes)
            self.follow_changes()
            if self.count("diverged") or tape.watchpoint.notes[0]["met"]:
                return
            steps = last_step - self.count("steps")
            episodes = last_episode - self.count("episodes")

    def expect(self, steps: int, episodes: int) -> None:
        """Say how far learning will go, so that compiled code is fetched if that pays off."""
        if self.kernel.compiled is None:
            self.kernel.expect(self.arguments(), *steps_ahead(self.loop, steps, episodes))

    def _uses_fast_kernel(self, tape: Tape, steps: int, episodes: int) -> bool:
        """It is compiled once there has been enough work for it."""
        is_observed = (
            tape.action_override is not NO_OVERRIDE or tape.watchpoint is not self._idle_watchpoint
        )
        if is_observed or not self.can_use_fast_kernel or self.step_log.tally[HAS_CHOSEN_START]:
            return False
        # If the episodes could run out first, nobody knows which steps will be the last.
        if not LOGGED_STEPS < steps <= episodes:
            return False
        self._steps_for_fast_kernel += steps
        if self._steps_for_fast_kernel > FAST_KERNEL_PAYS_OFF and self.fast_kernel.compiled is None:
            self.fast_kernel.fetch(self.fast_kernel_arguments())
        return self.fast_kernel.compiled is not None

    def recorder(self, tape: Tape) -> Recorder:
        return Recorder.around(tape, self.loop.value_function.state_of, self.step_log.last_choice())

    def record_step(self, recorder: Recorder) -> None:
        """Take one step in the interpreter, into the recorder."""
        self.loop = with_room(self.loop)
        with blaming_plugins():
            self.loop.advance(recorder, 1, 1)
        if recorder.record.state and not self.config.method.chooses_ahead:
            recorder.record.chosen_now = True  # also if `choose_ahead` did it a moment earlier
        self.follow_changes()

    def follow_changes(self) -> None:
        """Take the stage of a changing world that is in force at this step."""
        config = self.scheduled_config.after_step(self.count("steps"))
        if config is not self.config:
            self._change_in_place(config, self.episode_config)

    def choose_ahead(self, tape: Tape) -> None:
        """Select the next action now, as the next step would, so that followers can use it."""
        if self.count("length") and not self.has_chosen:
            self.loop.counters[0]["chosen"] = self._agent(tape).select_action(self.count("key"))

    # Checkpoints

    def arrays(self) -> list[np.ndarray]:
        """Every array that a step can change."""
        return list(changing_arrays((self.loop, self.step_log)))

    def copy_arrays(self) -> SavedArrays:
        """Copy `arrays`. A replay buffer's copy shares its unchanged pages with the one before."""
        replay_rows = self.loop.rule.replay_rows()
        copies: SavedArrays = []
        for array in self.arrays():
            if array is replay_rows:
                self._replay_copy = paged_copy(array, self._replay_copy)
                copies.append(self._replay_copy)
            else:
                copies.append(as_bytes(array).copy().view(array.dtype))
        return copies

    def restore(
        self, config: RunConfig, episode_config: EpisodeConfig | None, arrays: SavedArrays
    ) -> None:
        """Return to the moment at which `arrays` were copied, under its configuration."""
        if config is not self.scheduled_config or episode_config != self.episode_config:
            self.scheduled_config = config
            self._build(config.after_step(0), episode_config)
        ours = self.arrays()
        for index, saved in enumerate(arrays):
            if isinstance(saved, PagedCopy):
                self._replay_copy = saved
                np.concatenate(saved.pages, out=ours[index])
            elif ours[index].shape == saved.shape:
                as_bytes(ours[index])[...] = as_bytes(saved)  # in place, to keep its alignment
            else:
                ours[index] = saved.copy()  # a buffer that has grown
        self.loop = with_arrays(self.loop, iter(ours))
        staged = config.after_step(self.count("steps"))
        if staged is not self.config:
            self.config = staged
            self.loop = with_arrays(
                unseeded_loop(staged, episode_config), changing_arrays(self.loop)
            )

    # Changes from outside

    def change(self, config: RunConfig, episode_config: EpisodeConfig | None) -> None:
        """Take new live parameters or an edited world, and keep what has been learned."""
        old_config = self.config
        self.scheduled_config = config
        config = config.after_step(self.count("steps"))
        if (
            old_config.method is config.method
            and old_config.has_counted_traces == config.has_counted_traces
            and old_config.world.same_layout(config.world)
            and same_value_function(old_config, config)
        ):
            self._change_in_place(config, episode_config)
        else:
            self.truncate_episode()
            old_parts = self.loop, self.step_log
            self._build(config, episode_config)
            carry_over(old_config, old_parts, config, (self.loop, self.step_log))
        self.loop.follow_schedules()

    def _change_in_place(self, config: RunConfig, episode_config: EpisodeConfig | None) -> None:
        """A new loop takes over the old one's arrays, as states and actions keep their numbers."""
        state = None if self.loop.rule.is_planning() else self.state
        if state and not config.world.can_act_in(state):
            self.truncate_episode()
        old = self.loop
        new = new_loop(config, episode_config)
        old_types = _optional_types(old)
        if new.step_sizes.counts.shape != old.step_sizes.counts.shape:  # α = 1/N counts from now on
            old = old._replace(step_sizes=new.step_sizes)
        # Parts that have other arrays than before begin afresh.
        if type(new.policy.epsilon) is not type(old.policy.epsilon):
            old = old._replace(policy=old.policy._replace(epsilon=new.policy.epsilon))
        if type(new.reward_curve) is not type(old.reward_curve):
            old = old._replace(reward_curve=new.reward_curve)
        self.config = config
        self.episode_config = episode_config
        self.loop = with_arrays(new, changing_arrays(old))
        if _optional_types(new) != old_types:
            self._find_kernels()

    def take_weights(self, weights: np.ndarray) -> None:
        """Replace all that has been learned. Illegal actions keep their value of −∞."""
        ours = copy_weights(self.loop.value_function)
        if weights.shape != ours.shape:
            raise InputError("The saved values do not fit this world and method.")
        weights = np.where(np.isneginf(ours), ours, np.nan_to_num(weights))
        put_weights(self.loop.value_function, weights)

    def take_counts(self, counts: np.ndarray) -> None:
        """Replace the counts of updates behind α = 1/N."""
        if counts.shape == self.loop.step_sizes.counts.shape:
            self.loop.step_sizes.counts[...] = counts.clip(0, NO_LIMIT // 8)

    def drop(self, state: State) -> None:
        """Truncate the episode, and begin the next one in this state."""
        self.truncate_episode()
        self.step_log.drop[:] = state
        self.step_log.tally[HAS_CHOSEN_START] = 1

    def truncate_episode(self) -> None:
        """End the episode as a step cap would."""
        self.step_log.tally[HAS_CHOSEN_START] = 0
        self.loop.truncate_episode()

    def overwrite(self, value_ref: ValueRef, value: float) -> None:
        """Set one value, if this learner has it."""
        if found := value_ref.find_in(self.config):
            state, column = found
            self.loop.value_function.overwrite(self.query_buffer(state), column, value)

    # What it has learned

    def query_buffer(self, state: State = (), columns: int = 0) -> QueryBuffer:
        """Room to evaluate a state. `columns` widens each block, as to one for every action."""
        columns = (columns or self.config.columns) * self.config.column_blocks
        buffer = new_query_buffer(self.loop.value_function, len(self.loop.env.state), columns)
        buffer.state[: len(state)] = state
        return buffer

    def values_at(self, state: State) -> np.ndarray:
        """One state's values, by column."""
        buffer = self.query_buffer(state)
        self.loop.value_function.evaluate(buffer)
        return buffer.values

    def value_of(self, value_ref: ValueRef) -> float:
        """NaN if this learner has no such value."""
        found = value_ref.find_in(self.config)
        if found is None:
            return np.nan
        state, column = found
        return float(self.values_at(state)[column])

    def values(self) -> np.ndarray:
        """All values. The last axis is for the action, and has length 1 for state values."""
        return self._masked(self.loop.value_function.all_values(), self.config.learns_q)

    def _masked(self, values: np.ndarray, by_action: bool) -> np.ndarray:
        """With NaN where there is nothing to learn, and 0 at terminal states."""
        model = self.config.world.model_or_none
        if model is None:
            return values
        values = values.reshape(-1, values.shape[-1])
        if self.config.method.is_recorded:  # A student's program may use any entry that it has.
            return np.where(np.isneginf(values), np.nan, values)
        if len(model.legal) and by_action:
            values[~model.legal] = np.nan
        if isinstance(self.loop.policy, MaskedPolicy) and by_action:
            is_untried = self.step_log.totals.all_visits() == 0  # a mask may vary in one state
            values[~self.loop.policy.legal & is_untried] = np.nan
        values[np.flatnonzero(~model.acting)] = np.nan  # a mask of rows is many times slower
        values[np.flatnonzero(model.terminal)] = 0.0
        return values

    def component_values(self) -> list[np.ndarray]:
        """The values of each of the method's components, shaped as `values`. The last axis has
        length 1 for one that learns state values."""
        value_function = self.loop.value_function
        if not isinstance(value_function, Components):
            return []
        blocks = zip(
            self.config.method.components, value_function.all_component_values(), strict=True
        )
        return [
            self._masked(values if component.by_action else values[..., :1], component.by_action)
            for component, values in blocks
        ]

    def ranking(self, values: np.ndarray | None = None) -> np.ndarray | None:
        """[state, action] scores that are largest for the actions that the agent favours.

        `values` spares computing them again.
        """
        if self.config.learns_q:
            return self.values() if values is None else values
        scores = self.loop.rule.action_scores()
        if scores is None and len(self.loop.policy.fixed):
            return self.loop.policy.fixed
        return scores

    def traces(self) -> np.ndarray | None:
        """The eligibility traces that the last update used, shaped as the values. With features,
        they are φ·e."""
        traces = self.loop.value_function.all_traces()
        if traces is not None and self.config.finite:
            return traces.reshape(-1, traces.shape[-1])
        return traces

    def curve(self) -> Series:
        """The learning curve."""
        return self.loop.curve.series(self.count("episodes"))

    def reward_curve(self) -> Series | None:
        """The reward per step, or None unless the task is a continuing one."""
        return reward_series(self.loop.reward_curve, self.count("steps"))

    def average_reward(self) -> float | None:
        """The rule's estimate R̄ of the reward per step, if it has one."""
        estimate = self.loop.rule.average_reward()
        return None if estimate is None else float(estimate[0])


def _optional_types(loop: EpisodeLoop) -> tuple[type, ...]:
    """Return the types of the parts that a live change can exchange, which needs other kernels."""
    parts = loop.step_sizes.alpha, loop.policy.epsilon, loop.schedules, loop.reward_curve
    return tuple(map(type, parts))
