"""The `network` figure: a sketch of fully connected layers, with the input at the left."""

from dataclasses import dataclass
from typing import NamedTuple

from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.io.text.fields import TextField
from tdlab.teaching.lessons.figures.page_figure import FigureSource, checked_markup, split_label

OPTIONS = ("layer", "fixed layer")
MAX_LAYERS = 6
MAX_UNITS = 12


class NetworkLayer(NamedTuple):
    """One column of units."""

    unit_count: int
    label: str
    is_learned: bool  # whether the weights that lead into it are


@dataclass(frozen=True)
class NetworkOptions:
    """The layers of a `network` figure."""

    layers: tuple[NetworkLayer, ...]


def read(source: FigureSource) -> NetworkOptions:
    if not 2 <= len(source.fields) <= MAX_LAYERS:
        raise InputError(f"A network has 2 to {MAX_LAYERS} lines such as “layer: 5 as Hidden”.")
    return NetworkOptions(tuple(map(_read_layer, source.fields)))


def _read_layer(field: TextField) -> NetworkLayer:
    with field.blamed():
        count, label = split_label(field.prose)
        unit_count = int(catalogue.count("The number of units", 1, MAX_UNITS).parse(count))
        return NetworkLayer(unit_count, checked_markup(label), field.name == "layer")
