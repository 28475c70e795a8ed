import json
import sys
from fractions import Fraction

import pytest

from pgcalc.marking.practice import TOPICS

pexpect = pytest.importorskip("pexpect")
in_a_terminal = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


def start(*options):
    return pexpect.spawn(sys.executable, ["-m", "pgcalc", "practice", *options], encoding="utf-8", timeout=30)


def ended(session):
    session.expect(pexpect.EOF)
    session.close()
    assert "Traceback" not in session.before
    return session.exitstatus


@in_a_terminal
def test_a_session_marks_each_step_as_it_is_typed(cli):
    problem = cli("practice --seed 4 --json").json
    mean = Fraction(problem["theta"][["left", "center", "right"].index(problem["state"])])
    deviation = Fraction(problem["action"]) - mean
    session = start("--seed", "4")
    for prompt, typed, reply in [
        ("mean μ?", "hint", "θᵀx"),
        ("mean μ?", "what", "cannot read"),
        ("mean μ?", mean, "Correct"),
        ("deviation?", deviation, "Correct"),
        ("factor?", deviation / Fraction(problem["sigma"]), "instead of σ²"),
        ("score ∇ ln π?", "show", "(a - μ)/σ²"),
        ("new θ?", "quit", "2 of 4"),
    ]:
        session.expect_exact(prompt)
        session.sendline(str(typed))
        session.expect_exact(reply)
    assert ended(session) == 1


@in_a_terminal
@pytest.mark.parametrize(("key", "status"), [("c", 130), ("d", 0)])
def test_control_keys_end_it_with_a_summary(key, status):
    session = start()
    session.expect_exact("mean μ?")
    session.sendcontrol(key)
    session.expect_exact("--seed")
    assert ended(session) == status


@pytest.mark.parametrize("topic", TOPICS)
def test_a_paper_is_repeatable_and_solve_gives_its_key(cli, topic):
    line = f"practice --topic {topic} --seed 9 --count 3 --json"
    paper = cli(line)
    assert paper.out == cli(line).out and len({json.dumps(problem | {"title": ""}) for problem in paper.lines}) == 3
    assert cli("solve -", stdin=paper.out).lines == cli(f"{line} --key").lines
    assert "Result" not in cli(f"practice --topic {topic} --seed 9 --paper").out


def test_the_numbers_make_slips_show(cli):
    for problem in cli("practice --seed 2 --count 12 --json").lines:
        sigma, signal = Fraction(problem["sigma"]), Fraction(problem["return"])
        assert len({sigma, sigma**2, 2 * sigma**2}) == 3 and signal not in (0, 1)
