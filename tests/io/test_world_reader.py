import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdlab import InputError
from tdlab.io import disk
from tdlab.io.formats import read_world
from tdlab.io.worlds.world_reader import parse_world
from tdlab.io.worlds.world_writer import world_text
from tests.support.worlds import grids

# Format 1, with every kind of line. It must always open as it does here.
SAMPLE = """tdlab world 1
title: Café, 2 rooms
step reward: -0.5
slip: 0.25
moves: 8
stay: yes
gusts: yes
goal pays: 10
cliff pays: -20
gamma: 0.9
sarsa-lambda alpha: 0.2

map:
S.#G
.RCG

thin walls:
_...
|...

wind:
.  ^2 .  .
>1 .  .  .

amounts:
(1, 3): 2.5
"""


def test_format_1():
    world = parse_world(SAMPLE, "sample")
    assert world.title == "Café, 2 rooms"
    assert world.rules == {
        "step_reward": -0.5,
        "bump_reward": 0,
        "slip": 0.25,
        "moves": 8,
        "stay": 1,
        "gusts": 1,
        "exits": "entry",
    }
    assert world.suggested == {"": {"gamma": 0.9}, "sarsa-lambda": {"alpha": 0.2}}
    assert world.tiles.tolist() == [[1, 0, 6, 3], [0, 2, 5, 3]]
    assert [world.amounts[cell] for cell in ((0, 3), (1, 1), (1, 2), (1, 3))] == [10, 1, -20, 2.5]
    assert world.edges.tolist() == [[2, 0, 0, 0], [1, 0, 0, 0]]
    assert (world.wind[0, 1].tolist(), world.wind[1, 0].tolist()) == ([-2, 0], [0, 1])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "\r"),
        SAMPLE.upper(),
        SAMPLE.lower(),
        "My homework\n\n" + SAMPLE.replace("\n", "  \n\n    "),
        SAMPLE.replace(": ", " = "),
        SAMPLE.replace(": ", "\t").replace("S.#G\n.RCG", "S\t.\t#\tG\n.\tR\tC\tG"),
        SAMPLE.replace("S.#G\n.RCG", "S;.;#;G;\n;;;\n. R C G"),
        SAMPLE.replace("0.", "0,").replace("2.5", "2,5").replace("(1, 3):", "1 3"),
        SAMPLE.replace("map:", "# the rooms\nMap\n// two rows").replace(">1", ">"),
        SAMPLE.replace("slip: 0.25\n", "") + "slip: 0.25",
    ],
)
def test_files_as_people_save_them(text, tmp_path):
    (path := tmp_path / "mön fichier.world").write_bytes(text.encode())
    clean, found = parse_world(SAMPLE, "sample"), read_world(path)
    assert found.plays_like(clean)
    assert found.suggested == clean.suggested


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("world 1", "world 2", "line 1: This is format 2"),
        ("tdlab world 1", "", "starts with the line 'tdlab world 1'"),
        ("slip: 0.25", "slip: 2", "line 4: slip must be a number from 0 to 1"),
        ("slip: 0.25", "slipp: 0", "line 4: Unknown setting 'slipp'. Did you mean slip"),
        ("moves: 8", "slip: 0", "line 5: 'slip' is given twice"),
        (".RCG", ".RC", "line 15: This row has 3 cells"),
        (".RCG", ".RQG", "line 15: 'Q' in column 2"),
        (".RCG", "." * 1025, "line 15: 1,025 columns are over the limit of 1,024"),
        (".RCG", ".RCG\n" * 1024, "1,025 rows are over the limit of 1,024"),
        ("|...\n", "", "line 18: This section has 1 rows, but the map has 2"),
        ("^2", "^12", "line 22: '.12' is no wind"),
        ("(1, 3)", "(1, 0)", r"line 26: \(1, 0\) is not a G, R, H or C"),
        ("2.5", "nan", "line 26: amount must be a number"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_world(SAMPLE.replace(old, new), "sample")


@given(grids, st.text(max_size=30))
def test_whatever_is_saved_reopens_equal(world, title):
    reopened = parse_world(world_text(world.with_changes(title=title)), "saved", title="")
    assert reopened.plays_like(world)
    assert reopened.title == " ".join(title.split())


@given(st.integers(0, len(SAMPLE)), st.integers(0, 9), st.text(max_size=5))
def test_damage_gives_a_world_or_a_message(start, length, insertion):
    try:
        world = parse_world(SAMPLE[:start] + insertion + SAMPLE[start + length :], "sample")
    except InputError as error:
        assert str(error).startswith("sample")
    else:
        assert len(world.model.acting) == world.tiles.size


def test_unreadable_files(tmp_path, monkeypatch):
    (path := tmp_path / "a.world").write_bytes(b"PK\x03\x04\x14\x00" * 20)
    with pytest.raises(InputError, match="not a text file"):
        read_world(path)
    with pytest.raises(InputError, match="Cannot read"):
        read_world(tmp_path)
    monkeypatch.setattr(disk, "LARGEST_FILE", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        read_world(path)


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    disk.write_text(path := tmp_path / "a.world", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        disk.write_text(path, "new")
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]
