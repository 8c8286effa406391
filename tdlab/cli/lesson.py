"""`tdlab lesson` opens a lesson in the window, or writes a page's figure to files."""

from collections.abc import Sequence
from pathlib import Path

from tdlab.api.run import Run
from tdlab.cli.compare import check_figure_options, run_study
from tdlab.cli.progress import progress
from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.core.panels import STUDY
from tdlab.io.disk import check_target
from tdlab.teaching.lessons.figures.panel import PanelOptions
from tdlab.teaching.lessons.figures.study import StudyOptions
from tdlab.teaching.lessons.lesson import Lesson, Page
from tdlab.teaching.lessons.reading import find_lesson


def open_lesson(name: str, page_number: str | None) -> int:
    """Open the window on a page, by default the first. Return the window's exit status."""
    lesson = find_lesson(name)
    page_index = _page_index(lesson, page_number, default=0)
    from tdlab.ui.app.launch import launch

    return launch("cliff", lambda window: window.session.lesson_state.open(lesson, page_index))


def export_lesson(
    name: str, page_number: str | None, outputs: Sequence[Path], size: str | None
) -> None:
    """Write the figure of a page, by default the lesson's main figure."""
    lesson = find_lesson(name)
    page_index = _page_index(lesson, page_number, default=lesson.main)
    export_page(lesson, page_index, outputs, size)


def export_stages(name: str, page_number: str | None, folder: Path, size: str | None) -> None:
    """Write every stage of a lesson, or of one page, as a picture, and then contact sheets."""
    lesson = find_lesson(name)
    numbers = _page_indices(lesson, page_number)
    from tdlab.ui.app.slide_export import SLIDE_SIZE, export_slides

    pixels = catalogue.PIXELS.parse(size or SLIDE_SIZE)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    for path, problems in export_slides(lesson, numbers, folder, Path(name).stem, pixels):
        print(path)
        for problem in problems:
            print(f"    {problem}")


def export_handout(name: str, page_number: str | None, path: Path) -> None:
    """Write the handout of a lesson, or of one page."""
    lesson = find_lesson(name)
    numbers = _page_indices(lesson, page_number)
    check_target(path, [".pdf"], "--handout")
    from tdlab.ui.app.handout import write_handout

    with progress("Drawing the pages") as report:
        for fraction in write_handout(lesson, numbers, path):
            report(fraction)
    print(path)


def _page_indices(lesson: Lesson, page_number: str | None) -> Sequence[int]:
    return [_page_index(lesson, page_number, 0)] if page_number else range(len(lesson.pages))


def _page_index(lesson: Lesson, page_number: str | None, default: int) -> int:
    if not page_number:
        return default
    return int(catalogue.count("--page", 1, len(lesson.pages)).parse(page_number)) - 1


def export_page(lesson: Lesson, number: int, outputs: Sequence[Path], size: str | None) -> None:
    """Write a page's figure, as its last stage has it: as a picture, or to a .csv as its data."""
    check_figure_options(outputs, size)
    page = lesson.pages[number]
    panel, switches = _main_panel(page)
    if panel == STUDY and page.study:
        results = run_study(page.study)
        view = switches[0] if switches else None
        for output in outputs:
            results.save(output, view, size)
        print(results.caption)
        return

    tables = [output for output in outputs if output.suffix.lower() == ".csv"]
    pictures = [output for output in outputs if output not in tables]
    if tables and not page.has_run:
        raise InputError(f"Page {number + 1} has no run, and so no values for {tables[0]}.")
    stage = page.stages[-1 if page.is_composed else 0]
    run = Run.on(page.timeline(), stage.moment.goal.learner_index)
    with progress("Learning") as report:
        for fraction in run.timeline.iter_seek(stage.moment.goal):
            report(fraction)
    for output in tables:
        run.export_values(output)
    if pictures and page.is_composed:
        from tdlab.ui.app.slide_export import export_figures

        export_figures(lesson, number, pictures, size)
    elif pictures:
        from tdlab.ui.app.offscreen import export_view

        for output in pictures:
            export_view(run, output, " / ".join([panel, *switches]), size, stage.value_ref)


def _main_panel(page: Page) -> tuple[str, Sequence[str]]:
    """Return the panel that a page's first figure stands for, if any, with its switches."""
    if not page.is_composed:
        return next(iter(page.shown.items()))
    match [figure.options for figure in page.stages[-1].figures]:
        case [StudyOptions(view=view), *_]:
            return STUDY, [view]
        case [PanelOptions(panel=panel, switches=switches), *_]:
            return panel, switches
    return "", []
