"""What a method declares about itself, so that no other code has to know it by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tdlab.algorithms.support import credit as credits
from tdlab.algorithms.support.credit import Settings as Settings
from tdlab.algorithms.support.credit import trace_decay as trace_decay
from tdlab.algorithms.support.pseudocode import Line
from tdlab.core.parameter import Parameter
from tdlab.tape.record import Update

TRACE_PARAMETERS = ("lambda", "trace", "decay")


@dataclass(frozen=True)
class Component:
    """One of several things that a method learns, such as Q₁ and Q₂, or an actor and a critic.

    A rule gets the i-th as `agent.component(i)`, counting from 1.
    """

    name: str  # as the window shows it
    symbol: str  # in formulas, where _x is a subscript
    by_action: bool = True  # otherwise it has one value for each state
    acts: bool = True  # the policy acts on the mean of those that do
    target: str = ""  # the formula of its target, if that is not the method's
    step_size: str = "α"  # its symbol
    factors: tuple[str, ...] = ()  # their symbols, for a component that `Agent.increment` updates
    starts_at_zero: bool = False  # whatever the initial values are, since it estimates no return
    place: str = ""  # the arguments of the value that is updated, if not those of the step: (S′)
    # For a component with a target, how to show an increment that follows its update, as in TDC.
    correction: "Component | None" = None


def _no_words(settings: Settings, approximate: bool) -> dict[str, str]:
    return {}


def _no_remark(settings: Settings, update: Update) -> str:
    return ""


def _one_step(settings: Settings) -> int:
    return 1


def _same_settings(settings: Settings, time: int) -> Settings:
    return settings


@dataclass(frozen=True)
class AlgorithmSpec:
    """A method: its update rule, how to present it, and what it needs.

    In formulas, «…» is a reward and ‹…› a stored value; _x and ^x are sub- and superscripts.
    Words in braces depend on the configuration. `explain.symbols` supplies the common ones, and
    `words` adds or replaces some.
    """

    # Makes the rule from the settings and the world's model, which is None if it is continuous.
    # The settings also have "state_size", the length of a row for `Agent.store_state`.
    rule: Callable[[Settings, Any], Any]

    # Presentation
    target: str
    pseudocode: tuple[Line, ...]
    final: str = "«R»"  # the target where no stored value enters it
    planned_targets: tuple[str, str] | None = None  # those two in a planning update, if they differ
    words: Callable[[Settings, bool], dict[str, str]] = _no_words  # the flag is for features
    remark: Callable[[Settings, Update], str] = _no_remark  # a sentence about one update
    credit: Callable[[Settings, np.ndarray], np.ndarray] = credits.one_step
    credit_depends_on_actions: bool = False  # so that `credit` is only an upper bound
    mixes_returns: bool = False  # its target is a mixture of n-step returns
    branch_symbols: Mapping[int, str] = field(default_factory=dict)  # notes that a diagram shows
    episode_name: str = "episode"  # for a method whose agent never moves, such as "sweep"

    # Parameters
    parameters: tuple[str, ...] = ()  # beyond those that every method has
    defaults: Settings = field(default_factory=dict)
    policies: tuple[str, ...] = ()  # the kinds of policy that it can follow, if not all
    # For a method that needs importance sampling to learn off-policy: the options of `target`.
    target_policies: tuple[str, ...] = ()
    # Parameters of the catalogue that have another title, help text or range in this method.
    adapted_parameters: Mapping[str, Parameter] = field(default_factory=dict)
    # Picks among the specs of a method whose box or components depend on its settings. They must
    # agree in their parameters and in what they need.
    variant: Callable[[Settings], "AlgorithmSpec"] | None = None

    # What it learns
    learns_q: bool = True  # action values, as opposed to state values
    components: tuple[Component, ...] = ()  # empty if it learns one value function
    traced: bool = False  # its value function keeps eligibility traces
    uses_afterstates: bool = False  # actions that lead to one position share a value
    is_prediction: bool = False  # it evaluates a policy that does not depend on the values
    learns_policy: bool = False  # an actor learns preferences, whose softmax is the policy
    maximises_average_reward: bool = False  # it has no γ, and its values are differential
    learns_model: bool = False  # its rule plans with one, which `learned_model()` copies
    has_bonus: bool = False  # that copy has bonuses
    has_queue: bool = False  # it has a queue
    greedy_target: bool = False  # its target policy is the greedy one

    # How it learns
    has_delayed_updates: bool = False  # an update comes later than the step that it is about
    update_delay: Callable[[Settings], int] = _one_step  # at most, unless it stores episodes
    stores_episodes: bool = False
    # The settings under which a rule that begins at this time of an episode acts as it would there.
    settings_from_time: Callable[[Settings, int], Settings] = _same_settings
    has_no_step_size: bool = False  # it sets values to their targets
    is_recorded: bool = False  # it replays a program's values, whose formula is not known
    is_batch: bool = False  # it solves the empirical model of all episodes so far
    is_model_based: bool = False  # it sweeps the world's own model, and never moves
    exploring_starts: bool = False
    uses_importance_sampling: bool = False
    can_be_unstable: bool = False  # with features it diverges at any α, on some worlds
    has_random_updates: bool = False  # the transitions alone do not decide them
    # It needs a `DeepNetwork`. A step's updates are the samples of one change of the weights.
    learns_from_minibatches: bool = False
    offers_full_gradient: bool = False

    # What it needs
    needs_table: bool = True
    needs_linear: bool = False  # a table or linear features, but no network
    needs_finite_world: bool = False  # even with features

    @property
    def chooses_ahead(self) -> bool:
        """Whether a step selects A′ before it updates."""
        return any(part == "choose next" for part, _ in self.pseudocode)
