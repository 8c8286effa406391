"""The sliders and buttons that sit on a page."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from tdlab.config.run_config import RunConfig
from tdlab.core import catalogue
from tdlab.core.errors import InputError, unknown
from tdlab.core.parameter import Parameter
from tdlab.experiments.study import parse_sweep
from tdlab.io.resolve import with_rules
from tdlab.io.runs.events_format import learner_called
from tdlab.teaching.lessons.figures.page_figure import split_label
from tdlab.teaching.lessons.moments import parse_stretch
from tdlab.timeline.events import GroupConfig
from tdlab.timeline.playhead import SeekTarget

BUTTON_LABELS = {
    "step": "Step",
    "back": "Back",
    "episode": "Episode",
    "play": "Play",
    "restart": "Restart",
}
STRETCH = "stretch"  # the action of a button that runs for some steps or episodes


class PageSlider(NamedTuple):
    """Chooses one of some values of a parameter, for some of the page's learners."""

    parameter: Parameter
    values: tuple[Any, ...]
    learner_indices: tuple[int, ...]
    label: str  # empty for the parameter's own title

    @property
    def title(self) -> str:
        return self.label or f"{self.parameter.title} {self.parameter.symbol}".strip()

    def value_in(self, group_config: GroupConfig) -> Any:
        """Return the parameter's value for the first of the slider's learners."""
        return _settings_of(group_config.configs[self.learner_indices[0]])[self.parameter.name]

    def applied(self, group_config: GroupConfig, value: Any) -> GroupConfig:
        """Return the learners' configuration with another value of the parameter."""
        setting = {self.parameter.name: value}
        if self.parameter.name in catalogue.RULES:
            return group_config.with_world(with_rules(group_config.world, setting))
        configs = list(group_config.configs)
        for index in self.learner_indices:
            if self.parameter is catalogue.SEED:
                configs[index] = replace(configs[index], seed=value)
            else:
                configs[index] = configs[index].with_settings(setting)
        return replace(group_config, configs=tuple(configs))


class PageButton(NamedTuple):
    """Moves the page's run."""

    action: str  # a key of `BUTTON_LABELS`, or `STRETCH`
    label: str
    stretch: SeekTarget | None = None


def _settings_of(config: RunConfig) -> dict[str, Any]:
    return {**config.settings, **config.world.rules, "seed": config.seed}


def parse_slider(text: str, group_config: GroupConfig) -> PageSlider:
    """Parse text such as "epsilon #2 0 to 1 by 0.05 as Exploration"."""
    text, label = split_label(text)
    match = re.fullmatch(r"(\S+)\s+(?:#(\d+)\s+)?(\S.*)", text)
    if not match:
        raise InputError("A slider is like “epsilon 0 to 1 by 0.05” or “n 1, 2, 4, 8”.")
    if match[1].lower() == "seed":  # A study cannot sweep it, so it is read as another count is.
        name, values = "seed", parse_sweep("max_steps", match[3])[1]
    else:
        name, values = parse_sweep(match[1], match[3])
    configs = group_config.configs
    candidates = [learner_called(match[2], group_config)] if match[2] else range(len(configs))
    indices = tuple(index for index in candidates if name in _settings_of(configs[index]))
    if not indices:
        raise unknown("parameter of this page", name, _settings_of(configs[candidates[0]]))
    parameters = {**configs[indices[0]].parameters, **catalogue.RULES, "seed": catalogue.SEED}
    slider = PageSlider(parameters[name], tuple(values), indices, label)
    current = slider.value_in(group_config)
    if current in slider.values:
        return slider
    widened = [current, *slider.values]
    is_numeric = all(isinstance(value, int | float) for value in widened)
    return slider._replace(values=tuple(sorted(widened) if is_numeric else widened))


def parse_button(text: str) -> PageButton:
    """Parse text such as "step" or "100 episodes as Learn on"."""
    action, label = split_label(text)
    action = action.lower()
    if action in BUTTON_LABELS:
        return PageButton(action, label or BUTTON_LABELS[action])
    if not action[:1].isdigit():
        raise unknown("button", action, [*BUTTON_LABELS, "100 episodes"])
    return PageButton(STRETCH, label or action, parse_stretch(action))
