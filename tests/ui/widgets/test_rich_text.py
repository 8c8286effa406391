"""A lesson's text and formulas, as Qt shows them."""

import pytest
from PySide6.QtCore import QRectF

from tdlab.teaching.lessons.markup import as_markup
from tdlab.ui.widgets import theme
from tdlab.ui.widgets.display_math import typeset_formula
from tdlab.ui.widgets.rich_text import fitted_size, text_document

pytestmark = pytest.mark.usefixtures("qapp")


def test_markdown_and_terms_are_styled():
    document = text_document(r"A **bold** word and $R + \gamma V(S')$.", 20)
    assert document.toPlainText() == "A bold word and R + γV(S′)."
    assert document.find("bold").charFormat().fontWeight() >= 600
    assert document.find("R", 14).charFormat().foreground().color().name() == theme.PARTS["reward"]
    assert document.find("V").charFormat().foreground().color().name() == theme.PARTS["next"]


@pytest.mark.parametrize(
    "text",
    ['<img src="a.png"> <b>x</b>', "![a](a.png)", "[a](b.html)", "[a]: b.html", "$5 or $6"],
)
def test_html_links_and_images_are_shown_as_typed(text):
    assert text_document(text, 20).toPlainText() == text


def test_words_in_a_formula_stay_text():
    assert text_document(r"$\text{<img src=a.png>}$", 20).toPlainText() == "<img src=a.png>"


@pytest.mark.parametrize("plain", ["*a* _b_ $c$ `d`", "# 1", "- 1", "1. a", "&amp; \\", "-1.5"])
def test_escaped_text_is_shown_as_it_is(plain):
    assert text_document(as_markup(plain), 20).toPlainText() == plain


def test_long_text_shrinks_to_fit():
    rect, text = QRectF(0, 0, 400, 100), "many words " * 12
    size = fitted_size(text, rect, 30)
    assert text_document(text, size, 400).size().height() <= 100
    assert text_document(text, size + 1, 400).size().height() > 100


def test_a_displayed_fraction_is_stacked_and_a_sum_has_its_limit_below():
    box = typeset_formula(r"\frac{a}{b} \sum_k x", 30)
    y = {text: point.y() for point, text, *_ in box.glyphs}
    assert y["a"] < y["x"] < y["b"]
    assert y["k"] > y["∑"] + 10
