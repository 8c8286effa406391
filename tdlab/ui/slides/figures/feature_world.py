"""Draws a small graph on a page with each state's value as a sum of weights."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from tdlab.explain.symbols import NEXT, OLD
from tdlab.ui.slides.figure import LABEL_SIZE
from tdlab.ui.slides.figures.world import WorldFigure
from tdlab.ui.views.components import touched_values
from tdlab.ui.views.graph.feature_graph import FeatureScene, paint_feature_graph
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import value_scale


class FeatureGraphFigure(WorldFigure):
    """The picture `features`. Its places are the states."""

    def paint(self, painter: QPainter) -> None:
        frame = self.content.frame(self.learner_index)
        if frame is None:
            return
        values = np.fmax.reduce(self.numbers(frame), axis=1)
        read, written = touched_values(frame) if "update" in self.options.marks else ([], [])
        outlines = {state: theme.PARTS[NEXT] for state, _ in read}
        outlines |= {state: theme.PARTS[OLD] for state, _ in written}
        scale = value_scale(np.append(values, 0.0), clip=False)
        scene = FeatureScene(frame, values, outlines, "move" in self.options.marks, scale)
        cards = paint_feature_graph(painter, QRectF(self.rect()), scene, LABEL_SIZE)
        for state, card in enumerate(cards):
            self.places[(frame.config.world.name_state((state,)).lower(),)] = card
