"""Formulas in LaTeX notation, and the Markdown around them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tdlab.core.errors import InputError
from tdlab.teaching.lessons.formula_tree import atoms_of
from tdlab.teaching.lessons.latex import parse_formula
from tdlab.teaching.lessons.markup import VERBATIM, check_markup


def coloured(latex, part):
    return "".join(atom.text for atom in atoms_of(parse_formula(latex)) if atom.part == part)


def test_the_terms_of_an_update_get_their_colours():
    formula = r"\delta_t = r_t + \gamma Q(s_{t+1}, a') - Q(s, a')"
    assert coloured(formula, "delta") == "δt"
    assert coloured(formula, "reward") == "rt"
    assert coloured(formula, "next") == "Q(st+1,a′)"
    assert coloured(formula, "old") == "Q(s,a′)"
    assert coloured(formula, "") == "=+γ−"


def test_a_colour_that_the_author_gives_wins():
    formula = r"\next{\max_a Q(B, a)} + \plain{R} + \reward{-1}"
    assert coloured(formula, "next") == "maxaQ(B,a)"
    assert coloured(formula, "reward") == "−1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"$\gama$", r"\gama is not a known command. Did you mean \gamma?"),
        (r"$\frac{a}$", "lacks an argument"),
        (r"$x^$", "incomplete"),
        (r"$Q_{t$", "not closed"),
        (r"$x}$", "no { before it"),
        (r"$5% x$", r"Write % as \%"),
        (r"$a \\ b$", "Use a derivation"),
        (r"$\newcommand{\a}{\a\a}\a$", "not a known command"),
        (r"$\hat{ab}$", "one letter"),
        (r"$ \gamma $", "outside a formula"),
        (r"the step size $\alpha", "outside a formula"),
        ("$" + "{" * 50 + "x" + "}" * 50 + "$", "limit of 20"),
        ("a" * 20_001, "limit of 20,000"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_shown_is_named(text, message):
    with pytest.raises(InputError) as error:
        check_markup(text)
    assert message in str(error.value)


def test_formulas_are_left_alone_and_prices_are_not_formulas():
    text = r"a $x_{t}$ b \$ c `d` e $5 or $6"
    assert VERBATIM.findall(text) == ["$x_{t}$", r"\$", "`d`"]


PIECES = [
    *"{}^_'(),1xQ ",
    r"\frac",
    r"\next",
    r"\left",
    r"\right",
    r"\text",
    r"\sqrt",
    r"\hat",
    "\\",
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join))
def test_any_formula_is_parsed_whole_or_refused(latex):
    try:
        shown = "".join(atom.text for atom in atoms_of(parse_formula(latex)))
    except InputError:
        return
    assert shown.count("Q") == latex.count("Q")
