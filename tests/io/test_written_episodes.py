"""Episodes as courses write them, and logs as programs do."""

import json
import re
import unicodedata

import pytest
from click.testing import CliRunner

import tdlab
from tdlab.cli.main import app
from tdlab.core.notices import collecting_notices
from tdlab.io.episodes import episode_text
from tdlab.io.episodes.log_columns import ColumnsNeeded
from tdlab.io.episodes.reading import episodes_world
from tdlab.io.episodes.signs import episodes_kind
from tdlab.io.episodes.writing import episode_lines
from tdlab.io.resolve import built_in

BLOCKS = (
    "Episode 1:\nden, hop, log, -2\nlog, hop, end, +5\n"
    "Episode 2:\nden, hop, log, -2\nlog, hop, end, +1\n"
)
DONE = (
    "episode,state,action,reward,next_state,done\n"
    "1,A,r,0,B,False\n1,B,r,1,T,True\n2,A,r,0,B,False\n"
)
UNKNOWN = "when,pos,move,gain\n1,A,l,0\n1,B,r,2\n"


def read(text, **options):
    """Return the episodes in tdlab's own spelling, and the notices of reading them."""
    with collecting_notices() as notices:
        world = episodes_world(text, "file", "", **options)
    return " | ".join(episode_lines(world.recorded_episodes)), [each.message for each in notices]


def replay(path, *arguments):
    with collecting_notices():
        result = CliRunner().invoke(
            app, ["replay", str(path), *arguments, "--json"], catch_exceptions=False
        )
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("text", "arguments", "values"),
    [
        ("A 1 T\nB 2 T\nB 3 T\n", "batch-td", {"A": 1, "B": 2.5}),
        ("A –1 B 1\nB 1\nB 0\n", "td", {"A": -1, "B": 2 / 3}),
        (
            "front door, -1, back yard, 3, shed\n",
            "mc-prediction",
            {"front door": 2, "back yard": 3},
        ),
        ("porch, -1, back yard, 3, shed\n", "mc-prediction", {"porch": 2, "back yard": 3}),
        (BLOCKS, "mc-prediction", {"den": 1, "log": 3}),
        ("den, hop, -2, log\nlog, hop, 5, end\n", "mc-prediction", {"den": 3, "log": 5}),
        (DONE, "q-learning", {"A": {"r": 0.5}, "B": {"r": 1}}),
        (
            "Episode,State,Actions,Reward\n1,A,l,0\n2,A,r,1\n",
            "mc-prediction learn=q",
            {"A": {"l": 0, "r": 1}},
        ),
        ("state,action,reward,episode\n#1,l,5,1\nB,r,1,1\n", "td", {"#1": 5, "B": 1}),
        (
            UNKNOWN,
            "mc-prediction columns=episode:when,state:pos,action:3,reward:Gain",
            {"A": 2, "B": 2},
        ),
    ],
)
def test_the_command_replays(tmp_path, interpreted, text, arguments, values):
    (path := tmp_path / "episodes.txt").write_text(text, encoding="utf-8")
    answer = replay(path, *arguments.split())
    assert list(answer["values"]) == list(values)
    for state, value in values.items():
        assert answer["values"][state] == pytest.approx(value)
    assert not answer.get("skipped")


def test_the_command_names_a_column_that_it_skips(tmp_path, interpreted):
    (path := tmp_path / "log.csv").write_text(
        "episode,state,action,reward,q1\n1,A,l,0,3\n2,A,r,1,4\n"
    )
    answer = replay(path, "td")
    assert answer["values"] == {"A": 0.5}
    assert ["column 'q1'" in each for each in answer["skipped"]] == [True]


def test_a_world_gives_the_rewards_of_a_path(tmp_path, interpreted):
    (world := tmp_path / "three.world").write_text("tdlab world 1\nmap:\nS.G")
    (path := tmp_path / "path.txt").write_text("(0,0) E (0,1) E (0,2)\n")
    assert replay(path, "mc-prediction", f"world={world}")["values"] == {"(0, 0)": -2, "(0, 1)": -1}
    values = replay(path, "mc-prediction", f"world={world}", "step_reward=-3")["values"]
    assert values == {"(0, 0)": -6, "(0, 1)": -3}
    with pytest.raises(tdlab.InputError, match="name their world with world="):
        tdlab.Run(path, "td")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(2,10) -> (2,11) -> (3,11)", "(2, 10) r=-1, (2, 11) r=-1, (3, 11)"),
        ("36 1 36 0 24 ...", "(3, 0) right r=-100, (3, 0) up r=-1, (2, 0) ..."),
        (
            "Trial 1\n(2,10), east, (2,11)\n(2,11), D, (3,11)",
            "(2, 10) right r=-1, (2, 11) down r=-1, (3, 11)",
        ),
        ("episode,s,a,r\n0,36,0,-5", "36 up r=-5, end"),
    ],
)
def test_paths_on_the_cliff(text, expected):
    assert read(text, world=built_in("cliff")) == (expected, [])


def test_a_path_that_the_world_does_not_settle():
    cliff = built_in("cliff")
    assert "counts as cut off" in read("(0,0) E (0,1)", world=cliff)[1][0]
    with pytest.raises(tdlab.InputError, match=r"no move from \(0, 0\) to \(0, 2\) by right"):
        read("(0,0) E (0,2)", world=cliff)
    with pytest.raises(tdlab.InputError, match="several rewards"):
        read("(3,0) (3,0)", world=cliff)  # a bump, or a fall


@pytest.mark.parametrize(
    "text",
    [
        "## Episode 1\nA l 0\nB r 2\nT",
        "**Trial 1**\nstate, action, next state, reward\nA, l, B, 0\nB, r, T, 2",
        "Episode 1:\n1. A, l, 0, B\n2. B, r, 2, T",
        "Episode 1:\nStep 1: A l 0 B\nStep 2: B r 2 T",
        "Episode 1\nA l 0 B r 2 T",
        "Episode 1 A l 0 B r 2 T",
        "#1 A l 0 B r 2 T",
        '"A","l","0","B"\n"B","r","2","T"',
        "(A, l, 0, B), (B, r, 2, T)",
        "[('A', 'l', np.float64(0.0), 'B'), ('B', 'r', 2, 'T')]",
        "s=A, a=l, s'=B, r=0\ns=B, a=r, s'=T, r=2",
    ],
)
def test_steps_as_courses_write_them(text):
    assert read(text) == ("A l r=0, B r r=2, T", [])
    assert episodes_kind(text) == "episodes"


def test_where_a_rule_picks_one_of_two_readings_a_note_names_the_other():
    for text, plain, option, other in (
        ("Episode 1:\nA, B, 1\nB, T, 2", "A r=1, B r=2, T", "seen", "A B r=1, B T r=2, end"),
        ("a b, 1, c d, 2", '"a b" r=1, "c d" r=2, end', "seen", "a b r=1, c d r=2, end"),
        ("a b → 1", "a b r=1, end", "none", '"a b" r=1, end'),
    ):
        episodes, [note] = read(text)
        assert episodes == plain and f"actions={option}" in note
        assert read(text, actions=option) == (other, [])
    assert "'log' and 'Log' are taken for two states" in read("den 0 log\nLog 1 T")[1][0]
    assert "columns=action:" in read("episode,state,move,reward\n1,A,l,0")[1][1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",obs,action,reward,new_state,done\n0,A,l,0,B,0\n1,B,l,1,T,1\n2,A,l,0,B,0", None),
        ("s,a,r,s_next\nA,l,0,B\nB,l,1,T\nA,l,0,B", None),
        (
            "states;actions;rewards;s';dones;truncated\nA;l;0;B;no;no\nB;l;1;T;yes;no\nA;l;0;B;yes;yes",
            None,
        ),
        ("s a r s_ done truncated\nA l 0 B 0 0\nB l 1 T 1 1\nA l 0 B 0 1", None),
        ("|ep|s|a|r|s2|terminal|\n|---|---|\n|1|A|l|0|B|F|\n|1|B|l|1||T|\n|2|A|l|0|B|F|", None),
        ("# episode state reward\n0.0e+00 1.000e+00 -1.0e+00", "1 r=-1, end"),
    ],
)
def test_logs_with_the_usual_headings(text, expected):
    assert read(text)[0] == (expected or "A l r=0, B l r=1, end | A l r=0, B ...")
    assert episodes_kind(text) == "a log"


def test_every_part_that_is_left_out_is_reported():
    heading = ",episode,state,reward,time\n"
    notices = read(f"Run 7\n{heading}0,1,A,1,9\n# a note\n{heading}1,2,A,3,9\n")[1]
    notices += read("My homework\nA 0 B 1\n# A 5\nB 1")[1]
    parts = [re.search("skipped (.*), because", notice)[1] for notice in notices]
    assert parts == ["line 1", "line 4", "line 5", "column 1", "column 'time'", "line 1", "line 3"]


def test_done_in_a_state_that_is_not_terminal_is_pointed_out():
    assert "on line 4" in read(DONE.removesuffix("False\n") + "True\n")[1][0]


def test_both_unicode_forms_of_a_name_are_one_state():
    composed, decomposed = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))
    for text in "{} 1\n{} 3", "episode,state,reward\n1,{},1\n2,{},3":
        world = episodes_world(text.format(composed, decomposed), "file", "")
        assert [node.name for node in world.nodes] == [composed, "end"]
        assert tdlab.Run(world, "td", initial={decomposed: 4}).values[0] == 4


def test_all_missing_columns_are_named_at_once_and_can_be_assigned(tmp_path):
    (path := tmp_path / "log.csv").write_text(UNKNOWN)
    with pytest.raises(ColumnsNeeded, match=r"for episode, state and reward\..*columns=episode:"):
        tdlab.Run(path, "td")
    columns = {"episode": 1, "state": "pos", "action": "move", "reward": "gain"}
    assert tdlab.Run(path, "sarsa", columns=columns).actions == ("l", "r")
    with pytest.raises(tdlab.InputError, match="'place' is not the heading of one column"):
        tdlab.Run(path, "td", columns="state:place")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A left x B b 2\nB b 1\n", "line 1: Expected a reward after 'left', not 'x'"),
        ("A 0 B 1\nA x B 1", "line 2: Expected a"),
        ("Episodes from lecture 3\nA 0 B 1", "line 1: .* If this line is a title, begin it with #"),
        (BLOCKS.replace("log, hop, end, +5", "lag, hop, end, +5"), "line 3: A step leads to 'log'"),
        (BLOCKS + "Episode 3:", "line 7: No step follows this heading"),
        ("den, hop, log, 1\n" + BLOCKS, "line 1: .* stands above the first heading"),
        ('A "-1 B 2\nC 0.5 B 2', "line 1: The quotation mark"),
        (DONE.replace("1,A", "NaN,A", 1), "line 2: Other episodes have numbers"),
        ("ep;s;r\n1;A;0,5\n1;B;1.000", "line 3: '1.000' can be read two ways"),
        ('ep,s,r\n1,A,"1\n2"', "line 2: column 'r': Expected a number"),
        pytest.param(
            "\n".join(f"s a{n} 1" for n in range(99)),
            "line 65: There are more names of actions",
            id="99 actions",
        ),
        ("0 -1 1 -1 2 -1 3 -1 4", "both with and without actions"),
        ("0,1,-1,4\n4,2,5,7", "both with and without actions"),
        ("Episode 1\n0,1,2,3", "both"),
        (DONE.replace("False", "FALSCH"), "line 2: column 'done': Expected true or false.*FALSCH"),
        (
            DONE.replace("1,B,r", "1,C,r"),
            "line 2: This step leads to 'B', but the next begins in 'C'",
        ),
        (DONE.replace("False", "True", 1), "line 2: Episode 1 ends here, but goes on"),
        (DONE.replace("B,False", "BFalse", 1), "line 2: This row has 5 cells"),
        ("0,A,r,0,B,False\n" + DONE, "line 1: .* looks like a row, but stands above the heading"),
        ('episode,state,reward,note\n1,A,1,"x\n2,A,3,y', "line 2: A quotation mark"),
        ("ep,obs,observation,reward\n1,A,B,0", "'obs' and 'observation' could each be the state"),
    ],
)
def test_what_could_be_misread_is_refused(text, message):
    with pytest.raises(tdlab.InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "line", ["A 0 B 1\n", "s, a, -1, t\n", "0 1 -1 ", "Episode 1:\nA, l, B, 1\n"]
)
def test_too_many_steps_are_refused_before_they_are_parsed(monkeypatch, line):
    monkeypatch.setattr(episode_text, "MAX_STEPS", 2000)
    monkeypatch.setattr(episode_text, "SyntaxParser", None)
    with pytest.raises(tdlab.InputError, match="limit of 2,000 steps"):
        read(line * 2100)


@pytest.mark.parametrize(
    "text",
    [
        "2,0,0\n1,1,3",
        "A,0,X\n0,0,B",
        "S,0,0\n0,1,F",
        "_ _ 5\nS # -20",
        'cell,E,W,N,S\n"(1, 1)",1,0,0,1\n"(2, 1)",0,0,1,0',
        "[[-0.5, -0.5, 4],\n [-0.5, None, -4]]",
        "SFF\nFHG",
        "",
    ],
)
def test_a_map_shows_no_sign_of_episodes(text):
    assert episodes_kind(text) is None
