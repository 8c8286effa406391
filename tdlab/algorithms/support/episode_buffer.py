"""A whole episode, kept for the methods that wait for its end."""

from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support.agent import STATE_VALUE, Agent, Transition
from tdlab.algorithms.support.trajectory import TrajectoryBuffer, new_trajectory_buffer
from tdlab.core.compilable import compilable
from tdlab.tape.tape import NO_ACTION
from tdlab.worlds.finite.model import Model

LONGEST_STORED_EPISODE = 100_000  # steps, after which an episode that is kept whole is truncated


@compilable
class EpisodeBuffer(NamedTuple):
    """A trajectory from time 0, with the bookkeeping for first-visit methods."""

    trajectory: TrajectoryBuffer
    by_action: bool  # the method learns Q, as opposed to V
    first_visits_only: bool
    visited: np.ndarray  # [state, action]; all false between episodes; no rows if none can recur

    def record(self, agent: Agent, t: Transition) -> None:
        self.trajectory.store(t, NO_ACTION)
        if t.done and not t.terminated:
            self.select_last_action(agent)

    def select_last_action(self, agent: Agent) -> None:
        """A truncated episode bootstraps from its last state, and Q needs an action there."""
        if self.by_action:
            last = self.trajectory.entry(self.trajectory.current_time())
            last["action"] = agent.select_action(last["state"])

    def step_count(self) -> int:
        return self.trajectory.current_time()

    def state_at(self, time: int) -> int:
        return self.trajectory.entry(time)["state"]

    def action_at(self, time: int) -> int:
        """The action whose value is learned at this time; for state values, the only column."""
        return self.trajectory.entry(time)["action"] if self.by_action else STATE_VALUE

    def mark_visited(self, time: int) -> bool:
        """Mark the state and action of this time, and return whether they were still unmarked."""
        if len(self.visited) == 0:
            return True
        state = self.state_at(time)
        action = self.action_at(time)
        is_first_visit = not self.visited[state, action]
        self.visited[state, action] = True
        return is_first_visit

    def clear(self) -> None:
        if len(self.visited):
            for time in range(self.step_count()):
                self.visited[self.state_at(time), self.action_at(time)] = False
        self.trajectory.clear()

    def doubled(self) -> "EpisodeBuffer":
        return self._replace(trajectory=self.trajectory.doubled())


def new_episode_buffer(
    model: Model | None, by_action: bool, first_visits_only: bool
) -> EpisodeBuffer:
    """`model` is None in a continuous world, where every visit is a first one."""
    shape = (model.state_count, model.action_count if by_action else 1) if model else (0, 0)
    visited = np.zeros(shape, bool)
    return EpisodeBuffer(new_trajectory_buffer(), by_action, first_visits_only, visited)
