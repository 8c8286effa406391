"""Methods that wait for the episode's end: Monte Carlo, and the offline λ-return.

Sutton and Barto, sections 5.1 to 5.4 and 12.1. Monte Carlo is the case λ = 1.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdlab.algorithms import method as box
from tdlab.algorithms.agent import Agent, Step
from tdlab.algorithms.method import Method, Settings, update_rule
from tdlab.algorithms.n_step_td import TO_THE_END, blended
from tdlab.algorithms.path import Path, new_path
from tdlab.core.compilable import compilable
from tdlab.core.parameter import BY_COUNT
from tdlab.core.tape import DRIFT, NO_ACTION, SAMPLED, Tape
from tdlab.worlds.finite import Model

SEQUENTIAL, SUMMED, LIVE = range(3)


@compilable
class Episode(NamedTuple):
    """A whole episode, with the return from each of its steps."""

    path: Path
    by_action: bool
    first_only: bool
    met: np.ndarray  # [state, action]: all false between episodes

    def take_in(self, step: Step, agent: Agent, tape: Tape) -> None:
        self.path.extend(step, NO_ACTION)
        if step.last and not step.ended:
            self.pick_last_action(agent, tape)

    def pick_last_action(self, agent: Agent, tape: Tape) -> None:
        """An episode that is cut off bootstraps, and for Q that takes an action."""
        if self.by_action:
            last = self.path.visits[self.path.at(self.path.now())]
            last["action"] = agent.choose(last["key"], tape)

    def column(self, time: int) -> int:
        return self.path.visits[self.path.at(time)]["action"] if self.by_action else 0

    def work_out_returns(
        self, first: int, gamma: float, lambda_: float, agent: Agent, tape: Tape
    ) -> None:
        path, target = self.path, 0.0
        for time in range(path.now() - 1, first - 1, -1):
            here, there = path.visits[path.at(time)], path.visits[path.at(time + 1)]
            column = self.column(time + 1)
            value = agent.value(there["key"], column)
            if self.by_action and time + 1 == path.now() and not path.ends_after(time):
                target = path.open_branch(time, tape)
                target += tape.value_term(SAMPLED, gamma, 1.0, column, value)
                tape.keep(time)
            else:
                target = blended(path, time, value, 1.0 - lambda_, target, gamma, tape)
            here["target"] = target

    def counts_at(self, time: int) -> bool:
        """Ask once for each time, in order."""
        key, column = self.path.visits[self.path.at(time)]["key"], self.column(time)
        again, self.met[key, column] = self.met[key, column], True
        return not (again and self.first_only)

    def put_away(self) -> None:
        for time in range(self.path.now()):
            self.met[self.path.visits[self.path.at(time)]["key"], self.column(time)] = False
        self.path.begin_again()


def new_episode(settings: Settings, model: Model, by_action: bool) -> Episode:
    met = np.zeros((len(model.acting), len(model.moves) if by_action else 1), bool)
    return Episode(new_path(), by_action, settings.get("visits") == "first", met)


@update_rule
class Offline(NamedTuple):
    gamma: float
    lambda_: float
    order: int
    episode: Episode

    def learn(self, step: Step, agent: Agent, tape: Tape) -> int:
        self.episode.take_in(step, agent, tape)
        if step.last:
            self.update_all(agent, tape)
        return NO_ACTION

    def update_all(self, agent: Agent, tape: Tape) -> None:
        episode, path = self.episode, self.episode.path
        for time in range(path.now() if self.order == SUMMED else 0):
            path.visits[path.at(time)]["before"] = agent.value(path.visits[path.at(time)]["key"], 0)
        for time in range(path.now()):
            if time == 0 or self.order == LIVE:
                episode.work_out_returns(time, self.gamma, self.lambda_, agent, tape)
            if episode.counts_at(time):
                visit, column = path.visits[path.at(time)], episode.column(time)
                key, target, drift = visit["key"], visit["target"], 0.0
                alpha, old = agent.sizes.next_size(key, column, tape), agent.value(key, column)
                if self.order == SUMMED:  # the increment is worked out from the value before all
                    drift = old - visit["before"]
                    tape.aside(DRIFT, drift)
                path.bring_up(time, tape)
                agent.store.nudge(key, column, alpha * (target - old + drift), 0.0)
                agent.report(key, column, old, target, alpha, 1.0, tape)
        episode.put_away()

    def is_full(self) -> bool:
        return self.episode.path.has_no_room()

    def forget(self) -> None:
        self.episode.put_away()

    def enlarged(self) -> "Offline":
        return self._replace(episode=self.episode._replace(path=self.episode.path.doubled()))

    def cut_off(self, agent: Agent, tape: Tape) -> None:
        self.episode.pick_last_action(agent, tape)
        self.update_all(agent, tape)

    def waiting(self) -> list[tuple[int, int]]:
        return self.episode.path.pairs()


def _offline(settings: Settings, model: Model) -> Offline:
    order = ("sequential", "summed", "live").index(settings.get("offline", "sequential"))
    episode = new_episode(
        settings, model, settings.get("learn", "q") == "q" and "lambda" not in settings
    )
    return Offline(settings["gamma"], settings.get("lambda", 1.0), order, episode)


def _box(start: str, each: str, target: str) -> tuple[tuple[str, str], ...]:
    return (
        *(("loop", start), box.CHOOSE, ("act", "Take A; store R, S′"), ("when", each)),
        *(("target", f"target ← {target}"), box.ERROR, box.WRITE),
    )


_EACH_VISIT = "At the end, for {visits}:"

MC_CONTROL = Method(
    rule=_offline,
    target=f"{TO_THE_END} + γ^T ‹{{last}}›",
    final=TO_THE_END,
    pseudocode=_box("Repeat for each step:", _EACH_VISIT, "the return that followed"),
    parameters=("visits",),
    # A greedy policy can circle for ever. The cap ends that, and every visit then pays for it.
    defaults={"alpha": 0.02, "visits": "every", "max_steps": 500},
    waits=True,
    episodic=True,
)

MC_EXPLORING_STARTS = replace(
    MC_CONTROL,
    pseudocode=_box("From any S and A, repeat:", _EACH_VISIT, "the return that followed"),
    defaults={"alpha": 0.03, "visits": "every", "max_steps": 100, "epsilon": 0.0},
    exploring_starts=True,
)

MC_PREDICTION = replace(
    MC_CONTROL, parameters=("visits", "learn"), defaults={"alpha": BY_COUNT}, predicts=True
)

LAMBDA_RETURN = replace(
    MC_PREDICTION,
    target="(1 − λ) Σ_n λ^n−1 G_n + λ^T−1 G_T",
    final="(1 − λ) Σ_n λ^n−1 G_n + λ^T−1 G_T",
    pseudocode=_box("Repeat for each step:", "At the end, for each step:", "its λ-return"),
    parameters=("lambda", "offline"),
    defaults={"alpha": 0.05, "lambda": 0.8},
    learns_q=False,
)
