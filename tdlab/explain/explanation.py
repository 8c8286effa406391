"""One step, told in full. Every view of an update reads this, and none recomputes it."""

from dataclasses import dataclass
from functools import cached_property

from tdlab.core.recorder import StepRecord, Update
from tdlab.core.tape import CAPPED, ENDED, PASSED_OVER
from tdlab.engine.setup import Setup
from tdlab.explain.diagram import Node, diagram_of
from tdlab.explain.formula import Formula, formula_of
from tdlab.explain.numerals import numeral
from tdlab.explain.pseudocode import Line, choice_words, pseudocode_of


@dataclass(frozen=True)
class Explanation:
    number: int  # of the step, from 1
    setup: Setup
    record: StepRecord

    @property
    def update(self) -> Update:
        return self.record.updates[0]

    @property
    def reads(self) -> list[tuple[tuple, int]]:
        """The (state, action) of each stored value that went into the target."""
        terms = (term for term in self.update.terms if term.role not in (None, PASSED_OVER))
        return [(term.state, term.action) for term in terms if term.share > 0]

    @cached_property
    def formula(self) -> Formula:
        return formula_of(self.update, self.setup)

    @cached_property
    def pseudocode(self) -> list[Line]:
        return pseudocode_of(self.setup, self.record)

    @cached_property
    def diagram(self) -> Node:
        record, decimals = self.record, self.formula.decimals
        return diagram_of(self.update, record.action, record.ending == ENDED, self.setup, decimals)

    @property
    def headline(self) -> str:
        record = self.record
        state, choice = record.state, choice_words(self.setup, record.action, record.how)
        return f"Step {self.number:,}: from {self.setup.world.name_state(state)}, {choice}"

    @property
    def remarks(self) -> list[str]:
        record, update = self.record, self.update
        remarks = self.setup.world.narrate(record)
        if record.ending == ENDED:
            remarks.append("S′ is terminal, so nothing follows R.")
        elif record.ending == CAPPED:
            remarks.append(
                "The step cap ends the episode, but S′ is not terminal and still counts."
            )
        if update.delta == 0:
            remarks.append("The move turned out as expected, so nothing changes.")
        else:
            turn, drift = ("better", "rises") if update.delta > 0 else ("worse", "falls")
            effect = f"so its value {drift}" if update.alpha else "but α is 0"
            remarks.append(f"The move turned out {turn} than expected, {effect}.")
        return remarks

    def __str__(self) -> str:
        record = self.record
        after = self.setup.world.name_state(record.after)
        lines = [f"{self.headline}, to {after} with reward {numeral(record.reward)}"]
        if record.next_choice:
            lines.append(f"Next action: {choice_words(self.setup, *record.next_choice)}")
        return "\n".join([*lines, *map(str, self.formula.rows), *self.remarks])

    __repr__ = __str__
