"""Which exact values a method heads for, and what to call them."""

from dataclasses import dataclass
from typing import Literal

from tdlab.engine.setup import Setup

Kind = Literal["optimal", "epsilon-greedy", "current"]


@dataclass(frozen=True)
class Aim:
    kind: Kind
    title: str


def aims_of(setup: Setup) -> list[Aim]:
    """The exact values worth comparing with. The method heads for the first."""
    settings, letter = setup.settings, "q" if setup.method.learns_q else "v"
    optimal = Aim("optimal", f"{letter}*, the optimal values")
    current = Aim("current", f"{letter}π of the current policy")
    if settings["policy"] == "uniform":
        current = Aim("current", f"{letter}π of the uniform policy")
    on_policy = [current, optimal]
    if settings["policy"] == "epsilon-greedy":
        title = f"the best ε-greedy values, ε = {settings['epsilon']:g}"
        on_policy = [Aim("epsilon-greedy", title), optimal, current]
    if setup.method.greedy_target or settings.get("target") == "greedy":
        return [optimal, *(aim for aim in on_policy if aim != optimal)]
    return on_policy
