"""A program's column of advantages or returns, which is judged whole and reported by its first wrong row."""

from collections import defaultdict
from collections.abc import Sequence

from pgcalc.marking.answers import Answer
from pgcalc.marking.attempt import Key, Mark
from pgcalc.marking.judgement import Judgement
from pgcalc.marking.rules import Rules
from pgcalc.working.notation import Notation
from pgcalc.working.steps import Place, Step, Working
from pgcalc.working.vector_terms import Stack

MOST_BY_HAND = 40
_ROLLOUT_KEYS = {"dones", "truncated", "next-values", "normalize"}


def grouped(working: Working, rules: Rules, answers: Sequence[Answer]) -> list[list[Answer]]:
    """The answers one by one, but for each column, which stands where its last row did."""
    is_a_programs = rules.tolerance is not None and bool(
        working.command == "loss" or _ROLLOUT_KEYS & working.givens.keys()
    )
    groups: dict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        if answer.step.place.t is not None and type(answer.step.value) is not tuple and answer.step.choice is None:
            groups[answer.step.kind].append(answer)
    columns = {kind: rows for kind, rows in groups.items() if len(rows) > (1 if is_a_programs else MOST_BY_HAND)}
    found = []
    for answer in answers:
        rows = columns.get(answer.step.kind, []) if answer.step.place.t is not None else []
        if not rows or answer is rows[-1]:
            found.append(sorted(rows, key=lambda row: (row.step.place.episode, row.step.place.t)) or [answer])
    return found


def mark_column(key: Key, rules: Rules, rows: Sequence[Answer], earlier: Sequence[Mark]) -> list[Mark]:
    steps = [row.step for row in rows]
    column = Step("column", Place(), "", "", Stack(*steps), tuple(step.value for step in steps))
    whole = Answer(steps[0].kind, column, tuple(range(len(rows))), tuple(row.entries[0] for row in rows), "")
    judgement = Judgement(key, rules, whole, earlier)
    mark = Mark(whole, "correct") if judgement.is_correct else judgement.mark(())
    marks = [Mark(row, judgement.verdict_alone(at)) for at, row in enumerate(rows)]
    off = [at for at, each in enumerate(marks) if not each.passes]
    if mark.earns:
        return [each if each.passes else mark._replace(answer=each.answer) for each in marks]
    first, last = (rows[at].step.place.t for at in (off[0], off[-1])) if off else (None, None)
    extent = f"Row {first} is the first of {len(off):,} that differ, and row {last} the last."
    if len(off) > 1:  # sums carry an error backwards, fading, so its source is seldom the first row
        worst = rows[max(off, key=lambda at: judgement.entries[at].error(judgement.true[at]))]
        extent += f" Row {worst.step.place.t} differs most: {worst.text}, not {worst.right(Notation())}."
    reasons = (extent if len(off) > 1 else f"Only row {first} differs.", *(mark.reasons if mark.slips else ()))
    for at in off[1:] if mark.slips else ():
        marks[at] = Mark(rows[at], "follow-through", (f"It has the same slip as row {first}, which counts once.",))
    for at in off[:1]:
        marks[at] = mark._replace(answer=rows[at], reasons=reasons)
    return marks
