"""Changes the learners of the current run: their methods, their parameters and their number."""

from dataclasses import replace
from typing import Any

from tdlab.config.compatibility import incompatibility
from tdlab.config.run_config import RunConfig
from tdlab.core.errors import InputError
from tdlab.core.registry import ALGORITHMS
from tdlab.ui.session.run_manager import RunContext, RunManager
from tdlab.ui.session.world_editor import WorldEditor
from tdlab.ui.worker import commands
from tdlab.ui.worker.client import WorkerClient
from tdlab.worlds.finite.finite_world import Entries, FiniteWorld


class LearnerEditor:
    """Acts on the learner in focus. A change that cannot apply in mid-run starts a new run."""

    def __init__(self, runs: RunManager, world_editor: WorldEditor, worker: WorkerClient) -> None:
        self._runs = runs
        self._world_editor = world_editor
        self._worker = worker

    def set_parameter(self, name: str, value: Any) -> None:
        """Set a parameter. A value that does not suit the configuration raises InputError."""
        context = self._runs.current
        old_value = context.config.settings[name]
        parameter = context.config.parameters[name]
        if value == old_value:
            return
        context.document.saved_parameters.setdefault(name, parameter.format(old_value))
        changed = context.config.with_settings({name: value})
        if parameter.live:
            self._world_editor.drop_later_edits()
            group_config = context.group_config.with_config(context.learner_index, changed)
            self._runs.change_config(group_config)
            return
        overrides = {**context.newest_config.overrides, name: value}
        if name == "values":  # A step size that suits one value function can make another diverge.
            overrides.pop("alpha", None)
        self._restart(f"change of {name.replace('_', ' ')}", overrides=overrides)

    def set_algorithm(self, name: str) -> None:
        config = self._runs.current.config
        if reason := incompatibility(name, config.world):
            raise InputError(f"{ALGORITHMS[name].title} does not suit this world: {reason}.")
        if name != config.algorithm:
            self._restart("change of method", algorithm=name)

    def set_up_like(self, undo_text: str, config: RunConfig) -> None:
        """Start again with the method and the parameters of another configuration."""
        self._restart(undo_text, algorithm=config.algorithm, overrides=config.overrides)

    def set_seed(self, seed: int) -> None:
        if seed != self._runs.current.config.seed:
            self._restart("change of seed", seed=seed)

    def follow_policy(self, policy: Entries) -> None:
        """Make this the world's fixed policy, and follow it unless it is only the target policy."""
        world = FiniteWorld.require(self._runs.current.config.world)
        self._world_editor.edit("change of policy", world.with_policy(policy))
        settings = self._runs.current.config.settings
        if "policy" in settings and settings.get("target") != "fixed":
            self.set_parameter("policy", "fixed")

    def use_features(self, world: FiniteWorld) -> None:
        """Start again in a world with another feature matrix, which the learner in focus uses."""
        context = self._runs.current
        config = context.newest_config
        # Without these, the matrix is the default, with a step size that suits it.
        overrides = {k: v for k, v in config.overrides.items() if k not in ("values", "alpha")}
        learners = context.newest.with_config(
            context.learner_index, replace(config, overrides=overrides)
        )
        self._runs.restart_in("change of features", world, learners)

    def _restart(self, undo_text: str, **changes: Any) -> None:
        """Start a new run, with these fields of the focused learner's `RunConfig` replaced."""
        context = self._runs.current
        newest = context.newest.with_world(context.document.world)
        config = replace(newest.configs[context.learner_index], **changes)
        group_config = newest.with_config(context.learner_index, config)
        self._runs.start(undo_text, context.document, group_config)

    # Learners side by side

    @property
    def count(self) -> int:
        return len(self._runs.current.group_config.configs)

    def focus(self, learner_index: int) -> None:
        """Choose the learner that the panels show and the other methods here act on."""
        context = self._runs.current
        if learner_index != context.learner_index and learner_index < self.count:
            context.learner_index = learner_index
            self._worker.send(commands.FocusLearner(learner_index))
            self._runs.config_changed.emit()

    def focus_next(self) -> None:
        self.focus((self._runs.current.learner_index + 1) % self.count)

    def set_leader(self, leader: int | None) -> None:
        """Have all learners learn from one learner's experience, or with None, from their own."""
        context = self._runs.current
        if leader != context.group_config.leader:
            group_config = replace(context.newest, leader=leader)
            self._runs.start("change of leader", context.document, group_config)

    def duplicate(self) -> None:
        """Add a copy of the learner in focus, with its past, and focus the copy."""
        order = [*range(self.count), self._runs.current.learner_index]
        self._continue_with("duplicate", order, learner_index=self.count)

    def remove(self) -> None:
        """Remove the learner in focus."""
        context = self._runs.current
        undo_text = "removal of a learner"
        order = [index for index in range(self.count) if index != context.learner_index]
        if context.learner_index == context.group_config.leader:
            # The others learned from its experience, so they cannot keep their past.
            group_config = context.newest.reordered(order)
            self._runs.switch_to(
                undo_text, RunContext(context.document, group_config, group_config)
            )
        else:
            self._continue_with(undo_text, order, learner_index=0)

    def _continue_with(self, undo_text: str, order: list[int], learner_index: int) -> None:
        """Switch to a copy of the run that has the learners in `order`, each with its past."""
        context = self._runs.current
        copy = RunContext(
            context.document,
            context.group_config.reordered(order),
            context.newest.reordered(order),
            learner_index,
        )
        copy.group_config.check()
        self._worker.send(commands.CopyRun(copy.slot, tuple(order)))
        self._runs.switch_to(undo_text, copy)
