"""DQN (Mnih et al., 2015), and Double DQN (van Hasselt, Guez and Silver, 2016)."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support import pseudocode
from tdlab.algorithms.support.agent import Agent, Transition
from tdlab.algorithms.support.replay_buffer import ReplayBuffer, new_replay_buffer
from tdlab.algorithms.support.rule import update_rule
from tdlab.algorithms.support.spec import AlgorithmSpec, Settings
from tdlab.core import catalogue
from tdlab.core.arrays import scratch, unsigned
from tdlab.core.rng import integer_below, next_word
from tdlab.tape.tape import BUFFER_SIZE, SAMPLE_AGE, TARGET_AGE, TARGET_COPIED
from tdlab.values.deep.deep_network import DeepNetwork


@scratch
class Minibatch(NamedTuple):
    """The samples of one step. Each array has an entry for each sample."""

    rows: np.ndarray  # copies of the buffer's
    slots: np.ndarray  # where the buffer holds them
    actions: np.ndarray
    values: np.ndarray  # Q(S, A) before the step
    targets: np.ndarray
    errors: np.ndarray


@update_rule
class Dqn(NamedTuple):
    """Q-learning on minibatches of stored transitions, toward targets from an older network."""

    gamma: float
    replays: bool  # otherwise a minibatch is the latest transitions
    warm_up: int  # the number of steps before the first update
    target_period: int  # the steps between copies of the weights; 0 without a target network
    is_double: bool
    buffer: ReplayBuffer
    minibatch: Minibatch

    def learn(self, agent: Agent, t: Transition) -> None:
        network: DeepNetwork = agent.value_function  # type: ignore[assignment]
        self.buffer.add(agent, t)
        steps = self.buffer.added[0]
        if steps > self.warm_up:
            size = self.draw_minibatch(agent)
            self.run_forward(network, size)
            self.compute_errors(agent, network, size)
            network.descend(self.minibatch.actions, self.minibatch.errors[:size], agent.alpha())
            self.record_updates(agent, network, size)
        agent.annotate(BUFFER_SIZE, self.buffer.size())
        if self.target_period:
            agent.annotate(TARGET_AGE, (steps - 1) % self.target_period)
            if steps % self.target_period == 0:
                network.copy_to_target()
                agent.annotate(TARGET_COPIED, 1.0)

    def draw_minibatch(self, agent: Agent) -> int:
        """Choose the samples, with replacement, and return how many there are."""
        batch = self.minibatch
        stored = self.buffer.size()
        size = len(batch.slots) if self.replays else stored
        if self.replays:
            random_bits = agent.policy.rng.word()
            for sample in range(size):
                random_bits = next_word(random_bits)
                batch.slots[sample] = integer_below(stored, random_bits)
        else:
            for sample in range(size):
                batch.slots[sample] = self.buffer.slot_of(size - 1 - sample)
        # In a short loop of their own, the reads from a large buffer wait for memory all at once.
        for column in range(batch.rows.shape[1]):
            for sample in range(size):
                batch.rows[sample, column] = self.buffer.rows[unsigned(batch.slots[sample]), column]
        return size

    def run_forward(self, network: DeepNetwork, size: int) -> None:
        """Compute the values of every S and S′ of the minibatch."""
        buffer, workspace = self.buffer, network.workspace
        for sample in range(size):
            row = self.minibatch.rows[sample]
            network.write_inputs(row[buffer.state_columns()], workspace.states.inputs[sample])
            network.write_inputs(
                row[buffer.next_state_columns()], workspace.next_states.inputs[sample]
            )
        network.layers.forward(network.weights, workspace.states)
        evaluating_weights = network.target_weights if self.target_period else network.weights
        network.layers.forward(evaluating_weights, workspace.next_states)
        if self.is_double:
            network.layers.forward(network.weights, workspace.selection)

    def compute_errors(self, agent: Agent, network: DeepNetwork, size: int) -> None:
        """δ = R + γ max_a Q⁻(S′, a) − Q(S, A). Double DQN lets Q choose that action."""
        batch, workspace = self.minibatch, network.workspace
        for sample in range(size):
            t = self.buffer.transition(agent, batch.rows[sample])
            evaluator = agent.with_values(network.values_of(workspace.next_states, sample))
            target = agent.reward_of(t)
            if self.is_double and not t.terminated:
                selector = agent.with_values(network.values_of(workspace.selection, sample))
                best_action = selector.argmax_q(t.next_state)
                target += evaluator.sampled_q(t.next_state, best_action, self.gamma)
            elif not t.terminated:
                target += evaluator.max_q(t.next_state, self.gamma)
            agent.tape.keep(sample)
            batch.actions[sample] = t.action
            batch.values[sample] = network.values_of(workspace.states, sample).read(
                t.state, t.action
            )
            batch.targets[sample] = target
            batch.errors[sample] = target - batch.values[sample]

    def record_updates(self, agent: Agent, network: DeepNetwork, size: int) -> None:
        """Note each sample as an update, although all have shared one change of the weights.

        New values take another pass. Unless the step is explained, only the last one is kept.
        """
        batch, states = self.minibatch, network.workspace.states
        if agent.tape.is_recording():
            network.layers.forward(network.weights, states)
        for sample in range(size):
            state = agent.load_state(batch.rows[sample][self.buffer.state_columns()], 0)
            action = batch.actions[sample]
            if sample < size - 1:
                new = network.values_of(states, sample).read(state, action)
            else:
                new = network.read(state, action)
                agent.check_divergence(new)
            agent.tape.recall(sample)
            agent.annotate(SAMPLE_AGE, self.buffer.age_in(batch.slots[sample]))
            old, target = batch.values[sample], batch.targets[sample]
            agent.record_update(state, action, old, target, agent.alpha(), 0.0, new)

    def forget(self) -> None:
        self.buffer.added[0] = 0

    def replay_rows(self) -> np.ndarray:
        return self.buffer.rows


def _new_rule(settings: Settings, model: None) -> Dqn:
    size = settings["minibatch"]
    buffer = new_replay_buffer(settings.get("buffer", size), settings["state_size"])
    minibatch = Minibatch(
        rows=np.zeros((size, buffer.rows.shape[1])),
        slots=np.zeros(size, np.int64),
        actions=np.zeros(size, np.int64),
        values=np.zeros(size),
        targets=np.zeros(size),
        errors=np.zeros(size),
    )
    return Dqn(
        gamma=settings["gamma"],
        replays=settings["replay"],
        warm_up=settings.get("warm_up", 0),
        target_period=settings.get("target_period", 0),
        is_double=settings.get("double", False),
        buffer=buffer,
        minibatch=minibatch,
    )


def _words(settings: Settings, approximate: bool) -> dict[str, str]:
    direction = "δ ∇Q(S, A)" if settings["minibatch"] == 1 else "mean(δ ∇Q(S, A))"
    if settings["optimiser"] == "adam":
        direction = "Adam(δ ∇Q(S, A))" if settings["minibatch"] == 1 else "Adam(mean δ ∇Q(S, A))"
    return {"write": f"w ← w + α {direction}"}


@cache
def _variant(replays: bool, has_target_network: bool, is_double: bool) -> AlgorithmSpec:
    """Return the method with the lines of the ingredients that are switched on."""
    samples = "drawn from the buffer" if replays else "of the latest steps"
    lines = [
        pseudocode.LOOP,
        pseudocode.CHOOSE,
        pseudocode.ACT,
        ("remember", "Store S, A, R, S′ in the buffer"),
        ("when", f"For each S, A, R, S′ {samples}:"),
        *([("target", "A* ← argmax_a Q(S′, a)")] if is_double else []),
        pseudocode.TARGET,
        pseudocode.ERROR,
        ("descend", "{write}"),
        *([("copy", "Every C steps, Q⁻ ← Q")] if has_target_network else []),
        pseudocode.ADVANCE,
    ]
    next_value = "max_a Q⁻(S′, a)" if has_target_network else "max_a Q(S′, a)"
    if is_double:
        next_value = "Q⁻(S′, A*)"
    target = f"«R» + γ ‹{next_value}›"
    return replace(_ANY_VARIANT, target=target, pseudocode=tuple(lines))


_ANY_VARIANT = AlgorithmSpec(
    rule=_new_rule,
    target="",
    pseudocode=(),
    words=_words,
    parameters=("replay", "target_network", "minibatch", "optimiser", "layers"),
    defaults={"gamma": 0.99, "max_steps": 500},
    adapted_parameters={"alpha": catalogue.OPTIMISER_ALPHA},
    greedy_target=True,
    has_random_updates=True,
    learns_from_minibatches=True,
    needs_table=False,
)
DQN = replace(
    _variant(replays=True, has_target_network=True, is_double=False),
    variant=lambda settings: _variant(
        settings["replay"], settings["target_network"], settings.get("double", False)
    ),
)
