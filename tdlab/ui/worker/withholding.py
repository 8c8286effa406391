"""Keeps what a lesson's question asks for out of the frames, and so out of every panel."""

from dataclasses import dataclass, replace

import numpy as np

from tdlab.api.run import Run
from tdlab.config.value_ref import ValueRef
from tdlab.explain.explanation import Explanation
from tdlab.timeline.playhead import SeekTarget
from tdlab.ui.worker.frame import Frame


@dataclass(frozen=True)
class Withholding:
    """What the frames leave out while the run stands at one moment."""

    goal: SeekTarget
    update: bool  # They show the step only up to its target.
    values: frozenset[tuple[int, ValueRef | None]]  # by learner; None is all of its values

    def applies_to(self, run: Run) -> bool:
        learner = run.timeline.learners[min(self.goal.learner_index, len(run.learners) - 1)]
        ends_episode = learner.count("episode_start") == run.step
        is_at_episode = ends_episode and learner.count("episodes") == self.goal.episodes
        return run.step == self.goal.step or is_at_episode

    def explanation(self, explanation: Explanation) -> Explanation:
        """Return a step's explanation, stopped before the update if that is withheld."""
        return explanation.question() if self.update and explanation.update else explanation

    def frame(self, frame: Frame) -> Frame:
        """Return a frame in which the withheld values are NaN, which no view draws."""
        config = frame.config
        hidden = [value_ref for index, value_ref in self.values if index == frame.learner_index]
        if not hidden:
            return frame
        values = frame.values.copy()
        components = [each.copy() for each in frame.components]
        for value_ref in hidden:
            entry = value_ref.find_in(config) if value_ref and config.finite else None
            for table in values, *components:
                if entry:
                    table[entry[0][0], entry[1] % table.shape[-1]] = np.nan
                elif config.finite:
                    table[...] = np.nan
        scores = None if None in hidden else frame.action_scores
        return replace(frame, values=values, components=components, action_scores=scores)
