"""The part of the Set-up panel that adds, selects and removes side-by-side learners."""

from functools import partial

from PySide6.QtWidgets import QWidget

from tdlab.core.errors import InputError
from tdlab.timeline.events import MAX_LEARNERS
from tdlab.ui.panels.study.form import ask_for_study
from tdlab.ui.session.session import Session
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.buttons import Picker, button
from tdlab.ui.widgets.keymap import with_shortcut
from tdlab.ui.widgets.labels import label
from tdlab.ui.widgets.layouts import column, fill, row, shrinkable


class LearnerTabs(QWidget):
    """A tab for each learner, and the choice of a leader whose actions the others follow."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        tooltip = "Set a copy of this learner beside it, so that one thing can be changed"
        self.duplicate = button("Duplicate", tooltip, session.learners.duplicate, "link")
        self.tabs = [
            button(
                f" {learner_index + 1} ",
                f"Set up learner {learner_index + 1}",
                partial(session.learners.focus, learner_index),
            )
            for learner_index in range(MAX_LEARNERS)
        ]
        for tab, colour in zip(self.tabs, theme.LEARNERS, strict=True):
            tab.setCheckable(True)
            tab.setAutoExclusive(True)
            checked_style = f"color: {theme.PAPER}; background: {colour}; border-color: {colour}"
            tab.setStyleSheet(f"#small {{ color: {colour} }} #small:checked {{ {checked_style} }}")
        self.compare = button(
            "Compare…",
            with_shortcut("Over many runs", "compare"),
            lambda: ask_for_study(self, session),
            "link",
        )
        self.remove = button(" × ", "Take this learner away", session.learners.remove, "link")
        self.error = label(style="error", wrap=True)
        self.leader = Picker("Experience")
        self.leader.setObjectName("small")
        self.leader.picked.connect(self._on_leader)
        tabs = row(*self.tabs, None, self.remove, spacing=3)
        self._group_controls = column(
            tabs, shrinkable(row(self.leader)), self.error, margins=(0, 0, 0, 6), spacing=4
        )
        self.links = row(self.duplicate, self.compare, None, spacing=8)  # The panel places these.
        fill(self, column(self._group_controls, label("Method", "caption"), spacing=0))
        session.config_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        group_config = self._session.group_config
        count = len(group_config.configs)
        self._group_controls.setVisible(count > 1)
        self.duplicate.setVisible(count < MAX_LEARNERS)
        for control in self.leader, self.compare:  # A recording has one set of moves for all.
            control.setVisible(group_config.world.program is None)
        self.error.hide()
        for learner_index, tab in enumerate(self.tabs):
            tab.setVisible(learner_index < count)
        self.tabs[self._session.learner_index].setChecked(True)
        leaders = {
            learner_index: f"All are fed learner {learner_index + 1}'s moves"
            for learner_index in range(count)
        }
        self.leader.offer({None: "Each acts for itself", **leaders}, group_config.leader)

    def _on_leader(self, leader: int | None) -> None:
        try:
            self._session.learners.set_leader(leader)
        except InputError as error:
            self._refresh()
            self.error.setText(str(error))
            self.error.show()
