"""The strip of fixed height that shows warnings and news about the run."""

import numpy as np
from PySide6.QtCore import Signal

from tdlab.config.divergence import has_deadly_triad
from tdlab.config.run_config import RunConfig
from tdlab.explain.advice import truncation_advice
from tdlab.ui.session.session import Session
from tdlab.ui.views.panel import Panel
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import button
from tdlab.ui.widgets.layouts import box_layout, fill, row
from tdlab.ui.widgets.message_label import MessageLabel
from tdlab.ui.worker.frame import Frame
from tdlab.ui.worker.queries import GreedyPathQuery, ProvenanceQuery
from tdlab.worlds.continuous.continuous_grid import ContinuousGrid, grid_of
from tdlab.worlds.finite.finite_world import FiniteWorld
from tdlab.worlds.finite.grid import Grid

REWARD_LOOP_FACTOR = 100  # a start value this many times the largest reward implies a loop
MISSING_TILES = {"has no start": "Start", "has no goal": "Goal"}  # by validation error


class MessageBar(Panel):
    """Its room is always reserved, so a message never moves or covers anything."""

    changed = Signal()  # It has become blank, or has ceased to be.

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.notice = MessageLabel("notice")
        self.news = MessageLabel("news")
        self.solving = button("", "", lambda: session.solver.cancel(not session.solver.cancelled))
        self.solving.hide()
        self._row = row(self.notice, self.news, None, self.solving)
        fill(self, self._row)
        self.setFixedHeight(self.notice.height())
        for changed in session.solver.changed, session.interaction.changed:
            changed.connect(self.refresh)
        session.queries.answered.connect(self._on_answer)

    @property
    def is_blank(self) -> bool:
        return not (self.notice.text() or self.news.text())

    def _on_answer(self, kind: type) -> None:
        if kind in (GreedyPathQuery, ProvenanceQuery) and not self.session.playback.playing:
            self.refresh()

    def draw(self, frame: Frame) -> None:
        was_blank = self.is_blank
        for message, text in (
            (self.notice, self._notice_text(frame)),
            (self.news, self._news(frame)),
        ):
            if text != message.text():
                message.show_text(text)
                # Two messages share the width by their lengths.
                box_layout(self._row).setStretchFactor(message, len(text))
        solver = self.session.solver
        self.solving.setVisible(solver.slow or solver.cancelled)
        self.solving.setText("Solve for exact values" if solver.cancelled else "Solving…  Cancel")
        if self.is_blank != was_blank:
            self.changed.emit()

    def _news(self, frame: Frame) -> str:
        program = frame.config.world.program
        continuous_grid = ContinuousGrid.or_none(frame.config.world)
        parts = (
            self.session.worker.news or (program.summary if program else ""),
            # Under the deadly triad, divergence is a result and no fault.
            frame.divergence if has_deadly_triad(frame.config) else "",
            self._deferred_change_text(frame),
            continuous_grid.unused_parts if continuous_grid else "",
            self.session.interaction.greedy_summary(),
        )
        return " ".join(filter(None, parts))

    def _deferred_change_text(self, frame: Frame) -> str:
        """Explain a change that was made in the middle of a step, and so does not show yet."""
        explanation = frame.shown
        timeline = self.session.worker.timeline
        mid_step = explanation and explanation.number == frame.step and not explanation.is_over
        if mid_step and timeline and timeline.future.events[-1].moment == frame.step:
            return "Your change takes effect once this step is complete."
        return ""

    def _notice_text(self, frame: Frame) -> str:
        """Return the most important warning about the run, or an empty string."""
        session = self.session
        world = frame.config.world
        if frame.divergence and not has_deadly_triad(frame.config):
            cause = theme.appearance.notation.prose(frame.divergence)
            return f"{cause} Reset recovers, and Back shows how it came about."
        reachability = session.solver.reachability
        problem = (reachability and reachability.problem) or world.validation_error
        if world.is_continuing and not world.validation_error:  # Having no goal is then no fault.
            problem = ""
        if problem in MISSING_TILES and grid_of(world):
            return f"This world {problem}. Under Draw, paint one with {MISSING_TILES[problem]}."
        if problem:
            return f"This world {problem}."
        if session.worker.notice:
            return session.worker.notice
        if session.editor.has_later_edits:
            return "This is before some of your edits. They come back as you step on."
        if world.is_continuing:
            return _unbounded_values_advice(frame.config)
        if self._has_reward_loop(frame):
            return "The agent can collect a reward again and again, and need never end. Lower γ."
        return truncation_advice(frame.config, frame.curve)

    def _has_reward_loop(self, frame: Frame) -> bool:
        """Whether an undiscounted grid has a start value that only endless rewards explain."""
        grid = Grid.or_none(frame.config.world)
        solution = self.session.solver.solution
        if grid is None or solution is None or frame.config.gamma != 1 or solution.start_value <= 0:
            return False
        largest_reward = np.fmax.reduce(grid.amounts, None, initial=grid.step_reward)
        return bool(solution.start_value > REWARD_LOOP_FACTOR * largest_reward)


def _unbounded_values_advice(config: RunConfig) -> str:
    """Return advice if a task that never ends is undiscounted, and otherwise an empty string."""
    if config.gamma < 1 or config.method.maximises_average_reward:
        return ""
    noun = FiniteWorld.require(grid_of(config.world) or config.world).goal_noun
    return (
        f"This world has no {noun}, so with γ = 1 its values have no bound. "
        "Draw one, lower γ, or choose Differential SARSA."
    )
