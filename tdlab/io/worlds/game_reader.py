"""Reads a world file that names a built-in game, and may add a policy and initial values."""

from tdlab.core.catalogue import GAME_RULES
from tdlab.core.errors import InputError, unknown
from tdlab.core.registry import WORLDS, algorithm_name, plain_name
from tdlab.io.worlds.world_file import ENTRY_SECTIONS, ParsedFile, Reader
from tdlab.worlds.finite.graph import Graph

GAMES = ("blackjack", "tic-tac-toe", "easy21", "gambler", "car-rental", "long-walk")


def _parse_game(text: str) -> Graph:
    name = plain_name(text).replace(" ", "-")
    if name not in GAMES:
        raise unknown("game", text, GAMES)
    make_game = WORLDS[name].load()
    return make_game()


def _build(file: ParsedFile) -> Graph:
    if set(file.sections) - ENTRY_SECTIONS:
        raise InputError("A game has no sections but policy, starting values and features.")
    game: Graph = file.settings["game"]
    rules = {name: value for name, value in file.settings.items() if name in GAME_RULES}
    for name in rules.keys() - game.rules.keys():
        raise InputError(f"{name} does not apply to {game.title}.")
    return game.with_changes(
        **rules,
        suggested={**game.suggested, **file.suggested},
        method=file.settings.get("method", game.method),
        policy_title="" if "policy" in file.sections else game.policy_title,
    )


_RULE_PARSERS = {name: parameter.parse for name, parameter in GAME_RULES.items()}
READER = Reader({"game": _parse_game, "method": algorithm_name, **_RULE_PARSERS}, _build)
