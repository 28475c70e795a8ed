"""pgcalc as a real process: streams, signals, encodings and start-up."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest

import pgcalc

PGCALC = [sys.executable, "-m", "pgcalc"]
STEP = ["update", "--state", "left", "--action", "-0.3"]
LINE = b'{"find": "mu", "state": "left"}\n'
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")


def run(*arguments, command=PGCALC, **environment):
    return subprocess.run([*command, *arguments], capture_output=True, env=os.environ | environment, check=True)


def test_version_and_a_bare_command():
    assert run("--version").stdout.decode().split() == ["pgcalc", pgcalc.__version__]
    assert b"pgcalc update --state left" in run().stdout


def test_help_and_completion_load_no_sympy():
    timed = [sys.executable, "-X", "importtime", "-m", "pgcalc"]
    assert b"sympy" not in run("update", "--help", command=timed).stderr
    words = {"COMP_WORDS": "pgcalc update --algorithm act", "COMP_CWORD": "3"}
    completed = run(command=timed, _PGCALC_COMPLETE="complete_bash", **words)
    assert completed.stdout.split() == [b"actor-critic"] and b"sympy" not in completed.stderr


def test_a_plain_command_loads_nothing_for_marking_or_training():
    loaded = run(*STEP, "--json", command=[sys.executable, "-X", "importtime", "-m", "pgcalc"]).stderr
    assert not re.search(rb"pgcalc\.(marking|training)|\| +(matplotlib|rich)\b", loaded)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_console_that_cannot_print_theta(encoding):
    table = run(*STEP, PYTHONIOENCODING=encoding).stdout.decode("ascii")
    assert "theta' = [-0.5 + 5*alpha*G, 0, 0.5]" in table and "\\u" not in table
    assert json.loads(run(*STEP, "--json", PYTHONIOENCODING=encoding).stdout)["steps"]["mu"]["formula"] == "μ = θᵀx"
    assert b"--theta" in run("update", "--help", PYTHONIOENCODING=encoding).stdout


def test_no_color():
    coloured, plain = (run(*STEP, FORCE_COLOR="1", TERM="xterm", **more).stdout for more in ({}, {"NO_COLOR": "1"}))
    assert b"36m" in coloured and not re.search(rb"\x1b\[[\d;]*3\dm", plain)


def batch():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen([*PGCALC, "solve", "-"], **pipes)
    process.stdin.write(LINE)
    process.stdin.flush()
    assert json.loads(process.stdout.readline())["result"] == {"mu": -0.5}  # while its input is still open
    return process


@posix
def test_a_closed_pipe_ends_quietly():
    with batch() as process:
        process.stdout.close()
        process.stdin.write(LINE * 3)
        process.stdin.close()
        assert (process.wait(30), process.stderr.read()) == (0, b"")


@posix
def test_an_interrupt_ends_cleanly():
    with batch() as process:
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (130, b"")


@posix
def test_long_work_shows_progress_on_a_terminal_and_can_be_interrupted():
    import pexpect

    arguments = [*PGCALC[1:], "train", "corridor", "--alpha", "0", "--runs", "5000"]
    session = pexpect.spawn(sys.executable, arguments, env=os.environ | {"TERM": "xterm"}, encoding="utf-8", timeout=60)
    session.expect(r"\d+/5000")
    session.sendintr()
    assert "Traceback" not in session.read()
    session.close()
    assert session.exitstatus == 130
