"""Short names for learners that stand side by side."""

from tdlab.core.registry import ALGORITHMS
from tdlab.engine.events import Lineup


def titles_of(lineup: Lineup) -> list[str]:
    """Each one's method, and the parameters in which it differs from others of that method."""
    titles = []
    for who, setup in enumerate(lineup.setups):
        alike = [each for each in lineup.setups if each.algorithm == setup.algorithm]
        words = [f"{who + 1}  {ALGORITHMS[setup.algorithm].title}"]
        for name, value in sorted(setup.settings.items(), key=lambda each: each[0] != "values"):
            chosen = any(name in each.given for each in alike)  # others only follow from those
            if chosen and any(each.settings.get(name, value) != value for each in alike):
                parameter = setup.parameters[name]
                words.append(f"{parameter.symbol or name} = {parameter.format(value)}")
        words += [f"seed {setup.seed}"] * any(each.seed != setup.seed for each in lineup.setups)
        titles.append(", ".join(words + ["leads"] * (who == lineup.leader)))
    return titles
