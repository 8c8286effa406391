"""Where a number came from: each stored value in a target links to the update that wrote it."""

from dataclasses import dataclass
from typing import NamedTuple

from tdlab.core.errors import InputError
from tdlab.engine.spot import Spot
from tdlab.engine.timeline import Timeline
from tdlab.explain.explanation import Explanation
from tdlab.explain.numerals import numeral
from tdlab.inquiry.history import Cause, cause_of
from tdlab.inquiry.scan import Moment, Scan
from tdlab.inquiry.tasks import Task

LONGEST_CHAIN = 200


class Link(NamedTuple):
    """A value as it was read, and the last update of it before that."""

    spot: Spot
    name: str
    value: float
    weight: float  # in the target that read it
    cause: Cause | None  # None for a starting value

    def __str__(self) -> str:
        origin = f"from step {self.cause.step:,}" if self.cause else "its starting value"
        return f"{self.name} = {numeral(self.value, 4)}, {origin}"


@dataclass(frozen=True)
class Chain:
    links: tuple[Link, ...]
    ending: str  # in words

    def __str__(self) -> str:
        return "\n".join([*map(str, self.links), self.ending])

    __repr__ = __str__


def link_to(
    timeline: Timeline, who: int, spot: Spot, moment: Moment, value: float, weight: float = 1.0
) -> Task[Link]:
    setup, last = timeline.learners[who].setup, None
    if setup.approximate:
        raise InputError("With features, nearly every update moves a value, so none is its source.")
    for entries, share, whole in Scan(timeline, who, spot).back_from(moment):
        # An episode's returns are all worked out before the first of its updates.
        read = entries[(entries["step"] < moment.step) | (entries["new"] == value)]
        last = read[-1] if len(read) else last
        if whole and last is not None:
            break
        yield share
    cause = None if last is None else cause_of(last, timeline.future, who)
    return Link(spot, spot.name_in(setup), value, weight, cause)


def sources_of(timeline: Timeline, who: int, told: Explanation, most: int) -> Task[list[Link]]:
    """For the largest stored values in this update's target."""
    links, moment = [], Moment(told.number, told.place - 1)
    for term in told.update.bootstraps()[:most] if told.update else ():
        spot = Spot.at(told.setup, *term.source)
        links.append((yield from link_to(timeline, who, spot, moment, term.amount, term.weight)))
    return links


def chain_of(timeline: Timeline, who: int, spot: Spot, moment: Moment, value: float) -> Task[Chain]:
    """From a value back through the largest term of each target."""
    links = [(yield from link_to(timeline, who, spot, moment, value))]
    while (cause := links[-1].cause) and cause.update >= 0 and len(links) < LONGEST_CHAIN:
        told = Explanation(*timeline.recorded(cause.step, who), cause.update)
        if not (found := (yield from sources_of(timeline, who, told, 1))):
            *_, last = told.update.addends()  # type: ignore[union-attr]
            what = "a mean return" if last.term else "a final reward"
            return Chain(tuple(links), f"It goes back to {what} of {numeral(last.amount)}.")
        links += found
        yield 0.0
    if cause is None:
        return Chain(
            tuple(links), f"It goes back to a starting value of {numeral(links[-1].value)}."
        )
    if cause.update < 0:
        what = (
            "a value that you typed" if cause.source == "typed" else "an episode that was cut off"
        )
        return Chain(tuple(links), f"It goes back to {what}.")
    return Chain(tuple(links), f"It goes on beyond these {LONGEST_CHAIN} updates.")
