"""Decides which methods and value functions suit a world, and explains why others do not."""

from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.core.registry import ALGORITHMS
from tdlab.worlds.finite.recorded_program import RecordedProgram
from tdlab.worlds.gym import GymWorld
from tdlab.worlds.world import World

# The longest side of a grid that can use features, since every frame evaluates every cell.
MAX_SIDE_WITH_FEATURES = 256
MAX_RBF_AXES = 4
BASES = ("rbf", "tiles", "polynomial", "fourier", "network")  # these need the states' coordinates
DEFAULT_ALGORITHM = "q-learning"  # in a world that has no method of its own


def incompatibility(algorithm: str, world: World) -> str:
    """Return the reason why a method cannot learn a world, or "" if it can."""
    method = ALGORITHMS[algorithm].load()
    if method.is_recorded:
        fits = world.program and algorithm == recorded_algorithm(world.program)
        return "" if fits else "it replays a student's program, and there is no such recording"
    if world.program and (method.has_no_step_size or method.exploring_starts):
        return "it cannot keep pace with the recorded moves"
    if method.exploring_starts and not world.is_finite:
        return "it starts from every state in turn, and these states are continuous"
    if method.needs_finite_world and not world.is_finite:
        return "it sums ratios for each state, and these states are continuous"
    if method.needs_table and not world.is_finite:
        return "it keeps a table, and these states are continuous"
    if method.learns_from_minibatches and (world.program or not supports_bases(world)):
        return "it needs coordinates as its network's inputs, as a grid or a continuous world has"
    if method.learns_from_minibatches and _masks_unnumbered_states(world):
        return "it does not keep the environment's action masks in its replay buffer"
    if method.maximises_average_reward and not world.is_continuing:
        return "it is for a task that never ends, such as access-control or a grid with no goal"
    if method.uses_afterstates and world.afterstates is None:
        return "it needs moves that share a position, as in tic-tac-toe"
    if not world.modelled and (method.is_model_based or method.exploring_starts):
        return "it needs a transition model, and this environment has none"
    if world.recorded_episodes and method.is_model_based:
        return "it needs transition probabilities, and there are only episodes; try a batch method"
    if world.recorded_episodes and method.exploring_starts:
        return "it picks its own starts, and these episodes are recorded"
    if method.policies and set(method.policies) <= unsuitable_policies(method, world):
        return "it can follow no policy that is available here"
    return ""


def _masks_unnumbered_states(world: World) -> bool:
    """Return whether a live environment masks actions, in states that a policy cannot look up."""
    live = GymWorld.or_none(world)
    return live is not None and live.source.uses_masks and not world.is_finite


def algorithm_for(world: World, current: str, is_alone: bool = True) -> str:
    """Choose a method that suits a world.

    A single learner prefers the world's own method. Learners side by side keep theirs if they can.
    """
    own = [world.method] if world.method else []
    preferred = [*own, current] if is_alone else [current, *own]
    return next(name for name in (*preferred, "sarsa") if not incompatibility(name, world))


def recorded_algorithm(program: RecordedProgram) -> str:
    """Return the name of the method that replays this program's values."""
    tables, _, columns = program.starting_values.shape
    if tables > 1:
        return "recorded-double-q"
    return "recorded-q" if columns > 1 else "recorded-v"


def supports_features(method: AlgorithmSpec, world: World) -> bool:
    """Return whether a method can use function approximation in a world."""
    if method.needs_table or world.program:
        return False
    return world.feature_count > 0 or supports_bases(world)


def supports_bases(world: World) -> bool:
    """Return whether features can be made from the coordinates of a world's states."""
    shape = world.plot_grid
    if not shape:
        return False
    if not world.is_finite:
        return True
    is_too_large = len(shape) > 1 and max(shape) > MAX_SIDE_WITH_FEATURES
    return not is_too_large and not world.has_starting_values


def unsuitable_value_functions(method: AlgorithmSpec, world: World) -> set[str]:
    """Return the options of the `values` parameter that do not work here."""
    if not supports_features(method, world):
        return {*BASES, "matrix"}
    if method.learns_from_minibatches:
        return {"table", "matrix", *BASES} - {"network"}
    unsuitable = set() if supports_bases(world) else set(BASES)
    if not world.feature_count:
        unsuitable.add("matrix")
    if method.needs_linear:
        unsuitable.add("network")
    if len(world.plot_grid) > MAX_RBF_AXES:
        unsuitable.add("rbf")
    return unsuitable


def explain_unsuitable_value_functions(method: AlgorithmSpec, world: World, kind: object) -> str:
    """Return a sentence on why this kind of value function is not offered here."""
    if method.needs_table:
        return "This method needs a table."
    if method.learns_from_minibatches:
        return "This method needs a network."
    if kind == "matrix":
        return "Give a matrix as features, with a row for each state of a finite world."
    if not supports_bases(world):
        return (
            f"Features need a chain, or a grid of at most {MAX_SIDE_WITH_FEATURES} cells a side,"
            " without starting values by state. A matrix of your own, as features, suits any."
        )
    if kind == "network":
        return "A network's values are not linear in its weights."
    return "RBFs support at most four dimensions."


def unsuitable_policies(method: AlgorithmSpec, world: World) -> set[str]:
    """Return the options of the `policy` and `target` parameters that do not work here."""
    unsuitable = set()
    if method.is_prediction:  # these change with the values, so there is no one policy to evaluate
        unsuitable |= {"epsilon-greedy", "softmax"}
    if not world.is_finite:  # these are tables of action probabilities
        unsuitable |= {"optimal", "fixed"}
    if world.recorded_episodes or not world.modelled:  # there is no model to solve
        unsuitable.add("optimal")
    return unsuitable
