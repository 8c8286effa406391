"""Afterstate values: Sutton and Barto, sections 1.5 and 6.8."""

from typing import NamedTuple

from tdlab.algorithms import method as box
from tdlab.algorithms.agent import Agent, Step
from tdlab.algorithms.method import Method, update_rule
from tdlab.core.tape import NO_ACTION, NO_BACKUP, SAMPLED, Tape


@update_rule
class AfterstateTd(NamedTuple):
    gamma: float

    def learn(self, step: Step, agent: Agent, tape: Tape) -> int:
        target = tape.branch(1.0, step.action, step.reward, step.after, step.ended)
        chosen = NO_ACTION
        if not step.ended:
            chosen = agent.choose(step.after, tape)
            _, top, _ = agent.policy.best(agent.store, step.after)
            if agent.value(step.after, chosen) < top:
                tape.aside(NO_BACKUP, 1.0)
                return chosen
            target += tape.value_term(SAMPLED, self.gamma, 1.0, chosen, top)
        agent.move_toward(target, step.key, step.action, 0.0, tape)
        return chosen


AFTERSTATE_TD = Method(
    rule=lambda settings, _: AfterstateTd(settings["gamma"]),
    target="«R» + γ ‹V(B′)›",
    pseudocode=(
        box.CHOOSE_FIRST,
        box.LOOP,
        ("act", "A makes board B; observe R, S′"),
        ("choose next", "Choose A′, which makes B′"),
        ("when", "Unless A′ is exploratory:"),
        box.TARGET,
        box.ERROR,
        box.WRITE,
        box.ADVANCE_BOTH,
    ),
    greedy_target=True,
    store="afterstates",
)
