"""Builds the machine for a set-up. All allocation happens here, none in kernels."""

import numpy as np

from tdlab.core.stream import Stream, new_stream
from tdlab.engine.bins import new_bins
from tdlab.engine.machine import CURVE_BINS, NO_LIMIT, Machine, new_clock
from tdlab.engine.setup import Setup
from tdlab.policies.policy import new_policy
from tdlab.values.rbf import new_rbf
from tdlab.values.store import Store
from tdlab.values.table import new_table
from tdlab.worlds.grid import Grid
from tdlab.worlds.mountain_car import MountainCar


def new_store(setup: Setup) -> Store:
    world, settings = setup.world, setup.settings
    columns = len(world.action_names) if setup.method.learns_q else 1
    if isinstance(world, Grid):
        return new_table(world.tiles.size, columns, settings["initial"], settings.get("trace"))
    assert isinstance(world, MountainCar)
    shape = settings["centres"], settings["width"], settings["normalise"]
    return new_rbf(np.array(world.box), columns, *shape, traced=setup.method.traced)


def new_machine(setup: Setup) -> Machine:
    machine = Machine(
        world=setup.world.sampler(new_stream()),
        store=new_store(setup),
        curve=new_bins(CURVE_BINS, 3),
        clock=new_clock(),
        **tuning(setup, new_stream()),
    )
    machine.start_run(setup.seed, setup.run)
    return machine


def tuning(setup: Setup, luck: Stream) -> dict:
    """The fields of a machine that follow the live parameters."""
    settings = setup.settings
    scale = max(1.0, setup.world.largest_reward, abs(settings.get("initial", 0.0)))
    return {
        "policy": new_policy(len(setup.world.action_names), settings, luck),
        "rule": setup.method.rule(settings),
        "step_cap": settings["max_steps"] or NO_LIMIT,
        "scale": scale,
    }


def divergence_message(setup: Setup, step: int) -> str:
    settings = setup.settings
    causes = [f"α = {settings['alpha']:g} is too large"]
    if settings.get("trace") == "accumulating":
        causes.append("accumulating traces multiply it")
    if not setup.tabular and not settings["normalise"]:
        causes.append("overlapping features that do not sum to 1 multiply it")
    if not setup.tabular and setup.method.greedy_target:
        causes.append("off-policy learning with features can be unstable at any α")
    return (
        f"The values diverged at step {step:,}: they are far beyond any possible return. "
        f"Most likely {', and '.join(causes)}. Lower α and start again."
    )
