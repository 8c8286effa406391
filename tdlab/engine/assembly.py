"""Builds the machine for a set-up. All allocation happens here, none in kernels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdlab.algorithms.agent import StepSizes
from tdlab.core.parameter import BY_COUNT
from tdlab.core.plugins import blaming_plugins
from tdlab.core.stream import new_stream
from tdlab.engine.bins import new_bins
from tdlab.engine.machine import CURVE_BINS, NO_LIMIT, RUNAWAY, WORLD_LANE, Machine, new_clock
from tdlab.engine.setup import Setup
from tdlab.engine.stores import counted, new_store
from tdlab.policies.policy import Policy, new_fading, new_policy
from tdlab.worlds.finite import new_sampler
from tdlab.worlds.tabular import Tabular

LONGEST_REMEMBERED = 100_000  # steps of an episode, for methods that keep it whole


class Lead(NamedTuple):
    """What shapes the episodes. Learners that share one experience share this."""

    seed: int
    run: int
    anywhere: bool  # exploring starts
    step_cap: int


def lead_of(leader: Setup, sharing: Sequence[Setup]) -> Lead:
    cap = leader.settings.get("max_steps") or NO_LIMIT
    if any(each.method.episodic for each in sharing) and not leader.scripted:
        cap = min(cap, LONGEST_REMEMBERED)
    return Lead(leader.seed, leader.run, leader.method.exploring_starts, cap)


@blaming_plugins()
def new_machine(setup: Setup, lead: Lead | None = None) -> Machine:
    machine = unseeded_machine(setup, lead)
    machine.start_run(setup.seed, setup.run)
    if lead:
        machine.world.luck.sow(lead.seed, lead.run, WORLD_LANE)
    if setup.approximate:
        machine.store.wipe(setup.seed, setup.run)
    return machine


@blaming_plugins()
def unseeded_machine(setup: Setup, lead: Lead | None = None) -> Machine:
    """For a kernel that begins each run itself, far faster than the interpreter would."""
    world, method = setup.world, setup.method
    model = world.model if isinstance(world, Tabular) else None
    lead = lead or lead_of(setup, [setup])
    return Machine(
        world=new_sampler(model, new_stream(), True)
        if model and lead.anywhere
        else world.sampler(new_stream()),
        store=new_store(setup),
        policy=policy_for(setup),
        sizes=_new_sizes(setup),
        rule=method.rule(setup.settings, model),
        curve=new_bins(CURVE_BINS, 3),
        clock=new_clock(),
        step_cap=lead.step_cap,
        exploring_starts=lead.anywhere,
    )


def with_room(machine: Machine) -> Machine:
    while machine.rule.is_full():
        machine = machine._replace(rule=machine.rule.enlarged())
    return machine


def policy_for(setup: Setup) -> Policy:
    world, settings = setup.world, setup.settings
    actions = counted(world, len(world.action_names))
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
            shape = len(world.model.acting), setup.columns * setup.tables
    fading = new_fading(1.0 if alpha == BY_COUNT else alpha, settings.get("alpha_decay", 0))
    return StepSizes(fading, np.zeros(shape, np.int64), RUNAWAY * scale, np.zeros(1))
