"""Colours that tell a world's actions apart. The first three differ for colour-blind eyes too.

They keep away from teal and wine, which stand for the sign of a value.
"""

from PySide6.QtGui import QColor

# Strong ones for lines and arrows, and pale ones for the regions where each action is greedy.
LINE_COLOURS = ("#dd8f12", "#3fa877", "#8068e0", "#d45fb0", "#96693a", "#7c869a")
REGION_COLOURS = ("#f6c667", "#7fbf9a", "#b9a6f7", "#f0a9db", "#c49a6c", "#aab2c0")
GOLDEN_ANGLE = 137.5  # degrees; hues this far apart take longest to come close to one another


def colours_for(action_count: int, palette: tuple[str, ...]) -> list[str]:
    """Return a colour for each action. Beyond the palette, they are other hues of its first."""
    if action_count == 2:  # two opposite actions keep their colours if a neutral one is added
        return [palette[0], palette[2]]
    first = QColor(palette[0])
    further = (
        QColor.fromHsl(round(index * GOLDEN_ANGLE) % 360, 120, first.lightness()).name()
        for index in range(len(palette), action_count)
    )
    return [*palette[:action_count], *further]
