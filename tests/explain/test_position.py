import pytest

from tdlab.core.registry import ALGORITHMS
from tdlab.explain.position import LINE, UPDATE
from tests.support.known_step import one_step
from tests.support.methods import suitable_run

pytestmark = pytest.mark.usefixtures("interpreted")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_lines_and_updates_are_stepped_alike_both_ways(algorithm):
    run = suitable_run("tic-tac-toe", algorithm)
    run.advance(episodes=1) if not run.config.method.is_model_based else run.advance(steps=3)
    for step in range(max(1, run.step - 3), run.step + 1):
        explanation = run.explain(step)
        is_one_update = run.config.method.learns_from_minibatches or not explanation.updates
        for unit, wanted in (
            (LINE, explanation.lines),
            (UPDATE, [explanation] if is_one_update else explanation.updates),
        ):
            forth, back = [explanation.first(unit)], [explanation.last(unit)]
            while (after := forth[-1].following(unit)) and (before := back[-1].preceding(unit)):
                forth, back = [*forth, after], [*back, before]
            places = [
                [(each.update_number, each.line) for each in way]
                for way in (forth, back[::-1], wanted)
            ]
            assert places[0] == places[1] == places[2]
        assert explanation.lines[-1].is_over


def test_numbers_appear_line_by_line():
    _, explanation = one_step("sarsa")
    shown = [
        [bool(str(row).strip()) for row in each.formula.rows[1::2]] for each in explanation.lines
    ]
    assert list(map(sum, shown)) == [0, 0, 0, 1, 2, 3, 3]
