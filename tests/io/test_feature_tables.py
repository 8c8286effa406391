"""A feature matrix, in the forms in which people save or type one."""

import numpy as np
import pytest

import tdlab
from tdlab.core.notices import collecting_notices
from tdlab.io.resolve import built_in
from tdlab.io.worlds.feature_tables import read_features
from tdlab.io.worlds.world_reader import parse_world
from tdlab.io.worlds.world_writer import world_text
from tdlab.worlds.finite.graph_editing import renamed, with_state
from tests.support.runs import bits

pytestmark = pytest.mark.usefixtures("interpreted")
WALK = built_in("random-walk", {"states": 3})
ROWS = {"A": (1, -0.5), "B": (1, 0), "C": (1, 2.5)}


def read(value, world=WALK):
    with collecting_notices() as notices:
        return read_features(value, world, "x"), " ".join(each.message for each in notices)


@pytest.mark.parametrize(
    ("value", "notice"),
    [
        (np.array(list(ROWS.values())), ""),
        ([[0, 0], *ROWS.values(), [0, 0]], ""),
        ([[1, 1], *ROWS.values(), [0, 0]], "the features of left"),
        (ROWS, ""),
        (str(ROWS), ""),
        ("X = np.array([[1, -0.5],\n [1, 0], [1, 2.5]])", ""),
        ("[[ 1.  -0.5]\n [ 1.   0. ]\n [ 1.   2.5]]", ""),
        ("1,-0.5\r\n\r\n1,0\r\n1,2.5\r\n", ""),
        ("1 −0.5; 1 0; 1 5/2", ""),
        ("1;-0,5;\n1;0;\n1;2,5;\n", ""),
        ("1 -0,5\n1 0\n1 2,5\n", ""),
        ("# bias x\n1.0e+00 -5.0e-01\n1 0\n1 2.5", "line 1, because it is a comment"),
        ("My features\n1,-0.5\n1,0\n1,2.5", "line 1, because it is a title"),
        ("Features for exercise 3\n1,-0.5\n1,0\n1,2.5", "line 1, because it is a title"),
        ("bias,x\n1,-0.5\n1,0\n1,2.5", "line 1, because it is the heading"),
        ("0,1\n1,-0.5\n1,0\n1,2.5", "line 1, because it is the heading"),
        (",0,1\n0,1,-0.5\n1,1,0\n2,1,2.5", "column 1"),
        ("   0    1\n0  1 -0.5\n1  1  0.0\n2  1  2.5", "column 1"),
        ("State\tx1\tx2\nc\t1\t2.5\na\t1\t-0.5\nb\t1\t0", "heading"),
        (
            "| s | x1 | x2 |\n|---|---|---|\n| A | 1 | -0.5 |\n| B | 1 | 0 |\n| C | 1 | 2.5 |",
            "head",
        ),
        ("C,1,2.5\nA,1,-0.5\nB,1,0", ""),
        ("B: 1, 0\nA = (1, -0.5)\nC: [1 2.5]", ""),
        ("A: 1 -0,5\nB: 1 0\nC: 1 2,5", ""),
    ],
)
def test_each_form_gives_the_same_features(value, notice):
    features, notices = read(value)
    assert features == ROWS
    assert notice in notices and bool(notice) == bool(notices)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (np.ones((2, 3)), "needs 3 or 5 rows of features, not 2. Transpose"),
        (np.ones((3, 2, 2)), "not the shape"),
        (np.ones((3, 2001)), "from 1 to 2,000 features"),
        (np.ones((3, 0)), "from 1 to 2,000 features"),
        ([[1], [np.nan], [1]], "B: A feature must be a number"),
        ([[1], [1, 2], [1]], "rows of the same length"),
        ("1,2\n1\n1,2", "line 2: This row has 1 features"),
        ("1,2\n1,x\n1,2", "line 2: A feature must be"),
        ("1,x\n1,2\n1,2", "line 1: A feature must be"),
        ("A: 1\nB: 2", "no row for C"),
        ("A: 1\nB: 2\nb: 3", "line 3: 'b' is given twice"),
        ("A: 1\nB: 2\nZ: 3", "has no state 'Z'"),
        ("", "no numbers"),
        ("only words", "no state|no numbers"),
    ],
)
def test_bad_input_names_the_cause(value, message):
    with pytest.raises(tdlab.InputError, match=message):
        read(value)


def test_numbers_that_name_states_are_not_silently_a_feature():
    baird = built_in("baird")
    rows = "\n".join(f"{state},{state % 2}" for state in range(7, 0, -1))
    assert "column 1 is read as a feature" in read(rows, baird)[1]
    assert read("state,x\n" + rows, baird)[0] == {str(s): (s % 2,) for s in range(1, 8)}


def test_a_grid_takes_features_by_cell_and_writes_them_back():
    cliff = built_in("cliff")
    by_cell = np.random.default_rng(0).normal(size=(4, 12, 3))
    world = cliff.with_changes(features=read(by_cell, cliff)[0])
    assert world.feature_matrix()[14].tolist() == by_cell[1, 2].tolist()
    assert parse_world(world_text(world), "x").plays_like(world)


def test_a_saved_run_keeps_the_matrix_after_its_file_is_gone(tmp_path):
    path = tmp_path / "features.npy"
    np.save(path, np.random.default_rng(0).normal(size=(5, 3)))
    run = tdlab.Run("random-walk", "td", features=path, initial_weights=np.array([1, 0.5, -2]))
    assert run.value("A") == pytest.approx(0.5 + np.load(path)[0] @ [1, 0.5, -2])
    run.advance(steps=30)
    run.save(tmp_path / "walk.run")
    path.unlink()
    loaded = tdlab.load(tmp_path / "walk.run")
    for each in run, loaded:
        each.seek(7)
        each.advance(steps=50)
    assert bits(loaded) == bits(run)


def test_initial_weights_must_match_the_features():
    with pytest.raises(tdlab.InputError, match="a list of 8: one for each feature"):
        tdlab.Run("baird", "td", initial_weights="1, 2, 3")
    with pytest.raises(tdlab.InputError, match="Give a matrix as features"):
        tdlab.Run("cliff", "td", values="matrix")
    with pytest.warns(UserWarning, match="skipped the matrix, because batch-td needs a table"):
        tdlab.Run("random-walk", "batch-td", features=np.eye(5))


def test_features_follow_a_state_through_edits():
    run = tdlab.Run("baird", "td")
    run.advance(steps=20)
    value = run.value("7")
    run.adopt(run.config.with_world(with_state(renamed(run.config.world, "7", "low"), 9, 0)))
    assert run.value("low") == pytest.approx(value)
    assert run.config.world.feature_matrix()[-1].tolist() == [0] * 8
