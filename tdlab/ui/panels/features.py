"""The Features panel: how one update changes the weights of an approximate value function."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from tdlab.config.value_ref import subscripted
from tdlab.debugger.weight_update import WeightUpdate
from tdlab.explain.number_format import brief, numeral
from tdlab.explain.symbols import NEXT, OLD, template_symbols
from tdlab.ui.panels.feature_maps import FeatureMap, NetworkDiagram
from tdlab.ui.session.session import Session
from tdlab.ui.views.continuous.camera import Camera
from tdlab.ui.views.continuous.surface import Surface
from tdlab.ui.views.panel import QueryPanel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.colours import value_scale
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, scrolling, shrinkable
from tdlab.ui.widgets.plots import new_plot
from tdlab.ui.widgets.text_table import ROW_HEIGHT, ColumnHeader, TableCell, TextTable
from tdlab.ui.worker.queries import Query, WeightUpdateQuery

MAX_SURFACE_POINTS = 61  # along each axis


class FeaturesPanel(QueryPanel):
    """Shows the active features, the sum that gives a value, and the change in all values."""

    query_types = (WeightUpdateQuery,)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.headline = label(style="strong", wrap=True)
        self.sum_title = label(style="caption", wrap=True)
        self.maps = [
            FeatureMap(theme.appearance.notation.labels("Active at S"), theme.PARTS[OLD]),
            FeatureMap(theme.appearance.notation.labels("Active at S′"), theme.PARTS[NEXT]),
        ]
        self.network = NetworkDiagram()
        self.table = TextTable("Largest terms")
        self.table.setFixedHeight(7 * ROW_HEIGHT + 6)
        self.surface = Surface(Camera())
        self.plot = new_plot("State", "")
        self.surface.turned.connect(self.surface.update)
        self.surface.setMinimumHeight(220)
        self.line = pg.PlotCurveItem(pen=theme.plot_pen(theme.ACCENT, 2), antialias=True)
        self.plot.addItem(self.line)
        self.change_title = label(style="caption")
        self._maps = row(*((each, 1) for each in self.maps))
        change = shrinkable(self.change_title), (self.surface, 1), (self.plot, 1)
        self._parts = column(
            self._maps, self.network, shrinkable(self.sum_title), self.table, *change, spacing=3
        )
        self._content = column(self.headline, (self._parts, 1), QWidget(), margins=(12, 8, 8, 4))
        fill(self, scrolling(self._content))

    @property
    def figure(self) -> QWidget:
        return self._content

    def needed_queries(self) -> list[Query]:
        return [WeightUpdateQuery()]

    def show_answers(self) -> None:
        answer = self.session.queries.answers.get(WeightUpdateQuery)
        self._parts.setVisible(isinstance(answer, WeightUpdate))
        if not isinstance(answer, WeightUpdate):
            self.headline.setText(str(answer or ""))
            return
        explanation = answer.explanation
        self.headline.setText(f"Step {explanation.number:,}: {explanation.subject}")
        is_network = answer.forward_pass is not None
        has_places = answer.basis is not None and len(answer.basis.extents()) > 0
        has_maps = has_places and len(explanation.config.world.plot_grid) <= 2
        self._maps.setVisible(has_maps)
        self.network.setVisible(is_network)
        if is_network:
            self.network.show_signals(answer)
        if has_maps:
            for index, feature_map in enumerate(self.maps):
                feature_map.show_features(answer, index)
        self._show_terms(answer)
        self._show_value_change(answer)

    def _show_terms(self, weight_update: WeightUpdate) -> None:
        """List the largest products in the sum that gave the old value."""
        explanation = weight_update.explanation
        assert explanation.update is not None
        factor = "activation" if weight_update.forward_pass else "feature"
        symbol = template_symbols(explanation.config, explanation.update)["value"]
        symbol = subscripted(theme.appearance.notation.symbols(symbol))
        old_value = numeral(explanation.update.old, 3)
        self.sum_title.setText(f"{symbol} = {old_value} is this sum of weight × {factor}:")
        rows = [
            [name, numeral(weight, 3), brief(feature), numeral(weight * feature, 3)]
            for name, weight, feature in weight_update.terms
        ]
        if weight_update.others or weight_update.rest:
            title = f"{weight_update.others:,} more"
            if explanation.config.initial_value:
                title += " and Q₀"
            rows.append([title, "", "", numeral(weight_update.rest, 3)])
        headings = [
            ColumnHeader("", max((cells[0] for cells in rows), key=len, default="")),
            ColumnHeader("weight", "−000.000"),
            ColumnHeader(factor, "0.000"),
            ColumnHeader("product", "−000.000"),
        ]
        self.table.show_rows(headings, len(rows), lambda r, c: TableCell(rows[r][c]))

    def _show_value_change(self, weight_update: WeightUpdate) -> None:
        """Plot how the update changed the values of all states, as a line or a surface."""
        change = weight_update.value_changes
        config = weight_update.explanation.config
        name = "ΔQ" if config.learns_q else "ΔV"
        self.change_title.setText(
            "" if change is None else f"{name}, the bump that this update adds:"
        )
        self.surface.setVisible(change is not None and change.ndim >= 2)
        self.plot.setVisible(change is not None and change.ndim == 1)
        if change is None:
            return
        world = config.world
        scale = value_scale(np.append(change, 0), clip=False)
        if change.ndim == 1:
            ends = world.box[0] if world.axes else (0, len(change) - 1)
            self.plot.getAxis("bottom").set_title(world.axes[0] if world.axes else "State")
            self.line.setData(np.linspace(ends[0], ends[1], len(change)), change)
            self.plot.setRange(xRange=ends, yRange=(scale.low, scale.high))
            return
        if world.axes:
            self.surface.axes = tuple(zip(world.axes, world.box, strict=True))[:2]
            # Along any further axes, show the change of the largest magnitude.
            flat = change.reshape(*change.shape[:2], -1)
            change = np.take_along_axis(flat, np.abs(flat).argmax(axis=2)[..., None], 2)[..., 0]
        else:
            rows, columns = change.shape
            self.surface.axes = ("Row", (0, rows - 1)), ("Column", (0, columns - 1))
        stride = max(change.shape) // MAX_SURFACE_POINTS + 1
        if min(change.shape) > 2 * stride:
            change = change[::stride, ::stride]
        self.surface.show_values(change, scale, "")
