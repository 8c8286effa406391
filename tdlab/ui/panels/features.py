"""The Features panel: how one update changes the weights of an approximate value function."""

from PySide6.QtWidgets import QWidget

from tdlab.config.value_ref import subscripted
from tdlab.debugger.weight_update import WeightUpdate
from tdlab.explain.number_format import brief, numeral
from tdlab.explain.symbols import NEXT, OLD, template_symbols
from tdlab.ui.panels.feature_maps import FeatureMap, NetworkDiagram
from tdlab.ui.panels.value_change import ValueChangeView
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import QueryPanel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, scrolling, shrinkable
from tdlab.ui.widgets.text_table import ROW_HEIGHT, ColumnHeader, TableCell, TextTable
from tdlab.ui.worker.queries import Query, WeightUpdateQuery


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
        self.change = ValueChangeView()
        self.change.surface.setMinimumHeight(220)
        self._maps = row(*((each, 1) for each in self.maps))
        change = self.change, 1
        self._parts = column(
            self._maps, self.network, shrinkable(self.sum_title), self.table, change, spacing=3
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
        if change is None:
            self.change.clear()
        else:
            self.change.show_change(
                change, config.world, f"{name}, the bump that this update adds:"
            )
