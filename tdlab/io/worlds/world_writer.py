"""Writes a world as the text of a world file.

Each class of world has a writer here, registered with `_own_parts`. All continuous worlds share
one, so a new one needs nothing added.
"""

from collections.abc import Mapping
from functools import singledispatch
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.core.registry import WORLDS
from tdlab.io.episodes.writing import episode_lines
from tdlab.io.text import tokens
from tdlab.io.worlds import gym_file, world_format
from tdlab.io.worlds.continuous_reader import parameter_names
from tdlab.io.worlds.feature_tables import feature_lines
from tdlab.io.worlds.value_tables import entry_lines
from tdlab.worlds.continuous.continuous_grid import ContinuousGrid, grid_of
from tdlab.worlds.continuous.continuous_world import ContinuousWorld
from tdlab.worlds.finite.finite_world import WHOLE_STATE, Entries, FiniteWorld
from tdlab.worlds.finite.graph import Edge, Graph, Node
from tdlab.worlds.finite.grid import Grid
from tdlab.worlds.finite.tiles import GRID_ACTIONS, REWARD_TILES, Tile
from tdlab.worlds.gym import GymBoxWorld, GymDiscreteWorld
from tdlab.worlds.program_worlds import ProgramStates
from tdlab.worlds.world import World


class _Parts(NamedTuple):
    """What a file holds for one class of world. Empty settings and sections are left out."""

    settings: dict[str, str]
    sections: dict[str, list[str]]


def world_text(world: World) -> str:
    """Return text from which `parse_world` makes a world that plays like this one."""
    settings, sections = _own_parts(world)
    lines = [f"tdlab world {world_format.VERSION}"]
    lines += [f"// {note}" for note in world.notes]
    lines.append(f"title: {' '.join(world.title.split())}")
    lines += [f"{name}: {value}" for name, value in settings.items() if value]
    for algorithm, suggested in world.suggested.items():
        for name, value in suggested.items():
            lines.append(f"{algorithm} {name}: {catalogue.LEARNING[name].format(value)}".strip())
    if finite := FiniteWorld.or_none(grid_of(world) or world):
        sections["policy"] = entry_lines(_existing_entries(finite.policy, finite))
        sections["starting values"] = entry_lines(_existing_entries(finite.starting, finite))
        sections["features"] = feature_lines(finite)
    for name, rows in sections.items():
        # Even when empty, "states" marks the file as a graph, and a change removes all jumps.
        if rows or name == "states" or name.startswith("jumps"):
            lines += ["", f"{name}:", *rows]
    return "\n".join(lines) + "\n"


def _existing_entries(entries: Entries, world: FiniteWorld) -> Entries:
    """Leave out the states and actions that edits have removed, which the reader would refuse."""
    # A grid keeps its diagonals' numbers while it has four moves.
    actions = {WHOLE_STATE, *(GRID_ACTIONS if Grid.or_none(world) else world.action_names)}
    return {
        location: {action: number for action, number in row.items() if action in actions}
        for location, row in entries.items()
        if world.number_of(location) is not None
    }


def _parameter_settings(world: World, names: list[str]) -> dict[str, str]:
    return {
        name.replace("_", " "): catalogue.OF_WORLDS[name].format(getattr(world, name))
        for name in names
    }


@singledispatch
def _own_parts(world: World) -> _Parts:
    raise InputError(f"{world.title} has no text form.")


@_own_parts.register
def _continuous_parts(world: ContinuousWorld) -> _Parts:
    if world.kind not in WORLDS:
        raise InputError(f"{world.title} cannot be saved until @world registers its class.")
    settings = {}
    if world.plugin_source is not None:
        path, _ = world.plugin_source
        settings["plugin"] = path.name
    settings["kind"] = world.kind.replace("-", " ")
    return _Parts(settings | _parameter_settings(world, parameter_names(world)), {})


@_own_parts.register
def _gym_parts(world: GymDiscreteWorld | GymBoxWorld) -> _Parts:
    return _Parts(gym_file.settings_of(world), {})


@_own_parts.register
def _program_states_parts(world: ProgramStates) -> _Parts:
    raise InputError(f"Of {world.title}, tdlab has only the recorded moves. Save the run instead.")


@_own_parts.register
def _graph_parts(graph: Graph) -> _Parts:
    if not graph.editable:
        rules = _parameter_settings(graph, list(graph.rules))
        return _Parts({"game": graph.game or graph.picture, "method": graph.method, **rules}, {})
    sections = {"states": [_state_line(node) for node in graph.nodes]}
    if graph.recorded_episodes:
        actions = graph.offered
        sections["episodes"] = episode_lines(graph.recorded_episodes)
    else:
        actions = graph.action_order
        sections["transitions"] = [_transition_line(edge) for edge in graph.edges]
    quoted_actions = " ".join(f'"{action}"' for action in actions)
    settings = {"method": graph.method, "picture": graph.picture, "actions": quoted_actions}
    settings["axes"] = " ".join(f'"{name}"' for name in graph.axis_names)
    return _Parts(settings, sections)


def _state_line(node: Node) -> str:
    number = catalogue.AMOUNT.format
    line = tokens.token_of(node.name)
    if node.start == 1:
        line += " start"
    elif node.start:
        line += f" start {number(node.start)}"
    if node.terminal:
        line += " terminal"
    return f"{line} at {number(node.x)} {number(node.y)}"


def _transition_line(edge: Edge) -> str:
    number = catalogue.AMOUNT.format
    state, action, next_state = map(tokens.token_of, (edge.state, edge.action, edge.to))
    line = f"{state} {action} -> {next_state}"
    if edge.probability != 1:
        line += f", chance {number(edge.probability)}"
    if edge.reward:
        line += f", reward {number(edge.reward)}"
    if edge.deviation:
        line += f", deviation {number(edge.deviation)}"
    return line


@_own_parts.register
def _grid_parts(grid: Grid) -> _Parts:
    settings = _parameter_settings(grid, list(grid.rules))
    # Unused rules that version 0.2.0 lacks are left out, so that it can still open the file.
    if not grid.has_exit_action:
        del settings["exits"]
    if not grid.bump_reward:
        del settings["bump reward"]
    settings["order"] = " ".join(grid.order)
    # Each tile's commonest reward is a setting, and the cells that differ are listed.
    stages = grid.stages
    tile_rewards = np.full(len(Tile), np.nan)
    for tile in REWARD_TILES:
        if stage := next((stage for stage in stages if stage.has(tile)), None):
            distinct, counts = np.unique(stage.amounts[stage.tiles == tile], return_counts=True)
            tile_rewards[tile] = distinct[counts.argmax()]
            settings[f"{tile.name.lower()} pays"] = _amount_text(tile_rewards[tile])
    sections = _stage_sections(stages[0], tile_rewards, None)
    for step, (before, stage) in zip(grid.change_steps, pairwise(stages), strict=True):
        for name, rows in _stage_sections(stage, tile_rewards, before).items():
            sections[f"{name} after step {step}"] = rows
    return _Parts(settings, sections)


@_own_parts.register
def _continuous_grid_parts(world: ContinuousGrid) -> _Parts:
    settings, sections = _grid_parts(world.grid)
    of_steps = _parameter_settings(world, list(catalogue.STEP_RULES))
    return _Parts({"motion": "continuous", **of_steps, **settings}, sections)


def _stage_sections(
    grid: Grid, tile_rewards: np.ndarray, before: Grid | None
) -> dict[str, list[str]]:
    """Return the map, and the sections that differ from those `before` or from empty ones."""
    sections = {"map": _symbol_rows(grid.tiles, world_format.TILE_SYMBOLS)}
    if (grid.edges != (before.edges if before else 0)).any():
        sections["thin walls"] = _symbol_rows(grid.edges, world_format.EDGE_SYMBOLS)
    if (grid.wind != (before.wind if before else 0)).any():
        sections["wind"] = _wind_rows(grid.wind)
    usual = world_format.unlisted_amounts(grid.tiles, tile_rewards, before)
    is_usual = (grid.amounts == usual) | (np.isnan(grid.amounts) & np.isnan(usual))
    listed = [
        f"({row}, {column}): {_amount_text(grid.amounts[row, column])}"
        for tile in REWARD_TILES
        for row, column in np.argwhere((grid.tiles == tile) & ~is_usual).tolist()
    ]
    if listed:
        sections["amounts"] = listed
    if grid.jumps != (before.jumps if before else {}):
        sections["jumps"] = [
            f"{cell} -> {jump.to}, reward {_amount_text(jump.reward)}"
            for cell, jump in sorted(grid.jumps.items())
        ]
    return sections


def _amount_text(amount: float) -> str:
    if np.isnan(amount):
        return world_format.STEP_REWARD_WORD
    return catalogue.AMOUNT.format(float(amount))


def _symbol_rows(layer: np.ndarray, codes: Mapping[str, int]) -> list[str]:
    symbols = np.array(sorted(codes, key=codes.__getitem__), "S1")
    return [row.tobytes().decode() for row in symbols[layer]]


def _wind_rows(wind: np.ndarray) -> list[str]:
    max_strength = int(catalogue.STRENGTH.high)
    # Indexed by (down, right). A negative push counts from the end of its axis.
    symbols = np.full((2 * max_strength + 1, 2 * max_strength + 1), b".  ")
    for arrow, (down, right) in world_format.WIND_SYMBOLS.items():
        for strength in range(1, max_strength + 1):
            symbols[down * strength, right * strength] = f"{arrow}{strength} "
    return [row.tobytes().decode().rstrip() for row in symbols[wind[..., 0], wind[..., 1]]]
