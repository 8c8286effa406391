import json
import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "tdlab"]
NO_DISPLAY = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "QT_QPA_PLATFORM": ""}


def tdlab(*arguments, **environment):
    command = [*COMMAND, *map(str, arguments)]
    variables = {**os.environ, **NO_DISPLAY, "PYTHONIOENCODING": "utf-8", **environment}
    encoding = variables["PYTHONIOENCODING"]
    return subprocess.run(
        command, capture_output=True, env=variables, encoding=encoding, timeout=120
    )


def answer(*arguments):
    done = tdlab(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
