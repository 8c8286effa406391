"""The targets that other methods would have built from the same transitions and the same values.

Each method's own rule is given those transitions, over values that can be read but do not change.
"""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from tdlab.algorithms.support.agent import StepSizes, Transition
from tdlab.algorithms.support.stepping import RuleStepper
from tdlab.config.run_config import RunConfig
from tdlab.core.errors import InputError
from tdlab.debugger.comparable_methods import Candidate, config_of, why_not
from tdlab.engine.learner import Learner
from tdlab.engine.policy_factory import policy_for
from tdlab.explain.explanation import Explanation
from tdlab.explain.number_format import numeral
from tdlab.policies.masked_policy import MaskedPolicy
from tdlab.policies.policy import SAME, Policy
from tdlab.policies.schedules import constant_schedule
from tdlab.tape import tape
from tdlab.tape.record import State, StepRecord
from tdlab.tape.recorder import Recorder
from tdlab.timeline.timeline import Timeline
from tdlab.values.value_function import ValueFunction
from tdlab.worlds.gym_env import GymEnv

FURTHEST = 1000  # steps that are looked ahead for a return
NEGLIGIBLE = 1e-12  # the weight below which the rest of a return cannot change what is shown
UNIT_STEP_SIZE = StepSizes(
    alpha=constant_schedule(1.0),
    counts=np.zeros((0, 0), np.int64),
    divergence_bound=np.inf,
    diverged_value=np.zeros(1),
)


class Target(NamedTuple):
    """One method's target for an update, or why it has none."""

    title: str
    explanation: Explanation | None  # as if that method had made the update
    probability: float = 1.0  # of the A′ in the title, where that has not been selected yet
    why_not: str = ""

    @property
    def target(self) -> float:
        if self.explanation and self.explanation.update:
            return self.explanation.update.target
        return np.nan

    def __repr__(self) -> str:
        title = self.title
        if self.probability != 1:
            title += f" (with probability {numeral(self.probability, 3)})"
        return f"{title}: {self.why_not or numeral(self.target, 4)}"


class _ReadOnlyValues(ValueFunction):
    """A learner's values, on which updates have no effect."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._states: dict[int, State] = {}
        self._values: dict[int, np.ndarray] = {}

    def key_for(self, state: State) -> int:
        key = state[0] if self._learner.config.finite else len(self._states)
        self._states[key] = state
        return key

    def state_of(self, key: int) -> State:
        return self._states[key]

    def read(self, key: int, action: int) -> float:
        if key not in self._values:
            self._values[key] = self._learner.values_at(self._states[key])
        return self._values[key][action]

    def apply_update(self, *arguments: float) -> float:
        return 1.0

    update_along_traces = update_without_traces = apply_update


class _MasksByKey:
    """Stands for a policy's `legal`, with the action masks that a live environment has given."""

    def __init__(self, masks: Mapping[State, np.ndarray], values: _ReadOnlyValues) -> None:
        self._masks = masks
        self._values = values

    def __len__(self) -> int:
        return 1

    def __getitem__(self, index: tuple[int, int]) -> bool:
        key, action = index
        mask = self._masks.get(self._values.state_of(key))
        return mask is None or bool(mask[action])


class _FirstUpdateMade(BaseException):
    """Stops a rule at its first update. It is no Exception, or a plug-in would be blamed for it."""


class _Step(NamedTuple):
    record: StepRecord
    is_last: bool  # of its episode, or of those that are looked ahead


class Comparison:
    """Compares methods on the transition that an update is for, with the values just before it."""

    def __init__(self, timeline: Timeline, learner_index: int, explanation: Explanation) -> None:
        if not explanation.record.state:
            raise InputError(
                "This step is a backup from a model, so there is no move to learn from."
            )
        self.explanation = explanation
        age = explanation.update.annotations.get(tape.AGE, 0) if explanation.update else 0
        self.first = explanation.number - int(age)  # the step of that transition
        self._timeline = timeline
        self._learner_index = learner_index
        self._ahead = timeline.playhead()
        self._ahead.go_to(self.first - 1)
        self._time = self._episode_length()  # of that transition, within its episode
        self._masks: dict[State, np.ndarray] = {}  # of a live environment, in the states ahead
        self._steps: list[_Step] = []  # from that one on
        self._is_out_of_reach = False  # the episode goes on beyond the furthest step
        simulated = _simulated_step(explanation)
        self._is_simulated = simulated is not None
        if simulated is not None:
            self._steps.append(_Step(simulated, is_last=False))

    def _episode_length(self) -> int:
        return self._ahead.learner_group.learners[self._learner_index].count("length")

    @cached_property
    def _learner(self) -> Learner:
        """Fetched as late as possible, since the timeline's next look at the past changes it."""
        return self._timeline.learner_mid_step(
            self.explanation.number, self._learner_index, self.explanation.updates_before
        )

    @cached_property
    def _values(self) -> _ReadOnlyValues:
        return _ReadOnlyValues(self._learner)

    def look_ahead(self, candidates: Iterable[Candidate]) -> Iterator[float]:
        """Take the later steps that these methods need, yielding after each. Without this,
        `targets` takes them all at once."""
        if self._is_simulated:
            return
        ours = self.explanation.config
        configs = [config_of(each, ours) for each in candidates if not why_not(each, ours)]
        needed = (_steps_needed(each) for each in configs if each.method.has_delayed_updates)
        for index in range(min(FURTHEST, max(needed, default=0))):
            if self._step(index).is_last:
                return
            yield 0.0

    def _step(self, index: int) -> _Step:
        """The step that comes so many after the first."""
        while len(self._steps) <= index:
            record = self._ahead.record_step()[self._learner_index].record
            loop = self._ahead.learner_group.learners[self._learner_index].loop
            if isinstance(loop.policy, MaskedPolicy) and record.ending != tape.TERMINATED:
                self._masks[record.next_state] = cast(GymEnv, loop.env).mask.copy()
            is_over = (
                record.ending != tape.ONGOING
                or self._episode_length() == 0
                or bool(self._ahead.divergence)
            )
            self._is_out_of_reach = not is_over and len(self._steps) + 1 >= FURTHEST
            self._steps.append(_Step(record, is_over or self._is_out_of_reach))
        return self._steps[index]

    def _next_action(self, index: int) -> int:
        record, is_last = self._step(index)
        if record.next_choice:
            return record.next_choice[0]
        if is_last or self._is_simulated:
            return tape.NO_ACTION
        return self._step(index + 1).record.action

    def targets(self, candidate: Candidate) -> Iterator[Target]:
        """One target; or one for each A′, if the method needs one that is not selected yet."""
        ours = self.explanation
        if reason := why_not(candidate, ours.config):
            yield Target(candidate.title, None, why_not=f"Not here: {reason}.")
            return
        config = config_of(candidate, ours.config)
        method = config.method
        if method.learns_from_minibatches and not ours.update:
            yield Target(candidate.title, None, why_not="It would make no update here.")
            return
        has_parts = method.components or method.learns_from_minibatches
        if (has_parts or method.maximises_average_reward) and ours.update:
            # Only the run's own method can have components, a target network or R̄ here, so its
            # update is the answer.
            yield Target(
                candidate.title, Explanation(ours.number, ours.config, ours.record, ours.index)
            )
            return
        title = candidate.title.replace("n-step", f"{config.settings.get('n')}-step")
        if self._is_simulated and config.method.has_delayed_updates:
            reason = "This update is for a remembered transition, which no later moves follow."
            yield Target(title, None, why_not=reason)
            return
        theirs = self._first_update(config)
        record = self._step(0).record
        has_next_action = self.first < ours.number or (
            record.next_choice and ours.has("choose next")
        )
        if theirs is None:
            yield Target(title, None, why_not="It would make no update here.")
        elif self._is_out_of_reach and _needs_later_steps(config):
            reason = f"Its return needs more than the next {FURTHEST:,} moves of this episode."
            yield Target(title, None, why_not=reason)
        elif has_next_action or not _samples_next_action(theirs):
            yield Target(title, theirs)
        else:
            yield from self._targets_by_next_action(config, title, record.next_state)

    def _targets_by_next_action(
        self, config: RunConfig, title: str, next_state: State
    ) -> Iterator[Target]:
        policy = self._policy(config)
        policy.compute_probabilities(self._values, self._values.key_for(next_state), SAME)
        for action in np.flatnonzero(policy.probabilities).tolist():
            if explanation := self._first_update(config, action):
                name = f"{title}, if A′ = {config.world.action_names[action]}"
                yield Target(name, explanation, float(policy.probabilities[action]))

    def _first_update(
        self, config: RunConfig, next_action: int | None = None
    ) -> Explanation | None:
        """The method's update for the first transition, or None if it makes none."""
        method = config.method
        settings = method.settings_from_time(config.settings, self._time)
        rule = method.rule(settings, config.world.model_or_none)
        values = self._values
        stepper = RuleStepper(rule, values, self._policy(config), UNIT_STEP_SIZE)
        recorder = Recorder.around(tape.Tape(), values.state_of)
        recorder.on_update = _stop
        state = values.key_for(self._step(0).record.state)
        with contextlib.suppress(_FirstUpdateMade):
            for index in range(FURTHEST):
                record, is_last = self._step(index)
                next_state = values.key_for(record.next_state)
                terminated = record.ending == tape.TERMINATED
                transition = Transition(
                    state, record.action, record.reward, next_state, terminated, is_last
                )
                selected = self._next_action(index) if next_action is None else next_action
                stepper.learn(transition, selected, recorder)
                if is_last or not method.has_delayed_updates:
                    return None
                state = next_state
        [update] = recorder.record.updates
        if real := self.explanation.update:  # its step size and gain say where the value would go
            new = update.old + real.alpha * real.reach * update.delta
            update = replace(update, alpha=real.alpha, reach=real.reach, new=new)
        ending = tape.TRUNCATED if is_last and not terminated else record.ending
        first_record = replace(self._step(0).record, updates=[update], ending=ending)
        return Explanation(self.first, config, first_record)

    def _policy(self, config: RunConfig) -> Policy:
        """A copy of the learner's, whose random numbers the run does not share."""
        policy = self._learner.loop.policy
        if not len(policy.fixed):  # the other method's target policy may be the fixed one
            policy = policy._replace(fixed=policy_for(config).fixed)
        if isinstance(policy, MaskedPolicy):  # its own masks are by other keys, and of the past
            policy = policy._replace(legal=cast(np.ndarray, _MasksByKey(self._masks, self._values)))
        rng = policy.rng._replace(state=policy.rng.state.copy())
        return policy._replace(probabilities=policy.probabilities.copy(), rng=rng)


def _simulated_step(explanation: Explanation) -> StepRecord | None:
    """The transition of an update that is not about the step's own move, as in Dyna; else None."""
    update = explanation.update
    config = explanation.config
    if update is None or len(update.branches) != 1 or config.method.has_delayed_updates:
        return None
    [branch] = update.branches
    real = explanation.record
    transition = (update.state, branch.action, branch.reward, branch.next_state)
    if transition == (real.state, real.action, real.reward, real.next_state):
        return None
    is_finite = config.finite
    return StepRecord(
        how=tape.AS_RECORDED,
        state=update.state,
        action=branch.action,
        move=branch.action if is_finite else tape.NO_ACTION,
        landing=branch.next_state[0] if is_finite else 0,
        reward=branch.reward,
        next_state=branch.next_state,
        ending=tape.TERMINATED if branch.terminated else tape.ONGOING,
    )


def _steps_needed(config: RunConfig) -> int:
    """How many steps a method waits before its first update."""
    if config.method.stores_episodes:
        return FURTHEST
    return config.method.update_delay(config.settings)


def _needs_later_steps(config: RunConfig) -> bool:
    """Whether steps beyond the furthest that is looked at still count in this method's target."""
    credit = config.method.credit(config.settings, np.array([FURTHEST]))
    return config.method.has_delayed_updates and credit[0] > NEGLIGIBLE


def _stop() -> None:
    raise _FirstUpdateMade


def _samples_next_action(explanation: Explanation) -> bool:
    """Whether the target is one step long, and depends on A′."""
    assert explanation.update is not None
    [branch] = explanation.update.branches
    is_sampled = [term.role for term in branch.terms] == [tape.SAMPLED]
    return is_sampled and explanation.config.learns_q and explanation.config.method.chooses_ahead
