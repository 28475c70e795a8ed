"""What the Python API returns. Each result can be shown in every format."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from pgcalc import limits
from pgcalc.errors import InputError, about
from pgcalc.problem.readers import read_choice, whole_number
from pgcalc.render import json_output
from pgcalc.render.blocks import Block, Style
from pgcalc.render.formats import writer
from pgcalc.render.working_layout import STEP_CHOICES, lay_out
from pgcalc.working.notation import Notation
from pgcalc.working.steps import Working

if TYPE_CHECKING:
    from pgcalc.marking.marker import Marker, Marks
    from pgcalc.marking.rules import Rules
    from pgcalc.sheets.sheet import MarkedSheet
    from pgcalc.training.study import Study

Format = Literal["table", "json", "markdown", "latex"]
FORMATS: tuple[str, ...] = get_args(Format)


def read_digits(digits: object) -> int:
    with about("digits"):
        return whole_number(0, limits.PLACES)(digits)


class Output:
    """Something that can be shown in every format."""

    def lay_out(self, style: Style, steps: str = "auto") -> list[Block]:
        raise NotImplementedError

    def to_dict(self, digits: int = 4) -> dict[str, Any]:
        """What --json prints."""
        raise NotImplementedError

    def json_pieces(self, digits: int, ascii_only: bool) -> Iterator[str]:
        yield json.dumps(self.to_dict(digits), ensure_ascii=ascii_only) + "\n"

    def render(
        self, format: Format = "table", *, digits: int = 4, steps: str = "auto", width: int = 80, fragment: bool = False
    ) -> str:
        """The text that the command line prints with these options."""
        digits, steps, chosen = read_digits(digits), read_choice(steps, STEP_CHOICES), read_choice(format, FORMATS)
        if chosen == "json":
            return "".join(self.json_pieces(digits, ascii_only=False))
        return writer(chosen, digits, fragment, width).document(lambda style: self.lay_out(style, steps))

    def __repr__(self) -> str:
        return self.render().rstrip()

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


class SolvedStep(NamedTuple):
    label: str
    formula: str
    substituted: str
    exact: Any
    value: Any
    uses: list[str]
    note: str
    labels: list[str] | None = None


class Solution(Output):
    """A worked problem."""

    def __init__(self, working: Working) -> None:
        self.working = working
        self._markers: dict[Rules, Marker] = {}

    def __reduce__(self) -> tuple[type, tuple[Working]]:
        return Solution, (self.working,)  # without what it has cached

    @cached_property
    def steps(self) -> dict[str, SolvedStep]:
        """Every step by id, in working order."""
        n = Notation()
        return {id: SolvedStep(**json_output.step_entry(step, n)) for id, step in self.working.steps.items()}

    @property
    def result(self) -> dict[str, Any]:
        """The command's results by id, as floats and lists of floats."""
        return {step.id: json_output.value_of(step) for step in self.working.results}

    @property
    def next(self) -> dict[str, Any] | None:
        """The givens for carrying on from the new parameters; None if they hold a symbol."""
        return None if self.working.next is None else json_output.problem_file(self.working.next)

    def lay_out(self, style: Style, steps: str = "auto") -> list[Block]:
        return lay_out(self.working, style, steps)

    def to_dict(self, digits: int = 4) -> dict[str, Any]:
        return json_output.as_dict(self.working, read_digits(digits))

    def json_pieces(self, digits: int, ascii_only: bool) -> Iterator[str]:
        return json_output.json_pieces(self.working, digits, ascii_only)

    def marker(self, places: Any = None, tolerance: Any = None) -> "Marker":
        from pgcalc.marking.marker import Marker
        from pgcalc.marking.rules import Rules

        rules = Rules.read(places, tolerance)
        if rules not in self._markers:
            self._markers[rules] = Marker(self.working, rules)
        return self._markers[rules]

    def check(self, answers: Any, *, places: Any = None, tolerance: Any = None) -> "Report":
        """Mark answers: a mapping by step, a sheet's text, a list of ID=VALUE, or the first result's value."""
        from pgcalc.marking.lines import answers_in, named_answers

        marker = self.marker(places, tolerance)
        if isinstance(answers, str):
            from pgcalc.marking.dumps import dumped, mark_dump
            from pgcalc.sheets.sheet import mark_sheet

            if table := dumped(marker.names, answers):
                return Report(self.working, mark_dump(marker, table))
            return SheetReport(self.working, mark_sheet(marker, answers))
        if isinstance(answers, Mapping):
            read = [each for name, value in answers.items() for each in named_answers(marker.names, str(name), value)]
        elif isinstance(answers, list | tuple) and all(isinstance(line, str) for line in answers):
            read = [each for line in answers for each in answers_in(marker.names, line)]
        else:
            read = named_answers(marker.names, "", answers)
        if not read:
            raise InputError("there are no answers to mark.")
        return Report(self.working, marker.mark(read))


class Report(Output):
    """One student's marks."""

    def __init__(self, working: Working, marks: "Marks") -> None:
        self.working, self._marks = working, marks

    @property
    def passed(self) -> bool:
        return self._marks.passed

    @property
    def marks(self) -> dict[str, dict[str, Any]]:
        """For each answer: its text, its verdict, the slips that reproduce it, and a hint."""
        from pgcalc.render.marks_layout import marks_entry

        return marks_entry(self._marks)["marks"]

    def lay_out(self, style: Style, steps: str = "auto") -> list[Block]:
        from pgcalc.render.marks_layout import lay_out_marks

        return lay_out_marks(self.working, self._marks, style)

    def to_dict(self, digits: int = 4) -> dict[str, Any]:
        from pgcalc.render.marks_layout import marks_entry

        output = json_output.as_dict(self.working, read_digits(digits))
        return output | {"notes": output["notes"] + self._marks.notes} | marks_entry(self._marks)


class SheetReport(Report):
    """One student's working, marked line by line."""

    def __init__(self, working: Working, sheet: "MarkedSheet") -> None:
        super().__init__(working, sheet.marks)
        self._sheet = sheet

    @property
    def passed(self) -> bool:
        return self._sheet.passed

    @property
    def lines(self) -> list[dict[str, Any]]:
        """For each line of working: its number, its verdict, its step, the slips that reproduce it, and a hint."""
        from pgcalc.render.sheet_layout import sheet_entry

        return sheet_entry(self._sheet)["lines"]

    @property
    def first_wrong_line(self) -> int | None:
        return self._sheet.first_wrong_line

    def lay_out(self, style: Style, steps: str = "auto") -> list[Block]:
        from pgcalc.render.sheet_layout import lay_out_sheet

        return lay_out_sheet(self.working, self._sheet, style)

    def to_dict(self, digits: int = 4) -> dict[str, Any]:
        from pgcalc.render.sheet_layout import sheet_entry

        return super().to_dict(digits) | sheet_entry(self._sheet)


class Lesson(Output):
    """A derivation."""

    def __init__(self, topic: str) -> None:
        from pgcalc.methods.theory.derivations import DERIVATIONS

        with about("topic"):
            self.topic = read_choice(topic, tuple(DERIVATIONS))
        self.derivation = DERIVATIONS[self.topic]()

    def lay_out(self, style: Style, steps: str = "auto") -> list[Block]:
        from pgcalc.render.lesson_layout import lay_out_derivation

        return lay_out_derivation(self.derivation, style)

    def to_dict(self, digits: int = 4) -> dict[str, Any]:
        from pgcalc.render.lesson_layout import derivation_dict

        return derivation_dict(self.topic, self.derivation)


class Formulas(Output):
    """A revision sheet."""

    def __init__(self, topic: str | None) -> None:
        from pgcalc.revision.sheet import CHOICES, sheet

        with about("topic"):
            self.topic = None if topic is None else read_choice(topic, CHOICES)
        self.sheet = sheet(self.topic)

    def lay_out(self, style: Style, steps: str = "auto") -> list[Block]:
        from pgcalc.render.revision_layout import lay_out_formulas

        return lay_out_formulas(self.sheet, style)

    def to_dict(self, digits: int = 4) -> dict[str, Any]:
        from pgcalc.render.revision_layout import formulas_dict

        return formulas_dict(self.sheet)


class Training(Output):
    """Learning curves."""

    def __init__(self, study: "Study") -> None:
        self.study = study

    @property
    def curves(self) -> list[dict[str, Any]]:
        return self.to_dict()["curves"]

    def save_plot(self, path: str | PathLike[str]) -> None:
        """Write the curves as a PNG or an SVG."""
        from pgcalc.render.charts import check_picture_path, save
        from pgcalc.render.study_layout import learning_chart

        check_picture_path(fspath(path))
        save(learning_chart(self.study), fspath(path))

    def lay_out(self, style: Style, steps: str = "auto") -> list[Block]:
        from pgcalc.render.study_layout import lay_out_study

        return lay_out_study(self.study, style)

    def to_dict(self, digits: int = 4) -> dict[str, Any]:
        from pgcalc.render.study_layout import study_dict

        return study_dict(self.study)
