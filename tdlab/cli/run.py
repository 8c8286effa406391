"""`tdlab run` learns without a window, and reports the mean learning curve of its runs."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.cli.headers import legend_lines, settings_line
from tdlab.cli.outputs import check_outputs, json_text
from tdlab.cli.progress import progress, wait_for
from tdlab.config.run_config import RunConfig
from tdlab.core import catalogue
from tdlab.core.rounding import format_number
from tdlab.engine.bins import Series
from tdlab.engine.loop import LENGTH, RETURN, TRUNCATION
from tdlab.engine.reward_curve import REWARD
from tdlab.experiments.multi_run import MultiRun, MultiRunResult
from tdlab.explain.advice import truncation_advice
from tdlab.io.disk import write_text

MAX_RUNS = 1e9
TABLE_ROWS = 10
MAX_STATES_TO_SOLVE = 20_000


def learn(
    config: RunConfig, runs: str, limit: Mapping[str, object], output: Path | None, as_json: bool
) -> None:
    """Do the runs, write their curve to `output`, and print a summary.

    `runs` and `limit` are as the user typed them. `limit` has one key, "steps" or "episodes".
    """
    run_count = int(catalogue.count("--runs", 1, MAX_RUNS).parse(runs))
    parsed_limit = {
        unit: int(catalogue.count(f"--{unit}", 1).parse(count)) for unit, count in limit.items()
    }
    if output is not None:
        check_outputs([output], (".csv", ".json"))
    with progress("Learning") as report:
        # Making many or long runs compiles their kernel, which cannot be interrupted.
        multi_run = wait_for(lambda: MultiRun(config, run_count, **parsed_limit), report)
        results = multi_run.run(report)
        gains = {} if results.reward_curve is None else wait_for(lambda: _gains(config), report)
    summary = _as_json(config, run_count, results, gains)
    try:
        if output is not None:
            is_json = output.suffix.lower() == ".json"
            write_text(output, summary + "\n" if is_json else _as_csv(results))
    finally:  # Printing can wait on a pager, so it comes last, but even if the file fails.
        print(summary if as_json else _as_text(config, run_count, results, gains))


def _gains(config: RunConfig) -> dict[str, float]:
    """Return the exact reward per step of a few policies, unless solving would take long."""
    if not config.finite or config.world.state_count > MAX_STATES_TO_SOLVE:
        return {}
    from tdlab.engine.exact_values import exact_gains  # imports scipy, which is slow

    return exact_gains(config)


def _as_json(config: RunConfig, runs: int, results: MultiRunResult, gains: dict[str, float]) -> str:
    by_step = {}
    if (reward_curve := results.reward_curve) is not None:
        by_step = {
            "steps_per_point": reward_curve.width,
            "reward_per_step": reward_curve.means[:, REWARD].tolist(),
            "gains": gains,
        }
    return json_text(
        {
            "world": config.world.title,
            "algorithm": config.algorithm,
            "parameters": config.settings,
            "seed": config.seed,
            "runs": runs,
            "steps": results.steps,
            "seconds": results.seconds,
            "episodes": results.episodes,
            "capped": results.capped,
            "episodes_per_point": results.curve.width,
            "returns": results.curve.means[:, RETURN].tolist(),
            "lengths": results.curve.means[:, LENGTH].tolist(),
            **by_step,
        }
    )


def _as_csv(results: MultiRunResult) -> str:
    if results.reward_curve is None:
        curve = results.curve
        means = curve.means[:, [RETURN, LENGTH, TRUNCATION]].tolist()
        lines = ["episode,return,length,capped"]
    else:
        curve = results.reward_curve
        means = curve.means.tolist()
        lines = ["step,reward"]
    for episode, row in zip(curve.ends.tolist(), means, strict=True):
        lines.append(",".join(map(repr, [episode, *row])))
    return "\n".join(lines) + "\n"


def _as_text(config: RunConfig, runs: int, results: MultiRunResult, gains: dict[str, float]) -> str:
    seconds = format_number(results.seconds, ".3g")
    lines = [
        f"{config.algorithm} on {config.world.title}, seed {config.seed}",
        *legend_lines(config.world),
        *filter(None, [config.world.why_no_model]),
        settings_line(config),
        f"{results.steps:,} steps in {seconds} s over {runs:,} {'runs' if runs > 1 else 'run'}",
        "",
    ]
    if results.reward_curve is not None:
        lines += _reward_table(results.reward_curve, gains)
    elif results.episodes:
        lines += _curve_table(results, config.method)
        if results.capped:
            lines.append(f"\n{results.capped:,} episodes were cut off before they ended.")
            lines.append(truncation_advice(config, results.curve))
    elif runs > 1:
        lines.append("No episode was finished by every run.")
    else:
        lines.append("No episode was finished.")
    return "\n".join(lines).rstrip()


def _curve_table(results: MultiRunResult, method: AlgorithmSpec) -> list[str]:
    """Return the learning curve as a short table, each row a mean over consecutive episodes.

    A model-based method has sweeps or phases in place of episodes, and the start's value as
    their return.
    """
    if method.is_model_based:
        lines = [f"{method.episode_name + 's':>23}{'start value':>14}"]
    else:
        lines = [f"{'episodes':>23}{'mean return':>14}{'mean length':>14}"]
    for span, means in _table_rows(results.curve):
        line = f"{span:>23}{format_number(means[RETURN], '>14.3f')}"
        if not method.is_model_based:
            line += format_number(means[LENGTH], ">14.1f")
        lines.append(line)
    return lines


def _reward_table(curve: Series, gains: dict[str, float]) -> list[str]:
    """Return a continuing task's reward per step as a short table, and the exact ones below it."""
    rows = [(span, means[REWARD]) for span, means in _table_rows(curve)]
    rows += [(f"exact, {title}", gain) for title, gain in gains.items()]
    lines = [f"{name:>23}{format_number(reward, '>18.4f')}" for name, reward in rows]
    return [f"{'steps':>23}{'reward per step':>18}", *lines]


def _table_rows(curve: Series) -> Iterator[tuple[str, np.ndarray]]:
    """Yield a few stretches of a curve, each as its range in words and its means."""
    bin_sizes = np.diff(curve.ends, prepend=0)
    bin_count = len(bin_sizes)
    for bins in np.array_split(np.arange(bin_count), min(TABLE_ROWS, bin_count)):
        first = curve.ends[bins[0]] - bin_sizes[bins[0]] + 1
        last = curve.ends[bins[-1]]
        span = f"{first:,} to {last:,}" if last > first else f"{last:,}"
        yield span, np.average(curve.means[bins], axis=0, weights=bin_sizes[bins])
