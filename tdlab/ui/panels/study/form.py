"""The dialog that defines a study, starting from the current configuration."""

import math
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from tdlab.config.compatibility import incompatibility
from tdlab.config.run_config import RunConfig
from tdlab.core.errors import InputError
from tdlab.core.parameter import Choice, Switch
from tdlab.core.registry import ALGORITHMS, WORLDS
from tdlab.experiments.caption import ALWAYS_STATED, describe_range
from tdlab.experiments.measures import MEASURES_OF_ONE_VALUE, TITLES, Measure
from tdlab.experiments.study import (
    COUNTS,
    DEFAULT_STEPS,
    MethodEntry,
    Study,
    describe_settings,
    is_continuing,
    parse_sweep,
    sweep_text,
)
from tdlab.experiments.study_file import parse_study, study_text
from tdlab.io.references import PARAMETERS, ConfigFactory, chosen_in, value_ref_text
from tdlab.io.text.fields import word_text
from tdlab.ui.session.document import source_of
from tdlab.ui.session.session import Session
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import Picker
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row
from tdlab.ui.widgets.text_dialog import TextDialog

DEFAULT_SWEEPS = {
    "alpha": "0.1 to 1 by 0.1",
    "epsilon": "0, 0.05, 0.1, 0.2",
    "gamma": "0.8, 0.9, 0.99, 1",
    "lambda": "0, 0.4, 0.8, 0.9, 0.95, 1",
    "n": "1, 2, 4, 8, 16",
    "planning": "0, 5, 50",
    "kappa": "0, 0.0001, 0.001, 0.01",
    "slip": "0 to 0.4 by 0.1",
}
SCORE_TITLES = {"all": "the whole run", "tenth": "its last tenth", "end": "its very end"}
SHARED_SETTINGS_NOTE = "What you set under Set-up holds for all; the rest is each method's default."
MAX_METHODS_DESCRIBED = 4
MIN_BINNED_EPISODES = 300  # in a study this long, each point is the mean of a bin of episodes
BIN = 10
FIELD_STRETCH = 100  # so that the spacer beside a field counts only while the field is hidden
MIN_STEPS_AFTER_CHANGE = 2000  # in the study that is offered for a world with scheduled changes
GIVEN = "given"  # the score of a study's file, which may be any range
CHECKED = Qt.CheckState.Checked
UNCHECKED = Qt.CheckState.Unchecked


def _bin_for(episodes: int) -> int:
    return BIN if episodes >= MIN_BINNED_EPISODES else 1


def _score_ranges(duration: int) -> dict[str, tuple[int, int] | None]:
    """Return the parts of a run from which the form offers to take its score."""
    last_tenth = duration - math.ceil(duration / 10) + 1, duration
    return {"all": None, "end": (duration, duration), "tenth": last_tenth}


def study_from(session: Session) -> Study:
    """Return a study that compares the session's learners, with a default measure and size."""
    config = session.config
    configs = session.group_config.configs
    world, options = source_of(session.document, config.world)
    overrides = [chosen_in(each) for each in configs]
    if len(configs) == 1:  # methods that are added must solve the same task
        overrides[0] = {"gamma": config.gamma, **overrides[0]}
    shared = {
        name: value
        for name, value in overrides[0].items()
        if all(own.get(name) == value for own in overrides)
    }
    methods = tuple(
        MethodEntry(
            each.algorithm, {name: value for name, value in own.items() if name not in shared}
        )
        for each, own in zip(configs, overrides, strict=True)
    )
    has_true_values = config.method.is_prediction and config.finite
    measure = Measure("rms" if has_true_values else "return")
    runs = 50 if config.finite else 10
    default_episodes = 500 if config.finite and not has_true_values else 100
    episodes = len(config.world.recorded_episodes) or default_episodes
    study = Study(
        world,
        methods,
        {**options, **shared},
        {},
        measure,
        runs,
        episodes,
        seed=config.seed,
        bin=_bin_for(episodes),
    )
    if change_steps := config.world.change_steps:  # Time for the learners to meet the last one.
        steps = change_steps[-1] + max(change_steps[-1], MIN_STEPS_AFTER_CHANGE)
        measure = measure if has_true_values else Measure("cumulative")
        if not any(each.method.is_model_based for each in configs):
            return replace(study, steps=steps, measure=measure, bin=1)
    if is_continuing(study):
        measure = measure if has_true_values else Measure("reward")
        return replace(study, steps=DEFAULT_STEPS, measure=measure, bin=1)
    return study


class CheckList(QListWidget):
    """A list in which a click anywhere on an item toggles its check box."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        item = self.itemAt(event.position().toPoint())
        was = item and item.checkState()
        super().mouseReleaseEvent(event)
        if item and item is self.currentItem():
            item.setCheckState(UNCHECKED if was == CHECKED else CHECKED)


class StudyForm(QDialog):
    """Edits a study's methods, sweeps, measure and size. It accepts only a valid study."""

    def __init__(self, parent: QWidget, study: Study, selected_value: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare over many runs")
        self.accepted_study: Study | None = None
        self._study = study
        self._selected_value = selected_value  # the default subject of the measure "value"
        self._world = ConfigFactory(study.world).world_of(study.overrides)
        suited = [name for name in ALGORITHMS if not incompatibility(name, self._world)]
        others = [MethodEntry(n) for n in suited if all(m.algorithm != n for m in study.methods)]
        self._entries = [*study.methods, *others]
        self.methods = CheckList()
        for title in study.labels:
            QListWidgetItem(title, self.methods).setCheckState(CHECKED)
        for entry in others:
            title = ALGORITHMS[entry.algorithm].title
            QListWidgetItem(title, self.methods).setCheckState(UNCHECKED)
        self.sweeps = [(Picker("Sweep"), QLineEdit()) for _ in range(2)]
        self.measure = Picker("Measure", TITLES)
        self.subject = QLineEdit()
        self.runs = QLineEdit(str(study.runs))
        self.episodes = QLineEdit(str(study.duration))  # or steps, as `unit` says
        self.unit = Picker("Unit", {"episode": "episodes", "step": "steps"})
        self.score = Picker("Score", SCORE_TITLES)
        self.score.setToolTip("The part of each run that a point of the sweep's figure stands for")
        self.error = label(style="error", wrap=True)
        form = QWidget()
        self._form = QFormLayout(form)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.settings_summary = label(style="caption", wrap=True)
        self._form.addRow("Methods", column(self.methods, self.settings_summary, spacing=4))
        for title, (picker, values) in zip(("Sweep", "and"), self.sweeps, strict=True):
            self._form.addRow(title, row(picker, (values, FIELD_STRETCH), None))
            picker.picked.connect(lambda name, values=values: self._on_sweep(name, values))
        self._form.addRow("Measure", row(self.measure, (self.subject, FIELD_STRETCH), None))
        self._form.addRow("Runs", row(self.runs, label("of"), self.episodes, self.unit))
        self._score_row = row(self.score, None)
        self._form.addRow("Score from", self._score_row)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Compare", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        fill(self, column((form, 1), self.error, buttons, margins=(16, 14, 16, 14), spacing=8))
        self.resize(560, 540)
        self.methods.itemChanged.connect(lambda _: self._offer_sweeps())
        self.measure.picked.connect(self._on_measure)
        self._fill_in(study)
        self.unit.picked.connect(self._on_unit)

    def _fill_in(self, study: Study) -> None:
        self._offer_sweeps(*study.sweeps)
        for (_, field), (name, values) in zip(self.sweeps, study.sweeps.items(), strict=False):
            field.setText(sweep_text(name, values))
        self.unit.pick(study.unit)
        self.measure.pick(study.measure.name)
        self.subject.setText(str(study.measure).partition(" of ")[2])
        ranges = _score_ranges(study.duration)
        score = next((name for name in ranges if ranges[name] == study.score), GIVEN)
        given = {GIVEN: describe_range(study, study.score)} if study.score else {}
        self.score.offer(SCORE_TITLES | given if score == GIVEN else SCORE_TITLES, score)

    def _checked_methods(self) -> list[MethodEntry]:
        return [
            each
            for i, each in enumerate(self._entries)
            if self.methods.item(i).checkState() == CHECKED
        ]

    def _offer_sweeps(self, *names: str) -> None:
        """Offer the parameters that apply to the checked methods, and select `names` if given."""
        study = self._study
        swept = [picker.value if picker.options else "" for picker, _ in self.sweeps]
        swept[: len(names)] = names
        applicable = {*swept, *self._world.rules}
        if isinstance(study.world, str):
            applicable.update(WORLDS[study.world].options)
        descriptions = []
        for entry in self._checked_methods():
            settings = RunConfig(
                self._world, entry.algorithm, {**study.overrides, **entry.overrides}
            ).settings
            applicable.update(settings)
            fixed = {
                name: settings[name]
                for name in ALWAYS_STATED
                if name in settings and name not in swept
            }
            title = ALGORITHMS[entry.algorithm].title
            descriptions.append(f"{title}: {', '.join(describe_settings(fixed))}")
        summary = "\n".join([*descriptions[:MAX_METHODS_DESCRIBED], SHARED_SETTINGS_NOTE])
        self.settings_summary.setText(theme.appearance.notation.prose(summary))
        titles = {
            name: f"{parameter.title} {parameter.symbol}"
            for name, parameter in PARAMETERS.items()
            if name in applicable
        }
        for (picker, values), name in zip(self.sweeps, swept, strict=True):
            picker.offer({"": "nothing", **titles}, name)
            values.setVisible(bool(name))
        self._form.setRowVisible(2, any(swept))  # the second sweep
        self._form.setRowVisible(self._score_row, any(swept))

    def _on_sweep(self, name: str, values: QLineEdit) -> None:
        parameter = PARAMETERS.get(name)
        all_options = ""
        if isinstance(parameter, Choice):
            all_options = ", ".join(map(str, parameter.options))
        elif isinstance(parameter, Switch):
            all_options = "no, yes"
        values.setText(DEFAULT_SWEEPS.get(name, all_options))
        values.setPlaceholderText("such as 1, 2, 5   or   1 to 9 by 2")
        self._offer_sweeps()

    def _on_unit(self, unit: str) -> None:
        """Offer a run length that suits the unit, unless the user has typed one."""
        if not self.episodes.isModified():
            steps = self._study.steps or DEFAULT_STEPS
            self.episodes.setText(str(steps if unit == "step" else self._study.episodes))

    def _on_measure(self, name: str) -> None:
        action = word_text(self._world.action_names[0])
        self.subject.setVisible(name in ("share", *MEASURES_OF_ONE_VALUE))
        self.subject.setText(action if name == "share" else self._selected_value)
        self.subject.setToolTip(
            "ACTION, or ACTION in STATE" if name == "share" else "STATE, or STATE ACTION"
        )

    def accept(self) -> None:
        try:
            self.accepted_study = self._read_study()
        except InputError as error:
            self.error.setText(str(error))
        else:
            super().accept()

    def _read_study(self) -> Study:
        """Return the study that the form describes, or raise an InputError."""
        chosen = [
            parse_sweep(picker.value, values.text())
            for picker, values in self.sweeps
            if picker.value
        ]
        sweeps = dict(chosen)
        if len(sweeps) < len(chosen):
            raise InputError("Sweep two different parameters.")
        runs = int(COUNTS["runs"].parse(self.runs.text()))
        unit = self.unit.value
        duration = int(COUNTS[f"{unit}s"].parse(self.episodes.text()))
        subject = "" if self.subject.isHidden() else f" of {self.subject.text()}"
        measure = Measure.parse(self.measure.value + subject)
        old = self._study
        methods = tuple(self._checked_methods())
        study = replace(old, methods=methods, measure=measure, runs=runs, steps=0)
        if unit == "step":
            study = replace(study, steps=duration)
        else:
            study = replace(study, episodes=duration)
        study = study.with_sweeps(sweeps)
        if (measure, unit, duration) != (old.measure, old.unit, old.duration):
            size = 1 if study.steps else _bin_for(duration)
            study = replace(study, limits=None, bin=size)
        study = replace(study, score=_score_ranges(duration).get(self.score.value, old.score))
        _ = study.arms  # building them checks every combination of settings
        return study


def ask_for_study(parent: QWidget, session: Session, study: Study | None = None) -> None:
    """Let the user edit a study, by default one of the session's learners, and start it."""
    form = StudyForm(parent, study or study_from(session), _selected_value_text(session))
    form.exec()
    form.deleteLater()
    if form.accepted_study:
        session.studies.start(form.accepted_study)


def _selected_value_text(session: Session) -> str:
    """Name the value that the user has selected, or else one at the start state."""
    config = session.config
    value_ref = session.interaction.value_ref
    if value_ref and value_ref.find_in(config):
        return value_ref_text(value_ref._replace(component=0))
    if config.learns_q:
        return f"start {word_text(config.world.action_names[0])}".strip()
    return "start"


def edit_as_text(parent: QWidget, session: Session, study: Study) -> None:
    """Let the user edit a study in its file format, and start it."""
    note = "The study as its file holds it. docs/studies.md lists all that it can say."
    dialog = TextDialog(
        parent, "Study", note, study_text(study), lambda text: parse_study(text, "Study", Path())
    )
    if edited := dialog.answer():
        session.studies.start(edited)
