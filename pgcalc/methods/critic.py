"""The critic: V(s) from weights, from a table, or as the question lists it."""

from pgcalc.errors import InputError, MissingGiven, listed
from pgcalc.methods.parameters import Current, Parameter
from pgcalc.methods.states import State, States, by_state, row_for_critic, table_row
from pgcalc.methods.trajectories import Trajectory
from pgcalc.methods.work import Work
from pgcalc.problem.numbers import Table
from pgcalc.working.arrays import describe_shape, one_hot, shape
from pgcalc.working.terms import Quantity, Term, as_term
from pgcalc.working.vector_terms import Dot, Entry

CRITIC_KEYS = ("w", "values", "value", "delta")


class Critic:
    """With no weights and no table, only the values that the question states are known."""

    def __init__(self, work: Work, states: States) -> None:
        self.work, self.states = work, states
        self.parameter = self._parameter()

    def _parameter(self) -> Parameter | None:
        if "value" not in self.work:
            return None
        return Parameter("value", "V", Quantity("value", "V", self.work.problem["value"]), stem="V")

    def estimate(self, trajectory: Trajectory, t: int, current: Current) -> Term:
        key, symbol = ("next-value", "V(S′)") if t else ("value", "V(S)")
        ways = "--w or --values" if not trajectory.lone else f"--{key}, --w or --values"
        raise MissingGiven(f"{symbol} is unknown. Give {ways}{', or --terminal if the episode ends' * bool(t)}.")

    def gradient(self, trajectory: Trajectory, t: int) -> Term | None:
        """∇V at S_t, or None where V is its own parameter."""
        return None

    def value(self, trajectory: Trajectory, t: int, current: Current, ahead: bool = False) -> Quantity:
        """The step for V(S_t). `ahead` marks the value that a target bootstraps from."""
        work = self.work
        kind, key, label = ("V_next", "next-value", "Next value") if ahead else ("V", "value", "Value")
        symbol, state = f"V({trajectory.state_symbol(t)})", trajectory.state(t).name
        if t == trajectory.end:
            work.take("next-state")
        if t == trajectory.end and trajectory.ended:
            work.take("terminal")
            term = work.use(terminal_value)(self, trajectory, current)
            return work.step(
                kind, label, symbol, term, "A terminal state is worth 0, whatever a critic says.", state=state
            )

        def compute() -> Quantity:
            return work.step(kind, label, symbol, self.estimate(trajectory, t, current), state=state)

        return work.stated(key, kind, label, compute) if t == (trajectory.end if ahead else 0) else compute()


def terminal_value(critic: Critic, trajectory: Trajectory, current: Current) -> Term:
    return as_term(0)


def _known_state(trajectory: Trajectory, t: int) -> State:
    state = trajectory.states[t]
    if state is None:
        raise MissingGiven(f"{trajectory.state_symbol(t)} is unknown. Give the whole --episode, or --values as a list.")
    return state


class LinearCritic(Critic):
    def _parameter(self) -> Parameter:
        labels = None if "critic-features" in self.work else self.states.one_hot_names
        return Parameter("w", "w", Quantity("w", "w", self.work.problem["w"]), labels)

    def gradient(self, trajectory: Trajectory, t: int) -> Term:
        state, own = _known_state(trajectory, t), self.work.take("critic-features")
        symbol = f"{'x' if own is None else 'φ'}({trajectory.state_symbol(t)})"
        if own is None or (type(own) is tuple and state.key == "next-state" and "next-x" in self.work):
            found = self.states.features(state, row_for_critic)
            features = Quantity(found.id, symbol, found.value)
        else:
            value = own.values[table_row(own, "critic-features", state)] if isinstance(own, Table) else own
            features = Quantity("critic-features", symbol, value)
        weights = self.work.take("w")
        if shape(features.value) != shape(weights):
            raise InputError(
                f"w is {describe_shape(shape(weights))}, but {symbol} is {describe_shape(shape(features.value))}. "
                "They must match; --critic-features gives the critic features of its own."
            )
        return features

    def estimate(self, trajectory: Trajectory, t: int, current: Current) -> Term:
        return Dot(current["w"], self.gradient(trajectory, t))


class TableCritic(Critic):
    def _parameter(self) -> Parameter:
        self.table = by_state(self.work, self.states, "values")
        return Parameter.from_table("values", "w", self.table, stem="w")

    def _place(self, trajectory: Trajectory, t: int) -> int:
        self.work.take("values")
        return self.work.use(row_for_critic)(
            table_row(self.table, "values", _known_state(trajectory, t)), len(self.table.names)
        )

    def gradient(self, trajectory: Trajectory, t: int) -> Term:
        return Quantity("state", "∇V", one_hot(self._place(trajectory, t), len(self.table.names)))

    def estimate(self, trajectory: Trajectory, t: int, current: Current) -> Term:
        return Entry(f"V({trajectory.state_symbol(t)})", current["values"], self._place(trajectory, t))


class ListedCritic(Critic):
    """V(S₀) … V(S_T) beside a list of rewards. A lone update can learn the first of them."""

    def _parameter(self) -> Parameter:
        return Parameter("value", "V", Quantity("values", "V", self.work.problem["values"][0]), stem="V")

    def estimate(self, trajectory: Trajectory, t: int, current: Current) -> Term:
        values = self.work.take("values")
        if t >= len(values):
            raise MissingGiven("values has no entry for the last state.")
        return Quantity("values", f"V({trajectory.state_symbol(t)})", values[t])


def make_critic(work: Work, states: States) -> Critic:
    if "baseline" in work and (critic := work.any_of(*CRITIC_KEYS)) and "q" not in work:
        raise InputError(
            f"baseline cannot stand beside a critic ({listed(critic)}), which is the baseline. Leave one out."
        )
    if "w" in work:
        return LinearCritic(work, states)
    if isinstance(work.problem.get("values"), Table):
        return TableCritic(work, states)
    if "values" not in work:
        return Critic(work, states)
    if not work.any_of("reward", "rewards"):
        raise InputError("values: a bare list goes with --rewards. Here, name each state, as left=0.3,center=1.")
    return ListedCritic(work, states)
