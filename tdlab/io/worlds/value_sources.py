"""Puts into a world the tables that initial=, chances= and features= give, directly or as files."""

import io
import os
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tdlab.config.run_config import RunConfig
from tdlab.core.errors import InputError, quoted
from tdlab.core.notices import report_skipped
from tdlab.io.disk import LARGEST_FILE, decoded, read_bytes
from tdlab.io.text.table import is_numeric, listed
from tdlab.io.worlds.feature_tables import read_features
from tdlab.io.worlds.value_tables import read_entries
from tdlab.worlds.finite.finite_world import WHOLE_STATE, Entries, FiniteWorld
from tdlab.worlds.world import World

POLICY = "chances"
INITIAL = "initial"
FEATURES = "features"
FILE_NAME = re.compile(r"[^\n]*\.[A-Za-z][A-Za-z0-9]{1,6}")
TABLE_TEXT = re.compile(r"[:=\n\[{]|,.*,")  # as opposed to one number
NPY_SIGNATURE = b"\x93NUMPY"
ZIP_SIGNATURE = b"PK\x03\x04"
PICKLE_SIGNATURE = re.compile(rb"\x80[\x02-\x05]")
SAVING_ADVICE = (
    "Save plain numbers, with np.save or np.savetxt, or print a dictionary to a text file."
)


def pop_state_tables(parameters: dict[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """Remove the tables from parameters, and return them. A file's path is relative to `folder`."""
    tables = {}
    for name in POLICY, INITIAL, FEATURES:
        value = parameters.get(name)
        if _is_file_name(value):
            tables[name] = folder / parameters.pop(name)
        elif value is not None and (name != INITIAL or _is_table(value)):
            tables[name] = parameters.pop(name)
    return tables


def _is_file_name(value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, os.PathLike)
    is_entry = re.search(r"[:=] ", value)
    return bool(FILE_NAME.fullmatch(value) and not is_entry and not is_numeric(value))


def _is_table(value: Any) -> bool:
    if isinstance(value, str):
        return TABLE_TEXT.search(value) is not None
    return np.iterable(value) or hasattr(value, "to_csv")


def with_state_tables(world: World, tables: Mapping[str, Any]) -> World:
    """Return the world with the policy, initial values and features from `pop_state_tables`."""
    for name, value in tables.items():
        finite_world = FiniteWorld.or_none(world)
        if finite_world is None:
            raise InputError(f"{name} by state needs a world with a table.")
        if name == FEATURES:
            source = str(value) if isinstance(value, Path) else name
            content = _content_of(value, finite_world) if isinstance(value, Path) else value
            world = world.with_changes(features=read_features(content, finite_world, source))
            continue
        if isinstance(value, Path):
            entries = _read_file(value, finite_world, name == POLICY)
        else:
            entries = read_entries(value, finite_world, name, name == POLICY)
        world = world.with_changes(**{"policy" if name == POLICY else "starting": entries})
    return world


def table_mention(value: Any) -> str:
    """Return one line that stands for a table in a study's file, wherever that is saved."""
    if isinstance(value, Path):
        return str(value.resolve())
    if isinstance(value, Mapping):
        text = " ".join(repr(dict(value)).split())
    else:
        text = value if isinstance(value, str) else str(np.asarray(value).tolist())
    if '"' in text or hasattr(value, "to_csv"):
        raise InputError("A study's file cannot hold this table. Give the method a file of it.")
    return "; ".join(text.splitlines())


def following_policy(parameters: Mapping[str, Any], tables: Mapping[str, Any]) -> dict[str, Any]:
    """Return the parameters, with a policy among `tables` followed unless they say otherwise."""
    is_followed = POLICY in tables and "target" not in parameters
    return {"policy": "fixed", **parameters} if is_followed else dict(parameters)


def report_unused_values(config: RunConfig, tables: Mapping[str, Any]) -> None:
    """Say so if features or initial values were given that this set-up has no use for."""
    uses_features = config.value_function_kind == "matrix"
    if FEATURES in tables and not uses_features:
        reason = f"values={config.value_function_kind} has no use for them"
        if not config.supports_features:
            reason = f"{config.algorithm} needs a table here"
        report_skipped(FEATURES, "the matrix", reason)
    if INITIAL in tables and uses_features:
        reason = "features start from weights; give initial_weights instead"
        report_skipped(INITIAL, "the values", reason)
    if INITIAL in tables and not config.learns_q:
        rows = FiniteWorld.require(config.world).starting.values()
        if any(action != WHOLE_STATE for row in rows for action in row):
            reason = f"{config.algorithm} learns state values here"
            report_skipped(INITIAL, "the action values", reason)


def _content_of(path: Path, world: FiniteWorld) -> np.ndarray | str:
    """Return the array or the text that a file holds."""
    content = read_bytes(path)
    if PICKLE_SIGNATURE.match(content):
        raise InputError(f"{path} is a pickle, and opening one can run any code. {SAVING_ADVICE}")
    if content.startswith(ZIP_SIGNATURE):
        return _array_in_archive(content, path, world)
    if content.startswith(NPY_SIGNATURE):
        return _array_of(content, path)
    return decoded(content, path)


def _read_file(path: Path, world: FiniteWorld, probabilities: bool) -> Entries:
    entries = read_entries(_content_of(path, world), world, str(path), probabilities)
    if not entries:
        raise InputError(f"{path} has no numbers for any state in which an action is taken.")
    return entries


def _array_of(content: bytes, path: Path) -> np.ndarray:
    """Read the content of a .npy file."""
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
        if array.dtype.kind == "U":  # Python trusts NumPy's code points, which may be damaged.
            array.astype(array.dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
        return array
    except Exception as error:  # NumPy lets the errors of the parsers that it uses through
        if "allow_pickle" in str(error):
            raise InputError(
                f"{path} holds Python objects, and opening those can run any code. {SAVING_ADVICE}"
            ) from None
        raise InputError(f"{path} is a damaged NumPy file: {quoted(error)}.") from None


def _array_in_archive(content: bytes, path: Path, world: FiniteWorld) -> np.ndarray:
    """Read a .npz file: its only array, or the values that tdlab exported."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = [name[:-4] for name in archive.namelist() if name.endswith(".npy")]
            chosen = ["values", "actions"] if "values" in names else names
            members = {}
            for name in [name for name in chosen[:2] if name in names]:
                with archive.open(f"{name}.npy") as member:
                    members[name] = member.read(LARGEST_FILE + 1)
    except Exception as error:  # each method of compression has errors of its own
        raise InputError(f"{path} is a damaged archive: {quoted(error)}.") from None
    if not names:
        raise InputError(f"{path} holds no NumPy array. Save a spreadsheet as CSV.")
    if "values" not in names and len(names) > 1:
        raise InputError(f"{path} holds {listed(names)}. Save one array, or name it values.")
    if any(len(member) > LARGEST_FILE for member in members.values()):
        raise InputError(f"{path} unpacks to more than the limit of {LARGEST_FILE // 2**20} MB.")
    if others := [name for name in names if name not in members]:
        report_skipped(str(path), listed(others), "only the array named values is read")
    array, *actions = (_array_of(member, path) for member in members.values())
    if actions and array.ndim == 2:
        return _in_order_of(world, array, [str(name) for name in actions[0].ravel()], path)
    return array


def _in_order_of(
    world: FiniteWorld, array: np.ndarray, actions: list[str], path: Path
) -> np.ndarray:
    """Arrange exported action values by name, since worlds may order the same actions otherwise."""
    if sorted(actions) != sorted(world.action_names) or array.shape[1] != len(actions):
        raise InputError(
            f"{path} has the actions {listed(actions or ['none'])}, "
            f"and {world.title} has {listed(world.action_names)}."
        )
    return array[:, [actions.index(name) for name in world.action_names]]
