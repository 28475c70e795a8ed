"""What release 1.0.0 printed, for the commands in its manual and some of its examples, still holds and still opens."""

import json
from pathlib import Path

import pytest

STORED = [
    json.loads(line) for line in (Path(__file__).parent / "stored" / "1.0.0.jsonl").read_text("utf-8").splitlines()
]
# The changelog lists a square θ beside one-hot states as a break for command lines, though not for stored output.
COMMANDS = [each for each in STORED if "line" in each and "--states p,q" not in each["line"]]


def values(output, ids):
    return output["result"], {id: (output["steps"][id]["value"], output["steps"][id]["exact"]) for id in ids}


@pytest.mark.parametrize("stored", COMMANDS, ids=lambda each: each["line"][:60])
def test_a_command_gives_the_same_values(cli, stored):
    then = stored["output"]
    assert cli(f"{stored['line']} --quiet").out == stored["quiet"]
    assert values(cli(f"{stored['line']} --json").json, then["steps"]) == values(then, then["steps"])


@pytest.mark.parametrize("then", [each["output"] for each in STORED], ids=lambda output: output["command"])
def test_stored_output_opens_whole(cli, then):
    now = cli("solve stored.json --json", files={"stored.json": json.dumps(then)}).json
    assert values(now, then["steps"]) == values(then, then["steps"])
    assert then["next"] is None or then["next"].items() <= now["next"].items()
