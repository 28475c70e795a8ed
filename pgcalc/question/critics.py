"""Which critic a problem has, and what it knows of each state that the working will value."""

from typing import TYPE_CHECKING

from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.methods.batch import Episode, State
from pgcalc.methods.critics import Critic, LinearCritic, TableCritic
from pgcalc.methods.heads import Parameter
from pgcalc.methods.recorder import Stated
from pgcalc.problem.numbers import Table
from pgcalc.question.columns import COLUMN_KEYS
from pgcalc.question.experience import listed_values
from pgcalc.question.ledger import Ledger
from pgcalc.question.states import States, table_row
from pgcalc.working.arrays import describe_shape, one_hot, shape
from pgcalc.working.terms import Quantity

if TYPE_CHECKING:
    from pgcalc.question.models import ModelReader

CRITIC_KEYS = ("w", "values", "value", "delta")


class CriticReader:
    """Builds the critic up as the signal asks for values, so that only what is asked for counts as used."""

    def __init__(self, givens: Ledger, states: States) -> None:
        self.givens, self.states, self.listed = givens, states, listed_values(givens)
        if "baseline" in givens and (critic := givens.any_of(*CRITIC_KEYS)) and "q" not in givens:
            raise InputError(
                f"baseline cannot stand beside a critic ({listed(critic)}), which is the baseline. Leave one out."
            )
        if self.listed and not givens.any_of("reward", "rewards", *COLUMN_KEYS):
            raise InputError("values: a bare list goes with --rewards. Here, name each state, as left=0.3,center=1.")
        self._inputs: dict[State, Quantity] = {}
        self._stated: dict[State, Stated] = {}
        self._next_values: dict[State, Quantity] = {}
        self.table = states.in_order("values") if "values" in givens and not self.listed else None
        kind = LinearCritic if "w" in givens else TableCritic if self.table else Critic
        self.critic = kind(self._parameter(), self._inputs, self._stated, self._next_values)
        self.model: ModelReader | None = None
        if "critic-model" in givens:
            self._read_model()

    def _read_model(self) -> None:
        from pgcalc.methods.models import ModelCritic
        from pgcalc.question.models import ModelReader

        used = set(self.givens.used)
        self.model = ModelReader(self.givens, "critic-model", "w", "V")
        self.givens.used = used  # until a value is asked for
        if len(self.model.model.formulas) > 1:
            raise InputError("critic-model: V is one formula.")
        self.critic = ModelCritic(**vars(self.critic), model=self.model.model)

    def _parameter(self) -> Parameter | None:
        givens = self.givens
        if "w" in givens:
            return givens.parameter(
                "w",
                givens.peek("w"),
                None if givens.any_of("critic-features", "critic-model") else self.states.one_hot_names,
            )
        if self.table:
            return givens.parameter("values", self.table, name="w")
        if "value" in givens:
            return givens.parameter("value", givens.peek("value"), name="V")
        return givens.parameter("values", self.listed[0], name="V") if self.listed else None

    def value(self, episode: Episode, t: int, ahead: bool = False) -> None:
        """Make sure that V(Sₜ) can be worked."""
        givens, state = self.givens, episode.states[t]
        if t == episode.end:
            givens.take("next-state")
        if episode.is_terminal(t):
            givens.take("terminal")
        elif ahead and (column := givens.take("next-values")):
            self._next_values[state] = Quantity("next-values", "V", column[episode.first_row + t - 1])
        elif (key := {"state": "value", "next-state": "next-value"}.get(str(state.tag))) and key in givens:
            stated, _ = givens.unless_stated(key, lambda: self.look_up(episode, t))
            assert stated is not None
            self._stated[state] = stated
        else:
            self.look_up(episode, t)

    def look_up(self, episode: Episode, t: int) -> Quantity:
        state = episode.states[t]
        if state.tag != "episode" or state not in self._inputs:
            self._inputs[state] = self._input(episode, t)
        return self._inputs[state]

    def _input(self, episode: Episode, t: int) -> Quantity:
        givens, state, symbol = self.givens, episode.states[t], episode.state_symbol(t)
        if self.listed:
            if episode.first_row + t >= len(self.listed):
                raise MissingGiven(
                    "values: the last step does not end its episode, so its next value is needed. "
                    "Add it to the list, or give --next-value."
                )
            givens.take("values")
            return Quantity("values", "V", self.listed[episode.first_row + t])
        if "w" not in givens and not self.table:
            key, ending = ("next-value", ", or --terminal if the episode ends") if t else ("value", "")
            ways = f"--{key}, --w or --values" if state.tag != "episode" else "--w or --values"
            ending = "" if "dones" in givens else ending
            raise MissingGiven(f"V({'S′' if t else 'S'}) is unknown. Give {ways}{ending}.")
        if isinstance(state.tag, int) or (state.tag == "state" and not episode.lone):
            raise MissingGiven(f"{symbol} is unknown. Give the whole --episode, or --values as a list.")
        if self.table:
            givens.take("values")
            return Quantity("state", "∇V", one_hot(table_row(self.table.names, "values", state), len(self.table.names)))
        features, weights = self._features(state), givens.take("w")
        if self.model:
            givens.take("critic-model")
            self.model.check(features.value)
        elif shape(features.value) != shape(weights):
            raise InputError(
                f"w is {describe_shape(shape(weights))}, but {features.symbol}({symbol}) is "
                f"{describe_shape(shape(features.value))}. They must match; --critic-features gives the critic "
                "features of its own."
            )
        return features

    def _features(self, state: State) -> Quantity:
        own = self.givens.take("critic-features")
        if own is None or (type(own) is tuple and state.tag == "next-state" and "next-x" in self.givens):
            found = self.states.features(state)
            return Quantity(found.id, "x" if own is None else "φ", found.value)
        value = own.values[table_row(own.names, "critic-features", state)] if isinstance(own, Table) else own
        return Quantity("critic-features", "φ", value)
