"""Estimates γ, α, ε and λ from a program's updates, for a method that is taken as given."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tdlab.teaching.homework import mistakes
from tdlab.teaching.homework.comparison import batches, values_of
from tdlab.teaching.homework.history import TableHistory
from tdlab.teaching.homework.hypothesis import Family, ProgramHypothesis
from tdlab.teaching.homework.schedules import (
    Clock,
    FittedSchedule,
    fit_constant,
    fit_decay,
    fit_early_decay,
    fit_usual_decay,
)
from tdlab.teaching.homework.traces import observed_decay, traces_at
from tdlab.teaching.homework.updates import PlannedUpdates, plan_updates

# The commonest come first, since the first of equally good ones is taken.
GAMMAS = np.array(
    list(dict.fromkeys([1, 0.9, 0.99, 0.95, 0.98, 0.97, 0.999, 0.995, *np.arange(17, 0, -1) / 20]))
)
COMMON_GAMMAS = 4
GAMMA_UPDATES = 60  # of each kind, that γ is estimated from
MAX_RETURN_STEPS = 3000  # of whole episodes, for the same purpose
HOPELESS = 0.1  # the typical relative difference of α between neighbouring updates


class Intervals(NamedTuple):
    """The values of α or ε that each of some updates allows."""

    when: np.ndarray
    origins: np.ndarray
    low: np.ndarray
    high: np.ndarray


def fitted_hypotheses(
    history: TableHistory,
    guess: ProgramHypothesis,
    steps: np.ndarray,
    given: Mapping[str, Any],
    is_robust: bool = False,
) -> Iterator[ProgramHypothesis]:
    """Yield the guess with likely parameters, the roundest first. Those in `given` are kept.

    A fit that `is_robust` also finds a decay that only some of the updates follow, which is slow.
    """
    if mistakes.DRAWS_TWICE in guess.mistakes:  # two draws often agree, and those steps show α
        others = tuple(each for each in guess.mistakes if each is not mistakes.DRAWS_TWICE)
        for fitted in fitted_hypotheses(
            history, replace(guess, mistakes=others), steps, given, True
        ):
            yield replace(fitted, mistakes=guess.mistakes)
    guess = replace(guess, **given)
    updates = plan_updates(history, guess, steps)
    is_traced = guess.method.family is Family.TRACES
    decay = observed_decay(history, steps) if is_traced else None
    if mistakes.KEEPS_TRACES in guess.mistakes and decay and decay < 1:  # so hardly any trace is 1
        traces = traces_at(history, replace(guess, gamma=1.0, lambda_=decay), updates.when)
        updates.gains = traces.sizes[traces.cells == updates.cells[traces.owners]]
    gammas = [guess.gamma] if "gamma" in given else _likely_gammas(updates, steps, given)
    is_plain = guess.method.family is Family.ONE_STEP and not guess.method.is_expected
    if is_plain and not guess.mistakes and "gamma" not in given:
        gammas += GAMMAS[:COMMON_GAMMAS].tolist()  # a quick decay of α can mislead the estimate
    for gamma in dict.fromkeys(gammas):
        updates.hypothesis = replace(guess, gamma=gamma)
        for hypothesis in _with_step_sizes(updates, given, is_robust):
            if not is_traced or "lambda_" in given:
                yield hypothesis
            elif decay is not None and gamma:
                lambdas = (round(decay / gamma, digits) for digits in (2, 4, 12))
                for each in dict.fromkeys(min(max(each, 0), 1) for each in lambdas):
                    yield replace(hypothesis, lambda_=each)


def refitted(history: TableHistory, hypothesis: ProgramHypothesis) -> ProgramHypothesis:
    """Extend to all steps any decay that has no law, and so is known only where it was fitted."""
    for name in "alpha", "epsilon":
        schedule = getattr(hypothesis, name)
        if schedule.points is not None:
            parts = [
                _intervals(plan_updates(history, hypothesis, steps), name)
                for steps in batches(history, hypothesis)
            ]
            when, origins, low, high = map(np.concatenate, zip(*parts, strict=True))
            times = hypothesis.times(schedule.clock, history, when, origins)
            whole = fit_decay(schedule.clock, times, low, high)
            hypothesis = hypothesis.with_field(name, whole or schedule)
    return hypothesis


def _usable(updates: PlannedUpdates) -> np.ndarray:
    """Return whether each update shows α δ alone, with no trace and no other update."""
    hypothesis, history = updates.hypothesis, updates.history
    is_usable = updates.is_plain
    if hypothesis.method.family is Family.TRACES and hypothesis.trace == "accumulating":
        is_first = history.earlier_in_episode[updates.origins] == 0
        is_usable = is_usable & (is_first | (updates.gains is not None))
    if mistakes.SETS_TERMINAL_VALUE in hypothesis.mistakes:
        is_usable = is_usable & ~history.recording.terminated[updates.origins]
    return is_usable


# γ


def _likely_gammas(
    updates: PlannedUpdates, steps: np.ndarray, given: Mapping[str, Any]
) -> list[float]:
    """Return the values of γ under which neighbouring updates have most nearly the same α.

    That holds for the true γ however α decays. It is sought one decimal place at a time.
    """
    hypothesis, history = updates.hypothesis, updates.history
    if mistakes.INTEGER_TABLE in hypothesis.mistakes:  # whole numbers hide too much
        return GAMMAS[:6].tolist() + [0.8, 0.5]
    if hypothesis.method.family is Family.MONTE_CARLO and len(updates.when) > MAX_RETURN_STEPS:
        ends = np.intersect1d(updates.when, history.changed_steps)
        lengths = np.cumsum(ends - history.episode_start(ends) + 1)
        ends = ends[: max(3, np.searchsorted(lengths, MAX_RETURN_STEPS))]
        updates = plan_updates(history, hypothesis, ends)
    chosen, noise = _telling_updates(updates)
    if len(chosen) < 2:
        return [1.0]
    visits = hypothesis.times(Clock.VISIT, history, updates.when, updates.origins)[chosen]
    elapsed = (updates.when - history.episode_start(updates.when))[chosen]
    orders = [np.argsort(times, kind="stable") for times in (chosen, visits, elapsed)]
    fits_epsilon = hypothesis.uses_epsilon and "epsilon" not in given

    def roughness(gammas: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return for each γ a loss, a typical difference, and the share that agree exactly."""
        change, slope, by_epsilon = _linear_terms(updates, gammas[:, None], chosen, fits_epsilon)
        if not fits_epsilon and (slope == 0).all(axis=0).mean() > 0.5:
            # A wrong formula may leave α out of most updates. Then γ alone must explain them.
            misses = np.abs(change / (updates.observed - updates.old)[chosen])
            misses = np.where(slope == 0, np.minimum(misses, 1), 1)
            loss = np.log(np.maximum(misses, noise)).mean(axis=1)
            return loss, np.median(misses, axis=1), (misses <= noise).mean(axis=1)
        results = []
        for order in orders:
            alpha, floor = (change / slope)[:, order], noise[order]
            if fits_epsilon:
                alpha, _ = _solve_neighbours(*(x[:, order] for x in (change, slope, by_epsilon)))
                floor = floor[1:] + floor[:-1]
            alpha = np.where((alpha > 0) & (alpha < 1.5), alpha, np.nan)
            differences = np.abs(np.diff(alpha)) / (alpha[:, 1:] + alpha[:, :-1])
            differences = np.fmin(differences, 1.0) if alpha.shape[1] > 1 else np.ones_like(alpha)
            floor = floor[1:] + floor[:-1] if len(floor) > 1 else floor
            loss = np.log(np.maximum(differences, floor / 4)).mean(axis=1).round(6)
            results.append((loss, np.median(differences, 1), (differences <= floor).mean(axis=1)))
        losses, typical, exact = np.array(results).transpose(1, 0, 2)
        return losses.min(axis=0), typical.min(axis=0), exact.max(axis=0)

    is_rounded = np.median(noise) > 1e-4
    # With a tiny γ, a wrong next value or a rounded one would pass for the right one.
    lowest = 0.3 if hypothesis.mistakes else 0.05 if is_rounded else 0.01
    losses, typical, exact = roughness(np.where(lowest > GAMMAS, 1.0, GAMMAS))
    best = losses.argmin()
    if typical[best] > HOPELESS + 4 * np.median(noise):
        return [] if hypothesis.mistakes else [float(GAMMAS[best])]
    found = GAMMAS[np.sort(np.argsort(losses, kind="stable")[: 4 if is_rounded else 1])].tolist()
    gamma, loss = GAMMAS[best], losses[best]
    failures = 0
    for decimals in range(2, 13):
        if (decimals == 2 and exact[best] == 1 and not is_rounded) or failures == 2:
            break
        gammas = np.clip(gamma + np.arange(-10, 11) * 10.0**-decimals, lowest, 1).round(decimals)
        losses = roughness(gammas)[0]
        failures += 1
        if losses.min() < loss - 0.1:
            gamma, loss = gammas[losses.argmin()], losses.min()
            found.append(float(gamma))
            failures = 0
    return [gamma for gamma in dict.fromkeys(found) if gamma >= lowest]


def _telling_updates(updates: PlannedUpdates) -> tuple[np.ndarray, np.ndarray]:
    """Return some clear updates, most of which depend on γ, and the relative error of each."""
    rewards = updates.rewards(1.0)
    noise = updates.tolerances(rewards) / np.abs(updates.observed - updates.old)
    is_clear = _usable(updates) & (noise < 1)
    depends = (updates.next_terms[0][:, 0] != 0) | (rewards != updates.rewards(0.5))
    dependent, others = np.flatnonzero(is_clear & depends), np.flatnonzero(is_clear & ~depends)
    if len(dependent) > 4 * GAMMA_UPDATES:
        dependent = dependent[noise[dependent] <= max(np.median(noise[dependent]), 1e-4)]
    rewarded = np.flatnonzero(is_clear & (rewards != 0))[: GAMMA_UPDATES // 6]
    chosen = np.concatenate([dependent[:GAMMA_UPDATES], dependent[-GAMMA_UPDATES:], rewarded])
    # The others show α alone, which tells α γ apart from γ. They must be near, since α may decay.
    nearby = others[np.minimum(np.searchsorted(others, chosen), len(others) - 1)[: len(others)]]
    chosen = np.union1d(chosen, nearby)
    return chosen, noise[chosen]


def _linear_terms(
    updates: PlannedUpdates, gamma: Any, chosen: np.ndarray, frees_epsilon: bool
) -> list[np.ndarray]:
    """Return y, u and w, such that each update's equation is y = α (u + ε w).

    Unless it `frees_epsilon`, the hypothesis's own ε is a part of u.
    """
    values, spread = (each[chosen, 0] for each in updates.next_terms)
    if updates.hypothesis.uses_epsilon and not frees_epsilon:
        values = values + spread * values_of(updates.hypothesis.epsilon, updates)[chosen]
    horizons = updates.horizons if isinstance(updates.horizons, int) else updates.horizons[chosen]
    terms = updates.old[chosen], updates.rewards(gamma)[..., chosen], gamma**horizons
    base, whole = (updates.new_values(*terms, values, alpha) for alpha in (0.0, 1.0))
    by_epsilon = updates.new_values(*terms, values + spread, 1.0) - whole if frees_epsilon else 0.0
    slope = (whole - base) * (1.0 if updates.gains is None else updates.gains[chosen])
    return list(np.broadcast_arrays(updates.observed[chosen] - base, slope, by_epsilon))


def _solve_neighbours(y: np.ndarray, u: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the α and ε that each two neighbouring updates have, if they have the same."""
    first, second = np.s_[..., :-1], np.s_[..., 1:]
    determinant = u[first] * w[second] - u[second] * w[first]
    alpha = (y[first] * w[second] - y[second] * w[first]) / determinant
    epsilon = (u[first] * y[second] - u[second] * y[first]) / determinant / alpha
    return np.where(w[first] == 0, (y / u)[first], alpha), epsilon


# α and ε


def _with_step_sizes(
    updates: PlannedUpdates, given: Mapping[str, Any], is_robust: bool
) -> Iterator[ProgramHypothesis]:
    guess = updates.hypothesis

    def with_fitted(name: str, **known: Any) -> ProgramHypothesis:
        updates.hypothesis = hypothesis = replace(guess, **known)
        if name in given:
            return hypothesis
        return hypothesis.with_field(name, _fit_schedule(updates, name, is_robust))

    if not guess.uses_epsilon or "epsilon" in given:
        yield with_fitted("alpha")
        return
    if "alpha" in given:
        yield with_fitted("epsilon")
        return
    chosen = np.flatnonzero(_usable(updates) & (updates.observed != updates.old))
    alphas, epsilons = _solve_neighbours(*_linear_terms(updates, guess.gamma, chosen, True))
    for alpha in _rounded_medians(alphas):
        yield with_fitted("epsilon", alpha=FittedSchedule(alpha))
    for epsilon in _rounded_medians(epsilons) or [0.0]:
        yield with_fitted("alpha", epsilon=FittedSchedule(epsilon))

    # Both may decay by episode. An episode's neighbours then agree on its α.
    episodes = updates.history.recording.episodes[updates.when[chosen]]
    agree = np.flatnonzero((np.abs(np.diff(alphas)) < 1e-9) & (episodes[2:] == episodes[:-2]))
    if len(agree) and np.ptp(alphas[agree]) > 1e-6:
        bounds = alphas[agree] - 1e-8, alphas[agree] + 1e-8
        if decay := fit_decay(Clock.EPISODE, episodes[agree], *bounds):
            yield with_fitted("epsilon", alpha=decay)


def _rounded_medians(estimates: np.ndarray) -> list[float]:
    estimates = estimates[(estimates > -0.01) & (estimates < 1.01)]
    if len(estimates) == 0:
        return []
    median = float(np.clip(np.median(estimates), 0, 1))
    return list(dict.fromkeys(round(median, decimals) for decimals in (2, 4, 12)))


def _intervals(updates: PlannedUpdates, name: str) -> Intervals:
    hypothesis = updates.hypothesis
    chosen = np.flatnonzero(_usable(updates))
    y, u, w = _linear_terms(updates, hypothesis.gamma, chosen, name == "epsilon")
    if name == "epsilon":
        alpha = values_of(hypothesis.alpha, updates)[chosen]
        y, u = y - alpha * u, alpha * w
    # A little is held back, so that a value at an interval's end still passes the comparison.
    margin = 0.98 * updates.tolerances(updates.rewards(hypothesis.gamma))[chosen]
    if mistakes.INTEGER_TABLE in hypothesis.mistakes:
        direction = np.sign(updates.observed[chosen])
        y, margin = y + direction / 2, 1 - np.abs(direction) / 2
    low, high = y / u - margin / np.abs(u), y / u + margin / np.abs(u)
    keep = np.isfinite(low) & np.isfinite(high) & ((low > 0) | (high < 1))
    chosen = chosen[keep]
    # An interval that lies outside 0 to 1 comes out with its ends in the wrong order.
    bounds = np.maximum(low[keep], 0), np.minimum(high[keep], 1)
    return Intervals(updates.when[chosen], updates.origins[chosen], *bounds)


def _fit_schedule(updates: PlannedUpdates, name: str, is_robust: bool) -> FittedSchedule:
    hypothesis = updates.hypothesis
    when, origins, low, high = _intervals(updates, name)
    is_possible = (low <= high) & ((low > 0) | (name == "epsilon"))
    if not is_possible.any():
        return getattr(hypothesis, name)
    constant, _ = fit_constant(low[is_possible], high[is_possible])
    best, most = FittedSchedule(constant), np.count_nonzero((low <= constant) & (constant <= high))
    if most == len(low) or mistakes.INTEGER_TABLE in hypothesis.mistakes:
        return best

    clocks = list(Clock) if name == "alpha" else [Clock.EPISODE, Clock.STEP]
    if updates.history.recording.is_log or hypothesis.method.family is not Family.ONE_STEP:
        clocks = [clock for clock in clocks if clock is not Clock.OWN_COUNT]
    times = {clock: hypothesis.times(clock, updates.history, when, origins) for clock in clocks}
    if (low <= high).all():
        decays = list(filter(None, (fit_decay(c, times[c], low, high) for c in clocks)))
        if decays:
            return min(decays, key=lambda decay: decay.law is None)
    if is_robust and most < 0.7 * len(low):
        for clock in clocks[:4]:
            robust = fit_early_decay if clock is Clock.STEP else fit_usual_decay
            if decay := robust(
                clock, times[clock][is_possible], low[is_possible], high[is_possible]
            ):
                values = decay.at(times[clock])
                count = np.count_nonzero((low <= values) & (values <= high))
                if count > most:
                    best, most = decay, count
    return best
