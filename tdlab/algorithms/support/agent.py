"""What an update rule works with: a transition, and the agent that learns from it.

A rule builds its target as a sum of the agent's terms: `reward_of`, then `max_q`, `sampled_q` or
the like. Each term returns its number and also notes it on the tape, so the window shows the very
calculation that the rule made.
"""

from typing import NamedTuple, Protocol

import numpy as np

from tdlab.core.compilable import compilable
from tdlab.policies.policy import SAME, Policy
from tdlab.policies.schedules import Schedule
from tdlab.tape.tape import (
    AS_RECORDED,
    AVERAGE_REWARD,
    AVERAGED,
    BEST,
    BONUS,
    COUNT,
    DIRECT_GAIN,
    DRIFT,
    MEAN_RETURN,
    NO_ACTION,
    PASSED_OVER,
    PICKED,
    SAMPLED,
    SKIPPED_UPDATE,
    Tape,
)
from tdlab.values.components import ComponentView
from tdlab.values.value_function import ColumnTraced, Readable, Traced, ValueFunction

STATE_VALUE = 0  # V(s) is stored as the value of this action


class Transition(NamedTuple):
    """S, A, R, S′. A state is the key by which the value function knows it: in a finite world,
    the state's number."""

    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool  # S′ is a terminal state
    done: bool  # the episode is over, because it terminated or was truncated


class ActionScript(Protocol):
    def scripted_action(self) -> int:
        """The action that a recorded episode takes next, or NO_ACTION to leave it to the policy."""


@compilable
class StepSizes(NamedTuple):
    """The step size α of each update, and the check for values that diverge."""

    alpha: Schedule
    counts: np.ndarray  # [state, column] of updates, for α = 1/N; otherwise it has no rows
    divergence_bound: float
    diverged_value: np.ndarray  # the latest value written beyond that bound, or 0

    def next_size(self, state: int, column: int, tape: Tape) -> float:
        """α for the next update of this value, which is counted."""
        if len(self.counts) == 0:
            return self.alpha.current[0]
        self.counts[state, column] += 1
        tape.annotate(COUNT, self.counts[state, column])
        return 1.0 / self.counts[state, column]


@compilable
class Agent(NamedTuple):
    """A value function with its policy. Rules read and update the values through it."""

    value_function: ValueFunction
    policy: Policy
    step_sizes: StepSizes
    script: ActionScript
    tape: Tape
    first_column: int  # of the component that it stands for, among all columns; usually 0

    def component(self, number: int) -> "Agent":
        """The same agent with one of the method's components as its values, counting from 1."""
        return self.from_column(number * len(self.policy.actions))

    def from_column(self, first_column: int) -> "Agent":
        """As `component`. In a method with only state values, component i is column i."""
        view = ComponentView(self.value_function, first_column)
        return Agent(view, self.policy, self.step_sizes, self.script, self.tape, first_column)  # type: ignore[arg-type]

    def with_values(self, values: Readable) -> "Agent":
        """The same agent, to build a target from other values, such as a target network's."""
        return Agent(values, self.policy, self.step_sizes, self.script, self.tape, 0)  # type: ignore[arg-type]

    # Reading values, with no note on the tape

    def q(self, state: int, action: int) -> float:
        """Q(s, a). It is −∞ for an action that the state does not have."""
        return self.value_function.read(state, action)

    def v(self, state: int) -> float:
        """V(s), for a method or a component that learns state values."""
        return self.value_function.read(state, STATE_VALUE)

    def best_action(self, state: int) -> int:
        """The first action with the largest value."""
        return self.policy.best(self.value_function.values_in(state), state)[0]

    def worst_action(self, state: int) -> int:
        """A legal action with the smallest value."""
        worst = self.best_action(state)
        for action in range(len(self.policy.actions)):
            if self.policy.is_legal(state, action) and self.q(state, action) < self.q(state, worst):
                worst = action
        return worst

    def is_greedy(self, state: int, action: int) -> bool:
        _, largest, _ = self.policy.best(self.value_function.values_in(state), state)
        return not self.value_function.read(state, action) < largest

    def compute_policy(self, state: int) -> None:
        """Put π(a | s) for every action into `policy.probabilities`."""
        self.policy.compute_probabilities(self.value_function.values_in(state), state, SAME)

    def recall_policy(self, state: int) -> None:
        """As `compute_policy`, for the state of this step, before the policy's values change."""
        self.policy.recall_probabilities(self.value_function.values_in(state), state)

    def alpha(self) -> float:
        """The step size α as its schedule has it now, for `increment`."""
        return self.step_sizes.alpha.current[0]

    def store_state(self, state: int, row: np.ndarray) -> None:
        """Copy a state into a row of the rule's own array. In a continuous world, a state's key
        is valid only for a few steps, so this is how a replay buffer keeps one."""
        self.value_function.save_state(state, row)

    def load_state(self, row: np.ndarray, spare: int) -> int:
        """A key for a stored state. `spare` is 0 or 1, so that S and S′ can be held at once."""
        return self.value_function.restore_state(row, spare)

    # Selecting actions

    def select_action(self, state: int) -> int:
        """Sample the policy, unless a recorded episode, the user or a leader gives the action."""
        action = self.script.scripted_action()
        how = AS_RECORDED
        if action == NO_ACTION:
            action, how = self.tape.forced_action()
        if action == NO_ACTION:
            return self.policy.act(self.value_function.values_in(state), state, self.tape)
        self.tape.on_action(action, how)
        return action

    def argmax_q(self, state: int) -> int:
        """argmax_a Q(s, a) as a part of the target, with ties broken as the policy breaks them."""
        first, largest, ties = self.policy.best(self.value_function.values_in(state), state)
        action = self.policy.break_tie(
            self.value_function.values_in(state), state, first, largest, ties
        )
        self.tape.value_term(PICKED, 0.0, 0.0, self.first_column + action, largest)
        self.note_passed_over(state, action)
        return action

    # The terms of a target

    def reward_of(self, t: Transition) -> float:
        """R, which begins a target. The terms that follow are about the transition's next state."""
        return self.tape.branch(1.0, t.action, t.reward, t.next_state, t.terminated)

    def reward_with_bonus(self, t: Transition, bonus: float) -> float:
        """R + bonus, in place of `reward_of`."""
        reward = self.tape.branch(1.0, t.action, t.reward + bonus, t.next_state, t.terminated)
        self.tape.annotate(BONUS, bonus)
        return reward

    def sampled_v(self, state: int, gamma: float) -> float:
        """γ V(s)"""
        return self.sampled_q(state, STATE_VALUE, gamma)

    def earlier_v(self, value: float, gamma: float) -> float:
        """γ × value, for a state's value that the rule copied earlier."""
        return self.tape.value_term(SAMPLED, gamma, 1.0, STATE_VALUE, value)

    def sampled_q(self, state: int, action: int, gamma: float) -> float:
        """γ Q(s, a)"""
        value = self.value_function.read(state, action)
        return self.tape.value_term(SAMPLED, gamma, 1.0, self.first_column + action, value)

    def weighted_q(self, state: int, action: int, gamma: float, weight: float) -> float:
        """γ × weight × Q(s, a), as one term of an average."""
        value = self.value_function.read(state, action)
        return self.tape.value_term(AVERAGED, gamma, weight, self.first_column + action, value)

    def max_q(self, state: int, gamma: float) -> float:
        """γ max_a Q(s, a)"""
        action, largest, _ = self.policy.best(self.value_function.values_in(state), state)
        term = self.tape.value_term(BEST, gamma, 1.0, self.first_column + action, largest)
        self.note_passed_over(state, action)
        return term

    def add_expected_q(self, target: float, state: int, gamma: float, policy_kind: int) -> float:
        """target + γ Σ_a π(a | s) Q(s, a). The terms are added in the order that they are shown."""
        self.policy.compute_probabilities(self.value_function.values_in(state), state, policy_kind)
        for action in range(len(self.policy.actions)):
            if self.policy.is_legal(state, action):
                target += self.weighted_q(state, action, gamma, self.policy.probabilities[action])
        return target

    def outcome_reward(
        self, probability: float, action: int, reward: float, next_state: int, terminated: bool
    ) -> float:
        """The reward of one outcome in an expected update, where it takes the place of `reward_of`.
        The caller multiplies the outcome's sum by its probability."""
        return self.tape.branch(probability, action, reward, next_state, terminated)

    def mean_return(self, value: float, gamma: float) -> float:
        """γ × value, for a mean of returns that is no stored value."""
        return self.tape.value_term(MEAN_RETURN, gamma, 1.0, STATE_VALUE, value)

    def less_average_reward(self, average_reward: float) -> float:
        """−R̄, which follows the reward in a differential target."""
        return self.tape.value_term(AVERAGE_REWARD, 1.0, -1.0, STATE_VALUE, average_reward)

    def annotate(self, kind: int, number: float) -> None:
        """Note a number that helps to explain the update, such as σ or ρ."""
        self.tape.annotate(kind, number)

    def note_passed_over(self, state: int, best_action: int) -> None:
        """Note the values that a maximum passed over, for the backup diagram."""
        if not self.tape.is_recording():
            return
        for action in range(len(self.policy.actions)):
            if action != best_action and self.policy.is_legal(state, action):
                value = self.value_function.read(state, action)
                self.tape.value_term(PASSED_OVER, 0.0, 0.0, self.first_column + action, value)

    # Updates

    def update(self, state: int, action: int, target: float) -> float:
        """Q(s, a) ← Q(s, a) + α δ, or the semi-gradient step of the weights. Returns δ."""
        return self.update_with_traces(state, action, target, 0.0)

    def update_v(self, state: int, target: float) -> float:
        """V(s) ← V(s) + α δ. Returns δ."""
        return self.update_with_traces(state, STATE_VALUE, target, 0.0)

    def update_with_traces(self, state: int, action: int, target: float, decay: float) -> float:
        """e ← decay × e + ∇Q(s, a), and then w ← w + α δ e. Returns δ.

        A value function without traces ignores `decay`.
        """
        alpha = self.step_sizes.next_size(state, self.first_column + action, self.tape)
        return self.update_with_step_size(state, action, target, decay, alpha)

    def update_with_step_size(
        self, state: int, action: int, target: float, decay: float, step_size: float
    ) -> float:
        """As `update_with_traces`, with another step size than α, such as a critic's β."""
        old = self.value_function.read(state, action)
        gain = self.value_function.apply_update(state, action, step_size * (target - old), decay)
        self.finish_update(state, action, old, target, step_size, gain)
        return target - old

    def update_with_dutch_traces(
        self, state: int, target: float, drift: float, decay: float
    ) -> None:
        """w ← w + α (δ + drift) e − α drift φ(s), where drift is V(s) − V_old."""
        values: Traced = self.value_function  # type: ignore[assignment]
        old = self.value_function.read(state, STATE_VALUE)
        self.tape.annotate(DRIFT, drift)
        alpha = self.step_sizes.next_size(state, STATE_VALUE, self.tape)
        amount = alpha * (target - old + drift)
        trace = values.update_along_traces(state, STATE_VALUE, amount, decay, 1.0 - alpha)
        self.tape.annotate(
            DIRECT_GAIN, values.update_without_traces(state, STATE_VALUE, -alpha * drift)
        )
        self.finish_update(state, STATE_VALUE, old, target, alpha, trace)

    def update_from_old_value(self, state: int, target: float, old_value: float) -> None:
        """V(s) ← V(s) + α (target − old_value), for a value that has changed since it was read."""
        alpha = self.step_sizes.next_size(state, STATE_VALUE, self.tape)
        old = self.value_function.read(state, STATE_VALUE)
        drift = old - old_value
        self.tape.annotate(DRIFT, drift)
        gain = self.value_function.apply_update(
            state, STATE_VALUE, alpha * (target - old + drift), 0.0
        )
        self.finish_update(state, STATE_VALUE, old, target, alpha, gain)

    def skip_update(self) -> None:
        """Note that the rule makes no update in this step on purpose."""
        self.tape.annotate(SKIPPED_UPDATE, 1.0)

    def residual_gradient_update(
        self,
        state: int,
        action: int,
        target: float,
        later_state: int,
        later_action: int,
        discount: float,
    ) -> None:
        """Descend the full gradient of ½δ², for a target that holds discount × Q(later pair)."""
        alpha = self.step_sizes.next_size(state, action, self.tape)
        old = self.value_function.read(state, action)
        gain = self.value_function.apply_residual_update(
            state, action, alpha * (target - old), later_state, later_action, -discount
        )
        self.finish_update(state, action, old, target, alpha, gain)

    def increment(
        self, state: int, action: int, step_size: float, factors: tuple[float, ...]
    ) -> None:
        """Add step_size × the product of the factors to a value that has no target, such as an
        actor's preference. The component declares the symbols of these numbers."""
        product = 1.0
        for factor in factors:
            product *= factor
        old = self.value_function.read(state, action)
        gain = self.value_function.apply_update(state, action, step_size * product, 0.0)
        self.tape.note_factors(factors)
        self.finish_increment(state, action, old, product, step_size, gain)

    def increment_with_traces(
        self, state: int, action: int, step_size: float, delta: float, decay: float, gradient: float
    ) -> None:
        """For one action of an actor: e ← decay × e + gradient × φ(s), then θ ← θ + α δ e."""
        values: ColumnTraced = self.value_function  # type: ignore[assignment]
        old = self.value_function.read(state, action)
        gain = values.update_column(state, action, step_size * delta, decay, gradient)
        self.tape.note_factors((delta,))
        self.finish_increment(state, action, old, delta, step_size, gain)

    def follow_traces(self, state: int, action: int, amount: float, decay: float) -> None:
        """The same for an action that this state lacks, so that there is no value to show."""
        values: ColumnTraced = self.value_function  # type: ignore[assignment]
        values.update_column(state, action, amount, decay, 0.0)

    def finish_increment(
        self, state: int, action: int, old: float, product: float, step_size: float, gain: float
    ) -> None:
        """Check the new value and record the increment, whose factors have this product."""
        tape = self.tape
        column = self.first_column + action
        new = self.value_function.read_updated(state, action)
        self.check_divergence(new)
        tape.watchpoint.observe_update(
            tape.step_log, self.value_function, state, column, old, old + product, step_size
        )
        tape.incremented(state, column, old, old + product, step_size, gain, new)

    def assign(self, state: int, action: int, target: float) -> None:
        """Q(s, a) ← target, in a table."""
        old = self.value_function.read(state, action)
        self.value_function.store_value(state, action, target)  # type: ignore[attr-defined]
        self.finish_update(state, action, old, target, 1.0, 1.0)

    def look_ahead(self, state: int, target: float) -> None:
        """Show a backup that leaves V(s) as it is, because it serves to choose an action."""
        self.finish_update(state, STATE_VALUE, self.v(state), target, 0.0, 1.0)

    def finish_update(
        self, state: int, action: int, old: float, target: float, alpha: float, gain: float
    ) -> None:
        """Check the new value and record the update. `gain` is its change for each unit of α δ."""
        new = self.value_function.read_updated(state, action)
        self.check_divergence(new)
        self.record_update(state, action, old, target, alpha, gain, new)

    def check_divergence(self, new: float) -> None:
        if not abs(new) < self.step_sizes.divergence_bound:
            self.step_sizes.diverged_value[0] = new

    def record_update(
        self,
        state: int,
        action: int,
        old: float,
        target: float,
        alpha: float,
        gain: float,
        new: float,
    ) -> None:
        tape = self.tape
        column = self.first_column + action
        tape.watchpoint.observe_update(
            tape.step_log, self.value_function, state, column, old, target, alpha
        )
        tape.on_write(state, column, old, target, alpha, gain, new)
