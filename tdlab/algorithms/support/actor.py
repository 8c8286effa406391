"""What the policy-gradient methods share: an actor, whose policy is the softmax of preferences h.

For such a policy, the gradient of ln π(A | S) by the preference h(S, a) is 1 − π(a | S) if a is
the action A that was taken, and −π(a | S) for every other action (Sutton and Barto, exercise 13.3).
With features, the gradient by the weights θ of action a is that number times φ(S).
"""

from dataclasses import replace

from tdlab.algorithms.support.agent import Agent
from tdlab.algorithms.support.credit import Settings
from tdlab.core import catalogue
from tdlab.core.compilable import compilable
from tdlab.core.rounding import format_number
from tdlab.tape.record import Update
from tdlab.tape.tape import PROBABILITY_OF_OTHER, PROBABILITY_OF_TAKEN

ACTOR, CRITIC = 1, 2  # the numbers of the components; REINFORCE's baseline is its critic
SMALLEST_DISCOUNT = 1e-100  # a smaller γᵗ counts as 0, since arithmetic on denormals is slow

PARAMETERS = ("discounted", "initial_policy")
ADAPTED_PARAMETERS = {
    "alpha": catalogue.ACTOR_ALPHA,
    "beta": replace(
        catalogue.BETA,
        title="Step size of V",
        help="How far the critic's or the baseline's state value moves toward its target.",
    ),
}


@compilable
def log_policy_gradient(actor: Agent, action: int, taken_action: int) -> float:
    """∂ ln π(A | S) / ∂ h(S, a), once the policy has been computed for S."""
    probability = actor.policy.probabilities[action]
    is_taken = action == taken_action
    actor.annotate(PROBABILITY_OF_TAKEN if is_taken else PROBABILITY_OF_OTHER, probability)
    return (1.0 if is_taken else 0.0) - probability


@compilable
def next_discount(discount: float, factor: float) -> float:
    """γᵗ⁺¹ from γᵗ."""
    return discount * factor if discount > SMALLEST_DISCOUNT else 0.0


def discount_factor(settings: Settings) -> float:
    """The factor by which the weight on the actor's updates shrinks in each step of an episode."""
    return settings["gamma"] if settings["discounted"] else 1.0


def actor_words(settings: Settings, approximate: bool) -> dict[str, str]:
    """Words for the lines of pseudocode that update the actor."""
    return {
        "actor": "θ" if approximate else "h(S, ·)",
        "next_discount": "γ I" if settings["discounted"] else "I",
        "update_weight": "γ^t" if settings["discounted"] else "1",
    }


def gradient_remark(settings: Settings, update: Update) -> str:
    """Says where the number for ∇ln π in an actor's update comes from."""
    for kind, opening, formula, indicator in (
        (PROBABILITY_OF_TAKEN, "This action was taken", "1 − π", 1.0),
        (PROBABILITY_OF_OTHER, "This action was not taken", "−π", 0.0),
    ):
        if (probability := update.annotations.get(kind)) is not None:
            shown, gradient = (
                format_number(number, ".3g").replace("-", "−")
                for number in (probability, indicator - probability)
            )
            return f"{opening}, with π = {shown}, so ∇ln π = {formula} = {gradient}."
    return ""
