"""Backup diagrams and formulas keep their text whole and apart."""

import pytest

import tdlab
from tdlab.explain.symbols import NAME, Span
from tdlab.ui.panels.diagram import DiagramView
from tdlab.ui.panels.diagram_layout import lay_out_diagram
from tdlab.ui.panels.typeset import FormulaView, PseudocodeView
from tdlab.ui.widgets import mathtext
from tests.support.text_layout import drawn_texts, text_faults

pytestmark = pytest.mark.usefixtures("themed", "interpreted")
KINGS = {"moves": 8, "stay": True}


def explanation_of(world, method, parameters):
    run = tdlab.Run(world, method, **parameters)
    run.advance(steps=90)
    return run.explain()


def shown(qtbot, widget, width):
    qtbot.addWidget(widget)
    widget.resize(width, 1)
    widget.show()
    widget.resize(width, widget.minimumHeight())
    return widget


@pytest.mark.parametrize(
    ("world", "method", "parameters"),
    [
        ("cliff", "double-q", {}),
        ("cliff", "compound-return", {}),
        ("cliff", "policy-evaluation", {}),
        ("cliff", "actor-critic", {}),
        ("windy", "q-sigma", KINGS),
        ("windy", "tree-backup", KINGS),
        ("frozen-lake", "value-iteration", {}),
        ("gambler", "value-iteration", {}),
        ("mountain-car", "n-step-sarsa", {}),
    ],
)
def test_no_text_of_an_update_is_clipped_or_covered(qtbot, world, method, parameters):
    explanation = explanation_of(world, method, parameters)
    diagram, formula, pseudocode = DiagramView(), FormulaView(), PseudocodeView()
    diagram.show_tree(explanation.diagram, "")
    formula.show_rows(explanation.formula.rows, " ".join(explanation.remarks), 17)
    pseudocode.show_lines(explanation.pseudocode, 15)
    for width in 260, 310, 520:
        for widget in diagram, formula, pseudocode:
            assert text_faults(shown(qtbot, widget, width)) == []


def test_nine_actions_keep_all_their_numbers_and_fifty_fold_around_the_best():
    tree = explanation_of("windy", "expected-sarsa", KINGS).diagram
    texts = [label.text for label in lay_out_diagram(tree, 310).labels]
    leaves = tree.children[0].children
    assert len(leaves) == 9
    assert all(leaf.value in texts and f"×{leaf.edge}" in texts for leaf in leaves)

    run = tdlab.Run("gambler", "value-iteration")
    run.advance(steps=50)
    tree = run.explain().diagram
    texts = [label.text for label in lay_out_diagram(tree, 310).labels]
    stakes = [text for text in texts if text.startswith("stake")]
    assert next(child.name for child in tree.children if child.children) in stakes
    assert f"{len(tree.children) - len(stakes)} more" in texts


def test_a_name_is_not_typeset_as_mathematics(qtbot):
    formula = FormulaView()
    row = explanation_of("cliff", "sarsa", {}).formula.rows[0]
    formula.show_rows((row._replace(left=Span("move_left", NAME)),), "", 16)
    assert "move_left" in [each.text for each in drawn_texts(shown(qtbot, formula, 400))]
    assert mathtext.width([Span("a^b_c", NAME)], 16) > mathtext.width([Span("a^b_c")], 16)
