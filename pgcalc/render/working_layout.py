"""Lays out a worked problem: the givens, each step, a summary, the notes and the result."""

from collections.abc import Iterator
from itertools import count, groupby
from typing import Any

from pgcalc.errors import listed
from pgcalc.problem.episodes import Draw, Episode
from pgcalc.problem.givens import GIVENS
from pgcalc.problem.numbers import Table
from pgcalc.question.columns import COLUMN_KEYS
from pgcalc.render.blocks import Block, Chain, Chains, Fact, Facts, Grid, Heading, Paragraph, Style, Title
from pgcalc.render.hand_lines import Part, by_hand
from pgcalc.render.row_lines import moved_rows
from pgcalc.tutor.conventions import comparisons
from pgcalc.working.arrays import Value, entries, is_matrix
from pgcalc.working.interval import Approx
from pgcalc.working.notation import Notation
from pgcalc.working.numerals import operand
from pgcalc.working.steps import Step, Summary, Working, say
from pgcalc.working.terms import Quantity, Typical

STEP_CHOICES = ("auto", "all", "summary")
_SHOWN_IN_FULL_UP_TO = 12
_FIRST_FEW = 3
_LONGEST_SUBSTITUTION = 500
_GIVEN_PLACES = 20
_COLUMNS = ("rewards", "values", "preferences", "old-preferences", *COLUMN_KEYS)
# Givens that the title, the rules or the steps already show.
_SAID_ELSEWHERE = (
    "title",
    "find",
    "algorithm",
    "policy",
    "gamma-t",
    "updates",
    "loss",
    "transitions",
    "env",
    "carry",
    "natural",
)


def _relation(exact: bool) -> str:
    return "=" if exact else "≈"


def _symbol(n: Notation, symbol: str) -> str:
    return n.symbol(symbol)[0]


def left_side(step: Step, n: Notation) -> str:
    return _symbol(n, step.symbol) if step.symbol else n.spell(step.term.write).text


def result_links(step: Step, n: Notation, after_exact: bool = True) -> list[tuple[str, str]]:
    """The value to the chosen places, after its fraction or closed form if that is short and says more."""
    if isinstance(step, Part):  # just as it is put into the next line
        text, exact = n.spell(step.write, numbers=True)
        return [(_relation(exact and after_exact), text)]
    rounded = n.result(step.value)
    full = rounded if Approx in map(type, entries(step.value)) else n.in_full(step.value)
    after_exact = after_exact and not step.carried
    links = [(_relation(after_exact), full.text)] if full.exact and full.text != rounded.text else []
    return [*links, (_relation(rounded.exact and (after_exact or bool(links))), rounded.text)]


def chain(step: Step, style: Style, number: int | None = None, brief: bool = False, names: bool = False) -> Chain:
    n = style.display
    note = say(step.note, style.prose)
    if step.choice is not None:
        return Chain(number, step.label, [("", _symbol(n, step.symbol))], note, word=step.choice)
    formula, numbers = n.spell(step.term.write), n.spell(step.term.write, numbers=True)
    links = [("", _symbol(n, step.symbol))] if step.symbol else []
    links.append((_relation(formula.exact), formula.text))
    exact = numbers.exact and not (step.carried and isinstance(step.term, Typical))
    short = len(numbers.text) <= _LONGEST_SUBSTITUTION  # no notation is shorter than the plain one
    fits = short or not brief or len(style.prose.spell(step.term.write, numbers=True).text) <= _LONGEST_SUBSTITUTION
    if fits and not isinstance(step.term, Step):  # one that only renames another has nothing to put in
        links.append((_relation(exact), numbers.text))
    results = result_links(step, n, exact)
    distinct = [links[0]]
    for link in links[1:] + results:
        if link[1] != distinct[-1][1]:
            distinct.append(link)
    distinct[0] = ("", distinct[0][1])
    named = step.labels and type(step.value) is tuple and (names or is_matrix(step.value) or step.kind.startswith("pi"))
    return Chain(number, step.label, distinct, note, names=tuple(step.labels or ()) if named else ())


def _stated(n: Notation, symbol: str, value: Value) -> str:
    text, exact = n.in_full(value, _GIVEN_PLACES)
    return f"{_symbol(n, symbol)} {_symbol(n, _relation(exact))} {text}"


def episode_text(episode: Episode, n: Notation) -> str:
    def action(taken: str | Draw) -> str:
        return taken if isinstance(taken, str) else f"{taken.key} = {n(taken.value)}"

    steps = zip(episode.states, episode.actions, episode.rewards, strict=False)
    last = episode.states[len(episode.rewards) :] or ("terminal",)
    text = " → ".join([*(f"({state}, {action(taken)}, {n(reward)})" for state, taken, reward in steps), *last])
    return f"{text} (terminal)" if episode.said_terminal else text


def _facts_for(key: str, value: Any, style: Style, brief: bool) -> Iterator[Fact]:
    symbol, n = GIVENS[key].symbol, style.inline
    if key == "episode":
        if brief:
            yield Fact("", f"episode: {sum(len(episode.rewards) for episode in value):,} steps, in the summary")
        else:
            for number, episode in enumerate(value, 1):
                label = f"episode {number}" if len(value) > 1 else "episode"
                yield Fact("", f"{label}: {episode_text(episode, style.prose)}")
    elif isinstance(value, Table):
        for name, entry in zip(value.names, value.values, strict=True):
            yield Fact("", _stated(style.prose, f"{symbol}({name})", entry))
    elif value is True:
        yield Fact("", {"terminal": "the last state is terminal", "learn-sigma": "the spread is learned"}.get(key, key))
    elif isinstance(value, str | int):
        yield Fact("", f"{symbol or key} = {value}")
    elif GIVENS[key].kind == "names" or (key == "taken" and not brief):
        yield Fact("", f"{key}: {', '.join(value)}")
    elif brief and key in _COLUMNS and type(value) is tuple and (key == "taken" or len(value) > _SHOWN_IN_FULL_UP_TO):
        yield Fact("", f"{key}: {len(value):,} of them")
    else:
        yield Fact(_stated(n, symbol, value[0] if type(value) is tuple and len(value) == 1 else value))


def given_facts(working: Working, style: Style, brief: bool = False) -> Facts:
    facts = []
    rows = working.givens.get("theta-rows") if working.theta_rows else None
    left_out = {*working.unused, *_SAID_ELSEWHERE, *(["actions"] if rows == "actions" else [])}
    for key in GIVENS:
        if key == "theta-rows" and rows:
            label = "actions, as θ's rows" if rows == "actions" else "θ's rows"
            facts.append(Fact("", f"{label}: {', '.join(working.theta_rows)}"))
        elif key in working.givens and key not in left_out:
            remark = " (default)" if key in working.defaults else ""
            facts += [Fact(f.math, f.text + remark) for f in _facts_for(key, working.givens[key], style, brief)]
        facts += [
            Fact(_stated(style.inline, known.symbol, known.value)) for known in working.implied if known.id == key
        ]
    return Facts("Given", facts)


def title(working: Working) -> list[Block]:
    heading = " · ".join(working.heading)
    if "title" in working.givens:
        return [Title(working.givens["title"]), Paragraph("", heading, "quiet")]
    return [Title(heading)]


def value_text(value: Value, n: Notation) -> str:
    text, exact = n.result(value)
    return text if exact else f"≈{text}"


def _cell(cell: Quantity | str, n: Notation) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Step) and (rows := moved_rows(cell)) is not None:
        return "; ".join(f"{name}: {value_text(row, n)}" for name, row in rows.items()) or "0"
    return value_text(cell.value, n)


def _summary(summary: Summary, n: Notation) -> list[Block]:
    return [Heading(summary.heading), Grid(summary.columns, [[_cell(cell, n) for cell in row] for row in summary.rows])]


def notes(working: Working, n: Notation, compared: bool = True) -> list[str]:
    said = [*(comparisons(working, n) if compared else ()), *(say(note, n) for note in working.notes)]
    if "carry" in working.givens:
        said.append(f"Each step is rounded to {working.givens['carry']} places and carried on, as on paper.")
    if missing := working.missing():
        symbols = listed(GIVENS[key].symbol for key in missing)
        stay = "stays a symbol" if len(missing) == 1 else "stay symbols"
        said.insert(0, f"{symbols} {stay}. For a number, give {listed(f'--{key}' for key in missing)}.")
    return said


def result_facts(working: Working, style: Style) -> Facts:
    facts = []
    for step in working.results:
        if step.choice is not None:
            facts.append(Fact("", f"{step.symbol} = {step.choice}"))
            continue
        n = style.inline
        links = " ".join(f"{_symbol(n, relation)} {text}" for relation, text in result_links(step, n))
        which = f" ({step.place.state})" if step.place.state else ""
        if step.place.episode:
            which += f" (episode {step.place.episode})"
        facts.append(Fact(f"{left_side(step, n)} {links}", which))
    return Facts("Result", facts, "good")


def _restates_a_given(step: Step, working: Working) -> bool:
    same_symbol = type(step.term) is Quantity and step.term.symbol == step.symbol
    return same_symbol and not step.note and step not in working.results


def _numbers_in(given: Any) -> Iterator[Any]:
    if isinstance(given, Table | tuple):
        for entry in given.values if isinstance(given, Table) else given:
            yield from _numbers_in(entry)
    elif hasattr(given, "is_Rational"):
        yield given


def as_asked(working: Working, style: Style) -> Style:
    """In decimals, if the question has decimals and no fraction or closed form that asks for exact working."""
    numbers = {a for a in _numbers_in(tuple(working.givens.values())) if not (a.is_Rational and a.q == 1)}
    if numbers and all(a.is_Rational and "/" not in operand(a, 0).text for a in numbers):
        return style.in_decimals()
    return style


def _worked(working: Working, shown: list[Step], style: Style, brief: bool) -> list[Block]:
    blocks: list[Block] = []
    numbers, results = count(1), set(working.results)
    with by_hand(working) as lines_of:
        for heading, group in groupby(shown, key=lambda step: step.place.heading):
            if heading:
                blocks.append(Heading(say(heading, style.prose)))
            lines = [(line, step in results) for step in group for line in lines_of(step)]
            blocks.append(Chains([chain(line, style, next(numbers), brief, named) for line, named in lines]))
    return blocks


def lay_out(working: Working, style: Style, steps: str = "auto") -> list[Block]:
    repeats = max((step.place.rank or 0 for step in working.steps.values()), default=0) + 1
    brief = (
        bool(working.summaries)
        and repeats > 1
        and (steps == "summary" or (steps == "auto" and repeats > _SHOWN_IN_FULL_UP_TO))
    )
    most = repeats if not brief else 0 if steps == "summary" else _FIRST_FEW
    givens = given_facts(working, style, brief)
    blocks: list[Block] = [*title(working), givens] if givens.facts else title(working)
    exact_style, style = style, as_asked(working, style)  # the result alone keeps the exact form
    if working.rules:
        blocks.append(Paragraph("Rules", " ".join(say(rule, style.prose) for rule in working.rules)))
    shown = [
        s
        for s in working.steps.values()
        if (s.place.rank is None or s.place.rank < most) and not _restates_a_given(s, working)
    ]
    shown = [step for step in shown if steps == "all" or not step.place.optional]
    if working.summaries:  # the final values repeat the last step's, and the result gives them
        shown = [step for step in shown if not (isinstance(step.term, Step) and step.kind.endswith("_new"))]
    blocks += _worked(working, shown, style, steps != "all")
    if brief and most:
        blocks.append(
            Paragraph("", f"The first {most} of {repeats:,} are worked above; --steps all works every one.", "quiet")
        )
    for summary in working.summaries:
        blocks += _summary(summary, style.prose)
    blocks += [Paragraph("Note", text) for text in notes(working, style.prose)]
    if len(working.results) <= _SHOWN_IN_FULL_UP_TO or not working.summaries:
        blocks.append(result_facts(working, exact_style))
    return blocks


def bare_results(working: Working, digits: int) -> list[str]:
    n = Notation(digits)
    return [step.choice or n.result(step.value).text for step in working.results]
