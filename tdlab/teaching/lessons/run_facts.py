"""The facts about a run that a lesson's answer can quote, such as {{value (3, 0) up}}."""

from collections.abc import Callable

import numpy as np

from tdlab.api.run import Run
from tdlab.config.value_ref import ValueRef
from tdlab.core.errors import InputError, unknown
from tdlab.debugger.bellman_equation import equation_of
from tdlab.debugger.episode import episode_at
from tdlab.debugger.tasks import finish
from tdlab.io.references import parameter_called, value_ref_called
from tdlab.tape.record import State, Update
from tdlab.teaching.lessons.approximation_facts import APPROXIMATION_FACTS
from tdlab.teaching.lessons.chart_facts import CHART_FACTS
from tdlab.teaching.lessons.fact_states import list_by_state, parse_state_words
from tdlab.teaching.lessons.formatting import Numbers, format_float, format_list
from tdlab.teaching.lessons.policy_facts import POLICY_FACTS

# Takes the run and the arguments that follow the fact's name, and returns a number or text.
RunFact = Callable[[Run, list[str]], object]


def _state_and_column(run: Run, arguments: list[str]) -> tuple[State, int]:
    """Locate the value that a fact's STATE ACTION arguments name."""
    entry = value_ref_called(run.config, arguments).find_in(run.config)
    assert entry is not None  # Parsing refuses a value that does not exist.
    return entry


def _learned_value(run: Run, arguments: list[str]) -> float:
    return run.learner.value_of(value_ref_called(run.config, arguments))


def _exact_value(run: Run, arguments: list[str]) -> float:
    config = run.config
    if not config.finite:
        raise InputError("Only a finite world has exact values.")
    (state,), column = _state_and_column(run, arguments)
    block, action = divmod(column, config.columns)
    if config.is_by_action(block) != config.learns_q:
        raise InputError(f"The exact values of {config.algorithm} are by action, so name one.")
    return float(np.ravel(run.reference()[state])[action])


def _bellman_backup(run: Run, arguments: list[str]) -> float:
    """Return the right side of a value's Bellman equation."""
    return equation_of(run.learner, *_state_and_column(run, arguments)).sides[1]


def _state_value(run: Run, arguments: list[str]) -> object:
    """Return Σ π(a | s) Q(s, a)."""
    return equation_of(run.learner, *_state_and_column(run, arguments)).v


def _changes_since_start(run: Run) -> np.ndarray:
    """Return how far each value is from its initial value."""
    initial_values = Run.of(run.config).learner.values()
    return np.nan_to_num(run.learner.values() - initial_values)


def _list_changes(run: Run) -> str:
    """Name the values that have changed, and by how much, the largest change first."""
    config = run.config
    if not config.finite:
        raise InputError("Changes can be listed only in a finite world.")
    changes = _changes_since_start(run)
    entries = sorted(np.argwhere(changes).tolist(), key=lambda entry: -abs(changes[tuple(entry)]))
    items = []
    for state, column in entries:
        name = ValueRef.at(config, (state,), column).name_in(config)
        items.append(f"{name} by {format_float(changes[state, column])}")
    return format_list(items) or "none"


def _first_update(run: Run) -> Update:
    """Return the first update of the latest step."""
    explanation = run.explain()
    update = explanation.at(0).update if explanation.updates else None
    if update is None:
        raise InputError("This step makes no update.")
    return update


def _count_updated_weights(run: Run) -> str:
    gradient = run.explain().gradient
    if gradient is None or gradient.updated is None:
        raise InputError("This step updates no countable weights.")
    return f"{gradient.updated:,} of {gradient.weights:,}"


def _list_td_errors(run: Run) -> Numbers:
    episode = finish(episode_at(run.timeline, run.learner_index, run.step))
    return Numbers(list(map(float, episode.errors)))


def _list_values(run: Run, values: np.ndarray, arguments: list[str]) -> Numbers:
    """List one state's action values, or else each state's value, which is that of its best."""
    world = run.config.world
    if not run.config.finite:
        raise InputError("Values can be listed only in a finite world.")
    table = values.reshape(len(values), -1)
    if not arguments:
        return list_by_state(world, np.fmax.reduce(table, axis=1))
    state = parse_state_words(world, arguments)
    if not run.config.learns_q:
        raise InputError(f"{run.config.algorithm} learns state values, so name no state.")
    actions = world.legal_actions(state)
    return Numbers(table[state[0], actions].tolist(), [world.action_names[a] for a in actions])


def _list_by_n(numbers: dict[int, float]) -> Numbers:
    return Numbers(list(numbers.values()), list(map(str, numbers)))


def _setting(run: Run, arguments: list[str]) -> object:
    parameter = parameter_called(" ".join(arguments))
    name = parameter.name
    settings = {**run.config.settings, **run.config.world.rules}
    if name not in settings:
        raise unknown("parameter of this learner", name, settings)
    value = settings[name]
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number else parameter.format(value)


RUN_FACTS: dict[str, RunFact] = {
    "value": _learned_value,
    "exact": _exact_value,
    "backup": _bellman_backup,
    "v": _state_value,
    "changed": lambda run, _: int(np.count_nonzero(_changes_since_start(run))),
    "changes": lambda run, _: _list_changes(run),
    "visited": lambda run, _: int(np.count_nonzero(run.learner.step_log.totals.all_visits())),
    "steps": lambda run, _: run.step,
    "episodes": lambda run, _: run.episodes,
    "greedy": lambda run, _: run.test_greedy().summary,
    "target": lambda run, _: _first_update(run).target,
    "delta": lambda run, _: _first_update(run).delta,
    "loss": lambda run, _: _first_update(run).delta ** 2 / 2,
    "weights": lambda run, _: _count_updated_weights(run),
    "mixture": lambda run, _: _list_by_n(dict(enumerate(run.explain().at(0).mixture, 1))),
    "returns": lambda run, _: _list_by_n(run.explain().at(0).returns),
    "old": lambda run, _: _first_update(run).old,
    "new": lambda run, _: _first_update(run).new,
    "reward": lambda run, _: run.explain().record.reward,
    "values": lambda run, arguments: _list_values(run, run.values, arguments),
    "exact-values": lambda run, arguments: _list_values(run, run.reference(), arguments),
    "greedy-return": lambda run, _: run.test_greedy().total,
    "greedy-steps": lambda run, _: len(run.test_greedy().actions),
    "setting": _setting,
    "errors": lambda run, _: _list_td_errors(run),
    **CHART_FACTS,
    **APPROXIMATION_FACTS,
    **POLICY_FACTS,
}
