"""The queue of prioritized sweeping, and its lists of predecessors. Both hold a model's entries."""

from typing import NamedTuple

import numpy as np

from tdlab.algorithms.support.sample_model import FIRST_CAPACITY, NONE, doubled
from tdlab.core.arrays import records
from tdlab.core.compilable import compilable, out_of_line


@compilable
class PriorityQueue(NamedTuple):
    """A binary heap. Of two entries with the same priority, the lower number comes first."""

    heap: np.ndarray  # [place] of records: priority and entry. Places count from 1.
    places: np.ndarray  # [entry]: its place in the heap, or 0 if it is not queued
    length: np.ndarray  # one number

    def is_empty(self) -> bool:
        return self.length[0] == 0

    def top_priority(self) -> float:
        return self.heap[1]["priority"]

    @out_of_line
    def insert(self, entry: int, priority: float) -> None:
        """Queue an entry. One that is queued already keeps the higher of its two priorities."""
        place = int(self.places[entry])
        if place == 0:
            self.length[0] += 1
            place = self.length[0]
        elif priority <= self.heap[place]["priority"]:
            return
        while place > 1 and not self.precedes(place // 2, entry, priority):
            self.move(place // 2, place)
            place //= 2
        self.put(place, entry, priority)

    def pop(self) -> int:
        """Remove the first entry, and return it."""
        first = self.heap[1]["entry"]
        # The last entry takes the place at the top, and sinks to where it belongs.
        entry = self.heap[self.length[0]]["entry"]
        priority = self.heap[self.length[0]]["priority"]
        self.length[0] -= 1
        place = 1
        while 2 * place <= self.length[0]:
            child = 2 * place
            sibling_place = min(child + 1, self.length[0])  # An only child is its own sibling.
            sibling = self.heap[sibling_place]
            if not self.precedes(child, sibling["entry"], sibling["priority"]):
                child = sibling_place
            if not self.precedes(child, entry, priority):
                break
            self.move(child, place)
            place = child
        self.put(place, entry, priority)
        self.places[first] = 0
        return first

    def precedes(self, place: int, entry: int, priority: float) -> bool:
        """Whether what stands at a place comes before an entry with this priority."""
        item = self.heap[place]
        if item["priority"] == priority:
            return item["entry"] < entry
        return item["priority"] > priority

    def move(self, source: int, place: int) -> None:
        self.put(place, self.heap[source]["entry"], self.heap[source]["priority"])

    def put(self, place: int, entry: int, priority: float) -> None:
        self.heap[place]["entry"] = entry
        self.heap[place]["priority"] = priority
        self.places[entry] = place

    def clear(self) -> None:
        for place in range(1, self.length[0] + 1):
            self.places[self.heap[place]["entry"]] = 0
        self.length[0] = 0

    def grown(self) -> "PriorityQueue":
        return self._replace(heap=doubled(self.heap), places=doubled(self.places))

    def in_order(self) -> np.ndarray:
        """Return a copy of the queued records, the first one first."""
        items = self.heap[1 : self.length[0] + 1]
        return items[np.lexsort((items["entry"], -items["priority"]))]


def new_priority_queue() -> PriorityQueue:
    heap = records(FIRST_CAPACITY + 1, priority="f8", entry="i8")
    return PriorityQueue(heap, np.zeros(FIRST_CAPACITY, np.int32), np.zeros(1, np.int64))


@compilable
class Predecessors(NamedTuple):
    """For each state, a doubly linked list of the entries that are predicted to lead to it."""

    first: np.ndarray  # [state]: an entry, or NONE
    links: np.ndarray  # [entry] of records: the previous and the next in its list, or NONE

    def following(self, entry: int) -> int:
        return self.links[entry]["next"]

    def add(self, state: int, entry: int) -> None:
        old_first = self.first[state]
        self.links[entry]["previous"] = NONE
        self.links[entry]["next"] = old_first
        if old_first != NONE:
            self.links[old_first]["previous"] = entry
        self.first[state] = entry

    def remove(self, state: int, entry: int) -> None:
        before = self.links[entry]["previous"]
        after = self.links[entry]["next"]
        if before == NONE:
            self.first[state] = after
        else:
            self.links[before]["next"] = after
        if after != NONE:
            self.links[after]["previous"] = before

    def clear(self) -> None:
        for state in range(len(self.first)):
            self.first[state] = NONE

    def grown(self) -> "Predecessors":
        return self._replace(links=doubled(self.links))


def new_predecessors(states: int) -> Predecessors:
    links = records(FIRST_CAPACITY, previous="i4", next="i4")
    return Predecessors(np.full(states, NONE, np.int32), links)
