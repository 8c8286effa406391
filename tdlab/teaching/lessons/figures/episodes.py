"""The `episodes` figure, which lists the episodes that are written out in the page's world."""

from dataclasses import dataclass

from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.teaching.lessons.figures.page_figure import FigureSource
from tdlab.worlds.finite.scripted_env import RecordedEpisode

OPTIONS = ("highlight",)
MAX_EPISODES = 24
MAX_STEPS = 12


@dataclass(frozen=True)
class EpisodesOptions:
    """The episodes to list, and the numbers of those to highlight, counted from 1."""

    episodes: tuple[RecordedEpisode, ...]
    highlights: frozenset[int]

    @property
    def item_count(self) -> int:
        return len(self.episodes)


def read(source: FigureSource) -> EpisodesOptions:
    episodes = source.group_config.world.recorded_episodes
    if not episodes:
        raise InputError("This figure lists the “episodes:” of a world, and this page's has none.")
    if len(episodes) > MAX_EPISODES or any(len(each.steps) > MAX_STEPS for each in episodes):
        raise InputError(f"A page can list at most {MAX_EPISODES} episodes of {MAX_STEPS} steps.")
    highlights: frozenset[int] = frozenset()
    field = source.get("highlight")
    if field and field.prose.lower() != "none":
        with field.blamed():
            number = catalogue.count("An episode's number", 1, len(episodes))
            words = field.prose.replace(",", " ").replace(";", " ").split()
            highlights = frozenset(int(number.parse(word)) for word in words)
    return EpisodesOptions(tuple(episodes), highlights)
