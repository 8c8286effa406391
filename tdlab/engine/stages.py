"""Keeps the loop of many runs in the stage of a changing world that its step calls for.

No kernel knows of scheduled changes. Each is stopped at the step of one, and goes on with another
loop that holds the same arrays. A single run does the same in `Learner`.
"""

from tdlab.config.run_config import RunConfig
from tdlab.core.arrays import changing_arrays, with_arrays
from tdlab.engine.build import unseeded_loop
from tdlab.engine.loop import NO_LIMIT, EpisodeLoop
from tdlab.worlds.world import World


def valid_steps(world: World, step: int) -> tuple[int, int]:
    """Return the steps after which the stage that is in force at `step` begins and ends."""
    bounds = 0, *world.change_steps, NO_LIMIT
    index = world.stage_index(step)
    return bounds[index], bounds[index + 1]


def moved_to(new: EpisodeLoop, old: EpisodeLoop, world: World) -> EpisodeLoop:
    """Return a loop that was made for `world`, with all that the old one has learned.

    The episode is truncated if the agent stands where it can no longer act, as in a new wall.
    """
    is_standing = old.counters[0]["length"] and not old.rule.is_planning()
    if is_standing and not world.can_act_in(tuple(old.env.state.tolist())):
        old.truncate_episode()
    return with_arrays(new, changing_arrays(old))


class StageFollower:
    """Gives a loop the stage for its step, also when it has gone back to 0 for the next run."""

    def __init__(self, config: RunConfig) -> None:
        self._scheduled_config = config
        self.index = 0  # of the stage
        self.config = config.after_step(0)  # in that stage
        self.valid_steps = valid_steps(config.world, 0)
        self._loops: dict[int, EpisodeLoop] = {}  # by stage

    @property
    def is_last(self) -> bool:
        """Whether no change is still to come."""
        return self.valid_steps[1] == NO_LIMIT

    def follow(self, loop: EpisodeLoop) -> EpisodeLoop:
        """Return the loop itself, or one that goes on from it in another stage."""
        step = int(loop.counters[0]["steps"])
        if self.valid_steps[0] <= step < self.valid_steps[1]:
            return loop
        self._loops[self.index] = loop
        world = self._scheduled_config.world
        self.index = world.stage_index(step)
        self.config = self._scheduled_config.after_step(step)
        self.valid_steps = valid_steps(world, step)
        new = self._loops.get(self.index) or unseeded_loop(self.config)
        return moved_to(new, loop, self.config.world)
