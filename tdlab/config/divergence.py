"""Messages that explain why a run's values diverged, and what to do about endless episodes."""

from tdlab.config.run_config import RunConfig
from tdlab.core.errors import Diverged, Unstable

ENDLESS_EPISODE_ADVICE = "Set max_steps, or count steps in place of episodes."


# Where huge values are a result, a run goes on to this size. Their squares are still finite.
LARGEST_SHOWN_VALUE = 1e90


def has_deadly_triad(config: RunConfig) -> bool:
    """Return whether a run predicts off-policy, bootstraps and has linear features."""
    is_linear = config.approximate and config.value_function_kind != "network"
    return config.method.can_be_unstable and is_linear


def expects_huge_values(config: RunConfig) -> bool:
    """Return whether values far beyond any return are what the method gives, with a right α."""
    return has_deadly_triad(config) or config.settings.get("sampling") == "ordinary"


def divergence_error(config: RunConfig, message: str) -> Diverged:
    """Return the exception that ends a run whose values have diverged."""
    return Unstable(message) if has_deadly_triad(config) else Diverged(message)


def continuing_message(config: RunConfig) -> str:
    """Return the message for a request to count episodes in a task that never ends."""
    return (
        f"{config.world.title} has no terminal state, so an episode may never end. "
        f"{ENDLESS_EPISODE_ADVICE}"
    )


def divergence_message(config: RunConfig, step: int) -> str:
    """Return the message for a run whose values diverged at this step, with the likely causes."""
    if has_deadly_triad(config):
        return (
            f"The weights grow without bound, and the run ends at step {step:,}, before they "
            "overflow. The deadly triad of features, bootstrapping and off-policy learning can do "
            "this at any α. Take one away, or use TDC."
        )
    if config.method.is_batch:
        return (
            f"The batch's values had not settled by step {step:,}: its episodes go round a cycle "
            "that seldom or never ends. Lower γ, or add episodes that end."
        )
    opening = f"The values diverged at step {step:,}: they are far beyond any possible return."
    if config.method.has_no_step_size:
        return f"{opening} Lower γ and start again."
    causes = ", and ".join(_likely_causes(config))
    return f"{opening} Most likely {causes}. Lower α and start again."


def _likely_causes(config: RunConfig) -> list[str]:
    """Return a clause that blames α, then one for each setting that makes its steps larger."""
    settings = config.settings
    kind = config.value_function_kind
    has_target_policy = config.target_policy != "same"
    causes = [f"α = {config.parameters['alpha'].format(settings['alpha'])} is too large"]
    if settings.get("trace") == "accumulating":
        causes.append("accumulating traces multiply it")
    if settings.get("offline") == "summed":
        causes.append("summed updates multiply it")
    if config.method.uses_importance_sampling and has_target_policy:
        causes.append("the ratios ρ multiply it")
    if kind == "tiles" and settings["tilings"] * settings["alpha"] > 1:
        causes.append(f"{settings['tilings']} tilings multiply it")
    if kind == "network":
        causes.append("a network's steps grow with its weights")
    if kind == "rbf" and not settings["normalise"]:
        causes.append("overlapping features that do not sum to 1 multiply it")
    if config.approximate and (config.method.greedy_target or has_target_policy):
        causes.append("off-policy learning with features can be unstable at any α")
    return causes
