"""Shows one of the window's panels on a page, enlarged and without its tools."""

from PySide6.QtCore import QSizeF
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QWidget

from tdlab.core.panels import PANELS, STUDY, WORLD
from tdlab.teaching.lessons.figures.page_figure import PageFigure
from tdlab.teaching.lessons.figures.panel import PanelOptions
from tdlab.ui.session.session import Session
from tdlab.ui.slides.content import SlideContent
from tdlab.ui.slides.figure import SlideFigure
from tdlab.ui.views.learner_grid import LearnerGrid
from tdlab.ui.widgets.layouts import HIDDEN_WHEN_PRESENTING, fill
from tdlab.ui.widgets.panel_state import restore_switches, set_switches

TOOLS = (QAbstractButton, QComboBox, QLineEdit)
# The frames leave hidden values out. Other panels ask the run itself, or show its history.
PANELS_OF_FRAMES = (WORLD, STUDY, "Table", "Learning curve", "TD error", "Features")
# These show an update's result although the frames stop before it.
PANELS_OF_RESULTS = ("Trace", "Episode", "TD error")


class PanelFigure(SlideFigure):
    """Builds a panel of its own, which follows the session as the docked one would."""

    def __init__(self, session: Session, figure: PageFigure, content: SlideContent) -> None:
        super().__init__(session, figure, content)
        self.panel = PANELS[self.panel_options.panel].load()(session)
        self._applied: PanelOptions | None = None
        fill(self, self.panel)
        self.panel.hide()  # until the page's own run has arrived

    @property
    def panel_options(self) -> PanelOptions:
        return self.options

    @property
    def is_covered(self) -> bool:
        hidden = self.content.stage.hidden
        name = self.panel_options.panel
        if name == STUDY:
            return super().is_covered or bool(hidden.lines)
        shows_exact = name == "Bellman" or {"Exact", "Error"} & set(self.panel_options.switches)
        return bool(
            super().is_covered
            or (hidden.values and name not in PANELS_OF_FRAMES)
            or (hidden.updates and name in PANELS_OF_RESULTS)
            or (hidden.exact_values and shows_exact)
        )

    def zoom_in(self, size: QSizeF) -> float:
        needed = self.panel.minimumSizeHint().expandedTo(self.panel.minimumSize())
        room = size.width() / max(needed.width(), 1), size.height() / max(needed.height(), 1)
        return min(self.panel_options.zoom, *room)

    def refresh(self) -> None:
        options = self.panel_options
        if options.panel != STUDY and not self.content.frames:
            return
        self.panel.show()
        if options != self._applied and self.isVisible():
            # A panel has its switches only once it has drawn the page's world or study.
            if options.panel == STUDY:
                set_switches(self.panel, options.switches)
            else:
                restore_switches(self.panel, options.switches)
            has_drawn = self.session.studies.results if options.panel == STUDY else True
            self._applied = options if has_drawn else None
        for grid in self.panel.findChildren(LearnerGrid):
            if grid.only_learner != options.learner_index:
                grid.only_learner = options.learner_index
                self.panel.refresh()
        self._hide_tools()

    def _hide_tools(self) -> None:
        for widget in self.panel.findChildren(QWidget):
            if isinstance(widget, TOOLS) and not widget.isHidden():
                widget.setProperty(HIDDEN_WHEN_PRESENTING, True)  # Its switch can still be set.
                widget.hide()
