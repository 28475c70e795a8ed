"""The plan for `loss`: a batch of samples, each with its surrogate, value error, entropy and KL, and their totals."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pgcalc.methods import discrete
from pgcalc.methods.batch import Batch, Episode, count_steps
from pgcalc.methods.batch_signals import count, mean, total
from pgcalc.methods.critics import Critic
from pgcalc.methods.objectives import SURROGATE, Clipped, ratio
from pgcalc.methods.policy import log_probability
from pgcalc.methods.recorder import Line, Recorder
from pgcalc.methods.signals import VALUE, Signal
from pgcalc.working.precision import sign
from pgcalc.working.steps import Place, Step
from pgcalc.working.terms import Exp, Ln, Named, Quantity, Sum, Term
from pgcalc.working.vector_terms import Entry, Softmax

Column = tuple[Quantity, ...]
RATIO = Line("ratio", "Ratio", "rₜ")
CLIP_FRACTION = Line("clip_fraction", "Share clipped", "")
_TOTALS = {  # by the heading of the column that each adds up
    "e": Line("value_loss", "Value loss", "L_V"),
    "H": Line("entropy", "Entropy", "H"),
    "k": Line("kl", "KL", "KL"),
}


class Likelihoods(NamedTuple):
    """A policy's chance of each action taken: stated as π or as ln π, or from a row of preferences."""

    column: Column
    logarithms: bool = False
    taken: tuple[int, ...] = ()
    temperature: Quantity | None = None

    def at(self, work: Recorder, row: int, symbol: str) -> Term:
        """π, or ln π if the column holds logarithms."""
        if not self.taken:
            return self.column[row]
        h = self.column[row] / self.temperature if self.temperature else self.column[row]
        return Entry(symbol, work.step(discrete.PROBABILITIES.of(Softmax(h))), self.taken[row])


def _over(top: Term, top_is_log: bool, bottom: Term, bottom_is_log: bool) -> Term:
    if top_is_log and bottom_is_log:
        return Exp(top - bottom)
    return ratio(Exp(top) if top_is_log else top, Exp(bottom) if bottom_is_log else bottom).term


@Line("value_error", "Value error", "eₜ").formula
def value_error(target: Term, value: Term) -> Term:
    return (target - value) ** 2


@Line("kl", "KL", "kₜ").formula
def kl_estimate(reference_ratio: Term) -> Term:
    return reference_ratio - Ln(reference_ratio) - 1


@dataclass(frozen=True)
class Loss:
    batch: Batch
    signal: Signal
    critic: Critic | None  # None leaves out the value loss
    new: Likelihoods | None
    old: Likelihoods | None
    reference: Likelihoods | None
    ratios: Column
    entropies: Column
    returns: Column
    clip: Quantity | None
    weights: Mapping[str, Quantity]  # by the id of the total that each multiplies
    summed: bool

    def _surrogate(self, work: Recorder, row: int, pi: Term | None, signal: Quantity) -> dict[str, Quantity | str]:
        if self.ratios:
            r = work.step(RATIO.of(self.ratios[row]))
        elif self.new and self.old and pi:
            with work.renamed("old"):
                old = self.old.at(work, row, "π_old(a|s)")
            r = work.step(RATIO.of(_over(pi, self.new.logarithms, old, self.old.logarithms)))
        else:
            assert self.new and pi
            log_pi = pi if self.new.logarithms else work.step(log_probability(pi))
            return {"ln π": Quantity("", "", log_pi.evaluate({})), "J": work.step(SURROGATE.of(signal * log_pi))}
        if self.clip is None:
            return {"r": r, "J": work.step(SURROGATE.of(r * signal))}
        term = Clipped(r, signal, self.clip)
        effect = "none: clip binds" if term.binds({}) else "flows" if sign(signal.value) else "none: Â is 0"
        clipped = Quantity("", "", term.clipped({}))
        return {"r": r, "clip(r)": clipped, "J": work.step(SURROGATE.of(term)), "Gradient": effect}

    def _row(self, work: Recorder, episode: Episode, t: int, signal: Quantity) -> dict[str, Quantity | str]:
        row = episode.earlier_steps + t
        pi = self.new.at(work, row, "π(a|s)") if self.new else None
        cells = episode.row(t) | {"Â": signal} | self._surrogate(work, row, pi, signal)
        if self.critic:
            value = work.known(VALUE) or self.critic.value(work, episode, t, {})
            target = self.returns[row] if self.returns else Named("target", value + self.signal.for_critic(signal))
            cells["e"] = work.step(value_error(target, value))
        if self.entropies:
            cells["H"] = work.step(Line("entropy", "Entropy", "Hₜ", self.entropies[row]))
        elif chances := work.known(discrete.PROBABILITIES):
            cells["H"] = work.step(discrete.entropy(chances))
        if self.new and self.reference and pi:
            term = _over(self.reference.at(work, row, ""), self.reference.logarithms, pi, self.new.logarithms)
            cells["k"] = work.step(kl_estimate(work.step(Line("ref_ratio", "To reference", "ρₜ", term))))
        return cells

    def _totals(self, work: Recorder, columns: Mapping[str, list[Step]]) -> list[Step]:
        reduced = total if self.summed else mean
        policy = work.step(Line("policy_loss", "Policy loss", "L_π", -reduced("Jₜ", columns["J"])))
        others = [work.step(line.of(reduced(f"{c}ₜ", columns[c]))) for c, line in _TOTALS.items() if c in columns]
        weighted = [step for step in others if step.kind in self.weights]
        if self.clip:
            outside = sum(isinstance(step.term, Clipped) and step.term.side({}) != 0 for step in columns["J"])
            others.append(work.step(CLIP_FRACTION.of(count("clipped", outside) / count("n", len(columns["J"])))))
        terms = [self.weights[step.kind] * step for step in weighted]
        loss = Sum(policy, *terms, negated=[False, *(step.kind == "entropy" for step in weighted)])
        return [policy, *others, work.step(Line("loss", "Loss", "L", loss))]

    def work(self, work: Recorder) -> list[Step]:
        columns: dict[str, list[Step]] = defaultdict(list)
        for episode, signal_at in zip(self.batch, self.signal.over(work, self.batch, {}), strict=True):
            for t in episode.forwards(work, count_steps(self.batch)):
                cells = self._row(work, episode, t, signal_at(t))
                work.tabulate(cells)
                for heading, cell in cells.items():
                    if isinstance(cell, Step):
                        columns[heading].append(cell)
        work.place = Place("The loss")
        return self._totals(work, columns)
