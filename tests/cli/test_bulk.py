"""Work that is shared among the cores comes out as it does on one, and start-up stays light."""

import json
import multiprocessing
import subprocess
import sys
from random import Random

import pytest
from bench import inputs
from manual import ROOT

from pgcalc import cores

LANE = {"find": "update", "state": "left", "action": -0.3, "alpha": 0.01, "return": 3}


def bank():
    """It begins with a bad line, and has a blank one, another bad one and one with a note."""
    lines = inputs.batch(Random(3), 130).splitlines()
    return "\n".join(['{"find": "update"}', *lines[:70], "", "{oops", json.dumps(LANE | {"gamma": 0.5}), *lines[70:]])


@pytest.fixture
def on_one_core_and_two(cli, monkeypatch):
    def both(line, **given):
        ran, started, workers = [], [], cores.workers
        monkeypatch.setattr(cores, "workers", lambda *arguments: started.append(True) or workers(*arguments))
        for count in (1, 2):
            monkeypatch.setattr(cores, "usable", lambda count=count: count)
            ran.append(cli(line, **given))
        assert started == [True] and not multiprocessing.active_children()
        return ran

    return both


@pytest.mark.parametrize("options", ["", "--quiet", "--format latex"])
def test_a_shared_batch_prints_the_same(on_one_core_and_two, options):
    alone, shared = on_one_core_and_two(f"solve - {options}", stdin=bank())
    assert shared == alone and shared.status == 2 and "line 73:" in shared.err


def test_a_shared_class_is_marked_the_same(on_one_core_and_two):
    files = {"lane.json": json.dumps(LANE), "class.csv": inputs.class_sheet(Random(3), 210)}
    alone, shared = on_one_core_and_two("check lane.json class.csv --json", files=files)
    assert shared == alone and len(shared.lines) == 210


def started(code, *arguments, **streams):
    code += "\nfrom pgcalc.cli.app import run\nrun(sys.argv[1:])"
    command = [sys.executable, "-c", f"import sys\n{code}", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8", **streams)


@pytest.mark.parametrize("line", ["solve {0}/bank.jsonl --format latex", "check {0}/lane.json {0}/class.csv --json"])
def test_workers_need_not_be_forked(cli, tmp_path, line):
    files = {"bank.jsonl": bank(), "lane.json": json.dumps(LANE), "class.csv": inputs.class_sheet(Random(3), 210)}
    words = [word.format(tmp_path) for word in line.split()]
    expected = cli(line.format("."), files=files).out
    process = started("import multiprocessing; multiprocessing.set_start_method('spawn')", *words)
    assert process.communicate(timeout=120)[0] == expected


def test_every_whole_line_is_answered_before_more_arrive():
    line = json.dumps(LANE) + "\n"
    with started("", "solve", "-", "--quiet", stdin=subprocess.PIPE) as process:
        for sent, answers in ((line * 300 + line[:20], 300), (line[20:], 1), (line, 1)):
            process.stdin.write(sent)
            process.stdin.flush()
            assert [process.stdout.readline() for _ in range(answers)] == ["[-0.35, 0, 0.5]\n"] * answers


def test_a_lane_keeping_step_loads_no_other_topic():
    report = "import atexit; atexit.register(lambda: print(*sys.modules))"
    words = ["update", "--state", "left", "--action", "-0.3", "--alpha", "0.01", "--return", "3"]
    loaded = set(started(report, *words).communicate(timeout=60)[0].split())
    topics = ("gae", "loss", "models", "natural", "gradient", "batch_signals", "theory")
    others = {"pgcalc.quiz", "pgcalc.marking", "pgcalc.sheets", "multiprocessing", "rich.console"}
    assert "pgcalc.methods.update" in loaded and not loaded & (others | {f"pgcalc.methods.{name}" for name in topics})
