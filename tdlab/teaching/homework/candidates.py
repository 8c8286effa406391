"""Lists the methods, and the ways of writing them, that could have made a program's changes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from tdlab.teaching.homework import mistakes
from tdlab.teaching.homework.history import TableHistory
from tdlab.teaching.homework.hypothesis import Family, Mistake, ProgramHypothesis, TabularMethod
from tdlab.teaching.homework.schedules import FittedSchedule
from tdlab.teaching.homework.updates import plan_updates

MAX_FOUND_N = 128  # a larger n must be given
MAX_REWARD_KINDS = 8
MOSTLY = 0.8


class ChangePattern:
    """Where and when a program changes its table, which rules most methods out at a glance."""

    def __init__(self, history: TableHistory, sample: np.ndarray) -> None:
        self._history = history
        changed = np.intersect1d(sample, history.changed_steps)
        steps, cells = history.changes_in(changed)
        counts = np.unique(steps, return_counts=True)[1]
        is_within = ~history.ends_episode[changed]
        self._most_changes = int(counts.max(initial=0))
        self.has_several = self._most_changes > 1
        self.has_several_within = bool((counts[is_within] > 1).any())
        self.waits_for_the_end = not is_within.any()

        # How often the value that changes within an episode was visited 0, 1, 2, … steps earlier
        is_single = np.isin(steps, changed[is_within & (counts == 1)])
        earlier = steps[is_single, None] - np.arange(MAX_FOUND_N)
        matches = history.visited_cells(np.maximum(earlier, 0)) == cells[is_single, None]
        shares = matches.sum(axis=0) / max(len(matches), 1)
        self._delays = np.flatnonzero(shares >= MOSTLY)[:3].tolist()

    def guesses(
        self, methods: Sequence[TabularMethod], given: Mapping[str, Any]
    ) -> Iterator[ProgramHypothesis]:
        """Yield each of these methods in each form that suits the pattern, the usual ones first."""
        for method in methods:
            for options in self._options(method, given):
                if all(options.get(name, value) == value for name, value in given.items()):
                    yield ProgramHypothesis(method, **options)

    def _options(self, method: TabularMethod, given: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        recording = self._history.recording
        if method.family is Family.ONE_STEP:
            yield {}
            if recording.allowed is not None and method.name in ("q-learning", "expected-sarsa"):
                yield {"is_masked": True}
            if recording.is_log or method.tables == 2:
                return
            if 1 in self._delays:
                yield {"is_late": True}
            if self.waits_for_the_end:
                yield {"is_deferred": True}
                yield {"is_deferred": True, "is_backward": True}
        elif recording.is_log:
            return
        elif method.family is Family.MONTE_CARLO and self.waits_for_the_end:
            for bootstraps in False, True:
                for visits, is_backward in ("first", False), ("every", False), ("every", True):
                    yield {
                        "visits": visits,
                        "is_backward": is_backward,
                        "bootstraps_cut_returns": bootstraps,
                    }
        elif method.family is Family.N_STEP:
            found = [(delay + 1 - late, late) for late in (False, True) for delay in self._delays]
            if self.waits_for_the_end or not found:
                found += [(self._most_changes + more, False) for more in (0, 1)]
            if "n" in given:
                found = [(given["n"], False), (given["n"], True)]
            for n, is_late in found:
                if 1 < n <= MAX_FOUND_N or "n" in given:
                    yield {"n": n, "is_late": is_late}
        elif method.family is Family.TRACES and self.has_several:
            cuts = list(product((False, True), repeat=2))[: 4 if method.name == "q-lambda" else 1]
            kinds = [("accumulating", False), ("replacing", False), ("replacing", True)]
            for (ties, after), (trace, clears) in product(cuts, kinds[: 2 + method.by_action]):
                yield {
                    "trace": trace,
                    "clears_other_actions": clears,
                    "cuts_on_ties": ties,
                    "cuts_after_update": after,
                }


def mistakes_for(history: TableHistory, guess: ProgramHypothesis) -> Iterator[Mistake]:
    """Yield the mistakes that could be added to a guess."""
    recording = history.recording
    parts = "next_value", "formula", "state", "action", "reward", "terminated", "skipped"
    for mistake in mistakes.MISTAKES:
        if guess.method.family not in mistake.families or not mistake.applies(guess.method):
            continue
        clashes = any(getattr(mistake, part) and guess.replaced(part) for part in parts)
        if clashes or mistake in guess.mistakes or guess.is_deferred or guess.is_masked:
            continue
        if recording.is_log and mistake.also_changes:
            continue
        if mistake is mistakes.INTEGER_TABLE and (recording.change_values % 1 != 0).any():
            continue
        if mistake is mistakes.INVERTED_ENDING and not recording.terminated.any():
            continue
        if mistake is mistakes.LAST_VISIT and guess.visits != "first":
            continue
        yield mistake


def with_own_rewards(
    history: TableHistory, guess: ProgramHypothesis, sample: np.ndarray
) -> ProgramHypothesis | None:
    """Fit a one-step method that replaces some rewards, as in `if fell: reward = -1`.

    A change is α r + αγ v − α q, so least squares give α, γ and each kind of step's reward.
    """
    updates = plan_updates(history, guess, sample)
    usable = updates.is_plain & np.isfinite(updates.next_terms[0][:, 0])
    recording = history.recording
    origins = updates.origins[usable]
    outcomes = np.column_stack([recording.rewards[origins], recording.terminated[origins]])
    kinds, kind_of = np.unique(outcomes, axis=0, return_inverse=True)
    if not 0 < len(kinds) <= MAX_REWARD_KINDS or not np.isfinite(kinds).all():
        return None
    old, next_values = updates.old[usable], updates.next_terms[0][usable, 0]
    terms = np.column_stack([-old, next_values, np.eye(len(kinds))[kind_of.ravel()]])
    solution, _, rank, _ = np.linalg.lstsq(terms, updates.observed[usable] - old)
    alpha = solution[0]
    gamma, *rewards = (float(f"{each:.3g}") for each in (solution[1:] / alpha).round(4))
    if rank < terms.shape[1] or not (0 < round(alpha, 4) < 1 and 0 < gamma <= 1):
        return None
    changes = tuple(
        (float(reward), bool(terminated), new + 0.0)
        for (reward, terminated), new in zip(kinds, rewards, strict=True)
        if abs(new - reward) > 1e-3 * abs(reward)
    )
    step_size = FittedSchedule(round(float(alpha), 4))
    return replace(guess, alpha=step_size, gamma=gamma, reward_changes=changes) if changes else None
