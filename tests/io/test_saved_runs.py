import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tdlab
from tdlab.core.registry import ALGORITHMS
from tdlab.experiments.study_file import read_study
from tdlab.io.formats import read_world
from tdlab.io.runs import saved_run
from tdlab.teaching.lessons.reading import find_lesson
from tdlab.ui.session.opening import opened
from tests.support.methods import suitable_run
from tests.support.runs import bits, disown, rewrite

pytestmark = [
    pytest.mark.usefixtures("interpreted"),
    pytest.mark.filterwarnings("error::UserWarning"),  # each of these files opens whole
]
SAMPLES = Path(__file__).parents[1] / "samples"


def reopened(run, path, foreign=False):
    run.save(path)
    if foreign:
        disown(path)
    return tdlab.load(path)


@pytest.mark.parametrize(
    ("world", "algorithm", "given"),
    [
        *(
            ("tic-tac-toe" if name == "afterstate-td" else "frozen-lake", name, {})
            for name in ALGORITHMS
        ),
        *(
            ("mountain-car", "sarsa-lambda", {"values": value_function})
            for value_function in ("rbf", "tiles", "network")
        ),
        ("ten-episodes", "q-sigma", {"sigma": "1,0"}),
        ("random-walk", "td", {"states": 19, "alpha": "1/N"}),
    ],
)
def test_it_goes_on_as_the_unsaved_run(tmp_path, world, algorithm, given):
    run = suitable_run(world, algorithm, seed=4, run=2, **given)
    run.advance(steps=130)
    other = reopened(run, tmp_path / "a.tdlab")
    assert (other.step, other.parameters, str(other.explain())) == (
        130,
        run.parameters,
        str(run.explain()),
    )
    for each in run, other:
        each.advance(steps=70)
    assert bits(other) == bits(run)


OPERATIONS = [
    lambda run: run.advance(steps=23),
    lambda run: run.seek(run.step // 2),
    lambda run: run.change(alpha=0.3 + run.step / 1000),
    lambda run: run.change(moves=8, slip=0.1),
    lambda run: run.paint("wall", (0, run.step % 11)),
    lambda run: run.drive("up", "right"),
    lambda run: run.drop((1, 3)),
    lambda run: run.set_value((2, 2), "down", to=-1 / 3),
]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(OPERATIONS), max_size=9), st.booleans(), st.sampled_from([None, 0]))
def test_any_past_reopens_equal(tmp_path_factory, operations, foreign, leader):
    run = tdlab.side_by_side(
        tdlab.Run("cliff", "sarsa"), tdlab.Run("cliff", "n-step-sarsa"), leader=leader
    )[1]
    for operation in operations:
        operation(run)
    other = reopened(run, tmp_path_factory.getbasetemp() / "any.tdlab", foreign)
    assert (other.learner_index, other.step, other.futures) == (1, run.step, run.futures)
    for future in range(len(run.futures)):
        for each in run, other:
            each.return_to(future)
            each.advance(steps=5)
        assert (other.values.tobytes(), other.marks) == (run.values.tobytes(), run.marks)


def test_a_removed_learner_leaves_no_gap_in_the_events(tmp_path):
    first, second = tdlab.side_by_side(tdlab.Run("cliff", "sarsa"), tdlab.Run("cliff", "sarsa"))
    first.advance(steps=10)
    second.drive("up")
    second.drop((1, 1))
    first.change(alpha=0.2)
    first.advance(steps=10)
    alone = tdlab.Run.on(first.timeline.reordered([0]))
    alone.seek(first.step)
    alone.seek(15)
    alone.change(alpha=0.3)
    other = reopened(alone, tmp_path / "a.tdlab", foreign=True)
    for each in alone, other:
        each.return_to(0)
    assert bits(other) == bits(alone)


def test_each_change_is_written_once_however_many_futures_share_it(tmp_path):
    run = tdlab.Run("cliff", "sarsa")
    for number in range(30):
        run.advance(steps=4)
        run.seek(run.step - 2)
        run.change(alpha=0.1 + number / 100)
    other = reopened(run, path := tmp_path / "a.tdlab")
    assert (len(other.futures), other.futures, other.marks) == (31, run.futures, run.marks)
    assert zipfile.ZipFile(path).read(saved_run.STORY).count(b"change:") == 30


def test_it_opens_under_any_name(tmp_path):
    (run := tdlab.Run("cliff", "sarsa")).advance(steps=9)
    run.save(path := tmp_path / "alpha 0.5")
    assert opened(path).timeline.step == 9


@given(st.integers(0, 10**6), st.binary(max_size=3), st.booleans())
def test_a_damaged_file_opens_whole_or_says_so(tmp_path_factory, place, patch, cut):
    content, path = (
        (SAMPLES / "format-1.tdlab").read_bytes(),
        tmp_path_factory.getbasetemp() / "bad.tdlab",
    )
    place %= len(content)
    path.write_bytes(content[:place] + patch + content[place + len(patch) :] * (not cut))
    try:
        assert tdlab.load(path).step == 60
    except tdlab.InputError as error:
        assert "bad.tdlab" in str(error)


def test_a_newer_file_says_so(tmp_path):
    tdlab.Run("cliff", "sarsa").save(path := tmp_path / "a.tdlab")
    rewrite(path, saved_run.STORY, lambda text: text.replace(b"run 2", b"run 3"))
    with pytest.raises(tdlab.InputError, match="needs a newer tdlab"):
        tdlab.load(path)


def test_the_sample_of_each_format_opens():
    run = tdlab.load(SAMPLES / "format-1.tdlab")
    assert (run.step, run.futures, run.value((0, 2), "up")) == (60, [(0, 80), (40, 60)], 7)
    assert read_world(SAMPLES / "format-1.world").amounts[1, 4] == 2.5
    assert len(read_study(SAMPLES / "format-1.study").arms) == 10
    assert len(find_lesson(SAMPLES / "format-1.lesson").pages[0].events) == 13


def test_numbers_export_and_notebooks_show(tmp_path, qapp):
    run = tdlab.Run("cliff", "sarsa")
    run.advance(episodes=2)
    run.export_values(tmp_path / "v.npz")
    run.export_curves(tmp_path / "c.csv")
    assert np.array_equal(np.load(tmp_path / "v.npz")["values"], run.values, equal_nan=True)
    assert (
        np.loadtxt(tmp_path / "c.csv", delimiter=",", skiprows=1, usecols=2).tolist()
        == run.returns.tolist()
    )
    assert run._repr_png_()[0].startswith(b"\x89PNG")
    assert run.explain()._repr_latex_().startswith("\\begin{align*}")


def test_an_action_may_be_called_a_dash(tmp_path):
    text = "tdlab world 1\nstates:\nA start\nend terminal\ntransitions:\nA + -> A\nA - -> A\n"
    (path := tmp_path / "signs.world").write_text(text + "A stop -> end\n")
    (run := tdlab.Run(path, "sarsa")).drive(*"------+")
    loaded = reopened(run, tmp_path / "run.tdlab", foreign=True)
    assert [loaded.actions[loaded.explain(n).record.action] for n in range(1, 8)] == [*"------+"]


def test_a_saved_run_is_not_taken_for_a_world(tmp_path):
    tdlab.Run("cliff", "sarsa").save(path := tmp_path / "run.tdlab")
    with pytest.raises(tdlab.InputError, match="is a saved run"):
        tdlab.Run(path, "sarsa")
