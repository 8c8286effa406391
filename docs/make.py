"""Remakes what the manual takes from the product: python docs/make.py"""

import os
import tempfile
from pathlib import Path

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
    default, live = parameter.format(parameter.default), "yes" if parameter.live else ""
    cells = (
        f"`{parameter.name}`",
        parameter.symbol,
        parameter.allowed,
        default,
        live,
        parameter.help,
    )
    return "| " + " | ".join(cells) + " |"


def parameters_page() -> str:
    lines = [INTRODUCTION]
    worlds = {**catalogue.GRID_RULES, **catalogue.WORLD_OPTIONS}
    for heading, parameters in ("Learning", catalogue.LEARNING), ("Worlds", worlds):
        lines += [f"## {heading}", "", "| Name | Symbol | Range | Default | Live | Meaning |"]
        lines += ["|---" * 6 + "|", *map(parameter_row, parameters.values()), ""]
    return "\n".join(lines)


def take_screenshots() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from tdlab.ui.application import start_qt
    from tdlab.ui.model.document import named_document
    from tdlab.ui.window import Window

    app = start_qt()
    for world, algorithm, steps in SCREENSHOTS:
        with tempfile.TemporaryDirectory() as home:
            window = Window(named_document(world), Path(home))
            window.resize(1440, 900)
            window.show()
            window.session.set_algorithm(algorithm)
            window.session.seek(steps)
            while not (window.session.settled and window.session.exact.settled):
                app.processEvents()
            for _ in range(3):  # the layout follows the paint
                window.grab()
                app.processEvents()
            window.grab().save(str(DOCS / "images" / f"{world}.png"))
            window.close()


SCREENSHOTS = [("cliff", "q-learning", 2604), ("mountain-car", "sarsa", 60_090)]

if __name__ == "__main__":
    (DOCS / "parameters.md").write_text(parameters_page(), encoding="utf-8")
    take_screenshots()
