"""The options of a `backups` figure: the backup diagrams of several methods, side by side."""

from dataclasses import dataclass

from tdlab.core.errors import InputError
from tdlab.core.registry import algorithm_name
from tdlab.debugger.comparable_methods import Candidate
from tdlab.io import references
from tdlab.io.text.fields import name_and_pairs
from tdlab.teaching.lessons.figures.page_figure import FigureSource, checked_markup, split_label

OPTIONS = ("learners", "method", "labels", "numbers", "names", "targets")
MAX_METHODS = 8


@dataclass(frozen=True)
class BackupsOptions:
    """Which diagrams a `backups` figure shows: those of its methods, or else of its learners."""

    learner_indices: tuple[int, ...]
    methods: tuple[Candidate, ...]  # which are given the experience of the learner in focus
    labels: tuple[str, ...]  # an empty or missing one is the method's title
    numbers: bool
    names: bool  # of states and actions
    targets: bool  # under the diagrams

    @property
    def item_count(self) -> int:
        return len(self.methods or self.learner_indices)


def read(source: FigureSource) -> BackupsOptions:
    methods = []
    labels = []
    for field in source.all("method"):
        with field.blamed():
            text, label = split_label(field.prose)
            name, pairs = name_and_pairs(text)
            methods.append(Candidate(algorithm_name(name), references.parsed(pairs)))
            labels.append(checked_markup(label))
    if len(methods) > MAX_METHODS:
        raise InputError(f"A figure has room for at most {MAX_METHODS} backup diagrams.")
    if methods and source.get("learners"):
        raise InputError("A backups figure shows learners or methods, not both.")
    numbers = source.switch("numbers", True)
    return BackupsOptions(
        source.learner_indices(),
        tuple(methods),
        source.labels() or tuple(labels),
        numbers,
        source.switch("names", False),
        source.switch("targets", numbers),
    )
