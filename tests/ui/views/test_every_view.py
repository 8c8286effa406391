import pytest

from tdlab.config.compatibility import incompatibility
from tdlab.core.panels import PANELS
from tdlab.core.registry import ALGORITHMS, WORLDS
from tdlab.io.resolve import built_in
from tdlab.ui.widgets import theme
from tests.support.driver import count_colour, shades

# These worlds meet every method. The others take turns, unless --every-pair is given.
WITH_EVERY_METHOD = "cliff", "maximization-bias", "mountain-car", "tic-tac-toe"
TURNS = 5


def methods_for(world, every_pair):
    offered = [name for name in ALGORITHMS if not incompatibility(name, built_in(world))]
    if every_pair or world in WITH_EVERY_METHOD:
        return offered
    return offered[list(WORLDS).index(world) % TURNS :: TURNS]


@pytest.mark.parametrize("world", WORLDS)
def test_every_view_of_every_method_draws(app, world, pytestconfig):
    app.choose("world", world)
    algorithms = methods_for(world, pytestconfig.getoption("every_pair"))
    assert algorithms
    for algorithm in algorithms:
        app.choose("algorithm", algorithm)
        app.session.playback.seek(40)
        app.settle()
        for name in [each for each in PANELS if app.window.docks.cards[each].label.isVisible()]:
            panel = app.panel(name)
            app.answered()
            assert shades(panel) > 20
        tabs = app.view.header.findChildren(type(app.window.toolbar.buttons["step"]))
        checked = [each for each in tabs if each.isVisible() and each.isChecked()]
        for tab in [each for each in tabs if each.isVisible()]:
            if not tab.isVisible():  # A layer of state values has no switch between Q and V.
                app.click(checked[0])
            app.click(tab)
            assert shades(app.view) > 20


def test_a_term_has_one_colour_everywhere(app):
    app.keys("." * 12)
    update = app.panel("Update")
    for part in "reward", "next", "old":
        for widget in update.formula, update.diagram, app.view.canvas:
            assert count_colour(widget, theme.PARTS[part]) > 3
    assert count_colour(update.pseudocode, theme.MARK) > 1000
