"""What a study can measure, and what the kernel must know for each."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tdlab.core.errors import InputError, unknown
from tdlab.engine import gauge
from tdlab.engine.aims import Aim, aims_of
from tdlab.engine.setup import Setup
from tdlab.engine.spot import parse_action, parse_state
from tdlab.files.fields import word_text, words_of
from tdlab.files.mentions import spot_called, state_called
from tdlab.inquiry.greedy import check_greedy
from tdlab.worlds.mountain_car import MountainCar
from tdlab.worlds.world import World

KINDS = {
    "return": gauge.RETURN,
    "length": gauge.LENGTH,
    "rms": gauge.ERROR,
    "share": gauge.SHARE,
    "greedy": gauge.GREEDY,
    "value": gauge.VALUE,
}
TITLES = {
    "return": "Return",
    "length": "Steps in the episode",
    "rms": "RMS error",
    "share": "Share of one action",
    "greedy": "The greedy policy's exact return",
    "value": "One value",
}
FILLERS = {"rms": ["error"], "greedy": ["return"], "share": ["of"], "value": ["of"]}


class Sight(NamedTuple):
    """As the fields of `Gauge` and `Counter`."""

    places: np.ndarray = np.zeros((0, 0))
    exact: np.ndarray = np.zeros((0, 0))
    where: int = gauge.NOT_COUNTING
    action: int = 0


@dataclass(frozen=True)
class Measure:
    name: str = "return"
    state: str = ""
    action: str = ""

    @classmethod
    def parse(cls, text: object) -> "Measure":
        first, *words = words_of(str(text)) or [""]
        if (name := first.lower()) not in KINDS:
            raise unknown("measure", first, KINDS)
        words = words[[word.lower() for word in words[:1]] == FILLERS.get(name) :]
        if name == "share":
            if len(words) == 1 or (len(words) == 3 and words[1].lower() == "in"):
                return cls(name, "".join(words[2:]), words[0])
            raise InputError("Write: share of ACTION, or share of ACTION in STATE.")
        if name == "value" and len(words) not in (1, 2):
            raise InputError("Write: value of STATE, or value of STATE ACTION.")
        if name != "value" and words:
            raise InputError(f"The measure {name} takes no state or action.")
        return cls(name, *words)

    def __str__(self) -> str:
        state, action = (part and word_text(part) for part in (self.state, self.action))
        if self.name == "share":
            return f"share of {action}{f' in {state}' * bool(state)}"
        return f"value of {state} {action}".strip() if self.name == "value" else self.name

    @property
    def title(self) -> str:
        if self.name == "value":
            return f"Q({self.state}, {self.action})" if self.action else f"V({self.state})"
        return "S" + str(self)[1:] if self.name == "share" else TITLES[self.name]

    @property
    def sign(self) -> int:
        """Whether more is better, worse or neither."""
        return {"return": 1, "greedy": 1, "length": -1, "rms": -1}.get(self.name, 0)

    def check(self, setup: Setup) -> None:
        if setup.method.plans and self.name in ("length", "share"):
            raise InputError(f"{setup.algorithm} makes no moves, so it has no {self.name}.")
        if self.name == "greedy":
            check_greedy(setup)
        if not setup.finite and (self.name == "greedy" or (self.name == "share" and self.state)):
            raise InputError(f"The measure “{self}” needs a world with a finite number of states.")
        if self.name == "rms":  # whose sight takes solving
            setup.check_modelled("it has no exact values")
        else:
            self.sight(setup)

    def sight(self, setup: Setup) -> Sight:
        world = setup.world
        if self.name == "share":
            state = self.state and parse_state(world, state_called(world, self.state))
            where = state[0] if state else gauge.ANYWHERE
            return Sight(where=where, action=parse_action(world, self.action))
        if self.name == "value":
            found = spot_called(setup, [self.state, self.action]).find_in(setup)
            assert found is not None
            exact = np.where(np.arange(setup.columns) == found[1], 0.0, np.nan)
            return Sight(np.array([found[0]], float), exact[None].copy())
        if self.name == "rms":
            policy = {k: v for k, v in setup.settings.items() if k in DECIDE_THE_AIM}
            return _exact_values(world, setup.algorithm, tuple(policy.items()))
        return Sight()


DECIDE_THE_AIM = ("gamma", "epsilon", "epsilon_decay", "policy", "target", "learn", "form")


def fixed_aim(setup: Setup) -> Aim:
    """One that moves with the values is no yardstick for many runs."""
    return next(aim for aim in aims_of(setup) if not aim.moving)


@lru_cache(maxsize=4)
def _exact_values(world: World, algorithm: str, given: tuple) -> Sight:
    from tdlab.engine.answers import aimed_values, solve  # scipy takes a while to import

    setup = Setup(world, algorithm, dict(given))
    if isinstance(world, MountainCar):
        places = world.points()
        exact, used = aimed_values(setup, np.zeros(0), 0), places[:, 0] < world.goal
        if not setup.learns_q and setup.method.predicts:
            raise InputError("Mountain car has no exact values for a given policy to compare with.")
    else:
        solution, used = solve(setup, fixed_aim(setup).kind), world.model.acting  # type: ignore[attr-defined]
        places = np.arange(len(used))[:, None]
        exact = solution.q if setup.learns_q else solution.v
    exact = exact.reshape(len(places), -1)[used]
    if not np.isfinite(exact).any():
        raise InputError("No state here has a finite exact value, so there is no error to measure.")
    return Sight(places[used].astype(float), np.where(np.isfinite(exact), exact, np.nan))
