"""The values of a Markov chain with rewards, also where it is undiscounted and never ends."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu

from tdlab.exact.reach import Graph, distances

PRACTICALLY_FOREVER = 1e11  # steps; longer episodes cannot be solved for in double precision
ALL_BUT_ONE = 1 - 0.01 / PRACTICALLY_FOREVER  # a discount that makes any trip end


class Chain(NamedTuple):
    steps: Graph  # [from, to] chances; what a row lacks of 1 is the chance of ending
    rewards: np.ndarray  # expected, on leaving a node
    timed: np.ndarray  # whether leaving a node takes a step
    ends: np.ndarray  # whether the next step can end the episode


class ChainValues(NamedTuple):
    values: np.ndarray  # ±inf where rewards pile up for ever, NaN where they have no limit
    lengths: np.ndarray  # expected discounted steps


def chain_values(chain: Chain, gamma: float) -> ChainValues:
    if gamma < 1:
        return _discounted(chain, gamma)
    groups, closed = _closed_groups(chain)
    found = _until_it_ends(chain._replace(steps=_scale_rows(chain.steps, ~closed)), closed)
    if closed.any():
        drift = _drift(chain, groups, closed)
        rises, falls, swings = (
            leads_to(chain.steps, kind) for kind in (drift > 0, drift < 0, np.isnan(drift))
        )
        found.values[rises], found.values[falls] = np.inf, -np.inf
        found.values[(rises & falls) | swings] = np.nan
        found.lengths[leads_to(chain.steps, closed)] = np.inf
    return found


def leads_to(steps: Graph, nodes: np.ndarray) -> np.ndarray:
    return np.isfinite(distances(steps.T, np.flatnonzero(nodes)))


def _discounted(chain: Chain, gamma: float) -> ChainValues:
    steps = _scale_rows(chain.steps, np.where(chain.timed, gamma, 1.0))
    return ChainValues(*_solve(steps, np.column_stack([chain.rewards, chain.timed])).T)


def _until_it_ends(chain: Chain, closed: np.ndarray) -> ChainValues:
    chain = chain._replace(rewards=np.where(closed, 0.0, chain.rewards))
    try:
        found = _discounted(chain, 1.0)
        if ((found.lengths > -1e-6) & (found.lengths < PRACTICALLY_FOREVER)).all():
            return found
    except RuntimeError:  # singular to machine precision
        pass
    values, lengths = _discounted(chain, ALL_BUT_ONE)
    endless = lengths > PRACTICALLY_FOREVER
    unbounded = endless & (np.abs(values) > 1e3 * np.abs(chain.rewards).max())
    values[unbounded], lengths[endless] = np.copysign(np.inf, values[unbounded]), np.inf
    return ChainValues(values, lengths)


def _closed_groups(chain: Chain) -> tuple[np.ndarray, np.ndarray]:
    """Each node's strongly connected group, and whether nothing ever leaves that group."""
    count, groups = csgraph.connected_components(chain.steps, connection="strong")
    sources, targets = (groups[nodes] for nodes in chain.steps.nonzero())
    leaky = np.zeros(count, bool)
    leaky[sources[sources != targets]] = leaky[groups[chain.ends]] = True
    return groups, ~leaky[groups]


def _drift(chain: Chain, groups: np.ndarray, closed: np.ndarray) -> np.ndarray:
    """At one node of each closed group, the reward of a round trip; NaN if rewards cancel."""
    anchors = np.zeros(len(groups), bool)
    anchors[np.unique(groups, return_index=True)[1]] = True
    anchors &= closed
    gains, losses = (np.bincount(groups, side * chain.rewards > 0)[groups] > 0 for side in (1, -1))
    drift, mixed = gains.astype(float) - losses, closed & gains & losses
    if mixed.any():
        trips = _scale_rows(chain.steps, mixed * ALL_BUT_ONE) @ sparse.diags_array(
            (~anchors).astype(float)
        )
        rewards = np.column_stack([chain.rewards, np.abs(chain.rewards)])
        net, gross = _solve(trips, rewards).T
        drift[mixed] = np.where(np.abs(net) > 1e-9 * gross, net, np.nan)[mixed]
    return np.where(anchors, drift, 0.0)


def _scale_rows(matrix: Graph, factors: np.ndarray) -> Graph:
    return sparse.diags_array(factors.astype(float)) @ matrix


def _solve(steps: Graph, rewards: np.ndarray) -> np.ndarray:
    # Pivots on the diagonal need no subtraction, so even values of 1e-100 keep their digits.
    matrix = (sparse.eye_array(steps.shape[0]) - steps).tocsc()
    return splu(matrix, diag_pivot_thresh=0.0, panel_size=4, relax=4).solve(rewards)
