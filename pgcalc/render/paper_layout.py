"""Lays out a quiz: the paper, and the key with its mark scheme."""

from dataclasses import replace
from fractions import Fraction

from pgcalc.marking.marker import Outcome
from pgcalc.marking.names import Target
from pgcalc.marking.rules import Rules
from pgcalc.quiz.files import Part, Quiz
from pgcalc.quiz.numbers import Numbers, as_text, filled
from pgcalc.quiz.posing import Posed, asked_of
from pgcalc.quiz.stories import in_plain_text, pieces, plain_story
from pgcalc.render.blocks import Block, Chains, Fact, Grid, Heading, Paragraph, Passage, Style, Title
from pgcalc.render.hand_lines import by_hand
from pgcalc.render.tex_notation import TexNotation
from pgcalc.render.wording import asked_for, definitions, given, is_stated, order_of, without_flags
from pgcalc.render.working_layout import as_asked, chain, value_text
from pgcalc.working.arrays import Value
from pgcalc.working.steps import Step

_COMMONEST = 3
_BLANK = "_" * 28


def in_marks(marks: Fraction) -> str:
    return f"{as_text(marks)} mark{'' if marks == 1 else 's'}"


def _facts(story: str, style: Style) -> list[Fact]:
    spelt = str if isinstance(style.inline, TexNotation) else in_plain_text
    return [Fact(spelt(tex), text) for tex, text in pieces(story)]


def _story(story: str, style: Style) -> list[Block]:
    return [Passage("", _facts(paragraph, style)) for paragraph in story.splitlines()]


def _standard(rules: Rules) -> str:
    if rules.tolerance is None:
        return f"to {4 if rules.places is None else rules.places} decimal places"
    size, unit = (rules.tolerance * 100, "%") if rules.relative else (rules.tolerance, "")
    return f"to within {size.normalize():f}{unit}"


def how_to_answer(rules: Rules) -> str:
    return f"Give answers exactly or {_standard(rules)}."


def prompt(part: Part, target: Target, style: Style, usual: Rules | None = None) -> Passage:
    facts = _facts(part.text.replace("\n", " "), style) if part.text else [Fact("", f"Find {asked_for(target)}.")]
    more = [order_of(target), "" if usual in (None, part.rules) else f"Answer {_standard(part.rules)}."]
    facts += [Fact("", f" {sentence}") for sentence in more if sentence]
    return Passage(part.label, facts, f"[{in_marks(part.marks)}]" if part.label else "")


def question_title(posed: Posed) -> str:
    number, title = posed.question.number, plain_story(posed.question.title)
    return ". ".join(filter(None, (f"Question {number}" if number else "", title))) or "Question"


def lay_out_setting(posed: Posed, style: Style) -> list[Block]:
    """All that comes before the parts."""
    blocks = [Heading(question_title(posed)), *_story(posed.question.story, style)]
    if defined := definitions(posed, style):
        blocks.append(Passage("", defined))
    return [*blocks, given(posed, style)]


def lay_out_question(posed: Posed, style: Style, usual: Rules) -> list[Block]:
    blocks, shown = lay_out_setting(posed, style), set[Step]()
    for part, target in posed.asked:
        lines = len(_new_steps(posed, target, shown)) * (len(target.step.value) if len(target.shape) == 2 else 1)
        blocks.append(prompt(part, target, style, usual)._replace(room=min(2 + lines, 14)))
    return blocks


def lay_out_alone(posed: Posed, style: Style) -> list[Block]:
    """A question that is not part of a paper, so it says for itself how to answer."""
    blocks = lay_out_question(posed, style, Rules())
    first_part = len(blocks) - len(posed.targets)
    return [*blocks[:first_part], Paragraph("", how_to_answer(Rules())), *blocks[first_part:]]


def lay_out_paper(quiz: Quiz, paper: list[Posed], numbers: Numbers, style: Style, who: str = "") -> list[Block]:
    blocks: list[Block] = [
        Title(plain_story(filled(quiz.title, numbers))),
        Paragraph("Student", who or f"{_BLANK}   ID: {_BLANK[:14]}"),
        *_story(filled(quiz.instructions, numbers), style),
        Paragraph("", f"The paper carries {in_marks(quiz.total)}. {how_to_answer(quiz.rules)}"),
    ]
    return blocks + [block for posed in paper for block in lay_out_question(posed, style, quiz.rules)]


def _new_steps(posed: Posed, target: Target, shown: set[Step]) -> list[Step]:
    """The steps to a part that no earlier part has shown. Adds them to `shown`."""
    steps = [step for step in posed.leading_to(target.step) if step not in shown and not is_stated(step)]
    shown.update(steps)
    if target.step.term in steps:  # the final parameters only repeat the last step's
        return steps[:-1] if steps[-1] is target.step else steps
    return steps if target.step in steps else [*steps, target.step]


def working_to(posed: Posed, target: Target, shown: set[Step], style: Style) -> Chains:
    """As a person would write it out, with the time beside any step of an episode."""
    chains, style = [], as_asked(posed.working, style)
    with by_hand(posed.working) as lines_of:
        for step in _new_steps(posed, target, shown):
            for line in lines_of(step):
                worked = chain(line, style, brief=True)
                chains.append(replace(worked, label=worked.label + _when(step), note=without_flags(worked.note)))
    return Chains(chains)


def _when(step: Step) -> str:
    episode = f", episode {step.place.episode}" if step.place.episode else ""
    return episode if step.place.t is None else f"{episode}, t = {step.place.t}"


def answer_text(target: Target, style: Style, value: Value = None) -> str:
    """The part that is asked for of a step's value, or of what a slip makes of it."""
    step, value = target.step, target.step.value if value is None else value
    if step.choice is not None:
        return (step.labels or ())[int(value)]
    return value_text(asked_of(target, value), style.prose)


def _common_wrong_answers(target: Target, outcomes: list[Outcome], style: Style) -> list[list[str]]:
    """The likeliest few, each with its reason."""
    right, wrong = answer_text(target, style), dict[str, str]()
    for outcome in outcomes:
        if outcome.shows and len(wrong) < _COMMONEST and (text := answer_text(target, style, outcome.value)) != right:
            wrong.setdefault(text, outcome.hint)
    return [[text, without_flags(hint)] for text, hint in wrong.items()]


def lay_out_solution(posed: Posed, style: Style) -> list[Block]:
    blocks, shown = lay_out_setting(posed, style), set[Step]()
    for (part, target), outcomes in zip(posed.asked, posed.wrong_answers, strict=True):
        blocks += [prompt(part, target, style), working_to(posed, target, shown, style)]
        blocks.append(Paragraph("Answer", answer_text(target, style), "good"))
        if rows := _common_wrong_answers(target, outcomes, style):
            blocks.append(Grid(["Common wrong answer", "Why"], rows))
    return blocks


def lay_out_key(quiz: Quiz, paper: list[Posed], numbers: Numbers, style: Style) -> list[Block]:
    blocks: list[Block] = [Title(f"{plain_story(filled(quiz.title, numbers))} (key)")]
    if numbers:
        blocks.append(Paragraph("Numbers", ", ".join(f"{name} = {number}" for name, number in numbers.items())))
    asked = (pair for posed in paper for pair in posed.asked)
    rows = [[part.label, as_text(part.marks), answer_text(target, style)] for part, target in asked]
    share = f"{float(quiz.follow_through * 100):g}%"
    rule = f"The right method, carried on from an earlier wrong answer, earns {share} of a part's marks."
    blocks += [Heading("Mark scheme"), Grid(["Part", "Marks", "Answer"], rows)]
    blocks.append(Paragraph("", f"The paper carries {in_marks(quiz.total)}. {rule}"))
    return blocks + [block for posed in paper for block in lay_out_solution(posed, style)]
