"""SARSA(λ) with tile coding on cart-pole: tdlab beside a loop over Gymnasium and numpy.

python tests/benchmarks/cart_pole.py     prints steps per second of CPU time, without compiling
"""

import statistics
import time

import gymnasium
import numpy as np
from gymnasium_baseline import choose

from tdlab.engine.loop import RETURN
from tdlab.experiments.multi_run import MultiRun
from tdlab.io.resolve import make_config

CONFIG = make_config("cart-pole", "sarsa-lambda", {"values": "tiles", "trace": "replacing"})
ROUNDS = 3
GYMNASIUM_STEPS = 40_000
TDLAB_STEPS = 2_000_000
LAST_EPISODES = 20


def with_gymnasium(steps):
    """Learn with the settings of `CONFIG`, and return the mean return of the last episodes."""
    settings = CONFIG.settings
    tilings, tiles = settings["tilings"], settings["tiles"]
    low, high = np.array(CONFIG.world.box).T
    offsets = np.outer(np.arange(tilings), [1, 3, 5, 7]) % tilings / tilings
    strides = (tiles + 1) ** np.arange(4)
    first_tiles = np.arange(tilings) * (tiles + 1) ** 4

    def active_tiles(observation):
        position = ((observation - low) / (high - low)).clip(0, 1) * tiles
        return first_tiles + (position + offsets).astype(int) @ strides

    env, rng = gymnasium.make("CartPole-v1"), np.random.default_rng(0)
    weights = np.full((tilings * (tiles + 1) ** 4, 2), settings["initial"] / tilings)
    traces = np.zeros_like(weights)
    returns = []
    while steps > 0:
        here = active_tiles(env.reset(seed=len(returns))[0])
        action = choose(weights[here].sum(axis=0), rng, settings["epsilon"])
        traces[:] = 0.0
        returns.append(0.0)
        is_over = False
        while not is_over and steps > 0:
            observation, reward, terminated, truncated, _ = env.step(action)
            there = active_tiles(observation)
            next_values = weights[there].sum(axis=0)
            next_action = choose(next_values, rng, settings["epsilon"])
            target = reward + (0.0 if terminated else settings["gamma"] * next_values[next_action])
            traces *= settings["gamma"] * settings["lambda"]
            traces[here, action] = 1.0
            weights += settings["alpha"] * (target - weights[here, action].sum()) * traces
            here, action = there, next_action
            returns[-1] += reward
            is_over = terminated or truncated
            steps -= 1
    return np.mean(returns[-LAST_EPISODES - 1 : -1])


def with_tdlab(steps):
    return MultiRun(CONFIG, 1, steps=steps).run().curve.means[-LAST_EPISODES:, RETURN].mean()


def rate_and_return(learn, steps):
    start = time.process_time()
    late_return = learn(steps)
    return steps / (time.process_time() - start), late_return


def main():
    with_tdlab(TDLAB_STEPS)  # This gets the kernel.
    rates = []
    for learn, steps in (with_gymnasium, GYMNASIUM_STEPS), (with_tdlab, TDLAB_STEPS):
        rounds = [rate_and_return(learn, steps) for _ in range(ROUNDS)]
        rates.append(statistics.median(rate for rate, _ in rounds))
        print(f"{learn.__name__:<16}{rates[-1]:>12,.0f} a second, late return {rounds[0][1]:.0f}")
    print(f"tdlab is {rates[1] / rates[0]:.0f} times as fast.")


if __name__ == "__main__":
    main()
