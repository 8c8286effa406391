"""REINFORCE, with and without a baseline: Sutton and Barto, sections 13.3 and 13.4."""

from dataclasses import replace
from typing import NamedTuple

from tdlab.algorithms.support import actor as actors
from tdlab.algorithms.support import credit, pseudocode
from tdlab.algorithms.support.actor import ACTOR, CRITIC, log_policy_gradient, next_discount
from tdlab.algorithms.support.agent import STATE_VALUE, Agent
from tdlab.algorithms.support.credit import Settings
from tdlab.algorithms.support.episode_buffer import EpisodeBuffer, new_episode_buffer
from tdlab.algorithms.support.episodic import episodic_rule
from tdlab.algorithms.support.spec import AlgorithmSpec, Component
from tdlab.algorithms.support.trajectory import FROM_V
from tdlab.tape.record import Update
from tdlab.worlds.finite.model import Model


@episodic_rule
class Reinforce(NamedTuple):
    """Monte Carlo policy gradient: makes each action likelier, in proportion to its return."""

    gamma: float
    discount_factor: float  # γ, or 1 if all steps are to count alike
    episode: EpisodeBuffer

    def learn_from_episode(self, agent: Agent) -> None:
        actor, episode = agent.component(ACTOR), self.episode
        self.compute_returns(actor)
        discount = 1.0
        for time in range(episode.step_count()):
            state, taken = episode.state_at(time), episode.trajectory.entry(time)["action"]
            actor.compute_policy(state)
            for action in range(len(actor.policy.actions)):
                if actor.policy.is_legal(state, action):
                    g = episode.trajectory.target_at(actor, time)
                    gradient = log_policy_gradient(actor, action, taken)
                    actor.increment(state, action, actor.alpha(), (discount, g, gradient))
            discount = next_discount(discount, self.discount_factor)

    def compute_returns(self, agent: Agent) -> None:
        """Gₜ = Rₜ₊₁ + γ Gₜ₊₁. There is no value for a truncated episode to bootstrap from."""
        trajectory, last = self.episode.trajectory, self.episode.step_count() - 1
        later_return = 0.0
        for time in range(last, -1, -1):
            g = trajectory.reward_at(agent, time)
            if time < last:
                g += trajectory.later_return(agent, time + 1, later_return, self.gamma, 1.0)
            trajectory.keep_return(agent, time, g)
            later_return = g


@episodic_rule
class ReinforceWithBaseline(NamedTuple):
    """Uses the return less a learned V(S), which keeps the mean update and lowers its variance."""

    gamma: float
    beta: float
    discount_factor: float
    episode: EpisodeBuffer

    def learn_from_episode(self, agent: Agent) -> None:
        actor, baseline, episode = agent.component(ACTOR), agent.component(CRITIC), self.episode
        episode.trajectory.compute_returns(baseline, self.gamma, FROM_V)
        discount = 1.0
        for time in range(episode.step_count()):
            state, taken = episode.state_at(time), episode.trajectory.entry(time)["action"]
            g = episode.trajectory.target_at(baseline, time)
            delta = baseline.update_with_step_size(state, STATE_VALUE, g, 0.0, self.beta)
            actor.compute_policy(state)
            for action in range(len(actor.policy.actions)):
                if actor.policy.is_legal(state, action):
                    gradient = log_policy_gradient(actor, action, taken)
                    actor.increment(state, action, actor.alpha(), (discount, delta, gradient))
            discount = next_discount(discount, self.discount_factor)


def _new_rule(settings: Settings, model: Model | None) -> Reinforce | ReinforceWithBaseline:
    episode = new_episode_buffer(model, by_action=False, first_visits_only=False)
    discount_factor = actors.discount_factor(settings)
    if settings["baseline"]:
        return ReinforceWithBaseline(settings["gamma"], settings["beta"], discount_factor, episode)
    return Reinforce(settings["gamma"], discount_factor, episode)


def _remark(settings: Settings, update: Update) -> str:
    if not update.factors:
        return "This δ, the return less the baseline, moves the actor next."
    return actors.gradient_remark(settings, update)


_UP_TO_THE_UPDATES = (
    pseudocode.LOOP,
    pseudocode.CHOOSE,
    pseudocode.ACT_AND_STORE,
    ("when", "At the end, for each t, with I = {update_weight}:"),
)

REINFORCE: AlgorithmSpec = AlgorithmSpec(
    rule=_new_rule,
    target=pseudocode.ALL_REWARDS,
    final=pseudocode.ALL_REWARDS,
    pseudocode=(
        *_UP_TO_THE_UPDATES,
        ("Actor", "G ← the return that followed"),
        ("Actor", "{actor} += α I G ∇ln π(A|S)"),
    ),
    words=actors.actor_words,
    remark=_remark,
    credit=credit.whole_episode,
    parameters=("baseline", "beta", *actors.PARAMETERS),
    defaults={"beta": 0.1, "max_steps": 1000},
    policies=("softmax",),
    adapted_parameters=actors.ADAPTED_PARAMETERS,
    variant=lambda settings: REINFORCE_WITH_BASELINE if settings["baseline"] else REINFORCE,
    components=(Component("Actor", "h", factors=("I", "G", "∇ln π")),),
    learns_policy=True,
    has_delayed_updates=True,
    stores_episodes=True,
    needs_table=False,
    needs_linear=True,
)

REINFORCE_WITH_BASELINE: AlgorithmSpec = replace(
    REINFORCE,
    target=f"{pseudocode.ALL_REWARDS} + γ^T ‹V(S_T)›",
    pseudocode=(
        *_UP_TO_THE_UPDATES,
        ("target", "target ← the return that followed"),
        pseudocode.ERROR,
        pseudocode.WRITE,
        ("Actor", "{actor} += α I δ ∇ln π(A|S)"),
    ),
    components=(
        Component("Actor", "h", factors=("I", "δ", "∇ln π")),
        Component("Baseline", "V", by_action=False, acts=False, step_size="β"),
    ),
)
