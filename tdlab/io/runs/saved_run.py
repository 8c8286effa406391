"""Reads and writes a saved run, which is a zip archive that numpy.load can open.

It holds the manifest as text, each learner's values and curves as arrays, and some checkpoints.
"""

import contextlib
import io
import platform
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tdlab.core import plugins
from tdlab.core.errors import InputError
from tdlab.core.notices import report_skipped
from tdlab.core.paged_copy import PagedCopy
from tdlab.engine.bins import Series
from tdlab.engine.learner import Learner
from tdlab.engine.value_functions import copy_weights
from tdlab.io.disk import read_bytes, write_bytes
from tdlab.io.runs import program_format
from tdlab.io.runs.manifest import Manifest, SavedPoint, manifest_text, read_manifest
from tdlab.io.runs.restoring import PAGES, Restorer
from tdlab.io.runs.stand_in import load_stand_ins
from tdlab.io.runs.stored_arrays import stored_form
from tdlab.io.worlds.gym_file import using_environment
from tdlab.jit.sources import digest, source_digest
from tdlab.timeline.checkpoints import Checkpoint
from tdlab.timeline.events import LoadWeights
from tdlab.timeline.future import TimelinePoint
from tdlab.timeline.timeline import QUICK_REPLAY, Timeline
from tdlab.worlds.gym import GymWorld

SUFFIX = ".tdlab"
STORY = "run.txt"
INSTALLATION = "installation.txt"
MAX_FILE_BYTES = 2**31  # bytes, unpacked
SEEK_CHECKPOINT_BYTES = 24 * 2**20  # for the checkpoints that only shorten a seek
MAX_SEEK_CHECKPOINTS = 16
DAMAGED_FILE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    OverflowError,
    OSError,
    RuntimeError,
    MemoryError,
)


class Loaded(NamedTuple):
    """A run that has been read from a file."""

    timeline: Timeline
    learner_index: int  # the learner in focus
    notice: str  # what could not be restored, or ""


class Snapshot(NamedTuple):
    """A copy of all that goes into the file, which can be written while the run goes on."""

    manifest: Manifest
    results: dict[str, np.ndarray]  # values, weights and curves, by their names in the file
    checkpoints: list[Checkpoint]  # in the order of `manifest.checkpoints`


def is_saved_run(path: Path) -> bool:
    """Whether a file has the suffix of a saved run, or is a zip archive with a manifest."""
    if path.suffix.lower() == SUFFIX:
        return True
    with contextlib.suppress(OSError, zipfile.BadZipFile):
        if path.is_file():
            with zipfile.ZipFile(path) as archive:
                return STORY in archive.namelist()
    return False


def save_run(path: Path, timeline: Timeline, learner_index: int) -> None:
    write_bytes(path, packed(snapshot_of(timeline, learner_index)))


# Writing


def snapshot_of(timeline: Timeline, learner_index: int) -> Snapshot:
    """Copy what is to be saved. Call this on the thread that owns the timeline."""
    timeline.record_end_curves()
    futures = {future: replace(future) for future in timeline.futures}
    checkpoints = _checkpoints_to_save(timeline)
    saved_points = [
        SavedPoint(next(f for f in futures.values() if f.descends_from(each.point)), each.point)
        for each in checkpoints
    ]
    ends = [SavedPoint(future, future.point_at(future.end)) for future in futures.values()]
    manifest = Manifest(
        group_config=timeline.group_config,
        step=timeline.step,
        learner_index=learner_index,
        futures=list(futures.values()),
        present=futures[timeline.future],
        checkpoints=saved_points,
        unverified=_unverified_points(timeline, [*saved_points, *ends], checkpoints),
    )
    return Snapshot(manifest, dict(_result_arrays(timeline)), checkpoints)


def _result_arrays(timeline: Timeline) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each learner's arrays other than checkpoints, with their names in the file."""
    initial_weights = [
        each for each in timeline.future.events[1:2] if isinstance(each, LoadWeights)
    ]
    for learner_index, learner in enumerate(timeline.learners):
        yield f"{learner_index}/values", learner.values()
        yield f"{learner_index}/weights", copy_weights(learner.loop.value_function)
        yield f"{learner_index}/counts", learner.loop.step_sizes.counts.copy()
        if (traces := learner.traces()) is not None:
            yield f"{learner_index}/traces", traces
        yield f"{learner_index}/curve", _curve_to_rows(learner.curve())
        for number, future in enumerate(timeline.futures):
            if future.curves:
                yield (
                    f"{learner_index}/future {number}",
                    _curve_to_rows(future.curves[learner_index]),
                )
        for event in initial_weights:
            yield f"{learner_index}/adopted weights", event.weights[learner_index]
            yield f"{learner_index}/adopted counts", event.counts[learner_index]
            yield f"{learner_index}/adopted curve", _curve_to_rows(event.curves[learner_index])


def _curve_to_rows(curve: Series) -> np.ndarray:
    return np.column_stack([curve.ends, curve.means])


def _checkpoints_to_save(timeline: Timeline) -> list[Checkpoint]:
    """Choose the present, the step before it for its explanation, and a few to shorten a seek."""
    future = timeline.future
    step = timeline.step
    present = timeline.present.checkpoint()
    chosen = [present]
    count = min(MAX_SEEK_CHECKPOINTS, future.end // QUICK_REPLAY)
    chosen += timeline.checkpoints.spread_over(future, count, SEEK_CHECKPOINT_BYTES)
    chosen += _checkpoints_after_unverified(timeline)
    # A checkpoint shortly before the present makes stepping back quick, if it is small enough.
    recent_step = max(0, step - QUICK_REPLAY) if present.size < SEEK_CHECKPOINT_BYTES else step - 1
    start = timeline.checkpoints.latest(future, lambda each: each.step < step)
    start_step = start.step if start else 0
    if step and not timeline.saved_past.between(future, start_step, step - 1):
        playhead = timeline.playhead(saves=False, start=start)
        for target_step in max(start_step, recent_step), step - 1:
            playhead.go_to(target_step)
            chosen.append(playhead.checkpoint())
    if start_step > recent_step:
        earlier = timeline.checkpoints.latest(future, lambda each: each.step <= recent_step)
        if earlier:
            chosen.append(earlier)
    distinct = {each.point: each for each in chosen if each.step or each is present}
    return sorted(distinct.values(), key=lambda each: each.point[:2])


def _checkpoints_after_unverified(timeline: Timeline) -> Iterator[Checkpoint]:
    """Yield the checkpoints at which a future goes on after an unverified interval.

    They must be saved, because a replay may not reproduce them.
    """
    past = timeline.saved_past
    for checkpoint in (each.expected for each in past.intervals):
        if isinstance(checkpoint, Checkpoint) and any(
            future.descends_from(checkpoint.point) and not past.ahead_of(future, checkpoint.step)
            for future in timeline.futures
        ):
            yield checkpoint


def _unverified_points(
    timeline: Timeline, saved_points: list[SavedPoint], checkpoints: list[Checkpoint]
) -> set[TimelinePoint]:
    """Return the points that a replay from the previous checkpoint is not known to reproduce."""
    if not timeline.saved_past.intervals:
        return set()
    unverified = set()
    for future, point in saved_points:
        earlier = (c for c in checkpoints if c.step < point.step and future.descends_from(c.point))
        first = max((each.step for each in earlier), default=0)
        if timeline.saved_past.between(future, first, point.step):
            unverified.add(point)
    return unverified


def packed(snapshot: Snapshot, notes_choices: bool = False) -> bytes:
    """Return the file's content. See `manifest_text` for `notes_choices`."""
    manifest = manifest_text(snapshot.manifest, notes_choices).encode()
    arrays = dict(snapshot.results)
    world = snapshot.manifest.group_config.world
    if world.program:
        arrays |= program_format.program_arrays(world.program)
    learners = {}  # one for each configuration, to supply the names of its arrays
    page_numbers: dict[int, int] = {}  # by the id of a page, so that each is stored once
    for number, checkpoint in enumerate(snapshot.checkpoints):
        for learner_index, config in enumerate(checkpoint.group_config.configs):
            if config not in learners:
                learners[config] = Learner(config)
            stored = stored_form(learners[config], checkpoint.arrays[learner_index])
            for name, array in stored.items():
                if isinstance(array, PagedCopy):
                    numbers = [
                        page_numbers.setdefault(id(p), len(page_numbers)) for p in array.pages
                    ]
                    arrays |= {
                        f"{PAGES}/{n}": page for n, page in zip(numbers, array.pages, strict=True)
                    }
                    array = np.array(numbers)
                arrays[f"checkpoints/{number}/{learner_index}/{name}"] = array
    if len(manifest) + sum(array.nbytes + 1024 for array in arrays.values()) > MAX_FILE_BYTES:
        raise InputError(f"This run is over the limit of {MAX_FILE_BYTES >> 20:,} MB for a file.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(STORY, manifest)
        archive.writestr(INSTALLATION, _installation_digest(manifest))
        if world.program:
            description = program_format.program_description(world, world.program)
            archive.writestr(program_format.DESCRIPTION, description)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def _installation_digest(manifest: bytes) -> bytes:
    """Hash all that decides a replay. If a file has the same hash, it needs no verification."""
    modules = sorted(module.__name__ for module in plugins.LOADED.values())
    system = platform.system(), platform.release(), platform.machine(), platform.node()
    return digest(" ".join([source_digest(), *system, *modules]).encode(), manifest).encode()


# Reading


def load_run(path: Path, env: Any = None) -> Loaded:
    """Read a saved run. Raise NeedsCode if it needs a plug-in that the user has not asked for.

    `env` is the environment of a live world, which no file can hold.
    """
    content = read_bytes(path, MAX_FILE_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise InputError(
                    f"{path} unpacks to over the limit of {MAX_FILE_BYTES >> 20:,} MB."
                )
            members = {name: archive.read(name) for name in archive.namelist()}
        arrays = {
            name.removesuffix(".npy"): np.load(io.BytesIO(members.pop(name)), allow_pickle=False)
            for name in list(members)
            if name.endswith(".npy")
        }
        initial_weights = None
        if "0/adopted weights" in arrays:
            initial_weights = _read_weights(arrays, "adopted ")
        text = members[STORY].decode("utf-8-sig")  # not normalised, so that names stay as saved
        plugin_notice = load_stand_ins(text, path, arrays)
        program_world = None
        if description := members.get(program_format.DESCRIPTION):
            program_world = program_format.read_program_world(description.decode(), arrays)
        with using_environment(env):
            manifest = read_manifest(text, path, initial_weights, program_world)
        world = manifest.group_config.world
        is_live = GymWorld.or_none(world) is not None and not world.program
        if env is not None and not is_live:
            report_skipped(str(path), "env", "the file holds its whole world")
        _add_curves(manifest, arrays)
        is_same_installation = members.get(INSTALLATION) == _installation_digest(members[STORY])
        restorer = Restorer(manifest, arrays, _read_weights(arrays, ""))
        # A live environment is not in the file, so it may have changed on any installation.
        timeline = restorer.timeline(is_same_installation and not is_live)
        notice = plugin_notice or _close_past_without_environment(timeline) or restorer.notice
        return Loaded(timeline, manifest.learner_index, notice)
    except plugins.NeedsCode:
        raise
    except InputError as error:
        if path.name in str(error):
            raise
        raise error.about(str(path)) from None
    except DAMAGED_FILE_ERRORS as error:
        raise InputError(
            f"{path} is damaged, or is no saved run ({type(error).__name__})."
        ) from None


def _close_past_without_environment(timeline: Timeline) -> str:
    """If a run lacks its environment, make that the reason why no step replays. Return a notice."""
    world = timeline.group_config.world
    if GymWorld.or_none(world) is None or not world.validation_error:
        return ""
    reason = f"{world.title} {world.validation_error}."
    for interval in timeline.saved_past.intervals:
        interval.has_failed = True
        interval.failure_message = reason
    return f"This run opens with its values and curves. {reason}"


def _curve_from_rows(rows: np.ndarray) -> Series:
    rows = rows.astype(float).reshape(-1, 4)
    if not (np.abs(rows[:, 0]) < 2**60).all():
        raise ValueError("The episodes of a curve are no counts.")
    bin_width = int(rows[0, 0]) if len(rows) else 1
    return Series(rows[:, 0].astype(int), rows[:, 1:], bin_width)


def _read_weights(arrays: Mapping[str, np.ndarray], prefix: str) -> LoadWeights:
    """Return every learner's weights, counts and curve, from the arrays with this name prefix."""
    learner_count = sum(f"{index}/weights" in arrays for index in range(len(arrays)))
    prefixes = [f"{index}/{prefix}" for index in range(learner_count)]
    return LoadWeights(
        step=0,
        weights=tuple(arrays[f"{each}weights"].astype(float) for each in prefixes),
        counts=tuple(arrays[f"{each}counts"].astype(int) for each in prefixes),
        curves=tuple(_curve_from_rows(arrays[f"{each}curve"]) for each in prefixes),
    )


def _add_curves(manifest: Manifest, arrays: Mapping[str, np.ndarray]) -> None:
    """Give each future its saved learning curves."""
    learner_indices = range(len(manifest.group_config.configs))
    for number, future in enumerate(manifest.futures):
        # If the futures were unreadable, the only one left ends at the saved step.
        name = "curve" if manifest.problem else f"future {number}"
        future.curves = [
            _curve_from_rows(arrays.get(f"{index}/{name}", np.zeros(0)))
            for index in learner_indices
        ]
