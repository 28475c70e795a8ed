"""Problem files, batches and pipes."""

import json

import pytest

from pgcalc.problem.files import problem_texts

TOML = 'find = "update"\nstate = "left"\naction = -0.3\nsigma = 0.2\nalpha = 0.01\nreturn = 1\n'
JSON = '{"find": "update", "state": "left", "action": -0.3, "sigma": 0.2, "alpha": 1e-2, "return": 1}'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.toml", TOML),
        ("p.toml", "\ufeff" + TOML.replace("\n", "\r\n")),
        ("p.toml.txt", TOML.replace("alpha", "Alpha")),
        ("p.toml", "```toml\n" + TOML.replace(" = ", "\u00a0= ").replace("\n", "\r") + "```"),
        ("p.json", JSON),
        ("p.json", "\ufeff" + JSON.replace(", ", ",\r\n  ")),
        ("p.jsonl", f"\ufeff{JSON}\r\n\r\n"),
    ],
)
def test_files_are_read_exactly(cli, name, content):
    assert cli(f"solve {name} --json", files={name: content}).json["steps"]["theta_new"]["exact"] == [
        "-9/20",
        "0",
        "1/2",
    ]


def test_a_flag_displaces_the_files_key_and_its_alternatives(cli):
    assert cli("update --from - --variance 0.1 --z 0 --quiet", stdin=TOML).out == "[-0.5, 0, 0.5]\n"
    assert cli("update --from - --variance 0.1 --quiet", stdin=TOML).out == "[-0.48, 0, 0.5]\n"


def test_a_whole_output_is_carried_on_by_from_and_repeated_by_solve(cli):
    output = cli("solve p.toml --json", files={"p.toml": TOML}).out
    assert cli("mu --from - --state left --quiet", stdin=output).out == "-0.45\n"
    assert cli("solve out.json --quiet", files={"out.json": output}).out == "[-0.45, 0, 0.5]\n"


def test_a_bad_line_does_not_stop_a_batch(cli):
    ran = cli("solve -", stdin=f'{JSON}\n{{"find": "mu", "stat": 1}}\nnonsense\n{JSON}\n')
    assert ran.status == 2
    assert [line.get("line") for line in ran.lines] == [None, 2, 3, None] and "state" in ran.lines[1]["error"]


def test_several_files(cli):
    ran = cli("solve a.toml gone.toml b.json --quiet", files={"a.toml": TOML, "b.json": JSON})
    assert (ran.status, ran.out) == (2, "[-0.45, 0, 0.5]\n" * 2) and "gone.toml: cannot open" in ran.err


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (TOML.replace("alpha", "alhpa"), "Did you mean alpha?"),
        (TOML.replace("0.01", "0,01"), "line 5"),
        (TOML.replace("0.01", "nan"), "alpha"),
        (TOML.replace('find = "update"', ""), "find is missing"),
        (TOML + "alpha_w = 1\nalpha-w = 2", "twice"),
        (JSON.replace("sigma", "alpha"), "twice"),
        (TOML.encode("utf-32"), "UTF-8"),
        ("", "empty"),
        ("#" * 2_000_000, "limit"),
        ('{"a": ' + "[" * 100_000, "nested"),
        (json.dumps({"schema": 2}), "Upgrade"),
    ],
    ids=lambda value: str(value)[-14:],
)
def test_a_message_names_the_file_and_the_cause(cli, content, said):
    ran = cli("solve p.json", files={"p.json": content})
    assert (ran.status, ran.out) == (2, "") and "p.json" in ran.err and said in ran.err


def test_a_paper_has_the_question_and_no_working(cli):
    paper = cli("solve p.toml --paper", files={"p.toml": TOML}).out
    assert "a = -0.3" in paper and "new θ" in paper and "-0.45" not in paper


def test_a_files_lines_arrive_in_groups_large_enough_to_share(tmp_path):
    line = json.dumps({"find": "mu", "state": "left", "title": "x" * 90})
    (tmp_path / "bank.jsonl").write_text("\n".join([line] * 3000))
    groups = list(problem_texts(str(tmp_path / "bank.jsonl")))
    assert [(number, text.strip().decode()) for group in groups for number, text in group] == [
        (number, line) for number in range(1, 3001)
    ]
    assert max(map(len, groups)) > 2000
