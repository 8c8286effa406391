"""The results of a study, as arrays, rows, figures and files."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tdlab.api.run import Run
from tdlab.core import catalogue
from tdlab.core.errors import InputError
from tdlab.experiments import figures
from tdlab.experiments.aggregate import Aggregate
from tdlab.experiments.caption import caption_of
from tdlab.experiments.study import Arm, Study
from tdlab.io.disk import for_a_notebook, write_csv
from tdlab.io.references import formatted

SUFFIXES = (".csv", ".png", ".svg", ".pdf")
SCORE_POINT = -1  # in an aggregate's arrays, the score follows the points of the curve


@dataclass(frozen=True, eq=False)
class Results:
    """The results of a study, which may still be running."""

    study: Study
    aggregates: tuple[Aggregate, ...]  # one per arm: by method, then by each sweep in turn

    def __repr__(self) -> str:
        return f"<Results: {self.caption}>"

    def _repr_png_(self) -> tuple[bytes, dict]:
        return for_a_notebook(lambda path: self.save(path, size=(720, 420)), 720)

    @property
    def share(self) -> float:
        """The fraction of all episodes or steps that have been run."""
        done = sum(each.runs * each.arm.duration for each in self.aggregates)
        return done / sum(each.arm.runs * each.arm.duration for each in self.aggregates)

    @property
    def scores(self) -> np.ndarray:
        """The mean scores by [method, first sweep, second sweep], without absent sweeps' axes."""
        return self._shaped([each.score for each in self.aggregates])

    @property
    def curves(self) -> np.ndarray:
        """The mean curves, as `scores` with a last axis of points. Short ones end in NaN."""
        means = [aggregate.mean[:-1] for aggregate in self.aggregates]
        curves = np.full((len(means), max(map(len, means))), np.nan)
        for curve, mean in zip(curves, means, strict=True):
            curve[: len(mean)] = mean
        return self._shaped(curves)

    def _shaped(self, by_arm: Sequence[float] | np.ndarray) -> np.ndarray:
        """Split the first axis, of arms, into one axis for the method and one for each sweep."""
        shape = len(self.study.methods), *map(len, self.study.sweeps.values())
        return np.reshape(by_arm, (*shape, *np.shape(by_arm)[1:]))

    @property
    def caption(self) -> str:
        """A few sentences that tell how to repeat the study."""
        return caption_of(self.study, self.aggregates)

    def figure(self, view: str | None = None) -> figures.Figure:
        """Return the content of a figure, in the study's default view unless one is named."""
        return figures.figure_of(self.study, self.aggregates, view)

    def rows(self, view: str | None = None) -> Iterator[dict[str, Any]]:
        """Yield tidy rows: one per point of each curve, or in a sweep's views one per score."""
        study = self.study
        by_point = figures.view_called(study, view) == figures.CURVES
        for aggregate in self.aggregates:
            arm = aggregate.arm
            swept = dict(zip(study.sweeps, arm.swept, strict=True))
            non_numeric = {name: x for name, x in swept.items() if type(x) not in (int, float)}
            swept |= formatted(non_numeric)
            counts = aggregate.counts.tolist()
            ranges = _point_ranges(arm) if by_point else {SCORE_POINT: arm.score_range}
            for point, (first, last) in ranges.items():
                mean = float(aggregate.mean[point])
                margin = float(aggregate.margin[point])
                numbers = {"mean": mean, "low": mean - margin, "high": mean + margin}
                yield {
                    "method": study.labels[arm.method],
                    **swept,
                    "measure": str(study.measure),
                    f"first_{study.unit}": first,
                    f"last_{study.unit}": last,
                    **{name: None if np.isnan(x) else x for name, x in numbers.items()},
                    "runs_in_mean": counts[point],
                    "runs": aggregate.runs,
                    **aggregate.outcome_counts,
                }

    def open(self, arm: int = 0, run: int | None = None) -> Run:
        """Return one run of an arm at step 0: by default one that failed, or else a typical one."""
        aggregate = self.aggregates[
            int(catalogue.count("arm", 0, len(self.aggregates) - 1).parse(arm))
        ]
        number = (
            aggregate.representative_run()
            if run is None
            else int(catalogue.count("run").parse(run))
        )
        return Run.of(replace(aggregate.arm.config, run=number))

    def save(
        self,
        path: str | os.PathLike[str],
        view: str | None = None,
        size: Any = None,
        title: str | None = None,
        legend: Sequence[str] | None = None,
    ) -> None:
        """Write the data as CSV, or the figure as PNG, SVG or PDF, as the path's suffix says."""
        path = Path(path)
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"Results are written as {', '.join(SUFFIXES)}; not as {path.name}.")
        if path.suffix.lower() == ".csv":
            rows = list(self.rows(view))
            write_csv(path, [rows[0], *(row.values() for row in rows)])
        else:
            from tdlab.ui.app.offscreen import export_figure

            export_figure(self.figure(view).with_labels(title, legend), path, size)


def _point_ranges(arm: Arm) -> dict[int, tuple[int, int]]:
    """Return the first and last episode or step of each point of an arm's curve."""
    ends = arm.ends.tolist()
    starts = [1, *(end + 1 for end in ends[:-1])]
    return dict(enumerate(zip(starts, ends, strict=True)))
