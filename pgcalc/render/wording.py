"""A question in an exam's words: what is asked for, and the definitions that a student needs."""

import re
from dataclasses import replace

from pgcalc.marking.names import Target
from pgcalc.problem.givens import GIVENS
from pgcalc.quiz.posing import Posed
from pgcalc.render import glossary
from pgcalc.render.blocks import Fact, Facts, Style
from pgcalc.render.working_layout import given_facts
from pgcalc.working.arrays import is_matrix, shape
from pgcalc.working.notation import Notation
from pgcalc.working.steps import Step, say
from pgcalc.working.terms import Quantity

# Steps that define the model, as against those whose formulas a student should know.
_DEFINED = {"mu": "mean", "sigma": "spread", "preferences": "preferences", "pi": "probabilities"}
_NAMED_BY_FORMULA = ("deviation", "factor")
_FLAG = r"--[a-z]"


def without_flags(text: str) -> str:
    """Without the remarks and sentences that speak of the command line."""
    text = re.sub(rf" \([^()]*{_FLAG}[^()]*\)", "", text)
    return " ".join(sentence for sentence in re.split(r"(?<=\.) ", text) if not re.search(_FLAG, sentence))


def for_a_student(hint: str) -> str:
    """The marker's hint, for someone who has seen neither pgcalc's step ids nor its flags."""
    hint = re.sub(r" ?To narrow it down, .*", "", without_flags(hint))
    hint = re.sub(r" for \w+, where it should", " in an earlier line, where it should", hint)
    return re.sub(r"\b[A-Za-z]\w*\[([^\]]*[^\] ])\](?=[ ,.])", r"entry (\1)", hint)


def asked_for(target: Target) -> str:
    """As in "the mean μ at t = 1"."""
    step = target.step
    label = step.label if step.label[:2].isupper() else step.label[0].lower() + step.label[1:]
    symbol = Notation().spell(step.term.write).text if step.kind in _NAMED_BY_FORMULA else step.symbol
    text = f"the {label}" if label.startswith(("new ", "change in ")) else f"the {label} {symbol}".rstrip()
    text = text.replace("the standardised", "the standardised signal")
    if step.place.t is not None and not re.search("[₀-₉]", text):
        text += f" {'after the step ' if step.kind.endswith('_new') else ''}at t = {step.place.t}"
    if step.place.episode:
        text += f" in episode {step.place.episode}"
    if step.state and step.id != step.kind and step.place.t is None:
        text += f" in the state {step.state}"
    if target.shape == shape(step.value):
        return text
    row, column = divmod(target.positions[0], len(step.value[0]) if is_matrix(step.value) else 1)
    which = f"for {step.labels[row]}" if step.labels else str(row + 1)
    if step.kind == "pi" and step.labels and text.startswith("the probabilities π"):
        return text.replace("probabilities π", f"probability of {step.labels[row]}")
    if not is_matrix(step.value):
        return f"the entry {which} of {text}"
    return f"{'the' if target.shape else f'entry {column + 1} in the'} row {which} of {text}"


def order_of(target: Target) -> str:
    """A sentence that says how the entries of an answer are set out, if they have names."""
    labels = target.step.labels
    if not labels or not target.shape or target.shape != shape(target.step.value):
        return ""
    return f"Give the {'rows' if len(target.shape) == 2 else 'entries'} in the order {', '.join(labels)}."


def _formula(step: Step, style: Style) -> str:
    n = style.inline
    return f"{n.symbol(step.symbol)[0]} = {n.spell(step.term.write).text}"


def is_stated(step: Step) -> bool:
    return isinstance(step.term, Quantity) and step.term.symbol in (step.symbol, step.symbol.rstrip("₀₁₂₃₄₅₆₇₈₉"))


def _policy(posed: Posed, first: dict[str, Step], style: Style) -> list[Fact]:
    gaussian = not first.keys().isdisjoint(("mu", "deviation"))
    if not gaussian and first.keys().isdisjoint(("preferences", "pi")):
        return []
    name = posed.working.heading[0].split()[0].lower()
    text = "Actions are drawn from a Gaussian, N(μ, σ²)" if gaussian else f"The policy is a {name}"
    if not gaussian and name not in ("softmax", "sigmoid"):
        text = "The policy chooses among discrete actions"
    kinds = [kind for kind in _DEFINED if kind in first and not is_stated(first[kind])]
    if "theta" not in posed.working.givens:  # then μ or h is stated, and stands in for θ
        kinds = [kind for kind in kinds if not isinstance(first[kind].term, Quantity)]
    facts = [Fact("", text)]
    for place, kind in enumerate(kind for kind in kinds if not (gaussian and kind == "pi")):
        facts += [Fact("", f"{' and' if place else ', with'} {_DEFINED[kind]} "), Fact(_formula(first[kind], style))]
    return [*facts, Fact("", ". ")]


def _layout(posed: Posed, first: dict[str, Step]) -> list[str]:
    """What the entries of θ and x stand for."""
    givens, said = posed.working.givens, []
    actions = next((first[kind].labels for kind in ("pi", "preferences") if kind in first), None) or ()
    formula = Notation().spell(first["preferences"].term.write).text if "preferences" in first else ""
    if "x(s,·)" in formula:
        said.append(f"The features x(s,·) have a row x(s,a) for each action: {', '.join(actions)}.")
    elif is_matrix(givens.get("theta", 0)) and actions:
        rows = "column" if givens.get("theta-rows") in ("states", "features") else "row"
        said.append(f"θ has a {rows} for each action: {', '.join(actions)}.")
    elif actions and "sigmoid" in posed.working.heading[0].lower():
        said.append(f"The first probability is that of {actions[0]}.")
    elif len(actions) > 1:
        said.append(f"The actions are in the order {', '.join(actions)}.")
    if "mu" in first and shape(first["mu"].value):
        said.append("Each entry of the action is drawn independently, with its own entry of μ.")
    if "pi" in first and is_stated(first["pi"]) and not shape(first["pi"].value) and "theta" in givens:
        said.append("π is the probability of the action taken, and θ holds that action's own weights.")
    lane = ("left", "center", "right") if posed.working.heading[0] == "Lane keeping" else ()
    if (states := givens.get("states", lane)) and "features" not in givens and first.keys() & {"V", *_DEFINED}:
        said.append(f"The features x are one-hot, in the order {', '.join(states)}.")
    return said


def _in_words(posed: Posed) -> dict[str, str]:
    givens = posed.working.givens
    return {
        key: text
        for (key, word), text in glossary.CHOICES.items()
        if str(givens.get(key)) == word and key not in posed.working.unused
    }


def given(posed: Posed, style: Style) -> Facts:
    """The givens that the definitions have not already put into words or formulas, with none marked as a default."""
    left_out = [*posed.working.unused, *_in_words(posed), "model", "critic-model", "natural"]
    return given_facts(replace(posed.working, defaults=[], unused=left_out), style)


def definitions(posed: Posed, style: Style) -> list[Fact]:
    """The policy, the critic and the conventions, as far as the parts depend on them."""
    working, first = posed.working, dict[str, Step]()
    for step in posed.leading_to(*(target.step for target in posed.targets)):
        first.setdefault(step.kind, step)
    givens = {key: value for key, value in working.givens.items() if key not in working.unused}
    facts = _policy(posed, first, style)
    facts += [Fact("", f"{sentence} ") for sentence in _layout(posed, first)]
    if critic := next((first[kind] for kind in ("V", "V_next") if kind in first and "w" in givens), None):
        facts += [Fact("", "The critic is "), Fact(_formula(critic, style), ". ")]
    in_words = _in_words(posed)
    for key, gloss in glossary.SYMBOLS.items():
        if key in givens and key not in in_words:
            facts.append(Fact(style.inline.symbol(GIVENS[key].symbol)[0], f" {gloss}. "))
    said = ["An episode lists each step as (state, action, reward), from t = 0."] if "episode" in givens else []
    if type(values := givens.get("values")) is tuple:
        said.append("V lists V(S₀), V(S₁) and so on.")
        goes_on = givens.keys() & {"dones", "next-values", "forever"}
        if len(values) == len(givens.get("rewards", ())) and not goes_on:
            said.append("The last reward ends the episode.")
    if working.command == "update" and working.heading[1:]:
        said.append(f"The algorithm is {working.heading[1]}.")
    said += in_words.values()
    said += [sentence for kind, sentence in glossary.CONVENTIONS.items() if kind in first]
    said += [without_flags(say(rule, style.prose)) for rule in working.rules]
    if "carry" in givens:
        said.append(f"Round each step to {givens['carry']} places, and carry the rounded value on.")
    return [*facts, Fact("", " ".join(said))] if facts or said else []
