"""Lays out a worksheet and its key, in the subset of HTML that Qt can print."""

import re
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.config.schedule_parameters import SCHEDULE_NAMES
from tdlab.config.value_ref import ValueRef
from tdlab.core.registry import ALGORITHMS
from tdlab.core.rounding import format_number
from tdlab.explain.explanation import Explanation
from tdlab.explain.formula import FormulaRow, formula_of, symbolic_formula
from tdlab.explain.number_format import MINUS, brief
from tdlab.tape.tape import NO_ACTION
from tdlab.teaching.homework.offline_learner import Move
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.world import World

# Whoever prints the document puts a picture of the world here, if the world has one.
PICTURE_PLACEHOLDER = "<!-- picture -->"
MAX_ANSWER_COLUMNS = 8  # in the table of all answers; further steps go in further tables
SUB_OR_SUPERSCRIPT = re.compile(r"([_^])([\w≠′−]+)")
# No update on the sheet depends on these.
OMITTED_SETTINGS = (
    "values",
    "bins",
    "max_steps",
    "initial",
    *SCHEDULE_NAMES,
    "ties",
)

Row = Sequence[object]


def heading_html(config: RunConfig, variant: int, marks: int) -> str:
    """Return the title of an exercise, and the fields for a student's name and marks."""
    return (
        f"<h2>{_title(config, variant)}</h2>"
        "<table width=100% cellpadding=6><tr>"
        f"<td>Name: {'_' * 48}</td><td align=right>Marks: {'_' * 6} / {marks}</td>"
        "</tr></table>"
    )


def questions_html(
    config: RunConfig,
    moves: Sequence[Move],
    states: Sequence[int],
    values: np.ndarray,
    decimals: int,
    formula: bool,
) -> str:
    """Return the exercise: the world, the rule, the values of `states`, and the moves."""
    world = config.world
    parts = [
        PICTURE_PLACEHOLDER,
        f"<p>{escape(_settings(config))}.</p>",
        _formula(symbolic_formula(config)) if formula else "",
        f"<p>{' '.join(_assumptions(config))} The values stand as follows.</p>",
    ]
    heading = ["state", *world.action_names] if config.learns_q else ["state", "V"]
    value_rows = [
        [world.name_state((state,)), *(_fixed_point(value, decimals) for value in values[state])]
        for state in states
    ]
    parts.append(_table(heading, value_rows))
    if config.uses_fixed_policy and config.learns_q:
        probabilities = FiniteWorld.require(world).fixed_probabilities()
        policy_rows = [
            [world.name_state((state,)), *map(brief, probabilities[state])] for state in states
        ]
        parts += ["<p>The fixed policy:</p>", _table(heading, policy_rows)]
    parts.append(
        "<p>Make the updates for these steps in turn. "
        f"Round each new value to {decimals} decimals. Each step is worth one mark.</p>"
    )
    move_rows = [
        [number, *_move_cells(world, move), "", ""] for number, move in enumerate(moves, 1)
    ]
    move_heading = ["step", "S", "A", "R", "S′", "A′", "new value", "mark"]
    parts.append(_table(move_heading, move_rows, has_answer_column=True))
    return "".join(parts)


def key_html(config: RunConfig, variant: int, steps: Sequence[Explanation], decimals: int) -> str:
    """Return the answer to each step, with its working."""
    parts = [f"<h2>Key: {_title(config, variant)}</h2>"]
    for step in steps:
        if not step.record.updates:
            parts.append(f"<p><b>Step {step.number}.</b> No update yet.</p>")
        for update in step.record.updates:
            name = ValueRef.at(config, update.state, update.action).name_in(config)
            value = _fixed_point(update.new, decimals)
            parts.append(f"<p><b>Step {step.number}: {escape(name)} = {value}</b></p>")
            parts.append(_formula(formula_of(update, config, answer_decimals=decimals).rows))
    return "".join(parts)


def answers_html(variants: Sequence[tuple[str, list[list[float]], int]]) -> str:
    """Return a table to mark from. Each variant is its code, its answers by step, and decimals."""
    steps = range(len(variants[0][1]))
    parts = ["<h2>Answers to all variants</h2>"]
    for start in steps[::MAX_ANSWER_COLUMNS]:
        shown = steps[start : start + MAX_ANSWER_COLUMNS]
        rows = [
            [number, code, *(_listed(answers[step], decimals) for step in shown)]
            for number, (code, answers, decimals) in enumerate(variants, 1)
        ]
        heading = ["variant", "worksheet", *(f"step {step + 1}" for step in shown)]
        parts += [_table(heading, rows), "<p></p>"]
    return "".join(parts)


def pages_html(documents: Sequence[str]) -> str:
    """Join documents that each begin with a title, so that each begins on a new page."""
    first, *others = documents
    on_new_page = '<h2 style="page-break-before: always">'
    return first + "".join(each.replace("<h2>", on_new_page, 1) for each in others)


def _title(config: RunConfig, variant: int) -> str:
    title = f"{ALGORITHMS[config.algorithm].title} on {config.world.title}"
    return escape(f"{title}, variant {variant}" if variant else title)


def _listed(values: Sequence[float], decimals: int) -> str:
    return ", ".join(_fixed_point(value, decimals) for value in values) or "none"


def _settings(config: RunConfig) -> str:
    phrases = []
    for name, value in config.settings.items():
        if name not in OMITTED_SETTINGS:
            parameter = config.parameters[name]
            phrases.append(f"{parameter.symbol or parameter.name} = {parameter.format(value)}")
    return ", ".join(phrases)


def _assumptions(config: RunConfig) -> list[str]:
    sentences = ["Terminal states are worth 0."]
    if config.world.view_kind == "grid":
        sentences.insert(0, "Cells are (row, column).")
    if config.policy == "epsilon-greedy":
        sentences.append("ε is shared among all actions, and the rest evenly among the best.")
    if config.method.traced:
        sentences.append("All traces are 0 to begin with.")
    if config.method.has_delayed_updates:
        sentences.append("Count the first step below as an episode's first.")
    return sentences


def _move_cells(world: World, move: Move) -> list[str]:
    """Return S, A, R, S′ and A′."""
    next_state = world.name_next_state((move.next_state,), move.terminated)
    if move.terminated:
        next_state += ", terminal"
    elif move.last:
        next_state += ", cut off"
    has_next_action = move.next_action != NO_ACTION and not move.terminated
    return [
        world.name_state((move.state,)),
        world.action_names[move.action],
        format_number(move.reward, "g").replace("-", MINUS),
        next_state,
        world.action_names[move.next_action] if has_next_action else "",
    ]


def _fixed_point(value: float, decimals: int) -> str:
    if np.isnan(value):
        return ""
    return format_number(value, f".{decimals}f").replace("-", MINUS)


def _table(heading: Row, rows: Iterable[Row], has_answer_column: bool = False) -> str:
    """Return a table. One whose last column but one is for answers fills the page's width."""
    attributes = 'border=1 style="border-collapse: collapse"'
    attributes += " cellpadding=7 width=100%" if has_answer_column else " cellpadding=4"
    answer_column = len(heading) - 2 if has_answer_column else None

    def row_html(row: Row, tag: str) -> str:
        cells = []
        for column, cell in enumerate(row):
            width = " width=40%" if column == answer_column else ""
            cells.append(f"<{tag} align=center{width}>{escape(str(cell))}</{tag}>")
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(row_html(row, "td") for row in rows)
    # Qt repeats a table's head on each page.
    return f"<table {attributes}><thead>{row_html(heading, 'th')}</thead>{body}</table>"


def _formula(rows: Iterable[FormulaRow]) -> str:
    lines = [SUB_OR_SUPERSCRIPT.sub(_script_html, escape(str(row).strip())) for row in rows]
    return f"<p>{'<br>'.join(lines)}</p>"


def _script_html(match: re.Match[str]) -> str:
    tag = "sub" if match[1] == "_" else "sup"
    return f"<{tag}>{match[2]}</{tag}>"
