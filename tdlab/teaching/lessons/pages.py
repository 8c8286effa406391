"""Reads one page of a lesson: its run, its study, its figures, its controls and its stages."""

from dataclasses import replace
from pathlib import Path

from tdlab.config.compatibility import DEFAULT_ALGORITHM, algorithm_for
from tdlab.core.errors import InputError
from tdlab.core.panels import STUDY, WORLD
from tdlab.experiments.study_file import NAMES as STUDY_FIELDS
from tdlab.experiments.study_file import study_of
from tdlab.io import references
from tdlab.io.runs import events_format
from tdlab.io.text.fields import TextField, once_each, report_indented_fields
from tdlab.teaching.lessons import format_1
from tdlab.teaching.lessons.controls import parse_button, parse_slider
from tdlab.teaching.lessons.figures.page_figure import FigureSource, checked_markup, one_of
from tdlab.teaching.lessons.figures.panel import PanelOptions, parse_panel
from tdlab.teaching.lessons.figures.reading import PageFigures
from tdlab.teaching.lessons.lesson import Page
from tdlab.teaching.lessons.markup import as_markup
from tdlab.teaching.lessons.stages import STAGE_FIELDS, StageReader, check_one_line
from tdlab.timeline.events import Event

ONE_LINE_FIELDS = ("plugin", "seed", "leader")
LIMITS = {"figure": 8, "slider": 3, "button": 4}  # on the lines of one name
PAGE_FIELDS = (*events_format.NAMES, "path", "events", "study", "show", "main", "stage", *LIMITS)
# With those of a world or a study, and those of format 1.
ALL_FIELDS = ("page", "map", *PAGE_FIELDS, *STAGE_FIELDS, *STUDY_FIELDS, *format_1.PAGE_FIELDS)
NESTING_FIELDS = ("figure", "change", "callout", "stage")  # which have options on indented lines
PANEL_FOR_KIND = {
    "study": STUDY,
    "curves": "Learning curve",
    "formula": "Update",
    "backups": "Update",
}


def parse_page(heading: TextField, fields: list[TextField], folder: Path) -> Page:
    """Parse a page from its `page` line and its other lines, with the lesson's defaults."""
    for field in fields:
        with field.blamed():
            one_of("line", field.name, [*PAGE_FIELDS, *STAGE_FIELDS])
            if field.name == "stage" and field.value:
                raise InputError("The lines of a stage go below “stage:”, indented.")
    _check_first_stage_is_first(fields)
    stages = [[field for field in fields if field.name in STAGE_FIELDS]]
    stages += [field.inner for field in fields if field.name == "stage"]
    own_fields = [field for field in fields if field.name in PAGE_FIELDS]
    once_each(own_fields, repeatable=("plugin", "learner", "show", "stage", *LIMITS))
    for each in own_fields, *stages:
        plain_fields = [field for field in each if field.name not in NESTING_FIELDS]
        report_indented_fields(plain_fields, ALL_FIELDS)
    page = _page_with_run(heading, own_fields, folder)
    page = _with_content(page, own_fields, stages, folder, checks_markup=True)
    return replace(page, title=checked_markup(heading.value), shown=_sandbox_panels(page))


def parse_format_1_page(heading: TextField, fields: list[TextField], folder: Path) -> Page:
    """As `parse_page`, for a lesson of format 1."""
    if not any(field.name == "learner" for field in fields):
        events_format.group_config_of(fields, folder)  # It says that a learner is missing.
    own_fields, stages = format_1.converted(fields)
    report_indented_fields(fields, ALL_FIELDS)
    page = _page_with_run(heading, own_fields, folder)
    shown = format_1.default_panels(dict(page.shown), page.study is not None)
    own_fields += format_1.figure_lines(fields, page.group_config, shown)
    own_fields += format_1.control_lines(fields, page.group_config, shown)
    page = _with_content(page, own_fields, stages, folder, checks_markup=False)
    return replace(page, title=as_markup(heading.value), shown=shown, is_composed=False)


def _check_first_stage_is_first(fields: list[TextField]) -> None:
    """Refuse a line that was probably meant for the stage above it, and lacks its indentation."""
    first_line = min((field.line for field in fields if field.name == "stage"), default=None)
    for field in fields:
        if first_line and field.name in STAGE_FIELDS and field.line > first_line:
            with field.blamed():
                raise InputError(
                    f"Indent this {field.name} under its stage, or move it above the first stage."
                )


def _page_with_run(heading: TextField, fields: list[TextField], folder: Path) -> Page:
    """Return a page that has its run, its study and its `show` lines, but no stages yet."""
    has_run = any(field.name == "learner" for field in fields)
    run_fields = fields if has_run else [*fields, _default_learner(heading, fields, folder)]
    group_config, source, options = events_format.group_config_of(run_fields, folder)
    events: tuple[Event, ...] = ()
    study = None
    shown: dict[str, list[str]] = {}
    for field in fields:
        with field.blamed():
            if field.name in ONE_LINE_FIELDS:
                check_one_line(field)
            if field.name in ("path", "events") and events:
                raise InputError("A page has a path or events, not both.")
            if field.name == "path":
                events = tuple(events_format.path_of(field, group_config))
            elif field.name == "events":
                events = tuple(events_format.events_of(field.inner, group_config, folder))
            elif field.name == "show":
                panel, switches = parse_panel(field.prose)
                if shown.setdefault(panel, switches) != switches:
                    raise InputError(f"{panel} is shown twice. Give all its switches on one line.")
            elif field.name == "study":
                study = study_of(field.inner, folder, source, **options)
                _ = study.arms  # Building them now reports a bad study at this line.
    if STUDY in shown and study is None:
        raise InputError("This page shows the study, but has none.")
    return Page(
        title="",
        source=source,
        options=options,
        group_config=group_config,
        events=events,
        study=study,
        stages=(),
        sliders=(),
        buttons=(),
        shown=shown,
        has_run=has_run,
        line=heading.line,
    )


def _default_learner(heading: TextField, fields: list[TextField], folder: Path) -> TextField:
    """Return the `learner` line with which the sandbox of a page without a run opens."""
    algorithm = DEFAULT_ALGORITHM
    for field in fields:
        if field.name == "world":
            with field.blamed():
                world = references.ConfigFactory(references.world_in(field, folder)).world_of({})
            algorithm = algorithm_for(world, DEFAULT_ALGORITHM)
    return heading._replace(name="learner", value=algorithm, more=[])


def _with_content(
    page: Page,
    fields: list[TextField],
    stages: list[list[TextField]],
    folder: Path,
    checks_markup: bool,
) -> Page:
    """Add the figures, the controls and the stages."""
    source = FigureSource("", [], folder, page.group_config if page.has_run else None, page.study)
    figures = PageFigures(source)
    sliders = []
    buttons = []
    for name, limit in LIMITS.items():
        for count, field in enumerate((each for each in fields if each.name == name), 1):
            with field.blamed():
                if count > limit:
                    raise InputError(f"A page has room for at most {limit} {name}s.")
                if name == "figure":
                    figures.add(field)
                elif not page.has_run:
                    raise InputError(f"A {name} needs a run. Add a line such as “learner: sarsa”.")
                elif name == "slider":
                    sliders.append(parse_slider(field.prose, page.group_config))
                else:
                    buttons.append(parse_button(field.prose))
    reader = StageReader(source, figures, checks_markup)
    for stage_fields in stages:
        reader.read(stage_fields)
    return replace(page, stages=reader.stages(), sliders=tuple(sliders), buttons=tuple(buttons))


def _sandbox_panels(page: Page) -> dict[str, list[str]]:
    """Return the panels of a page's `show` lines, or else those that are nearest its figures."""
    if page.shown:
        return dict(page.shown)
    shown: dict[str, list[str]] = {}
    for figure in page.stages[0].figures:
        if isinstance(figure.options, PanelOptions):
            shown.setdefault(figure.options.panel, list(figure.options.switches))
        elif figure.kind in PANEL_FOR_KIND:
            shown.setdefault(PANEL_FOR_KIND[figure.kind], [])
    return shown if STUDY in shown else {WORLD: [], **shown}
