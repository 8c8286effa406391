"""Reading the log of a student's program."""

import pytest

import tdlab
from tdlab.core.notices import collecting_notices
from tdlab.teaching.homework import log as log_module
from tdlab.teaching.homework.log import read_rows

PANDAS = """,episode,obs,action,reward,new_state,done,q_value,epsilon
0,7,"(0, 1)",2.0,-1,"(0, 2)",False,-0.50,0.1
1,7,"(0, 2)",1.0,–1,,True,np.float64(1.5e-3),0.1
2,8,"(0, 1)",2.0,0,"(0, 2)",False,120,0.1
"""


def test_a_log_from_pandas_keeps_its_labels_and_digits(tmp_path):
    (path := tmp_path / "log.csv").write_text(PANDAS, encoding="utf-8")
    with collecting_notices() as notices:
        log = read_rows(path)
    assert len(notices) == 2  # the index, and epsilon
    assert (log.lines.tolist(), log.episodes.tolist()) == ([2, 3, 4], [0, 0, 1])
    assert (log.actions, log.next_states) == (["2", "1", "2"], ["(0, 2)"] * 3)
    assert (log.rewards.tolist(), log.values.tolist()) == ([-1, -1, 0], [-0.5, 0.0015, 120])
    assert (log.decimals.tolist(), log.digits.tolist()) == ([2, 4, 0], [2, 2, 3])
    assert log.terminated.tolist() == [False, True, False]
    assert [(row.episode, str(row.value)) for row in log[:2]] == [("7", "-0.50"), ("7", "0.0015")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "ep,pos,action,gain,to,end,est\n1,0,1,0,1,0,0",
            "for state, reward, next_state, terminated and value",
        ),
        (PANDAS.replace("120", "1_0"), "line 4: column 'q_value': Expected a number"),
        (PANDAS.replace("True", "False"), "line 3: A move that does not end its episode needs"),
        (PANDAS.splitlines()[0], "no rows"),
        (PANDAS * 2, "more than the limit of 5 rows"),
    ],
)
def test_a_bad_log_is_named(tmp_path, monkeypatch, text, message):
    monkeypatch.setattr(log_module, "MAX_ROWS", 5)
    (path := tmp_path / "log.csv").write_text(text, encoding="utf-8")
    with collecting_notices(), pytest.raises(tdlab.InputError, match=message):
        read_rows(path)
