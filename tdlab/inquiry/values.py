"""Every learner's values as tidy rows."""

from collections.abc import Iterator

import numpy as np

from tdlab.engine.timeline import Timeline
from tdlab.explain.naming import titles_of
from tdlab.worlds.mountain_car import MountainCar
from tdlab.worlds.tabular import Tabular


def value_rows(timeline: Timeline) -> Iterator[tuple]:
    world = timeline.lineup.world
    places: list[tuple[int, list]]
    if isinstance(world, MountainCar):
        axes, places = list(map(str.lower, world.axes)), list(enumerate(world.points().tolist()))
    else:
        assert isinstance(world, Tabular)
        axes, states = ["state"], np.flatnonzero(world.model.acting).tolist()
        places = [(state, [world.name_state((state,))]) for state in states]
    yield "learner", *axes, "action", "value"
    for title, learner in zip(titles_of(timeline.lineup), timeline.learners, strict=True):
        actions = world.action_names if learner.setup.learns_q else ("",)
        values = learner.values().reshape(-1, len(actions)).tolist()
        for row, place in places:
            for action, value in zip(actions, values[row], strict=True):
                if not np.isnan(value):
                    yield title, *place, action, value
