import multiprocessing
import os
import signal
import subprocess
import sys

import pytest
from manual import ROOT

from pgcalc.cores import in_order

METHODS = multiprocessing.get_all_start_methods()


@pytest.mark.parametrize(("cores", "at_once"), [(1, 1), (2, 1), (3, 7)])
def test_results_keep_their_order(cores, at_once):
    assert list(in_order(abs, range(0, -50, -1), cores, at_once)) == list(range(50))
    assert list(in_order(abs, [], cores, at_once)) == []


def test_an_error_is_raised_in_its_place():
    seen = []
    with pytest.raises(ValueError, match="three"):
        for number in in_order(int, ["0", "1", "2", "three", "4"], 2, at_once=2):
            seen.append(number)
    assert seen == [0, 1, 2] and not multiprocessing.active_children()


def test_a_worker_that_dies_is_an_error_and_not_a_hang():
    with pytest.raises(OSError, match="stopped"):
        list(in_order(os._exit, [1, 1], 2))


def script(folder, method, text):
    (folder / "script.py").write_text(f"import multiprocessing\nmultiprocessing.set_start_method({method!r})\n{text}")
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-u", "script.py"], cwd=folder, env=environment, **pipes)


@pytest.mark.parametrize("method", [method for method in METHODS if method != "fork"])
def test_a_script_needs_no_main_guard(tmp_path, method):
    text = "import pgcalc\nprint(len(pgcalc.train('corridor', alpha=0, runs=20).curves[0]['final_return']))"
    out, err = script(tmp_path, method, text).communicate(timeout=120)
    assert (out.split(), err) == ([b"20"], b"")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("method", METHODS)
def test_workers_end_quietly_with_a_terminated_parent(tmp_path, method):
    text = "import time, pgcalc.cores\nfor _ in pgcalc.cores.in_order(time.sleep, [0, 0, 600, 600], 2): print('.')"
    process = script(tmp_path, method, text)
    assert process.stdout.readline() and process.stdout.readline()
    process.send_signal(signal.SIGTERM)
    assert process.communicate(timeout=60) == (b"", b"")  # the pipes stay open while any worker lives
