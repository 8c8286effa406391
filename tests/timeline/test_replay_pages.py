"""Checkpoints and saved runs share the unchanged pages of a replay buffer."""

import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdlab
from tdlab.core.paged_copy import paged_copy
from tests.support.runs import bits, compiled_run, disown, rewrite


@given(st.integers(1, 300), st.lists(st.integers(0, 299), max_size=5))
def test_a_copy_is_exact_and_has_new_pages_only_where_rows_changed(rows, changed):
    array = np.zeros((rows, 3))
    first = paged_copy(array)
    array[np.array(changed, int) % rows, 1] = 1
    second = paged_copy(array, first)
    assert not np.asarray(first).any()
    assert np.array_equal(second, array)
    for old, new in zip(first.pages, second.pages, strict=True):
        assert (old is new) == (not new.any())


def run_with_checkpoints():
    """A run that has gone round its buffer, with the state at each of its checkpoints."""
    run, states = compiled_run("cart-pole", "dqn", units=4, minibatch=2), {}
    for step in range(10_100, 12_100, 100):
        run.seek(step)
        run.timeline.present.save()
        states[step] = bits(run)
    return run, states


def test_checkpoints_hold_each_transition_about_once():
    run, states = run_with_checkpoints()
    recent = [each for each in run.timeline.checkpoints if each.step in states]
    pages = {key: size for each in recent for key, size in each.page_sizes.items()}
    assert len(recent) >= 20
    assert sum(pages.values()) < 2 * run.learner.loop.rule.buffer.rows.nbytes
    for step in 10_100, 11_900, 10_600:
        run.seek(step - 37)
        run.seek(step)
        assert bits(run) == states[step]


@pytest.mark.parametrize("is_foreign", [False, True])
def test_a_saved_run_holds_them_about_once_and_goes_back_exactly(tmp_path, is_foreign):
    run, states = run_with_checkpoints()
    run.seek(12_000)
    run.save(path := tmp_path / "run.tdlab")
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    checkpoints = sum(each.filename.endswith("transitions.npy") for each in members)
    stored = sum(each.file_size for each in members if each.filename.startswith("pages/"))
    assert stored < 0.6 * checkpoints * run.learner.loop.rule.buffer.rows.nbytes
    if is_foreign:
        disown(path)
    other = tdlab.load(path)
    for step in 12_000, 11_900, 10_100:
        other.seek(step)
        assert bits(other) == states[step]


@pytest.mark.parametrize("page", [np.full((1, 5), 1e9), np.zeros((2, 5)), np.zeros(())])
def test_a_damaged_page_is_never_learned_from(tmp_path, interpreted, page):
    run = tdlab.Run("maze", "dqn", buffer=20, units=4, minibatch=2)
    run.advance(steps=30)
    run.save(path := tmp_path / "run.tdlab")
    np.save(content := io.BytesIO(), page)
    rewrite(path, "pages/0.npy", lambda _: content.getvalue())
    other = tdlab.load(path)  # It replays the run instead.
    assert bits(other) == bits(run)
