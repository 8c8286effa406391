"""The registry of worlds and algorithms by name. Each is imported only when it is loaded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from tdlab.core.errors import unknown


@dataclass(frozen=True)
class RegistryEntry:
    """How a world or an algorithm is listed, and where it is defined."""

    title: str
    summary: str
    source: str = ""  # module:name; a world without one is a file in resources/worlds
    options: Mapping[str, Any] = field(default_factory=dict)  # a world's options, with defaults

    def load(self) -> Any:
        """Import and return an algorithm's `AlgorithmSpec`, or the callable that makes a world."""
        return resolve_name(self.source)


# The built-in worlds, grouped under the headings by which they are listed.
WORLD_TOPICS: dict[str, dict[str, RegistryEntry]] = {
    "Gridworlds": {
        "cliff": RegistryEntry("Cliff walking", "The shortest path runs along a cliff."),
        "windy": RegistryEntry("Windy gridworld", "A wind pushes the agent up on its way across."),
        "maze": RegistryEntry("Maze", "Walls, and a single reward at the goal."),
        "four-rooms": RegistryEntry("Four rooms", "Four rooms joined by narrow doors."),
        "frozen-lake": RegistryEntry(
            "Frozen lake", "Two moves in three slip sideways, and holes end the episode."
        ),
        "open": RegistryEntry(
            "Open field",
            "Corner to corner, at −1 a step.",
            "tdlab.worlds.finite.generate:open_world",
            {"size": (30, 30)},
        ),
    },
    "Small examples": {
        "random-walk": RegistryEntry(
            "Random walk",
            "Left or right by the toss of a coin, until it leaves by either end.",
            "tdlab.worlds.finite.chains:random_walk",
            {"states": 5},
        ),
        "track": RegistryEntry(
            "Track",
            "A corridor with one reward at its end, which flows back a state an episode.",
            "tdlab.worlds.finite.chains:track",
            {"states": 4},
        ),
        "driving-home": RegistryEntry(
            "Driving home", "One trip, and what each method makes of its delays."
        ),
        "ten-episodes": RegistryEntry(
            "Ten episodes", "Ten recorded episodes, on which methods disagree."
        ),
        "maximization-bias": RegistryEntry(
            "Maximization bias", "Ten noisy actions make a bad state look good."
        ),
    },
    "Games": {
        "blackjack": RegistryEntry(
            "Blackjack",
            "Hit or stick, against a dealer.",
            "tdlab.worlds.finite.blackjack:blackjack",
        ),
        "easy21": RegistryEntry(
            "Easy21",
            "Like blackjack, but red cards are subtracted.",
            "tdlab.worlds.finite.easy21:easy21",
        ),
        "tic-tac-toe": RegistryEntry(
            "Tic-tac-toe",
            "X learns against an O that plays at random.",
            "tdlab.worlds.finite.tic_tac_toe:tic_tac_toe",
        ),
    },
    "Continuous states": {
        "mountain-car": RegistryEntry(
            "Mountain car",
            "Too weak to climb, the car must swing. Every step gives −1, the last one too.",
            "tdlab.worlds.continuous.mountain_car:MountainCar",
            {"actions": 3},
        ),
        "puddle": RegistryEntry(
            "Puddle world",
            "Reach the far corner at −1 a step, round puddles that cost more the deeper they are.",
            "tdlab.worlds.continuous.puddle:PuddleWorld",
        ),
        "lander": RegistryEntry(
            "Moon lander",
            "Fall for free, and brake just in time. A soft landing pays 100; fuel costs 1 a step.",
            "tdlab.worlds.continuous.lander:Lander",
        ),
        "cart-pole": RegistryEntry(
            "Cart-pole",
            "Push the cart to keep its pole up. Every step gives 1, for up to 500 steps.",
            "tdlab.worlds.continuous.cart_pole:CartPole",
        ),
        "acrobot": RegistryEntry(
            "Acrobot",
            "Swing two links above a line, with a motor at the elbow alone, at −1 a step.",
            "tdlab.worlds.continuous.acrobot:Acrobot",
        ),
    },
    "Dynamic programming": {
        "gridworld": RegistryEntry(
            "Gridworld with jumps", "Two cells send the agent elsewhere, with a reward."
        ),
        "russell-norvig": RegistryEntry(
            "Russell and Norvig's grid",
            "Two exits, slips and a cost for each move. With step reward 0 and γ = 0.9 it is "
            "Berkeley's grid.",
        ),
        "gambler": RegistryEntry(
            "Gambler's problem",
            "Stakes on a biased coin, until the money is gone or reaches the goal.",
            "tdlab.worlds.finite.gambler:gambler",
        ),
        "car-rental": RegistryEntry(
            "Car rental",
            "Jack moves cars between two sites overnight, to meet the next day's demand.",
            "tdlab.worlds.finite.car_rental:car_rental",
        ),
        "river-swim": RegistryEntry(
            "RiverSwim", "A small reward lies downstream, and a large one against the current."
        ),
    },
    "Planning": {
        "blocking-maze": RegistryEntry(
            "Blocking maze", "After step 1,000 the short way is blocked, and a longer one opens."
        ),
        "shortcut-maze": RegistryEntry("Shortcut maze", "After step 3,000 a shorter way opens."),
    },
    "Approximation": {
        "long-walk": RegistryEntry(
            "1000-state random walk",
            "Jumps of up to 100 states either way: too many states to learn one by one.",
            "tdlab.worlds.finite.long_walk:long_walk",
        ),
        "baird": RegistryEntry(
            "Baird's counterexample",
            "Every true value is 0, and yet off-policy TD drives the weights to infinity.",
        ),
    },
    "Average reward": {
        "access-control": RegistryEntry(
            "Access control",
            "Accept or reject each customer, with ten servers. The task never ends.",
            "tdlab.worlds.finite.access_control:access_control",
        ),
    },
    "Policy gradients": {
        "short-corridor": RegistryEntry(
            "Short corridor", "Three states look alike, and the second swaps left and right."
        ),
    },
}
WORLDS = {name: entry for topic in WORLD_TOPICS.values() for name, entry in topic.items()}
PLUGIN_TOPIC = "Your own"  # the heading of the worlds and methods that plug-ins add


def worlds_by_topic() -> dict[str, dict[str, RegistryEntry]]:
    """Return every registered world under its heading. Those that plug-ins add come last."""
    topic_of = {
        name: topic
        for topic, worlds in WORLD_TOPICS.items()
        for name, entry in worlds.items()
        if WORLDS[name] is entry  # unless a plug-in has taken the name
    }
    grouped: dict[str, dict[str, RegistryEntry]] = {}
    for name, entry in WORLDS.items():
        grouped.setdefault(topic_of.get(name, PLUGIN_TOPIC), {})[name] = entry
    return grouped


def _method(title: str, source: str, summary: str) -> RegistryEntry:
    return RegistryEntry(title, summary, f"tdlab.algorithms.{source}")


# The algorithms, grouped under the headings by which they are listed.
FAMILIES = {
    "One step": {
        "td": _method(
            "TD(0)", "td:TD", "Prediction: learns a policy's state values from the next state's."
        ),
        "sarsa": _method(
            "SARSA",
            "sarsa:SARSA",
            "On-policy: learns the policy it follows, from the next action it takes.",
        ),
        "expected-sarsa": _method(
            "Expected SARSA",
            "expected_sarsa:EXPECTED_SARSA",
            "Like SARSA, but averages over the next actions it might take.",
        ),
        "q-learning": _method(
            "Q-learning",
            "q_learning:Q_LEARNING",
            "Off-policy: learns the greedy policy while it explores.",
        ),
        "double-q": _method(
            "Double Q-learning",
            "double_q:DOUBLE_Q",
            "One estimate selects the best next action, and the other evaluates it.",
        ),
        "afterstate-td": _method(
            "Afterstate TD",
            "afterstates:AFTERSTATE_TD",
            "Values the position after a move, however it was reached.",
        ),
    },
    "Monte Carlo": {
        "mc-prediction": _method(
            "MC prediction",
            "monte_carlo:MC_PREDICTION",
            "Learns a policy's values from whole returns, once an episode ends.",
        ),
        "mc-control": _method(
            "MC control, ε-soft",
            "monte_carlo:MC_CONTROL",
            "On-policy: learns from whole returns, and explores by ε.",
        ),
        "mc-exploring-starts": _method(
            "MC exploring starts",
            "monte_carlo:MC_EXPLORING_STARTS",
            "Starts from any state and action, then acts greedily.",
        ),
    },
    "n steps": {
        "n-step-td": _method(
            "n-step TD",
            "n_step_td:N_STEP_TD",
            "Prediction from n rewards and the value of the state after them.",
        ),
        "n-step-sarsa": _method(
            "n-step SARSA",
            "n_step_sarsa:N_STEP_SARSA",
            "SARSA that waits for n rewards before it bootstraps.",
        ),
        "n-step-expected-sarsa": _method(
            "n-step Expected SARSA",
            "q_sigma:N_STEP_EXPECTED_SARSA",
            "n rewards, then the average over the last actions.",
        ),
        "tree-backup": _method(
            "Tree Backup",
            "q_sigma:TREE_BACKUP",
            "Averages over the actions not taken, at each of n steps.",
        ),
        "q-sigma": _method(
            "Q(σ)", "q_sigma:Q_SIGMA", "Blends sampling and averaging, step by step."
        ),
    },
    "λ and traces": {
        "td-lambda": _method(
            "TD(λ)",
            "td:TD_LAMBDA",
            "The backward view: each error corrects the states that led to it.",
        ),
        "sarsa-lambda": _method(
            "SARSA(λ)",
            "sarsa:SARSA_LAMBDA",
            "SARSA with traces: each error also corrects the steps that led to it.",
        ),
        "q-lambda": _method(
            "Watkins's Q(λ)",
            "q_lambda:Q_LAMBDA",
            "Q-learning with traces, which an exploratory action cuts.",
        ),
        "true-online-td": _method(
            "True online TD(λ)",
            "true_online_td:TRUE_ONLINE_TD",
            "Dutch traces, which match the online λ-return exactly.",
        ),
        "lambda-return": _method(
            "Offline λ-return",
            "lambda_return:LAMBDA_RETURN",
            "The forward view: all n-step returns, weighted by λ.",
        ),
        "compound-return": _method(
            "Compound return",
            "compound_return:COMPOUND_RETURN",
            "Your own mixture of n-step returns.",
        ),
    },
    "Batch": {
        "batch-td": _method(
            "Batch TD(0)",
            "batch:BATCH_TD",
            "Solves the Bellman equation of all the episodes so far.",
        ),
        "batch-mc": _method("Batch MC", "batch:BATCH_MC", "The mean of all the returns so far."),
        "batch-expected-sarsa": _method(
            "Batch Expected SARSA",
            "batch:BATCH_EXPECTED_SARSA",
            "Solves for Q from the episodes so far and the policy's probabilities.",
        ),
    },
    "With the model": {
        "policy-evaluation": _method(
            "Policy evaluation",
            "dynamic_programming:POLICY_EVALUATION",
            "Sweeps the states with a policy's Bellman equation.",
        ),
        "policy-iteration": _method(
            "Policy iteration",
            "policy_iteration:POLICY_ITERATION",
            "Evaluates a policy, makes it greedy in those values, and repeats.",
        ),
        "value-iteration": _method(
            "Value iteration",
            "dynamic_programming:VALUE_ITERATION",
            "Sweeps the states with the Bellman optimality equation.",
        ),
    },
    "Off-policy, by importance sampling": {
        "off-policy-mc": _method(
            "Off-policy MC",
            "off_policy_mc:OFF_POLICY_MC",
            "Learns one policy's values from another's returns, each weighted by ρ.",
        ),
        "tdc": _method(
            "TDC",
            "tdc:TDC",
            "TD with a gradient correction, which keeps off-policy learning with features stable.",
        ),
    },
    "Average reward": {
        "differential-sarsa": _method(
            "Differential SARSA",
            "differential_sarsa:DIFFERENTIAL_SARSA",
            "For tasks that never end: SARSA on rewards less their average, with no discount.",
        ),
    },
    "Policy gradients": {
        "reinforce": _method(
            "REINFORCE",
            "reinforce:REINFORCE",
            "Learns a policy directly: an action becomes likelier by the return that followed.",
        ),
        "actor-critic": _method(
            "Actor-critic",
            "actor_critic:ACTOR_CRITIC",
            "A critic learns V, and its TD error moves the actor's policy.",
        ),
    },
    "Planning with a learned model": {
        "dyna-q": _method(
            "Dyna-Q", "dyna_q:DYNA_Q", "Q-learning that also replays steps from a learned model."
        ),
        "dyna-q-plus": _method(
            "Dyna-Q+",
            "dyna_q:DYNA_Q_PLUS",
            "Dyna-Q with a bonus for what has long gone untried, so that it notices changes.",
        ),
        "prioritized-sweeping": _method(
            "Prioritized sweeping",
            "prioritized_sweeping:PRIORITIZED_SWEEPING",
            "Plans backward from the values that have changed most.",
        ),
    },
    "Deep learning": {
        "dqn": _method(
            "DQN",
            "dqn:DQN",
            "Q-learning with a neural network, replayed minibatches and a target network.",
        ),
    },
}
# These replay the values of a student's program. Nobody can choose them, so no list shows them.
RECORDED_METHODS = {
    name: _method("Your program", f"recorded:{spec}", "Its values, just as it wrote them.")
    for name, spec in (
        ("recorded-q", "RECORDED_Q"),
        ("recorded-v", "RECORDED_V"),
        ("recorded-double-q", "RECORDED_DOUBLE_Q"),
    )
}


class _Algorithms(dict[str, RegistryEntry]):
    """Lists the methods that a user can choose, and also looks up the recorded ones."""

    def __missing__(self, name: str) -> RegistryEntry:
        return RECORDED_METHODS[name]


ALGORITHMS = _Algorithms(item for family in FAMILIES.values() for item in family.items())


def plain_name(name: str) -> str:
    """Return a typed name in the registry's form: lower case, with hyphens."""
    return name.strip().lower().replace("_", "-")


def algorithm_name(name: str) -> str:
    """Return an algorithm's name in the registry, or raise InputError if there is none."""
    if plain_name(str(name)) not in {*ALGORITHMS, *RECORDED_METHODS}:
        raise unknown("algorithm", str(name), ALGORITHMS)
    return plain_name(name)
