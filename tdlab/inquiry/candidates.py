"""The methods whose targets can be set beside a run's own."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tdlab.core.registry import ALGORITHMS
from tdlab.engine.setup import Setup, unsuited


@dataclass(frozen=True)
class Candidate:
    algorithm: str
    given: Mapping[str, Any] = field(default_factory=dict)

    @property
    def title(self) -> str:
        title = ALGORITHMS[self.algorithm].title
        return title.replace("n-step", f"{self.given['n']}-step") if "n" in self.given else title


def presets_for(setup: Setup) -> dict[str, list[Candidate]]:
    n_step, whole = (
        ("n-step-sarsa", "mc-control") if setup.learns_q else ("n-step-td", "mc-prediction")
    )
    lengths = [
        *(Candidate(n_step, {"n": n}) for n in (1, 2, 3)),
        Candidate(n_step),
        Candidate(whole),
    ]
    if not setup.learns_q:
        return {"One step to Monte Carlo": lengths}
    trees = "n-step-sarsa", "n-step-expected-sarsa", "tree-backup", "q-sigma"
    return {
        "SARSA, Expected SARSA, Q-learning": list(
            map(Candidate, ("sarsa", "expected-sarsa", "q-learning"))
        ),
        "One step to Monte Carlo": lengths,
        "Sampling and averaging over n steps": list(map(Candidate, trees)),
    }


def why_not(candidate: Candidate, setup: Setup) -> str:
    other = setup_of(candidate, setup)
    if reason := unsuited(candidate.algorithm, setup.world):
        return reason
    if other.method.solves:
        return "it builds its targets from a model, not from one move"
    if other.learns_q != setup.learns_q:
        return f"it needs {'action' if other.learns_q else 'state'} values, and this run has none"
    if other.method.store == "twins" and setup.method.store != "twins":
        return "it needs two tables, and this run has one"
    return ""


def setup_of(candidate: Candidate, setup: Setup) -> Setup:
    given = {**setup.settings, "learn": "q" if setup.learns_q else "v", "gradient": "semi"}
    if candidate.algorithm != setup.algorithm:
        given.pop("target", None)
    return Setup(setup.world, candidate.algorithm, {**given, **candidate.given})
