"""Signals that depend on the whole batch: its mean as a baseline, and standardising."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from pgcalc.methods.batch import Batch, count_steps
from pgcalc.methods.heads import Current
from pgcalc.methods.recorder import Line, Recorder
from pgcalc.methods.signals import ADVANTAGE, AtTime, Signal, advantage
from pgcalc.working.interval import Approx
from pgcalc.working.precision import sign
from pgcalc.working.scalars import evaluate
from pgcalc.working.steps import Place, Step
from pgcalc.working.terms import Named, Quantity, Series, Sqrt, Term, Typical, as_term

# In a longer batch the spread is held between bounds, since a square root in every row is slow and helps nobody.
_MOST_WITH_A_ROOT = 40


def count(symbol: str, number: int) -> Term:
    return Named(symbol, as_term(number))


def total(symbol: str, terms: list[Term] | list[Quantity] | list[Step]) -> Term:
    return Series("Σ", terms, Named(symbol, terms[0]))


def mean(symbol: str, terms: list[Term] | list[Quantity] | list[Step]) -> Term:
    return total(symbol, terms) / count("n", len(terms))


@dataclass(frozen=True)
class OverBatch(Signal):
    inner: Signal
    one_each: bool  # the batch is one signal for each episode, since its steps all have the same

    def gathered(self, work: Recorder, batch: Batch, current: Current) -> tuple[list[list[Quantity]], list[Quantity]]:
        """Every inner signal by episode and time, and those that make up the batch."""
        inner = zip(batch, self.inner.over(work, batch, current), strict=True)
        signals = [
            [at(t) for t in episode.forwards(work, count_steps(batch), bool(episode.rewards))] for episode, at in inner
        ]
        work.place = Place("Over the batch")
        return signals, [signal for episode in signals for signal in (episode[:1] if self.one_each else episode)]


@dataclass(frozen=True)
class LessMean(OverBatch):
    """Gₜ less the mean of the batch's returns, or of the others among them."""

    leave_one_out: bool

    def over(self, work: Recorder, batch: Batch, current: Current) -> Iterator[AtTime]:
        returns, outcomes = self.gathered(work, batch, current)
        letter = outcomes[0].symbol[0]
        if self.leave_one_out:
            shared = work.step(Line("return_total", "Their total", "T", total(letter, outcomes)))
        else:
            shared = work.step(Line("baseline", "Baseline", "b", mean(letter, outcomes)))

        def at(own: list[Quantity], t: int) -> Quantity:
            b = shared
            if self.leave_one_out:
                b = work.step(Line("baseline", "Baseline", "bₜ", (shared - own[t]) / (count("n", len(outcomes)) - 1)))
            line = advantage(own[t], b)
            return work.step(line if letter != "Â" else line._replace(kind="centered", label="Centred", symbol=""))

        return (partial(at, own) for own in returns)


@dataclass(frozen=True)
class Standardised(OverBatch):
    sample: bool  # the variance is over n - 1

    def over(self, work: Recorder, batch: Batch, current: Current) -> Iterator[AtTime]:
        signals, all_ = self.gathered(work, batch, current)
        letter, n = all_[0].symbol[:1] or "Â", count("n", len(all_))
        centre = work.step(Line("signal_mean", "Mean", "m", mean(letter, all_)))
        squares = Series("Σ", [(each - centre) ** 2 for each in all_], (Named(letter, all_[0]) - centre) ** 2)
        variance = work.step(Line("signal_variance", "Variance", "s²", squares / (n - 1 if self.sample else n)))
        spread = work.step(Line("signal_spread", "Spread", "s", Sqrt(variance) if sign(variance.value) else as_term(0)))
        if len(all_) > _MOST_WITH_A_ROOT and type(spread.value) is not Approx:
            spread.value = work.keep(evaluate(spread.value, {}))

        def at(own: list[Quantity], t: int) -> Quantity:
            term = (own[t] - centre) / spread
            return work.step(
                Line(
                    "normalized",
                    "Standardised",
                    "Ãₜ",
                    term if sign(spread.value) else Typical(own[t] - centre, own[t] * 0),
                )
            )

        return (partial(at, own) for own in signals)

    def for_critic(self, signal: Quantity) -> Quantity:
        return signal.term.quantities()[0] if isinstance(signal, Step) else signal


@dataclass(frozen=True)
class AsAdvantage(Signal):
    """Another signal, under the name of the advantage that it estimates."""

    inner: Signal

    def over(self, work: Recorder, batch: Batch, current: Current) -> Iterator[AtTime]:
        def at(inner: AtTime, t: int) -> Quantity:
            signal = inner(t)
            named = isinstance(signal, Step) and signal.kind in (ADVANTAGE.kind, "centered")
            return signal if named else work.step(ADVANTAGE.of(signal))

        return (partial(at, inner) for inner in self.inner.over(work, batch, current))
