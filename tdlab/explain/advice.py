"""What to tell a user whose run is not going well."""

from tdlab.engine.bins import Series
from tdlab.engine.machine import CUT_OFF
from tdlab.engine.setup import Setup

EPISODES_JUDGED = 50


def why_unfinished(setup: Setup, curve: Series) -> str:
    """If hardly any of the latest episodes came to an end; otherwise ""."""
    latest = curve.means[-EPISODES_JUDGED:, CUT_OFF]
    if len(latest) < EPISODES_JUDGED or latest.mean() < 0.95 or setup.scripted:
        return ""
    opening = "The latest episodes were nearly all cut off by the step cap."
    if setup.method.episodic and not setup.method.predicts:
        return (
            f"{opening} Monte Carlo keeps its policy for a whole episode, so a loop holds it "
            "until the cap, and a far goal is seldom met. Raise ε or the cap, or use a TD method."
        )
    return f"{opening} Raise the cap, or check that the policy can reach the end."
