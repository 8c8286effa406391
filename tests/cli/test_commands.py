import csv
import signal
import subprocess
import sys
from functools import partial

import pytest

from tdlab import Run
from tests.support.processes import COMMAND, answer, tdlab

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about X11 or POSIX signals")


def test_list_names_everything_without_loading_numpy():
    names = answer("list")
    assert {"cliff", "mountain-car", "open"} <= set(names["worlds"])
    assert {"sarsa", "td", "sarsa-lambda"} <= set(names["algorithms"])
    assert names["lessons"][:2] == ["policies", "bellman"]
    assert "numpy" not in tdlab("list", PYTHONPROFILEIMPORTTIME="1").stderr


def test_run_gives_what_the_api_gives(tmp_path):
    out = tmp_path / "a curve é.csv"
    found = answer(
        "run", "Cliff", "SARSA", "alpha=0,3", "--episodes", 40, "--seed", 7, "--out", out
    )
    run = Run("cliff", "sarsa", alpha=0.3, seed=7)
    run.advance(episodes=40)
    assert (found["steps"], found["lengths"]) == (run.step, run.lengths.tolist())
    rows = csv.DictReader(out.read_text().splitlines())
    assert found["returns"] == run.returns.tolist() == [float(row["return"]) for row in rows]


def test_steps_count_per_run_and_curves_hold_what_every_run_finished():
    found = answer("run", "cliff", "q-learning", "--steps", 3000, "--runs", 3)
    runs = [Run("cliff", "q-learning", run=number) for number in range(3)]
    for run in runs:
        run.advance(steps=3000)
    fewest = min(run.episodes for run in runs)
    assert found["steps"] == 9000
    assert found["returns"] == (sum(run.returns[:fewest] for run in runs) / 3).tolist()


def test_solve(tmp_path):
    found = answer("solve", "cliff")
    assert [found[key] for key in ("start_value", "height", "width", "shortest_path")] == [
        -13,
        4,
        12,
        13,
    ]
    assert answer("solve", "open", "size=5x7", "step_reward=-2")["start_value"] == -20
    (path := tmp_path / "sans issue é.world").write_text("tdlab world 1\nmap:\nS#G")
    found = answer("solve", path)
    assert (found["start_value"], found["shortest_path"], found["never_ends"]) == (None, None, True)
    assert "never ends" in tdlab("solve", path).stdout
    assert "may never end" in tdlab("run", path, "sarsa", "--episodes", 1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run clif sarsa --steps 1", "Did you mean cliff?"),
        ("run cliff qlearning --steps 1", "Did you mean q-learning?"),
        ("run cliff sarsa alfa=1 --steps 1", "Did you mean alpha?"),
        ("run cliff sarsa alpha=2 --steps 1", "from 0 to 1"),
        ("run cliff sarsa alpha --steps 1", "name=value"),
        ("run cliff sarsa lambda=0.5 --steps 1", "lambda does not apply"),
        ("run cliff td policy=softmax --steps 1", "must be uniform or optimal or fixed"),
        ("run cliff sarsa size=3x3 --steps 1", "only to open"),
        ("run cliff sarsa", "--episodes N or --steps N"),
        ("run cliff sarsa --steps 0", "--steps must be a whole number"),
        ("run cliff sarsa --steps 1 --out nowhere/a.csv", "folder does not exist"),
        ("solve open size=2000x2", "at most 1,024"),
        ("solve mountain-car", "only finite worlds"),
        ("solve missing.world", "Cannot read missing.world"),
        ("run mountain-car mc-exploring-starts --steps 1", "these states are continuous"),
        ("run random-walk td states=6 --steps 1", "states must be odd"),
        ("run cliff compound-return weights=2:0.5,4:0.4 --steps 1", "sums to 0.9"),
        ("run cliff sarsa seed=3 --steps 1", "Write --seed 3"),
        ("run cliff sarsa --alpha 1", "Write alpha=VALUE"),
        ("replay cliff sarsa", "no written-out episodes"),
        ("cliff sarsa", "Unknown command"),
        ("nonsense", "Unknown world or file"),
    ],
)
def test_bad_input(arguments, message):
    done = tdlab(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_greek_letters_in_a_windows_pipe():
    diverging = "run mountain-car sarsa alpha=1 normalise=no width=2 --steps 5000"
    done = tdlab(*diverging.split(), PYTHONIOENCODING="cp1252")
    assert done.returncode == 1
    assert "diverged at step" in done.stderr
    assert "alpha = 1 is too large" in done.stderr
    listed = tdlab("list", PYTHONIOENCODING="cp1252")
    assert (listed.returncode, listed.stderr) == (0, "")
    assert "at -1 a step" in listed.stdout


@linux_only
def test_a_long_run_shows_progress_and_stops_on_ctrl_c():
    command = [*COMMAND, "run", "cliff", "sarsa", "--steps", "1e13"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        while "%" not in (line := process.stderr.readline()):
            assert line
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait(30)) == ("tdlab: stopped.\n", 130)


@linux_only
def test_no_display_and_a_missing_library(tmp_path):
    done = tdlab()
    assert done.returncode == 2
    assert "no display" in done.stderr
    assert "tdlab run" in done.stderr
    assert tdlab(QT_QPA_PLATFORM="no-such-platform").returncode == 2
    (tmp_path / "libxcb-cursor.so.0").touch()  # found before the real one, and unusable
    done = tdlab(DISPLAY="unused", LD_LIBRARY_PATH=str(tmp_path))
    assert done.returncode == 2
    assert "sudo apt install" in done.stderr
    assert "libxcb-cursor0" in done.stderr


SLIDE = """1: s,a2 → r=0.2,s',a4 → r=0
2: s',a3→ r=1
3: s',a4→ r=0
4: s',a3→ r=1
5: s,a1 → r=0
6: s',a4→ r=0
7: s',a4→ r=0.5
8: s',a3→ r=1
9. s,a2→ r=0.2,s',a4→ r=0.5
10. s,a1 → r=0
"""


@pytest.mark.parametrize(
    ("method", "value"),
    [("mc-prediction learn=q", 0.45), ("batch-expected-sarsa", 0.8), ("expected-sarsa", 0.48125)],
)
def test_replay(tmp_path, method, value):
    (path := tmp_path / "slide.txt").write_text(SLIDE, encoding="utf-8")
    found = answer("replay", path, *method.split())["values"]
    assert found["s"] == pytest.approx({"a1": 0, "a2": value})
    assert found["s'"] == pytest.approx({"a3": 1, "a4": 0.2})


def test_replay_says_its_defaults_and_takes_a_worlds_actions(tmp_path):
    (path := tmp_path / "path.txt").write_text("(3, 0) up -1 (2, 0) right 4")
    assert "gamma=1, alpha=1/N, a uniform policy" in tdlab("replay", path, "td").stdout
    assert answer("replay", path, "td")["values"] == {"(3, 0)": -1, "(2, 0)": 4}
    found = answer("replay", path, "batch-expected-sarsa", "world=cliff")["values"]
    assert found["(3, 0)"] == {"up": -1 + 4 / 4, "right": 0, "down": 0, "left": 0}


def test_solve_a_graph():
    found = answer("solve", "random-walk")
    assert list(found["values"].values()) == pytest.approx([n / 6 for n in range(1, 6)])


def test_a_plain_script_that_draws_runs_once(tmp_path):
    script = "import tdlab\nprint('top')\n"
    script += "tdlab.Run('cliff', 'sarsa').export_view('a.png', 'World / Exact')"
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, "Traceback" in done.stderr) == ("top\n", False)
