"""Other people's programs and platforms: editors, spreadsheets, GitHub, jq, Matplotlib and Windows."""

import csv
import errno
import html
import io
import json
import os
import re
import subprocess
import sys

import cmarkgfm
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from outputs import EVERYTHING
from test_process import PGCALC, STEP, run

import pgcalc
from pgcalc.marking.spreadsheets import csv_text, unguarded
from pgcalc.problem.files import decoded
from pgcalc.render.blocks import Grid
from pgcalc.render.formats import writer

PROBLEM = 'title = "Muñoz"\nfind = "mu"\nstate = "left"\n'
LINE = '{"title": "Muñoz", "find": "mu", "state": "left"}\r\n'
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_files_in_any_ordinary_encoding(cli, encoding):
    texts = {"p.toml": PROBLEM, "b.jsonl": LINE * 2, "b.txt": LINE * 2, "c.csv": "student,mu\nMuñoz,-½\nJosé,0\n"}
    files = {name: text.encode(encoding) for name, text in texts.items()}
    solved = cli("solve p.toml b.jsonl b.txt --json", files=files).lines
    assert [(line["givens"]["title"], line["result"]) for line in solved] == [("Muñoz", {"mu": -0.5})] * 5
    marked = cli("check p.toml c.csv --json").lines
    assert [(line["student"], line["score"]) for line in marked] == [("Muñoz", 1), ("José", 0)]


def test_output_redirected_by_powershell_reads_back(cli):
    output = cli("update --state left --action -0.3 --alpha 0.01 --return 1 --json").out.encode("utf-16")
    assert cli("mu --from o.json --state left --quiet", files={"o.json": output}).out == "-0.45\n"


@given(st.text("μθ′≈½×²₁é =1.0,\n"), st.sampled_from(ENCODINGS[:3]))
def test_symbols_are_never_taken_for_another_encoding(text, encoding):
    assert decoded(text.encode(encoding), 10**6) == text


def test_github_leaves_the_mathematics_alone():
    for output in EVERYTHING:
        text = output.render("markdown")
        page = cmarkgfm.github_flavored_markdown_to_html(text)
        written = re.findall(r"^\$\$\n.*?\n\$\$$", text, re.DOTALL | re.MULTILINE)
        shown = re.findall(r"<p>(\$\$\n.*?\n\$\$)</p>", page, re.DOTALL)
        assert [html.unescape(block).split() for block in shown] == [block.split() for block in written]
        assert not re.search("<(em|a|del|code|ul|ol)\\b", re.sub("<pre>.*?</pre>", "", page, flags=re.DOTALL))


def test_dollars_in_a_title_are_not_mathematics():
    title = "$5 or $6, _a_ [b](c) <i>"
    heading = pgcalc.solve("mu", state="left", title=title).render("markdown").splitlines()[0]
    page = cmarkgfm.github_flavored_markdown_to_html(heading)
    assert "$" not in heading and html.unescape(re.sub("<.*?>", "", page)).strip() == title


@pytest.mark.parametrize("name", ["=1+1", "a;=1+1", "＝1+1", 'a;"@b', " -2+3", "a\t+b", "a,=1"])
def test_no_cell_is_a_formula_however_the_line_is_split(name):
    text = csv_text([[name, -0.5]]).removeprefix("\ufeff")
    for delimiter in ",;\t":
        first, *_ = cells = next(csv.reader(io.StringIO(text), delimiter=delimiter))
        assert not any(re.match(r"\s*[-=+@＝](?!0.5$)", cell) for cell in cells)
        assert delimiter != "," or (unguarded(first), cells[1]) == (name, "-0.5")


def test_excel_is_told_that_a_csv_is_utf8(cli):
    files = {"p.toml": PROBLEM, "c.csv": "student,mu\nJosé,0\n"}
    assert cli("check p.toml c.csv --format csv", files=files).out.startswith("\ufeffstudent,")


def test_wildcards_that_the_shell_left(cli):
    files = {"b.toml": PROBLEM.replace("left", "right"), "a[1].toml": PROBLEM}
    assert cli("solve *.toml --quiet", files=files).out == "-0.5\n0.5\n"
    assert cli("solve a[1]?toml --quiet").out == "-0.5\n" and "cannot open" in cli("solve *.json").err


def test_a_closed_pipe_on_windows(cli, monkeypatch):
    def closed(pieces):
        monkeypatch.setattr(sys, "platform", "win32")
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("pgcalc.cli.streams.write", closed)
    assert cli("mu --state left") == (0, "", "")


@pytest.mark.parametrize("line", ["sample --state left", "train corridor --alpha 0 --runs 1 --episodes 2"])
def test_a_large_seed_survives_a_reader_of_doubles(cli, line):
    output = json.loads(cli(f"{line} --seed {2**53 + 1} --json").out, parse_int=float)
    assert int(output["givens"]["seed"]) == int(output.get("seed", 2**53 + 1)) == 2**53 + 1


def test_an_escape_code_in_a_files_name_is_not_printed(cli):
    assert "\x1b" not in cli("solve 'a\x1b[2J.toml'").err


def test_a_picture_ignores_the_users_matplotlib_settings(tmp_path):
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\n")
    settings = {"MPLBACKEND": "module://absent.backend_inline", "MATPLOTLIBRC": str(tmp_path)}
    run(*STEP, "--alpha", "0.01", "--return", "1", "--plot", str(tmp_path / "p.png"), **settings)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("receipt", "said"), [("pipx_metadata.json", "pipx inject"), ("uv-receipt.toml", "uv tool")])
def test_the_hint_for_matplotlib_fits_the_installer(cli, monkeypatch, tmp_path, receipt, said):
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert said in cli("sample --state left --plot p.png", files={receipt: ""}).err


def test_a_width_of_zero():
    assert b"-0.5" in run("mu", "--state", "left", COLUMNS="0", FORCE_COLOR="1").stdout
    assert b"--theta" in run("mu", "--help", COLUMNS="0").stdout


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize("flag", ["--theta=x", "--no-such-flag"])
def test_the_status_stands_when_the_message_cannot_be_written(flag):
    with open("/dev/full", "w") as full:
        assert subprocess.run([*PGCALC, "mu", flag], stderr=full).returncode == 2


def test_the_topics_complete(cli):
    topics = run(_PGCALC_COMPLETE="complete_bash", COMP_WORDS="pgcalc derive ", COMP_CWORD="2").stdout.decode().split()
    assert f"{', '.join(topics[:-1])} or {topics[-1]}." in cli("derive nothing").err
    sheets = run(_PGCALC_COMPLETE="complete_bash", COMP_WORDS="pgcalc formulas ", COMP_CWORD="2").stdout.decode()
    assert sheets.split() == ["course", *(topic["topic"] for topic in cli("formulas --json").json["topics"])]


@given(st.lists(st.lists(st.integers(0, 10**30), min_size=4, max_size=4), min_size=1, max_size=4), st.integers(24, 90))
def test_a_table_never_splits_or_loses_a_number(numbers, width):
    rows = [["[b]row", str(a), f"[{b}, {c}]", str(d)] for a, b, c, d in numbers]
    text = "".join(writer("table", 4, width=width).write([Grid(["t", "a", "b", "c"], rows)]))
    assert sorted(map(int, re.findall(r"\d+", text))) == sorted(n for row in numbers for n in row) and "[b]row" in text


def test_sympy_reads_an_exact_value_as_the_manual_says():
    gamma = sympy.Symbol("gamma")
    exact = pgcalc.solve("return", rewards=[2, 3]).steps["G_0"].exact
    assert sympy.sympify(exact, locals={"gamma": gamma}) == 2 + 3 * gamma
