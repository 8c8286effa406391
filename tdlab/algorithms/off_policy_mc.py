"""Off-policy Monte Carlo prediction and control: Sutton and Barto, sections 5.5 to 5.7."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support import credit, pseudocode
from tdlab.algorithms.support.agent import Agent, Transition
from tdlab.algorithms.support.credit import Settings
from tdlab.algorithms.support.episode_buffer import EpisodeBuffer, new_episode_buffer
from tdlab.algorithms.support.episodic import episodic_rule
from tdlab.algorithms.support.importance import next_alpha, probability_of, ratio_of
from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.core.parameter import BY_COUNT
from tdlab.policies.policy import KINDS, SAME
from tdlab.tape.record import Update
from tdlab.tape.tape import ALPHA_BEFORE_RATIO, EARLIER_TOTAL_RATIO, NO_ACTION, UPDATE_RATIO
from tdlab.worlds.finite.model import Model

LARGEST_RATIO = 1e60  # The product over a very long episode would overflow.


@episodic_rule
class OffPolicyMonteCarlo(NamedTuple):
    """Learns the target policy's values from the behaviour policy's returns, each weighted by ρ.

    With α = 1/N, ordinary sampling gives ΣρG / N (equation 5.5) and weighted sampling gives
    ΣρG / Σρ (equations 5.6 to 5.8). A constant α lets earlier returns fade in either. For control,
    the target policy is greedy in Q as it stands after each update.
    """

    gamma: float
    target_policy: int  # a kind of policy
    is_weighted: bool
    has_numeric_alpha: bool  # and not α = 1/N
    episode: EpisodeBuffer
    total_ratios: np.ndarray  # C[state, action]: the sum of the ratios of its returns
    visits_to_go: np.ndarray  # [state, action]: visits that the backward pass has yet to reach

    def learn(self, agent: Agent, t: Transition) -> None:
        trajectory = self.episode.trajectory
        entry = trajectory.entry(trajectory.current_time())
        entry["probability"] = probability_of(agent, t.state, t.action, SAME)  # b(A | S)
        trajectory.store(t, NO_ACTION)
        if t.done:
            self.learn_from_episode(agent)

    def learn_from_episode(self, agent: Agent) -> None:
        episode = self.episode
        self.count_visits()
        g = 0.0
        rho = 1.0
        weight_is_zero = False
        for time in range(episode.step_count() - 1, -1, -1):
            state, column = episode.state_at(time), episode.action_at(time)
            self.visits_to_go[state, column] -= 1
            if weight_is_zero:  # The loop goes on only to bring the counts of visits back to 0.
                continue
            g = self.return_from(agent, time, g)
            if not episode.by_action:  # Q(S, A) takes A as given, but V(S) depends on its choice
                rho = self.times_ratio(agent, time, rho)
            elif time + 1 < episode.step_count():
                rho = self.times_ratio(agent, time + 1, rho)
            episode.trajectory.keep_return(agent, time, g)
            if self.visits_to_go[state, column] == 0 or not episode.first_visits_only:
                self.update(agent, time, rho)
                # No earlier return has any weight. Ordinary sampling still counts them, as 0.
                weight_is_zero = self.is_weighted and rho == 0.0
        episode.trajectory.clear()

    def return_from(self, agent: Agent, time: int, later_return: float) -> float:
        """G ← R + γ G. Where the episode was truncated, the target policy's value follows R."""
        trajectory = self.episode.trajectory
        reward = trajectory.reward_at(agent, time)
        if time + 1 < trajectory.current_time():
            return reward + trajectory.later_return(agent, time + 1, later_return, self.gamma, 1.0)
        if trajectory.terminates_after(time):
            return reward
        last_state = trajectory.entry(time + 1)["state"]
        if self.episode.by_action:
            return agent.add_expected_q(reward, last_state, self.gamma, self.target_policy)
        return reward + agent.sampled_v(last_state, self.gamma)

    def times_ratio(self, agent: Agent, time: int, rho: float) -> float:
        """ρ ← ρ π(A | S) / b(A | S), for the action that was taken at this time."""
        entry = self.episode.trajectory.entry(time)
        probability = probability_of(agent, entry["state"], entry["action"], self.target_policy)
        return min(rho * ratio_of(agent, probability, entry["probability"]), LARGEST_RATIO)

    def update(self, agent: Agent, time: int, rho: float) -> None:
        """Weighted: C ← C + ρ, and Q ← Q + (ρ / C) [G − Q]. Ordinary: Q ← Q + α [ρ G − Q]."""
        state, column = self.episode.state_at(time), self.episode.action_at(time)
        target = self.episode.trajectory.target_at(agent, time)
        agent.annotate(UPDATE_RATIO, rho)
        if self.is_weighted:
            total = self.total_ratios[state, column]
            agent.annotate(EARLIER_TOTAL_RATIO, total)
            if self.has_numeric_alpha and rho > 0.0:
                alpha = next_alpha(agent, state, column)
                agent.annotate(ALPHA_BEFORE_RATIO, alpha)
                total *= 1.0 - alpha
            total += rho
            self.total_ratios[state, column] = total
            step_size = rho / total if rho > 0.0 else 0.0
        else:
            target = agent.tape.scale_target(rho, target)
            step_size = next_alpha(agent, state, column)
        agent.update_with_step_size(state, column, target, 0.0, step_size)

    def count_visits(self) -> None:
        episode = self.episode
        for time in range(episode.step_count()):
            self.visits_to_go[episode.state_at(time), episode.action_at(time)] += 1

    def forget(self) -> None:
        self.episode.clear()
        for state in range(self.total_ratios.shape[0]):
            for column in range(self.total_ratios.shape[1]):
                self.total_ratios[state, column] = 0.0

    def truncate(self, agent: Agent) -> None:
        self.learn_from_episode(agent)


def _new_rule(settings: Settings, model: Model) -> OffPolicyMonteCarlo:
    episode = new_episode_buffer(model, settings["learn"] == "q", settings["visits"] == "first")
    return OffPolicyMonteCarlo(
        gamma=settings["gamma"],
        target_policy=KINDS[settings["target"]],
        is_weighted=settings["sampling"] == "weighted",
        has_numeric_alpha=settings["alpha"] != BY_COUNT,
        episode=episode,
        total_ratios=np.zeros(episode.visited.shape),
        visits_to_go=np.zeros(episode.visited.shape, np.int32),
    )


def _words(settings: Settings, approximate: bool) -> dict[str, str]:
    learns_q = settings["learn"] == "q"
    total = "C(S, A)" if learns_q else "C(S)"
    words = {
        "visits": "each first visit" if settings["visits"] == "first" else "each step",
        "last": "Σ_a π(a|S_T) Q(S_T, a)" if learns_q else "V(S_T)",
        "ratio": "Π π/b over the later actions" if learns_q else "Π π/b from A on",
    }
    if settings["sampling"] == "weighted":
        kept = total if settings["alpha"] == BY_COUNT else f"(1 − α) {total}"
        words |= {"step_size": "(ρ/C)", "total": total, "new_total": f"{kept} + ρ"}
    return words


def _remark(settings: Settings, update: Update) -> str:
    if update.annotations[UPDATE_RATIO]:
        return ""
    if settings["sampling"] == "weighted":
        return "π would not have acted so. This return and all earlier ones have no weight."
    return "π would not have acted so, and this return counts as 0."


def _pseudocode(*update_lines: pseudocode.Line) -> tuple[pseudocode.Line, ...]:
    return (
        pseudocode.LOOP,
        pseudocode.CHOOSE_BY_BEHAVIOUR,
        pseudocode.ACT_AND_STORE,
        ("when", "At the end, for {visits}, last to first:"),
        pseudocode.RATIO,
        *update_lines,
        pseudocode.WRITE,
    )


def _variant(settings: Settings) -> AlgorithmSpec:
    return _VARIANTS[settings["sampling"], settings["target"]]


_RETURN = f"{pseudocode.ALL_REWARDS} + γ^T ‹{{last}}›"
_WEIGHTED = AlgorithmSpec(
    rule=_new_rule,
    target=_RETURN,
    final=pseudocode.ALL_REWARDS,
    pseudocode=_pseudocode(
        ("target", "target ← the return that followed"),
        pseudocode.ERROR,
        ("total", "{total} ← {new_total}"),
    ),
    words=_words,
    remark=_remark,
    credit=credit.whole_episode,
    credit_depends_on_actions=True,
    parameters=("target", "sampling", "visits", "learn"),
    defaults={"alpha": BY_COUNT, "visits": "every", "epsilon": 0.2, "max_steps": 5000},
    target_policies=("greedy", "fixed"),
    has_delayed_updates=True,
    stores_episodes=True,
    uses_importance_sampling=True,
    needs_table=False,
    needs_finite_world=True,
)
_ORDINARY = replace(
    _WEIGHTED,
    target=f"ρ ({_RETURN})",
    final=f"ρ ({pseudocode.ALL_REWARDS})",
    pseudocode=_pseudocode(("target", "target ← ρ × the return that followed"), pseudocode.ERROR),
)
_VARIANTS = {
    (sampling, target): replace(
        spec, is_prediction=target == "fixed", greedy_target=target != "fixed"
    )
    for sampling, spec in (("weighted", _WEIGHTED), ("ordinary", _ORDINARY))
    for target in spec.target_policies
}
OFF_POLICY_MC = replace(_WEIGHTED, variant=_variant)
