"""Decides which methods' targets can be shown beside a run's own."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tdlab.config.compatibility import incompatibility
from tdlab.config.run_config import RunConfig
from tdlab.core.registry import ALGORITHMS
from tdlab.explain.components import acts_on_values


@dataclass(frozen=True)
class Candidate:
    """A method to compare with, and the settings in which it differs from the run."""

    algorithm: str
    overrides: Mapping[str, object] = field(default_factory=dict)

    @property
    def title(self) -> str:
        """The method's title, with any chosen n written in: "3-step SARSA"."""
        title = ALGORITHMS[self.algorithm].title
        return title.replace("n-step", f"{self.overrides.get('n', 'n')}-step")


def presets_for(config: RunConfig) -> dict[str, list[Candidate]]:
    """Return the groups of methods that are on offer, by title. The first is the default."""
    if not config.learns_q:
        return {"One step to Monte Carlo": _by_length("n-step-td", "mc-prediction")}
    one_step = ("sarsa", "expected-sarsa", "q-learning")
    n_step = ("n-step-sarsa", "n-step-expected-sarsa", "tree-backup", "q-sigma")
    return {
        "SARSA, Expected SARSA, Q-learning": [Candidate(name) for name in one_step],
        "One step to Monte Carlo": _by_length("n-step-sarsa", "mc-control"),
        "Sampling and averaging over n steps": [Candidate(name) for name in n_step],
    }


def _by_length(n_step: str, monte_carlo: str) -> list[Candidate]:
    shortest = [Candidate(n_step, {"n": n}) for n in (1, 2, 3)]
    return [*shortest, Candidate(n_step), Candidate(monte_carlo)]


def why_not(candidate: Candidate, config: RunConfig) -> str:
    """Return why a method cannot build a target from this run's values, or "" if it can."""
    if reason := incompatibility(candidate.algorithm, config.world):
        return reason
    other = config_of(candidate, config)
    if other.method.has_no_step_size:
        return "it builds its targets from a model, not from one move"
    if other.method.maximises_average_reward and not config.method.maximises_average_reward:
        return "it needs an average reward R̄, which this run does not learn"
    if config.method.maximises_average_reward and not other.method.maximises_average_reward:
        return "it needs discounted values, and this run's are differential"
    if other.method.learns_from_minibatches and not config.method.learns_from_minibatches:
        return "it needs a replay buffer and a target network, which this run does not have"
    components = other.components
    if not components and not acts_on_values(config):
        return "it needs a policy that acts on values, and this run's acts on preferences"
    if other.learns_q != config.learns_q:
        return f"it needs {'action' if other.learns_q else 'state'} values, and this run has none"
    if len(components) > 1 and not config.components:
        count = "two" if len(components) == 2 else len(components)
        return f"it needs {count} tables, and this run has one"
    if components and components != config.components:
        names = " and ".join(component.name for component in components)
        return f"it needs {names}, which this run does not learn"
    return ""


def config_of(candidate: Candidate, config: RunConfig) -> RunConfig:
    """Return a configuration of the other method that is as like the run's as it can be."""
    settings = {**config.settings, "learn": "q" if config.learns_q else "v", "gradient": "semi"}
    if candidate.algorithm != config.algorithm:  # each method is shown with its usual target policy
        settings.pop("target", None)
    return RunConfig(config.world, candidate.algorithm, {**settings, **candidate.overrides})
