"""Input as it is pasted from programs and course pages is read rightly, or gets a message."""

import json

import pytest

import tdlab
from tdlab.core.errors import InputError
from tdlab.core.notices import collecting_notices
from tdlab.io import disk, formats
from tdlab.io.episodes.episode_text import Known, read_text_episodes
from tdlab.io.episodes.reading import episodes_world, parse_episodes
from tdlab.io.text.lines import Cursor, numbered
from tdlab.io.worlds import world_file

LAKE = "SFF\nFHF\nFFG\n"


def episodes_of(text):
    with collecting_notices() as notices:
        episodes = parse_episodes(numbered(text), Cursor("text"))
    summary = [([step[2] for step in each.steps], each.cut_off) for each in episodes]
    return summary, " ".join(notice.message for notice in notices)


def solved(tmp_path, text):
    path = tmp_path / "map.txt"
    path.write_text(text, encoding="utf-8")
    with collecting_notices() as notices:
        world = formats.read_world(path)
    return world, " ".join(notice.message for notice in notices)


@pytest.mark.parametrize(
    "text",
    [
        "[(0, 1, 0.5, 1, False), (1, 1, 2.0, 2, True)]",
        "(0, 1, 0.5, 1, False)\n(1, 1, 2.0, 2, True)",
        "0, 1, 1, 0.5, False\n1, 1, 2, 2.0, True",
        "Episode 1\nden, hop, 0.5, old log, false\nold log, hop, 2, end, true",
        "state=A action=r reward=0.5 next_state=B done=False\n"
        "state=B action=r reward=2 next_state=C done=True",
    ],
)
def test_steps_may_end_in_a_flag(text):
    assert episodes_of(text)[0] == [([0.5, 2], False)]


@pytest.mark.parametrize(
    "text",
    [
        "Step 1: A r 1\nStep 2: B r 2\nStep 1: B r 3",
        "A 1 →\nB 2\nB 3",
        "[('A', 'r', 1),\n ('B', 'r', 2)]\n[('B', 'r', 3)]",
        "[(0, 1, 1.0, 1, False),\n (1, 1, 2.0, 2, True),\n (1, 1, 3.0, 2, True)]",
        "t=0: State: 0, Action: 1, Reward: 1\nt=1: State: 1, Action: 1, Reward: 2\n"
        "t=0: State: 1, Action: 1, Reward: 3",
    ],
)
def test_an_episode_may_go_on_over_lines(text):
    assert episodes_of(text)[0] == [([1, 2], False), ([3], False)]


def test_flags_end_and_truncate_episodes():
    text = "(A, r, 1, B, True)\n(B, r, 2, A, False)\n(A, r, 3, B, False)"
    episodes, notes = episodes_of(text)
    assert episodes == [([1], False), ([2, 3], True)]
    assert "cut off" in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[(A, r, 1, B, True), (B, r, 2, C, True)]", "done within this line"),
        ("(A, r, 1, B, False)\n(B, r, 2, C, Tru)", "True or False"),
        ("(A, 0, B, 1, C, 2), (B, 1, C, 2)", "is not one step"),
        ("Time: 1, Position: 3, Gain: 1", "labels no part"),
        ("Episode 1\nA, 1\nFinal reward: 3", "reward:"),
        ("A+3 → A+2 → B−4 → stop", "space before each reward"),
        ('{"state": "A", "action": "r", "reward": 1}', "JSON"),
    ],
)
def test_faulty_steps_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read_text_episodes(text, Cursor("text"), Known())


@pytest.mark.parametrize("text", ["A, - 1, B, + 2", "A; – 1; B; 2", "A go r= − 1 B go r=2"])
def test_a_space_may_follow_the_sign_of_a_reward(text):
    assert episodes_of(text)[0] == [([-1, 2], False)]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("A r 1\nB r 2\n\nB r 3", "episode of one step"),
        ("State: 0, Action: 1, Reward: 0\nState: 1, Action: 2, Reward: 1", "episode of one step"),
        ("Episode 1\nA, 1\nB, 2\nTotal reward: 3", "line 4, because it is an episode's total"),
    ],
)
def test_marks_that_may_mean_something_else_get_a_note(text, note):
    assert note in episodes_of(text)[1]


@pytest.mark.parametrize(
    ("text", "message", "marked", "rewards"),
    [
        ("Homework 3\nA 0 B 1", "a title", "Homework r=3\nA 0 B 1", [[3], [0, 1]]),
        ("A, 1, B, 2\nB, 4 (x3)", "counts repeats", "A 1 B 2\nB r=4 x3", [[1, 2], [4]]),
        ("A - 1 B + 2", "sign of a reward", 'A "-" r=1 B "+" r=2', [[1, 2]]),
        ("A, 0, B, 0; B, 1; B, 1", "semicolons", "A r=0, B r=0; B r=1", [[0, 0, 1]]),
    ],
)
def test_a_line_with_two_meanings_is_refused_unless_its_rewards_are_marked(
    text, message, marked, rewards
):
    with pytest.raises(InputError, match=message):
        episodes_of(text)
    assert [each for each, _ in episodes_of(marked)[0]] == rewards


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({str(((0, 1), "right")): 0.5}),
        json.dumps({str((1, 2)): 0.5, str((8, 3)): 0}),
        ",index,0,1,2,3\n0,0,0,0,0,0\n1,1,0,0,0.5,0\n",
    ],
)
def test_values_with_tuples_as_json_keys_or_after_reset_index(text):
    with collecting_notices():
        run = tdlab.Run(LAKE.split(), "sarsa", initial=text)
    assert run.value((0, 1), "right") == run.values.sum() == 0.5


def test_an_indexed_table_in_the_shape_of_the_grid_is_not_taken_for_its_first_states():
    text = "index,0,1,2,3\n" + "".join(f"{row},1,2,3,4\n" for row in range(4))
    with pytest.raises(InputError, match="the grid's rows, or its first states"):
        tdlab.Run("frozen-lake", "sarsa", initial=text)


@pytest.mark.parametrize("text", ["x1 0 x2 1 x3", "A, 0; B, 1; C, 2"])
def test_plain_episodes_get_no_note(text):
    assert episodes_of(text)[1] == ""


@pytest.mark.parametrize(
    "text",
    [
        "episode,step,state,reward\n1,1,B,2\n1,0,A,1",
        "run,episode,t,state,reward\n0,0,0,A,1\n0,0,1,B,2\n1,0,0,B,4",
    ],
)
def test_a_log_whose_steps_go_back_is_refused(text):
    with collecting_notices(), pytest.raises(InputError, match="count of steps goes back"):
        episodes_world(text, "log", "log")


def test_a_log_may_be_printed_by_pandas():
    text = "  state action  reward   done\n0     A      r       1  False\n1     B      r   2   True"
    episodes, notes = episodes_of(text)
    assert episodes == [([1, 2], False)]
    assert "column 1" in notes


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("SFF   (S: starting point, safe)\nFHF   (H: hole)\nFFG", "in line 1 and 2"),
        ("  (Down)\nSFF\n\x1b[41mF\x1b[0mHF\nFFG", "line 1"),
        ("3 3\n" + LAKE, "line 1"),
        (LAKE + "S (start)\nG (goal)", "lines 4 and 5"),
    ],
)
def test_text_around_rows_is_skipped_and_reported(tmp_path, text, skipped):
    world, notes = solved(tmp_path, text)
    assert world.tiles.tolist() == solved(tmp_path, LAKE)[0].tiles.tolist()
    assert skipped in notes


def test_two_maps_are_not_joined(tmp_path):
    with pytest.raises(InputError, match="line 5: A second map"):
        solved(tmp_path, LAKE + "\n" + LAKE)


def test_a_lake_in_json_keeps_its_rules(tmp_path):
    assert solved(tmp_path, json.dumps({"desc": ["SFG"], "is_slippery": False}))[0].slip == 0


def test_a_table_may_have_been_through_json(interpreted):
    table = {0: {0: [(1, 1, 1, False)]}, 1: {0: [(1, 2, 4, True)]}}
    assert tdlab.solve(json.loads(json.dumps(table)), start=0, gamma=0.5).start_value == 3


def test_a_state_may_be_called_by_the_word_and_its_number(interpreted):
    run = tdlab.Run("cliff", "sarsa", initial="State 1: [1 2 3 4]\nstate (1, 0): 5")
    assert run.values[[1, 12]].tolist() == [[1, 2, 3, 4], [5, 5, 5, 5]]


@pytest.mark.parametrize("opening", ["// 🙂\nmap:\n", "title: γ"])
def test_a_huge_line_is_refused_before_all_of_it_is_decoded(tmp_path, monkeypatch, opening):
    monkeypatch.setattr(disk, "HUGE_LINE_BYTES", 20_000)
    monkeypatch.setattr(world_file, "MAX_SETTING_LENGTH", 10_000)
    sizes = []

    def decode(content, path):
        sizes.append(len(content))
        return disk.decoded_as_written(content, path)

    monkeypatch.setattr(formats, "decoded_as_written", decode)
    with pytest.raises(InputError, match="over the limit"):
        solved(tmp_path, f"tdlab world 1\n{opening}{'.' * 100_000}")
    assert max(sizes) < 21_000


def test_a_square_dictionary_says_which_keys_are_states():
    table = {state: {action: 10 * state + action for action in range(4)} for state in range(4)}
    with collecting_notices() as notices:
        run = tdlab.Run(["SF", "FG"], "q-learning", initial=json.dumps(table))
    assert run.values[1].tolist() == [10, 11, 12, 13]
    assert any("outer keys are read as states" in notice.message for notice in notices)


def test_a_square_table_in_pandas_json_is_refused():
    by_action = {action: {state: 10 * state + action for state in range(4)} for action in range(4)}
    with pytest.raises(InputError, match=r"could be the states or the actions.*to_csv"):
        tdlab.Run(["SF", "FG"], "q-learning", initial=json.dumps(by_action, separators=(",", ":")))
