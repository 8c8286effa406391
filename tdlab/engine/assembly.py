"""Builds the machine for a set-up. All allocation happens here, none in kernels."""

import numpy as np

from tdlab.algorithms.agent import StepSizes
from tdlab.core.arrays import frozen
from tdlab.core.parameter import BY_COUNT
from tdlab.core.stream import new_stream
from tdlab.engine.bins import new_bins
from tdlab.engine.machine import CURVE_BINS, NO_LIMIT, RUNAWAY, Machine, new_clock
from tdlab.engine.setup import Setup
from tdlab.policies.policy import Policy, new_fading, new_policy
from tdlab.values.rbf import new_rbf
from tdlab.values.shared import new_shared_table
from tdlab.values.store import Store
from tdlab.values.table import new_table, new_traced_table
from tdlab.values.twins import new_twins
from tdlab.worlds.finite import new_sampler
from tdlab.worlds.graph import Graph
from tdlab.worlds.mountain_car import MountainCar
from tdlab.worlds.tabular import Tabular

LONGEST_REMEMBERED = 100_000  # steps of an episode, for methods that keep it whole


def new_machine(setup: Setup) -> Machine:
    world, method, settings = setup.world, setup.method, setup.settings
    model = world.model if isinstance(world, Tabular) else None
    cap = settings.get("max_steps") or NO_LIMIT
    anywhere = model is not None and method.exploring_starts
    machine = Machine(
        world=new_sampler(model, new_stream(), True)
        if model and anywhere
        else world.sampler(new_stream()),
        store=_new_store(setup),
        policy=policy_for(setup),
        sizes=_new_sizes(setup),
        rule=method.rule(settings, model),
        curve=new_bins(CURVE_BINS, 3),
        clock=new_clock(),
        step_cap=min(cap, LONGEST_REMEMBERED) if method.episodic and not setup.scripted else cap,
        exploring_starts=anywhere,
    )
    machine.start_run(setup.seed, setup.run)
    return machine


def with_room(machine: Machine) -> Machine:
    while machine.rule.is_full():
        machine = machine._replace(rule=machine.rule.enlarged())
    return machine


def _new_store(setup: Setup) -> Store:
    world, settings, kind = setup.world, setup.settings, setup.method.store
    if isinstance(world, MountainCar):
        columns = len(world.action_names) if setup.learns_q else 1
        shape = settings["centres"], settings["width"], settings["normalise"]
        return new_rbf(np.array(world.box), columns, *shape, traced=setup.method.traced)
    assert isinstance(world, Tabular)
    states, start = (
        len(world.model.acting),
        world.starting_values(settings["initial"], setup.learns_q),
    )
    if kind == "afterstates":
        assert isinstance(world, Graph) and world.afterstates is not None
        return new_shared_table(world.afterstates, np.where(world.model.legal, start, -np.inf))
    if kind == "traced":
        return new_traced_table(states, start, settings.get("trace") == "replacing")
    return new_twins(states, start) if kind == "twins" else new_table(states, start)


def policy_for(setup: Setup) -> Policy:
    world, settings, count = setup.world, setup.settings, len(setup.world.action_names)
    # Graphs come with any number of actions, and share one kernel in return for plain loops.
    actions = frozen(np.arange(count)) if isinstance(world, Graph) else tuple(range(count))
    if not isinstance(world, Tabular):
        return new_policy(actions, settings, new_stream())
    fixed = None
    if settings.get("policy") == "optimal":
        from tdlab.engine.answers import optimal_chances  # scipy takes a while to import

        fixed = optimal_chances(world, settings["gamma"])
    elif "fixed" in (settings.get("policy"), settings.get("target")):
        fixed = world.fixed_chances()
    return new_policy(actions, settings, new_stream(), world.model.legal, fixed)


def _new_sizes(setup: Setup) -> StepSizes:
    world, settings = setup.world, setup.settings
    alpha, shape = settings.get("alpha", 1.0), (0, 0)
    scale = max(1.0, world.largest_reward, abs(settings.get("initial", 0.0)))
    if isinstance(world, Tabular):
        scale = max([scale, *(abs(x) for row in world.starting.values() for x in row.values())])
        if alpha == BY_COUNT:
            columns = len(world.action_names) if setup.learns_q else 1
            shape = len(world.model.acting), columns * (3 if setup.method.store == "twins" else 1)
    fading = new_fading(1.0 if alpha == BY_COUNT else alpha, settings.get("alpha_decay", 0))
    return StepSizes(fading, np.zeros(shape, np.int64), RUNAWAY * scale, np.zeros(1))


def divergence_message(setup: Setup, step: int) -> str:
    settings = setup.settings
    opening = f"The values diverged at step {step:,}: they are far beyond any possible return."
    if "alpha" not in settings:
        return f"{opening} Lower γ and start again."
    causes = [f"α = {setup.parameters['alpha'].format(settings['alpha'])} is too large"]
    if settings.get("trace") == "accumulating":
        causes.append("accumulating traces multiply it")
    if settings.get("offline") == "summed":
        causes.append("summed updates multiply it")
    if "sigma" in settings and settings.get("target", "same") != "same":
        causes.append("the ratios ρ multiply it")
    if not setup.tabular and not settings["normalise"]:
        causes.append("overlapping features that do not sum to 1 multiply it")
    if not setup.tabular and setup.method.greedy_target:
        causes.append("off-policy learning with features can be unstable at any α")
    return f"{opening} Most likely {', and '.join(causes)}. Lower α and start again."
