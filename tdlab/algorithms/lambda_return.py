"""The offline λ-return algorithm: Sutton and Barto, section 12.1."""

from typing import NamedTuple

from tdlab.algorithms.support import credit, pseudocode
from tdlab.algorithms.support.agent import Agent
from tdlab.algorithms.support.credit import Settings
from tdlab.algorithms.support.episode_buffer import EpisodeBuffer, new_episode_buffer
from tdlab.algorithms.support.episodic import episodic_rule, stale_values_remark
from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.worlds.finite.model import Model

# How the updates at the end of an episode relate to one another.
SEQUENTIAL = 0  # the targets are from before all updates, and each update sees the one before
SUMMED = 1  # the old values are from before all updates too, which equals offline TD(λ)
LIVE = 2  # the targets are computed anew after each update
ORDERS = {"sequential": SEQUENTIAL, "summed": SUMMED, "live": LIVE}


@episodic_rule
class OfflineLambdaReturn(NamedTuple):
    """Sutton and Barto, equation 12.4, with the λ-return in its recursive form:
    Gₜ = Rₜ₊₁ + γ [(1 − λ) V(Sₜ₊₁) + λ Gₜ₊₁]."""

    gamma: float
    lambda_: float
    order: int
    episode: EpisodeBuffer

    def learn_from_episode(self, agent: Agent) -> None:
        episode = self.episode
        trajectory = episode.trajectory
        length = episode.step_count()
        if self.order == SUMMED:
            for time in range(length):
                trajectory.entry(time)["old_value"] = agent.v(episode.state_at(time))
        for time in range(length):
            if time == 0 or self.order == LIVE:
                for later in range(length - 1, time - 1, -1):
                    trajectory.compute_mixed_return(agent, later, self.gamma, 1.0 - self.lambda_)
            state = episode.state_at(time)
            target = trajectory.target_at(agent, time)
            if self.order == SUMMED:
                agent.update_from_old_value(state, target, trajectory.entry(time)["old_value"])
            else:
                agent.update_v(state, target)


def _new_rule(settings: Settings, model: Model | None) -> OfflineLambdaReturn:
    episode = new_episode_buffer(model, by_action=False, first_visits_only=False)
    order = ORDERS[settings["offline"]]
    return OfflineLambdaReturn(settings["gamma"], settings["lambda"], order, episode)


_TARGET = "(1 − λ) Σ_n λ^n−1 G_n + λ^T−1 G_T"
LAMBDA_RETURN = AlgorithmSpec(
    rule=_new_rule,
    target=_TARGET,
    final=_TARGET,
    pseudocode=pseudocode.end_of_episode("Repeat for each step:", "each step", "its λ-return"),
    remark=stale_values_remark,
    credit=credit.traces,
    mixes_returns=True,
    parameters=("lambda", "offline"),
    defaults={"alpha": 0.05, "lambda": 0.8},
    learns_q=False,
    is_prediction=True,
    has_delayed_updates=True,
    stores_episodes=True,
    needs_table=False,
)
