"""What a statement claims: a value, and the quantities that it may be the value of."""

from pgcalc.marking.names import StepNames
from pgcalc.sheets.candidates import STRAINED, Candidate
from pgcalc.sheets.catalogue import Catalogue
from pgcalc.sheets.formulas import Formulas
from pgcalc.sheets.labels import Label
from pgcalc.sheets.sides import Side
from pgcalc.sheets.statements import Statement, has_value


class Claim:
    def __init__(self, statement: Statement, catalogue: Catalogue, names: StepNames) -> None:
        self.statement, self.when = statement, statement.when
        self.sides = list(map(Side, statement.links))
        self.numeric = [side for side in self.sides if side.entries]
        self.right_sides = self.sides if statement.headed or self.sides[0].entries else self.sides[1:]
        self.is_worked = len(self.numeric) > 1
        labels_in = catalogue.vocabulary.labels_in
        self.formulas = Formulas(catalogue, self.when, labels_in(statement.words) or labels_in(statement.context))
        self.value = self._value()

        label = Label(statement, catalogue, names, self.formulas)
        symbolic = [side for side in self.sides if not side.entries and self.value and side.link is not self.value.link]
        if self.value:
            label.settle(symbolic, bool(self.sides[0].entries), self.value.shape)
        self.label, self.candidates, self.is_exact = label.text, label.candidates, label.exact
        self.misfit = "" if self.candidates else label.misfit
        self.likely = [each for each in self.candidates if each.cost < STRAINED]
        # A value with the problem's own numbers put in is only a guess at theirs, unless those are symbols.
        self.sure = label.sure and (not self.value or self.value in self.numeric or self.value.is_symbolic)
        # Words before working may only say what it is about: "spread: …" may be the spread's gradient.
        is_a_topic = bool(self.label) and (statement.labelled or not (symbolic or label.exact))
        self.loose = label.loose or (is_a_topic and len(self.right_sides) > 1)
        self.is_named = bool(self.likely) and self.sure
        # All that its line says, and readable throughout.
        is_readable = all(side.node for side in self.sides)
        is_finished = self.is_worked or not (self.value and self.value.is_worked)
        self.is_plain = statement.is_alone and is_readable and is_finished and not self.loose
        # It only gives a value to one of pgcalc's own names, and so leaves nothing to interpret.
        stands_out = statement.is_alone or self.label in names.working.steps
        self.is_answer = label.exact and not label.loose and len(self.right_sides) == 1 and stands_out

    @property
    def topic(self) -> list[Candidate]:
        """What the words before it on its line name, as in "Score for σ: …"."""
        catalogue, statement = self.formulas.catalogue, self.statement
        name = catalogue.vocabulary.read(statement.context) if statement.context != statement.title else None
        found = catalogue.named(name, self.when, self.formulas.about, self.value.shape) if name and self.value else []
        return [each for each in found if each.cost < STRAINED]

    def _value(self) -> Side | None:
        """The last side that comes to numbers, if need be with the problem's own put in for its names."""
        last = self.sides[-1]
        mixed = not last.entries and self.right_sides and has_value(last.text)
        if mixed and (filled := self.formulas.filled_in(last)).entries:
            return filled
        return self.numeric[-1] if self.numeric else None
