"""What particular methods and worlds add to the picture of a grid."""

from tdlab.ui.views.grid.planning import draw_planning
from tdlab.ui.views.grid.scene import Decoration

# Each is called for every frame, and draws nothing where it does not apply.
DECORATIONS: tuple[Decoration, ...] = (draw_planning,)
