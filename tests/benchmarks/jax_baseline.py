"""The fastest JAX found for each workload: jit and scan, float32, and vmap where it helps.

python jax_baseline.py WORKLOAD     prints steps per CPU-second (W4: seconds), compilation left out
"""

import os
import sys
import time
import timeit
from functools import partial

# Lets XLA compile a whole scan into one kernel.
os.environ["XLA_FLAGS"] = (
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=100000000"
)
import jax
import jax.numpy as jnp
from jax import lax

REAL, WHOLE = jnp.float32, jnp.int32
UNCHECKED = {"mode": "promise_in_bounds"}


def noise(key, count):
    return jax.random.bits(key, (count,), jnp.uint32)  # in bulk, outside the loop


def pick(q, bits):
    """ε-greedy with random ties. The high bits decide on exploring, the low ones on the action."""
    columns = [q[i] for i in range(q.shape[0])]
    best = columns[0]
    for column in columns[1:]:
        best = jnp.maximum(best, column)
    explore, counts, total = (bits >> 16) < 6554, [], WHOLE(0)
    for column in columns:
        total = total + (explore | (column == best)).astype(WHOLE)
        counts.append(total)
    rank = ((bits & 0xFFFF).astype(WHOLE) * total) >> 16
    return sum((count <= rank).astype(WHOLE) for count in counts[:-1])


def move(state, action, height, width):
    y, x = lax.div(state, WHOLE(width)), lax.rem(state, WHOLE(width))
    y = jnp.clip(y + (action == 2).astype(WHOLE) - (action == 0).astype(WHOLE), 0, height - 1)
    x = jnp.clip(x + (action == 1).astype(WHOLE) - (action == 3).astype(WHOLE), 0, width - 1)
    return y * width + x


def cliff(key, steps):
    def step(carried, bits):
        q, state, action, episodes = carried  # carrying the action lets XLA update in place
        to = move(state, action, 4, 12)
        fell, done = (to > 36) & (to < 47), to == 47
        reward, after = jnp.where(fell, REAL(-100), REAL(-1)), jnp.where(fell | done, WHOLE(36), to)
        target = reward + jnp.where(done, 0, q.at[after].get(**UNCHECKED).max())
        change = 0.5 * (target - q.at[state, action].get(**UNCHECKED))
        q = q.at[state, action].add(change, **UNCHECKED)
        return (q, after, pick(q.at[after].get(**UNCHECKED), bits), episodes + done), None

    bits = noise(key, steps + 1)
    start = jnp.zeros((48, 4), REAL), WHOLE(36), pick(jnp.zeros(4, REAL), bits[0]), WHOLE(0)
    return lax.scan(step, start, bits[1:])[0][-1]


def cliff_curve(key, sarsa, episodes=500, chunk=256):
    """Scans of a fixed length, until the episodes are over; what they overshoot is dropped."""

    def step(carried, bits):
        q, state, action = carried
        to = move(state, action, 4, 12)
        fell, done = (to > 36) & (to < 47), to == 47
        reward, after = jnp.where(fell, REAL(-100), REAL(-1)), jnp.where(fell | done, WHOLE(36), to)
        row = q.at[after].get(**UNCHECKED)
        chosen = pick(row, bits) if sarsa else None
        onward = row.at[chosen].get(**UNCHECKED) if sarsa else row.max()
        error = reward + jnp.where(done, 0, onward) - q.at[state, action].get(**UNCHECKED)
        q = q.at[state, action].add(0.5 * error, **UNCHECKED)
        chosen = chosen if sarsa else pick(q.at[after].get(**UNCHECKED), bits)
        return (q, after, chosen), (reward, done)

    def scan(carried):
        agent, returns, finished, key = carried
        key, fresh = jax.random.split(key)
        agent, (rewards, ends) = lax.scan(step, agent, noise(fresh, chunk))
        numbers = finished + jnp.cumsum(ends, dtype=WHOLE) - ends
        returns = returns.at[numbers].add(rewards, mode="drop")
        return agent, returns, finished + ends.sum(dtype=WHOLE), key

    agent = jnp.zeros((48, 4), REAL), WHOLE(36), pick(jnp.zeros(4, REAL), noise(key, 1)[0])
    start = agent, jnp.zeros(episodes, REAL), WHOLE(0), key
    return lax.while_loop(lambda carried: carried[2] < episodes, scan, start)[1]


def cliff_actor_critic(key, steps):
    """One-step actor-critic. A state's row holds its four preferences and then its value.

    vmap makes it over twice as fast, since the exponentials of many agents are taken together. It
    is slower with 32 or 256 agents than with 100, and with a row split into scalars.
    """

    def look(table, state, uniform):
        row = table.at[state].get(**UNCHECKED)
        best = jnp.maximum(jnp.maximum(row[0], row[1]), jnp.maximum(row[2], row[3]))
        weights = jnp.exp(row[:4] - best)
        sums = [weights[0]]
        for action in 1, 2, 3:
            sums.append(sums[-1] + weights[action])
        action = sum((each <= uniform * sums[3]).astype(WHOLE) for each in sums[:3])
        to = move(state, action, 4, 12)
        fell, done = (to > 36) & (to < 47), to == 47
        reward, after = jnp.where(fell, REAL(-100), REAL(-1)), jnp.where(fell | done, WHOLE(36), to)
        error = reward + jnp.where(done, 0, table.at[after, 4].get(**UNCHECKED)) - row[4]
        gradient = (jnp.arange(4) == action) - weights / sums[3]
        return state, 0.1 * error * jnp.append(gradient, REAL(1)), after, done

    def step(carried, uniform):
        table, (state, change, after, done), episodes = carried  # as above, to update in place
        table = table.at[state].add(change, **UNCHECKED)
        return (table, look(table, after, uniform), episodes + done), None

    nothing = WHOLE(36), jnp.zeros(5, REAL), WHOLE(36), jnp.bool_(False)
    start = jnp.zeros((48, 5), REAL), nothing, WHOLE(0)
    return lax.scan(step, start, jax.random.uniform(key, (steps,), REAL))[0][-1]


def figure_seconds():
    def curves(seed):
        keys = jax.random.split(jax.random.key(seed), (2, 100))
        pairs = zip(keys, (True, False), strict=True)
        return [jax.vmap(partial(cliff_curve, sarsa=on))(each).mean(0) for each, on in pairs]

    compiled = jax.jit(curves).lower(0).compile()
    return min(timeit.repeat(lambda: jax.device_get(compiled(0)), number=1, repeat=5))


def field(key, steps, kept=120):
    """Traces are a ring of the latest visits, which drops those below 1e-6."""

    def look(q, state, action):
        pair, to = 4 * state + action, move(state, action, 30, 30)
        after = jnp.where(to == 899, WHOLE(0), to)
        row = lax.dynamic_slice(q, (4 * after,), (4,))
        return pair, q.at[pair].get(**UNCHECKED), after, row, to == 899

    def step(carried, inputs):
        (q, traces, pairs, (pair, old, after, row, done), episodes), (bits, slot) = carried, inputs
        action = pick(row, bits)
        change = 0.1 * (-1 + jnp.where(done, 0, 0.99 * row.at[action].get(**UNCHECKED)) - old)
        here = jnp.arange(kept, dtype=WHOLE) == slot
        traces = jnp.where(here, 1, jnp.where(pairs == pair, 0, traces))
        pairs = jnp.where(here, pair, pairs)
        q = q.at[pairs].add(change * traces, **UNCHECKED)
        traces = traces * jnp.where(done, REAL(0), REAL(0.891))
        return (q, traces, pairs, look(q, after, action), episodes + done), None

    bits, q = noise(key, steps + 1), jnp.zeros(3600, REAL)
    first = look(q, WHOLE(0), pick(q[:4], bits[0]))
    start = q, jnp.zeros(kept, REAL), jnp.zeros(kept, WHOLE), first, WHOLE(0)
    return lax.scan(step, start, (bits[1:], jnp.arange(steps, dtype=WHOLE) % kept))[0][-1]


def car(key, steps, traced=False):
    centres = jnp.arange(20, dtype=REAL)

    def features(x, v):
        along_x, along_v = (x + 1.2) * (19 / 1.8) - centres, (v + 0.07) * (19 / 0.14) - centres
        return jnp.outer(jnp.exp(-0.5 * along_x**2), jnp.exp(-0.5 * along_v**2)).ravel()

    def step(carried, inputs):
        (weights, traces, (x, v), here, action, episodes), (bits, restart) = carried, inputs
        v = jnp.clip(v + (action - 1).astype(REAL) * 0.001 - 0.0025 * jnp.cos(3 * x), -0.07, 0.07)
        x = jnp.maximum(x + v, -1.2)
        done = x >= 0.5
        state = jnp.where(done, restart, x), jnp.where(done | (x <= -1.2), 0, v)
        there = features(*state)
        q = weights @ there
        chosen = pick(q, bits)
        target = -1 + jnp.where(done, 0, q.at[chosen].get(**UNCHECKED))
        change = (0.02 if traced else 0.1) * (target - weights.at[action].get(**UNCHECKED) @ here)
        gradient = jnp.where((jnp.arange(3, dtype=WHOLE) == action)[:, None], here, 0)
        if traced:
            gradient = gradient + traces
            traces = gradient * jnp.where(done, REAL(0), REAL(0.9))
        return (weights + change * gradient, traces, state, there, chosen, episodes + done), None

    first, second = jax.random.split(key)
    restarts = jax.random.uniform(first, (steps + 1,), REAL, -0.6, -0.4)
    bits, zeros, state = noise(second, steps + 1), jnp.zeros((3, 400), REAL), (restarts[0], REAL(0))
    action = pick(jnp.zeros(3, REAL), bits[0])
    start = zeros, zeros if traced else None, state, features(*state), action, WHOLE(0)
    return lax.scan(step, start, (bits[1:], restarts[1:]))[0][-1]


def dyna(key, steps, planning=50):
    """Dyna-Q on the maze. Each entry of the model is one integer: a pair, and its next state.

    A step's replays are hashed from its random bits, and their loop is unrolled. Together that is
    twice as fast as a loop over bits from JAX's generator. vmap makes it slower.
    """
    walls = jnp.array([11, 20, 29, 7, 16, 25, 41])
    states, actions = jnp.divmod(jnp.arange(216, dtype=WHOLE), 4)
    moved = move(states, actions, 6, 9)
    table = jnp.where(jnp.isin(moved, walls), states, moved)

    multipliers = noise(jax.random.key(0), planning) | 1

    def error_of(q, entry):
        pair, to = entry >> 8, entry & 255
        row = lax.dynamic_slice(q, (4 * to,), (4,), allow_negative_indices=False)
        best = jnp.maximum(jnp.maximum(row[0], row[1]), jnp.maximum(row[2], row[3]))
        return pair, 0.1 * (jnp.where(to == 8, REAL(1), 0.95 * best) - q.at[pair].get(**UNCHECKED))

    def step(carried, inputs):
        (q, entries, known, count, state, action, episodes), bits = carried, inputs
        pair = 4 * state + action
        to = table.at[pair].get(**UNCHECKED)
        entry = pair << 8 | to
        entries = entries.at[count].set(entry, **UNCHECKED)
        count = count + 1 - known.at[pair].get(**UNCHECKED)
        known = known.at[pair].set(1, **UNCHECKED)
        draws = (bits | 1) * multipliers
        draws = (((draws ^ draws >> 15) * jnp.uint32(0x2C1B3C6D)) >> 16).astype(WHOLE)
        replayed = entries.at[(draws * count) >> 16].get(**UNCHECKED)

        def update(carried, following):
            q, (pair, change) = carried  # carrying the change lets XLA update in place
            q = q.at[pair].add(change, **UNCHECKED)
            return (q, error_of(q, following)), None

        (q, (pair, change)), _ = lax.scan(update, (q, error_of(q, entry)), replayed, unroll=True)
        q = q.at[pair].add(change, **UNCHECKED)
        after = jnp.where(to == 8, WHOLE(18), to)
        action = pick(lax.dynamic_slice(q, (4 * after,), (4,)), bits)
        return (q, entries, known, count, after, action, episodes + (to == 8)), None

    bits = noise(key, steps)
    empty = jnp.zeros(216, WHOLE)
    start = jnp.zeros(216, REAL), empty, empty, WHOLE(0), WHOLE(18), WHOLE(0), WHOLE(0)
    return lax.scan(step, start, bits)[0][-1]


# (agent, steps an agent, agents a call)
WORKLOADS = {
    "W1": (cliff, 10_000, 100),
    "Actor": (cliff_actor_critic, 20_000, 100),
    "W2": (field, 5_000, 100),
    "Dyna": (dyna, 5_000, 1),
    "W3": (car, 50_000, 1),
    "W3L": (lambda key, steps: car(key, steps, traced=True), 50_000, 1),
}


def rate(workload):
    agent, steps, agents = WORKLOADS[workload]

    def learn(seed):
        key = jax.random.key(seed)
        if agents == 1:
            return agent(key, steps)
        return jax.vmap(lambda each: agent(each, steps))(jax.random.split(key, agents))

    compiled = jax.jit(learn).lower(0).compile()
    jax.device_get(compiled(0))
    calls, start = 0, time.process_time()
    while (spent := time.process_time() - start) < 0.5:
        calls += 1
        jax.device_get(compiled(calls))
    return calls * steps * agents / spent


if __name__ == "__main__":
    print(figure_seconds() if sys.argv[1] == "W4" else rate(sys.argv[1]))
