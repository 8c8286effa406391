"""Lines of pseudocode that several methods share.

A line is (part, text). The part says which moment of a step the line describes, so that the
debugger can stop on it; `explain.pseudocode` lists the parts. Words in braces depend on the
configuration; `explain.symbols` fills them.
"""

Line = tuple[str, str]

LOOP = ("loop", "Repeat for each step:")
CHOOSE = ("choose", "Choose A from S, {policy}")
CHOOSE_BY_BEHAVIOUR = ("choose", "Choose A from S by b, {policy}")
CHOOSE_FIRST = ("choose", "At the start, choose A, {policy}")
CLEAR_TRACES_AND_CHOOSE = ("choose", "At the start, e ← 0; choose A")
CHOOSE_NEXT = ("choose next", "Choose A′ from S′, {policy}")
ACT = ("act", "Take A; observe R, S′")
ACT_AND_STORE = ("act", "Take A; store R, S′")
WHEN_READY = ("when", "For each step with n rewards, or at the end:")
RATIO = ("ratio", "ρ ← {ratio}")
TARGET = ("target", "target ← {target}")
ERROR = ("error", "δ ← target − {value}")
TRACE = ("trace", "e ← {decay} e;  {visit}")
WRITE = ("write", "{write}")
ADVANCE = ("advance", "S ← S′")
ADVANCE_BOTH = ("advance", "S ← S′;  A ← A′")

ONE_STEP = (LOOP, CHOOSE, ACT, TARGET, ERROR, WRITE, ADVANCE)
SARSA_UP_TO_THE_ERROR = (LOOP, ACT, CHOOSE_NEXT, TARGET, ERROR)
OFF_POLICY_UP_TO_THE_ERROR = (LOOP, CHOOSE_BY_BEHAVIOUR, ACT, RATIO, TARGET, ERROR)
TD_LAMBDA_UP_TO_THE_ERROR = (
    ("loop", "From e = 0, repeat for each step:"),
    CHOOSE,
    ACT,
    TARGET,
    ERROR,
)

# Parts of the formulas of targets.
N_REWARDS = "«R_1» + γ «R_2» + … + γ^n−1 «R_n»"
ALL_REWARDS = "«R_1» + γ «R_2» + … + γ^T−1 «R_T»"


def n_step_control(target: str) -> tuple[Line, ...]:
    """The box of an n-step control method whose target has this description."""
    return (
        CHOOSE_FIRST,
        LOOP,
        ACT_AND_STORE,
        CHOOSE_NEXT,
        WHEN_READY,
        ("target", f"target ← {target}"),
        ERROR,
        WRITE,
        ADVANCE_BOTH,
    )


def end_of_episode(loop: str, visits: str, target: str) -> tuple[Line, ...]:
    """The box of a method that makes all its updates when the episode ends."""
    return (
        ("loop", loop),
        CHOOSE,
        ACT_AND_STORE,
        ("when", f"At the end, for {visits}:"),
        ("target", f"target ← {target}"),
        ERROR,
        WRITE,
    )
