"""The names of worlds and algorithms. Listing them imports none of them."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from tdlab.core.errors import unknown


@dataclass(frozen=True)
class Entry:
    title: str
    summary: str
    source: str = ""  # module:name; a world without one is a file in resources/worlds
    options: tuple[str, ...] = ()  # the parameters that the source is called with

    def load(self) -> Any:
        return resolve_name(self.source)


WORLDS = {
    "cliff": Entry("Cliff walking", "The shortest path runs along a cliff."),
    "windy": Entry("Windy gridworld", "A wind pushes the agent up on its way across."),
    "maze": Entry("Maze", "Walls, and a single reward at the goal."),
    "four-rooms": Entry("Four rooms", "Four rooms joined by narrow doors."),
    "frozen-lake": Entry(
        "Frozen lake", "Two moves in three slip sideways, and holes end the trip."
    ),
    "open": Entry(
        "Open field",
        "Corner to corner, at −1 a step.",
        "tdlab.worlds.generate:open_field",
        ("size",),
    ),
    "mountain-car": Entry(
        "Mountain car",
        "Too weak to climb, the car must swing. Every step pays −1, the last one too.",
        "tdlab.worlds.mountain_car:MountainCar",
        ("actions",),
    ),
}

ALGORITHMS = {
    "sarsa": Entry(
        "SARSA",
        "On-policy: learns the policy it follows, from the next action it takes.",
        "tdlab.algorithms.sarsa:SARSA",
    ),
    "expected-sarsa": Entry(
        "Expected SARSA",
        "Like SARSA, but averages over the next actions it might take.",
        "tdlab.algorithms.expected_sarsa:EXPECTED_SARSA",
    ),
    "q-learning": Entry(
        "Q-learning",
        "Off-policy: learns the greedy policy while it explores.",
        "tdlab.algorithms.q_learning:Q_LEARNING",
    ),
    "td": Entry(
        "TD(0)",
        "Prediction: learns the state values of moving at random.",
        "tdlab.algorithms.td:TD",
    ),
    "sarsa-lambda": Entry(
        "SARSA(λ)",
        "SARSA with traces: each error also corrects the steps that led to it.",
        "tdlab.algorithms.sarsa:SARSA_LAMBDA",
    ),
}


def plain_name(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def algorithm_name(name: str) -> str:
    if plain_name(str(name)) not in ALGORITHMS:
        raise unknown("algorithm", str(name), ALGORITHMS)
    return plain_name(name)
