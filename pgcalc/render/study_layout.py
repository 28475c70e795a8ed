"""Lays out a training study: its curves, a table for each step size, and the policy that was learned."""

from statistics import fmean, median
from typing import Any

from pgcalc.problem.files import SCHEMA
from pgcalc.problem.writing import written
from pgcalc.render.blocks import Block, Grid, Heading, Paragraph, Style
from pgcalc.render.charts import Chart, Series, drawn
from pgcalc.render.json_output import number, problem_file, value_of
from pgcalc.render.working_layout import given_facts, notes, title
from pgcalc.training.study import Curve, Study
from pgcalc.working.notation import Notation


def _alpha(curve: Curve) -> str:
    alpha = curve.alpha
    if alpha.is_Rational and alpha.p == 1 and alpha.q > 16 and alpha.q & (alpha.q - 1) == 0:
        return f"2^-{alpha.q.bit_length() - 1}"
    return Notation()(alpha)


def learning_chart(study: Study) -> Chart:
    series = [
        Series(f"α = {_alpha(c)}", [(x, y) for x, y in c.typical], list(enumerate(c.mean_return, 1)))
        for c in study.curves
    ]
    best = None if study.best_return is None else (f"best possible, {study.best_return:.2f}", study.best_return)
    heading = f"{' · '.join(study.setup.heading)} · median of {study.size.runs} runs (faint: mean)"
    return Chart(heading, "episode", "return of the median run", series, best)


def lay_out_study(study: Study, style: Style) -> list[Block]:
    setup, size, n = study.setup, study.size, style.prose
    blocks: list[Block] = [*title(setup), given_facts(setup, style)]
    blocks.append(
        Paragraph(
            "Runs", f"{size.runs:,} of {size.episodes:,} episodes for each α, each of at most {size.max_steps:,} steps."
        )
    )
    blocks += [Paragraph("Rules", str(rule)) for rule in setup.rules]
    rows = [
        [
            _alpha(c),
            f"{median(c.final_return):.2f}",
            f"{fmean(c.final_return):.2f}",
            f"{c.stuck_runs:,}",
            f"{c.diverged_runs:,}",
            f"{c.cut_episodes:,}",
        ]
        for c in study.curves
    ]
    blocks += [*drawn(learning_chart(study), style.width), Heading("Return over the last tenth of the episodes")]
    blocks.append(Grid(["α", "Median run", "Mean", "Stuck runs", "Diverged runs", "Episodes cut"], rows))
    first = next(iter(study.curves[0].policy.values()))
    blocks.append(
        Heading(f"The median run's final {first.symbol}" + (f" ({', '.join(first.labels)})" if first.labels else ""))
    )
    columns = [["State", *study.curves[0].policy]]
    columns += [[f"α = {_alpha(c)}", *(n.result(step.value).text for step in c.policy.values())] for c in study.curves]
    head, *body = map(list, zip(*columns, strict=True))
    blocks.append(Grid(head, body))
    said = notes(setup, n)
    if any(curve.cut_episodes for curve in study.curves):
        said.append(
            "An episode is cut at --max-steps, and a run is stuck if most of its last tenth were. "
            "All count in the means."
        )
    if any(curve.diverged_runs for curve in study.curves):
        said.append(
            "A run that diverges keeps its last sound policy and learns no more. It counts in the means. Lower α."
        )
    return blocks + [Paragraph("Note", text) for text in said]


def study_dict(study: Study) -> dict[str, Any]:
    setup = study.setup
    curves = [
        {
            "alpha": number(curve.alpha),
            "mean_return": curve.mean_return,
            "final_return": curve.final_return,
            "median_final_return": median(curve.final_return),
            "median_curve": [{"episode": episode, "return": value} for episode, value in curve.typical],
            "cut_episodes": curve.cut_episodes,
            "stuck_runs": curve.stuck_runs,
            "diverged_runs": curve.diverged_runs,
            "parameters": problem_file(curve.learned),
            "policy": {state: value_of(step) for state, step in curve.policy.items()},
        }
        for curve in study.curves
    ]
    head = {"schema": SCHEMA, "command": "train", "givens": problem_file(setup.givens), "defaults": setup.defaults}
    head |= {"conventions": setup.conventions, "seed": written(setup.givens["seed"]), **study.size._asdict()}
    return head | {"best_return": study.best_return, "curves": curves, "notes": notes(setup, Notation())}
