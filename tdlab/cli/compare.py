"""`tdlab compare` runs a study, which compares methods and parameters over many runs."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from tdlab.cli.outputs import check_outputs, json_text
from tdlab.cli.progress import progress
from tdlab.core import catalogue
from tdlab.experiments.caption import describe_range
from tdlab.experiments.compare import iter_results
from tdlab.experiments.figures import label_of, view_called
from tdlab.experiments.results import SUFFIXES, Results
from tdlab.experiments.study import Study
from tdlab.experiments.study_file import read_study
from tdlab.explain.number_format import brief


def compare_file(
    path: Path, outputs: Sequence[Path], view: str | None, size: str | None, as_json: bool
) -> None:
    """Run the study in a file, write its figure or data to each output, and print its scores."""
    study = read_study(path)
    view = view_called(study, view)
    check_figure_options(outputs, size)
    results = run_study(study)
    try:
        for output in outputs:
            results.save(output, view, size)
    finally:  # Printing can wait on a pager, so it comes last, but even if a file fails.
        if as_json:
            print(json_text({"caption": results.caption, "rows": list(results.rows(view))}))
        else:
            print(_as_text(results))


def check_figure_options(outputs: Sequence[Path], size: str | None) -> None:
    """Raise `InputError` for a bad --out or --size, before any time is spent on learning."""
    check_outputs(outputs, SUFFIXES)
    catalogue.PIXELS.parse(size or catalogue.PIXELS.default)


def run_study(study: Study) -> Results:
    """Run a study to its end, showing its progress."""
    with progress("Comparing") as report, closing(iter_results(study)) as partial_results:
        for results in partial_results:
            report(results.share or None)
    return results


def _as_text(results: Results) -> str:
    """Return the caption and a table of each arm's score, confidence margin and failed runs."""
    study = results.study
    scored = describe_range(study, study.score) if study.score else f"all {study.unit}s"
    lines = [results.caption, "", f"The {study.measure.statistic} over {scored}:"]
    labels = [label_of(study, aggregate) for aggregate in results.aggregates]
    width = max(map(len, labels))
    for label, aggregate in zip(labels, results.aggregates, strict=True):
        scored_runs = aggregate.counts[-1]
        score = brief(aggregate.score, 4) if scored_runs else "none"
        margin = f"± {brief(aggregate.margin[-1], 2)}" if scored_runs > 1 else ""
        failures = ", ".join(
            f"{count:,} {outcome}" for outcome, count in aggregate.outcome_counts.items() if count
        )
        lines.append(f"{label:<{width}}  {score:>10} {margin:<9} {failures}".rstrip())
    return "\n".join(lines)
