"""The Bellman panel: the selected state's Bellman equation, with the learner's values in it."""

from PySide6.QtWidgets import QWidget

from tdlab.debugger.bellman_equation import Equation, Outcome
from tdlab.explain.formula import FormulaRow
from tdlab.explain.number_format import MINUS, brief, numeral
from tdlab.explain.symbols import NAME, NEXT, OLD, RESULT, REWARD, Span, spans_of
from tdlab.ui.panels.typeset import MARGIN, FormulaView
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import QueryPanel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, scrolling
from tdlab.ui.worker.queries import BellmanQuery, Query

DECIMALS = 3
MAX_TERMS = 12
PLUS = Span(" + ")


def _factor(value: float, part: str = "") -> Span:
    """Format a number as a factor, in parentheses if it is negative."""
    text = numeral(value, DECIMALS)
    return Span(f"({text})" if text.startswith(MINUS) else text, part)


def _sum_spans(terms: list[list[Span]], total: float) -> tuple[Span, ...]:
    """Format "= a + b = total", with an ellipsis for any terms beyond the first few."""
    if len(terms) > MAX_TERMS:
        terms = [*terms[:MAX_TERMS], [Span("…")]]
    spans = [span for term in terms for span in (PLUS, *term)][1:]
    return Span("= "), *spans, Span(" = "), Span(numeral(total, DECIMALS), RESULT)


def _outcome_spans(outcome: Outcome, gamma: float) -> list[Span]:
    """Format p [r + γ V(s′)] for one outcome, leaving out a probability of 1."""
    inner = [Span(numeral(outcome.reward, DECIMALS), REWARD)]
    if outcome.next_state is not None:
        inner += [Span(f" + {brief(gamma, 4)} × "), _factor(outcome.value, NEXT)]
    return (
        inner
        if outcome.probability == 1
        else [Span(f"{brief(outcome.probability, 4)} ["), *inner, Span("]")]
    )


def equation_rows(equation: Equation) -> tuple[FormulaRow, ...]:
    """Return the equations of Q from V and of V from Q, in symbols and then in numbers."""
    return *_action_value_rows(equation), *_state_value_rows(equation)


def _action_value_rows(equation: Equation) -> list[FormulaRow]:
    config = equation.config
    formula = "= Σ_s′ P(s′ | s, a) [«R» + γ ‹V(s′)›]"
    offset = []
    if equation.average_reward is not None:
        formula = "= −R̄ + Σ_s′ P(s′ | s, a) [«R» + ‹V(s′)›]"
        offset = [[Span(numeral(-equation.average_reward, DECIMALS))]]
    rows = [FormulaRow(Span("Q(s, a)"), spans_of(formula))]
    actions = [equation.action] if equation.by_action else list(equation.outcomes)
    for action in actions[:MAX_TERMS]:
        name = Span(config.world.action_names[action][:14], NAME)
        outcomes = equation.outcomes[action]
        if len(offset) + len(outcomes) > MAX_TERMS:  # Only the likeliest will be written out.
            outcomes = sorted(outcomes, key=lambda each: -each.probability)[: MAX_TERMS + 1]
        terms = [_outcome_spans(outcome, config.gamma) for outcome in outcomes]
        rows.append(FormulaRow(name, _sum_spans(offset + terms, equation.backup(action))))
    if len(actions) > MAX_TERMS:
        rows.append(FormulaRow(Span("…"), (Span(f"and {len(actions) - MAX_TERMS} more"),)))
    return rows


def _state_value_rows(equation: Equation) -> list[FormulaRow]:
    part = OLD if equation.by_action else ""  # only stored values are coloured
    if equation.greedy:
        rule = "max_a Q(s, a)"
        arguments: list[Span] = []
        for action in equation.outcomes:
            if arguments:
                arguments += [Span(","), Span(" ")]  # apart, so that a line can break at the space
            arguments.append(Span(numeral(equation.q(action), DECIMALS), part))
        terms = [[Span("max("), *arguments, Span(")")]]
    else:
        rule = "Σ_a π(a | s) Q(s, a)"
        terms = [
            [Span(f"{brief(probability, 4)} × "), _factor(equation.q(action), part)]
            for action, probability in equation.probabilities.items()
            if probability
        ]
    return [
        FormulaRow(Span("V(s)"), (Span(f"= {rule}"),)),
        FormulaRow(Span(""), _sum_spans(terms, equation.v)),
    ]


def equation_remarks(equation: Equation) -> str:
    """Compare the stored value with the right-hand side of its equation."""
    config = equation.config
    stored, backup = equation.sides
    name = f"Q(s, {config.world.action_names[equation.action]})" if equation.by_action else "V(s)"
    gap = backup - stored
    verdict = (
        "they agree" if abs(gap) < 10.0**-DECIMALS / 2 else f"the expected TD error is {brief(gap)}"
    )
    source = (
        " The probabilities are the episodes' counts." if config.world.recorded_episodes else ""
    )
    if not config.finite and any(len(outcomes) > 1 for outcomes in equation.outcomes.values()):
        source = " A few evenly spread samples stand for the noise."
    return (
        f"The stored {name} is {numeral(stored, DECIMALS)}, and its neighbours give "
        f"{numeral(backup, DECIMALS)}: {verdict}.{source} Click another value to see its equation."
    )


class BellmanPanel(QueryPanel):
    """Shows the Bellman equation of the selected value."""

    query_types = (BellmanQuery,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.headline = label(style="strong", wrap=True)
        self.formula = FormulaView()
        self._content = column(
            row(self.headline, margins=(MARGIN, 8, 8, 0)), (self.formula, 1), spacing=0
        )
        fill(self, scrolling(self._content))
        session.interaction.changed.connect(self.ask)

    @property
    def figure(self) -> QWidget:
        return self._content

    def needed_queries(self) -> list[Query]:
        return [BellmanQuery(self.session.interaction.value_ref)]

    def show_answers(self) -> None:
        size = theme.SMALLEST_PRESENTED if theme.appearance.presenting else 17
        answer = self.session.queries.answers.get(BellmanQuery)
        if isinstance(answer, Equation):
            self.headline.setText(f"s = {answer.config.world.name_state(answer.state)}")
            self.formula.show_rows(equation_rows(answer), equation_remarks(answer), size)
        else:
            self.headline.clear()
            self.formula.show_rows((), str(answer or ""), size)
