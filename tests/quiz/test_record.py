"""Issuing variants, and finding each student's again."""

import shlex
import shutil
import subprocess

import pytest
from manual import ROOT
from quizzes import LABELS, TOTALS, VARIED, answers, as_csv, export, read_csv

from pgcalc.render.latex import ENDING, PREAMBLE

ROSTER = "id,name,email\n" + "".join(f"{n},Pupil No{(n - 500) // 2},u{n}@example.org\n" for n in range(500, 508))


@pytest.fixture
def issue(cli, tmp_path):
    def run(roster=ROSTER, options="--seed 1", quiz=VARIED):
        ran = cli(f"issue q.toml --roster r.csv --out out {options}", files={"q.toml": quiz, "r.csv": roster})
        assert ran.status == 0, ran.err
        return read_csv((tmp_path / "out" / "variants.csv").read_text("utf-8"))

    return run


def answered(row, way="right"):
    return answers(way, *(float(row[name]) for name in ("a", "G", "w")))


def marked(cli, rows):
    return cli("check q.toml e.csv --variants out/variants.csv --json", files={"e.csv": as_csv(rows)}).lines


@pytest.mark.parametrize("system", ["moodle", "canvas", "google", "microsoft"])
def test_a_class_answers_its_own_variants(cli, issue, system):
    record, ways = issue(), [*TOTALS] * 2
    assert list(record[0]) == ["id", "name", "email", "a", "G", "w"] and len({row["w"] for row in record}) > 3
    rows = export(system, [(row["id"], answered(row, way)) for row, way in zip(record, ways, strict=True)])
    lines = marked(cli, [rows[0], *rows[:0:-1]])
    assert [line["score"] for line in lines] == [TOTALS[way] for way in ways[::-1]]


def test_numbers_are_kept_within_bounds_and_let_slips_show(issue):
    for row in issue("id\n" + "\n".join(map(str, range(40)))):
        assert 0.5 + 0.02 * float(row["G"]) * (float(row["a"]) - 0.5) / 0.04 >= -1e-9 and row["G"] != "1"


def test_a_seed_repeats_a_draw(issue, tmp_path):
    first = issue()
    shutil.rmtree(tmp_path / "out")
    assert issue() == first


def test_late_students_are_added_and_nothing_issued_changes(issue, tmp_path):
    first, before = issue(), (tmp_path / "out" / "variants.csv").read_bytes()
    again = issue("ID,Name\n900,José\n503,Renamed\n", "--seed 2")
    assert again[:8] == first and [(row["id"], row["name"]) for row in again[8:]] == [("900", "José")]
    assert before in (tmp_path / "out" / "variants.csv").read_bytes()
    assert (tmp_path / "out" / "papers.tex").read_text("utf-8").count("Student:") == 9


def test_a_record_saved_again_by_a_spreadsheet(cli, issue, tmp_path):
    (row,) = issue("id,name\n007,Zoë\n")
    cells = ";".join(row[name] for name in ("a", "G", "w")).replace(".", ",")
    (tmp_path / "out" / "variants.csv").write_bytes(f"id;name;a;G;w\r\n7;Zoë;{cells}\r\n".encode("cp1252"))
    issue("id,name\n007,Zoë\n008,Åsa\n")
    assert marked(cli, [["ID number", *LABELS], ["007", *answered(row)]])[0]["score"] == 10
    assert (tmp_path / "out" / "variants.csv").read_text("utf-8").count("Zoë") == 1


@pytest.mark.parametrize(
    ("header", "cells", "variant"),
    [
        (["name"], ["Only, One"], "3"),
        (["student"], ["2"], "2"),
        (["name", "email"], ["Twin", "B@x"], "2"),
        (["name"], ["Twin"], None),
        (["name", "email"], ["One Only", "stranger@x"], None),
        (["ID number", "email"], ["1", "b@x"], None),
        (["ID number", "name"], ["1", "One Only"], None),
        (["name", "id", "sis_id"], ["Twin", "1", "2"], "2"),
        (["ID", "Completion time", "Name"], ["1", "9:00", "Twin"], None),
        (["id", "name"], ["1", "Twin"], None),
    ],
)
def test_a_student_is_matched_or_reported(cli, issue, header, cells, variant):
    issue("id,name,email\n1,Twin,a@x\n2,Twin,b@x\n3,One Only,c@x\n")
    (line,) = marked(cli, [[*header, *LABELS], [*cells, "0.5", "", "", "", ""]])
    assert (line["variant"], line["score"], bool(line["review"])) == (variant, variant and 1, not variant)


@pytest.mark.parametrize(
    ("line", "files", "said"),
    [
        ("issue q.toml --roster r --out .", {"r": "id\n1\n1\n"}, "both"),
        ("issue q.toml --roster r --out .", {"r": "id,name\n,A\n"}, "no id"),
        ("issue q.toml --roster r --out .", {"r": "id,G\n1,2\n"}, "Rename"),
        ("issue q.toml --roster r --out .", {"r": "id\n1\n", "variants.csv": "id,b\n1,2\n"}, "not the record"),
        ("issue q.toml --roster r", {"r": "id\n1\n"}, "--out"),
        ("check q.toml r", {"r": "id,1a\n1,1\n"}, "--variants"),
    ],
)
def test_a_refusal_writes_nothing(cli, tmp_path, line, files, said):
    files = files | {"q.toml": VARIED}
    ran = cli(line, files=files)
    assert ran.status == 2 and said in ran.err
    assert {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()} == files


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_kind_of_question_compiles(cli, tmp_path):
    examples = shlex.join(map(str, sorted((ROOT / "examples" / "further").glob("*.toml"))))
    lines = [f"solve {examples} --paper"]
    lines += [f"practice '{path}' --seed 1 --key" for path in sorted((ROOT / "pgcalc/quiz/topics").glob("*.toml"))]
    body = "".join(cli(f"{line} --format latex --fragment").out for line in lines)
    (tmp_path / "all.tex").write_text(PREAMBLE + body + ENDING, "utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"], capture_output=True)
    assert body.count("Answer:") > 100 and "U+" not in body
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout[-1500:]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_papers_and_keys_compile_with_names_and_stories_as_text(issue, tmp_path):
    story = r"\input{absent} 50% & $5 or $6: $\frac{θ_1}{2} \cdot {{w}}^2$"
    issue("id,name\n1_#,\\input{absent} ^^5c\n2,=李 $x$\n", quiz=VARIED.replace("A van", story))
    for name in ("papers.tex", "key.tex"):
        line = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
        done = subprocess.run(line, cwd=tmp_path / "out", capture_output=True)
        assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout[-1500:]


def test_the_cores_and_the_rosters_order_change_nobodys_paper(issue, tmp_path, monkeypatch):
    def issued(sharing, roster):
        monkeypatch.setattr("pgcalc.cli.quizzing.cores_for", lambda quiz, students: sharing)
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        rows = issue("id\n" + "\n".join(roster))
        return rows, [(tmp_path / "out" / name).read_bytes() for name in ("papers.tex", "key.tex")]

    roster = [f"s{n}" for n in range(25)]
    alone = issued(1, roster)
    assert issued(2, roster) == alone and issued(1, roster[::-1])[0] == alone[0][::-1]


def test_the_roster_names_an_address_and_shows_who_is_missing(cli, issue):
    rows = export("google", [(row["id"], answered(row)) for row in issue()[:6]])
    line, files = "check q.toml e.csv --variants out/variants.csv", {"e.csv": as_csv(rows)}
    report = cli(line, files=files).out
    assert "Pupil No0 (501)" in report and "matched to no row: 506 and 507." in report
    assert read_csv(cli(f"{line} --format csv").out)[1]["variant"] == "501"


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX and Poppler")
def test_a_story_is_on_the_page_of_its_givens_and_first_part(issue, tmp_path):
    question = '[[question]]\nstory = "Once{}."\nfind = "return"\nrewards = [1, 2]\ngamma = 0.5\n'
    parts = 'parts = [{ ask = "G_0", marks = 1 }]\n'
    issue("id\n1\n", quiz="".join(question.format(" more" * 13 * n) + parts for n in range(20)))
    subprocess.run(["pdflatex", "-halt-on-error", "papers.tex"], cwd=tmp_path / "out", check=True, capture_output=True)
    text = subprocess.check_output(["pdftotext", "papers.pdf", "-"], cwd=tmp_path / "out", text=True)
    assert all(page.count("Once") == page.count("Given") == page.count("Answer") for page in text.split("\f"))
