"""Finds the statements in plain lines: chains such as μ = θᵀx = -0.5, and numbers that stand in prose."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from pgcalc.marking.vocabulary import WORDS, is_symbol
from pgcalc.sheets.headings import HEADING, When

RELATION = r"~=|:=|[-+]=|=(?!>)=?|[≈≃≅←]|<-+(?![\d.])|~(?=[ ]?-?[\d\[.])"
_TOKEN = re.compile(
    rf"""(?P<heading>{HEADING})
    |(?P<arrow>[-=]+>|[→⇒])
    |(?P<relation>{RELATION})
    |(?P<stop>[<>]=?|[;≤≥≠—?!|\#"“”~]|//|[.:](?!\d)|(?<!\d):|,)
    |(?P<word>(?<![\w\\^])(?:[^\W\d_Ͱ-Ͽ²³¹ᴬ-ᶿ⁰-₟ⱼ]{{2,}}(?:['-][a-z]{{2,}}|'[stmd]\b)*|I(?='|\ [a-z]{{2}})(?:'\w+)?
        |(?:[nN]|\d)-step|\d+(?:st|nd|rd|th)|[aA](?=\ [a-z]{{3}})(?<![-+*/=·×]\ .)(?!\ (?:and|was|minus)))(?![\w^]))
    |(?P<bracket>[(\[{{])
    |(?P<space>\s+)
    |(?P<other>\d*\.?\d+(?:[eE][-+]?\d+)?|\\?[^\W\d]\w*|.)""",
    re.VERBOSE | re.DOTALL,
)
_AHEAD = 300  # characters
_OPERATOR = tuple("+-*/×·⋅^÷")
_PLAIN_NUMBER = re.compile(r"[-+]?[\d.]+(?:/\d+)?%?")
_VALUE = re.compile(r"[-+]?[\d.]+|\[[^\[\]]*\]|\([^()]*[,;][^()]*\)")
# A name and its value, with only space between them.
_NO_EQUALS = re.compile(
    r"((?!(?:ln|log|exp|sqrt) [^,]*$)[^\W\d][\w']*(?:\[[\w,]+\]|\([^()]*\))?|[^\d\s]+(?=\t|  | \[))"
    r"\s+([-+\[(]*\.?\d[-+*/×·^\d.,;\[\]() ]*)"
)
_NAME_AND_EQUALS = re.compile(r"(?:[a-z] )?(?![xφ]|phi|ln|log|exp|sqrt)[^\W\d][\w'^]*(?:\([^()]*\))? ?=")
_EXPONENTIAL = re.compile(r"(?:e\^|exp ?\()[^=\s]+ ?=?")
_ENDS_A_LABEL = re.compile(r"(?:\d{1,3}|[\d.]+ ?%)(?= ?=)")  # the return from step 3 = …
_HAS_VALUE = re.compile(r"(?<![\w^.])(?<![_^]\{)\.?\d|\d\.\d|[¼-¾⅐-⅞]|e\^")
_IS = re.compile(
    r"(?:which |that )?(?:is|are|was|equals?|becomes?|comes (?:out )?(?:to|at)|works out (?:to|at|as)|stays|remains)"
    r"(?: (?:equal|to|at|about|roughly|approximately|just|simply|then|now|still|therefore|also))*"
)
_SUPPOSING = re.compile(
    r"(?i)\b(?:if|would|were|had|without|instead|not|rather|suppose|otherwise|compared?|versus|vs|unlike)\b|n't|^\s*#"
)
_ROLES = dict.fromkeys(("←", "<-", "<--", ":=", "->", "-->", "→"), "new") | {"+=": "update", "-=": "change"}


class Link(NamedTuple):
    text: str
    line: int


@dataclass
class Statement:
    """Expressions that are said to be equal."""

    links: list[Link] = field(default_factory=list)
    words: str = ""  # the prose that leads up to it
    context: str = ""  # what else was said nearby, which may name a state or an action
    title: str = ""  # the last line with no numbers
    when: When = field(default_factory=When)
    headed: bool = False  # the words stand for its left side, as in "TD error = …"
    labelled: bool = False  # its left side may only say what it is about, as in "for θ₁: …"
    role: str = ""  # θ ← … gives the new θ, and θ += … its change
    ends_its_line: bool = False
    is_alone: bool = True  # on its line
    is_last: bool = False  # on the sheet
    hedged: bool = False  # a supposition, or not clearly an equation: by itself it fails no sheet


def has_value(text: str) -> bool:
    """Whether it holds a number other than an index or a power."""
    return bool(_HAS_VALUE.search(text))


def _closings(text: str) -> dict[int, int]:
    """For each bracket that is closed, the place just past its partner."""
    opened, closings = [], {}
    for found in re.finditer(r"[(\[{]|([)\]}])", text):
        if not found[1]:
            opened.append(found.start())
        elif opened:
            closings[opened.pop()] = found.end()
    return closings


class Passage:
    """A line with those that continue it, or a remark in brackets. `when` is the time step in force."""

    def __init__(self, line: int, text: str, when: When, title: str, depth: int = 0) -> None:
        self.line, self.text, self.when, self.title, self.depth = line, text, when, title, depth
        self.statements: list[Statement] = []
        self.statement = Statement(context="" if depth else title)
        self.words: list[str] = []  # prose since the last mathematics
        self.start: int | None = None  # where the open link began
        self.expects = False  # a relation is waiting for its right side
        at, closings = 0, _closings(text)
        while found := _TOKEN.match(text, at):
            kind, end = found.lastgroup, found.end()
            if kind == "bracket":
                end = closings.get(at, end)
                kind = "remark" if self._is_remark(at, end) else "other"
            elif kind == "word" and self._is_mathematics(at, end):
                kind = "other"
            elif self.words and not self.expects and (label := _ENDS_A_LABEL.match(text, at)):
                kind, end = "word", label.end()
            self._take(kind, at, end)
            at = end
        self._end_statement(at)

    def _take(self, kind: str | None, at: int, end: int) -> None:
        token = self.text[at:end]
        if kind == "heading":
            self._end_statement(at)
            self.statement.context = self.title
            self.when = self.when.under(token, self.text[max(0, at - _AHEAD) : at])
        elif kind == "relation" or ((token == ":" or kind == "arrow") and self._introduces_a_value(at, end)):
            self._relate(token, at)
        elif token in ",;" and self._lists_on(at, end):
            pass
        elif kind in ("stop", "arrow"):
            self._end_statement(at)
            if token[0] in "<>≤≥≠":  # what follows is a bound
                self.statement, self.words = Statement(hedged=True), ["beyond"]
        elif kind == "remark":
            self._end_link(at)
            remark = Passage(self._line_of(at), token[1:-1], self.when, self.title, self.depth + 1)
            self.statements, self.when = self.statements + remark.statements, remark.when
        elif kind == "word":
            self._end_link(at)
            self.words.append(token)
        elif kind == "space":
            if self._next_statement_begins(at, end):
                self._end_statement(at)
        elif self.start is None:
            self._begin_link(at)

    def _line_of(self, at: int) -> int:
        return self.line + self.text.count("\n", 0, at)

    def _open_link(self, at: int) -> str:
        return "" if self.start is None else self.text[self.start : at].strip()

    def _beside_operator(self, at: int, end: int) -> bool:
        before, after = self.text[max(0, at - 9) : at].rstrip(), self.text[end : end + 9].lstrip()
        in_a_formula = self.statement.links and not has_value(self._open_link(at)) and after.startswith("=")
        dash = self.text[at:end].casefold() not in WORDS and not in_a_formula  # or else a minus sign
        follows = self.start is not None and before.endswith(_OPERATOR) and not (dash and before.endswith(" -"))
        apart = re.match(r"[-+]\S", after) or (dash and re.match("- [a-z]{3}", after))
        return follows or (after.startswith(_OPERATOR) and not apart)

    def _is_mathematics(self, at: int, end: int) -> bool:
        word = self.text[at:end]
        attached = self.text[end : end + 1] in ("(", "[", "'")
        return attached or is_symbol(word) or ((len(word) > 2 or word in WORDS) and self._beside_operator(at, end))

    def _is_remark(self, at: int, end: int) -> bool:
        if self.depth > 2 or self.text[at - 1 : at].strip() or self._beside_operator(at, end):
            return False
        if not self.statement.links and re.match(rf" *(?:{RELATION})", self.text[end : end + _AHEAD]):
            return False
        inside = list(_TOKEN.finditer(self.text[at + 1 : end - 1]))
        prose = any(each.lastgroup == "word" and not is_symbol(each[0]) for each in inside)
        if prose and self._open_link(at).endswith(("ln", "log", "π", "pi")):
            return False
        after_value = self.text[at - 2 : at] == "  " and has_value(self._open_link(at)) and not self.text[end:].strip()
        return prose or after_value or any(each.lastgroup in ("relation", "heading", "arrow") for each in inside)

    def _introduces_a_value(self, at: int, end: int) -> bool:
        """Whether a colon or an arrow stands between a name and its value."""
        link = self._open_link(at)
        if link[-1:].isdigit() and _ENDS_A_LABEL.match(self.text, end):  # G1:3 = …
            return False
        is_name = link and not self.statement.links and not _PLAIN_NUMBER.fullmatch(link) and link[0] not in "[("
        return bool(self.words or is_name) and self._value_follows(end)

    def _value_follows(self, end: int) -> bool:
        return bool(
            re.match(
                r"\s*[-+\[( ]*\.?\d[\d.\s,+*/×·^()\[\]-]*(?:$|[=≈;%]|(?<=\s)[^\W\d])", self.text[end : end + _AHEAD]
            )
        )

    def _lists_on(self, at: int, end: int) -> bool:
        """Whether a comma parts the entries of a vector that has no brackets."""
        last = re.split(r"[,;]|(?<=[^\W\d]) ", self._open_link(at)[-40:])[-1].strip()
        following = re.match(r" *[-+]?[\d.]+(?:/\d+)?(?: *(?:[,;\n]|$)|\. | +[(a-z])", self.text[end : end + _AHEAD])
        return bool(following and self.text[at - 1] != " " and _PLAIN_NUMBER.fullmatch(last))

    def _next_statement_begins(self, at: int, end: int) -> bool:
        """Only space parts the two statements in μ = -0.5  σ = 0.2."""
        link = self._open_link(at)
        following, is_wide = self.text[end : end + 80], end - at > 1 or self.text[at] == "\t"
        is_value = bool(_VALUE.fullmatch(link))
        if not link or link.endswith(_OPERATOR) or re.match(r"(?:[xφ]|phi)\b(?!\S* ?=)", following):
            return False
        if (is_wide and is_value and re.match(r"[^\W\d]{3}", following)) or (
            link[-1] == "]" and re.match(r"[wθ] \[", following)
        ):
            return True
        if not (self.statement.links or self.statement.headed):
            return False
        if is_wide:
            return bool(re.match(rf"(?:[^\W\d]|[∇∂(])[^=≈←\n]*(?:{RELATION})", following))
        is_parallel = all(map(_EXPONENTIAL.match, (following, *(each.text for each in self.statement.links[-1:]))))
        return is_value and bool(_NAME_AND_EQUALS.match(following) or (is_parallel and self.statement.links))

    def _begin_link(self, at: int) -> None:
        statement, words = self.statement, " ".join(self.words)
        if statement.links and not self.expects:
            is_equal = _IS.fullmatch(words) and self._value_follows(at)
            if is_equal and (len(statement.links) == 1 or words.startswith("which")):
                statement.hedged |= has_value(statement.links[-1].text)
            elif is_equal:  # the density at a = 0.3 is …
                self.words.insert(0, statement.words)
                self._begin_with_words(at)
            else:
                self._begin_with_words(at)
        elif not statement.links and not statement.headed:
            statement.words = words
        elif len(self.words) > 1:
            statement.hedged = True
        self.start, self.words, self.expects = at, [], False

    def _begin_with_words(self, at: int) -> None:
        """A symbol that stands alone among words is one of them, as in "θ for left" or "∇ with respect to θ"."""
        statement, words = self.statement, self.words
        stands_alone = len(statement.links) == 1 and not statement.headed
        if stands_alone and not has_value(statement.links[0].text):
            words = [statement.words, statement.links.pop().text, *words]
        self.words = []
        self._end_statement(at)
        self.statement.words = " ".join(words).strip()
        self.statement.hedged = stands_alone and words in (["and"], ["or"])  # the lower of 2 and 3 = 2

    def _end_link(self, at: int) -> None:
        if self.start is not None:
            self.statement.links.append(Link(self._open_link(at), self._line_of(self.start)))
        self.start = None

    def _relate(self, relation: str, at: int) -> None:
        self._end_link(at)
        if self.words and not self.expects:
            self._begin_with_words(at)
            self.statement.headed = True
        about = self.statement.words.casefold().split()[-1:] in (["for"], ["wrt"])
        self.statement.labelled |= about or relation in (":", "=>", "⇒")
        self.statement.role = self.statement.role or _ROLES.get(relation, "")
        is_range = relation == "~" and any(_PLAIN_NUMBER.fullmatch(each.text) for each in self.statement.links[-1:])
        self.statement.hedged |= relation == "-=" or is_range
        self.words, self.expects = [], True

    def _end_statement(self, at: int) -> None:
        self._end_link(at)
        statement, links = self.statement, self.statement.links
        found = _NO_EQUALS.fullmatch(links[0].text) if links and not statement.headed else None
        if found and (len(links) == 1 or re.search(r"[\d)] ?[-+*/×·]", found[2])):
            statement.hedged |= len(links) > 1 and found[1].isalpha()  # a -0.5 may be a difference
            links[:1] = [links[0]._replace(text=text) for text in found.groups()]
        if links:
            sentence = re.split(r"\.\s", self.text[max(0, at - 300) : at])[-1]
            statement.hedged |= bool(_SUPPOSING.search(sentence))
            statement.ends_its_line = not self.depth and not self.text[at:].strip(" .")
            statement.when, statement.title = self.when, self.title
            self.statements.append(statement)
        said = " ".join(self.words) or (f"{statement.words} {links[0].text}".strip() if len(links) == 1 else "")
        self.statement = Statement(context=said if said and not has_value(said) else statement.context)
        self.words, self.expects = [], False
