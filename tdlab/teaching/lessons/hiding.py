"""What a page keeps off the screen while a question asks for it."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from tdlab.config.value_ref import ValueRef
from tdlab.io.references import value_ref_called
from tdlab.teaching.lessons.facts import Fact
from tdlab.timeline.events import GroupConfig

UPDATE_FACTS = ("target", "delta", "new", "loss")
PATH_FACTS = ("greedy", "greedy-return", "greedy-steps")


@dataclass(frozen=True)
class Hidden:
    """The results that no figure, panel or text may show. Learners and lines go by their index."""

    facts: frozenset[tuple[str, int, tuple[str, ...]]] = frozenset()  # name, index and arguments
    updates: frozenset[int] = frozenset()  # the learners whose target, δ and new value are hidden
    values: frozenset[tuple[int, ValueRef | None]] = frozenset()  # None is all of a learner's
    exact_values: frozenset[ValueRef | None] = frozenset()
    paths: frozenset[int] = frozenset()  # the learners whose greedy path is hidden
    lines: frozenset[int] = frozenset()  # of the study
    figures: frozenset[str] = frozenset()  # the names of those that are covered altogether

    def __or__(self, other: "Hidden") -> "Hidden":
        names = [each.name for each in fields(self)]
        return Hidden(*(getattr(self, name) | getattr(other, name) for name in names))

    def covers(self, fact: Fact) -> bool:
        """Return whether a fact would give a hidden result away."""
        index = fact.position
        if (fact.name, index, fact.arguments) in self.facts:
            return True
        if fact.is_about_study:
            return index in self.lines
        if fact.moment is not None:
            return False
        if fact.name in ("value", "values", "changes", "v"):
            return (index, None) in self.values
        if fact.name in PATH_FACTS:
            return index in self.paths
        return fact.name in UPDATE_FACTS and index in self.updates


def hiding(facts: Iterable[Fact], group_config: GroupConfig) -> Hidden:
    """Return what must be hidden so that the screen does not show these facts."""
    hidden = Hidden()
    for fact in facts:
        hidden |= Hidden(facts=frozenset([(fact.name, fact.position, fact.arguments)]))
        hidden |= _pictures_of(fact, group_config)
    return hidden


def _pictures_of(fact: Fact, group_config: GroupConfig) -> Hidden:
    index = fact.position
    if fact.is_about_study:
        return Hidden(lines=frozenset([index]))
    if fact.name in UPDATE_FACTS:
        return Hidden(updates=frozenset([index]))
    if fact.name in PATH_FACTS:
        return Hidden(paths=frozenset([index]))
    if fact.name in ("values", "changes"):
        return Hidden(values=frozenset([(index, None)]))
    if fact.name == "exact-values":
        return Hidden(exact_values=frozenset([None]))
    if fact.name in ("value", "exact"):
        value_ref = value_ref_called(group_config.configs[index], fact.arguments)
        if fact.name == "exact":
            return Hidden(exact_values=frozenset([value_ref]))
        return Hidden(values=frozenset([(index, value_ref)]))
    return Hidden()
