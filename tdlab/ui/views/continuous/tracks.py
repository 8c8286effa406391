"""What is drawn over every picture of the plane: the agent's path, its step and the highlights."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from tdlab.explain import symbols
from tdlab.explain.minibatch import is_sample
from tdlab.tape.record import State
from tdlab.ui.session.interaction import Highlights
from tdlab.ui.views.charts.segments import dashes_along, draw_segments, segments_through
from tdlab.ui.views.continuous.policy_field import PolicyField
from tdlab.ui.views.continuous.section import Section
from tdlab.ui.views.continuous.terrain import Terrain
from tdlab.ui.views.highlights import draw_ring
from tdlab.ui.widgets import theme
from tdlab.ui.worker.frame import VISITS, Frame

NO_POINTS = np.zeros((0, 2))
NO_SEGMENTS = np.zeros((0, 2, 2))
RECENT_STEPS = 60  # of the path that are shown
PATH_OPACITIES = 0.2, 0.5, 0.9  # of its parts, from the oldest


class Tracks(NamedTuple):
    """One learner's marks on the plane. Points are [point, (first axis, second axis)]."""

    path: np.ndarray = NO_POINTS  # of the episode's latest steps
    step: np.ndarray = NO_POINTS  # S and S′; or just where the agent is
    samples: np.ndarray = NO_POINTS  # each S of a minibatch; the last is the one on show
    greedy_path: np.ndarray = NO_POINTS
    picked: np.ndarray = NO_POINTS  # the state of the value that the user has picked, if any
    unvisited: np.ndarray | None = None  # [first axis, second axis]
    goal: float | None = None  # where on the first axis episodes end
    # Where the greedy action and the optimal one change, as [segment, end, axis].
    learned_curve: np.ndarray = NO_SEGMENTS
    optimal_curve: np.ndarray = NO_SEGMENTS
    terrain: Terrain | None = None  # of a world that is a map
    policy: PolicyField | None = None  # to be drawn there as arrows


def tracks_of(frame: Frame, section: Section, highlights: Highlights, goal: float | None) -> Tracks:
    """Return a frame's tracks, projected onto a section."""
    transitions = frame.trail[-RECENT_STEPS:]
    step = [frame.agent] if frame.agent else []
    if frame.moved and not frame.standing_state:
        step.insert(0, frame.moved.record.state)
    visits = frame.extras.get(VISITS)
    unvisited = None
    if visits is not None and frame.step > 0:
        unvisited = section.cut(visits).sum(axis=2) == 0
    path = section.project(np.concatenate([transitions[:1, 0], transitions[:, 1]]))
    return Tracks(
        path=path[section.last_wrap(path) :],
        step=section.project(step),
        samples=section.project(_sampled_states(frame)),
        greedy_path=section.project(highlights.greedy_path),
        picked=section.project([highlights.selected[0]] if highlights.selected else []),
        unvisited=unvisited,
        goal=goal,
    )


def _sampled_states(frame: Frame) -> list[State]:
    shown = frame.shown
    if shown is None or shown.update is None or not is_sample(shown.update):
        return []
    samples = [*shown.record.updates, shown.update] if shown.has("remember") else []
    return [sample.state for sample in samples]


def draw_tracks(
    painter: QPainter,
    tracks: Tracks,
    to_pixels: Callable[[np.ndarray], np.ndarray],
) -> None:
    """Draw the paths, the picked state, and S and S′ in their colours from the formula."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    _draw_curves(painter, tracks, to_pixels)
    if len(tracks.path) > 1:
        parts = np.array_split(_steps_of(tracks.path, tracks, to_pixels)[::-1], len(PATH_OPACITIES))
        for colour, width, strength in (theme.PAPER, 3.2, 0.5), (theme.INK, 1.5, 1.0):
            for segments, opacity in zip(parts[::-1], PATH_OPACITIES, strict=True):
                painter.setPen(theme.pen(theme.faded(colour, opacity * strength), width))
                draw_segments(painter, segments)
    if len(tracks.greedy_path) > 1:
        for colour, width in (theme.BLACK, 4.0), (theme.PATH, 2.2):  # It must show on pale ground.
            painter.setPen(theme.pen(colour, width))
            draw_segments(painter, _steps_of(tracks.greedy_path, tracks, to_pixels))
    painter.setPen(theme.pen(theme.PAPER, 1.5))
    painter.setBrush(theme.brush(theme.PLANNED))
    for number, (x, y) in enumerate(to_pixels(tracks.samples).tolist(), 1):
        radius = 6.0 if number == len(tracks.samples) else 3.4
        painter.drawEllipse(QPointF(x, y), radius, radius)
    roles = symbols.OLD, symbols.NEXT
    for (x, y), part in zip(to_pixels(tracks.step).tolist(), roles, strict=False):
        painter.setBrush(theme.brush(theme.PARTS[part]))
        painter.drawEllipse(QPointF(x, y), 4.5, 4.5)
    if len(tracks.picked):
        x, y = to_pixels(tracks.picked)[0].tolist()
        draw_ring(painter, QPointF(x, y), 6)


def _draw_curves(
    painter: QPainter, tracks: Tracks, to_pixels: Callable[[np.ndarray], np.ndarray]
) -> None:
    """Draw the learned switching curve as a line, and the optimal one as dashes."""
    if len(tracks.learned_curve):
        painter.setPen(theme.pen(theme.INK, 2))
        draw_segments(painter, to_pixels(tracks.learned_curve).reshape(-1, 4))
    if len(tracks.optimal_curve):
        # Its segments are in no order, so a dashed pen would begin anew with each.
        ends = to_pixels(tracks.optimal_curve)
        dashes = dashes_along(ends.reshape(-1, 4))
        for colour, width in (theme.PAPER, 4), (theme.INK, 1.6):
            painter.setPen(theme.pen(colour, width))
            draw_segments(painter, dashes)


def _steps_of(
    path: np.ndarray, tracks: Tracks, to_pixels: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Return a path's segments in pixels. On a map, a jump or a return to the start is NaN."""
    segments = segments_through(to_pixels(path))
    if tracks.terrain is not None:
        lengths = np.abs(np.diff(path, axis=0)).max(axis=1)
        segments[lengths > tracks.terrain.world.longest_step + 1e-9] = np.nan
    return segments
