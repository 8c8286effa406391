from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from tdlab.explain.number_format import cell_label
from tdlab.ui.views.graph.tic_tac_toe import TicTacToeBoards
from tdlab.ui.widgets import theme
from tdlab.worlds.finite.tic_tac_toe import result_of
from tests.support.driver import pixels


def test_a_finished_game_shows_its_last_board(start):
    app = start("tic-tac-toe")
    for _ in range(6):
        app.keys("e")
        app.wait(lambda: not app.session.playback.playing)
        record, boards = app.settle().moved.record, app.window.findChild(TicTacToeBoards)
        assert result_of(boards.next_state.board) == app.frame.config.world.location_of_number(
            record.next_state[0]
        )
        assert boards.next_state.board[record.action] == "X"


def test_a_critic_is_written_at_states_and_an_actor_at_actions(start):
    app = start("maximization-bias")
    app.choose("algorithm", "actor-critic")
    actor, critic = app.go_to(20).components
    world, texts = app.frame.config.world, app.view.canvas.annotations.values
    state, left = world.number_of("A"), world.action_names.index("left")
    assert texts["A"] == cell_label(critic[state, 0], 3)
    assert texts["A", "left"] == cell_label(actor[state, left], 3)


def test_the_agent_glides_through_its_action_to_the_next_state(start):
    app = start("track")
    app.keys(".")
    canvas = app.view.canvas
    geometry, animation = canvas.graph_geometry, canvas.animation
    animation.start()  # again, in case a busy machine has let it run out

    def has_agent_at(point):
        return pixels(canvas)[round(point.y()), round(point.x())].tolist() == ink

    ink = list(QColor(theme.INK).getRgb()[:3])
    arrival = geometry.agent_place("s3") + QPointF(2, -2)
    animation.setCurrentTime(0)
    assert has_agent_at(geometry.agent_place("s4") + QPointF(2, -2))
    assert not has_agent_at(arrival)
    animation.setCurrentTime(animation.duration())
    assert has_agent_at(arrival)
