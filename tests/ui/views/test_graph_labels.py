"""Where the labels of a drawn graph are written."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QLineF, QRectF

from tdlab.io.resolve import built_in
from tdlab.ui.views.graph.geometry import GraphGeometry, GraphViewport, bounds_of
from tdlab.ui.views.graph.labels import GraphLabels, ReservedWidths
from tdlab.worlds.finite.graph import Edge, Graph, Node

STATE_VALUES = ReservedWidths(36, 0, 0, 0)
ACTION_VALUES = ReservedWidths(0, 0, 36, 0)
EVERYTHING = ReservedWidths(60, 36, 84, 36)


def labels_in(graph, widths, width, height):
    whole = QRectF(0, 0, width, height)
    viewport = GraphViewport(bounds_of(graph, False), whole.adjusted(60, 46, -60, -46), whole)
    return GraphLabels(GraphGeometry(graph, viewport, editing=False), widths)


def random_graph(rng):
    names = [f"{'a long name ' * rng.integers(2)}{i}" for i in range(rng.integers(2, 12))]
    places = rng.permutation(24)
    rows = rng.choice([1, 4])
    nodes = [
        Node(name, 1.0, x=p // rows, y=p % rows) for name, p in zip(names, places, strict=False)
    ]
    edges = [
        Edge(name, action, str(to), 0.5, float(rng.integers(3)))
        for name in names
        for action in ("stay", "go", "wait")[: 1 + len(names) % 3]
        for to in rng.choice(names, 2)
    ]
    return Graph(title="", nodes=tuple(nodes), edges=tuple(edges))


@pytest.mark.parametrize("seed", range(12))
def test_labels_keep_apart_and_nearest_to_their_owners(themed, seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(300, 900), rng.integers(200, 600)
    labels = labels_in(
        random_graph(rng), (STATE_VALUES, ACTION_VALUES, EVERYTHING)[seed % 3], *size
    )
    geometry = labels.geometry
    of_states = [(name, placed.box) for name, placed in labels.names.items()]
    of_states += [*labels.state_values.items(), *labels.state_notes.items()]
    of_actions = [(pair, each.box) for pair, places in labels.actions.items() for each in places]
    for owned, anchors in (of_states, geometry.centres), (of_actions, geometry.dots):
        for owner, box in owned:
            distances = {key: QLineF(box.center(), at).length() for key, at in anchors.items()}
            assert distances[owner] == pytest.approx(min(distances.values()))
    boxes = [box for _, box in of_states + of_actions] + labels.starts
    boxes = [box.adjusted(0.2, 0.2, -0.2, -0.2) for box in boxes + [a.box for a in labels.arrows]]
    assert boxes
    assert all(QRectF(0, 0, *map(float, size)).contains(box) for box in boxes)
    assert not any(first.intersects(second) for first, second in combinations(boxes, 2))
    agent_places = map(geometry.agent_place, geometry.centres)
    assert not any(box.contains(place) for place in agent_places for box in boxes)


@pytest.mark.parametrize("name", ["river-swim", "random-walk", "track", "short-corridor"])
def test_a_built_in_chain_has_room_for_every_label(themed, name):
    world = built_in(name)
    labels = labels_in(world, ACTION_VALUES, 640, 232)
    assert all(labels.actions.values())
    labelled = [edge for edge in world.edges if edge.probability < 1 or edge.reward]
    assert len(labels.arrows) == len(labelled)
    for (state, _), dot in labels.geometry.dots.items():
        assert dot.x() == labels.geometry.centres[state].x()


def test_long_names_are_wrapped_above_their_own_states(themed):
    labels = labels_in(built_in("driving-home"), STATE_VALUES, 440, 124)
    assert labels.names["exit highway"].form == "exit\nhighway"
    assert len(labels.names) >= 5
    for name, (box, _) in labels.names.items():
        assert box.center().x() == pytest.approx(labels.geometry.centres[name].x())
