"""Symmetric linear systems, exact or between bounds. SymPy's solvers do not take bounds."""

from collections.abc import Sequence

from pgcalc.working import arrays
from pgcalc.working.arrays import Value, dot
from pgcalc.working.interval import Approx
from pgcalc.working.notation import POWER, PRODUCT, Ink, Notation
from pgcalc.working.precision import settle, sign
from pgcalc.working.scalars import ZERO, Scalar, div, evaluate, mul, sub
from pgcalc.working.terms import Changed, Term


def _reduced(rows: Sequence[Sequence[Scalar]]) -> dict[int, list[Scalar]]:
    """Gauss-Jordan elimination: the reduced row for each column that has a pivot."""
    # Closed forms would swell, so they go between bounds.
    waiting = [[a if type(a) is Approx else evaluate(a, {}) for a in row] for row in rows]
    done: dict[int, list[Scalar]] = {}
    for column in range(len(rows)):
        found = next((place for place, row in enumerate(waiting) if sign(settle(row[column]))), None)
        if found is None:
            continue
        chosen = waiting.pop(found)
        pivot = [div(entry, chosen[column]) for entry in chosen]
        for row in (*waiting, *done.values()):
            if (factor := row[column]) is not ZERO:
                row[column:] = [ZERO, *(sub(row[k], mul(factor, pivot[k])) for k in range(column + 1, len(row)))]
        done[column] = pivot
    return done


def independent_rows(matrix: Value) -> tuple[int, ...]:
    return tuple(_reduced(matrix))


def _solved(matrix: Value, side: Value) -> Value:
    reduced = _reduced([(*row, entry) for row, entry in zip(matrix, side, strict=True)])
    if len(reduced) < len(matrix):
        raise ZeroDivisionError
    return tuple(row[-1] for row in reduced.values())


class Solution(Term):
    """F⁻¹g for a symmetric F. If only some rows are independent it is F⁺g, the shortest solution."""

    __slots__ = ("independent",)

    def __init__(self, matrix: Term, side: Term) -> None:
        self.parts, self.independent = (matrix, side), independent_rows(matrix.evaluate({}))

    @property
    def singular(self) -> bool:
        return len(self.independent) < len(self.parts[0].evaluate({}))

    def evaluate(self, changed: Changed) -> Value:
        matrix, side = (part.evaluate(changed) for part in self.parts)
        flat, basis = tuple(arrays.entries(side)), [matrix[row] for row in self.independent]
        if not self.singular:
            return arrays.shaped_like(side, _solved(matrix, flat))
        # The shortest solution lies among F's own rows B, so it is Bᵀy, where (B F Bᵀ) y = B g.
        images = [tuple(dot(row, vector) for row in matrix) for vector in basis]
        y = _solved([[dot(b, image) for image in images] for b in basis], [dot(b, flat) for b in basis])
        return arrays.shaped_like(side, (dot(y, tuple(b[k] for b in basis)) if y else ZERO for k in range(len(flat))))

    def write(self, n: Notation) -> Ink:
        matrix, side = (part.write(n) for part in self.parts)
        inverse = n.function("pinv", matrix) if self.singular else (n.power(matrix, n.numeral("-1"))[0], POWER)
        return f"{inverse[0]} {n.tight(side, PRODUCT)}", PRODUCT
