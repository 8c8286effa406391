"""Monte Carlo prediction and control: Sutton and Barto, sections 5.1 to 5.4."""

from dataclasses import replace
from typing import NamedTuple

from tdlab.algorithms.support import credit, pseudocode
from tdlab.algorithms.support.agent import Agent
from tdlab.algorithms.support.credit import Settings
from tdlab.algorithms.support.episode_buffer import EpisodeBuffer, new_episode_buffer
from tdlab.algorithms.support.episodic import episodic_rule, stale_values_remark
from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.core.parameter import BY_COUNT
from tdlab.worlds.finite.model import Model


@episodic_rule
class MonteCarlo(NamedTuple):
    """Moves each visited value toward the return that followed it: Sutton and Barto, equation 6.1.

    With α = 1/N a value is the mean of its returns, as in the boxes of chapter 5. Control needs no
    step of its own, because the policy is always ε-greedy in the current values. With features
    it is gradient Monte Carlo, section 9.3.
    """

    gamma: float
    episode: EpisodeBuffer

    def learn_from_episode(self, agent: Agent) -> None:
        episode = self.episode
        # From the last step back: G ← R + γ G.
        episode.trajectory.compute_returns(agent, self.gamma, episode.by_action)
        # Unlike the book's box, the updates run forward, so that a first visit is met first.
        for time in range(episode.step_count()):
            is_first_visit = episode.mark_visited(time)
            if is_first_visit or not episode.first_visits_only:
                target = episode.trajectory.target_at(agent, time)
                agent.update(episode.state_at(time), episode.action_at(time), target)


def _learns_q(settings: Settings) -> bool:
    return settings.get("learn", "q") == "q"


def _new_rule(settings: Settings, model: Model | None) -> MonteCarlo:
    episode = new_episode_buffer(model, _learns_q(settings), settings["visits"] == "first")
    return MonteCarlo(settings["gamma"], episode)


def _words(settings: Settings, approximate: bool) -> dict[str, str]:
    return {
        "visits": "each first visit" if settings["visits"] == "first" else "every visit",
        "last": "Q(S_T, A_T)" if _learns_q(settings) else "V(S_T)",
    }


def _pseudocode(loop: str) -> tuple[pseudocode.Line, ...]:
    return pseudocode.end_of_episode(loop, "{visits}", "the return that followed")


MC_CONTROL = AlgorithmSpec(
    rule=_new_rule,
    target=f"{pseudocode.ALL_REWARDS} + γ^T ‹{{last}}›",
    final=pseudocode.ALL_REWARDS,
    pseudocode=_pseudocode("Repeat for each step:"),
    words=_words,
    remark=stale_values_remark,
    credit=credit.whole_episode,
    parameters=("visits",),
    # A greedy policy can loop for ever. The step cap ends that, and where steps have negative
    # rewards, every visit to the loop lowers its value.
    defaults={"alpha": 0.02, "visits": "every", "max_steps": 500},
    has_delayed_updates=True,
    stores_episodes=True,
    needs_table=False,
)

MC_EXPLORING_STARTS = replace(
    MC_CONTROL,
    pseudocode=_pseudocode("From any S and A, repeat:"),
    defaults={"alpha": 0.03, "visits": "every", "max_steps": 100, "epsilon": 0.0},
    exploring_starts=True,
)

MC_PREDICTION = replace(
    MC_CONTROL, parameters=("visits", "learn"), defaults={"alpha": BY_COUNT}, is_prediction=True
)
