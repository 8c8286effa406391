"""The scenes of continuous worlds, by the name that a world gives in `World.picture`."""

from tdlab.ui.views.continuous.acrobot_scene import AcrobotScene
from tdlab.ui.views.continuous.cart_pole_scene import CartPoleScene
from tdlab.ui.views.continuous.lander_scene import LanderScene
from tdlab.ui.views.continuous.scene import WorldScene
from tdlab.ui.views.continuous.valley import Valley

SCENES: dict[str, type[WorldScene]] = {
    "valley": Valley,
    "lander": LanderScene,
    "cart-pole": CartPoleScene,
    "acrobot": AcrobotScene,
}
