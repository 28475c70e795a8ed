"""The quantities that a statement's left side may mean, and how sure that reading is."""

import re
from contextlib import suppress

from pgcalc.errors import InputError
from pgcalc.marking.names import StepNames
from pgcalc.marking.vocabulary import Name
from pgcalc.sheets.candidates import STRAINED, Candidate, Shape, costlier
from pgcalc.sheets.catalogue import Catalogue
from pgcalc.sheets.formulas import Formulas
from pgcalc.sheets.headings import When
from pgcalc.sheets.quantities import Item, can_be_marked
from pgcalc.sheets.sides import Side
from pgcalc.sheets.statements import Statement
from pgcalc.working import arrays

_EARLIER_CLAUSES = re.compile(
    r"(?i)^with (?:\w+ ){2,3}(?=the )"
    r"|^.*\b(?:so|and|since|then|with(?! respect)|because|as|that|while|where|but|using|hence) "
)
_PART_OF_A_PHRASE = re.compile(r"(?i)\b(?:of|in|at|wrt|to|by|times|minus|plus|over|from|than)$")
_COPULA = re.compile(r"(?i)\b(?:is|are|was|equals|becomes?)(?: \w+ly| about| then| now| just| therefore)*$")
# Signs that belong to one name: σ², θ_{t+1}, θ^+ and whatever is inside π(…).
_WITHIN_A_NAME = re.compile(
    r"^min ?\(.*\)$|(?:σ|sigma)(?:²|\^2)|[tk] ?\+ ?1|\^\{?\+|(?<=\w)(?<!exp)(?<!ln)(?<!log)\([^()]*\)"
)
_ARITHMETIC = re.compile(
    r"[+*·×²³]|(?:ᵀ|\^T) ?\w|(?<![a-z]{2})-|-(?![a-z]{2})|/(?! ?\(?[d∂])|\^\d|\d\.\d|\\frac(?!\{[d∂])"
    r"|⁻¹|^A ?∇|^(?:π|pi?)\S* ?(?:ln|log)"
)


class Label:
    def __init__(self, statement: Statement, catalogue: Catalogue, names: StepNames, formulas: Formulas) -> None:
        self.statement, self.catalogue, self.names, self.formulas = statement, catalogue, names, formulas
        self.read = catalogue.vocabulary.read
        self.text = ""
        self.candidates: list[Candidate] = []
        self.sure = not statement.hedged  # that the statement says what it is taken to say
        self.loose = False  # people use the name for other things too
        self.misfit = ""  # why the value cannot be that of the step named
        self.exact = False  # it is one of pgcalc's own names

    def settle(self, symbolic: list[Side], begins_with_a_value: bool, shape: Shape) -> None:
        """The first name counts. Later sides stand in for one that is unknown or loose."""
        statement = self.statement
        words = _EARLIER_CLAUSES.sub("", statement.words).strip()
        if statement.headed or begins_with_a_value:
            opens = (
                words == statement.words
                and statement.context == statement.title
                and not _PART_OF_A_PHRASE.search(words)
            )
            if self._add_name(words, shape) and not (statement.headed or opens or _COPULA.search(words)):
                self.sure = False
            words = ""
        for side in symbolic:
            if (known := len(self.candidates)) and not self.loose:
                break
            self._add_side(side, words, shape)
            self.candidates[known:] = costlier(self.candidates[known:], STRAINED if known else 0)
            words = ""
        # A heading may say what the lines under it are, each of which names at most its state or action.
        own = " ".join([statement.words, *(side.text for side in symbolic[:1])])
        for heading in filter(None, (statement.context, statement.title)):
            if (
                not self.candidates
                and self._is_understood(f"{heading} {own}")
                and self._add_name(f"{heading} {own}", shape)
            ):
                self.sure = False

    def _is_understood(self, text: str) -> bool:
        name = self.read(text)
        return bool(name and name.understood)

    def _add_side(self, side: Side, words: str, shape: Shape) -> None:
        if not _ARITHMETIC.search(_WITHIN_A_NAME.sub("σ", side.text)):
            if (
                words
                and not words.endswith("action")
                and self._is_understood(f"{words} {side.text}")
                and self._add_name(f"{words} {side.text}", shape)
            ):
                self.candidates += costlier(self._named(side.text, shape)[1])
                return
            self.sure &= not _PART_OF_A_PHRASE.search(words)
            if self._is_understood(side.text) and self._add_name(side.text, shape):
                self.loose |= words.isalpha() and words.islower() and not self._is_understood(f"{words} {side.text}")
                return
        with suppress(InputError):  # a step with no symbol goes by its formula
            if self.names.find(side.text) and not self._is_understood(side.text) and self._add_name(side.text, shape):
                return
        if found := list(self.formulas.candidates(side, shape)):
            self.sure &= bool(self.candidates) or not self.formulas.is_loose(side)
            self.candidates, self.loose, self.text = self.candidates + found, True, self.text or side.text
        elif not _ARITHMETIC.search(side.text):
            self._add_name(side.text, shape)

    def _add_name(self, text: str, shape: Shape) -> bool:
        name, found = self._named(text, shape) if text else (None, [])
        if name and found and not self.candidates:
            self.text, self.loose = text, name.loose or not name.understood
            self.sure &= name.understood and not self._is_of_another_action(text, name, found[0])
        self.candidates += found
        return bool(found)

    def _is_of_another_action(self, text: str, name: Name, reading: Candidate) -> bool:
        """∇ ln π(wait) is not the score, if the action taken was another."""
        actions = (self.catalogue.vocabulary.labels_in(text) & self.catalogue.actions).difference(name.indexes)
        return "grad_logpi" in name.kinds and bool(actions) and reading.item.taken not in actions

    def _named(self, text: str, shape: Shape) -> tuple[Name | None, list[Candidate]]:
        name, statement = self.read(text), self.statement
        found = self.catalogue.named(name, statement.when, self.formulas.about, shape) if name else []
        if name and statement.role and not name.role:
            moved = self.catalogue.named(name._replace(role=statement.role), statement.when, self.formulas.about, shape)
            if any(each.item.step.before is not None or each.item.role == "change" for each in moved):
                found = [*moved, *costlier(found)]
        with suppress(InputError):
            return self._with_own_name(text, shape, name if name and name.understood else None, found)
        return name, found

    def _with_own_name(
        self, text: str, shape: Shape, name: Name | None, found: list[Candidate]
    ) -> tuple[Name | None, list[Candidate]]:
        """Any step goes by its id, its symbol or its label, unless a heading or the sheet's counting says otherwise."""
        target = self.names.find(text)
        step, readings = target.step, [each for each in found if each.item.step is target.step]
        by_id = text.startswith(step.id) and self.statement.when == When() and not self.catalogue.origin
        agreed = (
            any(each.cost < STRAINED and not (self.catalogue.origin and each.cost > found[0].cost) for each in readings)
            or not (name and found)
            or (name.loose and text == step.symbol)
        )
        fits = shape in (target.shape, (len(target.positions),)) and can_be_marked(step)
        if not fits and not found and not self.candidates:
            self.misfit = (
                f"{text} is {arrays.describe_shape(target.shape) if can_be_marked(step) else 'a formula'} here."
            )
        if not fits or not (by_id or agreed):
            return self.read(text), found
        if by_id:  # pi_1 and theta_new may yet be an entry, or the end of one time step
            found = [] if "[" in text or (step.place.t is not None and not step.labels) else costlier(found)
        self.exact |= not (name and name.loose) or by_id or text == step.symbol or step.kind == "grad_logpi"
        found = found if name else []
        item = readings[0].item if readings else Item("", step)
        name = name._replace(loose=name.loose and not by_id) if name else Name(())
        return name, [Candidate(-1, item, target.positions, target.name), *found]
