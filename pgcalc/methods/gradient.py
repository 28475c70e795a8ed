"""The plan for `gradient`: each episode's estimate of ∇J at the starting parameters, their mean and their variance."""

from collections import defaultdict
from dataclasses import dataclass

from pgcalc.methods.ascent import Ascent
from pgcalc.methods.batch import count_steps
from pgcalc.methods.batch_signals import count, total
from pgcalc.methods.heads import Parameter, starting
from pgcalc.methods.learning import gamma_t, scaled
from pgcalc.methods.recorder import Line, Recorder
from pgcalc.working.notation import subscript
from pgcalc.working.steps import Place, Step
from pgcalc.working.terms import Named, Quantity, Series, Term


def _line(parameter: Parameter, kind: str, label: str, symbol: str) -> Line:
    """θ's lines go by the plain names, and a learned spread's by the same with σ."""
    if parameter.name in ("theta", "mu"):
        return Line(f"gradient{kind}", label, symbol)
    return Line(f"gradient_sigma{kind}", f"{label} for {parameter.symbol}", f"{symbol[0]}_σ")


@dataclass(frozen=True)
class Gradient(Ascent):
    gamma: Quantity | None  # None leaves out γᵗ

    def estimates(self, work: Recorder) -> dict[Parameter, list[Step]]:
        parameters, steps = self.policy.parameters, count_steps(self.batch)
        current = starting(self.critic.parameter, *parameters)
        estimates = defaultdict(list)
        signals = zip(self.batch, self.signal.over(work, self.batch, current), strict=True)
        for number, (episode, signal_at) in enumerate(signals, 1):
            terms: dict[Parameter, list[Term]] = defaultdict(list)
            for t in episode.forwards(work, steps):
                sample = self.sample(work, episode, t, signal_at, current)
                directions = self.directions(work, sample)
                for each in parameters:
                    term = scaled(gamma_t(self.gamma, episode, t), *directions[each.name])
                    line = _line(each, "_term", "Term", "gₜ")
                    terms[each].append(term if episode.lone else work.step(line.of(term), each.labels))
                if steps > 1:
                    work.tabulate(self.row(episode, t, sample) | {"g": work.steps[work.place.id("gradient_term")]})
            heading = "" if episode.lone else f"Episode {number}'s estimate"
            work.place = Place(heading, number, None, episode.earlier_steps)
            for each, own in terms.items():
                line = _line(each, "", "Estimate", "ĝ" + subscript(number))
                estimates[each].append(work.step(line.of(own[0] if episode.lone else total("gₜ", own)), each.labels))
        work.place = Place("Over the episodes" if len(self.batch) > 1 else "")
        return estimates

    def mean(self, work: Recorder, parameter: Parameter, estimates: list[Step]) -> Step:
        term = total("ĝ", estimates) / count("N", len(estimates)) if len(estimates) > 1 else estimates[0]
        return work.step(_line(parameter, "", "Gradient", "g").of(term), parameter.labels)

    def work(self, work: Recorder) -> list[Step]:
        results: list[Step] = []
        for each, estimates in self.estimates(work).items():
            mean = self.mean(work, each, estimates)
            squares = Series("Σ", [(one - mean) ** 2 for one in estimates], (Named("ĝ", estimates[0]) - mean) ** 2)
            variance = work.step(
                _line(each, "_variance", "Variance", "Var").of(squares / count("N", len(estimates))), each.labels
            )
            results += [*estimates, mean, variance] if len(estimates) > 1 else [mean]
        return results
