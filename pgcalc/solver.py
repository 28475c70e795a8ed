"""A problem's way through the stages: resolve the question, work its plan, and explain the working."""

from collections.abc import Callable

from pgcalc import limits
from pgcalc.errors import InputError
from pgcalc.methods.running import run
from pgcalc.problem.problem import Problem
from pgcalc.question.handover import next_problem
from pgcalc.question.resolve import resolve
from pgcalc.tutor import conventions
from pgcalc.tutor.refusals import refusal
from pgcalc.tutor.remarks import remarks
from pgcalc.tutor.step_notes import Context, annotate
from pgcalc.working.interval import BITS
from pgcalc.working.steps import Working


def solve(command: str, problem: Problem, progress: Callable[[int, int], None] | None = None) -> Working:
    question = resolve(command, problem)
    outline, in_force = question.outline, question.outline.conventions
    try:
        worked = run(outline.plan, problem.get("carry"), min(limits.BITS, limits.WORK_BITS // outline.cost), progress)
    except ArithmeticError as error:
        raise InputError(refusal(error, question.givens)) from None
    token = BITS.set(worked.bits)
    try:
        annotate(Context(question, worked.steps))
        notes, following = remarks(question, worked), next_problem(question, worked.steps)
    finally:
        BITS.reset(token)
    return Working(
        command,
        heading=list(outline.heading),
        givens=question.givens,
        defaults=list(question.defaults),
        unused=list(question.unused),
        implied=list(question.implied),
        theta_rows=question.theta_rows,
        conventions=in_force.by_key() if in_force else {},
        rules=[*outline.rules, *(conventions.rules(in_force) if in_force else ())],
        alternatives=list(conventions.alternatives(in_force)) if in_force else [],
        steps=worked.steps,
        summaries=worked.summaries,
        results=worked.results,
        notes=notes,
        next=following,
        symbols=question.symbols,
        bits=worked.bits,
        cost=outline.cost,
    )
