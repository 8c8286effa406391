"""Lets a saved run open with its values and curves although its plug-in fails to load.

A stand-in is a generated plug-in with the failed one's methods and parameters, which refuses to
take a step. It is loaded under the failed one's path, so the real one replaces it once that loads.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from tdlab.core import catalogue, plugins
from tdlab.core.errors import InputError
from tdlab.core.plugin_entries import RESERVED_NAMES, RESERVED_PARAMETERS
from tdlab.core.registry import ALGORITHMS, RegistryEntry
from tdlab.io.text.fields import TextField, fields_of, name_and_pairs

# Text from a file enters this template only through repr, so none of it can become code.
TEMPLATE = '''
from typing import NamedTuple

from tdlab.core.plugins import PluginFailed
from tdlab.plugin import Number, algorithm

own = [
    Number(name=name, title=name, help="", default=0, low=-1e15, high=1e15) for name in {own!r}
]

@algorithm(
    {name!r},
    target="?",
    parameters=[*{known!r}, *own],
    learns_q={learns_q!r},
    traced={traced!r},
    needs_table={needs_table!r},
)
class StandIn{number}(NamedTuple):
    """Its plug-in did not load, so it cannot take a step."""

    gamma: float

    def learn(self, agent, t):
        raise PluginFailed({reason!r})
'''

_STAND_INS: dict[str, RegistryEntry] = {}  # the latest stand-in for each method's name


def load_stand_ins(text: str, path: Path, arrays: Mapping[str, np.ndarray]) -> str:
    """Register stand-ins for those methods of a manifest whose plug-in has failed to load.

    Return the notice for the user, or "" if the run needs no stand-in.
    """
    if not plugins.FAILED:
        return ""
    fields = fields_of(text.splitlines()[1:], str(path), 2)
    failed_paths = _failed_plugins(fields, path.parent)
    if not failed_paths:
        return ""
    missing = _settings_of_missing_methods(fields, failed_paths)
    if not missing:  # An earlier version of the plug-in is still loaded.
        return ""
    failures = "\n".join(plugins.FAILED[failed] for failed in failed_paths)
    reason = f"This run cannot take or replay a step, because its plug-in did not load: {failures}"
    methods = [name_and_pairs(field.prose)[0] for field in fields if field.name == "learner"]
    source = ""
    for number, (name, settings) in enumerate(missing.items()):
        learner_index = methods.index(name) if name in methods else 0
        known = {key for key, text in settings.items() if _is_in_catalogue(key, text)}
        source += TEMPLATE.format(
            name=name,
            number=number,
            known=sorted(known),
            own=sorted(settings.keys() - known),
            learns_q=_has_action_values(arrays[f"{learner_index}/values"]),
            traced=f"{learner_index}/traces" in arrays,
            # Any method that can use features has `bins`, even while it uses a table.
            needs_table=settings.get("values", "table") == "table" and "bins" not in settings,
            reason=reason,
        )
    for failed in failed_paths:
        plugins.load_source(failed, source.encode())
    _STAND_INS.update({name: ALGORITHMS[name] for name in missing})
    return f"{reason}\nIt opens with its values and curves. Keep the file to go on from it later."


def _is_in_catalogue(name: str, text: str) -> bool:
    """Return whether a setting may be the catalogue's, and not a plug-in's own of that name."""
    try:
        catalogue.LEARNING[name].parse(text)
    except (KeyError, InputError):
        return name in RESERVED_PARAMETERS
    return True


def _is_defined_in(name: str, paths: Sequence[Path]) -> bool:
    """Return whether one of these plug-ins seems to take the name of a built-in method."""
    if name in RESERVED_NAMES or ALGORITHMS[name].source.startswith(plugins.PREFIX):
        return False
    sources = (code.lower() for path, code in plugins.SOURCES.values() if path in paths)
    return any(name.encode() in code.replace(b"_", b"-") for code in sources)


def _has_action_values(values: np.ndarray) -> bool:
    return values.shape[-1] > 1


def _failed_plugins(fields: Sequence[TextField], folder: Path) -> list[Path]:
    """Return the manifest's plug-ins that failed to load. Raise NeedsCode for one never tried."""
    failed_paths = []
    for field in fields:
        if field.name != "plugin":
            continue
        if failed := plugins.failed_path(field.value):
            failed_paths.append(failed)
        else:
            plugins.require(field.value, folder)
    return failed_paths


def _settings_of_missing_methods(
    fields: Sequence[TextField], failed_paths: Sequence[Path]
) -> dict[str, dict[str, str]]:
    """Return every setting that the run ever has, for each method with no real implementation."""
    missing: dict[str, dict[str, str]] = defaultdict(dict)
    for field in _learner_fields(fields):
        name, settings = name_and_pairs(field.prose)
        settings.pop("seed", None)
        settings.pop("run", None)
        is_missing = name not in ALGORITHMS or ALGORITHMS[name] is _STAND_INS.get(name)
        if is_missing or _is_defined_in(name, failed_paths):
            missing[name] |= settings
    return missing


def _learner_fields(fields: Sequence[TextField]) -> Iterator[TextField]:
    """Yield the `learner` fields of the saved step, of every future and of every change."""
    for field in fields:
        if field.name == "learner":
            yield field
        elif field.name in ("future", "events", "change"):
            yield from _learner_fields(field.inner)
