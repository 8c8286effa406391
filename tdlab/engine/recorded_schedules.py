"""Lets a learner that is fed a program's moves follow that program's decay of α and ε."""

from typing import Any, NamedTuple

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.core.arrays import frozen
from tdlab.core.compilable import compilable
from tdlab.policies.schedules import StepClock


@compilable
class NoSchedules(NamedTuple):
    """Stands in for `RecordedSchedules` in every other run, and compiles to nothing."""

    unused: int = 0  # numba cannot call a method of an empty tuple

    def set_for_step(self, step: int, alpha: np.ndarray, epsilon: np.ndarray) -> None:
        pass

    def after_step(self, episodes: int, steps: int, alpha: Any, epsilon: Any) -> None:
        pass


@compilable
class RecordedSchedules(NamedTuple):
    """α and ε for each step. An empty array leaves that parameter to the learner."""

    alphas: np.ndarray
    epsilons: np.ndarray

    def set_for_step(self, step: int, alpha: np.ndarray, epsilon: np.ndarray) -> None:
        """Write the parameters of the step with this index into two arrays of one number."""
        if step < len(self.alphas):
            alpha[0] = self.alphas[step]
        if step < len(self.epsilons):
            epsilon[0] = self.epsilons[step]

    def after_step(self, episodes: int, steps: int, alpha: Any, epsilon: Any) -> None:
        pass


def schedules_for(config: RunConfig) -> NoSchedules | RecordedSchedules | StepClock:
    """A learner follows each schedule that begins with its own setting, if that has no decay.

    So a user who sets another α or ε gets just that. Zeros, as in evaluation, are no beginning.
    """
    program = config.world.program
    if program is None:
        return StepClock() if config.settings.get("schedule_by") == "steps" else NoSchedules()

    def followed(name: str, schedule: np.ndarray) -> np.ndarray:
        begins_alike = schedule[schedule > 0][:1].tolist() == [config.settings.get(name)]
        return schedule if begins_alike and not config.decays(name) else frozen(np.zeros(0))

    return RecordedSchedules(
        followed("alpha", program.alphas), followed("epsilon", program.epsilons)
    )
