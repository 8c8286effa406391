"""Maps as programs print them and people paste them: every line is used, or is reported."""

import numpy as np
import pytest

from tdlab import InputError
from tdlab.config.run_config import RunConfig
from tdlab.core.notices import collecting_notices
from tdlab.engine.exact_values import solve
from tdlab.io.ambiguity import AmbiguousFormat
from tdlab.io.formats import read_world
from tdlab.io.maps.legend_choice import world_of_rows
from tdlab.solvers.reachability import survey
from tdlab.worlds.finite.tiles import Tile

PYAMAZE = '  cell  ,E,W,N,S\n"(1, 1)",1,0,0,1\n"(2, 1)",0,0,1,0\n"(1, 2)",0,1,0,1\n"(2, 2)",0,0,1,0'
SAVETXT = "\n".join(" ".join(f"{int(x):.18e}" for x in row) for row in ("2001", "0100", "0003"))


@pytest.fixture
def read(tmp_path):
    def read(text, legend=None):
        (path := tmp_path / "a.txt").write_text(text, encoding="utf-8")
        with collecting_notices() as notices:
            world = read_world(path, legend)
        read.skipped = " ".join(notice.message for notice in notices if notice.is_skip)
        read.notes = " ".join(notice.message for notice in notices if not notice.is_skip)
        return world

    return read


def exact_values(world, gamma):
    return solve(RunConfig(world, "sarsa", {"gamma": gamma, "epsilon": 0}), "epsilon-greedy").v


def picture(grid):
    return "/".join("".join(".SRGHC#"[tile] for tile in row) for row in grid.tiles)


@pytest.mark.parametrize(
    ("text", "expected", "moves"),
    [
        ('desc=["SFF","FFG"]', "S../..G", 3),
        ("SFF\nFFG", "S../..G", 3),
        ('"SFF",\n"FFG"', "S../..G", 3),
        ("[[b'S' b'F' b'F']\n [b'F' b'F' b'G']]", "S../..G", 3),
        ("['S', 'F', 'F']\n['F', 'F', 'G']", "S../..G", 3),
        ("| S | . | . |\n|---|---|---|\n| . | . | G |", "S../..G", 3),
        (",,,\n,S,0,0,\n,,,\n,0,0,G", "S../..G", 3),
        ("s   \n ## \n    \n   g\n", "S.../.##./..../...G", 6),
        ("s##\n   \n##g\n   \n", "S##/.../##G/...", 4),
        ("S,1,1\n,,\n1,1,G", "S##/.../##G", 4),
        ("S . .,\n. . G,", "S../..G", 3),
        ("s  g", "S..G", 3),
        (SAVETXT, "S..#/.#../...G", 5),
        ("  _   _   5\n  S   # -20\n", "..G/S#H", 3),
        ("[[0 0 1]\n [2 1 0]\n [0 0 3]]", "..#/S#./..G", 3),
        (
            "array([[0., 0., 1.],\n  [2., 1., 0.],\n  [0., 0., 3.]], dtype=float32)",
            "..#/S#./..G",
            3,
        ),
        ("maze = [(0, 0, 1), (2, 1, 0), (0, 0, 3)]", "..#/S#./..G", 3),
        ('HALL = """#####\n#s g#\n#####""".split("\\n")', "#####/#S.G#/#####", 2),
        ("hall = '''#####\n    #s g#\n    #####'''", "#####/#S.G#/#####", 2),
        (PYAMAZE, "G./.S", 2),
    ],
)
def test_a_layout_is_read_whole(read, text, expected, moves):
    grid = read(text)
    assert (picture(grid), survey(grid).shortest_path, read.skipped) == (expected, moves, "")


def test_a_lake_without_holes_is_a_lake(read):
    assert read('desc=["SFF","FFG"]').slip == read("SFF\nFFG").slip == 2 / 3


def test_the_walls_of_pyamaze_stand_between_the_right_cells(read):
    assert read(PYAMAZE).edges.tolist() == [[0, 0], [1, 0]]


@pytest.mark.parametrize(
    ("text", "legend", "skipped"),
    [
        (",0,1,2\n0,2,0,0\n1,1,1,0\n2,3,0,0", None, "first row and the first column"),
        ("   0  1  2\n0  2  0  0\n1  1  1  0\n2  3  0  0", None, "first row and the first column"),
        ('"","V1","V2","V3"\n"1",2,0,0\n"2",1,1,0\n"3",3,0,0', None, "first row and the first"),
        ("row,0,1,2\n0,2,0,0\n1,1,1,0\n2,3,0,0", None, "first row and the first column"),
        (",x,y,z\n0,2,0,0\n1,1,1,0\n2,3,0,0", "pandas", "first row and the first column"),
        ("0,1,2\n2,0,0\n1,1,0\n3,0,0", "pandas", "first row"),
        ("0,2,0,0\n1,1,1,0\n2,3,0,0", "pandas", "first column"),
        ("0,1,2\nS,.,.\n#,#,.\nG,.,.", None, "first row"),
        ("Level 1\nby Ann, 2024\n\nS..\n##.\nG..\nS is the start", None, "lines 1, 2 and 7"),
        ("# my maze\n2 0 0\n1 1 0\n3 0 0", None, "line 1"),
        ("import gym\nm = ['S..', '##.', 'G..']\nm[0] = 'x'", None, "in line 3"),
        ("m = ['S..',\n # '...',\n '##.', 'G..']", None, "after # in line 2"),
    ],
)
def test_what_is_no_cell_is_reported(read, text, legend, skipped):
    assert picture(read(text, legend)) == "S../##./G.."
    assert skipped in read.skipped


def test_empty_cells_around_a_map_of_blank_floor_are_not_taken_for_floor_silently(read):
    assert (picture(read("My maze;;\n;;\nS;;1\n1;;G")), read.notes) == ("S.#/#.G", "")
    assert picture(read("sep=;\nS;;1;\n1;;G;")) == "S.#./#.G."
    assert "only empty cells" in read.notes


def test_numbers_that_may_be_cells_or_labels_are_not_guessed(read):
    with pytest.raises(AmbiguousFormat, match=r"(?s)--legend csv.*--legend pandas"):
        read("0,1,2\n2,0,0\n1,1,0\n3,0,0")
    with pytest.raises(AmbiguousFormat, match="The first row is 0, 1, 2"):
        read("0,1,2\n0,0,0\n3,0,0")
    assert picture(read("0,1,2\n0,0,0\n3,0,0", "csv")) == ".#S/.../G.."


@pytest.mark.parametrize(
    ("text", "notation"),
    [
        ("int maze[2][3] = {\n {2,0,1},\n {1,0,3}\n};", "C or Java"),
        ('String[] rows = {"S.#",\n"..G"};', "C or Java"),
        ("maze = [2 0 1;\n 1 0 1;\n 1 0 3\n];", "MATLAB"),
        ("[2 0 1; 1 0 3]", "MATLAB"),
        ('name: mine\ngrid:\n  - "S.#"\n  - "..G"', "YAML"),
    ],
)
def test_a_map_in_another_notation_is_named_and_loses_no_row(read, text, notation):
    for legend in None, "csv":
        with pytest.raises(InputError, match=f"a map written in {notation}"):
            read(text, legend)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("s\n ##\n\n   g", "line 3: This line is empty"),
        ("s..\n.g", "Row 1 has 2 cells"),
        ("S,0,0\n0,1\n0,0,G", "Row 1 has 2 cells"),
        ("Maze\nS...\n...G", "means nothing"),
        ("S.......\nupstairs\n.......G", "means nothing"),
        ('["SF"]\n"FG"]', "line 2: .* outside the map"),
        ('a = ["SF", "FG"]\nb = ["SH", "FG"]', "line 2: .* Keep just one map"),
        ('["SF",\n "FG"', "never closed"),
        ("[[2, 0],\n [0] * 2]", r"line 2: .* not '\*'"),
        ("[[2 0 ... 0]\n [0 0 ... 3]]", "were not printed"),
        ('gym.make("FrozenLake-v1", desc=["SG"], is_slippery=flag)', "True or False, not 'flag'"),
        ("o---o-- o\n| S | G |\no---o---o\n|       |\no---o---o", "line 1: .* posts"),
        ("type octile\nheight 1\nwidth 2\ndepth 3\nmap\n..", "line 4"),
        (PYAMAZE.replace("0,1,0,1", "0,0,0,1"), r"\(1, 1\) and its neighbour disagree"),
        (PYAMAZE.rpartition("\n")[0], "rows for only 3"),
    ],
)
def test_a_line_that_could_be_data_is_never_skipped(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)


@pytest.mark.parametrize(
    ("call", "slip"),
    [
        ('desc=["SF", "HG"], is_slippery=False', 0),
        ('\n    is_slippery = False,\n    desc=[\n"SF",\n"HG",\n],\n', 0),
        ('desc=["SF", "HG"], is_slippery=True, success_rate=3.0/4.0', 0.25),
        ('desc=["SF", "HG"], is_slippery=False, success_rate=0.5', 0),
        ('desc=["SF", "HG"]', 2 / 3),
    ],
)
def test_the_keywords_of_a_pasted_call_are_obeyed(read, call, slip):
    grid = read(f'env = gym.make("FrozenLake-v1", {call})')
    assert (picture(grid), grid.slip, read.skipped) == ("S./HG", slip, "")


def test_other_keywords_are_obeyed_or_reported(read):
    grid = read(
        'gym.make("FrozenLake-v1", desc=["SF", "HG"], reward_schedule=(10, -5, -1),\n'
        "    max_episode_steps=50)  # is_slippery=False"
    )
    assert (grid.amounts[1].tolist(), grid.step_reward, grid.slip) == ([-5, 10], -1, 2 / 3)
    assert "max_episode_steps=50" in read.skipped
    grid = read('grid: """\n  _ _ 5\n  S # -20\n"""\ndiscount: "0.5"\nnoise: "0.0"')
    assert (grid.slip, RunConfig(grid, "sarsa").gamma, read.skipped) == (0, 0.5, "")


def test_a_programs_own_variables_are_not_taken_for_keywords(read):
    grid = read('lake = ["SF", "HG"]\nsuccess_rate = 0\nnoise = 0.1\ndiscount = 0.5')
    assert (grid.slip, RunConfig(grid, "sarsa").gamma) == (2 / 3, 0.99)
    assert all(f"in line {number}" in read.skipped for number in (2, 3, 4))
    grid = read(
        'lake = ["SF", "HG"]\nenv = gym.make("FrozenLake-v1", desc=lake, is_slippery=False)'
    )
    assert (grid.slip, read.skipped) == (0, "")


def test_a_grid_of_rewards(read):
    text = "[[-0.5, -0.5, 4],\n [-0.5, None, -4]]"
    grid = read(text, "rewards")
    assert (picture(grid), grid.amounts[:, 2].tolist()) == ("SSG/S#H", [4, -4])
    assert exact_values(grid, gamma=1)[[0, 1, 3]] == pytest.approx([3.5, 4, 3])
    assert "-0.5 is taken for the step reward" in read.notes
    assert picture(read("S;-0,5;4\n-0,5;;-4", "rewards,-4=reward")) == "S.G/.#R"


def test_a_matrix_of_rooms(read):
    rooms = read("[[-1, 0, -1],\n [0, -1, 8],\n [-1, -1, 8]]", "rooms")
    assert exact_values(rooms, gamma=0.8)[:2] == pytest.approx([6.4, 8])
    assert [node.terminal for node in rooms.nodes] == [False, False, True]
    assert "doors out of room 2" in read.skipped
    with pytest.raises(InputError, match="square"):
        read("[[-1, 0, 8], [0, -1, 8]]", "rooms")


@pytest.mark.parametrize(
    "rows",
    [
        ["SF", "FG"],
        (b"SF", b"FG"),
        np.asarray(["SF", "FG"], dtype="c"),
        np.array([[2.0, 0], [0, 3]]),
        [["S", " "], [" ", 10]],
    ],
)
def test_rows_held_in_python(rows):
    assert world_of_rows(rows, None, "Rows").tiles.tolist() == [[Tile.START, 0], [0, Tile.GOAL]]
