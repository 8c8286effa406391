"""One update of weights: the active features, the sum that they make, and the bump it adds."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from tdlab.explain.numerals import brief, numeral
from tdlab.explain.wording import NEXT, OLD, words_for
from tdlab.inquiry.anatomy import Anatomy
from tdlab.ui import theme
from tdlab.ui.boxes import column, fill, row, scrolling, yielding
from tdlab.ui.car.surface import Eye, Surface
from tdlab.ui.colours import about_zero, value_scale
from tdlab.ui.labels import label
from tdlab.ui.model.questions import LaidOpen, Question
from tdlab.ui.model.session import Session
from tdlab.ui.panel import AskingPanel
from tdlab.ui.panels.feature_maps import FeatureMap, NetworkDiagram
from tdlab.ui.panels.sheet import ROW_HEIGHT, Entry, Heading, Sheet
from tdlab.ui.plots import new_plot
from tdlab.worlds.continuous import Continuous


class FeaturesPanel(AskingPanel):
    kinds = (LaidOpen,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.headline, self.sum_title = (label(style=s, wrap=True) for s in ("strong", "caption"))
        self.maps = [
            FeatureMap(theme.look.notation.labels("Active at S"), theme.PARTS[OLD]),
            FeatureMap(theme.look.notation.labels("Active at S′"), theme.PARTS[NEXT]),
        ]
        self.network, self.sheet = NetworkDiagram(), Sheet("Largest terms")
        self.sheet.setFixedHeight(7 * ROW_HEIGHT + 6)
        self.surface, self.plot = Surface(Eye()), new_plot("State", "")
        self.surface.turned.connect(self.surface.update)
        self.surface.setMinimumHeight(190)
        self.line = pg.PlotCurveItem(pen=theme.plot_pen(theme.ACCENT, 2), antialias=True)
        self.plot.addItem(self.line)
        self.bump_title, self._maps = (
            label(style="caption"),
            row(*((each, 1) for each in self.maps)),
        )
        bump = yielding(self.bump_title), (self.surface, 1), (self.plot, 1)
        self._parts = column(
            self._maps, self.network, yielding(self.sum_title), self.sheet, *bump, spacing=3
        )
        self._content = column(self.headline, (self._parts, 1), QWidget(), margins=(12, 8, 8, 4))
        fill(self, scrolling(self._content))

    @property
    def figure(self) -> QWidget:
        return self._content

    def questions(self) -> list[Question]:
        return [LaidOpen()]

    def show_answers(self) -> None:
        found = self.session.answers.get(LaidOpen)
        self._parts.setVisible(isinstance(found, Anatomy))
        if not isinstance(found, Anatomy):
            self.headline.setText(str(found or ""))
            return
        self.headline.setText(f"Step {found.told.number:,}: {found.told.subject}")
        flat = len(found.told.setup.world.lattice) <= 2  # features of more axes have no picture
        self._maps.setVisible(found.signals is None and flat)
        self.network.setVisible(found.signals is not None)
        if found.signals:
            self.network.show_signals(found)
        elif flat:
            for index, each in enumerate(self.maps):
                each.show_features(found, index)
        self._show_terms(found)
        self._show_bump(found)

    def _show_terms(self, found: Anatomy) -> None:
        told, factor = found.told, "activation" if found.signals else "feature"
        assert told.update is not None
        value = theme.look.notation.symbols(words_for(told.setup, told.update)["value"])
        value = value.replace("_1", "₁").replace("_2", "₂")
        self.sum_title.setText(
            f"{value} = {numeral(told.update.old, 3)} is this sum of weight × {factor}:"
        )
        rows = [
            [name, numeral(weight, 3), brief(feature), numeral(weight * feature, 3)]
            for name, weight, feature in found.terms
        ]
        if found.others or found.rest:
            start = " and Q₀" * bool(told.setup.settings["initial"])
            rows.append([f"{found.others:,} more{start}", "", "", numeral(found.rest, 3)])
        widths = (
            max((each[0] for each in rows), key=len, default=""),
            "−000.000",
            "0.000",
            "−000.000",
        )
        headings = list(map(Heading, ("", "weight", factor, "product"), widths))
        self.sheet.show_rows(headings, len(rows), lambda r, c: Entry(rows[r][c]))

    def _show_bump(self, found: Anatomy) -> None:
        bump, setup = found.bump, found.told.setup
        name = "ΔQ" if setup.learns_q else "ΔV"
        self.bump_title.setText("" if bump is None else f"{name}, the bump that this update adds:")
        self.surface.setVisible(bump is not None and bump.ndim >= 2)
        self.plot.setVisible(bump is not None and bump.ndim == 1)
        if bump is None:
            return
        scale = about_zero(value_scale(np.append(bump, 0), clip=False))
        if bump.ndim == 1:
            self.line.setData(np.arange(len(bump)), bump)
            self.plot.setRange(xRange=(0, len(bump) - 1), yRange=(scale.low, scale.high))
            return
        world = setup.world
        if isinstance(world, Continuous):  # of further axes, the largest change along them
            self.surface.axes = tuple(zip(world.axes, world.box, strict=True))[:2]
            flat = bump.reshape(*bump.shape[:2], -1)
            bump = np.take_along_axis(flat, np.abs(flat).argmax(axis=2)[..., None], 2)[..., 0]
        else:
            self.surface.axes = (
                ("Row", (0, bump.shape[0] - 1)),
                ("Column", (0, bump.shape[1] - 1)),
            )
        stride = max(bump.shape) // 61 + 1
        self.surface.show_values(
            bump[::stride, ::stride] if min(bump.shape) > 2 * stride else bump, scale, name
        )
