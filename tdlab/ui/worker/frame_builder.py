"""Builds frames from a run.

A run always stands between two steps. The cursor that lets the user walk through the updates and
lines of the latest step is kept here, and so is what Drive and Predict hide from the user.
"""

import numpy as np
from numpy.typing import ArrayLike

from tdlab.api.run import Run
from tdlab.debugger.controls import driven_learner_index, why_no_driving
from tdlab.debugger.quiz import why_no_question
from tdlab.debugger.weight_update import overlay_of
from tdlab.engine.step_log import FORGOTTEN, RECENT_STEPS
from tdlab.explain.event_labels import EventMark, marks_of
from tdlab.explain.explanation import Explanation
from tdlab.tape.record import State
from tdlab.timeline.events import LoadWeights
from tdlab.timeline.timeline import Timeline
from tdlab.ui.worker.frame import WEIGHTS, Frame, TimelineSnapshot
from tdlab.ui.worker.frame_extras import ExtrasBuilder
from tdlab.ui.worker.withholding import Withholding

WHOLE_STEP = -1, None  # the cursor after a step's last update and line
MAX_MODEL_PAIRS = 300_000  # a larger learned model would take too long to copy for every frame
MAX_OTHER_CURVES = 4  # of other futures


class FrameBuilder:
    """Copies what the views need out of the run, at the cursor."""

    def __init__(self) -> None:
        self.extras: frozenset[str] = frozenset()  # the names of the optional arrays to include
        self.earlier_step: int | None = None  # to explain in place of the latest
        self.cursor: tuple[int, int | None] = WHOLE_STEP  # the update, and the line of pseudocode
        self.driving = False
        self.predicting = False
        self.revealed: tuple[int, int] | None = None  # the step and update that Predict may show
        self.withholding: Withholding | None = None  # by a lesson's page
        self._extras_builder = ExtrasBuilder()
        self._marks: list[EventMark] = []
        self._marks_key: object = None

    def show_latest_step(self) -> None:
        self.earlier_step = None
        self.cursor = WHOLE_STEP

    def move_cursor(self, explanation: Explanation) -> None:
        """Put the cursor at the update and line where an explanation stands."""
        is_summary = explanation.update is explanation.summary.update or explanation.index < 0
        if explanation.line is None and explanation.is_over and is_summary:
            self.cursor = WHOLE_STEP
        else:
            self.cursor = explanation.index, explanation.line

    def at_cursor(self, run: Run) -> Explanation | None:
        """Explain the latest step up to the cursor. Return None if there is no step to explain."""
        if not (run.step and run.timeline.can_recall(run.step)):
            return None
        explanation = run.explain()
        return explanation.at(*self.cursor) if _is_drawable(run, run.step) else explanation

    def is_asking(self, run: Run) -> bool:
        """Return whether Predict is waiting for the user's answer."""
        explanation = self._visible_explanation(run)
        return explanation is not None and explanation.asking

    def build_frames(self, focused: Run) -> list[Frame]:
        """Build a frame for each learner in the timeline of the run in focus."""
        timeline = focused.timeline
        runs = [Run.on(timeline, index) for index in range(len(timeline.learners))]
        focused_explanation = self._visible_explanation(focused)
        withholding = self.withholding
        if withholding and not withholding.applies_to(focused):
            withholding = None
        frames = []
        for run in runs:
            explanation = focused_explanation
            if focused_explanation and run.learner_index != focused.learner_index:
                explanation = self._explanation_beside(run, focused_explanation)
            if explanation and explanation.index < 0 and explanation.line is None:
                explanation = explanation.summary
            if withholding and explanation:
                explanation = withholding.explanation(explanation)
            frame = self._build_frame(run, explanation)
            frames.append(withholding.frame(frame) if withholding else frame)
        return frames

    def timeline_snapshot(self, timeline: Timeline, learner_index: int) -> TimelineSnapshot:
        future = timeline.future
        marks_key = future.events, learner_index
        if marks_key != self._marks_key:
            self._marks = marks_of(future, learner_index)
            self._marks_key = marks_key
        others = [each for each in timeline.futures if each is not future][-MAX_OTHER_CURVES:]
        compared = [future, *others] if timeline.step < future.end else others
        curves = [each.curves[learner_index] for each in compared]
        # A run that goes on from loaded weights also shows the curve of the run that made them.
        # The weights are loaded by the event that follows the first configuration.
        for event in future.events[1:2]:
            if isinstance(event, LoadWeights):
                curves.append(event.curves[learner_index])
        return TimelineSnapshot(
            timeline.group_config, future, future.end, self._marks, list(timeline.futures), curves
        )

    def _awaits_next_action(self, run: Run) -> bool:
        """Return whether the latest step holds an A′ that the driver's next key will replace."""
        leader = run.timeline.learners[driven_learner_index(run.timeline, run.learner_index)]
        is_driven = self.driving and not why_no_driving(run.config) and leader.has_chosen
        return is_driven and run.config.method.chooses_ahead and self.cursor == WHOLE_STEP

    def _visible_explanation(self, run: Run) -> Explanation | None:
        """Explain the step on screen, without the parts that Drive and Predict hold back."""
        explanation = self.at_cursor(run)
        if explanation is None:
            return None
        if self.earlier_step:
            return run.explain(self.earlier_step)
        # In Drive, the latest step is shown only up to the choice of A′, which the next key makes.
        unfinished = None
        if self._awaits_next_action(run) and run.timeline.can_recall(run.step - 1):
            unfinished = _at_first_update(explanation).just_before("choose next")
            if run.step == 1:
                return unfinished
            # The latest update that Predict can ask about is then that of the step before.
            explanation = run.explain(run.step - 1)
        if self._must_be_predicted(run, explanation):
            return explanation.question()
        return unfinished or explanation

    def _must_be_predicted(self, run: Run, explanation: Explanation) -> bool:
        return (
            self.predicting
            and explanation.update is not None
            and (explanation.number, explanation.update_number) != self.revealed
            and not why_no_question(explanation.config)
            and _is_drawable(run, explanation.number)
        )

    def _explanation_beside(self, run: Run, focused: Explanation) -> Explanation:
        """Explain another learner's step, no further than the learner in focus has got."""
        explanation = run.explain(focused.number)
        start = _at_first_update(explanation)
        shares_experience = run.timeline.group_config.leader is not None
        if shares_experience and self._awaits_next_action(run) and focused.number == run.step:
            return start.just_before("choose next")
        if focused.asking or (self.cursor != WHOLE_STEP and not focused.is_over):
            has_acted = focused.has("act") or explanation.config.method.is_model_based
            return start.just_before("target" if has_acted else "act")
        return explanation

    def _build_frame(self, run: Run, explanation: Explanation | None) -> Frame:
        timeline = run.timeline
        latest = run.learner
        between_episodes = latest.count("episode_start") == run.step
        episode_start = latest.count(
            "previous_episode_start" if between_episodes else "episode_start"
        )
        pending = _state_action_array(latest.loop.rule.waiting())
        shown = explanation if explanation and _is_drawable(run, explanation.number) else None
        previous_step = self._previous_step(run, explanation, episode_start)
        learner = latest
        if shown and not shown.is_over:
            learner = timeline.learner_mid_step(
                shown.number, run.learner_index, shown.updates_written
            )
            if shown.config.method.has_delayed_updates:
                to_come = shown.record.updates[shown.updates_written :]
                pairs = [(update.state[0], update.action) for update in to_come]
                pending = np.concatenate([_state_action_array(pairs), pending])
        values = learner.values()
        column = shown.written[1] if shown and shown.written else 0
        shows_present = learner is latest and not self.earlier_step
        shows_model = values.size <= MAX_MODEL_PAIRS
        return Frame(
            learner_index=run.learner_index,
            config=latest.config,
            step=run.step,
            episode=max(1, run.episodes) if between_episodes else run.episodes + 1,
            episode_start=episode_start,
            values=values,
            components=learner.component_values(),
            action_scores=learner.ranking(values),
            waiting=pending,
            overlay=overlay_of(learner, column) if WEIGHTS in self.extras else None,
            recent=learner.step_log.recent(),
            curve=learner.curve(),
            reward_curve=learner.reward_curve(),
            errors=learner.step_log.totals.error_series(),
            explanation=explanation,
            shown=shown,
            previous_step=previous_step,
            standing_state=self._state_between_episodes(run) if shows_present else None,
            drivable_actions=self._drivable_actions(run),
            learned_model=learner.loop.rule.learned_model() if shows_model else None,
            divergence=timeline.present.divergence,
            # This comes last because it visits other steps, which invalidates `learner`.
            extras=self._extras_builder.build(
                self.extras, run, learner, shown, values, episode_start
            ),
        )

    def _previous_step(
        self, run: Run, explanation: Explanation | None, episode_start: int
    ) -> Explanation | None:
        """Explain the previous step, if the latest one is still waiting for the driver's A′."""
        if not explanation or self.earlier_step or explanation.asking:
            return None
        if not self._awaits_next_action(run) or run.step <= episode_start + 1:
            return None
        return run.explain(run.step - 1) if run.timeline.can_recall(run.step - 1) else None

    def _drivable_actions(self, run: Run) -> list[int]:
        world = run.config.world
        if not self.driving or world.validation_error or why_no_driving(run.config):
            return []
        return run.learner.legal_actions()

    def _state_between_episodes(self, run: Run) -> State | None:
        """Return where the agent stands before an episode's first step, and otherwise None."""
        learner = run.learner
        config = run.config
        if learner.count("length") or config.method.is_model_based or config.world.validation_error:
            return None
        # A driver has to see the start state before choosing an action in it.
        return learner.next_state() if self.driving else learner.state


def _at_first_update(explanation: Explanation) -> Explanation:
    return explanation.at(0 if explanation.update else -1)


def _state_action_array(pairs: ArrayLike) -> np.ndarray:
    """Copy (state, action) pairs into an array that has two columns even if it is empty."""
    return np.reshape(pairs, (-1, 2)).astype(int)


def _is_drawable(run: Run, step: int) -> bool:
    """Return whether a step is recent, and no edit since has renumbered the states or actions."""
    return step > max(run.learner.step_log.tally[FORGOTTEN], run.step - RECENT_STEPS)
