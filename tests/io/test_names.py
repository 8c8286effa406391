"""Any name or title that tdlab accepts survives writing and reading, in every kind of file."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tdlab
from tdlab.config.value_ref import ValueRef
from tdlab.experiments.measures import Measure
from tdlab.experiments.study import MethodEntry, Study
from tdlab.experiments.study_file import parse_study, study_text
from tdlab.io.episodes.reading import episodes_world
from tdlab.io.episodes.writing import episode_lines
from tdlab.io.runs.manifest import manifest_text, read_manifest
from tdlab.io.runs.saved_run import snapshot_of
from tdlab.io.text import tokens
from tdlab.io.text.fields import words_of
from tdlab.io.worlds.value_tables import read_entries
from tdlab.io.worlds.world_reader import parse_world
from tdlab.io.worlds.world_writer import world_text
from tdlab.teaching.lessons.markup import as_markup
from tdlab.teaching.lessons.reading import parse_lesson
from tdlab.teaching.lessons.writing import page_text
from tdlab.worlds.finite.graph import Edge, Graph, Node
from tdlab.worlds.finite.recorded_episodes import graph_of_episodes
from tdlab.worlds.finite.scripted_env import RecordedEpisode

# What means something to one of the readers.
SYNTAX = [
    *"()[]{},;:=|#*$.-+/\\'`′−…→ ",
    *(
        "pi(x)=1",
        "Q(s, a):",
        "V(",
        "r=1",
        "R =",
        "->",
        "//",
        "```",
        "...",
        "(2, 3)",
        "(2,3)",
        "(a)",
    ),
    *("0", "1", "1.", "1,5", "1e3", "2/3", "1:", "nan", "episode", "state", "reward", "action"),
    *("a", "A", "s", "go", "end", "start", "terminal", "at", "in", "of", "as", "none", "seen"),
    *("None", "inf", "ep", "1.a", "step", "value", "np.float64(1)", "–1"),
    *("map", "states", "policy", "starting values", "thin_walls", "tdlab world 1", "é", "ε"),
]
UNUSUAL = ["\0", "\t", "\u2028", "\ufeff", "\u00a0", "²", "٣", "ß", "İ", "🎲", "%", "<b>"]
fragments = st.sampled_from(SYNTAX + UNUSUAL)
texts = st.lists(fragments, min_size=1, max_size=3).map("".join).filter(str.strip)
names = texts.map(tokens.checked_name)
titles = st.lists(texts | st.just('"'), min_size=1, max_size=2).map(
    lambda parts: " ".join("".join(parts).split())
)
states = st.lists(names, min_size=3, max_size=3, unique=True)
actions = st.lists(names, min_size=2, max_size=2, unique=True)


@st.composite
def graphs(draw):
    first, second, end = draw(states)
    stay, leave = draw(actions)
    return Graph(
        title=draw(titles),
        notes=(draw(titles),),
        nodes=(Node(first, start=1.0), Node(second), Node(end, terminal=True)),
        edges=(
            Edge(first, stay, first, reward=0.5),
            Edge(first, leave, second),
            Edge(second, stay, second),
            Edge(second, leave, end, reward=-2.0),
        ),
        action_order=(stay, leave),
        policy={first: {stay: 0.25, leave: 0.75}, second: {leave: 1.0}},
        starting={first: {"": 3.0}, second: {stay: 1.0, leave: -1.5}},
    )


@st.composite
def written_episodes(draw):
    first, second, end = draw(states)
    offered = draw(actions.map(tuple) | st.sampled_from([(), ("go", "stop")]))
    taken = st.sampled_from(offered or draw(actions | st.just(["go"])))
    steps = (first, draw(taken), 1.5), (second, draw(taken), -2.0)
    recorded_episodes = [
        RecordedEpisode(steps[:1], end, False),
        RecordedEpisode(steps[1:], end, False),
        RecordedEpisode(steps, end, False),
    ]
    recorded_episodes.append(
        RecordedEpisode(steps[:1], first, True, draw(st.sampled_from([None, steps[0][1]])))
    )
    return graph_of_episodes(
        draw(st.permutations(recorded_episodes))[: draw(st.integers(1, 4))], offered, title="T"
    )


def assert_same_world(read, world):
    assert (read.title, read.notes) == (world.title, world.notes)
    assert read.action_names == world.action_names
    for part in "nodes", "edges", "recorded_episodes", "policy", "starting":
        assert getattr(read, part) == getattr(world, part)


@settings(max_examples=120)
@given(graphs() | written_episodes())
def test_world_files(world):
    assert_same_world(parse_world(world_text(world), "test"), world)


@given(written_episodes())
def test_episodes_as_the_editor_shows_them(world):
    text = "\n".join(episode_lines(world.recorded_episodes))
    assert (
        episodes_world(text, "test", "T", world.offered).recorded_episodes
        == world.recorded_episodes
    )


@given(graphs())
def test_numbers_by_state_as_a_mapping_and_as_a_table(world):
    first, second = world.nodes[0].name, world.nodes[1].name
    assert read_entries({first: 3}, world, "test", probabilities=False) == {first: {"": 3}}
    heading = " ".join(["state", *map(tokens.token_of, world.action_names)])
    table = f"{heading}\n{tokens.token_of(second)}: 1 -1.5"
    assert read_entries(table, world, "test", probabilities=False) == {
        second: world.starting[second]
    }


@given(graphs(), titles, st.sampled_from(["value", "share"]))
def test_studies(world, label, kind):
    measure = Measure(kind, world.nodes[0].name, world.action_names[1])
    study = Study(world, (MethodEntry("sarsa", label=label),), measure=measure, title=label)
    read = parse_study(study_text(study), "test", Path())
    assert (read.title, read.methods, read.measure) == (label, study.methods, measure)
    assert_same_world(read.world, world)


def event_fields(events):
    return [vars(event) for event in events[1:]]


@given(graphs(), titles)
def test_lessons_and_saved_runs(world, title):
    state, action = world.nodes[1].name, world.action_names[1]
    run = tdlab.Run(world, "q-learning")
    run.drive(action)
    run.drop(state)
    run.set_value(state, action, to=7)
    events, spot = run.timeline.future.events, ValueRef(state, action)

    saved = manifest_text(snapshot_of(run.timeline, 0).manifest, False)
    manifest = read_manifest(saved, Path("test"), None)
    assert event_fields(manifest.futures[0].events) == event_fields(events)
    assert_same_world(manifest.group_config.world, world)

    text = page_text(
        {"page": title, "caption": title}, (world, {}), events, 1, 0, {}, spot, None, 1
    )
    [page] = parse_lesson(f"tdlab lesson 1\n{text}", "test", Path()).pages
    [stage] = page.stages
    assert (page.title, stage.caption, stage.value_ref) == (
        as_markup(title),
        as_markup(title),
        spot,
    )
    assert event_fields([None, *page.events]) == event_fields(events)
    assert_same_world(page.group_config.world, world)


def test_files_of_earlier_versions_open():
    world = parse_world(
        'tdlab world 1\nstates:\n"pi(x)=1" start at 0 0\nend terminal at 1 0\n'
        'transitions:\n"pi(x)=1" a -> end\nstarting values:\n"pi(x)=1": 5\n',
        "test",
    )
    assert world.starting == {"pi(x)=1": {"": 5}}
    world = parse_world('tdlab world 1\nepisodes:\n"r=1" r=2, end\nB r=3, end\n', "test")
    assert [trial.steps for trial in world.recorded_episodes] == [
        (("r=1", "go", 2),),
        (("B", "go", 3),),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [("(a)b up", ["(a)b", "up"]), ("(2, 3)up", ["(2, 3)", "up"]), ("(a b) c", ["(a b)", "c"])],
)
def test_brackets_without_quotes(text, words):
    assert words_of(text) == words
