"""Advice for a user whose run is not going well."""

from tdlab.config.run_config import RunConfig
from tdlab.engine.bins import Series
from tdlab.engine.loop import TRUNCATION

RECENT_EPISODES = 50
MIN_TRUNCATED_FRACTION = 0.95


def truncation_advice(config: RunConfig, curve: Series) -> str:
    """Return advice if nearly all recent episodes were truncated, and otherwise ""."""
    truncated = curve.means[-RECENT_EPISODES:, TRUNCATION]
    if config.scripted or config.world.rewards_survival or len(truncated) < RECENT_EPISODES:
        return ""
    if truncated.mean() < MIN_TRUNCATED_FRACTION:
        return ""
    opening = "The latest episodes were nearly all cut off by the step cap."
    if config.method.stores_episodes and not config.method.is_prediction:
        return (
            f"{opening} Monte Carlo keeps its policy for a whole episode, so a loop holds it "
            "until the cap, and a far goal is seldom met. Raise ε or the cap, or use a TD method."
        )
    return f"{opening} Raise the cap, or check that the policy can reach the end."
