"""W5 in JAX: DQN on cart-pole in float32, for one seed and with vmap over many.

python jax_dqn.py     prints the better rate in steps per CPU-second, compilation left out

Both rates, and the mean length of the episodes in the last fifth of the runs, go to standard error.
"""

import sys
import time
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

STEPS, WARM_UP, TARGET_PERIOD = 10_000, 1_000, 100
CAPACITY, MINIBATCH, STEP_CAP = 10_000, 32, 500
ALPHA, GAMMA, LAST_EPSILON, EPSILON_SPAN = 0.002, 0.99, 0.01, 10_000
SIZES = 4, 64, 64, 2
SEEDS_AT_ONCE = 1, 32
# The columns of the replay buffer. Each transition keeps its target, for one seed alone.
STATE, NEXT_STATE, ACTION, CONTINUES, TARGET = slice(0, 4), slice(4, 8), 8, 9, 10
UNCHECKED = {"mode": "promise_in_bounds"}


class Learner(NamedTuple):
    layers: list
    means: list
    squares: list
    buffer: jax.Array
    state: jax.Array
    length: jax.Array


class Draws(NamedTuple):
    """All that a step needs of chance and of the clock, which is made in bulk outside the loop."""

    slot: jax.Array
    explores: jax.Array
    random_action: jax.Array
    next_start: jax.Array
    samples: jax.Array
    step_size: jax.Array
    correction: jax.Array


def new_learner(key):
    keys = iter(jax.random.split(key, 7))

    def uniform(shape, bound):
        return jax.random.uniform(next(keys), shape, minval=-bound, maxval=bound)

    layers = [
        (uniform((inputs, units), inputs**-0.5), uniform((units,), inputs**-0.5))
        for inputs, units in pairwise(SIZES)
    ]
    zeros = jax.tree.map(jnp.zeros_like, layers)
    buffer = jnp.zeros((CAPACITY, TARGET + 1))
    return Learner(layers, zeros, zeros, buffer, uniform((4,), 0.05), jnp.int32(0))


def q_values(layers, inputs):
    for weights, biases in layers[:-1]:
        inputs = jax.nn.relu(inputs @ weights + biases)
    weights, biases = layers[-1]
    return inputs @ weights + biases


def targets_of(target_layers, rows):
    best = q_values(target_layers, rows[..., NEXT_STATE]).max(axis=-1)
    return 1 + GAMMA * rows[..., CONTINUES] * best


def push_cart(state, action):
    """Gymnasium's CartPole-v1. Returns the next state, and whether that is terminal."""
    _, velocity, angle, angular_velocity = state
    sine, cosine = jnp.sin(angle), jnp.cos(angle)
    force = (jnp.where(action, 10.0, -10.0) + 0.05 * angular_velocity**2 * sine) / 1.1
    angular_acceleration = (9.8 * sine - cosine * force) / (0.5 * (4 / 3 - cosine**2 / 11))
    acceleration = force - angular_acceleration * cosine / 22
    rates = jnp.stack([velocity, acceleration, angular_velocity, angular_acceleration])
    state = state + 0.02 * rates
    return state, (jnp.abs(state[0]) > 2.4) | (jnp.abs(state[2]) > jnp.pi / 15)


def draws_for(key, first_step):
    steps = first_step + jnp.arange(TARGET_PERIOD)
    uniforms = jax.random.uniform(key, (TARGET_PERIOD, MINIBATCH + 6))
    epsilon = jnp.maximum(LAST_EPSILON, 1 - steps * ((1 - LAST_EPSILON) / EPSILON_SPAN))
    stored = jnp.minimum(steps + 1, CAPACITY)[:, None]
    updates = (steps + 1 - WARM_UP).astype(jnp.float32)
    return Draws(
        slot=steps % CAPACITY,
        explores=uniforms[:, -1] < epsilon,
        random_action=uniforms[:, -2] < 0.5,
        next_start=(uniforms[:, -6:-2] - 0.5) / 10,
        samples=jnp.minimum((uniforms[:, :MINIBATCH] * stored).astype(jnp.int32), stored - 1),
        step_size=ALPHA / (1 - 0.9**updates),
        correction=lax.rsqrt(1 - 0.999**updates),
    )


def adam_step(learner, rows, targets, draws):
    def loss(layers):
        left, right = q_values(layers, rows[:, STATE]).T
        return jnp.square(jnp.where(rows[:, ACTION] == 1, right, left) - targets).mean()

    def descend(weights, mean, square):
        return weights - draws.step_size * mean / (draws.correction * jnp.sqrt(square) + 1e-8)

    gradient = jax.grad(loss)(learner.layers)
    means = jax.tree.map(lambda old, g: 0.9 * old + 0.1 * g, learner.means, gradient)
    squares = jax.tree.map(lambda old, g: 0.999 * old + 0.001 * g * g, learner.squares, gradient)
    layers = jax.tree.map(descend, learner.layers, means, squares)
    return learner._replace(layers=layers, means=means, squares=squares)


def run_period(learner, inputs, learns, keeps_targets):
    """Take the steps from one copy of the target network to the next.

    For one seed, it is faster to compute the targets of all the period's samples in one product.
    """
    target_layers, draws = learner.layers, draws_for(*inputs)
    if learns and keeps_targets:
        slots = draws.samples.ravel()
        targets = targets_of(target_layers, learner.buffer.at[slots].get(**UNCHECKED))
        learner = learner._replace(
            buffer=learner.buffer.at[slots, TARGET].set(targets, **UNCHECKED)
        )

    def step(learner, draws):
        left, right = q_values(learner.layers, learner.state)
        action = jnp.where(draws.explores, draws.random_action, right > left)
        next_state, terminated = push_cart(learner.state, action)
        flags = jnp.stack([action, ~terminated]).astype(jnp.float32)
        row = jnp.concatenate([learner.state, next_state, flags])
        row = jnp.append(row, targets_of(target_layers, row) if keeps_targets else 0.0)
        buffer = lax.dynamic_update_slice(learner.buffer, row[None], (draws.slot, 0))
        if learns:
            rows = buffer.at[draws.samples].get(**UNCHECKED)
            targets = rows[:, TARGET] if keeps_targets else targets_of(target_layers, rows)
            learner = adam_step(learner, rows, targets, draws)
        done = terminated | (learner.length + 1 == STEP_CAP)
        state = jnp.where(done, draws.next_start, next_state)
        length = jnp.where(done, 0, learner.length + 1)
        return learner._replace(buffer=buffer, state=state, length=length), done.astype(jnp.int32)

    learner, endings = lax.scan(step, learner, draws)
    return learner, endings.sum()


def train(key, keeps_targets):
    """Return how many episodes end in each period after the warm-up."""
    learner_key, key = jax.random.split(key)
    learner = new_learner(learner_key)
    for learns, first, end in (False, 0, WARM_UP), (True, WARM_UP, STEPS):
        first_steps = jnp.arange(first, end, TARGET_PERIOD)
        keys = jax.random.split(jax.random.fold_in(key, first), len(first_steps))
        period = partial(run_period, learns=learns, keeps_targets=keeps_targets)
        learner, endings = lax.scan(period, learner, (keys, first_steps))
    return endings


def rate(seeds):
    def learn(seed):
        key = jax.random.key(seed)
        if seeds == 1:
            return train(key, keeps_targets=True)
        return jax.vmap(partial(train, keeps_targets=False))(jax.random.split(key, seeds))

    compiled = jax.jit(learn).lower(0).compile()
    calls, start = 0, time.process_time()
    while (spent := time.process_time() - start) < 1:
        endings = jax.device_get(compiled(calls))
        calls += 1
    length = TARGET_PERIOD / endings[..., -STEPS // TARGET_PERIOD // 5 :].mean()
    steps_per_second = calls * seeds * STEPS / spent
    print(f"{seeds} at once: {steps_per_second:.0f}; length {length:.0f}", file=sys.stderr)
    return steps_per_second


if __name__ == "__main__":
    print(max(map(rate, SEEDS_AT_ONCE)))
