"""Critics: V(s) from weights, from a table, or as the question lists it."""

from collections.abc import Mapping
from dataclasses import dataclass

from pgcalc.methods.batch import Episode, State
from pgcalc.methods.heads import Current, Parameter
from pgcalc.methods.recorder import Line, Recorder, Stated
from pgcalc.working.scalars import ONE
from pgcalc.working.terms import Quantity, Term, as_term
from pgcalc.working.vector_terms import Dot, Entry


@dataclass(frozen=True)
class Critic:
    """Knows each state's value as a number. Its parameter, if it has one, is the first state's value."""

    parameter: Parameter | None
    inputs: Mapping[State, Quantity]  # what it knows of each state: here the value, and otherwise the features
    stated: Mapping[State, Stated]
    next_values: Mapping[State, Quantity]  # where a column gives its own V for a state that is bootstrapped from

    def estimate(self, episode: Episode, t: int, current: Current) -> Term:
        known = self.inputs[episode.states[t]]
        return Quantity(known.id, f"V({episode.state_symbol(t)})", known.value)

    def gradient(self, work: Recorder, episode: Episode, t: int, current: Current) -> Term | None:
        """∇V at Sₜ, or None where V is its own parameter."""
        return None

    def value(self, work: Recorder, episode: Episode, t: int, current: Current, ahead: bool = False) -> Quantity:
        """The step for V(Sₜ). `ahead` marks the value that a target bootstraps from."""
        symbol, state = f"V({episode.state_symbol(t)})", episode.states[t]
        line = Line("V_next", "Next value", symbol) if ahead else Line("V", "Value", symbol)
        if episode.is_terminal(t):
            return work.step(line.of(as_term(0)), state=state.name)
        if ahead and (given := self.next_values.get(state)):
            return work.step(line.of(Quantity(given.id, symbol, given.value)))
        return work.unless_stated(
            self.stated.get(state),
            line,
            lambda: work.step(line.of(self.estimate(episode, t, current)), None, state.name),
        )


class LinearCritic(Critic):
    """V(s) = wᵀx(s)."""

    def features(self, episode: Episode, t: int) -> Quantity:
        x = self.inputs[episode.states[t]]
        return Quantity(x.id, f"{x.symbol}({episode.state_symbol(t)})", x.value)

    def estimate(self, episode: Episode, t: int, current: Current) -> Term:
        return Dot(current["w"], self.features(episode, t))

    def gradient(self, work: Recorder, episode: Episode, t: int, current: Current) -> Term:
        return self.features(episode, t)


class TableCritic(LinearCritic):
    """V(s) = w[s], since x is one-hot."""

    def features(self, episode: Episode, t: int) -> Quantity:
        return self.inputs[episode.states[t]]

    def estimate(self, episode: Episode, t: int, current: Current) -> Term:
        return Entry(f"V({episode.state_symbol(t)})", current["w"], self.features(episode, t).value.index(ONE))
