"""Lists the tabs of the continuous view, and computes what each of them shows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.explain.components import acts_on_values, learns_values
from tdlab.ui.views.charts.action_colours import LINE_COLOURS, REGION_COLOURS, colours_for
from tdlab.ui.views.charts.text import KeyEntry
from tdlab.ui.views.charts.ticks import round_range
from tdlab.ui.views.components import components_of, estimates_action_values, value_estimates
from tdlab.ui.views.continuous.section import Section
from tdlab.ui.views.layer_tabs import ERROR, component_tabs
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import Scale, centred_on_zero, scale_between, value_scale
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.continuous.continuous_world import ContinuousWorld

VALUE = "Value"
COST = "Cost-to-go"
ACTION_VALUES = "Q"
POLICY = "Policy"
DIFFERENCE = "Difference"
REFERENCE = "Reference"
SWITCHING_CURVE = "Switching curve"
BEST_ACTION = -1  # in place of an action's number, for one chart that is coloured by the best
VALUE_TIP = "The value of each state, or of its best action"


class Quantity(NamedTuple):
    """A function over the plane, to be charted."""

    title: str
    values: np.ndarray  # [first axis, second axis]
    colour: str = ""  # of its line in a slice, if not the usual
    action: int | None = None  # whose value it is
    by_action: np.ndarray | None = None  # all actions' values, if it is coloured by the best one
    key: tuple[KeyEntry, ...] = ()  # to those colours


def tabs_for(config: RunConfig, as_cost: bool) -> dict[str, str]:
    """Return each tab's name and tooltip. With `as_cost`, state values are shown negated."""
    if as_cost:
        tabs = {COST: "Minus the best action's value: the cost that the agent expects from here"}
    else:
        tabs = {VALUE: VALUE_TIP}
    if not learns_values(config):
        tabs = {}
    if has_switching_curve(config):
        tabs = {SWITCHING_CURVE: "Where the greedy action changes, and where it should", **tabs}
    estimates_q = estimates_action_values(config) and learns_values(config)
    if not acts_on_values(config):
        tabs[POLICY] = "The probability of each action"
    if estimates_q:
        tabs[ACTION_VALUES] = "The value of each action"
    tabs |= component_tabs(config)
    actions = config.world.action_names
    if estimates_q and len(actions) in (2, 3):  # two opposites, and perhaps a neutral action
        tabs[DIFFERENCE] = f"{_difference_title(actions)}, whose sign says which is preferred"
    has_reference = config.world.has_reference_values and not config.method.maximises_average_reward
    if config.learns_q and learns_values(config) and has_reference:
        noun = "cost-to-go" if as_cost else "value"
        tabs[REFERENCE] = f"The optimal {noun}, approximated by value iteration on a fine grid"
        tabs[ERROR] = f"The learned {noun} minus that approximation"
    return tabs


def has_switching_curve(config: RunConfig) -> bool:
    """Return whether a run has a greedy action, in a world whose best one changes along a curve."""
    world = ContinuousWorld.or_none(config.world)
    return config.learns_q and world is not None and world.has_switching_curve


def is_by_action(tab: str, config: RunConfig) -> bool:
    """Return whether a tab has a quantity for each action."""
    by_action = [component.name for component in config.method.components if component.by_action]
    return config.learns_q and tab in (ACTION_VALUES, POLICY, *by_action)


def quantities_of(
    tab: str,
    frame: Frame,
    section: Section,
    reference: np.ndarray | None,
    as_cost: bool,
    action: int | None,
) -> list[Quantity]:
    """Return what a tab shows of one learner.

    A tab that is by action shows just `action`, or each for None. A learner whose method does not
    have the tab shows its state values. `reference` is None until it has been solved.
    """
    config = frame.config
    actions = config.world.action_names
    if tab == SWITCHING_CURVE and config.learns_q:
        return [_greedy_actions(section.cut(frame.values), actions)]

    for component in components_of(frame):
        if component.name == tab:
            values = section.cut(component.values)
            if is_by_action(tab, config):
                return _action_values(tab, values, actions, action)
            return [Quantity(tab, values[..., 0])]

    probabilities = frame.action_probabilities
    if probabilities is not None and (tab == POLICY or not learns_values(config)):
        return _action_values("π", section.cut(probabilities), actions, action)

    values = section.cut(value_estimates(frame))
    estimates_q = estimates_action_values(config)
    if tab == ACTION_VALUES and estimates_q:
        return _action_values(tab, values, actions, action)
    if tab == DIFFERENCE and estimates_q:
        return [Quantity(_difference_title(actions), values[..., -1] - values[..., 0])]

    learned = _state_values(values, as_cost)
    if tab not in (REFERENCE, ERROR):
        title = "max Q" if estimates_q else "V"
        return [Quantity(COST if as_cost else title, learned)]
    if reference is None:
        return [Quantity("Solving…", np.zeros_like(learned))]
    optimal = _state_values(section.cut(reference), as_cost)
    if tab == REFERENCE:
        noun = "cost" if as_cost else "value"
        return [Quantity(f"Optimal {noun} (approximation)", optimal, theme.INK)]
    return [Quantity("Error: learned − optimal (approximation)", learned - optimal)]


def scale_of(tab: str, quantities: list[Quantity], as_cost: bool) -> Scale:
    """Return one colour scale for all the quantities on show."""
    scale = value_scale(np.array([quantity.values for quantity in quantities]), clip=False)
    if tab in (DIFFERENCE, ERROR):
        return centred_on_zero(scale)
    return replace(scale, ramp="cost") if as_cost and tab in (COST, REFERENCE) else scale


def heights_of(quantities: list[Quantity]) -> Scale:
    """Return a range for the heights of surfaces, which fits closer than a colour scale's does."""
    return scale_between(*round_range(np.array([quantity.values for quantity in quantities])))


def has_smooth_values(config: RunConfig) -> bool:
    """Return whether values vary smoothly between the plotted points, and not in steps."""
    return not config.finite and config.value_function_kind not in ("table", "tiles")


def _state_values(values: np.ndarray, as_cost: bool) -> np.ndarray:
    best = np.fmax.reduce(values, axis=2)  # a masked action has the value NaN
    return 0.0 - best if as_cost else best  # a plain minus would turn 0 into −0


def _action_values(
    symbol: str, values: np.ndarray, actions: tuple[str, ...], only: int | None
) -> list[Quantity]:
    if only == BEST_ACTION:
        key = tuple(map(KeyEntry, actions, colours_for(len(actions), REGION_COLOURS)))
        best = _state_values(values, as_cost=False)
        return [Quantity(f"{symbol} of the best action", best, by_action=values, key=key)]
    colours = colours_for(len(actions), LINE_COLOURS)
    return [
        Quantity(f"{symbol} {name}", values[..., action], colours[action], action)
        for action, name in enumerate(actions)
        if only in (None, action)
    ]


def _greedy_actions(values: np.ndarray, actions: tuple[str, ...]) -> Quantity:
    [best] = _action_values("", values, actions, BEST_ACTION)
    if np.ptp(values, axis=2).any():
        return best._replace(title="Greedy action")
    return best._replace(title="Path", key=())  # No action is preferred anywhere yet.


def _difference_title(actions: tuple[str, ...]) -> str:
    return f"Q {actions[-1]} − Q {actions[0]}"
