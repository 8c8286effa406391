"""`tdlab list` names the worlds, algorithms, lessons and parameters. It must not import numpy."""

import json

from tdlab.core import catalogue
from tdlab.core.registry import ALGORITHMS, FAMILIES, WORLDS, worlds_by_topic
from tdlab.teaching.lessons.index import lessons


def print_names(as_json: bool) -> None:
    """Print every name with a short description, or as JSON the names alone."""
    parameters = catalogue.LEARNING | catalogue.OF_WORLDS
    if as_json:
        names = {
            "worlds": list(WORLDS),
            "algorithms": list(ALGORITHMS),
            "lessons": list(lessons()),
            "parameters": list(parameters),
        }
        print(json.dumps(names))
        return
    for kind, topics in ("Worlds", worlds_by_topic()), ("Algorithms", FAMILIES):
        for topic, entries in topics.items():
            summaries = {name: entry.summary for name, entry in entries.items()}
            _print_section(f"{kind}: {topic}", summaries)
    _print_section("Lessons", {name: entry.title for name, entry in lessons().items()})
    _print_section(
        "Parameters",
        {name: f"{parameter.title}: {parameter.allowed}" for name, parameter in parameters.items()},
    )


def _print_section(heading: str, descriptions: dict[str, str]) -> None:
    print(heading)
    for name, description in descriptions.items():
        print(f"  {name:<23}{description}")
