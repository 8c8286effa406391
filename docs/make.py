"""Regenerates the manual's parameter page and images.

python docs/make.py [parameters | screenshots | gallery [LESSON ...]]
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from tdlab.core import catalogue
from tdlab.core.parameter import Parameter

DOCS = Path(__file__).parent
INTRODUCTION = """# Parameters

Give them as `name=value` on the command line, as keywords in Python (`lambda_` for `lambda`), or
in the set-up panel. A number may have a point or a comma, or be a fraction such as `2/3`. A
parameter that does not apply to the world, method and policy is refused.

A world or a method may replace these defaults; `tdlab run` prints the values in force, and
`Run.parameters` holds them. In the window, those marked live change while the agent learns. The
others start a new run, which Undo takes back.
"""


def parameter_row(parameter: Parameter) -> str:
    cells = (
        f"`{parameter.name}`",
        parameter.symbol,
        parameter.allowed,
        parameter.format(parameter.default),
        "yes" if parameter.live else "",
        parameter.help,
    )
    return "| " + " | ".join(cells) + " |"


def parameters_page() -> str:
    lines = [INTRODUCTION]
    sections = {"Learning": catalogue.LEARNING, "Worlds": catalogue.OF_WORLDS}
    for heading, parameters in sections.items():
        lines += [f"## {heading}", "", "| Name | Symbol | Range | Default | Live | Meaning |"]
        lines += ["|---|---|---|---|---|---|", *map(parameter_row, parameters.values()), ""]
    return "\n".join(lines)


def take_screenshots() -> None:
    """Run each script in an offscreen window.

    A script is a generator that drives the window. It yields a name to have a screenshot saved
    under that name, or "" only to wait until the window has been drawn.
    """
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from tdlab.ui.app.application import start_qt
    from tdlab.ui.app.window import Window
    from tdlab.ui.controllers.gif_export import wait_until_drawn
    from tdlab.ui.session.opening import opened

    app = start_qt()
    scripts = (
        ("cliff", first_steps_screenshots),
        ("cliff", cliff_screenshots),
        ("cliff", cliff_animation),
        ("mountain-car", car_screenshots),
        ("maze", continuous_maze_screenshot),
        ("lander", lander_screenshot),
        ("cart-pole", cart_pole_screenshot),
        ("maze", dqn_screenshots),
    )
    for world, script in scripts:
        with tempfile.TemporaryDirectory() as home:
            window = Window(opened(world), Path(home))
            window.resize(1440, 900)
            window.start_card.put_away()
            window.show()
            for name in script(window):
                while window.session.playback.playing:
                    app.processEvents()
                for _ in range(2):
                    wait_until_drawn(window.session, window)
                if name:
                    window.grab().save(str(DOCS / "images" / f"{name}.png"))
            window.close()


def first_steps_screenshots(window: Any) -> Iterator[str]:
    from tdlab.io.overrides import with_paint
    from tdlab.ui.session.document import Document
    from tdlab.worlds.finite.generate import open_field

    session = window.session
    walls = [(row, 3) for row in range(6)] + [(row, 7) for row in range(2, 8)]
    empty = session.config.with_world(open_field((8, 12), "Untitled"))
    maze = with_paint(empty, 0, "wall", walls, None).world
    session.runs.open(Document(maze.title, maze, saved=maze))
    session.playback.seek(1)
    yield "first-step"
    session.playback.seek(50_000)
    yield ""
    start, down = (0,), 2
    session.interaction.click(start, down)
    yield "first-why"


def cliff_screenshots(window: Any) -> Iterator[str]:
    from tdlab.debugger.breakpoints import Condition

    session = window.session
    session.playback.seek(2604)
    yield "cliff"
    window.appearance.set_theme("Dark")
    window.appearance.set_gerstner(True)
    window.theme_controller.present(True)
    window.showNormal()
    yield ""
    window.resize(1600, 900)
    yield "presentation"
    window.theme_controller.present(False)
    window.appearance.set_theme("Light")
    window.appearance.set_gerstner(False)
    yield ""
    window.resize(1440, 900)
    session.playback.seek(episodes=300)
    yield ""
    session.playback.run_fast(until=Condition("falls"))
    window.commands["greedy"].trigger()
    yield "falls"
    window.commands["greedy"].trigger()
    session.playback.move(forward=False)
    window.docks.raise_panel("Other methods")
    yield "other-methods"
    session.interaction.click((25,), 1)
    yield "why"
    session.interaction.pick(None)
    window.docks.raise_panel("Update")
    session.learners.duplicate()
    session.learners.set_algorithm("sarsa")
    session.playback.seek(episodes=500)
    window.commands["greedy"].trigger()
    yield "side-by-side"


def car_screenshots(window: Any) -> Iterator[str]:
    window.session.learners.set_algorithm("sarsa")
    window.session.playback.seek(60_090)
    yield "mountain-car"
    window.session.learners.set_parameter("values", "tiles")
    window.session.playback.seek(60_090)
    window.docks.raise_panel("Features")
    window.docks.world.view.tabs.buttons["Q"].click()
    yield "features"


def continuous_maze_screenshot(window: Any) -> Iterator[str]:
    window.session.runs.change_motion("continuous")
    window.session.playback.seek(30_020)
    yield "continuous-maze"
    window.session.undo_stack.undo()  # or closing the window would ask whether to save the maze


def lander_screenshot(window: Any) -> Iterator[str]:
    window.session.playback.seek(100_030)
    yield "lander"


def cart_pole_screenshot(window: Any) -> Iterator[str]:
    window.session.playback.seek(100_000)
    yield "cart-pole"


def dqn_screenshots(window: Any) -> Iterator[str]:
    window.session.learners.set_algorithm("dqn")
    window.session.playback.seek(1240, update=2)
    yield ""
    window.docks.raise_panel("Minibatch")
    yield "dqn"


def cliff_animation(window: Any) -> Iterator[str]:
    """Save a GIF that shows single steps at first, and then ever larger jumps."""
    from tdlab.ui.controllers import gif_export

    window.resize(1280, 760)
    yield ""
    steps = [frame // 3 for frame in range(24)]  # three frames for each of the first steps
    steps += [int(8 * 1.19**i) for i in range(43)]
    frames = gif_export.capture_frames(window.session, window, steps)
    gif_export.save_gif(list(frames), DOCS / "images" / "cliff.gif")


def draw_gallery(names: list[str]) -> None:
    """Save the main figure of each named lesson, or of all."""
    from tdlab.cli.lesson import export_page
    from tdlab.teaching.lessons.index import lessons
    from tdlab.teaching.lessons.reading import find_lesson

    folder = DOCS / "images" / "lessons"
    folder.mkdir(exist_ok=True)
    for name in names or lessons():
        lesson = find_lesson(name)
        path = folder / f"{name}.png"
        export_page(lesson, lesson.main, [path], None)
        Image.open(path).quantize(128).save(path, optimize=True)


if __name__ == "__main__":
    part, *lesson_names = sys.argv[1:] or ["all"]
    if part not in ("all", "parameters", "screenshots", "gallery"):
        sys.exit(__doc__)
    if part in ("all", "parameters"):
        (DOCS / "parameters.md").write_text(parameters_page(), encoding="utf-8")
    if part in ("all", "screenshots"):
        take_screenshots()
    if part in ("all", "gallery"):
        draw_gallery(lesson_names)
