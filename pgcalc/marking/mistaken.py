"""How each named slip in a signal or an update changes the formula."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from pgcalc.marking.formulas import (
    Formulas,
    filled,
    find,
    is_difference,
    is_given,
    is_step,
    operands,
    replaced,
    rewritten,
    with_parts,
)
from pgcalc.problem.numbers import Table
from pgcalc.working import arrays
from pgcalc.working.precision import decimal
from pgcalc.working.scalars import ONE, UNKNOWNS, ZERO
from pgcalc.working.steps import Step
from pgcalc.working.terms import Constant, Power, Product, Quantity, Sum, Term
from pgcalc.working.vector_terms import Dot, Entry

if TYPE_CHECKING:
    from pgcalc.marking.slips import Edit

_SIGNALS = ("G", "delta", "advantage", "normalized")


def _is_power_of(term: Term, *ids: str) -> bool:
    return is_given(term.parts[0] if isinstance(term, Power) else term, *ids)


def without(term: Term, unwanted: Callable[[Term], bool]) -> Term:
    """With some factors left out."""

    def rule(node: Term) -> Term | None:
        if not isinstance(node, Product):
            return None
        kept = [rewritten(part, rule) for part in node.parts if not unwanted(part)]
        return Constant(ONE) if not kept else kept[0] if len(kept) == 1 else with_parts(node, *kept)

    return rewritten(term, rule)


def _gamma(formulas: Formulas) -> Term:
    return formulas.node(Quantity("gamma", "γ", formulas.working.givens.get("gamma", UNKNOWNS["gamma"])))


def leaving_out(*ids: str) -> "Edit":
    return lambda formulas, step, term: without(term, lambda factor: _is_power_of(factor, *ids))


def descending(formulas: Formulas, step: Step, term: Term) -> Term | None:
    return term.parts[0] - term.parts[1] if step.before is not None and isinstance(term, Sum) else None


def not_updated(formulas: Formulas, step: Step, term: Term) -> Term | None:
    return term.parts[0] if step.before is not None and isinstance(term, Sum) else None


def without_signal(formulas: Formulas, step: Step, term: Term) -> Term:
    return without(term, lambda factor: is_step(factor, *_SIGNALS) or is_given(factor, "return"))


def without_baseline(formulas: Formulas, step: Step, term: Term) -> Term | None:
    return term.parts[0] if is_difference(term) and not is_step(term.parts[0], "target") else None


def target_only(formulas: Formulas, step: Step, term: Term) -> Term | None:
    return term.parts[0] if is_difference(term) and is_step(term.parts[0], "target") else None


def discounted_again(spared: tuple[str, ...], formulas: Formulas, step: Step, term: Term) -> Term | None:
    """γ on every term but those that hold a step of these kinds."""
    if is_given(term, "return") or "gamma" not in formulas.working.givens.keys() | formulas.working.missing():
        return None
    terms = term.parts if isinstance(term, Sum) else [term]
    return Sum(*(part if find(part, lambda n: is_step(n, *spared)) else _gamma(formulas) * part for part in terms))


def discounted_from_start(formulas: Formulas, step: Step, term: Term) -> Term | None:
    if step.place.t is None or "n-step" in formulas.working.givens:
        return None
    reward, *later = term.parts if isinstance(term, Sum) else [term]
    undiscounted = (without(part, lambda factor: _is_power_of(factor, "gamma")) for part in later)
    return Sum(Power(_gamma(formulas), step.place.t) * reward, *undiscounted)


def first_return_found(formulas: Formulas, step: Step, term: Term) -> Term | None:
    first = formulas.beside(step, "G", -step.place.t) if step.kind == "G" and step.place.t is not None else None
    return first and Quantity("", first.symbol, first.value)


def first_return_used(formulas: Formulas, step: Step, term: Term) -> Term | None:
    first = formulas.beside(step, "G", -step.place.t) if step.kind != "G" and step.place.t else None
    return first and replaced(term, formulas.beside(step, "G"), first)


def values_swapped(formulas: Formulas, step: Step, term: Term) -> Term | None:
    here, ahead = formulas.beside(step, "V"), formulas.beside(step, "V_next")
    others: dict[Term | None, Term | None] = {here: ahead, ahead: here}
    return rewritten(term, others.get)


def terminal_valued(shift: int, formulas: Formulas, step: Step, term: Term) -> Term | None:
    """With the value that the question states for it, or else that the critic gives some state."""
    givens, here = formulas.working.givens, formulas.beside(step, "V")
    if not isinstance(term, Constant):
        return None
    if "next-value" in givens or type(givens.get("values")) is tuple:
        return None if shift else Constant(givens["next-value"] if "next-value" in givens else givens["values"][-1])
    if here is None or not operands(estimate := formulas.of(here)):
        return None
    if "next-x" in givens and isinstance(estimate, Dot):
        return None if shift else Dot(estimate.parts[0], Quantity("next-x", "x′", givens["next-x"]))
    other = in_other_state(shift, formulas, here, estimate)
    return None if shift and other is estimate else other


def along_next_features(formulas: Formulas, step: Step, term: Term) -> Term | None:
    if not isinstance(term, Product) or not isinstance(features := term.parts[-1], Quantity):
        return None
    ahead = formulas.beside(step, "V", 1) or formulas.beside(step, "V_next")
    estimate = formulas.of(ahead) if ahead else None
    if isinstance(estimate, Dot):
        return replaced(term, features, estimate.parts[1])
    if isinstance(estimate, Entry):
        return replaced(term, features, Constant(arrays.one_hot(estimate.index, len(features.value))))
    return replaced(term, features, filled(ZERO, features.value))


def with_new_critic(formulas: Formulas, step: Step, term: Term) -> Term | None:
    new = formulas.beside(step, "w_new") or formulas.beside(step, "V_new")
    if new is None or not isinstance(update := formulas.of(new), Sum):
        return None

    def again(node: Term) -> Term | None:
        if node is update.parts[0]:
            return new
        if isinstance(node, Step) and node.kind in ("delta", "target", "V", "V_next"):
            return rewritten(formulas.of(node), again)
        return None

    return rewritten(term, again)


def surrogate(clipped: bool, formulas: Formulas, step: Step, term: Term) -> Term | None:
    """One side of PPO's min alone."""
    if len(operands(term)) != 3:
        return None
    ratio, signal, epsilon = term.parts
    if clipped and abs(decimal(ratio.evaluate({})) - 1) > decimal(epsilon.evaluate({})):
        return (1 + epsilon if decimal(ratio.evaluate({})) > 1 else 1 - epsilon) * signal
    return ratio * signal


def larger_surrogate(formulas: Formulas, step: Step, term: Term) -> Term | None:
    sides = [side for clipped in (True, False) if (side := surrogate(clipped, formulas, step, term))]
    return max(sides, key=lambda side: decimal(side.evaluate({})), default=None)


def negated(formulas: Formulas, step: Step, term: Term) -> Term:
    return term.parts[0] if isinstance(term, Sum) and tuple(term.negated) == (True,) else -term


def clipped_inside(formulas: Formulas, step: Step, term: Term) -> Term | None:
    if len(operands(term)) != 3:
        return None
    ratio, signal, epsilon = term.parts
    shift = decimal(ratio.evaluate({})) - 1
    is_inside = 0 < abs(shift) < decimal(epsilon.evaluate({}))
    return (1 + epsilon if shift > 0 else 1 - epsilon) * signal if is_inside else None


def in_other_state(shift: int, formulas: Formulas, step: Step, term: Term) -> Term:
    """Each look-up by state, in the state that is `shift` rows further on."""
    givens = formulas.working.givens

    def moved(row: int, rows: int) -> int:
        return (row + shift) % rows if -rows < 2 * shift <= rows else row

    def rule(node: Term) -> Term | None:
        if isinstance(node, Entry) and step.state and not is_given(node.parts[0], "x"):
            row = moved(node.index, len(node.parts[0].evaluate({})))
            return node if row == node.index else Entry(node.symbol, node.parts[0], row)
        if not isinstance(node, Quantity) or not is_given(node, "x", "next-x", "state", "critic-features"):
            return None
        table, value = givens.get("critic-features" if node.id == "critic-features" else "features"), node.value
        if isinstance(table, Table) and value in table.values:
            value = table.values[moved(table.values.index(value), len(table.values))]
        elif type(value) is tuple and ONE in value and value.count(ZERO) == len(value) - 1:
            value = arrays.one_hot(moved(value.index(ONE), len(value)), len(value))
        return node if value == node.value else Quantity(node.id, node.symbol, value)

    return rewritten(term, rule)


def scaled_by_time(kinds: tuple[str, ...], formulas: Formulas, step: Step, term: Term) -> Term | None:
    """With γᵗ in the changes of these kinds, and in no others."""
    givens = formulas.working.givens
    t = None if givens.keys() & {"trace", "trace-w"} else step.place.t or givens.get("t")
    if not t or not step.kind.endswith("_step") or not find(term, lambda node: is_given(node, "alpha", "alpha-w")):
        return None
    plain = without(term, lambda factor: _is_power_of(factor, "gamma"))
    if step.kind not in kinds:
        return plain
    return Power(_gamma(formulas), t) * term if plain is term else term


def from_the_start(formulas: Formulas, step: Step, term: Term) -> Term | None:
    def rule(node: Term) -> Term | None:
        if not isinstance(node, Step) or node.before is None:
            return None
        return Quantity("", node.symbol.replace("′", ""), formulas.working.steps[node.kind].before)

    return rewritten(term, rule) if step.before is None and step.place.t is not None else None
