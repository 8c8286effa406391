"""The public face of one learning run. The window drives this same class."""

from typing import Any

import numpy as np

from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.engine.machine import LENGTH, NO_LIMIT, RETURN
from tdlab.engine.setup import Setup
from tdlab.engine.timeline import Timeline
from tdlab.explain.explanation import Explanation
from tdlab.files.library import Source, make_setup
from tdlab.worlds.tabular import greedy_chances


class Run:
    """An agent that learns in a world, and can return to any step.

    >>> run = Run("cliff", "sarsa", alpha=0.5, seed=1)
    >>> run.advance(episodes=100)
    >>> print(run.explain())
    """

    def __init__(
        self, world: Source, algorithm: str, *, seed: int = 0, run: int = 0, **parameters: Any
    ) -> None:
        self.timeline = Timeline(make_setup(world, algorithm, parameters, seed, run))

    @classmethod
    def of(cls, setup: Setup) -> "Run":
        run = cls.__new__(cls)
        run.timeline = Timeline(setup)
        return run

    @property
    def setup(self) -> Setup:
        return self.timeline.learner.setup

    @property
    def parameters(self) -> dict[str, Any]:
        """Every learning parameter that applies, defaults included."""
        return dict(self.setup.settings)

    @property
    def actions(self) -> tuple[str, ...]:
        return self.setup.world.action_names

    @property
    def states(self) -> list[str]:
        """The name of each row of `values`, in a finite world."""
        count = len(self.values) if self.setup.tabular else 0
        return [self.setup.world.name_state((state,)) for state in range(count)]

    @property
    def greedy_policy(self) -> np.ndarray:
        """[state, action] of chances, to give another run as `chances`."""
        ranking = self.timeline.learner.ranking()
        if (
            ranking is None
            or not self.setup.tabular
            or (self.setup.method.predicts and not self.setup.learns_q)
        ):
            raise InputError(
                "Only action values or value iteration, on a table, give a greedy policy."
            )
        return greedy_chances(ranking)

    @property
    def step(self) -> int:
        """Steps taken so far."""
        return self.timeline.step

    @property
    def episodes(self) -> int:
        """Episodes finished so far."""
        return self.timeline.episodes

    @property
    def values(self) -> np.ndarray:
        """[state, action] or [state]: NaN on walls and cliffs, 0 at terminal states.

        On mountain car, [position, velocity] takes the place of [state]: 41 even points an axis.
        """
        values = self.timeline.learner.values()
        return values if self.setup.learns_q else values[..., 0]

    @property
    def returns(self) -> np.ndarray:
        """Each episode's undiscounted return; means of equal bins beyond 10,000 episodes."""
        return self.timeline.learner.curve().means[:, RETURN]

    @property
    def lengths(self) -> np.ndarray:
        return self.timeline.learner.curve().means[:, LENGTH]

    def advance(self, *, steps: int | None = None, episodes: int | None = None) -> None:
        """Learn for this many more steps or episodes, whichever comes first."""
        if steps is None and episodes is None:
            raise InputError("Say how far to advance: steps=N or episodes=N.")
        last_step = self.step + _limit("steps", steps)
        last_episode = self.episodes + _limit("episodes", episodes)
        slices = 0
        while self.step < last_step and self.episodes < last_episode:
            self.timeline.run_slice(last_step - self.step, last_episode - self.episodes)
            slices += 1
            if steps is None and slices == 20:  # by now the check costs little beside the learning
                self._check_endings()
        self.timeline.check_can_go_on()

    def _check_endings(self) -> None:
        from tdlab.engine.answers import check_endings  # scipy takes a while to import

        check_endings(self.setup)

    def seek(self, step: int) -> None:
        """Move to the moment when this many steps had been taken, back or forward."""
        self.timeline.seek(_limit("step", step))

    def explain(self, step: int | None = None) -> Explanation:
        """The latest step, or an earlier one, with its numbers. The run stays where it is."""
        if self.step == 0:
            raise InputError("No step has been taken yet, so there is nothing to explain.")
        number = self.step if step is None else catalogue.count("step", 1, self.step).parse(step)
        return Explanation(*self.timeline.recorded(int(number)))

    def __repr__(self) -> str:
        return f"<Run of {self.setup.algorithm} on {self.setup.world.title}, at step {self.step:,}>"


def _limit(name: str, given: int | None) -> int:
    return NO_LIMIT if given is None else int(catalogue.count(name).parse(given))
