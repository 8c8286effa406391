"""Runs a study, by mapping its jobs over an executor."""

import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from tdlab.core.errors import InputError
from tdlab.experiments.aggregate import Aggregate
from tdlab.experiments.jobs import Job, run_job, split_into_jobs
from tdlab.experiments.results import Results
from tdlab.experiments.study import MethodEntry, Study, parse_sweep
from tdlab.experiments.study_file import NAMES, add_setting, add_state_tables, new_study, read_study
from tdlab.io import resolve
from tdlab.io.worlds.value_sources import pop_state_tables
from tdlab.jit.kernels import Call

REPORT_INTERVAL = 0.05  # seconds between reports while no job finishes


def compare(
    source: resolve.Source,
    methods: Iterable[Any] | None = None,
    *,
    sweep: Mapping[str, Any] | None = None,
    executor: Executor | None = None,
    **settings: Any,
) -> Results:
    """Run a study file, or compare these methods over many runs in this world.

    >>> compare("cliff", ["sarsa", "q-learning"], runs=100, episodes=500, alpha=0.5).scores
    """
    if methods is None:
        is_path = isinstance(source, str | os.PathLike) and not resolve.built_in_name(source)
        if sweep or settings or not is_path:
            raise InputError("Give a study file alone, or a world and a list of methods.")
        study = read_study(Path(source))
    else:
        study = _study_from_arguments(source, methods, sweep or {}, settings)
    with closing(iter_results(study, executor)) as partial_results:
        return deque(partial_results, maxlen=1).pop()


def _study_from_arguments(
    world: resolve.Source,
    methods: Iterable[Any],
    sweeps: Mapping[str, Any],
    settings: Mapping[str, Any],
) -> Study:
    if isinstance(methods, str):
        methods = [methods]
    settings = dict(settings)
    study_settings = {name: settings.pop(name) for name in NAMES if name in settings}
    world = resolve.claim_parameters(world, settings)
    settings |= study_settings
    arguments: dict[str, Any] = {
        "world": resolve.built_in_name(world) or resolve.find_world(world),
        "methods": tuple(MethodEntry.parse(method) for method in methods),
        "sweeps": dict(parse_sweep(name, values) for name, values in sweeps.items()),
        "overrides": {},
    }
    tables = pop_state_tables(settings)
    for name, value in settings.items():
        add_setting(arguments, name, value)
    add_state_tables(arguments, tables)
    return new_study(arguments)


def iter_results(
    study: Study,
    executor: Executor | None = None,
    compile_elsewhere: Call | None = None,
    crowded: Callable[[], bool] = lambda: False,
) -> Generator[Results, None, None]:
    """Yield a study's results so far, and finally all of them. Closing it cancels the rest.

    Without an executor it uses a thread for each core, and leaves one core free while `crowded`
    returns true. The window passes `compile_elsewhere`, which compiles in another process.
    """
    cores = os.cpu_count() or 1
    aggregates = [Aggregate.empty(arm) for arm in study.arms]
    yield Results(study, tuple(aggregates))
    jobs = _interleaved_jobs(study, cores)
    # A caller's executor may be in other processes, and its futures may not be Python's own. So it
    # gets all jobs at once, with no arguments that cannot be pickled, and is never polled.
    owns_pool = executor is None
    in_background = compile_elsewhere is not None
    initializer = _lower_thread_priority if in_background else None
    pool = executor or ThreadPoolExecutor(cores, "study", initializer)
    stop = threading.Event()
    extra_arguments = (stop, compile_elsewhere) if owns_pool else ()
    submitted: deque[tuple[int, Future]] = deque()  # with the index of the arm, in order of runs
    unfinished: set[Future] = set()
    try:
        while jobs or submitted:
            max_unfinished = max(1, cores - 1) if crowded() else 2 * cores
            while jobs and (not owns_pool or len(unfinished) < max_unfinished):
                arm_index, job = jobs.popleft()
                future = pool.submit(run_job, job, *extra_arguments)
                submitted.append((arm_index, future))
                unfinished.add(future)
            arm_index, future = submitted[0]
            if owns_pool:
                timeout = 0 if future.done() else REPORT_INTERVAL
                unfinished = wait(unfinished, timeout, FIRST_COMPLETED).not_done
            if not owns_pool or future.done():
                result = future.result()
                assert result is not None  # no job is stopped before the `finally` below
                aggregates[arm_index] = aggregates[arm_index].with_job(result)
                submitted.popleft()
            yield Results(study, tuple(aggregates))
    finally:
        stop.set()
        for _, future in submitted:
            future.cancel()
        if owns_pool:
            pool.shutdown(wait=not submitted or in_background)


def _interleaved_jobs(study: Study, cores: int) -> deque[tuple[int, Job]]:
    """Return (arm index, job) pairs that take the arms in turn, so all curves fill in together."""
    min_jobs = math.ceil(cores / len(study.arms))  # so that each core gets a job
    jobs_by_arm = []
    for index, arm in enumerate(study.arms):
        jobs = split_into_jobs(arm, study.measure, min_jobs)
        jobs_by_arm.append([(index, job) for job in jobs])
    return deque(pair for pair in chain(*zip_longest(*jobs_by_arm)) if pair is not None)


def _lower_thread_priority() -> None:
    """Let the window's drawing come first. Only on Linux does `nice` affect just one thread."""
    if sys.platform == "linux":
        os.nice(10)
