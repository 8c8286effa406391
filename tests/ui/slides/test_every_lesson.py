"""Every stage of every built-in lesson can be read, and has all the facts that it quotes."""

import pytest

from tdlab.teaching.lessons.index import lessons


@pytest.mark.parametrize("name", lessons())
def test_every_stage_is_legible(slides, name):
    assert slides.faults_of(name) == {}
