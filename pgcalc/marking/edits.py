"""Slips that nobody listed: every single edit of a step's formula, each with a sentence that says what it is."""

from collections.abc import Iterator

from pgcalc.marking import changed_values as values
from pgcalc.marking.changed_operations import of_operation
from pgcalc.marking.changes import COMMON, ODD, RARE, SHORT, Change, Changes, Kind
from pgcalc.marking.confusions import confusions
from pgcalc.marking.formulas import filled, operands, replaced, rewritten, walk
from pgcalc.marking.scene import Scene
from pgcalc.working.scalars import ZERO
from pgcalc.working.steps import Step
from pgcalc.working.terms import Constant, Exp, Ln, Product, Quantity, Quotient, Sum, Term


def edits(scene: Scene, is_answer: bool) -> Iterator[tuple[str, Change]]:
    """Each with a key that the same edit has at every like step. What is on the paper is not looked into."""
    formula = scene.formulas.of(scene.step)
    nodes = list(dict.fromkeys(walk(formula, scene.written)))[: 5 * SHORT]
    outside = {part: node for node in nodes if node not in scene.written for part in operands(node)}
    for place, node in enumerate(nodes):
        found = [*_of_part(scene, node, outside.get(node)), *confusions(scene, node)]
        if node is formula:
            found += [*_exchanged(scene, node), *(_of_answer(scene, node) if is_answer else ())]
        for change in found:
            key = f"{scene.step.kind} {place} {change.kind.name} {change.sentence} {change.role}"
            yield key, change._replace(new=replaced(formula, node, change.new))


def _of_part(scene: Scene, node: Term, outside: Term | None) -> Changes:
    """A change that comes to the same as one to the operation outside, or to an earlier step, is left to that."""
    if isinstance(node, Constant):
        return
    if operands(node) and node not in scene.written:
        yield from of_operation(scene, node)
    else:
        yield from values.misread(scene, node)
        yield from values.evened(scene, node)
        yield from values.rearranged(scene, node, node)
    if outside is None and scene.step.before is not None:  # the old value and the change are edited apart
        return
    yield from values.signs(scene, node)
    yield from values.substitutes(scene, node)
    if isinstance(node, Step) and node not in scene.written:
        return
    if not isinstance(outside, Product | Quotient):
        yield from values.extra_factors(scene, node)
    if not isinstance(outside, Sum):
        yield from values.extra_terms(scene, node)


def _exchanged(scene: Scene, formula: Term) -> Changes:
    whole = scene.inlined(formula) if scene.step.before is None else formula
    leaves = [each for each in dict.fromkeys(walk(whole, scene.written)) if isinstance(each, Quantity)][:SHORT]
    for at, one in enumerate(leaves):
        for place, other in enumerate(leaves[:at]):
            if scene.shape(one) == scene.shape(other):
                pair: dict[Term, Term] = {one: other, other: one}
                new = rewritten(whole, pair.get)
                yield Change(Kind.QUANTITY, RARE, "You exchanged {0} and {1}.", (other, one), new, (at, place))


def _of_answer(scene: Scene, formula: Term) -> Changes:
    """The line is answered with something else, such as what a later line makes of it."""
    step, order = scene.step, scene.formulas.order
    if step.before is not None:
        return
    yield Change(Kind.TERM, ODD, "You took {0} as 0.", (step,), filled(ZERO, step.value))
    yield from values.evened(scene, step)
    yield from values.rearranged(scene, formula, step) if operands(formula) else ()
    for role, other in enumerate((Exp(step), Ln(step), 1 / (1 + Exp(-step)))):
        yield Change(Kind.OPERATION, RARE, "You gave {0}.", (other,), replaced(other, step, formula), role)
    for later in scene.users:
        for at, node in enumerate(dict.fromkeys(walk(scene.opened(later)))):
            used = [each for each in walk(node) if isinstance(each, Step)]
            is_ready = step in used and all(order[each] <= order[step] for each in used)
            if is_ready and node is not step and scene.shape(node) == scene.shape(step):
                new = replaced(node, step, formula)
                yield Change(Kind.EXTRA, COMMON, "You went on to {0}.", (node,), new, (later.kind, at))
