"""The tabs of the grid view for a method that plans with a learned model."""

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.explain.number_format import brief
from tdlab.ui.widgets.colours import Scale, value_scale
from tdlab.ui.worker.frame import Frame

MODEL = "Model"
BONUS = "Bonus"
QUEUE = "Queue"
TIPS = {
    MODEL: "Where each action led when it was last tried, and its reward",
    BONUS: "What planning adds to the reward of an action that has long gone untried",
    QUEUE: "The priority of each pair that waits for an update",
}
CAPTIONS = {MODEL: "model's R", BONUS: "bonus κ√τ", QUEUE: "priority"}
PLANNING_HINT = "Solid arrow: the real move. Dashed arrows: moves that planning simulated."
HINTS = {
    MODEL: "Arrows: where each tried action led. A bar: a bump. Red: no longer true.",
    BONUS: "The longer an action has gone untried, the larger its bonus.",
    QUEUE: "Numbers on yellow give the order in which pairs will be updated.",
}


def model_tabs(config: RunConfig) -> dict[str, str]:
    """Return the name and tooltip of each of these tabs that a run has."""
    method = config.method
    has_tab = {MODEL: method.learns_model, BONUS: method.has_bonus, QUEUE: method.has_queue}
    return {name: tip for name, tip in TIPS.items() if has_tab[name]}


def model_numbers(name: str, frame: Frame) -> np.ndarray | None:
    """Return a tab's numbers as [state, action], with NaN for the pairs that have none."""
    model = frame.learned_model
    if model is None:
        return None
    tried_rewards = np.where(model.entries["tried_at"] > 0, model.entries["reward"], np.nan)
    numbers = {MODEL: tried_rewards, BONUS: model.bonuses, QUEUE: model.priorities}[name]
    return None if numbers is None else model.by_pair(numbers, frame.values.shape)


def model_scale(name: str, numbers: np.ndarray) -> tuple[Scale, float]:
    """Return a tab's colour scale, and the number that gets full colour if it starts from 0."""
    if name == MODEL:
        return value_scale(numbers, clip=False), 0.0
    largest = float(np.fmax.reduce(numbers, None, initial=0.0)) or 1.0
    return Scale("warm", 0, largest, "0", brief(largest)), largest
