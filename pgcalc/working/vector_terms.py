"""The terms that act on whole vectors and matrices."""

from pgcalc.working import arrays, scalars
from pgcalc.working.arrays import Value, is_matrix
from pgcalc.working.interval import Approx
from pgcalc.working.notation import PRODUCT, Ink, Notation
from pgcalc.working.precision import decimal
from pgcalc.working.terms import Changed, Term

_WRITTEN_IN_FULL = 6


class Stack(Term):
    """A vector with a term for each entry."""

    __slots__ = ()

    def evaluate(self, changed: Changed) -> Value:
        return tuple(part.evaluate(changed) for part in self.parts)

    def write_entries(self, n: Notation) -> list[Ink]:
        return [part.write(n) for part in self.parts]

    def write(self, n: Notation) -> Ink:
        return n.vector([text for text, _ in self.write_entries(n)])


class Entry(Term):
    """One entry of a vector, or one row of a matrix."""

    __slots__ = ("index", "symbol")

    def __init__(self, symbol: str, array: Term, index: int) -> None:
        self.parts, self.symbol, self.index = (array,), symbol, index

    def evaluate(self, changed: Changed) -> Value:
        return self.parts[0].evaluate(changed)[self.index]

    def write(self, n: Notation) -> Ink:
        return n.value(self.evaluate({})) if n.numbers else n.symbol(self.symbol)


class Dot(Term):
    """θᵀx. Where one side is a matrix, the product with each of its rows."""

    __slots__ = ()

    def _pairs(self, changed: Changed) -> tuple[list[tuple[Value, Value]], bool]:
        weights, features = (part.evaluate(changed) for part in self.parts)
        if is_matrix(weights):
            return [(row, features) for row in weights], True
        return ([(weights, row) for row in features], True) if is_matrix(features) else ([(weights, features)], False)

    def evaluate(self, changed: Changed) -> Value:
        pairs, several = self._pairs(changed)
        return tuple([arrays.dot(*pair) for pair in pairs]) if several else arrays.dot(*pairs[0])

    def write(self, n: Notation) -> Ink:
        if not n.numbers:
            weights, features = (part.write(n) for part in self.parts)
            if is_matrix(self.parts[0].evaluate({})):
                return n.product([weights, features])
            return n.transposed(weights)[0] + n.tight(features, PRODUCT), PRODUCT
        pairs, several = self._pairs({})
        sums = [_products(n, *pair) for pair in pairs]
        return n.vector([text for text, _ in sums]) if several else sums[0]


def _products(n: Notation, weights: Value, features: Value) -> Ink:
    pairs = list(zip(weights, features, strict=True))
    if len(pairs) > _WRITTEN_IN_FULL:
        pairs = [pair for pair in pairs if pair[1] is not scalars.ZERO] or pairs[:1]
    return n.sum([n.product([n.value(weight), n.value(feature)]) for weight, feature in pairs])


class Outer(Term):
    """u vᵀ: row i is uᵢ times v."""

    __slots__ = ()

    def evaluate(self, changed: Changed) -> Value:
        column, row = (part.evaluate(changed) for part in self.parts)
        return tuple([tuple([scalars.mul(left, right) for right in row]) for left in column])

    def write(self, n: Notation) -> Ink:
        column, row = (part.write(n) for part in self.parts)
        # Vectors are written as rows, so with numbers it is the first one that must be turned.
        return n.product([n.transposed(column), row] if n.numbers else [column, n.transposed(row)])


class Combination(Term):
    """Mᵀu: the rows of a matrix, each times its entry of u, added up."""

    __slots__ = ()

    def evaluate(self, changed: Changed) -> Value:
        rows, weights = (part.evaluate(changed) for part in self.parts)
        return tuple([arrays.dot(weights, column) for column in zip(*rows, strict=True)])

    def write(self, n: Notation) -> Ink:
        if not n.numbers:
            rows, weights = (part.write(n) for part in self.parts)
            return n.transposed(rows)[0] + n.tight(weights, PRODUCT), PRODUCT
        return _products(n, *(part.evaluate({}) for part in reversed(self.parts)))


class Flat(Term):
    """Every entry of an array, as one vector."""

    __slots__ = ()

    def evaluate(self, changed: Changed) -> Value:
        return tuple(arrays.entries(self.parts[0].evaluate(changed)))

    def write(self, n: Notation) -> Ink:
        return n.value(self.evaluate({})) if n.numbers else self.parts[0].write(n)


class Total(Term):
    """The sum of a vector's entries."""

    __slots__ = ()

    def evaluate(self, changed: Changed) -> Value:
        return arrays.total(self.parts[0].evaluate(changed))

    def write(self, n: Notation) -> Ink:
        if not n.numbers:
            return n.prefixed("Σ", self.parts[0].write(n))
        return n.sum([n.value(entry) for entry in self.parts[0].evaluate({})])


class Mean(Term):
    """Σ π·v: the mean of one number, or one array, per outcome."""

    __slots__ = ()

    def evaluate(self, changed: Changed) -> Value:
        chances, outcomes = (part.evaluate(changed) for part in self.parts)
        # Bounds cannot show that inexact chances sum to 1, so a constant's mean is taken as itself.
        inexact = all(type(chance) is Approx for chance in chances)
        means = [
            column[0] if inexact and all(entry == column[0] for entry in column) else arrays.dot(chances, column)
            for column in zip(*map(arrays.entries, outcomes), strict=True)
        ]
        return arrays.shaped_like(outcomes[0], means)

    def write(self, n: Notation) -> Ink:
        if not n.numbers:
            return n.prefixed("Σ", n.product([part.write(n) for part in self.parts]))
        pairs = zip(*(part.evaluate({}) for part in self.parts), strict=True)
        return n.sum([n.product([n.value(chance), n.value(outcome)]) for chance, outcome in pairs])


class Softmax(Term):
    """eʰ/Σeʰ. A second part, if there is one, weights each eʰ."""

    __slots__ = ()

    def evaluate(self, changed: Changed) -> Value:
        preferences, *weights = (part.evaluate(changed) for part in self.parts)
        # Subtracting the largest changes nothing, and keeps equal preferences exact.
        shift = scalars.ZERO if any(map(scalars.is_symbolic, preferences)) else max(preferences, key=decimal)
        powers = tuple([scalars.exp(scalars.sub(preference, shift)) for preference in preferences])
        if weights:
            powers = arrays.combine(scalars.mul, weights[0], powers)
        return arrays.combine(scalars.div, powers, arrays.total(powers))

    def _powers(self, n: Notation) -> list[Ink]:
        preferences, *weights = (part.evaluate({}) for part in self.parts)
        powers = [n.function("exp", n.value(preference)) for preference in preferences]
        return [n.product([n.value(w), p]) for w, p in zip(weights[0], powers, strict=True)] if weights else powers

    def write_entries(self, n: Notation) -> list[Ink]:
        powers = self._powers(n)
        total = n.sum(powers)
        return [n.fraction(power, total) for power in powers]

    def write(self, n: Notation) -> Ink:
        if n.numbers:
            powers = self._powers(n)
            return n.fraction(n.vector([text for text, _ in powers]), n.sum(powers))
        preferences, *weights = (part.write(n) for part in self.parts)
        power = n.product([*weights, n.function("exp", preferences)])
        return n.fraction(power, n.prefixed("Σ", power))
