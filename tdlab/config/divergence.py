"""Messages that explain why a run's values diverged, and what to do about endless episodes."""

from tdlab.config.run_config import RunConfig

ENDLESS_EPISODE_ADVICE = "Set max_steps, or count steps in place of episodes."


def continuing_message(config: RunConfig) -> str:
    """Return the message for a request to count episodes in a task that never ends."""
    return (
        f"{config.world.title} has no terminal state, so an episode may never end. "
        f"{ENDLESS_EPISODE_ADVICE}"
    )


def divergence_message(config: RunConfig, step: int) -> str:
    """Return the message for a run whose values diverged at this step, with the likely causes."""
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
