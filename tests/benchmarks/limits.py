"""Input past each limit: the seconds and megabytes that a command takes to refuse it.

python -m tests.benchmarks.limits [WORD ...]

Each should take at most 2 s and 200 MB, with the start of Python. The seconds are those of the
processor. It needs Linux or macOS, and exits with status 1 if any input misses that.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

MAX_SECONDS, MAX_MEGABYTES = 2, 200
SOLVE, REPLAY, CHECK = "solve {}", "replay {} td", "check {} sarsa"
VALUES, POLICY = "run cliff sarsa initial={} --steps 1", "run cliff td chances={} --steps 1"
WORLD = "tdlab world 1\n"
LOG = "episode,state,action,reward\n"
HOMEWORK = "episode,state,action,reward,next_state,value\n"
SAVED_ZERO = "0.000000000000000000e+00"

# By name: the command, the file's beginning, a piece, how often that is repeated, and the encoding.
INPUTS = {
    "any file, 70 MB": (SOLVE, "", "." * 1000 + "\n", 70_000, "utf-8"),
    "map, one line of 60 MB": (SOLVE, "S", ".", 60_000_000, "utf-8"),
    "map, one line of 30 MB": (SOLVE, "S", ".", 30_000_000, "utf-8"),
    "map, one CSV line of 30 MB": (SOLVE, "S", ",0", 15_000_000, "utf-8-sig"),
    "map, 5,000 × 5,000": (SOLVE, "", "." * 5000 + "\r\n", 5000, "utf-8"),
    "map, 4,000 × 4,000 CSV": (SOLVE, "", "0," * 3999 + "1\r\n", 4000, "utf-8-sig"),
    "map, 1,000 × 15,000 spaced": (SOLVE, "", "0 " * 14_999 + "1\n", 1000, "utf-8"),
    "map, 1,025 × 1,024 CSV": (SOLVE, "", "0," * 1023 + "1\n", 1025, "utf-8"),
    "map, 1,025 × 1,024 savetxt": (SOLVE, "", " ".join([SAVED_ZERO] * 1024) + "\n", 1025, "utf-8"),
    "map, 10 million rows": (SOLVE, "SG\n", "..\n", 10_000_000, "utf-8"),
    "map, Python list": (SOLVE, "[", "[" + "0, " * 1000 + "],\n", 10_000, "utf-8"),
    "map, Moving AI": (
        SOLVE,
        "type octile\nheight 4000\nwidth 4000\nmap\n",
        "." * 4000 + "\n",
        4000,
        "utf-8",
    ),
    "map, micromouse": (
        SOLVE,
        "",
        "o" + "---o" * 1100 + "\n|" + "   |" * 1100 + "\n",
        1100,
        "utf-8",
    ),
    "map, pyamaze": (SOLVE, "cell,E,W,N,S\n", '"(1, 1)",1,0,0,1\n', 1_500_000, "utf-8"),
    "world, one row of 60 MB": (SOLVE, WORLD + "map:\n", ".", 60_000_000, "utf-8"),
    "world, 60 MB after an emoji": (SOLVE, WORLD + "// 🙂\nmap:\n", ".", 60_000_000, "utf-8"),
    "world, a title of 60 MB": (SOLVE, WORLD + "title: γ", ".", 60_000_000, "utf-8"),
    "world, 7,000 × 7,000": (SOLVE, WORLD + "map:\n", "." * 7000 + "\n", 7000, "utf-8"),
    "world, 20 million rows": (SOLVE, WORLD + "map:\n", "..\n", 20_000_000, "utf-8"),
    "world, 2 million states": (SOLVE, WORLD + "states:\n", "home at 0 0\n", 2_000_000, "utf-8"),
    "world, 3 million steps": (SOLVE, WORLD + "episodes:\n", "A 0 B 0 C 1\n", 1_000_000, "utf-8"),
    "world, steps on one line": (SOLVE, WORLD + "episodes:\n", "A go 0 ", 8_000_000, "utf-8"),
    "episodes, 3 million steps": (REPLAY, "", "A go 0 B go 0 C go 1\n", 1_000_000, "utf-8"),
    "episodes, on one line": (REPLAY, "", "A go 0 ", 8_000_000, "utf-8"),
    "episodes, with arrows": (REPLAY, "", "A → 0 → B → 0 → C → 1\n", 1_000_000, "utf-8"),
    "episodes, a step a line": (REPLAY, "Episode 1:\n", "A, go, A, -1\n", 3_000_000, "utf-8"),
    "episodes, not named as such": (SOLVE, "", "A go 0 B go 0 C go 1\n", 1_000_000, "utf-8"),
    "log, 3 million steps": (REPLAY, LOG, "1,hall,right,-1.0\n", 3_000_000, "utf-8"),
    "log, from Excel": (REPLAY, LOG, "1,küche,right,-1.0\r\n", 3_000_000, "utf-8-sig"),
    "log, from PowerShell": (REPLAY, LOG, "1,A,r,-1\r\n", 3_000_000, "utf-16"),
    "homework, 2 million steps": (CHECK, HOMEWORK, "1,36,0,-1,24,-0.4375\n", 2_000_000, "utf-8"),
    "values, 3 million rows": (VALUES, "", "0.1,0.2,0.3,0.4\n", 3_000_000, "utf-8"),
    "values, one line": (VALUES, "", "0.1,", 15_000_000, "utf-8"),
    "values, a printed dict": (VALUES, "{", "(1, 2): 0.5, ", 4_000_000, "utf-8"),
    "policy, 5 million lines": (POLICY, "", "(0, 1): up\n", 5_000_000, "utf-8"),
    "study, 3 million lines": (
        "compare {}",
        "tdlab study 1\n",
        "method: sarsa\n",
        3_000_000,
        "utf-8",
    ),
    "study, 500,000 methods": (
        "compare {}",
        "tdlab study 1\nworld: cliff\n",
        "method: sarsa\n",
        500_000,
        "utf-8",
    ),
    "lesson, 900,000 pages": (
        "lesson {}",
        "tdlab lesson 1\n",
        "page: A\nlearner: td\n",
        900_000,
        "utf-8",
    ),
}


def write(path, beginning, piece, count, encoding):
    """Write a little at a time, since a child starts out with its parent's peak of memory."""
    batch = max(1, 100_000 // len(piece))
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(beginning)
        for start in range(0, count, batch):
            file.write(piece * min(batch, count - start))


def refuse(command, path):
    """Return the command's exit status, seconds, peak megabytes and message."""
    arguments = [sys.executable, "-m", "tdlab", *(word.format(path) for word in command.split())]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        message = process.stderr.read().decode().replace(str(path), "FILE")
        _, status, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, megabytes, message


def main():
    misses = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input.txt"
        for name, (command, *content) in INPUTS.items():
            if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
                continue
            write(path, *content)
            status, seconds, megabytes, message = refuse(command, path)
            is_met = status == 2 and seconds <= MAX_SECONDS and megabytes <= MAX_MEGABYTES
            misses += not is_met
            verdict = "" if is_met else "MISSED"
            last_line = "".join(message.splitlines()[-1:])[:90]
            print(
                f"{name:<29}{seconds:5.1f} s{megabytes:5.0f} MB {verdict:<7}{last_line}", flush=True
            )
    sys.exit(misses > 0)


if __name__ == "__main__":
    main()
