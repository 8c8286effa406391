"""Draws the backup diagrams of several methods side by side, each over its target."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from tdlab.debugger.compare_targets import Target
from tdlab.explain.diagram import FOLD, MAX_LEVELS, DiagramNode, diagram_of
from tdlab.explain.explanation import Explanation
from tdlab.explain.symbols import RESULT, Span
from tdlab.teaching.lessons.figures.backups import BackupsOptions
from tdlab.teaching.lessons.markup import as_markup
from tdlab.ui.slides.drawing import CENTRED, draw_unknown, markup_size, opacity
from tdlab.ui.slides.figure import FADED, SMALL_SIZE, SlideFigure
from tdlab.ui.slides.figures.backup_tree import TOP, TreePainter, depth_of, room_below
from tdlab.ui.widgets import mathtext, theme
from tdlab.ui.widgets.rich_text import draw_text, fitted_size
from tdlab.ui.worker.slide_queries import FigureReading, TargetReading

TITLE_SIZE = 25
TARGET_SIZE = 24
TARGET_HEIGHT = 46
MAX_EDGE_HEIGHT = 120


class Backup(NamedTuple):
    """One method's update."""

    title: str  # in Markdown
    explanation: Explanation | None
    is_hidden: bool  # its target, by a question
    why_not: str = ""


def _without_numbers(node: DiagramNode) -> DiagramNode:
    children = [_without_numbers(child) for child in node.children]
    arc = node.arc if node.arc == "max" else ""
    name = "" if node.shape == FOLD else node.name
    return replace(node, name=name, value="", edge="", note="", arc=arc, children=children)


class BackupsFigure(SlideFigure):
    """Its items are the diagrams. Those that a later stage reveals are faint."""

    trees: Sequence[DiagramNode | None] = ()  # as last painted

    def readings(self) -> list[FigureReading]:
        focus = self.content.learner_index(None)
        return [
            TargetReading(focus, method.algorithm, tuple(method.overrides.items()))
            for method in self.options.methods
        ]

    def _backups(self) -> list[Backup]:
        options: BackupsOptions = self.options
        content = self.content
        hidden = content.stage.hidden.updates
        backups = []
        for method, reading in zip(options.methods, self.readings(), strict=True):
            target = content.readings.get(reading)
            if not isinstance(target, Target):
                target = Target(method.title, None, why_not=str(target or ""))
            backups.append(Backup(method.title, target.explanation, bool(hidden), target.why_not))
        for index in () if options.methods else options.learner_indices:
            title = content.learner_title(index)
            backups.append(Backup(title, content.explanation(index), index in hidden))
        labels = [*options.labels, *[""] * len(backups)]
        return [
            backup._replace(title=content.fill(label) or as_markup(backup.title))
            for backup, label in zip(backups, labels, strict=False)
        ]

    def _tree_of(self, backup: Backup) -> DiagramNode | None:
        explanation = backup.explanation
        if explanation is None or explanation.update is None:
            return None
        decimals = min(explanation.formula.decimals, 3)
        config = explanation.config
        # Without action nodes, each transition takes half the height.
        levels = MAX_LEVELS * (1 if config.learns_q or config.world.action_names[1:] else 2)
        tree = diagram_of(explanation.update, config, decimals, backup.is_hidden, levels)
        return tree if self.options.numbers else _without_numbers(tree)

    def paint(self, painter: QPainter) -> None:
        backups = self._backups()
        trees = self.trees = [self._tree_of(backup) for backup in backups]
        width = self.width() / len(backups)
        title_room = QRectF(0, 0, width - 8, 58 if len(backups) > 3 else 34)
        size = min(fitted_size(each.title, title_room, TITLE_SIZE, True) for each in backups)
        title_room.setHeight(
            max(markup_size(each.title, size, width - 8, True).height() for each in backups)
        )
        top = title_room.height() + 10
        bottom = self.height() - TARGET_HEIGHT * self.options.targets
        heights = [
            (bottom - top - TOP - room_below(tree)) / max(depth_of(tree), 1)
            for tree in trees
            if tree
        ]
        edge_height = max(1.0, min([MAX_EDGE_HEIGHT, *heights]))
        used = [TOP + edge_height * depth_of(tree) + room_below(tree) for tree in trees if tree]
        spare = bottom - top - max(used, default=bottom - top)
        # Beside other diagrams, the titles must stay level with theirs.
        is_alone = [each.kind for each in self.content.stage.figures].count(self.figure.kind) == 1
        shift = spare / 2 * is_alone
        for index, (backup, tree) in enumerate(zip(backups, trees, strict=True)):
            box = QRectF(index * width, top + shift, width, bottom - top - spare)
            with opacity(painter, 1.0 if index < self.revealed else FADED):
                title_box = title_room.translated(box.left() + 4, shift)
                draw_text(painter, title_box, backup.title, size, alignment=CENTRED, bold=True)
                places = self._paint_backup(painter, index, backup, tree, box, edge_height)
            for name, place in {"": box, **places}.items():
                self.places[f"#{index + 1}", *name.split()] = place

    def _paint_backup(
        self,
        painter: QPainter,
        index: int,
        backup: Backup,
        tree: DiagramNode | None,
        box: QRectF,
        edge_height: float,
    ) -> dict[str, QRectF]:
        """Draw a diagram with its target, and return the places that callouts can name."""
        if tree is None or backup.explanation is None:
            text = as_markup(backup.why_not or "No update at this step")
            if self.content.frames and (backup.why_not or not self.options.methods):
                draw_text(painter, box, text, SMALL_SIZE, theme.MUTED, CENTRED)
            return {}
        tree_painter = TreePainter(painter, box, edge_height, self.options.names)
        tree_painter.paint(tree)
        if not self.options.targets:
            return tree_painter.places
        line = QRectF(box.left(), box.bottom() + 4, box.width(), TARGET_HEIGHT - 4)
        if backup.is_hidden or index >= self.revealed:
            inset = max(6.0, (line.width() - 140) / 2)
            line.adjust(inset, 0, -inset, 0)
            draw_unknown(painter, line)
        else:
            line = _draw_target(painter, line, backup.explanation)
        return {**tree_painter.places, "target": line}


def _draw_target(painter: QPainter, box: QRectF, explanation: Explanation) -> QRectF:
    """Write the target's arithmetic if it fits, and otherwise only its result."""
    spans = explanation.formula.rows[1].right[1:]
    result = [span for span in spans if span.part == RESULT][-1:]
    choices = [(spans, size) for size in range(TARGET_SIZE, SMALL_SIZE, -1)]
    choices += [((Span("target "), *result), TARGET_SIZE), (tuple(result), TARGET_SIZE)]
    spans, size = next(
        (choice for choice in choices if mathtext.width(*choice) <= box.width() - 14), choices[-1]
    )
    width = mathtext.width(spans, size)
    left = box.center().x() - width / 2
    mathtext.draw(painter, left, box.center().y() + 0.33 * size, spans, size, theme.INK)
    return QRectF(left, box.top() + 6, width, box.height() - 12)
