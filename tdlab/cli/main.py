"""Declares the commands and their options, and turns errors into exit statuses.

Each command imports its module only when it runs, so that help need not wait for numpy or Qt. A
command's docstring is its help text. Numbers arrive as text, for tdlab's own parser to read.
"""

import os
import sys
import traceback
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import click

from tdlab.cli.streams import spell_unencodable_characters, tolerate_closed_pipes
from tdlab.core.catalogue import LEARNING
from tdlab.core.errors import Diverged, InputError, quoted, unknown
from tdlab.core.notices import collecting_notices

EXIT_WRONG_VALUES = 1  # the values diverged, or `check` found a difference
EXIT_BAD_INPUT = 2
EXIT_NOTHING_TESTED = 3  # `check` found no update that could be right or wrong
EXIT_INTERNAL_ERROR = 70
EXIT_INTERRUPTED = 130

FILE = click.Path(path_type=Path, readable=False)  # tdlab's readers report what is wrong with one
WORLD_HELP = "WORLD is a built-in name, a world or map file, or gym:ID."

# What several commands take.
parameter_pairs = click.argument("pairs", metavar="[name=value]...", nargs=-1)
legend_option = click.option("--legend", metavar="NAME", help="How to read a map's symbols.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option("--seed", metavar="N", default="0", show_default=True)
size_option = click.option("--size", metavar="WxH", help="Of a figure, such as 800x500.")
outputs_option = click.option(
    "--out",
    "outputs",
    type=FILE,
    multiple=True,
    metavar="FILE",
    help="A .csv, .png, .svg or .pdf; may be repeated.",
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
def app() -> None:
    """A sandbox for temporal-difference learning.

    With no command, or just a world or a file, it opens the window. --plugin FILE loads your own
    method or world first.
    """


@app.command("open", epilog=f"{WORLD_HELP} Only gym:ID takes name=value, for gym.make.")
@click.argument("world", default="")
@click.argument("keywords", metavar="[name=value]...", nargs=-1)
@legend_option
def open_window(world: str, keywords: Sequence[str], legend: str | None) -> None:
    """Open the window on a world, a file, or else the last work."""
    if keywords and not _is_gym_id(world):
        raise InputError(f"Only gym:ID takes keywords here, so leave out {quoted(keywords[0])}.")
    from tdlab.ui.app.launch import launch

    sys.exit(launch(" ".join([world, *keywords]) or None, legend=legend))


@app.command("list")
@json_option
def list_names(as_json: bool) -> None:
    """Name the worlds, algorithms, lessons and parameters."""
    from tdlab.cli.list import print_names

    print_names(as_json)


@app.command("run", epilog=f"{WORLD_HELP} Parameters are given as in alpha=0.1.")
@click.argument("world")
@click.argument("algorithm")
@parameter_pairs
@click.option("--episodes", metavar="N", help="Episodes a run.")
@click.option("--steps", metavar="N", help="Steps a run.")
@click.option("--runs", metavar="N", default="1", show_default=True, help="Independent runs.")
@seed_option
@click.option("--out", type=FILE, metavar="FILE", help="A .csv or .json.")
@legend_option
@json_option
def run(
    world: str,
    algorithm: str,
    pairs: Sequence[str],
    episodes: str | None,
    steps: str | None,
    runs: str,
    seed: str,
    out: Path | None,
    legend: str | None,
    as_json: bool,
) -> None:
    """Learn without a window, and report the learning curve."""
    if (episodes is None) == (steps is None):
        raise InputError("Give either --episodes N or --steps N.")
    from tdlab.cli.run import learn
    from tdlab.io.resolve import make_config

    config = make_config(world, algorithm, _parse_pairs(pairs, legend), seed)
    limit = {"steps": steps} if episodes is None else {"episodes": episodes}
    learn(config, runs, limit, out, as_json)


@app.command("solve", epilog=f"{WORLD_HELP} Parameters are given as in gamma=0.9.")
@click.argument("world")
@parameter_pairs
@legend_option
@json_option
def solve(world: str, pairs: Sequence[str], legend: str | None, as_json: bool) -> None:
    """Give exact values and the best policy.

    With epsilon=, it is the best policy that explores so much.
    """
    from tdlab.cli.solve import solve_world

    solve_world(world, _parse_pairs(pairs, legend), as_json)


@app.command("replay", epilog="FILE has episodes, or is a CSV log.")
@click.argument("file")
@click.argument("algorithm")
@parameter_pairs
@seed_option
@json_option
def replay(file: str, algorithm: str, pairs: Sequence[str], seed: str, as_json: bool) -> None:
    """Learn once through written-out episodes, and give the values."""
    from tdlab.cli.replay import replay_episodes
    from tdlab.io.resolve import make_config

    replay_episodes(
        make_config(file, algorithm, _parse_pairs(pairs, legend="episodes"), seed), as_json
    )


@app.command("compare", epilog="FILE is a study.")
@click.argument("file", type=FILE)
@outputs_option
@click.option("--view", metavar="NAME", help="curves, sweep or heat-map.")
@size_option
@json_option
def compare(
    file: Path, outputs: Sequence[Path], view: str | None, size: str | None, as_json: bool
) -> None:
    """Compare methods and parameters over many runs."""
    from tdlab.cli.compare import compare_file

    compare_file(file, list(outputs), view, size, as_json)


@app.command("lesson", epilog="NAME is a built-in lesson, or a file.")
@click.argument("name")
@click.option("--page", metavar="N", help="Counted from 1.")
@click.option("--slides", type=Path, metavar="FOLDER", help="For a picture of every stage.")
@click.option("--handout", type=FILE, metavar="FILE", help="A .pdf of all pages, and the answers.")
@outputs_option
@size_option
def lesson(
    name: str,
    page: str | None,
    slides: Path | None,
    handout: Path | None,
    outputs: Sequence[Path],
    size: str | None,
) -> None:
    """Open a lesson, or with --out write its figure or data."""
    from tdlab.cli.lesson import export_handout, export_lesson, export_stages, open_lesson

    if handout:
        export_handout(name, page, handout)
    if slides:
        export_stages(name, page, slides, size)
    if outputs:
        export_lesson(name, page, list(outputs), size)
    if not (slides or handout or outputs):
        sys.exit(open_lesson(name, page))


@app.command("prepare", epilog="LESSON is a built-in lesson, or a file.")
@click.argument("names", metavar="[LESSON]...", nargs=-1)
@json_option
def prepare(names: Sequence[str], as_json: bool) -> None:
    """Compile ahead what lessons need.

    With no name, it prepares all lessons and built-in worlds.
    """
    from tdlab.cli.prepare import prepare_lessons

    prepare_lessons(list(names), as_json)


@app.command(
    "check",
    epilog="FILE is a log as CSV, a folder of them, or a wildcard. What is left out is worked out.",
)
@click.argument("words", metavar="FILE... [ALGORITHM] [name=value]...", nargs=-1, required=True)
@click.option("--out", type=FILE, metavar="FILE", help="A .csv with a row for each log.")
@json_option
def check(words: Sequence[str], out: Path | None, as_json: bool) -> None:
    """Name a log's method, and find its first wrong update."""
    from tdlab.cli.check import check_logs, split_arguments
    from tdlab.teaching.homework import marking

    sources, algorithm, pairs = split_arguments(list(words))
    results = check_logs(sources, algorithm, _parse_pairs(pairs), out, as_json)
    for result, status in (
        (marking.ERROR, EXIT_BAD_INPUT),
        (marking.WRONG, EXIT_WRONG_VALUES),
        (marking.UNTESTED, EXIT_NOTHING_TESTED),
    ):
        if result in results:
            sys.exit(status)


def _parse_pairs(pairs: Sequence[str], legend: str | None = None) -> dict[str, str]:
    """Return name=value arguments as a dict, with the values still as text."""
    parameters = {"legend": legend} if legend else {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (name and equals and value):
            raise InputError(f"Expected name=value with no spaces, not {quoted(pair)}.")
        if name in ("seed", "runs", "episodes", "steps"):
            raise InputError(f"Write --{name} {value}.")
        if name in parameters:
            raise InputError(f"{name} is given twice.")
        # Files are read with composed accents, so a name must be too. A path must stay as it is.
        parameters[name] = value if os.path.lexists(value) else unicodedata.normalize("NFC", value)
    return parameters


def prepare_process() -> None:
    """Set up the process's threads and text encoding. Call this before numpy is imported."""
    # No matrix here is large, and idle BLAS threads spin on the cores that frames need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    spell_unencodable_characters()


def _load_plugins(arguments: list[str]) -> list[str]:
    """Load the file of each --plugin option, and return the other arguments.

    Click does not parse this option, as it may stand anywhere, with any command or with none.
    """
    others = []
    remaining = iter(arguments)
    for argument in remaining:
        option, _, attached_value = argument.partition("=")
        if option != "--plugin":
            others.append(argument)
            continue
        source = attached_value or next(remaining, "")
        if not source:
            raise InputError("--plugin needs a Python file.")
        from tdlab.core.plugins import failed_path, load_plugin

        try:
            load_plugin(source)
        except InputError as error:
            # A saved run opens even if its plug-in fails to load.
            opens_run = any(each.lower().endswith(".tdlab") for each in arguments)
            if not (opens_run and failed_path(source)):
                raise
            print(error, file=sys.stderr)
    return others


def _is_gym_id(argument: str) -> bool:
    return argument.lower().startswith("gym:")


def _with_default_command(arguments: list[str]) -> list[str]:
    """Put "open" before arguments that name no command, as in `tdlab` or `tdlab cliff`."""
    commands = list(app.commands)
    if arguments and (arguments[0] in commands or arguments[0].startswith("-")):
        return arguments
    has_more = len(arguments) > 1 and not arguments[1].startswith("--legend")
    if has_more and not _is_gym_id(arguments[0]):
        # `open` takes no more than a world and a legend, so this is a misspelt command.
        raise unknown("command", arguments[0], commands)
    return ["open", *arguments]


def _reject_parameters_as_options(arguments: list[str]) -> None:
    """Tell a user who typed `--alpha 0.1` to write `alpha=0.1`."""
    for argument in arguments:
        name = argument.removeprefix("--").partition("=")[0]
        if argument.startswith("--") and name in LEARNING:
            raise InputError(f"Write {name}=VALUE, without the dashes.")


def main() -> None:
    """Run the command that `sys.argv` names, and exit with its status."""
    prepare_process()
    tolerate_closed_pipes()
    try:
        arguments = _with_default_command(_load_plugins(sys.argv[1:]))
        _reject_parameters_as_options(arguments)
        # JSON output must stay one object, so there `json_text` includes the notices.
        with collecting_notices(show=None if "--json" in arguments else print):
            # On its own, Click would answer Ctrl+C with status 1, which here means wrong values.
            app(arguments, prog_name="tdlab", standalone_mode=False)
    except (InputError, Diverged) as error:
        print(f"tdlab: {error}", file=sys.stderr)
        sys.exit(EXIT_BAD_INPUT if isinstance(error, InputError) else EXIT_WRONG_VALUES)
    except click.ClickException as error:
        error.show()
        sys.exit(EXIT_BAD_INPUT)
    except (KeyboardInterrupt, click.Abort):
        print("tdlab: stopped.", file=sys.stderr)
        sys.exit(EXIT_INTERRUPTED)
    except Exception:  # Python's own status would be 1, which here means wrong values.
        traceback.print_exc()
        sys.exit(EXIT_INTERNAL_ERROR)
    sys.exit(0)
