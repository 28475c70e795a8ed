"""The table, Markdown, LaTeX and the JSON Schema."""

import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt
from outputs import AWKWARD, EVERYTHING, LARGE, NAMED, SOLVED, VALIDATOR

import pgcalc
from pgcalc.render.latex import ENDING, PREAMBLE


def numbers(text):
    return sorted(re.findall(r"\d+\.\d+", text))


@pytest.mark.parametrize("width", [50, 80, 160])
def test_the_table_fits_and_loses_no_number(width):
    for solution in [*SOLVED, NAMED, *LARGE]:
        table = solution.render(width=width)
        assert max(map(len, table.splitlines())) <= width, table
        assert numbers(table) == numbers(solution.render(width=10_000))


def test_a_wide_terminal_gives_each_step_one_line():
    table = pgcalc.solve("update", state="left", action=-0.3, alpha=0.01, return_=1).render(width=140)
    assert re.search(r"θ′ = θ \+ α G ∇ ln π +=.* = \[-0.45, 0, 0.5\]", table)


def test_a_chart_fits_the_width_asked_for():
    training = pgcalc.train("corridor", alpha="2^-12", episodes=20, runs=2, seed=1)
    assert max(map(len, training.render(width=50).splitlines())) <= 50


def test_a_document_does_not_depend_on_the_terminal(cli, monkeypatch):
    line = "sample --state left --z 1 --plot --format markdown"
    usual = cli(line).out
    monkeypatch.setenv("COLUMNS", "40")
    assert cli(line).out == usual


def test_names_stay_text():
    assert all(name in NAMED.render() for name in AWKWARD)
    html = MarkdownIt().enable("table").render(NAMED.render("markdown"))
    assert "R&amp;D, cut_10%, [i]a*b*, <span>$</span>#~^&lt;x&gt;|" in html and "<em>" not in html


def test_markdown_mathematics_has_nothing_that_markdown_would_alter():
    for output in EVERYTHING:
        blocks = re.findall(r"^\$\$\n(.*?)\n\$\$$", output.render("markdown"), re.DOTALL | re.MULTILINE)
        assert not any(re.search(r"\\[^a-zA-Z]|\n\n|\*|[^\x00-\x7f]", block) for block in blocks)
    assert "\\frac{a - \\mu }{\\sigma ^{2}}" in pgcalc.solve("grad-logpi", state="left", action=0)._repr_markdown_()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_with_nothing_off_the_page(cli, tmp_path):
    sheet = {"c.csv": "student,mu\nR&D_1 李,0\n", "p.toml": 'find = "mu"\nstate = "left"'}
    fragments = [output.render("latex", fragment=True) for output in EVERYTHING]
    fragments += [solution.render("latex", fragment=True, steps="all", digits=8) for solution in LARGE]
    for line in ("check p.toml c.csv", "practice --topic softmax --count 2", "sample --state left --plot"):
        fragments.append(cli(f"{line} --format latex --fragment", files=sheet).out)
    assert NAMED.render("latex") == PREAMBLE + NAMED.render("latex", fragment=True) + ENDING
    (tmp_path / "all.tex").write_text(PREAMBLE + "".join(fragments) + ENDING, "utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"], capture_output=True)
    log = done.stdout.decode("utf-8", "replace")
    assert done.returncode == 0, log[-1500:]
    assert not re.findall("Overfull.*", log)


def test_real_output_fits_the_schema(cli):
    files = {"c.csv": "student,mu\nS1,0\nS2,?\n", "p.toml": 'find = "mu"\nstate = "left"', "b.jsonl": "{}"}
    lines = cli("check p.toml c.csv --json", files=files).lines + cli("solve b.jsonl").lines
    for document in [output.to_dict() for output in EVERYTHING] + lines:
        VALIDATOR.validate(document)
    assert not VALIDATOR.is_valid(NAMED.to_dict() | {"steps": {"mu": {}}})
