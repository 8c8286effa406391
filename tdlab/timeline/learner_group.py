"""The learners of a run, which all take the same number of steps."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tdlab.engine.action_override import ActionOverride, new_action_override
from tdlab.engine.build import EpisodeConfig, episode_config_of
from tdlab.engine.learner import NO_OVERRIDE, Learner, SavedArrays
from tdlab.engine.step_log import NOT_CHOSEN, RECENT_STEPS
from tdlab.engine.time_slices import SliceSizer
from tdlab.engine.watchpoint import Watchpoint
from tdlab.tape.record import StepRecord
from tdlab.tape.tape import AS_LEADER, BY_USER, NO_ACTION, ONGOING, Tape
from tdlab.timeline.events import (
    ConfigChange,
    Event,
    ForceAction,
    GroupConfig,
    LoadWeights,
    SetValue,
    Teleport,
)

SLICE_SECONDS = 0.003
MAX_LOADED_WEIGHT = 1e99  # weights from a file are clipped, so that no sum of them overflows


class Focus(NamedTuple):
    """Names the learner whose episodes are counted, and what observes that learner."""

    learner_index: int = 0
    watchpoint: Watchpoint | None = None
    on_update: Callable[[], None] | None = None  # called after each update of a recorded step


class LearnerGroup:
    """One to four learners that advance in lockstep.

    A follower uses the leader's random stream for the environment and takes the leader's actions,
    so it sees the same transitions.
    """

    def __init__(self, group_config: GroupConfig) -> None:
        self.group_config = group_config
        self.learners = [Learner(config, self._episode_config) for config in group_config.configs]
        self._slice_sizer = SliceSizer(SLICE_SECONDS, initial_steps=2)

    @property
    def _episode_config(self) -> EpisodeConfig | None:
        """The settings that the leader imposes on all episodes, or None without a leader."""
        leader = self.group_config.leader
        if leader is None:
            return None
        configs = self.group_config.configs
        return episode_config_of(configs[leader], configs)

    @property
    def step(self) -> int:
        return min(learner.count("steps") for learner in self.learners)

    @property
    def is_in_sync(self) -> bool:
        """Whether all learners are at the same step, with their step logs up to date.

        A learner that diverges can stop before the others do, or in the middle of its fast path.
        """
        counts = {learner.count("steps") for learner in self.learners}
        return len(counts) == 1 and all(learner.is_logged for learner in self.learners)

    def episode_counts(self) -> list[int]:
        """Return the number of episodes that each learner has finished."""
        return [learner.count("episodes") for learner in self.learners]

    def _stepping_order(self, focus: Focus) -> list[int]:
        """Return the learners' indices, starting with the one that decides how far all go."""
        leader = self.group_config.leader
        first = focus.learner_index if leader is None else leader
        others = [index for index in range(len(self.learners)) if index != first]
        return [first, *others]

    def _tape(self, index: int, action_override: ActionOverride, focus: Focus) -> Tape:
        watchpoint = focus.watchpoint if index == focus.learner_index else None
        return self.learners[index].tape(action_override, watchpoint)

    def run_slice(self, steps: int, episodes: int, focus: Focus, seconds: float) -> None:
        """Learn for about `seconds`, but for no more than these steps or episodes."""
        first, *others = self._stepping_order(focus)
        if focus.watchpoint is None:  # which could stop the run at any step
            for learner in self.learners:
                learner.expect(steps, episodes)
        start_step = self.step
        start_time = time.perf_counter()
        steps = min(steps, self._slice_sizer.steps_in(seconds))
        if self.group_config.leader is not None:
            # Followers read the leader's actions from its step log.
            steps = min(steps, RECENT_STEPS)
        self.learners[first].run(self._tape(first, NO_OVERRIDE, focus), steps, episodes)
        steps_taken = self.learners[first].count("steps") - start_step
        leader_actions = self._leader_actions(start_step, NO_OVERRIDE)
        for index in others:
            self.learners[index].run(self._tape(index, leader_actions, focus), steps_taken)
        self._slice_sizer.measure(steps_taken, time.perf_counter() - start_time)

    def record_step(self, forced: ForceAction | None, focus: Focus) -> list[StepRecord]:
        """Take one step in the interpreter, and return each learner's full record of it."""
        start_step = self.step
        records: dict[int, StepRecord] = {}
        leader_actions: ActionOverride | None = None
        for index in self._stepping_order(focus):
            if leader_actions is not None:
                action_override = leader_actions
            elif forced and index in forced.actions:
                action, next_action = forced.actions[index]
                actions = (action, next_action, next_action)  # A′ is also the next step's A
                action_override = new_action_override(actions, start_step, BY_USER)
            else:
                action_override = NO_OVERRIDE
            learner = self.learners[index]
            recorder = learner.recorder(self._tape(index, action_override, focus))
            if index == focus.learner_index and focus.on_update:
                recorder.on_update = focus.on_update
            learner.record_step(recorder)
            records[index] = recorder.record
            if index == self.group_config.leader:
                leader_actions = self._leader_actions(start_step, action_override)
        return [records[index] for index in sorted(records)]

    def _leader_actions(self, start_step: int, leader_override: ActionOverride) -> ActionOverride:
        """Return the leader's A and A′ of each step since `start_step`, for its followers."""
        if self.group_config.leader is None:
            return NO_OVERRIDE
        leader = self.learners[self.group_config.leader]
        leader.choose_ahead(leader.tape(leader_override))
        steps = leader.step_log.steps[np.arange(start_step, leader.count("steps")) % RECENT_STEPS]
        actions = steps["action"].astype(int)
        # Within an episode A′ is the next step's A. At its end, only the step log can tell.
        next_in_episode = np.append(actions[1:], leader.count("chosen"))[: len(actions)]
        next_at_end = steps["next"].astype(int)
        next_at_end[next_at_end == NOT_CHOSEN] = NO_ACTION
        next_actions = np.where(steps["ending"] == ONGOING, next_in_episode, next_at_end)
        interleaved = np.column_stack([actions, next_actions]).ravel()
        return new_action_override(interleaved, start_step, AS_LEADER)

    def apply(self, event: Event) -> None:
        """Apply an event between steps. A `ForceAction` goes to `record_step` instead."""
        if isinstance(event, ConfigChange):
            self._change_config(event.group_config)
        elif isinstance(event, LoadWeights):
            self._load_weights(event)
        elif isinstance(event, SetValue):
            for index in event.learner_indices:
                self.learners[index].overwrite(event.value_ref, event.value)
        elif isinstance(event, Teleport):
            self._teleport(event)

    def _change_config(self, group_config: GroupConfig) -> None:
        self.group_config = group_config
        episodes_before = self.episode_counts()
        for learner, config in zip(self.learners, group_config.configs, strict=True):
            is_same = config is learner.scheduled_config
            if not is_same or self._episode_config != learner.episode_config:
                learner.change(config, self._episode_config)
        if group_config.leader is not None and self.episode_counts() != episodes_before:
            # The change has truncated one learner's episode, and all of them share that episode.
            for learner in self.learners:
                learner.truncate_episode()

    def _load_weights(self, event: LoadWeights) -> None:
        for index, learner in enumerate(self.learners):
            learner.take_weights(event.weights[index].clip(-MAX_LOADED_WEIGHT, MAX_LOADED_WEIGHT))
            learner.take_counts(event.counts[index])

    def _teleport(self, event: Teleport) -> None:
        world = self.group_config.world.after_step(event.step)
        state = world.state_at(event.location)
        if state and world.can_act_in(state):
            for index in event.learner_indices:
                self.learners[index].drop(state)

    def copy_arrays(self) -> list[SavedArrays]:
        """Return a copy of each learner's writable arrays, for a checkpoint."""
        return [learner.copy_arrays() for learner in self.learners]

    def restore(self, group_config: GroupConfig, arrays: list[SavedArrays]) -> None:
        """Return to the state that `copy_arrays` copied under this configuration."""
        self.group_config = group_config
        for learner, config, saved in zip(self.learners, group_config.configs, arrays, strict=True):
            learner.restore(config, self._episode_config, saved)
