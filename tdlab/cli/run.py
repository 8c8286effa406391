"""`tdlab run` learns without a window, and reports the mean learning curve of its runs."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from tdlab.algorithms.support.spec import AlgorithmSpec
from tdlab.cli.headers import legend_lines, settings_line
from tdlab.cli.outputs import check_outputs, json_text
from tdlab.cli.progress import progress, wait_for
from tdlab.config.run_config import RunConfig
from tdlab.core import catalogue
from tdlab.core.rounding import format_number
from tdlab.engine.loop import LENGTH, RETURN, TRUNCATION
from tdlab.experiments.multi_run import MultiRun, MultiRunResult
from tdlab.explain.advice import truncation_advice
from tdlab.io.disk import write_text

MAX_RUNS = 1e9
TABLE_ROWS = 10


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
    summary = _as_json(config, run_count, results)
    try:
        if output is not None:
            is_json = output.suffix.lower() == ".json"
            write_text(output, summary + "\n" if is_json else _as_csv(results))
    finally:  # Printing can wait on a pager, so it comes last, but even if the file fails.
        print(summary if as_json else _as_text(config, run_count, results))


def _as_json(config: RunConfig, runs: int, results: MultiRunResult) -> str:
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
        }
    )


def _as_csv(results: MultiRunResult) -> str:
    curve = results.curve
    means = curve.means[:, [RETURN, LENGTH, TRUNCATION]].tolist()
    lines = ["episode,return,length,capped"]
    for episode, row in zip(curve.ends.tolist(), means, strict=True):
        lines.append(",".join(map(repr, [episode, *row])))
    return "\n".join(lines) + "\n"


def _as_text(config: RunConfig, runs: int, results: MultiRunResult) -> str:
    seconds = format_number(results.seconds, ".3g")
    lines = [
        f"{config.algorithm} on {config.world.title}, seed {config.seed}",
        *legend_lines(config.world),
        *filter(None, [config.world.why_no_model]),
        settings_line(config),
        f"{results.steps:,} steps in {seconds} s over {runs:,} {'runs' if runs > 1 else 'run'}",
        "",
    ]
    if results.episodes:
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
    curve = results.curve
    bin_sizes = np.diff(curve.ends, prepend=0)
    bin_count = len(bin_sizes)
    for bins in np.array_split(np.arange(bin_count), min(TABLE_ROWS, bin_count)):
        first = curve.ends[bins[0]] - bin_sizes[bins[0]] + 1
        last = curve.ends[bins[-1]]
        means = np.average(curve.means[bins], axis=0, weights=bin_sizes[bins])
        span = f"{first:,} to {last:,}" if last > first else f"{last:,}"
        line = f"{span:>23}{format_number(means[RETURN], '>14.3f')}"
        if not method.is_model_based:
            line += format_number(means[LENGTH], ">14.1f")
        lines.append(line)
    return lines
