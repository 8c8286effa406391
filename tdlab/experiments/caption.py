"""Writes a study's caption, which tells a reader all that is needed to repeat it."""

from collections.abc import Sequence

from tdlab.config.reference_values import GRID_APPROXIMATION
from tdlab.core.catalogue import OF_WORLDS
from tdlab.core.registry import ALGORITHMS
from tdlab.core.rounding import format_number
from tdlab.experiments.aggregate import CONFIDENCE, Aggregate
from tdlab.experiments.measures import stationary_reference
from tdlab.experiments.study import Arm, Study, describe_settings, symbol_of
from tdlab.io.references import PARAMETERS

BAND_DESCRIPTION = f"{format_number(CONFIDENCE, '.0%')} confidence interval of the mean"
# A caption gives these parameters even when they have their default values.
ALWAYS_STATED = (
    "alpha",
    "gamma",
    "epsilon",
    "lambda",
    "n",
    "sigma",
    "temperature",
    "planning",
    "kappa",
)
MAX_REFERENCES_NAMED = 3


def caption_of(study: Study, aggregates: Sequence[Aggregate]) -> str:
    """Return the caption for a study's results so far."""
    first_by_method: dict[int, Aggregate] = {}
    for aggregate in aggregates:
        first_by_method.setdefault(aggregate.arm.method, aggregate)
    firsts = list(first_by_method.values())
    settings = [_describe_settings(study, first.arm) for first in firsts]
    shared = [setting for setting in settings[0] if all(setting in each for each in settings)]
    sizes = [_describe_size(study, first) for first in firsts]
    sizes_differ = len(set(sizes)) > 1

    methods = []
    for first, method_settings, size in zip(firsts, settings, sizes, strict=True):
        details = [setting for setting in method_settings if setting not in shared]
        if sizes_differ:
            details.append(size)
        title = ALGORITHMS[first.arm.config.algorithm].title
        methods.append(f"{title} ({', '.join(details)})" if details else title)

    world = firsts[0].arm.config.world
    sentences = [f"{_describe_measure(study, aggregates)} on {world.title}", "; ".join(methods)]
    if shared:
        sentences.append(f"With {', '.join(shared)}")
    for name, values in study.sweeps.items():
        listed = ", ".join(map(PARAMETERS[name].format, values))
        sentences.append(f"Swept: {symbol_of(name)} = {listed}")
    sentences.append(f"Seed {study.seed}" if sizes_differ else f"{sizes[0]}, seed {study.seed}")
    if study.sweeps and study.score:
        scored = describe_range(study, study.score)
        sentences.append(f"A run's score is its {study.measure.statistic} over {scored}")
    if any(aggregate.runs > 1 for aggregate in aggregates):
        sentences.append(f"Bands: {BAND_DESCRIPTION}")
    sentences += describe_failures(study, aggregates)
    return ". ".join(sentences) + "."


def _describe_measure(study: Study, aggregates: Sequence[Aggregate]) -> str:
    if study.measure.name not in ("rms", "mse"):
        return study.measure.title
    titles = []
    for aggregate in aggregates:
        config = aggregate.arm.config
        reference = stationary_reference(config) if config.finite else GRID_APPROXIMATION
        if reference.title not in titles:
            titles.append(reference.title)
    references = " or ".join(titles[:MAX_REFERENCES_NAMED])
    if len(titles) > MAX_REFERENCES_NAMED:
        references += " and so on"
    return f"{study.measure.title} against {references},"


def _describe_size(study: Study, aggregate: Aggregate) -> str:
    noun = "run" if aggregate.runs == 1 else "runs"
    return f"{aggregate.runs:,} {noun} of {aggregate.arm.duration:,} {study.unit}s"


def _describe_settings(study: Study, arm: Arm) -> list[str]:
    """Return "name = value" for each setting that is worth giving and is not swept."""
    config = arm.config
    overrides = {**study.overrides, **study.methods[arm.method].overrides}
    shown = {name: value for name, value in overrides.items() if name in OF_WORLDS}
    for name, value in config.settings.items():
        if name in ALWAYS_STATED or name in overrides or value != PARAMETERS[name].default:
            shown[name] = value
    if config.finite and not shown.get("bins"):  # 0 bins means a plain table
        shown.pop("bins", None)
    return describe_settings({name: shown[name] for name in shown if name not in study.sweeps})


def describe_range(study: Study, ends: tuple[int, int]) -> str:
    """Return a phrase for a range of a study's episodes or steps, such as "episodes 401–500"."""
    first, last = ends
    return f"{study.unit}s {first:,}–{last:,}" if first < last else f"{study.unit} {first:,}"


def describe_failures(study: Study, aggregates: Sequence[Aggregate]) -> list[str]:
    """Return a sentence for each way in which runs were cut short, or left out of the means."""
    runs = sum(aggregate.runs for aggregate in aggregates)
    phrases = {
        "diverged": "diverged, and are left out from there on",
        "stuck": "were stuck in an episode, and are left out from there on",
        "capped": "had episodes cut off by the step cap",
    }
    sentences = []
    for name, phrase in phrases.items():
        count = sum(aggregate.outcome_counts[name] for aggregate in aggregates)
        if count:
            sentences.append(f"{count:,} of {runs:,} runs {phrase}")
    has_gaps = any((aggregate.counts < aggregate.runs).any() for aggregate in aggregates)
    if study.measure.name == "greedy" and has_gaps:
        # The last count is that of the score, and the one before it that of the last episode.
        endless = sum(aggregate.runs - int(aggregate.counts[-2]) for aggregate in aggregates)
        sentences.append(
            f"A greedy policy that may never end is left out: "
            f"{endless:,} of {runs:,} at the last {study.unit}"
        )
    return sentences
