"""Double Q-learning: Sutton and Barto, section 6.7. It acts on the mean of its two tables."""

from typing import NamedTuple

from tdlab.algorithms import method as box
from tdlab.algorithms.agent import Agent, Step
from tdlab.algorithms.method import Method, update_rule
from tdlab.algorithms.q_learning import show_the_rest
from tdlab.core.tape import NO_ACTION, PICKED, SAMPLED, Tape
from tdlab.values.twins import OneTwin


@update_rule
class DoubleQ(NamedTuple):
    gamma: float

    def learn(self, step: Step, agent: Agent, tape: Tape) -> int:
        policy, first, second = agent.policy, agent.store.actions, 2 * agent.store.actions
        picker, valuer = (first, second) if policy.luck.draw() < 0.5 else (second, first)
        target = tape.branch(1.0, step.action, step.reward, step.after, step.ended)
        if not step.ended:
            picking = OneTwin(agent.store, picker)
            best, top, ties = policy.best(picking, step.after)
            best = policy.break_tie(picking, step.after, best, top, ties)
            tape.value_term(PICKED, 0.0, 0.0, picker + best, top)
            show_the_rest(agent, step.after, best, picker, tape)
            value = agent.value(step.after, valuer + best)
            target += tape.value_term(SAMPLED, self.gamma, 1.0, valuer + best, value)
        agent.move_toward(target, step.key, picker + step.action, 0.0, tape)
        return NO_ACTION


DOUBLE_Q = Method(
    rule=lambda settings, _: DoubleQ(settings["gamma"]),
    target="«R» + γ ‹{other}(S′, A*)›",
    pseudocode=(
        box.LOOP,
        box.CHOOSE,
        box.ACT,
        ("target", "By the coin, {Q} learns, {other} values"),
        ("target", "A* ← argmax_a {Q}(S′, a)"),
        box.TARGET,
        box.ERROR,
        box.WRITE,
        box.ADVANCE,
    ),
    greedy_target=True,
    store="twins",
    needs_table=False,
)
