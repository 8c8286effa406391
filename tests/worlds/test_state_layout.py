"""The coordinates over which charts show a finite world."""

from itertools import product

import gymnasium as gym
import numpy as np
import pytest

import tdlab
from tdlab.core.errors import InputError
from tdlab.io.resolve import built_in
from tdlab.io.worlds.world_reader import parse_world
from tdlab.io.worlds.world_writer import world_text
from tdlab.worlds.finite.graph import Edge, Graph, Node


def test_named_axes_survive_a_file():
    layout = parse_world(world_text(built_in("access-control")), "a file").chart_layout
    assert [axis.name for axis in layout.axes] == ["Priority", "Free servers"]
    assert layout.axes[0].labels == ("1", "2", "4", "8")
    assert built_in("access-control").location_of_number(layout.states[2, 7]) == "7 free pays 4"


def test_three_axes_are_refused_with_the_remedy():
    with pytest.raises(InputError, match="quotes around several words"):
        parse_world("tdlab world 1\naxes: Free servers Priority\nstates:\na start", "a file")


def test_taxis_layout_agrees_with_gymnasium():
    states = tdlab.Run("gym:Taxi-v4", "q-learning").config.world.chart_layout.states
    taxi = gym.make("Taxi-v4").unwrapped
    for destination, passenger, row, column in np.ndindex(states.shape):
        expected = taxi.encode(row, column, passenger, destination)
        assert states[destination, passenger, row, column] == expected


@pytest.mark.parametrize(("strides", "shape"), [((1, 6), (5, 6)), ((1, -1), (30,))])
def test_positions_make_a_map_only_if_the_moves_are_a_grids(strides, shape):
    nodes = tuple(Node(str(i), 1.0, x=i % 6, y=i // 6) for i in range(30))
    edges = tuple(
        Edge(str(i), f"by {stride}", str((i + stride) % 30))
        for i, stride in product(range(30), strides)
    )
    assert Graph(title="", nodes=nodes, edges=edges).chart_layout.states.shape == shape
