"""The revision sheet says what the calculator does."""

import re
import shutil
import subprocess

import pytest
from manual import ROOT

import pgcalc
from pgcalc.revision.sheet import CHOICES, SOURCE
from pgcalc.working.notation import Notation
from pgcalc.working.terms import Quantity

WHOLE = pgcalc.formulas()
ENTRIES = [entry for topic in WHOLE.to_dict()["topics"] for entry in topic["formulas"] + topic["steps"]]
FORMULAS = [formula for topic in WHOLE.sheet.topics for formula in topic.formulas + topic.steps]
SOURCES = [row[1] for topic in SOURCE["topics"].values() for row in topic.get("formulas", []) + topic.get("steps", [])]
LOW, HIGH = "₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹"


def at_time(text, t):
    return re.sub("ₜ(?:₊(.))?", lambda found: LOW[t + LOW.index(found[1] or "₀")], text).replace("ᵗ", HIGH[t])


@pytest.mark.parametrize(
    ("source", "entry", "formula"), list(zip(SOURCES, ENTRIES, FORMULAS, strict=True)), ids=SOURCES
)
def test_a_formula_is_the_calculators_step(source, entry, formula):
    problem, id = source.split(".")
    solution = pgcalc.solve(None, SOURCE["problems"][problem])
    step = solution.working.steps[id]
    assert Notation(20).result(formula.term.evaluate({})) == Notation(20).result(step.term.evaluate({}))
    assert not isinstance(step.term, Quantity), "a stated value is no formula"
    assert not solution.working.unused
    if step.place.t != 1:
        assert entry["formula"] == solution.steps[id].formula
    else:
        assert at_time(entry["formula"], 1) == solution.steps[id].formula
        assert at_time(entry["formula"], 2) == solution.steps[id[:-1] + "2"].formula


@pytest.mark.parametrize(
    ("topic", "example"),
    [
        ("returns", "questions/reinforce"),
        ("actor-critic", "questions/actor-critic"),
        ("baseline", "questions/learned-baseline"),
        ("gae", "questions/gae"),
    ],
)
def test_an_algorithms_steps_are_those_of_another_problem(topic, example):
    worked = pgcalc.solve(None, pgcalc.load(ROOT / "examples" / f"{example}.toml")).steps
    for step in pgcalc.formulas(topic).to_dict()["topics"][0]["steps"]:
        assert at_time(step["formula"], 1) == worked[f"{step['id']}_1"].formula


def test_the_courses_own_formulas_are_there():
    assert {
        "∇ ln π = (a - μ)/σ² · x",
        "∇ ln π = x(s,a) - Σ π x(s,·)",
        "Gₜ = Rₜ₊₁ + γ Gₜ₊₁",
        "Δθₜ = α Gₜ ∇ ln π",
        "δₜ = Rₜ₊₁ + γ V(Sₜ₊₁) - V(Sₜ)",
        "Δθₜ = α γᵗ δₜ ∇ ln π",
        "Âₜ = δₜ + γ λ Âₜ₊₁",
    } <= {entry["formula"] for entry in ENTRIES}


@pytest.mark.parametrize("name", SOURCE["topics"])
def test_every_symbol_is_explained_or_has_a_formula(name):
    def letters(text):
        words = re.findall(r"R̄|(?:[A-Za-z]+|[α-ωÂÃĝ])(?:_(?:[A-Za-z]+|[α-ω∞]))?", text)
        return set(words) - {"ln", "exp", "e", "min", "clip", "old", "new"}

    sheet = pgcalc.formulas(name).to_dict()
    (topic,) = sheet["topics"]
    formulas = [entry["formula"] for entry in topic["formulas"] + topic["steps"]]
    defined = [re.sub(r"\(.*", "", formula.split(" = ")[0]) for formula in formulas if " = " in formula]
    assert letters(" ".join(formulas)) <= letters(" ".join([*sheet["symbols"], *topic["symbols"], *defined]))


def test_the_course_comes_first(cli):
    topics = cli("formulas --json").json["topics"]
    course = cli("formulas course --json").json["topics"]
    assert topics[: len(course)] == course and not any(topic["course"] for topic in topics[len(course) :])
    assert ["course", *(topic["topic"] for topic in topics)] == list(CHOICES)


def test_it_fits_a_terminal(cli):
    table = cli("formulas").out
    assert table == WHOLE.render() and max(map(len, table.splitlines())) <= 80


def test_a_near_miss_gets_a_suggestion_and_the_sheet_is_no_problem(cli):
    assert "Did you mean" in cli("formulas baselines").err
    assert "not a worked problem" in cli("mu --from -", stdin=WHOLE.render("json")).err


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_course_fits_two_pages(tmp_path):
    (tmp_path / "sheet.tex").write_text(pgcalc.formulas("course").render("latex"), "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "sheet.tex"]
    log = subprocess.run(command, capture_output=True, cwd=tmp_path).stdout.decode("utf-8", "replace")
    assert "(2 pages," in log and "Overfull" not in log
