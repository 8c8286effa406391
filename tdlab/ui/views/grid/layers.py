"""Computes what each tab of the grid view shows, as numbers and a colour scale."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.core.rounding import format_number
from tdlab.explain.number_format import MINUS, brief
from tdlab.solvers.results import Solution
from tdlab.ui.views.components import (
    ComponentValues,
    components_of,
    estimates_action_values,
    value_estimates,
)
from tdlab.ui.views.grid import model_layers
from tdlab.ui.views.layer_tabs import (
    ERROR,
    EXACT,
    EXACT_TIP,
    LEARNED,
    LEARNED_TIP,
    component_tabs,
)
from tdlab.ui.widgets.colours import Scale, combined_scale, signed_scale, value_scale
from tdlab.ui.worker import frame as extras
from tdlab.ui.worker.frame import Frame
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.finite.tiles import Tile, is_terminal

TRACES = "Traces"
VISITS = "Visits"
CHANGES = "Changes"
# The layer that shows each kind of a frame's optional data.
LAYER_OF_EXTRA = {
    extras.TRACES: TRACES,
    extras.VISITS: VISITS,
    extras.STEP_CHANGES: CHANGES,
    extras.EPISODE_CHANGES: CHANGES,
}
MOST_EXPECTED_STEPS = 30  # on a longer way, the scale grows with the values
FAINTEST = 0.25  # the least fraction of the colour range that a nonzero trace or change gets
MOST_FILTERED_CELLS = 100_000  # in a larger grid, leaving walls out of the scale is not worth it


@dataclass(frozen=True)
class Layer:
    """The numbers that colour a grid, and the scores from which its arrows come."""

    numbers: np.ndarray  # [state, facet]
    scale: Scale | None  # None while there is nothing to show
    caption: str  # of the colour bar
    action_scores: np.ndarray | None  # [state, action]: arrows point at the largest
    shade: Callable[[np.ndarray], np.ndarray] = np.asarray  # from numbers to the scale's units
    never_ends: np.ndarray | None = None  # [state]: whether episodes from there go on for ever
    largest: float = 0.0  # for traces, visits and changes: the magnitude that gets full colour
    is_exact: bool = False  # so its arrows are not the learner's policy
    name: str = ""  # of its tab


def tabs_for(config: RunConfig) -> dict[str, str]:
    """Return the name and tooltip of each layer that a run has."""
    tabs = {
        LEARNED: LEARNED_TIP,
        **component_tabs(config),
        **model_layers.model_tabs(config),
        EXACT: EXACT_TIP,
        ERROR: "Learned minus exact",
    }
    if config.method.traced and config.value_function_kind != "network":
        tabs[TRACES] = "The eligibility traces that the latest update used"
    if not config.method.is_model_based:
        tabs[VISITS] = "How often each action was taken"
    tabs[CHANGES] = "Which values rose or fell, however little"
    return tabs


def has_action_values(name: str, config: RunConfig) -> bool:
    """Return whether the named layer has a number for each action, and not just for each state."""
    if name in (LEARNED, EXACT, ERROR):
        return estimates_action_values(config)
    for component in config.method.components:
        if component.name == name:
            return config.learns_q and component.by_action
    return config.learns_q


def build_layer(
    name: str, frame: Frame, world: Grid, solution: Solution | None, by_action: bool
) -> Layer:
    """Return the named layer, with a number for each action or else one for each cell."""
    return replace(_unnamed_layer(name, frame, world, solution, by_action), name=name)


def _unnamed_layer(
    name: str, frame: Frame, world: Grid, solution: Solution | None, by_action: bool
) -> Layer:
    builder = _LayerBuilder(frame, world, by_action)
    if name in model_layers.TIPS:
        return builder.of_model(name)
    if name == LEARNED:
        return builder.learned()
    if name == EXACT:
        return builder.blank("Solving…") if solution is None else builder.exact(solution)
    if name == ERROR:
        return builder.blank("Solving…") if solution is None else builder.error(solution)
    for component in components_of(frame):
        if component.name == name:
            return builder.component(component)
    for extra, numbers in frame.extras.items():
        if LAYER_OF_EXTRA.get(extra) == name:
            return builder.magnitudes(name, numbers)
    return builder.blank("")  # the data has been requested, and comes with the next frame


@lru_cache(maxsize=4)
def expected_range(world: Grid, gamma: float) -> tuple[float, float]:
    """Estimate, from the rewards alone, the range that a grid's values will come to fill."""
    steps = min(sum(world.shape) - 2, MOST_EXPECTED_STEPS)
    walk = world.step_reward * sum(gamma**step for step in range(steps))
    paid = world.amounts[is_terminal(world.tiles) | (world.tiles == Tile.REWARD)]
    amounts = np.append(paid[~np.isnan(paid)], [0.0, walk])
    return float(amounts.min()), float(amounts.max())


def on_one_scale(layers: list[Layer], steady: Callable[[Scale], Scale]) -> list[Layer]:
    """Return the layers of learners side by side with a common scale, so that colours compare.

    `steady` has the last word on a scale of values.
    """
    scales = [layer.scale for layer in layers if layer.scale]
    if not scales:
        return layers
    widest = max((layer for layer in layers if layer.scale), key=lambda layer: layer.largest)
    scale = widest.scale if widest.largest else steady(combined_scale(scales))
    return [
        replace(layer, scale=scale, shade=widest.shade) if layer.scale else layer
        for layer in layers
    ]


def _max_over_actions(values: np.ndarray) -> np.ndarray:
    """Return [state, 1], passing over the NaN of illegal actions.

    Going column by column is several times faster than `max(axis=1)`.
    """
    best = values[:, 0].copy()
    for action in range(1, values.shape[1]):
        np.fmax(best, values[:, action], out=best)
    return best[:, None]


class _LayerBuilder:
    """Builds the layers of one frame."""

    def __init__(self, frame: Frame, world: Grid, by_action: bool) -> None:
        self._frame = frame
        self._by_action = by_action
        self._estimates_q = estimates_action_values(frame.config)
        self._expected = expected_range(world, frame.config.gamma)
        self._can_act = world.acting_cells.ravel()

    def learned(self) -> Layer:
        values = self._per_facet(value_estimates(self._frame))
        scale = value_scale(self._for_scale(values), expected=self._expected)
        return Layer(values, scale, self._value_caption(), self._frame.action_scores)

    def component(self, component: ComponentValues) -> Layer:
        """Return a component's layer, on a scale that it shares with the others of its shape."""
        alike = [
            self._for_scale(self._per_facet(other.values))
            for other in components_of(self._frame)
            if other.by_action == component.by_action
        ]
        scale = value_scale(np.concatenate(alike), expected=self._expected)
        values = self._per_facet(component.values)
        if component.by_action:
            return Layer(values, scale, f"{component.name}(s, a)", component.values)
        return Layer(values, scale, f"{component.name}(s)", self._frame.action_scores)

    def exact(self, solution: Solution) -> Layer:
        values = self._exact_values(solution)
        scale = value_scale(self._for_scale(values), expected=self._expected)
        # A prediction method evaluates a given policy, so its arrows still show that policy.
        is_prediction = self._frame.config.method.is_prediction
        scores = self._frame.action_scores if is_prediction else solution.q
        return Layer(
            values,
            scale,
            self._value_caption(),
            scores,
            never_ends=solution.never_ends,
            is_exact=True,
        )

    def error(self, solution: Solution) -> Layer:
        errors = self._per_facet(value_estimates(self._frame)) - self._exact_values(solution)
        scale = signed_scale(self._for_scale(errors))
        scores = self._frame.action_scores
        return Layer(errors, scale, "learned − exact", scores, never_ends=solution.never_ends)

    def magnitudes(self, name: str, numbers: np.ndarray) -> Layer:
        """Return visits, traces or changes, shaded so that even the smallest can be seen."""
        if not self._by_action:
            numbers = numbers.sum(axis=1, keepdims=True)
        largest = float(np.abs(numbers).max()) or 1.0
        is_count = name == VISITS and largest < 1e9
        top = format_number(largest, ",.0f") if is_count else brief(largest)

        def shade(some: np.ndarray) -> np.ndarray:
            if name == VISITS:
                return np.log1p(np.abs(some)) / np.log1p(largest)
            return np.sign(some) * (FAINTEST + (1 - FAINTEST) * np.abs(some) / largest)

        scale, caption = {
            CHANGES: (Scale("signed", -1, 1, f"{MINUS}{top}", f"+{top}"), "change"),
            VISITS: (Scale("cool", 0, 1, "0", top), "visits, log scale"),
            TRACES: (Scale("warm", 0, 1, "0", top), "e(s, a)"),
        }[name]
        return Layer(numbers, scale, caption, self._frame.action_scores, shade, largest=largest)

    def of_model(self, name: str) -> Layer:
        """Return the rewards, the bonuses or the priorities of a learned model."""
        numbers = model_layers.model_numbers(name, self._frame)
        if numbers is None:
            return self.blank("")
        numbers = self._per_facet(numbers)
        scale, largest = model_layers.model_scale(name, self._for_scale(numbers))
        return Layer(numbers, scale, model_layers.CAPTIONS[name], None, largest=largest)

    def blank(self, caption: str) -> Layer:
        nothing = np.full_like(self._per_facet(self._frame.values), np.nan)
        return Layer(nothing, None, caption, None)

    def _value_caption(self) -> str:
        if self._by_action:
            return "Q(s, a)"
        return "max Q" if self._estimates_q else "V(s)"

    def _exact_values(self, solution: Solution) -> np.ndarray:
        return self._per_facet(solution.q if self._estimates_q else solution.v[:, None])

    def _per_facet(self, values: np.ndarray) -> np.ndarray:
        return values if self._by_action else _max_over_actions(values)

    def _for_scale(self, values: np.ndarray) -> np.ndarray:
        """Return the values that decide the colour scale: those of cells where the agent acts."""
        return values if len(self._can_act) > MOST_FILTERED_CELLS else values[self._can_act]
