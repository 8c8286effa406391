"""One learner's part of the continuous view: charts of the plane, slices, or plain lines."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from tdlab.ui.views.continuous.axes import Axes
from tdlab.ui.views.continuous.axis_chart import AxisChart
from tdlab.ui.views.continuous.camera import Camera
from tdlab.ui.views.continuous.chart import Chart, ChartStyle, Slices
from tdlab.ui.views.continuous.plane import PlaneView
from tdlab.ui.views.continuous.quantities import Quantity
from tdlab.ui.views.continuous.tracks import Tracks
from tdlab.ui.widgets.colours import Scale

CHARTS_IN_A_ROW = 2


class ContinuousLearnerView(QWidget):
    """Holds a learner's charts, which it makes when they are first needed."""

    pointer_moved = Signal(object)  # a PlanePoint, or None
    clicked = Signal(object, object)  # a PlanePoint, and the chart's action or None
    turned = Signal()  # the user has rotated a surface

    def __init__(self, camera: Camera, new_plane: Callable[[], PlaneView]) -> None:
        super().__init__()
        self._camera = camera
        self._new_plane = new_plane
        self._layout = QGridLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)
        self.charts: list[Chart] = []
        self._slices: Slices | None = None
        self._axis_chart: AxisChart | None = None

    def show_charts(
        self,
        axes: Axes,
        quantities: list[Quantity],
        scale: Scale,
        tracks: Tracks,
        style: ChartStyle,
    ) -> None:
        """Show a chart for each quantity, in place of the slices."""
        for index in range(len(self.charts), len(quantities)):
            chart = Chart(self._camera, self._new_plane())
            chart.surface.turned.connect(self.turned)
            chart.pointer_moved.connect(self.pointer_moved)
            chart.clicked.connect(self.clicked)
            self.charts.append(chart)
            self._layout.addWidget(chart, *divmod(index, CHARTS_IN_A_ROW))
        self._show_only(self.charts[: len(quantities)])
        for chart, quantity in zip(self.charts, quantities, strict=False):
            chart.show_quantity(axes, quantity, scale, tracks, style)

    def slices(self) -> Slices:
        """Show the slices in place of the charts, and return them."""
        if self._slices is None:
            self._slices = Slices()
            self._layout.addWidget(self._slices, 0, 0)
        self._show_only([self._slices])
        return self._slices

    def axis_chart(self) -> AxisChart:
        """Show the chart of a single axis in place of all else, and return it."""
        if self._axis_chart is None:
            self._axis_chart = AxisChart()
            self._axis_chart.pointer_moved.connect(self.pointer_moved)
            self._axis_chart.clicked.connect(lambda point: self.clicked.emit(point, None))
            self._layout.addWidget(self._axis_chart, 0, 0)
        self._show_only([self._axis_chart])
        return self._axis_chart

    def _show_only(self, shown: Sequence[QWidget]) -> None:
        for part in *self.charts, self._slices, self._axis_chart:
            if part is not None:
                part.setVisible(part in shown)
