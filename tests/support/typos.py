"""Valid files of each kind, and what must hold when one character of them is changed."""

import itertools
import random
import re
from collections import Counter
from pathlib import Path

from tdlab.core.errors import InputError
from tdlab.core.notices import collecting_notices
from tdlab.experiments.study_file import parse_study, study_text
from tdlab.io.formats import parse_world_or_map
from tdlab.io.maps.legend_choice import world_of_symbols
from tdlab.io.maps.symbol_grid import SymbolGrid
from tdlab.io.worlds.world_writer import world_text
from tdlab.teaching.lessons.reading import parse_lesson

CHARACTERS = "0123579SGFHXasgx_.#%*-+=:,;|/\\\"'[]() \t\n\u00a0–é"
FOLDER = Path("no such folder")

# Each map is its lines, with the number of the row that a line draws, or None.
ROWS = [0, 1, 2, 3]
MAPS = {
    "bare": ("S..#.\n.#...\n...H.\n.#.#G", ROWS),
    "lake": ("SFFF\nFFFF\nFHFF\nFFFG", ROWS),
    "lake without holes": ("SFF\nFFG", ROWS[:2]),
    "blank floor": ("s  # \n #   \n     \n # #g", ROWS),
    "walled": ("#####\n#s  #\n# #g#\n#####", ROWS),
    "spaced": ("S . # .\n. # . .\n. . . .\n. # . G", ROWS),
    "csv": ("S,0,0,1\n1,1,0,0\n0,0,0,1\n0,1,0,G", ROWS),
    "csv with blanks": ("S;;;1\n1;1;;\n;;;\n;1;;G", ROWS),
    "numbers": ("2.0 0.0 1.0\n1.0 0.0 0.0\n0.0 1.0 0.0\n1.0 0.0 3.0", ROWS),
    "pandas": (",0,1,2\n0,2,0,0\n1,1,1,0\n2,3,0,0", [None, 0, 1, 2]),
    "berkeley": ("_ _ 5\nS # -20\n_ _ _", ROWS[:3]),
    "list": ('desc = [\n "SFF",\n "FHF",\n "FFG",\n]', [None, 0, 1, 2, None]),
    "printed": ("[[0 0 1]\n [2 1 0]\n [0 0 3]]", ROWS[:3]),
    "quoted": ('A = """\n####\n#sg#\n####\n"""', [None, 0, 1, 2, None]),
    "moving ai": ("type octile\nheight 2\nwidth 3\nmap\n.@.\n..T", [None] * 4 + [0, 1]),
    "micromouse": (
        "o---o---o\n| S |   |\no---o---o\n|     G |\no   o---o\n|       |\no---o---o",
        [None, 0, None, 1, None, 2, None],
    ),
    "pyamaze": (
        'cell,E,W,N,S\n"(1, 1)",1,0,0,1\n"(2, 1)",0,0,1,0\n"(1, 2)",0,1,0,1\n"(2, 2)",0,0,1,0',
        [None, 0, 1, 0, 1],
    ),
}

# The other files are written as tdlab writes them, so that a kept line comes back unchanged.
GRID = """tdlab world 1
title: Two rooms
step reward: -2
slip: 0.1
gamma: 0.9
sarsa alpha: 0.2
map:
S.#.G
..R.G
.CC.G
thin walls:
_....
|....
.....
policy:
(0, 1): down 1
(1, 1): down 1"""
GRAPH = """tdlab world 1
title: Study or rest
gamma: 0.9
states:
home start at 0 0
library at 1 0
done terminal at 2 0
transitions:
home walk -> library, reward -1
library read -> done, chance 0.5, reward 3
library read -> home, chance 0.5
library doze -> done, reward 1"""
STUDY = """tdlab study 1
title: Step sizes
method: sarsa as Careful
method: q-learning epsilon=0.05
gamma: 0.9
sweep alpha: 0.1, 0.5
episodes: 20
runs: 5
score: 11 to 20
world: cliff"""
LESSON = """tdlab lesson 1
title: Cliffs
page: One
text: First words.
learner: sarsa
at: 3 steps
show: World / V
question: Why?
answer: Because.
question: How?
answer: So.
page: Two
learner: q-learning
watch: Second words.
study:
    method: expected-sarsa
    runs: 7
try: Third words."""


def map_rows(text):
    """Return the rows of tiles that a text is read as, and none if it is read as no grid."""
    parsed = parse_world_or_map(text.encode(), Path("a.txt"))
    if not isinstance(parsed, SymbolGrid):
        return []
    return [row.tobytes() for row in world_of_symbols(parsed, None, "a").tiles]


def world_lines(text):
    return world_text(parse_world_or_map(text.encode(), Path("a.world"))).splitlines()


def study_lines(text):
    return study_text(parse_study(text, "a", FOLDER)).splitlines()


def lesson_lines(text):
    lesson = parse_lesson(text, "a", FOLDER)
    lines = ["tdlab lesson 1", f"title: {lesson.title}"]
    for page in lesson.pages:
        lines += [f"page: {page.title}", f"at: {page.goal.step} steps"]
        lines += [f"text: {page.stages[0].caption}"]
        cues = re.findall(r"\*\*(Try|Watch)\.\*\* (.*)", page.stages[-1].caption)
        lines += [f"{name.lower()}: {words}" for name, words in cues]
        lines += [f"learner: {config.algorithm}" for config in page.group_config.configs]
        lines += [f"show: {' / '.join([name, *more])}" for name, more in page.shown.items()]
        for quiz in page.questions:
            lines += [f"question: {quiz.question}", f"answer: {quiz.answer}"]
        if page.study:
            lines += ["study:", *(f"    {line}" for line in study_text(page.study).splitlines())]
    return lines


WRITTEN = {
    "grid": (GRID, world_lines),
    "graph": (GRAPH, world_lines),
    "study": (STUDY, study_lines),
    "lesson": (LESSON, lesson_lines),
}


def typos(text, count=None, seed=0):
    """Yield texts with one character changed, added or removed, each with the lines spared."""
    changes = list(itertools.product(range(len(text)), ["", *CHARACTERS], (0, 1)))
    for place, new, removed in random.Random(seed).sample(changes, count or len(changes)):
        first = text.count("\n", 0, place)
        touched = {first, first + text.count("\n", place, place + removed)}
        spared = [index for index in range(text.count("\n") + 1) if index not in touched]
        yield text[:place] + new + text[place + removed :], spared


def silent_reading(read, text):
    """Return what a text is read as, or None if that gives an error or reports a skip."""
    with collecting_notices() as notices:
        try:
            result = read(text)
        except InputError:
            return None
    return None if any(notice.is_skip for notice in notices) else result


def map_losses(name, count=None):
    """Yield the mistyped maps that silently lose or change a row on another line."""
    text, row_by_line = MAPS[name]
    with collecting_notices():
        rows = map_rows(text)
    for mistyped, spared in typos(text, count):
        found = silent_reading(map_rows, mistyped)
        kept = sorted({row_by_line[index] for index in spared} - {None})
        remaining = iter(found or [])
        # Each kept row follows the one before. It may have gained cells, such as blanks at its end.
        if found is not None and not all(
            any(rows[index] in row for row in remaining) for index in kept
        ):
            yield mistyped


def written_losses(name, count=None):
    """Yield the mistyped world files, studies or lessons that silently lose another line."""
    text, read = WRITTEN[name]
    lines = text.splitlines()
    assert not Counter(lines) - Counter(read(text))
    for mistyped, spared in typos(text, count):
        found = silent_reading(read, mistyped)
        if found is not None and Counter(lines[index] for index in spared) - Counter(found):
            yield mistyped
