"""A grid's marks keep off its numbers, and its steps are animated."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from tdlab.explain.symbols import NEXT, OLD
from tdlab.io.resolve import built_in
from tdlab.ui.views.grid.placement import Placement
from tdlab.ui.views.grid.renderer import GridRenderer
from tdlab.ui.views.grid.scene import GridScene
from tdlab.ui.views.grid.viewport import Viewport
from tdlab.ui.views.step_animation import StepProgress
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.pictures import finish_animations
from tests.support.driver import count_colour, pixels
from tests.support.text_layout import drawn_texts, text_faults


def painted(viewport, scene, progress=None):
    image = QImage(*viewport.widget_size, QImage.Format.Format_RGBX8888)
    image.fill(theme.PAPER)
    with QPainter(image) as painter:
        GridRenderer().paint(painter, viewport, scene.world, scene, progress or StepProgress())
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)


def within(picture, box):
    box = box.toAlignedRect()
    return picture[box.top() : box.bottom() + 1, box.left() : box.right() + 1]


def near(picture, colour):
    return np.abs(picture - list(bytes.fromhex(colour[1:]))).max(axis=-1) < 12


@pytest.mark.parametrize(
    ("world", "changes", "kind"),
    [
        ("cliff", {}, "Q"),
        ("cliff", {}, "V"),
        ("windy", {"moves": 8, "stay": True}, "Q"),
        ("russell-norvig", {}, "Q"),
        ("gridworld", {}, "Q"),
    ],
)
def test_no_mark_changes_a_pixel_of_any_number(start, world, changes, kind):
    app = start(world)
    app.window.resize(*((1920, 1080) if changes else (1280, 720)))
    app.choose("algorithm", "q-learning")
    app.session.editor.edit("moves", built_in(world).with_changes(**changes))
    app.settle()
    if not app.view.numbers.isChecked():
        app.click(app.view.numbers)
    app.click(app.view.value_kind.buttons[kind])
    app.go_to(300)
    app.click_at(2.5, 0.85)
    app.keys("g")
    canvas = app.view.canvas
    for _ in range(2):
        app.keys(".")
        app.answered()
        finish_animations(canvas)
        scene, viewport = canvas.scene, canvas.viewport
        assert bool(scene.geometry.actions) == (kind == "Q")
        assert text_faults(canvas) == []
        bare = GridScene.of(scene.frame, by_action=kind == "Q", show_arrows=False, show_step=False)
        marked, bare = painted(viewport, scene), painted(viewport, replace(bare, layer=scene.layer))
        assert (marked != bare).any()
        placement = Placement(viewport, scene.geometry, has_numbers=True)
        numbers = [each.box for each in drawn_texts(canvas) if not placement.is_clear(each.box)]
        assert len(numbers) >= scene.world.acting_cells.sum()
        for box in numbers:
            if viewport.visible_rect.contains(box):
                assert np.array_equal(within(marked, box), within(bare, box))


def test_a_small_grid_has_numbers_and_a_frame_passes_behind_an_exits_tag(start):
    app = start("russell-norvig")
    assert app.view.numbers.isChecked()
    app.click(app.view.numbers)
    app.keys("d")
    app.session.interaction.click((2,))
    while app.keys([Qt.Key.Key_Right]).agent != (
        3,
    ):  # The move may slip. The last one reads the exit's value.
        app.session.interaction.click((2,))
    scene, viewport = app.view.canvas.scene, app.view.canvas.viewport
    assert not scene.show_numbers
    marked, bare = painted(viewport, scene), painted(viewport, replace(scene, show_step=False))
    cell = viewport.box((0, 3))
    assert near(within(marked, cell), theme.PARTS[NEXT]).sum() > 500
    tag = QRectF(cell.left() + 3, cell.top() + 3, 50, 16)
    assert np.array_equal(within(marked, tag), within(bare, tag))


def test_the_move_is_an_arrow_in_its_own_direction(app):
    app.keys(["d", Qt.Key.Key_Up, Qt.Key.Key_Up, Qt.Key.Key_Right])
    canvas = app.view.canvas
    finish_animations(canvas)
    rows, columns = np.nonzero(near(pixels(canvas), theme.PARTS[OLD]))
    start, end = canvas.viewport.centre((1, 0)), canvas.viewport.centre((1, 1))
    assert start.x() < min(columns) and (start.x() + end.x()) / 2 < max(columns) < end.x()
    assert np.ptp(rows) < canvas.viewport.cell_size / 3


def test_a_part_of_a_grid_is_painted_only_within_its_box(app):
    scene = GridScene.of(app.go_to(200))
    viewport = Viewport.showing((4, 12), range(1, 3), range(4, 7), QRectF(50, 40, 330, 200))
    assert viewport.visible_rect == QRectF(65, 40, 300, 200)
    assert viewport.box((1, 4)) == QRectF(65, 40, 100, 100)
    ys, xs = np.nonzero(~near(painted(viewport, scene), theme.PAPER))
    assert (xs.min(), ys.min()) == (pytest.approx(65, abs=3), pytest.approx(40, abs=3))
    assert np.ptp(xs) == pytest.approx(300, abs=6)


def test_the_scale_of_the_cliff_holds_from_the_first_step(app):
    scales = set()
    for step in 0, 1, 2, 3, 50, 500:
        app.go_to(step)
        scales.add((app.view.colour_bar.scale.low, app.view.colour_bar.scale.high))
    assert scales == {(-15, 0)}


def test_the_agent_glides_and_then_the_value_travels(app):
    app.go_to(600)
    canvas, animation = app.view.canvas, app.view.canvas.animation
    assert animation.progress == (1, 1)  # seeking jumps
    while True:
        record = app.keys(".").shown.record
        if record.state != record.next_state == (record.landing,):
            break
    scene, viewport = replace(canvas.scene, show_arrows=False, show_trail=False), canvas.viewport
    animation.start()
    animation.setCurrentTime(animation.duration() // 5)
    assert 0 < animation.progress.glide < 1 and animation.progress.travel == 0

    start, end = (
        viewport.centre(scene.world.cell(s[0])) for s in (record.state, record.next_state)
    )
    for glide, centre in (0, start), (1, end):
        picture = painted(viewport, scene, StepProgress(glide, 0))
        assert near(picture[round(centre.y()), round(centre.x())], theme.INK)
    orange = [
        near(painted(viewport, scene, StepProgress(1, travel)), theme.PARTS[NEXT]).sum()
        for travel in (0.5, 1)
    ]
    assert orange[0] > orange[1] + 100
    finish_animations(canvas)
    assert animation.progress == (1, 1)
    assert count_colour(canvas, theme.PARTS[NEXT]) > 0


def test_only_the_next_step_is_animated_and_only_if_there_is_time(app):
    first, second, third = (app.go_to(step).shown for step in (10, 11, 12))
    animation = app.view.canvas.animation
    for explanation, seconds, runs in (
        (first, 9, False),
        (second, 9, True),
        (third, 0, False),
        (first, 9, False),
        (third, 9, False),
    ):
        animation.follow(explanation, seconds)
        assert (animation.progress != (1, 1)) == runs
