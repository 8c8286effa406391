"""Starts tdlab from a checkout, and first installs what it needs into .venv if it must.

python3 main.py [ARGUMENTS]     as the tdlab command
python3 main.py --test          run the tests
"""

# Old Pythons must be able to read this file, to be told that they are too old.
import hashlib
import os
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed"
NEEDED = "numpy numba scipy PySide6 pyqtgraph platformdirs typer rich tdlab.resources"
NEEDED_FOR_TESTS = "pytest pytestqt xdist hypothesis setuptools"


def say(message: str) -> None:
    print("tdlab: " + message, file=sys.stderr, flush=True)


def is_ready(testing: bool) -> bool:
    names = NEEDED.split() + (NEEDED_FOR_TESTS.split() if testing else [])
    return all(find_spec(name) for name in names)


def install(testing: bool) -> None:
    digest = hashlib.sha256(bytes(HERE) + (HERE / "pyproject.toml").read_bytes()).hexdigest()
    stamp = STAMP.read_text().split() if STAMP.exists() and PYTHON.exists() else []
    if digest in stamp and ("test" in stamp or not testing):
        return
    say("installing into " + str(VENV) + ". This happens once, and takes a minute or two.")
    if digest not in stamp:
        creation = [sys.executable, "-m", "venv", "--clear", str(VENV)]
        if subprocess.call(creation, stdout=sys.stderr):
            sys.exit("tdlab: cannot make .venv. On Debian or Ubuntu: sudo apt install python3-venv")
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-e", ".[test]" if testing else "."], cwd=HERE, stdout=sys.stderr):
        sys.exit("tdlab: the installation failed; see above. Check the network and run this again.")
    STAMP.write_text(digest + (" test" if testing else ""))  # last, so a broken install is redone


def hand_over(arguments: "list[str]") -> None:
    command = [str(PYTHON), str(HERE / "main.py"), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # the child hears Ctrl+C too, and answers it
    sys.exit(subprocess.call(command))


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("tdlab needs Python 3.11 or newer. Get it from https://www.python.org/downloads/")
    arguments = sys.argv[1:]
    testing = arguments[:1] == ["--test"]
    inside = Path(sys.prefix).resolve() == VENV.resolve()
    if not inside and not is_ready(testing):
        try:
            install(testing)
        except KeyboardInterrupt:
            say("stopped. Run this again to finish installing.")
            sys.exit(130)
        hand_over(arguments)
    if testing:
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *arguments[1:]], cwd=HERE))
    from tdlab.cli.main import main as run_command

    run_command()


if __name__ == "__main__":
    main()
