"""Shows a stage of a lesson without a window, and reads what a viewer would see on it.

    def test_the_three_targets_differ(slides):
        screen = slides.show("three-targets", "One move")
        assert {-6.4, -3.16, -2.8} <= set(screen.numbers("backups"))

The tests in `tests/ui/slides` get the fixture `slides` from their conftest. The layout of
every built-in stage is checked by `test_every_lesson.py`, so other tests need check only claims.
"""

import hashlib
import os
import pickle
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QWidget

from tdlab.engine.loop import NO_LIMIT
from tdlab.experiments.study_file import study_lines
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.app.slide_export import SlideRenderer
from tdlab.ui.slides import layout
from tdlab.ui.worker.kernel_loader import KernelLoader
from tests.support import text_layout
from tests.ui.conftest import SOLVER

FORMAT_1_LESSONS = Path(__file__).parents[1] / "samples" / "format-1-lessons"
NUMBER = re.compile(r"(?<![\w.])[−+]?\d+(?:,\d{3})*(?:\.\d+)?")
# A page that goes no further than this is interpreted, and so needs no kernel.
INTERPRETED_STEPS = 3000
INTERPRETED_EPISODES = 100
INTERPRETED_OUTCOMES = 1000  # of one state, which a sweep adds up in each step
INTERPRETED_SECONDS = 1.5  # after which a kernel is compiled all the same
LEAST_OPACITY = 0.5  # What is fainter has not been revealed yet.


class TextRun(NamedTuple):
    text: str
    box: QRectF  # on the slide, from its origin to its advance
    ink: QRectF


class _LegibleTextEngine(text_layout.RecordingEngine):
    def __init__(self):
        super().__init__()
        self.legible = []

    def drawTextItem(self, origin, item):
        painter = self.painter()
        count = len(self.runs)
        super().drawTextItem(origin, item)
        if len(self.runs) > count and painter.opacity() >= LEAST_OPACITY:
            size = item.font().pixelSize()
            width = QFontMetricsF(item.font()).horizontalAdvance(item.text())
            box = QRectF(origin.x(), origin.y() - size, width, 1.25 * size)
            ink = text_layout.ink_of(item.font().toString(), item.text()).translated(origin)
            if painter.hasClipping() and not painter.clipBoundingRect().intersects(ink):
                return  # as in a cell outside those on show
            to_slide = painter.deviceTransform()  # It alone holds an embedded widget's position.
            self.legible.append(TextRun(item.text(), to_slide.mapRect(box), to_slide.mapRect(ink)))


def _joined(runs):
    """Join runs in the order in which they were drawn, with a space wherever one is seen."""
    pieces = []
    for before, run in zip([None, *runs], runs, strict=False):
        gap = before and abs(run.box.left() - before.box.right())
        goes_on = before and gap < 1.5 and abs(run.box.top() - before.box.top()) < run.box.height()
        pieces += ["" if goes_on else " ", run.text]
    return " ".join("".join(pieces).split())


def numbers_in(text):
    return [float(each.replace("−", "-").replace(",", "")) for each in NUMBER.findall(text)]


class Screen:
    """What one stage has drawn. A part is a figure's name, "title" or "words" (the band)."""

    def __init__(self, renderer):
        self._scene = scene = renderer.scene
        like = QWidget()
        like.resize(layout.WIDTH, layout.HEIGHT)
        device = text_layout.RecordingDevice(like)
        device.engine = _LegibleTextEngine()
        with QPainter(device) as painter:
            renderer.paint(painter, layout.SLIDE)
        self.runs = device.engine.legible
        self.problems = renderer.problems
        band = QRectF(0, scene.band.top, layout.WIDTH, scene.band.height)
        self._boxes = {None: layout.SLIDE, "title": layout.TITLE, "words": band, **scene.boxes}

    def text(self, part=None):
        """Return the text within a part, or on the whole slide, callouts included."""
        box = self._boxes[part]
        return _joined([run for run in self.runs if box.contains(run.box.center())])

    def numbers(self, part=None):
        return numbers_in(self.text(part))

    def figure(self, name):
        """Return a figure's widget. It holds good only until another stage is shown."""
        return self._scene.figures[name]

    def lines(self, name):
        """Return the y values of each line or series that a study, curves or chart has drawn."""
        return [getattr(each, "y", each) for each in self.figure(name).plotted]

    @property
    def faults(self):
        """Facts and callouts that found nothing, and text over other text or off the slide."""
        faults = [
            f"{run.text!r} is cut off" for run in self.runs if not layout.SLIDE.contains(run.ink)
        ]
        runs = sorted(self.runs, key=lambda run: run.ink.top())
        for index, first in enumerate(runs):
            for second in runs[index + 1 :]:
                if second.ink.top() >= first.ink.bottom():
                    break
                if first.text != second.text and first.ink.intersects(second.ink):
                    faults.append(f"{first.text!r} overlaps {second.text!r}")
        return self.problems + faults


@cache
def lesson_with_seed(name, seed):
    """Return a built-in lesson whose runs and studies have their seeds moved on by `seed`."""
    lesson = find_lesson(name)
    pages = []
    for page in lesson.pages:
        configs = tuple(replace(each, seed=each.seed + seed) for each in page.group_config.configs)
        study = page.study and replace(page.study, seed=page.study.seed + seed)
        group_config = replace(page.group_config, configs=configs)
        pages.append(replace(page, group_config=group_config, study=study) if seed else page)
    return replace(lesson, pages=tuple(pages))


class Slides:
    """Shows stages, one at a time."""

    def __init__(self, renderer):
        self.renderer = renderer

    def show(self, lesson, page, stage=-1, seed=0):
        """Show a stage, counted from 1 or from the end, and read it.

        `lesson` is a lesson or a built-in one's name. `page` is a number from 1, or words that
        only one title has.
        """
        if isinstance(lesson, str):
            lesson = lesson_with_seed(lesson, seed)
        if isinstance(page, str):
            [page] = [n for n, each in enumerate(lesson.pages, 1) if page in each.title]
        _compile_if_long(lesson.pages[page - 1])
        self.renderer.show(lesson, page - 1, stage - 1 if stage > 0 else stage)
        return self.read()

    def read(self):
        self.renderer.settle()
        return Screen(self.renderer)

    def move_slider(self, parameter, value):
        page = self.renderer.scene.content.page
        [slider] = [each for each in page.sliders if each.parameter.name == parameter]
        self.renderer.scene.controls.sliders[parameter].setValue(slider.values.index(value))
        return self.read()

    def press(self, label):
        self.renderer.scene.controls.buttons[label].click()
        self.renderer.settle()
        while self.renderer.session.playback.playing:
            self.renderer.settle()
        return self.read()

    def faults_of(self, lesson):
        """Show every stage of a lesson, and return its faults by (page, stage)."""
        lesson = lesson_with_seed(lesson, 0) if isinstance(lesson, str) else lesson
        faults = {
            (number, stage): self.show(lesson, number, stage).faults
            for number, page in enumerate(lesson.pages, 1)
            for stage in range(1, len(page.stages) + 1)
        }
        return {place: found for place, found in faults.items() if found}


def _is_long(page):
    moments = [stage.moment for stage in page.stages]
    moments += [fact.moment for stage in page.stages for fact in stage.facts if fact.moment]
    model = page.group_config and page.group_config.world.model_or_none
    has_costly_steps = bool(model) and model.moves.size > INTERPRETED_OUTCOMES
    return has_costly_steps or any(
        INTERPRETED_STEPS < steps < NO_LIMIT or INTERPRETED_EPISODES < episodes < NO_LIMIT
        for steps, episodes, _ in (moment.goal for moment in moments)
    )


def _compile_if_long(page):
    if _is_long(page):
        for learner in page.timeline().learners:
            if not learner.kernel.why_slow:
                learner.kernel.load(learner.arguments())


def _compile_if_slow(_loader, kernel, arguments):
    """Stand in for the window's loader. A few episodes may hold very many steps."""
    if kernel._interpreted_seconds > INTERPRETED_SECONDS:
        kernel.load(arguments)


class _RendererWithSharedStudies(SlideRenderer):
    """Keeps the results of studies in a folder, so that a run of the tests computes each once."""

    def __init__(self, folder):
        self._folder = folder
        self._loaded = {}
        super().__init__()

    def results_of(self, study):
        if study not in self._loaded:
            path = self._folder / hashlib.sha256(study_lines(study).encode()).hexdigest()
            if not path.exists():
                partial = path.with_suffix(f".{os.getpid()}")
                partial.write_bytes(pickle.dumps(super().results_of(study)))
                with suppress(PermissionError):  # On Windows, another worker may be reading it.
                    partial.replace(path)
            self._loaded[study] = pickle.loads(path.read_bytes())
        return self._loaded[study]


@pytest.fixture(scope="module")
def slide_renderer(themed, tmp_path_factory):
    root = tmp_path_factory.getbasetemp()
    # The workers of one run of the tests have their folders side by side.
    folder = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "studies"
    folder.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(KernelLoader, "request", _compile_if_slow)
        patch.setattr("tdlab.ui.worker.solver_client.WorkerProcess", lambda: SOLVER)
        with _RendererWithSharedStudies(folder) as renderer:
            yield renderer


@pytest.fixture
def slides(slide_renderer):
    slide_renderer.session.lesson_state.open(None)  # so that no slider stays where it was left
    return Slides(slide_renderer)
