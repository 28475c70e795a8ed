"""A quiz, its answers worked in plain arithmetic, and a class's export in each quiz system's shape."""

import csv
import io

FIXED = """
title = "Test 2"
follow-through = "50%"

[[question]]
story = 'A van steers by $a = 0.3$.'
find = "update"
state = "right"
action = "0.3"
alpha = 0.02
return = "3"
parts = [{ ask = "mu", marks = 1 }, { ask = "grad_logpi", marks = 2 }, { ask = "theta_new", marks = 2 }]

[[question]]
find = "td-error"
w = "0.4, 0.7"
x = [2, 1]
next-x = [1, 3]
reward = 1
gamma = 0.9
alpha-w = 0.2
parts = [{ ask = "delta", marks = 2 }, { ask = "w_new", marks = 3 }]
"""
VARIED = (
    FIXED.replace("0.3", "{{a}}").replace('"3"', '"{{G}}"\nkeep = { mu_new = [0, 1] }').replace("0.7", "{{w}}")
    + "[vary]\na = [0.1, 0.2, 0.3, 0.4]\nG = { from = 1, to = 6, step = 0.5 }\nw = { from = -1, to = 1, step = 0.1 }\n"
)
LABELS = ["1a", "1b", "1c", "2a", "2b"]
# Each way of answering, and what it earns.
TOTALS = {"right": 10, "sigma": 7, "half": 5, "descent": 8}


def answers(way, a=0.3, G=3, w=0.7):
    score = (a - 0.5) / (0.2 if way == "sigma" else 0.04)
    change = 0.02 * G * score * (-1 if way == "descent" else 1)
    delta = 1 + 0.9 * (0.4 + 3 * w) - (0.8 + w)
    values = [[0.5], [0, 0, score], [-0.5, 0, 0.5 + change], [delta], [0.4 + 0.4 * delta, w + 0.2 * delta]]
    cells = [", ".join(f"{number:.4f}" for number in value) for value in values]
    return [*cells[:3], "", ""] if way == "half" else cells


def export(system, students):
    """Rows for students given as (number, cells). They are namesakes in pairs."""
    asked = [f"Q{label[0]}({label[1]}) Your answer?" for label in LABELS]

    def row(place, number, cells):
        surname, email = f"No{place // 2}", f"u{number}@example.org"
        return {
            "moodle": [surname, "Pupil", number, email, "Finished", *(cell or "-" for cell in cells)],
            "canvas": [f"Pupil {surname}", place + 1, number, 1, *(x for cell in cells for x in (cell, "0.0")), 0],
            "google": ["1/5/2027 10:00", email, "0 / 10", *cells],
            "microsoft": [place + 1, "10:00", email, "", *(x for cell in cells for x in (cell, 0, ""))],
        }[system]

    header = {
        "moodle": ["Last name", "First name", "ID number", "Email address", "State"]
        + [f"Response {n}" for n in range(1, 6)],
        "canvas": ["name", "id", "sis_id", "attempt"]
        + [x for n, text in enumerate(asked) for x in (f"{881 + n}: {text}", "1.0")]
        + ["score"],
        "google": ["Timestamp", "Email Address", "Score", *asked],
        "microsoft": ["ID", "Completion time", "Email", "Name"]
        + [x for text in asked for x in (text, f"Points - {text}", f"Feedback - {text}")],
    }[system]
    rows = [header, *(row(place, *student) for place, student in enumerate(students))]
    return [*rows, ["Overall average"]] if system == "moodle" else rows


def as_csv(rows):
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


def as_xlsx(rows):
    """With numbers stored as numbers, as a spreadsheet does."""
    from openpyxl import Workbook

    def stored(cell):
        try:
            return float(cell)
        except (TypeError, ValueError):
            return cell

    book, buffer = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(list(map(stored, row)))
    book.save(buffer)
    return buffer.getvalue()


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
