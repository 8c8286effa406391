"""Traces where a value came from: a stored value in a target links to the update that wrote it."""

from dataclasses import dataclass
from typing import NamedTuple

from tdlab.config.run_config import RunConfig
from tdlab.config.value_ref import ValueRef
from tdlab.core.errors import InputError
from tdlab.debugger.history import NO_UPDATE, TYPED, Cause, cause_of
from tdlab.debugger.scan import Moment, Scan
from tdlab.debugger.tasks import Task
from tdlab.explain.components import increment_of
from tdlab.explain.explanation import Explanation
from tdlab.explain.number_format import numeral
from tdlab.tape.record import Update
from tdlab.tape.tape import STEPS_INTO_SWEEP
from tdlab.timeline.timeline import Timeline

MAX_LINKS = 200


class ProvenanceLink(NamedTuple):
    """A value as it was read, and its last change before that."""

    value_ref: ValueRef
    name: str
    value: float
    weight: float  # in the target that read it
    cause: Cause | None  # None for an initial value

    def __str__(self) -> str:
        origin = f"from step {self.cause.step:,}" if self.cause else "its starting value"
        return f"{self.name} = {numeral(self.value, 4)}, {origin}"


@dataclass(frozen=True)
class Provenance:
    """A chain of values, each of which was the largest stored term in the previous one's target."""

    links: tuple[ProvenanceLink, ...]
    ending: str  # a sentence on where the chain stops

    def __str__(self) -> str:
        return "\n".join([*map(str, self.links), self.ending])

    __repr__ = __str__


def link_to(
    timeline: Timeline,
    learner_index: int,
    value_ref: ValueRef,
    moment: Moment,
    value: float,
    weight: float = 1.0,
) -> Task[ProvenanceLink]:
    """Find the change that wrote `value`, which was read at this moment."""
    config = timeline.learners[learner_index].config
    if config.approximate:
        raise InputError("With features, nearly every update moves a value, so none is its source.")
    latest = None
    scan = Scan(timeline, learner_index, value_ref)
    for entries, progress, ends_interval in scan.back_from(moment):
        # An episode's returns are all worked out before the first of its updates. So an earlier
        # update of the same step counts only if it wrote the very value that was read.
        candidates = entries[(entries["step"] < moment.step) | (entries["new"] == value)]
        if len(candidates):
            latest = candidates[-1]
        if ends_interval and latest is not None:
            break
        yield progress
    cause = None if latest is None else cause_of(latest, timeline.future, learner_index)
    return ProvenanceLink(value_ref, value_ref.name_in(config), value, weight, cause)


def sources_of(
    timeline: Timeline, learner_index: int, explanation: Explanation, max_links: int
) -> Task[list[ProvenanceLink]]:
    """Link the largest stored values in an update's target to the changes that wrote them."""
    if explanation.update is None:
        return []
    moment = Moment(explanation.number, explanation.update_number - 1)
    if steps := int(explanation.update.annotations.get(STEPS_INTO_SWEEP, 0)):
        moment = Moment(explanation.number - steps, 0)
    links = []
    for addend in explanation.update.bootstraps()[:max_links]:
        value_ref = ValueRef.at(explanation.config, *addend.source)
        link = yield from link_to(
            timeline, learner_index, value_ref, moment, addend.amount, addend.weight
        )
        links.append(link)
    return links


def chain_of(
    timeline: Timeline, learner_index: int, value_ref: ValueRef, moment: Moment, value: float
) -> Task[Provenance]:
    """Follow a value back through the largest stored term of each target."""
    link = yield from link_to(timeline, learner_index, value_ref, moment, value)
    links = [link]
    while link.cause and link.cause.update != NO_UPDATE and len(links) < MAX_LINKS:
        cause = link.cause
        explanation = Explanation(*timeline.recorded(cause.step, learner_index), cause.update)
        sources = yield from sources_of(timeline, learner_index, explanation, max_links=1)
        if not sources:
            update = explanation.record.updates[cause.update]
            return Provenance(tuple(links), _ending_at_update(update, explanation.config))
        [link] = sources
        links.append(link)
        yield 0.0  # the length of the chain is not known in advance
    return Provenance(tuple(links), _ending_at_link(link))


def _ending_at_update(update: Update, config: RunConfig) -> str:
    """Describe an update that read no stored value."""
    if config.method.is_recorded:
        return "The recording does not show which values your program read to work it out."
    if component := increment_of(config, update):
        pairs = zip(component.factors, update.factors, strict=True)
        factors = " and ".join(f"{symbol} = {numeral(factor)}" for symbol, factor in pairs)
        return f"It goes back to an increment with {factors}, which has no target to follow."
    *_, last = update.addends()
    origin = "a mean return" if last.term else "a final reward"
    return f"It goes back to {origin} of {numeral(last.amount)}."


def _ending_at_link(link: ProvenanceLink) -> str:
    if link.cause is None:
        return f"It goes back to a starting value of {numeral(link.value)}."
    if link.cause.update != NO_UPDATE:
        return f"It goes on beyond these {MAX_LINKS} updates."
    if link.cause.source == TYPED:
        return "It goes back to a value that you typed."
    return "It goes back to an episode that was cut off."
