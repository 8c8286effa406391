"""Declares every parameter once, for the set-up panel, the command line, files and docs."""

from tdlab.core.parameter import (
    Choice,
    Fractions,
    HalfLife,
    LongChoice,
    Mixture,
    Number,
    Parameter,
    Pixels,
    Probabilities,
    Size,
    StepSize,
    Switch,
    Vector,
)
from tdlab.core.puddles import Puddle, Puddles

LONGEST_SIDE = 1024  # of a grid, in cells
MAX_REWARD = 1e6  # in magnitude
MAX_N = 1000  # of an n-step return

# Learning

POLICY = Choice(
    name="policy",
    title="Policy",
    help="The behaviour policy, by which the agent selects its actions.",
    default="epsilon-greedy",
    options={
        "epsilon-greedy": "ε-greedy",
        "softmax": "Softmax",
        "uniform": "Uniform",
        "optimal": "Optimal",
        "fixed": "Fixed",
    },
    basic=True,
)
ALPHA = StepSize(
    name="alpha",
    title="Step size",
    symbol="α",
    help="How far a value moves toward its target; 1/N makes it the mean of its N targets.",
    default=0.5,
    low=0,
    high=1,
    basic=True,
)
# An actor's step size scales a gradient, and is no fraction of the way to a target.
ACTOR_ALPHA = Number(
    name="alpha",
    title="Actor's step size",
    symbol="α",
    help="How far the actor's preferences move along the gradient of ln π.",
    default=0.1,
    low=0,
    high=100,
    basic=True,
)
OPTIMISER_ALPHA = Number(
    name="alpha",
    title="Step size",
    symbol="α",
    help="The learning rate of the optimiser. Adam moves each weight by about this much at most.",
    default=0.002,
    low=0,
    high=1,
    basic=True,
)
BETA = Number(
    name="beta",
    title="Second step size",
    symbol="β",
    help="The step size of the second thing that the method learns.",
    default=0.1,
    low=0,
    high=1,
    basic=True,
)
GAMMA = Number(
    name="gamma",
    title="Discount",
    symbol="γ",
    help="What a reward is worth when it comes one step later.",
    default=1.0,
    low=0,
    high=1,
    basic=True,
)
EPSILON = Number(
    name="epsilon",
    title="Exploration",
    symbol="ε",
    help="The probability of selecting at random from all actions, the greedy one included.",
    default=0.1,
    low=0,
    high=1,
    basic=True,
)
TEMPERATURE = Number(
    name="temperature",
    title="Temperature",
    symbol="τ",
    help="Actions are drawn in proportion to exp(Q / τ), so a low τ is nearly greedy.",
    default=0.5,
    low=1e-9,
    high=1e6,
    basic=True,
)
LAMBDA = Number(
    name="lambda",
    title="Trace decay",
    symbol="λ",
    help="How far back along the trajectory each TD error reaches.",
    default=0.9,
    low=0,
    high=1,
    basic=True,
)
TARGET = Choice(
    name="target",
    title="Target policy",
    help="The policy whose values are learned.",
    default="same",
    options={"same": "The behaviour policy", "greedy": "Greedy", "fixed": "Fixed"},
    basic=True,
)
TRACE = Choice(
    name="trace",
    title="Kind of trace",
    help="Whether a visit adds 1 to an eligibility trace or sets it to 1.",
    default="accumulating",
    options={"accumulating": "Accumulating", "replacing": "Replacing"},
    live=False,
)
DECAY = Choice(
    name="decay",
    title="Traces decay by",
    help="The factor by which every trace shrinks in a step.",
    default="gamma-lambda",
    options={"gamma-lambda": "γλ", "lambda": "λ alone"},
)
N = Number(
    name="n",
    title="Steps",
    symbol="n",
    help="How many rewards a target waits for before it bootstraps.",
    default=4,
    low=1,
    high=MAX_N,
    whole=True,
    live=False,
    basic=True,
)
SIGMA = Fractions(
    name="sigma",
    title="Sampling",
    symbol="σ",
    help="1 follows the action taken and 0 averages over all; a list repeats through the episode.",
    default=(0.5,),
    basic=True,
)
FORM = Choice(
    name="form",
    title="Form of Q(σ)",
    help="The book's also runs off-policy; De Asis's is n-step SARSA at σ = 1.",
    default="book",
    options={"book": "Sutton and Barto", "de-asis": "De Asis et al."},
    basic=True,
)
WEIGHTS = Mixture(
    name="weights",
    title="Returns",
    help="The n-step returns that the target mixes, with weights that sum to 1.",
    default=((2, 0.5), (4, 0.5)),
    longest=MAX_N,
    live=False,
    basic=True,
)
LEARN = Choice(
    name="learn",
    title="Learn",
    help="Whether values belong to states or to actions.",
    default="v",
    options={"v": "State values V", "q": "Action values Q"},
    live=False,
    basic=True,
)
VISITS = Choice(
    name="visits",
    title="Visits that count",
    help="Whether a state or pair that recurs in an episode learns from its first return only.",
    default="first",
    options={"first": "First visit", "every": "Every visit"},
    basic=True,
)
SAMPLING = Choice(
    name="sampling",
    title="Importance sampling",
    help="Ordinary sampling divides ΣρG by the number of returns, and weighted sampling by Σρ.",
    default="weighted",
    options={"weighted": "Weighted", "ordinary": "Ordinary"},
    live=False,
    basic=True,
)
OFFLINE = Choice(
    name="offline",
    title="Offline updates",
    help="Sequential and summed fix all targets first; summed fixes the TD errors too.",
    default="sequential",
    options={"sequential": "Sequential", "summed": "Summed", "live": "Targets renewed"},
)
IN_PLACE = Switch(
    name="in_place",
    title="Sweep in place",
    help="Off, a sweep reads a copy of the previous sweep's values, as in most printed tables.",
    default=True,
    live=False,
    basic=True,
)
MAX_SWEEPS = Number(
    name="max_sweeps",
    title="Sweeps per evaluation",
    help="An evaluation stops after so many sweeps, even if its values still change by θ or more.",
    default=1000,
    low=1,
    high=1e9,
    whole=True,
)
THETA = Number(
    name="theta",
    title="Threshold",
    symbol="θ",
    help="A smaller change than this ends an evaluation, or is too small to join the queue.",
    default=0.0001,
    low=0,
    high=1e6,
)
BATCH = Number(
    name="batch",
    title="Episodes per batch",
    help="After this many more episodes, the values are solved from all episodes so far.",
    default=1,
    low=1,
    high=1e9,
    whole=True,
    basic=True,
)
BASELINE = Switch(
    name="baseline",
    title="With a baseline",
    help="Subtracts a learned state value from each return, which lowers the variance.",
    default=False,
    live=False,
    basic=True,
)
DISCOUNTED = Switch(
    name="discounted",
    title="Later steps count less",
    help="Multiplies the actor's update at time t by γᵗ, as the book does. Many programs do not.",
    default=True,
)
INITIAL_POLICY = Probabilities(
    name="initial_policy",
    title="Initial policy",
    help="The probability of each action before learning, in the order of the actions.",
    default=(),
    live=False,
)
PLANNING = Number(
    name="planning",
    title="Planning steps",
    symbol="n",
    help="How many updates from the learned model follow each real step.",
    default=5,
    low=0,
    high=1000,
    whole=True,
    basic=True,
)
KAPPA = Number(
    name="kappa",
    title="Exploration bonus",
    symbol="κ",
    help="In planning, a pair that has not been tried for τ steps earns an extra κ√τ.",
    default=0.001,
    low=0,
    high=10,
    basic=True,
)
REPLAY = Switch(
    name="replay",
    title="Experience replay",
    help="On, a minibatch is drawn at random from a buffer. Off, it is the latest transitions.",
    default=True,
    live=False,
    basic=True,
)
TARGET_NETWORK = Switch(
    name="target_network",
    title="Target network",
    help="On, targets come from an older copy Q⁻ of the network, and so hold still for a while.",
    default=True,
    live=False,
    basic=True,
)
DOUBLE = Switch(
    name="double",
    title="Double DQN",
    help="The network selects the best next action, and the target network evaluates it.",
    default=False,
    live=False,
    basic=True,
)
MINIBATCH = Number(
    name="minibatch",
    title="Minibatch size",
    help="How many transitions one step of the weights averages over.",
    default=32,
    low=1,
    high=256,
    whole=True,
    live=False,
)
BUFFER = Number(
    name="buffer",
    title="Buffer size",
    help="How many of the latest transitions the replay buffer holds.",
    default=10_000,
    low=1,
    high=100_000,
    whole=True,
    live=False,
)
WARM_UP = Number(
    name="warm_up",
    title="Warm-up steps",
    help="How many steps only fill the replay buffer, before the first update.",
    default=0,
    low=0,
    high=1e9,
    whole=True,
)
TARGET_PERIOD = Number(
    name="target_period",
    title="Steps per copy",
    symbol="C",
    help="After every so many steps, the target network becomes a copy of the network.",
    default=100,
    low=1,
    high=1e9,
    whole=True,
)
OPTIMISER = Choice(
    name="optimiser",
    title="Optimiser",
    help="SGD follows the gradient. Adam smooths it, and scales each weight's step to about α.",
    default="adam",
    options={"adam": "Adam", "sgd": "SGD"},
    live=False,
)
TIES = Choice(
    name="ties",
    title="Ties go to",
    help="Which of several equally good actions is the greedy one.",
    default="random",
    options={"random": "A random action", "first": "The first action"},
)
ALPHA_DECAY = HalfLife(
    name="alpha_decay",
    title="α halves after",
    help="With h here, α becomes α / (1 + episodes / h); 0 keeps it constant.",
    default=0,
    low=0,
    high=1e9,
    whole=True,
)
EPSILON_DECAY = HalfLife(
    name="epsilon_decay",
    title="ε halves after",
    help="With h here, ε becomes ε / (1 + episodes / h); 0 keeps it constant.",
    default=0,
    low=0,
    high=1e9,
    whole=True,
)
_SCHEDULES = {"harmonic": "Constant or harmonic", "exponential": "Exponential", "linear": "Linear"}


def _schedule_parameters(name: str, symbol: str, schedules: dict[str, str]) -> list[Parameter]:
    """Return the choice of a schedule for α or ε, and the parameters of its laws."""
    return [
        Choice(
            name=f"{name}_schedule",
            title=f"Schedule of {symbol}",
            help=f"The law by which {symbol} falls as learning goes on.",
            default="harmonic",
            options=schedules,
        ),
        Number(
            name=f"{name}_rate",
            title=f"{symbol} is multiplied by",
            help=f"The factor on {symbol} after each episode or step of an exponential schedule.",
            default=0.99,
            low=0.001,
            high=1,
        ),
        Number(
            name=f"{name}_span",
            title=f"{symbol} falls over",
            help=f"The episodes or steps over which a linear schedule takes {symbol} to its floor.",
            default=500,
            low=1,
            high=1e12,
            whole=True,
        ),
        Number(
            name=f"{name}_min",
            title=f"Lowest {symbol}",
            help=f"The floor below which an exponential or linear schedule does not take {symbol}.",
            default=0.0,
            low=0,
            high=1,
        ),
    ]


ALPHA_SCHEDULE, *ALPHA_LAWS = _schedule_parameters("alpha", "α", _SCHEDULES)
EPSILON_SCHEDULE, *EPSILON_LAWS = _schedule_parameters(
    "epsilon", "ε", {**_SCHEDULES, "visits": "By visits to the state"}
)
N0 = Number(
    name="n0",
    title="Visits until ε is ½",
    symbol="N₀",
    help="In a state that has been visited N times, ε is N₀ / (N₀ + N).",
    default=100.0,
    low=1e-9,
    high=1e9,
)
SCHEDULE_BY = Choice(
    name="schedule_by",
    title="Schedules go by",
    help="What exponential and linear schedules count.",
    default="episodes",
    options={"episodes": "Episodes", "steps": "Steps"},
)
COUNTS = Choice(
    name="counts",
    title="1/N along traces",
    help="Whether each traced value moves by 1/N of the value just visited, or by its own 1/N.",
    default="visited",
    options={"visited": "N of the visited value", "own": "Each value's own N"},
)
INITIAL = Number(
    name="initial",
    title="Initial value",
    symbol="Q₀",
    help="Every value before learning; an optimistic one encourages exploration.",
    default=0.0,
    low=-MAX_REWARD,
    high=MAX_REWARD,
    live=False,
)
MAX_STEPS = Number(
    name="max_steps",
    title="Step cap",
    help="Truncates an episode after this many steps (0: never); the last update still bootstraps.",
    default=0,
    low=0,
    high=1e9,
    whole=True,
)
VALUES = Choice(
    name="values",
    title="Value function",
    help="A table has a number for each state or bin; the others generalise to states nearby.",
    default="table",
    options={
        "table": "A table",
        "rbf": "Radial basis functions",
        "tiles": "Tile coding",
        "polynomial": "Polynomials",
        "fourier": "Fourier basis",
        "matrix": "Feature matrix",
        "network": "A neural network",
    },
    live=False,
)
GRADIENT = Choice(
    name="gradient",
    title="Gradient",
    help="The semi-gradient treats the target as a constant; the full gradient does not.",
    default="semi",
    options={"semi": "Semi-gradient", "full": "Full gradient"},
    live=False,
)
BINS = Number(
    name="bins",
    title="Bins per axis",
    help="States in one bin share a value; 0 is a bin for each cell.",
    default=12,
    low=0,
    high=500,
    whole=True,
    live=False,
)
TILINGS = Number(
    name="tilings",
    title="Tilings",
    help="How many shifted grids of tiles lie over one another.",
    default=8,
    low=1,
    high=32,
    whole=True,
    live=False,
)
TILES = Number(
    name="tiles",
    title="Tiles per axis",
    help="How many tiles span the range of each axis.",
    default=8,
    low=1,
    high=100,
    whole=True,
    live=False,
)
ORDER = Number(
    name="order",
    title="Order",
    help="The highest power, or the most half waves, along each axis.",
    default=5,
    low=0,
    high=100,
    whole=True,
    live=False,
)
INITIAL_WEIGHTS = Vector(
    name="initial_weights",
    title="Initial weights",
    help="The weight of each feature of the matrix before learning, or one number for all.",
    default=(0.0,),
    largest=MAX_REWARD,
    live=False,
)
LAYERS = Number(
    name="layers",
    title="Hidden layers",
    help="With one, DQN has the network of the other methods.",
    default=2,
    low=1,
    high=2,
    whole=True,
    live=False,
)
UNITS = Number(
    name="units",
    title="Hidden units",
    help="How many rectified linear units each hidden layer of the network has.",
    default=32,
    low=1,
    high=256,
    whole=True,
    live=False,
)
INPUTS = Choice(
    name="inputs",
    title="Inputs",
    help="Gaussians along each axis, each axis scaled to ±1, or for DQN the state as it is.",
    default="coded",
    options={"coded": "Coded by Gaussians", "raw": "Raw coordinates", "unscaled": "Unscaled state"},
    live=False,
)
CENTRES = Number(
    name="centres",
    title="Centres per axis",
    symbol="k",
    help="How many radial basis functions lie along each axis, from bound to bound.",
    default=10,
    low=2,
    high=100,
    whole=True,
    live=False,
)
WIDTH = Number(
    name="width",
    title="RBF width",
    symbol="σ",
    help="The standard deviation of a radial basis function, in spacings between centres.",
    default=0.5,
    low=0.05,
    high=10,
    live=False,
)
NORMALISE = Switch(
    name="normalise",
    title="Features sum to 1",
    help="Divides each feature by the sum of them all.",
    default=True,
    live=False,
)

# Worlds

STEP_REWARD = Number(
    name="step_reward",
    title="Step reward",
    symbol="R",
    help="The reward for a move, unless it ends on a cell with a reward of its own.",
    default=-1.0,
    low=-MAX_REWARD,
    high=MAX_REWARD,
)
BUMP_REWARD = Number(
    name="bump_reward",
    title="Reward for a bump",
    help="Added to the reward of a move that a wall or the border keeps in its cell.",
    default=0.0,
    low=-MAX_REWARD,
    high=MAX_REWARD,
)
SLIP = Number(
    name="slip",
    title="Slip",
    symbol="p",
    help="The probability that a move veers to the next direction, half of it to each side.",
    default=0.0,
    low=0,
    high=1,
)
MOVES = Choice(
    name="moves",
    title="Moves",
    help="Four straight moves, or the eight of a chess king.",
    default=4,
    options={4: "4 directions", 8: "8 directions"},
)
STAY = Switch(name="stay", title="May stay put", help="Adds the action stay.", default=False)
GUSTS = Switch(
    name="gusts",
    title="Gusty wind",
    help="Wind is one weaker, as drawn or one stronger, with probability 1/3 each.",
    default=False,
)
EXITS = Choice(
    name="exits",
    title="Goals and holes",
    help="Whether goals and holes give their reward on entry, or on one more action, exit.",
    default="entry",
    options={"entry": "End on entry", "action": "Need an exit action"},
)
MOTION = Choice(
    name="motion",
    title="Motion",
    help="Whether the agent moves from cell to cell, or is a point that takes noisy steps.",
    default="cells",
    options={"cells": "From cell to cell", "continuous": "Continuous"},
    live=False,
)
STEP_LENGTH = Number(
    name="step_length",
    title="Step length",
    help="How far a point moves in a step: 0.5 cells in a grid, and 0.05 in the puddle world.",
    default=0.5,
    low=0.01,
    high=1,
)
STEP_NOISE = Number(
    name="step_noise",
    title="Step noise",
    help="The standard deviation of a point's step along each axis, as a fraction of its length.",
    default=0.2,
    low=0,
    high=1,
)
PUDDLES = Puddles(
    name="puddles",
    title="Puddles",
    help="Each puddle is all that lies within its radius of the line between two points.",
    default=(Puddle(0.1, 0.75, 0.45, 0.75, 0.1), Puddle(0.45, 0.4, 0.45, 0.8, 0.1)),
)
SIZE = Size(
    name="size",
    title="Size",
    help="Rows by columns.",
    default=(30, 30),
    longest=LONGEST_SIDE,
    live=False,
)
ACTIONS = Choice(
    name="actions",
    title="Actions",
    help="Whether the car can coast as well as push left and right.",
    default=3,
    options={2: "Left, right", 3: "Left, coast, right"},
    live=False,
)
STATES = Number(
    name="states",
    title="States",
    help="How many states lie between the ends; the random walk needs an odd number.",
    default=5,
    low=1,
    high=10_001,
    whole=True,
    live=False,
)

FORCE = Number(
    name="force",
    title="Engine force",
    help="What a push adds to the velocity.",
    default=0.001,
    low=0,
    high=0.07,
)
GRAVITY = Number(
    name="gravity",
    title="Gravity",
    help="What the steepest slope takes from the velocity.",
    default=0.0025,
    low=0,
    high=0.07,
)
START_LOW = Number(
    name="start_low",
    title="Starts from",
    help="The lowest position at which an episode begins.",
    default=-0.6,
    low=-1.2,
    high=0.6,
)
START_HIGH = Number(
    name="start_high",
    title="Starts up to",
    help="The highest position at which an episode begins. The car starts at rest.",
    default=-0.4,
    low=-1.2,
    high=0.6,
)
GOAL = Number(  # Each world that has it checks a range of its own.
    name="goal",
    title="Goal",
    help="An episode ends at this position (at most 0.6), or with this capital (at most 128).",
    default=0.5,
    low=-1e6,
    high=1e6,
)
FUEL_COST = Number(
    name="fuel_cost",
    title="Fuel cost",
    help="What one step with the engine on takes from the reward.",
    default=1.0,
    low=0,
    high=100,
)
SAFE_SPEED = Number(
    name="safe_speed",
    title="Safe speed",
    help="The fastest touchdown that counts as a landing and not as a crash.",
    default=1.0,
    low=0.1,
    high=8,
)
VELOCITY_NOISE = Number(
    name="velocity_noise",
    title="Velocity noise",
    help="The standard deviation of the noise that each step adds to the lander's velocity.",
    default=0.05,
    low=0,
    high=1,
)
CART_FORCE = Number(
    name="cart_force",
    title="Push",
    help="The force with which an action pushes the cart, in newtons.",
    default=10.0,
    low=0,
    high=100,
)
POLE_LENGTH = Number(
    name="pole_length",
    title="Pole length",
    help="In metres. A short pole falls faster.",
    default=1.0,
    low=0.1,
    high=4,
)
ELBOW_TORQUE = Number(
    name="elbow_torque",
    title="Torque",
    help="The torque of the motor at the acrobot's elbow, in newton metres.",
    default=1.0,
    low=0.1,
    high=10,
)
HEADS = Number(
    name="heads",
    title="Win probability",
    symbol="p",
    help="The probability that the gambler wins a stake.",
    default=0.4,
    low=0,
    high=1,
)

ANY_DEAL = "any"
_HANDS = [
    f"{soft}{total} v {card}"
    for soft in ("soft ", "")
    for total in range(12, 22)
    for card in ("A", *range(2, 11))
]
DEAL = LongChoice(
    name="deal",
    title="First hand",
    help="The hand with which every game begins. Example 5.4 of the book has soft 13 v 2.",
    default=ANY_DEAL,
    options={
        ANY_DEAL: "As the cards fall",
        **{hand: hand.capitalize().replace("v a", "v A") for hand in ("soft 13 v 2", *_HANDS)},
    },
    summary="any, or a hand such as 16 v A or soft 13 v 2",
)

# Fields of the world editor and of files

PROBABILITY = Number(
    name="chance",
    title="Probability",
    help="The probability of this outcome.",
    default=1.0,
    low=0,
    high=1,
)
DEVIATION = Number(
    name="deviation",
    title="Deviation",
    help="The standard deviation of a normally distributed reward; 0 for a fixed one.",
    default=0.0,
    low=0,
    high=MAX_REWARD,
)
AMOUNT = Number(
    name="amount",
    title="Reward",
    help="The reward for a move that ends on this cell, in place of the step reward.",
    default=1.0,
    low=-MAX_REWARD,
    high=MAX_REWARD,
)
VALUE = Number(
    name="value",
    title="Value",
    help="Type over it to change it.",
    default=0.0,
    low=-MAX_REWARD,
    high=MAX_REWARD,
)
STRENGTH = Number(
    name="strength",
    title="Strength",
    help="How many cells the wind pushes an agent that leaves this cell.",
    default=1,
    low=1,
    high=9,
    whole=True,
)

# Runs and their output

SEED = Number(
    name="seed",
    title="Seed",
    help="The same seed gives the same run.",
    default=0,
    low=0,
    high=2**32 - 1,
    whole=True,
    live=False,
    basic=True,
)


PIXELS = Pixels(
    name="size",
    title="Size",
    help="Width by height in pixels. A PNG has twice as many along each side.",
    default=(800, 500),
    shortest=200,
    longest=4000,
)


def count(name: str, low: int = 0, high: float = 1e15) -> Number:
    """Return a parser for a number of steps, episodes or runs."""
    return Number(name=name, title=name, help="", default=low, low=low, high=high, whole=True)


def _by_name(*parameters: Parameter) -> dict[str, Parameter]:
    return {parameter.name: parameter for parameter in parameters}


# The parameters of methods, in the order in which they are shown.
LEARNING = _by_name(
    LEARN,
    POLICY,
    TARGET,
    SAMPLING,
    ALPHA,
    BETA,
    GAMMA,
    EPSILON,
    TEMPERATURE,
    LAMBDA,
    N,
    SIGMA,
    FORM,
    WEIGHTS,
    VISITS,
    BATCH,
    PLANNING,
    KAPPA,
    REPLAY,
    TARGET_NETWORK,
    DOUBLE,
    MINIBATCH,
    BUFFER,
    WARM_UP,
    TARGET_PERIOD,
    OPTIMISER,
    IN_PLACE,
    THETA,
    MAX_SWEEPS,
    TRACE,
    DECAY,
    OFFLINE,
    BASELINE,
    DISCOUNTED,
    INITIAL_POLICY,
    TIES,
    ALPHA_SCHEDULE,
    ALPHA_DECAY,
    *ALPHA_LAWS,
    COUNTS,
    EPSILON_SCHEDULE,
    EPSILON_DECAY,
    *EPSILON_LAWS,
    N0,
    SCHEDULE_BY,
    INITIAL,
    MAX_STEPS,
    VALUES,
    GRADIENT,
    BINS,
    INPUTS,
    CENTRES,
    WIDTH,
    NORMALISE,
    TILINGS,
    TILES,
    ORDER,
    INITIAL_WEIGHTS,
    LAYERS,
    UNITS,
)
# A world's rules can change during a run. Its options are fixed when it is made.
GRID_RULES = _by_name(STEP_REWARD, BUMP_REWARD, SLIP, MOVES, STAY, GUSTS, EXITS)
STEP_RULES = _by_name(STEP_LENGTH, STEP_NOISE)
PUDDLE_RULES = STEP_RULES | _by_name(PUDDLES)
CAR_RULES = _by_name(FORCE, GRAVITY, START_LOW, START_HIGH, GOAL)
LANDER_RULES = _by_name(FUEL_COST, SAFE_SPEED, VELOCITY_NOISE)
CART_POLE_RULES = _by_name(CART_FORCE, POLE_LENGTH)
ACROBOT_RULES = _by_name(ELBOW_TORQUE)
GAMBLER_RULES = _by_name(HEADS, GOAL)
BLACKJACK_RULES = _by_name(DEAL)
GAME_RULES = GAMBLER_RULES | BLACKJACK_RULES
RULES = GRID_RULES | GAME_RULES | CAR_RULES | LANDER_RULES | CART_POLE_RULES | ACROBOT_RULES
RULES |= PUDDLE_RULES
WORLD_OPTIONS = _by_name(SIZE, ACTIONS, STATES)
MOTION_AND_RULES = _by_name(MOTION) | RULES  # which make a variant of a world that exists
OF_WORLDS = WORLD_OPTIONS | MOTION_AND_RULES
