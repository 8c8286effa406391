"""Batch methods: Sutton and Barto, section 6.3, and Gerstner's batch-expected-SARSA.

Repeating a batch of TD updates converges to the solution of the model that the batch defines, so
they solve that model directly: a backup a step, up from the leaves, and again if it has cycles.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdlab.algorithms import method as box
from tdlab.algorithms.agent import Agent, Step
from tdlab.algorithms.episodic import Episode, new_episode
from tdlab.algorithms.experience import NONE, Experience, new_experience
from tdlab.algorithms.method import Method, Settings, update_rule
from tdlab.core.arrays import records
from tdlab.core.tape import MEAN_RETURN, NO_ACTION, SAMPLED, SWEEP, TIMES_SEEN, Tape
from tdlab.policies.policy import SAME
from tdlab.worlds.finite import Model

SETTLED = 1e-11  # the largest change of a sweep, as a share of the largest value
MOST_SWEEPS = 100_000  # undiscounted episodes that were all cut off have no solution


@update_rule
class Batch(NamedTuple):
    gamma: float
    size: int
    bootstraps: bool
    episode: Episode
    seen: Experience
    sweep: np.ndarray  # one record

    def learn(self, step: Step, agent: Agent, tape: Tape) -> int:
        self.episode.take_in(step, agent, tape)
        if step.last:
            self.count_episode(agent)
            sweep = self.sweep[0]
            sweep["episodes"] += 1
            if sweep["episodes"] >= self.size:
                self.seen.sort_states()
                sweep["episodes"], sweep["number"], sweep["place"] = 0, 1, 0
        return NO_ACTION

    def count_episode(self, agent: Agent) -> None:
        episode, path = self.episode, self.episode.path
        end, later = path.now(), 0.0
        if not path.ends_after(end - 1):
            later = agent.value(path.visits[path.at(end)]["key"], episode.column(end))
        for time in range(end - 1, -1, -1):
            visit = path.visits[path.at(time)]
            visit["target"], later = later, visit["reward"] + self.gamma * later
        for time in range(end):
            if episode.counts_at(time):
                visit, after = path.visits[path.at(time)], path.visits[path.at(time + 1)]["key"]
                key, column, ended = visit["key"], episode.column(time), path.ends_after(time)
                self.seen.count_move(key, column, visit["reward"], after, ended, visit["target"])
        episode.put_away()

    def is_busy(self) -> bool:
        return self.sweep[0]["number"] > 0

    def think(self, agent: Agent, tape: Tape) -> bool:
        sweep, stock = self.sweep[0], self.seen.stock[0]
        key, column = self.seen.order[sweep["place"], 0], self.seen.order[sweep["place"], 1]
        target, old = self.mean_target(key, column, agent, tape), agent.value(key, column)
        repeats = self.bootstraps and stock["cyclic"]
        tape.aside(SWEEP, sweep["number"] if repeats else 0)
        agent.set_to(target, key, column, tape)
        sweep["change"] = max(sweep["change"], abs(target - old))
        sweep["largest"], sweep["place"] = max(sweep["largest"], abs(target)), sweep["place"] + 1
        if sweep["place"] == stock["pairs"]:
            again = repeats and sweep["change"] > SETTLED * sweep["largest"]
            if again and sweep["number"] == MOST_SWEEPS:
                agent.sizes.wildest[0] = math.inf  # where it stands now is no solution
            sweep["number"] = sweep["number"] + 1 if again else 0
            sweep["place"], sweep["change"], sweep["largest"] = 0, 0.0, 0.0
        return sweep["number"] == 0

    def mean_target(self, key: int, column: int, agent: Agent, tape: Tape) -> float:
        target, found = 0.0, self.seen.heads[key, column]
        while found != NONE:
            link = self.seen.links[found]
            times, after = link["times"], link["after"]
            share = times / self.seen.totals[key, column]
            action = column if self.episode.by_action else NO_ACTION
            worth = tape.branch(share, action, link["rewards"] / times, after, link["ended"])
            tape.aside(TIMES_SEEN, times)
            if link["ended"]:
                pass
            elif not self.bootstraps:
                worth += tape.value_term(MEAN_RETURN, self.gamma, 1.0, 0, link["returns"] / times)
            elif self.episode.by_action:
                worth = agent.plus_expected(worth, after, SAME, self.gamma, tape)
            else:
                worth += tape.value_term(SAMPLED, self.gamma, 1.0, 0, agent.value(after, 0))
            target, found = target + share * worth, link["older"]
        return target

    def is_full(self) -> bool:
        return self.episode.path.has_no_room() or self.lacks_links()

    def lacks_links(self) -> bool:
        return self.seen.stock[0]["links"] + self.episode.path.now() >= len(self.seen.links)

    def forget(self) -> None:
        self.episode.put_away()
        self.seen.clear_all()
        sweep = self.sweep[0]
        sweep["episodes"], sweep["number"], sweep["change"], sweep["largest"] = 0, 0, 0.0, 0.0

    def enlarged(self) -> "Batch":
        if self.lacks_links():
            return self._replace(seen=self.seen.with_more_links())
        return self._replace(episode=self.episode._replace(path=self.episode.path.doubled()))

    def cut_off(self, agent: Agent, tape: Tape) -> None:
        if self.episode.path.now():
            self.episode.pick_last_action(agent, tape)
            self.count_episode(agent)

    def waiting(self) -> list[tuple[int, int]]:
        return self.episode.path.pairs()


def _batch(settings: Settings, model: Model, by_action: bool, bootstraps: bool) -> Batch:
    episode = new_episode(settings, model, by_action)
    sweep = records(1, episodes="i8", number="i8", place="i8", change="f8", largest="f8")
    seen = new_experience(*episode.met.shape)
    return Batch(settings["gamma"], settings["batch"], bootstraps, episode, seen, sweep)


def _box(again: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    return (
        *(("loop", "Gather the batch of episodes:"), box.CHOOSE, ("act", "Take A; count R, S′")),
        *(("then", "Then, up from the leaves:"), box.TARGET, box.WRITE, *again),
    )


BATCH_TD = Method(
    rule=lambda settings, model: _batch(settings, model, False, True),
    target="mean of «R» + γ ‹V(S′)›",
    final="mean of «R»",
    pseudocode=_box((("sweep", "With cycles, repeat until settled"),)),
    parameters=("batch",),
    learns_q=False,
    predicts=True,
    waits=True,
    episodic=True,
    solves=True,
)

BATCH_EXPECTED_SARSA = replace(
    BATCH_TD,
    rule=lambda settings, model: _batch(settings, model, True, True),
    target="mean of «R» + γ ‹Σ_a π Q(S′, a)›",
    learns_q=True,
)

BATCH_MC = replace(
    BATCH_TD,
    rule=lambda settings, model: _batch(settings, model, settings["learn"] == "q", False),
    target="mean of «R» + γ ‹G′›",
    pseudocode=_box(()),
    parameters=("batch", "learn", "visits"),
    defaults={"visits": "every"},
)
