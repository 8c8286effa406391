"""The Python interface to a learning run: learn, seek, intervene, ask why, and export.

What only files need is imported on first use, so that a short program starts quickly.
"""

import os
import warnings
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tdlab.algorithms.support.learned_model import LearnedModel
from tdlab.config.run_config import RunConfig
from tdlab.config.value_ref import parse_value_ref
from tdlab.core import catalogue
from tdlab.core.errors import InputError, Unstable, unknown
from tdlab.core.notices import report_note
from tdlab.core.registry import algorithm_name
from tdlab.debugger import controls
from tdlab.debugger.breakpoints import Condition, RunUntil
from tdlab.debugger.comparable_methods import Candidate, presets_for
from tdlab.debugger.compare_targets import Comparison, Target
from tdlab.debugger.greedy_test import GreedyTest, run_greedy_test
from tdlab.debugger.history import History, histories
from tdlab.debugger.provenance import Provenance, ProvenanceLink, chain_of, sources_of
from tdlab.debugger.quiz import Verdict, judge, why_no_question
from tdlab.debugger.scan import Moment
from tdlab.debugger.tasks import finish
from tdlab.debugger.weight_history import WeightHistory, current_weights, weight_history
from tdlab.debugger.weight_update import WeightUpdate, weight_update_of
from tdlab.engine.learner import Learner
from tdlab.engine.loop import LENGTH, NO_LIMIT, RETURN
from tdlab.engine.reward_curve import REWARD
from tdlab.explain.components import action_probabilities
from tdlab.explain.event_labels import EventMark, marks_of
from tdlab.explain.explanation import Explanation
from tdlab.io.disk import for_a_notebook
from tdlab.io.overrides import with_changes, with_paint
from tdlab.io.resolve import Source, make_config, parameter_name
from tdlab.solvers.results import LinearLimits, LinearSolution, value_error
from tdlab.timeline.events import ConfigChange, GroupConfig
from tdlab.timeline.learner_group import Focus
from tdlab.timeline.playhead import SeekTarget
from tdlab.timeline.stuck import StuckDetector
from tdlab.timeline.timeline import Timeline
from tdlab.worlds.finite.finite_world import FiniteWorld, greedy_probabilities
from tdlab.worlds.world import World

MAX_STEPS_UNTIL = 100_000_000  # how long `advance` waits for a condition if it has no other limit
SLICE = 0.02  # seconds of learning between checks; unlike the window, a program draws no frames
USUAL_TRACE = 1024  # steps in an exported trace, by default
USUAL_FRAMES = 60  # frames in a GIF, by default
NOTEBOOK_WIDTH = 720  # pixels
NOTEBOOK_HEIGHT = 420


class Run:
    """An agent that learns in a world, and can return to any step.

    >>> run = Run("cliff", "sarsa", alpha=0.5, seed=1)
    >>> run.advance(episodes=100)
    >>> print(run.explain())

    Wherever a method takes them, `state` is a number, a cell, a name or a point, and `action` is a
    number or a name. `table` picks one component of a method that learns several, such as Double
    Q-learning or an actor-critic, by its name or its number from 1. The default, 0, is what the
    policy acts on; or, if no action is named, a critic's state value.
    """

    def __init__(
        self, world: Source, algorithm: str, *, seed: int = 0, run: int = 0, **parameters: Any
    ) -> None:
        """Set up a run at step 0. `run=i` gives run i of `tdlab run --runs`, counting from 0."""
        config = make_config(world, algorithm, parameters, seed, run)
        self.timeline = Timeline(GroupConfig((config,)))
        self.learner_index = 0  # among the timeline's learners

    @classmethod
    def on(cls, timeline: Timeline, learner_index: int = 0) -> "Run":
        """Return one learner of an existing timeline as a run, which moves that timeline."""
        run = cls.__new__(cls)
        run.timeline = timeline
        run.learner_index = learner_index
        return run

    @classmethod
    def of(cls, config: RunConfig) -> "Run":
        """Return a new run of a configuration, at step 0."""
        return cls.on(Timeline(GroupConfig((config,))))

    def __repr__(self) -> str:
        return (
            f"<Run of {self.config.algorithm} on {self.config.world.title}, at step {self.step:,}>"
        )

    # The present state

    @property
    def learner(self) -> Learner:
        """The learner at the present step. Seeking may replace it, so do not keep it."""
        return self.timeline.learners[self.learner_index]

    @property
    def learners(self) -> list["Run"]:
        """This run and those that go side by side with it, in their order. All move together."""
        return [Run.on(self.timeline, index) for index in range(len(self.timeline.learners))]

    @property
    def config(self) -> RunConfig:
        """The world, algorithm and parameters in force at the present step.

        The world has its scheduled changes. `learner.config` has only the stage that is in force.
        """
        return self.learner.scheduled_config

    @property
    def parameters(self) -> dict[str, Any]:
        """Every learning parameter that applies, defaults included."""
        return dict(self.config.settings)

    @property
    def actions(self) -> tuple[str, ...]:
        """The name of each action, in the order of the columns of `values`."""
        return self.config.world.action_names

    @property
    def states(self) -> list[str]:
        """The name of each row of `values`, in a finite world."""
        rows = len(self.values) if self.config.finite else 0
        return [self.config.world.name_state((state,)) for state in range(rows)]

    @property
    def step(self) -> int:
        """The number of steps taken so far."""
        return self.timeline.step

    @property
    def episodes(self) -> int:
        """The number of episodes finished so far."""
        return self.learner.count("episodes")

    @property
    def values(self) -> np.ndarray:
        """The learned values, indexed [state, action] or [state].

        They are NaN on walls and cliffs, and 0 at terminal states. On mountain car,
        [position, velocity] takes the place of [state], with 41 evenly spaced points on each axis.
        """
        values = self.learner.values()
        return values if self.config.learns_q else values[..., 0]

    def value(self, state: Any, action: object = None, table: int | str = 0) -> float:
        """Return one learned value. In a continuous world, the state may be any point."""
        return self.learner.value_of(parse_value_ref(self.config, state, action, table))

    @property
    def weights(self) -> np.ndarray:
        """The weights of linear features, indexed [feature] or [feature, action]."""
        return current_weights(self.learner)

    @property
    def greedy_policy(self) -> np.ndarray:
        """The greedy policy's probabilities, [state, action], to give another run as `chances`."""
        config = self.config
        ranking = self.learner.ranking()
        predicts_state_values = config.method.is_prediction and not config.learns_q
        if ranking is None or not config.finite or predicts_state_values:
            raise InputError(
                "Only action values or value iteration, on a table, give a greedy policy."
            )
        return greedy_probabilities(ranking)

    @property
    def action_probabilities(self) -> np.ndarray:
        """The policy π(a | s) that an actor has learned, shaped as `values`."""
        probabilities = action_probabilities(self.config, self.learner.values())
        if probabilities is None:
            raise InputError(f"{self.config.algorithm} learns values, and no policy of its own.")
        return probabilities

    @property
    def model(self) -> LearnedModel | None:
        """A copy of the model that the method has learned and plans with, if it has one."""
        return self.learner.loop.rule.learned_model()

    @property
    def returns(self) -> np.ndarray:
        """Each episode's undiscounted return; means of equal bins beyond 10,000 episodes."""
        return self.learner.curve().means[:, RETURN]

    @property
    def lengths(self) -> np.ndarray:
        """Each episode's number of steps, binned as `returns` is."""
        return self.learner.curve().means[:, LENGTH]

    @property
    def reward_per_step(self) -> np.ndarray:
        """Each step's reward in a task that never ends; means of equal bins beyond 1,024 steps."""
        curve = self.learner.reward_curve()
        if curve is None:
            raise InputError(f"{self.config.world.title} has episodes; use returns and lengths.")
        return curve.means[:, REWARD]

    @property
    def average_reward(self) -> float:
        """Differential SARSA's estimate R̄ of the reward per step."""
        estimate = self.learner.average_reward()
        if estimate is None:
            raise InputError(f"{self.config.algorithm} does not estimate the average reward.")
        return estimate

    # Moving through time

    def advance(
        self, *, steps: int | None = None, episodes: int | None = None, until: object = None
    ) -> bool:
        """Learn for this many more steps or episodes, or until a condition holds.

        It stops at whichever comes first, and returns whether the condition was met. Where
        off-policy TD is unstable, it also stops, with a warning, before the weights overflow.
        """
        try:
            return self._advance(steps, episodes, until)
        except Unstable as ending:
            report_note(str(ending))
            return False

    def _advance(self, steps: int | None, episodes: int | None, until: object) -> bool:
        if steps is None and episodes is None:
            if until is None:
                raise InputError("Say how far to advance: steps=N, episodes=N or until=….")
            steps = MAX_STEPS_UNTIL
        timeline = self.timeline
        run_until = None
        if until is not None:
            run_until = RunUntil(timeline, self.learner_index, Condition.parse(self.config, until))
        met = run_until is not None and run_until.holds_already
        last_step = self.step + _parse_limit("steps", steps)
        if self.step < timeline.present.last_step:  # At a recording's end, the next step raises.
            last_step = min(last_step, timeline.present.last_step)
        last_episode = self.episodes + _parse_limit("episodes", episodes)
        detector = StuckDetector()
        while not met and self.step < last_step and self.episodes < last_episode:
            steps_left = last_step - self.step
            episodes_left = last_episode - self.episodes
            if last_step >= NO_LIMIT:
                # With no limit on steps, an episode that never ends would hang the caller.
                steps_left = detector.check_playhead(
                    timeline.present, self.learner_index, last_episode
                )
            if run_until is not None:
                met = run_until.run_slice(steps_left, episodes_left)
            else:
                timeline.run_slice(steps_left, episodes_left, Focus(self.learner_index), SLICE)
        timeline.present.check_can_continue()
        return met

    def seek(self, step: int | None = None, *, episode: int | None = None) -> None:
        """Move, back or forward, to when this many steps had been taken or episodes finished."""
        if (step is None) == (episode is None):
            raise InputError("Say where to: step=N or episode=N.")
        goal = SeekTarget(
            _parse_limit("step", step), _parse_limit("episode", episode), self.learner_index
        )
        for _ in self.timeline.iter_seek(goal):
            pass

    @property
    def marks(self) -> list[EventMark]:
        """Each intervention in the run's current future, as (step, kind, words)."""
        return marks_of(self.timeline.future, self.learner_index)

    @property
    def futures(self) -> list[tuple[int, int]]:
        """Each branch of the timeline, as (the step where it forked, its furthest step)."""
        return [(future.forked_at, future.end) for future in self.timeline.futures]

    def return_to(self, future: int) -> None:
        """Go to the furthest step of one of `futures`."""
        futures = self.timeline.futures
        index = _parse_count("future", future, 0, len(futures) - 1)
        self.timeline.seek(futures[index].end, futures[index])

    # Interventions. One that is made at a past step forks a new future.

    def change(self, **parameters: Any) -> None:
        """Change learning parameters or the world's rules, and keep what has been learned."""
        self.adopt(with_changes(self.config, parameters))

    def paint(self, tile: str, *cells: tuple[int, int], amount: float | None = None) -> None:
        """Put a tile on (row, column) cells of a grid. `amount` is for tiles that take a number."""
        self.adopt(with_paint(self.config, self.step, tile, cells, amount))

    def adopt(self, config: RunConfig) -> None:
        """Continue under another configuration, and keep what has been learned."""
        group_config = self.timeline.group_config.with_config(self.learner_index, config)
        self.timeline.apply_event(ConfigChange(self.step, group_config))

    def drive(self, *actions: object) -> None:
        """Take a step with each action. A target that needs A′ gets the next one that is driven."""
        # All are parsed first, so that a bad action leaves the run as it was.
        parsed_actions = [self.config.world.parse_action(action) for action in actions]
        for action in parsed_actions:
            controls.drive(self.timeline, self.learner_index, action)

    def drop(self, state: Any) -> None:
        """Truncate the episode, and start the next one in this state."""
        controls.drop(self.timeline, self.learner_index, self.config.world.parse_state(state))

    def set_value(
        self, state: Any, action: object = None, *, to: float, table: int | str = 0
    ) -> None:
        """Overwrite one learned value."""
        value_ref = parse_value_ref(self.config, state, action, table)
        controls.overwrite(self.timeline, self.learner_index, value_ref, catalogue.VALUE.parse(to))

    def duplicate(self) -> list["Run"]:
        """Return new side-by-side runs: the present learners, and then a copy of this one."""
        timeline = self.timeline.reordered(
            [*range(len(self.timeline.learners)), self.learner_index]
        )
        timeline.seek(self.step)
        return [Run.on(timeline, learner_index) for learner_index in range(len(timeline.learners))]

    # Questions. None of them changes the run.

    def explain(self, step: int | None = None) -> Explanation:
        """Return the updates of the latest step, or of an earlier one, with all their numbers."""
        if self.step == 0:
            raise InputError("No step has been taken yet, so there is nothing to explain.")
        number = self.step if step is None else _parse_count("step", step, 1, self.step)
        return Explanation(*self.timeline.recorded(number, self.learner_index))

    def history(self, state: Any, action: object = None, table: int | str = 0) -> History:
        """Return the updates that made one value, oldest first."""
        value_ref = parse_value_ref(self.config, state, action, table)
        value = self.learner.value_of(value_ref)
        partial_histories = histories(
            self.timeline, self.learner_index, value_ref, Moment(self.step), value
        )
        return deque(partial_histories, maxlen=1)[0]  # The last one is complete.

    def chain(self, state: Any, action: object = None, table: int | str = 0) -> Provenance:
        """Trace where a value came from, following the largest term of each update's target."""
        value_ref = parse_value_ref(self.config, state, action, table)
        value = self.learner.value_of(value_ref)
        return finish(
            chain_of(self.timeline, self.learner_index, value_ref, Moment(self.step), value)
        )

    def sources(self, explanation: Explanation | None = None) -> list[ProvenanceLink]:
        """Return, for each value that an update bootstrapped from, the update that last set it."""
        return finish(
            sources_of(self.timeline, self.learner_index, explanation or self.explain(), NO_LIMIT)
        )

    def other_targets(self, *methods: Any, explanation: Explanation | None = None) -> list[Target]:
        """Return the targets that other methods would have used for an update.

        A method is a name, or (name, {parameter: value}). With none, a default set is compared.
        """
        comparison = Comparison(self.timeline, self.learner_index, explanation or self.explain())
        candidates = [_parse_candidate(method) for method in methods]
        if not candidates:
            candidates = list(next(iter(presets_for(self.config).values())))
        return [target for candidate in candidates for target in comparison.targets(candidate)]

    def check_answer(self, answer: object, explanation: Explanation | None = None) -> Verdict:
        """Judge an answer to `explanation.question()`, which asks for the update's new value."""
        explanation = explanation or self.explain()
        reason = why_no_question(explanation.config)
        if reason:
            raise InputError(reason)
        if not explanation.update:
            raise InputError("This step updates nothing.")
        # A wrong answer is often the right one for another method, and the verdict says so.
        targets = self.other_targets(explanation=explanation) if explanation.record.state else []
        return judge(explanation, answer, targets)

    def anatomy(self, explanation: Explanation | None = None) -> WeightUpdate:
        """Break down a weight update: its active features, the value's largest terms, and ΔQ."""
        return weight_update_of(self.timeline, self.learner_index, explanation or self.explain())

    def reference(self) -> np.ndarray:
        """Return the exact values that the method converges to, shaped as `values`.

        On mountain car, they are an approximation of the optimal values.
        """
        from tdlab.engine.exact_values import true_values

        return true_values(self.learner.config, self.learner.values(), self.episodes)

    def weight_history(self) -> WeightHistory:
        """Return `weights` at up to 257 steps from the start to now, as (steps, weights)."""
        return finish(weight_history(self.timeline, self.learner_index, self.step, self.weights))

    def best_fit(self) -> LinearSolution:
        """Return the linear function nearest to the true values, as (weights, values, error)."""
        return self._linear_limits().best_fit

    def td_fixed_point(self) -> LinearSolution:
        """Return the linear function at which TD(0)'s expected update is 0, as `best_fit` does."""
        solution = self._linear_limits().td_fixed_point
        if solution is None:
            raise InputError("With these features, TD's expected update is nowhere 0.")
        return solution

    def value_error(self) -> float:
        """Return √VE of linear prediction, which weights each state by its share of the visits."""
        limits = self._linear_limits()
        return value_error(self.values, limits.true_values, limits.distribution)

    def _linear_limits(self) -> LinearLimits:
        from tdlab.engine.exact_values import limits_of

        return limits_of(self.config)

    def test_greedy(self) -> GreedyTest:
        """Follow the greedy policy without learning, and report how it does."""
        return run_greedy_test(self.learner)

    # Files and notebooks

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the run with all its learners and futures, for `tdlab.load`."""
        from tdlab.io.runs.saved_run import save_run

        save_run(Path(path), self.timeline, self.learner_index)

    def export_map(self, path: str | os.PathLike[str]) -> list[str]:
        """Write the grid as CSV or as a FrozenLake list. Return what that format cannot hold."""
        from tdlab.io.maps.writing import export_map

        return export_map(self.config.world, Path(path))

    def export_values(self, path: str | os.PathLike[str]) -> None:
        """Write every learner's values, as CSV or NPZ."""
        from tdlab.io.exports.number_tables import export_values

        export_values(self.timeline, Path(path))

    def export_curves(self, path: str | os.PathLike[str]) -> None:
        """Write every learner's learning curve, as CSV or NPZ."""
        from tdlab.io.exports.number_tables import export_curves

        export_curves(self.timeline, Path(path))

    def export_trace(self, path: str | os.PathLike[str], first: int | None = None) -> None:
        """Write a CSV row for each update from step `first` on, by default the last 1,024 steps."""
        from tdlab.debugger.trace_export import export_trace

        if first is None:
            first = max(1, self.step - USUAL_TRACE + 1)
        else:
            first = _parse_count("first", first, 1, self.step)
        finish(export_trace(self.timeline, self.learner_index, Path(path), first, self.step))

    def export_view(
        self, path: str | os.PathLike[str], view: str = "World", size: Any = None, value: tuple = ()
    ) -> None:
        """Draw a panel of the window as PNG, SVG or PDF. It needs no display.

        `value` is the (state, action) to select, for panels that are about one value.
        """
        from tdlab.ui.app.offscreen import export_view

        value_ref = parse_value_ref(self.config, *value) if value else None
        export_view(self, Path(path), view, size, value_ref)

    def export_gif(
        self,
        path: str | os.PathLike[str],
        view: str = "World",
        size: Any = None,
        first: int = 0,
        frames: int = USUAL_FRAMES,
    ) -> None:
        """Animate a panel of the window from step `first` to the present one, as a GIF."""
        from tdlab.ui.app.offscreen import export_gif

        export_gif(self, Path(path), view, size, _parse_limit("first", first), frames)

    def export_worksheet(
        self,
        path: str | os.PathLike[str],
        steps: int = 5,
        first: int | None = None,
        *,
        variants: int = 1,
        formula: bool = True,
    ) -> Path:
        """Write a worksheet as PDF, and its key to a new file beside it. Return the key's path.

        By default the worksheet starts where the one-step targets differ. Each of its `variants`
        has other steps and its own pages. Without `formula`, it does not print the update rule.
        """
        from tdlab.teaching.homework import worksheet
        from tdlab.ui.app.offscreen import export_worksheet

        if first is None:
            first = worksheet.next_contrasting_step(self.timeline, self.learner_index)
        sheets = worksheet.variants_of(
            self.timeline,
            self.learner_index,
            steps=int(worksheet.STEPS.parse(steps)),
            first=int(worksheet.FIRST.parse(first)),
            count=int(worksheet.VARIANTS.parse(variants)),
            formula=worksheet.FORMULA.parse(formula),
        )
        return export_worksheet(worksheet.bound_together(sheets), Path(path))

    def _repr_png_(self) -> tuple[bytes, dict]:
        """Return a picture of the world, which Jupyter shows for a run."""
        size = (NOTEBOOK_WIDTH, NOTEBOOK_HEIGHT)
        return for_a_notebook(lambda path: self.export_view(path, size=size), NOTEBOOK_WIDTH)


def load(path: str | os.PathLike[str], env: Any = None) -> Run:
    """Open a saved run, at the step where it was saved. A run on an object may need it as `env`."""
    from tdlab.io.runs.saved_run import load_run

    timeline, learner_index, notice = load_run(Path(path), env)
    if notice:
        warnings.warn(notice, stacklevel=2)
    return Run.on(timeline, learner_index)


def side_by_side(*runs: Run, leader: int | None = None) -> list[Run]:
    """Return new runs at step 0, configured as these are, that all move when one does.

    With a leader, counted from 0, the others learn from its transitions.
    """
    if len(runs) < 2:
        raise InputError("Give two to four runs to set side by side.")
    world = max((run.config.world for run in runs), key=lambda each: each.feature_count)
    own_configs = [_beside_features_of(world, run.config) for run in runs]
    if not all(config.world.plays_like(world) for config in own_configs):
        same = "rules and feature matrix" if world.feature_count else "rules"
        raise InputError(f"Runs that go side by side must be in one world, under the same {same}.")
    if leader is not None:
        leader = _parse_count("leader", leader, 0, len(runs) - 1)
    configs = tuple(replace(config, world=world) for config in own_configs)
    timeline = Timeline(GroupConfig(configs, leader))
    return [Run.on(timeline, learner_index) for learner_index in range(len(runs))]


def _beside_features_of(world: World, config: RunConfig) -> RunConfig:
    """Give a run's world the feature matrix that another has, and keep its own value function."""
    if not world.feature_count or config.world.feature_count or not config.finite:
        return config
    with_matrix = config.world.with_changes(features=FiniteWorld.require(world).features)
    overrides = {**config.overrides, "values": config.value_function_kind}
    return replace(config, world=with_matrix, overrides=overrides)


def _parse_candidate(method: str | tuple[str, Mapping[str, object]]) -> Candidate:
    """Parse a method to compare with, which is a name or (name, {parameter: value})."""
    if isinstance(method, str):
        return Candidate(algorithm_name(method), {})
    algorithm, parameters = method
    overrides = {}
    for spelling, value in parameters.items():
        name = parameter_name(spelling)
        if name not in catalogue.LEARNING:
            raise unknown("parameter", name, catalogue.LEARNING)
        overrides[name] = catalogue.LEARNING[name].parse(value)
    return Candidate(algorithm_name(algorithm), overrides)


def _parse_count(name: str, value: object, minimum: int, maximum: int) -> int:
    """Return an argument as an integer in a range, or raise an `InputError` that names it."""
    return int(catalogue.count(name, minimum, maximum).parse(value))


def _parse_limit(name: str, value: int | None) -> int:
    """Return a number of steps or episodes, with `NO_LIMIT` for None."""
    return NO_LIMIT if value is None else int(catalogue.count(name).parse(value))
