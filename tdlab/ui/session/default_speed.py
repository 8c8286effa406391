"""The speed of playback while the user has chosen none: slow at first, and then rising."""

from tdlab.worlds.world import World

# In steps per second.
FIRST_SPEED = 2
LEAST_TOP_SPEED = 10_000  # Even a tiny world can take long, with noisy rewards or a small α.
GREATEST_TOP_SPEED = 1_000_000
CONTINUOUS_TOP_SPEED = 30_000

SLOW_SECONDS = 1.5  # at the first speed, in which single steps can be followed
RISING_SECONDS = 5.0
SIZE_EXPONENT = 1.5  # A larger world has more values to learn, and longer paths to them.


def top_speed(world: World) -> float:
    """Return a speed at which a world of this size is learned in a few seconds."""
    if world.is_brief:
        return FIRST_SPEED
    if not world.is_finite:
        return CONTINUOUS_TOP_SPEED
    size = world.state_count * len(world.action_names)
    return min(max(size**SIZE_EXPONENT, LEAST_TOP_SPEED), GREATEST_TOP_SPEED)


def default_speed(world: World, seconds_played: float) -> float:
    """Return the speed after a run has played for so long. It rises by a constant factor."""
    progress = min(max((seconds_played - SLOW_SECONDS) / RISING_SECONDS, 0.0), 1.0)
    return FIRST_SPEED * (top_speed(world) / FIRST_SPEED) ** progress
