"""Turns some steps of a run into an exercise and its answer key, in one or more variants.

The key is worked out again from the rounded numbers on the sheet, so that a student who uses
those numbers gets the same answers.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.config.schedule_parameters import SCHEDULE_NAMES
from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.core.parameter import Switch
from tdlab.core.rounding import round_decimals, round_significant
from tdlab.engine.learner import Learner
from tdlab.tape.record import StepRecord
from tdlab.tape.tape import EXPLORED, NO_ACTION, ONGOING, TERMINATED
from tdlab.teaching.homework.offline_learner import Move, OfflineLearner, offline_incompatibility
from tdlab.teaching.homework.worksheet_html import (
    answers_html,
    heading_html,
    key_html,
    pages_html,
    questions_html,
)
from tdlab.timeline.timeline import Timeline
from tdlab.worlds.world import World

STEPS = replace(catalogue.count("steps", 1, 40), title="Steps", default=5)
FIRST = replace(catalogue.count("first", 1), title="From step")
VARIANTS = replace(
    catalogue.count("variants", 1, 300),
    title="Variants",
    help="Each variant has other steps of the run, and other answers.",
    default=1,
)
FORMULA = Switch(
    name="formula",
    title="Print the update rule",
    help="Without it, students have to know the rule. The key always has it.",
    default=True,
)

MAX_STEPS_SEARCHED = 3000
MAX_STEPS_SKIPPED = 30_000  # in search of a variant whose answers are new
# An action is clearly worse than the best if it falls short by both of these together.
RELATIVE_GAP = 0.05
ABSOLUTE_GAP = 0.02
MIN_DECIMALS = 2
MAX_DECIMALS = 5
REWARD_DECIMALS = 4
PARAMETER_DIGITS = 3
ALPHA_IN_PLACE_OF_COUNTS = 0.5


class Worksheet(NamedTuple):
    """An exercise and its key, each as HTML."""

    questions: str
    key: str
    answers: list[list[float]]  # the new values of each step
    decimals: int  # to which the answers are rounded
    code: str  # is printed on both, to tell which key belongs to which exercise
    world: World


class WorksheetSet(NamedTuple):
    """The variants of a worksheet as two documents of HTML, and the world that they picture."""

    questions: str
    key: str
    world: World


def next_contrasting_step(timeline: Timeline, learner_index: int) -> int:
    """Return the next step at which SARSA, Expected SARSA and Q-learning have different targets.

    If there is none nearby, return the present step.
    """
    _check_can_set(timeline.learners[learner_index].config)
    return _contrasting_step_after(timeline, learner_index, timeline.step) or max(1, timeline.step)


def _contrasting_step_after(timeline: Timeline, learner_index: int, start: int) -> int | None:
    """Find a step whose A′ is exploratory and clearly worse than the best action."""
    config = timeline.learners[learner_index].config
    if not (config.learns_q and config.epsilon):
        return None
    playhead = timeline.playhead()
    playhead.go_to(start)
    for _ in range(MAX_STEPS_SEARCHED):
        playhead.run_slice(1)
        recent = playhead.learner_group.learners[learner_index].step_log.recent()
        is_mid_episode = len(recent.numbers) > 1 and recent.steps["ending"][-2] == ONGOING
        if not is_mid_episode or recent.steps["how"][-1] != EXPLORED:
            continue
        # The step just taken explored, and its action is the A′ of the step before.
        step = playhead.step - 1
        values = timeline.learner_at(step - 1, learner_index).values_at(tuple(recent.states[-1, 0]))
        best = values.max()
        if best - values[recent.steps["action"][-1]] > RELATIVE_GAP * abs(best) + ABSOLUTE_GAP:
            return step
    return None


def variants_of(
    timeline: Timeline, learner_index: int, steps: int, first: int, count: int, formula: bool = True
) -> list[Worksheet]:
    """Return worksheets on successive stretches of the run, no two with the same answers.

    The first begins at step `first`. The others begin where the one-step targets differ, as long
    as such steps can be found.
    """
    sheets = [worksheet_of(timeline, learner_index, steps, first, formula, 1 if count > 1 else 0)]
    seeks_contrast = True
    skipped = 0
    while len(sheets) < count:
        first += steps + skipped
        if seeks_contrast:
            contrasting = _contrasting_step_after(timeline, learner_index, first)
            seeks_contrast = contrasting is not None
            first = contrasting or first
        sheet = worksheet_of(timeline, learner_index, steps, first, formula, len(sheets) + 1)
        if sheet.world is not sheets[0].world:
            raise InputError("The world is edited between two variants. Start after the edit.")
        if all(sheet.answers != other.answers for other in sheets):
            sheets.append(sheet)
            skipped = 0
        elif skipped < MAX_STEPS_SKIPPED:
            skipped = 2 * skipped + 1
        else:
            raise InputError(
                f"This run gives only {len(sheets)} of the {count} variants: after that, the "
                "answers repeat. Ask for fewer variants or more steps, or start where the values "
                "are still changing."
            )
    return sheets


def bound_together(sheets: Sequence[Worksheet]) -> WorksheetSet:
    """Give each variant a new page. The key to several begins with a table of all the answers."""
    keys = [sheet.key for sheet in sheets]
    if len(sheets) > 1:
        keys.insert(0, answers_html([(each.code, each.answers, each.decimals) for each in sheets]))
    questions = pages_html([sheet.questions for sheet in sheets])
    return WorksheetSet(questions, pages_html(keys), sheets[0].world)


def worksheet_of(
    timeline: Timeline,
    learner_index: int,
    steps: int,
    first: int,
    formula: bool = True,
    variant: int = 0,
) -> Worksheet:
    """Return a worksheet on so many steps, of which `first` is the first.

    `variant` is its number among several, from 1, or 0 if it stands alone.
    """
    playhead = timeline.playhead()
    playhead.go_to(first - 1)
    learner = playhead.learner_group.learners[learner_index]
    _check_can_set(learner.config)
    config = _with_constant_parameters(learner)
    values = learner.values()

    # One step more, for the last A′.
    recorded = [playhead.record_step()[learner_index] for _ in range(steps + 1)]
    if any(step.config.world is not config.world for step in recorded):
        raise InputError("The world is edited within these steps. Start after the edit.")
    moves = [_move_of(step.record, following.record) for step, following in pairwise(recorded)]
    visited = dict.fromkeys(state for move in moves for state in (move.state, move.next_state))
    states = [state for state in visited if config.world.can_act_in((state,))]
    decimals = _decimals_for(values[states])

    student = OfflineLearner(config)
    for state in states:
        for column in np.flatnonzero(np.isfinite(values[state])).tolist():
            student.set_value(state, column, round_decimals(values[state, column], decimals))
    questions = questions_html(config, moves, states, student.learner.values(), decimals, formula)
    explanations = [student.explain(move, decimals) for move in moves]
    answers = [
        [round_decimals(update.new, decimals) for update in explanation.record.updates]
        for explanation in explanations
    ]
    # Several keys may lie beside one worksheet, so a code on both tells which belongs to it.
    code = f"{zlib.crc32(questions.encode()):08X}"
    footer = f"<p>Worksheet {code}</p>"
    return Worksheet(
        questions=heading_html(config, variant, marks=steps) + questions + footer,
        key=key_html(config, variant, explanations, decimals) + footer,
        answers=answers,
        decimals=decimals,
        code=code,
        world=config.world,
    )


def _check_can_set(config: RunConfig) -> None:
    if config.method.is_recorded:
        raise InputError("A recorded program has no formula to set. Choose the learner beside it.")
    if reason := offline_incompatibility(config):
        raise InputError(reason)


def _with_constant_parameters(learner: Learner) -> RunConfig:
    """Return the learner's configuration, with α and ε rounded and held at their present values."""
    config = learner.config
    if config.alpha_by_count:
        alpha = ALPHA_IN_PLACE_OF_COUNTS
    else:
        alpha = round_significant(learner.loop.step_sizes.alpha.current[0], PARAMETER_DIGITS)
    epsilon = round_significant(learner.loop.policy.epsilon.current[0], PARAMETER_DIGITS)
    constants = {"alpha": alpha, "epsilon": epsilon, "alpha_decay": 0, "epsilon_decay": 0}
    kept = {name: value for name, value in config.settings.items() if name not in SCHEDULE_NAMES}
    return replace(config, overrides={**kept, **constants})


def _move_of(record: StepRecord, following: StepRecord) -> Move:
    done = record.ending != ONGOING
    if record.next_choice:
        next_action = record.next_choice[0]
    else:
        next_action = NO_ACTION if done else following.action
    reward = round_decimals(record.reward, REWARD_DECIMALS)
    terminated = record.ending == TERMINATED
    return Move(
        record.state[0], record.action, reward, record.next_state[0], terminated, done, next_action
    )


def _decimals_for(values: np.ndarray) -> int:
    """Return enough decimals to show two significant digits of the largest value."""
    largest = np.nanmax(np.abs(values), initial=0) or 1.0
    return int(np.clip(1 - np.floor(np.log10(largest)), MIN_DECIMALS, MAX_DECIMALS))
