import re
from dataclasses import replace

import pytest

import tdlab
from tdlab.core.registry import ALGORITHMS
from tdlab.explain.formula import FormulaRow
from tdlab.explain.notation import BOOK, GERSTNER
from tdlab.explain.symbols import NAME, Span
from tests.support.methods import suitable_run

pytestmark = pytest.mark.usefixtures("interpreted")


def in_gerstners(explanation):
    return replace(explanation, notation=GERSTNER)


def test_sarsa_as_the_lecture_writes_it():
    run = tdlab.Run("cliff", "sarsa", alpha=0.5)
    run.drive("up", "right")
    explanation = in_gerstners(run.explain(1))
    assert "ΔQ(s, a) = η [r_t + γ Q(s′, a′) − Q(s, a)]\n" in str(explanation)
    assert "Q(s, a) ← Q(s, a) + ΔQ(s, a)\n          = 0 + 0.5 × (−1) = −0.5" in str(explanation)
    assert r"\Delta Q(s, a) &= \eta [r_{t}" in explanation.latex


@pytest.mark.parametrize(
    ("book", "his"),
    [
        ("Σ_a π(a|S′) Q(S′, a)", "Σ_a′ π(s′, a′) Q(s′, a′)"),
        ("Σ_a≠A′ π(a|S′) Q(S′, a)", "Σ_b≠a′ π(s′, b) Q(s′, b)"),
        ("Σ_a π(a | s) Q(s, a)", "Σ_a π(s, a) Q(s, a)"),
        ("R_1 + γ R_2 + γ^n−1 R_n + γ^n V(S_n)", "r_t + γ r_t+1 + γ^n−1 r_t+n−1 + γ^n V(s_t+n)"),
        ("Q ← Q + α δ e, for all", "ΔQ(s, a) = η δ e(s, a), for all"),
        ("At the start, e(S, A) += 1; choose A", "At the start, e(s, a) += 1; choose a"),
        ("w ← w + α δ φ(S)", "Δw = η δ φ(s)"),
    ],
)
def test_symbols(book, his):
    assert (BOOK.symbols(book), GERSTNER.symbols(book)) == (book, his)


def test_a_users_name_is_no_symbol():
    [row] = GERSTNER.rows([FormulaRow(Span("A", NAME), (Span("R"),))])
    assert str(row).split() == ["A", "r_t"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_no_number_changes_and_no_symbol_of_the_books_is_left(algorithm):
    run = suitable_run("tic-tac-toe" if algorithm == "afterstate-td" else "random-walk", algorithm)
    run.advance(episodes=3)
    explanation = run.explain().at(0)
    rows = GERSTNER.rows(explanation.formula.rows)
    worked = [row for row in rows if not row.left.text]
    expected = list(explanation.formula.rows[1::2])
    if run.config.value_function_kind == "network":  # its last row names the value that moves
        expected[-1] = GERSTNER.rows(expected)[-1]
    assert worked == expected
    lines = [GERSTNER.symbols(line.text) for line in explanation.pseudocode]
    assert not re.search(r"α|\b[SAR]\b|\b[SAR]_|\|", " ".join([*map(str, rows), *lines]))


def test_the_change_holds_the_target_when_a_ratio_stands_above_it():
    run = suitable_run("random-walk", "off-policy-mc", sampling="ordinary", alpha=0.5)
    run.advance(episodes=1)
    rows = GERSTNER.rows(run.explain().at(0).formula.rows)
    assert rows[0].left.text == "ρ"
    [change] = [str(row) for row in rows if row.left.text.startswith("Δ")]
    assert "[ρ (r_t" in change
