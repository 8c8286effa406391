"""Builds a timeline at a saved run's step from its checkpoints, without replaying the run."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from tdlab.core.errors import Diverged, InputError
from tdlab.core.paged_copy import PAGE_COUNT, PagedCopy
from tdlab.engine.bins import Series
from tdlab.engine.learner import Learner, SavedArrays
from tdlab.engine.step_log import LOGGED
from tdlab.engine.value_functions import copy_weights
from tdlab.io.runs import format_1
from tdlab.io.runs.learner_checks import LARGEST_NUMBER, check_learner
from tdlab.io.runs.learner_state import REPLAY_ROWS
from tdlab.io.runs.manifest import Manifest, SavedPoint
from tdlab.io.runs.stored_arrays import engine_form
from tdlab.timeline.checkpoints import Checkpoint, Checkpoints
from tdlab.timeline.events import GroupConfig, LoadWeights
from tdlab.timeline.future import TimelinePoint
from tdlab.timeline.learner_group import LearnerGroup
from tdlab.timeline.playhead import Playhead
from tdlab.timeline.saved_past import Interval, SavedPast, have_equal_curves
from tdlab.timeline.timeline import QUICK_REPLAY, Timeline, TimelineArchive

Arrays = Mapping[str, np.ndarray]
PAGES = "pages"  # the folder of the pages of replay buffers, which a checkpoint lists by number


class Restorer:
    """Restores as much of a saved run as it can. `notice` then says what is missing, if anything.

    `saved_values` has the weights, counts and curves at the saved step, which serve as a fallback
    if the checkpoint of that step is unusable.
    """

    def __init__(self, manifest: Manifest, arrays: Arrays, saved_values: LoadWeights) -> None:
        self._manifest = manifest
        self._saved_values = saved_values
        # The arrays by name, for each (checkpoint number, learner index).
        self._stored_arrays: dict[tuple[int, int], dict[str, Any]] = defaultdict(dict)
        for member, array in arrays.items():
            folder, *rest = member.split("/", 3)
            if folder == "checkpoints" and len(rest) == 3:
                self._stored_arrays[int(rest[0]), int(rest[1])][rest[2]] = array
        for stored in self._stored_arrays.values():
            if REPLAY_ROWS in stored:
                names = (f"{PAGES}/{number}" for number in stored[REPLAY_ROWS].ravel()[:PAGE_COUNT])
                stored[REPLAY_ROWS] = PagedCopy([arrays[name] for name in names if name in arrays])
        self._saved_points = manifest.checkpoints
        if manifest.version == 1 and not manifest.problem:
            self._saved_points = format_1.checkpoint_points(manifest, arrays)
        self._learner_groups: dict[GroupConfig, tuple[LearnerGroup, LearnerGroup]] = {}
        self._cause = "it has no checkpoint there"  # why the saved step is not restored whole
        self.notice = ""

    def timeline(self, is_same_installation: bool) -> Timeline:
        """Return the timeline. Another installation's past is verified when first visited."""
        manifest = self._manifest
        saved = self._restore_checkpoints()
        is_trusted = is_same_installation and len(saved) == len(self._saved_points)
        present_point = manifest.present.point_at(manifest.step)
        if all(point != present_point for _, point in saved):
            present = self._rebuild_present(present_point, Checkpoints(list(saved.values())))
            saved[SavedPoint(manifest.present, present_point)] = present
            is_trusted = False
        pinned = list(saved.values())
        expected: dict[SavedPoint, Checkpoint | list[Series]] = dict(saved)
        for future in manifest.futures:
            # A recorded program's moves decide its curves, so those could verify nothing.
            is_pinned = any(each.point == future.point_at(future.end) for each in pinned)
            if not (is_pinned or manifest.group_config.world.program):
                expected[SavedPoint(future, future.point_at(future.end))] = future.curves
        checkpoints = Checkpoints(pinned)
        past = SavedPast(
            [
                _interval_up_to(saved_point, expected[saved_point], checkpoints)
                for saved_point in expected
                if saved_point.point.step
                and (not is_trusted or saved_point.point in manifest.unverified)
            ]
        )
        return Timeline.from_archive(
            TimelineArchive(manifest.futures, manifest.present, manifest.step, pinned, past)
        )

    def _restore_checkpoints(self) -> dict[SavedPoint, Checkpoint]:
        """Return the checkpoints that pass their checks. A replay can replace the others."""
        checkpoints = {}
        for number, saved_point in enumerate(self._saved_points):
            try:
                checkpoints[saved_point] = self._restore_checkpoint(number, saved_point)
            except InputError as error:
                self._cause = str(error)
        return checkpoints

    def _restore_checkpoint(self, number: int, saved_point: SavedPoint) -> Checkpoint:
        future, point = saved_point
        if not (future.descends_from(point) and point.last.moment <= point.step <= future.end):
            raise InputError("a checkpoint does not lie on its future")
        group_config = future.group_config_of(point)
        fresh, learner_group = self._learner_groups_of(group_config)
        arrays = []
        for learner_index, learner in enumerate(fresh.learners):
            stored = self._stored_arrays[number, learner_index]
            if self._manifest.version == 1:
                stored = format_1.with_names(learner, stored)
            arrays.append(engine_form(learner, stored))
        learner_group.restore(group_config, arrays)
        return self._checked_checkpoint(learner_group, point, arrays)

    def _learner_groups_of(self, group_config: GroupConfig) -> tuple[LearnerGroup, LearnerGroup]:
        """Return a group that stays untrained, and one to restore checkpoints into.

        Both are cached, because the next checkpoint usually has the same configuration.
        """
        if group_config not in self._learner_groups:
            self._learner_groups = {
                group_config: (LearnerGroup(group_config), LearnerGroup(group_config))
            }
        return self._learner_groups[group_config]

    def _checked_checkpoint(
        self, learner_group: LearnerGroup, point: TimelinePoint, arrays: list[SavedArrays]
    ) -> Checkpoint:
        """Return a checkpoint of these learners, or raise InputError if one is invalid."""
        fresh = self._learner_groups_of(learner_group.group_config)[0]
        for learner, fresh_learner in zip(learner_group.learners, fresh.learners, strict=True):
            check_learner(learner, fresh_learner, point.step)
        episodes = [learner.count("episodes") for learner in learner_group.learners]
        return Checkpoint(point, learner_group.group_config, episodes, arrays)

    def _rebuild_present(self, point: TimelinePoint, checkpoints: Checkpoints) -> Checkpoint:
        """Make a checkpoint of the saved step, for a file that has no usable one.

        A short replay is tried first, since format 1 stores only the step before. Failing that,
        fresh learners get the saved weights, counts and curves.
        """
        future = self._manifest.present
        saved_values = self._saved_values
        learner_group = self._replay_to(point, checkpoints)
        if learner_group is None or self._manifest.problem:
            self.notice = self._partial_restore_notice()
        if learner_group is None:
            learner_group = LearnerGroup(future.group_config_of(point))
            for learner_index, learner in enumerate(learner_group.learners):
                _skip_to(
                    learner,
                    point.step,
                    saved_values.counts[learner_index],
                    saved_values.curves[learner_index],
                )
        for learner, weights in zip(learner_group.learners, saved_values.weights, strict=True):
            if not np.array_equal(
                copy_weights(learner.loop.value_function), weights, equal_nan=True
            ):
                learner.take_weights(weights)
                learner.loop.counters["diverged"] |= not _is_bounded(weights)
        return self._checked_checkpoint(learner_group, point, learner_group.copy_arrays())

    def _replay_to(self, point: TimelinePoint, checkpoints: Checkpoints) -> LearnerGroup | None:
        """Return the learners at this point, if a short replay gives the saved curves there."""
        future = self._manifest.present
        start = checkpoints.latest(future, lambda each: each.step <= point.step)
        if point.step - (start.step if start else 0) > QUICK_REPLAY:
            return None
        playhead = Playhead(future, checkpoints, start=start, saves=False)
        try:
            while playhead.step < point.step:
                playhead.record_step()  # This never waits for the compiler.
        except (Diverged, InputError) as error:
            self._cause = f"its last steps fail here ({error})"
            return None
        is_equal = all(
            map(have_equal_curves, playhead.learner_group.learners, self._saved_values.curves)
        )
        return playhead.learner_group if is_equal else None

    def _partial_restore_notice(self) -> str:
        opening = "This run opens at its step with its values and learning curves."
        if problem := self._manifest.problem:
            return f"{opening} Its marks and other futures cannot be read: {problem}"
        return (
            f"{opening} It goes on with a new episode, without its traces and its counts of "
            f"visits, because {self._cause}."
        )


def _interval_up_to(
    saved_point: SavedPoint, expected: Checkpoint | list[Series], checkpoints: Checkpoints
) -> Interval:
    """Return the interval from the previous checkpoint to this point."""
    future, end = saved_point
    start = checkpoints.latest(future, lambda each: each.step < end.step)
    return Interval(start, end, future.events[: end.applied], expected)


def _is_bounded(weights: np.ndarray) -> bool:
    """Whether no weight has diverged. −∞ stands for an action that a state lacks."""
    return bool((np.isneginf(weights) | (np.abs(weights) < LARGEST_NUMBER)).all())


def _skip_to(learner: Learner, step: int, counts: np.ndarray, curve: Series) -> None:
    """Move a fresh learner to a later step, at which it is about to start an episode."""
    loop = learner.loop
    learner.take_counts(counts)
    loop.curve.fill(curve)
    for name in "steps", "episode_start", "previous_episode_start":
        loop.counters[name] = step
    loop.counters["episodes"] = curve.ends[-1] if len(curve.ends) else 0
    loop.follow_schedules()
    learner.follow_changes()
    learner.step_log.tally[LOGGED] = step
    learner.step_log.forget_recent()
