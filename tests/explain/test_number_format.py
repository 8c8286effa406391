import numpy as np
import pytest

from tdlab.explain.number_format import (
    NEARLY_ZERO,
    brief,
    cell_label,
    compact,
    numeral,
    parse_numeral,
    tick_labels,
)


@pytest.mark.parametrize(
    ("value", "two", "short"),
    [
        (-20.7077, "−20.71", "−20.7"),
        (-100.0, "−100", "−100"),
        (2.001, "2.00", "2"),
        (5e-3, "0.005", "0.005"),
        (5.2e-7, "0.00000052", "0.00000052"),
        (-2e-16, "0", "0"),
        (1e300, "1e300", "1e300"),
        (float("-inf"), "−∞", "−∞"),
    ],
)
def test_numerals(value, two, short):
    assert (numeral(value), brief(value)) == (two, short)


def test_no_number_of_ordinary_size_has_an_exponent_and_each_is_near_its_value():
    random = np.random.default_rng(0)
    for value in random.choice([-1, 1], 500) * 10 ** random.uniform(-20, 8.9, 500):
        full = [brief(value), *(numeral(value, decimals) for decimals in (2, 4, 6))]
        narrow = [compact(value), cell_label(value, 2), cell_label(value, 3)]
        assert not any("e" in text for text in full + narrow)
        assert max(map(len, narrow)) <= 7
        for text in full:
            assert float(parse_numeral(text)) == pytest.approx(value, rel=0.34, abs=1e-9)
        if abs(value) < 1e-9:
            assert set(full + narrow) == {"0"}
        elif abs(value) < 4e-5:
            assert set(narrow) == {NEARLY_ZERO}


@pytest.mark.parametrize(
    ("ticks", "labels"),
    [
        ([-0.1, 0.1 + 0.2 - 0.3, 0.1 + 0.2], ["−0.1", "0", "0.3"]),
        ([0, 5e-5, 1e-4], ["0", "0.00005", "0.0001"]),
        ([0, 5000, 10_000], ["0", "5k", "10k"]),
        ([1000.001, 1000.002], ["1000.001", "1000.002"]),
        ([-2e-16, 0, 2e-16], ["", "0", ""]),
        ([0, 1.5e300], ["0", "1.5e300"]),
    ],
)
def test_ticks(ticks, labels):
    assert tick_labels(ticks) == labels
