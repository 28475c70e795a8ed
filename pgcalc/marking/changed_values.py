"""Changes to what one part of a formula comes to, however it is worked out."""

import sympy

from pgcalc.marking.changes import COMMON, ODD, RARE, REMOTE, SHORT, USUAL, Change, Changes, Kind, instead
from pgcalc.marking.formulas import filled, is_difference, is_given, is_step, operands
from pgcalc.marking.scene import CHANCE, Scene, family
from pgcalc.working import arrays
from pgcalc.working.scalars import ONE, Scalar
from pgcalc.working.terms import Constant, Quantity, Sqrt, Sum, Term, as_term
from pgcalc.working.vector_terms import Entry, Stack

_TIMES, _OVER = "You multiplied {0} by {1}.", "You divided {0} by {1}."
# Values that are remembered from other questions.
_OFTEN_SET: dict[str | None, list[Scalar]] = {
    name: list(map(sympy.Rational, numbers.split()))
    for name, numbers in {"sigma": "0.1 0.2 0.5", "alpha": "0.01 0.1", "gamma": "0.9 0.99", "clip": "0.1 0.2"}.items()
}
_PLUS, _MINUS = "You added {1} to {0}.", "You subtracted {1} from {0}."


def signs(scene: Scene, node: Term) -> Changes:
    """Only the signs of quantities and sums may be looked at, since only those are part of a question's shape."""
    rough = scene.replay.roughly(node) if isinstance(node, Quantity | Sum) else 0.0
    entries = arrays.entries(rough)
    if is_difference(node):
        yield Change(Kind.SIGN, COMMON, "You took {0} the wrong way round.", (node,), -node)
    else:
        yield Change(Kind.SIGN, USUAL if max(entries) < 0 else RARE, "You negated {0}.", (node,), -node)
    if min(entries) < 0 < max(entries):
        own = Constant(arrays.each(lambda a: -ONE if a < 0 else ONE, rough))
        yield Change(Kind.SIGN, COMMON, "You lost the minus signs in {0}.", (node,), own * node)
    for at, entry in enumerate(entries if 1 < len(entries) <= SHORT else ()):
        one = Constant(arrays.shaped_like(rough, (-ONE if place == at else ONE for place in range(len(entries)))))
        if entry:
            sentence = f"You changed the sign of entry {at + 1} of {{0}}."
            yield Change(Kind.SIGN, USUAL if entry < 0 else RARE, sentence, (node,), one * node)


def substitutes(scene: Scene, node: Term) -> Changes:
    size = scene.shape(node)
    formula = scene.opened(scene.step)
    kin = family(node) or (family(scene.step) if node is formula else None)
    is_old_value = scene.step.before is not None and node in operands(formula)[:1]
    for role, other in scene.nearby.items():
        if other is not node and scene.shape(other) == size:
            is_lure = kin == "x" or {kin, family(other)} == {"alpha", "gamma"}
            weight = COMMON if kin and kin == family(other) else USUAL if is_lure else ODD
            yield instead(Kind.QUANTITY, weight, scene.step if node is formula else node, other, role)
        elif size and is_old_value and not scene.shape(other):
            new = other * filled(ONE, scene.step.value)
            yield Change(Kind.QUANTITY, ODD, "You added the change to {1}, not to {0}.", (node, other), new, role)
        elif size and scene.shape(other)[1:] == size and is_given(other):
            for at in range(min(scene.shape(other)[0], SHORT)):
                sentence = f"You used row {at + 1} of {{1}} in place of {{0}}."
                yield Change(Kind.QUANTITY, ODD, sentence, (node, other), Entry("", other, at), role)


def extra_factors(scene: Scene, node: Term) -> Changes:
    def times(weight: float, factor: Term, role: object) -> Change:
        return Change(Kind.EXTRA, weight, _TIMES, (node, factor), factor * node, role)

    for role, other in {2: as_term(2), **scene.nearby}.items():
        if other is node or scene.shape(other) not in ((), scene.shape(node)):
            continue
        is_lure = role in (2, CHANCE, *scene.discounts)
        yield times(COMMON if role == CHANCE else USUAL if is_lure else RARE, other, role)
        yield Change(Kind.EXTRA, ODD if is_lure else REMOTE, _OVER, (node, other), node / other, role)
        if is_given(other, "alpha", "gamma", "lambda"):
            yield times(RARE, 1 - other, (role, "rest"))
        if is_given(other, "gamma") and (t := scene.step.place.t or 0) > 1:
            yield times(USUAL, other**t, (role, "t"))


def extra_terms(scene: Scene, node: Term) -> Changes:
    is_signal = node is scene.opened(scene.step) and family(scene.step) == "G"
    for role, other in {1: as_term(1), **scene.nearby}.items():
        if scene.shape(other) != scene.shape(node):
            continue
        is_kin = family(other) in ("G", "V") or (family(other) is not None and family(other) == family(node))
        forms = {None: other} | {key: each * other for key, each in scene.discounts.items() if is_kin}
        for key, term in forms.items():
            weight = RARE if is_kin and (key is None or scene.shape(node) or other in operands(node)) else REMOTE
            as_baseline = USUAL if key is None and is_signal and is_step(other, "mu", "V") else weight
            if term is not node:
                yield Change(Kind.EXTRA, weight, _PLUS, (node, term), node + term, (role, key))
                yield Change(Kind.EXTRA, as_baseline, _MINUS, (node, term), node - term, (role, key))
        if is_kin and scene.shape(node) and other is not node:
            yield instead(Kind.EXTRA, ODD, node, other - node, role)


def misread(scene: Scene, node: Term) -> Changes:
    """For a given, or for what is taken as it stands from an earlier line."""
    size = scene.shape(node)
    if is_step(node, "pi") or family(node) in ("gamma", "alpha"):
        yield instead(Kind.QUANTITY, USUAL, node, 1 - node, "rest")
    for number in _OFTEN_SET.get(family(node), ()) if not size else ():
        yield Change(Kind.QUANTITY, ODD, "You took {0} as {1}.", (node, usual := Constant(number)), usual, number)
    yield Change(Kind.POWER, USUAL if not size else RARE, "You squared {0}.", (node,), node**2)
    if not size:
        yield Change(Kind.POWER, RARE, "You took the root of {0}.", (node,), Sqrt(node))
        yield from points_moved(node)
    elif max(size) <= SHORT:
        ones = filled(ONE, scene.replay.roughly(node))
        yield Change(
            Kind.FACTOR, COMMON if family(node) == "x" else USUAL, "You took each entry of {0} as 1.", (node,), ones
        )


def evened(scene: Scene, node: Term) -> Changes:
    if is_step(node, "pi") and (size := scene.shape(node)):
        even = filled(sympy.Rational(1, size[0]), scene.replay.roughly(node))
        yield Change(Kind.QUANTITY, COMMON, "You took the entries of {0} as equal.", (node,), even)


def points_moved(node: Term) -> Changes:
    for scale in (sympy.Integer(10), sympy.Rational(1, 10)):
        yield Change(Kind.POINT, USUAL, "You moved the decimal point in {0}.", (node,), Constant(scale) * node, scale)


def rearranged(scene: Scene, node: Term, name: Term) -> Changes:
    """`name` is what the sentence calls the node."""
    size = scene.shape(node)
    if not size or size[0] == 1 or max(size) > SHORT:
        return
    rows, noun = [Entry("", node, at) for at in range(size[0])], "row" if size[1:] else "entry"

    def change(kind: Kind, weight: float, sentence: str, *new: Term) -> Change:
        return Change(kind, weight, sentence, (name,), Stack(*new))

    is_one_hot = family(node) == "x" and 0 in arrays.entries(scene.replay.roughly(node))  # wrong-state covers that
    weight = ODD if is_one_hot else USUAL if family(node) in ("theta", "w", "sigma") else COMMON
    yield change(Kind.ORDER, weight, "You took {0} in reverse order.", *reversed(rows))
    if size[1:] == size[:1]:
        columns = (Stack(*(Entry("", row, at) for row in rows)) for at in range(size[0]))
        yield change(Kind.ORDER, USUAL, "You took the columns of {0} for its rows.", *columns)
    for at, row in enumerate(rows):
        which, before, after = f"{noun} {at + 1} of {{0}}", rows[:at], rows[at + 1 :]
        yield change(Kind.TERM, USUAL if is_given(node) else RARE, f"You left out {which}.", *before, 0 * row, *after)
        yield change(
            Kind.QUANTITY, USUAL if len(rows) > 2 else RARE, f"You used {which} for every {noun}.", *[row] * len(rows)
        )
        if family(node) == "x" and not size[1:]:
            yield change(Kind.FACTOR, ODD if at else USUAL, f"You took {which} as 1.", *before, as_term(1), *after)
        if len(rows) > 2:
            yield change(
                Kind.TERM, ODD, f"You used only {which}.", *(each if each is row else 0 * each for each in rows)
            )
        if len(rows) > 2 and at:
            yield change(Kind.ORDER, ODD, f"You started from {which}.", *rows[at:], *before)
