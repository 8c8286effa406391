"""The backup diagram of an update: a tree with a node for each term on the tape."""

from dataclasses import dataclass, field

from tdlab.core.recorder import Update
from tdlab.core.tape import AVERAGED, BEST, PASSED_OVER
from tdlab.engine.setup import Setup
from tdlab.explain.formula import NEXT, OLD, REWARD
from tdlab.explain.numerals import numeral

STATE, ACTION, TERMINAL = "state", "action", "terminal"


@dataclass
class Node:
    shape: str
    name: str
    value: str = ""
    part: str = ""  # of the formula, or "" if the node adds nothing to the target
    edge: str = ""  # written on the edge that leads here
    edge_part: str = ""
    arc: str = ""  # written on an arc across the edges that leave here
    children: list["Node"] = field(default_factory=list)

    def attach(self, child: "Node") -> "Node":
        self.children.append(child)
        return child


def diagram_of(update: Update, action: int, ended: bool, setup: Setup, decimals: int) -> Node:
    world, names = setup.world, setup.world.action_names
    place, old = world.name_state(update.state), numeral(update.old, decimals)
    if setup.method.learns_q:
        root = tip = Node(ACTION, f"{place} {names[action]}", old, OLD)
    else:
        root = Node(STATE, place, old, OLD)
        tip = root.attach(Node(ACTION, names[action]))
    for term in sorted(update.terms, key=lambda term: term.action):
        amount = numeral(term.amount, decimals)
        if term.role is None:
            shape, name = TERMINAL if ended else STATE, world.name_state(term.state)
            tip = tip.attach(Node(shape, name, edge=f"R = {amount}", edge_part=REWARD))
        elif not setup.method.learns_q:
            tip.value, tip.part = amount, NEXT
        else:
            part = NEXT if term.role != PASSED_OVER and term.share > 0 else ""
            share = numeral(term.share, 4) if term.role == AVERAGED else ""
            tip.attach(Node(ACTION, names[term.action], amount, part, share, part))
            if term.role == BEST:
                tip.arc = "max"
    return root
