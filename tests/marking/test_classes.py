import csv
import io

import pytest

PROBLEM = 'find = "update"\nstate = "left"\naction = -0.3\nalpha = 0.01\nreturn = 1\n'
CLEAN = 'student,factor,theta_new\nS1,5,"-0.45,0,0.5"\nS2,2.5,"-0.475,0,0.5"\nS3,5,\n'
AS_SAVED = {
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "decimal commas": 'student;factor;theta_new\nS1;5;"-0,45; 0; 0,5"\nS2;2,5;-0,475 0 0,5\nS3;5,0;\n',
    "decimal commas in quotes": 'student,factor,theta_new\nS1,5,"-0,45 0 0,5"\nS2,"2,5","-0,475;0;0,5"\nS3,5,\n',
    "tabs": "student\tfactor\ttheta_new\nS1\t5\t-0.45,0,0.5\nS2\t2.5\t-0.475,0,0.5\nS3\t5\n",
    "a form's export": "Timestamp,Username,Q1 factor (2 marks),theta_new\n"
    + "".join(f"9:00,{row}\n" for row in CLEAN.splitlines()[1:]),
    "a row of units": CLEAN.replace("S1", ",(number),(vector)\nS1"),
    "a summary row": CLEAN + "Average,4.2,\n",
    "a gradebook's summaries": CLEAN + "Overall average,4.2,\nGroup average (3),4.2,\nMean score:,4,\n",
    "an empty name beside an address": "Name,Email" + CLEAN.removeprefix("student").replace("\nS", "\n,S"),
    "parts of one question": CLEAN.replace("factor,theta_new", "Q2(a) factor,Q2b theta_new"),
    "UTF-16": CLEAN.encode("utf-16"),
    "title and empty rows": "Quiz 3,,\n,,\n" + CLEAN.replace("S2", ",,\n\nS2") + ",,\n",
    "other case and extra columns": (
        "Email,STUDENT,Factor,θ′,Score\nx,S1,5,-0.45 0 0.5,9\nx,S2,2.5,-0.475 0 0.5,9\nx,S3,5,,9\n"
    ),
}


@pytest.fixture
def check(cli):
    return lambda sheet, options: cli(
        f"check p.toml class.csv {options}", files={"p.toml": PROBLEM, "class.csv": sheet}
    )


@pytest.mark.parametrize("sheet", [CLEAN, *AS_SAVED.values()], ids=["clean", *AS_SAVED])
def test_sheets_as_spreadsheets_save_them(check, sheet):
    ran = check(sheet, "--format csv")
    assert ran.status == 1
    assert ran.out.splitlines() == [
        "student,score,out_of,factor,theta_new,slips",
        "S1,2,2,correct,correct,",
        "S2,1,2,wrong,follow-through,two-sigma-squared",
        "S3,1,2,correct,unanswered,",
    ]


def test_an_unreadable_cell_is_reported_and_the_rest_are_marked(check):
    first, second, third = check("student,mu,factor\nS1,dunno,5\nS2,-0.5,5\nS3,-0,5,5\n", "--json").lines
    assert (first["passed"], first["score"], second["passed"]) == (False, 1, True)
    assert "dunno" in first["unreadable"]["mu"] and "more cells" in third["unreadable"]["mu"]


def test_an_accountants_negative_is_not_read_as_positive(check):
    assert "negative" in check("student,mu\nS1,(0.5)\n", "--json").json["unreadable"]["mu"]


def test_a_student_may_be_named_like_a_summary(check):
    assert check("name,email,mu\nMean,m@example.org,-0.5\nMean,,-0.5\n", "--json").json["row"] == 2


def test_names_stay_text(check):
    sheet = "student,factor\n=1+1,5\n[bold]S2,5\n"
    assert [row[0] for row in csv.reader(io.StringIO(check(sheet, "--format csv").out))][1:] == ["'=1+1", "[bold]S2"]
    assert "[bold]S2" in check(sheet, "").out


@pytest.mark.parametrize(
    ("sheet", "said"),
    [
        ("who,factor\nS1,5\n", '"student" column'),
        ("student,email\nS1,x\n", "no column names a step"),
        ("student,mu,μ\nS1,1,1\n", "two columns"),
        ('student,mu,factor\nS1,"1,5\nS2,1,5\n', "never closed"),
        (CLEAN.encode("utf-32"), "UTF-8"),
        ("student,Q2 mu,Q3 theta_new\nS1,1,1\n", "different questions"),
        ("student,2(a) mu,3b factor\nS1,1,1\n", "different questions"),
        (b"PK\x03\x04 cut short", "workbook"),
    ],
)
def test_refusals(check, sheet, said):
    ran = check(sheet, "")
    assert (ran.status, ran.out) == (2, "") and said in ran.err and "class.csv" in ran.err
