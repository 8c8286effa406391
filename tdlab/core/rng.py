"""A random number generator whose state is an array, so that checkpoints can copy it."""

import math
from typing import NamedTuple

import numpy as np

from tdlab.core.compilable import compilable

WORD_MASK = 2**64 - 1
# Of `next_word`. Both exceed 2⁶³, so that compiled code takes them as unsigned and lets the product
# wrap around. It may assume that a signed product never overflows.
MULTIPLIER, INCREMENT = 0xD1342543DE82EF95, 0x9E3779B97F4A7C15


@compilable
class Rng(NamedTuple):
    """The SFC64 generator. It is written out here so that kernels can inline it."""

    state: np.ndarray  # its state: three 64-bit words and a counter

    def reseed(self, seed: int, run: int, stream_id: int) -> None:
        """Start the stream that these three numbers identify."""
        self.state[0] = seed
        self.state[1] = run
        self.state[2] = stream_id
        self.state[3] = 1
        for _ in range(20):  # enough to mix neighbouring seeds fully
            self.random()

    def random(self) -> float:
        """Return a uniform number in [0, 1)."""
        return float(np.int64(self.word() >> 11)) * 2.0**-53  # a signed integer converts faster

    def word(self) -> int:
        """Return 64 random bits."""
        # The interpreter is quickest with Python's integers, which need the mask to wrap around.
        # Compiled, they stay unsigned 64-bit words, and the mask costs nothing.
        state = self.state
        a, b, c, counter = int(state[0]), int(state[1]), int(state[2]), int(state[3])
        out = (a + b + counter) & WORD_MASK
        state[0] = b ^ (b >> 11)
        state[1] = (c + (c << 3)) & WORD_MASK
        state[2] = (((c << 24) | (c >> 40)) + out) & WORD_MASK
        state[3] = counter + 1
        return out

    def normal(self) -> float:
        """Return a standard normal number, by the Box-Muller transform."""
        radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
        return radius * math.cos(2.0 * math.pi * self.random())

    def integers(self, limit: int) -> int:
        """Return one uniform integer in [0, limit)."""
        return int(self.random() * limit)


@compilable
def next_word(word: int) -> int:
    """Return the word after this one in a linear congruential sequence.

    That is enough for a short burst of draws that begins with `Rng.word`, and it stays in a
    register. Only its high bits are random, and `integer_below` uses only those.
    """
    return (word * MULTIPLIER + INCREMENT) & WORD_MASK


@compilable
def integer_below(limit: int, word: int) -> int:
    """Turn a random word into a uniform integer in [0, limit), for a limit below 2³¹."""
    return ((word >> 32) * int(limit)) >> 32


def new_rng() -> Rng:
    """Return a generator that has not been seeded."""
    return Rng(np.zeros(4, np.uint64))
