"""Quiz files, their numbers and stories, and the paper and key made from them."""

import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from manual import ROOT
from quizzes import FIXED, VARIED

from pgcalc.errors import InputError
from pgcalc.problem.numbers import read_vector
from pgcalc.quiz.numbers import as_text, filled
from pgcalc.quiz.stories import pieces, plain_story

NUMBERS = st.fractions(-5, 5, max_denominator=20).filter(bool)


@pytest.fixture
def solve(cli):
    return lambda quiz, options="": cli(f"solve q.toml {options}", files={"q.toml": quiz})


@given(NUMBERS, NUMBERS)
def test_a_name_stands_for_a_value(a, b):
    template = "{{a}}^2, 1/{{b}}, 2{{a}}, {{a}}{{b}}, 1 - {{a}}, -{{ b }}, {{a}}*{{b}}, {{b}}"
    values = read_vector(filled(template, {"a": as_text(a), "b": as_text(b)}))
    assert [Fraction(str(value)) for value in values] == [a * a, 1 / b, 2 * a, a * b, 1 - a, -b, a * b, b]


def test_a_story_brackets_a_number_only_where_it_must():
    story = filled(r"It pays {{a}}. So $x = {{a}}$, ${{a}}^2$ and $\frac{{{a}}}{2}$.", {"a": "-3"})
    assert story == r"It pays -3. So $x = -3$, $(-3)^2$ and $\frac{-3}{2}$."


@pytest.mark.parametrize(
    ("story", "text"),
    [
        (r"$\nabla_\theta \ln \pi(a \mid s)$", "∇_θ ln π(a | s)"),
        (r"$\frac{a - \mu}{\sigma^2}$ and $γ^t \hat{A}_{t+1}$", "(a - μ)/σ² and γᵗ Âₜ₊₁"),
        (r"$$\mathbb{E}\big[\tilde{A}\big]$$", "E[Ã]"),
        (r"$5 or $6, and \$7", "$5 or $6, and $7"),
    ],
)
def test_mathematics_in_plain_text(story, text):
    assert plain_story(story) == text


@pytest.mark.parametrize("tex", [r"\input{x}", r"\write18{x}", r"\csname x\endcsname", "^^5cinput", "}x{", "a%b", "a#"])
def test_mathematics_that_could_do_more_than_typeset_is_refused(tex):
    with pytest.raises(InputError):
        pieces(f"${tex}$")


def test_the_paper_defines_the_question_and_gives_nothing_away(solve):
    paper = " ".join(solve(FIXED, "--paper").out.split())
    for text in ("ID:", "10 marks", "Gaussian", "μ = θᵀx", "one-hot", "V(S) = wᵀx(S)", "2b Find the new w. [3 marks]"):
        assert text in paper
    assert not any(text in paper for text in ("default", "(a - μ)", "1.75", "--"))


def test_the_key_has_the_scheme_the_steps_asked_for_and_wrong_answers(solve):
    ran = solve(FIXED)
    assert "Mark scheme" in ran.out and "New mean" not in ran.out and "--" not in ran.out and not ran.err
    assert "[0, 0, -1]           You divided by σ instead of σ²." in ran.out
    assert solve(FIXED, "--quiet").out == "0.5\n[0, 0, -5]\n[-0.5, 0, 0.2]\n1.75\n[1.1, 1.05]\n"


def test_a_paper_and_its_key_are_of_one_variant(solve):
    def story(options):
        return next(line for line in solve(VARIED, options).out.splitlines() if line.startswith("Given"))

    assert story("--paper") == story("") and story("--paper --seed 5") == story("--seed 5")
    assert len({str(solve(VARIED, f"--json --seed {seed}").lines[0]["numbers"]) for seed in range(4)}) > 1


@pytest.mark.parametrize(("old", "new", "slip"), [('"3"', "1", "no-signal"), ("0.02", "0.02\nsigma = 1", "sigma-not")])
def test_a_slip_that_would_pass_is_warned_of(solve, old, new, slip):
    ran = solve(FIXED.replace(old, new))
    assert ran.status == 0 and slip in ran.err and "rounding" in ran.err


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[0, 1] }", "[5, 6] }", "question 1: keep: mu_new is not within [5, 6]. None of"),
        ("{{G}}", "{{g}}", "Did you mean G?"),
        ('"delta"', '"delt"', "part 2a"),
        ('"delta"', '"w_new"', "already"),
        ("marks = 3", "mark = 3", "Did you mean marks?"),
        ("marks = 3", "marks = -3", "marks"),
        ('"50%"', "50", "share"),
        ("step = 0.5", "step = 0", "step above 0"),
        ("reward", "rewrd", "Did you mean reward?"),
        ('action = "{{a}}"', "seed = 1", "random draw"),
        ("'A van steers by $a = {{a}}$.'", '"$\\theta$"', "single quotes"),
        ('state = "right"', 'theta = "1,2;3,4"\nstates = "a,b"\nactions = "c,d"\nstate = "a"', 'theta-rows = "states"'),
        ("A van", "$\\input{x}$", "\\input"),
    ],
)
def test_a_fault_in_the_file_is_named(solve, old, new, said):
    ran = solve(VARIED.replace(old, new))
    assert (ran.status, ran.out) == (2, "") and said in ran.err and "q.toml" in ran.err


@pytest.mark.parametrize(
    ("example", "said"),
    [
        ("ppo-loss", "no factor of 1/2"),
        ("gradient", "mean return of the others"),
        ("group-advantages", "over n - 1"),
        ("tanh-policy", "tanh(θ₁ x₁ + θ₂ x₂)"),
        ("softmax-state-rows", "θ has a column for each action"),
        ("traces", "the critic's trace"),
    ],
)
def test_a_paper_puts_conventions_into_words(cli, example, said):
    paper = " ".join(cli(f"solve '{ROOT}/examples/further/{example}.toml' --paper").out.split())
    assert said in paper and not re.search("--|(model|credit|normalize) =", paper)


def test_one_entry_of_a_policy_is_asked_for_as_a_probability(solve):
    quiz = '[[question]]\nfind = "policy"\nactions = "sit,run"\npreferences = [1, 2]\n'
    assert "Find the probability of run." in solve(quiz + 'parts = [{ ask = "pi[run]", marks = 1 }]', "--paper").out


def test_a_key_does_not_work_out_a_given(solve):
    quiz = '[[question]]\nfind = "loss"\nratios = [1.3, 0.6]\nadvantages = [-3, 2]\nclip = 0.2\n'
    key = solve(quiz + 'parts = [{ ask = "loss", marks = 1 }]').out
    assert "1.35" in key and "Ratio, t" not in key


def test_a_slip_is_listed_under_the_first_part_that_it_changes(solve):
    assert solve(FIXED).out.count("You divided by σ instead of σ².") == 1
    # The score's entry for left is 0 with or without the slip, so there it is the update that shows it.
    key = solve(FIXED.replace('"grad_logpi"', '"grad_logpi[left]"')).out
    assert re.search(r"\[-0.5, 0, 0.44\] +You divided by σ instead of σ²", key)


def test_a_short_answer_to_a_part_is_not_told_to_name_an_entry(cli):
    ran = cli("practice q.toml", stdin="0.5\n-5\n", files={"q.toml": FIXED})
    assert "the step is a vector of 3 entries" in ran.out and "name it" not in " ".join(ran.out.split())
