"""Lists the kernels that lessons and worlds need, without taking a step or solving anything.

A kernel is described by its `CacheEntry`. Each list has the kernels that are needed soonest first,
and may name a kernel more than once.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from tdlab.config.compatibility import DEFAULT_ALGORITHM, algorithm_for, incompatibility
from tdlab.config.run_config import RunConfig
from tdlab.core.errors import InputError
from tdlab.core.registry import ALGORITHMS, WORLDS
from tdlab.engine.loop import run_batch, run_loop
from tdlab.engine.policy_factory import policy_for, probability_arguments
from tdlab.experiments import multi_run
from tdlab.experiments.jobs import Job
from tdlab.experiments.measures import MetricInputs
from tdlab.experiments.metric_recorder import run_measured
from tdlab.experiments.study import Study
from tdlab.io.resolve import built_in
from tdlab.jit.cache import CacheEntry, cache_entry, has_code
from tdlab.jit.kernels import kernel_for
from tdlab.policies.policy import fill_probabilities
from tdlab.solvers.sweeps import example_sweep_arguments, sweep_improvements
from tdlab.teaching.lessons.index import lessons
from tdlab.teaching.lessons.lesson import Lesson, Page
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.timeline.events import ConfigChange, GroupConfig
from tdlab.timeline.learner_group import LearnerGroup

# With fewer states, solving is over before compiled code would be asked for.
FEWEST_STATES_FOR_SOLVER_KERNELS = 1000


def missing(entries: Iterable[CacheEntry]) -> list[CacheEntry]:
    """Return those of the kernels that are not in the cache, each once and in their order."""
    by_folder = {entry.folder: entry for entry in entries}
    return [entry for folder, entry in by_folder.items() if not has_code(folder)]


def for_everything() -> Iterator[CacheEntry]:
    """Yield the kernels of all built-in lessons, and of all built-in worlds as they open."""
    for name in lessons():
        yield from for_built_in_lesson(name)
    for name in WORLDS:
        yield from for_built_in_world(name)


@cache
def for_built_in_lesson(name: str) -> tuple[CacheEntry, ...]:
    """As `for_lesson`, but worked out only once."""
    return tuple({entry.folder: entry for entry in for_lesson(find_lesson(name))}.values())


def for_lesson(lesson: Lesson, first_page: int = 0) -> Iterator[CacheEntry]:
    """Yield the kernels of the pages from `first_page` on, and then those of the earlier pages.

    The fast kernels come last, since every page opens without them.
    """
    pages = lesson.pages[first_page:] + lesson.pages[:first_page]
    for page in pages:
        yield from for_page(page)
    for page in pages:
        for group_config in _group_configs_of(page):
            yield from _for_full_speed(group_config)


def for_page(page: Page) -> Iterator[CacheEntry]:
    """Yield the kernels of a page's run, its exact values and its study. Answers use the same."""
    for group_config in _group_configs_of(page):
        yield from _for_run(group_config)
        for config in group_config.configs:
            yield from _for_solver(config)
    if page.study:
        yield from for_study(page.study)


def for_study(study: Study) -> Iterator[CacheEntry]:
    """Yield the kernel of each of a study's arms."""
    for arm in study.arms:
        one_episode = replace(arm, config=_without_solving(arm.config), duration=1)
        # The measure's real inputs have the same types as these empty ones, but may take solving.
        job = Job(one_episode, study.measure.name, (MetricInputs(),), first_run=0, runs=1)
        yield from _entry(run_measured, (*job.kernel_arguments(), 0))


def for_built_in_world(name: str) -> Iterator[CacheEntry]:
    """Yield the kernels of a world's default method, in the window and in `tdlab run`."""
    world = built_in(name)
    config = _without_solving(RunConfig(world, algorithm_for(world, DEFAULT_ALGORITHM)))
    group_config = GroupConfig((config,))
    yield from _for_run(group_config)
    yield from _for_solver(config)
    yield from _entry(run_batch, multi_run.kernel_arguments(config))
    yield from _for_full_speed(group_config)


def for_other_methods(config: RunConfig) -> Iterator[CacheEntry]:
    """Yield the kernel of each method that could be chosen in place of this configuration's.

    Plug-ins are left out, since one that is being written changes too often to be worth it.
    """
    world = config.world
    if not world.modelled or world.validation_error:  # Nothing compiled can run there.
        return
    for name, method in list(ALGORITHMS.items()):
        is_built_in = method.source.startswith("tdlab.")
        if is_built_in and name != config.algorithm and not incompatibility(name, world):
            entries: list[CacheEntry] = []
            with suppress(InputError):  # The user gets the message on choosing that method.
                entries = list(_for_run(GroupConfig((replace(config, algorithm=name),))))
            if any(entry.plugin_sources for entry in entries):  # The world is a plug-in's.
                return
            yield from entries


def _group_configs_of(page: Page) -> list[GroupConfig]:
    """Return the configuration with which a page's run begins, and each that it changes to."""
    if not page.has_run:
        return []
    changes = [event.group_config for event in page.events if isinstance(event, ConfigChange)]
    return [page.group_config, *changes]


def _for_run(group_config: GroupConfig) -> Iterator[CacheEntry]:
    for learner in _learner_group(group_config).learners:
        yield from _entry(run_loop, learner.arguments())


def _for_full_speed(group_config: GroupConfig) -> Iterator[CacheEntry]:
    for learner in _learner_group(group_config).learners:
        if learner.can_use_fast_kernel:
            yield from _entry(run_loop, learner.fast_kernel_arguments())


def _for_solver(config: RunConfig) -> Iterator[CacheEntry]:
    model = config.world.model_or_none
    if model is None or model.state_count < FEWEST_STATES_FOR_SOLVER_KERNELS:
        return
    yield from _entry(sweep_improvements, example_sweep_arguments(model))
    if config.policy_depends_on_values:
        legal = np.ones((1, model.action_count), bool)
        arguments = probability_arguments(policy_for(config), np.zeros(legal.shape), legal)
        yield from _entry(fill_probabilities, arguments)


def _learner_group(group_config: GroupConfig) -> LearnerGroup:
    configs = tuple(map(_without_solving, group_config.configs))
    return LearnerGroup(replace(group_config, configs=configs))


def _without_solving(config: RunConfig) -> RunConfig:
    """Replace the optimal policy, which takes solving, by one that has the same kernel."""
    if config.policy == "optimal":
        return replace(config, overrides={**config.overrides, "policy": "uniform"})
    return config


def _entry(function: Callable[..., Any], arguments: tuple) -> Iterator[CacheEntry]:
    """Yield the kernel for these arguments, unless it can only be interpreted."""
    kernel = kernel_for(function, arguments)
    if not kernel.why_slow:
        yield cache_entry(function, kernel.signature, arguments)
