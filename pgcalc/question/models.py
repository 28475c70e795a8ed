"""A policy or a critic typed as a formula. The text goes through pgcalc's grammar, and is never evaluated."""

import operator
import re
from collections.abc import Callable
from typing import Any

import sympy

from pgcalc import limits
from pgcalc.errors import InputError, MissingGiven, about, quoted
from pgcalc.methods.models import Model, variable
from pgcalc.problem.parser import parse
from pgcalc.problem.syntax import Array, Call, Name, Node, Number, Operation, Style
from pgcalc.question.ledger import Ledger
from pgcalc.working import functions
from pgcalc.working.arrays import Value, describe_shape, is_matrix, shape
from pgcalc.working.notation import subscript

_FUNCTIONS = {"exp": sympy.exp, "ln": sympy.log, "sqrt": sympy.sqrt} | functions.BY_NAME
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "negate": operator.neg,
    "%": lambda a: a / 100,
}  # fmt: skip
_CONSTANTS = {"e": sympy.E, "π": sympy.pi}
_LABEL = re.compile(r"(?<![^;]) *([^\W\d_]+)[^=;]{0,12}=")
_LABELS = {"μ": "μ", "mu": "μ", "mean": "μ", "h": "h", "π": "π", "pi": "π", "v": "V"}
_FORMS = "A formula takes {0}1, {0}2, …, x1, x2, …, + - * / ^, exp, ln, sqrt, tanh, sigmoid, relu, sin and cos."


class _Translator:
    def __init__(self, letter: str, size: int) -> None:
        self.letter, self.size = letter, size
        self.bare_x = False

    def __call__(self, node: Node, power: Any = 1) -> Any:
        """`power` is the product of the exponents that this node is raised to."""
        match node:
            case Number(digits=digits):
                return sympy.Rational(*digits.as_integer_ratio())
            case Name():
                return self.name(node)
            case Call(function=function, argument=argument) if function in _FUNCTIONS:
                inside = self(argument, power)
                return self.raised(sympy.E, inside, power) if function == "exp" else _FUNCTIONS[function](inside)
            case Operation(operator="^", operands=(base, exponent)):
                by = self(exponent, power)
                return self.raised(self(base, self.raised_by(by, power)), by, power)
            case Operation(operator=name, operands=operands) if name in _OPERATIONS:
                return _OPERATIONS[name](*(self(operand, power) for operand in operands))
        found = f"{node.function} is not a function here. " if isinstance(node, Call) else "write out each entry. "
        raise InputError(found + _FORMS.format(self.letter))

    def raised_by(self, exponent: Any, power: Any) -> Any:
        """SymPy works out a power of a number at once, however long that takes."""
        power *= max([1, *(max(abs(number), number.q / 10) for number in exponent.atoms(sympy.Rational))])
        if power > limits.MODEL_POWER:
            raise InputError(f"its exponents multiply to more than {limits.MODEL_POWER}, which is the limit.")
        return power

    def raised(self, base: Any, exponent: Any, power: Any) -> Any:
        if exponent.has(sympy.log):
            self.raised_by(exponent, power)
        return base**exponent

    def name(self, name: Name) -> Any:
        if name.text in _CONSTANTS:
            return _CONSTANTS[name.text]
        letter = {self.letter: "p", "x": "x", "φ": "x"}.get(name.stem)
        if letter is None or name.primes or not (name.subscript or "1").isdecimal():
            raise InputError(f"{quoted(name.text)} is not a name here. {_FORMS.format(self.letter)}")
        place, most = int(name.subscript[:6] or 1), self.size if letter == "p" else limits.VECTOR_ENTRIES
        if not 1 <= place <= most or (letter == "p" and not name.subscript and most > 1):
            raise InputError(f"there is no {name.text}: the entries are {name.stem}1 to {name.stem}{most}.")
        self.bare_x |= letter == "x" and not name.subscript
        return variable(letter, place - 1)


def _without_labels(text: str, output: str) -> str:
    """The formula in "μ(s) = θx". A label for anything else means that another policy was meant."""
    for label in _LABEL.findall(text):
        if _LABELS.get(label.casefold()) != output:
            raise InputError(f"here it gives {output}, not {quoted(label)}. Check --policy, or give the formula alone.")
    return _LABEL.sub("", text)


class ModelReader:
    def __init__(self, givens: Ledger, key: str, parameters: str, output: str) -> None:
        self.key, letter, vector = key, "θ" if parameters == "theta" else "w", givens.peek(parameters)
        if vector is None:
            raise MissingGiven(f"{parameters} is missing. Give the numbers for the {key}, as --{parameters} 0.5,0.25.")
        if type(vector) is not tuple or is_matrix(vector) or len(vector) > limits.MODEL_PARAMETERS:
            raise InputError(f"{parameters}: a {key} takes a vector, with at most {limits.MODEL_PARAMETERS} entries.")
        self.translator = _Translator(letter, len(vector))
        with about(key):
            tree = parse(_without_labels(givens.take(key), output), Style.FORMULA)
            formulas = tuple(map(self.translator, tree.entries if isinstance(tree, Array) else [tree]))
            if any(formula.has(sympy.zoo, sympy.nan, sympy.I) for formula in formulas):
                raise InputError("it divides by zero, or takes the logarithm or the root of a negative number.")
            # The chain rule can copy an argument once for each function that it is inside.
            self.size = len(vector) * sum(sympy.count_ops(formula) + 1 for formula in formulas)
            if self.size > limits.MODEL_SIZE:
                raise InputError(f"its operations times its parameters pass {limits.MODEL_SIZE:,}, which is the limit.")
        used = {symbol.name for formula in formulas for symbol in formula.free_symbols}
        self.features = max((int(name[1:]) + 1 for name in used if name[0] == "x"), default=0)
        for place in range(len(vector)):
            if variable("p", place).name not in used:
                givens.note(f"{letter}{subscript(place + 1)} is not in the {key}, so it has no effect.")
        self.model = Model(formulas, output, letter, parameters, self.size)

    def check(self, x: Value) -> None:
        if is_matrix(x) or len(x) < self.features or (self.translator.bare_x and len(x) > 1):
            named = "a bare x" if self.translator.bare_x else f"x{self.features}"
            raise InputError(f"{self.key}: it uses {named}, but x is {describe_shape(shape(x))}.")
