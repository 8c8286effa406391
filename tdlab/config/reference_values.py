"""Names the exact values that a run's learned values can be compared with."""

from dataclasses import dataclass
from typing import Literal

from tdlab.config.run_config import RunConfig
from tdlab.core.rounding import format_number

# The policy whose values are meant: the optimal one, the best ε-greedy one, the one that the agent
# follows now, or the world's fixed one. "reference" approximates q* in a continuous world.
ReferenceKind = Literal["optimal", "epsilon-greedy", "current", "fixed", "reference"]


@dataclass(frozen=True)
class ReferenceChoice:
    """One set of exact values that the user can choose to compare with."""

    kind: ReferenceKind
    title: str
    depends_on_values: bool = False  # whether its policy changes as the values are learned


GRID_APPROXIMATION = ReferenceChoice(
    "reference", "an approximation of q*, by value iteration on a fine grid"
)


def reference_choices(config: RunConfig) -> list[ReferenceChoice]:
    """Return the exact values worth comparing with, starting with those the method converges to."""
    choices = _choices_of_policy(config)
    if not config.method.maximises_average_reward:
        return choices
    # Differential values are learned only up to a constant, so they are shifted to the same mean.
    return [
        ReferenceChoice(each.kind, f"{each.title} (differential)", depends_on_values=True)
        for each in choices
    ]


def _choices_of_policy(config: RunConfig) -> list[ReferenceChoice]:
    letter = "q" if config.learns_q else "v"
    source = ", by the episodes' counts" if config.world.recorded_episodes else ""
    optimal = ReferenceChoice("optimal", f"{letter}*, the optimal values{source}")
    if config.target_policy == "fixed":
        return [ReferenceChoice("fixed", f"{letter}π of the fixed policy{source}"), optimal]
    if config.policy in (None, "optimal"):
        return [optimal]

    policy_name = "current" if config.policy_depends_on_values else config.policy
    title = f"{letter}π of the {policy_name} policy{source}"
    current = ReferenceChoice("current", title, config.policy_depends_on_values)
    if config.policy != "epsilon-greedy":
        choices = [current, optimal]
    elif config.final_epsilon == 0:  # greedy in the limit
        choices = [optimal, current]
    else:
        title = f"the best ε-greedy values, ε = {format_number(config.final_epsilon, 'g')}"
        choices = [ReferenceChoice("epsilon-greedy", title), optimal, current]
    if "n0" in config.schedule_settings or config.settings.get("schedule_by") == "steps":
        choices.remove(current)  # the solver is told only the number of episodes

    if config.method.greedy_target or config.target_policy == "greedy":
        return [optimal, *(choice for choice in choices if choice != optimal)]
    return choices
