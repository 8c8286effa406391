"""Running on until something happens. The kernel tests for it, so it stops on that very step."""

from dataclasses import dataclass

import numpy as np

from tdlab.core import catalogue
from tdlab.core.errors import InputError, unknown
from tdlab.core.parameter import Number
from tdlab.engine import lookout as wanted
from tdlab.engine.learner import Learner
from tdlab.engine.lookout import Lookout, new_lookout
from tdlab.engine.machine import NO_LIMIT
from tdlab.engine.route import every_route
from tdlab.engine.setup import Setup
from tdlab.engine.spot import Spot, parse_spot, parse_state, place_of, state_at
from tdlab.engine.team import Focus
from tdlab.engine.timeline import Timeline
from tdlab.inquiry.controls import driven
from tdlab.inquiry.greedy import check_greedy, path_route, walk
from tdlab.worlds.grid import Grid
from tdlab.worlds.tabular import Tabular
from tdlab.worlds.tiles import Tile

CONDITIONS = {
    "enters": "the agent enters {place}",
    "changes": "{value} changes",
    "explores": "it explores",
    "falls": "it falls",
    "error": "|δ| passes {bound}",
    "path-changes": "the greedy path changes",
    "path-optimal": "the greedy path is optimal",
    "same-action": "A′ = A",
    "other-action": "A′ ≠ A",
}
BOUND = Number(name="bound", title="Bound on |δ|", help="", default=1.0, low=0, high=1e15)
NEAR = 0.025  # of an axis, on either side of a point
AS_GOOD = 1e-9  # of the best value


@dataclass(frozen=True)
class Condition:
    name: str
    spot: Spot | None = None
    bound: float = 0.0

    @classmethod
    def parse(cls, setup: Setup, given: object) -> "Condition":
        """A name, or (name, what it needs …)."""
        name, *rest = given if isinstance(given, tuple | list) and given else [given]
        name = str(name).strip().lower().replace("_", "-").replace(" ", "-")
        if name not in CONDITIONS:
            raise unknown("condition", name, CONDITIONS)
        needs = {"enters": "state", "changes": "state, action", "error": "bound"}.get(name)
        if not bool(needs) <= len(rest) <= (3 if name == "changes" else bool(needs)):
            raise InputError(
                f"Write until=({name!r}, {needs})." if needs else f"Write until={name!r}."
            )
        if name == "enters":
            return cls(name, Spot(place_of(setup.world, parse_state(setup.world, rest[0]))))
        if name == "changes":
            return cls(name, parse_spot(setup, *rest))
        return cls(name, bound=float(BOUND.parse(rest[0])) if rest else 0.0)

    def words(self, setup: Setup) -> str:
        spot, place, value = self.spot, "the picked state", "the picked value"
        if spot and (state := state_at(setup.world, spot.place)):
            place, value = setup.world.name_state(state), spot.name_in(setup)
        bound = catalogue.AMOUNT.format(self.bound) if self.bound else "a bound"
        return CONDITIONS[self.name].format(place=place, value=value, bound=bound)

    def why_not(self, setup: Setup) -> str:
        """Why it can never hold, or ""."""
        name, world, method, settings = self.name, setup.world, setup.method, setup.settings
        if not world.modelled and name in ("falls", "path-changes", "path-optimal"):
            return "This needs the world's rules, and this environment can only be played."
        if method.plans and name not in ("changes", "error", "path-changes", "path-optimal"):
            return "This method sweeps the model, and no agent moves."
        if name in ("enters", "changes"):
            return self._why_not_there(setup)
        if name == "falls" and not (isinstance(world, Grid) and _pitfalls(world).any()):
            return "This world has no cliff or hole."
        if name == "explores" and (
            setup.scripted or not (settings.get("epsilon") or settings["policy"] == "softmax")
        ):
            return "Only an ε-greedy policy with ε above 0, or softmax, explores."
        if name.endswith("-action") and not method.chooses_ahead:
            return "This method updates without choosing A′."
        if name.startswith("path-") and not setup.finite:
            return "A continuous world has no model from which to find the greedy path."
        if name.startswith("path-"):
            try:
                check_greedy(setup)
            except InputError as error:
                return str(error)
        return ""

    def _why_not_there(self, setup: Setup) -> str:
        world = setup.world
        if self.spot is None or (state := state_at(world, self.spot.place)) is None:
            return "Pick a value in the world or the table first."
        if self.name == "changes" and self.spot.find_in(setup) is None:
            return "This method has no such value."
        if isinstance(world, Grid) and world.tiles.flat[state[0]] == Tile.WALL:
            return "That cell is a wall."
        return ""


def _pitfalls(grid: Grid) -> np.ndarray:
    return np.isin(grid.tiles, (Tile.CLIFF, Tile.HOLE)).ravel()


class Vigil:
    """One wait for a condition."""

    def __init__(self, timeline: Timeline, who: int, condition: Condition) -> None:
        who = driven(timeline, who) if condition.name == "explores" else who  # the leader chooses
        self._timeline, self._who, self.condition = timeline, who, condition
        self._aim()
        self.holds_already = condition.name == "path-optimal" and self._is_optimal()

    def _aim(self) -> None:
        learner = self._timeline.learners[self._who]
        if reason := self.condition.why_not(learner.setup):
            raise InputError(reason)
        self._mark, self._lookout = self._timeline.present.mark, _lookout(self.condition, learner)

    def _is_optimal(self) -> bool:
        walk(self._lookout.route, self._timeline.learners[self._who])
        return bool(self._lookout.route.walks[0]["good"] and self._lookout.route.walks[0]["ends"])

    def run_slice(self, steps: int = NO_LIMIT, episodes: int = NO_LIMIT) -> bool:
        """Whether the condition has been met."""
        if (
            self._timeline.present.mark.last is not self._mark.last
        ):  # an event may have moved things
            self._aim()
            self._lookout.notes["stale"] = self.condition.name == "path-optimal"
        self._timeline.run_slice(steps, episodes, Focus(self._who, self._lookout))
        return bool(self._lookout.notes[0]["met"])


def _lookout(condition: Condition, learner: Learner) -> Lookout:
    name, setup, world, spot = condition.name, learner.setup, learner.setup.world, condition.spot
    if name == "changes" and spot:
        state, column = spot.find_in(setup)  # type: ignore[misc]
        lookout = new_lookout(wanted.VALUE_CHANGE, learner.lens(state), followed=column)
        lookout.notes["value"] = learner.value_of(spot)
        return lookout
    lens = learner.lens(columns=len(world.action_names))
    if name == "falls" and isinstance(world, Grid):
        return new_lookout(wanted.ARRIVAL, lens, marked=_pitfalls(world))
    if name == "enters" and spot and isinstance(world, Tabular):
        marked = np.arange(len(world.model.acting)) == world.number_of(spot.place)
        return new_lookout(wanted.ARRIVAL, lens, marked=marked)
    if name == "enters" and spot:
        reach = NEAR * np.diff(world.box) * (-1, 1)  # type: ignore[attr-defined]
        return new_lookout(wanted.ARRIVAL, lens, region=np.array(spot.place)[:, None] + reach)
    if name.startswith("path-") and isinstance(world, Tabular):
        local = not (setup.approximate or setup.method.store in ("traced", "afterstates"))
        if name == "path-optimal":
            route = every_route(world.model, _optimal_actions(setup))
            return new_lookout(wanted.OPTIMAL_PATH, lens, route=route, local=local)
        walk(route := path_route(world), learner)
        return new_lookout(wanted.PATH_CHANGE, lens, route=route, local=local)
    plain = {"explores": wanted.EXPLORATION, "error": wanted.LARGE_ERROR}
    plain |= {"same-action": wanted.SAME_ACTION, "other-action": wanted.OTHER_ACTION}
    return new_lookout(plain[name], lens, bound=condition.bound)


def _optimal_actions(setup: Setup) -> np.ndarray:
    from tdlab.engine.answers import solve  # scipy takes a while to import

    q = solve(setup, "optimal").q
    best = np.fmax.reduce(q, axis=1, keepdims=True)
    return np.isclose(q, best, rtol=AS_GOOD, atol=0)
