"""The queries that panels make about the moment on screen. Each is answered a slice at a time."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tdlab.api.run import Run
from tdlab.config.value_ref import ValueRef
from tdlab.core.errors import InputError
from tdlab.debugger.bellman_equation import equation_of
from tdlab.debugger.comparable_methods import Candidate
from tdlab.debugger.compare_targets import Comparison
from tdlab.debugger.episode import episode_at
from tdlab.debugger.greedy_test import prepare_greedy_test
from tdlab.debugger.history import Cause, histories
from tdlab.debugger.provenance import Provenance, ProvenanceLink, chain_of, sources_of
from tdlab.debugger.scan import AFTER_ALL, Moment
from tdlab.debugger.value_change import value_change_of
from tdlab.debugger.weight_history import current_weights, weight_history
from tdlab.debugger.weight_update import weight_update_of
from tdlab.engine.learner import Learner
from tdlab.explain.explanation import Explanation

MAX_HISTORY_ENTRIES = 20_000
MAX_SOURCES = 6


class QueryContext(NamedTuple):
    """The moment that a query is about. The run itself may play on while the query is answered."""

    run: Run
    step: int
    explanation: Explanation | None
    in_background: Callable[[Callable[[], object]], Iterator[object]]  # see `QueryScheduler`

    @property
    def moment(self) -> Moment:
        if self.explanation and not self.explanation.is_over:
            return Moment(self.explanation.number, self.explanation.updates_written)
        return Moment(self.step)

    def learner(self) -> Learner:
        """Return the learner in focus as it was at this moment, which may be within a step."""
        timeline = self.run.timeline
        learner_index = self.run.learner_index
        if self.explanation and not self.explanation.is_over:
            return timeline.learner_mid_step(
                self.explanation.number, learner_index, self.explanation.updates_written
            )
        if self.step == self.run.step:
            return self.run.learner
        return timeline.learner_at(self.step, learner_index)

    def require_explanation(self) -> Explanation:
        if self.explanation is None:
            raise InputError("Take a step first.")
        return self.explanation


@dataclass(frozen=True)
class Query:
    """The base of all queries. An equal query is not asked again."""

    def answers(self, context: QueryContext) -> Iterator[object]:
        """Yield ever more complete answers. A float is no answer, and only ends a slice of work."""
        raise NotImplementedError


@dataclass(frozen=True)
class HistoryQuery(Query):
    """Asks for the updates that have changed one value."""

    value_ref: ValueRef

    def answers(self, context: QueryContext) -> Iterator[object]:
        run = context.run
        world = run.learner.config.world
        location = self.value_ref.find_in(run.config)
        if location is None:
            raise InputError("This run has no such value. Click another.")
        state, _ = location
        if run.config.finite and not world.can_act_in(state):
            name = world.name_state(state)
            raise InputError(
                f"{name} has no value, since the agent never acts there. If it can be "
                "entered, Until can wait for that."
            )
        value = context.learner().value_of(self.value_ref)
        yield from histories(
            run.timeline,
            run.learner_index,
            self.value_ref,
            context.moment,
            value,
            MAX_HISTORY_ENTRIES,
        )


class ProvenanceAnswer(NamedTuple):
    """The answer to a `ProvenanceQuery`."""

    chain: Provenance
    explanation: Explanation | None  # of the update at the head of the chain
    sources: list[ProvenanceLink]  # the values that this update's target was built from


@dataclass(frozen=True)
class ProvenanceQuery(Query):
    """Asks where a value came from, by following the largest term of each target back in time."""

    value_ref: ValueRef
    cause: Cause | None  # the update to start from; None is the latest

    def answers(self, context: QueryContext) -> Iterator[object]:
        timeline = context.run.timeline
        learner_index = context.run.learner_index
        moment = context.moment
        value = context.learner().value_of(self.value_ref)
        cause = self.cause
        if cause and (cause.step, cause.update) < moment:
            updates_made = cause.update + 1 if cause.update >= 0 else AFTER_ALL + 1
            moment = Moment(cause.step, updates_made)
            value = cause.new
        chain = yield from chain_of(timeline, learner_index, self.value_ref, moment, value)
        head = chain.links[0].cause
        if not head or head.update < 0:
            yield ProvenanceAnswer(chain, None, [])
            return
        explanation = Explanation(*timeline.recorded(head.step, learner_index), head.update)
        sources = yield from sources_of(timeline, learner_index, explanation, MAX_SOURCES)
        yield ProvenanceAnswer(chain, explanation, sources)


@dataclass(frozen=True)
class OtherTargetsQuery(Query):
    """Asks for the targets that other methods would have built from the same experience."""

    candidates: tuple[Candidate, ...]

    def answers(self, context: QueryContext) -> Iterator[object]:
        run = context.run
        comparison = Comparison(run.timeline, run.learner_index, context.require_explanation())
        yield from comparison.look_ahead(self.candidates)
        yield comparison.first, [list(comparison.targets(each)) for each in self.candidates]


@dataclass(frozen=True)
class GreedyPathQuery(Query):
    """Asks for a greedy rollout of each learner that has a greedy policy, by learner index."""

    def answers(self, context: QueryContext) -> Iterator[object]:
        # Only the learner in focus makes the query fail by having no greedy policy.
        rollouts = {context.run.learner_index: prepare_greedy_test(context.learner())}
        for learner_index, learner in enumerate(context.run.timeline.learners):
            if learner_index not in rollouts:
                with contextlib.suppress(InputError):
                    rollouts[learner_index] = prepare_greedy_test(learner)
        yield from context.in_background(
            lambda: {index: rollouts[index]() for index in sorted(rollouts)}
        )


@dataclass(frozen=True)
class WeightUpdateQuery(Query):
    """Asks how the update on screen changed the weights of an approximate value function."""

    def answers(self, context: QueryContext) -> Iterator[object]:
        run = context.run
        yield weight_update_of(run.timeline, run.learner_index, context.require_explanation())


@dataclass(frozen=True)
class ValueChangeQuery(Query):
    """Asks how the minibatch on screen changed the values of all states."""

    def answers(self, context: QueryContext) -> Iterator[object]:
        run = context.run
        if not run.config.method.learns_from_minibatches:
            raise InputError("This method learns from no minibatch.")
        yield value_change_of(run.timeline, run.learner_index, context.require_explanation())


@dataclass(frozen=True)
class WeightHistoryQuery(Query):
    """Asks for the weights from the start of the run up to the moment on screen."""

    def answers(self, context: QueryContext) -> Iterator[object]:
        run = context.run
        latest = current_weights(context.learner())
        step = context.moment.step
        history = yield from weight_history(run.timeline, run.learner_index, step, latest)
        yield history


@dataclass(frozen=True)
class EpisodeQuery(Query):
    """Asks for the steps of the current episode, except one that the user is still to predict."""

    def answers(self, context: QueryContext) -> Iterator[object]:
        step = context.step
        if context.explanation and context.explanation.asking:
            step = context.explanation.number - 1
        episode = yield from episode_at(context.run.timeline, context.run.learner_index, step)
        yield episode


@dataclass(frozen=True)
class BellmanQuery(Query):
    """Asks for the Bellman equation of one value, with the current estimates filled in."""

    value_ref: ValueRef | None  # None is the value just updated, or else the agent's state

    def answers(self, context: QueryContext) -> Iterator[object]:
        learner = context.learner()
        learner.config.check_world()
        location = self.value_ref.find_in(learner.config) if self.value_ref else None
        explanation = context.explanation
        if location is None and explanation and explanation.config.world is learner.config.world:
            location = explanation.written
        state, column = location or (learner.next_state(), 0)
        yield equation_of(learner, state, column)
