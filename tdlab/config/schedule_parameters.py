"""Which parameters belong to each schedule of α and ε."""

from collections.abc import Mapping, Sequence
from typing import Any

# The parameters of each law by which α or ε can fall. {} stands for "alpha" or "epsilon".
# A law's first parameter belongs to no other law, so giving it is enough to choose that law.
LAW_PARAMETERS = {
    "exponential": ("{}_rate", "{}_min", "schedule_by"),
    "linear": ("{}_span", "{}_min", "schedule_by"),
    "visits": ("n0",),
    "harmonic": ("{}_decay",),
}


def names_of_law(name: str, law: str) -> list[str]:
    """Return the parameters of one law, for "alpha" or "epsilon"."""
    return [template.format(name) for template in LAW_PARAMETERS[law]]


def with_implied_schedules(sources: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Complete the schedules in sources of settings, of which the first is the user's."""
    given, *suggested = map(_with_own_schedules, sources)
    if "epsilon" in given:  # The user's ε replaces a suggestion that the visits decide it.
        suggested = [
            {name: value for name, value in each.items() if name != "epsilon_schedule"}
            if each.get("epsilon_schedule") == "visits"
            else each
            for each in suggested
        ]
    return [given, *suggested]


def _with_own_schedules(given: Mapping[str, Any]) -> Mapping[str, Any]:
    """Add the schedule that a law's own parameter implies, as epsilon_rate an exponential one."""
    implied: dict[str, str] = {}
    for name in "alpha", "epsilon":
        for law in LAW_PARAMETERS:
            if names_of_law(name, law)[0] in given and (name, law) != ("alpha", "visits"):
                implied.setdefault(f"{name}_schedule", law)
    return {**implied, **given}


SCHEDULE_NAMES = frozenset(
    each
    for name in ("alpha", "epsilon")
    for law in LAW_PARAMETERS
    for each in (f"{name}_schedule", *names_of_law(name, law))
)
