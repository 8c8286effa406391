"""The backup diagram of an update: a tree with a node for each branch and term on the tape."""

from dataclasses import dataclass, field

from tdlab.algorithms.support.spec import Component
from tdlab.config.run_config import RunConfig
from tdlab.config.value_ref import subscripted
from tdlab.core.rounding import format_number
from tdlab.explain.arithmetic import Printer
from tdlab.explain.components import component_of, increment_of, is_action_value
from tdlab.explain.number_format import brief, numeral
from tdlab.explain.ratios import ratio_on
from tdlab.explain.symbols import NEXT, OLD, REWARD
from tdlab.explain.working import contribution_of
from tdlab.tape import tape
from tdlab.tape.record import Branch, Term, Update

# The shapes of nodes.
STATE = "state"
ACTION = "action"
TERMINAL = "terminal"
FOLD = "fold"  # text that stands for something not drawn

MAX_LEVELS = 4  # a longer chain of transitions shows its first few and its last
LEADING_LEVELS = 2
MAX_LEAVES = 8


@dataclass
class DiagramNode:
    """A node of a backup diagram, with the labels on it and on the edge that leads to it."""

    shape: str
    name: str
    value: str = ""
    part: str = ""  # of the formula, for its colour; "" if the node adds nothing to the target
    edge: str = ""
    edge_part: str = ""
    note: str = ""  # written after the value
    arc: str = ""  # written on an arc across the edges that leave the node
    children: list["DiagramNode"] = field(default_factory=list)
    stands_for: int = 1  # how many siblings a fold replaces

    def attach(self, child: "DiagramNode") -> "DiagramNode":
        """Add a child, and return it."""
        self.children.append(child)
        return child


def diagram_of(
    update: Update,
    config: RunConfig,
    decimals: int,
    asking: bool = False,
    max_levels: int = MAX_LEVELS,
) -> DiagramNode:
    """Return the root of a diagram. When `asking`, leave out what the user is to work out."""
    root = _DiagramBuilder(update, config, decimals, max_levels).build()
    if asking and config.method.is_model_based:
        for child in root.children:
            if child.shape == ACTION:
                child.value = ""
    return root


def without_numbers(node: DiagramNode) -> DiagramNode:
    """Return a diagram as a textbook draws it, with no names or values."""
    return DiagramNode(
        shape=node.shape,
        name="",
        part="" if node.part == OLD else node.part,
        arc="max" if node.arc == "max" else "",
        children=[without_numbers(child) for child in node.children],
    )


class _DiagramBuilder:
    """Builds the diagram of one update, from the root down."""

    def __init__(self, update: Update, config: RunConfig, decimals: int, max_levels: int) -> None:
        self._max_levels = max_levels
        self._update = update
        self._config = config
        self._decimals = decimals
        self._action_names = config.world.action_names

    def build(self) -> DiagramNode:
        update = self._update
        method = self._config.method
        name = self._config.world.name_state(update.state)
        root = DiagramNode(STATE, name, self._number(update.old), OLD)
        root.note = self._component_name(update.action)
        if is_action_value(self._config, update.action):
            root.shape = ACTION
            root.name += f" {self._action_names[self._action_of(update.action)]}"

        if component := increment_of(self._config, update):
            self._add_factors(root, component)
        elif method.is_model_based and len(self._action_names) > 1:
            self._add_actions(root)
        elif method.has_no_step_size:
            self._add_outcomes(root, update.branches, expands_terms=len(update.branches) == 1)
        else:
            self._add_trajectory(root)
        return root

    def _number(self, value: float) -> str:
        return numeral(value, self._decimals)

    def _action_of(self, column: int) -> int:
        return column % len(self._action_names)

    def _component_name(self, column: int) -> str:
        component = component_of(self._config, column)
        return component.name if component else ""

    def _next_state_node(self, branch: Branch, edge: str) -> DiagramNode:
        shape = TERMINAL if branch.terminated else STATE
        name = self._config.world.name_next_state(branch.next_state, branch.terminated)
        return DiagramNode(shape, name, edge=edge, edge_part=REWARD)

    # An increment

    def _add_factors(self, root: DiagramNode, component: Component) -> None:
        """An increment backs nothing up, so its factors take the place of next states."""
        printer = Printer(self._decimals)
        for symbol, factor in zip(component.factors, self._update.factors, strict=True):
            root.attach(DiagramNode(FOLD, f"{subscripted(symbol)} = {printer.factor(factor).text}"))
        if len(root.children) > 1:
            root.arc = "×"

    # A sample backup

    def _add_trajectory(self, node: DiagramNode) -> None:
        """Add the transitions that the agent made, one below the other."""
        branches = [branch for _, branch in self._update.branches[0].chain()]
        if len(branches) > self._max_levels:
            for branch in branches[:LEADING_LEVELS]:
                node = self._add_transition(node, branch)
            hidden = len(branches) - LEADING_LEVELS - 1
            node = node.attach(DiagramNode(FOLD, f"{hidden:,} more steps"))
            branches = branches[-1:]
        for branch in branches:
            node = self._add_transition(node, branch)

    def _add_transition(self, node: DiagramNode, branch: Branch) -> DiagramNode:
        """Add one transition below a node, and return the node that the next one hangs from."""
        if node.shape != ACTION and len(self._action_names) > 1:
            node = node.attach(DiagramNode(ACTION, self._action_names[branch.action]))
            node.note = str(ratio_on(branch) or "")
        edge = f"R = {self._number(branch.reward)}"
        if branch.average_reward is not None:
            edge += f",  R̄ = {self._number(branch.average_reward)}"
        state = node.attach(self._next_state_node(branch, edge))
        return self._add_terms(state, branch)

    # The stored values of one next state

    def _add_terms(self, state: DiagramNode, branch: Branch) -> DiagramNode:
        """Show a branch's terms, and return the node from which its return continues."""
        leaves: dict[int, DiagramNode] = {}
        continuation = state
        for term in branch.terms:
            if term.role == tape.AVERAGE_REWARD:  # it is written beside the reward
                continue
            if term.role == tape.MEAN_RETURN or not self._is_action_term(term):
                self._label_state(state, term)
                continue
            action = self._action_of(term.action)
            leaf = leaves.setdefault(action, DiagramNode(ACTION, self._action_names[action]))
            if term.role == tape.ONWARD:
                continuation = leaf
                leaf.note = self._sampling_note(branch, term)
            else:
                self._label_action(leaf, term, is_sampled=leaf is continuation)
            if term.role == tape.BEST:
                state.arc = "max"
            elif term.role == tape.PICKED:
                state.arc = f"{self._component_name(term.action)} picks"
        state.children += [leaves[action] for action in sorted(leaves)]
        return continuation

    def _is_action_term(self, term: Term) -> bool:
        # The rest of a return is no stored value, so it goes by what the update is for.
        column = self._update.action if term.role == tape.ONWARD else term.action
        return is_action_value(self._config, column)

    def _label_state(self, state: DiagramNode, term: Term) -> None:
        if term.role != tape.ONWARD:
            state.value = self._number(term.amount)
            state.part = NEXT
            state.note = f"× {brief(term.share)}" if term.share != 1 else ""
        elif term.share != 1:
            state.note += f",  the rest × {brief(term.share)}"

    def _label_action(self, leaf: DiagramNode, term: Term, is_sampled: bool) -> None:
        if term.role == tape.SAMPLED and leaf.value:  # one component selected, another evaluates
            leaf.part = NEXT
            leaf.note = f"{self._component_name(term.action)}: {self._number(term.amount)}"
            return
        leaf.value = self._number(term.amount)
        leaf.part = NEXT if term.share else ""
        if term.role == tape.AVERAGED and (term.share or not is_sampled):
            leaf.edge = numeral(term.share, 4)
            leaf.edge_part = leaf.part

    def _sampling_note(self, branch: Branch, term: Term) -> str:
        """Describe the weight on the rest of the return, beside the action that was taken."""
        notes = [f"× {brief(term.share)}"] if term.share != 1 else []
        symbols = {**self._config.method.branch_symbols, tape.RATIO: "ρ"}
        for kind, symbol in symbols.items():
            if kind in branch.annotations:
                notes.append(f"{symbol} = {brief(branch.annotations[kind])}")
        if ratio := ratio_on(branch):
            notes.append(str(ratio))
        return ",  ".join(notes)

    # An expected backup

    def _add_outcomes(
        self, parent: DiagramNode, branches: list[Branch], expands_terms: bool
    ) -> None:
        """Add the likeliest next states. Unless `expands_terms`, each shows only its mean value."""
        shown = sorted(branches, key=lambda branch: -branch.share)
        if len(shown) > MAX_LEAVES:
            shown = shown[: MAX_LEAVES - 1]
        total_share = sum(branch.share for branch in branches)
        for branch in shown:
            count = branch.annotations.get(tape.TIMES_SEEN)
            if count:
                frequency = f"{format_number(count, ',.0f')}×"
            else:
                frequency = brief(branch.share / total_share, 2)
            edge = f"{frequency}\nr {brief(branch.reward)}"
            state = parent.attach(self._next_state_node(branch, edge))
            if expands_terms or len(branch.terms) <= 1:
                self._add_terms(state, branch)
            else:
                state.value = self._number(sum(term.share * term.amount for term in branch.terms))
                state.part = NEXT
        if len(shown) < len(branches):
            hidden = len(branches) - len(shown)
            parent.attach(DiagramNode(FOLD, f"{hidden:,} more", stands_for=hidden))

    def _add_actions(self, root: DiagramNode) -> None:
        """Add every action of a Bellman backup. If there are many outcomes, expand only one."""
        branches_by_action: dict[int, list[Branch]] = {}
        for branch in self._update.branches:
            branches_by_action.setdefault(branch.action, []).append(branch)
        best = self._update.annotations.get(tape.BEST_ACTION)
        if best is not None:
            root.arc = "max"
        expands_all = len(self._update.branches) <= MAX_LEAVES
        expanded = next(iter(branches_by_action)) if best is None else best

        for action, branches in branches_by_action.items():
            probability = sum(branch.share for branch in branches)
            value = self._number(sum(map(contribution_of, branches)) / probability)
            node = root.attach(DiagramNode(ACTION, self._action_names[action], value))
            if expands_all or action == expanded:
                self._add_outcomes(node, branches, expands_terms=False)
            if best is None:
                node.edge = f"π {brief(probability, 2)}"
            elif action != best:  # the max passed it over, so it gets no colour
                for child in node.children:
                    child.part = child.edge_part = ""
