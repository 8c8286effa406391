"""Starts tdlab from a checkout, and first installs what it needs into .venv if it must.

python3 main.py [ARGUMENTS]     as the tdlab command
python3 main.py --test          run the tests
"""

# Old Pythons must be able to read this file, to be told that they are too old.
import hashlib
import os
import platform
import re
import signal
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed"
NEEDED = (
    "numpy numba scipy PySide6 pyqtgraph platformdirs filelock PIL click rich bs4 tdlab.resources"
    " markdown_it mdit_py_plugins latex2mathml"
)
NEEDED_FOR_TESTS = "pytest pytestqt xdist pytest_timeout hypothesis setuptools gymnasium"

# The versions 3.x of Python for which every library has a wheel, by platform and by the oldest
# release of macOS or glibc. Newer releases come first. .ci/wheels checks this table.
WHEELS = {
    ("win-amd64", (0, 0)): range(11, 16),
    ("win-arm64", (0, 0)): range(12, 15),
    ("macos-arm64", (14, 0)): range(11, 16),
    ("macos-arm64", (13, 0)): range(11, 15),
    ("macos-arm64", (12, 0)): range(11, 14),
    ("macos-x86_64", (12, 0)): range(11, 14),
    ("linux-x86_64", (2, 34)): range(11, 16),
    ("linux-x86_64", (2, 28)): range(11, 14),
    ("linux-aarch64", (2, 39)): range(11, 16),
    ("linux-aarch64", (2, 31)): range(11, 14),
}
DOWNLOADS = "https://www.python.org/downloads/"


def say(message: str) -> None:
    print("tdlab: " + message, file=sys.stderr, flush=True)


def is_ready(testing: bool) -> bool:
    names = NEEDED.split() + (NEEDED_FOR_TESTS.split() if testing else [])
    return all(find_spec(name) for name in names)


def this_system() -> "tuple[str, tuple[int, ...]]":
    """Return the platform that this Python runs as, and the release of macOS or glibc."""
    if platform.system() == "Darwin":  # where one Python may be built for both processors
        name = "macos-" + platform.machine()
        release = platform.mac_ver()[0]
    else:
        name = sysconfig.get_platform()
        release = platform.libc_ver()[1]
    numbers = [int(number) for number in re.findall(r"\d+", release)]
    return name, (*numbers, 0, 0)[:2]


def advice_on_python() -> str:
    """Say which Python to get if the libraries have no wheels for this one; else return ""."""
    name, release = this_system()
    minor = sys.version_info[1]
    if name == "win32":
        return f"This Python is a 32-bit one. Get the 64-bit Python 3.13 from {DOWNLOADS}"
    for (known, oldest), minors in WHEELS.items():
        if name == known and release >= oldest:
            is_free_threaded = sysconfig.get_config_var("Py_GIL_DISABLED")
            if is_free_threaded or platform.python_implementation() != "CPython":
                problem = "The libraries need the standard build of Python."
            elif minor not in minors:
                problem = f"The libraries are not available for Python 3.{minor} on this computer."
            else:
                return ""
            command = "py -" if name.startswith("win") else "python"
            return (
                f"{problem} Versions 3.{minors[0]} to 3.{minors[-1]} work here. "
                f"Get Python 3.13 from {DOWNLOADS} and run: {command}3.13 main.py"
            )
    return (
        "The libraries are not available for this system with any Python. They need 64-bit "
        "Windows, macOS 12 or newer, or a 64-bit Linux with glibc 2.28 or newer (2.31 on ARM)."
    )


def venv_can_start() -> bool:
    """A virtual environment stops working when the Python that made it is uninstalled."""
    settings = VENV / "pyvenv.cfg"
    if not (PYTHON.exists() and settings.exists()):
        return False
    homes = re.findall(r"^home = (.+)$", settings.read_text(encoding="utf-8"), re.MULTILINE)
    return any(any(Path(home).glob("python*")) for home in homes)


def install(testing: bool) -> None:
    """Make or update .venv, unless it already matches pyproject.toml."""
    digest = hashlib.sha256(bytes(HERE) + (HERE / "pyproject.toml").read_bytes()).hexdigest()
    stamp = STAMP.read_text().split() if STAMP.exists() and venv_can_start() else []
    if digest in stamp and ("test" in stamp or not testing):
        return
    say("installing into " + str(VENV) + ". This happens once, and takes a minute or two.")
    if digest not in stamp:
        creation = [sys.executable, "-m", "venv", "--clear", str(VENV)]
        if subprocess.call(creation, stdout=sys.stderr):
            sys.exit("tdlab: cannot make .venv. On Debian or Ubuntu: sudo apt install python3-venv")
    # Otherwise pip prefers a newer source archive to an older wheel, and fails to build it.
    pip = [
        str(PYTHON),
        "-m",
        "pip",
        "install",
        "--disable-pip-version-check",
        "--only-binary=:all:",
    ]
    if subprocess.call([*pip, "-e", ".[test]" if testing else "."], cwd=HERE, stdout=sys.stderr):
        # The table is consulted only now, because wheels for new Pythons keep appearing.
        advice = advice_on_python() or "pip gives the cause above. Mend it and run this again."
        sys.exit("tdlab: the installation failed. " + advice)
    STAMP.write_text(digest + (" test" if testing else ""))  # last, so a broken install is redone


def hand_over(arguments: "list[str]") -> None:
    """Run this file again with the Python in .venv."""
    command = [str(PYTHON), str(HERE / "main.py"), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    if Path(sys.executable).stem == "pythonw":  # python.exe would open a console
        command[0] = str(PYTHON.with_name("pythonw.exe"))
    signal.signal(signal.SIGINT, lambda *_: None)  # the child hears Ctrl+C too, and answers it
    sys.exit(subprocess.call(command))


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("tdlab needs Python 3.11 or newer. " + advice_on_python())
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
