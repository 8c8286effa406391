"""What can be reached from where in a finite world."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from tdlab.core.errors import InputError
from tdlab.engine.setup import Setup
from tdlab.exact.results import Survey
from tdlab.worlds.finite import RESTARTS, Model
from tdlab.worlds.grid import Grid
from tdlab.worlds.tiles import Tile

Graph = Any  # a sparse matrix [from, to]


def distances(graph: Graph, sources: np.ndarray) -> np.ndarray:
    """The fewest edges from any of the sources, or infinity."""
    if len(sources) == 0:
        return np.full(graph.shape[0], np.inf)
    return csgraph.dijkstra(graph, indices=sources, unweighted=True, min_only=True)


def move_graph(model: Model, moves: np.ndarray) -> Graph:
    """Where these plain moves land. One more node, the last, leads from a fall to the starts."""
    states, count = len(model.acting), len(moves)
    landing = np.where(model.outcomes["fate"] == RESTARTS, states, model.outcomes["to"])
    targets = np.concatenate([landing[model.acting][:, moves].ravel(), model.starts])
    offsets = np.concatenate([[0], np.cumsum(model.acting * count), [len(targets)]])
    edges = np.ones(len(targets)), targets.astype(np.int32), offsets.astype(np.int32)
    return sparse.csr_array(edges, shape=(states + 1, states + 1))


def survey(grid: Grid) -> Survey:
    model, goals = grid.model, np.flatnonzero(grid.tiles == Tile.GOAL)
    intended = move_graph(model, np.arange(len(model.moves)))
    possible = move_graph(model, np.unique(model.moves))
    shortest = distances(intended, model.starts)[goals].min(initial=np.inf)
    reached = np.isfinite(distances(possible, model.starts))
    can_end = np.isfinite(distances(possible.T, np.flatnonzero(model.terminal)))
    if not len(model.starts):
        problem = "has no start"
    elif not len(goals):
        problem = "has no goal"
    else:
        problem = "" if reached[goals].any() else "has no goal that can be reached from a start"
    path = int(shortest) if np.isfinite(shortest) else None
    return Survey(path, problem, bool((reached & ~can_end).any()))


def check_runnable(setup: Setup, needs_endings: bool) -> None:
    """Refuse what could never begin, or never finish."""
    world = setup.world
    if not isinstance(world, Grid):
        return
    if not world.has(Tile.START):
        raise InputError(f"{world.title} has no start. Mark one with S.")
    if needs_endings and not setup.settings["max_steps"] and (found := survey(world)).can_trap:
        cause = found.problem or "has cells from which no goal or hole can be reached"
        raise InputError(
            f"{world.title} {cause}, so an episode may never end. "
            "Set max_steps, or count steps in place of episodes."
        )
