"""The full account of one step. Every view of an update reads this, and none recomputes it."""

from dataclasses import dataclass, replace
from functools import cached_property

from tdlab.config.value_ref import ValueRef
from tdlab.explain.components import can_bootstrap, increment_of, is_action_value
from tdlab.explain.diagram import DiagramNode, diagram_of
from tdlab.explain.formula import MIN_DECIMALS, Formula, formula_of, givens_of, symbolic_formula
from tdlab.explain.gradient import Gradient, gradient_of
from tdlab.explain.latex import latex_of
from tdlab.explain.minibatch import describe_movement, describe_origin, is_sample, warm_up_remark
from tdlab.explain.notation import BOOK, Notation
from tdlab.explain.number_format import numeral
from tdlab.explain.planning import is_planned, planning_remarks, planning_title
from tdlab.explain.position import Position
from tdlab.explain.pseudocode import PseudocodeLine, describe_choice, pseudocode_of
from tdlab.explain.remarks import remarks_on
from tdlab.explain.returns import NStepReturn, n_step_returns
from tdlab.explain.sweeps import backup_verb
from tdlab.tape import tape
from tdlab.tape.record import State, Update

MAX_PRINTED_UPDATES = 20  # of one step


@dataclass(frozen=True, repr=False)
class Explanation(Position):
    """A position in a step, with the formula, diagram, pseudocode and text that are shown there."""

    asking: bool = False  # the user is to work out the new value
    notation: Notation = BOOK  # of its text and its LaTeX

    def question(self) -> "Explanation":
        """Return the position just before the target, with all that is needed to work it out."""
        return replace(self.just_before("target"), asking=True)

    # The values involved

    @property
    def written(self) -> tuple[State, int] | None:
        """The (state, column) of the value that is updated. The column also names its component."""
        return (self.update.state, self.update.action) if self.update else None

    @cached_property
    def reads(self) -> list[tuple[State, int]]:
        """The (state, column) of each stored value in the target, once that is shown."""
        if self.update is None or not self._shows_target:
            return []
        return list(dict.fromkeys(addend.source for addend in self.update.bootstraps()))

    @property
    def mixture(self) -> list[float]:
        """The weights of the 1-step, 2-step, … returns, if the target mixes several."""
        return [each.weight for each in self._n_step_returns]

    @property
    def returns(self) -> dict[int, float]:
        """Gₙ by n, for the returns that have any weight in that mixture."""
        return {each.n: each.value for each in self._n_step_returns if each.weight}

    @cached_property
    def _n_step_returns(self) -> list[NStepReturn]:
        if self.update is None or not self.config.method.mixes_returns:
            return []
        return n_step_returns(self.update, self.config.gamma)

    @property
    def _shows_target(self) -> bool:
        return self.asking or self.has("target")

    # Views

    @cached_property
    def formula(self) -> Formula:
        """The update in symbols and in numbers, or only in symbols if there is no update."""
        if self.update is None and self.config.method.is_recorded:
            return Formula((), MIN_DECIMALS)
        if self.update is None:
            return Formula(symbolic_formula(self.config), MIN_DECIMALS)
        return formula_of(self.update, self.config, self.has, self.asking)

    @cached_property
    def gradient(self) -> Gradient | None:
        """The loss and its gradient, with features or a network, once δ is known."""
        if self.update is None or not self.config.approximate or not self.has("error"):
            return None
        if increment_of(self.config, self.update):  # it has no target, so no loss
            return None
        return gradient_of(self.update, self.config, self.formula.decimals)

    @cached_property
    def pseudocode(self) -> list[PseudocodeLine]:
        return pseudocode_of(self.config, self.record, self.update, self.current_line, self.line)

    @cached_property
    def diagram(self) -> DiagramNode | None:
        """The backup diagram, once the target is shown."""
        if self.update is None or not self._shows_target or self.config.method.is_recorded:
            return None
        return diagram_of(self.update, self.config, self.formula.decimals, self.asking)

    @property
    def latex(self) -> str:
        """The formula and any gradient, under the headline as a comment."""
        rows = self.formula.rows
        if self.gradient:
            rows += self.gradient.rows
        return latex_of(self.headline, self.notation.rows(rows))

    def _repr_latex_(self) -> str:
        """Return the step's formulas for a notebook, without their comment lines."""
        shown = self.updates[:MAX_PRINTED_UPDATES] or [self]
        return "\n".join(each.latex.partition("\n")[2] for each in shown)

    # Text

    @property
    def headline(self) -> str:
        """The step's number, and its action or the value that it updates."""
        record = self.record
        step = f"Step {self.number:,}"
        if not record.state:
            assert self.update is not None
            return f"{step}: {backup_verb(self.update)} {self.subject}"
        if self._is_one_of_several_updates and self.update and is_planned(self.update):
            return f"{step}, {planning_title(record, self.update)}: {self.subject}"
        if self._is_one_of_several_updates:
            noun = "sample" if is_sample(self.update) else "update"
            return (
                f"{step}, {noun} {self.update_number:,} of {len(record.updates):,}: {self.subject}"
            )
        return f"{step}: {self._move}"

    @property
    def _is_one_of_several_updates(self) -> bool:
        if self.config.method.learns_model:
            return self.index >= 0 and is_planned(self.update)
        if is_sample(self.update) and self.config.settings["replay"]:
            return self.index >= 0  # even the only sample is seldom the step's own move
        return len(self.record.updates) > 1 and self.index >= 0

    @property
    def _move(self) -> str:
        """The step's state and action, and how the action was chosen."""
        choice = describe_choice(self.config, self.record.action, self.record.how)
        return f"from {self.config.world.name_state(self.record.state)}, {choice}"

    @property
    def subject(self) -> str:
        """The name of the state, or state and action, whose value is updated."""
        assert self.update is not None
        world = self.config.world
        state = world.name_state(self.update.state)
        if not is_action_value(self.config, self.update.action):
            return state
        return f"{state} {world.action_names[self.update.action % self.config.columns]}"

    @property
    def remarks(self) -> list[str]:
        """Sentences on what has happened up to this position."""
        if not self.has("act"):
            return []
        remarks = self._transition_remarks()
        if self.asking and self.update:
            givens = givens_of(self.update, self.config, self.formula.decimals)
            return [*remarks, self.notation.symbols(givens)]
        if not (self.has("write") and self.has("choose next")):
            return remarks
        if self.config.method.is_recorded:
            return [*remarks, self._recorded_remark()]
        if self.config.method.learns_from_minibatches:
            return self._minibatch_remarks(remarks)
        if self.config.method.learns_model:
            if self.update_number > 1 and self.index >= 0:
                remarks = []  # The transition goes with the step's first update.
            remarks += planning_remarks(self.config, self.record, self.update)
            if self.update is None:
                return remarks
        if self.update:
            return remarks + self._update_remarks(self.update)
        if tape.SKIPPED_UPDATE in self.record.annotations:
            return [*remarks, "The next move is exploratory, so nothing is learned across it."]
        return [*remarks, "No update yet: this step waits for what follows it."]

    def _transition_remarks(self) -> list[str]:
        record = self.record
        remarks = self.config.world.narrate(record) if record.state else []
        if record.ending == tape.TERMINATED:
            remarks.append("The episode has ended.")
        elif record.ending == tape.TRUNCATED and not can_bootstrap(self.config):
            remarks.append("The episode is cut off here; the last state is not terminal.")
        elif record.ending == tape.TRUNCATED:
            remarks.append(
                "The episode is cut off here; the last state is not terminal, so it bootstraps."
            )
        return remarks

    def _minibatch_remarks(self, on_transition: list[str]) -> list[str]:
        if self.update is None:
            return [*on_transition, warm_up_remark(self.config)]
        remarks = on_transition if self.index <= 0 else []
        if self.config.settings["replay"] or len(self.record.updates) > 1:
            origin = describe_origin(self.config, self.number, self.update)
            remarks.append(f"Sample {self.update_number:,} is {origin}.")
        if movement := describe_movement(self.config, self.update, self.formula.decimals):
            remarks.append(movement)
        return remarks

    def _recorded_remark(self) -> str:
        if self.update is None:
            return "Your program changed no value."
        name = ValueRef.at(self.config, self.update.state, self.update.action).name_in(self.config)
        return f"Your program changed {name}."

    @property
    def diagnosis(self) -> str:
        """What the check says, if this is the first wrong update of a student's program."""
        program = self.config.world.program
        if program is None or not self.config.method.is_recorded:
            return ""
        return program.diagnosis if program.wrong_step == self.number and self.is_over else ""

    def _update_remarks(self, update: Update) -> list[str]:
        method = self.config.method
        count = len(self.record.updates)
        remarks = []
        if not (method.has_no_step_size or method.learns_model):  # these name it elsewhere
            if count > 1:
                remarks.append(f"Update {self.update_number:,} of {count:,} is for {self.subject}.")
            elif method.has_delayed_updates:
                remarks.append(f"This update is for {self.subject}.")
        remarks += remarks_on(update, self.config, self.formula.decimals, self.notation)
        return remarks

    def __str__(self) -> str:
        """Return the whole step as text, or one update if the position is within the step."""
        record = self.record
        lines = [self.headline]
        if record.state and self.has("act"):
            if self._is_one_of_several_updates:  # its value need not be that of the step's move
                lines.append(f"The step's move: {self._move}")
            terminated = record.ending == tape.TERMINATED
            next_state = self.config.world.name_next_state(record.next_state, terminated)
            lines[-1] += f", to {next_state} with reward {numeral(record.reward)}"
        if record.next_choice and self.has("choose next"):
            lines.append(f"Next action: {describe_choice(self.config, *record.next_choice)}")
        if self.update is None:
            return "\n".join([*lines, *self.remarks, self.diagnosis]).rstrip()

        is_whole_step = self.index < 0 and self.line is None
        shown = self.updates if is_whole_step else [self]
        for each in shown[:MAX_PRINTED_UPDATES]:
            lines += map(str, self.notation.rows(each.formula.rows))
            lines.append(" ".join(each.remarks))
            if each.gradient:
                lines += map(str, self.notation.rows(each.gradient.rows))
                lines.append(each.gradient.summary)
        if len(shown) > MAX_PRINTED_UPDATES:
            lines.append(f"… and {len(shown) - MAX_PRINTED_UPDATES:,} more, in .updates")
        if self.diagnosis:
            lines.append(self.diagnosis)
        return "\n".join(lines)

    __repr__ = __str__
