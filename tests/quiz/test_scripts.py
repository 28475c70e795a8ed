"""Marking a quiz from an export."""

import datetime

import pytest
from outputs import VALIDATOR
from quizzes import FIXED, LABELS, TOTALS, answers, as_csv, as_xlsx, export, read_csv

CLASS = [(500 + n, answers(way)) for n, way in enumerate(TOTALS)]
RIGHT = answers("right")


@pytest.fixture
def check(cli):
    def run(rows, options="--json", quiz=FIXED, **files):
        return cli(f"check q.toml e.csv {options}", files={"q.toml": quiz, "e.csv": as_csv(rows)} | files)

    return run


def sheet(*rows):
    return [["name", "email", *LABELS], *rows]


@pytest.mark.parametrize("saved", [as_csv, as_xlsx])
@pytest.mark.parametrize("system", ["moodle", "canvas", "google", "microsoft"])
def test_each_systems_export(cli, system, saved):
    ran = cli("check q.toml export --json", files={"q.toml": FIXED, "export": saved(export(system, CLASS))})
    assert [(line["score"], line["out_of"], line["review"]) for line in ran.lines] == [
        (n, 10, []) for n in (10, 7, 5, 8)
    ]
    assert all(f"{500 + n}" in "".join(line["identifiers"].values()) for n, line in enumerate(ran.lines))
    assert ran.lines[1]["marks"]["1b"]["slips"] == ["sigma-not-squared"] and "2b from" in ran.err
    for line in ran.lines:
        VALIDATOR.validate(line)


def test_the_gradebook_keeps_identifiers_and_gives_feedback(check):
    rows = read_csv(check(export("moodle", CLASS), "--format csv").out)
    assert [(row["ID number"], row["score"], row["1c"]) for row in rows] == [
        ("500", "10", "2"), ("501", "7", "1"), ("502", "5", "2"), ("503", "8", "0")
    ]  # fmt: skip
    assert "instead of σ²" in rows[1]["feedback"] and "your 1b" in rows[1]["feedback"]


def test_a_large_class_is_shared_among_the_cores_and_keeps_its_order(check):
    students = [(n, answers(way)) for n, way in enumerate([*TOTALS] * 80)]
    assert [line["score"] for line in check(export("google", students)).lines] == [*TOTALS.values()] * 80


def test_columns_by_name_and_by_label_in_any_order(check):
    quiz = FIXED.replace('"mu", marks = 1', '"mu", marks = 1, column = "The mean"')
    header = ["student", "Question 2 (b)", "2A", "1.c using your 1(b)", "Now do 1b", "the mean?", "Q3(a)"]
    ran = check([header, ["S", *RIGHT[::-1], "1"]], quiz=quiz)
    assert ran.json["score"] == 10 and 'Not marked: "Q3(a)"' in ran.err


def test_rows_of_units_and_totals_are_not_students(check):
    header, first = export("moodle", CLASS[:1])[:2]
    ran = check([header, ["-"] * 5 + ["(number)"] * 5, first, ["Total", "", 500]])
    assert ran.json["score"] == 10 and "Row 2" in ran.err and "Row 4" in ran.err


def test_a_part_with_no_column_is_reported(check):
    ran = check([["student", *LABELS[:4]], ["S", *RIGHT[:4]]])
    assert (ran.status, ran.json["score"], ran.json["marks"]["2b"]["verdict"]) == (1, 7, "unmarked")
    assert "2b has no column" in ran.err


@pytest.mark.parametrize(
    ("header", "said"),
    [(["1a", "Q1(a) again"], "could each be"), (["Response 1", "Response 2"], "order"), (["x", "y"], "no column")],
)
def test_columns_are_never_guessed(check, header, said):
    ran = check([["student", *header], ["S", "1", "1"]])
    assert (ran.status, ran.out) == (2, "") and said in ran.err


def test_what_needs_a_person_is_listed(check):
    odd = [*RIGHT[:3], "7.319", ""]
    rows = sheet(["A", "a@x", *RIGHT], ["B", "b@x", *odd], ["A", "A@x", "dunno", *RIGHT[1:]], ["C", "c@x", *odd])
    first, second, third, fourth = (" ".join(line["review"]) for line in check(rows).lines)
    assert "attempt" in first and "row 4" in first and "row 2" in third and "1a is unreadable" in third
    assert "same as in row 5" in second and "same as in row 3" in fourth


def test_a_fraction_that_became_a_date_is_not_read_as_a_number(cli):
    book = as_xlsx(sheet(["A", "a@x", datetime.date(2027, 1, 2), *RIGHT[1:]]))
    line = cli("check q.toml e.xlsx --json", files={"q.toml": FIXED, "e.xlsx": book}).json
    assert (line["marks"]["1a"]["verdict"], line["score"]) == ("unreadable", 9)


def test_standards_for_the_quiz_a_question_and_a_part(check):
    quiz = "places = 3\n" + FIXED.replace('"delta", marks = 2', '"delta", marks = 2, tolerance = 0.1')
    rows = sheet(["A", "a@x", *RIGHT[:3], "1.7", "1.1, 1.051"])  # δ = 1.75 and w′ = [1.1, 1.05]
    assert [check(rows, quiz=quiz).json["marks"][label]["verdict"] for label in LABELS[3:]] == ["correct", "wrong"]
    assert check(rows, "--json --tolerance 0.2", quiz=quiz).json["score"] == 10


def test_overrides(check):
    table = "student,part,marks,comment\n501,1b,1.5,Good method.\nu502@example.org,Q2(a),2,\n"
    lines = check(export("moodle", CLASS), "--json --overrides o", o=table).lines
    assert [line["score"] for line in lines] == [10, 8.5, 7, 8] and "Good method." in lines[1]["feedback"]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("Pupil No0,1a,1", "row 2 or 3"),
        ("999,1a,1", "no row"),
        ("500,3a,1", "parts"),
        ("500,1a,2", "0 to 1"),
        ("500,1a,0,5", "one number"),
        ("500,1a,1\n500,1a,0", "earlier row"),
    ],
)
def test_an_override_that_is_unclear_is_refused(check, row, said):
    ran = check(export("moodle", CLASS), "--overrides o", o=f"student,part,marks\n{row}\n")
    assert (ran.status, ran.out) == (2, "") and said in ran.err


def test_feedback_pages_stay_in_their_folder_and_apart(check, tmp_path):
    names = ["../../up", "CON", "con", "=1+1 *a*"]
    ran = check(sheet(*([name, "", *answers("descent")] for name in names)), "--format csv --feedback pages")
    pages = [path.read_text("utf-8") for path in (tmp_path / "pages").iterdir()]
    assert len(pages) == 4 and all("8 of 10" in page and "subtracted" in page and "--" not in page for page in pages)
    assert any("\\*a\\*" in page for page in pages) and read_csv(ran.out)[3]["name"] == "'=1+1 *a*"
