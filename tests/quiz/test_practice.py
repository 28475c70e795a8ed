import json
import re
import sys
from fractions import Fraction
from itertools import islice

import pytest
from by_hand import BY_HAND, floats
from manual import ROOT
from quizzes import FIXED, TOTALS, answers

from pgcalc.cli.app import run
from pgcalc.cli.commands import PRACTICE_TOPICS
from pgcalc.quiz.practice import built_in, from_topics
from pgcalc.render.json_output import value_of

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
def test_a_session_marks_each_part_as_it_is_typed(tmp_path):
    (tmp_path / "q.toml").write_text(FIXED)
    session = start(str(tmp_path / "q.toml"))
    for typed, reply in [
        ("hint", "θᵀx"),
        ("what", "cannot read"),
        ("factor = 5", "not what 1a asks"),
        ("μ = (0.5)(1) = 0.5", "Correct"),
        ("0,0,-1", "instead of σ²"),
        ("show", "[0, 0, -5]"),
        ("-0.5, 0, 0.44", "Follow-through"),
        ("show", "1.75"),
        ("quit", "2 of 7."),
    ]:
        session.expect_exact("> ")
        session.sendline(typed)
        session.expect_exact(reply)
    session.expect("Revise.*sigma-not-squared")
    assert ended(session) == 1


@in_a_terminal
def test_a_wrong_answer_gets_a_second_try_but_the_first_is_scored(tmp_path):
    (tmp_path / "q.toml").write_text(FIXED)
    session, replies = start(str(tmp_path / "q.toml")), []
    session.expect_exact("\n> ")
    for typed in ("0.5", "0,0,-1", "0,0,-5", "-0.5,0,0.2", "9", "8", "7,7"):
        session.sendline(typed)
        session.expect_exact("\n> ")
        replies.append(session.before)
    assert ["Try once more" in reply for reply in replies] == [False, True, False, False, True, False, True]
    assert "instead of σ²" in replies[1] and "should be" not in replies[1] and "-5" not in replies[1]
    assert "Correct" in replies[2] and "Correct" in replies[3]
    assert "1.75" not in replies[4] and "1.75" in replies[5]
    session.sendline("quit")
    session.expect_exact("3 of 10. You put 1 right at the second try.")
    session.expect_exact("sigma-not-squared")
    assert ended(session) == 1


@pytest.mark.parametrize(("way", "status"), [("right", 0), ("sigma", 1), ("descent", 1)])
def test_piped_answers_are_one_line_for_each_part(cli, way, status):
    ran = cli("practice q.toml", stdin="\n".join(answers(way)), files={"q.toml": FIXED})
    assert f"Marks   {TOTALS[way]} of 10.\n" in ran.out and "Try once more" not in ran.out and ran.status == status


@pytest.mark.parametrize(("u", "typed"), [(0.1, "exit"), (0.9, "Skip")])
def test_an_actions_name_is_an_answer_and_not_a_command(cli, u, typed):
    quiz = f'[[question]]\nfind = "sample"\nactions = "exit, skip"\npi = [0.5, 0.5]\nu = {u}\n'
    quiz += 'parts = [{ ask = "action", marks = 1 }]'
    assert "Marks   1 of 1." in cli("practice q.toml", stdin=typed, files={"q.toml": quiz}).out


def test_the_score_names_marks_once(cli):
    assert "\nMarks   0 of 1.\n" in cli("practice q.toml", stdin="7\n", files={"q.toml": FIXED}).out


@in_a_terminal
@pytest.mark.parametrize(("key", "status"), [("c", 130), ("d", 0)])
def test_control_keys_end_it_with_a_summary(key, status):
    session = start()
    session.expect_exact("> ")
    session.sendcontrol(key)
    session.expect_exact("--seed")
    assert ended(session) == status


@pytest.mark.parametrize("topic", PRACTICE_TOPICS)
def test_a_paper_is_repeatable_and_solve_gives_its_key(cli, topic):
    line = f"practice --topic {topic} --seed 9 --count 3"
    paper = cli(f"{line} --json")
    assert paper.out == cli(f"{line} --json").out
    assert len({json.dumps(problem | {"title": ""}) for problem in paper.lines}) == 3
    assert cli("solve -", stdin=paper.out).lines == cli(f"{line} --json --key").lines
    assert "Answer " not in cli(f"{line} --paper").out and not re.search("--[a-z]", cli(f"{line} --key").out)


@pytest.mark.parametrize("topic", PRACTICE_TOPICS)
def test_every_answer_agrees_with_plain_arithmetic(topic):
    for _, posed in islice(from_topics([topic], 3), 3 * len(built_in(topic).questions)):
        expected = BY_HAND[posed.question.title](floats(posed.question.givens))
        for target, answer in zip(posed.targets, expected, strict=True):
            value = value_of(target.step)
            if isinstance(answer, str):
                assert value == answer
            else:
                found = [flat(value)[at] for at in target.positions]
                assert found == pytest.approx(flat(answer), abs=1e-7), (posed.question.title, target.name)


def flat(value):
    return [entry for part in value for entry in flat(part)] if isinstance(value, list) else [value]


def test_with_no_topic_they_are_mixed_and_every_file_is_a_topic():
    quizzes = [quiz for quiz, _ in islice(from_topics(list(PRACTICE_TOPICS), 1), len(PRACTICE_TOPICS))]
    assert len({quiz.title for quiz in quizzes}) == len(list((ROOT / "pgcalc/quiz/topics").glob("*.toml")))
    shapes = {frozenset(question.givens) for quiz in quizzes for question in quiz.questions}
    assert len(shapes) >= 20


def test_the_car_stays_on_the_road_and_the_slips_show(cli):
    for problem in cli("practice --topic lane-keeping --seed 2 --count 200 --json").lines:
        given, place = floats(problem), ["left", "center", "right"].index(problem["state"])
        variance, mean = given.get("variance") or given["sigma"] ** 2, given["theta"][place]
        moved = mean + given["alpha"] * given["return"] * (given["action"] - mean) / variance
        assert abs(moved) <= 1 + 1e-9 and abs(moved - mean) > 0.005 and Fraction(problem["return"]) != 1


def test_with_no_input_to_read_it_says_so(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", None)
    assert run(["practice"]) == 2 and "--paper" in capsys.readouterr().err
