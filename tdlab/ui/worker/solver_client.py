"""Keeps the exact values up to date with the run's configuration, by solving in a child process."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from tdlab.config.parameter_resolver import VALUE_FUNCTION_PARAMETERS
from tdlab.config.reference_values import GRID_APPROXIMATION, ReferenceChoice, reference_choices
from tdlab.config.run_config import RunConfig
from tdlab.jit.worker_process import Crashed, Interrupted, WorkerProcess
from tdlab.solvers.results import Baseline, LinearLimits, Reachability, Solution
from tdlab.ui.worker.frame import Frame

SOLVER_FUNCTION = "tdlab.engine.exact_values:assess"
POLICY_SETTINGS = "gamma", "policy", "epsilon", "temperature", "ties"  # that the values depend on
LINEAR_SETTINGS = (
    *("values", "learn", "target", "initial", "max_steps"),
    *chain.from_iterable(VALUE_FUNCTION_PARAMETERS.values()),
)
OUTDATED_SOLVE_LIMIT = 1.0  # seconds; an outdated solve that has taken longer is killed
RESOLVE_INTERVAL = 0.3  # seconds between solves for a policy that is still changing
DEBOUNCE_MS = 100
SLOW_SOLVE_MS = 1500  # After this long, the user is offered to cancel.
LARGE_TABLE = 200_000  # So many values take seconds to solve for.


class _Target(NamedTuple):
    """What a solve is for."""

    problem: tuple  # the world, followed by all else that its exact values depend on
    step: int  # of the learned policy that is evaluated, or -1 if the values do not depend on it


_NOTHING = _Target((), -1)
_OUTDATED = _Target((), -2)  # differs from every target that can be wanted


class SolverClient(QObject):
    """Holds the exact results for the latest frame. Each is None or empty until it is solved."""

    changed = Signal()
    # Each of these carries the problem that it is about.
    _result_ready = Signal(object, object)
    _crashed = Signal(object)
    _finished = Signal(object)

    def __init__(self, report_error: Callable[[Exception], None]) -> None:
        super().__init__()
        self.reference_choice: ReferenceChoice | None = None  # which exact values are solved for
        self.reachability: Reachability | None = None
        self.solution: Solution | None = None
        self.baselines: list[Baseline] = []
        self.linear_limits: LinearLimits | None = None  # of prediction with linear features
        self.reference: np.ndarray | None = None  # a continuous world's values, once chosen
        self.cancelled = False
        self._report_error = report_error
        self._chosen_kind = ""
        self._frame: Frame | None = None
        self._problem: tuple = ()
        self._requested = _NOTHING
        self._requested_at = 0.0
        self._busy = False
        self._process = WorkerProcess()
        self._executor = ThreadPoolExecutor(1, "solver")
        self._result_ready.connect(self._on_result)
        self._crashed.connect(self._on_crash)
        self._finished.connect(self._on_finished)
        self._debounce = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self._debounce.timeout.connect(self._solve_if_needed)
        self._slow_timer = QTimer(self, singleShot=True, interval=SLOW_SOLVE_MS)
        self._slow_timer.timeout.connect(self.changed)

    @property
    def settled(self) -> bool:
        """Whether nothing remains to be solved for the latest frame."""
        return not self._busy and self._requested == self._wanted_target()

    @property
    def linear_solutions(self) -> dict[str, np.ndarray]:
        """The values of the best fit and of the TD fixed point, by title, if the run has them."""
        return self.linear_limits.values_by_title() if self.linear_limits else {}

    @property
    def state_distribution(self) -> np.ndarray | None:
        """μ[state], by which those two weight the errors."""
        return self.linear_limits.distribution if self.linear_limits else None

    @property
    def slow(self) -> bool:
        """Whether a solve has been running for long enough to be worth cancelling."""
        return self._busy and not (self._slow_timer.isActive() or self.cancelled)

    def cancel(self, cancelled: bool = True) -> None:
        """Stop solving in this world, or with False, resume."""
        self.cancelled = cancelled
        self._requested = _OUTDATED
        if cancelled:
            self._process.interrupt()
        self._debounce.start()
        self.changed.emit()

    def choose(self, kind: str) -> None:
        """Solve for another kind of values than those that the method converges to."""
        self._chosen_kind = kind
        if self._frame is not None:
            self.follow(self._frame)

    def yield_to_playback(self) -> None:
        """Lower the priority of a long solve, so that it does not slow a run that is playing."""
        if self._busy and self._frame and self._frame.values.size > LARGE_TABLE:
            self._process.lower_priority()

    def follow(self, frame: Frame) -> None:
        """Drop the results that a new frame has outdated, and schedule a solve if one is needed."""
        previous = self._frame.config if self._frame else None
        config = frame.config
        self._frame = frame
        if previous and reference_choices(previous)[0].kind != reference_choices(config)[0].kind:
            self._chosen_kind = ""
        self.reference_choice = self._choice_for(config)
        problem = _problem_of(config, self.reference_choice)
        if problem != self._problem:
            if problem[:1] != self._problem[:1]:  # The world has changed.
                self.reachability = None
                is_edit = previous is not None and previous.world.title == config.world.title
                self.cancelled = self.cancelled and is_edit
            self._problem = problem
            self.solution = None
            self.baselines = []
            self.linear_limits = None
            self.reference = None
            self.changed.emit()
        if not self.settled and not self._debounce.isActive():
            self._debounce.start()

    def close(self) -> None:
        for signal in self._result_ready, self._crashed, self._finished:
            signal.disconnect()
        self._debounce.stop()
        self._slow_timer.stop()
        self._frame = None
        self._process.close()
        self._executor.shutdown()

    def _choice_for(self, config: RunConfig) -> ReferenceChoice | None:
        if not (config.world.modelled and config.world.has_reference_values):
            return None
        if not config.finite:  # These take long, so they are solved only on request.
            return GRID_APPROXIMATION if self._chosen_kind == GRID_APPROXIMATION.kind else None
        choices = reference_choices(config)
        return next((each for each in choices if each.kind == self._chosen_kind), choices[0])

    def _wanted_target(self) -> _Target:
        if self._frame is None or self.reference_choice is None or self.cancelled:
            return _NOTHING
        return _Target(
            self._problem, self._frame.step if self.reference_choice.depends_on_values else -1
        )

    def _solve_if_needed(self) -> None:
        wanted = self._wanted_target()
        age = time.monotonic() - self._requested_at
        same_problem = wanted.problem == self._requested.problem
        is_refresh = same_problem and self.solution is not None
        if self._busy:
            if not same_problem and age > OUTDATED_SOLVE_LIMIT:
                self._process.interrupt()
            self._debounce.start()
        elif is_refresh and wanted != self._requested and age < RESOLVE_INTERVAL:
            self._debounce.start()
        elif self._frame is None or self.reference_choice is None or self.cancelled:
            self._requested = wanted
        elif wanted != self._requested or (self.solution is None and self.reference is None):
            self._start_solve(wanted, self._frame, self.reference_choice, is_refresh)

    def _start_solve(
        self, target: _Target, frame: Frame, choice: ReferenceChoice, values_only: bool
    ) -> None:
        self._requested = target
        self._requested_at = time.monotonic()
        self._busy = True
        self._slow_timer.start()
        if self._process.has_low_priority and frame.values.size <= LARGE_TABLE:
            self._process.interrupt()  # Only a new process has the normal priority again.
        learned_values = frame.values if target.step >= 0 else None
        arguments = frame.config, choice.kind, learned_values, frame.episode - 1, values_only
        self._executor.submit(self._solve, self._problem, arguments)

    def _solve(self, problem: tuple, arguments: tuple) -> None:
        """Relay the child process's results. This runs on the executor's thread."""
        try:
            for _, result in self._process.stream(SOLVER_FUNCTION, *arguments):
                self._result_ready.emit(problem, result)
        except Crashed as error:
            self._crashed.emit(problem)
            self._report_error(error)
        except Interrupted:
            pass
        except Exception as error:
            self._report_error(error)
        self._finished.emit(problem)

    def _on_result(
        self, problem: tuple, result: Reachability | Solution | list[Baseline] | np.ndarray
    ) -> None:
        if problem is not self._problem:
            return
        if isinstance(result, Reachability):
            self.reachability = result
        elif isinstance(result, Solution):
            self.solution = result
        elif isinstance(result, LinearLimits):
            self.linear_limits = result
        elif isinstance(result, list):
            self.baselines = result
        else:
            self.reference = result
        self.changed.emit()

    def _on_crash(self, problem: tuple) -> None:
        if problem is self._problem:
            self.cancelled = True  # The World panel then offers to solve again.
            self.changed.emit()

    def _on_finished(self, problem: tuple) -> None:
        was_slow = self.slow
        self._busy = False
        self._slow_timer.stop()
        if was_slow:
            self.changed.emit()
        # Its results were dropped, even if an equal problem has come up again since.
        if problem is not self._problem:
            self._requested = _OUTDATED
            self._debounce.start()


def _problem_of(config: RunConfig, choice: ReferenceChoice | None) -> tuple:
    if choice is None:
        return ()
    if not config.finite:
        return config.world, config.gamma
    settings = (config.settings.get(name) for name in POLICY_SETTINGS)
    # The best fit also depends on the features and on the lengths of episodes.
    features = None
    if config.approximate and config.method.is_prediction:
        features = [config.settings.get(name) for name in LINEAR_SETTINGS]
    return config.world, choice.kind, config.algorithm, config.final_epsilon, features, *settings
