"""The real program on a real X server."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tdlab

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
MAIN = Path(__file__).parents[2] / "main.py"


class Screen:
    def __init__(self, folder):
        self.folder = folder
        read, write = os.pipe()
        options = ["-displayfd", str(write), "-screen", "0", "1440x900x24", "-fbdir", str(folder)]
        self.server = subprocess.Popen(["Xvfb", *options, "-noreset"], pass_fds=[write])
        os.close(write)
        with os.fdopen(read) as pipe:
            display = f":{pipe.readline().strip()}"
        self.environment = {**os.environ, "DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
        self.environment |= {"XDG_STATE_HOME": str(folder), "XDG_CACHE_HOME": str(folder)}
        self.apps = []
        (folder / "tdlab").mkdir()
        (folder / "tdlab" / "settings.ini").write_text("[General]\ncompile-ahead=no\n")

    def send(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True, timeout=60)

    def launch(self, **environment):
        variables = self.environment | environment
        self.apps.append(
            subprocess.Popen(
                [sys.executable, MAIN], env=variables, stderr=subprocess.PIPE, text=True
            )
        )
        self.send("search", "--sync", "--onlyvisible", "--name", "Cliff.*tdlab", "windowfocus")
        return self.apps[-1]

    def picture(self):
        return (self.folder / "Xvfb_screen0").read_bytes()

    def close(self):
        for process in *self.apps, self.server:
            process.terminate()
            process.communicate(timeout=60)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def screen(tmp_path):
    screen = Screen(tmp_path)
    yield screen
    screen.close()


def test_space_learns_and_quitting_in_mid_run_and_mid_compile_is_clean(screen):
    app, pictures = screen.launch(), set()
    screen.send("key", "space")
    eventually(lambda: pictures.add(hash(screen.picture())) or len(pictures) > 15)
    screen.send("key", "ctrl+q")
    assert (app.communicate(timeout=60)[1], app.returncode) == ("", 0)


def test_a_killed_window_s_edits_and_run_come_back(screen):
    app = screen.launch()
    screen.send("mousemove", 500, 560, "click", 3)  # erases a cell of the cliff
    eventually(lambda: screen.send("click", 3) or list(screen.folder.rglob("*.world")))
    screen.send("key", "period", "period", "period")
    eventually(
        lambda: any("step 3" in each.read_text() for each in screen.folder.rglob("index.json"))
    )
    eventually(lambda: [tdlab.load(each).step for each in screen.folder.rglob("*.tdlab")] == [3])
    app.kill()
    app.communicate(timeout=60)
    app = screen.launch()
    screen.send("search", "--sync", "--name", r"\(copy\).*tdlab")
    app.terminate()
    assert (app.communicate(timeout=60)[1], app.returncode) == ("", 0)
    assert [tdlab.load(each).step for each in screen.folder.rglob("*.tdlab")] == [3]
