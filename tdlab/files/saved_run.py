"""A run in one file: a zip of its story as text, its plain numbers, and its checkpoints.

The story alone decides the run. Checkpoints are a short cut, taken only where this very tdlab made
them, since kernels trust every index in them. Where the story no longer leads to the plain
numbers, the run goes on from those.
"""

import contextlib
import hmac
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tdlab.compiling.sources import local_secret, source_digest
from tdlab.core import plugins
from tdlab.core.errors import Diverged, InputError
from tdlab.engine.bins import Series
from tdlab.engine.checkpoints import Checkpoint
from tdlab.engine.events import Adopt, Change
from tdlab.engine.future import Future, Mark
from tdlab.engine.playhead import Goal
from tdlab.engine.stores import plain_weights
from tdlab.engine.timeline import Timeline
from tdlab.files.disk import decoded, read_bytes, write_bytes
from tdlab.files.story import Story, read_story, story_text

SUFFIX, STORY, SEAL = ".tdlab", "run.txt", "checkpoints/seal"
LARGEST = 2**30  # bytes, unpacked
CHECKPOINT_BYTES, MOST_CHECKPOINTS = 24 * 2**20, 16
LONGEST_REPLAY = 2_000_000_000  # steps
DAMAGE = (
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
FROM_THE_VALUES = (
    "This run was not replayed here, so it goes on from its saved values, "
    "with its steps counted anew."
)


class Loaded(NamedTuple):
    timeline: Timeline
    who: int
    notice: str


def save_run(path: Path, timeline: Timeline, who: int) -> None:
    write_bytes(path, packed(members_of(timeline, who)))


def members_of(timeline: Timeline, who: int) -> dict[str, bytes | np.ndarray]:
    """Copies, which can be packed while the run goes on."""
    timeline.note_the_end()
    members: dict[str, bytes | np.ndarray] = {STORY: story_text(timeline, who).encode()}
    for index, learner in enumerate(timeline.learners):
        plain = {
            "values": learner.values(),
            "weights": plain_weights(learner.machine.store),
            "counts": learner.machine.sizes.counts.copy(),
            "traces": learner.traces(),
        }
        members |= {f"{index}/{name}": each for name, each in plain.items() if each is not None}
        members[f"{index}/curve"] = _rows(learner.curve())
        for number, future in enumerate(timeline.futures):
            for curve in future.curves[index : index + 1]:
                members[f"{index}/future {number}"] = _rows(curve)
        for event in (
            e for future in timeline.futures for e in future.events[1:2] if isinstance(e, Adopt)
        ):
            members |= {
                f"{index}/adopted weights": event.weights[index],
                f"{index}/adopted counts": event.counts[index],
            }
            members[f"{index}/adopted curve"] = _rows(event.curves[index])
    for number, each in enumerate(_worth_keeping(timeline)):
        members[f"checkpoints/{number}"] = np.array([*each.mark[:2], *each.episodes])
        for index, arrays in enumerate(each.arrays):
            members |= {
                f"checkpoints/{number}/{index}/{i}": array for i, array in enumerate(arrays)
            }
    return members


def _rows(curve: Series) -> np.ndarray:
    return np.column_stack([curve.ends, curve.means])


def _curve(rows: np.ndarray) -> Series:
    rows = rows.astype(float).reshape(-1, 4)
    return Series(rows[:, 0].astype(int), rows[:, 1:], int(rows[0, 0]) if len(rows) else 1)


def _worth_keeping(timeline: Timeline) -> list[Checkpoint]:
    """The one before the present step, and a few that are spread over this future."""
    (head := timeline.playhead()).go_to(max(0, timeline.step - 1))
    head.save()
    ours = [each for each in timeline.checkpoints if timeline.future.passes(each.mark)]
    needed = next(each for each in ours if each.mark == head.mark)
    room = min(MOST_CHECKPOINTS, CHECKPOINT_BYTES // needed.size, len(ours))
    spread = (ours[i] for i in np.linspace(len(ours) - 1, 0, room).astype(int))
    return [needed, *(each for each in spread if each is not needed)]


def packed(members: Mapping[str, bytes | np.ndarray]) -> bytes:
    contents = {}
    for name, member in members.items():
        if isinstance(member, np.ndarray):
            np.save(buffer := io.BytesIO(), member, allow_pickle=False)
            name, member = f"{name}.npy", buffer.getvalue()
        contents[name] = member
    if sum(map(len, contents.values())) > LARGEST:
        raise InputError(f"This run is over the limit of {LARGEST >> 20:,} MB for a file.")
    with zipfile.ZipFile(
        buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for name, content in (contents | {SEAL: _seal(contents)}).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _seal(contents: Mapping[str, bytes]) -> bytes:
    code = [source_digest(), *sorted(module.__name__ for module in plugins.LOADED.values())]
    seal = hmac.new(local_secret(), " ".join(code).encode(), "sha256")
    for name in sorted(set(contents) - {SEAL}):
        seal.update(f"{name} {len(contents[name])}".encode())
        seal.update(contents[name])
    return seal.hexdigest().encode()


def load_run(path: Path, go_on: Callable[[float], bool] = lambda share: True) -> Loaded:
    """During a replay, `go_on` hears of its progress, and may give it up for the values alone."""
    content = read_bytes(path, LARGEST)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST:
                raise InputError(f"{path} unpacks to over the limit of {LARGEST >> 20:,} MB.")
            contents = {name: archive.read(name) for name in archive.namelist()}
        story = read_story(decoded(contents[STORY], path), str(path), path.parent)
        arrays = {
            name.removesuffix(".npy"): np.load(io.BytesIO(member), allow_pickle=False)
            for name, member in contents.items()
            if name.endswith(".npy") and not name.startswith("checkpoints")
        }
        now = _adopted(story, arrays, "")
        futures = list(_futures(story, arrays))
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(
            f"{path} is damaged, or is no saved run ({type(error).__name__})."
        ) from None
    sealed = hmac.compare_digest(contents.get(SEAL, b""), _seal(contents))
    if futures and (sealed or story.step <= LONGEST_REPLAY):
        timeline = Timeline.of(futures, futures[story.present])
        for checkpoint in _checkpoints(contents, timeline) if sealed else ():
            timeline.checkpoints.add(checkpoint, timeline.future)
        with contextlib.suppress(Diverged, InputError):
            all(map(go_on, timeline.seeking(Goal(story.step))))
        found = (plain_weights(each.machine.store) for each in timeline.learners)
        if timeline.step == story.step and all(
            np.array_equal(a, b, equal_nan=True) for a, b in zip(found, now.weights, strict=True)
        ):
            return Loaded(timeline, story.who, "")
    return Loaded(Timeline(story.lineup, [now]), story.who, FROM_THE_VALUES)


def _adopted(story: Story, arrays: Mapping[str, np.ndarray], prefix: str) -> Adopt:
    def each(name: str) -> Iterator[np.ndarray]:
        return (arrays[f"{who}/{prefix}{name}"] for who in range(len(story.lineup.setups)))

    weights, counts = (
        tuple(a.astype(kind) for a in each(name))
        for name, kind in (("weights", float), ("counts", int))
    )
    return Adopt(0, weights, counts, tuple(map(_curve, each("curve"))))


def _futures(story: Story, arrays: Mapping[str, np.ndarray]) -> Iterator[Future]:
    adopted = _adopted(story, arrays, "adopted ") if "0/adopted weights" in arrays else None
    for number, future in enumerate(story.futures):
        names = [f"{who}/future {number}" for who in range(len(story.lineup.setups))]
        future.curves = [_curve(arrays.get(name, np.zeros(0))) for name in names]
        future.events = (future.events[0], *filter(None, [adopted]), *future.events[1:])
        yield future


def _checkpoints(contents: Mapping[str, bytes], timeline: Timeline) -> Iterator[Checkpoint]:
    def array(name: str) -> np.ndarray:
        read = np.load(io.BytesIO(contents[f"checkpoints/{name}.npy"]), allow_pickle=False)
        found = np.zeros(read.shape, read.dtype)
        found[...] = read  # which has stray memory in the gaps between a record's fields
        return found

    events = timeline.future.events
    for number in takewhile(lambda n: f"checkpoints/{n}.npy" in contents, count()):
        step, applied, *episodes = array(str(number)).tolist()
        arrays = [
            [
                array(f"{number}/{who}/{i}")
                for i in range(
                    sum(name.startswith(f"checkpoints/{number}/{who}/") for name in contents)
                )
            ]
            for who in range(len(episodes))
        ]
        lineup = next(e.lineup for e in reversed(events[:applied]) if isinstance(e, Change))
        size = sum(each.nbytes for learner in arrays for each in learner)
        yield Checkpoint(Mark(step, applied, events[applied - 1]), lineup, episodes, arrays, size)
