"""The options of a `boards` figure: moves of tic-tac-toe that all make the same board."""

from dataclasses import dataclass

from tdlab.core.errors import InputError, quoted
from tdlab.io.text.fields import TextField
from tdlab.teaching.lessons.figures.page_figure import FigureSource
from tdlab.worlds.finite.tic_tac_toe import played
from tdlab.worlds.world import World

OPTIONS = ("move", "learner", "numbers")
MAX_MOVES = 3


@dataclass(frozen=True)
class BoardsOptions:
    """The positions and moves of a `boards` figure."""

    moves: tuple[tuple[str, int], ...]  # a board and the number of a square
    learner_index: int | None  # whose values stand beside the moves
    numbers: bool

    @property
    def afterstate(self) -> str:
        return played(*self.moves[0])

    @property
    def item_count(self) -> int:
        return len(self.moves)


def read(source: FigureSource) -> BoardsOptions:
    world = source.group_config.world
    if world.picture != "tic-tac-toe":
        raise InputError("A boards figure needs “world: tic-tac-toe”.")
    moves = tuple(_parse_move(field, world) for field in source.all("move"))
    if not 1 <= len(moves) <= MAX_MOVES:
        raise InputError(f"A boards figure has 1 to {MAX_MOVES} lines like “move: X...O.... c3”.")
    if len({played(*move) for move in moves}) > 1:
        raise InputError("These moves do not all make the same board.")
    return BoardsOptions(moves, source.learner(), source.switch("numbers", True))


def _parse_move(field: TextField, world: World) -> tuple[str, int]:
    with field.blamed():
        board, _, name = field.prose.partition(" ")
        state = world.parse_state(board.upper())
        square = world.parse_action(name.lower())
        if not world.can_act_in(state) or square not in world.legal_actions(state):
            raise InputError(f"The square {quoted(name)} is not free on {board}.")
        return board.upper(), square
