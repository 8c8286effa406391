"""The line of text below the continuous view."""

import numpy as np

from tdlab.explain.components import learns_values
from tdlab.explain.number_format import numeral
from tdlab.ui.views.components import estimates_action_values, value_estimates
from tdlab.ui.views.continuous.axes import PlanePoint, from_unit_square, nearest_sample
from tdlab.ui.views.continuous.section import Section, WorldWithAxes
from tdlab.ui.views.world_view import READOUT_GAP
from tdlab.ui.worker.frame import Frame


def describe_point(
    frame: Frame, section: Section, pointer: PlanePoint, reference: np.ndarray | None
) -> str:
    """Return the plotted state nearest to the pointer, with its values."""
    world = frame.config.world
    values = section.cut(value_estimates(frame))
    index = nearest_sample(section.axes, values.shape, pointer)
    point = from_unit_square(section.axes, index / (np.array(values.shape[:2]) - 1))
    parts = [world.name_state(section.state_at(tuple(point.tolist())))]
    if learns_values(frame.config):
        names = world.action_names if estimates_action_values(frame.config) else ("V",)
        parts += [f"{name} {numeral(x)}" for name, x in zip(names, values[index], strict=True)]
    if frame.action_probabilities is not None:
        chances = zip(
            world.action_names, section.cut(frame.action_probabilities)[index], strict=True
        )
        parts += [f"π {name} {numeral(chance)}" for name, chance in chances]
    if reference is not None:
        parts.append(f"optimal ≈ {numeral(section.cut(reference)[index].max(), 1)}")
    return READOUT_GAP.join(parts)


def hint_for(world: WorldWithAxes, section: Section) -> str:
    """Return the text to show while the pointer is not over a chart."""
    sentences = [] if world.modelled or world.program else ["It runs live, with no exact values."]
    if len(world.axes) > 1 and world.view_kind != "map":
        sentences.append(section.describe() or "Faded regions were never visited.")
    sentences.append("Point for values, and click to ask why.")
    return " ".join(sentences)
